// Uses the packed extension in code-server, and takes the manual's screenshots. It needs
// `code-server` and `chromium` on the path, and is run by hand: node test/code-server.mjs

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { BINARY, PATIENCE, ROOT, cafe } from "./support.mjs";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "telemetry.telemetryLevel": "off",
  "git.enabled": false,
  "files.autoSave": "off",
  "extensions.autoCheckUpdates": false,
};

/** Starts code-server with the extension installed, and gives its address. */
async function serve(test, data) {
  rmSync(data, { recursive: true, force: true });
  for (const [scope, settings] of Object.entries({
    User: SETTINGS,
    Machine: { ...SETTINGS, "tertulia.path": BINARY },
  })) {
    mkdirSync(join(data, scope), { recursive: true });
    writeFileSync(join(data, scope, "settings.json"), JSON.stringify(settings));
  }
  const common = [
    "--user-data-dir",
    data,
    "--config",
    join(data, "config.yaml"),
    "--extensions-dir",
    join(data, "extensions"),
  ];
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
  const extension = join(import.meta.dirname, "../tertulia.vsix");
  execFileSync("code-server", [...common, "--install-extension", extension], { env });
  const options = "--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check";
  const words = [...common, ...options.split(" "), "--disable-workspace-trust"];
  const server = spawn("code-server", words, { env, detached: true });
  test.after(() => process.kill(-server.pid));
  for await (const line of createInterface(server.stdout)) {
    const address = line.match(/http:\/\/127\S+/);
    if (address) return address[0];
  }
}

test("a mistake is mended, and the tutorial's bug is found by stepping back", async (test) => {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  test.after(() => browser.close());
  const [data, folder] = [join(ROOT, "target/code-server"), cafe(test)];
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  page.setDefaultTimeout(PATIENCE);
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const picture = (name) => page.screenshot({ path: join(ROOT, "docs/images", name) });
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  await page.goto(`${await serve(test, data)}?folder=${encodeURIComponent(folder)}`);
  await shows(".explorer-item", "waiter.asl");
  await page.mouse.move(348, 400);
  await page.mouse.down();
  await page.mouse.move(470, 400);
  await page.mouse.up();
  await page.locator(".explorer-item", { hasText: "waiter.asl" }).dblclick();
  await shows(".statusbar", "AgentSpeak");
  await page.locator(".view-line", { hasText: "!brew(Drink);" }).click();
  await press("End", ...Array(8).fill("ArrowLeft"), "s", "Escape");
  await shows(".squiggly-warning");
  await press("Control+Shift+M");
  await shows(".markers-panel", "did you mean `brew/1`?");
  await press("Control+1", "Control+.");
  await shows(".action-widget", "Change `brews` to `brew`");
  await picture("editor-check.png");
  await press("Enter");
  await page.locator(".squiggly-warning").waitFor({ state: "detached" });

  await page.locator(".view-line", { hasText: "kitchen" }).click();
  await press("Control+S", "F9", "F5");
  await shows(".debug-variables", "-1");
  for (const line of [8, 7, 14, 6]) {
    await page.locator(".debug-toolbar [aria-label^='Step Back']").click();
    await shows(".statusbar", `Ln ${line},`);
  }
  await page.locator(".debug-variables .scope", { hasText: "Beliefs" }).click();
  await shows(".debug-variables", "stock(tea,2)");
  for (const hasText of ["Watch", "Breakpoints"]) {
    await page.locator(".sidebar .pane-header.expanded h3", { hasText }).click();
  }
  await page.locator(".repl-input-wrapper").click();
  await page.keyboard.type(":why available(tea)\n");
  await shows(".repl", "2 > 0 holds");
  await picture("editor-debug.png");
  assert.equal(await page.locator(".stack-frame", { hasText: "+!brew(tea)" }).count(), 2);
});
