// The side panel's lists of agents, decisions and output.

/** @import { Answer, Happening, LastWord, Moment, Summary } from "./types.js" */
/** @import { Excerpt } from "./history.js" */
import { code, empty, h, more, notice } from "./dom.js";
import { clock, figure } from "./numbers.js";

/** Says that a report shows an earlier moment. @param {Moment | null | undefined} sample */
export const sampleNotice = (sample) =>
  sample &&
  notice(`As at ${clock(sample.time)}, round ${figure(sample.round)}. This moment was not kept.`);

/** Says that a report has only some of the agents. @param {Answer} answer */
export const rosterNotice = ({ report, population }) =>
  report &&
  report.agents_kept < population &&
  notice(
    `This report has the first ${figure(report.agents_kept)} of ${figure(population)} agents. ` +
      "The others were not kept.",
  );

/** @param {Answer} answer @param {(name: string) => string | undefined} activityOf */
export function agentList(answer, activityOf) {
  const { roster, roster_matches, population, report } = answer;
  const row = (/** @type {Summary} */ { name, status }) =>
    h(
      "button.row",
      { "data-agent": name },
      h(`span.state.${status}`, {}, name),
      h("small", {}, activityOf(name) ?? status),
    );
  const [loss, unlisted] = [rosterNotice(answer), roster_matches - roster.length];
  const none = population ? "No agent matches the filter." : "There are no agents at this moment.";
  return [
    ...roster.map(row),
    !roster.length && !loss && empty(none),
    unlisted > 0 && notice(`${figure(unlisted)} more are not listed. Use the filter to find them.`),
    loss,
    sampleNotice(report?.agents),
  ].flatMap((node) => node || []);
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

/** @param {Happening} event */
export function eventRow({ id, kind, from, time, text }) {
  const parts = [h("span.faint", {}, from), h("small", {}, clock(time)), code(text)];
  if (kind === "warning") return remarkRow({ kind, text }, parts[0], parts[1]);
  return kind === "decision"
    ? h("button.row", { "data-decision": id }, parts)
    : h("div.row", {}, parts);
}

/** @param {Excerpt} excerpt @param {string} noun @param {string} filter
 * @param {LastWord[]} lastWords */
export function eventList({ events, hasEarlier, losses }, noun, filter, lastWords = []) {
  const rows = [...events.map(eventRow), ...lastWords.map((it) => remarkRow(it))];
  const none = `No ${noun} ${filter ? "match the filter " : ""}up to here.`;
  if (!rows.length && !losses.length) return [empty(none)];
  return [
    ...losses.map(notice),
    ...(hasEarlier ? [more("panel", "Show earlier rows")] : []),
    ...rows,
  ];
}
