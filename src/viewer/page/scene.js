// The scene as the stream has built it, and where its things are at a given time.

/** @import { Colour, Link, Point, SceneUpdate, Space, Thing } from "./types.js" */

/** @typedef {{id: string, thing: Thing, x: number, y: number, z: number, ahead: Point[],
 *   carries: Placed[], isCovered: boolean}} Placed The centre of its base, and the points that it has yet to pass. */

const ROLES = ["neutral", "solid", "accent", "good", "bad"];
const GROUPS = 6;
export const COLOURS = [...ROLES, ...Array.from({ length: GROUPS }, (_, at) => `group${at}`)];

/** The name of the style sheet's variable for a colour. @param {Colour} colour */
export function colourName(colour) {
  if (typeof colour !== "string") return `group${colour.group % GROUPS}`;
  return ROLES.includes(colour) ? colour : "neutral";
}

/** The object's position, followed by its remaining waypoints.
 * @param {Thing} thing @param {number} seconds @returns {Point[]} */
function wayAt({ motion, position }, seconds) {
  if (!motion?.path.length) return [position];
  const { path, start, end } = motion;
  if (seconds >= end) return path.slice(-1);
  const legs = path.slice(1).map(([x, y], at) => Math.hypot(x - path[at][0], y - path[at][1]));
  let left = (legs.reduce((a, b) => a + b, 0) * Math.max(0, seconds - start)) / (end - start || 1);
  for (const [at, leg] of legs.entries()) {
    if (left < leg) {
      const [[x, y], [toX, toY]] = [path[at], path[at + 1]];
      return [[x + ((toX - x) * left) / leg, y + ((toY - y) * left) / leg], ...path.slice(at + 1)];
    }
    left -= leg;
  }
  return path.slice(-1);
}

/** @param {Link} link */
const linkKey = ({ from, to, kind, colour, arrow }) =>
  JSON.stringify([from, to, kind, colourName(colour), arrow]);

export class Scene {
  version = 0;
  /** @type {Space} */
  space = { rooms: [], walls: [] };
  /** @type {Map<string, Thing>} */
  things = new Map();
  /** @type {Map<string, Link>} */
  links = new Map();

  get isEmpty() {
    return !this.things.size && !this.space.rooms.length && !this.space.walls.length;
  }

  /** @param {SceneUpdate} update */
  apply({ version, fresh, changes }) {
    if (fresh) Object.assign(this, new Scene());
    this.version = version;
    for (const { space, put, remove, link, unlink } of changes) {
      if (space) this.space = space;
      if (put) this.things.set(put.id, put.object);
      if (remove !== undefined) this.things.delete(remove);
      if (link) this.links.set(linkKey(link), link);
      if (unlink) this.links.delete(linkKey(unlink));
    }
  }

  /** On the plan a tower is laid flat, so that all of it shows.
   * @param {number} seconds @param {boolean} isPlan */
  place(seconds, isPlan) {
    /** @type {Map<string, Placed>} */
    const placed = new Map();
    /** @type {Map<string, Placed[]>} What is carried by, or rests on, each thing. */
    const loads = new Map();
    /** @type {Placed[]} */
    const settled = [];
    for (const [id, thing] of this.things) {
      const ahead = wayAt(thing, seconds);
      const [x, y] = ahead.shift() ?? thing.position;
      const it = { id, thing, x, y, z: thing.elevation, ahead, carries: [], isCovered: false };
      const base = thing.carried_by ?? thing.on_top_of;
      placed.set(id, it);
      if (!base || !this.things.has(base)) settled.push(it);
      else if (!loads.get(base)?.push(it)) loads.set(base, [it]);
    }
    // The list grows during the loop, so stacks of any height are placed, and cycles never are.
    for (const base of settled) {
      const { id, thing, x, y, z, carries } = base;
      for (const load of loads.get(id) ?? []) {
        const [[width, depth, height], [across, deep]] = [thing.size, load.thing.size];
        if (load.thing.carried_by) {
          const [angle, reach] = [0.4 + 2.3 * carries.length, width / 2 + across * 0.35];
          [load.x, load.y] = [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
          load.z = z + height * 0.4;
          carries.push(load);
        } else {
          const shift = isPlan && (thing.on_top_of || thing.label) ? (depth + deep) / 2 : 0;
          [load.x, load.y, load.z] = [x, y - shift, z + height];
          base.isCovered = true;
        }
        settled.push(load);
      }
    }
    return placed;
  }

  /** The corners of the floor: the bounds of the rooms and walls, or else of the objects. */
  extent() {
    const points = [...this.space.rooms, ...this.space.walls].flatMap(({ from, to }) => [from, to]);
    for (const { position, size } of points.length ? [] : this.things.values()) {
      const [[x, y], reach] = [position, Math.max(size[0], size[1]) / 2 + 0.5];
      points.push([x - reach, y - reach], [x + reach, y + reach]);
    }
    /** @param {(a: number, b: number) => number} pick @returns {Point} */
    const corner = (pick) =>
      points.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1])], points[0] ?? [0, 0]);
    return { from: corner(Math.min), to: corner(Math.max) };
  }
}
