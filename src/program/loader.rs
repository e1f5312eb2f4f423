//! Loading files into a program, and executing their directives.

use rustc_hash::FxHashMap;

use super::{Loaded, Program, RuleFunction, patterns};
use crate::diagnostic::{Diagnostic, Place, nearest};
use crate::source::{Files, SourceFile, path};
use crate::syntax::{DEFAULT_NESTING_LIMIT, Item, MemoReader, Scope};
use crate::term::{Predicate, Symbol, Term, hash_text, sym};

/// The maximum nesting depth of includes, and of the blocks in one file.
const DEEPEST: usize = 64;

/// Files that each include the next twice would otherwise take exponential time.
const MOST_INCLUDES: usize = 10_000;

const MOST_REPORTS: usize = 1000;

/// JaCaMo's template for a new agent includes these, whether the agent needs them or not.
const JACAMO_BOILERPLATE: [&str; 4] =
    ["common-cartago.asl", "common-moise.asl", "org-obedient.asl", "org-rules.asl"];

pub(super) struct Loader<'a> {
    /// If `None`, includes are not followed.
    files: Option<&'a Files>,
    program: Program,
    reports: Vec<Diagnostic>,
    /// The files being read, outermost first.
    reading: Vec<SourceFile>,
    includes: usize,
    /// Keeps this load's local namespaces distinct from those of other loads into the same agent.
    last_local: u64,
}

/// A block opened by `{ begin ... }`.
struct Block {
    call: Term,
    place: Place,
    outer_namespace: Symbol,
    first_plan: usize,
}

impl<'a> Loader<'a> {
    pub(super) fn new(files: Option<&'a Files>) -> Loader<'a> {
        let (program, reports, reading) = Default::default();
        Loader { files, program, reports, reading, includes: 0, last_local: 0 }
    }

    pub(super) fn load(mut self, file: &SourceFile, namespace: Option<Symbol>) -> Loaded {
        let namespace = namespace.unwrap_or(sym::DEFAULT);
        let identity = format!("{} {namespace}", path::file_name(&file.name));
        self.last_local = hash_text(&identity) % 1_000_000;
        self.read(file, namespace);
        self.merge_labelled_plans();
        if self.reports.iter().any(Diagnostic::is_error) {
            self.reports.retain(Diagnostic::is_error);
            return Err(self.reports);
        }
        Ok(Program { warnings: self.reports, ..self.program })
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        let is_new = self.reports.len() < MOST_REPORTS && !self.reports.contains(&diagnostic);
        if is_new || diagnostic.is_error() && !self.reports.iter().any(Diagnostic::is_error) {
            self.reports.push(diagnostic);
        }
    }

    fn report_at(&mut self, place: Place, diagnostic: Diagnostic) {
        let located = diagnostic.at(place);
        self.report(match (self.files, self.reading.first()) {
            _ if self.reports.len() >= MOST_REPORTS => located,
            (Some(files), _) => files.quote(located),
            (None, file) => located.quoting(file.map_or("", |file| &file.text)),
        });
    }

    fn read(&mut self, file: &SourceFile, namespace: Symbol) {
        self.reading.push(file.clone());
        let mut scope = Scope { namespace, ..Scope::default() };
        self.share_functions(&mut scope);
        let mut blocks = Vec::new();
        let limit = self.files.and_then(Files::nesting_limit).unwrap_or(DEFAULT_NESTING_LIMIT);
        let mut reader = MemoReader::new(file, limit);
        while let Some(item) = reader.next(&scope) {
            match item {
                Item::Belief(belief) => self.program.beliefs.push(belief),
                Item::Goal(goal, place) => self.program.goals.push((goal, Some(place))),
                Item::Plan(plan) => self.program.plans.push(plan),
                Item::Directive { opens_block: true, place, .. } if blocks.len() == DEEPEST => {
                    let error = Diagnostic::error(format!("blocks nest more than {DEEPEST} deep"));
                    self.report_at(place, error.help("close each with `{ end }`"));
                    blocks.clear();
                }
                Item::Directive { opens_block: true, call, place } => {
                    let (outer_namespace, first_plan) = (scope.namespace, self.program.plans.len());
                    if name_of(&call) == "namespace" {
                        match self.declare_namespace(&call, &mut scope) {
                            Ok(inner) => scope.namespace = inner,
                            Err(error) => self.report_at(place, error),
                        }
                    }
                    blocks.push(Block { call, place, outer_namespace, first_plan });
                }
                Item::Directive { call, place, .. } if name_of(&call) == "end" => {
                    match blocks.pop() {
                        Some(block) => self.close(block, &mut scope),
                        None => {
                            self.report_at(place, Diagnostic::warning("this `end` has no `begin`"))
                        }
                    }
                }
                Item::Directive { call, place, .. } => match self.directive(&call, &mut scope) {
                    Err(warning) if !warning.is_error() && is_boilerplate(&call) => {
                        self.program.omitted_include.get_or_insert(warning.at(place));
                    }
                    Err(diagnostic) => self.report_at(place, diagnostic),
                    Ok(()) => {}
                },
            }
        }
        let found: Vec<Diagnostic> = reader.finish().collect();
        match found.iter().find(|it| it.is_error()) {
            Some(first) if self.reading.len() == 1 && self.is_foreign(file) => {
                (self.reports, blocks) = (vec![not_agentspeak(file, first)], Vec::new());
            }
            _ => found.into_iter().for_each(|diagnostic| self.report(diagnostic)),
        }
        while let Some(block) = blocks.pop() {
            let warning = Diagnostic::warning("this block runs to the end of the file");
            self.report_at(block.place, warning.help("close it with `{ end }`"));
            self.close(block, &mut scope);
        }
        // Keep the first file, so that diagnostics can quote it.
        self.reading.truncate((self.reading.len() - 1).max(1));
    }

    /// Whether a file that does not parse is in another language, rather than faulty.
    fn is_foreign(&self, file: &SourceFile) -> bool {
        match path::stem_and_extension(&file.name).1.as_str() {
            "asl" => false,
            _ if file.name.starts_with('<') => false,
            "" | "txt" => self.program.plans.is_empty() && self.program.goals.is_empty(),
            _ => true,
        }
    }

    fn share_functions(&self, scope: &mut Scope) {
        let unknown = &self.program.functions[scope.functions.len()..];
        scope.functions.extend(unknown.iter().map(|function| function.name));
    }

    fn close(&mut self, block: Block, scope: &mut Scope) {
        scope.namespace = block.outer_namespace;
        let name = name_of(&block.call);
        if patterns::names().any(|pattern| pattern == name) {
            let plans = self.program.plans.split_off(block.first_plan);
            let is_included = |plan: &Term| {
                plan.place().is_some_and(|it| it.span().file != block.place.span().file)
            };
            if crate::platform::sandbox::is_active() && plans.iter().any(is_included) {
                // They might be the assertions of a test.
                let problem =
                    "under `--sandbox`, a goal pattern cannot rewrite the plans of another file";
                self.report_at(block.place, Diagnostic::error(problem));
            } else if let Err(error) =
                patterns::apply(&block.call, block.place, scope, plans, &mut self.program)
            {
                self.report_at(block.place, error);
            }
        } else if name != "namespace" && self.files.is_some() {
            self.report_at(block.place, unknown_directive(name));
        }
    }

    fn directive(&mut self, call: &Term, scope: &mut Scope) -> Result<(), Diagnostic> {
        let done = match name_of(call) {
            "include" => self.include(call.args(), scope),
            "namespace" => self.declare_namespace(call, scope).map(drop),
            "register_function" => self.register_function(call.args()),
            name if patterns::names().any(|pattern| pattern == name) => {
                Err(Diagnostic::error(format!("`{name}` applies to a block of plans"))
                    .help(format!("write `{{ begin {name}(...) }}`, the plans, and `{{ end }}`")))
            }
            name => self.files.map_or(Ok(()), |_| Err(unknown_directive(name))),
        };
        self.share_functions(scope);
        done
    }

    /// Returns the namespace that `namespace(name)` or `namespace(name, local)` declares.
    fn declare_namespace(&mut self, call: &Term, scope: &mut Scope) -> Result<Symbol, Diagnostic> {
        let (name, kind) = match call.args() {
            [Term::Atom(name)] => (*name, "global"),
            [Term::Atom(name), Term::Atom(kind)] => (*name, kind.as_str()),
            _ => (sym::DEFAULT, ""),
        };
        if kind == "local" && scope.resolve(name) == name {
            self.last_local += 1;
            scope.locals.insert(name, Symbol::new(&format!("#{}{name}", self.last_local)));
        } else if kind != "local" && kind != "global" {
            return Err(misuse(call, "`namespace(name)` or `namespace(name, local)`"));
        }
        Ok(scope.resolve(name))
    }

    fn register_function(&mut self, args: &[Term]) -> Result<(), Diagnostic> {
        const FORM: &str = "`register_function(\"name\", Arity, \"rule\")`";
        match args {
            [Term::String(name), Term::Number(arity), Term::String(rule)]
                if f64::from(*arity as u32) == *arity =>
            {
                let (name, rule) = (Symbol::new(name), Symbol::new(rule));
                self.program.functions.push(RuleFunction { name, arity: *arity as u32, rule });
                Ok(())
            }
            [Term::String(class)] => self.files.map_or(Ok(()), |files| {
                let java = files.java_function(class).ok_or_else(|| {
                    Diagnostic::warning(format!("the function `{}` needs Java", &**class))
                        .help(format!("write it as a rule, and name that with {FORM}"))
                })?;
                let (name, rule) = (java.name, java.action);
                let functions = java.arities.map(|arity| RuleFunction { name, arity, rule });
                self.program.functions.extend(functions);
                Ok(())
            }),
            _ => Err(misuse(&Term::compound("register_function", args.iter().cloned()), FORM)),
        }
    }

    fn include(&mut self, args: &[Term], scope: &Scope) -> Result<(), Diagnostic> {
        let (name, namespace) = match args {
            [Term::String(name)] => (&**name, scope.namespace),
            [Term::String(name), Term::Atom(namespace)] => (&**name, scope.resolve(*namespace)),
            _ => {
                let forms = "`include(\"file.asl\")` or `include(\"file.asl\", namespace)`";
                return Err(misuse(&Term::compound("include", args.iter().cloned()), forms));
            }
        };
        let Some(files) = self.files else { return Ok(()) };
        let near = self.reading.last().map(|file| &*file.name);
        // Agents often run well without JaCaMo's files.
        let is_jacamo = name.starts_with("$jacamo") || name.starts_with("$moise");
        let file =
            files.find(name, near).map_err(|e| if is_jacamo { e.into_warning() } else { e })?;
        if let Some(first) = self.reading.iter().position(|open| open.name == file.name) {
            let circle: Vec<&str> = self.reading[first..].iter().map(|open| &*open.name).collect();
            return Err(Diagnostic::error(format!("`{}` includes itself", file.name))
                .note(format!("{} includes {}", circle.join(" includes "), file.name))
                .help("move what both need to a file of its own"));
        }
        self.includes += 1;
        if self.includes > MOST_INCLUDES {
            return Err(Diagnostic::error(format!("more than {MOST_INCLUDES} files are included")));
        } else if self.reading.len() > DEEPEST {
            return Err(Diagnostic::error(format!("includes nest more than {DEEPEST} deep")));
        }
        self.read(&file, namespace);
        Ok(())
    }

    /// A duplicate of a labelled plan is dropped; two different plans with one label are an error.
    fn merge_labelled_plans(&mut self) {
        let mut labelled: FxHashMap<Predicate, Term> = FxHashMap::default();
        let mut plans = std::mem::take(&mut self.program.plans);
        plans.retain(|plan| {
            let label = plan.as_plan().and_then(|parts| parts.label?.predicate());
            let Some(label) = label.filter(|name| name.functor != sym::UNNAMED && name.arity == 0)
            else {
                return true;
            };
            let Some(earlier) = labelled.get(&label) else {
                labelled.insert(label, plan.clone());
                return true;
            };
            if let (Some(first), Some(second)) = (earlier.place(), plan.place())
                && !earlier.is_same_plan(plan)
            {
                let error =
                    Diagnostic::error(format!("two plans have the label `{}`", label.functor))
                        .note(format!("the first is at {first}"));
                self.report_at(second, error.help("rename one of them"));
            }
            false
        });
        self.program.plans = plans;
    }
}

pub(super) fn name_of(call: &Term) -> &'static str {
    call.functor().map_or("", Symbol::as_str)
}

pub(super) fn misuse(call: &Term, forms: &str) -> Diagnostic {
    Diagnostic::error(format!("wrong arguments in `{}`", call.brief()))
        .help(format!("write {forms}"))
}

fn is_boilerplate(call: &Term) -> bool {
    let name = call.args().first().and_then(Term::as_str).unwrap_or_default();
    name_of(call) == "include" && JACAMO_BOILERPLATE.contains(&path::file_name(name))
}

fn not_agentspeak(file: &SourceFile, first_error: &Diagnostic) -> Diagnostic {
    let line = first_error.place().map_or(1, |place| place.span().line);
    Diagnostic::error(format!("`{}` is not AgentSpeak", file.name))
        .note(format!("if it is meant to be, name it .asl to see its errors, from line {line} on"))
        .help("give .asl files, or a project: a .mas2j or .jcm file, or tertulia.toml")
}

fn unknown_directive(name: &str) -> Diagnostic {
    let known = ["include", "namespace", "register_function", "end"].into_iter();
    let error = Diagnostic::error(format!("unknown directive `{name}`"));
    match nearest(name, known.chain(patterns::names())).filter(|_| name.len() > 2) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => {
            error.help("a project's own directive needs Java: write out the plans that it makes")
        }
    }
}
