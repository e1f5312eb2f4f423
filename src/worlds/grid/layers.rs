//! Numbers in every cell, such as grass or scent, that regrow, decay and diffuse between steps.

use std::sync::Arc;

use serde::Deserialize;

use super::terrain::Terrain;
use crate::{Diagnostic, Random, Symbol};

/// One table under `cells`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct LayerSettings {
    initial: Option<Initial>,
    regrow: f64,
    max: Option<f64>,
    decay: f64,
    diffuse: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a number, or two between which to draw")]
enum Initial {
    Fixed(f64),
    Between([f64; 2]),
}

#[derive(Clone)]
pub(super) struct Layer {
    pub name: Symbol,
    pub regrow: f64,
    pub max: Option<f64>,
    pub decay: f64,
    pub diffuse: f64,
    /// Row by row. A wall holds 0.
    pub values: Arc<Vec<f64>>,
}

impl LayerSettings {
    pub(super) fn build(
        &self,
        name: Symbol,
        terrain: &Terrain,
        has_steps: bool,
        random: &mut Random,
    ) -> Result<Layer, Diagnostic> {
        let LayerSettings { initial, regrow, max, decay, diffuse } = *self;
        let [low, high] = match initial.unwrap_or(Initial::Fixed(0.0)) {
            Initial::Fixed(value) => [value; 2],
            Initial::Between(ends) => ends,
        };
        let rules = [
            (name.as_str() != "bodies", "that name is taken by the number of bodies in a cell"),
            (
                low.is_finite() && high.is_finite() && low <= high,
                "`initial` must be finite, with the lower number first",
            ),
            (regrow.is_finite() && regrow >= 0.0, "`regrow` must be a number from 0 up"),
            (max.is_none_or(f64::is_finite), "`max` must be a finite number"),
            ((0.0..=1.0).contains(&decay), "`decay` must be from 0 to 1"),
            ((0.0..=1.0).contains(&diffuse), "`diffuse` must be from 0 to 1"),
            (
                has_steps || regrow + decay + diffuse == 0.0,
                "cells change between steps, and the project has no `[steps]`",
            ),
        ];
        if let Some((_, rule)) = rules.iter().find(|(holds, _)| !holds) {
            return Err(Diagnostic::error(format!("in `cells.{name}`: {rule}")));
        }
        let mut values = vec![0.0; terrain.area()];
        for cell in terrain.floor() {
            values[terrain.index(cell) as usize] = capped(low + (high - low) * random.unit(), max);
        }
        Ok(Layer { name, regrow, max, decay, diffuse, values: Arc::new(values) })
    }
}

/// Ten times 0.1 must fill a cell that holds 1, so a value just below the cap is rounded up.
fn capped(value: f64, max: Option<f64>) -> f64 {
    max.filter(|max| value >= max - max.abs() * 1e-9).unwrap_or(value)
}

impl Layer {
    pub(super) fn set(&mut self, index: u32, value: f64) {
        Arc::make_mut(&mut self.values)[index as usize] = capped(value, self.max);
    }

    pub(super) fn step(&mut self, terrain: &Terrain) {
        if self.diffuse > 0.0 {
            self.spread(terrain);
        } else if self.regrow == 0.0 && self.decay == 0.0 {
            return;
        }
        let (kept, regrow, max) = (1.0 - self.decay, self.regrow, self.max);
        let values = Arc::make_mut(&mut self.values);
        values.iter_mut().for_each(|value| *value = capped(*value * kept + regrow, max));
        terrain.walls.iter().for_each(|wall| values[terrain.index(*wall) as usize] = 0.0);
    }

    /// A cell keeps the shares that would go into a wall or over the edge.
    fn spread(&mut self, terrain: &Terrain) {
        let part = self.diffuse / terrain.directions().len() as f64;
        let mut next = Vec::clone(&self.values);
        for cell in terrain.floor() {
            let from = terrain.index(cell) as usize;
            let share = self.values[from] * part;
            for (_, to) in terrain.neighbours(cell).filter(|(_, to)| terrain.is_floor(*to)) {
                next[from] -= share;
                next[terrain.index(to) as usize] += share;
            }
        }
        self.values = Arc::new(next);
    }
}
