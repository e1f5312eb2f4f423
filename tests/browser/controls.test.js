// Getting about the page: by touch, by keys, and from one thing to another.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import {
  ended,
  launch,
  picture,
  pictureChanges,
  serve,
  shows,
  sources,
  visit,
  wordsOn,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

const BAR = ["--example", "bar", "--set", "customers=20", "--until", "8s"];

test("the page fits a phone, and zooms by touch", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
  const { page, errors } = await visit(t, browser, await ended(t, ...BAR), phone);
  await shows(page, "#status", "Stopped at the limit");
  const box = async (/** @type {string} */ id) =>
    (await page.locator(id).boundingBox()) ?? assert.fail(id);
  for (const view of ["messages", "plots", "plan"]) {
    await page.tap(`[data-view=${view}]`);
    await page.locator(`[data-view=${view}][aria-pressed=true]`).waitFor();
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  }
  assert.ok((await box("#timeline")).width > 240 && (await box("#status")).width > 240);
  const small = await box("#canvas");
  await page.tap("#fold");
  assert.ok((await box("#canvas")).height > small.height + 200);

  const spread = async () => {
    const words = await wordsOn(page, "#canvas");
    const at = (/** @type {string} */ name) => words.find(({ text }) => text === name)?.y ?? NaN;
    return at("TABLES") - at("KITCHEN");
  };
  const [before, touch] = [await spread(), await page.context().newCDPSession(page)];
  const fingers = (/** @type {number} */ gap) =>
    [0, 1].map((id) => ({ id, x: 180 + (id - 0.5) * gap, y: 300 }));
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(80) });
  await touch.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(160) });
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  assert.ok((await spread()) > 1.8 * before);
  assert.deepEqual(errors, []);
});

test("an arrow leads to its decision, a decision to its bidders, and back", async (t) => {
  const { page, errors } = await visit(t, browser, await ended(t, ...BAR));
  await shows(page, "#status", "Stopped at the limit");
  const tag = (await wordsOn(page, "#canvas")).find(({ text }) => text === "passes a task");
  assert.ok(tag);
  await page.click("#canvas", { position: tag });
  await shows(page, ".decision [data-round]", /^\d\.\d s, round/);
  const title = await page.innerText(".decision h2");
  await page.click(".decision h2 [data-agent]");
  await page.click(".agent .state [data-decision]");
  await shows(page, ".decision h2", title);
  await page.click(".decision th [data-agent=waiter10]");
  await shows(page, ".agent h2", "waiter10");

  await page.keyboard.press("Escape");
  await page.fill("#filter", "waiter1");
  await page.locator("#panel [data-agent=waiter2]").waitFor({ state: "detached" });
  assert.equal(await page.locator("#panel .row").count(), 1);
  await page.click("#panel .row");
  await page.click(".agent [data-list]");
  assert.equal(await page.inputValue("#filter"), "waiter1");

  await page.keyboard.press("2");
  await page.locator("[data-view=solid][aria-pressed=true]").waitFor();
  for (let turns = 0; turns < 16; turns++) await page.press("#canvas", "ArrowLeft");
  const words = await wordsOn(page, "#canvas");
  assert.ok(words.some(({ text }) => text === "KITCHEN") && words.every((it) => it.isUpright));
  assert.deepEqual(errors, []);
});

test("rows stand still under the pointer while the run plays", async (t) => {
  const [program] = sources(t, {
    "a.asl":
      "utility(v, _, x, 1). !go. +!go <- .madem_decide([x, y], [a], [v], _); .wait(50); !!go.",
  });
  const { page } = await visit(t, browser, (await serve(t, "run", program)).address);
  await page.click("#lists [data-list=decisions]");
  await page.locator("#panel [data-decision]").first().waitFor();
  await page.click("#play");
  await shows(page, "#status", "Paused");
  const row = (await page.locator("#panel [data-decision]").last().boundingBox()) ?? assert.fail();
  await page.keyboard.press(" ");
  await shows(page, "#status", "Playing");
  await page.mouse.move(row.x + 20, row.y + 10);
  await shows(page, "#panel-held", "Held at");
  const [rows, count] = [await page.innerText("#panel"), await page.innerText("#decision-count")];
  await page.locator("#decision-count", { hasNotText: new RegExp(`^${count}$`) }).waitFor();
  assert.equal(await page.innerText("#panel"), rows);
  await page.hover("h1");
  await page.locator("#panel-held").waitFor({ state: "hidden" });
});

test("the deciding bid of 251 is in view, beside the names of the rows", async (t) => {
  const [manifest] = sources(t, {
    "tertulia.toml": 'agents = [{ source = "a.asl" }, { source = "v.asl", count = 250 }]',
    "a.asl": "!go. +!go <- .madem_decide([x, y], all, [v], _).",
    "v.asl": "utility(v, _, x, 1). utility(v, _, y, U) :- .my_name(v240) & U = 9 | U = 1.",
  });
  const { page } = await visit(t, browser, await ended(t, manifest));
  await page.click("#sequence [data-decision]");
  await shows(page, ".decision th:nth-child(2)", "v240");
  await page.locator(".decision .scroll").evaluate((box) => (box.scrollLeft = 500));
  const [name, table] = await Promise.all(
    [".decision tr.best th", ".decision .scroll"].map((it) => page.locator(it).boundingBox()),
  );
  assert.equal(name?.x, table?.x);
  await page.fill("#filter", "v199");
  await shows(page, ".decision tr", /^bidsv199welfare$/);
});

test("earlier rows of the chart leave the later ones in place", async (t) => {
  const [manifest] = sources(t, {
    "tertulia.toml": 'agents = [{ source = "z.asl" }, { source = "a.asl", count = 40 }]',
    "z.asl":
      "!go. +!go <- for (.range(I, 1, 40)) { .concat(a, I, To); .send(To, tell, n(I)); .print(I) }.",
    "a.asl": "",
  });
  const { page } = await visit(t, browser, await ended(t, manifest));
  await page.locator("#sequence .more").scrollIntoViewIfNeeded();
  const row = page.locator("#sequence .beat", { hasText: "n(28)" });
  const before = await row.boundingBox();
  await page.click("#sequence .more");
  await shows(page, "#sequence", "n(15)");
  assert.ok(Math.abs(((await row.boundingBox())?.y ?? NaN) - (before?.y ?? NaN)) < 1);
  const lane = await page.locator("#sequence [data-agent=z]").boundingBox();
  assert.ok(lane && lane.x < 1000);

  await page.click("#lists [data-list=output]");
  await shows(page, "#panel .row:last-child code", /^40$/);
});

test("keys work wherever the focus is, and a reload keeps the settings", async (t) => {
  const { page, errors } = await visit(
    t,
    browser,
    (await serve(t, "run", "--example", "blocks")).address,
  );
  await shows(page, "#status", "Playing");
  await page.focus("#speed");
  await page.keyboard.press("2");
  await page.locator("[data-view=solid][aria-pressed=true]").waitFor();
  await page.keyboard.press(" ");
  await shows(page, "#status", "Paused");
  assert.equal(await page.inputValue("#speed"), "1");
  for (const key of ["Shift+P", "Shift+T", "Escape"]) await page.keyboard.press(key);
  assert.ok(await page.isHidden("#side"));
  await page.reload();
  await page.locator("html[data-theme=dark] [data-view=solid][aria-pressed=true]").waitFor();
  assert.ok(await page.isHidden("#side"));
  await page.focus("#theme");
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press("Tab");
  assert.equal(await page.evaluate("document.activeElement.id"), "timeline");
  assert.deepEqual(errors, []);
});

test("without its server the page disables the controls, and shows what it has", async (t) => {
  const { child, address } = await serve(t, "run", "--example", "playground", "--speed", "1e6");
  const { page } = await visit(t, browser, address);
  await shows(page, "#status", /Finished|Nothing left to do/);
  child.kill("SIGKILL");
  await once(child, "exit");
  await shows(page, "#status", "Disconnected");
  for (const id of ["#play", "#timeline", "#speed"]) assert.ok(await page.isDisabled(id));
  const before = await picture(page);
  await page.click("[data-view=solid]");
  await pictureChanges(page, before);
  await page.click("#panel [data-agent=john]");
  await shows(page, "#panel", "no longer connected");
  await page.click("#lists [data-list=output]");
  await shows(page, "#panel", "The end");
});
