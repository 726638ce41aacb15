-- One line in a file that the history names. The server is asked by path, and is not attached.
local project = require('worklog.project')
local server = require('worklog.server')

local M = {}

local namespace = vim.api.nvim_create_namespace('worklog.file_history')

local function ask(client, path, callback)
  local params = { command = 'worklog.why', arguments = { { uri = vim.uri_from_fname(path) } } }
  client:request('workspace/executeCommand', params, callback)
end

function M.show(buffer)
  if vim.g.worklog_file_history == false then
    return vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  end
  local path, root = project.history_of(buffer)
  server.when_running(root, function(client)
    ask(client, path, function(_, history)
      if not vim.api.nvim_buf_is_loaded(buffer) then
        return
      end
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
      if history and history.summary ~= '' then
        local text = { { history.summary .. ' (:Worklog why)', 'LspCodeLens' } }
        vim.api.nvim_buf_set_extmark(buffer, namespace, 0, 0, { virt_text = text, right_gravity = false })
      end
    end)
  end)
end

function M.refresh()
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    M.show(vim.api.nvim_win_get_buf(window))
  end
end

return M
