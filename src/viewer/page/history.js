// The page's copy of the event log.

/** @import { Evicted, Happening, Kind, News, Sample } from "./types.js" */
import { holds } from "./dom.js";
import { clock, figure } from "./numbers.js";

/** @typedef {{events: Happening[], hasEarlier: boolean, losses: string[]}} Excerpt
 * The events are in order. The losses are sentences about what was not kept. */

/** @type {Kind[]} In the order of the server's logs. */
export const KINDS = ["message", "print", "decision", "warning"];
const NOUNS = ["messages", "printed lines", "decisions", "warnings"];

/** How many of the items pass a test that only a leading part of them passes.
 * @template T @param {T[]} items @param {(item: T) => boolean} passes */
export function countWhile(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {string} filter */
export const matching = (filter) => (/** @type {Happening} */ event) =>
  holds(`${event.from} ${event.to ?? ""} ${event.text}`, filter);

export class History {
  known = { edition: 0, events: 0, samples: 0 };
  /** @type {Happening[][]} By kind. */
  logs = KINDS.map(() => []);
  /** @type {(Evicted | null)[]} By kind. */
  evicted = [];
  /** @type {Sample[]} */
  samples = [];
  resolution = 0;

  /** @param {News} news */
  add({ known, events, evicted, samples, first_sample, resolution }) {
    if (known.edition !== this.known.edition) this.logs = KINDS.map(() => []);
    Object.assign(this, { known, evicted, resolution });
    this.samples.splice(first_sample, Infinity, ...samples);
    for (const event of events) this.log(event.kind).push(event);
    for (const [at, log] of this.logs.entries()) {
      const lost = countWhile(log, ({ id }) => id <= (evicted[at]?.id ?? -1));
      log.splice(0, lost);
    }
  }

  /** @param {Kind} kind */
  log(kind) {
    return this.logs[KINDS.indexOf(kind)];
  }

  /** What was evicted, if any of it had happened by this round. @param {Kind} kind
   * @param {number} round */
  loss(kind, round) {
    const evicted = this.evicted[KINDS.indexOf(kind)];
    return evicted && evicted.first_round <= round ? evicted : null;
  }

  /** How many events there were up to a round, kept or not. `NaN` if that is unknown.
   * @param {Kind} kind @param {number} round */
  count(kind, round) {
    const loss = this.loss(kind, round);
    const lost = !loss ? 0 : loss.round <= round ? (loss.count ?? NaN) : NaN;
    return lost + countWhile(this.log(kind), (event) => event.round <= round);
  }

  /**
   * The last events up to a round that pass a test.
   * @param {Kind[]} kinds @param {number} round @param {number} most
   * @param {(event: Happening) => boolean} passes @returns {Excerpt}
   */
  latest(kinds, round, most, passes) {
    const ofKind = (/** @type {Kind} */ kind) => {
      const [log, found] = [this.log(kind), /** @type {Happening[]} */ ([])];
      let at = countWhile(log, (event) => event.round <= round);
      while (at-- > 0 && found.length <= most) if (passes(log[at])) found.push(log[at]);
      return found;
    };
    const lossOf = (/** @type {Kind} */ kind) => {
      const loss = this.loss(kind, round);
      if (!loss) return [];
      const noun = NOUNS[KINDS.indexOf(kind)];
      if (loss.count === null) return `The run's earlier ${noun} were not kept.`;
      return `The run's first ${figure(loss.count)} ${noun}, up to ${clock(loss.time)}, were not kept.`;
    };
    const found = kinds.flatMap(ofKind).sort((a, b) => a.id - b.id);
    const hasEarlier = found.length > most;
    return { events: found.slice(-most), hasEarlier, losses: kinds.flatMap(lossOf) };
  }
}
