local M = {}

local function check_program()
  local problem, cmd = require('worklog.server').problem(), vim.lsp.config.worklog.cmd
  if problem then
    return vim.health.error(problem)
  elseif type(cmd) ~= 'table' then
    return vim.health.info('The server is started by a function of yours.')
  end
  local ask = vim.list_slice(cmd, 1, cmd[#cmd] == 'serve' and #cmd - 1 or #cmd)
  local ok, result = pcall(function()
    return vim.system(vim.list_extend(ask, { '--version' }), { text = true }):wait(15000)
  end)
  if ok and result.code == 0 then
    vim.health.ok(('%s (%s)'):format(vim.trim(result.stdout), vim.fn.exepath(cmd[1])))
  else
    vim.health.error(('%s does not run: %s'):format(cmd[1], ok and result.stderr or result))
  end
end

function M.check()
  vim.health.start('worklog-lsp')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed.')
  end
  check_program()
  if vim.fn.executable('git') == 1 then
    vim.health.ok('git is installed')
  else
    vim.health.warn('git was not found, so checks that need commits are left out.')
  end
  local clients = vim.lsp.get_clients({ name = 'worklog' })
  for _, client in ipairs(clients) do
    vim.health.ok('Running in ' .. tostring(client.root_dir))
  end
  if #clients == 0 then
    vim.health.info('Not running. It starts with the first Markdown file in a project: see :help worklog-files.')
  end
end

return M
