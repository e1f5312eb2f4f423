// The page shows no wrong number or time, and says what it did not keep.

/** @import { Page } from "playwright-core" */
/** @import { Test } from "./support.js" */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import {
  ended,
  folderWith,
  launch,
  report,
  scrub,
  shows,
  sources,
  visit,
  wordsOn,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

/** Checks the page of a run that is over.
 * @param {Test} t @param {string} address @param {(page: Page) => Promise<void>} check */
async function atTheEnd(t, address, check) {
  const { page, errors } = await visit(t, browser, address, { reducedMotion: "reduce" });
  await shows(page, "#status", /Paused|Finished|Stopped|Nothing/);
  await page.press("#timeline", "End");
  await shows(page, "#status", /Finished|Stopped|Nothing/);
  await check(page);
  assert.deepEqual(errors, []);
  await page.close();
}

/** @param {Test} t @param {string[]} words @param {(page: Page) => Promise<void>} check */
async function liveAndInReport(t, words, check) {
  await atTheEnd(t, await ended(t, ...words), check);
  await atTheEnd(t, await report(t, ...words), check);
}

/** @param {Page} page @param {string} text Part of the decision's row. */
async function openDecision(page, text = "") {
  await page.click("#lists [data-list=decisions]");
  await page.locator("#panel [data-decision]", { hasText: text }).first().click();
  await page.locator(".outcome").waitFor();
}

/** @param {Page} page @param {string} name */
async function openAgent(page, name) {
  await page.click("#lists [data-list=agents]");
  await page.click(`#panel .row[data-agent=${name}]`);
  await shows(page, ".agent h2", name);
}

/** An agent that decides between x and y, with bids as `bid(View, Option, Utility)`.
 * @param {Test} t @param {string} bids @param {string} weights */
const decider = (t, bids, weights = "a(1), b(1)") =>
  sources(t, {
    "judge.asl": `${bids} utility(V, _, O, U) :- bid(V, O, U). !go.
      +!go <- .set_weights(utility, [${weights}]); .madem_decide([x, y], [judge], [a, b], _).`,
  });

test("a margin agrees with the bars, and weighted welfare is shown", async (t) => {
  const near = decider(t, "bid(a, x, 1). bid(a, y, 0.7643). bid(b, y, 0.5).", "a(0.75), b(0.25)");
  await liveAndInReport(t, near, async (page) => {
    await openDecision(page);
    await shows(page, ".outcome", "It is 0.2357 ahead of y in that view.");
    await shows(page, ".views tr.best", "1 × 0.75 = 0.75");
  });
  const across = decider(t, "bid(a, x, 2.8). bid(b, y, 2.95).", "a(1), b(0.5)");
  await atTheEnd(t, await report(t, ...across), async (page) => {
    await openDecision(page);
    await shows(page, ".outcome", "y in the view b has 2.95 × 0.5 = 1.475. It is 1.325 ahead.");
  });
});

test("a tie is explained by the rule that broke it", async (t) => {
  for (const [bids, reason] of [
    ["bid(a, y, 1). bid(b, x, 1).", /y wins.* with x in another view.* its view is listed first/],
    ["bid(a, y, 1). bid(a, x, 1).", /x wins.* with y in that view, and is listed first/],
  ]) {
    await atTheEnd(t, await report(t, ...decider(t, String(bids))), async (page) => {
      await openDecision(page);
      await shows(page, ".outcome", reason);
    });
  }
});

test("bids that differ read differently", async (t) => {
  const words = decider(t, "bid(a, x, 1250000.125). bid(a, y, 1250000.129).");
  await atTheEnd(t, await report(t, ...words), async (page) => {
    await openDecision(page);
    await shows(page, ".decision tr", /^x(1,250,000\.125){2}$/);
    await shows(page, ".decision tr", /^y(1,250,000\.129){2}$/);
  });
});

/** What a plot says with the pointer at a part of its width. @param {Page} page @param {number} part */
async function valueAt(page, part) {
  const box = await page.locator("#plots .u-over").boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + box.width * part, box.y + box.height / 2);
  await shows(page, "figcaption small", "at ");
  return page.textContent("figcaption span");
}

test("a metric is plotted from the moment it changes", async (t) => {
  // The second program has too many rounds for each to be sampled.
  for (const work of ["true", "for (.range(_, 1, 400)) { true; .wait(0) }"]) {
    const words = sources(t, {
      "a.asl": `!go. +!go <- for (.range(_, 1, 5)) { ${work}; .metric_add(total, 100); .wait(3600000) }.`,
    });
    await liveAndInReport(t, words, async (page) => {
      await page.keyboard.press("4");
      await shows(page, "figcaption span", /^500$/);
      for (const hour of [0, 1, 2, 3, 4]) {
        assert.equal(await valueAt(page, (hour + 0.1) / 5), String(100 * (hour + 1)));
      }
    });
  }
});

test("a report's figure is that of the moment shown", async (t) => {
  const folder = folderWith(t, {
    "a.asl": "!go. +!go <- for (.range(_, 1, 5)) { .metric_add(total, 100); .wait(3600000) }.",
    "tertulia.toml": '[[agents]]\nsource = "a.asl"\n[world]\nkind = "grid"\nsize = [1, 1]',
  });
  await liveAndInReport(t, [folder], async (page) => {
    await page.keyboard.press("4");
    await scrub(page, 1.5, 5);
    await shows(page, "#clock", "1:30:00");
    await shows(page, "figcaption", /^total.*200$/);
  });
});

test("the labels of a plot are whole", async (t) => {
  const words = sources(t, {
    "a.asl": "!go. +!go <- for (.range(_, 1, 5)) { .metric_add(total, 250000); .wait(1000) }.",
  });
  await atTheEnd(t, await report(t, ...words), async (page) => {
    await page.keyboard.press("4");
    await shows(page, "figcaption span", "1,250,000");
    const labels = await wordsOn(page, "#plots canvas");
    assert.ok(labels.filter(({ text }) => /^1,\d{3},000$/.test(text)).length >= 2);
    assert.ok(labels.filter(({ text }) => text.endsWith(" s")).length > 2);
    assert.ok(labels.every(({ left }) => left >= 0));
  });
});

test("an agent is shown only the messages that reached it", async (t) => {
  const words = sources(t, {
    "a.asl": "!go. +!go <- .broadcast(tell, early); .create_agent(c); .broadcast(tell, late).",
    "b.asl": "",
  });
  await liveAndInReport(t, words, async (page) => {
    for (const [name, received] of Object.entries({ b: ["late", "early"], c: ["late"] })) {
      await openAgent(page, name);
      const texts = await page.locator("section:has(#Messages) code").allTextContents();
      assert.deepEqual(
        texts,
        received.map((it) => `tell ${it}`),
      );
    }
  });
  const flat = folderWith(t, {
    "a.asl":
      "!go. +!go <- .wait(10); .broadcast(tell, loud); .send(b, tell, quiet); .wait(10); .stopMAS.",
    "b.asl": "",
    "tertulia.toml": `agents = [{ source = "a.asl" }, { source = "b.asl" }]
      [world]
      kind = "flat"
      starts = { a = "room1", b = "room4" }
      stacks = { table1 = ["book1"] }
      goals = { a = ["in(book1, room4)"] }
      earshot = 1`,
  });
  await atTheEnd(t, await ended(t, flat), async (page) => {
    await openAgent(page, "b");
    await shows(page, "#Messages", "Messages 0");
    await openAgent(page, "a");
    await shows(page, ".agent li", /to b, did not reach btell quiet/);
  });
});

test("printed lines that were not kept are not shown as absent", async (t) => {
  const words = sources(t, { "a.asl": "!go. +!go <- for (.range(I, 1, 12000)) { .print(I) }." });
  await liveAndInReport(t, words, async (page) => {
    await page.click("#lists [data-list=output]");
    await shows(page, "#line-count", "12,000");
    await page.fill("#timeline", "500");
    await shows(page, "#line-count", "?");
    for (const box of ["#panel", "#sequence"]) {
      await shows(page, box, /^The run's first 2,000 printed lines, up to .*, were not kept\.$/);
    }
    await page.press("#timeline", "Home");
    await shows(page, "#panel", "No printed lines or warnings up to here.");
  });
});

test("beliefs, agents and messages beyond a list's end are accounted for", async (t) => {
  const folder = folderWith(t, {
    "a.asl":
      "!go. +!go <- for (.range(I, 1, 500)) { +n(I) }; for (.range(I, 1, 60)) { .send(b1, signal, m(I)) }.",
    "b.asl": "",
    "tertulia.toml": 'agents = [{ source = "a.asl" }, { source = "b.asl", count = 249 }]',
  });
  await atTheEnd(t, await report(t, folder), async (page) => {
    await page.fill("#filter", "b240");
    await shows(page, "#panel", /^This report has the first 200 of 250 agents.* not kept\.$/);
    await page.fill("#filter", "");
    await openAgent(page, "a");
    await page.fill("#filter", "n(300)");
    await shows(page, "#Beliefs", "0 of 200 kept");
    await shows(page, ".notice", "first 200 of 500 beliefs are here. The others were not kept.");
  });
  await atTheEnd(t, await ended(t, folder), async (page) => {
    await shows(page, "#panel .notice", "50 more are not listed");
    await openAgent(page, "a");
    await shows(page, "#panel .notice", "300 more are not listed");
    await page.click("#panel .more");
    await shows(page, "section:has(#Messages)", "signal m(1)");
    await page.fill("#filter", "n(300)");
    await shows(page, "#Beliefs", "1 of 500");
  });
});

test("the legend counts customers who share a spot", async (t) => {
  const settings = ["customers=130", "order_gap=0", "waiters=1", "customer_friends=0"];
  const words = ["--example", "bar", "--until", "2s", ...settings.flatMap((it) => ["--set", it])];
  await atTheEnd(t, await ended(t, ...words), (page) => shows(page, "#legend span", "waiting130"));
});

test("each name in the flat is beside its own object", async (t) => {
  await atTheEnd(t, await ended(t, "--example", "flat", "--until", "0s"), async (page) => {
    const words = await wordsOn(page, "#canvas");
    const at = (/** @type {string} */ name) =>
      words.find(({ text }) => text === name) ?? assert.fail(name);
    for (let table = 1; table <= 8; table++) at(`table${table}`);
    // The tables of a room are 3 m apart, and a stack is laid flat, up the plan from its table.
    const metre = (at("table2").x - at("table1").x) / 3;
    for (const [name, up] of Object.entries({ book2: 0.625, book1: 1.075, plant1: 1.525 })) {
      assert.ok(Math.abs(at("table1").y - up * metre - at(name).y) < 3, name);
      assert.ok(Math.abs(at("table1").x - at(name).x) < 2 * metre, name);
    }
  });
});

test("a world's closing line is shown, and only at the end", async (t) => {
  for (const example of ["blocks", "flat"]) {
    await liveAndInReport(t, ["--example", example], async (page) => {
      await page.click("#lists [data-list=output]");
      const line = /solved after (\d+) s/;
      await shows(page, "#subtitle", line);
      const end = await page.textContent("#clock");
      await page.fill("#timeline", "999");
      await page.locator("#panel .row", { hasText: line }).waitFor({ state: "detached" });
      await page.press("#timeline", "End");
      await shows(page, "#panel .row", line);
      assert.equal(await page.textContent("#clock"), end);
    });
  }
});

test("the right end of the timeline is the limit, however early the last round", async (t) => {
  const words = ["--example", "bar", "--set", "customers=2", "--until", "100s"];
  await liveAndInReport(t, words, async (page) => {
    await scrub(page, 30, 100);
    await shows(page, "#clock", "30.0 s");
    await page.press("#timeline", "End");
    await shows(page, "#status", "Stopped");
    assert.equal(await page.textContent("#clock"), "1:40");
    await page.click("#lists [data-list=output]");
    await page.locator("#panel .report").waitFor();
  });
});

test("a report shows an agent as the live run does, early in the run", async (t) => {
  /** @type {string[]} */
  const pages = [];
  await liveAndInReport(t, ["--example", "bar", "--until", "100s"], async (page) => {
    await openAgent(page, "waiter1");
    await scrub(page, 15.7, 100);
    await shows(page, "#clock", "15.7 s");
    pages.push(await page.innerText(".agent"));
  });
  assert.match(pages[0], /tasks::perform/);
  assert.equal(pages[1], pages[0]);
});

test("a report says so when it did not keep a moment", async (t) => {
  const words = sources(t, {
    "a.asl": "!go. +!go <- for (.range(I, 1, 6000)) { -+n(I); .print(I) }.",
  });
  await atTheEnd(t, await report(t, ...words), async (page) => {
    await openAgent(page, "a");
    await page.fill("#timeline", "6000");
    while (!(await page.isVisible(".agent .notice"))) await page.click("#step");
    await shows(page, ".agent .notice", /^As at .*, round .*\. This moment was not kept\.$/);
  });
});
