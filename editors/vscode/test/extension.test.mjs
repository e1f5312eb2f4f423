// The parts of the extension that need no editor.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { findBinary, programOf } from "../binary.js";
import { BINARY, cafe } from "./support.mjs";

test("the command is found by the setting or on the path", (test) => {
  const folder = cafe(test);
  Object.assign(process.env, { PATH: folder, CARGO_HOME: folder });
  assert.equal(findBinary("", folder), undefined);
  assert.equal(findBinary("./tertulia", dirname(BINARY)), BINARY);
  process.env.PATH = dirname(BINARY);
  assert.equal(findBinary("", folder), BINARY);
  assert.equal(findBinary("./waiter.asl", folder), undefined);
  assert.equal(programOf(join(folder, "guest.asl")), join(folder, "tertulia.toml"));
});

test("the grammar tells the kinds of word apart", async () => {
  const require = createRequire(import.meta.url);
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => require("../grammar.json"),
  });
  const grammar = await registry.loadGrammar("source.agentspeak");
  const line = '+!año(Él) : not ns::p(1.5, elsewhere) <- .print("//", math.pi). // end';
  const scopes = new Map(
    grammar
      .tokenizeLine(line, textmate.INITIAL)
      .tokens.map((it) => [line.slice(it.startIndex, it.endIndex), it.scopes.at(-1)]),
  );
  for (const [word, scope] of Object.entries({
    año: "entity.name.function",
    Él: "variable",
    not: "keyword",
    ns: "entity.name.namespace",
    1.5: "constant.numeric",
    elsewhere: "meta.atom",
    "<-": "keyword",
    ".print": "support",
    "math.pi": "support",
    "//": "string",
    "// end": "comment",
  })) {
    assert.ok(scopes.get(word)?.startsWith(scope), `${word}: ${scopes.get(word)}`);
  }
});
