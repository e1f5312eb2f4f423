// What the scene's colours mean, with counts.

/** @import { Scene } from "./scene.js" */
import { h } from "./dom.js";
import { figure } from "./numbers.js";
import { colourName } from "./scene.js";

const MOST_ENTRIES = 24;
const SIGNS = ["person", "thing", "line"];

/** @typedef {{sign: string, kind: string, state: string, colour: string, count: number,
 *   name?: string}} Entry */

export class Legend {
  /** @type {Map<string, Entry>} An entry stays at a count of 0, so that the others do not move. */
  entries = new Map();
  /** How many objects and links found no room for an entry. */
  others = 0;

  /** @param {Omit<Entry, "count">} like */
  count(like) {
    const key = `${SIGNS.indexOf(like.sign)} ${like.kind} ${like.colour} ${like.state}`;
    const entry = this.entries.get(key);
    if (entry) {
      entry.count++;
      if (entry.name !== like.name) entry.name = undefined;
    } else if (this.entries.size < MOST_ENTRIES) this.entries.set(key, { ...like, count: 1 });
    else this.others++;
  }

  /** @param {Scene} scene */
  items(scene) {
    this.entries.forEach((entry) => (entry.count = 0));
    this.others = 0;
    /** @type {Map<string, number>} By kind, what is not counted since its label tells more. */
    const labelled = new Map();
    for (const [id, { shape, kind, activity, label, ...thing }] of scene.things) {
      const [colour, isNamed] = [colourName(thing.colour), label === id];
      // A figure that is labelled with its name has a tag that says what it does.
      const state = (!isNamed && activity) || "";
      if (shape === "person") {
        this.count({ sign: "person", kind, state, colour, name: isNamed ? id : undefined });
      } else if ((state || !label) && !["neutral", "solid"].includes(colour)) {
        this.count({ sign: "thing", kind, state, colour });
      } else if (label) labelled.set(kind, (labelled.get(kind) ?? 0) + 1);
    }
    for (const { kind, colour } of scene.links.values()) {
      this.count({ sign: "line", kind, state: "", colour: colourName(colour) });
    }
    /** @type {Map<string, Node[]>} The states of one kind stay together. */
    const groups = new Map();
    const words = (/** @type {string} */ text) => text.replaceAll("_", " ");
    for (const [key, entry] of [...this.entries].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const { sign, kind, state, colour, count, name } = entry;
      const group = groups.get(state ? kind : key) ?? (state ? [h("b", {}, words(kind))] : []);
      const swatch = h(`i.${sign}`, { style: `--colour: var(--${colour})` });
      const rest = sign === "thing" && !state && labelled.get(kind);
      const total = rest ? `${figure(count)}, and ${figure(rest)} with a label` : figure(count);
      const text = name ?? [words(state || kind), h("small", {}, total)];
      group.push(h(`span.${count || rest ? "" : "absent"}`, {}, swatch, text));
      groups.set(state ? kind : key, group);
    }
    if (this.others) groups.set("", [h("small", {}, `and ${figure(this.others)} others`)]);
    return [...groups.values()].map((group) => h("li", {}, group));
  }
}
