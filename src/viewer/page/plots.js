// A plot of each metric against time, drawn by uPlot. Its x values are microseconds.

/** @import { Answer } from "./types.js" */
/** @import { History } from "./history.js" */
import { empty, h, more, notice, part, show } from "./dom.js";
import { countWhile } from "./history.js";
import { clamp, clock, distinguishing, figure } from "./numbers.js";
import uPlot from "./uplot/uPlot.esm.js";

const AXES = ["rounds", "simulated_seconds"];
/** How many more plots each press of the button adds. */
const PLOTS = 60;
const FONT = "12px system-ui, sans-serif";
/** @param {number} unit @param {number} count */
const decades = (unit, count) =>
  Array.from({ length: count }, (_, at) => [1, 2, 5].map((it) => it * 10 ** at * unit)).flat();
/** The distances between ticks that are round numbers on a clock. */
const TIME_STEPS = [
  ...decades(1, 7),
  ...[10, 15, 30, 60, 120, 300, 600, 900, 1800].map((seconds) => seconds * 1e6),
  ...decades(3600e6, 7),
];

/** @param {string} name */
const paint = (name) => getComputedStyle(part("plots")).getPropertyValue(`--${name}`);

/** @param {number} time @param {number} step */
function timeLabel(time, step) {
  if (step >= 1e6 && time < 60e6) return `${time / 1e6} s`;
  if (step >= 1e6 || time === 0) return clock(time);
  return time < 1e6 && step < 1e5 ? `${time / 1e3} ms` : `${time / 1e6} s`;
}

/** @param {uPlot} chart @param {string[] | null} labels In CSS pixels. */
function widest({ ctx }, labels) {
  ctx.save();
  ctx.font = FONT;
  const width = Math.max(0, ...(labels ?? []).map((label) => ctx.measureText(label).width));
  ctx.restore();
  return Math.ceil(width);
}

class Plot {
  value = h("b", {});
  area = h("div.area", { role: "img" });
  /** The figure for the moment shown, and when it was sampled if that was earlier. */
  headline = ["", ""];
  now = 0;
  /** What was last drawn. */
  drawn = "";

  /** @param {string} name */
  constructor(name) {
    const title = name.replaceAll("_", " ");
    this.name = name;
    this.area.setAttribute("aria-label", `${title} over time`);
    this.card = h("figure", {}, h("figcaption", {}, title, this.value), this.area);
    const [grid, stroke] = [{ stroke: () => paint("line"), width: 1 }, () => paint("soft")];
    const axis = { font: FONT, stroke, grid, ticks: { ...grid, size: 4 }, gap: 3 };
    /** @type {uPlot.Options} */
    const options = {
      ...{ width: 300, height: 150, padding: [10, 28, 0, 0], legend: { show: false } },
      scales: {
        x: { time: false },
        y: { range: (_, low, high) => this.range(low, high) },
      },
      axes: [
        {
          ...{ ...axis, size: 24, space: 64, incrs: TIME_STEPS },
          values: (_, ticks, _axis, _space, step) => ticks.map((it) => timeLabel(it, step)),
        },
        {
          ...{ ...axis, space: 24 },
          values: (_, ticks) => ticks.map(distinguishing(ticks, figure)),
          size: (chart, labels) => widest(chart, labels) + 12,
        },
      ],
      series: [
        {},
        {
          ...{ stroke: () => paint("focus"), width: 2, points: { show: false } },
          paths: uPlot.paths.stepped?.({ align: 1 }),
        },
      ],
      cursor: {
        ...{ y: false, drag: { x: false, y: false }, points: { size: 8 } },
        // A value holds until the next sample, however near that is.
        dataIdx: ({ data }, _series, _nearest, time) =>
          Math.max(0, countWhile([...data[0]], (it) => it <= time) - 1),
      },
      hooks: { draw: [() => this.markNow()], setCursor: [() => this.caption()] },
    };
    this.chart = new uPlot(options, [[], []], /** @type {HTMLElement} */ (this.area));
  }

  /** The axis includes 0. @param {number | null} low @param {number | null} high
   * @returns {uPlot.Range.MinMax} */
  range(low, high) {
    const [least, most] = [Math.min(0, low ?? 0), Math.max(0, high ?? 0)];
    return least === most ? [0, 1] : [least * 1.05, most * 1.05];
  }

  markNow() {
    const { ctx, bbox } = this.chart;
    ctx.fillStyle = paint("accent");
    const x = this.chart.valToPos(this.now, "x", true);
    ctx.fillRect(x - devicePixelRatio, bbox.top, 2 * devicePixelRatio, bbox.height);
  }

  /** Shows the sample under the pointer, or else the moment's figure. */
  caption() {
    const { cursor, data } = this.chart;
    const at = (cursor.left ?? -1) >= 0 ? cursor.idxs?.[1] : null;
    let [value, when] = this.headline;
    if (typeof at === "number") {
      const sampled = data[1][at];
      value = typeof sampled === "number" ? figure(sampled) : "–";
      when = `at ${clock(data[0][at])} `;
    }
    show(this.value, [h("small", {}, when), h("span", {}, value)]);
  }

  /** @param {{time: number, values: Record<string, number>}[]} samples @param {Answer} answer
   * @param {string} edition It differs if the drawing would. */
  update(samples, { first, last, now, metrics, report }, edition) {
    const { chart, name, area } = this;
    const valueIn = (/** @type {Record<string, number>} */ values) =>
      Object.hasOwn(values, name) ? values[name] : null;
    const [value, sample] = [valueIn(metrics), report?.metrics];
    this.headline = [
      value === null ? "–" : figure(value),
      sample ? `at ${clock(sample.time)} ` : "",
    ];
    const size = { width: area.clientWidth, height: area.clientHeight };
    const drawn = JSON.stringify([edition, size]);
    if (drawn !== this.drawn) {
      [this.drawn, this.now] = [drawn, now.time];
      chart.batch(() => {
        const values = samples.map(({ values }) => valueIn(values));
        chart.setSize(size);
        chart.setData([samples.map(({ time }) => time), values], false);
        chart.setScale("x", { min: first.time, max: Math.max(last.time, first.time + 1) });
      });
    }
    this.caption();
  }
}

export class Plots {
  /** @type {Map<string, Plot>} */
  plots = new Map();
  /** How many times the usual number of plots is shown. */
  extent = 1;

  /** @param {History} history @param {Answer} answer */
  show({ samples: past, known, resolution }, answer) {
    const { now, last, position, metrics, report } = answer;
    const samples = past.map(({ time, values }) => ({ time: clamp(time, 0, last.time), values }));
    const place = countWhile(past, (it) => it.round <= position && it.time <= now.time);
    if (!report) samples.splice(place, 0, { time: now.time, values: metrics });
    samples.push({ time: last.time, values: samples.at(-1)?.values ?? {} });
    const all = new Set(samples.flatMap(({ values }) => Object.keys(values)));
    const names = [...all].filter((name) => !AXES.includes(name)).sort();
    const shown = names.slice(0, PLOTS * this.extent);
    const box = part("cards");
    if (shown.join("\n") !== [...this.plots.keys()].join("\n")) {
      this.plots.forEach((plot, name) => shown.includes(name) || plot.chart.destroy());
      this.plots = new Map(shown.map((name) => [name, this.plots.get(name) ?? new Plot(name)]));
      box.replaceChildren(...[...this.plots.values()].map(({ card }) => card));
      box.className = shown.length === 1 ? "whole" : shown.length <= 4 ? "half" : "small";
    }
    const edition = JSON.stringify([known.edition, known.samples, now, last, paint("line")]);
    this.plots.forEach((plot) => plot.update(samples, answer, edition));
    const remarks = [
      !names.length && empty("Neither the agents nor the world have recorded a metric."),
      shown.length < names.length &&
        more("plots", `Show more of the ${figure(names.length)} metrics`),
      names.length > 0 &&
        resolution > 0 &&
        notice(`Changes less than ${clock(resolution)} apart were not all kept.`),
    ];
    show(
      part("plot-remarks"),
      remarks.flatMap((node) => node || []),
    );
  }
}
