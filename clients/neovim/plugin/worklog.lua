if vim.g.loaded_worklog then
  return
end
vim.g.loaded_worklog = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('worklog-lsp needs Neovim 0.11 or later.', vim.log.levels.WARN)
  return
end

local group = vim.api.nvim_create_augroup('worklog', {})

-- Neovim itself only logs a missing program.
vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = 'markdown',
  callback = function(event)
    require('worklog.server').explain_if_missing(event.buf)
  end,
})

vim.api.nvim_create_autocmd('BufWinEnter', {
  group = group,
  callback = function(event)
    require('worklog.file_history').show(event.buf)
    if vim.bo[event.buf].filetype ~= 'markdown' then
      require('worklog.server').attach_if_ours(event.buf)
    end
  end,
})

-- An `on_attach` in the configuration would displace the one that the user gives to all servers.
vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'worklog' and not require('worklog.source').is_source(client, event.buf) then
      require('worklog.decorations').enable(event.buf)
      -- Without this, accepting a completion neither expands its snippet nor leads to the next.
      vim.lsp.completion.enable(true, client.id, event.buf)
    end
  end,
})

vim.api.nvim_create_user_command('Worklog', function(call)
  require('worklog.commands').run(call.fargs, call.bang, call.range > 0 and { call.line1, call.line2 } or nil)
end, {
  nargs = '+',
  bang = true,
  range = true,
  desc = 'Work logs, history and worksheets',
  complete = function(lead, line, column)
    return require('worklog.commands').complete(lead, line:sub(1, column))
  end,
})

vim.lsp.enable('worklog')
