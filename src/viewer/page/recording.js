// Answers the page's requests from a report's recording, as the server does from a live run.
//
// Rounds here are positions: an ending by an alarm counts as one round after the last.

/** @import { Answer, Moment, Order, Portrait, Question, Recording, Track } from "./types.js" */
import { holds } from "./dom.js";
import { countWhile } from "./history.js";

/** With no scene, the milliseconds from one event to the next. */
const BEAT = 250;

/** How many of the moments, which are in order, have come by `now`.
 * @param {Moment[]} moments @param {Moment} now */
const countUpTo = (moments, now) =>
  countWhile(moments, ({ round, time }) => round <= now.round && time <= now.time);

/** The last sample up to `now`, unless it is still true then.
 * @param {Track<unknown>} track @param {Moment} now @returns {Moment | null} */
function outdated(track, now) {
  const count = countUpTo(track, now);
  const { until } = track[count - 1];
  const isUnbroken = track[count]?.round === until.round + 1;
  return isUnbroken || (now.round <= until.round && now.time <= until.time) ? null : until;
}

export class Replay {
  playing = false;
  speed = 1;
  asked = performance.now();
  /** The part of a beat that has passed. */
  beats = 0;

  /** @param {Recording} recording */
  constructor(recording) {
    const { first, last, tracks, news, position, round_length } = recording;
    this.recording = recording;
    this.scenes = tracks[0];
    this.agents = tracks[1];
    this.pool = tracks[2];
    this.decisions = new Map(recording.decisions);
    this.hasScene = this.scenes.some(({ it }) => it);
    this.end = { round: position, time: last.time };
    // An event has the time at which its round began, and a sample the time at which it ended.
    const events = news.events.map(({ round, time }) => ({ round, time: time + round_length }));
    /** @type {Moment[]} The moments for which the recording has data. */
    this.stops = [first, ...this.scenes, ...this.agents, ...news.samples, ...events, this.end]
      .map(({ round, time }) => ({ round, time: Math.min(time, last.time) }))
      .sort((a, b) => a.round - b.round || a.time - b.time);
    // Start playing if there is a scene. A chart alone is easier to read when paused.
    this.playing = this.hasScene && !matchMedia("(prefers-reduced-motion)").matches;
    this.now = this.hasScene ? first : this.end;
  }

  /** @param {Order} order */
  obey({ play, speed, step, round, time }) {
    this.speed = speed ?? this.speed;
    this.playing = play ?? (this.playing && speed !== undefined);
    if (time !== undefined) this.goToTime(time);
    if (step) this.goToRound(this.now.round + step);
    if (round !== undefined && round >= this.recording.last.round) this.now = this.end;
    else if (round !== undefined) this.goToRound(round);
  }

  /** @param {number} time */
  goToTime(time) {
    const stop = this.stops[countWhile(this.stops, (it) => it.time <= time) - 1] ?? this.stops[0];
    this.now = time >= this.end.time ? this.end : { round: stop.round, time };
  }

  /** If that round was not kept, goes on to the next that was. @param {number} round */
  goToRound(round) {
    const { stops } = this;
    const before = stops[countWhile(stops, (it) => it.round <= round) - 1] ?? stops[0];
    const wanted = round < this.now.round ? before.round : round;
    this.now = stops[countWhile(stops, (it) => it.round < wanted)] ?? this.end;
  }

  /** @param {number} milliseconds */
  play(milliseconds) {
    if (this.hasScene) return this.goToTime(Math.round(this.now.time + milliseconds * 1e3));
    this.beats += milliseconds / BEAT;
    if (this.beats < 1) return;
    const { events } = this.recording.news;
    const past = countWhile(events, ({ round }) => round <= this.now.round);
    this.goToRound(events[past + Math.floor(this.beats) - 1]?.round ?? Infinity);
    this.beats %= 1;
  }

  /** @param {number} at A position in the pool. @returns {any} */
  unpack(at) {
    const value = this.pool[at];
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((member) => this.unpack(member));
    return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, this.unpack(it)]));
  }

  /** @param {Question} question */
  agentsNow({ roster: part, agent: name, filter }) {
    /** @type {Map<string, number>} */
    const places = new Map();
    let population = 0;
    for (const { it } of this.agents.slice(0, countUpTo(this.agents, this.now))) {
      population = it?.population ?? population;
      for (const [name, at] of it?.changes ?? []) {
        if (at === null) places.delete(name);
        else places.set(name, at);
      }
    }
    const listed = [...places].filter(([name]) => part !== null && holds(name, part));
    const roster = listed.map(([, at]) => this.unpack(this.pool[at].summary));
    const at = places.get(name ?? "");
    /** @type {Portrait | null} */
    const agent = at === undefined ? null : this.unpack(at);
    const beliefs_kept = agent?.beliefs.length ?? 0;
    if (agent) {
      agent.beliefs = agent.beliefs.filter((it) => holds(it, filter));
      agent.belief_matches = agent.beliefs.length;
    }
    return { population, roster, agent, kept: { agents_kept: places.size, beliefs_kept } };
  }

  /** @param {Question} question @returns {Answer} */
  ask(question) {
    const { title, first, last, news, verdict, metrics } = this.recording;
    if (this.playing) this.play((performance.now() - this.asked) * this.speed);
    this.asked = performance.now();
    question.orders.forEach((order) => this.obey(order));
    const { now, scenes, agents, end } = this;
    const isOver = now.round >= end.round && now.time >= end.time;
    this.playing &&= !isOver;
    // A scene's version is the number of samples in it.
    const version = countUpTo(scenes, now);
    const fresh = version < question.scene;
    const changes = scenes
      .slice(fresh ? 0 : question.scene, version)
      .flatMap(({ it }) => it?.changes ?? []);
    const sample = news.samples[countUpTo(news.samples, now) - 1];
    const isCurrent = isOver || (sample?.round === now.round && sample.time === now.time);
    const { kept, ...found } = this.agentsNow(question);
    const isKnown = question.known.events > 0 || question.known.samples > 0;
    // With no sample of this moment, more rounds may have passed than the last stop tells.
    const resting = agents[countUpTo(agents, now) - 1];
    const isStop = this.stops[countUpTo(this.stops, now) - 1]?.time === now.time;
    const stale = outdated(agents, now);
    return {
      ...{ title, first, last, playing: this.playing, speed: this.speed, ...found },
      now: { round: Math.min(now.round, last.round), time: now.time },
      position: now.round,
      verdict: isOver ? verdict : null,
      last_words: isOver ? this.recording.last_words : [],
      scene: { version, fresh, changes },
      news: isKnown ? { ...news, events: [], samples: [], first_sample: Infinity } : news,
      metrics: isOver ? metrics : (sample?.values ?? {}),
      roster_matches: found.roster.length,
      decision: this.decisions.get(question.decision ?? -1) ?? null,
      report: {
        ...{ ...kept, scene: outdated(scenes, now), agents: stale },
        metrics: isCurrent ? null : (sample ?? first),
        knows_round: isStop || (!stale && resting.until.round === now.round),
      },
    };
  }
}
