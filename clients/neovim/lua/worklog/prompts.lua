-- Running one of the server's commands. It says what to ask, and whether an answer will do.
local M = {}

--- What was typed for each command that has not been carried out.
local drafts = {}

function M.fail(message)
  vim.notify('Worklog: ' .. message, vim.log.levels.WARN)
end

--- Calls `start` with a function, and waits in the current coroutine until that is called.
local function await(start)
  local thread = coroutine.running()
  start(vim.schedule_wrap(function(...)
    local ok, problem = coroutine.resume(thread, ...)
    if not ok then
      error(problem)
    end
  end))
  return coroutine.yield()
end
M.await = await

--- The refusal, or nil and the result. It has to be called in a coroutine.
function M.execute(client, command, ...)
  local params = { command = command, arguments = { ... } }
  local is_answered = false
  vim.defer_fn(function()
    if not is_answered then
      vim.api.nvim_echo({ { 'Worklog is working…' } }, false, {})
    end
  end, 1000)
  return await(function(done)
    client:request('workspace/executeCommand', params, function(...)
      is_answered = true
      done(...)
    end)
  end)
end

--- The texts that Tab completes in the prompt that is open.
local suggestions = {}

function M.complete(_, typed)
  return typed == '' and suggestions or vim.fn.matchfuzzy(suggestions, typed, { limit = 200 })
end

--- Asks until the answer will do, each time with what was typed. Nil if the user gives up.
local function ask_text(question, draft, key, suggested, check)
  local reason
  while true do
    local prompt = (reason and reason .. '. ' or '') .. question.prompt .. ': '
    local text = await(function(done)
      suggestions = question.suggestions or {}
      local completion = question.suggestions and "customlist,v:lua.require'worklog.prompts'.complete"
      vim.ui.input({ prompt = prompt, default = draft[key] or suggested, completion = completion }, done)
    end)
    if not text then
      return nil
    end
    draft[key] = text
    reason = check(vim.trim(text))
    if not reason then
      return vim.trim(text)
    end
  end
end

--- Choosing a row takes it out or puts it back, until the first row is chosen.
local function pick_many(question)
  local out, go_on = {}, { label = 'Go on with the ticked ones' }
  for _, choice in ipairs(question.choices) do
    out[choice] = choice.picked == false
  end
  local function format_item(each)
    local why = each.picked == false and (' (%s)'):format(each.detail) or ''
    return each == go_on and each.label or ('[%s] %s%s'):format(out[each] and ' ' or 'x', each.label, why)
  end
  while true do
    local choice = await(function(done)
      local rows = vim.list_extend({ go_on }, question.choices)
      vim.ui.select(rows, { prompt = question.prompt, format_item = format_item }, done)
    end)
    if not choice or choice == go_on then
      return choice and vim.iter(question.choices):map(function(each)
        return not out[each] and each.arguments[question.argument] or nil
      end):totable()
    end
    out[choice] = not out[choice]
  end
end

--- Adds to `answers`, and says whether the user went on.
local function ask(question, answers, draft, check)
  if question.picksMany then
    answers[question.argument] = pick_many(question)
    return answers[question.argument] ~= nil
  elseif question.choices then
    local choice = await(function(done)
      local function format_item(each)
        return each.detail == '' and each.label or ('%s (%s)'):format(each.label, each.detail)
      end
      vim.ui.select(question.choices, { prompt = question.prompt, format_item = format_item }, done)
    end)
    for name, value in pairs(choice and choice.arguments or {}) do
      answers[name] = value
    end
    return choice ~= nil and (not choice.followUp or ask(choice.followUp, answers, draft, check))
  end
  local list = {}
  while true do
    local suggested = #list == 0 and question.value ~= '' and question.value or nil
    local text = ask_text(question, draft, question.argument .. #list, suggested, function(typed)
      return check({ uri = answers.uri, [question.argument] = typed })
    end)
    if not text or text == '' or not question.repeats then
      answers[question.argument] = question.repeats and list or text
      return text ~= nil
    end
    list[#list + 1] = text
  end
end

--- If it `interviews`, the command's own questions are asked. A refusal may come with a further one.
M.run = function(client, command, answers, interviews, question)
  coroutine.wrap(function()
    drafts[command] = drafts[command] or {}
    local function check(tried)
      local _, reason = M.execute(client, 'worklog.checkAnswers', command, tried)
      return type(reason) == 'string' and reason or nil
    end
    while not question or ask(question, answers, drafts[command], check) do
      local refusal, result = nil, {}
      if interviews then
        refusal, result = M.execute(client, 'worklog.questions', command, answers)
      end
      question = result and result[1]
      if not refusal and not question then
        refusal, result = M.execute(client, command, answers)
        question = refusal and type(refusal.data) == 'table' and refusal.data.question
      end
      if refusal and not question then
        return M.fail(refusal.message)
      elseif not question then
        drafts[command] = nil
        return result.places and require('worklog.places').show(result, client)
      end
    end
  end)()
end

return M
