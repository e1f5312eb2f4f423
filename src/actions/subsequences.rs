//! Contiguous parts of lists and strings.

use std::borrow::Cow;

use super::arguments::Outcome;
use super::lists::tails;
use crate::agent::{Action, Call};
use crate::logic::{Answer, Fault};
use crate::term::Term;

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".prefix",
        &["(Prefix, Whole)"],
        2..=2,
        "Each beginning of a list or string, longest first.",
        prefix,
    )
    .backtracking(),
    Action::new(
        ".suffix",
        &["(Suffix, Whole)"],
        2..=2,
        "Each ending of a list or string, longest first.",
        suffix,
    )
    .backtracking(),
    Action::new(
        ".sublist",
        &["(Part, List)"],
        2..=2,
        "Each unbroken run of items, by where it starts and longest first; `[]` comes last.",
        sublist,
    )
    .backtracking(),
    Action::new(
        ".substring",
        &["(Part, Whole)", "(Part, Whole, Start)", "(Part, Whole, Start, End)"],
        2..=4,
        "The text of `Part` occurs in that of `Whole`, with its first letter at `Start` and its \
         last at `End`. A free `Part` becomes the text from `Start` up to, and without, `End`.",
        substring,
    )
    .backtracking(),
];

/// How many items a pattern has, if it can only match lists of that length.
fn fixed_length(pattern: &Term) -> Option<usize> {
    matches!(pattern.list_end(), Term::Nil).then(|| pattern.items().count())
}

/// Matches the longest prefix of `list` with `least` to `most` items, and returns its length.
fn match_beginning(
    call: &mut Call,
    list: &Term,
    least: usize,
    most: usize,
) -> Result<Option<usize>, Fault> {
    let pattern = &call.args[0];
    if let (Some(first), Some(other)) = (pattern.items().next(), list.items().next())
        && !call.could_unify(first, other)?
    {
        return Ok(None);
    }
    let (least, most) =
        fixed_length(pattern).map_or((least, most), |n| (least.max(n), most.min(n)));
    let items: Vec<_> = list.items().take(most).collect();
    for length in (least..=items.len()).rev() {
        if call.matches(0, [Term::list(items[..length].iter().copied().cloned())])? {
            return Ok(Some(length));
        }
        // The pattern's tail is a variable, so a shorter list would fail too.
        if call.args[0].list_end().is_variable() {
            break;
        }
    }
    Ok(None)
}

fn check_part(call: &Call) -> Result<(), Fault> {
    match &call.args[0] {
        Term::Variable(..) | Term::String(_) => Ok(()),
        part if part.is_list() => Ok(()),
        _ => Err(call.wrong(0, "a list, a string or a variable")),
    }
}

fn prefix(call: &mut Call) -> Outcome {
    check_part(call)?;
    let (args, shorter_than) = (call.args, call.resumed_at().unwrap_or(usize::MAX));
    let length = match (&args[0], args[1].as_str()) {
        (Term::String(part), Some(whole)) => return Ok(whole.starts_with(&**part).into()),
        (_, Some(whole)) => {
            let end =
                (0..shorter_than.min(whole.len() + 1)).rfind(|&end| whole.is_char_boundary(end));
            let end = end.unwrap_or(0);
            call.matches(0, [Term::string(&whole[..end])])?.then_some(end)
        }
        _ if args[1].is_list() => match_beginning(call, &args[1], 0, shorter_than - 1)?,
        _ => return Err(call.wrong(1, "a list or a string")),
    };
    Ok(match length {
        None => Answer::No,
        Some(0) => Answer::Yes,
        Some(length) => Answer::YesAndRetry(length.into()),
    })
}

fn suffix(call: &mut Call) -> Outcome {
    check_part(call)?;
    let args = call.args;
    match (&args[0], &args[1]) {
        (Term::String(part), Term::String(whole)) => Ok(whole.ends_with(&**part).into()),
        (_, Term::String(whole)) => {
            let start = call.resumed_at().unwrap_or(0);
            let matched = call.matches(0, [Term::string(&whole[start..])])?;
            Ok(match whole[start..].chars().next().filter(|_| matched) {
                Some(first) => Answer::YesAndRetry((start + first.len_utf8()).into()),
                None => matched.into(),
            })
        }
        (pattern, list) if list.is_list() => {
            if let Some(length) = fixed_length(pattern) {
                let start = list.items().count().saturating_sub(length);
                return call.give(0, tails(list).nth(start).cloned().unwrap_or_default());
            }
            let left = call.retry.take().unwrap_or_else(|| list.clone());
            for rest in tails(&left) {
                if call.matches(0, [rest.clone()])? {
                    let Term::Cons(cell) = rest else { return Ok(Answer::Yes) };
                    return Ok(Answer::YesAndRetry(cell.tail().clone()));
                }
            }
            Ok(Answer::No)
        }
        _ => Err(call.wrong(1, "a list or a string")),
    }
}

/// Resumes from `[most items | list left]`.
fn sublist(call: &mut Call) -> Outcome {
    call.list_or_variable(0)?;
    let (mut most, left) = match call.retry.take() {
        Some(Term::Cons(state)) => {
            (state.head().as_number().unwrap_or(0.0) as usize, state.tail().clone())
        }
        _ => (usize::MAX, call.list(1)?.clone()),
    };
    for rest in tails(&left) {
        if let Some(length) = match_beginning(call, rest, 1, most)? {
            return Ok(Answer::YesAndRetry(Term::cons((length - 1).into(), rest.clone())));
        }
        most = usize::MAX;
    }
    call.give(0, Term::Nil)
}

fn substring(call: &mut Call) -> Outcome {
    let args = call.args;
    let positions_given = args.len() > 2 && args[2..].iter().all(|arg| arg.as_number().is_some());
    if let Some(free) = args[..2].iter().position(Term::is_variable).filter(|_| positions_given) {
        return extract(call, free);
    }
    let (part, whole) = (searched_text(call, 0)?, searched_text(call, 1)?);
    if args.len() == 2 {
        return Ok(whole.contains(&*part).into());
    }
    let letters = part.chars().count() as f64;
    if let Some(start) = args[2].as_number() {
        let rest = byte_offset(&whole, start as i64).map(|offset| &whole[offset..]);
        let found = rest.is_some_and(|rest| rest.starts_with(&*part));
        return Ok((found && call.matches(3, [(start + letters - 1.0).into()])?).into());
    }
    // The search resumes from a byte offset, saved with the number of characters before it.
    let resumed = |index| call.retry.as_ref()?.items().nth(index)?.as_number();
    let (mut offset, mut start) = (resumed(0).unwrap_or(0.0) as usize, resumed(1).unwrap_or(0.0));
    while let Some(found) = whole.get(offset..).and_then(|rest| rest.find(&*part)) {
        start += whole[offset..offset + found].chars().count() as f64;
        offset += found + whole[offset + found..].chars().next().map_or(1, char::len_utf8);
        let matched = call.matches(2, [start.into(), (start + letters - 1.0).into()])?;
        start += 1.0;
        if matched {
            return Ok(Answer::YesAndRetry(Term::list([offset.into(), start.into()])));
        }
    }
    Ok(Answer::No)
}

/// A body is searched as it is written in its plan, without braces.
fn searched_text<'a>(call: &Call<'a, '_>, index: usize) -> Result<Cow<'a, str>, Fault> {
    let text = call.text_at(index)?;
    let steps = text.strip_prefix("{ ").and_then(|inside| inside.strip_suffix(" }"));
    Ok(steps
        .filter(|_| call.args[index].is_body())
        .map(|steps| steps.to_owned().into())
        .unwrap_or(text))
}

fn byte_offset(text: &str, position: i64) -> Option<usize> {
    let offsets = text.char_indices().map(|(offset, _)| offset);
    offsets.chain([text.len()]).nth(usize::try_from(position).ok()?)
}

/// Binds argument `free` to a substring of the other text.
fn extract(call: &mut Call, free: usize) -> Outcome {
    let whole = searched_text(call, 1 - free)?;
    let start = byte_offset(&whole, call.whole(2)?);
    let end =
        if call.args.len() == 4 { byte_offset(&whole, call.whole(3)?) } else { Some(whole.len()) };
    let Some(piece) = start.zip(end).and_then(|(start, end)| whole.get(start..end)) else {
        let (text, letters) = (call.args[1 - free].brief(), whole.chars().count());
        let message =
            format!("`.substring` was given positions outside {text}, which has {letters} letters");
        return Err(Fault::internal_action(message));
    };
    call.give(free, Term::string(piece))
}
