// Starting `tertulia` and a headless Chromium.

/** @import { Browser, Page } from "playwright-core" */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** @typedef {import("node:test").TestContext} Test */

const TARGET = process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../target");
const BINARY = process.env.TERTULIA ?? join(TARGET, "debug/tertulia");
/** Milliseconds to wait for anything. Only a test that fails waits so long. */
const PATIENCE = 180_000;

export function launch() {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A folder that lasts as long as the test. @param {Test} test @param {Record<string, string>} files */
export function folderWith(test, files) {
  const folder = mkdtempSync(join(tmpdir(), "tertulia-"));
  test.after(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/** @param {Test} test @param {string[]} words */
export function start(test, ...words) {
  const child = spawn(BINARY, words);
  test.after(() => child.kill("SIGKILL"));
  child.stdout.resume();
  return child;
}

/** Runs a command to its end, and gives its status. @param {Test} test @param {string[]} words */
export async function finish(test, ...words) {
  const [status] = await once(start(test, ...words), "exit");
  return status;
}

/** Starts a command with `--view`. @param {Test} test @param {string[]} words */
export async function serve(test, ...words) {
  const child = start(test, ...words, "--view");
  /** @type {string} */
  const address = await new Promise((resolve, reject) => {
    let log = "";
    child.on("exit", () => reject(new Error(log)));
    child.stderr.on("data", (chunk) => {
      const found = (log += chunk).match(/(http:\S+)\n/);
      if (found) resolve(found[1]);
    });
  });
  return { child, address };
}

/** Opens a page, and collects the errors on its console and the addresses that it asks for.
 * @param {Test} test @param {Browser} browser @param {string} address */
export async function visit(test, browser, address) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  /** @type {string[][]} */
  const [errors, requests] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  test.after(() => page.close());
  page.setDefaultTimeout(PATIENCE);
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(address);
  return { page, errors, requests };
}

/** Waits until an element has a text. @param {Page} page @param {string} selector
 * @param {string | RegExp} hasText */
export const shows = (page, selector, hasText) =>
  page.locator(selector, { hasText }).first().waitFor();

/** @param {Page} page */
export const picture = (page) =>
  page.locator("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL());

/** Waits until the canvas shows something else. @param {Page} page @param {string} before */
export async function pictureChanges(page, before) {
  for (let tries = 0; (await picture(page)) === before; tries++) {
    if (tries > PATIENCE / 100) throw new Error("the picture stands still");
    await page.waitForTimeout(100);
  }
}
