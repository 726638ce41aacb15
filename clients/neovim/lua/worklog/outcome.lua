-- Neovim leaves the files that an edit changed in hidden, unsaved buffers. This finishes the job.
local M = {}

local function digest(buffer)
  local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n')
  local ok, sum = pcall(vim.fn.sha256, (text:gsub('\n+$', '')))
  return ok and sum
end

local function save(buffer)
  -- A buffer that cannot be written stays modified, and so is shown.
  pcall(vim.api.nvim_buf_call, buffer, function()
    vim.cmd('silent update')
  end)
end

local function window_for(buffer)
  local window = vim.fn.bufwinid(buffer)
  return window ~= -1 and window or vim.api.nvim_open_win(buffer, false, { split = 'below', win = -1 })
end

local function go_to(place, encoding)
  local buffer = vim.uri_to_bufnr(place.uri)
  vim.fn.bufload(buffer)
  vim.bo[buffer].buflisted = true
  vim.cmd("normal! m'")
  local can_leave = not vim.bo.modified and vim.bo.buftype == '' and not vim.wo.winfixbuf
  if can_leave and vim.fn.bufwinid(buffer) == -1 then
    vim.api.nvim_set_current_buf(buffer)
  elseif buffer ~= vim.api.nvim_get_current_buf() then
    vim.api.nvim_set_current_win(window_for(buffer))
  end
  local line = math.min(place.line + 1, vim.api.nvim_buf_line_count(buffer))
  local text = vim.api.nvim_buf_get_lines(buffer, line - 1, line, true)[1]
  vim.api.nvim_win_set_cursor(0, { line, vim.str_byteindex(text, encoding, place.character, false) })
  vim.cmd('normal! zv')
end

function M.conclude(outcome, encoding)
  for _, file in ipairs(outcome.files) do
    local buffer = vim.uri_to_bufnr(file.uri)
    -- With any other text, the buffer also holds changes that are the user's to save.
    if vim.bo[buffer].modified and digest(buffer) == file.saveIf then
      save(buffer)
    end
    if vim.bo[buffer].modified then
      window_for(buffer)
    end
  end
  if type(outcome.reveal) == 'table' then
    go_to(outcome.reveal, encoding)
  end
  if #outcome.notes > 0 then
    vim.notify(table.concat(outcome.notes, '\n'))
  end
end

return M
