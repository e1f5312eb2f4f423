//! Reads a whole file item by item, recovering after errors.

use std::cell::Cell;
use std::ops::Range;

use super::builder::{Builder, Built};
use super::scan::{self, Kind, Token};
use super::source::{Problem, Source, Stop};
use super::{Item, Pair, Rule, Scope, explain, facts};
use crate::diagnostic::Diagnostic;
use crate::term::{Head, sym};

/// The most errors, and the most warnings, reported for one file.
const MOST_REPORTS: usize = 100;

/// How many lines above a parse failure are checked for a missing final dot.
const LINES_TRIED: usize = 12;

pub(crate) struct Reader<'a> {
    source: Source<'a>,
    at: usize,
    nesting_limit: usize,
    /// The number of sub-plan blocks whose opening brace was skipped during error recovery.
    skipped_braces: usize,
    /// Where the dot of the item just read is, if that was a plan.
    last_plan_dot: Option<usize>,
    /// The end and nesting depth of the last range measured. Without dots, it spans many clauses.
    measured: Cell<(usize, usize)>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

/// All that decides how a reader goes on from the start of a text, or from a directive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Progress {
    at: usize,
    skipped_braces: usize,
    errors: usize,
    warnings: usize,
}

/// Where a reader got to, and what it reported on the way.
pub(super) struct Advance {
    end: Progress,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

struct Attempt {
    item: Built<Item>,
    missing_semicolons: Vec<usize>,
    next: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(name: &str, text: &'a str, nesting_limit: usize) -> Reader<'a> {
        Reader {
            source: Source::new(name, text),
            at: 0,
            nesting_limit,
            skipped_braces: 0,
            last_plan_dot: None,
            measured: Cell::default(),
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The next item that parses without error.
    pub(crate) fn next(&mut self, scope: &Scope) -> Option<Item> {
        let text = self.source.text;
        loop {
            self.at = scan::skip_space(text, self.at);
            if self.at == text.len() {
                return None;
            }
            if self.nesting_limit >= facts::DEEPEST
                && let Some((mut fact, next)) = facts::fact(text, self.at)
            {
                if scope.namespace != sym::DEFAULT {
                    fact = fact.with_head(|head| Head { namespace: scope.namespace, ..head });
                }
                (self.at, self.last_plan_dot) = (next, None);
                return Some(Item::Belief(fact));
            }
            if self.skipped_braces > 0 && text[self.at..].starts_with('}') {
                self.skipped_braces -= 1;
                self.at += 1;
                continue;
            }
            let Attempt { item, missing_semicolons, next } = self.attempt(scope);
            let start = std::mem::replace(&mut self.at, next);
            self.last_plan_dot = matches!(item, Ok(Item::Plan(_))).then(|| next - 1);
            match item {
                Ok(item) => {
                    self.warn_of_missing_semicolons(missing_semicolons);
                    return Some(item);
                }
                Err(problem) => self.report(problem, start),
            }
        }
    }

    /// The item at `start` as the grammar sees it, or else the end of the faulty clause there.
    pub(super) fn recognise_at(&mut self, start: usize) -> Result<Pair<'a>, usize> {
        self.at = start;
        let rest = start..self.source.text.len();
        match self.guarded(start, || self.source.recognise(Rule::item, rest)) {
            Ok(Ok(mut pairs)) => pairs.next().ok_or(start),
            Ok(Err(stop)) => Err(match self.clause_without_dot(&stop) {
                Some(last) => last.end(),
                None => self.plan_within(start..self.resumption(stop.at)),
            }),
            Err(problem) => Err(self.resumption(problem.range.start.max(start))),
        }
    }

    /// The start of the first later line in this range that starts a plan, or else the range's end.
    /// A clause that is half typed reads on into the next, and fails only there.
    fn plan_within(&self, Range { start, end }: Range<usize>) -> usize {
        let text = self.source.text;
        let tokens = scan::tokens(text, start).take_while(|token| token.start < end);
        let mut line_starts =
            tokens.filter(|it| it.start > start && text[..it.start].ends_with('\n'));
        let is_labelled = text[start..].starts_with('@');
        line_starts.by_ref().take(usize::from(is_labelled)).for_each(drop);
        line_starts.find(|it| explain::starts_plan(&text[it.start..])).map_or(end, |it| it.start)
    }

    /// Where the next item starts. Plain facts do not record their own location.
    pub(crate) fn next_place(&self) -> crate::diagnostic::Place {
        let start = scan::skip_space(self.source.text, self.at);
        let line = self.source.text[start..].lines().next().unwrap_or_default();
        let fact = line.find(").").map_or(line.len(), |end| end + 1);
        self.source.place(start..start + fact)
    }

    pub(super) fn progress(&self) -> Progress {
        let (errors, warnings) = (self.errors.len(), self.warnings.len());
        Progress { at: self.at, skipped_braces: self.skipped_braces, errors, warnings }
    }

    pub(super) fn advance_since(&self, start: Progress) -> Advance {
        let (errors, warnings) = (&self.errors[start.errors..], &self.warnings[start.warnings..]);
        Advance { end: self.progress(), errors: errors.to_vec(), warnings: warnings.to_vec() }
    }

    /// Moves as another reader of the same text did from here.
    pub(super) fn repeat(&mut self, advance: &Advance) {
        (self.at, self.skipped_braces) = (advance.end.at, advance.end.skipped_braces);
        self.errors.extend_from_slice(&advance.errors);
        self.warnings.extend_from_slice(&advance.warnings);
    }

    /// The errors, and then the warnings.
    pub(crate) fn finish(self) -> impl Iterator<Item = Diagnostic> {
        self.errors.into_iter().chain(self.warnings)
    }

    fn warn_of_missing_semicolons(&mut self, offsets: Vec<usize>) {
        for at in offsets.into_iter().take(MOST_REPORTS - self.warnings.len()) {
            let problem = Problem::new(at..at, "missing `;` after this step")
                .help("add `;`, or `.` if the plan ends here");
            self.warnings.push(self.source.warning(problem));
        }
    }

    fn report(&mut self, problem: Problem, start: usize) {
        let text = self.source.text;
        let is_first = self.errors.is_empty() && start == scan::skip_space(text, 0);
        if let Some(foreign) = is_first.then(|| explain::foreign_file(text, start)).flatten() {
            self.errors.push(self.source.error(foreign));
            self.at = text.len();
        } else if self.errors.len() + 1 == MOST_REPORTS {
            let note =
                format!("that makes {MOST_REPORTS} errors, so the rest of the file was not read");
            self.errors.push(self.source.error(problem).note(note));
            self.at = text.len();
        } else {
            self.errors.push(self.source.error(problem));
            let skipped = scan::tokens(text, start).take_while(|token| token.start < self.at);
            self.skipped_braces =
                skipped.fold(self.skipped_braces, |open, token| match token.text {
                    "{" => open + 1,
                    "}" => open.saturating_sub(1),
                    _ => open,
                });
        }
    }

    /// Runs `parse` if the clause at `start` is not nested too deeply.
    fn guarded<T>(&self, start: usize, parse: impl FnOnce() -> T) -> Built<T> {
        let (mut end, mut depth) = self.measured.get();
        if start >= end {
            let tokens = scan::clause_tokens(self.source.text, start);
            depth = scan::depth(tokens.inspect(|token| end = token.end()), self.nesting_limit)?;
            self.measured.set((end, depth));
        }
        scan::with_stack_for(depth, parse)
    }

    fn attempt(&self, scope: &Scope) -> Attempt {
        let (text, start) = (self.source.text, self.at);
        let failed =
            |problem, next| Attempt { item: Err(problem), missing_semicolons: Vec::new(), next };
        let source = &self.source;
        let parse = || {
            let pair = source.recognise(Rule::item, start..text.len())?.next();
            let pair = pair.ok_or(Stop { at: start, expected: Vec::new() })?;
            let mut builder = Builder::new(source, start, scope);
            let next = builder.range(&pair).end;
            let closed = pair.as_rule() == Rule::directive
                || pair.clone().into_inner().any(|part| part.as_rule() == Rule::dot);
            if !closed {
                let last = scan::tokens(text, start).last();
                return Ok(failed(explain::missing_dot(last, text, start), next));
            }
            let item = builder.item(pair);
            Ok(Attempt { item, missing_semicolons: builder.missing_semicolons, next })
        };
        match self.guarded(start, parse) {
            Ok(Ok(attempt)) => attempt,
            Ok(Err(stop)) => match self.clause_without_dot(&stop) {
                Some(last) => failed(explain::missing_dot(Some(last), text, start), last.end()),
                None => failed(self.explain(&stop), self.resumption(stop.at)),
            },
            Err(problem) => {
                let next = self.resumption(problem.range.start.max(start));
                failed(problem, next)
            }
        }
    }

    fn explain(&self, stop: &Stop) -> Problem {
        let text = self.source.text;
        let early_dot = self.last_plan_dot.and_then(|dot| explain::early_dot(text, dot, stop));
        early_dot.unwrap_or_else(|| explain::explain(text, self.at, stop))
    }

    /// The offset at which parsing an item from this range fails, or `None` if it succeeds.
    fn stops_at(&self, part: Range<usize>) -> Option<usize> {
        let (source, start) = (&self.source, part.start);
        let parse = || source.recognise(Rule::item, part).err().map(|stop| stop.at);
        self.guarded(start, parse).unwrap_or(Some(start))
    }

    /// The last token of a complete clause that runs into the next one because its dot is missing.
    fn clause_without_dot(&self, stop: &Stop) -> Option<Token<'a>> {
        let text = self.source.text;
        let (mut breaks, mut open, mut previous) = (Vec::new(), 0_usize, None::<Token>);
        for token in scan::tokens(text, self.at).take_while(|token| token.start <= stop.at) {
            if let Some(last) = previous.filter(|last| open == 0 && last.kind != Kind::Dot)
                && text[last.end()..token.start].contains('\n')
            {
                breaks.push((last, token.start));
            }
            match token.kind {
                Kind::Open => open += 1,
                Kind::Close => open = open.saturating_sub(1),
                _ => {}
            }
            previous = Some(token);
        }
        let splits_here = |&(last, next): &(Token, usize)| {
            let next_is_sound = self.stops_at(next..text.len()).is_none_or(|at| at > stop.at);
            next_is_sound
                && explain::could_start_clause(text, self.at, next)
                && self.stops_at(self.at..last.end()).is_none()
        };
        breaks.into_iter().rev().take(LINES_TRIED).find(splits_here).map(|(last, _)| last)
    }

    /// Where the next clause probably starts, after an error at offset `mistake`.
    fn resumption(&self, mistake: usize) -> usize {
        let text = self.source.text;
        if mistake == self.at && text[mistake..].starts_with(['#', '%']) {
            let line_end = text[mistake..].find('\n').map_or(text.len(), |length| mistake + length);
            let mut tokens = scan::tokens(text, mistake);
            return tokens.find(|token| token.start > line_end).map_or(text.len(), |it| it.start);
        }
        let is_directive = text[self.at..].starts_with('{');
        let mut tokens = scan::tokens(text, self.at).skip_while(|token| token.end() <= mistake);
        while let Some(token) = tokens.next() {
            let starts_line = token.start > self.at && text[..token.start].ends_with('\n');
            if starts_line && explain::starts_plan(&text[token.start..]) {
                return token.start;
            }
            let rest_of_line = || text[token.end()..].trim_start_matches([' ', '\t', '\r']);
            let ends = match token.kind {
                Kind::Dot => ["\n", "//", "/*"].iter().any(|end| rest_of_line().starts_with(end)),
                Kind::Unclosed => token.text.trim_end().ends_with('.'),
                Kind::Close => token.start == self.at || is_directive && token.text == "}",
                _ => false,
            };
            if ends {
                let opens_sub_plans = |next: &Token| {
                    next.text == "{"
                        && explain::starts_plan(&text[scan::skip_space(text, next.end())..])
                };
                return tokens.next().filter(opens_sub_plans).unwrap_or(token).end();
            }
        }
        text.len()
    }
}
