// The side panel's lists, and one agent in full.

/** @import { Frame, Happening, Intention, LastWord, Portrait, Summary } from "./types.js" */
import { clock, code, counted, empty, figure, h, holds } from "./dom.js";

/** The server's limit on the length of a list. */
export const MOST_LISTED = 200;

/** @param {Node[]} rows @param {string} none */
function list(rows, none) {
  if (!rows.length) return [empty(none)];
  return rows.length < MOST_LISTED ? rows : [...rows, empty("Use the filter to find others.")];
}

/** @param {Summary[]} roster @param {(name: string) => string | undefined} activityOf */
export function agentList(roster, activityOf) {
  const row = (/** @type {Summary} */ { name, status }) =>
    h(
      "button.row",
      { "data-agent": name },
      h(`span.state.${status}`, {}, name),
      h("small", {}, activityOf(name) ?? status),
    );
  return list(roster.map(row), "No agents to show.");
}

/** A cause with its details below, or the world's tables. @param {LastWord} remark
 * @param {Node[]} origin */
function remarkRow({ kind, text }, ...origin) {
  const [cause, ...details] = text.split("\n");
  const [title, ...body] =
    kind === "report"
      ? ["the world's report", h("pre", { tabindex: 0 }, text.trimEnd())]
      : [`⚠ ${kind}`, code(cause), code(details.join("\n"), "code.faint")];
  return h(`div.row.${kind}`, {}, h("b", {}, title), origin, body);
}

/** @param {Happening[]} events @param {string} none @param {LastWord[]} lastWords */
export function eventList(events, none, lastWords = []) {
  const row = (/** @type {Happening} */ { id, kind, from, time, text }) => {
    const parts = [h("span.faint", {}, from), h("small", {}, clock(time)), code(text)];
    if (kind === "warning") return remarkRow({ kind, text }, parts[0], parts[1]);
    return kind === "decision"
      ? h("button.row", { "data-decision": id }, parts)
      : h("div.row", {}, parts);
  };
  return list([...lastWords.map((it) => remarkRow(it)), ...events.map(row)], none);
}

/** @param {Frame} frame */
function frameItem({ goal, place, source_line, step, values }) {
  return h(
    "li",
    {},
    code(goal, "code.goal"),
    h("code", { title: step ?? "" }, source_line ?? step),
    h(
      "small",
      {},
      [place, ...values.map(([name, value]) => `${name} = ${value}`)].map(
        (it) => it && h("span", {}, it),
      ),
    ),
  );
}

/** @param {Intention} intention */
function intentionCard({ id, status, frames, hidden }) {
  const items = frames.map(frameItem);
  if (hidden) items.splice(items.length / 2, 0, h("li.faint", {}, counted(hidden, "more goal")));
  const sentence = status.split("`").map((text, at) => (at % 2 ? code(text) : text));
  return h(
    "div.intention",
    {},
    h("p", {}, h("b", {}, `Intention ${id} `), sentence),
    h("ol.frames", {}, items),
  );
}

/** A belief, with its annotations dimmed. @param {string} text */
function beliefItem(text) {
  const at = text.search(/(?<=[\w)])\[/);
  const [fact, annotations] =
    at < 0 || !text.endsWith("]") ? [text] : [text.slice(0, at), text.slice(at)];
  return h("li", {}, code(fact), annotations && code(annotations, "code.faint"));
}

/** @param {string} title @param {string} count @param {Node[]} body */
function section(title, count, body) {
  return [h("h3", { id: title }, `${title} `, h("small", {}, count)), ...body];
}

/** @param {string} name @param {Portrait | null} agent @param {Happening[]} messages @param {string} filter */
export function agentPage(name, agent, messages, filter) {
  const head = [h("button.link", { "data-list": "agents" }, "← All agents"), h("h2", {}, name)];
  if (!agent)
    return h("article.agent", {}, head, empty("Nothing is known of this agent at this moment."));
  const { summary, round } = agent;
  const isRule = (/** @type {string} */ text) => Number(text.startsWith("{"));
  const beliefs = agent.beliefs
    .filter((it) => holds(it, filter))
    .sort((a, b) => isRule(a) - isRule(b));
  const intentions = agent.intentions.filter(({ status, frames }) =>
    holds(
      [status, ...frames.flatMap((it) => [it.goal, it.source_line, it.place])].join(" "),
      filter,
    ),
  );
  const of = (/** @type {number} */ shown, /** @type {number} */ all) =>
    shown < all ? `${figure(shown)} of ${figure(all)}` : figure(all);
  const letters = messages.map(({ from, to, time, text }) => {
    const way = from === name ? `to ${to ?? "all"}` : `from ${from}`;
    return h("li", {}, h("small", {}, `${clock(time)} · ${way}`), code(text));
  });
  return h(
    "article.agent",
    {},
    head,
    h(
      `p.faint.state.${summary.status}`,
      {},
      summary.status,
      round !== undefined && `, as sampled at round ${figure(round)}`,
    ),
    h(
      "nav.jumps",
      {},
      ["Intentions", "Beliefs", "Messages"].map((it) =>
        h("button.link", { "data-section": it }, it),
      ),
    ),
    section("Intentions", of(intentions.length, summary.intentions), [
      h("div", {}, intentions.map(intentionCard)),
    ]),
    section("Beliefs", of(beliefs.length, summary.beliefs), [
      h("ul.facts", {}, beliefs.map(beliefItem)),
    ]),
    section("Messages", letters.length ? "the latest first" : "0", [h("ul.facts", {}, letters)]),
  );
}
