-- Lenses and inlay hints, which Neovim leaves off until asked.
local M = {}

function M.enable(buffer)
  if vim.g.worklog_hints ~= false then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
  if vim.g.worklog_lenses == false then
    return
  end
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    return
  end
  -- Neovim 0.11 does not keep lenses current.
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  vim.api.nvim_create_autocmd({ 'BufEnter', 'InsertLeave', 'TextChanged' }, {
    group = vim.api.nvim_create_augroup('worklog.lenses.' .. buffer, {}),
    buffer = buffer,
    callback = refresh,
  })
  vim.schedule(function()
    if vim.api.nvim_buf_is_loaded(buffer) then
      refresh()
    end
  end)
end

return M
