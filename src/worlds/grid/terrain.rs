//! Cells, walls and lines of sight.

use std::ops::{Range, RangeInclusive};

use crate::Term;
use crate::environment::space::Point;

/// Cells sort by row, so that a stretch of a row is a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Cell {
    pub y: i32,
    pub x: i32,
}

pub(super) const DIRECTIONS: [(&str, i32, i32); 8] = [
    ("north", 0, -1),
    ("east", 1, 0),
    ("south", 0, 1),
    ("west", -1, 0),
    ("northeast", 1, -1),
    ("southeast", 1, 1),
    ("southwest", -1, 1),
    ("northwest", -1, -1),
];

impl Cell {
    pub(super) fn from_terms(x: &Term, y: &Term) -> Result<Cell, String> {
        let whole = |term: &Term| term.as_number().filter(|n| n.fract() == 0.0).map(|n| n as i32);
        let cell = whole(x).zip(whole(y)).map(|(x, y)| Cell { x, y });
        cell.ok_or_else(|| format!("a cell is two whole numbers, not {x} and {y}"))
    }

    /// `name(first..., X, Y)`.
    pub(super) fn fact(self, name: &str, first: impl IntoIterator<Item = Term>) -> Term {
        Term::compound(name, first.into_iter().chain([self.x.into(), self.y.into()]))
    }

    pub(super) fn centre(self) -> Point {
        Point::new(f64::from(self.x) + 0.5, f64::from(self.y) + 0.5)
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

#[derive(Default)]
pub(super) struct Terrain {
    pub width: i32,
    pub height: i32,
    pub walls: std::collections::BTreeSet<Cell>,
    /// Whether opposite edges meet.
    pub torus: bool,
    /// Whether there are eight directions.
    pub diagonals: bool,
}

impl Terrain {
    pub(super) fn area(&self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The number of a cell that is on the map, counting row by row.
    #[inline(always)]
    pub(super) fn index(&self, cell: Cell) -> u32 {
        (cell.y * self.width + cell.x) as u32
    }

    pub(super) fn cell_at(&self, index: u32) -> Cell {
        Cell { x: index as i32 % self.width, y: index as i32 / self.width }
    }

    pub(super) fn directions(&self) -> &'static [(&'static str, i32, i32)] {
        &DIRECTIONS[..if self.diagonals { 8 } else { 4 }]
    }

    /// The cell on the map that this one stands for, on a torus.
    #[inline]
    pub(super) fn wrapped(&self, cell: Cell) -> Cell {
        match self.torus {
            true => Cell { x: cell.x.rem_euclid(self.width), y: cell.y.rem_euclid(self.height) },
            false => cell,
        }
    }

    #[inline]
    pub(super) fn shifted(&self, cell: Cell, x: i32, y: i32) -> Cell {
        self.wrapped(Cell { x: cell.x.saturating_add(x), y: cell.y.saturating_add(y) })
    }

    /// The adjacent cells, which may be walls or off the map.
    pub(super) fn neighbours(&self, cell: Cell) -> impl Iterator<Item = (&'static str, Cell)> {
        self.directions().iter().map(move |&(name, x, y)| (name, self.shifted(cell, x, y)))
    }

    /// The shortest way between two cells of the map, along each axis.
    #[inline(always)]
    pub(super) fn offset(&self, from: Cell, to: Cell) -> [i32; 2] {
        let along = |ahead: i32, side: i32| match self.torus && 2 * ahead.abs() > side {
            true => ahead - side * ahead.signum(),
            false => ahead,
        };
        [along(to.x - from.x, self.width), along(to.y - from.y, self.height)]
    }

    /// Whether two cells are at most `range` apart along each axis.
    pub(super) fn is_within(&self, one: Cell, range: u32, other: Cell) -> bool {
        self.offset(one, other).iter().all(|part| part.unsigned_abs() <= range)
    }

    #[inline]
    pub(super) fn is_floor(&self, cell: Cell) -> bool {
        self.is_on_map(cell) && !self.walls.contains(&cell)
    }

    #[inline(always)]
    pub(super) fn is_on_map(&self, cell: Cell) -> bool {
        (cell.x as u32) < self.width as u32 && (cell.y as u32) < self.height as u32
    }

    pub(super) fn floor(&self) -> impl Iterator<Item = Cell> {
        let cells = (0..self.height).flat_map(|y| (0..self.width).map(move |x| Cell { x, y }));
        cells.filter(|cell| self.is_floor(*cell))
    }

    /// The columns and the rows of the square around a cell, in order. Each is two stretches, of
    /// which the second is empty unless the square crosses the edge of a torus.
    #[inline]
    pub(super) fn spans(&self, centre: Cell, range: u32) -> [[Range<i32>; 2]; 2] {
        let along = |centre: i32, side: i32| {
            let range = range.min(side as u32) as i32;
            let (low, end) = (centre - range, centre + range + 1);
            match self.torus {
                true if end - low >= side => [0..side, 0..0],
                true if low < 0 => [0..end, low + side..side],
                true if end > side => [0..end - side, low..side],
                _ => [low.max(0)..end.min(side), 0..0],
            }
        };
        [along(centre.x, self.width), along(centre.y, self.height)]
    }

    /// The square around a cell, row by row.
    pub(super) fn around(
        &self,
        centre: Cell,
        range: u32,
    ) -> impl Iterator<Item = RangeInclusive<Cell>> + use<> {
        let [columns, rows] = self.spans(centre, range);
        rows.into_iter().flatten().flat_map(move |y| {
            let stretches = columns.clone().into_iter().filter(|stretch| !stretch.is_empty());
            stretches.map(move |it| Cell { x: it.start, y }..=Cell { x: it.end - 1, y })
        })
    }

    /// Whether no wall lies between two cells. It is the same in both directions.
    pub(super) fn is_clear(&self, one: Cell, other: Cell) -> bool {
        let from = one.min(other);
        let [x, y] = self.offset(from, one.max(other));
        let steps = x.abs().max(y.abs());
        (1..steps).all(|step| {
            let part = f64::from(step) / f64::from(steps);
            let along = |whole: i32| (f64::from(whole) * part).round() as i32;
            !self.walls.contains(&self.shifted(from, along(x), along(y)))
        })
    }
}
