//! Variables that are used in arithmetic or comparisons while unbound, or that are reassigned.
//!
//! Any other occurrence of a variable is assumed to bind it, so there are no false positives.

use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::{is_print, query_of};
use crate::diagnostic::{Diagnostic, Place, nearest};
use crate::term::{Form, Relation, StepKind, Symbol, Term, VarSlot, sym};

enum Task<'a> {
    Clause(&'a Term),
    /// A formula, or a body.
    Run(&'a Term),
    Bind(&'a Term),
    /// Reads a term and binds nothing.
    Show(&'a Term),
    Mark,
    /// Forgets what was bound since the last mark.
    Undo,
}

struct Suspect {
    variable: (VarSlot, Symbol),
    place: Option<Place>,
    /// A comparison needs its values immediately; arithmetic can be evaluated later.
    compared: bool,
}

#[derive(Default)]
struct Flow {
    bound: FxHashSet<VarSlot>,
    trail: Vec<VarSlot>,
    marks: Vec<usize>,
    /// How many suspects there were when each variable was last bound.
    last_bound: FxHashMap<VarSlot, usize>,
    suspects: Vec<Suspect>,
}

/// The warnings for one plan or rule.
pub(super) fn check(clause: &Term) -> Vec<Diagnostic> {
    let mut flow = Flow::default();
    let mut tasks = vec![Task::Clause(clause)];
    while let Some(task) = tasks.pop() {
        let expansion = tasks.len();
        flow.perform(task, &mut tasks);
        tasks[expansion..].reverse();
    }
    let mut reported = FxHashSet::default();
    let certain = flow.suspects.iter().enumerate().filter(|(index, suspect)| {
        let number = suspect.variable.0;
        let bound_later = flow.last_bound.get(&number).is_some_and(|count| count > index);
        (suspect.compared || !bound_later) && reported.insert(number)
    });
    let unbound = certain.map(|(_, suspect)| flow.warning(suspect, clause));
    let assignments = clause.subterms(|part| !part.is_ground()).filter_map(assignment);
    unbound.chain(assignments).take(super::MOST_WARNINGS).collect()
}

/// The warning for `X = X + 1`, which other languages take as an assignment.
fn assignment(term: &Term) -> Option<Diagnostic> {
    let [variable @ Term::Variable(_, name), sum] = term.args() else { return None };
    let [first, Term::Number(step)] = sum.args() else { return None };
    let is_sum = sum.functor().is_some_and(|operator| matches!(operator.as_str(), "+" | "-"));
    let unifies = term.form() == Some(Form::Relation(Relation::Unify));
    (unifies && is_sum && first == variable && *step != 0.0).then(|| {
        Diagnostic::warning(format!("this is always false: `{name}` cannot change its value"))
            .at(term.place())
            .help(format!("give the new value a new name, such as `New{name}`, or keep it in a belief with `-+`"))
    })
}

impl Flow {
    fn perform<'a>(&mut self, task: Task<'a>, next: &mut Vec<Task<'a>>) {
        match task {
            Task::Mark => self.marks.push(self.trail.len()),
            Task::Undo => {
                for number in self.trail.split_off(self.marks.pop().unwrap_or_default()) {
                    self.bound.remove(&number);
                }
            }
            Task::Clause(clause) => match clause.args() {
                [head, body] => {
                    self.bind_all(head);
                    next.push(Task::Run(body));
                }
                [label, trigger, context, body, condition, sub_plans] => {
                    [label, trigger, condition].into_iter().for_each(|part| self.bind_all(part));
                    next.extend([Task::Run(context), Task::Run(body)]);
                    next.extend(sub_plans.items().map(Task::Clause));
                }
                _ => {}
            },
            Task::Bind(term) => self.data(term, true, next),
            Task::Show(term) => self.data(term, false, next),
            Task::Run(term) => self.run(term, next),
        }
    }

    fn bind_all(&mut self, term: &Term) {
        for (number, _) in term.variables() {
            self.last_bound.insert(number, self.suspects.len());
            if self.bound.insert(number) {
                self.trail.push(number);
            }
        }
    }

    fn run<'a>(&mut self, term: &'a Term, next: &mut Vec<Task<'a>>) {
        let args = term.args();
        match term.form() {
            _ if term.is_ground() => {}
            Some(Form::Step(StepKind::Do | StepKind::Test) | Form::And | Form::Or) => {
                next.extend(args.iter().map(Task::Run));
            }
            Some(Form::Step(_)) => next.extend([Task::Bind(&args[0]), Task::Run(&args[1])]),
            Some(Form::Not) => next.extend([Task::Mark, Task::Run(&args[0]), Task::Undo]),
            Some(Form::Relation(Relation::Unify | Relation::Univ) | Form::Function(_)) => {
                next.extend(args.iter().map(Task::Bind));
            }
            Some(Form::Relation(_)) => {
                args.iter().for_each(|side| self.calculate(side, term.place(), true, next));
            }
            Some(Form::Action) => action(term, next),
            _ => next.push(Task::Bind(term)),
        }
    }

    fn data<'a>(&mut self, term: &'a Term, binds: bool, next: &mut Vec<Task<'a>>) {
        match term.form() {
            _ if term.is_ground() => {}
            None if term.is_variable() && binds => self.bind_all(term),
            Some(form) if form.is_calculation() => self.calculate(term, term.place(), false, next),
            None | Some(Form::Literal | Form::Open) => {
                next.extend(term.children().map(if binds { Task::Bind } else { Task::Show }));
            }
            Some(Form::Action) if term.functor() == Some(sym::COUNT) => action(term, next),
            // Formulas and code passed as arguments may run anywhere, and bind anything.
            _ => self.bind_all(term),
        }
    }

    fn calculate<'a>(
        &mut self,
        term: &'a Term,
        place: Option<Place>,
        compared: bool,
        next: &mut Vec<Task<'a>>,
    ) {
        let mut pending = vec![(term, place)];
        while let Some((term, place)) = pending.pop() {
            match term {
                Term::Variable(number, name) if !self.bound.contains(number) => {
                    self.suspects.push(Suspect { variable: (*number, *name), place, compared });
                }
                _ if term.form().is_some_and(Form::is_calculation) => {
                    pending
                        .extend(term.args().iter().rev().map(|arg| (arg, term.place().or(place))));
                }
                _ => next.push(Task::Show(term)),
            }
        }
    }

    fn warning(&self, suspect: &Suspect, clause: &Term) -> Diagnostic {
        let (number, name) = suspect.variable;
        let context = if suspect.compared { "comparison" } else { "calculation" };
        let warning = Diagnostic::warning(format!("`{name}` has no value in this {context}"))
            .at(suspect.place.or(clause.place()));
        let others = clause.variables().filter(|(other, _)| self.last_bound.contains_key(other));
        let others = others.map(|(_, name)| name.as_str()).filter(|other| other.len() > 2);
        if name.as_str().starts_with('_') {
            warning.help("each name that starts with `_` is a new variable")
        } else if self.last_bound.contains_key(&number) {
            warning.help("it is bound only later, or inside a `not`, a loop or a `.findall`, which keep no bindings")
        } else if let Some(near) = nearest(name.as_str(), others) {
            warning.help(format!("did you mean `{near}`?"))
        } else {
            warning.help("bind it first: in the trigger, by a query or with `=`")
        }
    }
}

fn action<'a>(call: &'a Term, next: &mut Vec<Task<'a>>) {
    let (Some(name), args) = (call.functor(), call.args()) else { return };
    match query_of(call) {
        _ if name == sym::IF || name == sym::FORK => next.extend(args.iter().map(Task::Run)),
        _ if name == sym::FOR || name == sym::WHILE => {
            next.extend(
                [Task::Mark].into_iter().chain(args.iter().map(Task::Run)).chain([Task::Undo]),
            );
        }
        Some(0) if name != sym::COUNT => {
            next.push(Task::Run(&args[0]));
            next.extend(args[1..].iter().map(Task::Bind));
        }
        Some(_) if name == sym::EVAL => {
            next.extend([Task::Mark, Task::Run(&args[1]), Task::Undo, Task::Bind(&args[0])]);
        }
        Some(query) => {
            next.extend([Task::Mark, Task::Run(&args[query])]);
            next.extend(args[..query].iter().map(Task::Show).chain([Task::Undo]));
            next.extend(args[query + 1..].iter().map(Task::Bind));
        }
        None => next.extend(args.iter().map(if is_print(name) { Task::Show } else { Task::Bind })),
    }
}
