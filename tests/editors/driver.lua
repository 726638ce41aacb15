-- Lets a test work a running Neovim: each line of input is Lua to run, and gets a line of JSON.
_G.notices = {}
vim.notify = function(message)
  table.insert(notices, message)
end

vim.ui.input = function(options, confirm)
  _G.prompt = { text = options.prompt, default = options.default, confirm = confirm }
end

vim.ui.select = function(items, options, choose)
  _G.menu = { titles = vim.tbl_map(options.format_item, items), items = items, choose = choose }
end

local channel
local function answer(line)
  local request = vim.json.decode(line)
  local ok, value = pcall(function()
    return assert(loadstring(request.code))(unpack(request.arguments))
  end)
  vim.fn.chansend(channel, vim.json.encode({ ok = ok, value = value }) .. '\n')
end

local pending = ''
channel = vim.fn.stdioopen({
  on_stdin = function(_, pieces)
    if #pieces == 1 and pieces[1] == '' then
      return vim.schedule(function()
        vim.cmd('qall!')
      end)
    end
    pending = pending .. table.concat(pieces, '\n')
    if vim.endswith(pending, '\n') then
      vim.schedule_wrap(answer)(pending)
      pending = ''
    end
  end,
})
