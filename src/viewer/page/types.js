// The shapes of protocol.rs and of the scene stream. Times are microseconds, but seconds in a scene.

/**
 * @typedef {[number, number]} Point
 * @typedef {string | {group: number}} Colour
 * @typedef {{from: Point, to: Point}} Span
 * @typedef {{rooms: (Span & {name: string})[], walls: Span[]}} Space
 * @typedef {{from: string, to: string, kind: string, colour: Colour, arrow: boolean}} Link
 * @typedef {object} Thing
 * @property {string} kind
 * @property {string} shape
 * @property {[number, number, number]} size
 * @property {Point} position
 * @property {number} elevation
 * @property {Colour} colour
 * @property {{path: Point[], start: number, end: number}} [motion]
 * @property {string} [label]
 * @property {string} [activity]
 * @property {string} [carried_by]
 * @property {string} [on_top_of]
 * @property {{text: string, time: number}} [speech]
 * @typedef {{space?: Space, put?: {id: string, object: Thing}, remove?: string, link?: Link,
 *   unlink?: Link}} Change
 * @typedef {{version: number, fresh: boolean, changes: Change[]}} SceneUpdate
 */

/**
 * @typedef {{round: number, time: number}} Moment
 * @typedef {Moment & {id: number, kind: "message" | "print" | "decision" | "warning",
 *   from: string, to: string | null, text: string}} Happening
 * @typedef {{kind: "warning" | "error" | "report", text: string}} LastWord
 * @typedef {Moment & {values: Record<string, number>}} Sample
 * @typedef {{edition: number, events: number, samples: number}} Known
 * @typedef {{known: Known, events: Happening[], samples: Sample[]}} News
 * @typedef {{name: string, status: string, beliefs: number, intentions: number}} Summary
 * @typedef {{goal: string, step: string | null, place: string | null, source_line: string | null,
 *   values: [string, string][]}} Frame
 * @typedef {{id: number, status: string, frames: Frame[], hidden: number}} Intention
 * @typedef {{summary: Summary, beliefs: string[], intentions: Intention[], round?: number}} Portrait
 * @typedef {{allocation: number, view: number}} Choice
 * @typedef {{name: string, weight: number, utilities: number[][], welfare: string[],
 *   winner: number}} Auction
 * @typedef {{auctioneer: string, decision: number, function: string, allocations: string[],
 *   voters: {name: string, weight: number, silent: boolean}[], views: Auction[], winner: Choice,
 *   runner_up: Choice | null, margin: string | null, ties: number[],
 *   alternatives: [string, Choice][]}} Decision
 */

/**
 * @typedef {{play?: boolean, speed?: number, step?: number, round?: number, time?: number}} Order
 * @typedef {{orders: Order[], scene: number, known: Known, roster: string | null,
 *   agent: string | null, filter: string, decision: number | null}} Question
 * @typedef {{title: string, now: Moment, first: Moment, last: Moment, playing: boolean,
 *   speed: number, verdict: string | null, last_words: LastWord[], scene: SceneUpdate, news: News,
 *   metrics: Record<string, number>, population: number, roster: Summary[],
 *   agent: Portrait | null, decision: Decision | null}} Answer
 * @typedef {{title: string, first: Moment, last: Moment, verdict: string, news: News,
 *   scenes: (Moment & {it: {changes: Change[]}})[],
 *   agents: (Moment & {it: {population: number, changes: [string, Portrait | null][]}})[],
 *   last_words: LastWord[], metrics: Record<string, number>, decisions: [number, Decision][]}} Recording
 */

export {};
