//! The commands that move through time, and those that set where to stop.

use std::path::Path;

use super::{Done, Repl, refuse, shown};
use crate::agent::notes::Note;
use crate::cli::input::duration;
use crate::cli::{Refusal, console};
use crate::debugger::inspect::{line_of, source_line};
use crate::debugger::{Aim, Breakpoint, Observed, Pause, Stop, Subject, Trap, columns, stride};
use crate::runtime::{Bounds, Ending, Simulation};
use crate::syntax::parse_term;
use crate::syntax::scan::{Kind, tokens};

/// `:step` tells what happened in its last round, up to this many lines.
const MOST_TOLD: usize = 20;
const CYCLES_PER_FLUSH: u64 = 1 << 15;

/// The words before and after a keyword such as `if`, which must stand outside all brackets.
pub(super) fn qualified<'a>(words: &'a str, keyword: &str) -> (&'a str, Option<&'a str>) {
    let mut depth = 0;
    let found = tokens(words, 0).find(|token| {
        depth += i64::from(token.kind == Kind::Open) - i64::from(token.kind == Kind::Close);
        let (before, after) = (&words[..token.start], &words[token.start + token.text.len()..]);
        let stands_alone = (before.is_empty() || before.ends_with(' ')) && after.starts_with(' ');
        depth == 0 && token.text == keyword && stands_alone
    });
    match found {
        Some(token) => {
            (words[..token.start].trim(), Some(words[token.start + keyword.len()..].trim()))
        }
        None => (words, None),
    }
}

pub(super) fn count(text: &str, default: u64) -> Result<u64, Refusal> {
    match text.replace('_', "").parse() {
        _ if text.is_empty() => Ok(default),
        Ok(count) => Ok(count),
        Err(_) => {
            refuse(format!("`{text}` is not a number of rounds"), "give a whole number from 0 up")
        }
    }
}

/// A time as `:run` and `:goto` take it, to the millisecond once it is past a second.
pub(super) fn clock(microseconds: u64) -> String {
    match microseconds {
        ..1_000_000 => format!("{}ms", microseconds as f64 / 1e3),
        _ => format!("{}s", (microseconds / 1000) as f64 / 1e3),
    }
}

enum Moment {
    Round(u64),
    Time(u64),
}

fn moment(text: &str) -> Result<Moment, Refusal> {
    if !text.contains(char::is_alphabetic) {
        return count(text, u64::MAX).map(Moment::Round);
    }
    duration(text)
        .map(Moment::Time)
        .or_else(|help| refuse(format!("`{text}` is neither a round nor a time"), &help))
}

impl Repl<'_> {
    pub(super) fn run_to_stop(&mut self, bounds: Bounds, aim: Option<Aim>, leaving: bool) -> Stop {
        let limits = self.limits();
        let bounds = Bounds {
            round: bounds.round.min(limits.round),
            time: bounds.time.min(limits.time),
            ..bounds
        };
        let leaving = leaving || self.held_at == Some(self.session.round());
        if aim.is_some() || !self.breakpoints.by_number.is_empty() {
            let listener = &mut shown(&mut self.console);
            return self.session.run_to_stop(bounds, &self.breakpoints, aim, leaving, listener);
        }
        loop {
            let slice = Bounds { cycles: CYCLES_PER_FLUSH, ..bounds };
            let pause = self.session.run(slice, &mut |output| self.console.show(output));
            self.console.flush();
            let state = self.session.state();
            let has_arrived = state.round >= bounds.round || state.now > bounds.time;
            if pause != Pause::Arrived || has_arrived || self.console.is_closed() {
                return Stop::Paused(pause);
            }
        }
    }

    fn position(&self) -> String {
        let (round, last) = (self.session.round(), self.session.last_round());
        let of = if round < last { format!(" of {last}") } else { String::new() };
        format!("round {round}{of}, {}", clock(self.session.state().now))
    }

    /// Says where the run has stopped, and why.
    pub(super) fn report(&mut self, stop: Stop) -> Done {
        let (position, limits, state) = (self.position(), self.limits(), self.session.state());
        let is_at_limit = state.round >= limits.round || state.now > limits.time;
        self.held_at = None;
        let pause = match stop {
            Stop::Paused(pause) => pause,
            Stop::Hit(hits) => {
                for hit in &hits {
                    let number = hit.breakpoint.map(|number| format!("breakpoint {number}: "));
                    self.remark(format!(
                        "{}{} {}",
                        number.unwrap_or_default(),
                        hit.agent,
                        hit.deed
                    ));
                    if let Some(place) = hit.place {
                        let line = source_line(&self.session.state().society.files, place);
                        self.remark(format!("  {} | {}", line_of(place), line.unwrap_or_default()));
                    }
                }
                if let Some(hit) = hits.first() {
                    (self.agent, self.intention) = (hit.agent, hit.intention);
                    self.held_at = hit.is_ahead.then(|| self.session.round());
                }
                self.remark(format!("paused at {position}"));
                return Ok(());
            }
        };
        let is_over = matches!(pause, Pause::Ended(Ending::Idle | Ending::Stopped(_)));
        let round = self.session.round();
        if (is_over || is_at_limit) && self.reported_at.replace(round) != Some(round) {
            let text = self.session.simulation().world_report()?;
            self.answer(text.as_deref().map(str::trim_end));
        }
        self.console.flush();
        let verdict = match pause {
            Pause::Arrived if is_at_limit => "stopped by the command line's limit",
            Pause::Arrived => "paused",
            Pause::Interrupted => "interrupted",
            Pause::Ended(Ending::Idle) => {
                self.session.simulation().blocked().iter().for_each(console::report);
                "nothing is left to do"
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
            "back" | "backward" | "backwards" => return self.rewind(""),
            _ => match moment(words.trim())? {
                Moment::Round(round) => Bounds { round, ..Bounds::NONE },
                Moment::Time(time) => Bounds { time, ..Bounds::NONE },
            },
        };
        let stop = self.run_to_stop(bounds, None, false);
        self.report(stop)
    }

    pub(super) fn step(&mut self, words: &str) -> Done {
        let round = self.session.round().saturating_add(count(words, 1)?);
        let (agent, mut intention, mut rows) = (self.agent, self.intention, Vec::new());
        let mut tell = |seen: &Observed| {
            for (by, note) in &seen.notes {
                match note {
                    Note::Step { intention: own, .. } if *by == agent => intention = Some(*own),
                    Note::Printed(_) | Note::Sent(..) | Note::Acted(_) => continue,
                    _ => {}
                }
                if seen.round == round {
                    rows.extend(note.row(seen.round, *by));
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
        let intentions = self.session.state().agent_named(self.agent.as_str())?.intentions();
        let followed = self.intention.filter(|id| intentions.iter().any(|it| it.name.id == *id));
        let stop = self.run_to_stop(
            Bounds::NONE,
            Some(&mut stride(self.agent, followed, leaves_plan)),
            true,
        );
        self.report(stop)
    }

    pub(super) fn back(&mut self, words: &str) -> Done {
        let state = self.session.state();
        self.go(match if words.is_empty() { Moment::Round(1) } else { moment(words)? } {
            Moment::Round(count) => Moment::Round(state.round.saturating_sub(count)),
            Moment::Time(span) => Moment::Time(state.now.saturating_sub(span)),
        })
    }

    pub(super) fn go_to(&mut self, words: &str) -> Done {
        self.go(match words {
            "start" => Moment::Round(0),
            "end" => Moment::Round(self.session.last_round()),
            _ => moment(words)?,
        })
    }

    fn go(&mut self, moment: Moment) -> Done {
        let (limits, last) = (self.limits(), self.session.last_round());
        let pause = {
            let listener = &mut shown(&mut self.console);
            match moment {
                Moment::Round(round) => match self.session.go_to(round.min(last), listener) {
                    Pause::Arrived => self
                        .session
                        .run(Bounds { round: round.min(limits.round), ..limits }, listener),
                    pause => pause,
                },
                Moment::Time(time) => self.session.go_to_time(time.min(limits.time), listener),
            }
        };
        self.report(Stop::Paused(pause))
    }

    pub(super) fn rewind(&mut self, _: &str) -> Done {
        let stop = self.session.run_backwards(&self.breakpoints);
        self.report(stop)
    }

    pub(super) fn set_breakpoint(&mut self, words: &str, is_watch: bool) -> Done {
        if words.is_empty() {
            let all =
                self.breakpoints.by_number.iter().map(|(number, it)| format!("{number}: {it}"));
            let lines: Vec<_> = all.collect();
            self.answer(if lines.is_empty() { vec!["no breakpoints".to_owned()] } else { lines });
            return Ok(());
        }
        let (words, condition) = qualified(words, "if");
        let (words, agent) = qualified(words, "in");
        let (condition, mut agent) =
            (condition.map(parse_term).transpose()?, agent.map(Into::into));
        let state = self.session.state();
        let line = words.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let trap = match line {
            _ if is_watch => {
                agent = agent.or(Some(self.agent));
                Trap::Watch(parse_term(words.trim_start_matches('?'))?)
            }
            Some((file, line)) => Trap::line(state, file, line)?,
            None => match Subject::parse(words)? {
                Subject::Formula(action)
                    if action.is_literal() && state.society.world.is_some() =>
                {
                    Trap::On(Subject::Action(action))
                }
                Subject::Formula(_) => {
                    let help = "give FILE:LINE, an event such as `+n(17)` or `+!goal`, an action, `message`, \
                                `failure` or `decision`; `:watch` takes a query";
                    return refuse(format!("`{words}` is no place to stop at"), help);
                }
                subject => Trap::On(subject),
            },
        };
        if let Some(Err(unknown)) =
            agent.map(|name: crate::term::Symbol| state.agent_named(name.as_str()))
        {
            console::report(&unknown.into_warning());
        }
        let breakpoint = Breakpoint { trap, agent, condition };
        let text = breakpoint.to_string();
        let number = self.breakpoints.add(breakpoint);
        self.remark(format!("breakpoint {number} is set: {text}"));
        Ok(())
    }

    pub(super) fn delete(&mut self, words: &str) -> Done {
        let all = &mut self.breakpoints.by_number;
        if words.is_empty() {
            all.clear();
        } else if words.parse().ok().and_then(|number| all.remove(&number)).is_none() {
            return refuse(format!("there is no breakpoint `{words}`"), "`:break` lists them");
        }
        Ok(())
    }

    pub(super) fn save(&mut self, file: &str) -> Done {
        let saved = self.session.state().save(Path::new(file));
        self.is_unsaved = saved.is_err();
        saved?;
        self.remark(format!("saved {file} at {}", self.position()));
        Ok(())
    }

    pub(super) fn open(&mut self, file: &str) -> Done {
        let simulation = Simulation::resume(Path::new(file))?;
        let (session, first) = self.arguments.session(simulation, &self.interrupt);
        if session.state().agent_named(self.agent.as_str()).is_err() {
            self.agent = first;
        }
        (self.session, self.intention, self.held_at, self.reported_at) =
            (session, None, None, None);
        self.remark(format!("opened {file} at {}", self.position()));
        Ok(())
    }
}
