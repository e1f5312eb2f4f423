//! Random programs of several agents, whose output does not depend on how agents are scheduled.
//!
//! The agents take turns, and a message passes the turn on. In its turn an agent asks, changes its
//! plans and steers its own goals, and then sends one message that it does not wait for. Whoever
//! gets that message has the next turn, and begins it with a pause in which the message is dealt
//! with. A pause is counted in steps, so the speed of the machine does not matter.

use tertulia::Random;

const TURNS: usize = 6;
const SKILLS: usize = 3;

const COMMON: &str = r#"
+!begin.
+!pause(N) <- for (.range(I, 1, N)) { I > 0 }.
+?rested <- !pause(15).
+!labels(Plans)
   <- for (.member({ @Label +!_ : _ <- _ }, Plans)) {
         Label =.. [_, Name, _, Notes];
         .findall(S, .member(source(S), Notes), Sources);
         .print("= ", plan(Name, Sources))
      }.
fact(1). fact(2).
@known +!known.
-!skill(N) <- .print("= ", unskilled(N)).
// Jason cannot end from outside the goal with which an intention begins or ends.
+!work(N) <- !job(N); .print("= ", worked(N)).
believed(plain, X, A) :- b(X)[|A].
believed(negated, X, A) :- ~b(X)[|A].
believed(spaced, X, A) :- ns::b(X)[|A].
twice(X, Y) :- fact(X) & Y = 2 * X.
"#;

struct Agent {
    name: String,
    clauses: Vec<String>,
    handlers_fail: bool,
}

struct Generator {
    random: Random,
    agents: Vec<Agent>,
    /// The agent for which clauses are being written.
    me: usize,
    names: usize,
}

impl Generator {
    fn pick(&mut self, options: &[impl ToString]) -> String {
        options[self.random.below(options.len())].to_string()
    }

    fn one_in(&mut self, cases: usize) -> bool {
        self.random.below(cases) == 0
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn add(&mut self, clause: impl Into<String>) {
        self.agents[self.me].clauses.push(clause.into());
    }

    fn anyone(&mut self) -> usize {
        self.random.below(self.agents.len())
    }

    fn name_of(&mut self, agent: usize) -> String {
        let name = self.agents[agent].name.clone();
        match self.random.below(5) {
            0 => format!("\"{name}\""),
            1 if agent == self.me => "self".into(),
            _ => name,
        }
    }

    fn source(&mut self) -> String {
        let agent = self.anyone();
        self.pick(&["self", "bo", &self.agents[agent].name.clone()])
    }

    /// A step that runs `body`, and prints the error if it fails.
    fn guarded(&mut self, body: &str) -> String {
        let goal = self.fresh("s");
        self.add(format!("+!{goal} <- {body}.\n-!{goal}[error(E)] <- .print(\"= \", {goal}(E))."));
        format!("!{goal}")
    }

    fn belief(&mut self) -> String {
        let (name, value) = (self.pick(&["b", "b", "b", "~b", "ns::b"]), self.random.below(3));
        // Jason's `untell` misses a belief that has a nested source unless it names that too.
        if self.one_in(6) {
            return format!("{name}(3)[source(bo)]");
        }
        format!("{name}({value}){}", self.pick(&["", "", "", "[hot]", "[k(1),hot]"]))
    }

    fn question(&mut self) -> String {
        self.pick(&[
            "b(_)",
            "b(_)",
            "b(1)",
            "~b(_)",
            "ns::b(_)",
            "twice(_,_)",
            "twice(2,_)",
            "guess(_)",
            "none(_)",
        ])
    }

    fn label(&mut self) -> String {
        format!("k{}", self.random.below(SKILLS))
    }

    /// A plan for `skill`. Plans with one label are the same in every agent, and have no variables,
    /// with which Jason would take them to differ.
    fn skill(&mut self) -> String {
        let number = self.random.below(SKILLS);
        format!("@k{number} +!skill({number}) <- .print(\"= \", skill({number}))")
    }

    fn job(&mut self) -> String {
        format!("{}({})", self.pick(&["job", "job", "part"]), self.random.below(2))
    }

    fn one_or_list(&mut self, mut one: impl FnMut(&mut Self) -> String) -> String {
        if self.one_in(4) { format!("[{},{}]", one(self), one(self)) } else { one(self) }
    }

    /// The performative and content of a message that the sender does not wait for.
    fn notice(&mut self) -> String {
        match self.random.below(14) {
            0..=2 => format!("tell, {}", self.one_or_list(Self::belief)),
            3 | 4 => format!("untell, {}", self.belief()),
            5 => {
                let goal = |this: &mut Self| {
                    let notes = this.pick(&["", "[hot]", "[source(bo)]"]);
                    format!("errand({}){notes}", this.random.below(3))
                };
                format!("achieve, {}", self.one_or_list(goal))
            }
            6 => format!("unachieve, {}", self.job()),
            7 => format!("signal, {}", self.belief()),
            8 | 9 => {
                format!("tellHow, {}", self.one_or_list(|this| format!("{{ {} }}", this.skill())))
            }
            10 => format!("untellHow, {}", self.one_or_list(Self::label)),
            11 => format!("{}, {}", self.pick(&["askOne", "askAll"]), self.question()),
            12 => "askHow, { +!skill(_) }".into(),
            _ => format!("propose, {}", self.belief()),
        }
    }

    fn ask(&mut self) -> String {
        let other = (self.me + 1 + self.random.below(self.agents.len() - 1)) % self.agents.len();
        let (to, timeout) = (self.name_of(other), self.pick(&["", ", 600000"]));
        let (question, kind) = (self.question(), self.pick(&["askOne", "askOne", "askAll"]));
        match self.random.below(6) {
            0 => format!(".send({to}, askHow, {{ +!skill(_) }}, A{timeout}); !labels(A)"),
            1 => {
                let me = self.name_of(self.me);
                format!(
                    ".send([{to},{me}], {kind}, {question}, A{timeout}); .sort(A, B); .print(\"= \", B)"
                )
            }
            _ => format!(".send({to}, {kind}, {question}, A{timeout}); .print(\"= \", A)"),
        }
    }

    fn look_or_change(&mut self) -> String {
        match self.random.below(8) {
            0 | 1 => {
                let kind = self.pick(&["plain", "plain", "negated", "spaced"]);
                format!("for (believed({kind}, X, A)) {{ .print(\"= \", {kind}(X), A) }}")
            }
            2 => ".relevant_plans({ +!skill(_) }, Plans); !labels(Plans)".into(),
            3 => format!("!skill({})", self.random.below(SKILLS)),
            4 => {
                let (plan, source) = (self.skill(), self.source());
                format!(".add_plan({{ {plan} }}, {source}{})", self.pick(&["", ", begin"]))
            }
            5 => format!(".remove_plan({}, {})", self.label(), self.source()),
            6 => format!("!choose({})", self.random.below(3)),
            _ => format!(
                "{}; !pause(3)",
                self.pick(&[".signal({ +b(7) })", ".signal({ -b(7)[hot] })", "+b(1)"])
            ),
        }
    }

    /// Starts, steers or looks at a goal, and lets the consequences play out.
    fn steer(&mut self) -> String {
        let job = self.job();
        let step = match self.random.below(12) {
            0..=3 => {
                let number = self.random.below(2);
                format!("if (not .desire(work({number}))) {{ !!work({number}) }}")
            }
            4 => format!(".suspend({job})"),
            5 | 6 => format!(".resume({job})"),
            7 => format!("{}({job})", self.pick(&[".drop_intention", ".drop_desire"])),
            8 => {
                // Jason goes astray if the handler for a goal failed from outside fails, and if an
                // intention waits again after a suspended goal of it was ended.
                let may_fail = !self.agents[self.me].handlers_fail && self.one_in(2);
                let action = if may_fail { ".fail_goal" } else { ".succeed_goal" };
                let number = self.random.below(2);
                let goal = self.pick(&["job", "part"]);
                format!("{action}({goal}({number})); !pause(20); .drop_intention(work({number}))")
            }
            9 => format!(".signal({{ +go({}) }})", self.random.below(2)),
            10 => format!("+open({})", self.random.below(2)),
            _ => format!(
                ".eval(I, .intend({job})); .eval(D, .desire({job})); .eval(S, .suspended({job}, _)); .print(\"= \", [I,D,S])"
            ),
        };
        format!("{step}; !pause(20)")
    }

    fn job_body(&mut self, has_parts: bool, lacks_plans: bool) -> String {
        let steps: Vec<_> = (0..1 + self.random.below(3))
            .map(|_| match self.random.below(11) {
                0..=2 if has_parts => "!part(N)".into(),
                3 | 4 => ".suspend".into(),
                5 => ".wait({ +go(N) })".into(),
                6 => ".wait(open(N))".into(),
                7 if lacks_plans && self.one_in(2) => "!unplanned".into(),
                7 => self.pick(&[".fail", "?none(N)", "N > 0", "?guess(_)"]),
                8 => "!count(0, _)".into(),
                _ => format!(".print(\"= \", {}(N))", self.fresh("at")),
            })
            .collect();
        steps.join("; ")
    }

    /// What an agent has besides its turns.
    fn equip(&mut self) {
        self.add(COMMON);
        for _ in 0..self.random.below(3) {
            let belief = self.belief();
            self.add(belief + ".");
        }
        if self.one_in(2) {
            let plan = self.skill();
            self.add(plan + ".");
        }
        for trigger in ["+b(X)", "-b(X)", "+~b(X)", "+ns::b(X)", "+!errand(X)"] {
            self.add(format!("{trigger}[|A] <- .print(\"= {trigger} \", X, A)."));
        }
        self.add("+?guess(X)[source(S)] <- X = by(S).");
        self.add("+!choose(N) : fact(X) & X >= N <- .print(\"= \", chose(X)).");
        self.add("+!choose(N) <- .print(\"= \", chose(nothing)).");
        if self.one_in(4) {
            let refused = self.pick(&["fact(1)", "fact(2)", "fact(_)"]);
            self.add(format!(
                "select__option(_, _, Plan, _) :- not (Plan = {{ @_ +!choose(_) : {refused} & _ <- _ }})."
            ));
        }
        if self.one_in(3) {
            self.add(
                "+!kqml_received(S, propose, NS::C, _) <- .print(\"= \", proposed(S, NS::C)).",
            );
        }
        self.add("+!count(N, R) : N < 1 <- !count(N + 1, R).\n+!count(N, N).");
        if self.one_in(4) {
            self.add("^!count(N, _)[state(S)] <- .print(\"= \", count(N), S).");
        }
        // Jason goes astray if the handler for a goal that had no plan fails.
        let lacks_plans = self.one_in(2);
        // It also tells a goal twice that its handler failed, unless that failure is handled.
        let handlers_fail = !lacks_plans && self.one_in(2);
        self.agents[self.me].handlers_fail = handlers_fail;
        if handlers_fail {
            self.add("-!work(N) <- .print(\"= \", handled(work(N))).");
        }
        for goal in ["job", "part"] {
            let body = self.job_body(goal == "job", lacks_plans);
            self.add(format!("+!{goal}(N) <- {body}."));
            if self.one_in(2) {
                let end = if handlers_fail && !self.one_in(4) { "; .fail" } else { "" };
                self.add(format!("-!{goal}(N) <- .print(\"= \", handled({goal}(N))){end}."));
            }
            if self.one_in(2) {
                // The reason for a wait or a suspension can have the intention's number.
                self.add(format!(
                    "^!{goal}(N)[state(S)[reason(R)]] : (wait(_) = R | S == suspended) & Why = S | Why = R
   <- .print(\"= \", {goal}(N), [S,Why])."
                ));
            }
        }
    }

    /// Writes a turn of the current agent, and moves on to the agent that has the next one.
    fn turn(&mut self, number: usize, call: &str) {
        let mut steps = vec!["!pause(15)".to_owned()];
        for _ in 0..1 + self.random.below(4) {
            let body = match self.random.below(5) {
                0 => self.ask(),
                1 => self.look_or_change(),
                _ => self.steer(),
            };
            steps.push(self.guarded(&body));
        }
        let goal = self.fresh("call");
        self.add(super::calls::plans(&goal, call));
        steps.push(format!("!{goal}"));
        let next = if self.one_in(2) { self.me } else { self.anyone() };
        let (to, notice) = (self.name_of(next), self.notice());
        steps.push(format!(".send({to}, {notice})"));
        if notice.starts_with("ask") {
            // Otherwise the reply would race with the next turn's messages.
            steps.push(format!(".send({to}, askOne, rested, _); !pause(30)"));
        }
        steps.push(format!(".send({to}, achieve, turn({}))", number + 1));
        self.add(format!("+!turn({number}) <- {}.", steps.join(";\n   ")));
        self.me = next;
    }
}

/// The names and sources of the agents of this seed. The first starts on the goal `begin`.
pub fn program(seed: u64, calls: &[String]) -> Vec<(String, String)> {
    let mut random = Random::new(seed, "society");
    let agents = ["a", "b", "c"][..2 + random.below(2)]
        .iter()
        .map(|letter| Agent {
            name: format!("p{seed}{letter}"),
            clauses: Vec::new(),
            handlers_fail: false,
        })
        .collect();
    let mut generator = Generator { random, agents, me: 0, names: 0 };
    generator.add("+!begin <- !pause(15); !turn(0).");
    for agent in (0..generator.agents.len()).rev() {
        generator.me = agent;
        generator.equip();
    }
    (0..TURNS).for_each(|number| {
        generator.turn(number, &calls[(seed as usize * TURNS + number) % calls.len()])
    });
    generator.add(format!("+!turn({TURNS}) <- !pause(15); .send(referee, tell, done)."));
    generator
        .agents
        .into_iter()
        .map(|agent| (agent.name, agent.clauses.join("\n") + "\n"))
        .collect()
}
