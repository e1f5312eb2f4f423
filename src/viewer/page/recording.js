// Answers the page's requests from a report's recording, as the server does from a live run.

/** @import { Answer, Moment, Order, Portrait, Question, Recording } from "./types.js" */
import { clamp, holds } from "./dom.js";
import { countUpTo } from "./history.js";

/** With no scene, the milliseconds from one event to the next. */
const BEAT = 250;

/** @param {Moment} moment */
const roundOf = (moment) => moment.round;

export class Replay {
  playing = false;
  speed = 1;
  asked = performance.now();
  /** The part of a beat that has passed. */
  beats = 0;

  /** @param {Recording} recording */
  constructor(recording) {
    const { first, last, scenes, agents, news } = recording;
    this.recording = recording;
    this.decisions = new Map(recording.decisions);
    /** @type {Moment[]} The moments for which the recording has data. */
    this.stops = [first, ...scenes, ...agents, ...news.events, last]
      .map(({ round, time }) => ({ round, time: Math.min(time, last.time) }))
      .sort((a, b) => a.round - b.round || a.time - b.time);
    // Start playing if there is a scene. A chart alone is easier to read when paused.
    this.playing = scenes.length > 0 && !matchMedia("(prefers-reduced-motion)").matches;
    this.now = scenes.length ? first : last;
  }

  /** @param {Order} order */
  obey({ play, speed, step, round, time }) {
    const { first, last } = this.recording;
    this.speed = speed ?? this.speed;
    this.playing = play ?? (this.playing && speed !== undefined);
    if (time !== undefined) this.goToTime(time);
    if (round !== undefined) this.goToRound(clamp(round, first.round, last.round));
    if (step) {
      const at = countUpTo(this.stops, roundOf, this.now.round - (step < 0 ? 1 : 0));
      this.now = step < 0 ? (this.stops[at - 1] ?? first) : (this.stops[at] ?? last);
    }
  }

  /** @param {number} time */
  goToTime(time) {
    const { first, last } = this.recording;
    const { round } = this.stops[countUpTo(this.stops, (stop) => stop.time, time) - 1] ?? first;
    this.now = time >= last.time ? last : { round, time };
  }

  /** @param {number} round */
  goToRound(round) {
    this.now = { round, time: this.stops[countUpTo(this.stops, roundOf, round) - 1].time };
  }

  /** @param {number} milliseconds */
  play(milliseconds) {
    const { scenes, news, last } = this.recording;
    if (scenes.length) return this.goToTime(this.now.time + milliseconds * 1e3);
    this.beats += milliseconds / BEAT;
    if (this.beats < 1) return;
    const next = countUpTo(news.events, roundOf, this.now.round) + Math.floor(this.beats) - 1;
    this.goToRound((news.events[next] ?? last).round);
    this.beats %= 1;
  }

  /** @param {Question} question @returns {Answer} */
  ask(question) {
    const { title, first, last, scenes, agents, news, verdict, metrics } = this.recording;
    if (this.playing) this.play((performance.now() - this.asked) * this.speed);
    this.asked = performance.now();
    question.orders.forEach((order) => this.obey(order));
    const { now } = this;
    const isOver = now.round >= last.round && (now.time >= last.time || !scenes.length);
    this.playing &&= !isOver;
    // A scene's version is the number of samples in it.
    const version = countUpTo(scenes, roundOf, now.round);
    const fresh = version < question.scene;
    const changes = scenes
      .slice(fresh ? 0 : question.scene, version)
      .flatMap(({ it }) => it.changes);
    const sampled = agents.slice(0, countUpTo(agents, roundOf, now.round));
    /** @type {Map<string, Portrait | null>} */
    const portraits = new Map(sampled.flatMap(({ it }) => it.changes));
    const agent = portraits.get(question.agent ?? "");
    const summaries = [...portraits.values()].flatMap((portrait) => portrait?.summary ?? []);
    const sample = news.samples[countUpTo(news.samples, roundOf, now.round) - 1];
    const isKnown = question.known.events > 0 || question.known.samples > 0;
    return {
      ...{ title, now, first, last, playing: this.playing, speed: this.speed },
      verdict: isOver ? verdict : null,
      last_words: isOver ? this.recording.last_words : [],
      scene: { version, fresh, changes },
      news: isKnown ? { known: news.known, events: [], samples: [] } : news,
      metrics: isOver ? metrics : (sample?.values ?? {}),
      population: sampled.at(-1)?.it.population ?? 0,
      roster: summaries.filter(({ name }) => holds(name, question.roster ?? "")),
      agent: agent ? { ...agent, round: sampled.at(-1)?.round } : null,
      decision: this.decisions.get(question.decision ?? -1) ?? null,
    };
  }
}
