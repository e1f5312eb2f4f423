// Play, pause, step, speed and the timeline.

/** @import { Answer, Order } from "./types.js" */
import { field, h, part, show, write } from "./dom.js";
import { clock, figure } from "./numbers.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 100, 1000, 1e6];
/** The steps of the timeline when it runs on the clock. */
const NOTCHES = 1000;
/** The animation extrapolates at most this many milliseconds past the last answer. */
const LONGEST_GUESS = 400;

export class Transport {
  /** @type {Answer | undefined} */
  answer;
  /** Whether the timeline counts time. With no scene it counts rounds. */
  isTimed = false;
  /** The end of the timeline stays fixed while the user drags the slider. */
  isHeld = false;
  answeredAt = 0;
  /** Measured microseconds of the run per real millisecond. */
  rate = 0;
  shownTime = 0;
  shownSpeed = 0;

  /** @param {(...orders: Order[]) => void} order */
  constructor(order) {
    const [timeline, speed] = [field("timeline"), field("speed")];
    this.order = order;
    part("play").addEventListener("click", () => this.toggle());
    part("back").addEventListener("click", () => order({ step: -1 }));
    part("step").addEventListener("click", () => order({ step: 1 }));
    let isPointed = false;
    speed.addEventListener("pointerdown", () => (isPointed = true));
    speed.addEventListener("blur", () => (isPointed = false));
    speed.addEventListener("change", () => {
      order({ speed: Number(speed.value) });
      // After a choice with the pointer, the arrow keys belong to the scene again.
      if (isPointed) speed.blur();
    });
    timeline.addEventListener("pointerdown", () => (this.isHeld = true));
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, () => (this.isHeld = false));
    timeline.addEventListener("input", () => {
      if (!this.answer) return;
      const [{ first, last }, value] = [this.answer, timeline.valueAsNumber];
      if (!this.isTimed) order({ round: first.round + value });
      else if (value === 0) order({ round: first.round });
      else if (value === NOTCHES) order({ round: last.round });
      else order({ time: Math.round(first.time + ((last.time - first.time) * value) / NOTCHES) });
    });
  }

  /** At the end, playing starts again from the beginning. */
  toggle() {
    if (this.answer?.verdict) this.order({ round: 0 }, { play: true });
    else this.order({ play: !this.answer?.playing });
  }

  /** Disables the controls while there is no run to control. @param {boolean} isLost */
  setLost(isLost) {
    for (const id of ["back", "play", "step", "timeline", "speed"]) field(id).disabled = isLost;
  }

  /** @param {Answer} answer @param {boolean} isTimed @param {boolean} isOutdated By later orders. */
  show(answer, isTimed, isOutdated) {
    const { now, first, last, playing, speed } = answer;
    const passed = now.time - (this.answer?.now.time ?? now.time);
    const goesOn = playing && this.answer?.playing && passed >= 0;
    this.rate = goesOn
      ? Math.min(speed * 1e3, passed / (performance.now() - this.answeredAt || 1))
      : 0;
    if (!goesOn) this.shownTime = now.time;
    Object.assign(this, { answer, isTimed, answeredAt: performance.now() });
    part("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    write("clock", clock(now.time));
    const round = `round ${figure(now.round)}${answer.report?.knows_round === false ? " or later" : ""}`;
    write("round", round);
    write("length", clock(last.time));
    if (isOutdated) return;
    const speeds = [...new Set([...SPEEDS, speed])].sort((a, b) => a - b);
    const name = (/** @type {number} */ it) =>
      it === SPEEDS.at(-1) ? "Fastest" : `${figure(it)} ×`;
    show(
      part("speed"),
      speeds.map((value) => h("option", { value }, name(value))),
    );
    if (speed !== this.shownSpeed) field("speed").value = String((this.shownSpeed = speed));
    if (this.isHeld) return;
    const timeline = field("timeline");
    const byTime = (NOTCHES * (now.time - first.time)) / (last.time - first.time || 1);
    timeline.max = String(isTimed ? NOTCHES : last.round - first.round);
    timeline.value = String(isTimed ? byTime : now.round - first.round);
    timeline.setAttribute("aria-valuetext", `${clock(now.time)}, ${round}`);
  }

  /** The time to draw, which moves smoothly between two answers. */
  seconds() {
    const ahead = Math.min(LONGEST_GUESS, performance.now() - this.answeredAt) * this.rate;
    this.shownTime = Math.max(this.shownTime, (this.answer?.now.time ?? 0) + ahead);
    return this.shownTime / 1e6;
  }
}
