//! Random numbers, from the agent's own stream.

use super::arguments::Outcome;
use crate::agent::{Action, Call};
use crate::logic::Answer;
use crate::random::Random;
use crate::term::Term;

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".random",
        &["(Number)", "(Number, Times)", "(List, Item)", "(List, Item, Times)"],
        1..=3,
        "A number from 0 up to 1, or an item of the list. It gives `Times` answers, and no end \
         of them if that is 0.",
        random,
    )
    .backtracking(),
    Action::new(".shuffle", &["(List, Shuffled)"], 2..=2, "The items in a random order.", shuffle),
    Action::new(
        ".set_random_seed",
        &["(Seed)"],
        1..=1,
        "Restarts this agent's random numbers from a seed, whatever the seed of the run.",
        set_seed,
    ),
];

fn random(call: &mut Call) -> Outcome {
    let from_list = call.args.len() == 3 || (call.args.len() == 2 && call.args[0].is_list());
    let result = usize::from(from_list);
    if !call.args[result].is_variable() {
        return Err(call.wrong(result, "a free variable"));
    }
    let times = if call.last() > result { call.whole(result + 1)? } else { 1 };
    let value = if from_list {
        call.require_value(0)?;
        let list = call.list(0)?;
        list.items().nth(call.agent.random.below(list.items().count())).cloned()
    } else {
        Some(call.agent.random.unit().into())
    };
    let given = call.resumed_at().unwrap_or(0) + 1;
    if value.is_none() || times < 0 || !call.matches(result, value)? {
        return Ok(Answer::No);
    }
    Ok(if given as i64 == times { Answer::Yes } else { Answer::YesAndRetry(given.into()) })
}

fn shuffle(call: &mut Call) -> Outcome {
    let mut items: Vec<Term> = call.list(0)?.items().cloned().collect();
    call.agent.random.shuffle(&mut items);
    call.give(1, Term::list_with_tail(items, Term::Nil))
}

fn set_seed(call: &mut Call) -> Outcome {
    call.require_value(0)?;
    call.agent.random = Random::like_java(call.whole(0)?);
    Ok(Answer::Yes)
}
