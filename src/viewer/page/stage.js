// The canvas: its cameras, and the pointer and keys that move them.

/** @import { Placed, Scene } from "./scene.js" */
/** @import { Target } from "./captions.js" */
/** @import { Link, Point } from "./types.js" */
import { Camera } from "./camera.js";
import { part } from "./dom.js";
import { Picture } from "./picture.js";
import { COLOURS } from "./scene.js";

const PAINTS = [...COLOURS, "floor", "floor-other", "line", "ink", "soft", "card"];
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
  /** @type {Target[]} */
  targets = [];
  /** @type {Map<number, Point>} Where each finger, or the pressed mouse, is. */
  pointers = new Map();
  /** @type {[number, string | null]} The time and the chosen agent of the last frame. */
  drawn = [0, null];
  /** @type {Map<string, number>} */
  slots = new Map();
  /** The furthest that objects have extended, in height and up the plan. The view never shrinks. */
  reach = { height: 2, top: Infinity };

  /** @param {Scene} scene @param {(choice: {agent?: string, link?: Link}) => void} choose */
  constructor(scene, choose) {
    const { canvas } = this;
    this.scene = scene;
    let dragged = 0;
    new ResizeObserver(() => (this.isStale = true)).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => {
      if (!this.pointers.size) dragged = 0;
      this.pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      canvas.setPointerCapture(event.pointerId);
    });
    for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
      canvas.addEventListener(end, ({ pointerId }) => this.pointers.delete(pointerId));
    }
    canvas.addEventListener("pointermove", (event) => {
      if (this.pointers.has(event.pointerId)) dragged += this.follow(event);
      else canvas.style.cursor = this.choiceAt(event) ? "pointer" : "";
    });
    canvas.addEventListener("click", (event) => {
      if (this.isStale) this.draw(...this.drawn);
      const choice = dragged < 5 && this.choiceAt(event);
      if (choice) choose(choice);
    });
    for (const button of part("zoom").querySelectorAll("button")) {
      button.addEventListener("click", () => this.zoom(button.value));
    }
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
    addEventListener("keydown", (event) => this.press(event));
  }

  /** One pointer drags, and two pinch and pan. Returns the pixels moved.
   * @param {PointerEvent} event */
  follow({ pointerId, offsetX, offsetY, shiftKey }) {
    const { camera, canvas, pointers } = this;
    const [x, y] = pointers.get(pointerId) ?? [offsetX, offsetY];
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    pointers.set(pointerId, [offsetX, offsetY]);
    if (other) {
      const before = Math.hypot(x - other[0], y - other[1]);
      const after = Math.hypot(offsetX - other[0], offsetY - other[1]);
      camera.drag((offsetX - x) / 2, (offsetY - y) / 2, true);
      camera.magnify((after || 1) / (before || 1), [
        (offsetX + other[0] - canvas.clientWidth) / 2,
        (offsetY + other[1] - canvas.clientHeight) / 2,
      ]);
    } else camera.drag(offsetX - x, offsetY - y, shiftKey);
    this.isStale = true;
    return Math.hypot(offsetX - x, offsetY - y);
  }

  /** @param {string} key */
  zoom(key) {
    if (["+", "=", "-"].includes(key)) this.camera.magnify(key === "-" ? 0.8 : 1.25, [0, 0]);
    if (key === "0") this.camera.reset();
    this.isStale = true;
  }

  /** The figure, tag or arrow under the pointer. @param {MouseEvent} event */
  choiceAt(event) {
    const isHit = (/** @type {Target} */ { box }) =>
      Math.abs(event.offsetX - box.x) <= box.width / 2 &&
      Math.abs(event.offsetY - box.y) <= box.height / 2;
    const [figure, isOnIt] = this.figureAt(event);
    if (isOnIt) return { agent: figure };
    return this.targets.findLast(isHit) ?? (figure ? { agent: figure } : null);
  }

  /** @param {KeyboardEvent} event */
  press({ key, shiftKey, ctrlKey, metaKey, altKey, target }) {
    const isOwned = target instanceof Element && target.matches("input, select, aside *");
    if (isOwned || ctrlKey || metaKey || altKey || part("stage").hidden) return;
    if (key in ARROWS) this.camera.drag(...ARROWS[key], shiftKey);
    this.zoom(key);
  }

  /** The name of the figure nearest to the pointer, and whether the pointer is right on it.
   * @param {MouseEvent} event @returns {[string, boolean]} */
  figureAt({ offsetX, offsetY }) {
    let [found, least, isOnIt] = ["", Infinity, false];
    for (const { id, thing, x, y, z } of this.seen) {
      if (thing.shape !== "person") continue;
      const [across, down] = this.camera.project(x, y, z + thing.size[2] / 2);
      const reach = Math.max(thing.size[0], (thing.size[2] * this.camera.upright) / 2);
      const distance = Math.hypot(across - offsetX, down - offsetY);
      if (distance < Math.min(least, Math.max(8, reach * this.camera.scale)))
        [found, least, isOnIt] = [id, distance, distance < (thing.size[0] * this.camera.scale) / 2];
    }
    return [found, isOnIt];
  }

  /** @param {number} seconds @param {string | null} chosen */
  draw(seconds, chosen) {
    const { canvas, camera, scene, reach } = this;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const { clientWidth, clientHeight } = canvas;
    [canvas.width, canvas.height] = [clientWidth, clientHeight].map((it) => it * devicePixelRatio);
    context.scale(devicePixelRatio, devicePixelRatio);
    const [placed, { from, to }] = [scene.place(seconds, camera.isPlan), scene.extent()];
    for (const { thing, y, z } of placed.values()) {
      if (!thing.on_top_of) continue;
      reach.height = Math.max(reach.height, z + thing.size[2]);
      reach.top = Math.min(reach.top, y - thing.size[1]);
    }
    const top = camera.isPlan ? Math.min(from[1], reach.top) : from[1];
    camera.frame({ from: [from[0], top], to }, reach.height, clientWidth, clientHeight);
    const style = getComputedStyle(canvas);
    const paints = PAINTS.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
    const em = parseFloat(style.fontSize);
    const picture = new Picture(context, camera, Object.fromEntries(paints), em);
    Object.assign(this, picture.draw(scene, placed, seconds, chosen, this.slots));
    [this.isStale, this.drawn] = [false, [seconds, chosen]];
  }
}
