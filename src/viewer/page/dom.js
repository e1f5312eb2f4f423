// Elements and text. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

const SVG_TAGS = new Set(["svg", "path", "text"]);

/**
 * @param {string} name A tag, and classes after dots.
 * @param {Record<string, string | number>} attributes
 * @param {(Child | Child[])[]} children
 */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) assign(element, key, String(value));
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** The page's policy forbids the style attribute, but not the style property.
 * @param {Element} element @param {string} key @param {string} value */
function assign(element, key, value) {
  if (key === "style" && element instanceof HTMLElement) element.style.cssText = value;
  else element.setAttribute(key, value);
}

/** Updates the children to match these. Reuses elements, which keeps the focus and any selection.
 * @param {Element} parent @param {Node[]} wanted */
export function show(parent, wanted) {
  const present = [...parent.childNodes];
  present.slice(wanted.length).forEach((node) => node.remove());
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.append(node);
    else if (old.isEqualNode(node)) return;
    else if (old instanceof Element && node instanceof Element && old.tagName === node.tagName) {
      for (const key of old.getAttributeNames())
        if (!node.hasAttribute(key)) old.removeAttribute(key);
      for (const { name, value } of node.attributes) assign(old, name, value);
      show(old, [...node.childNodes]);
    } else old.replaceWith(node);
  });
}

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (part(id));

/** @param {string} id @param {string} text */
export const write = (id, text) => show(part(id), [document.createTextNode(text)]);

/** @param {string} text */
export const empty = (text) => h("p.empty", {}, text);

/** A term, which may break after its commas. @param {string} text */
export const code = (text, name = "code") =>
  h(
    name,
    {},
    text.split(/(?<=,)/).flatMap((piece, at) => [at > 0 && h("wbr", {}), piece]),
  );

/** @param {string} text @param {string} filter */
export const holds = (text, filter) => text.toLowerCase().includes(filter.toLowerCase());

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} value */
export function figure(value) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-3)) return value.toExponential(2);
  return size >= 1000 ? WHOLE.format(value) : String(Number(value.toPrecision(4)));
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} microseconds */
export function clock(microseconds) {
  if (microseconds === 0) return "0 s";
  if (microseconds < 1e5) return `${figure(microseconds / 1e3)} ms`;
  const seconds = Math.floor(microseconds / 1e6);
  if (seconds < 60) return `${(microseconds / 1e6).toFixed(1)} s`;
  const two = (/** @type {number} */ value) => String(value % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(seconds)}`;
}

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
