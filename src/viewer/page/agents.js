// One agent in full.

/** @import { Answer, Frame, Happening, Intention } from "./types.js" */
/** @import { Excerpt } from "./history.js" */
import { code, empty, h, holds, more, notice } from "./dom.js";
import { rosterNotice, sampleNotice } from "./lists.js";
import { clock, counted, figure } from "./numbers.js";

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

/** @param {string} title @param {string} count @param {(Node | false | undefined)[]} body */
function section(title, count, body) {
  return h("section", {}, h("h3", { id: title }, `${title} `, h("small", {}, count)), body);
}

/** @param {string} title @param {Excerpt} excerpt @param {(event: Happening) => Node} item */
function eventSection(title, { events, hasEarlier, losses }, item) {
  return section(title, events.length ? "the latest first" : losses.length ? "" : "0", [
    h("ul.facts", {}, events.toReversed().map(item)),
    hasEarlier && more("panel", `Show earlier ${title.toLowerCase()}`),
    ...losses.map(notice),
  ]);
}

/** @param {Happening} decision */
const decisionItem = ({ id, time, text }) =>
  h("li", {}, h("button.link", { "data-decision": id }, h("small", {}, clock(time)), code(text)));

/** @param {string} name @param {Happening} message */
function messageItem(name, { from, to, time, text, blocked }) {
  const way = from === name ? `to ${to ?? "all"}` : `from ${from}`;
  const fate = from === name && blocked ? `, did not reach ${blocked.join(", ")}` : "";
  return h("li", {}, h("small", {}, `${clock(time)} · ${way}${fate}`), code(text));
}

/** @param {string} name @param {Answer} answer
 * @param {{messages: Excerpt, decisions: Excerpt}} events @param {string} filter */
export function agentPage(name, answer, { messages, decisions }, filter) {
  const { agent, report } = answer;
  const head = [
    h("button.link", { "data-list": "agents" }, "← All agents"),
    h("h2", {}, name),
    h("div", {}, sampleNotice(report?.agents)),
  ];
  const none = empty("There is no agent of this name at this moment.");
  if (!agent) return h("article.agent", {}, head, rosterNotice(answer) || none);
  const { summary, belief_matches } = agent;
  const isRule = (/** @type {string} */ text) => Number(text.startsWith("{"));
  const beliefs = agent.beliefs.toSorted((a, b) => isRule(a) - isRule(b));
  const intentions = agent.intentions.filter(({ status, frames }) =>
    holds(
      [status, ...frames.flatMap((it) => [it.goal, it.source_line, it.place])].join(" "),
      filter,
    ),
  );
  const of = (/** @type {number} */ shown, /** @type {number} */ all) =>
    shown < all ? `${figure(shown)} of ${figure(all)}` : figure(all);
  /** @param {number} kept @param {number} all @param {string} noun */
  const loss = (kept, all, noun) =>
    kept < all &&
    notice(`Only the first ${of(kept, all)} ${noun} are here. The others were not kept.`);
  const kept = (/** @type {number} */ count, /** @type {number} */ all) =>
    count < all ? " kept" : "";
  const [keptBeliefs, keptIntentions] = [
    report?.beliefs_kept ?? summary.beliefs,
    agent.intentions.length,
  ];
  const unlisted = belief_matches - beliefs.length;
  const latest = decisions.events.at(-1);
  const hasDecisions = latest || decisions.losses.length > 0;
  const titles = ["Intentions", "Beliefs", ...(hasDecisions ? ["Decisions"] : []), "Messages"];
  return h(
    "article.agent",
    {},
    head,
    h(
      `p.faint.state.${summary.status}`,
      {},
      summary.status,
      latest &&
        h("button.link", { "data-decision": latest.id }, `Its decision at ${clock(latest.time)}`),
    ),
    h(
      "nav.jumps",
      {},
      titles.map((it) => h("button.link", { "data-section": it }, it)),
    ),
    section(
      "Intentions",
      of(intentions.length, keptIntentions) + kept(keptIntentions, summary.intentions),
      [
        loss(keptIntentions, summary.intentions, "intentions"),
        h("div", {}, intentions.map(intentionCard)),
      ],
    ),
    section("Beliefs", of(belief_matches, keptBeliefs) + kept(keptBeliefs, summary.beliefs), [
      loss(keptBeliefs, summary.beliefs, "beliefs"),
      h("ul.facts", {}, beliefs.map(beliefItem)),
      unlisted > 0 &&
        notice(`${figure(unlisted)} more are not listed. Use the filter to find them.`),
    ]),
    hasDecisions && eventSection("Decisions", decisions, decisionItem),
    eventSection("Messages", messages, (message) => messageItem(name, message)),
  );
}
