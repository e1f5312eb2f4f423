//! The style: which space goes before each part of each kind of node.

use super::printer::Line::{Broken, Joined, Kept};
use super::printer::{Gap, Padding, Printer, Spot};
use crate::syntax::tree::{Kind, Node, Rule};

/// The indent of an arrow that starts a line, and of the blocks in its body.
const INDENT: usize = 3;
/// The indent of what follows an arrow that ends a line, and of the blocks in it.
const HANGING: usize = 4;
/// A plan, body or block with more characters than this, white space aside, takes several lines.
const LONGEST: usize = 100;

/// Writes a clause, or a comment between clauses. `shares_line` says whether the clause before
/// may have another beside it.
pub(super) fn top_level(printer: &mut Printer, node: Node, shares_line: &mut bool) {
    if node.kind() == Kind::Comment {
        printer.comment(node.range());
    } else if !node.is_trivia() {
        let is_fact = node.is(Rule::belief) && node.child(Rule::rule_body).is_none();
        let is_short = (is_fact || node.is(Rule::initial_goal)) && !printer.breaks(node.range());
        let line = if std::mem::replace(shares_line, is_short) && is_short { Kept } else { Broken };
        let gap = Gap { padding: Padding::Kept, ..Gap::new(line, 1, 0) };
        Layout { printer, unit: INDENT }.node(node, gap, None);
    }
}

struct Layout<'p, 'a> {
    printer: &'p mut Printer<'a>,
    /// The indent of a block.
    unit: usize,
}

/// A node whose parts are being written.
struct Open<'a> {
    node: Node<'a>,
    /// The gap before it, and where its first token went.
    gap: Gap,
    start: Spot,
    is_broken: bool,
    /// Whether it is the formula of a context or a rule.
    is_condition: bool,
    /// The margin at the latest opening bracket, and where the part after that bracket went.
    margin: usize,
    first_item: Option<Spot>,
    /// Whether a line break before the latest comma belongs after it.
    owes_break: bool,
}

fn is_opener(node: Node) -> bool {
    ["(", "[", "{"].iter().any(|bracket| node.is_token(bracket))
}

fn is_operator(node: Node) -> bool {
    node.is(Rule::operator) || node.is(Rule::arithmetic)
}

/// The parts of a plan or a rule that begin with an arrow or a colon.
fn is_section(rule: Rule) -> bool {
    matches!(rule, Rule::context | Rule::goal_condition | Rule::plan_body | Rule::rule_body)
}

fn is_long(node: Node) -> bool {
    let tokens = node.descendants().filter(|it| it.is_leaf() && !it.is_trivia());
    tokens.flat_map(|token| token.text().chars()).nth(LONGEST).is_some()
}

impl Layout<'_, '_> {
    fn node(&mut self, node: Node, gap: Gap, parent: Option<Rule>) -> Spot {
        if node.is_leaf() {
            return self.printer.token(node.range(), gap);
        }
        stacker::maybe_grow(64 << 10, 1 << 20, || self.parts(node, gap, parent))
    }

    fn parts(&mut self, node: Node, gap: Gap, parent: Option<Rule>) -> Spot {
        let has_steps = node.is(Rule::body) || node.is(Rule::block);
        let mut open = Open {
            node,
            gap,
            start: Spot { column: 0, starts_line: false },
            is_broken: has_steps && (self.printer.breaks(node.range()) || is_long(node)),
            is_condition: parent.is_some_and(is_section),
            margin: 0,
            first_item: None,
            owes_break: false,
        };
        let (mut previous, unit) = (None, self.unit);
        for part in node.children() {
            match (part.kind(), previous) {
                (Kind::Space, _) => continue,
                (Kind::Comment, _) => {
                    self.printer.comment(part.range());
                    continue;
                }
                (_, None) => open.start = self.node(part, gap, node.rule()),
                (_, Some(before)) => {
                    let gap = self.gap(&mut open, before, part);
                    let spot = self.node(part, gap, node.rule());
                    open.first_item.get_or_insert(spot);
                }
            }
            if is_opener(part) {
                (open.margin, open.first_item) = (self.printer.margin, None);
            }
            previous = Some(part);
        }
        self.unit = unit;
        open.start
    }

    fn breaks_between(&self, before: Node, part: Node) -> bool {
        self.printer.breaks(before.range().end..part.range().start)
    }

    /// The space between two parts of a node.
    fn gap(&mut self, open: &mut Open, before: Node, part: Node) -> Gap {
        let column = open.start.column;
        let Some(rule) = open.node.rule() else { return Gap::new(Kept, 1, column) };
        match rule {
            Rule::plan | Rule::belief | Rule::code => self.in_clause(open, before, part),
            _ if is_section(rule) => self.after_arrow(open, before, part),
            Rule::body if part.is_token(";") => Gap::new(Joined, 0, column),
            Rule::body => {
                let is_fork = part.is(Rule::fork) || before.is(Rule::fork);
                Gap::new(if open.is_broken && !is_fork { Broken } else { Kept }, 1, column)
            }
            Rule::block | Rule::sub_plans => {
                let line = if open.is_broken || rule == Rule::sub_plans { Broken } else { Joined };
                match part.is_token("}") {
                    true => Gap { comments_inset: self.unit, ..Gap::new(line, 1, open.gap.indent) },
                    false => Gap::new(line, 1, open.gap.indent + self.unit),
                }
            }
            Rule::conditional | Rule::repetition if before.is(Rule::block) => {
                Gap::new(if self.printer.breaks(before.range()) { Joined } else { Kept }, 1, column)
            }
            Rule::conditional | Rule::repetition if part.is(Rule::block) || is_opener(part) => {
                Gap::new(Joined, 1, column)
            }
            Rule::directive => Gap::new(Joined, 1, column + INDENT),
            Rule::tail => Gap::new(Joined, open.gap.spaces, column),
            Rule::expression | Rule::element | Rule::statement => {
                self.in_formula(open, before, part)
            }
            _ => self.in_brackets(open, before, part),
        }
    }

    fn in_clause(&self, open: &Open, before: Node, part: Node) -> Gap {
        let inner = open.first_item.filter(|_| open.node.is(Rule::code));
        let column = inner.unwrap_or(open.start).column;
        match part.rule() {
            _ if before.is_token("{") => Gap::new(Kept, 1, open.margin + self.unit),
            None => match inner.is_some_and(|it| it.starts_line) {
                true => Gap { comments_inset: self.unit, ..Gap::new(Broken, 1, open.margin) },
                false => Gap::new(Joined, 1, open.start.column),
            },
            Some(Rule::dot) => Gap::new(Joined, 0, column + INDENT),
            Some(rule) if is_section(rule) => {
                let mut parts = part.parts();
                let body = parts.next().zip(parts.next()).filter(|_| rule == Rule::plan_body);
                let needs_line = body.is_some_and(|(arrow, body)| {
                    !self.breaks_between(arrow, body)
                        && (self.printer.breaks(body.range()) || is_long(open.node))
                });
                let line = if needs_line { Broken } else { Kept };
                Gap { padding: Padding::InColumns, ..Gap::new(line, 1, column + INDENT) }
            }
            Some(_) => Gap::new(Kept, 1, column),
        }
    }

    fn after_arrow(&mut self, open: &Open, arrow: Node, part: Node) -> Gap {
        if open.start.starts_line {
            self.printer.margin = open.start.column + INDENT;
            return Gap::new(Joined, INDENT - arrow.text().len(), self.printer.margin);
        } else if self.breaks_between(arrow, part) {
            self.unit = HANGING;
        }
        Gap::new(Kept, 1, open.gap.indent - INDENT + HANGING)
    }

    fn in_formula(&self, open: &Open, before: Node, part: Node) -> Gap {
        let column = open.start.column + if open.node.is(Rule::statement) { self.unit } else { 0 };
        if before.is(Rule::sign) || before.is(Rule::not) {
            Gap::new(Joined, usize::from(before.is(Rule::not)), column)
        } else if is_operator(part) && open.is_condition && !open.start.starts_line {
            // The operands stay in one column.
            Gap::new(Kept, 1, column.saturating_sub(part.text().len() + 1))
        } else {
            Gap::new(Kept, 1, column)
        }
    }

    /// Arguments, items and conditions. Any other parts, such as `!` and its goal, touch.
    fn in_brackets(&self, open: &mut Open, before: Node, part: Node) -> Gap {
        let column = open.first_item.unwrap_or(open.start).column;
        if part.is_token(")") || part.is_token("]") {
            let hangs = open.first_item.is_some_and(|it| it.starts_line);
            let gap = Gap::new(if hangs { Kept } else { Joined }, 0, open.margin);
            Gap { comments_inset: self.unit, ..gap }
        } else if is_opener(before) {
            Gap::new(Kept, 0, open.margin + self.unit)
        } else if part.is_token(",") {
            open.owes_break = self.breaks_between(before, part);
            Gap::new(Joined, 0, column)
        } else if before.is_token(",") || part.is(Rule::tail) {
            let line = if std::mem::take(&mut open.owes_break) { Broken } else { Kept };
            Gap { padding: Padding::InColumns, ..Gap::new(line, 1, column) }
        } else {
            Gap::new(Joined, 0, open.start.column + self.unit)
        }
    }
}
