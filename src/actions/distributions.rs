//! Functions that draw from probability distributions, with the agent's own stream.

use rand_distr::{Binomial, Distribution, Exp1, Gamma, Poisson, StandardNormal};

use super::arguments::Outcome;
use crate::agent::{Action, Call};
use crate::logic::Fault;
use crate::random::Bits;

/// A function's result is an extra last argument, so each arity here is one more than its forms'.
/// `logic::DISTRIBUTIONS` must list the same functions.
pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        "math.uniform",
        &["(Low, High)"],
        3..=3,
        "A number from `Low` up to `High`.",
        |call| {
            let low = any(call, 0)?;
            let high = parameter(call, 1, "a number that is not below the first", |it| it >= low)?;
            let value = low + (high - low) * call.agent.random.unit();
            call.give(2, value)
        },
    ),
    Action::new(
        "math.integer",
        &["(Low, High)"],
        3..=3,
        "A whole number from `Low` to `High`, both included.",
        |call| {
            let low = parameter(call, 0, "a whole number", is_whole)?;
            let wanted = "a whole number that is not below the first";
            let high = parameter(call, 1, wanted, |it| is_whole(it) && it >= low)?;
            let value = low + call.agent.random.below((high - low) as usize + 1) as f64;
            call.give(2, value)
        },
    ),
    Action::new(
        "math.bernoulli",
        &["(P)"],
        2..=2,
        "1 with the probability `P`, and otherwise 0.",
        |call| {
            let is_hit = probability(call, 0)? > call.agent.random.unit();
            call.give(1, i32::from(is_hit))
        },
    ),
    Action::new(
        "math.binomial",
        &["(Trials, P)"],
        3..=3,
        "How many of the trials succeed.",
        |call| {
            let trials =
                parameter(call, 0, "a whole number from 0 up", |it| is_whole(it) && it >= 0.0)?;
            let law = Binomial::new(trials as u64, probability(call, 1)?).map_err(refused)?;
            let value = law.sample(&mut Bits(&mut call.agent.random));
            call.give(2, value as f64)
        },
    ),
    Action::new(
        "math.poisson",
        &["(Mean)"],
        2..=2,
        "A count from Poisson's distribution.",
        |call| {
            let mean =
                parameter(call, 0, "a number from 0 to 1e15", |it| (0.0..=1e15).contains(&it))?;
            // The only mean in that range that the crate refuses is 0.
            let value =
                Poisson::new(mean).map_or(0.0, |law| law.sample(&mut Bits(&mut call.agent.random)));
            call.give(1, value)
        },
    ),
    Action::new("math.normal", &["(Mean, Sd)"], 3..=3, "A normally distributed number.", |call| {
        let value = normal(call)?;
        call.give(2, value)
    }),
    Action::new(
        "math.lognormal",
        &["(Mean, Sd)"],
        3..=3,
        "A number whose logarithm is `math.normal(Mean, Sd)`.",
        |call| {
            let value = libm::exp(normal(call)?);
            call.give(2, value)
        },
    ),
    Action::new(
        "math.exponential",
        &["(Rate)"],
        2..=2,
        "A waiting time whose mean is `1 / Rate`.",
        |call| {
            let rate = positive(call, 0)?;
            let value = draw(call, Exp1) / rate;
            call.give(1, value)
        },
    ),
    Action::new(
        "math.gamma",
        &["(Shape, Scale)"],
        3..=3,
        "A number whose mean is `Shape * Scale`.",
        |call| {
            let (shape, scale) = (positive(call, 0)?, positive(call, 1)?);
            let value = libm::exp(log_gamma(call, shape)?) * scale;
            call.give(2, value)
        },
    ),
    Action::new(
        "math.beta",
        &["(A, B)"],
        3..=3,
        "A number from 0 to 1 whose mean is `A / (A + B)`.",
        |call| {
            let (a, b) = (positive(call, 0)?, positive(call, 1)?);
            let value = 1.0 / (1.0 + libm::exp(log_gamma(call, b)? - log_gamma(call, a)?));
            call.give(2, value)
        },
    ),
    Action::new(
        "math.weibull",
        &["(Shape, Scale)"],
        3..=3,
        "A lifetime from Weibull's distribution.",
        |call| {
            let (shape, scale) = (positive(call, 0)?, positive(call, 1)?);
            let value = scale * libm::pow(draw(call, Exp1), 1.0 / shape);
            call.give(2, value)
        },
    ),
    Action::new(
        "math.pareto",
        &["(Shape, Least)"],
        3..=3,
        "A number from `Least` up, by a power law.",
        |call| {
            let (shape, least) = (positive(call, 0)?, positive(call, 1)?);
            let value = least * libm::exp(draw(call, Exp1) / shape);
            call.give(2, value)
        },
    ),
    Action::new(
        "math.choice",
        &["(Items)", "(Items, Weights)"],
        2..=3,
        "One of the items, with equal chances or in proportion to their weights.",
        choice,
    ),
];

fn parameter(
    call: &Call,
    index: usize,
    wanted: &str,
    fits: impl Fn(f64) -> bool,
) -> Result<f64, Fault> {
    let value = call.args[index].as_number().filter(|it| it.is_finite() && fits(*it));
    value.ok_or_else(|| call.wrong(index, wanted))
}

fn any(call: &Call, index: usize) -> Result<f64, Fault> {
    parameter(call, index, "a finite number", |_| true)
}

fn positive(call: &Call, index: usize) -> Result<f64, Fault> {
    parameter(call, index, "a number above 0", |it| it > 0.0)
}

fn probability(call: &Call, index: usize) -> Result<f64, Fault> {
    parameter(call, index, "a probability from 0 to 1", |it| (0.0..=1.0).contains(&it))
}

fn is_whole(value: f64) -> bool {
    value.fract() == 0.0 && value.abs() < 9e15
}

fn refused(cause: impl std::fmt::Display) -> Fault {
    Fault::wrong_arguments(cause.to_string())
}

/// The crate takes a logarithm from the system for draws far in a tail, and systems differ in its
/// last bit. So only 32 bits of a draw are kept, and all further arithmetic is `libm`'s.
fn draw(call: &mut Call, law: impl Distribution<f64>) -> f64 {
    let value = law.sample(&mut Bits(&mut call.agent.random));
    f64::from_bits(value.to_bits() & !0xf_ffff)
}

fn normal(call: &mut Call) -> Result<f64, Fault> {
    let (mean, sd) = (any(call, 0)?, parameter(call, 1, "a number from 0 up", |it| it >= 0.0)?);
    Ok(mean + sd * draw(call, StandardNormal))
}

/// As a logarithm, since for a small shape the number itself underflows.
fn log_gamma(call: &mut Call, shape: f64) -> Result<f64, Fault> {
    let larger = Gamma::new(shape + 1.0, 1.0).map_err(refused)?;
    Ok(libm::log(draw(call, larger)) - draw(call, Exp1) / shape)
}

fn choice(call: &mut Call) -> Outcome {
    let items = call.list(0)?.items();
    let count = items.clone().count();
    if count == 0 {
        return Err(call.wrong(0, "a list with at least one item"));
    }
    let index = if call.args.len() == 2 {
        call.agent.random.below(count)
    } else {
        let weights = call.list(1)?.items().map(|it| it.as_number().filter(|it| *it >= 0.0));
        let weights = weights.collect::<Option<Vec<f64>>>().filter(|weights| {
            let total: f64 = weights.iter().sum();
            weights.len() == count && total > 0.0 && total.is_finite()
        });
        let wanted = "a list with a number from 0 up for each item, and not all 0";
        let weights = weights.ok_or_else(|| call.wrong(1, wanted))?;
        crate::madem::draw_view(&weights, &mut call.agent.random)
    };
    call.give(call.last(), items.clone().nth(index).cloned().unwrap_or_default())
}

#[test]
fn the_compiler_knows_these_functions() {
    let own = ACTIONS.iter().flat_map(|it| it.arity.clone().map(|arity| (it.name, arity - 1)));
    assert_eq!(Vec::from_iter(own), crate::logic::DISTRIBUTIONS);
}
