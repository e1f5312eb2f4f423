// Starting `tertulia` and a headless Chromium.

/* global document, CanvasRenderingContext2D -- for the functions that run in the page */
/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("node:test").TestContext} Test */

const TARGET = process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../target");
const BINARY = process.env.TERTULIA ?? join(TARGET, "debug/tertulia");
/** Milliseconds to wait for anything. Only a test that fails waits so long. */
export const PATIENCE = 180_000;

/** @param {string[]} names */
export const onPath = (...names) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

export function launch() {
  const executablePath = process.env.CHROMIUM ?? onPath("chromium");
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
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  /** Waits for a text on standard error. @param {RegExp} pattern */
  const logs = async (pattern) => {
    for (let tries = 0; ; tries++) {
      const found = log.match(pattern);
      if (found) return found[0];
      if (child.exitCode !== null || tries > PATIENCE / 20) throw new Error(log);
      await setTimeout(20);
    }
  };
  return { child, logs, address: await logs(/http:\S+(?=\n)/) };
}

/** Writes the report of a run, and gives its address. @param {Test} test @param {string[]} words */
export async function report(test, ...words) {
  const file = join(folderWith(test, {}), "report.html");
  assert.equal(await finish(test, "run", ...words, "--report", file), 0);
  return pathToFileURL(file).href;
}

/** Serves a run that has come to its end or its limit. @param {Test} test @param {string[]} words */
export async function ended(test, ...words) {
  const { logs, address } = await serve(test, "run", ...words, "--speed", "1e6");
  await logs(/stays up/);
  return address;
}

/** The path of each source, in a new folder. @param {Test} test @param {Record<string, string>} files */
export function sources(test, files) {
  const folder = folderWith(test, files);
  return Object.keys(files).map((name) => join(folder, name));
}

/** Opens a page, and collects the errors on its console and the addresses that it asks for.
 * @param {Test} test @param {Browser} browser @param {string} address
 * @param {BrowserContextOptions} options */
export async function visit(test, browser, address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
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
  page.locator("#canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => canvas.toDataURL());

/** @typedef {{text: string, x: number, y: number, left: number, right: number, isUpright: boolean}} Word */

/** The texts that are next drawn on a canvas, in its pixels, once the page is made to draw.
 * @param {Page} page @param {string} selector @returns {Promise<Word[]>} */
export const wordsOn = (page, selector) =>
  page.locator(selector).evaluate(async (canvas) => {
    const { prototype } = CanvasRenderingContext2D;
    const [fillText, words] = [prototype.fillText, /** @type {Word[]} */ ([])];
    const drawn = new Promise((resolve) => {
      prototype.fillText = function (text, x, y) {
        fillText.call(this, text, x, y);
        if (this.canvas !== canvas) return;
        const [matrix, size] = [this.getTransform(), this.measureText(text)];
        const at = matrix.transformPoint({ x, y });
        const [left, right] = [
          at.x - size.actualBoundingBoxLeft,
          at.x + size.actualBoundingBoxRight,
        ];
        words.push({ text, x: at.x, y: at.y, left, right, isUpright: matrix.a > 0 });
        resolve(undefined);
      };
    });
    // A change of theme draws everything again.
    document.getElementById("theme")?.click();
    await drawn;
    prototype.fillText = fillText;
    document.getElementById("theme")?.click();
    return words;
  });

/** Moves the timeline to a time, given the length of the run.
 * @param {Page} page @param {number} seconds @param {number} length */
export const scrub = (page, seconds, length) =>
  page.fill("#timeline", String(Math.round((1000 * seconds) / length)));

/** Waits until the canvas shows something else. @param {Page} page @param {string} before */
export async function pictureChanges(page, before) {
  for (let tries = 0; (await picture(page)) === before; tries++) {
    if (tries > PATIENCE / 100) throw new Error("the picture stands still");
    await page.waitForTimeout(100);
  }
}
