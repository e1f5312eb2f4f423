//! Waiting, and raising events explicitly.

use crate::agent::{Action, Call, Timer, Wait, microseconds};
use crate::logic::{Answer, Base, Fault};
use crate::syntax;
use crate::term::{Term, TriggerKind, sym};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".wait",
        &["(Ms)", "(Trigger[, Ms[, Elapsed]])", "(Formula[, Ms[, Elapsed]])"],
        1..=3,
        "Suspends the intention for a time, until a future event, or until a formula holds. \
         Running out of `Ms` fails with `wait_timeout`, unless `Elapsed` is there to take the \
         time waited.",
        wait,
    )
    .body_only(),
    Action::new(
        ".at",
        &["(\"now +N unit\", Trigger)"],
        2..=2,
        "Posts an event later. The units are `ms` (the default), `s`, `m`, `h` and `d`.",
        at,
    ),
    Action::new(
        ".signal",
        &["(Trigger)"],
        1..=1,
        "Posts an event, and leaves the beliefs as they are.",
        signal,
    ),
];

impl Call<'_, '_> {
    /// An argument that is a trigger, such as `{+!g}` or `"+!g"`, with a run-time literal.
    pub(crate) fn trigger(&mut self, index: usize) -> Result<(TriggerKind, Term), Fault> {
        let parsed = self.args[index].as_str().and_then(|text| syntax::parse_trigger(text).ok());
        let trigger =
            parsed.map_or_else(|| self.args[index].clone(), |stored| self.bindings.import(&stored));
        let parts = trigger.as_trigger().map(|(kind, literal)| (kind, literal.clone()));
        parts.ok_or_else(|| self.wrong(index, "a trigger such as `{+!goal}`"))
    }

    fn event(&mut self, index: usize) -> Result<(TriggerKind, Term), Fault> {
        match self.trigger(index)? {
            (kind, literal) if literal.is_literal() => {
                Ok((kind, self.bindings.export(&literal, Base::ZERO)?.or_source(sym::SELF)))
            }
            _ => Err(self.wrong(index, "a trigger whose literal is known")),
        }
    }
}

fn wait(call: &mut Call) -> Result<Answer, Fault> {
    let args = call.args;
    if args[0].as_number().is_some() {
        let delay = call.delay(0)?;
        call.wait(Wait::Time, Some(delay))?;
        return Ok(Answer::Yes);
    }
    if args.len() == 3 {
        call.require_value(1)?;
    }
    let timeout = (args.len() > 1).then(|| call.delay(1)).transpose()?;
    let wait = match args[0].form() {
        _ if args[0].as_str().is_some() || args[0].as_trigger().is_some() => {
            let (kind, literal) = call.trigger(0)?;
            Wait::Event(kind, literal)
        }
        Some(form) if !form.is_code() && !form.is_calculation() => call.condition(&args[0]),
        _ => return Err(call.wrong(0, "a time, a trigger or a formula")),
    };
    call.wait(wait, timeout)?.elapsed = args.get(2).cloned();
    Ok(Answer::Yes)
}

/// The milliseconds in a text such as `now +3 s`.
fn parse_delay(text: &str) -> Option<f64> {
    let rest = text.trim().strip_prefix("now")?.trim_start();
    if rest.is_empty() {
        return Some(0.0);
    }
    let rest = rest.strip_prefix('+')?.trim_start();
    let (amount, unit) =
        rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(rest.len()));
    let scale = match unit.trim() {
        "" | "ms" | "millisecond" | "milliseconds" => 1.0,
        "s" | "second" | "seconds" => 1e3,
        "m" | "minute" | "minutes" => 60e3,
        "h" | "hour" | "hours" => 3600e3,
        "d" | "day" | "days" => 86_400e3,
        _ => return None,
    };
    Some(amount.parse::<f64>().ok()? * scale)
}

fn at(call: &mut Call) -> Result<Answer, Fault> {
    let text =
        call.args[0].as_str().ok_or_else(|| call.wrong(0, "a string such as \"now +3 s\""))?;
    let delay = parse_delay(text).ok_or_else(|| {
        Fault::internal_action(format!("\"{text}\" is not a time of the form \"now +3 s\""))
    })?;
    let (kind, literal) = call.event(1)?;
    call.agent.set_timer(
        call.cx.now.saturating_add(microseconds(delay)),
        Timer::Post(kind, literal, call.place()),
    );
    Ok(Answer::Yes)
}

fn signal(call: &mut Call) -> Result<Answer, Fault> {
    let (kind, literal) = call.event(0)?;
    call.agent.post(kind, literal, call.place());
    Ok(Answer::Yes)
}
