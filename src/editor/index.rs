//! The names in one file, and what each is used for, read from its lossless tree.

use std::ops::Range;
use std::sync::Arc;

use super::document::Document;
use super::recovery;
use crate::agent::Registry;
use crate::project::is_project_file;
use crate::source::SourceFile;
use crate::syntax::tree::{self, Kind, Node, Rule};
use crate::term::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Category {
    Goal,
    Belief,
    /// An internal action or a function.
    Action,
    WorldAction,
    /// A literal in an argument, which could be meant as anything.
    Data,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The trigger of a plan for `+!goal` or `+?belief`, a fact, or the head of a rule.
    Definition,
    /// Any other trigger.
    Reaction,
    /// A step or a message that adds the belief.
    Addition,
    Use,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Namespace {
    /// That into which the file is included.
    OfFile,
    Named(Arc<str>),
    /// A variable.
    Any,
}

/// The agent in which a goal or belief is meant to be.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Receiver {
    Own,
    Named(Vec<String>),
    Anyone,
}

#[derive(Clone)]
pub(super) struct Occurrence {
    pub category: Category,
    pub role: Role,
    pub name: Range<usize>,
    pub arguments: Vec<Range<usize>>,
    pub is_negated: bool,
    pub namespace: Namespace,
    pub receiver: Receiver,
    /// The index of the clause that it is in, and whether it is that clause's head or trigger.
    pub clause: usize,
    pub is_head: bool,
}

pub(super) struct Clause {
    pub range: Range<usize>,
    /// The head of a rule, or the trigger and context of a plan.
    pub heading: Range<usize>,
    pub namespace: Namespace,
    pub is_faulty: bool,
}

/// The name of another source, without its quotes.
pub(super) struct Link {
    pub name: Range<usize>,
    /// The namespace into which it is included. `None` if it is the source of another agent.
    pub namespace: Option<Namespace>,
}

pub(super) struct Index {
    pub name: Arc<str>,
    pub document: Document,
    pub occurrences: Vec<Occurrence>,
    /// In the order in which they start. Sub-plans follow the plan that holds them.
    pub clauses: Vec<Clause>,
    pub links: Vec<Link>,
}

pub(super) const DEFAULT: &str = "default";

impl Occurrence {
    pub(super) fn new(category: Category, role: Role, name: Range<usize>) -> Occurrence {
        let (arguments, is_negated, clause, is_head) = Default::default();
        let (namespace, receiver) = (Namespace::OfFile, Receiver::Own);
        Occurrence {
            category,
            role,
            name,
            arguments,
            is_negated,
            namespace,
            receiver,
            clause,
            is_head,
        }
    }
}

impl Index {
    pub(super) fn new(file: SourceFile) -> Index {
        let (occurrences, clauses, links) = Default::default();
        let document = Document::new(file.text.clone());
        let mut index = Index { name: file.name, document, occurrences, clauses, links };
        if is_project_file(&index.name) {
            recovery::read_project_file(&mut index, &file.text);
            return index;
        }
        let registry = crate::actions::registry();
        let mut reader = Reader { index, registry, blocks: Vec::new(), clause: 0 };
        tree::trees(&file.text).for_each(|tree| reader.top_level(tree.root()));
        reader.index
    }

    pub(super) fn text(&self, range: &Range<usize>) -> &str {
        &self.document.text[range.clone()]
    }

    /// The name that the cursor is in or next to.
    pub(super) fn occurrence_at(&self, offset: usize) -> Option<&Occurrence> {
        self.occurrences.iter().find(|it| (it.name.start..=it.name.end).contains(&offset))
    }

    pub(super) fn link_at(&self, offset: usize) -> Option<usize> {
        self.links.iter().position(|it| (it.name.start..=it.name.end).contains(&offset))
    }

    /// The last clause that starts at this offset or before it.
    pub(super) fn clause_before(&self, offset: usize) -> Option<&Clause> {
        self.clauses[..self.clauses.partition_point(|it| it.range.start <= offset)].last()
    }

    /// `name/arity`.
    pub(super) fn indicator(&self, it: &Occurrence) -> String {
        let sign = if it.is_negated { "~" } else { "" };
        format!("{sign}{}/{}", self.text(&it.name), it.arguments.len())
    }
}

/// What a literal means where it stands.
#[derive(Clone)]
struct Meaning {
    category: Category,
    role: Role,
    /// Its namespace, unless it names one.
    namespace: Namespace,
    receiver: Receiver,
    is_head: bool,
}

impl Meaning {
    fn of(&self, category: Category, role: Role) -> Meaning {
        let namespace = self.namespace.clone();
        Meaning { category, role, namespace, receiver: Receiver::Own, is_head: false }
    }

    fn data() -> Meaning {
        let (namespace, receiver) = (Namespace::Named(DEFAULT.into()), Receiver::Own);
        Meaning { category: Category::Data, role: Role::Use, namespace, receiver, is_head: false }
    }
}

struct Reader {
    index: Index,
    registry: Arc<Registry>,
    /// The namespace inside each open `{ begin ... }`.
    blocks: Vec<Namespace>,
    clause: usize,
}

/// The one operand of an expression that has no operator.
fn operand(expression: Node) -> Option<Node> {
    let mut parts = expression.parts();
    parts.next().filter(|_| parts.next().is_none())
}

fn unquoted(expression: Node) -> Option<Range<usize>> {
    let Range { start, end } = operand(expression).filter(|it| it.is(Rule::string))?.range();
    Some(start + 1..end - 1)
}

fn arguments(literal: Node) -> Vec<Node> {
    literal.parts().filter(|part| part.is(Rule::expression)).collect()
}

/// The receivers that the first argument of `.send` names.
fn receiver(to: Node) -> Receiver {
    let mut names = Vec::new();
    for node in to.descendants() {
        match node.rule() {
            Some(Rule::variable) => return Receiver::Anyone,
            Some(Rule::name | Rule::string) => names.push(node.text().trim_matches('"').to_owned()),
            _ => {}
        }
    }
    if names == ["self"] { Receiver::Own } else { Receiver::Named(names) }
}

impl Reader {
    fn namespace(&self) -> Namespace {
        self.blocks.last().cloned().unwrap_or(Namespace::OfFile)
    }

    fn named_namespace(&self, name: &str) -> Namespace {
        match name {
            "::" | "this_ns" => self.namespace(),
            _ if name.starts_with(|it: char| it.is_uppercase() || it == '_') => Namespace::Any,
            _ => Namespace::Named(name.into()),
        }
    }

    fn add_clause(&mut self, node: Node) {
        let is_heading = |part: &Node| {
            matches!(part.rule(), Some(Rule::literal | Rule::trigger | Rule::context))
        };
        let heading = node.parts().filter(is_heading).map(Node::range);
        let first_line = node.text().find('\n').map(|end| node.range().start + end);
        let first_line = node.range().start..first_line.unwrap_or(node.range().end);
        self.clause = self.index.clauses.len();
        self.index.clauses.push(Clause {
            range: node.range(),
            heading: heading.reduce(|first, next| first.start..next.end).unwrap_or(first_line),
            namespace: self.namespace(),
            is_faulty: node.kind() == Kind::Error,
        });
    }

    fn top_level(&mut self, node: Node) {
        if node.is_trivia() {
            return;
        }
        self.add_clause(node);
        let own = Meaning { namespace: self.namespace(), ..Meaning::data() };
        match node.rule() {
            None => recovery::read_faulty_clause(&mut self.index, node),
            Some(Rule::directive) => drop(self.directive(node)),
            Some(Rule::initial_goal) => self.parts(node, &own.of(Category::Goal, Role::Use)),
            Some(_) => {
                let head = own.of(Category::Belief, Role::Definition);
                self.parts(node, &Meaning { is_head: true, ..head });
            }
        }
    }

    fn directive(&mut self, node: Node) -> Option<()> {
        let call = node.child(Rule::literal)?;
        match (call.child(Rule::name)?.text(), &arguments(call)[..], node.child(Rule::begin)) {
            ("namespace", [name, ..], Some(_)) => {
                self.blocks.push(self.named_namespace(name.text()))
            }
            (_, _, Some(_)) => self.blocks.push(self.namespace()),
            ("end", ..) => drop(self.blocks.pop()),
            ("include", arguments, _) => self.include(arguments, self.namespace())?,
            ("register_function", [_, arity, rule], _) => {
                let count = arity.text().parse::<u8>().ok()?;
                self.index.occurrences.push(Occurrence {
                    arguments: vec![arity.range(); usize::from(count) + 1],
                    clause: self.clause,
                    ..Occurrence::new(Category::Belief, Role::Use, unquoted(*rule)?)
                });
            }
            _ => {}
        }
        Some(())
    }

    fn include(&mut self, arguments: &[Node], usual: Namespace) -> Option<()> {
        let namespace = arguments.get(1).map_or(usual, |it| self.named_namespace(it.text()));
        let name = unquoted(*arguments.first()?)?;
        self.index.links.push(Link { name, namespace: Some(namespace) });
        Some(())
    }

    fn parts(&mut self, node: Node, meaning: &Meaning) {
        let visit = || node.parts().for_each(|part| self.node(part, meaning));
        stacker::maybe_grow(64 << 10, 1 << 20, visit);
    }

    fn node(&mut self, node: Node, meaning: &Meaning) {
        use Category::{Belief, Goal};
        match node.rule() {
            Some(Rule::literal) => self.literal(node, meaning),
            Some(Rule::label) => {}
            Some(Rule::plan) => {
                let outer = self.clause;
                self.add_clause(node);
                self.parts(node, meaning);
                self.clause = outer;
            }
            Some(Rule::trigger | Rule::goal_trigger) => {
                let event = node.parts().next().map_or("", Node::text);
                let defines = event.starts_with('+') && event.len() > 1;
                let role = if defines { Role::Definition } else { Role::Reaction };
                let trigger = meaning.of(if event.ends_with('!') { Goal } else { Belief }, role);
                self.parts(node, &Meaning { is_head: meaning.is_head, ..trigger });
            }
            Some(Rule::context | Rule::goal_condition | Rule::rule_body)
            | Some(Rule::conditional | Rule::repetition) => {
                self.parts(node, &meaning.of(Belief, Role::Use));
            }
            Some(Rule::code) => self.code(node, meaning),
            Some(Rule::simple_step) => self.step(node, meaning),
            Some(Rule::expression | Rule::statement) => self.formula(node, meaning),
            _ => self.parts(node, meaning),
        }
    }

    /// In `{ +b : c }` and `{ h :- b }`, what parses as a step is a trigger or a head.
    fn code(&mut self, node: Node, meaning: &Meaning) {
        let is_part = |rule| node.child(rule).is_some();
        let role = match is_part(Rule::rule_body) {
            true => Some(Role::Addition),
            false => (is_part(Rule::context) || is_part(Rule::plan_body)).then_some(Role::Reaction),
        };
        for part in node.parts() {
            let statement = || part.child(Rule::simple_step)?.child(Rule::statement);
            match role.filter(|_| part.is(Rule::body)).zip(statement()) {
                Some((role, head)) => self.parts(head, &meaning.of(Category::Belief, role)),
                None => self.node(part, &meaning.of(Category::Data, Role::Use)),
            }
        }
    }

    fn step(&mut self, step: Node, meaning: &Meaning) {
        let is_alone = step.child(Rule::statement).and_then(operand).is_some();
        let text = step.text();
        let (category, role) = match text.chars().next() {
            Some('!') => (Category::Goal, Role::Use),
            Some('+') => (Category::Belief, Role::Addition),
            Some('-') if text[1..].trim_start().starts_with('+') => {
                (Category::Belief, Role::Addition)
            }
            Some('?' | '-') => (Category::Belief, Role::Use),
            _ if is_alone => (Category::WorldAction, Role::Use),
            _ => (Category::Belief, Role::Use),
        };
        self.parts(step, &meaning.of(category, role));
    }

    /// The operands of comparisons and arithmetic are data.
    fn formula(&mut self, node: Node, meaning: &Meaning) {
        let parts: Vec<Node> = node.parts().filter(|part| !part.is(Rule::sign)).collect();
        for (at, part) in parts.iter().enumerate() {
            let mut neighbours = parts[at.saturating_sub(1)..].iter().take(at.min(1) + 2);
            match neighbours.any(|it| it.is(Rule::operator) && !["&", "|"].contains(&it.text())) {
                true => self.node(*part, &Meaning::data()),
                false => self.node(*part, meaning),
            }
        }
    }

    fn literal(&mut self, literal: Node, meaning: &Meaning) {
        let arguments = arguments(literal);
        let name = literal.child(Rule::name);
        let text = name.map_or("", Node::text);
        if let Some(name) = name.filter(|_| !["true", "false"].contains(&text)) {
            let written = literal.child(Rule::namespace).and_then(|it| it.parts().next());
            let is_action = text.contains('.') && !text.starts_with('\'');
            self.index.occurrences.push(Occurrence {
                category: if is_action { Category::Action } else { meaning.category },
                role: meaning.role,
                name: name.range(),
                arguments: arguments.iter().map(|it| it.range()).collect(),
                is_negated: literal.child(Rule::negation).is_some(),
                namespace: written
                    .map_or(meaning.namespace.clone(), |it| self.named_namespace(it.text())),
                receiver: meaning.receiver.clone(),
                clause: self.clause,
                is_head: meaning.is_head,
            });
        }
        match (text, &arguments[..]) {
            (".include", _) => drop(self.include(&arguments, Namespace::Named(DEFAULT.into()))),
            (".create_agent", [_, source, ..]) => {
                self.index
                    .links
                    .extend(unquoted(*source).map(|name| Link { name, namespace: None }));
            }
            _ => {}
        }
        for (at, argument) in arguments.iter().enumerate() {
            let meaning = self.argument_meaning(text, &arguments, at).unwrap_or_else(Meaning::data);
            stacker::maybe_grow(64 << 10, 1 << 20, || self.node(*argument, &meaning));
        }
        literal
            .child(Rule::annotations)
            .into_iter()
            .for_each(|it| self.parts(it, &Meaning::data()));
    }

    /// What an internal action takes an argument for, unless that is data.
    fn argument_meaning(&self, action: &str, arguments: &[Node], at: usize) -> Option<Meaning> {
        let (performative, receiver) = match (action, at) {
            (".send", 2) => (arguments[1].text(), receiver(arguments[0])),
            (".broadcast", 1) => (arguments[0].text(), Receiver::Anyone),
            (".min" | ".max", 1) if arguments.len() == 3 => ("askOne", Receiver::Own),
            _ => {
                // The registry's names for the parameters tell what they are.
                let forms = self.registry.get(Symbol::existing(action)?)?.forms;
                let mut names = forms.iter().filter_map(|form| recovery::parameters(form).nth(at));
                let (category, role) = names.find_map(|(_, name)| match (name, action) {
                    ("Goal", _) => Some((Category::Goal, Role::Use)),
                    ("Belief", _) => Some((Category::Belief, Role::Addition)),
                    ("Query" | "Filter" | "Formula", _)
                    | (_, ".abolish" | ".belief")
                    | ("Literal", ".relevant_rules") => Some((Category::Belief, Role::Use)),
                    _ => None,
                })?;
                return Some(Meaning::data().of(category, role));
            }
        };
        let (category, role) = match performative {
            "achieve" | "unachieve" => (Category::Goal, Role::Use),
            "tell" | "signal" => (Category::Belief, Role::Addition),
            "untell" | "askOne" | "askAll" => (Category::Belief, Role::Use),
            _ => return None,
        };
        Some(Meaning { receiver, ..Meaning::data().of(category, role) })
    }
}
