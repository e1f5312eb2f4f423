//! A schedule as one word. This is a stored format, which `docs/exploring.md` defines.

use std::fmt;
use std::str::FromStr;

use super::{AgentChange, Departure, Schedule};
use crate::agent::AgentId;

const VERSION: u32 = 1;

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "v{VERSION}{}", if self.starts_tests { "-t" } else { "" })?;
        self.departures.iter().try_for_each(|departure| match *departure {
            Departure::Agent { agent: AgentId(agent), cycle, change } => match change {
                AgentChange::Pause(time) => write!(f, "-p{agent}.{cycle}.{time}"),
                AgentChange::Yield { rank, rounds } => {
                    write!(f, "-y{agent}.{cycle}.{rank}.{rounds}")
                }
                AgentChange::Slow { period, rounds } => {
                    write!(f, "-s{agent}.{cycle}.{period}.{rounds}")
                }
                AgentChange::Kill => write!(f, "-k{agent}.{cycle}"),
            },
            Departure::Message { from: AgentId(from), to: AgentId(to), number, delay } => {
                match delay {
                    Some(delay) => write!(f, "-d{from}.{to}.{number}.{delay}"),
                    None => write!(f, "-l{from}.{to}.{number}"),
                }
            }
        })
    }
}

fn departure(part: &str) -> Option<Departure> {
    // Far above any real count or time, and low enough that the run's clock cannot overflow.
    const MOST: u64 = 1 << 53;
    let (letter, numbers) = part.split_at_checked(1)?;
    let numbers = numbers.split('.').map(|it| it.parse().ok().filter(|number| *number <= MOST));
    let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
    let id = |number: u64| u32::try_from(number).ok().map(AgentId);
    let of_agent =
        |change| Some(Departure::Agent { agent: id(numbers[0])?, cycle: numbers[1], change });
    let of_message = |delay| {
        let (from, to, number) = (id(numbers[0])?, id(numbers[1])?, numbers[2]);
        Some(Departure::Message { from, to, number, delay })
    };
    match (letter, &numbers[..]) {
        ("p", &[_, _, time]) => of_agent(AgentChange::Pause(time)),
        ("y", &[_, _, rank, rounds]) => of_agent(AgentChange::Yield { rank, rounds }),
        ("s", &[_, _, period @ 1..=MOST, rounds]) => of_agent(AgentChange::Slow { period, rounds }),
        ("k", [_, _]) => of_agent(AgentChange::Kill),
        ("d", &[_, _, _, delay]) => of_message(Some(delay)),
        ("l", [_, _, _]) => of_message(None),
        _ => None,
    }
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(token: &str) -> Result<Schedule, String> {
        let mut parts = token.split('-').peekable();
        match parts.next().and_then(|first| first.strip_prefix('v')?.parse().ok()) {
            Some(VERSION) => {}
            Some(later) if later > VERSION => {
                return Err(format!("this schedule is of version {later}, from a newer Tertulia"));
            }
            _ => return Err("give a schedule that `tertulia explore` has printed".to_owned()),
        }
        let starts_tests = parts.next_if_eq(&"t").is_some();
        let parse = |part| departure(part).ok_or(format!("`{part}` is not part of a schedule"));
        Ok(Schedule::new(parts.map(parse).collect::<Result<_, _>>()?, starts_tests))
    }
}
