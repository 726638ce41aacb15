-- Starting the server, attaching it to the files that it says are ours, and saying when it is missing.
local project = require('worklog.project')

local M = {}

local START_MS = 15000
local POLL_MS = 20

--- Why the server cannot start, if it cannot.
function M.problem()
  local cmd = vim.lsp.config.worklog.cmd
  if type(cmd) == 'table' and vim.fn.executable(cmd[1]) == 0 then
    return ('The program %s was not found. :Worklog install sets one up.'):format(cmd[1])
  end
end

function M.explain_if_missing(buffer)
  local problem = M.problem()
  -- There is no server to ask, and a README is left alone even by this warning.
  local is_readme = vim.fs.basename(vim.api.nvim_buf_get_name(buffer)) == 'README.md'
  if problem and not is_readme and project.root_of(buffer) then
    vim.schedule(function()
      vim.notify_once(problem, vim.log.levels.WARN)
    end)
  end
end

--- A project's client, attached to no new buffer. It may still be starting.
local function start(root)
  local config = vim.tbl_extend('force', vim.deepcopy(vim.lsp.config.worklog), { root_dir = root })
  local id = vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client })
  return id and vim.lsp.get_client_by_id(id)
end

--- Polls, since an `on_init` in the configuration would displace the user's.
local function when_ready(client, callback)
  if client:is_stopped() then
    return
  elseif client.initialized then
    return callback()
  end
  vim.defer_fn(function()
    when_ready(client, callback)
  end, POLL_MS)
end

--- Calls back once a project's server runs. With no root or no program, it does nothing.
function M.when_running(root, callback)
  local client = root and not M.problem() and start(root)
  if client then
    when_ready(client, function()
      callback(client)
    end)
  end
end

--- A source file is ours only while an entry covers it.
function M.attach_if_ours(buffer)
  local uri = vim.uri_from_bufnr(buffer)
  M.when_running(project.root_of(buffer) or select(2, project.history_of(buffer)), function(client)
    client:request('worklog/isOurs', { uri = uri }, function(_, is_ours)
      -- The buffer may have been closed or renamed in the meantime.
      local is_same_file = vim.api.nvim_buf_is_loaded(buffer) and vim.uri_from_bufnr(buffer) == uri
      if not is_same_file or client:is_stopped() or is_ours == nil then
        return
      elseif project.root_of(buffer) and is_ours then
        vim.lsp.buf_attach_client(buffer, client.id)
      else
        require('worklog.source').follow(buffer, client, is_ours)
      end
    end)
  end)
end

--- A running client for a project, which need not have a file of ours yet. Or nil and the reason.
function M.client_for(root)
  if M.problem() then
    return nil, M.problem()
  end
  local client = start(root)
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

--- An open buffer can become ours, or cease to be, when the history or a setting changes.
function M.adopt_buffers()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) then
      M.attach_if_ours(buffer)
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
