// One decision: the bids, the resulting welfare, and the winner's margin.

/** @import { Answer, Auction, Choice, Decision, Happening } from "./types.js" */
import { code, empty, h, holds, more, notice } from "./dom.js";
import { clock, counted, distinguishing, figure, proportions, score } from "./numbers.js";

/** @typedef {object} Layout What is shown of a decision's tables.
 * @property {string[]} names Of the allocations.
 * @property {number[]} allocations Those that fit the filter.
 * @property {number[]} voters Those that fit the filter.
 * @property {number} extent How many times the usual number of rows and columns is shown.
 * @property {(text: string) => string} welfare The format of all scores. */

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

/** Bars from zero, which may lie anywhere between the least and the greatest welfare.
 * @param {Layout} layout @param {Auction} auction @param {number[]} rows */
function chart(layout, { welfare, winner }, rows) {
  const values = proportions(rows.map((at) => welfare[at]));
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const share = (/** @type {number} */ value) => `${(100 * value) / (most - least || 1)}%`;
  const bars = rows.flatMap((at, row) => {
    const value = values[row];
    const style = `margin-left: ${share(Math.min(0, value) - least)}; width: ${share(Math.abs(value))}`;
    const bar = h(`div.${at === winner ? "best" : ""}`, {}, h("i", { style }));
    const text = h(at === winner ? "b" : "span", {}, layout.welfare(welfare[at]));
    return [code(layout.names[at]), bar, text];
  });
  return h("div.bars", { role: "group", "aria-label": "Welfare by allocation" }, bars);
}

/** What a view's score is called. @param {Auction} auction */
const measure = ({ minimised }) => (minimised ? "cost" : "welfare");

/** A score as it competes with other views. @param {Auction} auction @param {string} text */
const timesWeight = ({ minimised, weight }, text) =>
  `${minimised ? `1 / (1 + ${text})` : text} × ${figure(weight)}`;

/** @param {Node[]} head @param {Node[]} body */
const scrollingTable = (head, body, name = "table") =>
  h("div.scroll", { tabindex: 0 }, h(name, {}, h("thead", {}, head), h("tbody", {}, body)));

/** @param {Node | string} title */
const columnHead = (title) => h("th", { scope: "col" }, title);

/** @param {Node | string} title */
const rowHead = (title) => h("th", { scope: "row" }, title);

/** @param {Decision} decision @param {Layout} layout @param {Auction} auction
 * @param {number[]} rows @param {number[]} columns */
function bidTable(decision, layout, auction, rows, columns) {
  const { utilities, welfare, winner } = auction;
  const voters = columns.map((by) => decision.voters[by]);
  const bids = rows.map((at) => columns.map((by) => utilities[at][by]));
  const most = bids.flat().reduce((a, b) => Math.max(a, Math.abs(b)), 0) || 1;
  const format = distinguishing(bids.flat(), figure);
  const weights = voters.map(({ weight }) => weight);
  const cell = (/** @type {number} */ bid, /** @type {number} */ by) =>
    h(
      `td.${bid < 0 ? "negative" : ""}`,
      { style: `--heat: ${Math.round((32 * Math.abs(bid)) / most)}%` },
      voters[by].silent ? "no bid" : format(bid),
    );
  const links = voters.map(({ name }) => h("button.link", { "data-agent": name }, name));
  const factors = weights.map(distinguishing(weights, figure)).map((it) => h("td", {}, `×${it}`));
  const head = [
    h("tr", {}, ["bids", ...links, measure(auction)].map(columnHead)),
    h("tr", {}, rowHead("weight"), factors, h("td", {})),
  ];
  const body = rows.map((at, line) =>
    h(
      `tr.${at === winner ? "best" : ""}`,
      {},
      rowHead(h("code", {}, layout.names[at])),
      bids[line].map(cell),
      h("td", {}, layout.welfare(welfare[at])),
    ),
  );
  return scrollingTable(head, body, `table.${voters.length > MOST_LEVEL_NAMES ? "narrow" : ""}`);
}

/** The voters in the order of how much their bids set a view's best two allocations apart.
 * @param {Decision} decision @param {Auction} auction @param {number[]} voters */
function byInfluence(decision, { utilities, welfare, winner, minimised }, voters) {
  const sign = minimised ? -1 : 1;
  const values = proportions(welfare).map((value) => sign * value);
  const others = [...values.keys()].filter((at) => at !== winner);
  const second = others.reduce((a, b) => (values[b] > values[a] ? b : a), others[0] ?? winner);
  const influence = (/** @type {number} */ by) => {
    const [a, b] = [winner, second].map(
      (at) => sign * utilities[at][by] * decision.voters[by].weight,
    );
    if (["egalitarian", "leximin"].includes(decision.function)) return -Math.min(a, b);
    if (decision.function === "elitist") return Math.max(a, b);
    return decision.function === "nash" ? Math.abs((a - b) / (a + b || 1)) : Math.abs(a - b);
  };
  return voters.toSorted((a, b) => influence(b) - influence(a));
}

/** @param {Decision} decision @param {Layout} layout @param {Auction} auction */
function auctionSection(decision, layout, auction) {
  const { allocations, voters, extent } = layout;
  const leaders = [auction.winner, decision.runner_up?.allocation];
  const rows = allocations.filter(
    (at, row) => row < MOST_ALLOCATIONS * extent || leaders.includes(at),
  );
  const isWide = voters.length > MOST_VOTERS;
  const columns = isWide
    ? byInfluence(decision, auction, voters).slice(0, MOST_VOTERS * extent)
    : voters;
  const hidden = [
    [decision.allocations.length - rows.length, "allocation"],
    [decision.voters.length - columns.length, "voter"],
  ].flatMap(([count, noun]) => (count ? counted(Number(count), String(noun)) : []));
  const remarks = [
    auction.minimised && "These bids are costs, so the least wins.",
    isWide && "The voters whose bids matter most come first.",
    hidden.length > 0 && `Not shown: ${hidden.join(" and ")}. The filter finds them by name.`,
  ].filter(Boolean);
  return [
    h("h3", {}, `View: ${auction.name} `, h("small", {}, `weight ${figure(auction.weight)}`)),
    chart(layout, auction, rows),
    bidTable(decision, layout, auction, rows, columns),
    remarks.length > 0 && notice(remarks.join(" ")),
    (rows.length < allocations.length || columns.length < voters.length) &&
      more("panel", "Show more"),
  ];
}

/** The best of each view, with the weighted welfare by which they compete.
 * @param {Decision} decision @param {Layout} layout */
function viewTable({ views, weighted, winner }, { names, welfare }) {
  const rows = views.map((view, at) =>
    h(
      `tr.${at === winner.view ? "best" : ""}`,
      {},
      rowHead(view.name),
      h("td", {}, h("code", {}, names[view.winner])),
      h(
        "td",
        {},
        `${timesWeight(view, welfare(view.welfare[view.winner]))} = ${welfare(weighted[at])}`,
      ),
    ),
  );
  const head = h("tr", {}, ["view", "its best", "welfare × weight"].map(columnHead));
  return scrollingTable([head], rows, "table.views");
}

/** Why the winner came before those that tied with it, or by how much it won.
 * @param {Decision} decision @param {Layout} layout @returns {(Node | string | false)[]} */
function reason(decision, { names, welfare }) {
  const { views, winner, runner_up, margin, margin_in_view, ties, ties_in_view } = decision;
  if (decision.search) {
    return [
      decision.search.proven
        ? "It is proven best, and comes first of any that tie with it."
        : "It is not proven best: the search reached the limit search_steps.",
      " Only the best of each view is shown.",
    ];
  }
  const some = (/** @type {number[]} */ tied) =>
    tied.length === 1 ? code(names[tied[0]]) : counted(tied.length, "other");
  const later = ties.filter((at) => !ties_in_view.includes(at));
  if (ties.length) {
    const own = views[winner.view].welfare;
    const isNear = ties_in_view.some((at) => welfare(own[at]) !== welfare(own[winner.allocation]));
    return [
      ties_in_view.length
        ? ["It ties with ", some(ties_in_view), " in that view, and is listed first. "]
        : [],
      later.length
        ? [
            "It ties with ",
            some(later),
            " in another view, and wins because its view is listed first.",
          ]
        : [],
      isNear && " Values within one part in a billion count as tied.",
    ].flat();
  }
  if (!runner_up) return [];
  const rival = code(names[runner_up.allocation]);
  const rung =
    decision.function === "leximin" && " That is at the least weighted bid in which they differ.";
  if (margin_in_view !== null) {
    return [`It is ${score(margin_in_view)} ahead of `, rival, " in that view.", rung];
  }
  /** @param {Choice} choice @param {string | null} weighted */
  const product = ({ view, allocation }, weighted) =>
    `${timesWeight(views[view], welfare(views[view].welfare[allocation]))} = ${welfare(weighted ?? "0")}`;
  return [
    `With the views' weights it has ${product(winner, decision.weighted[winner.view])}, and `,
    rival,
    ` in the view ${views[runner_up.view].name} has ${product(runner_up, decision.runner_up_weighted)}.`,
    ` It is ${score(margin ?? "0")} ahead.`,
    rung,
  ];
}

/** @param {Decision} decision @param {string} filter @param {number} extent @returns {Layout} */
function layOut({ allocations, voters, views, weighted, runner_up_weighted }, filter, extent) {
  // The filter narrows the rows, the columns or both, as it matches.
  const fitting = (/** @type {string[]} */ texts) => {
    const found = [...texts.keys()].filter((at) => holds(texts[at], filter));
    return found.length ? found : [...texts.keys()];
  };
  const scores = [...views.flatMap((it) => it.welfare), ...weighted, runner_up_weighted ?? "0"];
  return {
    names: shortNames(allocations),
    allocations: fitting(allocations),
    voters: fitting(voters.map(({ name }) => name)),
    extent,
    welfare: distinguishing(scores, score),
  };
}

/** @param {Answer} answer @param {Happening | undefined} event @param {string} filter
 * @param {number} extent */
export function decisionPage({ decision, position }, event, filter, extent) {
  const back = h("button.link", { "data-list": "decisions" }, "← All decisions");
  if (!decision || !event) {
    return h("article", {}, back, empty("The bids of this decision were not kept."));
  }
  const { allocations, views, voters, winner, auctioneer } = decision;
  const named = (/** @type {Choice} */ { allocation }) => code(allocations[allocation]);
  const [view, layout] = [views[winner.view], layOut(decision, filter, extent)];
  const inFull = (/** @type {number} */ at) =>
    h("li", {}, h("small", {}, layout.names[at]), code(allocations[at]));
  const alternatives = decision.alternatives.map(([name, choice]) =>
    h(
      "li",
      {},
      `${name}: `,
      choice.allocation === winner.allocation ? h("span.faint", {}, "the same") : named(choice),
    ),
  );
  const searched = (decision.search?.alternatives ?? []).map((it) =>
    h(
      "li",
      {},
      `${it.function}: `,
      it.same ? h("span.faint", {}, "the same") : code(it.allocation),
      !it.proven && h("span.faint", {}, " (not proven best)"),
    ),
  );
  const options = decision.search
    ? `Among ${decision.search.space}`
    : counted(allocations.length, "allocation");
  const moment = `${clock(event.time)}, round ${figure(event.round)}`;
  return h(
    "article.decision",
    {},
    back,
    h(
      "h2",
      {},
      `Decision ${decision.decision} of `,
      h("button.link", { "data-agent": auctioneer }, auctioneer),
    ),
    h(
      "p.faint",
      {},
      "At ",
      h("button.link", { "data-round": event.round, title: "Go to that moment" }, moment),
      event.round > position && ", after the moment shown",
      `. ${options}, ${counted(voters.length, "voter")}, ${decision.function} welfare.`,
    ),
    h(
      "div.outcome",
      {},
      h(
        "p",
        {},
        named(winner),
        ` wins in the view ${view.name}, with ${measure(view)} ${layout.welfare(view.welfare[winner.allocation])}.`,
      ),
      h("small", {}, reason(decision, layout)),
    ),
    views.length > 1 && [h("h3", {}, "Between the views"), viewTable(decision, layout)],
    views.flatMap((auction) => auctionSection(decision, layout, auction)),
    h("h3", {}, "Under other welfare functions"),
    h("ul.facts", {}, alternatives, searched),
    layout.names !== allocations && [
      h("h3", {}, "The allocations in full"),
      h("ul.facts", {}, layout.allocations.slice(0, MOST_ALLOCATIONS * extent).map(inFull)),
    ],
  );
}
