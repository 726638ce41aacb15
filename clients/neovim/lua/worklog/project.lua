-- Which files the server hears of. What a file is, the server decides.
local settings = require('worklog.settings')

local M = {}

local FOLDERS = { 'docs/worklogs', 'docs/plans', '.worklog', '.worksheets' }
local ROOT_CHILDREN = { docs = true, ['.worklog'] = true, ['.worksheets'] = true }

local STARS = {
  ['*'] = [[\[^/]\*]],
  ['*/'] = [[\[^/]\*/]],
  ['**'] = [[\.\*]],
  ['**/'] = [[\%(\.\*/\)\=]],
}

local function normalize(path)
  return vim.fs.normalize(path, { expand_env = false })
end

local function has(folder, name)
  return vim.uv.fs_stat(folder .. '/' .. name) ~= nil
end

local function is_top(folder)
  return has(folder, '.git') and not ROOT_CHILDREN[vim.fs.basename(folder)]
end

--- The rest of a path that lies below a folder.
local function below(folder, path)
  local prefix = folder:gsub('/$', '') .. '/'
  return vim.startswith(path, prefix) and path:sub(#prefix + 1) or nil
end

local function is_project(folder)
  return vim.iter(FOLDERS):any(function(name)
    return has(folder, name)
  end) or settings.table(folder) ~= nil or settings.plans_directory(folder) ~= nil
end

--- `vim.glob` in Neovim 0.11 knows no `[abc]`, and its `a*.md` misses `a.md`.
local function to_regex(glob)
  return (
    glob
      :gsub('%[(!?)', { [''] = [[\[]], ['!'] = [[\[^]] })
      :gsub('%*%*?/?', STARS)
      :gsub('%?', [=[\[^/]]=])
      :gsub('{([^{}]*)}', function(choices)
        return [[\%(]] .. choices:gsub(',', [[\|]]) .. [[\)]]
      end)
  )
end

--- As in the server: a glob also matches by a folder above, and at any depth if it has no `/`.
local function is_worksheet(root, relative)
  for _, written in ipairs(settings.worksheets(root)) do
    local bare = written:gsub('^%./', ''):gsub('/+$', '')
    local glob = bare:find('/') and bare:gsub('^/+', '') or '**/' .. bare
    local ok, regex = pcall(vim.regex, [[\C\V\^]] .. to_regex(glob) .. [[\%(/\|\$\)]])
    if ok and regex:match_str(relative) then
      return true
    end
  end
  return false
end

local function is_plan(root, path)
  local named = settings.plans_directory(root) or settings.plans_directory(normalize('~'))
  local folder = normalize(named or '.')
  if not folder:match('^/') and not folder:match('^%a:/') then
    folder = normalize(root .. '/' .. folder)
  end
  return below(root, folder) and below(folder, path)
end

local function claims(root, path, relative)
  -- The server says nothing in AGENTS.md, but must see its unsaved text to place a rule there.
  return (relative == 'AGENTS.md' and has(root, '.worklog'))
    or (below('docs', relative) and is_project(root))
    or is_worksheet(root, relative)
    or is_plan(root, path)
end

--- The root of the project whose file this is; nil for a file that is not ours.
function M.root_of(path)
  -- A name such as `fugitive://…` is a view of a file, not the file.
  if not vim.endswith(path, '.md') or path:match('^%a[%w+.-]+://') then
    return nil
  end
  path = normalize(path)
  for root in vim.fs.parents(path) do
    local relative = below(root, path) or ''
    for _, folder in ipairs(FOLDERS) do
      if below(folder, relative) then
        return root
      end
    end
    if is_project(root) or has(root, '.git') then
      if relative == 'README.md' then
        return nil
      elseif claims(root, path, relative) then
        return root
      end
    end
    if is_top(root) then
      return nil
    end
  end
end

--- Where the user is: the current file or folder, and the root that a command there acts on.
function M.here()
  local name, cwd = vim.api.nvim_buf_get_name(0), normalize(vim.fn.getcwd())
  local is_file = vim.bo.buftype == '' and name ~= '' and not name:find('://', 1, true)
  local path = is_file and normalize(name) or cwd
  local root = M.root_of(path)
  if root then
    return path, root
  end
  local home = normalize('~')
  for folder in vim.fs.parents(is_file and path or cwd .. '/any') do
    -- What other tools keep in the home folder does not make it this file's project.
    if is_top(folder) or (folder ~= home and is_project(folder)) then
      return path, folder
    end
  end
  return path, (path == cwd or below(cwd, path)) and cwd or vim.fs.dirname(path)
end

return M
