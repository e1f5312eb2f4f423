//! Rewrites a regular expression from Java's dialect into that of `fancy-regex`.
//!
//! Java's flags are applied here and not passed on, since the same letters mean other things there.
//! A malformed expression stays malformed, and the engine reports it.

const POSIX_CLASSES: [&str; 13] = [
    "Lower", "Upper", "ASCII", "Alpha", "Digit", "Alnum", "Punct", "Graph", "Print", "Blank",
    "Cntrl", "XDigit", "Space",
];
const FLAGS: &str = "idmsuxU";
const LINE_BREAKS: &str = r"\n\r\x{85}\x{2028}\x{2029}";
const VERTICAL_SPACE: &str = r"\n-\r\x{85}\x{2028}\x{2029}";
const HORIZONTAL_SPACE: &str =
    r"\x{20}\t\x{A0}\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}";
const NOT_WITHIN_CRLF: &str = r"(?!(?<=\r)\n)";

enum Item {
    Letter(char),
    /// Already in the engine's dialect.
    Syntax(String),
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
    /// The letters of the flags that are on.
    flags: String,
    /// The flags to go back to at the end of each open group.
    outer_flags: Vec<String>,
    /// How many capturing groups have been opened.
    groups: usize,
    /// Whether the text is one line of ASCII. The engine's own anchors, which need no
    /// backtracking, then mean the same as Java's.
    is_plain_text: bool,
}

/// An expression that matches in `text` what `pattern` does in Java.
pub(super) fn translate(pattern: &str, text: &str) -> String {
    let mut translator = Translator {
        rest: &without_quotes(pattern),
        out: String::new(),
        flags: String::new(),
        outer_flags: Vec::new(),
        groups: 0,
        is_plain_text: text.is_ascii() && !text.contains(['\n', '\r']),
    };
    while let Some(letter) = translator.next_token() {
        translator.outside_class(letter);
    }
    translator.out
}

fn literal(letter: char) -> String {
    match letter {
        // Digits and commas also make up counts such as `{2,3}`.
        _ if letter.is_ascii_alphanumeric() || letter == ',' => letter.into(),
        _ => format!(r"\x{{{:X}}}", u32::from(letter)),
    }
}

/// Spells out each `\Q...\E`.
fn without_quotes(mut rest: &str) -> String {
    let mut out = String::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        out += plain;
        if let Some(quoted) = escaped.strip_prefix('Q') {
            let (quoted, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            out.extend(quoted.chars().map(literal));
            rest = after;
        } else {
            let mut letters = escaped.chars();
            out.extend(['\\'].into_iter().chain(letters.next()));
            rest = letters.as_str();
        }
    }
    out + rest
}

impl<'a> Translator<'a> {
    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn ignores_unicode_case(&self) -> bool {
        self.has('i') && (self.has('u') || self.has('U'))
    }

    fn next_letter(&mut self) -> Option<char> {
        let mut letters = self.rest.chars();
        let letter = letters.next();
        self.rest = letters.as_str();
        letter
    }

    /// The next character that is not part of a comment.
    fn next_token(&mut self) -> Option<char> {
        loop {
            match self.next_letter()? {
                '#' if self.has('x') => drop(self.take_through('\n')),
                space if self.has('x') && space.is_ascii_whitespace() => {}
                letter => return Some(letter),
            }
        }
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_through(&mut self, end: char) -> &'a str {
        self.take(self.rest.find(end).map_or(self.rest.len(), |at| at + 1))
    }

    fn take_digits(&mut self, radix: u32, most: usize) -> &'a str {
        self.take(self.rest.chars().take(most).take_while(|it| it.is_digit(radix)).count())
    }

    fn line_breaks(&self) -> &'static str {
        if self.has('d') { r"\n" } else { LINE_BREAKS }
    }

    fn outside_class(&mut self, letter: char) {
        let item = match letter {
            '\\' => self.escape(),
            '[' => Item::Syntax(self.class()),
            '(' => Item::Syntax(self.open_group()),
            ')' => {
                self.flags = self.outer_flags.pop().unwrap_or_default();
                Item::Syntax(")".into())
            }
            '.' if self.has('s') => Item::Syntax("(?s:.)".into()),
            '.' => Item::Syntax(format!("[^{}]", self.line_breaks())),
            '$' => Item::Syntax(self.end(self.has('m'))),
            '^' if self.has('m') => {
                Item::Syntax(format!(r"(?:(?<![^{}]){NOT_WITHIN_CRLF}(?!\z))", self.line_breaks()))
            }
            '^' | '|' | '*' | '+' | '?' | '{' | '}' => Item::Syntax(letter.into()),
            _ => Item::Letter(letter),
        };
        self.out += &match item {
            Item::Syntax(text) => text,
            Item::Letter(letter) if self.has('i') && letter.is_alphabetic() => {
                self.folded(format!("[{}]", self.range(letter, letter)))
            }
            Item::Letter(letter) => literal(letter),
        };
    }

    fn folded(&self, class: String) -> String {
        if self.ignores_unicode_case() { format!("(?i:{class})") } else { class }
    }

    /// The end of any line, or of the last one: a final line break is not part of it.
    fn end(&self, of_any_line: bool) -> String {
        let breaks = self.line_breaks();
        match (of_any_line, self.has('d')) {
            _ if self.is_plain_text => r"\z".into(),
            (true, true) => r"(?![^\n])".into(),
            (false, true) => r"(?=\n?\z)".into(),
            (true, false) => format!("(?:(?![^{breaks}]){NOT_WITHIN_CRLF})"),
            (false, false) => format!(r"(?:(?=(?:\r\n|[{breaks}])?\z){NOT_WITHIN_CRLF})"),
        }
    }

    fn open_group(&mut self) -> String {
        self.outer_flags.push(self.flags.clone());
        if !self.skip("?") {
            self.groups += 1;
            return "(".into();
        }
        if let Some(kind) = ["=", "!", ">", "<=", "<!"].into_iter().find(|kind| self.skip(kind)) {
            return format!("(?{kind}");
        }
        if self.rest.starts_with(['<', 'P']) {
            self.groups += 1;
            return format!("(?{}", self.take_through('>'));
        }
        let mut is_on = true;
        loop {
            match self.next_letter() {
                Some('-') => is_on = false,
                Some(flag) if FLAGS.contains(flag) && is_on => self.flags.push(flag),
                Some(flag) if FLAGS.contains(flag) => self.flags.retain(|on| on != flag),
                Some(':') => return "(?:".into(),
                Some(')') => {
                    self.outer_flags.pop();
                    return String::new();
                }
                other => return format!("(?{}", String::from_iter(other)),
            }
        }
    }

    /// A range within a class, with the other case of its ASCII letters if case is ignored.
    fn range(&self, first: char, last: char) -> String {
        let mut text = format!("{}-{}", literal(first), literal(last));
        if self.has('i') {
            let letters = (first..=last.min('z')).filter(char::is_ascii_alphabetic);
            text.extend(letters.flat_map(|it| [it.to_ascii_lowercase(), it.to_ascii_uppercase()]));
        }
        text
    }

    /// What follows a `[`, up to its `]`.
    fn class(&mut self) -> String {
        let (mut text, mut depth) = (String::new(), 0);
        let mut next = Some('[');
        while let Some(letter) = next {
            match letter {
                '[' => {
                    depth += 1;
                    text += if self.skip("^") { "[^" } else { "[" };
                    if self.skip("]") {
                        text += &literal(']');
                    }
                }
                ']' if depth == 1 => return self.folded(text + "]"),
                ']' => (text, depth) = (text + "]", depth - 1),
                '&' if self.skip("&") => text += "&&",
                _ => text += &self.class_member(letter),
            }
            next = self.next_token();
        }
        text
    }

    fn class_member(&mut self, letter: char) -> String {
        let item = |this: &mut Self, letter| match letter {
            '\\' => this.escape(),
            _ => Item::Letter(letter),
        };
        let first = match item(self, letter) {
            Item::Letter(first) => first,
            Item::Syntax(text) => return text,
        };
        if self.rest.starts_with("-]") || self.rest.starts_with("-[") || !self.skip("-") {
            return self.range(first, first);
        }
        match self.next_token().map(|letter| item(self, letter)) {
            Some(Item::Letter(last)) => self.range(first, last),
            Some(Item::Syntax(text)) => format!("{}-{text}", literal(first)),
            None => String::new(),
        }
    }

    /// What follows a `\`.
    fn escape(&mut self) -> Item {
        let Some(letter) = self.next_letter() else { return Item::Syntax(r"\".into()) };
        let code = |digits: &str, radix| {
            let coded = u32::from_str_radix(digits, radix).ok().and_then(char::from_u32);
            coded.map_or(Item::Syntax(format!(r"\x{{{letter}}}")), Item::Letter)
        };
        let class = |members: &str| {
            Item::Syntax(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" }))
        };
        match letter {
            'd' | 'D' if !self.has('U') => class("0-9"),
            'w' | 'W' if !self.has('U') => class("[:word:]"),
            's' | 'S' if !self.has('U') => class("[:space:]"),
            'h' | 'H' => class(HORIZONTAL_SPACE),
            'v' | 'V' => class(VERTICAL_SPACE),
            'p' | 'P' => class(&self.property()),
            'R' => Item::Syntax(format!(r"(?:\r\n|[{VERTICAL_SPACE}])")),
            'Z' => Item::Syntax(self.end(false)),
            'b' | 'B' if !self.is_plain_text && !self.has('U') => {
                let (inside, outside) = if letter == 'b' { ('!', '=') } else { ('=', '!') };
                let word = "[[:word:]]";
                Item::Syntax(format!(
                    "(?:(?<={word})(?{inside}{word})|(?<!{word})(?{outside}{word}))"
                ))
            }
            '1'..='9' | 'k' => {
                let name = if letter == 'k' { self.take_through('>') } else { "" };
                let flag = if self.has('i') { "i" } else { "" };
                // A further digit belongs to the number only if there are that many groups.
                let more = self.take_digits(10, usize::from(letter != 'k' && self.groups >= 10));
                Item::Syntax(format!(r"(?{flag}:\{letter}{name}{more})"))
            }
            '0' => {
                let most = if self.rest.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
                code(self.take_digits(8, most), 8)
            }
            'x' if self.skip("{") => code(self.take_through('}').trim_end_matches('}'), 16),
            'x' => code(self.take_digits(16, 2), 16),
            'u' => code(self.take_digits(16, 4), 16),
            'c' => Item::Letter(self.next_letter().map_or('c', |it| char::from(it as u8 ^ 64))),
            _ if letter.is_ascii_alphabetic() => Item::Syntax(format!(r"\{letter}")),
            _ => Item::Letter(letter),
        }
    }

    /// What follows `\p`, as the members of a class.
    fn property(&mut self) -> String {
        let name = match self.skip("{") {
            true => self.take_through('}').trim_end_matches('}').to_owned(),
            false => String::from_iter(self.next_letter()),
        };
        match &*name {
            "Lower" | "Upper" if self.has('i') => "[:alpha:]".into(),
            "Lu" | "Ll" | "Lt" if self.has('i') => r"\p{LC}".into(),
            posix if POSIX_CLASSES.contains(&posix) => format!("[:{}:]", posix.to_lowercase()),
            "javaLowerCase" => r"\p{Lowercase}".into(),
            "javaUpperCase" => r"\p{Uppercase}".into(),
            other => format!(r"\p{{{}}}", other.strip_prefix("Is").unwrap_or(other)),
        }
    }
}
