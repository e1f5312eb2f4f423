// A frame's text: labels on objects, and tags and speech beside them where there is room.

/** @import { Link, Point } from "./types.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Placed } from "./scene.js" */
import { inkOn } from "./brush.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box By its centre, in pixels. */

/** @typedef {{box: Box, agent?: string, link?: Link}} Target What a click there opens. */

const MOST_TAGS = 120;
const MOST_CHARACTERS = 44;
const LEAST_FONT = 9;
/** Below this many pixels per metre, objects have no tags. */
const LEAST_SCALE = 16;
const SPEECH_SECONDS = 4;
/** Where a tag may go, in the order of preference on the plan. In three dimensions, up is first. */
const SIDES = [
  [0, 1],
  [1, 0],
  [-1, 0],
  [0, -1],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];
/** The slots that are tried first: below or above, or for part of a stack, to its right or left. */
const FIRST_SLOTS = { alone: [0], stacked: [1, 2, 9, 10] };
/** How many distances are tried on each side. */
const RINGS = 3;

/** @param {Box} a @param {Box} b */
const overlap = (a, b) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

/** @param {Placed} placed */
const isStacked = ({ thing, isCovered }) => isCovered || Boolean(thing.on_top_of);

/** @param {string} text */
const shortened = (text) =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS - 1)}…` : text;

export class Captions {
  /** @type {Box[]} What no tag may cover. */
  taken = [];
  /** @type {Set<Placed>} The objects whose whole label is drawn on them. */
  inscribed = new Set();
  /** @type {[Link, Point][]} */
  links = [];
  /** @type {Target[]} */
  targets = [];
  tags = 0;

  /** @param {Brush} brush
   * @param {Map<string, number>} slots Where each tag was last, so that it does not jump around. */
  constructor(brush, slots) {
    this.brush = brush;
    this.slots = slots;
    if (slots.size > 10 * MOST_TAGS) slots.clear();
  }

  /** The part of the canvas that a thing covers. @param {Placed} placed @returns {Box} */
  boxOf({ thing, x, y, z }) {
    const { camera } = this.brush;
    const [width, depth, height] = thing.size.map((metres) => metres * camera.scale);
    const [across, down] = camera.project(x, y, z + thing.size[2] / 2);
    const tall = height * camera.upright + depth * (camera.isPlan ? 1 : 0.3);
    return { x: across, y: down + depth * camera.upright * 0.15, width, height: tall };
  }

  /** Writes an object's label on it if it fits. A figure shows the number that ends its label.
   * @param {Placed} placed */
  inscribe(placed) {
    const { brush } = this;
    const { label, shape } = placed.thing;
    if (!label) return;
    const text = shape === "person" ? label.match(/\d+$/)?.[0] : label;
    if (shape === "person" || isStacked(placed)) this.taken.push(this.boxOf(placed));
    if (!text || shape === "tile") return;
    const { centre, width, height, slope } = brush.faceOf(placed);
    brush.setFont(brush.em);
    const length = brush.context.measureText(text).width / brush.em;
    const size = Math.min(brush.em * 1.1, height * 0.85, (width * 0.88) / length);
    if (size < LEAST_FONT) return;
    brush.context.save();
    brush.context.transform(1, slope, 0, 1, ...centre);
    brush.setFont(size);
    brush.context.fillStyle = inkOn(brush.colourOf(placed.thing));
    brush.context.fillText(text, 0, size * 0.06);
    brush.context.restore();
    this.taken.push({ x: centre[0], y: centre[1], width: size * length, height: size * 1.2 });
    if (text === label) this.inscribed.add(placed);
  }

  /** The first arrow of each kind gets a tag. @param {Link} link @param {Point} middle */
  nameLink(link, middle) {
    if (!this.links.some(([{ kind }]) => kind === link.kind)) this.links.push([link, middle]);
  }

  /** A free box beside another. @param {string} key @param {Box} anchor
   * @param {number} width @param {number} height @param {boolean} prefersUp @param {number[]} firstSlots */
  room(key, anchor, width, height, prefersUp, firstSlots) {
    const { clientWidth, clientHeight } = this.brush.context.canvas;
    const last = this.slots.get(key) ?? 0;
    for (const slot of [...firstSlots, last, ...Array(RINGS * SIDES.length).keys()]) {
      const [right, down] = SIDES[slot % SIDES.length];
      const gap =
        3 + Math.floor(slot / SIDES.length) * this.brush.em * 1.5 + (key[0] === "“" ? 6 : 0);
      const x = anchor.x + right * ((anchor.width + width) / 2 + gap) * (down ? 0.8 : 1);
      const y = anchor.y + down * (prefersUp ? -1 : 1) * ((anchor.height + height) / 2 + gap);
      const box = { x, y, width, height };
      const isInside = x > width / 2 && x < clientWidth - width / 2 && y > 0 && y < clientHeight;
      if (!isInside || this.taken.some((other) => overlap(box, other))) continue;
      this.slots.set(key, slot);
      return box;
    }
    return null;
  }

  /**
   * @param {string} key @param {string[]} texts Its lines. @param {Box} anchor
   * @param {{fill: string, edge: string, isSpeech?: boolean, slots?: number[]}} look
   */
  tag(key, texts, anchor, { fill, edge, isSpeech = false, slots = FIRST_SLOTS.alone }) {
    const { brush } = this;
    const { context, camera } = brush;
    if (this.tags++ >= MOST_TAGS) return;
    const [lines, size] = [texts.map(shortened), brush.em * (isSpeech ? 0.95 : 0.8)];
    const setFont = (/** @type {number} */ line) =>
      brush.setFont(size, line || isSpeech ? 400 : 600);
    const widths = lines.map((text, line) => (setFont(line), context.measureText(text).width));
    const [width, height] = [Math.max(...widths) + size, size * (1.15 * lines.length + 0.4)];
    const box = this.room(key, anchor, width, height, isSpeech || !camera.isPlan, slots);
    if (!box) return;
    this.taken.push(box);
    const { x, y } = box;
    // A tail leads from the tag to the edge of its thing.
    const [across, down] = [anchor.x - x, anchor.y - y];
    const inside = Math.min(anchor.width / Math.abs(across), anchor.height / Math.abs(down)) / 2;
    const reach = (isSpeech ? 7 : 2) / Math.hypot(across, down);
    /** @type {Point} */
    const tip = [x + across * (1 - (inside || 0)), y + down * (1 - (inside || 0))];
    const [tailX, tailY] = [down * reach, across * reach];
    brush.polygon([[x + tailX, y - tailY], tip, [x - tailX, y + tailY]], edge);
    context.beginPath();
    context.roundRect(x - width / 2, y - height / 2, width, height, size * (isSpeech ? 0.7 : 0.35));
    brush.finish(fill, edge);
    context.fillStyle = inkOn(fill);
    lines.forEach((text, line) => {
      setFont(line);
      context.fillText(text, x, y + (line - (lines.length - 1) / 2) * size * 1.15 + 0.5);
    });
    return box;
  }

  /** What a thing's tag says: its label, what it does, and what it carries. @param {Placed} placed */
  linesOf(placed) {
    const unwritten = (/** @type {Placed} */ it) =>
      (!this.inscribed.has(it) && it.thing.label) || "";
    const { label, activity, carried_by } = placed.thing;
    if (!label || carried_by) return [];
    const loads = placed.carries.map(unwritten).filter(Boolean).join(", ");
    const lines = [unwritten(placed), activity !== "idle" && activity, loads && `with ${loads}`];
    return lines.flatMap((line) => line || []);
  }

  /** @param {Placed[]} things @param {number} seconds @param {Placed | undefined} chosen */
  write(things, seconds, chosen) {
    const { brush } = this;
    const { ink, card } = brush.palette;
    if (chosen) {
      const lines = new Set([chosen.id, ...this.linesOf(chosen)]);
      // Its tag may cover anything.
      const taken = this.taken.splice(0);
      this.tag(chosen.id, [...lines], this.boxOf(chosen), { fill: ink, edge: ink });
      this.taken.push(...taken);
    }
    for (const it of things) {
      const { speech } = it.thing;
      if (!speech || seconds - speech.time >= SPEECH_SECONDS) continue;
      this.tag(`“${it.id}`, [speech.text], this.boxOf(it), {
        fill: ink,
        edge: ink,
        isSpeech: true,
      });
    }
    if (brush.camera.scale < LEAST_SCALE) return;
    /** @type {[Placed, string][]} */
    const told = [];
    for (const it of things) {
      const lines = it === chosen ? [] : this.linesOf(it);
      const text = lines.join();
      // Neighbours with the same activity, such as those in a queue, share one tag.
      const isNear = (/** @type {Placed} */ { x, y }) =>
        Math.hypot(x - it.x, y - it.y) < 3 * it.thing.size[0];
      if (!text || told.some(([other, said]) => said === text && isNear(other))) continue;
      told.push([it, text]);
      const slots = FIRST_SLOTS[it.thing.on_top_of ? "stacked" : "alone"];
      const look = { fill: card, edge: brush.colourOf(it.thing), slots };
      const box = this.tag(it.id, lines, this.boxOf(it), look);
      if (box && it.thing.shape === "person") this.targets.push({ box, agent: it.id });
    }
    for (const [link, [x, y]] of this.links) {
      const fill = brush.colourOf(link);
      const box = this.tag(
        `${link.from} ${link.to}`,
        [link.kind],
        { x, y, width: 2, height: 2 },
        { fill, edge: fill },
      );
      if (box) this.targets.push({ box, link });
    }
  }
}
