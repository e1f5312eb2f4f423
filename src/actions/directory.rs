//! The directory, in which agents offer services and look for them.

use super::arguments::Outcome;
use crate::agent::{Action, Call, Effect, Listing};
use crate::logic::{Answer, Fault};
use crate::term::Term;

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".df_register",
        &["(Service)", "(Service, Type)"],
        1..=2,
        "Offers a service. An atom and a string with one text are one service, and `Type` is \
         ignored.",
        |call| list(call, Listing::Offer),
    ),
    Action::new(
        ".df_deregister",
        &["(Service)", "(Service, Type)"],
        1..=2,
        "Withdraws an offer.",
        |call| list(call, Listing::Withdraw),
    ),
    Action::new(
        ".df_subscribe",
        &["(Service)", "(Service, Type)"],
        1..=2,
        "Has the agent told `provider(Agent, \"service\")[source(df)]` for each provider, now \
         and later.",
        |call| list(call, Listing::Subscribe),
    ),
    Action::new(
        ".df_search",
        &["(Service, Agents)", "(Service, Type, Agents)"],
        2..=3,
        "The agents that offer a service, sorted.",
        search,
    ),
];

fn service(call: &Call) -> Result<String, Fault> {
    if call.args[0].is_variable() {
        return Err(call.wrong(0, "the name of a service"));
    }
    Ok(call.text_at(0)?.into_owned())
}

fn list(call: &mut Call, listing: Listing) -> Outcome {
    call.cx.emit(Effect::List(listing, service(call)?));
    Ok(Answer::Yes)
}

fn search(call: &mut Call) -> Outcome {
    let providers = Term::list(call.cx.society.services.providers(&service(call)?).map(Term::Atom));
    call.give(call.last(), providers)
}
