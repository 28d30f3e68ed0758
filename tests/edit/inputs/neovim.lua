-- Finds the misspelt `load`, asks about it, takes the fix, and saves.
local function wait_for_diagnostics(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end), "diagnostics")
end

local function ask(method, line, column)
  local position = { line = line, character = column }
  local replies = vim.lsp.buf_request_sync(0, "textDocument/" .. method, {
    textDocument = vim.lsp.util.make_text_document_params(),
    position = position,
    range = method == "codeAction" and { start = position, ["end"] = position } or nil,
  }, 60000)
  return select(2, next(replies)).result
end

local ok, failure = pcall(function()
  wait_for_diagnostics(1)
  local found = vim.diagnostic.get(0)[1]
  assert(found.code == "E0105" and found.message:find("no method `lod`"), vim.inspect(found))

  local hover = ask("hover", found.lnum, found.col - 2).contents.value
  assert(hover:find("y: &mut Tensor<f32, [BLOCK]>", 1, true), hover)

  local labels = vim.tbl_map(function(item) return item.label end, ask("completion", found.lnum, found.col).items)
  assert(vim.tbl_contains(labels, "load") and not vim.tbl_contains(labels, "reshape"), vim.inspect(labels))

  vim.lsp.util.apply_workspace_edit(ask("codeAction", found.lnum, found.col)[1].edit, "utf-16")
  wait_for_diagnostics(0)
  vim.cmd("write")
end)
if not ok then
  io.stderr:write(tostring(failure), "\n")
  vim.cmd("cquit")
end
vim.cmd("quit")
