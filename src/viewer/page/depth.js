// The order in which to paint solids, so that near ones cover far ones from any side.

/** @import { Camera } from "./camera.js" */

/** @typedef {{low: number[], high: number[]}} Bounds Along x, y and z, in metres. */
/** @typedef {{order: number, draw: () => void, bounds?: Bounds}} Stroke */

/** With more solids, their rough order has to do. */
const MOST_SOLIDS = 1500;
/** Solids that overlap by fewer metres only touch. */
const SLACK = 0.01;

/** @param {number[][]} points On the plan. @param {number} z @param {number} height
 * @returns {Bounds} */
export function boundsOf(points, z, height) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [low, high] = [Math.min, Math.max].map((pick) => [pick(...xs), pick(...ys)]);
  return { low: [...low, z], high: [...high, z + height] };
}

/** Whether `a` is behind (-1) or in front of (1) `b`, or beside it (0). `null` if they intersect.
 * @param {Bounds} a @param {Bounds} b @param {number[]} towardsViewer */
function compare(a, b, towardsViewer) {
  let [isBehind, isInFront] = [false, false];
  for (let axis = 0; axis < 3; axis++) {
    const [isBelow, isAbove] = [a.high[axis] - b.low[axis], b.high[axis] - a.low[axis]].map(
      (overlap) => overlap < SLACK,
    );
    if (isBelow === isAbove) continue;
    if (isBelow === towardsViewer[axis] > 0) isBehind = true;
    else isInFront = true;
  }
  return isBehind || isInFront ? Number(isInFront) - Number(isBehind) : null;
}

/** Sorts by `order`, and then moves each solid after those that it covers.
 * @param {Stroke[]} strokes @param {Camera} camera */
export function backToFront(strokes, camera) {
  strokes.sort((a, b) => a.order - b.order);
  if (camera.isPlan || strokes.length > MOST_SOLIDS) return strokes;
  const solids = strokes.flatMap(({ bounds }, at) => {
    if (!bounds) return [];
    const { low, high } = bounds;
    const corners = [low, high].flatMap(([x]) => [low, high].map(([, y]) => [x, y]));
    const pixels = corners.flatMap(([x, y]) =>
      [low, high].map((it) => camera.project(x, y, it[2])),
    );
    return { at, bounds, screen: boundsOf(pixels, 0, 0) };
  });
  solids.sort((a, b) => a.screen.low[0] - b.screen.low[0]);
  /** @type {number[][]} For each stroke, those that it covers. */
  const covered = strokes.map(() => []);
  for (const [index, a] of solids.entries()) {
    for (let next = index + 1; solids[next]?.screen.low[0] < a.screen.high[0]; next++) {
      const b = solids[next];
      if (a.screen.high[1] <= b.screen.low[1] || b.screen.high[1] <= a.screen.low[1]) continue;
      const side = compare(a.bounds, b.bounds, [camera.sin, camera.cos, 1]) ?? a.at - b.at;
      if (side) covered[side > 0 ? a.at : b.at].push(side > 0 ? b.at : a.at);
    }
  }
  const [sorted, visited] = [/** @type {Stroke[]} */ ([]), new Set()];
  const visit = (/** @type {number} */ at) => {
    if (visited.has(at)) return;
    visited.add(at);
    covered[at].forEach(visit);
    sorted.push(strokes[at]);
  };
  strokes.forEach((_, at) => visit(at));
  return sorted;
}
