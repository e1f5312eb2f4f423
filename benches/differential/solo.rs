//! Random programs of one agent that end, and that print what they do.
//!
//! Goals and changing beliefs have levels, and a plan raises only events of later levels. The
//! programs keep clear of the Jason bugs that Tertulia does not copy: every variable that is
//! printed or calculated with is bound, and no loop runs over beliefs that change.

use tertulia::Random;

const LEVELS: usize = 7;
const ATOMS: &[&str] = &["ant", "bee", "cow", "doe"];

/// The variables that are bound at a point of a plan.
#[derive(Clone, Default)]
struct Scope {
    numbers: Vec<String>,
    terms: Vec<String>,
    lists: Vec<String>,
}

struct Generator {
    random: Random,
    names: usize,
    /// In an atomic plan, Jason loses all branches of a fork but one, and lets another intention
    /// run when a goal has no plan. So a program has either atomic plans or those two.
    atomic: bool,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound)
    }

    fn pick(&mut self, options: &[impl ToString]) -> String {
        options[self.below(options.len())].to_string()
    }

    fn several(
        &mut self,
        least: usize,
        most: usize,
        mut one: impl FnMut(&mut Self) -> String,
    ) -> Vec<String> {
        (0..least + self.below(most - least + 1)).map(|_| one(self)).collect()
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("V{}", self.names)
    }

    fn bind(&mut self, variables: &mut Vec<String>) -> String {
        variables.push(self.fresh());
        variables[variables.len() - 1].clone()
    }

    fn number(&mut self, scope: &Scope, depth: usize) -> String {
        match self.below(if depth == 0 { 3 } else { 9 }) {
            1 | 2 if !scope.numbers.is_empty() => self.pick(&scope.numbers),
            3 | 4 => format!(
                "({} {} {})",
                self.number(scope, depth - 1),
                self.pick(&["+", "-", "*"]),
                self.number(scope, 0)
            ),
            5 => format!("({} mod {})", self.number(scope, depth - 1), 1 + self.below(4)),
            6 => format!(
                "math.{}({} / 2)",
                self.pick(&["abs", "floor", "ceil", "round"]),
                self.number(scope, depth - 1)
            ),
            7 => format!(".count(d{}(_))", self.below(LEVELS)),
            8 if !scope.lists.is_empty() => format!(".length({})", self.pick(&scope.lists)),
            _ => self.below(5).to_string(),
        }
    }

    fn list(&mut self, scope: &Scope, depth: usize) -> String {
        match self.below(3) {
            0 if !scope.lists.is_empty() => self.pick(&scope.lists),
            _ => format!(
                "[{}]",
                self.several(0, 3, |this| this.term(scope, depth.saturating_sub(1))).join(",")
            ),
        }
    }

    fn term(&mut self, scope: &Scope, depth: usize) -> String {
        match self.below(if depth == 0 { 4 } else { 8 }) {
            0 => self.number(scope, 0),
            1 if !scope.terms.is_empty() => self.pick(&scope.terms),
            2 => format!("\"{}\"", self.pick(ATOMS)),
            4 => self.list(scope, depth),
            5 | 6 => {
                let args = self.several(1, 2, |this| this.term(scope, depth - 1)).join(",");
                format!("{}({args}){}", self.pick(&["f", "h", "~f"]), self.annotations())
            }
            7 => self.number(scope, 1),
            _ => self.pick(ATOMS),
        }
    }

    fn annotations(&mut self) -> String {
        self.pick(&["", "", "", "", "[hot]", "[hot,k(1)]", "[k(2)]"])
    }

    /// A formula, which may add to the scope what it binds when it holds.
    fn condition(&mut self, scope: &mut Scope, changing: bool, depth: usize) -> String {
        match self.below(if depth == 0 { 8 } else { 13 }) {
            0 | 1 => format!(
                "{} {} {}",
                self.number(scope, 1),
                self.pick(&["<", "<=", ">", ">=", "==", "\\=="]),
                self.number(scope, 1)
            ),
            2 => format!(
                "{} {} {}",
                self.term(scope, 1),
                self.pick(&["<", "==", "\\==", "="]),
                self.term(scope, 1)
            ),
            3 => format!(
                "s({},{}){}",
                self.number(scope, 0),
                self.bind(&mut scope.terms),
                self.annotations()
            ),
            4 => format!(
                "r{}({},{})",
                self.below(2),
                self.number(scope, 0),
                self.bind(&mut scope.numbers)
            ),
            5 | 6 if changing => format!(
                "d{}({}){}",
                self.below(LEVELS),
                self.bind(&mut scope.numbers),
                self.annotations()
            ),
            5 | 6 => format!("s({},_)", self.bind(&mut scope.numbers)),
            7 => {
                let list = self.list(scope, 1);
                format!(".member({},{list})", self.bind(&mut scope.terms))
            }
            8..=10 => format!(
                "{} & {}",
                self.condition(scope, changing, depth - 1),
                self.condition(scope, changing, depth - 1)
            ),
            11 => format!("not ({})", self.condition(&mut scope.clone(), changing, depth - 1)),
            _ => format!(
                "({} | {})",
                self.condition(&mut scope.clone(), changing, 0),
                self.condition(&mut scope.clone(), changing, 0)
            ),
        }
    }

    /// A condition for a loop, which must not read what the loop's body may change.
    fn steady_condition(&mut self, scope: &mut Scope) -> String {
        loop {
            let mut inner = scope.clone();
            let condition = self.condition(&mut inner, false, 1);
            if !condition.contains(".count") {
                *scope = inner;
                return condition;
            }
        }
    }

    fn print(&mut self, scope: &Scope) -> String {
        let tag = self.fresh().to_lowercase();
        format!(".print(\"= \", {tag}({}))", self.term(scope, 2))
    }

    fn library_step(&mut self, scope: &mut Scope) -> String {
        let list = self.list(scope, 2);
        match self.below(6) {
            0 => format!(
                "{}({list},{})",
                self.pick(&[".sort", ".reverse"]),
                self.bind(&mut scope.lists)
            ),
            1 => {
                let (action, other) = (
                    self.pick(&[".concat", ".union", ".difference", ".intersection"]),
                    self.list(scope, 1),
                );
                format!("{action}({list},{other},{})", self.bind(&mut scope.lists))
            }
            2 => {
                format!("{}({list},{})", self.pick(&[".min", ".max"]), self.bind(&mut scope.terms))
            }
            3 => format!(".concat(\"t\",{},{})", self.term(scope, 1), self.bind(&mut scope.terms)),
            _ => {
                let mut inner = scope.clone();
                let query = self.condition(&mut inner, true, 2);
                let template = self.term(&inner, 1);
                format!(
                    "{}({template},{query},{})",
                    self.pick(&[".findall", ".setof"]),
                    self.bind(&mut scope.lists)
                )
            }
        }
    }

    fn step(&mut self, scope: &mut Scope, level: usize, depth: usize) -> String {
        let later = level + 1 + self.below(3);
        let small = format!("{} mod 4", self.number(scope, 1));
        match self.below(if depth == 0 { 17 } else { 22 }) {
            0..=3 if later < LEVELS => format!(
                "!g{later}({small},{}){}",
                self.bind(&mut scope.numbers),
                self.annotations()
            ),
            4 if later < LEVELS => format!("!!g{later}({small},_)"),
            // In `-+`, Jason counts after the removal.
            5..=7 if later < LEVELS && !small.contains(&format!("d{later}")) => {
                format!(
                    "{}d{later}({small}){}",
                    self.pick(&["+", "+", "-", "-+", "+>", "++", "--"]),
                    self.annotations()
                )
            }
            8 => format!("{1} = {0}", self.number(scope, 2), self.bind(&mut scope.numbers)),
            9 => self.library_step(scope),
            10 if self.below(3) == 0 => format!("?({} & true)", self.condition(scope, true, 1)),
            11 if self.below(4) == 0 => self.pick(&[".fail", ".fail(hot)", "1 > 2"]),
            12 => format!(
                "!down({},{},{})",
                self.below(3),
                self.number(scope, 0),
                self.bind(&mut scope.numbers)
            ),
            17 | 18 => {
                let mut inner = scope.clone();
                let condition = self.condition(&mut inner, true, 2);
                format!(
                    "if ({condition}) {{ {} }} else {{ {} }}",
                    self.body(&mut inner, level, depth - 1),
                    self.body(&mut scope.clone(), level, 0)
                )
            }
            19 => {
                let mut inner = scope.clone();
                format!(
                    "for ({}) {{ {} }}",
                    self.steady_condition(&mut inner),
                    self.body(&mut inner, level, 0)
                )
            }
            20 => {
                let mut inner = scope.clone();
                let turn = self.bind(&mut inner.numbers);
                let body = self.body(&mut inner, level + 1, 0);
                format!(
                    "-+w{turn}(0); while (w{turn}({turn}) & {turn} < 2) {{ -+w{turn}({turn}+1); {body} }}"
                )
            }
            21 if !self.atomic && self.below(2) == 0 => {
                let branches = self.several(2, 3, |this| {
                    format!("({})", this.several(1, 3, |this| this.print(scope)).join("; "))
                });
                branches.join(" |&| ")
            }
            13 if !self.atomic && self.below(4) == 0 => "!!race".into(),
            _ => self.print(scope),
        }
    }

    fn body(&mut self, scope: &mut Scope, level: usize, depth: usize) -> String {
        self.several(1, 4, |this| this.step(scope, level, depth)).join("; ")
    }

    fn plan(&mut self, trigger: &str, level: usize, guarded: bool) -> String {
        let mut scope = Scope { numbers: vec!["In".into()], ..Scope::default() };
        let label = if self.atomic && self.below(4) == 0 { "@[atomic] " } else { "" };
        let context = if guarded {
            format!(" : {}", self.condition(&mut scope, true, 2))
        } else {
            String::new()
        };
        let body = self.body(&mut scope, level, 2);
        let result = if trigger.contains("Out") {
            format!("; Out = {}", self.number(&scope, 1))
        } else {
            String::new()
        };
        // What a plan ends with bears on the order of steps.
        let last = if self.below(2) == 0 {
            format!("; {}", self.step(&mut scope, level, 0))
        } else {
            String::new()
        };
        format!("{label}{trigger}{context} <- {body}{result}{last}.")
    }

    fn program(&mut self) -> Vec<String> {
        let nothing = &Scope::default();
        let mut lines = self.several(3, 8, |this| {
            format!("s({},{}){}.", this.below(5), this.pick(ATOMS), this.annotations())
        });
        lines.extend(self.several(2, 8, |this| {
            format!("d{}({}).", this.below(LEVELS), this.number(nothing, 0))
        }));
        lines.push("r0(A,B) :- s(B,_) & B > A.\nr1(A,A).\nr1(A,B) :- r0(A,C) & r1(C,B).".into());
        lines.extend(
            self.several(1, 3, |this| format!("!g{}({},_).", this.below(2), this.below(4))),
        );
        lines.push("+!down(0,A,A).\n+!down(N,A,R) <- !down(N-1,A+N,R).".into());
        // Jason silently drops an intention that fails after a `|||`, so nothing fails after one.
        let branches = self.several(2, 3, |this| {
            format!("({})", this.several(1, 3, |this| this.print(nothing)).join("; "))
        });
        lines.push(format!("+!race <- {}; {}.", branches.join(" ||| "), self.print(nothing)));
        for level in 0..LEVELS {
            let goal = format!("g{level}(In,Out)");
            lines.extend(self.several(0, 2, |this| {
                let trigger = format!("+!{goal}{}", this.annotations());
                this.plan(&trigger, level, true)
            }));
            if self.atomic || self.below(8) > 0 {
                lines.push(self.plan(&format!("+!{goal}"), level, false));
            }
            if self.below(3) > 0 {
                lines.push(format!(
                    "-!{goal}[error(E)] <- .print(\"= \", failed({level},In,E)); Out = 0."
                ));
            }
            // Jason also drops one that fails in a plan for a belief that has a plan for its removal.
            lines.extend(self.several(0, 2, |this| {
                if level % 2 == 0 {
                    let guarded = this.below(2) == 0;
                    return this.plan(&format!("+d{level}(In)"), level, guarded);
                }
                let scope = &Scope { numbers: vec!["In".into()], ..Scope::default() };
                let sign = this.pick(&["+", "-"]);
                format!(
                    "{sign}d{level}(In) <- {}.",
                    this.several(1, 3, |this| this.print(scope)).join("; ")
                )
            }));
        }
        lines
    }
}

/// The program of this seed.
pub fn program(seed: u64) -> String {
    Generator { random: Random::new(seed, "program"), names: 0, atomic: seed % 2 == 1 }
        .program()
        .join("\n")
        + "\n+jag_sleeping <- .send(referee, tell, done).\n"
}
