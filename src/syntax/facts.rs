//! The fast path for plain ground facts, of which data files hold millions.
//!
//! It gives up on anything unusual, and the full grammar then parses the same text.

use super::scan::skip_space;
use crate::term::{Annotations, Args, Head, Symbol, Term};

pub(super) const DEEPEST: usize = 12;

/// Names that the grammar does not read as plain atoms.
pub(super) const RESERVED: [&str; 9] =
    ["if", "elif", "else", "for", "while", "not", "div", "mod", "this_ns"];

/// The fact that starts at `start`, and the offset after its dot.
pub(super) fn fact(text: &str, start: usize) -> Option<(Term, usize)> {
    let mut cursor = Cursor { text, at: start };
    let fact = cursor.literal(0)?;
    let ended = cursor.eat(b'.') && cursor.peek().is_none_or(|byte| byte.is_ascii_whitespace());
    ended.then_some((fact, cursor.at))
}

pub(super) fn whole_term(text: &str) -> Option<Term> {
    let mut cursor = Cursor { text, at: 0 };
    cursor.term(0).filter(|_| skip_space(text, cursor.at) == text.len())
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        while self.peek().is_some_and(&wanted) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    fn skip_blanks(&mut self) {
        self.take_while(|byte| byte.is_ascii_whitespace());
    }

    fn eat(&mut self, wanted: u8) -> bool {
        self.skip_blanks();
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    fn term(&mut self, depth: usize) -> Option<Term> {
        self.skip_blanks();
        match self.peek().filter(|_| depth < DEEPEST)? {
            b'0'..=b'9' | b'-' => {
                let number =
                    self.take_while(|b| matches!(b, b'0'..=b'9' | b'.' | b'-' | b'e' | b'E'));
                let bare_point = number.split('.').skip(1).any(|fraction| {
                    !fraction.starts_with(|character: char| character.is_ascii_digit())
                });
                number.parse().ok().filter(|_| !bare_point).map(Term::Number)
            }
            b'"' => self.quoted(b'"').map(|text| Term::string(&text[1..text.len() - 1])),
            b'[' => {
                self.at += 1;
                if self.eat(b']') {
                    return Some(Term::Nil);
                }
                Some(Term::list_with_tail(self.terms(b']', depth)?, Term::Nil))
            }
            _ => self.literal(depth),
        }
    }

    /// Quoted text without escapes, with its quotes.
    fn quoted(&mut self, quote: u8) -> Option<&'a str> {
        let start = self.at;
        self.at += 1;
        self.take_while(|byte| byte != quote && byte != b'\\' && byte != b'\n');
        (self.peek()? == quote).then(|| {
            self.at += 1;
            &self.text[start..self.at]
        })
    }

    fn terms(&mut self, close: u8, depth: usize) -> Option<Args> {
        let mut terms = Args::new();
        loop {
            terms.push(self.term(depth + 1)?);
            if !self.eat(b',') {
                return self.eat(close).then_some(terms);
            }
        }
    }

    fn literal(&mut self, depth: usize) -> Option<Term> {
        let negated = self.eat(b'~');
        let name = match self.peek()? {
            b'a'..=b'z' => self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_'),
            b'\'' => self.quoted(b'\'')?,
            _ => return None,
        };
        if RESERVED.contains(&name) {
            return None;
        }
        let args = if self.eat(b'(') { self.terms(b')', depth)? } else { Args::new() };
        let annotations = match self.eat(b'[') {
            true => Annotations::new(self.terms(b']', depth)?),
            false => Annotations::None,
        };
        Some(Term::build(Head { negated, ..Head::plain(Symbol::new(name)) }, args, annotations))
    }
}
