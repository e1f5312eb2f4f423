//! The values of one intention's variables, and the trail that undoes them.

use std::cell::OnceCell;
use std::ops::Add;

use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

use crate::index::{Idx, index_type};
use crate::term::{Symbol, Term, VarSlot};

index_type! {
    /// A position among the cells of a [`Bindings`].
    pub(crate) struct CellIndex;
}

index_type! {
    /// Where a clause's variables begin among the cells: its variable `n` is cell `base + n`.
    pub(crate) struct Base;
}

impl CellIndex {
    /// The run-time variable that refers to this cell.
    #[inline(always)]
    pub(crate) fn variable(self, name: Symbol) -> Term {
        Term::Variable(VarSlot(self.0), name)
    }

    /// The base of a clause whose variables begin at this cell.
    #[inline(always)]
    pub(crate) fn as_base(self) -> Base {
        Base(self.0)
    }
}

impl Base {
    /// The base of run-time terms, whose variables are numbered by their cells.
    pub(crate) const ZERO: Base = Base(0);

    #[inline(always)]
    pub(crate) fn first_cell(self) -> CellIndex {
        CellIndex(self.0)
    }
}

impl Add<VarSlot> for Base {
    type Output = CellIndex;

    #[inline(always)]
    fn add(self, slot: VarSlot) -> CellIndex {
        CellIndex(self.0 + slot.0)
    }
}

/// A cell is set through a shared reference, so unifying can bind while it borrows other values.
pub(super) type Cell = OnceCell<Term>;

#[derive(Default)]
pub(crate) struct Bindings {
    /// Invariant: the cells from `end` up are unbound, so that allocating need not write to them.
    pub(super) cells: Box<[Cell]>,
    end: CellIndex,
    pub(super) trail: ThinVec<CellIndex>,
}

impl Clone for Bindings {
    fn clone(&self) -> Bindings {
        Bindings::new(self.allocated().to_vec(), self.trail.clone())
    }
}

/// A point to which bindings can be undone.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    pub cells: CellIndex,
    pub trail: u32,
}

/// Binds an unbound cell.
#[inline(always)]
pub(super) fn set(cell: &Cell, value: Term) {
    // The cell is unbound, so there is no old value. Forgetting the result avoids drop code.
    debug_assert!(cell.get().is_none());
    std::mem::forget(cell.set(value));
}

/// Binds an unbound cell to an evaluated term. False for any other term, and for a literal of
/// another namespace, which a plain variable does not match.
#[inline(always)]
pub(super) fn copy_into(cell: &Cell, value: &Term) -> bool {
    #[inline(never)]
    fn copy_other(cell: &Cell, value: &Term) -> bool {
        match value {
            Term::String(text) => set(cell, Term::String(text.clone())),
            _ if value.is_evaluated() && !value.is_in_namespace() => set(cell, value.clone()),
            _ => return false,
        }
        true
    }
    // A `match` here compiles to a copy in misaligned pieces, which stalls the next read.
    if let Some(number) = value.as_number() {
        set(cell, Term::Number(number));
    } else if let Some(name) = value.as_atom() {
        set(cell, Term::Atom(name));
    } else {
        return copy_other(cell, value);
    }
    true
}

#[inline(always)]
fn clear(cell: &mut Cell) {
    #[inline(never)]
    fn drop_value(cell: &mut Cell) {
        cell.take();
    }
    match cell.get().is_some_and(Term::owns_memory) {
        true => drop_value(cell),
        // Avoids a drop call that would have nothing to free.
        false => std::mem::forget(std::mem::take(cell)),
    }
}

/// Follows bound variables to a value or an unbound variable, and returns it with its base.
#[inline(always)]
pub(super) fn deref<'a>(cells: &'a [Cell], mut term: &'a Term, mut base: Base) -> (&'a Term, Base) {
    while let Term::Variable(slot, _) = term {
        match cells[(base + *slot).index()].get() {
            Some(value) => (term, base) = (value, Base::ZERO),
            None => break,
        }
    }
    (term, base)
}

impl Bindings {
    pub(super) fn new(cells: Vec<Cell>, trail: ThinVec<CellIndex>) -> Bindings {
        Bindings { end: CellIndex::new(cells.len()), cells: cells.into(), trail }
    }

    pub(super) fn allocated(&self) -> &[Cell] {
        &self.cells[..self.end.index()]
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> u32 {
        self.end.0
    }

    /// The cell that would be allocated next.
    #[inline(always)]
    pub(crate) fn end(&self) -> CellIndex {
        self.end
    }

    /// Allocates unbound cells and returns their base.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, slots: u32) -> Base {
        let base = self.end.as_base();
        self.end = base + VarSlot(slots);
        if self.end.index() > self.cells.len() {
            self.grow();
        }
        base
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self) {
        // The first time there is none to spare, since most intentions never need more.
        let mut cells = std::mem::take(&mut self.cells).into_vec();
        let size = self.end.index() + cells.len() / 2;
        cells.reserve_exact(size - cells.len());
        cells.resize_with(size, Cell::new);
        self.cells = cells.into();
    }

    #[inline(always)]
    pub(crate) fn mark(&self) -> Mark {
        Mark { cells: self.end(), trail: self.trail.len() as u32 }
    }

    #[inline(always)]
    pub(crate) fn undo(&mut self, mark: Mark) {
        if self.trail.len() > mark.trail as usize {
            let cells = &mut self.cells[..];
            for cell in &self.trail[mark.trail as usize..] {
                clear(&mut cells[cell.index()]);
            }
            self.trail.truncate(mark.trail as usize);
        }
        self.truncate(mark.cells);
    }

    #[inline(always)]
    pub(super) fn truncate(&mut self, cells: CellIndex) {
        if cells < self.end {
            for cell in &mut self.cells[cells.index()..self.end.index()] {
                clear(cell);
            }
            self.end = cells;
        }
    }

    /// Binds an unbound cell to a run-time term that does not contain it.
    #[inline(always)]
    pub(crate) fn bind(&mut self, cell: CellIndex, value: Term) {
        self.bind_with(cell, || value);
    }

    /// Binds a cell of a plan that is being selected. Undoing that frees the cell, so it needs no trail.
    #[inline(always)]
    pub(crate) fn initialise(&mut self, cell: CellIndex, value: impl FnOnce() -> Term) {
        set(&self.cells[cell.index()], value());
    }

    /// Making the value last lets it go straight into the cell.
    #[inline(always)]
    pub(super) fn bind_with(&mut self, cell: CellIndex, value: impl FnOnce() -> Term) {
        self.trail.push(cell);
        set(&self.cells[cell.index()], value());
    }

    #[inline(always)]
    pub(crate) fn deref<'a>(&'a self, term: &'a Term, base: Base) -> (&'a Term, Base) {
        deref(&self.cells, term, base)
    }

    /// A stored term as a run-time term with fresh variables.
    #[inline]
    pub(crate) fn import(&mut self, stored: &Term) -> Term {
        if stored.is_ground() {
            return stored.clone();
        }
        let base = self.allocate(stored.slot_count());
        stored.replace_variables(|slot, name| (base + slot).variable(name))
    }

    /// Frees the cells from `floor` up, when the plan that owned them ends.
    ///
    /// Values bound to older cells since trail entry `since` are kept, as is `goal`; their unbound
    /// variables move down to `floor`. Returns whether an older cell refers to one of those.
    #[inline(always)]
    pub(crate) fn release(
        &mut self,
        floor: CellIndex,
        since: u32,
        goal: Option<&mut Term>,
    ) -> bool {
        let (cells, mut kept, mut evaluated) = (&self.cells[..], since as usize, true);
        let trail = &mut self.trail[..];
        for entry in since as usize..trail.len() {
            let cell = trail[entry];
            if cell < floor {
                trail[kept] = cell;
                kept += 1;
                match cells[cell.index()].get() {
                    None | Some(Term::Number(_)) => {}
                    Some(value) => evaluated &= value.is_evaluated(),
                }
            }
        }
        self.trail.truncate(kept);
        let goal = goal.filter(|goal| {
            !goal.is_ground() && goal.variables().any(|(slot, _)| Base::ZERO + slot >= floor)
        });
        if evaluated && goal.is_none() {
            self.truncate(floor);
            return false;
        }
        self.move_survivors(floor, since, goal)
    }

    #[cold]
    #[inline(never)]
    fn move_survivors(&mut self, floor: CellIndex, since: u32, goal: Option<&mut Term>) -> bool {
        let mut moved = FxHashMap::default();
        let mut relocate = |term: &Term| {
            let term = term.replace_variables(|slot, name| {
                let (cell, next) = (Base::ZERO + slot, floor.as_base() + VarSlot::new(moved.len()));
                if cell < floor { cell } else { *moved.entry(cell).or_insert(next) }.variable(name)
            });
            (term, moved.len())
        };
        let mut values = Vec::new();
        let mut held = 0;
        for &cell in &self.trail[since as usize..] {
            if let Some(value) = self.cells[cell.index()].get() {
                let (value, count) = relocate(&self.view(value, Base::ZERO));
                values.push((cell, value));
                held = count;
            }
        }
        let mut survivors = held;
        if let Some(goal) = goal {
            (*goal, survivors) = relocate(goal);
        }
        for (cell, value) in values {
            self.cells[cell.index()] = Cell::from(value);
        }
        self.truncate(floor);
        self.allocate(survivors as u32);
        held > 0
    }
}
