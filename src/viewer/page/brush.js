// The solids of a scene, on a canvas.

/** @import { Colour, Point } from "./types.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Placed } from "./scene.js" */
import { colourName } from "./scene.js";

const TURN = 2 * Math.PI;

/** @param {string} colour As `#rrggbb`. */
const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

/** @param {string} colour @param {number} light From -1 for black to 1 for white. */
function shade(colour, light) {
  const mixed = (/** @type {number} */ it) => it + (light < 0 ? it : 255 - it) * light;
  return `rgb(${channels(colour).map(mixed).map(Math.round)})`;
}

/** Black or white, whichever reads better on the colour. @param {string} colour */
export function inkOn(colour) {
  const [red, green, blue] = channels(colour);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#14171c" : "#ffffff";
}

/** @param {number} x @param {number} y @param {number} width @param {number} depth
 * @returns {Point[]} Clockwise on the plan. */
export function rectangle(x, y, width, depth) {
  const [left, right, top, bottom] = [x - width / 2, x + width / 2, y - depth / 2, y + depth / 2];
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

export class Brush {
  /** @param {CanvasRenderingContext2D} context @param {Camera} camera
   * @param {Record<string, string>} palette @param {number} em The size of text in pixels. */
  constructor(context, camera, palette, em) {
    this.context = context;
    this.camera = camera;
    this.palette = palette;
    this.em = em;
  }

  /** @param {{colour: Colour}} coloured */
  colourOf({ colour }) {
    return this.palette[colourName(colour)];
  }

  /** @param {number} size */
  setFont(size, weight = 600) {
    this.context.font = `${weight} ${size}px system-ui, sans-serif`;
  }

  /** Fills the path. An outline in the same colour hides the seams between adjacent shapes.
   * @param {string} fill @param {string} edge */
  finish(fill, edge = fill) {
    Object.assign(this.context, { fillStyle: fill, strokeStyle: edge, lineWidth: 1 });
    this.context.fill();
    this.context.stroke();
  }

  /** @param {Point[]} pixels @param {string} fill @param {string} [edge] */
  polygon(pixels, fill, edge) {
    this.context.beginPath();
    for (const [x, y] of pixels) this.context.lineTo(x, y);
    this.context.closePath();
    this.finish(fill, edge);
  }

  /** @param {Point[]} outline @param {number} z @param {string} fill @param {string} [edge] */
  flat(outline, z, fill, edge) {
    this.polygon(
      outline.map(([x, y]) => this.camera.project(x, y, z)),
      fill,
      edge,
    );
  }

  /** @param {Point} centre @param {number} across @param {number} down
   * @param {string} fill @param {string} [edge] */
  oval([x, y], across, down, fill, edge) {
    this.context.beginPath();
    this.context.ellipse(x, y, Math.abs(across), Math.abs(down), 0, 0, TURN);
    this.finish(fill, edge);
  }

  /** @param {Point[]} outline @param {number} z @param {number} height @param {string} colour
   * @param {boolean} isEdged @param {(number | false)[]} hidden Sides that are left out. */
  prism(outline, z, height, colour, isEdged, hidden = []) {
    const { camera } = this;
    const edge = isEdged ? shade(colour, -0.35) : undefined;
    for (const [at, from] of camera.isPlan ? [] : outline.entries()) {
      const to = outline[(at + 1) % outline.length];
      const [a, b] = [camera.project(...from, z), camera.project(...to, z)];
      if (b[0] >= a[0] || hidden.includes(at)) continue;
      const side = [a, b, camera.project(...to, z + height), camera.project(...from, z + height)];
      const slant = Math.atan2((a[1] - b[1]) / camera.flat, a[0] - b[0]);
      this.polygon(side, shade(colour, -0.16 - 0.12 * Math.abs(Math.sin(slant))), edge);
    }
    this.flat(outline, z + height, colour, edge);
  }

  /** The side of an upright round solid.
   * @param {Point} foot @param {number} below @param {Point} top @param {number} above
   * @param {number} cap How round the top is, from 0 to 1. @param {string} fill @param {string} edge */
  trunk(foot, below, top, above, cap, fill, edge) {
    this.context.beginPath();
    this.context.ellipse(...foot, below, below * this.camera.flat, 0, 0, Math.PI);
    this.context.ellipse(...top, above, above * cap, 0, Math.PI, TURN);
    this.context.closePath();
    this.finish(fill, edge);
  }

  /** Where to write on a thing: its top, or the side that shows most.
   * @param {Placed} placed
   * @returns {{centre: Point, width: number, height: number, slope: number}} */
  faceOf({ thing, x, y, z, isCovered }) {
    const { camera } = this;
    const { cos, sin, flat, upright, scale } = camera;
    const [width, depth, height] = thing.size;
    const isTopHidden = isCovered || thing.on_top_of || thing.carried_by || height > 1.5 * depth;
    if (thing.shape !== "box" || camera.isPlan || !isTopHidden) {
      const part = { person: 0.3, sphere: 0.5 }[thing.shape] ?? 1;
      const centre = camera.project(x, y, z + height * part);
      const isBox = thing.shape === "box";
      const slope = isBox && Math.abs(sin) < 0.5 ? (sin / cos) * flat : 0;
      return {
        centre,
        width: width * scale * 0.9,
        height: depth * scale * (isBox ? flat : 0.8),
        slope,
      };
    }
    // Near the top, since people and other things stand in front.
    const level = z + Math.max(height / 2, height - 0.45);
    const isFront = Math.abs(width * cos) > Math.abs(depth * sin);
    return {
      centre: isFront
        ? camera.project(x, y + (Math.sign(cos) * depth) / 2, level)
        : camera.project(x + (Math.sign(sin) * width) / 2, y, level),
      width: Math.abs(isFront ? width * cos : depth * sin) * scale,
      height: height * upright * scale,
      slope: (isFront ? sin / cos : -cos / sin) * flat,
    };
  }

  /** @param {Placed} placed @param {string} colour */
  solid({ thing, x, y, z }, colour) {
    const { camera } = this;
    const [width, depth, height] = thing.size;
    const [radius, edge] = [Math.abs(width / 2) * camera.scale, shade(colour, -0.35)];
    const at = (/** @type {number} */ part) => camera.project(x, y, z + height * part);
    if (thing.shape === "sphere") {
      const [across, down] = at(0.5);
      this.oval([across, down], radius, radius, colour, edge);
      this.oval(
        [across - radius / 3, down - radius / 3],
        radius / 4,
        radius / 4,
        shade(colour, 0.55),
      );
    } else if (thing.shape === "cylinder") {
      if (!camera.isPlan)
        this.trunk(at(0), radius, at(1), radius, camera.flat, shade(colour, -0.2), edge);
      this.oval(at(1), radius, radius * camera.flat, colour, edge);
    } else if (thing.shape === "person" && camera.isPlan) {
      this.oval(at(0), radius + 2, radius + 2, this.palette.card, "#0003");
      this.oval(at(0), radius, radius, colour, edge);
    } else if (thing.shape === "person") {
      const [[across, crown], head] = [at(1), radius * 0.62];
      const shoulders = Math.min(crown + head * 1.6 + radius * 0.7, at(0)[1]);
      this.oval(at(0), radius * 1.15, radius * 1.15 * camera.flat, "#0002", "#0000");
      this.trunk(at(0), radius * 0.7, [across, shoulders], radius, 0.8, colour, edge);
      this.oval([across, crown + head], head, head, shade(colour, 0.3), edge);
    } else if (thing.shape === "tile") {
      this.flat(rectangle(x, y, width, depth), z, `${colour}55`, colour);
    } else this.prism(rectangle(x, y, width, depth), z, height, colour, true);
  }
}
