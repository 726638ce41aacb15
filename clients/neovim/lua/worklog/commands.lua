-- `:Worklog`: each subcommand turns its words into the argument of one of the server's commands.
local places = require('worklog.places')
local project = require('worklog.project')
local prompts = require('worklog.prompts')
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

--- The client whose project's status is in the quickfix list.
local status_client

local function load_status(client, callback)
  client:request('workspace/executeCommand', { command = 'worklog.status' }, function(refusal, status)
    if refusal then
      return prompts.fail(refusal.message)
    end
    callback(status.places)
  end)
end

local function show_status(client)
  load_status(client, function(found)
    if #found == 0 then
      return vim.notify('Nothing is active or waiting in this project.')
    end
    status_client = client
    places.set_overview(found)
    vim.cmd('botright copen')
  end)
end

function M.refresh_status(client_id)
  if status_client and status_client.id == client_id and places.shows_overview() then
    load_status(status_client, function(found)
      if places.shows_overview() then
        places.set_overview(found)
      end
    end)
  end
end

--- With no words, a subcommand that has a `usage` prompts for them.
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
  status = { with_client = show_status },
  notes = { run = require('worklog.outcome').show_notes },
  why = { with_client = require('worklog.file_history').pick },
  install = { run = require('worklog.install').run },
  restart = { run = server.restart },
}

local function names()
  return vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))
end

function M.run(words, bang)
  local name = table.remove(words, 1)
  local subcommand = SUBCOMMANDS[name]
  if not subcommand then
    return prompts.fail(('there is no "%s". Use %s.'):format(name, table.concat(names(), ', ')))
  end
  local _, required = (subcommand.usage or ''):gsub('{', '')
  if #words > 0 and #words < required then
    return prompts.fail(('use :Worklog %s %s'):format(name, subcommand.usage))
  elseif subcommand.run then
    return subcommand.run()
  end
  local path, root = project.here()
  local client, problem = server.client_for(root)
  if not client then
    return prompts.fail(problem)
  elseif subcommand.with_client then
    return subcommand.with_client(client, path)
  end
  local command, answers = subcommand.request(words, bang)
  answers.uri = vim.uri_from_fname(path)
  prompts.run(client, command, answers, #words >= required and {} or nil)
end

function M.complete(lead, line)
  local words = vim.split(line:match('Wo%a*!?%s+(.*)') or '', '%s+')
  local choices = #words == 1 and names or #words == 2 and vim.tbl_get(SUBCOMMANDS, words[1], 'choices')
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, type(choices) == 'function' and choices() or choices or {})
end

return M
