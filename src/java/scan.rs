//! Names and strings in Java or AgentSpeak, which write comments and strings alike.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'a> {
    /// Names and the dots around them, such as `.print` or `java.util.`.
    Word(&'a str),
    /// A string without its quotes.
    Text(&'a str),
    Open,
    Close,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '.')
}

/// The text before the first unescaped end, and the text after it.
fn quoted<'a>(text: &'a str, ends: &[char]) -> (&'a str, &'a str) {
    let mut letters = text.char_indices();
    while let Some((at, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if ends.contains(&letter) {
            return (&text[..at], &text[at + letter.len_utf8()..]);
        }
    }
    (text, "")
}

pub(super) fn tokens(mut text: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        loop {
            let first = text.chars().next()?;
            let rest = &text[first.len_utf8()..];
            let after = |end| rest[1..].split_once(end).map_or("", |(_, after)| after);
            let (token, left) = match first {
                '/' if rest.starts_with('/') => (None, after("\n")),
                '/' if rest.starts_with('*') => (None, after("*/")),
                '\'' => (None, quoted(rest, &['\'', '\n']).1),
                '"' => {
                    let (string, left) = quoted(rest, &['"']);
                    (Some(Token::Text(string)), left)
                }
                '{' => (Some(Token::Open), rest),
                '}' => (Some(Token::Close), rest),
                _ if is_in_word(first) => {
                    let end = text.find(|it| !is_in_word(it)).unwrap_or(text.len());
                    ((!first.is_ascii_digit()).then(|| Token::Word(&text[..end])), &text[end..])
                }
                _ => (None, rest),
            };
            text = left;
            if token.is_some() {
                return token;
            }
        }
    })
}

/// The classes that a Java file declares outside any other, with their package.
pub(super) fn classes(text: &str) -> Vec<String> {
    let (mut classes, mut package, mut previous, mut depth) = (Vec::new(), "", "", 0);
    for token in tokens(text) {
        match (token, previous) {
            (Token::Open, _) => depth += 1,
            (Token::Close, _) => depth -= 1,
            (Token::Word(name), "package") if depth == 0 => package = name,
            (Token::Word(name), "class" | "interface" | "enum" | "record") if depth == 0 => {
                classes.push(format!("{package}.{name}").trim_start_matches('.').to_owned());
            }
            _ => {}
        }
        previous = if let Token::Word(word) = token { word } else { "" };
    }
    classes
}
