-- Starting the server where `vim.lsp.enable` does not, and saying when it is missing.
local project = require('worklog.project')

local M = {}

local START_MS = 15000

--- Why the server cannot start, if it cannot.
function M.problem()
  local cmd = vim.lsp.config.worklog.cmd
  if type(cmd) == 'table' and vim.fn.executable(cmd[1]) == 0 then
    return ('The program %s was not found. Run "pipx install ." in a clone of worklog-lsp, '):format(cmd[1])
      .. 'then :Worklog restart. See :help worklog-server.'
  end
end

local function root_of(buffer)
  local is_file = vim.bo[buffer].buftype == '' and vim.bo[buffer].filetype == 'markdown'
  return is_file and project.root_of(vim.api.nvim_buf_get_name(buffer)) or nil
end

function M.explain_if_missing(buffer)
  local problem = M.problem()
  if problem and root_of(buffer) then
    vim.schedule(function()
      vim.notify_once(problem, vim.log.levels.WARN)
    end)
  end
end

local function start(root, options)
  local config = vim.tbl_extend('force', vim.deepcopy(vim.lsp.config.worklog), { root_dir = root })
  return vim.lsp.start(config, options)
end

--- A running client for a project, which need not have a file of ours yet. Or nil and the reason.
function M.client_for(root)
  if M.problem() then
    return nil, M.problem()
  end
  local id = start(root, { attach = false })
  local client = id and vim.lsp.get_client_by_id(id)
  if client then
    vim.wait(START_MS, function()
      return client.initialized or client:is_stopped()
    end, 10)
  end
  if not client or not client.initialized then
    return nil, 'The server did not start. See :checkhealth worklog.'
  end
  return client
end

--- An open buffer can become ours: a history is started, or a setting now names it.
function M.adopt_buffers()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local root = vim.api.nvim_buf_is_loaded(buffer) and root_of(buffer)
    if root and #vim.lsp.get_clients({ name = 'worklog', bufnr = buffer }) == 0 then
      start(root, { bufnr = buffer })
    end
  end
end

function M.restart()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'worklog' })) do
    client:stop(true)
  end
  vim.wait(START_MS, function()
    return #vim.lsp.get_clients({ name = 'worklog' }) == 0
  end, 10)
  if M.problem() then
    vim.notify(M.problem(), vim.log.levels.WARN)
  else
    M.adopt_buffers()
  end
end

return M
