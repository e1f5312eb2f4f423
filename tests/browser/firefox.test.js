// Each part of the page in Firefox, live and in a report opened from disk. Playwright needs its own
// build of Firefox, so Puppeteer drives this one, over WebDriver BiDi.

/* global document -- for the functions that run in the page */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { PATIENCE, ended, onPath, report } from "./support.js";

const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
  timeout: PATIENCE,
  extraPrefsFirefox: {
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "network.dns.disabled": true,
  },
});
after(() => browser.close());

const BAR = ["--example", "bar", "--set", "customers=20", "--until", "20s"];

for (const [name, open] of Object.entries({ "a live run": ended, "a report": report })) {
  test(`Firefox shows ${name}`, async (t) => {
    const page = await browser.newPage();
    t.after(() => page.close());
    /** @type {unknown[]} */
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error));
    page.setDefaultTimeout(PATIENCE);
    /** @param {string} selector @param {string} text */
    const shows = (selector, text) =>
      page.waitForFunction(
        (selector, text) => document.querySelector(selector)?.textContent?.includes(text),
        { polling: 100 },
        selector,
        text,
      );
    const picture = () => page.$eval("canvas", (canvas) => canvas.toDataURL());

    await page.setViewport({ width: 1280, height: 720 });
    await page.goto(await open(t, ...BAR));
    await shows("#legend", "waiter");
    await page.focus("#timeline");
    await page.keyboard.press("End");
    await shows("#clock", "20.0 s");
    const plan = await picture();
    await page.click("[data-view=solid]");
    await shows("#views [aria-pressed=true]", "3D");
    while ((await picture()) === plan);

    await page.click("#panel [data-agent=waiter2]");
    await shows(".agent", "Its decision at");
    await page.click(".agent .state [data-decision]");
    await shows(".outcome", "wins in the view");
    await page.keyboard.press("3");
    await shows("#sequence", "decides");
    await page.keyboard.press("4");
    await page.waitForSelector("#plots canvas");
    await page.hover("#plots .u-over");
    await shows("figcaption", "at ");
    await page.reload();
    await shows("#views [aria-pressed=true]", "Plots");
    await page.setViewport({ width: 360, height: 740 });
    assert.equal(await page.$eval("html", (root) => root.scrollWidth), 360);
    assert.deepEqual(errors, []);
  });
}
