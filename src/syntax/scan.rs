//! An approximate tokeniser that never fails. It measures nesting before pest recurses, and finds
//! where to resume after an error.

use std::ops::Range;

use super::source::Problem;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name, variable or number.
    Word,
    /// A string or quoted atom.
    Quoted,
    /// A quote or comment that is never closed.
    Unclosed,
    Open,
    Close,
    /// The dot that ends a clause.
    Dot,
    Other,
}

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub(super) fn range(&self) -> Range<usize> {
        self.start..self.end()
    }
}

/// Multi-character symbols, longest first, including some from other languages.
const SYMBOLS: [&str; 26] = [
    "\\==", "=..", "|&|", "|||", "=:=", "=\\=", "!==", "<-", "<:", ":-", "::", "==", "<=", ">=",
    "**", "!=", "\\=", "\\+", "&&", "||", "=<", "->", "<>", "<–", "<—", "<−",
];

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || !character.is_ascii() && pest::unicode::XID_CONTINUE(character)
}

pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200B}' | '\u{FEFF}')
}

/// The first offset at or after `at` that is outside whitespace and comments.
pub(super) fn skip_space(text: &str, at: usize) -> usize {
    let mut rest = &text[at..];
    loop {
        rest = rest.trim_start_matches(is_space);
        if rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after);
        } else if let Some((_, after)) = rest.strip_prefix("/*").and_then(|r| r.split_once("*/")) {
            rest = after;
        } else {
            return text.len() - rest.len();
        }
    }
}

fn word_length(text: &str) -> usize {
    let continues = |at: usize, character: char| {
        is_word_character(character)
            || character == '.' && text[at + 1..].starts_with(is_word_character)
    };
    text.char_indices().find(|&(at, c)| !continues(at, c)).map_or(text.len(), |(at, _)| at)
}

fn quoted(text: &str, quote: char) -> (Kind, usize) {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' if quote == '"' => drop(characters.next()),
            '\n' => return (Kind::Unclosed, at),
            _ if character == quote => return (Kind::Quoted, at + 1),
            _ => {}
        }
    }
    (Kind::Unclosed, text.len())
}

pub(super) fn token_at(text: &str, at: usize) -> Option<Token<'_>> {
    let start = skip_space(text, at);
    let rest = &text[start..];
    let first = rest.chars().next()?;
    let (kind, length) = match (first, word_length(rest)) {
        (_, length @ 1..) => (Kind::Word, length),
        ('"' | '\'', _) => quoted(rest, first),
        ('(' | '[' | '{', _) => (Kind::Open, 1),
        (')' | ']' | '}', _) => (Kind::Close, 1),
        ('.', _) => (Kind::Dot, 1),
        (',' | ';', _) => (Kind::Other, 1),
        _ if rest.starts_with("/*") => (Kind::Unclosed, rest.len()),
        _ => {
            let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            (Kind::Other, symbol.map_or(first.len_utf8(), |symbol| symbol.len()))
        }
    };
    Some(Token { kind, text: &rest[..length], start })
}

pub(crate) fn tokens(text: &str, from: usize) -> impl Iterator<Item = Token<'_>> {
    std::iter::successors(token_at(text, from), |token| token_at(text, token.end()))
}

/// The tokens from `start` to the furthest point that one clause or directive could reach.
pub(super) fn clause_tokens(text: &str, start: usize) -> impl Iterator<Item = Token<'_>> {
    let mut open = 0_usize;
    let mut after_dot = false;
    let mut in_final_braces = text[start..].starts_with('{');
    tokens(text, start).take_while(move |token| {
        if open == 0 && token.start > start && (in_final_braces || after_dot && token.text != "{") {
            return false;
        }
        in_final_braces |= after_dot;
        match token.kind {
            Kind::Open => open += 1,
            Kind::Close => open = open.saturating_sub(1),
            Kind::Dot => after_dot |= open == 0,
            _ => {}
        }
        true
    })
}

/// The most brackets that are open at once.
pub(super) fn depth<'a>(
    tokens: impl Iterator<Item = Token<'a>>,
    limit: usize,
) -> Result<usize, Problem> {
    let (mut open, mut most) = (0_usize, 0);
    for token in tokens {
        match token.kind {
            Kind::Open if open == limit => {
                let message = format!("brackets are nested more than {limit} deep");
                return Err(Problem::new(token.range(), message).help(
                    "build the term in parts, or raise the limit with `--limit source_nesting=N`",
                ));
            }
            Kind::Open => open += 1,
            Kind::Close => open = open.saturating_sub(1),
            _ => {}
        }
        most = most.max(open);
    }
    Ok(most)
}

/// Runs `parse` with enough stack for text nested `depth` levels deep.
pub(super) fn with_stack_for<T>(depth: usize, parse: impl FnOnce() -> T) -> Result<T, Problem> {
    /// Several times the stack that one nesting level uses.
    const BYTES_PER_LEVEL: usize = if cfg!(debug_assertions) { 64 << 10 } else { 16 << 10 };
    const FITS_ANY_THREAD: usize = 16;
    /// `stacker` panics when the system refuses a stack, so a huge one is never asked for.
    const MOST_BYTES: usize = u32::MAX as usize;
    if depth <= FITS_ANY_THREAD {
        return Ok(parse());
    }
    let size = depth.saturating_mul(BYTES_PER_LEVEL);
    if size > MOST_BYTES {
        return Err(Problem::new(0..0, format!("no memory for brackets nested {depth} deep")));
    }
    Ok(stacker::maybe_grow(size, size, parse))
}
