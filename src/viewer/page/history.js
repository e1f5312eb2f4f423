// The page's copy of the event log.

/** @import { Happening, News, Sample } from "./types.js" */
import { holds } from "./dom.js";

const MOST_EVENTS = 10000;

/** How many of the items, which are in order, have a key up to `limit`.
 * @template T @param {T[]} items @param {(item: T) => number} key @param {number} limit */
export function countUpTo(items, key, limit) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @returns {Record<Happening["kind"], Happening[]>} */
const noEvents = () => ({ message: [], print: [], decision: [], warning: [] });

export class History {
  known = { edition: 0, events: 0, samples: 0 };
  logs = noEvents();
  /** @type {Sample[]} */
  samples = [];

  /** @param {News} news */
  add({ known, events, samples }) {
    if (known.edition !== this.known.edition) [this.logs, this.samples] = [noEvents(), []];
    this.known = known;
    this.samples.push(...samples);
    for (const event of events) this.logs[event.kind].push(event);
    for (const log of Object.values(this.logs)) log.splice(0, log.length - MOST_EVENTS);
  }

  /** @param {Happening["kind"]} kind @param {number} round */
  count(kind, round) {
    return countUpTo(this.logs[kind], (event) => event.round, round);
  }

  /**
   * The last events up to a round that match a filter, latest first.
   * @param {Happening["kind"][]} kinds @param {number} round @param {number} most
   * @param {string} filter @param {string} [agent] An agent that must be involved in them.
   */
  latest(kinds, round, most, filter, agent) {
    const ofKind = (/** @type {Happening["kind"]} */ kind) => {
      const found = [];
      for (let at = this.count(kind, round) - 1; at >= 0 && found.length < most; at--) {
        const { from, to, text } = this.logs[kind][at];
        const isBroadcast = kind === "message" && to === null;
        if (agent && from !== agent && to !== agent && !isBroadcast) continue;
        if (holds(`${from} ${to ?? ""} ${text}`, filter)) found.push(this.logs[kind][at]);
      }
      return found;
    };
    return kinds
      .flatMap(ofKind)
      .sort((a, b) => b.id - a.id)
      .slice(0, most);
  }
}
