---@type vim.lsp.Config
return {
  cmd = { require('worklog.install').program(), 'serve' },
  filetypes = { 'markdown' },
  init_options = { plugin = true },
  -- Neovim's own way to attach is not used, since the server has to be asked first.
  root_dir = function(buffer)
    require('worklog.server').attach_if_ours(buffer)
  end,
  commands = {
    ['editor.action.triggerSuggest'] = function()
      if vim.fn.mode() == 'i' and vim.bo.omnifunc == 'v:lua.vim.lsp.omnifunc' then
        vim.api.nvim_feedkeys(vim.keycode('<C-x><C-o>'), 'in', false)
      end
    end,
  },
  handlers = {
    ['worklog/didApply'] = function(_, outcome, context)
      local client = vim.lsp.get_client_by_id(context.client_id)
      require('worklog.outcome').conclude(outcome, assert(client))
      require('worklog.server').adopt_buffers()
    end,
    ['worklog/didChangeOurs'] = function()
      require('worklog.server').adopt_buffers()
    end,
    ['worklog/didChangeStatus'] = function(_, _, context)
      require('worklog.commands').refresh_status(context.client_id)
      require('worklog.file_history').refresh()
    end,
    ['worklog/didChangeOnDisk'] = function(_, params)
      for _, uri in ipairs(params.uris) do
        local buffer = vim.uri_to_bufnr(uri)
        if not vim.bo[buffer].modified then
          vim.cmd.checktime(tostring(buffer))
        end
      end
    end,
  },
}
