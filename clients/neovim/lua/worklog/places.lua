-- Rows that the server gives, each of which leads to a line.
local M = {}

local function text_of(place)
  return place.detail == '' and place.label or ('%s — %s'):format(place.label, place.detail)
end

local function window_for(buffer)
  local window = vim.fn.bufwinid(buffer)
  return window ~= -1 and window or vim.api.nvim_open_win(buffer, false, { split = 'below', win = -1 })
end
M.window_for = window_for

--- A position in the current buffer, as the cursor counts it.
function M.cursor_at(position, encoding)
  local line = math.min(position.line + 1, vim.api.nvim_buf_line_count(0))
  return { line, vim.str_byteindex(vim.fn.getline(line), encoding, position.character, false) }
end

function M.go_to(uri, position, encoding)
  local buffer = vim.uri_to_bufnr(uri)
  vim.fn.bufload(buffer)
  vim.bo[buffer].buflisted = true
  vim.cmd("normal! m'")
  local can_leave = not vim.bo.modified and vim.bo.buftype == '' and not vim.wo.winfixbuf
  if can_leave and vim.fn.bufwinid(buffer) == -1 then
    vim.api.nvim_set_current_buf(buffer)
  elseif buffer ~= vim.api.nvim_get_current_buf() then
    vim.api.nvim_set_current_win(window_for(buffer))
  end
  vim.api.nvim_win_set_cursor(0, M.cursor_at(position, encoding))
  vim.cmd('normal! zv')
end

--- The commands that would settle a row.
local function offer_actions(place, client)
  local function format_item(action)
    return action.title
  end
  vim.ui.select(place.actions, { prompt = place.detail, format_item = format_item }, function(action)
    if action then
      require('worklog.prompts').run(client, action.command, action.arguments, true)
    end
  end)
end

function M.pick(places, client)
  vim.ui.select(places, { prompt = 'Worklog', format_item = text_of }, function(place)
    if place then
      M.go_to(place.location.uri, place.location.range.start, client.offset_encoding)
      return place.actions and offer_actions(place, client)
    end
  end)
end

--- What a query has found.
function M.show(report, client)
  vim.tbl_map(vim.notify, report.notes)
  return #report.places > 0 and M.pick(report.places, client)
end

local function add_rows(rows, places, indent)
  for _, place in ipairs(places) do
    local location = place.location
    rows[#rows + 1] = {
      filename = vim.uri_to_fname(location.uri),
      lnum = location.range.start.line + 1,
      text = indent .. text_of(place),
    }
    add_rows(rows, place.children, indent .. '  ')
  end
  return rows
end

local overview_list

local function has_overview()
  return overview_list and vim.fn.getqflist({ id = 0 }).id == overview_list
end

function M.shows_overview()
  return has_overview() and vim.fn.getqflist({ winid = 0 }).winid ~= 0
end

--- Fills the quickfix list with a tree of places.
function M.set_overview(places)
  local window = vim.fn.getqflist({ winid = 0 }).winid
  local view = M.shows_overview() and vim.api.nvim_win_call(window, vim.fn.winsaveview)
  vim.fn.setqflist({}, has_overview() and 'r' or ' ', {
    title = 'Worklog status',
    items = add_rows({}, places, ''),
    quickfixtextfunc = function(info)
      return vim.tbl_map(function(row)
        return row.text
      end, vim.list_slice(vim.fn.getqflist({ id = info.id, items = 0 }).items, info.start_idx, info.end_idx))
    end,
  })
  overview_list = vim.fn.getqflist({ id = 0 }).id
  if view then
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview(view)
    end)
  end
end

return M
