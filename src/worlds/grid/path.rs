//! Shortest paths, by A*.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::terrain::{Cell, DIRECTIONS, Terrain};

/// What searches have found out about each cell. A mark counts only in the search with its number,
/// so nothing has to be cleared, and a search takes no longer on a bigger map.
#[derive(Default)]
struct Marks {
    search: u32,
    /// The search that reached the cell, in how many steps, and by which direction.
    reached: Vec<[u32; 3]>,
    /// The search that flooded the cell from the goal.
    flooded: Vec<u32>,
}

/// Stands for the direction of a cell that cannot be entered.
const BLOCKED: u32 = u32::MAX;

thread_local! {
    static MARKS: RefCell<Marks> = RefCell::default();
}

impl Marks {
    fn begin_search(&mut self, area: usize) {
        if self.flooded.len() < area || self.search == u32::MAX {
            *self = Marks { search: 0, reached: vec![[0; 3]; area], flooded: vec![0; area] };
        }
        self.search += 1;
    }
}

/// The cells to expand: first by their estimate, then by the distance left, then by index.
///
/// A step raises an estimate by 2 at most, and only the cells with the least need to be in order. A
/// step that does not raise it leads nearer to the goal than any other cell is, so those are a stack.
#[derive(Default)]
struct Frontier {
    least: u32,
    nearest: Vec<Cell>,
    best: BinaryHeap<Reverse<u64>>,
    later: [Vec<Reverse<u64>>; 2],
}

impl Frontier {
    /// Adds a neighbour of the cell that was popped last, when `nearest` had `below` cells left.
    #[inline(always)]
    fn push(&mut self, (steps, left): (u32, u32), (cell, index): (Cell, u32), below: usize) {
        match steps + left - self.least {
            0 => {
                self.nearest.push(cell);
                let siblings = &mut self.nearest[below..];
                for at in (1..siblings.len()).rev() {
                    if siblings[at - 1] < siblings[at] {
                        siblings.swap(at - 1, at);
                    }
                }
            }
            more => self.later[more as usize - 1]
                .push(Reverse(u64::from(left) << 32 | u64::from(index))),
        }
    }

    #[inline(always)]
    fn pop(&mut self, terrain: &Terrain) -> Option<Cell> {
        self.nearest.pop().or_else(|| self.pop_best().map(|index| terrain.cell_at(index)))
    }

    #[inline(never)]
    fn pop_best(&mut self) -> Option<u32> {
        while self.best.is_empty() && self.later.iter().any(|cells| !cells.is_empty()) {
            let spare = std::mem::take(&mut self.best).into_vec();
            self.best = std::mem::replace(&mut self.later[0], spare).into();
            self.later.swap(0, 1);
            self.least += 1;
        }
        self.best.pop().map(|Reverse(entry)| entry as u32)
    }
}

impl Terrain {
    /// The directions of a shortest path that enters no wall and no `avoided` cell.
    pub(super) fn path(
        &self,
        from: Cell,
        to: Cell,
        avoided: impl Fn(Cell) -> bool,
    ) -> Option<Vec<(&'static str, Cell)>> {
        if !self.is_floor(from) || !self.is_floor(to) {
            return None;
        }
        MARKS.with_borrow_mut(|marks| {
            marks.begin_search(self.area());
            match self.diagonals {
                true => self.search::<8>(from, to, avoided, marks)?,
                false => self.search::<4>(from, to, avoided, marks)?,
            }
            let (mut path, mut cell) =
                (Vec::with_capacity(marks.reached[self.index(to) as usize][1] as usize), to);
            while cell != from {
                let [_, _, direction] = marks.reached[self.index(cell) as usize];
                let (name, x, y) = self.directions()[direction as usize];
                path.push((name, cell));
                cell = self.shifted(cell, -x, -y);
            }
            path.reverse();
            Some(path)
        })
    }

    /// `WAYS` is the number of directions.
    fn search<const WAYS: usize>(
        &self,
        from: Cell,
        to: Cell,
        avoided: impl Fn(Cell) -> bool,
        marks: &mut Marks,
    ) -> Option<()> {
        let (search, Marks { reached, flooded, .. }) = (marks.search, marks);
        let at = |cell| self.index(cell) as usize;
        let left = |cell: Cell| {
            let [x, y] = self.offset(cell, to).map(i32::unsigned_abs);
            if WAYS == 8 { x.max(y) } else { x + y }
        };
        // Flooding from the goal finds early that it is shut in, and spares searching the whole map.
        let mut flood = Some(vec![to]);
        (flooded[at(to)], reached[at(from)]) = (search, [search, 0, 0]);
        let mut open = Frontier { least: left(from), nearest: vec![from], ..Frontier::default() };
        for expanded in 0_usize.. {
            let cell = open.pop(self)?;
            if cell == to {
                break;
            }
            if expanded.is_multiple_of(4)
                && let Some(edge) = &mut flood
            {
                let mut has_met = false;
                for (_, next) in self.neighbours(edge.pop()?).filter(|it| self.is_floor(it.1)) {
                    has_met |= matches!(reached[at(next)], [last, _, way] if last == search && way != BLOCKED);
                    if flooded[at(next)] != search && !avoided(next) {
                        flooded[at(next)] = search;
                        edge.push(next);
                    }
                }
                flood.take_if(|_| has_met);
            }
            let (steps, below) = (reached[at(cell)][1] + 1, open.nearest.len());
            for (direction, &(_, x, y)) in (0..).zip(&DIRECTIONS[..WAYS]) {
                let next = self.wrapped(Cell { x: cell.x + x, y: cell.y + y });
                if self.is_on_map(next)
                    && let mark = &mut reached[at(next)]
                    && (mark[0] != search || steps < mark[1])
                {
                    // No number of steps betters 0, so a blocked cell is looked at once.
                    if mark[0] != search && (self.walls.contains(&next) || avoided(next)) {
                        *mark = [search, 0, BLOCKED];
                        continue;
                    }
                    *mark = [search, steps, direction];
                    open.push((steps, left(next)), (next, self.index(next)), below);
                }
            }
        }
        Some(())
    }
}
