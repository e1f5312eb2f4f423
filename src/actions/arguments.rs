//! Helpers for reading arguments and returning answers, shared by several families of actions.

use std::borrow::Cow;
use std::fmt::{self, Write};

use crate::agent::Call;
use crate::diagnostic::Diagnostic;
use crate::logic::{Answer, Base, Fault, Limit};
use crate::term::{Term, sym};

pub(super) type Outcome = Result<Answer, Fault>;

/// A text buffer with a size limit: a term with shared subterms can print larger than memory.
struct Bounded {
    text: String,
    room: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.room = self.room.checked_sub(text.len()).ok_or(fmt::Error)?;
        self.text.push_str(text);
        Ok(())
    }
}

impl<'a> Call<'a, '_> {
    pub(super) fn last(&self) -> usize {
        self.args.len() - 1
    }

    pub(super) fn list(&self, index: usize) -> Result<&'a Term, Fault> {
        let args = self.args;
        Some(&args[index]).filter(|arg| arg.is_list()).ok_or_else(|| self.wrong(index, "a list"))
    }

    /// Checks an argument that takes a list as a result.
    #[inline]
    pub(super) fn list_or_variable(&self, index: usize) -> Result<(), Fault> {
        match self.args[index].is_variable() || self.args[index].is_list() {
            true => Ok(()),
            false => Err(self.wrong(index, "a list or a variable")),
        }
    }

    /// For the actions in which Jason tells a free variable from a value of the wrong type.
    pub(super) fn require_value(&self, index: usize) -> Result<(), Fault> {
        match self.args.get(index) {
            Some(Term::Variable(..)) => Err(self.wrong(index, "given").into_internal_action()),
            _ => Ok(()),
        }
    }

    pub(super) fn string(&self, index: usize) -> Result<&'a str, Fault> {
        let args = self.args;
        args[index].as_str().ok_or_else(|| self.wrong(index, "a string"))
    }

    /// A numeric argument, truncated to an integer.
    pub(super) fn whole(&self, index: usize) -> Result<i64, Fault> {
        self.number(index).map(|number| number as i64)
    }

    /// A string without its quotes, or any other argument as it prints.
    pub(super) fn text_at(&self, index: usize) -> Result<Cow<'a, str>, Fault> {
        let args = self.args;
        self.text_of(&args[index])
    }

    pub(super) fn text_of<'t>(&self, term: &'t Term) -> Result<Cow<'t, str>, Fault> {
        match term {
            Term::String(_) | Term::Atom(_) => Ok(term.text()),
            _ => self.printed(term).map(Cow::Owned),
        }
    }

    pub(super) fn printed(&self, term: &Term) -> Result<String, Fault> {
        let mut out = Bounded { text: String::new(), room: self.cx.society.limits[Limit::Size] };
        write!(out, "{}", self.agent.freeze(term.clone())).map_err(|_| self.too_large())?;
        Ok(out.text)
    }

    /// The term with each set, map and queue in it replaced by the list of its items.
    pub(super) fn with_lists(&self, term: Term) -> Term {
        self.agent.freeze(term).with_collections_as_lists()
    }

    /// Stops the run if a list, string or collection would grow to more than the limit.
    #[inline]
    pub(super) fn check_size(&self, size: usize) -> Result<(), Fault> {
        if size > self.cx.society.limits[Limit::Size] { Err(self.too_large()) } else { Ok(()) }
    }

    #[cold]
    fn too_large(&self) -> Fault {
        self.cx.society.limits.exceeded(Limit::Size, &format!(", in `{}`", self.name))
    }

    /// Answers by unifying the arguments from `first` on with the values, up to the shorter length.
    pub(super) fn give_each(
        &mut self,
        first: usize,
        values: impl IntoIterator<Item = Term>,
    ) -> Outcome {
        Ok(self.matches(first, values)?.into())
    }

    /// Like [`Call::give_each`], for trying one candidate after another.
    pub(super) fn matches(
        &mut self,
        first: usize,
        values: impl IntoIterator<Item = Term>,
    ) -> Result<bool, Fault> {
        let mark = self.bindings.mark();
        for (arg, value) in self.args[first..].iter().zip(values) {
            if !self.bindings.unify(arg, Base::ZERO, &value, Base::ZERO)? {
                self.bindings.undo(mark);
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether two run-time terms unify. Binds nothing.
    pub(super) fn could_unify(&mut self, pattern: &Term, term: &Term) -> Result<bool, Fault> {
        let mark = self.bindings.mark();
        let outcome = self.bindings.unify(pattern, Base::ZERO, term, Base::ZERO);
        self.bindings.undo(mark);
        outcome
    }

    /// One answer for each candidate that an argument unifies with.
    pub(super) fn one_of(
        &self,
        index: usize,
        candidates: impl IntoIterator<Item = Term>,
    ) -> Outcome {
        Ok(Answer::OneOf { pattern: self.args[index].clone(), candidates: Term::list(candidates) })
    }

    /// One answer for each row of stored terms that unifies with the arguments from `first` on, up
    /// to the shorter length.
    pub(crate) fn each_row(
        &mut self,
        first: usize,
        rows: impl IntoIterator<Item = Vec<Term>>,
    ) -> Outcome {
        let args = &self.args[first..];
        let mut width = 0;
        let candidates = Term::list(rows.into_iter().map(|row| {
            width = row.len().min(args.len());
            Term::compound(
                sym::ANONYMOUS,
                row[..width].iter().map(|term| self.bindings.import(term)),
            )
        }));
        Ok(Answer::OneOf {
            pattern: Term::compound(sym::ANONYMOUS, args[..width].iter().cloned()),
            candidates,
        })
    }

    /// The position to resume from on backtracking, as saved by the previous answer.
    pub(super) fn resumed_at(&self) -> Option<usize> {
        self.retry.as_ref().and_then(Term::as_number).map(|position| position as usize)
    }

    /// Reads code that was given as a string, with fresh variables.
    pub(super) fn parsed(
        &mut self,
        text: &str,
        parse: fn(&str) -> Result<Term, Diagnostic>,
    ) -> Result<Term, Fault> {
        let term = parse(text).map_err(|error| {
            let text = Term::string(text).brief();
            Fault::wrong_arguments(format!(
                "`{}` cannot read {text}: {}",
                self.name,
                error.message()
            ))
        })?;
        Ok(self.bindings.import(&term))
    }
}
