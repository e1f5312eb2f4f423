//! Sets, maps and queues, which change in place and are shared by whatever holds them.

use super::arguments::Outcome;
use crate::agent::{Action, Call, Collection};
use crate::logic::{Answer, Base, Fault};
use crate::term::{Symbol, Term, sym};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(".set.create", &["(Set)"], 1..=1, "A new, empty set.", |call| {
        create(call, sym::SET)
    }),
    Action::new(
        ".set.add",
        &["(Set, Item)"],
        2..=2,
        "Adds an item. A free `Set` becomes a new set.",
        add,
    ),
    Action::new(
        ".set.add_all",
        &["(Set, Items)"],
        2..=2,
        "Adds the items of a list, set or queue.",
        add_all,
    ),
    Action::new(
        ".set.union",
        &["(Set, Items)"],
        2..=2,
        "Another name for `.set.add_all`.",
        add_all,
    ),
    Action::new(
        ".set.remove",
        &["(Set, Item)"],
        2..=2,
        "Removes an item, if it is there.",
        |call| remove_from_set(call, vec![call.args[1].clone()]),
    ),
    Action::new(
        ".set.difference",
        &["(Set, Items)"],
        2..=2,
        "Removes the items of a list, set or queue.",
        |call| remove_from_set(call, items_at(call, 1)?),
    ),
    Action::new(
        ".set.intersection",
        &["(Set, Items)"],
        2..=2,
        "Keeps only the items of a list, set or queue.",
        intersect,
    ),
    Action::new(".set.clear", &["(Set)"], 1..=1, "Removes every item.", clear),
    Action::new(".set.copy", &["(Set, Copy)"], 2..=2, "A separate set with the same items.", copy),
    Action::new(".set.to_list", &["(Set, List)"], 2..=2, "The items in term order.", to_list),
    Action::new(".map.create", &["(Map)"], 1..=1, "A new, empty map.", |call| {
        create(call, sym::MAP)
    }),
    Action::new(
        ".map.put",
        &["(Map, Key, Value)"],
        3..=3,
        "Gives a key a value, in place of any other. A free `Map` becomes a new map.",
        add,
    ),
    Action::new(
        ".map.get",
        &["(Map, Key, Value)", "(Map, Key, Value, Default)"],
        3..=4,
        "The value of a key. For a missing key it is `Default`, or the action is false.",
        get,
    ),
    Action::new(
        ".map.remove",
        &["(Map, Key, Value)"],
        3..=3,
        "Removes a key and gives its value; false if it is missing.",
        remove_from_map,
    ),
    Action::new(".map.key", &["(Map, Key)"], 2..=2, "Each key, in term order.", |call| {
        own(call).map(drop).and_then(|()| each_item(call, 0, 1))
    })
    .backtracking(),
    Action::new(
        ".map.value",
        &["(Map, Value)"],
        2..=2,
        "Each value, in the order of the keys.",
        each_value,
    )
    .backtracking(),
    Action::new(".map.clear", &["(Map)"], 1..=1, "Removes every key.", clear),
    Action::new(
        ".map.copy",
        &["(Map, Copy)"],
        2..=2,
        "A separate map with the same keys and values.",
        copy,
    ),
    Action::new(
        ".queue.create",
        &["(Queue)", "(Queue, priority)"],
        1..=2,
        "A new, empty queue: first in, first out, or least first with `priority`.",
        create_queue,
    ),
    Action::new(".queue.add", &["(Queue, Item)"], 2..=2, "Adds an item.", add),
    Action::new(
        ".queue.add_all",
        &["(Queue, Items)"],
        2..=2,
        "Adds the items of a list, set or queue.",
        add_all,
    ),
    Action::new(
        ".queue.head",
        &["(Queue, Item)"],
        2..=2,
        "The next item; false if there is none.",
        |call| head(call).map(Answer::from),
    ),
    Action::new(
        ".queue.remove",
        &["(Queue, Item)"],
        2..=2,
        "Takes out the next item; false if there is none.",
        remove_from_queue,
    ),
    Action::new(".queue.clear", &["(Queue)"], 1..=1, "Removes every item.", clear),
    Action::new(
        ".queue.copy",
        &["(Queue, Copy)"],
        2..=2,
        "A separate queue with the same items.",
        copy,
    ),
    Action::new(
        ".queue.to_list",
        &["(Queue, List)"],
        2..=2,
        "The items in the order in which they would leave.",
        to_list,
    ),
];

/// The first argument, which must be the kind of collection that the action is named after.
fn own<'c>(call: &'c Call) -> Result<&'c Collection, Fault> {
    let name = &call.name.as_str()[1..];
    let fitting = call.agent.collection(&call.args[0]).filter(|own| name.starts_with(own.kind()));
    fitting.ok_or_else(|| {
        let kind = name.split('.').next().unwrap_or(name);
        call.wrong(0, &format!("a {kind}")).with_help(format!("make one with `.{kind}.create`"))
    })
}

/// Modifies the collection that a handle refers to.
fn change<T>(
    call: &mut Call,
    handle: &Term,
    change: impl FnOnce(&mut Collection) -> Option<T>,
) -> Option<T> {
    call.agent.cold_mut().collections.get_mut(handle).and_then(change)
}

/// Converts a run-time term to the form that a collection stores and sorts.
fn key(call: &Call, term: &Term) -> Term {
    let frozen = call.agent.freeze(term.clone());
    if frozen.is_ground() { frozen } else { frozen.renumbered() }
}

/// A stored item as a run-time term.
fn taken_out(call: &mut Call, item: Term) -> Term {
    let item = call.agent.thaw(item);
    if item.is_ground() { item } else { call.bindings.import(&item) }
}

fn items_at(call: &Call, index: usize) -> Result<Vec<Term>, Fault> {
    match call.agent.collection(&call.args[index]) {
        None if call.args[index].is_list() => Ok(call.args[index].items().cloned().collect()),
        None | Some(Collection::Map(_)) => Err(call.wrong(index, "a list, a set or a queue")),
        Some(collection) => Ok(collection.items()),
    }
}

fn create(call: &mut Call, functor: Symbol) -> Outcome {
    if !call.args[0].is_variable() {
        return Err(call.wrong(0, "a free variable").into_ia_failed());
    }
    let handle = call.agent.cold_mut().collections.create(Collection::empty(functor));
    call.give(0, handle)
}

fn create_queue(call: &mut Call) -> Outcome {
    match call.args.get(1) {
        None => create(call, sym::QUEUE),
        Some(order) if order.text() == "priority" => create(call, sym::PRIORITY_QUEUE),
        Some(_) => Err(call.wrong(1, "`priority`")),
    }
}

fn add(call: &mut Call) -> Outcome {
    insert(call, &call.args[1..2])
}

fn add_all(call: &mut Call) -> Outcome {
    insert(call, &items_at(call, 1)?)
}

fn insert(call: &mut Call, items: &[Term]) -> Outcome {
    let name = call.name.as_str();
    let (handle, sorted) = if call.args[0].is_variable() && !name.starts_with(".queue") {
        create(call, if name.starts_with(".set") { sym::SET } else { sym::MAP })?;
        (call.bindings.view(&call.args[0], Base::ZERO), true)
    } else {
        (call.args[0].clone(), own(call)?.is_sorted())
    };
    for item in items {
        let item = if sorted { key(call, item) } else { item.renumbered() };
        let value = call.args.get(2).map(Term::renumbered).unwrap_or_default();
        let size = change(call, &handle, |collection| {
            collection.insert(item, value);
            Some(collection.len())
        });
        call.check_size(size.unwrap_or(0))?;
    }
    Ok(Answer::Yes)
}

fn replace_with(call: &mut Call, new: Collection) -> Outcome {
    Ok(change(call, &call.args[0], |old| Some(std::mem::replace(old, new))).is_some().into())
}

fn remove_from_set(call: &mut Call, items: Vec<Term>) -> Outcome {
    own(call)?;
    for item in items {
        let item = key(call, &item);
        change(call, &call.args[0], |collection| match collection {
            Collection::Set(items) => items.remove(&item),
            _ => None,
        });
    }
    Ok(Answer::Yes)
}

fn intersect(call: &mut Call) -> Outcome {
    let Collection::Set(set) = own(call)? else { return Ok(Answer::No) };
    let others = items_at(call, 1)?.into_iter().map(|item| key(call, &item));
    let shared = others.filter(|item| set.contains(item)).collect();
    replace_with(call, Collection::Set(shared))
}

fn clear(call: &mut Call) -> Outcome {
    replace_with(call, Collection::empty(own(call)?.functor()))
}

fn copy(call: &mut Call) -> Outcome {
    let copy = own(call)?.clone();
    let handle = call.agent.cold_mut().collections.create(copy);
    call.give(1, handle)
}

fn to_list(call: &mut Call) -> Outcome {
    let list = Term::list(own(call)?.items().into_iter().map(|item| taken_out(call, item)));
    call.give(1, list)
}

fn give_stored(call: &mut Call, index: usize, item: Term) -> Result<bool, Fault> {
    let mark = call.bindings.mark();
    let item = taken_out(call, item);
    let matched = call.matches(index, [item])?;
    if !matched {
        call.bindings.undo(mark);
    }
    Ok(matched)
}

fn get(call: &mut Call) -> Outcome {
    let Collection::Map(entries) = own(call)? else { return Ok(Answer::No) };
    match (entries.get(&key(call, &call.args[1])).cloned(), call.args.get(3)) {
        (Some(value), _) => give_stored(call, 2, value).map(Answer::from),
        (None, Some(default)) => call.give(2, default.clone()),
        (None, None) => Ok(Answer::No),
    }
}

fn remove_from_map(call: &mut Call) -> Outcome {
    own(call)?;
    let key = key(call, &call.args[1]);
    let value = change(call, &call.args[0], |collection| match collection {
        Collection::Map(entries) => entries.remove(&key),
        _ => None,
    });
    value.map_or(Ok(false), |value| give_stored(call, 2, value)).map(Answer::from)
}

fn head(call: &mut Call) -> Result<bool, Fault> {
    own(call)?.visit(None).map_or(Ok(false), |first| give_stored(call, 1, first.item))
}

fn remove_from_queue(call: &mut Call) -> Outcome {
    own(call)?;
    let first = change(call, &call.args[0], |collection| match collection {
        Collection::Queue(items) => items.pop_front(),
        Collection::Priority { items, .. } => items.remove_min().map(|(item, _)| item),
        _ => None,
    });
    first.map_or(Ok(false), |first| give_stored(call, 1, first)).map(Answer::from)
}

/// `.member` of anything but a list.
pub(super) fn member(call: &mut Call) -> Outcome {
    match call.agent.collection(&call.args[1]) {
        None | Some(Collection::Map(_)) => Err(call.wrong(1, "a list, a set or a queue")),
        Some(_) => each_item(call, 1, 0),
    }
}

fn each_item(call: &mut Call, holder: usize, pattern: usize) -> Outcome {
    let wanted = call.args[pattern].is_ground().then(|| key(call, &call.args[pattern]));
    match (call.agent.collection(&call.args[holder]), wanted) {
        (Some(Collection::Set(items)), Some(item)) => Ok(items.contains(&item).into()),
        (Some(Collection::Map(entries)), Some(key)) => Ok(entries.contains_key(&key).into()),
        _ => enumerate(call, holder, pattern, false),
    }
}

fn each_value(call: &mut Call) -> Outcome {
    own(call)?;
    enumerate(call, 0, 1, true)
}

fn enumerate(call: &mut Call, holder: usize, pattern: usize, values: bool) -> Outcome {
    let mut cursor = call.retry.take();
    while let Some(next) =
        call.agent.collection(&call.args[holder]).and_then(|all| all.visit(cursor.as_ref()))
    {
        if give_stored(call, pattern, if values { next.value } else { next.item })? {
            return Ok(Answer::YesAndRetry(next.cursor));
        }
        cursor = Some(next.cursor);
    }
    Ok(Answer::No)
}
