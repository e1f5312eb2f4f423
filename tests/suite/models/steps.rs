//! Steps, figures over the population, stopping, and distributions.

use super::{assert_refused, model, says};
use crate::support::run_with;

#[test]
fn a_phase_begins_when_the_one_before_is_complete() {
    let source = "+ask(N) : .my_name(a1) <- .send(a2, achieve, relay(N)).
        +!relay(N) <- .send(a1, tell, heard(N)).
        +show(N) : heard(N) <- .print(N, \" at \", system.time).";
    let top = "[steps]\ncount = 2\nlength = '1min'\nphases = ['ask', 'show']";
    assert_eq!(says(top, 2, source), "1 at 60000; 2 at 120000");
}

#[test]
fn figures_follow_beliefs_births_and_deaths() {
    let top = "stop = 'many >= 3 & step > 1'\n[steps]\n[metrics]\nmany = { count = 'rich' }
        total = { sum = 'W * 2', of = 'wealth(W)' }\ntop = { max = 'wealth' }";
    let source = "rich :- wealth(W) & W > 1.\n!start.
        +!start : .my_number(N) <- +wealth(N).
        +step(1) : wealth(3) <- .hatch; .hatch; .kill_agent(a2).
        +step(2) : wealth(1) & .metric(many, N) & .metric(total, T) & .metric(top, M) <- .print([N, T, M]).
        +step(3) <- .print(too_late).";
    assert_eq!(says(top, 3, source), "[3,20,3]");
}

#[test]
fn a_run_without_steps_stops_when_idle_or_busy() {
    let counts = "!go.\n+!go <- .metric_add(n); .print(x); .wait(5); !go.";
    assert_eq!(says("stop = 'n >= 3'", 1, counts), "x; x; x");
    assert_eq!(says("stop = 'n > 0'", 1, "!go.\n+!go <- .metric_add(n); !go."), "");
}

#[test]
fn mistakes_in_a_model_are_reported_at_their_place() {
    for (top, cause) in [
        ("stop = 'ill'", "must compare metrics"),
        ("steps.count = -1", "a whole number"),
        ("steps.length = '0s'", "a duration above 0"),
        ("metrics.x = { mean = 'A + 1' }", "an expression with an `of`"),
        ("metrics.x = { mean = 'mood' }", "`calm` is not a number"),
        ("visible = ['mood(_)']", "plain names"),
    ] {
        assert_refused(&model(top, 1, "mood(calm).\n+step."), cause, "tertulia.toml:1:");
    }
    let busy = model("[steps]\n[limits]\nstep_rounds = 10", 1, "+step <- while (true) { +a }.");
    assert_refused(&busy, "while a stays busy", "a.asl:1:");
    let top = "visible = ['mod']\nstop = 'stepp > 1'\nsteps.count = 1";
    let warnings = model(top, 1, "mood(calm).\n+!step.").stderr;
    for warning in ["no agent can believe `mod`", "the metric `stepp`", "the phase `step`"] {
        assert!(warnings.contains(warning), "{warnings}");
    }
}

#[test]
fn distributions_have_their_means_and_deviations() {
    for (draw, mean, sd) in [
        ("uniform(2, 4)", 3.0, 0.577),
        ("integer(1, 6)", 3.5, 1.708),
        ("bernoulli(0.2)", 0.2, 0.4),
        ("binomial(100, 0.3)", 30.0, 4.583),
        ("poisson(4)", 4.0, 2.0),
        ("normal(10, 2)", 10.0, 2.0),
        ("lognormal(0, 0.25)", 1.032, 0.262),
        ("exponential(4)", 0.25, 0.25),
        ("gamma(0.9, 2)", 1.8, 1.897),
        ("beta(2, 6)", 0.25, 0.144),
        ("weibull(2, 1)", 0.886, 0.463),
        ("pareto(20, 1)", 1.053, 0.0555),
        ("choice([0, 5, 10], [1, 0, 3])", 7.5, 4.33),
    ] {
        let source = format!(
            "!go.\n+!go <- .findall(X, .range(_, 1, 4000) & X = math.{draw}, L);
             .print(math.mean(L)); .print(math.std_dev(L))."
        );
        let said = says("", 1, &source);
        let (found_mean, found_sd) = said.split_once("; ").unwrap();
        let is_near =
            |found: &str, wanted: f64| (found.parse::<f64>().unwrap() - wanted).abs() < 0.1 * sd;
        assert!(is_near(found_mean, mean) && is_near(found_sd, sd), "{draw}: {said}");
    }
}

#[test]
fn a_bad_parameter_of_a_distribution_is_an_error() {
    for draw in
        ["normal(0, -1)", "poisson(-1)", "exponential(0)", "integer(3, 1)", "choice([a], [0])"]
    {
        let run = model("", 1, &format!("!go.\n+!go <- .print(math.{draw})."));
        assert_refused(&run, "must be a", "a.asl:2:");
    }
    let project = "[[agents]]\nsource = 'a.asl'\nbeliefs = ['age(math.normal(4, -1))']";
    let run = run_with(&[("tertulia.toml", project), ("a.asl", "")], &["run", "."]);
    assert_refused(&run, "argument 2 of `math.normal`", "tertulia.toml:3:");
}
