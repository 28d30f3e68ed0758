-- Neovim 0.7 or later: copy this file to ~/.config/nvim/plugin/.
local group = vim.api.nvim_create_augroup("tilec", {})
local client

local function attach(event)
  if not (client and vim.lsp.get_client_by_id(client)) then
    local config = { name = "tilec", cmd = { "tilec", "lsp" } }
    client = vim.lsp.start and vim.lsp.start(config, { bufnr = event.buf }) or vim.lsp.start_client(config)
  end
  vim.lsp.buf_attach_client(event.buf, client)
  vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
end

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  group = group,
  pattern = "*.tile",
  callback = function(event)
    vim.bo[event.buf].filetype = "tile"
    vim.bo[event.buf].syntax = "rust"
    vim.bo[event.buf].commentstring = "// %s"
    attach(event)
  end,
})

-- In a Rust file, tilec serves the kernel modules, beside rust-analyzer.
vim.api.nvim_create_autocmd("BufRead", {
  group = group,
  pattern = "*.rs",
  callback = function(event)
    if vim.fn.search("cutile::module", "nw") > 0 then
      attach(event)
    end
  end,
})
