-- Where to start the server. Which files are ours, the server says.
local M = {}

local FOLDERS = { 'docs/worklogs', 'docs/plans', '.worklog', '.worksheets' }
local ROOT_CHILDREN = { docs = true, ['.worklog'] = true, ['.worksheets'] = true }
--- Files that other tools own, and the word that shows a setting of ours may be there.
local SHARED_SETTINGS = {
  ['pyproject.toml'] = 'worklog-lsp',
  ['.claude/settings.json'] = 'plansDirectory',
  ['.claude/settings.local.json'] = 'plansDirectory',
}

local function normalize(path)
  return vim.fs.normalize(path, { expand_env = false })
end

local function has(folder, name)
  return vim.uv.fs_stat(vim.fs.joinpath(folder, name)) ~= nil
end

local function is_below(folder, path)
  return vim.startswith(path, (folder:gsub('/$', '')) .. '/')
end

local function mentions(path, word)
  local stat = vim.uv.fs_stat(path)
  local file = stat and stat.type == 'file' and io.open(path, 'rb')
  if not file then
    return false
  end
  local text = file:read('*a') or ''
  file:close()
  return text:find(word, 1, true) ~= nil
end

local function is_project(folder)
  return has(folder, '.worklog-lsp.toml')
    or vim.iter(FOLDERS):any(function(name)
      return has(folder, name)
    end)
    or vim.iter(SHARED_SETTINGS):any(function(name, word)
      return mentions(vim.fs.joinpath(folder, name), word)
    end)
end

--- The nearest project above a path. Or nil, and the top of the repository if there is one.
local function find_root(path, ignored)
  for folder in vim.fs.parents(path) do
    -- A new file's folder need not exist yet.
    local is_in_our_folder = vim.iter(FOLDERS):any(function(name)
      return is_below(vim.fs.joinpath(folder, name), path)
    end)
    if is_in_our_folder or (folder ~= ignored and is_project(folder)) then
      return folder
    elseif has(folder, '.git') and not ROOT_CHILDREN[vim.fs.basename(folder)] then
      return nil, folder
    end
  end
end

local function file_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  -- A name such as `fugitive://…` is a view of a file, not the file.
  local is_file = vim.bo[buffer].buftype == '' and name ~= '' and not name:find('://', 1, true)
  return is_file and normalize(name) or nil
end

--- The root of the project that a Markdown buffer is in, if it is in one.
function M.root_of(buffer)
  local path = vim.bo[buffer].filetype == 'markdown' and file_of(buffer)
  return path and find_root(path) or nil
end

--- A buffer's file, and the root of its project if that has a history.
function M.history_of(buffer)
  local path = file_of(buffer)
  local root = path and find_root(path)
  return path, root and has(root, '.worklog/LOG.md') and root or nil
end

--- Where the user is: the current file or folder, and the root that a command there acts on.
function M.here()
  local file, cwd = file_of(0), normalize(vim.fn.getcwd())
  local function root_above(path)
    -- What other tools keep in the home folder does not make it this file's project.
    local root, repository = find_root(path, normalize('~'))
    return root or repository
  end
  local own = root_above(vim.fs.joinpath(cwd, 'any'))
  local files = file and root_above(file)
  -- A file from elsewhere counts only if it is in a project and the current folder is in none.
  if file and (is_below(own or cwd, file) or (files and not own)) then
    return file, files or cwd
  end
  return cwd, own or cwd
end

return M
