//! Files: including source, saving an agent, and listing folders.
//!
//! Files are the one thing that an agent changes during a round. So an action that touches them
//! first waits for the agents before its own, and sees what it would see on one thread.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::Path;

use super::arguments::Outcome;
use super::regex;
use crate::agent::{Action, Call, Effect, Society};
use crate::diagnostic::Diagnostic;
use crate::logic::{Answer, Fault};
use crate::platform::threads::wait_for_earlier_jobs;
use crate::platform::{files, sandbox};
use crate::program::Program;
use crate::source::path;
use crate::term::{Symbol, Term};
use crate::{program, source};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".include",
        &["(File)", "(File, Namespace)"],
        1..=2,
        "Adds the beliefs and plans of a source file and starts its goals. A free `Namespace` \
         becomes a new one.",
        include,
    ),
    Action::new(
        ".save_agent",
        &["(File)", "(File, Goals)"],
        1..=2,
        "Writes the agent's beliefs, rules and plans as a source file, with a list of initial \
         goals.",
        save_agent,
    ),
    Action::new(
        ".list_files",
        &["(Folder, Files)", "(Folder, Regex, Files)"],
        2..=3,
        "The paths of the files in and below a folder, or of those whose whole names match, \
         sorted.",
        list_files,
    ),
];

fn cannot_include(errors: &[Diagnostic]) -> Fault {
    let describe = |error: &Diagnostic| match error.place() {
        Some(place) => format!("{place}: {}", error.message()),
        None => error.message().to_owned(),
    };
    Fault::internal_action(errors.iter().map(describe).collect::<Vec<_>>().join("; "))
}

/// Rejects a file that is included so often that copies of its unlabelled plans accumulate.
fn check_copies(call: &Call, program: &Program, file: &str) -> Result<(), Fault> {
    const MOST_COPIES: usize = 10_000;
    let is_unlabelled = |plan: &&Term| plan.as_plan().is_some_and(|parts| parts.label.is_none());
    let Some(first) = program.plans.iter().find(is_unlabelled) else { return Ok(()) };
    // Copies in other namespaces have other triggers.
    let library = &call.agent.library;
    let trigger = first.as_plan().and_then(|parts| {
        let (kind, literal) = parts.trigger.as_trigger()?;
        Some((kind, literal.predicate()?))
    });
    let plans = trigger.map_or(library.plans(), |(kind, key)| library.candidates(kind, &key));
    let mut copies = plans.iter().filter(|plan| plan.source.place() == first.place());
    if plans.len() < MOST_COPIES || copies.nth(MOST_COPIES - 1).is_none() {
        return Ok(());
    }
    Err(Fault::fatal(format!("`{file}` has been included {MOST_COPIES} times"))
        .with_help("each `.include` adds the file's plans and starts its goals again"))
}

fn include(call: &mut Call) -> Outcome {
    let namespace = match call.args.get(1) {
        None => None,
        Some(Term::Atom(name)) => Some(*name),
        Some(Term::Variable(..)) => Some(Symbol::new(&format!("ns__{}", call.agent.next_serial()))),
        Some(_) => return Err(call.wrong(1, "an atom or a free variable")),
    };
    wait_for_earlier_jobs();
    let files = &call.cx.society.files;
    let caller = call.place().map(|place| place.span());
    let file = files.find(call.string(0)?, caller.as_ref().map(|span| &*span.file));
    let file = file.map_err(|error| cannot_include(&[error]))?;
    let mut program =
        program::load_file(files, &file, namespace).map_err(|errors| cannot_include(&errors))?;
    check_copies(call, &program, &file.name)?;
    for warning in program.warnings.drain(..) {
        call.cx.emit(Effect::Warn(warning));
    }
    call.agent.load(&program, call.cx).map_err(|error| cannot_include(&[error]))?;
    call.give_each(1, namespace.map(Term::Atom))
}

/// The agent as source text. A set, map or queue is written as the list of its items.
fn source_text(call: &Call, goals: &Term) -> Result<String, Fault> {
    let beliefs = &call.agent.beliefs;
    let predicates = beliefs.predicates();
    let clauses =
        predicates.iter().flat_map(|key| beliefs.of(key)).map(|belief| ("", belief.to_term()));
    let clauses = clauses.chain(goals.items().map(|goal| ("!", goal.clone())));
    let plans = call.agent.library.plans().iter().map(|plan| ("", plan.source.clone()));
    let mut text = String::new();
    for (prefix, clause) in clauses.chain(plans) {
        // Fails for a term that would print larger than memory.
        call.printed(&clause)?;
        let clause = call.with_lists(clause);
        let _ = writeln!(text, "{prefix}{:#}{}", clause.unbraced(), clause.clause_end());
    }
    Ok(text)
}

fn save_agent(call: &mut Call) -> Outcome {
    if call.args[0].as_str().is_none() && call.args[0].as_atom().is_none() {
        return Err(call.wrong(0, "the name of a file"));
    }
    let text = source_text(call, if call.args.len() == 2 { call.list(1)? } else { &Term::Nil })?;
    let society = call.cx.society;
    let name = society.files.one_name(&path::join(society.files.base(), &call.text_at(0)?));
    let failure = |error: Diagnostic| Fault::internal_action(error.message().to_owned());
    // Not even among the files that the command itself may write.
    if sandbox::is_active() {
        let cause = sandbox::refusal("lets a program write nothing");
        return Err(failure(source::cannot_write(Path::new(&name), cause)));
    } else if society.replaying {
        return Ok(Answer::Yes);
    }
    wait_for_earlier_jobs();
    if let Some(mut withheld) = society.withheld_files() {
        source::check_replaceable(Path::new(&name)).map_err(failure)?;
        society.files.forget(&name);
        society.files.remember(&name, &text);
        withheld.insert(name, text);
    } else {
        source::replace(Path::new(&name), &[text.as_bytes()]).map_err(failure)?;
        society.files.forget(&name);
    }
    Ok(Answer::Yes)
}

fn list_files(call: &mut Call) -> Outcome {
    wait_for_earlier_jobs();
    let question = Term::list(call.args[..call.last()].iter().cloned());
    let found = call.cx.read_outside(question, || files_found(call))?;
    call.give(call.last(), found)
}

/// The names in a folder, with those of the files that this run has saved and not yet written.
fn names_in(folder: &str, society: &Society) -> BTreeSet<String> {
    let mut names = BTreeSet::from_iter(source::list(folder));
    if let Some(withheld) = society.withheld_files() {
        let folder = path::absolute(folder);
        let here = withheld.keys().filter(|name| path::absolute(path::folder_of(name)) == folder);
        names.extend(here.map(|name| path::file_name(name).to_owned()));
    }
    names
}

fn files_found(call: &Call) -> Result<Term, Fault> {
    let pattern = if call.args.len() == 3 { Some(call.string(1)?) } else { None };
    let on_disk = |shown: &str| path::join(call.cx.society.files.base(), shown);
    let (mut folders, mut found) = (vec![call.string(0)?.to_owned()], Vec::new());
    if let Err(cause) = source::check_readable(&on_disk(&folders[0])) {
        return Err(Fault::internal_action(format!("cannot list `{}`: {cause}", folders[0])));
    }
    while let Some(folder) = folders.pop() {
        for name in names_in(&on_disk(&folder), call.cx.society) {
            let separator = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
            let shown = format!("{folder}{separator}{name}");
            if !source::is_folder(&on_disk(&shown)) {
                if pattern.map_or(Ok(true), |pattern| regex::matches_whole(pattern, &name))? {
                    found.push(Term::string(shown));
                }
            } else if !files::is_link(on_disk(&shown)) {
                folders.push(shown);
            }
        }
    }
    found.sort();
    Ok(Term::list(found))
}
