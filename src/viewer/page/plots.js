// A small plot of each metric against time.

/** @import { Answer, Sample } from "./types.js" */
import { clock, empty, figure, h } from "./dom.js";

const AXES = ["rounds", "simulated_seconds"];
const MOST_PLOTS = 60;
const [LEFT, RIGHT, TOP, BOTTOM] = [48, 296, 12, 104];

/** @param {string} name @param {Sample[]} samples @param {Answer} answer */
function plot(name, samples, { first, last, now, metrics }) {
  const known = samples.filter(({ values }) => Object.hasOwn(values, name));
  const values = known.map((sample) => sample.values[name]);
  const least = Math.min(0, ...values);
  const most = Math.max(...values) > least ? Math.max(...values) : least + 1;
  const x = (/** @type {number} */ time) =>
    (
      LEFT +
      (RIGHT - LEFT) * Math.min(1, (time - first.time) / (last.time - first.time || 1))
    ).toFixed(1);
  const y = (/** @type {number} */ value) =>
    (BOTTOM - ((BOTTOM - TOP) * (value - least)) / (most - least)).toFixed(1);
  const curve = known.map(
    ({ time }, at) => `${at ? "H" : "M"}${x(time)}${at ? "V" : " "}${y(values[at])}`,
  );
  /** @param {string} text @param {number} x @param {number} y @param {string} anchor */
  const label = (text, x, y, anchor) => h("text", { x, y, "text-anchor": anchor }, text);
  const title = name.replaceAll("_", " ");
  const drawing = h(
    "svg",
    { viewBox: "0 0 300 122", role: "img", "aria-label": `${title} over time` },
    h("path", { d: `M${LEFT} ${TOP}H${RIGHT}M${LEFT} ${BOTTOM}H${RIGHT}` }),
    h("path.cursor", { d: `M${x(now.time)} ${TOP}V${BOTTOM}` }),
    h("path.curve", { d: curve.join("") }),
    label(figure(most), LEFT - 5, TOP + 4, "end"),
    label(figure(least), LEFT - 5, BOTTOM + 4, "end"),
    label(clock(first.time), LEFT, BOTTOM + 15, "start"),
    label(clock(last.time), RIGHT, BOTTOM + 15, "end"),
  );
  const value = h("b", {}, Object.hasOwn(metrics, name) ? figure(metrics[name]) : "–");
  return h("figure", {}, h("figcaption", {}, title, value), drawing);
}

/** @param {Sample[]} past @param {Answer} answer */
export function plots(past, answer) {
  const samples = [...past, { ...answer.now, values: answer.metrics }].sort(
    (a, b) => a.round - b.round,
  );
  const all = Object.keys(samples[samples.length - 1].values);
  const names = all.filter((name) => !AXES.includes(name)).slice(0, MOST_PLOTS);
  if (!names.length) return [empty("Neither the agents nor the world have recorded a metric.")];
  return names.map((name) => plot(name, samples, answer));
}
