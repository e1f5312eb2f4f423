// The side panel: which list, agent or decision it shows.

/** @import { Answer, Happening, Question } from "./types.js" */
/** @import { History } from "./history.js" */
/** @import { Scene } from "./scene.js" */
import { agentPage } from "./agents.js";
import { decisionPage } from "./decision.js";
import { empty, field, holds, part } from "./dom.js";
import { matching } from "./history.js";
import { agentList, eventList } from "./lists.js";
import { Pane } from "./pane.js";

/** How many more rows each press of a button adds. */
const ROWS = { list: 200, messages: 50, decisions: 10 };

export class Panel {
  list = "agents";
  agent = /** @type {string | null} */ (null);
  decision = /** @type {number | null} */ (null);
  /** How many times the usual number of rows is shown. */
  extent = 1;
  /** @type {Map<string, [string, number]>} Each list keeps its filter and its extent. */
  left = new Map();

  /** @param {History} history @param {Scene} scene @param {() => void} refresh */
  constructor(history, scene, refresh) {
    this.history = history;
    this.scene = scene;
    this.pane = new Pane("panel", refresh);
  }

  get page() {
    return `${this.list} ${this.agent ?? this.decision ?? ""}`;
  }

  get isList() {
    return this.agent === null && this.decision === null;
  }

  /** Its part of the next request. */
  get question() {
    const [{ agent, decision }, filter] = [this, field("filter").value];
    const roster = this.list === "agents" && agent === null ? filter : null;
    return { roster, agent, decision, filter };
  }

  /** @param {string} list @param {string | null} agent @param {number | null} decision */
  open(list, agent = null, decision = null) {
    if (this.isList) this.left.set(this.page, [field("filter").value, this.extent]);
    Object.assign(this, { list, agent, decision });
    [field("filter").value, this.extent] = this.left.get(this.page) ?? ["", 1];
    // The button that was pressed is about to be removed.
    if (part("panel").contains(document.activeElement)) part("panel").focus();
  }

  /** @param {Answer} answer @param {Question} asked What the answer is to.
   * @param {{isAsked: boolean, isLost: boolean}} status */
  show(answer, asked, { isAsked, isLost }) {
    const { roster, agent, decision, filter } = this.question;
    const isAnswered =
      decision !== null
        ? decision === asked.decision
        : this.list !== "agents" ||
          (roster === asked.roster && agent === asked.agent && filter === asked.filter);
    if (!isAnswered && !isLost) return;
    const isLog = this.isList && this.list !== "agents";
    this.pane.show({ page: this.page, isLog, now: answer.now, isAsked }, () =>
      isAnswered
        ? this.content(answer, filter)
        : [empty("Only the run can tell this, and the page is no longer connected to it.")],
    );
  }

  /** @param {Answer} answer @param {string} filter */
  content(answer, filter) {
    const { history, extent, agent, decision } = this;
    const [{ position }, fits] = [answer, matching(filter)];
    if (agent !== null) {
      const number = answer.agent?.number ?? Infinity;
      const isOwn = (/** @type {Happening} */ it) => it.from === agent;
      const isReceived = (/** @type {Happening} */ { to, audience = 0, blocked }) =>
        (to === null ? number < audience : to === agent) && !blocked?.includes(agent);
      /** @param {"message" | "decision"} kind @param {number} rows @param {typeof isOwn} passes */
      const latest = (kind, rows, passes) =>
        history.latest([kind], position, rows * extent, (it) => passes(it) && fits(it));
      const messages = latest("message", ROWS.messages, (it) => isOwn(it) || isReceived(it));
      const decisions = latest("decision", ROWS.decisions, isOwn);
      return [agentPage(agent, answer, { messages, decisions }, filter)];
    }
    if (decision !== null) {
      const event = history.log("decision").find(({ id }) => id === decision);
      return [decisionPage(answer, event, filter, extent)];
    }
    if (this.list === "agents") {
      return agentList(answer, (name) => this.scene.things.get(name)?.activity);
    }
    const rows = ROWS.list * extent;
    if (this.list === "decisions") {
      return eventList(history.latest(["decision"], position, rows, fits), "decisions", filter);
    }
    return eventList(
      history.latest(["print", "warning"], position, rows, fits),
      "printed lines or warnings",
      filter,
      answer.last_words.filter(({ text }) => holds(text, filter)),
    );
  }
}
