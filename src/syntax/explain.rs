//! Readable syntax error messages, with the likely fix.

use super::Rule;
use super::facts::RESERVED;
use super::scan::{self, Kind, Token};
use super::source::{Problem, Stop};

/// Descriptions of what the grammar expected, most useful first.
const WANTED: [(&[Rule], &str); 17] = [
    (&[Rule::want_condition], "`(` and a condition"),
    (&[Rule::block], "`{` and a block of steps"),
    (&[Rule::trigger], "a trigger such as `+!goal`"),
    (&[Rule::want_comma], "`,`"),
    (&[Rule::want_semicolon], "`;`"),
    (&[Rule::context], "`:`"),
    (&[Rule::plan_body], "`<-`"),
    (&[Rule::rule_body], "`:-`"),
    (&[Rule::want_round], "`)`"),
    (&[Rule::want_square], "`]`"),
    (&[Rule::want_brace], "`}`"),
    (&[Rule::dot], "the final `.`"),
    (&[Rule::want_nothing], "the end of the text"),
    (&[Rule::body, Rule::simple_step], "a step"),
    (&[Rule::expression, Rule::element, Rule::statement, Rule::number], "a term"),
    (&[Rule::literal, Rule::name], "a name"),
    (&[Rule::variable], "a variable or a list"),
];

/// The entries of [`WANTED`] from this index on are alternatives: only the first match is reported.
const OPERANDS: usize = 13;

/// Hints for syntax carried over from other languages.
const HELP: [(&[&str], &str); 12] = [
    (&["!=", "!==", "\\=", "=\\=", "<>"], "\"not equal\" is written `\\==`"),
    (&["=:="], "\"equal\" is written `==`"),
    (&["=<"], "\"at most\" is written `<=`"),
    (&["&&", "and"], "\"and\" is written `&`"),
    (&["||", "or"], "\"or\" is written `|`"),
    (&["\\+"], "\"not\" is written `not`"),
    (&["is"], "`X = 1 + 2` calculates; there is no `is`"),
    (&["->", "←", "<–", "<—", "<−"], "a plan's body starts with `<-`"),
    (&["%"], "a comment starts with `//`, and the remainder is `mod`"),
    (&["^"], "a power is written `**`"),
    (&["–", "—", "−"], "this is a typographic dash: type `-`"),
    (&["else", "elif"], "this must follow the `}` of an `if`, with no `;` between"),
];

/// Whether the text starts in a way that only a plan can.
pub(super) fn starts_plan(text: &str) -> bool {
    ["+!", "-!", "+?", "-?", "^!", "@"].iter().any(|start| text.starts_with(start))
}

/// Whether the line at `next` looks like a new clause rather than part of the one at `start`.
pub(super) fn could_start_clause(text: &str, start: usize, next: usize) -> bool {
    let indent =
        |at: usize| text[..at].chars().rev().take_while(|c| matches!(c, ' ' | '\t')).count();
    starts_plan(&text[next..]) || !text[next..].starts_with('.') && indent(next) <= indent(start)
}

/// The error for a missing dot after token `last` of the clause that starts at `start`.
pub(super) fn missing_dot(last: Option<Token>, text: &str, start: usize) -> Problem {
    let clause = match text[start..].chars().next() {
        Some('+' | '-' | '^' | '@') => "plan",
        Some('!') => "goal",
        _ => "belief",
    };
    let message = format!("missing `.` at the end of this {clause}");
    match last {
        Some(last) if last.text == ";" => {
            Problem::new(last.range(), message).help("change this `;` to `.`")
        }
        _ => {
            let end = last.map_or(start, |last| last.end());
            Problem::new(end..end, message).help("add `.` here")
        }
    }
}

/// The error for a premature `dot`, if the text after the plan looks like more of its steps.
pub(super) fn early_dot(text: &str, dot: usize, stop: &Stop) -> Option<Problem> {
    let found = scan::token_at(text, stop.at)?;
    let at_start = found.start == scan::skip_space(text, dot + 1);
    let is_step = match at_start {
        true => ["if", "for", "while", "?"].contains(&found.text),
        false => found.text == ";" && stop.expected.contains(&Rule::dot),
    };
    (is_step && text[dot..].starts_with('.')).then(|| {
        Problem::new(dot..dot + 1, "this `.` ends the plan, but more steps follow")
            .help("change it to `;`")
    })
}

/// Recognises other kinds of file by how they begin.
pub(super) fn foreign_file(text: &str, start: usize) -> Option<Problem> {
    const OPENINGS: [(&[&str], &str); 7] = [
        (&["{\\rtf"], "a rich text document; save it as plain text"),
        (&["%PDF"], "a PDF document"),
        (&["<"], "HTML or XML; if it came from a web page, download the raw file"),
        (&["MAS ", "mas "], "a project file, whose name should end in `.mas2j` or `.jcm`"),
        (
            &["package ", "import ", "public ", "from ", "def ", "#include"],
            "another programming language",
        ),
        (&["{\"", "[{"], "JSON"),
        (&["version https://git-lfs"], "a Git LFS pointer; run `git lfs pull`"),
    ];
    let rest = &text[start..];
    let is_binary = rest.bytes().take(1024).any(|byte| byte < 7);
    let kind = OPENINGS
        .iter()
        .find(|(openings, _)| openings.iter().any(|opening| rest.starts_with(opening)))
        .map(|(_, kind)| *kind)
        .or(is_binary.then_some("binary data"))?;
    Some(
        Problem::new(start..start, "this file is not AgentSpeak")
            .help(format!("it looks like {kind}")),
    )
}

/// Explains why parsing from `start` failed at `stop`.
pub(super) fn explain(text: &str, start: usize, stop: &Stop) -> Problem {
    let (mut open, mut previous) = (Vec::new(), None);
    for token in scan::tokens(text, start).take_while(|token| token.end() <= stop.at) {
        match token.kind {
            Kind::Open => open.push(token),
            Kind::Close => drop(open.pop()),
            _ => {}
        }
        previous = Some(token);
    }
    let found = scan::token_at(text, previous.map_or(start, |token| token.end()));
    if let Some(problem) = found.and_then(bad_token) {
        return problem;
    }
    if let Some(problem) = open.last().and_then(|bracket| unclosed(text, *bracket, found, stop)) {
        return problem;
    }
    let wanted = match previous {
        None if [Rule::plan, Rule::initial_goal].iter().any(|it| stop.expected.contains(it)) => {
            "a belief, a goal or a plan".to_owned()
        }
        _ => wanted(&stop.expected),
    };
    let Some(found) = found else {
        let end = previous.map_or(start, |last| last.end());
        return Problem::new(end..end, format!("expected {wanted}, but the text ends here"));
    };
    let shown: String = found.text.chars().take(40).collect();
    let problem = Problem::new(found.range(), format!("expected {wanted}, found `{shown}`"));
    let help = help(previous.map_or("", |token| token.text), found, open.last(), &stop.expected);
    help.into_iter().fold(problem, Problem::help)
}

fn wanted(expected: &[Rule]) -> String {
    let fits = |(rules, _): &&(&[Rule], &str)| rules.iter().any(|rule| expected.contains(rule));
    let (marks, operands) = WANTED.split_at(OPERANDS);
    let marks: Vec<&str> = marks.iter().filter(fits).map(|(_, words)| *words).collect();
    // After a complete step, another is expected only because the grammar tolerates a missing `;`.
    let after_operand = expected.contains(&Rule::want_semicolon);
    let operand = operands.iter().find(fits).filter(|_| !after_operand).map(|(_, words)| *words);
    match &operand.into_iter().chain(marks).collect::<Vec<_>>()[..] {
        [] => "an operator or a separator".to_owned(),
        [only] => (*only).to_owned(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

/// The error for a token that is invalid in any position.
fn bad_token(token: Token) -> Option<Problem> {
    let first = token.text.chars().next()?;
    let (message, help) = match (token.kind, first) {
        (Kind::Unclosed, '/') => ("this comment is never closed".into(), "end it with `*/`"),
        (Kind::Unclosed, _) => (
            format!("this `{first}` is not closed on its line"),
            "add the closing quote; inside a string, a line break is written `\\n`",
        ),
        (_, '“' | '”' | '„' | '‘' | '’' | '«' | '»' | '`' | '´') => (
            format!("{first} is a curly quote, which AgentSpeak does not use"),
            "type straight quotes: \"text\". Word processors and slides change them",
        ),
        (_, '#') => ("`#` does not start a comment in AgentSpeak".into(), "write `//` instead"),
        (Kind::Word, '0'..='9') if token.text.parse::<f64>().is_err() => (
            format!("`{}` is neither a number nor a name", token.text),
            "a name starts with a small letter; other text goes in quotes",
        ),
        _ if first.is_control() || !first.is_ascii() && token.kind == Kind::Other => {
            let help = table_mend(token.text).unwrap_or("remove it, or put it in a string");
            (format!("unexpected character U+{:04X}", first as u32), help)
        }
        _ => return None,
    };
    Some(Problem::new(token.range(), message).help(help))
}

/// Reports the open bracket if the clause, or an outer bracket, ends while it is still open.
fn unclosed(text: &str, bracket: Token, found: Option<Token>, stop: &Stop) -> Option<Problem> {
    let (closer, rule) = match bracket.text {
        "(" => (")", Rule::want_round),
        "[" => ("]", Rule::want_square),
        _ => ("}", Rule::want_brace),
    };
    let ends_more = found.is_none_or(|token| {
        matches!(token.kind, Kind::Dot | Kind::Close) || token.text == ";" || token.text == "<-"
    });
    // In `f(a; b)` the bracket is closed, so the error is the unexpected token.
    let mut depth = 0_usize;
    let closes_later = scan::tokens(text, bracket.start)
        .take_while(|token| {
            token.kind != Kind::Dot || token.start <= stop.at && bracket.text != "{"
        })
        .any(|token| {
            depth += usize::from(token.text == bracket.text);
            depth -= usize::from(token.text == closer);
            depth == 0
        });
    (ends_more && !closes_later && stop.expected.contains(&rule)).then(|| {
        let before = found.map_or("the end".to_owned(), |token| {
            let line = text[..token.start].matches('\n').count() + 1;
            format!("the `{}` on line {line}", token.text)
        });
        Problem::new(bracket.range(), format!("this `{}` is never closed", bracket.text))
            .help(format!("expected `{closer}` before {before}"))
    })
}

fn table_mend(found: &str) -> Option<&'static str> {
    HELP.iter().find(|(habits, _)| habits.contains(&found)).map(|(_, help)| *help)
}

fn help(previous: &str, found: Token, open: Option<&Token>, expected: &[Rule]) -> Option<String> {
    let wants = |rule| expected.contains(&rule);
    let bracket = open.map_or("", |bracket| bracket.text);
    let help = match (previous, found.text) {
        ("(", ")") => "leave out the brackets when there are no arguments",
        (",", ")" | "]") => "remove the last `,`",
        (";", ";") => "remove one `;`",
        ("<-", ".") => "a plan that does nothing needs no `<-`",
        ("else", "if") => "write `elif`",
        ("not", "not") | ("-" | "+", "-" | "+") => "put the second in brackets",
        ("|", _) if bracket == "[" => {
            "what follows `|` is the rest of the list; separate items with `,`"
        }
        (_, ":-") if wants(Rule::plan_body) => "a plan's body starts with `<-`; `:-` is for rules",
        (_, "<-") if wants(Rule::want_semicolon) || !bracket.is_empty() => {
            "a plan has one `<-`; to compare with a negative number, add a space: `X < -1`"
        }
        ("", ".") => "remove it; a directive or a block of sub-plans needs no dot",
        (_, ":" | "<-") if !wants(Rule::plan_body) && !wants(Rule::expression) => {
            "a plan starts with a trigger such as `+!goal` or `+belief`; a rule uses `:-`"
        }
        (_, ",") if wants(Rule::want_semicolon) => "steps are separated by `;`",
        (_, "," | ";") if wants(Rule::operator) && bracket.is_empty() => {
            "conditions are joined by `&`"
        }
        (_, ";") if wants(Rule::want_comma) => "arguments and items are separated by `,`",
        (_, "(") if previous.starts_with(char::is_uppercase) => {
            "a name that starts with a capital letter is a variable, and takes no arguments"
        }
        (_, "&" | "<" | ">" | "=" | "==" | "<=" | ">=" | "\\==") if bracket == "[" => {
            "inside a list, put a formula in round brackets"
        }
        (_, "!") if wants(Rule::expression) || wants(Rule::number) => {
            "a goal cannot be part of a condition; \"not\" is written `not`"
        }
        (_, ")" | "]" | "}") if open.is_none() => "nothing is open here: remove it",
        (_, word) if table_mend(word).is_some() => table_mend(word)?,
        (_, word) if RESERVED.contains(&word) && !wants(Rule::operator) => {
            return Some(format!("`{word}` is a reserved word; choose another name"));
        }
        _ if matches!(found.kind, Kind::Word | Kind::Quoted) && wants(Rule::want_comma) => {
            "a `,` may be missing before it"
        }
        _ if found.kind == Kind::Word && wants(Rule::plan_body) => {
            "put `<-` before the first step, and `&` between conditions"
        }
        (_, word) if word.starts_with('.') && wants(Rule::dot) => "put a space after the final `.`",
        _ => return None,
    };
    Some(help.to_owned())
}
