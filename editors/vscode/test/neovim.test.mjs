// The language server in Neovim, set up by the lines in editors/README.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { BINARY, PATIENCE, ROOT, cafe } from "./support.mjs";

const SESSION = `
local function await(condition) assert(vim.wait(${PATIENCE}, condition), debug.traceback()) end
local function line(number) return vim.fn.getline(number) end
local seen = {}
vim.cmd.edit("guest.asl")
await(function() return #vim.diagnostic.get(0) == 1 end)
seen.message = vim.diagnostic.get(0)[1].message

vim.fn.cursor(10, 1)
vim.lsp.buf.code_action({ apply = true })
await(function() return #vim.diagnostic.get(0) == 0 end)
vim.lsp.buf.format({ timeout_ms = ${PATIENCE} })
seen.mended = line(10)

vim.fn.search("order(tea")
local sender = vim.api.nvim_get_current_buf()
vim.lsp.buf.definition({ on_list = function(list)
  seen.plans = vim.tbl_map(function(it) return vim.fs.basename(it.filename) .. ":" .. it.lnum end, list.items)
end })
await(function() return seen.plans ~= nil end)
vim.lsp.buf.rename("request")
await(function() return line(6):find("request") ~= nil end)
vim.api.nvim_set_current_buf(sender)
vim.cmd("silent wall")
io.stdout:write(vim.json.encode(seen))
`;

test("Neovim shows a mistake, mends it, formats, navigates and renames", (test) => {
  const folder = cafe(test);
  appendFileSync(join(folder, "guest.asl"), '+!leave<-.print("😀 adiós");!visti.\n');
  const manual = readFileSync(join(ROOT, "editors/README.md"), "utf8");
  writeFileSync(join(folder, "init.lua"), manual.split("```lua")[1].split("```")[0]);
  writeFileSync(join(folder, "session.lua"), SESSION);
  const PATH = dirname(BINARY) + delimiter + process.env.PATH;
  const output = execFileSync(
    process.env.NEOVIM ?? "nvim",
    ["--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l", "session.lua"],
    { cwd: folder, env: { ...process.env, PATH, XDG_STATE_HOME: folder }, encoding: "utf8" },
  );
  assert.deepEqual(JSON.parse(output), {
    message: "no plan for the goal `visti/0`\nhelp: did you mean `visit/0`?",
    mended: '+!leave <- .print("😀 adiós"); !visit.',
    plans: ["waiter.asl:5", "waiter.asl:11"],
  });
  assert.equal(readFileSync(join(folder, "waiter.asl"), "utf8").split("+!request(").length, 3);
  assert.match(execFileSync(BINARY, ["run", folder], { encoding: "utf8" }), /thanks for the tea/);
});
