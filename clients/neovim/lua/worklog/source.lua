-- A source file that an entry covers belongs to its own language's server, so ours offers little.
local M = {}

local OFFERED = {
  'textDocument/did',
  'textDocument/hover',
  'textDocument/codeAction',
  'codeAction/',
  'workspace/',
}

--- Neovim asks this before it sends a request, and before it takes over `omnifunc` or `tagfunc`.
local function restrict(client)
  local supports = client.supports_method
  client.worklog_sources = {}
  client.supports_method = function(self, method, buffer)
    local number = type(buffer) == 'table' and buffer.bufnr or buffer
    number = number == 0 and vim.api.nvim_get_current_buf() or number or client.worklog_attaching
    local is_offered = not client.worklog_sources[number or false]
      or vim.iter(OFFERED):any(function(opening)
        return vim.startswith(method, opening)
      end)
    return is_offered and supports(self, method, buffer)
  end
end

function M.is_source(client, buffer)
  return client.worklog_sources ~= nil and client.worklog_sources[buffer] == true
end

function M.follow(buffer, client, is_covered)
  if not client.worklog_sources then
    restrict(client)
  end
  if is_covered then
    client.worklog_sources[buffer], client.worklog_attaching = true, buffer
    vim.lsp.buf_attach_client(buffer, client.id)
    client.worklog_attaching = nil
  elseif M.is_source(client, buffer) then
    vim.lsp.buf_detach_client(buffer, client.id)
    client.worklog_sources[buffer] = nil
  end
end

return M
