//! Builds terms from pest's pairs: the per-clause state, and literals, lists and strings.
//!
//! The builder recurses once per level of brackets; `scan` has already bounded that depth.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::source::{Problem, Source};
use super::{Pair, Rule, Scope, scan};
use crate::diagnostic::Place;
use crate::term::{Annotations, Args, Form, Head, Symbol, Term, VarSlot, sym};

pub(super) type Built<T> = Result<T, Problem>;

pub(super) struct Builder<'a> {
    pub source: &'a Source<'a>,
    /// The source offset that the pairs' offsets are relative to.
    base: usize,
    pub scope: &'a Scope,
    /// The namespace for a formula at this position. Inside arguments it is the default namespace.
    pub namespace: Symbol,
    /// Whether compound terms record their source location: true for code, false for data.
    placed: bool,
    variables: FxHashMap<Symbol, u32>,
    variable_count: u32,
    /// The offsets at which a `;` is missing.
    pub missing_semicolons: Vec<usize>,
}

/// The first child of a pair. The grammar must guarantee that there is one.
pub(super) fn first(pair: Pair) -> Pair {
    pair.clone().into_inner().next().unwrap_or(pair)
}

impl<'a> Builder<'a> {
    pub(super) fn new(source: &'a Source<'a>, base: usize, scope: &'a Scope) -> Builder<'a> {
        Builder {
            source,
            base,
            scope,
            namespace: scope.namespace,
            placed: false,
            variables: FxHashMap::default(),
            variable_count: 0,
            missing_semicolons: Vec::new(),
        }
    }

    pub(super) fn range(&self, pair: &Pair) -> Range<usize> {
        let span = pair.as_span();
        self.base + span.start()..self.base + span.end()
    }

    pub(super) fn place(&self, range: Range<usize>) -> Option<Place> {
        self.placed.then(|| self.source.place(range))
    }

    pub(super) fn in_code<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.placed, true);
        let built = build(self);
        self.placed = outer;
        built
    }

    fn in_data<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.namespace, sym::DEFAULT);
        let built = build(self);
        self.namespace = outer;
        built
    }

    pub(super) fn node(
        &self,
        functor: Symbol,
        args: impl IntoIterator<Item = Term>,
        range: Range<usize>,
    ) -> Term {
        let head = Head { place: self.place(range), ..Head::plain(functor) };
        Term::build(head, args.into_iter().collect(), Annotations::None)
    }

    pub(super) fn argument(&mut self, pair: Pair) -> Built<Term> {
        self.in_data(|builder| builder.expression(pair))
    }

    /// An operand. A literal that names no namespace is put in `namespace`.
    pub(super) fn primary(&mut self, pair: Pair, namespace: Symbol) -> Built<Term> {
        let text = pair.as_str();
        match pair.as_rule() {
            Rule::number => Ok(Term::Number(text.parse().unwrap_or(f64::NAN))),
            Rule::string if self.scope.json_strings => Ok(serde_json::from_str::<String>(text)
                .map_or_else(|_| string(&text[1..text.len() - 1]), Term::string)),
            Rule::string => Ok(string(&text[1..text.len() - 1])),
            Rule::variable => Ok(self.variable(text)),
            Rule::literal => self.literal(pair, namespace),
            Rule::list => {
                let (items, tail) = self.elements(pair)?;
                Ok(Term::list_with_tail(items, tail))
            }
            Rule::code => self.in_code(|builder| builder.code(pair)),
            Rule::group => self.group_as_formula(pair),
            _ => self.expression(first(pair)),
        }
    }

    fn variable(&mut self, text: &str) -> Term {
        let (name, fresh) = (Symbol::new(text), self.variable_count);
        let number = match text.starts_with('_') {
            true => fresh,
            false => *self.variables.entry(name).or_insert(fresh),
        };
        self.variable_count += u32::from(number == fresh);
        Term::Variable(VarSlot(number), name)
    }

    fn elements(&mut self, pair: Pair) -> Built<(Vec<Term>, Term)> {
        let (mut items, mut tail) = (Vec::new(), Term::Nil);
        for part in pair.into_inner() {
            match part.as_rule() {
                Rule::tail => tail = self.primary(first(part), sym::DEFAULT)?,
                _ => items.push(self.argument(part)?),
            }
        }
        Ok((items, tail))
    }

    pub(super) fn annotations(&mut self, pair: Pair) -> Built<Annotations> {
        let (items, tail) = self.elements(pair)?;
        Ok(Annotations::with_tail(items, &tail))
    }

    /// The namespace that `text` names before its `::`.
    fn written_namespace(&mut self, text: &str) -> Term {
        let end = scan::token_at(text, usize::from(text.starts_with('#')))
            .filter(|token| token.kind == scan::Kind::Word)
            .map_or(0, |word| word.end());
        match text[..end].chars().next() {
            None => self.scope.namespace.into(),
            Some(first) if first.is_uppercase() || first == '_' => self.variable(&text[..end]),
            Some(_) => self.scope.resolve(Symbol::new(&text[..end])).into(),
        }
    }

    pub(super) fn literal(&mut self, pair: Pair, namespace: Symbol) -> Built<Term> {
        let range = self.range(&pair);
        let (mut written, mut negated, mut core) = (None, false, Term::Nil);
        let (mut args, mut annotations) = (Args::new(), Annotations::None);
        for part in pair.into_inner() {
            match part.as_rule() {
                Rule::namespace => written = Some(self.written_namespace(part.as_str())),
                Rule::negation => negated = true,
                Rule::name => core = Term::atom(part.as_str()),
                Rule::variable => core = self.variable(part.as_str()),
                Rule::annotations => annotations = self.annotations(part)?,
                _ => args.push(self.argument(part)?),
            }
        }
        let mut namespace = namespace;
        if let Term::Atom(functor) = core {
            let constant = args.is_empty() && [sym::TRUE, sym::FALSE].contains(&functor);
            if functor == sym::THIS_NAMESPACE && args.is_empty() && written.is_none() {
                return Ok(self.scope.namespace.into());
            } else if constant || functor.form(args.len()) != Form::Literal {
                namespace = sym::DEFAULT;
            }
            let place = if args.is_empty() { None } else { self.place(range.clone()) };
            core = Term::build(Head { place, ..Head::plain(functor) }, args, Annotations::None);
        }
        let literal = Term::open(written.unwrap_or(namespace.into()), negated, core, annotations);
        let unplaced =
            self.placed && matches!(literal, Term::Compound(_)) && literal.place().is_none();
        Ok(if unplaced { literal.at(self.place(range)) } else { literal })
    }
}

/// As in Jason, only `\n` and `\"` are escapes.
fn string(quoted: &str) -> Term {
    match quoted.contains('\\') {
        true => Term::string(quoted.replace("\\n", "\n").replace("\\\"", "\"")),
        false => Term::string(quoted),
    }
}
