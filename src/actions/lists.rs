//! Lists. Several of these actions take strings, sets, maps or queues as well.

use super::arguments::Outcome;
use super::{collections, regex};
use crate::agent::{Action, Call};
use crate::logic::{Answer, Fault};
use crate::term::{Contents, Term, format_number};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".member",
        &["(Item, List)"],
        2..=2,
        "`Item` unifies with an item of the list, set or queue.",
        member,
    )
    .backtracking(),
    Action::new(
        ".length",
        &["(List, Length)"],
        2..=2,
        "The size of a list, string, set, map or queue; false for anything else. `.length(List)` \
         is also a function.",
        length,
    ),
    Action::new(
        ".empty",
        &["(List)"],
        1..=1,
        "The list, string, set, map or queue has nothing in it.",
        |call| Ok(is_empty(call).into()),
    ),
    Action::new(
        ".nth",
        &["(Index, List, Item)"],
        3..=3,
        "The item of a list, or the letter of a string, at a position counted from 0. A free \
         `Index` takes each position.",
        nth,
    )
    .backtracking(),
    Action::new(
        ".concat",
        &["(Part, ..., Whole)"],
        2..=usize::MAX,
        "Joins lists into a list, or the texts of any other terms into a string.",
        concat,
    ),
    Action::new(
        ".delete",
        &["(Index, From, Rest)", "(Start, End, From, Rest)", "(Pattern, From, Rest)"],
        3..=4,
        "A list or string without one position, the positions from `Start` up to `End`, or every \
         match of a term (in a string, of a regular expression).",
        delete,
    ),
    Action::new(
        ".sort",
        &["(List, Sorted)"],
        2..=2,
        "The items in term order, duplicates included.",
        sort,
    ),
    Action::new(".reverse", &["(List, Reversed)"], 2..=2, "A list or string backwards.", reverse),
    Action::new(
        ".min",
        &["(List, Least)", "(Template, Query, Least)"],
        2..=3,
        "The least item, or the least answer of a query; false if there is none.",
        least,
    ),
    Action::new(
        ".max",
        &["(List, Greatest)", "(Template, Query, Greatest)"],
        2..=3,
        "The greatest item, or the greatest answer of a query; false if there is none.",
        greatest,
    ),
    Action::new(
        ".union",
        &["(List1, List2, Union)"],
        3..=3,
        "The items of either list, sorted and without duplicates.",
        union,
    ),
    Action::new(
        ".intersection",
        &["(List1, List2, Common)"],
        3..=3,
        "The items of both lists, sorted and without duplicates.",
        |call| keep_shared(call, true),
    ),
    Action::new(
        ".difference",
        &["(List1, List2, Rest)"],
        3..=3,
        "The items of the first list that the second lacks, sorted and without duplicates.",
        |call| keep_shared(call, false),
    ),
    Action::new(
        ".range",
        &["(Number, From, To)", "(Number, From, To, Step)"],
        3..=4,
        "Each whole number from `From` to `To`, both included.",
        range,
    )
    .backtracking(),
];

fn member(call: &mut Call) -> Outcome {
    match &call.args[1] {
        list @ (Term::Nil | Term::Cons(_)) => {
            Ok(Answer::OneOf { pattern: call.args[0].clone(), candidates: list.clone() })
        }
        _ => collections::member(call),
    }
}

fn length(call: &mut Call) -> Outcome {
    let length = match &call.args[0] {
        list @ (Term::Nil | Term::Cons(_)) => Some(list.items().count()),
        Term::String(text) => Some(text.chars().count()),
        other => call.agent.collection(other).map(|collection| collection.len()),
    };
    length.map_or(Ok(Answer::No), |length| call.give(1, length))
}

fn is_empty(call: &Call) -> bool {
    match &call.args[0] {
        Term::Nil => true,
        Term::String(text) => text.is_empty(),
        other => call.agent.collection(other).is_some_and(|collection| collection.len() == 0),
    }
}

fn letter(letter: char) -> Term {
    Term::string(letter.to_string())
}

fn nth(call: &mut Call) -> Outcome {
    let whole = &call.args[1];
    if !whole.is_list() && whole.as_str().is_none() {
        return Err(call.wrong(1, "a list or a string"));
    }
    if call.args[0].is_variable() {
        return each_position(call);
    }
    let index = call.whole(0)?;
    let item = usize::try_from(index).ok().and_then(|index| match whole.as_str() {
        Some(text) => text.chars().nth(index).map(letter),
        None => whole.items().nth(index).cloned(),
    });
    let missing = || format!("`{}` has no position {index}", whole.brief());
    call.give(2, item.ok_or_else(|| Fault::internal_action(missing()))?)
}

/// Resumes from `[position | items left]`, so that no answer walks the list from its start.
fn each_position(call: &mut Call) -> Outcome {
    let state = call.retry.take().unwrap_or_else(|| match call.args[1].as_str() {
        Some(text) => Term::cons(0.into(), Term::list(text.chars().map(letter))),
        None => Term::cons(0.into(), call.args[1].clone()),
    });
    let Term::Cons(state) = &state else { return Ok(Answer::No) };
    let (mut position, mut rest) = (state.head().as_number().unwrap_or(0.0), state.tail());
    while let Term::Cons(cell) = rest {
        let mark = call.bindings.mark();
        if call.matches(2, [cell.head().clone()])? && call.matches(0, [position.into()])? {
            let state = Term::cons((position + 1.0).into(), cell.tail().clone());
            return Ok(Answer::YesAndRetry(state));
        }
        call.bindings.undo(mark);
        (position, rest) = (position + 1.0, cell.tail());
    }
    Ok(Answer::No)
}

fn concat(call: &mut Call) -> Outcome {
    let last = call.last();
    if !call.args[0].is_list() {
        return concat_texts(call);
    }
    call.list_or_variable(last).map_err(Fault::into_internal_action)?;
    let mut front = Vec::new();
    for index in 0..last - 1 {
        front.extend(call.list(index)?.items());
        call.check_size(front.len())?;
    }
    // The last part is shared, not copied.
    let whole = Term::list_with_tail(front.into_iter().cloned(), call.list(last - 1)?.clone());
    call.give(last, whole)
}

fn concat_texts(call: &mut Call) -> Outcome {
    let last = call.last();
    let mut whole = String::with_capacity(32);
    for index in 0..last {
        match call.args[index] {
            Term::Number(value) => _ = format_number(value, &mut whole),
            _ => whole += &call.text_at(index)?,
        }
        call.check_size(whole.len())?;
    }
    match call.args[last].is_variable() {
        true => call.give(last, Term::string(whole.as_str())),
        false => Ok((call.text_at(last)? == whole).into()),
    }
}

fn delete(call: &mut Call) -> Outcome {
    let (args, last) = (call.args, call.last());
    let (pattern, whole) = (&args[0], &args[last - 1]);
    let is_regex = last == 2 && pattern.as_str().is_some();
    if !whole.is_list() && whole.as_str().is_none() && (!is_regex || whole.is_variable()) {
        return Err(call.wrong(last - 1, "a list or a string").into_internal_action());
    }
    let rest = if last == 3 || pattern.as_number().is_some() {
        let position = |index| call.whole(index).map_err(Fault::into_internal_action);
        let start = position(0)?;
        let end = if last == 3 { position(1)? } else { start.saturating_add(1) };
        without_positions(whole, start.max(0) as usize, end.max(0) as usize)
    } else if !whole.is_list() {
        Term::string(regex::replace_all(call, &call.text_at(1)?, &call.text_at(0)?, "")?)
    } else {
        let mut kept = Vec::new();
        for item in whole.items() {
            if !call.could_unify(pattern, item)? {
                kept.push(item.clone());
            }
        }
        Term::list_with_tail(kept, Term::Nil)
    };
    call.give(last, rest)
}

fn without_positions(whole: &Term, start: usize, end: usize) -> Term {
    let end = end.max(start);
    if let Some(text) = whole.as_str() {
        if end > text.chars().count() {
            return whole.clone();
        }
        return Term::string(
            text.chars().take(start).chain(text.chars().skip(end)).collect::<String>(),
        );
    }
    let front: Vec<_> = whole.items().take(start).cloned().collect();
    Term::list_with_tail(front, tails(whole).nth(end).cloned().unwrap_or_default())
}

/// A list, then the list without its first item, and so on to its end.
pub(super) fn tails(list: &Term) -> impl Iterator<Item = &Term> {
    std::iter::successors(Some(list), |rest| match rest {
        Term::Cons(cell) => Some(cell.tail()),
        _ => None,
    })
}

fn sort(call: &mut Call) -> Outcome {
    let list = call.list(0)?;
    let mut items = Vec::with_capacity(list.height());
    items.extend(list.items().cloned());
    match call.args[0].contents().has(Contents::HANDLE) {
        true => items.sort_by_cached_key(|item| call.agent.freeze(item.clone())),
        false => Term::sort(&mut items),
    }
    call.give(1, Term::list_with_tail(items, Term::Nil))
}

fn reverse(call: &mut Call) -> Outcome {
    let reversed = match &call.args[0] {
        Term::String(text) => Term::string(text.chars().rev().collect::<String>()),
        list if list.is_list() => {
            call.list_or_variable(1)?;
            // An open list keeps its variable at the end.
            let end = if list.is_ground() { Term::Nil } else { list.list_end().clone() };
            Term::reversed_onto(list.items().cloned(), end)
        }
        _ => return Err(call.wrong(0, "a list or a string")),
    };
    call.give(1, reversed)
}

fn least(call: &mut Call) -> Outcome {
    call.list(0)?.items().min().map_or(Ok(Answer::No), |item| call.give(1, item.clone()))
}

fn greatest(call: &mut Call) -> Outcome {
    call.list(0)?.items().max().map_or(Ok(Answer::No), |item| call.give(1, item.clone()))
}

fn distinct<'a>(items: impl Iterator<Item = &'a Term>) -> Vec<&'a Term> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items.dedup();
    items
}

fn union(call: &mut Call) -> Outcome {
    let items = distinct(call.list(0)?.items().chain(call.list(1)?.items()));
    call.list_or_variable(2)?;
    call.check_size(items.len())?;
    call.give(2, Term::list_with_tail(items.into_iter().cloned(), Term::Nil))
}

fn keep_shared(call: &mut Call, shared: bool) -> Outcome {
    let (mut items, others) = (distinct(call.list(0)?.items()), distinct(call.list(1)?.items()));
    call.list_or_variable(2)?;
    items.retain(|item| others.binary_search(item).is_ok() == shared);
    call.give(2, Term::list_with_tail(items.into_iter().cloned(), Term::Nil))
}

fn range(call: &mut Call) -> Outcome {
    let (from, to) = (call.whole(1)?, call.whole(2)?);
    let step = if call.args.len() == 4 { call.whole(3)? } else { 1 };
    if step == 0 {
        return Err(call.wrong(3, "a whole number other than 0"));
    }
    if call.args[0].is_variable() {
        return Ok(Answer::Range { pattern: call.args[0].clone(), from, to, step });
    }
    let number = call.whole(0)?;
    let within = if step > 0 { from..=to } else { to..=from };
    let on_a_step = number.abs_diff(from).is_multiple_of(step.unsigned_abs());
    Ok((within.contains(&number) && on_a_step).into())
}
