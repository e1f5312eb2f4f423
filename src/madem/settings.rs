//! An agent's MADeM settings, read from the ground terms that programs write.
//!
//! An error is the end of a sentence about the argument: "must be ...".

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::bids::is_amount;
use super::{Attitude, Favours, Welfare, draw_view};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, stored_struct, v2};
use crate::diagnostic::nearest;
use crate::random::Random;
use crate::term::{Symbol, Term, sym};

const DEFAULT_TIMEOUT_MS: f64 = 1000.0;

const ATTITUDES: [(&str, Attitude); 4] = [
    ("indifference", Attitude::Indifference),
    ("egoism", Attitude::EGOISM),
    ("altruism", Attitude::ALTRUISM),
    ("reciprocity", Attitude::Reciprocity),
];

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// `None` until set: every view weighs 1.
    views: Option<Weights>,
    personal: Personal,
    /// The terms that set the two weight fields above, for `.get_weights`.
    pub utility_term: Term,
    pub personal_term: Term,
    pub welfare: WelfareChoice,
    probabilistic: bool,
    pub timeout_ms: f64,
    pub favours: im::OrdMap<Symbol, Favours>,
}

type Weights = Arc<IndexMap<Symbol, f64, FxBuildHasher>>;

#[derive(Clone, Debug)]
enum Personal {
    Attitude(Attitude),
    Listed(Weights),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WelfareChoice {
    BuiltIn(Welfare),
    /// The auctioneer's rule `name(Utilities, Welfare)`.
    Rule(Symbol),
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            views: None,
            personal: Personal::Attitude(Attitude::Indifference),
            utility_term: Term::Nil,
            personal_term: Term::atom(ATTITUDES[0].0),
            welfare: WelfareChoice::BuiltIn(Welfare::default()),
            probabilistic: false,
            timeout_ms: DEFAULT_TIMEOUT_MS,
            favours: im::OrdMap::new(),
        }
    }
}

/// An error that lists the allowed names, and suggests the closest one.
pub(crate) fn not_one_of(found: &Term, names: &[&str]) -> String {
    let (last, others) = names.split_last().unwrap_or((&"", &[]));
    let hint = nearest(&found.text(), names.iter().copied())
        .map_or(String::new(), |near| format!("; did you mean `{near}`?"));
    format!("must be {} or {last}, not `{}`{hint}", others.join(", "), found.brief())
}

/// The name and the one argument of `name(Argument)`.
fn unary(term: &Term) -> Option<(Symbol, &Term)> {
    match (term.functor(), term.args()) {
        (Some(name), [argument]) if term.is_literal() => Some((name, argument)),
        _ => None,
    }
}

/// The view in `minimise(View)`.
pub(crate) fn cost_view(term: &Term) -> Option<&Term> {
    let (name, view) = unary(term)?;
    matches!(name.as_str(), "minimise" | "minimize").then_some(view)
}

fn weights(list: &Term, of: &str) -> Result<Weights, String> {
    if !list.is_list() {
        return Err(format!("must be a list of {of}(Weight), not `{}`", list.brief()));
    }
    let mut weights = IndexMap::default();
    for item in list.items() {
        let (name, weight) = unary(item)
            .ok_or_else(|| format!("must hold only {of}(Weight), not `{}`", item.brief()))?;
        let weight = weight.as_number().filter(|weight| is_amount(*weight)).ok_or_else(|| {
            format!("holds `{}`, but a weight must be a finite number, 0 or more", item.brief())
        })?;
        if weights.insert(name, weight).is_some() {
            return Err(format!("gives {name} two weights"));
        }
    }
    Ok(Arc::new(weights))
}

fn attitude(term: &Term) -> Result<Attitude, String> {
    if let Some((_, concern)) = unary(term).filter(|(name, _)| name.as_str() == "attitude") {
        let concern = concern.as_number().filter(|concern| (0.0..=1.0).contains(concern));
        return concern.map(Attitude::Concern).ok_or_else(|| {
            format!("is `{}`, but P in attitude(P) must be from 0 to 1", term.brief())
        });
    }
    let name = term.as_atom().map(Symbol::as_str);
    let known = ATTITUDES.iter().find(|(known, _)| Some(*known) == name);
    known.map(|(_, attitude)| *attitude).ok_or_else(|| {
        let forms = ["attitude(P)", "a list of agent(Weight)"];
        not_one_of(term, &[&ATTITUDES.map(|(name, _)| name)[..], &forms].concat())
    })
}

impl Settings {
    pub(crate) fn set_view_weights(&mut self, list: &Term) -> Result<(), String> {
        self.views = Some(weights(list, "view")?);
        self.utility_term = list.clone();
        Ok(())
    }

    pub(crate) fn set_personal_weights(&mut self, term: &Term) -> Result<(), String> {
        self.personal = match term.is_list() {
            true => Personal::Listed(weights(term, "agent")?),
            false => Personal::Attitude(attitude(term)?),
        };
        self.personal_term = term.clone();
        Ok(())
    }

    pub(crate) fn set_welfare(&mut self, term: &Term) -> Result<(), String> {
        let built_in = term.as_atom().and_then(|name| Welfare::named(name.as_str()));
        let rule = unary(term).filter(|(name, _)| name.as_str() == "rule");
        let rule = rule.and_then(|(_, name)| name.as_atom()).map(WelfareChoice::Rule);
        self.welfare = built_in.map(WelfareChoice::BuiltIn).or(rule).ok_or_else(|| {
            let names = Welfare::ALL.iter().map(|welfare| welfare.name());
            not_one_of(term, &names.chain(["rule(Name)"]).collect::<Vec<_>>())
        })?;
        Ok(())
    }

    pub(crate) fn set_selection(&mut self, term: &Term) -> Result<(), String> {
        self.probabilistic = match term.as_atom().map(Symbol::as_str) {
            Some("weighted") => false,
            Some("probabilistic") => true,
            _ => return Err(not_one_of(term, &["weighted", "probabilistic"])),
        };
        Ok(())
    }

    pub(crate) fn set_timeout(&mut self, term: &Term) -> Result<(), String> {
        let milliseconds = term.as_number().filter(|ms| is_amount(*ms));
        self.timeout_ms = milliseconds.ok_or_else(|| {
            format!("must be a number of milliseconds, 0 or more, not `{}`", term.brief())
        })?;
        Ok(())
    }

    pub(crate) fn favours_with(&self, other: Symbol) -> Favours {
        self.favours.get(&other).copied().unwrap_or_default()
    }

    pub(super) fn weight_of(&self, voter: Symbol, me: Symbol) -> f64 {
        match &self.personal {
            Personal::Attitude(attitude) if voter == me => attitude.own_weight(),
            Personal::Attitude(attitude) => attitude.weight_of_other(self.favours_with(voter)),
            Personal::Listed(weights) => {
                let as_self = || weights.get(&sym::SELF).filter(|_| voter == me);
                weights.get(&voter).or_else(as_self).copied().unwrap_or(1.0)
            }
        }
    }

    /// The views whose auctions are held, with their weights.
    pub(crate) fn select(
        &self,
        views: Vec<Symbol>,
        random: &mut Random,
    ) -> Result<(Vec<Symbol>, Vec<f64>), String> {
        let weight = |view: &Symbol| match &self.views {
            None => Ok(1.0),
            Some(weights) => weights.get(view).copied().ok_or_else(|| {
                format!("holds `{view}`, which has no weight in `{}`", self.utility_term.brief())
            }),
        };
        let weights = views.iter().map(weight).collect::<Result<Vec<f64>, String>>()?;
        if !self.probabilistic || views.is_empty() {
            return Ok((views, weights));
        }
        let drawn = draw_view(&weights, random);
        Ok((vec![views[drawn]], vec![weights[drawn]]))
    }
}

impl Stored<v2::AuctionSettings> for Settings {
    fn to_stored(&self, to: &mut Exporter) -> v2::AuctionSettings {
        v2::AuctionSettings {
            view_weights: self.views.is_some().then(|| to.export(&self.utility_term)),
            personal_weights: to.export(&self.personal_term),
            welfare: to.export(&self.welfare),
            probabilistic: self.probabilistic,
            timeout_ms: self.timeout_ms,
            favours: to.export(&self.favours),
        }
    }

    fn from_stored(stored: &v2::AuctionSettings, from: &Importer) -> Checked<Self> {
        let mut settings = Settings {
            welfare: from.import(&stored.welfare)?,
            probabilistic: stored.probabilistic,
            timeout_ms: stored.timeout_ms,
            favours: from.import(&stored.favours)?,
            ..Settings::default()
        };
        let refusal = |problem| format!("a setting of weights {problem}");
        if let Some(weights) = &stored.view_weights {
            settings.set_view_weights(&from.import(weights)?).map_err(refusal)?;
        }
        settings.set_personal_weights(&from.import(&stored.personal_weights)?).map_err(refusal)?;
        Ok(settings)
    }
}

impl Stored<v2::Welfare> for WelfareChoice {
    fn to_stored(&self, to: &mut Exporter) -> v2::Welfare {
        match self {
            WelfareChoice::BuiltIn(welfare) => v2::Welfare::BuiltIn(welfare.name().to_owned()),
            WelfareChoice::Rule(name) => v2::Welfare::Rule(to.export(name)),
        }
    }

    fn from_stored(stored: &v2::Welfare, from: &Importer) -> Checked<Self> {
        match stored {
            v2::Welfare::BuiltIn(name) => Welfare::named(name)
                .map(WelfareChoice::BuiltIn)
                .ok_or_else(|| format!("there is no welfare function called `{name}`")),
            v2::Welfare::Rule(name) => from.import(name).map(WelfareChoice::Rule),
        }
    }
}

stored_struct!(Favours as Favours { from, to });
