//! Terms as text, in the forms that Jason prints.
//!
//! The alternate form, `{:#}`, escapes quotes and line breaks in strings, so that it parses back.

use std::fmt::{self, Write};

use smallvec::SmallVec;

use super::{Annotations, Compound, Form, Term, sym};

/// Whole numbers print without a fraction, and the others as Java prints a double.
pub(crate) fn format_number(value: f64, out: &mut impl Write) -> fmt::Result {
    let size = value.abs();
    if value.is_nan() {
        out.write_str("NaN")
    } else if value.is_infinite() {
        out.write_str(if value < 0.0 { "-Infinity" } else { "Infinity" })
    } else if value == (value as i64) as f64 {
        out.write_str(itoa::Buffer::new().format(value as i64))
    } else if (1e-3..1e7).contains(&size) {
        write!(out, "{value}")
    } else {
        let scientific = format!("{value:E}");
        match scientific.contains('.') {
            true => out.write_str(&scientific),
            false => out.write_str(&scientific.replace('E', ".0E")),
        }
    }
}

#[derive(Clone, Copy)]
enum Piece<'a> {
    Text(&'static str),
    Term(&'a Term),
    /// Code without its braces.
    Code(&'a Term),
    /// What follows the first item of a list, without the closing bracket.
    ListRest(&'a Term),
    /// A string without its quotes.
    Bare(&'a Term),
}

use Piece::{Code, ListRest, Text};

type Pieces<'a> = SmallVec<[Piece<'a>; 16]>;

fn separated<'a>(items: impl Iterator<Item = Piece<'a>>, by: &'static str, out: &mut Pieces<'a>) {
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push(Text(by));
        }
        out.push(item);
    }
}

fn list<'a>(list: &'a Term, out: &mut Pieces<'a>) {
    match list {
        Term::Cons(cell) => {
            out.extend([Text("["), Piece::Term(cell.head()), ListRest(cell.tail())])
        }
        rest => out.extend([Text("["), ListRest(rest)]),
    }
    out.push(Text("]"));
}

fn literal<'a>(compound: &'a Compound, out: &mut Pieces<'a>) {
    let args = compound.args();
    let open = compound.form() == Form::Open;
    if open && args[0].as_atom() != Some(sym::DEFAULT) {
        out.extend([Piece::Term(&args[0]), Text("::")]);
    } else if compound.namespace() != sym::DEFAULT {
        out.extend([Text(compound.namespace().as_str()), Text("::")]);
    }
    if compound.is_negated() {
        out.push(Text("~"));
    }
    out.push(if open { Piece::Term(&args[1]) } else { Text(compound.functor().as_str()) });
    if !open && !args.is_empty() {
        out.push(Text("("));
        separated(args.iter().map(Piece::Term), ",", out);
        out.push(Text(")"));
    }
    match compound.annotations() {
        Annotations::None => {}
        Annotations::Source(name) => {
            out.extend([Text("[source("), Text(name.as_str()), Text(")]")])
        }
        Annotations::List(items) => list(items, out),
    }
}

fn collection<'a>(compound: &'a Compound, out: &mut Pieces<'a>) {
    let items = &compound.args()[0];
    if compound.functor() != sym::SET && compound.functor() != sym::MAP {
        return list(items, out);
    }
    out.push(Text("{"));
    for (index, item) in items.items().enumerate() {
        if index > 0 {
            out.push(Text(","));
        }
        match compound.functor() == sym::MAP {
            true => separated(item.items().map(Piece::Term), "->", out),
            false => out.push(Piece::Term(item)),
        }
    }
    out.push(Text("}"));
}

fn compound<'a>(term: &'a Term, compound: &'a Compound, exact: bool, out: &mut Pieces<'a>) {
    let operator = Text(compound.functor().as_str());
    let spaced = [sym::DIV, sym::MOD].contains(&compound.functor());
    match (compound.form(), compound.args()) {
        // As the operand of a relation, an unbracketed `not` would apply to the whole relation.
        (Form::Relation(_), [left, right])
            if exact && [left, right].iter().any(|side| side.form() == Some(Form::Not)) =>
        {
            out.extend([Text("(("), Piece::Term(left), Text(") "), operator, Text(" (")]);
            out.extend([Piece::Term(right), Text("))")]);
        }
        (Form::Not, [inner]) => out.extend([Text("not ("), Piece::Term(inner), Text(")")]),
        (Form::Arithmetic(_), [inner]) => {
            out.extend([Text("("), operator, Piece::Term(inner), Text(")")])
        }
        (Form::Arithmetic(_), [left, right]) if !spaced => {
            out.extend([Text("("), Piece::Term(left), operator, Piece::Term(right), Text(")")]);
        }
        (Form::And | Form::Or | Form::Relation(_) | Form::Arithmetic(_), [left, right]) => {
            out.extend([Text("("), Piece::Term(left), Text(" "), operator, Text(" ")]);
            out.extend([Piece::Term(right), Text(")")]);
        }
        (form, _) if form.is_code() => out.extend([Text("{ "), Code(term), Text(" }")]),
        (Form::Handle, [number]) => {
            out.extend([Text("<collection "), Piece::Term(number), Text(">")])
        }
        (Form::Collection, _) => collection(compound, out),
        // A Java object: its number in the JVM, and its text.
        (_, [_, text]) if compound.functor() == sym::OBJECT => {
            out.push(if exact { Piece::Term(text) } else { Piece::Bare(text) })
        }
        _ => literal(compound, out),
    }
}

fn code<'a>(term: &'a Term, out: &mut Pieces<'a>) {
    match (term.form(), term.args()) {
        (Some(Form::Step(kind)), [operand, rest]) => {
            out.extend([Text(kind.prefix()), Piece::Term(operand)]);
            if !rest.is_empty_body() {
                out.extend([Text("; "), Code(rest)]);
            }
        }
        (Some(Form::Trigger(kind)), [literal]) => {
            out.extend([Text(kind.prefix()), Piece::Term(literal)])
        }
        (Some(Form::Rule), [head, body]) => {
            out.extend([Piece::Term(head), Text(" :- "), Piece::Term(body)])
        }
        (Some(Form::Plan), [label, trigger, context, body, condition, sub_plans]) => {
            if !matches!(label, Term::Nil) {
                out.extend([Text("@"), Piece::Term(label), Text(" ")]);
            }
            out.push(Code(trigger));
            if *context != Term::TRUE {
                out.extend([Text(" : "), Piece::Term(context)]);
            }
            if !matches!(condition, Term::Nil) {
                out.extend([Text(" <: "), Piece::Term(condition)]);
            }
            // A plan with only a trigger would parse back as a trigger.
            let bare =
                matches!((label, condition), (Term::Nil, Term::Nil)) && *context == Term::TRUE;
            match body.is_empty_body() {
                true if bare => out.push(Text(" : true")),
                true => {}
                false => out.extend([Text(" <- "), Code(body)]),
            }
            if !matches!(sub_plans, Term::Nil) {
                out.push(Text(". { "));
                out.extend(
                    sub_plans
                        .items()
                        .flat_map(|plan| [Code(plan), Text(plan.clause_end()), Text(" ")]),
                );
                out.push(Text("}"));
            }
        }
        _ => out.push(Piece::Term(term)),
    }
}

fn write_pieces(first: Piece, f: &mut fmt::Formatter) -> fmt::Result {
    let mut pending = Pieces::new();
    pending.push(first);
    while let Some(piece) = pending.pop() {
        let expansion = pending.len();
        match piece {
            Text(text) => f.write_str(text)?,
            Code(term) => code(term, &mut pending),
            Piece::Bare(text) => f.write_str(text.as_str().unwrap_or_default())?,
            ListRest(Term::Nil) => {}
            ListRest(Term::Cons(cell)) => {
                pending.extend([Text(","), Piece::Term(cell.head()), ListRest(cell.tail())]);
            }
            ListRest(tail) => pending.extend([Text("|"), Piece::Term(tail)]),
            Piece::Term(term) => match term {
                Term::Number(value) if f.alternate() && value.is_infinite() => {
                    f.write_str(if *value < 0.0 { "-1e999" } else { "1e999" })?;
                }
                Term::Number(value) => format_number(*value, f)?,
                Term::Atom(name) | Term::Variable(_, name) => f.write_str(name.as_str())?,
                Term::String(text) if f.alternate() => {
                    write!(f, "\"{}\"", text.replace('"', "\\\"").replace('\n', "\\n"))?;
                }
                Term::String(text) => write!(f, "\"{}\"", &**text)?,
                Term::Nil | Term::Cons(_) => list(term, &mut pending),
                Term::Compound(node) => compound(term, node, f.alternate(), &mut pending),
            },
        }
        pending[expansion..].reverse();
    }
    Ok(())
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_pieces(Piece::Term(self), f)
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

struct Unbraced<'a>(&'a Term);

impl fmt::Display for Unbraced<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_pieces(Code(self.0), f)
    }
}

/// A buffer that fails once it is full, which stops the printer.
struct Excerpt {
    text: String,
    longest: usize,
}

impl Write for Excerpt {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for character in text.chars() {
            if self.text.len() >= self.longest {
                self.text.push_str("...");
                return Err(fmt::Error);
            }
            self.text.push(character);
        }
        Ok(())
    }
}

fn excerpt(text: impl fmt::Display, longest: usize) -> String {
    let mut excerpt = Excerpt { text: String::new(), longest };
    // An error only says that the excerpt is full.
    let _ = write!(excerpt, "{text}");
    excerpt.text
}

/// Text for display during a run, truncated only if it is huge. A term of forty shared nodes can
/// print larger than memory.
pub(crate) fn abridged(text: impl fmt::Display) -> String {
    excerpt(text, 100_000)
}

impl Term {
    /// Code as it is written in a source file, without braces. Other terms print as usual.
    pub(crate) fn unbraced(&self) -> impl fmt::Display {
        Unbraced(self)
    }

    /// What ends this clause in a source file: a dot, unless its sub-plans close it.
    pub(crate) fn clause_end(&self) -> &'static str {
        let has_sub_plans = self.form() == Some(Form::Plan) && !matches!(self.args()[5], Term::Nil);
        if has_sub_plans { "" } else { "." }
    }

    /// The term for a message to the user: without braces, and truncated if it is long.
    pub(crate) fn brief(&self) -> String {
        excerpt(format_args!("{:#}", self.unbraced()), 200)
    }
}
