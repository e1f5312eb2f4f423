// One frame of a scene: the floor, the things from back to front, and then the words.

/** @import { Point, Span } from "./types.js" */
/** @import { Placed, Scene } from "./scene.js" */
import { Brush, inkOn, rectangle } from "./brush.js";
import { clamp } from "./dom.js";
import { colourName } from "./scene.js";

/** @typedef {{order: number, draw: () => void}} Stroke */

const WALL = { thickness: 0.14, height: 0.9 };
/** A thing that is fewer pixels wide is only a dot. So is every thing in a larger crowd. */
const LEAST_PIXELS = 4;
const MOST_SOLIDS = 2500;
const MOST_LABELS = 150;
const SPEECH_SECONDS = 4;

export class Picture extends Brush {
  /** @type {Record<string, string>} */
  palette = {};
  /** The size of text in pixels. */
  em = 14;
  /** @type {number[][]} The boxes that words have taken. */
  taken = [];

  /** @param {Scene} scene @param {number} seconds @param {string | null} chosen
   * @returns {Placed[]} What is in view. */
  draw(scene, seconds, chosen) {
    const { camera, context, palette } = this;
    const placed = scene.place(seconds);
    const { clientWidth, clientHeight } = context.canvas;
    const seen = [...placed.values()].filter(({ thing, x, y, z }) => {
      const [across, down] = camera.project(x, y, z);
      const reach = Math.max(...thing.size) * camera.scale;
      return Math.min(across, down, clientWidth - across, clientHeight - down) > -reach;
    });
    Object.assign(context, { lineJoin: "round", textAlign: "center", textBaseline: "middle" });
    this.floor(scene);
    const isCrowd = seen.length > MOST_SOLIDS;
    const strokes = scene.space.walls.flatMap((wall) => this.wall(wall));
    /** @type {Placed[][]} */
    const [dots, solids] = [[], []];
    for (const it of seen) {
      const pixels = Math.max(it.thing.size[0], it.thing.size[1]) * camera.scale;
      (pixels < LEAST_PIXELS * (isCrowd ? 5 : 1) ? dots : solids).push(it);
    }
    strokes.push(...solids.flatMap((it) => this.strokes(it)));
    strokes.push({ order: camera.isPlan ? -1e9 : Infinity, draw: () => this.links(scene, placed) });
    strokes.sort((a, b) => a.order - b.order).forEach(({ draw }) => draw());
    dots.forEach((it) => this.dot(it));
    const ringed = placed.get(chosen ?? "");
    if (ringed) {
      const radius = Math.max(8, ringed.thing.size[0] * camera.scale * 0.85);
      context.beginPath();
      context.ellipse(
        ...camera.project(ringed.x, ringed.y, ringed.z),
        radius,
        radius * camera.flat,
        0,
        0,
        7,
      );
      Object.assign(context, { strokeStyle: palette.ink, lineWidth: 2.5 }).stroke();
      this.tag(ringed.id, this.above(ringed), palette.ink);
    }
    this.words(scene, solids.length > MOST_LABELS * 4 ? [] : solids, seconds);
    return seen;
  }

  /** @param {Scene} scene */
  floor(scene) {
    const { rooms } = scene.space;
    const spans = rooms.length ? rooms : [scene.extent()];
    for (const [at, { from, to }] of spans.entries()) {
      const fill = this.palette[at % 2 ? "floor-other" : "floor"];
      this.flat([from, [to[0], from[1]], to, [from[0], to[1]]], 0, fill, this.palette.line);
    }
  }

  /** Where a point comes in the order of drawing. @param {number} x @param {number} y @param {number} z */
  order(x, y, z) {
    return this.camera.isPlan ? z : this.camera.nearness(x, y) + z * 0.9;
  }

  /** A long solid in short pieces, so that each is in front of and behind the right things.
   * @param {Span} axis @param {number} thickness @param {number} z @param {number} height
   * @param {string} colour @returns {Stroke[]} */
  beam({ from, to }, thickness, z, height, colour) {
    const [x, y] = [to[0] - from[0], to[1] - from[1]];
    const length = Math.hypot(x, y) || 1;
    const pieces = this.camera.isPlan ? 1 : clamp(Math.ceil(length * 2), 1, 60);
    /** @param {number} piece @param {number} side @returns {Point} */
    const point = (piece, side) => [
      from[0] + (x * piece) / pieces - (side * y * thickness) / length / 2,
      from[1] + (y * piece) / pieces + (side * x * thickness) / length / 2,
    ];
    return Array.from({ length: pieces }, (_, at) => {
      const outline = [point(at, -1), point(at + 1, -1), point(at + 1, 1), point(at, 1)];
      const draw = () => this.prism(outline, z, height, colour, false);
      return { order: this.order(...point(at + 0.5, 0), z), draw };
    });
  }

  /** @param {Span} wall */
  wall(wall) {
    return this.beam(wall, WALL.thickness, 0, WALL.height, this.palette.solid);
  }

  /** @param {Placed} placed @returns {Stroke[]} */
  strokes(placed) {
    const { thing, x, y, z } = placed;
    const [[width, depth, height], colour] = [thing.size, this.palette[colourName(thing.colour)]];
    if (thing.shape === "box" && Math.max(width, depth) > 3) {
      const [from, , to] = rectangle(x, y, width > depth ? width : 0, width > depth ? 0 : depth);
      return this.beam({ from, to }, Math.min(width, depth), z, height, colour);
    }
    const lift = this.camera.isPlan && thing.shape === "person" ? 0.01 : 0;
    const order = thing.shape === "tile" ? -2e9 : this.order(x, y, z + lift);
    return [{ order, draw: () => this.solid(placed, colour) }];
  }

  /** @param {Placed} placed */
  dot({ thing, x, y, z }) {
    const [across, down] = this.camera.project(x, y, z);
    const side = Math.max(1.5, thing.size[0] * this.camera.scale);
    this.context.fillStyle = this.palette[colourName(thing.colour)];
    this.context.fillRect(across - side / 2, down - side / 2, side, side);
  }

  /** @param {Scene} scene @param {Map<string, Placed>} placed */
  links(scene, placed) {
    const { camera, context } = this;
    for (const link of scene.links.values()) {
      const ends = [link.from, link.to].flatMap((id) => placed.get(id) ?? []);
      if (ends.length < 2) continue;
      const [a, b] = ends.map(({ thing, x, y, z }) => camera.project(x, y, z + thing.size[2]));
      // An arc still shows between two who stand side by side.
      const rise = camera.scale * 0.7;
      context.beginPath();
      context.moveTo(...a);
      context.quadraticCurveTo((a[0] + b[0]) / 2, (a[1] + b[1]) / 2 - rise, ...b);
      context.strokeStyle = this.palette[colourName(link.colour)];
      context.lineWidth = clamp(camera.scale / 14, 1, 4);
      context.stroke();
    }
  }

  /** @param {Placed} placed @returns {Point} */
  above({ thing, x, y, z }) {
    const [across, down] = this.camera.project(x, y, z + thing.size[2]);
    const clearance = this.camera.isPlan ? thing.size[1] * this.camera.scale * 0.55 : 0;
    return [across, down - clearance - this.em * 0.8];
  }

  /** Sets the font, and claims room for a text unless another has it.
   * @param {string} text @param {Point} centre @param {number} size */
  claim(text, [x, y], size) {
    this.context.font = `600 ${size}px system-ui, sans-serif`;
    const [width, height] = [this.context.measureText(text).width + size * 0.7, size * 1.4];
    const overlaps = (/** @type {number[]} */ [left, top, across, down]) =>
      Math.abs(left - x) < (across + width) / 2 && Math.abs(top - y) < (down + height) / 2 - 1;
    if (this.taken.length >= MOST_LABELS || this.taken.some(overlaps)) return null;
    this.taken.push([x, y, width, height]);
    return { width, height };
  }

  /** @param {string} text @param {Point} centre @param {string} fill */
  tag(text, [x, y], fill) {
    const shown = text.length > 48 ? `${text.slice(0, 47)}…` : text;
    const box = this.claim(shown, [x, y], this.em * 0.85);
    if (!box) return false;
    this.context.beginPath();
    this.context.roundRect(x - box.width / 2, y - box.height / 2, box.width, box.height, 5);
    this.finish(fill, this.palette.line);
    Object.assign(this.context, { fillStyle: inkOn(fill) }).fillText(shown, x, y + 0.5);
    return true;
  }

  /** Writes a label on its thing, if it fits there. @param {Placed} placed @param {string} label */
  inscribe({ thing, x, y, z }, label) {
    const { camera, context } = this;
    const isFigure = thing.shape === "person";
    const size = Math.min(this.em, thing.size[1] * camera.scale * 0.7);
    context.font = `600 ${size}px system-ui, sans-serif`;
    const fitting =
      size * Math.min(1, (thing.size[0] * camera.scale * 0.92) / context.measureText(label).width);
    if (fitting < 8.5) return false;
    const colour = this.palette[thing.shape === "tile" ? "floor" : colourName(thing.colour)];
    const isCovered = !camera.isPlan && thing.shape === "box" && thing.size[2] > 0.3;
    const [across, down] = camera.project(
      x,
      y,
      z + thing.size[2] * (isFigure ? 0.38 : isCovered ? 0.5 : 1),
    );
    const front = isCovered
      ? (Math.min(thing.size[0], thing.size[1]) / 2) * camera.flat * camera.scale
      : 0;
    Object.assign(context, {
      font: `600 ${fitting}px system-ui, sans-serif`,
      fillStyle: inkOn(colour),
    });
    context.fillText(label, across, down + front + 0.5);
    return true;
  }

  /** @param {Scene} scene @param {Placed[]} things @param {number} seconds */
  words(scene, things, seconds) {
    const { camera, context, palette } = this;
    const unwritten = new Set(
      things.filter((it) => it.thing.label && !this.inscribe(it, it.thing.label)),
    );
    const isNear = camera.scale > 16;
    for (const it of things) {
      const [{ speech }, [x, y]] = [it.thing, this.above(it)];
      if (speech && seconds - speech.time < SPEECH_SECONDS) {
        this.tag(`“${speech.text}”`, [x, y - this.em * 1.3], palette.ink);
      }
    }
    for (const it of isNear ? things : []) {
      const { label, activity } = it.thing;
      const text = [unwritten.has(it) && label, activity !== "idle" && activity].filter(Boolean);
      if (text.length) this.tag(text.join(" · "), this.above(it), palette.card);
    }
    for (const { name, from, to } of scene.space.rooms.length > 1 ? scene.space.rooms : []) {
      const [x, y] = camera.project((from[0] + to[0]) / 2, to[1], 0);
      const text = name.replaceAll("_", " ").toUpperCase();
      if (!this.claim(text, [x, y - this.em], this.em * 0.78)) continue;
      Object.assign(context, { fillStyle: palette.soft }).fillText(text, x, y - this.em);
    }
  }
}
