// One decision: the bids, the resulting welfare, and the winner's margin.

/** @import { Auction, Choice, Decision } from "./types.js" */
import { code, counted, empty, figure, h, holds } from "./dom.js";

const MOST_ALLOCATIONS = 30;
const MOST_VOTERS = 40;
/** With more voters than this, their names are drawn vertically. */
const MOST_LEVEL_NAMES = 6;
const LONGEST_NAME = 24;

/** Short names for long allocations: the words in which each differs from most, or from some.
 * @param {string[]} allocations */
function shortNames(allocations) {
  if (allocations.every((text) => text.length <= LONGEST_NAME)) return allocations;
  const words = allocations.map((text) => new Set(text.match(/"[^"]*"|[^\s,()[\]]+/g)));
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const own of words) own.forEach((word) => counts.set(word, (counts.get(word) ?? 0) + 1));
  for (const most of [allocations.length / 2, allocations.length - 1]) {
    const isRare = (/** @type {string} */ word) => (counts.get(word) ?? 0) <= most;
    const names = words.map((own) => [...own].filter(isRare).join(" "));
    if (new Set(names).size === names.length && !names.includes("")) return names;
  }
  return allocations;
}

/** A welfare is text, since it can be beyond the range of a number. @param {string} welfare */
function brief(welfare) {
  const value = Number(welfare);
  return Number.isFinite(value) && (value !== 0 || !/[1-9]/.test(welfare))
    ? figure(value)
    : welfare;
}

/** Bars from zero, which may lie anywhere between the least and the greatest welfare.
 * @param {Decision} decision @param {Auction} auction @param {number[]} rows */
function chart({ allocations }, { welfare, winner }, rows) {
  const values = rows.map((at) => (Number.isFinite(Number(welfare[at])) ? Number(welfare[at]) : 0));
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const share = (/** @type {number} */ value) => `${(100 * value) / (most - least || 1)}%`;
  const bars = rows.flatMap((at, row) => {
    const value = values[row];
    const style = `margin-left: ${share(Math.min(0, value) - least)}; width: ${share(Math.abs(value))}`;
    const bar = h(`div.${at === winner ? "best" : ""}`, {}, h("i", { style }));
    return [code(allocations[at]), bar, h(at === winner ? "b" : "span", {}, brief(welfare[at]))];
  });
  return h("div.bars", { role: "group", "aria-label": "Welfare by allocation" }, bars);
}

/** @param {Decision} decision @param {Auction} auction @param {number[]} rows */
function table(decision, { utilities, welfare, winner }, rows) {
  const voters = decision.voters.slice(0, MOST_VOTERS);
  const bids = rows.map((at) => utilities[at].slice(0, MOST_VOTERS));
  const most = Math.max(...bids.flat().map(Math.abs)) || 1;
  const cell = (/** @type {number} */ bid, /** @type {number} */ by) => {
    const style = `--heat: ${Math.round((32 * Math.abs(bid)) / most)}%`;
    return h(
      `td.${bid < 0 ? "negative" : ""}`,
      { style },
      voters[by].silent ? "no bid" : figure(bid),
    );
  };
  const [column, row] = [{ scope: "col" }, { scope: "row" }];
  const head = [
    h(
      "tr",
      {},
      ["bids", ...voters.map(({ name }) => name), "welfare"].map((it) => h("th", column, it)),
    ),
    h(
      "tr",
      {},
      h("th", row, "weight"),
      voters.map(({ weight }) => h("td", {}, `×${figure(weight)}`)),
      h("td", {}),
    ),
  ];
  const body = rows.map((at, line) => {
    const name = h("th", row, h("code", {}, decision.allocations[at]));
    return h(
      `tr.${at === winner ? "best" : ""}`,
      {},
      name,
      bids[line].map(cell),
      h("td", {}, brief(welfare[at])),
    );
  });
  return h(
    "div.scroll",
    { tabindex: 0 },
    h(
      `table.${voters.length > MOST_LEVEL_NAMES ? "narrow" : ""}`,
      {},
      h("thead", {}, head),
      h("tbody", {}, body),
    ),
  );
}

/** @param {Decision} decision @param {Auction} auction @param {number[]} fitting */
function auctionSection(decision, auction, fitting) {
  const { allocations, voters } = decision;
  const rows = fitting.filter((at, row) => row < MOST_ALLOCATIONS || at === auction.winner);
  const hidden = [
    rows.length < allocations.length && counted(allocations.length - rows.length, "allocation"),
    voters.length > MOST_VOTERS && counted(voters.length - MOST_VOTERS, "voter"),
  ].filter(Boolean);
  return [
    h("h3", {}, `View: ${auction.name} `, h("small", {}, `weight ${figure(auction.weight)}`)),
    chart(decision, auction, rows),
    table(decision, auction, rows),
    hidden.length > 0 && h("small", {}, `Not shown: ${hidden.join(" and ")}.`),
  ];
}

/** @param {Decision | null} decision @param {string} filter */
export function decisionPage(decision, filter) {
  const back = h("button.link", { "data-list": "decisions" }, "← All decisions");
  if (!decision) return h("article", {}, back, empty("The bids of this decision were not kept."));
  const { allocations, views, voters, winner, runner_up, margin, ties } = decision;
  const named = (/** @type {Choice} */ { allocation }) => code(allocations[allocation]);
  const view = views[winner.view];
  const names = shortNames(allocations);
  const fitting = [...allocations.keys()].filter((at) => holds(allocations[at], filter));
  const inFull = (/** @type {number} */ at) =>
    h("li", {}, h("small", {}, names[at]), code(allocations[at]));
  const alternatives = decision.alternatives.map(([name, choice]) =>
    h(
      "li",
      {},
      `${name}: `,
      choice.allocation === winner.allocation ? h("span.faint", {}, "the same") : named(choice),
    ),
  );
  return h(
    "article.decision",
    {},
    back,
    h("h2", {}, `Decision ${decision.decision} of ${decision.auctioneer}`),
    h(
      "p.faint",
      {},
      `${counted(allocations.length, "allocation")}, ${counted(voters.length, "voter")}, ${decision.function} welfare`,
    ),
    h(
      "div.outcome",
      {},
      h(
        "p",
        {},
        named(winner),
        ` wins in the view ${view.name}, with welfare ${brief(view.welfare[winner.allocation])}.`,
      ),
      ties.length > 0
        ? h("small", {}, `It ties with ${counted(ties.length, "other")}, and was listed first.`)
        : runner_up &&
            h(
              "small",
              {},
              `It is ${brief(margin ?? "0")} ahead of `,
              named(runner_up),
              ` in the view ${views[runner_up.view].name}.`,
            ),
    ),
    views.flatMap((auction) =>
      auctionSection({ ...decision, allocations: names }, auction, fitting),
    ),
    h("h3", {}, "Under other welfare functions"),
    h("ul.facts", {}, alternatives),
    names !== allocations && [
      h("h3", {}, "The allocations in full"),
      h("ul.facts", {}, fitting.slice(0, MOST_ALLOCATIONS).map(inFull)),
    ],
  );
}
