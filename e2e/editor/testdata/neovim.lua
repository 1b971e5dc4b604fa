-- Types a slip, has it fixed, and asks about the line. It prints what Neovim then holds.
local function wait(what, holds)
  assert(vim.wait(120000, holds, 10), "still waiting for " .. what)
end

local function say(text)
  io.stdout:write(text, "\n")
end

vim.cmd.edit("values/prod.yaml")
wait("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)

vim.api.nvim_buf_set_lines(0, 1, 3, true, { 'image: {tag: "😀", pullPolcy: Never}' })
wait("a finding", function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
say(found.code .. " at " .. vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1])

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true })
wait("the fix", function() return #vim.diagnostic.get(0) == 0 end)
say(vim.api.nvim_get_current_line())

vim.lsp.buf.hover()
wait("the hover", function() return vim.b.lsp_floating_preview ~= nil end)
say(table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, true), "\n"))

vim.lsp.buf.definition()
wait("the definition", function() return vim.fn.expand("%:t") == "values.yaml" end)
say(vim.fn.expand("%:.") .. ":" .. vim.fn.line("."))
