//! The commands that move forwards and backwards through a run.

use super::args::{Moment, clock, count, file_name, moment};
use super::{Done, Repl, refuse, shown};
use crate::agent::observe::trace::TraceEvent;
use crate::cli::console;
use crate::debugger::inspect::{line_of, source_line};
use crate::debugger::{Aim, Observed, Pause, Stop, columns, stride};
use crate::project::Project;
use crate::runtime::{Bounds, Ending, Simulation};

/// `:step` describes its last round in up to this many lines.
const MOST_TOLD: usize = 20;
const CYCLES_PER_FLUSH: u64 = 1 << 15;

impl Repl<'_> {
    pub(in crate::cli) fn run_to_stop(
        &mut self,
        bounds: Bounds,
        aim: Option<Aim>,
        leaving: bool,
    ) -> Stop {
        let limits = self.limits();
        let bounds = Bounds {
            round: bounds.round.min(limits.round),
            time: bounds.time.min(limits.time),
            ..bounds
        };
        if self.debugger.must_observe(&aim) {
            return self.debugger.run_to_stop(bounds, aim, leaving, &mut shown(&mut self.console));
        }
        loop {
            let slice = Bounds { cycles: CYCLES_PER_FLUSH, ..bounds };
            let pause = self.debugger.session.run(slice, &mut |output| self.console.show(output));
            self.console.flush();
            let state = self.debugger.session.state();
            let has_arrived = state.round >= bounds.round || state.now > bounds.time;
            if pause != Pause::Arrived || has_arrived || self.console.is_closed() {
                return Stop::Paused(pause);
            }
        }
    }

    pub(in crate::cli) fn position(&self) -> String {
        let (round, last) = (self.debugger.session.round(), self.debugger.session.last_round());
        let of = if round < last { format!(" of {last}") } else { String::new() };
        format!("round {round}{of}, {}", clock(self.debugger.session.state().now))
    }

    /// Says where the run has stopped, and why.
    pub(in crate::cli) fn report(&mut self, stop: Stop) -> Done {
        let (position, limits, state) =
            (self.position(), self.limits(), self.debugger.session.state());
        let is_at_limit = state.round >= limits.round || state.now > limits.time;
        self.debugger.rest_at(&stop);
        self.hits.clear();
        let pause = match stop {
            Stop::Paused(pause) => pause,
            Stop::Hit(hits) => {
                for hit in &hits {
                    self.remark(hit);
                    if let Some(place) = hit.place {
                        let line = source_line(&self.debugger.session.state().society.files, place);
                        self.remark(format!("  {} | {}", line_of(place), line.unwrap_or_default()));
                    }
                }
                if let Some(hit) = hits.first() {
                    (self.agent, self.intention) = (hit.agent, hit.intention);
                }
                self.hits = hits;
                self.remark(format!("paused at {position}"));
                return Ok(());
            }
        };
        let is_over = matches!(pause, Pause::Ended(Ending::Idle | Ending::Stopped(_)));
        let round = self.debugger.session.round();
        if (is_over || is_at_limit) && self.reported_at.replace(round) != Some(round) {
            let text = self.debugger.session.simulation().world_report()?;
            self.answer(text.as_deref().map(str::trim_end));
        }
        self.console.flush();
        let verdict = match pause {
            Pause::Arrived if is_at_limit => "stopped by the command line's limit",
            Pause::Arrived => "paused",
            Pause::Interrupted => "interrupted",
            Pause::Ended(Ending::Idle) => {
                self.debugger.session.simulation().blocked().iter().for_each(console::report);
                "nothing is left to do"
            }
            Pause::Ended(Ending::Stopped(_)) if self.debugger.simulation().is_at_end_of_log() => {
                "the log ends"
            }
            Pause::Ended(Ending::Stopped(_)) => "the program has stopped the run",
            Pause::Ended(Ending::Broken(error)) => {
                console::report(&error);
                "the run has broken off"
            }
        };
        self.remark(format!("{verdict} at {position}"));
        Ok(())
    }

    pub(super) fn run(&mut self, words: &str) -> Done {
        let words =
            ["until ", "to "].iter().find_map(|word| words.strip_prefix(word)).unwrap_or(words);
        let bounds = match words {
            "back" | "backward" | "backwards" => return self.rewind(),
            _ => match moment(words.trim())? {
                Moment::Round(round) => Bounds { round, ..Bounds::NONE },
                Moment::Time(time) => Bounds { time, ..Bounds::NONE },
            },
        };
        if bounds.round < self.debugger.session.round()
            || bounds.time.saturating_add(self.debugger.session.state().round_length.max(1))
                < self.debugger.session.state().now
        {
            let error = format!("the run is past that, at {}", self.position());
            return refuse(
                error,
                &format!("`:goto {words}` goes back, and `:step N` runs N rounds"),
            );
        }
        let stop = self.run_to_stop(bounds, None, false);
        self.report(stop)
    }

    pub(super) fn step(&mut self, words: &str) -> Done {
        let round = self.debugger.session.round().saturating_add(count(words, 1)?);
        let (agent, mut intention, mut rows) = (self.agent, self.intention, Vec::new());
        let mut tell = |seen: &Observed| {
            for (by, event) in &seen.events {
                match event {
                    TraceEvent::Step { intention: own, .. } if *by == agent => {
                        intention = Some(*own)
                    }
                    TraceEvent::Printed(_)
                    | TraceEvent::Narrated(_)
                    | TraceEvent::Sent(..)
                    | TraceEvent::Acted(_) => {
                        continue;
                    }
                    _ => {}
                }
                if seen.round == round {
                    rows.extend(event.row(seen.round, *by));
                }
            }
            None
        };
        let stop = self.run_to_stop(Bounds { round, ..Bounds::NONE }, Some(&mut tell), true);
        self.intention = intention;
        columns(&rows[..rows.len().min(MOST_TOLD)]).iter().for_each(|line| self.remark(line));
        if rows.len() > MOST_TOLD {
            self.remark(format!("  and {} more, which `:log 1` lists", rows.len() - MOST_TOLD));
        }
        self.report(stop)
    }

    pub(super) fn stride(&mut self, leaves_plan: bool) -> Done {
        let intentions =
            self.debugger.session.state().agent_named(self.agent.as_str())?.intentions();
        let followed = self.intention.filter(|id| intentions.iter().any(|it| it.name.id == *id));
        let stop = self.run_to_stop(
            Bounds::NONE,
            Some(&mut stride(self.agent, followed, leaves_plan)),
            true,
        );
        self.report(stop)
    }

    pub(super) fn back(&mut self, words: &str) -> Done {
        let state = self.debugger.session.state();
        self.go(match if words.is_empty() { Moment::Round(1) } else { moment(words)? } {
            Moment::Round(count) => Moment::Round(state.round.saturating_sub(count)),
            Moment::Time(span) if span >= state.now => Moment::Round(0),
            Moment::Time(span) => Moment::Time(state.now - span),
        })
    }

    pub(super) fn go_to(&mut self, words: &str) -> Done {
        self.go(match words {
            "start" => Moment::Round(0),
            "end" => Moment::Round(self.debugger.session.last_round()),
            _ => moment(words)?,
        })
    }

    fn go(&mut self, moment: Moment) -> Done {
        let (limits, last) = (self.limits(), self.debugger.session.last_round());
        let first = self.debugger.session.first_round();
        if matches!(moment, Moment::Round(round) if round < first) {
            self.remark(match self.debugger.session.state().log.bytes {
                0 => format!("the past begins with the checkpoint, at round {first}"),
                _ => format!("the past that is kept begins at round {first}"),
            });
        }
        let pause = {
            let listener = &mut shown(&mut self.console);
            match moment {
                Moment::Round(round) => {
                    match self.debugger.session.go_to(round.min(last), listener) {
                        Pause::Arrived => self
                            .debugger
                            .session
                            .run(Bounds { round: round.min(limits.round), ..limits }, listener),
                        pause => pause,
                    }
                }
                Moment::Time(time) => {
                    self.debugger.session.go_to_time(time.min(limits.time), listener)
                }
            }
        };
        self.report(Stop::Paused(pause))
    }

    pub(super) fn rewind(&mut self) -> Done {
        let stop = self.debugger.run_backwards();
        self.report(stop)
    }

    pub(super) fn save(&mut self, file: &str) -> Done {
        crate::platform::sandbox::allow(file_name(file).as_ref());
        let saved = self.debugger.session.simulation().save_checkpoint(file_name(file));
        self.is_unsaved = saved.is_err();
        saved?;
        self.remark(format!("saved {file} at {}", self.position()));
        Ok(())
    }

    pub(super) fn open(&mut self, file: &str) -> Done {
        crate::platform::sandbox::allow(file_name(file).as_ref());
        let simulation = Simulation::from_checkpoint(file_name(file), &Project::new())?;
        let (opened, first) = self.arguments.debugger(simulation, &self.interrupt);
        if opened.session.state().agent_named(self.agent.as_str()).is_err() {
            self.agent = first;
        }
        self.debugger.replace_run(opened);
        (self.intention, self.reported_at) = (None, None);
        self.remark(format!("opened {file} at {}", self.position()));
        Ok(())
    }
}
