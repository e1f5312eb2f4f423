//! The planner against a brute-force search, on random domains.

use std::collections::BTreeSet;
use std::fmt::Write;

use tertulia::{Random, Term};

use super::run_agents;

const OBJECTS: [&str; 2] = ["a", "b"];
const VARIABLES: [&str; 2] = ["X", "Y"];
const PROBLEMS: u64 = 200;

type Facts = BTreeSet<String>;

struct Operator {
    task: String,
    needs: Facts,
    forbids: Facts,
    adds: Facts,
    deletes: Facts,
}

struct Problem {
    operators: Vec<Operator>,
    start: Facts,
    wanted: Facts,
    unwanted: Facts,
}

fn random_facts(random: &mut Random, least: usize, most: usize, names: [&str; 2]) -> Facts {
    let count = least + random.below(most - least + 1);
    let mut fact = || match (random.below(4), names[random.below(2)], names[random.below(2)]) {
        (0, x, _) => format!("p({x})"),
        (1, x, _) => format!("q({x})"),
        (2, x, y) => format!("r({x},{y})"),
        _ => "s".to_owned(),
    };
    (0..count).map(|_| fact()).collect()
}

fn list(facts: &Facts, absent: &Facts, more: &[&str]) -> String {
    let absent = absent.iter().map(|fact| format!("(not {fact})"));
    let items: Vec<_> = facts
        .iter()
        .cloned()
        .chain(absent)
        .chain(more.iter().map(|item| item.to_string()))
        .collect();
    format!("[{}]", items.join(","))
}

impl Problem {
    fn new(seed: u64) -> Problem {
        let random = &mut Random::new(seed, "planning");
        let mut operator = |number| Operator {
            task: format!("t{number}(X,Y)"),
            needs: random_facts(random, 1, 2, VARIABLES),
            forbids: random_facts(random, 0, 1, VARIABLES),
            adds: random_facts(random, 1, 2, VARIABLES),
            deletes: random_facts(random, 0, 2, VARIABLES),
        };
        Problem {
            operators: (0..7).map(&mut operator).collect(),
            start: random_facts(random, 2, 4, OBJECTS),
            wanted: random_facts(random, 3, 5, OBJECTS),
            unwanted: random_facts(random, 0, 1, OBJECTS),
        }
    }

    fn as_belief(&self) -> String {
        let none = &Facts::new();
        let operators = self.operators.iter().map(|operator| {
            let needs = list(&operator.needs, &operator.forbids, &["thing(X)", "thing(Y)"]);
            let (adds, deletes) =
                (list(&operator.adds, none, &[]), list(&operator.deletes, none, &[]));
            format!("operator({},{needs},{adds},{deletes})", operator.task)
        });
        let operators = list(&operators.collect(), none, &[]);
        let (goal, state) = (
            list(&self.wanted, &self.unwanted, &[]),
            list(&self.start, none, &["thing(a)", "thing(b)"]),
        );
        format!("problem({goal}, [operators({operators}), state({state})]).")
    }

    fn successors(&self, state: &Facts) -> Vec<(String, Facts)> {
        let mut found = Vec::new();
        for (x, y) in OBJECTS.into_iter().flat_map(|x| OBJECTS.map(|y| (x, y))) {
            let fill = |text: &String| text.replace('X', x).replace('Y', y);
            let all = |facts: &Facts| facts.iter().map(fill).collect::<Facts>();
            for operator in &self.operators {
                if all(&operator.needs).is_subset(state)
                    && all(&operator.forbids).is_disjoint(state)
                {
                    found.push((
                        fill(&operator.task),
                        &(state - &all(&operator.deletes)) | &all(&operator.adds),
                    ));
                }
            }
        }
        found
    }

    fn is_goal(&self, state: &Facts) -> bool {
        self.wanted.is_subset(state) && self.unwanted.is_disjoint(state)
    }

    fn shortest(&self) -> Option<usize> {
        let mut seen = BTreeSet::from([self.start.clone()]);
        let (mut layer, mut length) = (vec![self.start.clone()], 0);
        while !layer.iter().any(|state| self.is_goal(state)) {
            let next = layer.iter().flat_map(|state| self.successors(state)).map(|(_, next)| next);
            layer = next.filter(|next| seen.insert(next.clone())).collect();
            layer.first()?;
            length += 1;
        }
        Some(length)
    }

    /// The state after the tasks, if each can be done in its turn.
    fn after<'a>(&self, tasks: impl IntoIterator<Item = &'a Term>) -> Option<Facts> {
        tasks.into_iter().try_fold(self.start.clone(), |state, task| {
            let done =
                self.successors(&state).into_iter().find(|(name, _)| *name == task.to_string());
            done.map(|(_, next)| next)
        })
    }
}

#[test]
fn every_plan_is_valid_and_none_is_missed() {
    let problems: Vec<_> = (0..PROBLEMS).map(Problem::new).collect();
    let mut source = String::from(
        "!main. +!main <- for (problem(Goal, Given)) {
            planner.solve(Goal, _, [tasks(Plan), outcome(A) | Given]);
            planner.solve(Goal, _, [tasks(Shortest), weight(0), outcome(B) | Given]);
            planner.next(Goal, Task, [outcome(C) | Given]);
            .print(result(A, Plan, B, Shortest, C, Task));
        }.\n",
    );
    problems.iter().for_each(|problem| writeln!(source, "{}", problem.as_belief()).unwrap());
    let run = run_agents(&[("a", &source)]);
    assert_eq!(run.said().len(), problems.len());
    let (mut long, mut unsolvable) = (0, 0);
    for (problem, line) in problems.iter().zip(run.said()) {
        let result: Term = line.parse().unwrap();
        let [solved, plan, solved_best, best, next, task] = result.args() else { panic!("{line}") };
        let context = format!("{line} for {}", problem.as_belief());
        let shortest = problem.shortest();
        let outcome = Term::atom(if shortest.is_some() { "found" } else { "no_plan" });
        assert_eq!([solved, solved_best], [&outcome; 2], "{context}");
        match next.text().as_ref() {
            "found" => assert!(problem.after([task]).is_some(), "{context}"),
            "done" => assert_eq!(shortest, Some(0), "{context}"),
            other => assert_eq!((other, shortest), ("no_plan", None), "{context}"),
        }
        let Some(length) = shortest else {
            unsolvable += 1;
            continue;
        };
        for plan in [plan, best] {
            assert!(
                problem.after(plan.items()).is_some_and(|end| problem.is_goal(&end)),
                "{context}"
            );
        }
        assert_eq!(best.items().count(), length, "{context}");
        long += u64::from(length >= 3);
    }
    assert!(long >= PROBLEMS / 10 && unsolvable >= PROBLEMS / 10, "{long} and {unsolvable}");
}
