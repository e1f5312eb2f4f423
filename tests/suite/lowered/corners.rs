//! Random programs that stray from the usual case of every lowered operation: with free and repeated
//! variables, terms of every kind, faults, last calls, and long stretches with no action.

use tertulia::Random;

const VARIABLES: [&str; 5] = ["A", "B", "C", "D", "_"];
const GOALS: usize = 5;

struct Generator(Random);

impl Generator {
    fn pick(&mut self, options: &[&str]) -> String {
        options[self.0.below(options.len())].to_owned()
    }

    fn several(
        &mut self,
        least: usize,
        most: usize,
        mut one: impl FnMut(&mut Self) -> String,
    ) -> Vec<String> {
        (0..least + self.0.below(most - least + 1)).map(|_| one(self)).collect()
    }

    fn number(&mut self) -> String {
        let operand = |this: &mut Self| this.pick(&["N", "N", "N", "A", "B", "0", "1", "2", "2.5"]);
        let operator = self.pick(&["+", "-", "*", "/", "mod", "div", "**"]);
        match self.0.below(8) {
            0..3 => operand(self),
            3..6 => format!("({} {operator} {})", operand(self), operand(self)),
            6 => format!("({} {operator} -{})", self.number(), operand(self)),
            _ => format!("math.abs({})", self.number()),
        }
    }

    fn pattern(&mut self) -> String {
        match self.0.below(24) {
            0..14 => self.pick(&VARIABLES),
            14..19 => self.pick(&["0", "1", "2", "x", "y", "[]"]),
            19 => self.pick(&["\"s\"", "x[k]", "n::f(1)", "~f(2)", "[1, 2]"]),
            20 | 21 => format!("[{} | {}]", self.pattern(), self.pick(&VARIABLES)),
            _ => format!("f({})", self.pattern()),
        }
    }

    fn term(&mut self) -> String {
        if self.0.below(4) == 0 { self.number() } else { self.pattern() }
    }

    fn belief(&mut self, mut argument: impl FnMut(&mut Self) -> String) -> String {
        let annotations =
            self.pick(&["", "", "", "", "", "", "", "[source(D)]", "[source(b)]", "[k]"]);
        match self.0.below(4) {
            0 | 1 => format!("p({}){annotations}", argument(self)),
            _ => format!(
                "{}({}, {}){annotations}",
                self.pick(&["q", "big"]),
                argument(self),
                argument(self)
            ),
        }
    }

    fn test(&mut self) -> String {
        let relation = self.pick(&["<", "<=", ">", ">=", "==", "\\==", "=", "="]);
        match self.0.below(15) {
            12 => format!(
                "pick({}, {}, {})",
                self.pattern(),
                self.pick(&["[1, x, f(C), 2]", "[A, n::f(1) | B]", "A"]),
                self.pattern()
            ),
            13 | 14 => format!(
                "{} {relation} {}",
                self.pick(&["N", "A"]),
                self.pick(&["0", "1", "2", "2.5"])
            ),
            0..3 => format!("{} {relation} {}", self.number(), self.number()),
            3 | 4 => format!("{} {relation} {}", self.pattern(), self.term()),
            5..8 => self.belief(Self::term),
            8 => format!("not {}", self.belief(Self::term)),
            9 => format!(".count({}, {})", self.belief(Self::pattern), self.pattern()),
            10 => format!(".member({}, [1, x, f(C), 2])", self.pattern()),
            _ => format!("r({}, {})", self.term(), self.term()),
        }
    }

    /// `N` falls with each call, so every program ends.
    fn goal(&mut self) -> String {
        format!("g{}(N - 1, {}, {})", self.0.below(GOALS), self.term(), self.term())
    }

    fn step(&mut self, depth: usize) -> String {
        match self.0.below(if depth == 0 { 17 } else { 21 }) {
            0..4 => format!("!{}", self.goal()),
            4 | 5 => format!("{} = {}", self.pick(&VARIABLES), self.term()),
            6 => format!("?{}", self.belief(Self::pattern)),
            7..12 => self.pick(&["+", "-", "-+", "-+", "+>", "++"]) + &self.belief(Self::term),
            12 => format!(".print({}, {})", self.pattern(), self.pattern()),
            13 => format!(
                ".send({}, tell, {})",
                self.pick(&["b", "\"b\"", "self", "A", "[a, \"b\"]", "[b, nobody]"]),
                self.belief(Self::term)
            ),
            14 => format!(
                ".send({}, {}, {}); .print(E)",
                self.pick(&["a", "b", "c", "c", "A"]),
                self.pick(&["askOne, ", "askOne, ", "askAll, "]) + &self.belief(Self::pattern),
                self.pick(&["E", "E", "p(E)", "q(_, E)[source(c)]"])
            ),
            15 => self.pick(&["!down(40)", "!ping(40)", "!fill(3, A)", "!sum([1, 2, B], 0, C)"]),
            16 => self.pick(&["true", ".at(\"now +1 ms\", {+!late})", ".intend(G); .print(G)"]),
            17 | 18 => {
                format!("if ({}) {{ {} }} else {{ {} }}", self.test(), self.body(0), self.body(0))
            }
            19 => format!(
                "for ({}) {{ {} }}",
                self.pick(&[".range(C, 1, 3)", ".member(C, [x, 1])"]),
                self.body(0)
            ),
            _ => "-+count(0); while (count(I) & I < 30) { -+count(I + 1) }".to_owned(),
        }
    }

    fn body(&mut self, depth: usize) -> String {
        self.several(1, 3, |this| this.step(depth)).join("; ")
    }

    fn plans(&mut self, goal: usize) -> String {
        // The last goal has enough plans for an index.
        let least = if goal + 1 == GOALS { 10 } else { 1 };
        let plans = self.several(least, least + 2, |this| {
            let label = this.pick(&["", "", "", "", "@[atomic] "]);
            let first =
                if least > 1 { this.pick(&["0", "1", "2", "x", "y", "A"]) } else { this.pattern() };
            let context =
                [vec!["N > 0".to_owned()], this.several(0, 2, Self::test)].concat().join(" & ");
            format!(
                "{label}+!g{goal}(N, {first}, {}) : {context} <- {}.",
                this.pattern(),
                this.body(1)
            )
        });
        let handler =
            format!("-!g{goal}(N, A, B)[error(E), code(Code)] <- .print(N, A, B, E, Code).");
        let handler = if self.0.below(3) > 0 { handler } else { String::new() };
        format!("{}\n+!g{goal}(_, _, _).\n{handler}", plans.join("\n"))
    }
}

const COMMON: &str = "
pick(X, [X | Rest], Rest).
pick(X, [Y | Ys], [Y | Rest]) :- .ground(Y) & pick(X, Ys, Rest).
p(1). q(1, x). q(2, f(y)). q(2, 2)[k].
!main.
+!main <- for (.range(I, 1, 40)) { +big(I mod 7, I) }; for (.range(I, 1, 12)) { !try(I) };
          .findall([X, Y, Z], p(X)[source(Y)] | q(X, Y)[source(Z)] | big(X, Y), All); .print(All).
-!try(_)[error_msg(Why)] <- .print(Why).
+!late <- .nano_time(T); .findall(G, .intend(G), Goals); .print(T, Goals).
+!down(0).
+!down(N) <- !down(N - 1).
+!ping(0).
+!ping(N) <- !pong(N).
+!pong(N) <- !ping(N - 1).
+!fill(0, _).
+!fill(N, [N | Rest]) <- !fill(N - 1, Rest).
+!sum([], Sum, Sum).
+!sum([X | Rest], Sum, All) <- !sum(Rest, Sum + X, All).
";

/// An agent that only answers, and so is idle when most questions come.
pub(super) const IDLE: &str = "p(1). p(f(x)). q(1, x). q(2, [1, 2]). big(1, 2)[source(b)].";

pub(super) fn program(seed: u64, name: &str) -> String {
    let mut this = Generator(Random::new(seed, name));
    let rules = this.several(2, 4, |this| {
        format!("r({}, {}) :- {}.", this.pattern(), this.pattern(), this.belief(Generator::pattern))
    });
    let plans = Vec::from_iter((0..GOALS).map(|goal| this.plans(goal)));
    let reaction =
        this.pick(&["", "", "+p(X) : X = 1 <- .print(one).", "-q(X, _) <- .print(gone(X))."]);
    let start = format!(
        "+!try(I) <- N = 4; if (I mod 2 == 0) {{ A = I mod 3; B = 2 }}; !{}; !{}; .print(A, B, C).",
        this.goal(),
        this.goal()
    );
    [COMMON.to_owned(), rules.join("\n"), plans.join("\n"), reaction, start].join("\n")
}
