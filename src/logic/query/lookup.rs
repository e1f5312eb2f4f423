//! The instructions that read the belief base.

use triomphe::Arc;

use super::instructions::{Executor, Flow};
use super::machine::Alternative;
use crate::logic::beliefs::belief::{Belief, Detail, Rule};
use crate::logic::beliefs::table::Table;
use crate::logic::unify::NO_FRESH_CELLS;
use crate::logic::{Base, BeliefBase, Bindings, Fault, Mark, Parts};
use crate::term::{Annotations, Args, Form, Head, Predicate, Term, VarSlot, sym};

impl Executor<'_> {
    #[inline(always)]
    pub(in crate::logic) fn look_up(
        &mut self,
        table: &Table,
        literal: &Term,
        mut from: i64,
        with_rules: bool,
        running: Option<&Arc<Rule>>,
    ) -> Result<Flow, Fault> {
        let (mark, asked) = (self.bindings.mark(), (literal, self.base));
        while let Some((belief, next)) = table.candidate(from, literal, self.base, self.bindings) {
            let flow = match belief.compiled() {
                Some(rule) if self.is_lowered && with_rules => {
                    let head = (&rule.parameters, &belief.head, rule.slots);
                    match self.bindings.match_head::<false>(head, Parts::of(asked))? {
                        true => Flow::entering(rule, running, mark),
                        false => Flow::Fail,
                    }
                }
                _ if !with_rules && belief.rule().is_some() => Flow::Fail,
                // A fact may match the requested annotations in several ways.
                None if !literal.annotations().is_empty() && belief.has_choice_of_annotations() => {
                    if self.bindings.match_belief(asked, belief, false, self.is_lowered)? {
                        if let Some(next) = next {
                            self.offer(Alternative::Beliefs(next), self.position, mark);
                        }
                        let candidates = self.bindings.annotation_candidates(asked, belief)?;
                        return Ok(self.enumerate(candidates));
                    }
                    Flow::Fail
                }
                rule => match self.bindings.match_belief(asked, belief, true, self.is_lowered)? {
                    true => rule.map_or(Flow::Next, |rule| Flow::entering(rule, running, mark)),
                    false => Flow::Fail,
                },
            };
            if !matches!(flow, Flow::Fail) {
                if let Some(next) = next {
                    self.offer(Alternative::Beliefs(next), self.position, mark);
                }
                return Ok(flow);
            }
            self.bindings.undo(mark);
            let Some(next) = next else { break };
            from = next;
        }
        Ok(Flow::Fail)
    }
}

impl Flow {
    /// What follows the match of a rule whose cells begin at the mark.
    #[inline(always)]
    fn entering(rule: &Arc<Rule>, running: Option<&Arc<Rule>>, mark: Mark) -> Flow {
        if rule.body.is_trivial() {
            return Flow::Next;
        }
        let is_running = running.is_some_and(|it| Arc::ptr_eq(it, rule));
        Flow::Enter((!is_running).then(|| rule.clone()), mark.cells.as_base())
    }
}

impl Bindings {
    /// Allocates the cells of a fact or rule, and unifies a literal with its head.
    #[inline(never)]
    fn match_belief(
        &mut self,
        asked: (&Term, Base),
        belief: &Belief,
        annotated: bool,
        is_lowered: bool,
    ) -> Result<bool, Fault> {
        if is_lowered && belief.compiled().is_none() {
            return self.match_fact(asked, &belief.head, NO_FRESH_CELLS, annotated);
        }
        let own = self.allocate(belief.slots());
        self.unify_literals(asked, (&belief.head, own), own.first_cell(), annotated)
    }

    #[inline(never)]
    fn annotation_candidates(
        &mut self,
        (literal, base): (&Term, Base),
        belief: &Belief,
    ) -> Result<Alternative, Fault> {
        let pattern = self.resolve(&literal.annotations().to_list(), base)?;
        let most = if pattern.is_ground() { 1 } else { usize::MAX };
        let choices = self.annotation_choices(&pattern, &belief.annotations_for(&pattern), most)?;
        Ok(Alternative::OneOf { pattern, candidates: Term::list_of(choices) })
    }

    /// The arguments with their variables' values.
    #[inline(always)]
    pub(in crate::logic) fn view_all(&self, patterns: &[Term], base: Base) -> Args {
        let mut args = Term::placeholders(patterns.len());
        if self.resolve_into(patterns, base, &mut args).is_err() {
            args = patterns.iter().map(|arg| self.view(arg, base)).collect();
        }
        args
    }

    /// The number of answers, if it can be found without a search.
    pub(in crate::logic) fn count_at_once(
        &self,
        beliefs: &BeliefBase,
        predicate: &Predicate,
        literal: &Term,
        base: Base,
    ) -> Option<usize> {
        let Some(table) = beliefs.table(predicate) else { return Some(0) };
        let resolved = self.view_all(literal.args(), base);
        let args = resolved.as_slice();
        let is_lone_variable = |at: usize| {
            args[at].is_variable()
                && !args[..at].iter().any(|it| it.is_variable() && *it == args[at])
        };
        if !(0..args.len())
            .all(|at| is_lone_variable(at) || args[at].is_evaluated() && !args[at].is_annotated())
        {
            return None;
        }
        let any_source = match literal.annotations() {
            Annotations::None => false,
            Annotations::List(list) if self.asks_for_any_source(list, base, args) => true,
            _ => return None,
        };
        table.count(args).map(|count| if any_source { count.sources } else { count.facts })
    }

    /// Whether the annotations are `[source(S)]` with `S` free, and not among the arguments.
    fn asks_for_any_source(&self, list: &Term, base: Base, args: &[Term]) -> bool {
        let Term::Cons(only) = list else { return false };
        if !matches!(only.tail(), Term::Nil)
            || !only.head().is_source()
            || !only.head().annotations().is_empty()
        {
            return false;
        }
        let origin = self.view(&only.head().args()[0], base);
        origin.is_variable() && !args.contains(&origin)
    }
}

impl Belief {
    #[inline]
    fn has_choice_of_annotations(&self) -> bool {
        match self.detail() {
            Detail::None => matches!(self.head.annotations(), Annotations::List(_)),
            Detail::Annotations(_) => true,
            Detail::Rule(_) => false,
        }
    }
}

/// The formula to run for a resolved variable or open literal.
///
/// A literal that is still open queries every predicate that it could match, in sorted order.
pub(in crate::logic) fn spell_out(
    formula: Term,
    with_rules: bool,
    beliefs: &BeliefBase,
    bindings: &mut Bindings,
) -> Result<Term, Fault> {
    let ask = |literal| if with_rules { literal } else { Term::compound(sym::BELIEF, [literal]) };
    let (namespace, inner) = match formula.form() {
        Some(Form::Open) => (formula.args()[0].clone(), formula.args()[1].clone()),
        None if formula.is_variable() => (Term::Atom(sym::DEFAULT), formula.clone()),
        Some(Form::Literal) => return Ok(ask(formula)),
        Some(Form::And | Form::Or | Form::Not | Form::Relation(_) | Form::Action) if with_rules => {
            return Ok(formula);
        }
        _ => {
            return Err(Fault::wrong_arguments(format!(
                "`{}` is not a formula, so it cannot be tested",
                formula.brief()
            )));
        }
    };
    let fits = |predicate: &Predicate| {
        let same_name = inner.functor() == Some(predicate.functor)
            && inner.args().len() == predicate.arity as usize;
        namespace.as_atom().is_none_or(|name| name == predicate.namespace)
            && match inner.is_variable() {
                true => predicate.negated || !formula.is_negated(),
                false => same_name && predicate.negated == formula.is_negated(),
            }
    };
    let both = |operator, a, b| Term::compound(operator, [a, b]);
    let mut alternatives = Term::FALSE;
    for predicate in beliefs.predicates().into_iter().filter(fits).rev() {
        let first = bindings.allocate(predicate.arity + 1);
        let fresh = |slot| (first + VarSlot(slot)).variable(sym::ANONYMOUS);
        let args = match inner.is_variable() {
            true => (1..=predicate.arity).map(fresh).collect(),
            false => inner.args().iter().cloned().collect(),
        };
        let head = Head {
            namespace: predicate.namespace,
            negated: predicate.negated,
            ..Head::plain(predicate.functor)
        };
        // A bare variable is bound to the belief with all its annotations.
        let takes_all = inner.is_variable() && formula.annotations().is_empty();
        let annotations =
            if takes_all { Annotations::List(fresh(0)) } else { formula.annotations().clone() };
        let literal = Term::build(head, args, annotations);
        let found =
            both(sym::AND, ask(literal.clone()), both(sym::UNIFY, formula.clone(), literal));
        alternatives = both(sym::OR, found, alternatives);
    }
    Ok(alternatives)
}
