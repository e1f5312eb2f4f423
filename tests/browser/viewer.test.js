// The page as a user meets it.

/** @import { Browser, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  finish,
  folderWith,
  launch,
  picture,
  pictureChanges,
  serve,
  shows,
  visit,
} from "./support.js";

/** @type {Browser} */
const browser = await launch();
after(() => browser.close());

const MARKUP = "</script><script>window.harm = 1</script><img src=x onerror='window.harm = 1'><!--";
const RUDE = `said("${MARKUP}"). !go. +!go : said(X) <- .print(X); .send(rude, tell, heard(X)).`;

/** @param {Page} page */
const round = async (page) => Number((await page.textContent("#round"))?.replace(/\D/g, ""));

/** Opens the latest decision, an agent, and an earlier moment of the bar. @param {Page} page */
async function exploreTheBar(page) {
  await page.click("#lists [data-list=decisions]");
  await page.locator("#panel [data-decision]").last().click();
  await shows(page, ".decision table", "bids");
  assert.ok((await page.locator(".decision .bars i").count()) >= 2);

  await page.click("#lists [data-list=agents]");
  await page.click("#panel [data-agent=waiter1]");
  await shows(page, ".agent .frames .goal", "+!tasks::perform(use(coffee_machine,customer69))");
  const innermost = page.locator(".agent .frames li").first();
  const source = await readFile(join(import.meta.dirname, "../../agents/bar/service.asl"), "utf8");
  const line = source.split("\n").findIndex((it) => it.includes("wait_turn;")) + 1;
  assert.deepEqual(await innermost.locator("code:not(.goal), span").allTextContents(), [
    "wait_turn;",
    `<agents>/bar/service.asl:${line}`,
    "Dispenser = coffee_machine",
    "Customer = customer69",
  ]);
  await page.fill("#filter", "no belief says this");
  await shows(page, ".agent h3", /Beliefs 0 of/);

  const [late, before] = [await round(page), await picture(page)];
  await page.locator("#timeline").fill("300");
  await pictureChanges(page, before);
  await page.locator("#round", { hasNotText: late.toLocaleString("en") }).waitFor();
  assert.ok((await round(page)) < late);

  await page.click("[data-view=solid]");
  await page.locator("[data-view=solid][aria-pressed=true]").waitFor();
  const unturned = await picture(page);
  await page.locator("#canvas").press("ArrowLeft");
  await pictureChanges(page, unturned);
  await page.keyboard.press("4");
  await page.locator("#plots canvas").first().waitFor({ state: "attached" });
}

/** @param {Page} page */
async function assertMarkupIsText(page) {
  await shows(page, "#sequence", MARKUP);
  await page.click("#lists [data-list=output]");
  await shows(page, "#panel", MARKUP);
  await page.click("#sequence [data-agent=rude]");
  await shows(page, ".agent", MARKUP);
  assert.equal(await page.evaluate("window.harm"), undefined);
  assert.equal(await page.locator("img").count(), 0);
}

test("the bar moves, goes back, and opens its agents and decisions", async (t) => {
  const { address } = await serve(t, "run", "--example", "bar", "--until", "5min");
  const { page, errors } = await visit(t, browser, address);
  await shows(page, "#legend", "waiter");
  // The first change may be from a blank canvas.
  await pictureChanges(page, await picture(page));
  await pictureChanges(page, await picture(page));
  await page.selectOption("#speed", "1000");
  await shows(page, "#status", "Stopped at the limit");
  await exploreTheBar(page);
  const here = await round(page);
  await page.click("#back");
  await shows(page, "#round", `round ${(here - 1).toLocaleString("en")}`);
  await page.click("#step");
  await shows(page, "#round", `round ${here.toLocaleString("en")}`);
  assert.deepEqual(errors, []);
});

test("a report of the bar does the same from one file", async (t) => {
  const file = join(folderWith(t, {}), "bar.html");
  assert.equal(await finish(t, "run", "--example", "bar", "--until", "5min", "--report", file), 0);
  const { page, errors, requests } = await visit(t, browser, pathToFileURL(file).href);
  await shows(page, "#legend", "waiter");
  await page.locator("#timeline").press("End");
  await shows(page, "#status", "Stopped");
  await exploreTheBar(page);
  assert.deepEqual(
    requests.filter((it) => !it.startsWith("data:")),
    [pathToFileURL(file).href],
  );
  assert.deepEqual(errors, []);
});

test("an agent that prints markup is harmless, live and in a report", async (t) => {
  const folder = folderWith(t, { "rude.asl": RUDE });
  const [program, file] = [join(folder, "rude.asl"), join(folder, "rude.html")];
  const { address } = await serve(t, "run", program);
  assert.equal(await finish(t, "run", program, "--report", file), 0);
  for (const place of [address, pathToFileURL(file).href]) {
    const { page, errors } = await visit(t, browser, place);
    await assertMarkupIsText(page);
    assert.deepEqual(errors, []);
  }
});

test("failed goals and blocked intentions are shown, live and in a report", async (t) => {
  const source = `!a. !b. +!a <- .fail(error_msg("${MARKUP}")). +!b <- .wait(never).`;
  const folder = folderWith(t, { "sad.asl": source });
  const [program, file] = [join(folder, "sad.asl"), join(folder, "sad.html")];
  const { address } = await serve(t, "run", program);
  assert.equal(await finish(t, "run", program, "--report", file), 0);
  for (const place of [address, pathToFileURL(file).href]) {
    const { page, errors } = await visit(t, browser, place);
    await shows(page, "#sequence .warning", "a goal of sad failed");
    await page.click("#lists [data-list=output]");
    await shows(page, "#panel .warning", MARKUP);
    await shows(page, "#panel .warning", "sad is still blocked");
    assert.equal(await page.locator("img").count(), 0);
    assert.deepEqual(errors, []);
  }
});

test("the keyboard alone plays, steps, scrubs and opens", async (t) => {
  const { address } = await serve(t, "run", "--example", "lunch", "--speed", "1e6");
  const { page, errors } = await visit(t, browser, address);
  await shows(page, "#status", "Nothing left to do");
  await page.locator("#timeline").press("Home");
  await shows(page, "#round", /^round 0$/);
  await page.keyboard.press(".");
  await shows(page, "#round", /^round 1$/);
  await page.keyboard.press(",");
  await shows(page, "#round", /^round 0$/);
  await page.keyboard.press(" ");
  await shows(page, "#status", "Nothing left to do");

  await page.keyboard.press("/");
  await page.keyboard.type("chen");
  await page.locator("#panel [data-agent=ana]").waitFor({ state: "detached" });
  for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await shows(page, ".agent h2", "chen");
  await page.keyboard.press("Escape");
  await page.locator("#panel .agent h2").waitFor({ state: "detached" });
  assert.equal(await page.locator("#filter").inputValue(), "chen");
  await page.locator("#filter").fill("");
  await page.locator("#panel [data-agent=ana]").waitFor();
  await page.locator("#filter").blur();

  await page.locator("#sequence [data-decision]").first().press("Enter");
  await shows(page, ".outcome", "pizzeria wins in the view taste");
  await shows(page, ".decision tr.best", /pizzeria\s*0.8\s*0.9\s*0.9\s*0.2\s*2.8/);
  await page.keyboard.press("t");
  await page.locator("html[data-theme=dark]").waitFor();
  assert.deepEqual(errors, []);
});

test("a click on a figure opens its agent, in both views", async (t) => {
  const folder = folderWith(t, {
    "lone.asl": "likes(tea).",
    "tertulia.toml":
      'version = 1\n[[agents]]\nsource = "lone.asl"\n[world]\nkind = "grid"\nsize = [1, 1]',
  });
  const { address } = await serve(t, "run", folder);
  const { page, errors } = await visit(t, browser, address);
  await shows(page, "#legend", "lone");
  for (const view of ["plan", "solid"]) {
    await page.click(`[data-view=${view}]`);
    await page.locator(`[data-view=${view}][aria-pressed=true]`).waitFor();
    await page.click("#canvas");
    await shows(page, ".agent", "likes(tea)");
    await page.keyboard.press("Escape");
    await page.locator(".agent").waitFor({ state: "detached" });
  }
  assert.deepEqual(errors, []);
});

test("every example with a world is drawn without an error", async (t) => {
  for (const example of ["miners", "playground", "blocks", "flat"]) {
    const { address } = await serve(t, "run", "--example", example, "--speed", "1e6");
    const { page, errors } = await visit(t, browser, address);
    await shows(page, "#status", /Finished|Nothing left to do/);
    for (const act of [
      () => page.fill("#timeline", "300"),
      () => page.click("[data-view=solid]"),
    ]) {
      const before = await picture(page);
      await act();
      await pictureChanges(page, before);
    }
    assert.deepEqual(errors, []);
    await page.close();
  }
});

test("a request without the token is refused", async (t) => {
  const { address } = await serve(t, "run", "--example", "hello");
  const { page } = await visit(t, browser, address);
  assert.equal((await page.goto(new URL("/", address).href))?.status(), 403);
});

test("the page follows what is typed at the prompt, and a change to the past", async (t) => {
  const { child, address } = await serve(t, "repl");
  const { page, errors } = await visit(t, browser, address);
  child.stdin.write('.print("one future")\n');
  await shows(page, "#sequence", "one future");
  child.stdin.write(':goto 0\n.print("another")\n');
  await shows(page, "#sequence", "another");
  assert.doesNotMatch(await page.innerText("#sequence"), /one future/);
  assert.deepEqual(errors, []);
});

test("a run that ends at the prompt is shown to its last line", async (t) => {
  const { child, address } = await serve(t, "repl", "--example", "blocks");
  child.stdin.write(":run\n");
  const { page, errors } = await visit(t, browser, address);
  await shows(page, "#subtitle", "solved after");
  await shows(page, "#status", "Finished");
  assert.deepEqual(errors, []);
});

test("the page responds with 10,000 agents on a grid", async (t) => {
  const folder = folderWith(t, {
    "walker.asl":
      "!walk. +!walk <- .random([north, east, south, west], D); move(D); !!walk. -!walk <- !!walk.",
    "tertulia.toml": `version = 1
      [[agents]]
      source = "walker.asl"
      count = 10000
      [world]
      kind = "grid"
      size = [250, 160]
      view = 0`,
  });
  const { address } = await serve(t, "run", folder);
  const { page, errors } = await visit(t, browser, address);
  await shows(page, "#population", "10,000");
  await pictureChanges(page, await picture(page));
  await page.fill("#filter", "walker9999");
  await page.click("[data-agent=walker9999]");
  await shows(page, ".agent", "at(");
  await page.click("#play");
  await shows(page, "#status", "Paused");
  assert.deepEqual(errors, []);
});
