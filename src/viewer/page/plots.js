// A plot of each metric against time.

/** @import { Answer, Sample } from "./types.js" */
import { clock, empty, figure, h } from "./dom.js";

const AXES = ["rounds", "simulated_seconds"];
const MOST_PLOTS = 60;
const [LEFT, TOP] = [48, 12];
/** Fewer plots are drawn larger. The drawing grows with its card, so that its text does not. */
const SIZES = { whole: [720, 380], half: [380, 200], small: [300, 122] };

/** @param {string} name @param {Sample[]} samples @param {Answer} answer
 * @param {keyof typeof SIZES} size */
function plot(name, samples, { first, last, now, metrics }, size) {
  const [width, height] = SIZES[size];
  const [right, bottom] = [width - 4, height - 18];
  const known = samples.filter(({ values }) => Object.hasOwn(values, name));
  const values = known.map((sample) => sample.values[name]);
  const least = Math.min(0, ...values);
  const most = Math.max(...values) > least ? Math.max(...values) : least + 1;
  const x = (/** @type {number} */ time) =>
    (
      LEFT +
      (right - LEFT) * Math.min(1, (time - first.time) / (last.time - first.time || 1))
    ).toFixed(1);
  const y = (/** @type {number} */ value) =>
    (bottom - ((bottom - TOP) * (value - least)) / (most - least)).toFixed(1);
  const curve = known.map(
    ({ time }, at) => `${at ? "H" : "M"}${x(time)}${at ? "V" : " "}${y(values[at])}`,
  );
  /** @param {string} text @param {number} x @param {number} y @param {string} anchor */
  const label = (text, x, y, anchor) => h("text", { x, y, "text-anchor": anchor }, text);
  const title = name.replaceAll("_", " ");
  const drawing = h(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title} over time` },
    h("path", { d: `M${LEFT} ${TOP}H${right}M${LEFT} ${bottom}H${right}` }),
    h("path.cursor", { d: `M${x(now.time)} ${TOP}V${bottom}` }),
    h("path.curve", { d: curve.join("") }),
    label(figure(most), LEFT - 5, TOP + 4, "end"),
    label(figure(least), LEFT - 5, bottom + 4, "end"),
    label(clock(first.time), LEFT, bottom + 15, "start"),
    label(clock(last.time), right, bottom + 15, "end"),
  );
  const value = h("b", {}, Object.hasOwn(metrics, name) ? figure(metrics[name]) : "–");
  return h(`figure.${size}`, {}, h("figcaption", {}, title, value), drawing);
}

/** @param {Sample[]} past @param {Answer} answer */
export function plots(past, answer) {
  const samples = [...past, { ...answer.now, values: answer.metrics }].sort(
    (a, b) => a.round - b.round,
  );
  const all = Object.keys(samples[samples.length - 1].values);
  const names = all.filter((name) => !AXES.includes(name)).slice(0, MOST_PLOTS);
  if (!names.length) return [empty("Neither the agents nor the world have recorded a metric.")];
  const size = names.length === 1 ? "whole" : names.length <= 4 ? "half" : "small";
  return names.map((name) => plot(name, samples, answer, size));
}
