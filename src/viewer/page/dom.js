// Elements and text. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} name A tag, and classes after dots.
 * @param {Record<string, string | number>} attributes
 * @param {(Child | Child[])[]} children
 */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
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

/** A remark on what is not shown. @param {string} text */
export const notice = (text) => h("p.notice", {}, text);

/** A button that lengthens a part of the page.
 * @param {"panel" | "chart" | "plots"} where @param {string} text */
export const more = (where, text) => h("button.link.more", { "data-more": where }, text);

/** A term, which may break after its commas. @param {string} text */
export const code = (text, name = "code") =>
  h(
    name,
    {},
    text.split(/(?<=,)/).flatMap((piece, at) => [at > 0 && h("wbr", {}), piece]),
  );

/** Whether the text contains the filter, ignoring case. A number that ends the filter must end in
 * the text too, so `waiter1` does not find `waiter10`. The server has the same rule.
 * @param {string} text @param {string} filter */
export function holds(text, filter) {
  const [all, wanted] = [text.toLowerCase(), filter.toLowerCase()];
  for (let at = all.indexOf(wanted); at >= 0; at = all.indexOf(wanted, at + 1)) {
    const end = at + wanted.length;
    if (!wanted || !/\d\d/.test(all.slice(end - 1, end + 1))) return true;
  }
  return false;
}
