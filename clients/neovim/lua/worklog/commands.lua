-- `:Worklog`: the server says which subcommands it has, and what their words mean.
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

local OWN = {
  notes = require('worklog.outcome').show_notes,
  install = require('worklog.install').run,
  restart = server.restart,
}

--- The client, its operations by name, and the user's place. Or nil, nothing and the reason.
local function connect()
  local path, root = project.here()
  local client, problem = server.client_for(root)
  local reply = client and client:request_sync('workspace/executeCommand', { command = 'worklog.operations' }, 15000)
  local operations = {}
  for _, each in ipairs(reply and reply.result or {}) do
    each.words = vim.split(each.usage, ' ')
    operations[table.remove(each.words, 1)] = each
  end
  return client, operations, problem or path
end

local function names(operations)
  return vim.fn.sort(vim.tbl_keys(vim.tbl_extend('force', operations, OWN)))
end

--- The last argument takes all further words. A flag is given as its own name.
local function answers_of(operation, words)
  local answers = {}
  for index, place in ipairs(vim.list_slice(operation.words, 1, #words)) do
    local name, text = place:sub(2, -2), table.concat(words, ' ', index, index < #operation.words and index or #words)
    local kind = operation.arguments[name].type
    answers[name] = kind == 'integer' and tonumber(text) or (kind ~= 'boolean' and text) or text == name
  end
  return answers
end

--- A range is whole lines, unless it is that of the last selection.
local function selected(range)
  local first, last = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  if first[2] == range[1] and last[2] == range[2] then
    return table.concat(vim.fn.getregion(first, last, { type = vim.fn.visualmode() }), '\n')
  end
  return table.concat(vim.fn.getline(range[1], range[2]), '\n')
end

function M.run(words, bang, range)
  local name = table.remove(words, 1)
  if OWN[name] then
    return OWN[name]()
  end
  local client, operations, path = connect()
  local operation = operations[name]
  if not operation then
    local known = table.concat(names(operations), ', ')
    return prompts.fail(client and ('there is no "%s". Use %s.'):format(name, known) or path)
  elseif name == 'status' then
    return show_status(client)
  elseif #words > 0 and #words < select(2, operation.usage:gsub('{', '')) then
    return prompts.fail('use :Worklog ' .. operation.usage)
  end
  local answers = answers_of(operation, words)
  answers.uri, answers.anyway = vim.uri_from_fname(path), bang and operation.arguments.anyway and true or nil
  answers.selection = range and operation.arguments.selection and selected(range) or nil
  -- A bare `init` has always started a history without a question.
  prompts.run(client, operation.command, answers, (#words == 0 and name ~= 'init') or operation.asksOn)
end

function M.complete(lead, line)
  local words = vim.split(line:match('Wo%a*!?%s+(.*)') or '', '%s+')
  local _, operations = connect()
  local place = vim.tbl_get(operations, words[1], 'words', #words - 1)
  local argument = place and operations[words[1]].arguments[place:sub(2, -2)] or {}
  local choices = argument.type == 'boolean' and { place:sub(2, -2) } or argument.enum or {}
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, #words == 1 and names(operations) or place == '[slug]' and slugs() or choices)
end

return M
