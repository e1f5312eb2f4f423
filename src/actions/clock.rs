//! The date and the time of day. Simulated runs all start at one moment, so they are reproducible.

use super::arguments::Outcome;
use crate::agent::{Action, Call};
use crate::term::Term;

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".date",
        &["(Year, Month, Day)"],
        3..=3,
        "The date on the run's clock, which starts on 1 January 2025 unless it is the real clock.",
        date,
    ),
    Action::new(
        ".time",
        &["(Hour, Minute, Second)", "(Hour, Minute, Second, Millisecond)"],
        3..=4,
        "The time of day on the run's clock, which starts at midnight unless it is the real clock.",
        time,
    ),
    Action::new(
        ".nano_time",
        &["(Nanoseconds)"],
        1..=1,
        "The time since the run began, on its clock.",
        |call| call.give(0, call.cx.now as f64 * 1000.0),
    ),
];

const FIRST_YEAR: u64 = 1970;
const MILLISECONDS_A_DAY: u64 = 86_400_000;
/// The calendar repeats every 400 years.
const DAYS_IN_400_YEARS: u64 = 146_097;

fn month_length(year: u64, month: u64) -> u64 {
    let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u64::from(leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

fn number(value: u64) -> Term {
    Term::Number(value as f64)
}

fn milliseconds(call: &Call) -> u64 {
    call.cx.society.epoch.saturating_add(call.cx.now / 1000)
}

fn date(call: &mut Call) -> Outcome {
    let days = milliseconds(call) / MILLISECONDS_A_DAY;
    let (mut year, mut month) = (FIRST_YEAR + days / DAYS_IN_400_YEARS * 400, 1);
    let mut day = days % DAYS_IN_400_YEARS;
    while let Some(later) = day.checked_sub(337 + month_length(year, 2)) {
        (year, day) = (year + 1, later);
    }
    while let Some(later) = day.checked_sub(month_length(year, month)) {
        (month, day) = (month + 1, later);
    }
    call.give_each(0, [year, month, day + 1].map(number))
}

fn time(call: &mut Call) -> Outcome {
    let today = milliseconds(call) % MILLISECONDS_A_DAY;
    let parts = [today / 3_600_000, today / 60_000 % 60, today / 1000 % 60, today % 1000];
    call.give_each(0, parts.map(number))
}
