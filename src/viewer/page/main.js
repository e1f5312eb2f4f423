// The page's entry point: it sends one request at a time, and shows the answer.

/** @import { Answer, Link, Order, Question } from "./types.js" */
import { field, h, holds, part, show, write } from "./dom.js";
import { History, KINDS, matching } from "./history.js";
import { Legend } from "./legend.js";
import { clock, figure } from "./numbers.js";
import { Pane } from "./pane.js";
import { Panel } from "./panel.js";
import { Plots } from "./plots.js";
import { Replay } from "./recording.js";
import { Scene } from "./scene.js";
import { ROWS_PER_PAGE, sequence } from "./sequence.js";
import { Stage } from "./stage.js";
import { Transport } from "./transport.js";

/** Milliseconds between requests. */
const PAUSES = { playing: 70, paused: 400, lost: 3000 };
const SUBTITLE_MICROSECONDS = 10e6;
const VIEWS = ["plan", "solid", "messages", "plots"];

const recording = document.getElementById("recording")?.textContent;
const replay = recording ? new Replay(JSON.parse(recording)) : null;
const [scene, history, legend, plots] = [new Scene(), new History(), new Legend(), new Plots()];
const stage = new Stage(scene, ({ agent, link }) => (link ? explain(link) : open("agents", agent)));
const transport = new Transport(order);
const panel = new Panel(history, scene, refresh);
const chart = { pane: new Pane("sequence", refresh), extent: 1 };

/** @type {{view?: string, theme?: string, isPanelHidden?: boolean}} A reload keeps these. */
const settings = { ...window.history.state };
/** @type {{question: Question, answer: Answer} | undefined} */
let latest;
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

/** @param {typeof settings} changes */
function change(changes) {
  window.history.replaceState(Object.assign(settings, changes), "");
  const theme = settings.theme ?? (darkness.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  part("side").hidden = settings.isPanelHidden ?? false;
  stage.isStale = true;
  refresh();
}

/** @param {string} list @param {string | null} agent @param {number | null} decision */
function open(list, agent = null, decision = null) {
  panel.open(list, agent, decision);
  change({ isPanelHidden: false });
}

/** Opens the latest decision at an arrow's tail that names its head, or else the agent there.
 * @param {Link} link */
function explain({ from, to }) {
  const position = latest?.answer.position ?? 0;
  const [decision] = history.latest(
    ["decision"],
    position,
    1,
    (it) => it.from === from && holds(it.text, to),
  ).events;
  if (decision) open("decisions", null, decision.id);
  else open("agents", from);
}

const switchPanel = () => change({ isPanelHidden: !settings.isPanelHidden });
const switchTheme = () =>
  change({ theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark" });

/** @param {string} group @param {string} key @param {string} value */
function press(group, key, value) {
  for (const button of part(group).querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.dataset[key] === value));
    button.hidden = !hasScene && VIEWS.slice(0, 2).includes(button.dataset.view ?? "");
  }
}

/** @param {Answer} answer */
function showScene({ now, position, report }) {
  stage.isStale = true;
  const [line] = history.latest(["print"], position, 1, () => true).events;
  part("subtitle").hidden = !history.log("print").length;
  const isRecent = line && now.time - line.time < SUBTITLE_MICROSECONDS;
  show(part("subtitle"), isRecent ? [h("b", {}, line.from), h("span", {}, ` ${line.text}`)] : []);
  show(part("legend"), legend.items(scene));
  const drawn = clock((report?.scene ?? now).time);
  part("sampled").hidden = drawn === clock(now.time);
  write("sampled", `As at ${drawn}. This moment was not kept.`);
}

/** @param {Answer} answer @param {boolean} isAsked */
function showView(answer, isAsked) {
  const view = VIEWS[Math.max(VIEWS.indexOf(settings.view ?? ""), hasScene ? 0 : 2)];
  press("views", "view", view);
  part("stage").hidden = view !== "plan" && view !== "solid";
  part("messages").hidden = view !== "messages";
  part("plots").hidden = view !== "plots";
  if (view === "plots") plots.show(history, answer);
  else if (view === "messages") {
    const [{ extent }, filter] = [chart, field("message-filter").value];
    chart.pane.show({ page: "chart", isLog: true, now: answer.now, isAsked }, () => {
      const rows = ROWS_PER_PAGE * extent;
      return [
        sequence(history.latest(KINDS, answer.position, rows, matching(filter)), extent, filter),
      ];
    });
  } else {
    stage.camera = view === "plan" ? stage.plan : stage.solid;
    showScene(answer);
  }
}

/** @param {Question} question @param {Answer} answer
 * @param {{isAsked: boolean, isLost: boolean}} status */
function render(question, answer, status) {
  const { title, verdict, playing, position, population, last_words } = answer;
  document.title = [title, "Tertulia"].filter(Boolean).join(" · ");
  write("title", title);
  if (!status.isLost) write("status", verdict ?? (playing ? "Playing" : "Paused"));
  const count = (/** @type {number} */ it) => (Number.isNaN(it) ? "?" : figure(it));
  write("population", `${answer.report?.agents ? "≈" : ""}${figure(population)}`);
  write("decision-count", count(history.count("decision", position)));
  const warnings = history.count("warning", position);
  write("line-count", count(history.count("print", position) + warnings + last_words.length));
  const isAmiss = warnings !== 0 || last_words.some(({ kind }) => kind !== "report");
  part("line-count").classList.toggle("amiss", isAmiss);
  transport.show(answer, hasScene, orders.length > 0);
  press("lists", "list", panel.list);
  // The panel comes first, since its width decides that of the view.
  panel.show(answer, question, status);
  showView(answer, status.isAsked);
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
    const question = { orders, scene: scene.version, known: history.known, ...panel.question };
    const isAsked = isWanted;
    [orders, isWanted] = [[], false];
    const notice = setTimeout(() => write("status", "Waiting for the run"), 2000);
    const answer = await ask(question);
    clearTimeout(notice);
    transport.setLost(!answer);
    if (answer) {
      scene.apply(answer.scene);
      history.add(answer.news);
      hasScene ||= !scene.isEmpty;
      latest = { question, answer };
    } else {
      write("status", "Disconnected");
      if (latest) latest.answer.playing = false;
    }
    // Without the run, the page still shows all that it was told.
    if (latest) render(latest.question, latest.answer, { isAsked, isLost: !answer });
    const isMoving = answer?.playing && !document.hidden;
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(wake, isWanted ? 0 : PAUSES[isMoving ? "playing" : answer ? "paused" : "lost"]);
    });
  }
}

/** After a slow frame, pause for as long as it took, to leave time for the user's input. */
function animate() {
  const started = performance.now();
  if (!part("stage").hidden && (stage.isStale || transport.rate > 0)) {
    stage.draw(transport.seconds(), panel.agent);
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
    change({ isPanelHidden: false });
    part("filter").focus();
  },
  "?": () => part("keys").togglePopover(),
  p: switchPanel,
  t: switchTheme,
  escape: () => {
    if (part("keys").matches(":popover-open")) part("keys").hidePopover();
    else if (!settings.isPanelHidden) open(panel.list);
  },
  ...Object.fromEntries(VIEWS.map((view, at) => [at + 1, () => change({ view })])),
};

addEventListener("keydown", (event) => {
  const [{ target, ctrlKey, metaKey, altKey }, key] = [event, event.key.toLowerCase()];
  const owners = key === " " ? "button, [type=search]" : "[type=search]";
  if (ctrlKey || metaKey || altKey || !Object.hasOwn(KEYS, key)) return;
  if (target instanceof HTMLElement && target.matches(owners)) {
    if (key !== "escape") return;
    // The browser would clear the filter.
    event.preventDefault();
    target.blur();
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
  if (wish.view) change({ view: wish.view });
  if (wish.list) open(wish.list);
  if (wish.agent) open("agents", wish.agent);
  if (wish.decision) open("decisions", null, Number(wish.decision));
  if (wish.round) order({ round: Number(wish.round) });
  if (wish.more) {
    (wish.more === "panel" ? panel : wish.more === "chart" ? chart : plots).extent++;
    refresh();
  }
});
addEventListener("resize", refresh);
for (const id of ["filter", "message-filter"]) part(id).addEventListener("input", refresh);
part("theme").addEventListener("click", switchTheme);
part("fold").addEventListener("click", switchPanel);
const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => change({}));
change({});
converse();
animate();
