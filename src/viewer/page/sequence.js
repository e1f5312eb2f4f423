// The message sequence chart: a lane for each agent, and a row for each event.

/** @import { Happening } from "./types.js" */
import { clock, empty, h } from "./dom.js";

/** Each press of "Show earlier rows" allows this many more lanes. */
const LANES_PER_PAGE = 16;
/** With more lanes, their names take two rows. */
const MOST_WIDE_LANES = 7;

/** @param {Happening} event @param {string[]} lanes */
function marks({ id, kind, from, to, text }, lanes) {
  // Each lane is two columns of the grid, with its line between them.
  const line = (/** @type {string} */ name) => 3 + 2 * lanes.indexOf(name);
  const [start, last] = [line(from), 2 + 2 * lanes.length];
  /** @param {number} a @param {number} b */
  const between = (a, b) => ({ style: `grid-column: ${Math.min(a, b)} / ${Math.max(a, b)}` });
  /** Text runs from one end of its event towards the side that has more room.
   * @param {string} name @param {number} end @param {(Node | string)[]} content */
  const words = (name, end, content, attributes = {}) => {
    const [left, right] = [Math.min(start, end), Math.max(start, end)];
    const goesLeft = right - 2 > last - left + 1;
    const place = goesLeft ? between(2, right) : between(left, last);
    const all = { ...place, ...attributes, title: text };
    return h(`${name}.${goesLeft ? "left" : ""}`, all, h("code", {}, content));
  };
  if (kind === "decision") {
    return [words("button.note", start, [`◆ decides ${text}`], { "data-decision": id })];
  }
  if (kind === "print") return [words("div.note", start, [text])];
  if (kind === "warning") return [words("div.note.warning", start, [`⚠ ${text.split("\n")[0]}`])];
  const [performative, ...content] = text.split(" ");
  const said = [h("b", {}, to ? performative : `${performative} to all`), ` ${content.join(" ")}`];
  const ends = to ? [line(to)] : [3, last - 1];
  const arrows = ends
    .filter((end) => end !== start)
    .map((end) =>
      h(`div.arrow.${end < start ? "left" : ""}.${to ? "" : "all"}`, between(start, end)),
    );
  const loop = to === from && h("div.loop", between(start, start + 1));
  return [...arrows, loop, words("div.said", to ? line(to) : start, said)];
}

/** @param {Happening[]} latest The latest first. @param {boolean} hasEarlier @param {number} pages */
export function sequence(latest, hasEarlier, pages) {
  /** @type {Set<string>} */
  const names = new Set();
  const events = [];
  for (const event of latest) {
    const parties = [event.from, event.to ?? event.from];
    if (names.size >= pages * LANES_PER_PAGE && !parties.every((name) => names.has(name))) break;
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
    return h("div.beat", {}, time, marks(event, lanes));
  });
  const isCut = hasEarlier || events.length < latest.length;
  return h(
    `div.chart.${lanes.length > MOST_WIDE_LANES ? "narrow" : ""}`,
    { style: `--lanes: ${lanes.length}` },
    h("div.heads", {}, heads),
    isCut && h("button.link", { "data-earlier": "" }, "Show earlier rows"),
    rows,
  );
}
