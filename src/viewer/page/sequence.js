// The message sequence chart: a lane for each agent, and a row for each event.

/** @import { Happening } from "./types.js" */
import { clock, empty, h } from "./dom.js";

const MOST_LANES = 40;

/** @param {Happening} event @param {string[]} lanes */
function mark({ id, kind, from, to, text }, lanes) {
  // Each lane is two columns of the grid, with its line between them.
  const line = (/** @type {string} */ name) => 3 + 2 * lanes.indexOf(name);
  const [start, last] = [line(from), 2 + 2 * lanes.length];
  const between = (/** @type {number} */ a, /** @type {number} */ b) => ({
    style: `grid-column: ${Math.min(a, b)} / ${Math.max(a, b)}`,
    title: text,
  });
  if (kind === "message" && to !== from) {
    const [performative, ...content] = text.split(" ");
    const verb = h("b", {}, to ? performative : `${from} to all: ${performative}`);
    const words = h("code", {}, verb, ` ${content.join(" ")}`);
    if (!to) return h("div.arrow.all", between(2, last), words);
    return h(`div.arrow.${line(to) < start ? "left" : ""}`, between(start, line(to)), words);
  }
  const goesLeft = start - 2 > last - start;
  const [side, place] = [goesLeft ? "left" : "", between(start, goesLeft ? 2 : last)];
  if (kind === "decision") {
    return h(
      `button.note.${side}`,
      { ...place, "data-decision": id },
      h("code", {}, `◆ decides ${text}`),
    );
  }
  return h(
    `div.note.${side}`,
    place,
    h("code", {}, kind === "print" ? text : `to itself: ${text}`),
  );
}

/** @param {Happening[]} latest The latest first. @param {boolean} hasEarlier */
export function sequence(latest, hasEarlier) {
  /** @type {Set<string>} */
  const names = new Set();
  const events = [];
  for (const event of latest) {
    const parties = [event.from, event.to ?? event.from];
    if (names.size >= MOST_LANES && !parties.every((name) => names.has(name))) break;
    parties.forEach((name) => names.add(name));
    events.unshift(event);
  }
  if (!events.length) return empty("No messages, printed lines or decisions up to here.");
  const lanes = [...names].sort(new Intl.Collator("en", { numeric: true }).compare);
  const heads = lanes.map((name, at) =>
    h("button", { "data-agent": name, style: `grid-column: ${2 + 2 * at} / span 2` }, name),
  );
  const rows = events.map((event) => {
    const time = h(
      "small",
      { style: "grid-column: 1", title: `round ${event.round}` },
      clock(event.time),
    );
    return h("div.beat", {}, time, mark(event, lanes));
  });
  const earlier =
    events.length < latest.length
      ? h("small.link", {}, "Earlier rows have too many agents: filter, or go back in time.")
      : hasEarlier && h("button.link", { "data-earlier": "" }, "Show earlier rows");
  return h(
    "div.chart",
    { style: `--lanes: ${lanes.length}` },
    h("div.heads", {}, heads),
    earlier,
    rows,
  );
}
