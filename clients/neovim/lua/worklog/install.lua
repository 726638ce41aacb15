-- `:Worklog install`: a server of the plugin's own, from the checkout that the plugin is part of.
local M = {}

local PYTHONS = { 'python3', 'python', 'py', 'python3.15', 'python3.14', 'python3.13', 'python3.12', 'python3.11' }
local is_running = false

local function folder()
  return vim.fs.joinpath(vim.fn.stdpath('data'), 'worklog-lsp')
end

local function installed(name)
  return vim.fs.joinpath(folder(), vim.fn.has('win32') == 1 and ('Scripts/%s.exe'):format(name) or 'bin/' .. name)
end

--- One on PATH wins.
function M.program()
  local own = installed('worklog-lsp')
  return vim.fn.executable('worklog-lsp') == 0 and vim.fn.executable(own) == 1 and own or 'worklog-lsp'
end

--- Nothing if the command succeeds, and else what it said. The editor goes on meanwhile.
local function failure_of(command)
  local result = require('worklog.prompts').await(function(done)
    -- Started in a project, a version manager's shim would obey the files there.
    vim.system(command, { text = true, cwd = vim.fs.normalize('~') }, done)
  end)
  return result.code ~= 0 and vim.trim(result.stdout .. result.stderr):sub(-1000) or nil
end

local function install()
  local this_file = vim.uv.fs_realpath(debug.getinfo(1, 'S').source:sub(2))
  local checkout = vim.fs.root(this_file, 'clients')
  if not checkout or not vim.uv.fs_stat(vim.fs.joinpath(checkout, 'server/worklog_lsp')) then
    return 'the plugin is not inside a whole clone of worklog-lsp.'
  end
  for _, python in ipairs(PYTHONS) do
    local is_new = 'import sys; sys.exit(sys.version_info < (3, 11))'
    if vim.fn.executable(python) == 1 and not failure_of({ vim.fn.exepath(python), '-c', is_new }) then
      -- Editable, so that updating the plugin updates the server. A failure leaves the old one.
      return failure_of({ vim.fn.exepath(python), '-m', 'venv', folder() })
        or failure_of({ installed('python'), '-m', 'pip', 'install', '--quiet', '--editable', checkout })
    end
  end
  return 'it needs Python 3.11 or later, which was not found.'
end

function M.run()
  if is_running then
    return vim.notify('Worklog: the server is being installed.')
  end
  is_running = true
  vim.notify('Worklog: installing the server in ' .. folder())
  coroutine.wrap(function()
    local ok, problem = pcall(install)
    is_running = false
    if not ok or problem then
      return require('worklog.prompts').fail('the server was not installed: ' .. problem)
    end
    vim.lsp.config('worklog', { cmd = { M.program(), 'serve' } })
    require('worklog.server').restart()
    vim.notify('Worklog: the server is installed.')
  end)()
end

return M
