---@type vim.lsp.Config
return {
  cmd = { 'worklog-lsp', 'serve' },
  filetypes = { 'markdown' },
  init_options = { plugin = true },
  -- Not calling `attach` is what leaves other Markdown alone.
  root_dir = function(buffer, attach)
    local root = require('worklog.project').root_of(vim.api.nvim_buf_get_name(buffer))
    if root then
      attach(root)
    end
  end,
  handlers = {
    ['worklog/didApply'] = function(_, outcome, context)
      local client = vim.lsp.get_client_by_id(context.client_id)
      require('worklog.outcome').conclude(outcome, client and client.offset_encoding or 'utf-8')
      require('worklog.server').adopt_buffers()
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
