// The page's entry point: it sends one request at a time, and shows the answer.

/** @import { Answer, Order, Question } from "./types.js" */
import { MOST_LISTED, agentList, agentPage, eventList } from "./agents.js";
import { decisionPage } from "./decision.js";
import { field, figure, h, holds, part, show, write } from "./dom.js";
import { History } from "./history.js";
import { Legend } from "./legend.js";
import { plots } from "./plots.js";
import { Replay } from "./recording.js";
import { Scene } from "./scene.js";
import { sequence } from "./sequence.js";
import { Stage } from "./stage.js";
import { Transport } from "./transport.js";

/** Milliseconds between requests. */
const PAUSES = { playing: 70, paused: 400, lost: 3000 };
const CHART_ROWS = 120;
const SUBTITLE_MICROSECONDS = 10e6;
const VIEWS = ["plan", "solid", "messages", "plots"];

const recording = document.getElementById("recording")?.textContent;
const replay = recording ? new Replay(JSON.parse(recording)) : null;
const [scene, history, legend] = [new Scene(), new History(), new Legend()];
const stage = new Stage(scene, (agent) => open("agents", agent));
const transport = new Transport(order);

const chosen = {
  view: "",
  list: "agents",
  agent: /** @type {string | null} */ (null),
  decision: /** @type {number | null} */ (null),
  rows: CHART_ROWS,
};
/** @type {Order[]} */
let orders = [];
let hasScene = false;
/** Whether the user has done something since the last request. */
let isWanted = false;
let wake = () => {};

function refresh() {
  isWanted = true;
  wake();
}

/** Of several jumps on the timeline only the last counts. @param {Order[]} given */
function order(...given) {
  const isJump = (/** @type {Order} */ it) => "time" in it || "round" in it;
  orders = [...orders.filter((it) => !(isJump(it) && given.some(isJump))), ...given];
  refresh();
}

/** @param {string} list @param {string | null} agent @param {number | null} decision */
function open(list, agent = null, decision = null) {
  Object.assign(chosen, { list, agent, decision });
  part("side").hidden = false;
  field("filter").value = "";
  part("panel").scrollTop = 0;
  // The button that was pressed is about to be removed.
  if (part("panel").contains(document.activeElement)) part("panel").focus();
  refresh();
}

/** @param {string} view */
function look(view) {
  chosen.view = view;
  refresh();
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  stage.isStale = true;
}

const switchPanel = () => (part("side").hidden = !part("side").hidden);
const switchTheme = () => setTheme(document.documentElement.dataset.theme !== "dark");

/** @param {string} group @param {string} key @param {string} value */
function press(group, key, value) {
  for (const button of part(group).querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.dataset[key] === value));
    button.hidden = !hasScene && VIEWS.slice(0, 2).includes(button.dataset.view ?? "");
  }
}

/** @param {Answer} answer */
function showView(answer) {
  const wish = VIEWS.indexOf(chosen.view);
  const view = VIEWS[Math.max(wish, hasScene ? 0 : 2)];
  press("views", "view", view);
  part("stage").hidden = view !== "plan" && view !== "solid";
  part("messages").hidden = view !== "messages";
  part("plots").hidden = view !== "plots";
  if (view === "plots") show(part("plots"), plots(history.samples, answer));
  else if (view === "messages") {
    const [box, filter] = [part("sequence"), field("message-filter").value];
    const follows = box.scrollTop + box.clientHeight >= box.scrollHeight - 30;
    const events = history.latest(
      ["message", "print", "decision", "warning"],
      answer.now.round,
      chosen.rows + 1,
      filter,
    );
    show(box, [
      sequence(events.slice(0, chosen.rows), events.length > chosen.rows, chosen.rows / CHART_ROWS),
    ]);
    if (follows) box.scrollTop = box.scrollHeight;
  } else {
    stage.camera = view === "plan" ? stage.plan : stage.solid;
    stage.isStale = true;
    const [line] = history.latest(["print"], answer.now.round, 1, "");
    part("subtitle").hidden = !history.logs.print.length;
    const isRecent = line && answer.now.time - line.time < SUBTITLE_MICROSECONDS;
    show(part("subtitle"), isRecent ? [h("b", {}, line.from), h("span", {}, ` ${line.text}`)] : []);
    show(part("legend"), legend.items(scene));
  }
}

/** @param {Answer} answer */
function panel({ now, roster, agent, decision, last_words }) {
  const filter = field("filter").value;
  if (chosen.agent !== null) {
    const messages = history.latest(["message"], now.round, 50, filter, chosen.agent);
    return [agentPage(chosen.agent, agent, messages, filter)];
  }
  if (chosen.decision !== null) return [decisionPage(decision, filter)];
  if (chosen.list === "agents")
    return agentList(roster, (name) => scene.things.get(name)?.activity);
  if (chosen.list === "decisions") {
    const decisions = history.latest(["decision"], now.round, MOST_LISTED, filter);
    return eventList(decisions, "No decisions up to here.");
  }
  return eventList(
    history.latest(["print", "warning"], now.round, MOST_LISTED, filter),
    "No printed lines or warnings up to here.",
    last_words.filter(({ text }) => holds(text, filter)),
  );
}

/** @param {Answer} answer */
function render(answer) {
  const { title, verdict, playing, now, population, last_words } = answer;
  scene.apply(answer.scene);
  history.add(answer.news);
  hasScene ||= !scene.isEmpty;
  document.title = [title, "Tertulia"].filter(Boolean).join(" · ");
  write("title", title);
  write("status", verdict ?? (playing ? "Playing" : "Paused"));
  write("population", figure(population));
  write("decision-count", figure(history.count("decision", now.round)));
  const warnings = history.count("warning", now.round);
  write("line-count", figure(history.count("print", now.round) + warnings + last_words.length));
  const isAmiss = warnings > 0 || last_words.some(({ kind }) => kind !== "report");
  part("line-count").classList.toggle("amiss", isAmiss);
  transport.show(answer, hasScene, orders.length > 0);
  showView(answer);
  press("lists", "list", chosen.list);
  // The answer may be about an agent or decision that is no longer selected.
  if (!isWanted || orders.length) show(part("panel"), panel(answer));
}

/** @param {Question} question @returns {Promise<Answer | null>} */
async function ask(question) {
  if (replay) return replay.ask(question);
  try {
    const response = await fetch("ask", { method: "POST", body: JSON.stringify(question) });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

async function converse() {
  for (;;) {
    const [{ list, agent, decision }, filter] = [chosen, field("filter").value];
    const roster = list === "agents" && agent === null ? filter : null;
    const question = {
      orders,
      scene: scene.version,
      known: history.known,
      roster,
      agent,
      filter,
      decision,
    };
    [orders, isWanted] = [[], false];
    const notice = setTimeout(() => write("status", "Waiting for the run"), 2000);
    const answer = await ask(question);
    clearTimeout(notice);
    if (answer) render(answer);
    else write("status", "Disconnected");
    const pause = !answer
      ? PAUSES.lost
      : answer.playing && !document.hidden
        ? PAUSES.playing
        : PAUSES.paused;
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(wake, isWanted ? 0 : pause);
    });
  }
}

/** After a slow frame, pause for as long as it took, to leave time for the user's input. */
function animate() {
  const started = performance.now();
  if (!part("stage").hidden && (stage.isStale || transport.rate > 0)) {
    stage.draw(transport.seconds(), chosen.agent);
  }
  const took = performance.now() - started;
  if (took > 12) setTimeout(() => requestAnimationFrame(animate), took);
  else requestAnimationFrame(animate);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": () => transport.toggle(),
  ",": () => order({ step: -1 }),
  ".": () => order({ step: 1 }),
  "/": () => {
    part("side").hidden = false;
    part("filter").focus();
  },
  "?": () => part("keys").togglePopover(),
  p: switchPanel,
  t: switchTheme,
  Escape: () => {
    if (part("keys").matches(":popover-open")) part("keys").hidePopover();
    else open(chosen.list);
  },
  ...Object.fromEntries(VIEWS.map((view, at) => [at + 1, () => look(view)])),
};

addEventListener("keydown", (event) => {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  const owners = key === " " ? "button, select, [type=search]" : "select, [type=search]";
  if (ctrlKey || metaKey || altKey || !(key in KEYS)) return;
  if (target instanceof HTMLElement && target.matches(owners)) {
    if (key === "Escape") target.blur();
    return;
  }
  event.preventDefault();
  KEYS[key]();
});
addEventListener("click", ({ target, detail }) => {
  const button = target instanceof Element ? target.closest("button") : null;
  const wish = button?.dataset ?? {};
  // After a click with the pointer, the space bar should pause, and not click again.
  if (detail > 0) button?.blur();
  if (wish.section) part(wish.section).scrollIntoView();
  if (wish.view) look(wish.view);
  if (wish.list) open(wish.list);
  if (wish.agent) open("agents", wish.agent);
  if (wish.decision) open("decisions", null, Number(wish.decision));
  if (wish.earlier !== undefined) {
    chosen.rows += CHART_ROWS;
    refresh();
  }
});
for (const id of ["filter", "message-filter"]) part(id).addEventListener("input", refresh);
part("theme").addEventListener("click", switchTheme);
part("fold").addEventListener("click", switchPanel);
const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => setTheme(darkness.matches));
setTheme(darkness.matches);
converse();
animate();
