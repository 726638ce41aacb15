-- Neovim leaves the files that an edit changed in hidden, unsaved buffers. This finishes the job.
local places = require('worklog.places')

local M = {}

local last_notes = { 'No command has said anything yet.' }

function M.show_notes()
  vim.notify(table.concat(last_notes, '\n'))
end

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

--- Insert mode at a point, or Select mode on a text that typing replaces.
local function begin_typing(from, up_to)
  if up_to[2] > from[2] then
    vim.cmd('stopinsert')
    local last = vim.o.selection == 'exclusive' and up_to[2] or up_to[2] - 1
    local select = ('<Cmd>call cursor(%d, %d)<CR>v<Cmd>call cursor(%d, %d)<CR><C-g>')
    vim.api.nvim_feedkeys(vim.keycode('<C-\\><C-n>' .. select:format(from[1], from[2] + 1, up_to[1], last + 1)), 'n', false)
  else
    vim.cmd.startinsert({ bang = from[2] >= #vim.fn.getline(from[1]) })
  end
end

function M.conclude(outcome, client)
  local ask, reveal, encoding = outcome.ask, outcome.reveal, client.offset_encoding
  if ask then
    return require('worklog.prompts').run(client, ask.command, { uri = ask.uri }, true, ask.question)
  end
  local unsaved = {}
  for _, file in ipairs(outcome.files) do
    local buffer = vim.uri_to_bufnr(file.uri)
    -- With any other text, the buffer also holds changes that are the user's to save.
    if vim.bo[buffer].modified and digest(buffer) == file.saveIf and not unsaved[file.saveAfter or ''] then
      save(buffer)
    end
    if vim.bo[buffer].modified then
      unsaved[file.uri] = true
      places.window_for(buffer)
    end
  end
  if reveal then
    places.go_to(reveal.uri, reveal, encoding)
    if reveal.typeUpTo then
      begin_typing(places.cursor_at(reveal, encoding), places.cursor_at(reveal.typeUpTo, encoding))
    end
  end
  if #outcome.notes > 0 then
    local has_more = #(outcome.details or {}) > 0
    last_notes = has_more and outcome.details or outcome.notes
    vim.notify(outcome.notes[1] .. (has_more and ' See :Worklog notes.' or ''))
  end
  if outcome.places then
    places.pick(outcome.places, client)
  end
end

return M
