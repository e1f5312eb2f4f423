//! Cells, walls, lines of sight and shortest paths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use crate::Term;
use crate::environment::space::Point;

/// Cells sort by row, so that a stretch of a row is a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Cell {
    pub y: i32,
    pub x: i32,
}

pub(super) const DIRECTIONS: [(&str, i32, i32); 4] =
    [("north", 0, -1), ("east", 1, 0), ("south", 0, 1), ("west", -1, 0)];

impl Cell {
    pub(super) fn from_terms(x: &Term, y: &Term) -> Result<Cell, String> {
        let whole = |term: &Term| term.as_number().filter(|n| n.fract() == 0.0).map(|n| n as i32);
        let cell = whole(x).zip(whole(y)).map(|(x, y)| Cell { x, y });
        cell.ok_or_else(|| format!("a cell is two whole numbers, not {x} and {y}"))
    }

    pub(super) fn neighbours(self) -> impl Iterator<Item = (&'static str, Cell)> {
        DIRECTIONS
            .into_iter()
            .map(move |(name, x, y)| (name, Cell { x: self.x + x, y: self.y + y }))
    }

    /// `name(first..., X, Y)`.
    pub(super) fn fact(self, name: &str, first: impl IntoIterator<Item = Term>) -> Term {
        Term::compound(name, first.into_iter().chain([self.x.into(), self.y.into()]))
    }

    pub(super) fn centre(self) -> Point {
        Point::new(f64::from(self.x) + 0.5, f64::from(self.y) + 0.5)
    }

    /// Whether `other` is at most `range` cells away along each axis.
    pub(super) fn is_within(self, range: u32, other: Cell) -> bool {
        self.x.abs_diff(other.x).max(self.y.abs_diff(other.y)) <= range
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

pub(super) struct Terrain {
    pub width: i32,
    pub height: i32,
    pub walls: std::collections::BTreeSet<Cell>,
}

impl Terrain {
    pub(super) fn is_floor(&self, cell: Cell) -> bool {
        (0..self.width).contains(&cell.x)
            && (0..self.height).contains(&cell.y)
            && !self.walls.contains(&cell)
    }

    pub(super) fn floor(&self) -> impl Iterator<Item = Cell> {
        let cells = (0..self.height).flat_map(|y| (0..self.width).map(move |x| Cell { x, y }));
        cells.filter(|cell| self.is_floor(*cell))
    }

    /// The square around a cell, row by row.
    pub(super) fn around(
        &self,
        Cell { x, y }: Cell,
        range: u32,
    ) -> impl Iterator<Item = RangeInclusive<Cell>> + use<> {
        let (left, right) = (x.saturating_sub_unsigned(range), x.saturating_add_unsigned(range));
        let top = y.saturating_sub_unsigned(range).max(0);
        let bottom = y.saturating_add_unsigned(range).min(self.height - 1);
        (top..=bottom).map(move |y| Cell { x: left, y }..=Cell { x: right, y })
    }

    /// Whether no wall lies between two cells. It is the same in both directions.
    pub(super) fn is_clear(&self, one: Cell, other: Cell) -> bool {
        let (from, to) = (one.min(other), one.max(other));
        let steps = from.x.abs_diff(to.x).max(from.y.abs_diff(to.y));
        (1..steps).all(|step| {
            let part = f64::from(step) / f64::from(steps);
            let along = |from: i32, to: i32| from + (f64::from(to - from) * part).round() as i32;
            !self.walls.contains(&Cell { x: along(from.x, to.x), y: along(from.y, to.y) })
        })
    }

    /// The directions of a shortest path, by A*, that enters no wall and no `avoided` cell.
    pub(super) fn path(
        &self,
        from: Cell,
        to: Cell,
        avoided: impl Fn(Cell) -> bool,
    ) -> Option<Vec<(&'static str, Cell)>> {
        if !self.is_floor(from) || !self.is_floor(to) {
            return None;
        }
        let left = |cell: Cell| cell.x.abs_diff(to.x) + cell.y.abs_diff(to.y);
        let mut reached = FxHashMap::from_iter([(from, (0, "", from))]);
        let mut open = BinaryHeap::from([Reverse((left(from), left(from), from))]);
        loop {
            let Reverse((_, _, cell)) = open.pop()?;
            if cell == to {
                break;
            }
            let steps = reached[&cell].0 + 1;
            for (direction, next) in cell.neighbours() {
                let shorter = reached.get(&next).is_none_or(|(known, ..)| steps < *known);
                if shorter && self.is_floor(next) && !avoided(next) {
                    reached.insert(next, (steps, direction, cell));
                    open.push(Reverse((steps + left(next), left(next), next)));
                }
            }
        }
        let backwards = std::iter::successors(Some(to), |cell| Some(reached[cell].2));
        let backwards = backwards.take_while(|cell| *cell != from);
        let mut path: Vec<_> = backwards.map(|cell| (reached[&cell].1, cell)).collect();
        path.reverse();
        Some(path)
    }
}
