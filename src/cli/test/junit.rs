//! The report of `tertulia test` as JUnit's XML.

use super::job::FileResult;
use crate::diagnostic::Diagnostic;

/// Text for an element or an attribute. XML cannot hold most control characters at all.
fn escaped(text: &str) -> String {
    let mut xml = String::new();
    for character in text.chars() {
        match character {
            '&' => xml += "&amp;",
            '<' => xml += "&lt;",
            '>' => xml += "&gt;",
            '"' => xml += "&quot;",
            '\n' | '\t' => xml.push(character),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => xml.push(char::REPLACEMENT_CHARACTER),
            _ => xml.push(character),
        }
    }
    xml
}

/// `element` holds the problems, if there are any.
fn case(class: &str, name: &str, element: &str, problems: &[Diagnostic]) -> String {
    let start = format!(r#"    <testcase classname="{class}" name="{}""#, escaped(name));
    let Some(first) = problems.first() else { return start + "/>\n" };
    let message = escaped(first.message());
    let text = escaped(&Vec::from_iter(problems.iter().map(|it| it.render(false))).join("\n"));
    format!(
        "{start}>\n      <{element} message=\"{message}\">{text}</{element}>\n    </testcase>\n"
    )
}

fn counts([tests, failures, errors]: [usize; 3]) -> String {
    format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#)
}

pub(super) fn report(files: &[FileResult]) -> String {
    let (mut suites, mut total) = (String::new(), [0; 3]);
    for file in files {
        let title = escaped(&file.title());
        let (cases, own): (String, _) = if file.errors.is_empty() {
            let cases = file.verdicts.iter().map(|(name, it)| case(&title, name, "failure", it));
            (cases.collect(), [file.verdicts.len(), file.counts().1, 0])
        } else {
            let names =
                if file.names.is_empty() { &["(loading)".to_owned()] } else { &file.names[..] };
            let cases = names.iter().map(|name| case(&title, name, "error", &file.errors));
            (cases.collect(), [names.len(), 0, names.len()])
        };
        total = std::array::from_fn(|index| total[index] + own[index]);
        suites += &format!("  <testsuite name=\"{title}\" {}>\n{cases}", counts(own));
        if !file.output.is_empty() {
            suites +=
                &format!("    <system-out>{}</system-out>\n", escaped(&file.output.join("\n")));
        }
        suites += "  </testsuite>\n";
    }
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    format!("{declaration}\n<testsuites {}>\n{suites}</testsuites>", counts(total))
}
