// A parallel projection. Looking straight down, it gives the plan.

/** @import { Point, Span } from "./types.js" */
import { clamp } from "./numbers.js";

const MARGIN = 18;
const MOST_PIXELS_PER_METRE = 110;

export class Camera {
  yaw = 0;
  pitch = 0;
  zoom = 1;
  pan = [0, 0];
  /** Pixels for a metre. */
  scale = 1;
  origin = [0, 0];
  cos = 1;
  sin = 0;
  /** The projected length of a metre that lies along the floor, away from the viewer. */
  flat = 1;
  /** The projected length of a vertical metre. */
  upright = 0;

  /** @param {boolean} isPlan */
  constructor(isPlan) {
    this.isPlan = isPlan;
    this.reset();
  }

  reset() {
    [this.yaw, this.pitch] = this.isPlan ? [0, Math.PI / 2] : [0.2, 0.78];
    [this.zoom, this.pan] = [1, [0, 0]];
  }

  /** Follows a drag of so many pixels. @param {number} x @param {number} y @param {boolean} pans */
  drag(x, y, pans) {
    if (pans || this.isPlan) this.pan = [this.pan[0] + x, this.pan[1] + y];
    else [this.yaw, this.pitch] = [this.yaw - x / 160, clamp(this.pitch + y / 200, 0.15, 1.45)];
  }

  /** @param {number} factor @param {Point} still Pixels from the middle that stay where they are. */
  magnify(factor, still) {
    const zoom = clamp(this.zoom * factor, 0.3, 200);
    this.pan = this.pan.map((pan, axis) => still[axis] + ((pan - still[axis]) * zoom) / this.zoom);
    this.zoom = zoom;
  }

  /** @param {Span} floor @param {number} headroom Metres above it that must be in view.
   * @param {number} width @param {number} height */
  frame({ from, to }, headroom, width, height) {
    [this.cos, this.sin] = [Math.cos(this.yaw), Math.sin(this.yaw)];
    [this.flat, this.upright] = [Math.sin(this.pitch), this.isPlan ? 0 : Math.cos(this.pitch)];
    const [cos, sin, x, y] = [this.cos, this.sin, to[0] - from[0], to[1] - from[1]].map(Math.abs);
    const across = x * cos + y * sin;
    const down = (x * sin + y * cos) * this.flat + headroom * this.upright;
    const fit = Math.min((width - 2 * MARGIN) / across, (height - 2 * MARGIN) / down);
    [this.scale, this.origin] = [clamp(fit || 1, 1e-6, MOST_PIXELS_PER_METRE) * this.zoom, [0, 0]];
    const middle = this.project(from[0] + x / 2, from[1] + y / 2, headroom / 2);
    this.origin = [width / 2 + this.pan[0] - middle[0], height / 2 + this.pan[1] - middle[1]];
  }

  /** Metres towards the eye, along the floor. @param {number} x @param {number} y */
  nearness(x, y) {
    return x * this.sin + y * this.cos;
  }

  /** @param {number} x @param {number} y @param {number} z @returns {Point} */
  project(x, y, z) {
    return [
      this.origin[0] + (x * this.cos - y * this.sin) * this.scale,
      this.origin[1] + (this.nearness(x, y) * this.flat - z * this.upright) * this.scale,
    ];
  }
}
