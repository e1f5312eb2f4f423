import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../../..");
const TARGET = process.env.CARGO_TARGET_DIR ?? join(ROOT, "target");
export const BINARY = process.env.TERTULIA ?? join(TARGET, "debug/tertulia");
/** Milliseconds to wait for anything. Only a test that fails waits so long. */
export const PATIENCE = 180_000;

/** A copy of the debugging tutorial's project, which lasts as long as the test. */
export function cafe(test) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "tertulia-")));
  test.after(() => rmSync(folder, { recursive: true }));
  cpSync(join(ROOT, "docs/cafe"), join(folder, "café"), { recursive: true });
  return join(folder, "café");
}
