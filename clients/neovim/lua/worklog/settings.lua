-- The two settings that name files. A broken file names nothing; the server says why.
local M = {}

local function read(path)
  local stat = vim.uv.fs_stat(path)
  local file = stat and stat.type == 'file' and io.open(path, 'rb')
  if not file then
    return nil
  end
  local text = file:read('*a') or ''
  file:close()
  return (text:gsub('^\239\187\191', ''))
end

--- The text of our table in the project's TOML, if it has one.
function M.table(root)
  local own = read(root .. '/.worklog-lsp.toml')
  if own then
    return '\n' .. own
  end
  local pyproject = '\n' .. (read(root .. '/pyproject.toml') or '')
  local rest = pyproject:match('\n[ \t]*%[%s*tool%."?worklog%-lsp"?%s*%](.*)')
  if rest then
    return rest:match('^(.-)\n[ \t]*%[') or rest
  end
  return pyproject:find('tool%."?worklog%-lsp') and '' or nil
end

--- Neovim has no TOML parser, and one array of strings does not need one.
function M.worksheets(root)
  local text, globs = M.table(root) or '', {}
  local at = text:match('\n[ \t]*"?worksheets"?%s*=%s*%[()')
  while at do
    local _, glob, after = text:match('^[%s,]*(["\'])(.-)%1()', at)
    globs[#globs + 1] = glob
    at = after or text:match('^[%s,]*#[^\n]*()', at)
  end
  return globs
end

function M.plans_directory(root)
  for _, name in ipairs({ 'settings.local.json', 'settings.json' }) do
    local ok, settings = pcall(vim.json.decode, read(root .. '/.claude/' .. name) or '{}')
    local folder = ok and type(settings) == 'table' and settings.plansDirectory
    if type(folder) == 'string' and folder ~= '' then
      return folder
    end
  end
end

return M
