-- `:Worklog`: each subcommand turns its words into the argument of one of the server's commands.
local project = require('worklog.project')
local server = require('worklog.server')

local M = {}

local function slugs()
  local _, root = project.here()
  local found = {}
  for name in vim.fs.dir(root .. '/docs/worklogs') do
    found[#found + 1] = name:match('^(.+)%.md$')
  end
  return found
end

local function from(first, words)
  return table.concat(words, ' ', first)
end

--- `usage` has a word in braces for each word that must be given; `choices` completes the first.
local SUBCOMMANDS = {
  new = {
    usage = '{slug} [title]',
    request = function(words)
      return 'worklog.newWorkLog', { slug = words[1], title = from(2, words) }
    end,
  },
  update = {
    choices = slugs,
    request = function(words)
      return 'worklog.updateWorkLog', { slug = words[1] }
    end,
  },
  close = {
    choices = slugs,
    request = function(words, bang)
      return 'worklog.closeWorkLog', { slug = words[1], anyway = bang }
    end,
  },
  init = {
    choices = { 'agents' },
    request = function(words)
      return 'worklog.init', { agents = words[1] == 'agents' }
    end,
  },
  append = {
    usage = '{type} {headline}',
    choices = { 'decision', 'failure', 'gotcha', 'question' },
    request = function(words)
      return 'worklog.appendEntry', { type = words[1], headline = from(2, words) }
    end,
  },
  brief = {
    request = function()
      return 'worklog.regenerateBrief', {}
    end,
  },
  recall = {
    usage = '{text}',
    request = function(words)
      return 'worklog.recall', { text = from(1, words) }
    end,
  },
  worksheet = {
    usage = '{name} [title]',
    request = function(words)
      return 'worklog.newWorksheet', { name = words[1], title = from(2, words) }
    end,
  },
  restart = { run = server.restart },
}

local function names()
  return vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))
end

local function fail(message)
  vim.notify('Worklog: ' .. message, vim.log.levels.WARN)
end

local function send(command, argument)
  local path, root = project.here()
  local client, problem = server.client_for(root)
  if not client then
    return fail(problem)
  end
  argument.uri = vim.uri_from_fname(path)
  local params = { command = command, arguments = { argument } }
  client:request('workspace/executeCommand', params, function(refusal)
    if refusal then
      fail(refusal.message)
    end
  end)
end

function M.run(words, bang)
  local name = table.remove(words, 1)
  local subcommand = SUBCOMMANDS[name]
  if not subcommand then
    return fail(('there is no "%s". Use %s.'):format(name, table.concat(names(), ', ')))
  end
  local _, required = (subcommand.usage or ''):gsub('{', '')
  if #words < required then
    fail(('use :Worklog %s %s'):format(name, subcommand.usage))
  elseif subcommand.run then
    subcommand.run()
  else
    send(subcommand.request(words, bang))
  end
end

function M.complete(lead, line)
  local words = vim.split(line:match('Wo%a*!?%s+(.*)') or '', '%s+')
  local choices = #words == 1 and names or #words == 2 and vim.tbl_get(SUBCOMMANDS, words[1], 'choices')
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, type(choices) == 'function' and choices() or choices or {})
end

return M
