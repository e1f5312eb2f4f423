//! Java's format strings: `%[position$][flags][width][.precision]conversion`.

use crate::agent::Call;
use crate::logic::Fault;
use crate::term::Term;

struct Specifier<'a> {
    position: Option<usize>,
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

fn take_while<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|letter| !wanted(letter)).unwrap_or(rest.len()));
    taken
}

fn take_number(rest: &mut &str) -> Option<usize> {
    let digits = take_while(rest, |letter| letter.is_ascii_digit());
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

impl<'a> Specifier<'a> {
    /// Reads what follows a `%`.
    fn take(rest: &mut &'a str) -> Option<Specifier<'a>> {
        let mut ahead = *rest;
        let position = take_number(&mut ahead).filter(|_| ahead.starts_with('$'));
        if position.is_some() {
            *rest = &ahead[1..];
        }
        let flags = take_while(rest, |letter| "-+ 0,(#<".contains(letter));
        let width = take_number(rest).unwrap_or(0);
        let mut precision = None;
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            precision = Some(take_number(rest)?);
        }
        let conversion = rest.chars().next()?;
        *rest = &rest[conversion.len_utf8()..];
        Some(Specifier { position, flags, width, precision, conversion })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn padded(&self, text: String) -> String {
        let text = if self.conversion.is_uppercase() { text.to_uppercase() } else { text };
        let padding = " ".repeat(self.width.saturating_sub(text.chars().count()));
        if self.has('-') { text + &padding } else { padding + &text }
    }

    fn convert(&self, call: &Call, index: usize) -> Result<String, Fault> {
        let value = &call.args[index];
        Ok(match self.conversion.to_ascii_lowercase() {
            's' => {
                java_text(call, value)?.chars().take(self.precision.unwrap_or(usize::MAX)).collect()
            }
            'b' => (*value != Term::FALSE).to_string(),
            'c' => match value.as_number() {
                Some(code) => char::from_u32(code as u32).into_iter().collect(),
                None => call.text_at(index)?.chars().take(1).collect(),
            },
            'x' => self.signed(false, format!("{:x}", call.whole(index)?)),
            'o' => self.signed(false, format!("{:o}", call.whole(index)?)),
            'd' | 'f' | 'e' | 'g' => self.number(call.number(index)?),
            other => return Err(Fault::wrong_arguments(format!("`%{other}` is not a format"))),
        })
    }

    fn number(&self, value: f64) -> String {
        if value.is_nan() {
            return "NaN".into();
        }
        if value.is_infinite() {
            let flags = &self.flags.replace('0', "");
            return Specifier { flags, ..*self }.signed(value < 0.0, "Infinity".into());
        }
        let (digits, precision) = (Digits::of(value.abs()), self.precision.unwrap_or(6));
        let text = match self.conversion.to_ascii_lowercase() {
            'd' => digits.fixed(0, self.has(',')),
            'f' if precision == 0 && self.has('#') => digits.fixed(0, self.has(',')) + ".",
            'f' => digits.fixed(precision, self.has(',')),
            'e' => digits.scientific(precision),
            _ => {
                let significant = precision.max(1) as i64;
                let digits = digits.rounded(significant);
                match (-3..=significant).contains(&digits.point) {
                    true => {
                        digits.clone().fixed((significant - digits.point) as usize, self.has(','))
                    }
                    false => digits.scientific(significant as usize - 1),
                }
            }
        };
        self.signed(value < 0.0 || value.is_sign_negative() && self.conversion != 'd', text)
    }

    fn signed(&self, negative: bool, digits: String) -> String {
        let (before, after) = match negative {
            true if self.has('(') => ("(", ")"),
            true => ("-", ""),
            false if self.has('+') => ("+", ""),
            false if self.has(' ') => (" ", ""),
            false => ("", ""),
        };
        let width = if self.has('0') { self.width } else { 0 };
        let zeros = "0".repeat(width.saturating_sub(before.len() + digits.len() + after.len()));
        format!("{before}{zeros}{digits}{after}")
    }
}

/// The shortest decimal digits that identify a number. Java rounds these half up.
#[derive(Clone)]
struct Digits {
    digits: Vec<u8>,
    /// How many digits come before the decimal point.
    point: i64,
}

impl Digits {
    fn of(value: f64) -> Digits {
        let text = format!("{value:e}");
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).collect();
        Digits { digits, point: exponent.parse::<i64>().unwrap_or(0) + 1 }
    }

    fn at(&self, position: i64) -> char {
        let digit = usize::try_from(position).ok().and_then(|position| self.digits.get(position));
        digit.map_or('0', |&digit| digit.into())
    }

    fn rounded(mut self, kept: i64) -> Digits {
        let upwards = self.at(kept) >= '5';
        self.digits.truncate(kept.max(0) as usize);
        if upwards {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => (self.digits, self.point) = (vec![b'1'], self.point + 1),
            }
        }
        self
    }

    fn fraction(&self, from: i64, length: usize) -> String {
        let point = (length > 0).then_some('.');
        point.into_iter().chain((from..from + length as i64).map(|at| self.at(at))).collect()
    }

    fn fixed(self, precision: usize, grouped: bool) -> String {
        let kept = self.point + precision as i64;
        let number = self.rounded(kept);
        let mut text = String::from(if number.point > 0 { "" } else { "0" });
        for position in 0..number.point {
            if grouped && position > 0 && (number.point - position) % 3 == 0 {
                text.push(',');
            }
            text.push(number.at(position));
        }
        text + &number.fraction(number.point, precision)
    }

    fn scientific(self, precision: usize) -> String {
        let number = self.rounded(precision as i64 + 1);
        format!("{}{}e{:+03}", number.at(0), number.fraction(1, precision), number.point - 1)
    }
}

/// What `%s` shows. Jason hands Java a list as one of Java's own, which prints as `[a, b]`.
fn java_text(call: &Call, term: &Term) -> Result<String, Fault> {
    let mut text = String::new();
    let mut open_lists = Vec::new();
    let mut next = Some(term);
    loop {
        match next {
            Some(list) if list.is_list() => {
                text.push('[');
                open_lists.push(list.items().enumerate());
            }
            Some(other) => text += &call.text_of(other)?,
            None => {
                text.push(']');
                open_lists.pop();
            }
        }
        call.check_size(text.len())?;
        let Some(items) = open_lists.last_mut() else { return Ok(text) };
        let item = items.next();
        text += if matches!(item, Some((1.., _))) { ", " } else { "" };
        next = item.map(|(_, item)| item);
    }
}

/// The call's first argument as a format, filled with the others.
pub(super) fn fill(call: &Call) -> Result<String, Fault> {
    let mut rest = call.string(0)?;
    let unfit =
        |cause| Fault::wrong_arguments(format!("the format {} {cause}", call.args[0].brief()));
    let mut out = String::new();
    let (mut taken, mut index) = (0, 0);
    while let Some((plain, after)) = rest.split_once('%') {
        out += plain;
        rest = after;
        let specifier = Specifier::take(&mut rest).ok_or_else(|| unfit("has an unfinished `%`"))?;
        call.check_size(out.len().max(specifier.width).max(specifier.precision.unwrap_or(0)))?;
        let text = match specifier.conversion {
            '%' => "%".into(),
            'n' => "\n".into(),
            _ => {
                if specifier.position.is_none() && !specifier.has('<') {
                    taken += 1;
                    index = taken;
                }
                index = specifier.position.unwrap_or(index);
                if !(1..call.args.len()).contains(&index) {
                    return Err(unfit("needs more arguments"));
                }
                specifier.convert(call, index)?
            }
        };
        out += &specifier.padded(text);
    }
    Ok(out + rest)
}
