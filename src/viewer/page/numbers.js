// Numbers and times as text.

/** Beyond this many extra digits, values differ only by rounding errors. */
const MOST_EXTRA_DIGITS = 8;

/** @type {Intl.NumberFormat[]} By the number of significant digits. */
const formats = [];

/** Four significant digits, or two decimals if that is more.
 * @param {number} value @param {number} extra Further digits. @returns {string} */
export function figure(value, extra = 0) {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size >= 1e15 || size < 1e-4) return value.toExponential(3 + extra).replace(/\.?0*e\+?/, "e");
  const digits = Math.min(17, Math.max(4, Math.floor(Math.log10(size)) + 3) + extra);
  // Rounding must not turn a fraction into a whole number, as with a probability of 0.99996.
  const looksWhole = !Number.isInteger(value) && Number.isInteger(+value.toPrecision(digits));
  if (looksWhole && extra < MOST_EXTRA_DIGITS) return figure(value, extra + 1);
  formats[digits] ??= new Intl.NumberFormat("en", { maximumSignificantDigits: digits });
  return formats[digits].format(value);
}

/** A format with the fewest digits at which different values among these read differently.
 * @template T @param {T[]} values @param {(value: T, extra: number) => string} format
 * @returns {(value: T) => string} */
export function distinguishing(values, format) {
  const own = [...new Set(values)];
  const count = (/** @type {number} */ extra) => new Set(own.map((it) => format(it, extra))).size;
  const wanted = count(MOST_EXTRA_DIGITS);
  let extra = 0;
  while (count(extra) < wanted) extra++;
  return (value) => format(value, extra);
}

/** A welfare is text, since its exponent can be beyond the range of a number.
 * @param {string} text @returns {[number, number]} Its digits and its power of ten. */
function split(text) {
  const [digits, power = 0] = text.split("e").map(Number);
  return [digits, power];
}

/** @param {string} text @param {number} extra */
export function score(text, extra = 0) {
  const [digits, power] = split(text);
  return Math.abs(power) < 300 ? figure(Number(text), extra) : `${figure(digits, extra)}e${power}`;
}

/** Numbers in the same proportions as these scores. @param {string[]} texts */
export function proportions(texts) {
  const parts = texts.map(split);
  const unit = Math.max(...parts.flatMap(([digits, power]) => (digits ? power : [])));
  return parts.map(([digits, power]) => digits && digits * 10 ** (power - unit));
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Like any clock, it rounds down. @param {number} microseconds */
export function clock(microseconds) {
  if (microseconds === 0) return "0 s";
  if (microseconds < 1e6) return `${microseconds / 1e3} ms`;
  const seconds = Math.floor(microseconds / 1e6);
  if (seconds < 60) return `${(Math.floor(microseconds / 1e5) / 10).toFixed(1)} s`;
  const two = (/** @type {number} */ value) => String(value % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(seconds)}`;
}

/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
