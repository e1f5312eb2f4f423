// A scrolling box that does not move what the user is reading or pointing at.

/** @import { Moment } from "./types.js" */
import { part, show, write } from "./dom.js";
import { clock } from "./numbers.js";

/** Within this many pixels of its end, a log follows the run. */
const NEAR_THE_END = 30;

export class Pane {
  /** What the box shows, such as a list or one agent. */
  page = "";
  /** @type {Map<string, number>} Where each page was left, unless that was at a log's end. */
  places = new Map();
  /** A log grows at its end. */
  isLog = false;
  isAtEnd = true;
  isPointedAt = false;
  /** @type {Moment} */
  shown = { round: 0, time: 0 };

  /** @param {string} id The box. The button that says it is held has the id `ID-held`.
   * @param {() => void} refresh */
  constructor(id, refresh) {
    const box = (this.box = part(id));
    this.badge = part(`${id}-held`);
    box.addEventListener("scroll", () => {
      this.isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - NEAR_THE_END;
    });
    for (const type of ["pointermove", "pointerdown"]) {
      box.addEventListener(type, ({ target }) => {
        const link = target instanceof Element && target.closest("[data-decision], [data-agent]");
        this.isPointedAt = Boolean(link);
      });
    }
    // The badge may appear under the pointer, which then has not left.
    for (const element of [box, this.badge]) {
      element.addEventListener("pointerleave", ({ relatedTarget }) => {
        if (relatedTarget !== this.badge) this.isPointedAt = false;
      });
    }
    this.badge.addEventListener("click", () => {
      this.isAtEnd = true;
      this.isPointedAt = false;
      refresh();
    });
  }

  /** @param {{page: string, isLog: boolean, now: Moment, isAsked: boolean}} what `isAsked` if the
   * user has just done something. @param {() => Node[]} content */
  show({ page, isLog, now, isAsked }, content) {
    const { box, badge } = this;
    const isNew = page !== this.page;
    if (isAsked || isNew) this.isPointedAt = false;
    const isBusy = this.isPointedAt || (isLog && !this.isAtEnd);
    badge.hidden = isAsked || isNew || !isBusy || now.round === this.shown.round;
    if (!badge.hidden) return write(badge.id, `Held at ${clock(this.shown.time)}. Catch up`);
    if (isNew) {
      if (this.isLog && this.isAtEnd) this.places.delete(this.page);
      else this.places.set(this.page, box.scrollTop);
      this.isAtEnd = !this.places.has(page);
    }
    const height = box.scrollHeight;
    Object.assign(this, { page, isLog, shown: now });
    const below = height - box.scrollTop;
    show(box, content());
    if (isLog && this.isAtEnd) {
      if (isNew || isAsked || box.scrollHeight !== height) box.scrollTop = box.scrollHeight;
    } else if (isNew) box.scrollTop = this.places.get(page) ?? 0;
    // Earlier rows are added above those in view.
    else if (isLog && box.scrollHeight !== height) box.scrollTop = box.scrollHeight - below;
  }
}
