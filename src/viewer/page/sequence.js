// The message sequence chart: a lane for each agent, and a row for each event.

/** @import { Happening } from "./types.js" */
/** @import { Excerpt } from "./history.js" */
import { empty, h, more, notice } from "./dom.js";
import { clock } from "./numbers.js";

/** Each press of "Show earlier rows" allows this many more rows and lanes. */
export const ROWS_PER_PAGE = 120;
const LANES_PER_PAGE = 16;
/** With more lanes, their names take two rows. */
const MOST_WIDE_LANES = 7;

/** @param {Happening} event @param {string[]} lanes */
function marks({ id, kind, from, to, text, blocked }, lanes) {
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
  const fate = !blocked ? "" : to ? " (not delivered)" : ` but ${blocked.join(", ")}`;
  const said = [
    h("b", {}, `${performative}${to ? "" : " to all"}${fate}`),
    ` ${content.join(" ")}`,
  ];
  // A broadcast points at no lane, since not all of their agents were there to receive it.
  const ends = to ? [line(to)] : [start - 1, start + 1];
  const style = `${to ? "" : "all"}.${to && blocked ? "blocked" : ""}`;
  const arrows = ends
    .filter((end) => end !== start)
    .map((end) => h(`div.arrow.${end < start ? "left" : ""}.${style}`, between(start, end)));
  const loop = to === from && h("div.loop", between(start, start + 1));
  return [...arrows, loop, words("div.said", to ? line(to) : start, said)];
}

/** The latest events that fit, and their lanes. Each page's new lanes go to the right of those of
 * later rows, which therefore stay where they were.
 * @param {Happening[]} all @param {number} pages */
function layOut(all, pages) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  /** @type {string[]} */
  const lanes = [];
  let first = all.length;
  for (let page = 0; page < pages; page++) {
    /** @type {Set<string>} */
    const added = new Set();
    for (const least = Math.max(0, first - ROWS_PER_PAGE); first > least; first--) {
      const { from, to } = all[first - 1];
      const strangers = [from, to ?? from].filter((it) => !added.has(it) && !lanes.includes(it));
      if (strangers.length && added.size >= LANES_PER_PAGE) break;
      strangers.forEach((name) => added.add(name));
    }
    lanes.push(...[...added].sort(compare));
  }
  return { events: all.slice(first), lanes };
}

/** @param {Excerpt} excerpt @param {number} pages @param {string} filter */
export function sequence({ events: all, hasEarlier, losses }, pages, filter) {
  const { events, lanes } = layOut(all, pages);
  if (!events.length) {
    const none = `No messages, printed lines or decisions ${filter ? "match the filter " : ""}up to here.`;
    return losses.length ? h("div", {}, losses.map(notice)) : empty(none);
  }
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
  const isCut = hasEarlier || events.length < all.length;
  return h(
    `div.chart.${lanes.length > MOST_WIDE_LANES ? "narrow" : ""}`,
    { style: `--lanes: ${lanes.length}` },
    h("div.heads", {}, heads),
    h("div.earlier", {}, losses.map(notice), isCut && more("chart", "Show earlier rows")),
    rows,
  );
}
