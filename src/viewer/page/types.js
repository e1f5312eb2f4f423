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
 * @typedef {"message" | "print" | "decision" | "warning"} Kind
 * @typedef {Moment & {id: number, kind: Kind, from: string, to: string | null, text: string,
 *   audience?: number, blocked?: string[]}} Happening
 * @typedef {Moment & {id: number, count: number | null, first_round: number}} Evicted
 * @typedef {{kind: "warning" | "error" | "report", text: string}} LastWord
 * @typedef {Moment & {values: Record<string, number>}} Sample
 * @typedef {{edition: number, events: number, samples: number}} Known
 * @typedef {{known: Known, events: Happening[], evicted: (Evicted | null)[], samples: Sample[],
 *   first_sample: number, resolution: number}} News
 * @typedef {{name: string, status: string, beliefs: number, intentions: number}} Summary
 * @typedef {{goal: string, step: string | null, place: string | null, source_line: string | null,
 *   values: [string, string][]}} Frame
 * @typedef {{id: number, status: string, frames: Frame[], hidden: number}} Intention
 * @typedef {{number: number, summary: Summary, beliefs: string[], belief_matches: number,
 *   intentions: Intention[]}} Portrait
 * @typedef {{allocation: number, view: number}} Choice
 * @typedef {{name: string, weight: number, utilities: number[][], welfare: string[],
 *   winner: number, minimised?: boolean}} Auction
 * @typedef {{auctioneer: string, decision: number, function: string, allocations: string[],
 *   voters: {name: string, weight: number, silent: boolean}[], views: Auction[], winner: Choice,
 *   runner_up: Choice | null, margin: string | null, ties: number[],
 *   alternatives: [string, Choice][], margin_in_view: string | null, ties_in_view: number[],
 *   weighted: string[], runner_up_weighted: string | null, search?: Search}} Decision
 * @typedef {{space: string, proven: boolean, alternatives: {function: string, allocation: string,
 *   view: number, same: boolean, proven: boolean}[]}} Search
 */

/**
 * @typedef {{play?: boolean, speed?: number, step?: number, round?: number, time?: number}} Order
 * @typedef {{orders: Order[], scene: number, known: Known, roster: string | null,
 *   agent: string | null, filter: string, decision: number | null}} Question
 * @typedef {{title: string, now: Moment, first: Moment, last: Moment, playing: boolean,
 *   speed: number, verdict: string | null, last_words: LastWord[], scene: SceneUpdate, news: News,
 *   metrics: Record<string, number>, population: number, roster: Summary[],
 *   roster_matches: number, position: number, agent: Portrait | null, decision: Decision | null,
 *   report?: Kept}} Answer
 */

/**
 * What a report has of a moment. `scene`, `agents` and `metrics` are set if they are from an
 * earlier one.
 * @typedef {{scene: Moment | null, agents: Moment | null, metrics: Moment | null,
 *   knows_round: boolean, agents_kept: number, beliefs_kept: number}} Kept
 */

/** @template T @typedef {(Moment & {until: Moment, it: T | null})[]} Track */

/**
 * The tracks are the scenes, the agents, and the pool of values that the agents point into.
 * @typedef {{title: string, first: Moment, last: Moment, position: number, round_length: number,
 *   verdict: string, news: News, tracks: [Track<{changes: Change[]}>,
 *   Track<{population: number, changes: [string, number | null][]}>, any[]],
 *   last_words: LastWord[], metrics: Record<string, number>, decisions: [number, Decision][]}} Recording
 */

export {};
