//! Plays a session at a pace that a person can follow, and answers the page's requests.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use super::agent_view::{AgentDetail, roster};
use super::event_log::EventLog;
use super::http::Call;
use super::protocol::{Answer, Moment, Order, Question, SceneUpdate};
use super::{http, last_words, scene_of, verdict};
use crate::agent::observe::trace::SnapshotFilter;
use crate::debugger::{Pause, Session};
use crate::diagnostic::Diagnostic;
use crate::environment::scene::Scene;
use crate::runtime::{Bounds, Listener, RunState};
use crate::term::Symbol;

/// The time slice for running, and for waiting for a request. The player alternates between them.
const TURN: Duration = Duration::from_millis(20);
/// A page that is more than this many scenes behind gets a full scene instead of changes.
const SCENES_KEPT: usize = 4;
/// With no scene to watch, playback pauses briefly after each of this many first events.
const OPENING: u64 = 40;
const BEAT: Duration = Duration::from_millis(250);
/// With no scene to watch, a gap between events is shortened to this many microseconds.
const LONGEST_SILENCE: u64 = 2_000_000;

pub(crate) struct Player {
    pub address: String,
    pub playing: bool,
    title: String,
    calls: Receiver<Call>,
    /// The run never passes these.
    limits: Bounds,
    speed: f64,
    /// When the run was last played. It is in the future during a pause after an event.
    paced: Instant,
    /// How long the last answer took. The run gets as much time, so that no page can starve it.
    answering: Duration,
    first: Moment,
    /// The latest time that the run has reached.
    last_time: u64,
    /// Whether the run's ending has been logged.
    has_ended: bool,
    event_log: EventLog,
    /// With their versions, the latest first.
    scenes: VecDeque<(u64, Scene)>,
    /// The round of the latest scene, and whether the run was over.
    drawn_at: Option<(u64, bool)>,
    has_scene: bool,
}

impl Player {
    /// Starts the server. The run is paused.
    pub(crate) fn open(
        title: String,
        state: &RunState,
        limits: Bounds,
        speed: f64,
    ) -> Result<Player, Diagnostic> {
        let (address, calls) = http::serve()
            .map_err(|error| Diagnostic::error(format!("cannot serve the page: {error}")))?;
        Ok(Player {
            address,
            playing: false,
            title,
            calls,
            limits,
            speed,
            paced: Instant::now(),
            answering: Duration::ZERO,
            first: Moment::default(),
            last_time: 0,
            has_ended: false,
            event_log: EventLog::default(),
            scenes: VecDeque::new(),
            drawn_at: None,
            has_scene: scene_of(state) != Scene::default(),
        })
    }

    fn is_at_limit(&self, state: &RunState) -> bool {
        state.round >= self.limits.round || state.now > self.limits.time
    }

    /// Plays for one time slice, and answers a request if one arrives. Returns whether the run has
    /// reached its end or a limit, in which case the session is positioned there.
    pub(crate) fn tick(&mut self, session: &mut Session, listener: Listener) -> bool {
        self.follow_edits(session);
        let is_behind = match self.playing {
            _ if self.is_unlogged(session) => self.catch_up(session),
            true => match self.play(session, listener) {
                Some(is_behind) => is_behind,
                None => {
                    self.playing = false;
                    return true;
                }
            },
            false => false,
        };
        let patience = if is_behind { Duration::ZERO } else { TURN };
        self.answering = Duration::ZERO;
        if let Ok((question, reply)) = self.calls.recv_timeout(patience) {
            question.orders.iter().for_each(|order| self.obey(*order, session, listener));
            let started = Instant::now();
            // The page may be gone by now.
            let _ = reply.try_send(self.answer(&question, session));
            self.answering = started.elapsed();
        }
        false
    }

    fn follow_edits(&mut self, session: &mut Session) {
        if let Some(round) = session.take_rewritten() {
            self.event_log.forget_after(round);
            self.event_log.round = self.event_log.round.max(session.first_round());
            (self.last_time, self.has_ended, self.drawn_at) = (0, false, None);
            if session.round() == self.event_log.round {
                self.event_log.measure(session.simulation(), self.limits.time);
            }
        }
        // A live run forgets its oldest rounds.
        self.event_log.round = self.event_log.round.max(session.first_round());
        self.first = Moment { round: session.first_round(), time: session.first_time() };
        self.last_time = self.last_time.max(session.state().now);
    }

    /// Runs one round and logs it, if it is new and would begin by `time`.
    fn round(&mut self, session: &mut Session, time: u64, listener: Listener) -> Option<Pause> {
        let (logged, event_log) = (self.event_log.round, &mut self.event_log);
        let filter = SnapshotFilter::default();
        let (pause, ending) = session.observe_or_end(time, &filter, listener, |seen, _| {
            if seen.round == event_log.round + 1 {
                event_log.note(seen);
            }
            true
        });
        let state = session.state();
        if let Some(notes) = ending {
            event_log.note_ending(state, notes);
        }
        let is_last = state.ending.is_some() || state.now > self.limits.time;
        if state.round == event_log.round && (state.round > logged || is_last) {
            event_log.measure(session.simulation(), self.limits.time);
        }
        self.last_time = self.last_time.max(state.now);
        self.has_ended |= state.ending.is_some() && state.round == session.last_round();
        pause
    }

    /// Whether the run has gone on, or ended, at the prompt.
    fn is_unlogged(&self, session: &Session) -> bool {
        let is_at_end = session.state().ending.is_some() && session.round() == session.last_round();
        self.event_log.round < session.last_round() || is_at_end && !self.has_ended
    }

    /// Logs some of what was run at the prompt. Returns whether more is left.
    fn catch_up(&mut self, session: &mut Session) -> bool {
        let last = session.last_round();
        let is_at_end = session.state().ending.is_some() && session.round() == last;
        // An alarm that ended the run is only seen on the way from an earlier round.
        session.visit(self.event_log.round.min(last.saturating_sub(1)), |past| {
            let deadline = Instant::now() + 10 * TURN;
            while past.round() < last
                && self.round(past, u64::MAX, &mut drop).is_none()
                && Instant::now() < deadline
            {}
            if is_at_end && past.round() == last {
                self.round(past, self.last_time, &mut drop);
                self.has_ended = true;
            }
        });
        self.event_log.round < last
    }

    /// Goes to the furthest moment that the run has reached, which may be after its last round.
    fn go_to_last(&mut self, session: &mut Session, listener: Listener) {
        let last = session.last_round();
        if session.round() < last || session.state().ending.is_none() {
            session.go_to(last, listener);
        }
        if self.has_ended || session.state().now < self.last_time {
            // A round that begins at the latest time has yet to be run.
            let time = if self.has_ended { self.last_time } else { self.last_time - 1 };
            self.round(session, time, listener);
        }
    }

    /// Returns whether the run lags behind its pace, or `None` if it can go no further.
    fn play(&mut self, session: &mut Session, listener: Listener) -> Option<bool> {
        let (started, state) = (Instant::now(), session.state());
        let Some(elapsed) = started.checked_duration_since(self.paced) else {
            return Some(false);
        };
        // Do not catch up on time lost to a slow run or spent at the prompt.
        let elapsed = elapsed.min(10 * TURN + self.answering).as_secs_f64();
        let mut from = state.now;
        if !self.has_scene && state.is_asleep() {
            from = from.max(state.next_alarm().unwrap_or(0).saturating_sub(LONGEST_SILENCE));
        }
        let time = from.saturating_add((elapsed * self.speed * 1e6) as u64).min(self.limits.time);
        self.paced = started;
        while !self.is_at_limit(session.state()) {
            let told = self.event_log.told_by(session.round());
            // New rounds on the real clock keep their own pace.
            let is_real = session.simulation().follows_real_clock()
                && session.round() == session.last_round();
            let time = if is_real { self.limits.time } else { time };
            match self.round(session, time, listener) {
                Some(Pause::Ended(_)) => return None,
                Some(_) if !self.is_at_limit(session.state()) => return Some(false),
                _ => {}
            }
            let lingers = !is_real && !self.has_scene && told < OPENING;
            if lingers && told < self.event_log.told_by(session.round()) {
                self.paced = Instant::now() + BEAT.div_f64(self.speed.max(0.1));
                return Some(false);
            }
            if started.elapsed() > TURN.max(self.answering) {
                return Some(true);
            }
        }
        None
    }

    fn obey(&mut self, order: Order, session: &mut Session, listener: Listener) {
        let (now, last) = (session.round(), session.last_round());
        match order {
            Order::Play(playing) => (self.playing, self.paced) = (playing, Instant::now()),
            Order::Speed(speed) => self.speed = speed.clamp(1e-6, 1e9),
            Order::Step(1..) => {
                let is_stuck = self.is_at_limit(session.state())
                    || self.round(session, self.limits.time, listener).is_some();
                // Keep playing, since that is how the caller finds out that the run has ended.
                self.playing = is_stuck;
                return;
            }
            Order::Step(_) => drop(session.go_to(now.saturating_sub(1), listener)),
            Order::Round(round) if round < last => drop(session.go_to(round, listener)),
            Order::Time(time) if time < self.last_time.min(self.limits.time) => {
                session.go_to_time(time, listener);
            }
            Order::Round(_) | Order::Time(_) => self.go_to_last(session, listener),
        }
        if !matches!(order, Order::Play(_) | Order::Speed(_)) {
            self.playing = false;
        }
    }

    fn answer(&mut self, question: &Question, session: &Session) -> Answer {
        let state = session.state();
        let agent = question.agent.as_deref().and_then(Symbol::existing).and_then(|name| {
            let id = state.society.directory.find(name)?;
            Some(AgentDetail::of(id, state.agent(id)?, state, &question.filter))
        });
        let (roster, roster_matches) =
            question.roster.as_ref().map(|filter| roster(state, filter)).unwrap_or_default();
        let limit = || self.is_at_limit(state).then(|| "Stopped at the limit".to_owned());
        let moment = |round, time: u64| Moment { round, time: time.min(self.limits.time) };
        let verdict = verdict(state).or_else(limit);
        Answer {
            title: self.title.clone(),
            now: moment(state.round, state.now),
            position: self.event_log.position(state),
            first: self.first,
            last: moment(session.last_round(), self.last_time.max(state.now)),
            playing: self.playing,
            speed: self.speed,
            last_words: verdict.as_ref().map_or(Vec::new(), |_| last_words(session.simulation())),
            verdict,
            news: self.event_log.since(question.known),
            metrics: session.simulation().metrics_until(Some(self.limits.time)),
            population: state.agents().count(),
            roster,
            roster_matches,
            agent,
            decision: question.decision.and_then(|id| self.event_log.decision(id)),
            scene: self.scene_since(question.scene, state),
        }
    }

    fn scene_since(&mut self, known: u64, state: &RunState) -> SceneUpdate {
        let here = Some((state.round, state.is_over()));
        if std::mem::replace(&mut self.drawn_at, here) != here {
            let (version, scene) = (self.scenes.front().map_or(1, |it| it.0 + 1), scene_of(state));
            self.has_scene |= scene != Scene::default();
            self.scenes.push_front((version, scene));
            self.scenes.truncate(SCENES_KEPT);
        }
        let (version, scene) = &self.scenes[0];
        let base = self.scenes.iter().find(|(version, _)| *version == known).map(|it| &it.1);
        let changes = scene.changes_since(base.unwrap_or(&Scene::default()));
        SceneUpdate { version: *version, fresh: base.is_none(), changes }
    }
}
