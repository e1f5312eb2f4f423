//! Option spaces and costs. The oracle is the same decision over a list of every option.

use std::fmt::Write;

use tertulia::Random;

use super::{printed, society};
use crate::support::{folder_with, run_with, tertulia};

const WELFARES: &str = "[utilitarian, egalitarian, elitist, nash, leximin, rule(spread)]";

/// Lists the options in the manual's order. Costs are summed in tenths, which is exact.
const COMPARE: &str = "
    option(subsets(Items, Budget), Option) :- subset(Items, math.round(10 * Budget), Option).
    option(matchings(Tasks, Agents), Option) :- matching(Tasks, Agents, Option).
    subset([], _, []).
    subset([item(A, Cost) | Items], Room, [A | Rest])
       :- Left = Room - math.round(10 * Cost) & Left >= 0 & subset(Items, Left, Rest).
    subset([_ | Items], Room, Rest) :- subset(Items, Room, Rest).
    matching([], _, []).
    matching([T | Tasks], Agents, [assign(T, executor, A) | Rest])
       :- .member(A, Agents) & .difference(Agents, [A], Others) & matching(Tasks, Others, Rest).

    spread(Utilities, math.sum(Utilities) + math.min(Utilities) * 0.5 - math.max(Utilities) * 0.25).

    +!compare(Space, Views, Welfares)
       <- .findall(Option, option(Space, Option), Options);
          for (.member(Welfare, Welfares)) {
             .set_welfare(Welfare);
             .madem_decide(Space, all, Views, Found, Report);
             .madem_decide(Options, all, Views, Listed, Expected);
             if (Found == Listed & Report == Expected) { .print(same) }
             else { .print(Welfare, Space, Report, Expected) }
          }.";

fn one_of<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.below(choices.len())]
}

/// A space, and its assignments, each with the task and the agent that it concerns.
fn space(random: &mut Random, is_matching: bool) -> (String, Vec<(String, [usize; 2])>) {
    let names = |prefix, count| Vec::from_iter((0..count).map(|it| format!("{prefix}{it}")));
    if is_matching {
        let tasks = random.below(4);
        let agents = tasks + random.below(3);
        let cell = |(t, a)| (format!("assign(t{t}, executor, w{a})"), [t, a]);
        let cells = (0..tasks).flat_map(|t| (0..agents).map(move |a| (t, a))).map(cell).collect();
        let (tasks, agents) = (names("t", tasks).join(", "), names("w", agents).join(", "));
        return (format!("matchings([{tasks}], [{agents}])"), cells);
    }
    let (projects, most) = (names("p", random.below(8)), one_of(random, &[4, 30, 30_000_000]));
    let costs = Vec::from_iter(projects.iter().map(|_| random.below(most)));
    let budget = costs.iter().min().unwrap_or(&0) + random.below(1 + costs.iter().sum::<usize>());
    let item = |(name, cost): (&String, &usize)| format!("item({name}, {})", *cost as f64 / 10.0);
    let items = Vec::from_iter(projects.iter().zip(&costs).map(item)).join(", ");
    let assignments = projects.into_iter().map(|name| (name, [0, 0])).collect();
    (format!("subsets([{items}], {})", budget as f64 / 10.0), assignments)
}

fn random_societies_agree_with_the_list(is_matching: bool) {
    for seed in 0..120 {
        let random = &mut Random::new(seed, "spaces");
        let (space, assignments) = space(random, is_matching);
        let values = one_of(random, &[&[1.0][..], &[0.1, 0.2, 0.3], &[1.0, 2.5, 7.0, 31.0, 0.01]]);
        let (density, pair_chance) = (1 + random.below(4), one_of(random, &[0.0, 0.1, 0.5]));
        let minds_own_business = is_matching && random.below(2) == 0;
        let mut sources = vec![String::new(); 1 + random.below(4)];
        for (voter, text) in sources.iter_mut().enumerate() {
            let side = random.below(2);
            for (view, (a, line)) in
                ["v", "w"].iter().flat_map(|it| std::iter::repeat(it).zip(&assignments))
            {
                if random.below(4) < density && (!minds_own_business || line[side] == voter) {
                    writeln!(text, "utility({view}, _, {a}, {}).", one_of(random, values)).unwrap();
                }
                for (b, _) in &assignments {
                    if !minds_own_business && random.unit() < pair_chance {
                        let value = one_of(random, values);
                        writeln!(text, "pair_utility({view}, _, {a}, {b}, {value}).").unwrap();
                    }
                }
            }
        }
        let views = one_of(random, &["v", "v", "v, w", "minimise(v)", "w, minimise(v)"]);
        let attitude =
            one_of(random, &["indifference", "egoism", "attitude(0)", "[a0(0.3), a2(3)]"]);
        sources[0] += &format!(
            "{COMPARE} !go. +!go <- .set_weights(personal, {attitude});
               .set_weights(utility, [v({}), w(1)]); !compare({space}, [{views}], {WELFARES}).",
            one_of(random, &[1.0, 0.5, 3.0])
        );
        let agents = Vec::from_iter(
            ["a0", "a1", "a2", "a3"].into_iter().zip(sources.iter().map(|it| &**it)),
        );
        assert_eq!(printed(&agents), ["same"; 6], "seed {seed}");
    }
}

#[test]
fn subsets_have_the_winner_of_their_list() {
    random_societies_agree_with_the_list(false);
}

#[test]
fn matchings_have_the_winner_of_their_list() {
    random_societies_agree_with_the_list(true);
}

#[test]
fn rules_with_open_heads_are_asked_about_every_pair_that_they_match() {
    let source = format!(
        "{COMPARE} utility(v, _, assign(T, _, A), (T * A) mod 3).
         pair_utility(v, _, assign(T, executor, 2), assign(S, executor, A), 2) :- S + A > T + 2.
         pair_utility(v, _, First, Second, 1) :- First = assign(3, _, _).
         !compare(matchings([1, 2, 3], [1, 2, 3, 4]), [v], [utilitarian])."
    );
    assert_eq!(printed(&[("a", &source)]), ["same"]);
}

/// What one agent's decision gives, or why it fails.
fn outcome(beliefs: &str, options: &str, views: &str) -> String {
    let source = format!(
        "{beliefs} !go. +!go <- .madem_decide({options}, all, {views}, Winner); .print(Winner).
         -!go[error_msg(Why)] <- .print(Why)."
    );
    society(&[("a", &source)]).said().join("\n")
}

#[test]
fn a_budget_is_kept_to_the_cent_and_not_lost_to_rounding() {
    let keen = "utility(v, _, _, 1).";
    assert_eq!(outcome(keen, "subsets([item(a, 0.1), item(b, 0.2)], 0.3)", "[v]"), "[a,b]");
    let dear = "subsets([item(a, 40000000.01), item(b, 50000000), item(c, 0)], 90000000)";
    assert_eq!(outcome(keen, dear, "[v]"), "[a,c]");
    assert_eq!(outcome(keen, "subsets([item(a, 1e-300), item(b, 0)], 0)", "[v]"), "[b]");
}

#[test]
fn bad_spaces_are_named() {
    for (options, views, cause) in [
        ("subsets([item(a, -1)], 5)", "[v]", "holds `item(a,-1)`, but a cost must be"),
        ("subsets([item(a, much)], 5)", "[v]", "holds `item(a,much)`, but a cost"),
        ("subsets([item(a, 1)], -5)", "[v]", "has the budget `-5`"),
        ("subsets([a], 5)", "[v]", "must hold only `item(Assignment, Cost)`, not `a`"),
        ("subsets(a, 5)", "[v]", "must have a list of"),
        ("matchings([s, t], [x, x])", "[v]", "more tasks (2) than agents (1)"),
        ("subset([], 5)", "[v]", "must be a list, `subsets(Items, Budget)` or"),
        ("[a]", "[v, minimise(v)]", "holds both `v` and `minimise(v)`"),
    ] {
        let said = outcome("", options, views);
        assert!(said.contains(cause), "{options}: {said}");
    }
    let run =
        society(&[("a", "!g. +!g <- .madem_decide(subsets([item(a, 9)], 5), all, [v], []).")]);
    assert!(run.stderr.contains("no item fits in the budget of 5"), "{run:?}");
}

#[test]
fn each_welfare_function_ranks_costs_in_its_own_way() {
    let costs = |values: [u32; 5]| {
        let fact = |(option, cost)| format!("utility(c, _, {option}, {cost}). ");
        String::from_iter(["sum", "max", "min", "product", "lex"].into_iter().zip(values).map(fact))
    };
    let asker = costs([2, 5, 1, 2, 5])
        + &format!(
            "spread([A, _, C], A - C). !go. +!go <- for (.member(W, {WELFARES})) {{ .set_welfare(W);
               .madem_decide([max, sum, min, product, lex], all, [minimise(c)], X, report(c, S, _, _));
               .print(X, \" \", S) }}."
        );
    let (b, c) = (costs([4, 5, 9, 2, 5]), costs([6, 5, 9, 9, 4]));
    let said = printed(&[("a", &asker), ("b", &b), ("c", &c)]);
    assert_eq!(said, ["sum 12", "max 5", "min 1", "product 36", "lex 5", "min -8"]);
}

#[test]
fn between_views_a_cost_counts_as_its_cheapness() {
    let beliefs =
        |taste| format!("utility(c, _, a, 3). utility(c, _, b, 9). utility(t, _, b, {taste}).");
    assert_eq!(outcome(&beliefs(0.2), "[b, a]", "[t, minimise(c)]"), "a");
    assert_eq!(outcome(&beliefs(0.3), "[b, a]", "[t, minimise(c)]"), "b");
}

/// The rearrangement inequality says which matching is best.
#[test]
fn sixty_tasks_are_matched_optimally() {
    let source = "utility(v, _, assign(T, executor, A), T * (61 - A)).
        !go. +!go <- .findall(N, .range(N, 1, 60), All);
           .madem_decide(matchings(All, All), all, [v], Winner);
           .print(.count(.member(assign(T, _, A), Winner) & T + A == 61)).";
    assert_eq!(printed(&[("a", source)]), ["60"]);
}

const THIRTY: &str = "utility(v, _, N, 1 + N * 7 mod 11). !go.
    +!go <- .findall(item(N, 5 + N * 13 mod 17), .range(N, 1, 30), Items);
       .madem_decide(subsets(Items, 100), all, [v, minimise(v2)], _, Report);
       Report = report(_, Welfare, Auctions, _);
       if (.member(unproven(v), Auctions)) { .print(unproven) } else { .print(Welfare) }.
    utility(v2, _, 1, 1).";

#[test]
fn a_search_that_is_cut_short_says_so() {
    let run = |limit| run_with(&[("a.asl", THIRTY)], &["run", "a.asl", "--limit", limit]);
    let (short, full) = (run("search_steps=100"), run("search_steps=10000000"));
    assert_eq!(short.said(), ["unproven"], "{short:?}");
    assert!(short.stderr.contains("not proven best") && short.stderr.contains("search_steps"));
    assert!(full.stderr.is_empty() && full.said()[0].parse::<u32>().is_ok(), "{full:?}");
}

#[test]
fn too_many_pairs_hit_a_limit() {
    let source = "pair_utility(v, _, _, _, 1). !go.
        +!go <- .findall(N, .range(N, 1, 50), All); .madem_decide(matchings(All, All), all, [v], _).";
    let run = run_with(&[("a.asl", source)], &["run", "a.asl"]);
    assert!(run.status == 1 && run.stderr.contains("pairs of assignments"), "{run:?}");
}

#[test]
fn a_run_that_is_saved_during_a_decision_ends_the_same() {
    let folder = folder_with(&[("a.asl", THIRTY)]);
    let whole = tertulia(folder.path(), &["run", "a.asl"]);
    for rounds in ["1", "2", "3"] {
        tertulia(folder.path(), &["run", "a.asl", "--max-cycles", rounds, "--save", "c"]);
        assert_eq!(tertulia(folder.path(), &["run", "--resume", "c"]).stdout, whole.stdout);
    }
}

#[test]
fn a_call_to_jmadem_points_to_our_actions() {
    let source = "!go. +!go <- jmadem.set_welfare(nash).";
    for command in ["check", "run"] {
        let run = run_with(&[("a.asl", source)], &[command, "a.asl"]);
        assert!((run.stderr.clone() + &run.stdout).contains("use `.set_welfare`"), "{run:?}");
    }
}

/// It was saved with the bids on their way, and has a view of costs.
#[test]
fn a_stored_decision_over_an_option_space_goes_on() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/option-space.bin");
    let run = run_with(&[], &["run", "--resume", file]);
    assert_eq!(run.said(), ["report(v,7,[auction(v,[b,c],7),auction(w,[a],0)],[])"], "{run:?}");
}
