// One frame of a scene: the floor, the things from back to front, and then the captions.

/** @import { Link, Point, Span } from "./types.js" */
/** @import { Placed, Scene } from "./scene.js" */
/** @import { Stroke } from "./depth.js" */
import { Brush, rectangle } from "./brush.js";
import { Captions } from "./captions.js";
import { backToFront, boundsOf } from "./depth.js";
import { clamp } from "./numbers.js";

const WALL = { thickness: 0.14, height: 0.6 };
/** An object narrower than this many pixels is drawn as a dot. The limit is higher in a crowd. */
const LEAST_PIXELS = { few: 4, crowd: 20 };
const CROWD = 2500;
const MOST_CAPTIONED = 600;
const MOST_TILES = 1000;
/** A box longer than this many metres is drawn in pieces. */
const LONGEST_BOX = 3.2;
/** Drawing order offsets: for what lies on the floor and, in plan view, for links and figures. */
const LAYERS = { floor: -1e12, links: 1e6, figures: 2e6 };

export class Picture extends Brush {
  /**
   * @param {Scene} scene @param {Map<string, Placed>} placed @param {number} seconds
   * @param {string | null} chosen @param {Map<string, number>} slots See `Captions`.
   * @returns What is in view, and the tags and arrows that can be clicked.
   */
  draw(scene, placed, seconds, chosen, slots) {
    const { camera, context } = this;
    const { clientWidth, clientHeight } = context.canvas;
    const seen = [...placed.values()].filter(({ thing: { size }, x, y, z }) => {
      const [across, down] = camera.project(x, y, z);
      const reach = Math.max(size[0], size[1], size[2]) * camera.scale;
      return Math.min(across, down, clientWidth - across, clientHeight - down) > -reach;
    });
    Object.assign(context, { lineJoin: "round", textAlign: "center", textBaseline: "middle" });
    this.floor(scene);
    /** @type {Placed[][]} */
    const [marks, dots, solids] = [[], [], []];
    const least = LEAST_PIXELS[seen.length > CROWD ? "crowd" : "few"] / camera.scale;
    for (const it of seen) {
      const isSmall = Math.max(it.thing.size[0], it.thing.size[1]) < least;
      (!isSmall ? solids : it.thing.shape === "tile" ? marks : dots).push(it);
    }
    // Like larger tiles, these lie under all else and are pale.
    context.globalAlpha = 0.3;
    this.dots(marks);
    context.globalAlpha = 1;
    const captioned = solids.length > MOST_CAPTIONED ? [] : solids;
    const captions = new Captions(this, slots);
    const { thickness, height } = WALL;
    const strokes = [
      ...scene.space.walls.flatMap((it) => this.beam(it, thickness, 0, height, this.palette.solid)),
      ...solids.flatMap((it) => this.strokes(it, captioned.length ? captions : null)),
      { order: LAYERS.floor + 1, draw: () => captioned.forEach((it) => this.trail(it, seconds)) },
      {
        order: LAYERS.links,
        draw: () => scene.links.forEach((it) => this.link(it, placed, captions)),
      },
    ];
    backToFront(strokes, camera).forEach(({ draw }) => draw());
    this.dots(dots);
    const ringed = placed.get(chosen ?? "");
    if (ringed) this.ring(ringed);
    captions.write(captioned, seconds, ringed);
    return { seen, targets: captions.targets };
  }

  /** @param {Scene} scene */
  floor(scene) {
    const { palette } = this;
    const { rooms, walls } = scene.space;
    const spans = rooms.length ? rooms : [scene.extent()];
    for (const [at, span] of spans.entries()) {
      const { from, to } = span;
      const fill = palette[at % 2 ? "floor-other" : "floor"];
      this.flat([from, [to[0], from[1]], to, [from[0], to[1]]], 0, fill, palette.line);
      this.tiles(span);
    }
    for (const room of rooms.length > 1 ? rooms : []) this.roomName(room, walls.length > 0);
  }

  /** A line for each metre, if they are far enough apart. @param {Span} span */
  tiles({ from, to }) {
    const { camera, context } = this;
    if (camera.scale < 12) return;
    const metres = (/** @type {number} */ axis) => {
      const first = Math.floor(from[axis]) + 1;
      const length = Math.min(MOST_TILES, Math.ceil(to[axis]) - first);
      return Array.from({ length }, (_, at) => first + at);
    };
    context.beginPath();
    for (const x of metres(0)) {
      context.moveTo(...camera.project(x, from[1], 0));
      context.lineTo(...camera.project(x, to[1], 0));
    }
    for (const y of metres(1)) {
      context.moveTo(...camera.project(from[0], y, 0));
      context.lineTo(...camera.project(to[0], y, 0));
    }
    Object.assign(context, { strokeStyle: `${this.palette.ink}0b`, lineWidth: 1 }).stroke();
  }

  /** Paints it on the floor: in a corner, or in the middle where walls would hide it there.
   * @param {Span & {name: string}} room @param {boolean} isWalled */
  roomName({ name, from, to }, isWalled) {
    const { camera, context, em } = this;
    const [text, inset] = [name.replaceAll("_", " ").toUpperCase(), em / camera.scale];
    const [x, y] = isWalled
      ? camera.project((from[0] + to[0]) / 2, (from[1] + to[1]) / 2, 0)
      : camera.project(from[0] + inset * 0.4, to[1] - inset * 0.6 - 0.45, 0);
    // Seen from behind, the name is turned round.
    const side = camera.cos < 0 ? -1 : 1;
    const [cos, sin, flat] = [camera.cos * side, camera.sin * side, camera.flat];
    context.save();
    context.transform(cos, sin * flat, -sin, cos * flat, x, y);
    this.setFont(em * (isWalled ? 1.2 : 0.85));
    const textAlign = isWalled ? "center" : side < 0 ? "right" : "left";
    Object.assign(context, { textAlign, letterSpacing: "0.08em" });
    context.fillStyle = `${this.palette.soft}b0`;
    if (context.measureText(text).width < (to[0] - from[0]) * camera.scale)
      context.fillText(text, 0, 0);
    context.restore();
  }

  /** Where a thing comes in the order of drawing. @param {Placed} placed */
  order({ thing, x, y, z }) {
    if (thing.shape === "tile") return LAYERS.floor;
    const isMobile = thing.shape === "person" || thing.carried_by;
    if (this.camera.isPlan) return z + (isMobile ? LAYERS.figures : 0);
    // A raised object stands on something, whose centre may be nearer than its own.
    const raised = thing.carried_by || thing.on_top_of ? 0.01 : 0.9;
    return this.camera.nearness(x, y) + z * raised;
  }

  /** Draws a long solid in short pieces, so that each is sorted correctly by depth.
   * @param {Span} axis @param {number} thickness @param {number} z @param {number} height
   * @param {string} colour @returns {Stroke[]} */
  beam({ from, to }, thickness, z, height, colour) {
    const { camera } = this;
    const [x, y] = [to[0] - from[0], to[1] - from[1]];
    const length = Math.hypot(x, y) || 1;
    const pieces = camera.isPlan ? 1 : clamp(Math.ceil(length * 2), 1, 60);
    /** @param {number} piece @param {number} side @returns {Point} */
    const point = (piece, side) => [
      from[0] + (x * piece) / pieces - (side * y * thickness) / length / 2,
      from[1] + (y * piece) / pieces + (side * x * thickness) / length / 2,
    ];
    return Array.from({ length: pieces }, (_, at) => {
      // The pieces overlap, or their seams would show.
      const [start, end] = [Math.max(0, at - 0.1), Math.min(pieces, at + 1.1)];
      const outline = [point(start, -1), point(end, -1), point(end, 1), point(start, 1)];
      const order = camera.isPlan ? z : camera.nearness(...point(at + 0.5, 0)) + z * 0.9;
      const ends = [at < pieces - 1 && 1, at > 0 && 3];
      const bounds = boundsOf(outline, z, height);
      return { order, bounds, draw: () => this.prism(outline, z, height, colour, false, ends) };
    });
  }

  /** @param {Placed} placed @param {Captions | null} captions @returns {Stroke[]} */
  strokes(placed, captions) {
    const { thing, x, y, z } = placed;
    const [[width, depth, height], colour] = [thing.size, this.colourOf(thing)];
    if (thing.shape === "box" && Math.max(width, depth) > LONGEST_BOX) {
      const [from, , to] = rectangle(x, y, width > depth ? width : 0, width > depth ? 0 : depth);
      return this.beam({ from, to }, Math.min(width, depth), z, height, colour);
    }
    const draw = () => {
      this.solid(placed, colour);
      captions?.inscribe(placed);
    };
    const bounds = boundsOf(rectangle(x, y, width, depth), z, height);
    return [
      { order: this.order(placed), draw, bounds: thing.shape === "tile" ? undefined : bounds },
    ];
  }

  /** The remaining path of a labelled figure. @param {Placed} placed @param {number} seconds */
  trail({ thing, x, y, ahead }, seconds) {
    const { camera, context } = this;
    if (!thing.label || !ahead.length || seconds < (thing.motion?.start ?? 0)) return;
    context.save();
    context.beginPath();
    for (const point of [...ahead.toReversed(), [x, y]]) {
      context.lineTo(...camera.project(point[0], point[1], 0));
    }
    context.setLineDash([0.1, 7]);
    const strokeStyle = this.colourOf(thing);
    Object.assign(context, { strokeStyle, lineWidth: 3.5, lineCap: "round" }).stroke();
    context.restore();
  }

  /** @param {Placed[]} things */
  dots(things) {
    const { camera, context } = this;
    let colour = "";
    for (const { thing, x, y, z } of things) {
      const [across, down] = camera.project(x, y, z);
      const side = Math.max(2, thing.size[0] * camera.scale);
      if (colour !== this.colourOf(thing)) context.fillStyle = colour = this.colourOf(thing);
      context.fillRect(across - side / 2, down - side / 2, side, side);
    }
  }

  /** Draws a link as an arc, so that it stays visible between adjacent figures or along a row.
   * @param {Link} link @param {Map<string, Placed>} placed @param {Captions} captions */
  link(link, placed, captions) {
    const { camera, context } = this;
    const ends = [link.from, link.to].flatMap((id) => placed.get(id) ?? []);
    if (ends.length < 2) return;
    const [a, b] = ends.map(({ thing, x, y, z }) => camera.project(x, y, z + thing.size[2] * 0.88));
    const [x, y] = [b[0] - a[0], b[1] - a[1]];
    const least = link.arrow ? (2.2 * camera.scale) / (Math.hypot(x, y) || 1) : 0;
    const bulge = Math.max(0.22, least) * (x < 0 === camera.isPlan ? -1 : 1);
    /** @type {Point} */
    const bend = [a[0] + x / 2 - y * bulge, a[1] + y / 2 + x * bulge];
    const heading = Math.atan2(b[1] - bend[1], b[0] - bend[0]);
    /** @param {number} back @param {number} side @returns {Point} */
    const before = (back, side) => [
      b[0] - back * Math.cos(heading) - side * Math.sin(heading),
      b[1] - back * Math.sin(heading) + side * Math.cos(heading),
    ];
    const [colour, width] = [this.colourOf(link), clamp(camera.scale / 13, 1, 3.5)];
    const gap = ends[1].thing.size[0] * camera.scale * (camera.isPlan ? 0.55 : 0.3);
    context.beginPath();
    context.moveTo(...a);
    context.quadraticCurveTo(...bend, ...(link.arrow ? before(gap + width * 3, 0) : b));
    Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke();
    if (!link.arrow) return;
    const back = gap + width * 5;
    this.polygon([before(gap, 0), before(back, width * 2.4), before(back, -width * 2.4)], colour);
    for (let part = 0.1; part < 1; part += 0.05) {
      const along = (/** @type {number} */ axis) =>
        (1 - part) ** 2 * a[axis] + 2 * part * (1 - part) * bend[axis] + part ** 2 * b[axis];
      captions.targets.push({ box: { x: along(0), y: along(1), width: 18, height: 18 }, link });
    }
    captions.nameLink(link, [(a[0] + b[0]) / 4 + bend[0] / 2, (a[1] + b[1]) / 4 + bend[1] / 2]);
  }

  /** Marks the chosen figure. @param {Placed} placed */
  ring({ thing, x, y, z }) {
    const { camera, context } = this;
    const radius = Math.max(8, thing.size[0] * camera.scale * 0.75);
    // In three dimensions the figure hides the back of it.
    const [from, to] = camera.isPlan || radius === 8 ? [0, 7] : [-0.9, Math.PI + 0.9];
    context.beginPath();
    context.ellipse(...camera.project(x, y, z), radius, radius * camera.flat, 0, from, to);
    Object.assign(context, { strokeStyle: this.palette.ink, lineWidth: 2.5 }).stroke();
  }
}
