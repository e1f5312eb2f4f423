// The canvas: its cameras, the pointer and keys that move them, and the legend.

/** @import { Placed, Scene } from "./scene.js" */
import { Camera } from "./camera.js";
import { figure, h, part, show } from "./dom.js";
import { Picture } from "./picture.js";
import { COLOURS, colourName } from "./scene.js";

const PAINTS = [...COLOURS, "floor", "floor-other", "line", "ink", "soft", "card"];
const MOST_LEGEND_ENTRIES = 16;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [30, 0], ArrowRight: [-30, 0], ArrowUp: [0, 30], ArrowDown: [0, -30] };

export class Stage {
  canvas = /** @type {HTMLCanvasElement} */ (part("canvas"));
  plan = new Camera(true);
  solid = new Camera(false);
  camera = this.plan;
  isStale = true;
  /** @type {Placed[]} */
  seen = [];

  /** @param {Scene} scene @param {(agent: string) => void} choose */
  constructor(scene, choose) {
    const { canvas } = this;
    this.scene = scene;
    let dragged = 0;
    new ResizeObserver(() => (this.isStale = true)).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!event.buttons) return void (canvas.style.cursor = this.figureAt(event) ? "pointer" : "");
      dragged += Math.hypot(event.movementX, event.movementY);
      this.camera.drag(event.movementX, event.movementY, event.shiftKey);
      this.isStale = true;
    });
    canvas.addEventListener("click", (event) => {
      const id = dragged < 5 && this.figureAt(event);
      if (id) choose(id);
    });
    const zoom = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const [x, y] = [
        event.offsetX - canvas.clientWidth / 2,
        event.offsetY - canvas.clientHeight / 2,
      ];
      this.camera.magnify(Math.exp(-event.deltaY / 500), [x, y]);
      this.isStale = true;
    };
    canvas.addEventListener("wheel", zoom, { passive: false });
    canvas.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {KeyboardEvent} event */
  press({ key, shiftKey }) {
    if (key in ARROWS) this.camera.drag(...ARROWS[key], shiftKey);
    if (["+", "=", "-"].includes(key)) this.camera.magnify(key === "-" ? 0.8 : 1.25, [0, 0]);
    if (key === "0") this.camera.reset();
    this.isStale = true;
  }

  /** The name of the figure under the pointer. @param {MouseEvent} event */
  figureAt({ offsetX, offsetY }) {
    let [found, least] = ["", Infinity];
    for (const { id, thing, x, y, z } of this.seen) {
      if (thing.shape !== "person") continue;
      const [across, down] = this.camera.project(x, y, z + thing.size[2] / 2);
      const reach = Math.max(thing.size[0], (thing.size[2] * this.camera.upright) / 2);
      const distance = Math.hypot(across - offsetX, down - offsetY);
      if (distance < Math.min(least, Math.max(8, reach * this.camera.scale)))
        [found, least] = [id, distance];
    }
    return found;
  }

  /** @param {number} seconds @param {string | null} chosen */
  draw(seconds, chosen) {
    const { canvas, camera, scene } = this;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const { clientWidth, clientHeight } = canvas;
    [canvas.width, canvas.height] = [clientWidth, clientHeight].map((it) => it * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    camera.frame(scene.extent(), clientWidth, clientHeight);
    const [picture, style] = [new Picture(context, camera), getComputedStyle(canvas)];
    for (const name of PAINTS) picture.palette[name] = style.getPropertyValue(`--${name}`).trim();
    picture.em = parseFloat(style.fontSize);
    this.seen = picture.draw(scene, seconds, chosen);
    this.isStale = false;
  }

  /** Counts the figures by what they do, what they carry, and the links. */
  showLegend() {
    /** @type {Map<string, {sign: string, text: string, colour: string, count: number}>} */
    const entries = new Map();
    /** @param {string} sign @param {string} text @param {string} colour */
    const count = (sign, text, colour) => {
      const key = `${["person", "thing", "line"].indexOf(sign)} ${text} ${colour}`;
      const entry = entries.get(key) ?? { sign, text, colour, count: 0 };
      entries.set(key, entry);
      entry.count++;
    };
    for (const { shape, kind, activity, colour, carried_by } of this.scene.things.values()) {
      if (shape === "person") count("person", `${kind} ${activity ?? ""}`, colourName(colour));
      else if (carried_by) count("thing", `${kind} carried`, colourName(colour));
    }
    for (const { kind, colour } of this.scene.links.values())
      count("line", kind, colourName(colour));
    const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1)).slice(0, MOST_LEGEND_ENTRIES);
    const items = sorted.map(([, { sign, text, colour, count }]) => {
      const swatch = h(`i.${sign}`, { style: `--colour: var(--${colour})` });
      return h("li", {}, swatch, text.replaceAll("_", " "), h("small", {}, figure(count)));
    });
    show(part("legend"), items);
  }
}
