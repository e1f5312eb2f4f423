//! Snapshots of a run: cheap to take, spaced by their cost, and sparser further from the present.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::TraceEvents;
use crate::platform::clock::Stopwatch;
use crate::runtime::{Member, RunState};

/// The next snapshot is taken after the run has worked this many times as long as the last one
/// took.
const WORK_PER_COST: u32 = 25;
const LEAST_WORK: Duration = Duration::from_micros(250);
const MOST_SNAPSHOTS: usize = 200;
const FEWEST_WITH_LOG: usize = 6;
/// An estimate of the bytes of beliefs that a microsecond of work unshares from a snapshot.
const BYTES_PER_MICROSECOND: usize = 64;
pub(crate) const DEFAULT_BUDGET: usize = 512 << 20;

/// Snapshots share the agents that did not run between them. The lock is never contended: it is
/// there because an agent is not `Sync`.
type Members = im::Vector<Arc<Mutex<Member>>>;

struct Snapshot {
    /// Without its members.
    state: RunState,
    members: Members,
    /// An estimate of the memory that it holds beyond the snapshot before it.
    bytes: usize,
}

/// A round that was an edit by the user. A replay cannot reproduce it, so it is never dropped.
struct Edit {
    snapshot: Snapshot,
    events: TraceEvents,
}

pub(super) struct Timeline {
    /// Both are in round order. The first snapshot is where the past begins.
    snapshots: Vec<Snapshot>,
    edits: Vec<Edit>,
    /// A copy of the live state's members, up to date except for those marked as touched.
    base: Members,
    pub budget: usize,
    work: Duration,
    work_due: Duration,
}

fn copy(state: &mut RunState, base: &mut Members, work: Duration) -> Snapshot {
    let mut members = std::mem::take(&mut state.members);
    let mut bytes = size_of::<RunState>() + work.as_micros() as usize * BYTES_PER_MICROSECOND;
    for (index, member) in members.iter_mut().enumerate() {
        if member.touched || index >= base.len() {
            member.touched = member.is_awake();
            bytes += member.agent.as_ref().map_or(0, |agent| agent.bytes_to_copy());
            let shared = Arc::new(Mutex::new(member.clone()));
            match index < base.len() {
                true => drop(base.set(index, shared)),
                false => base.push_back(shared),
            }
        }
    }
    bytes += members.len() * size_of::<usize>();
    let snapshot = Snapshot { state: state.clone(), members: base.clone(), bytes };
    state.members = members;
    snapshot
}

impl Snapshot {
    fn restore(&self, state: &mut RunState, base: &mut Members) {
        let mut members = std::mem::take(&mut state.members);
        members.truncate(self.members.len());
        let mut known = base.iter();
        for (index, shared) in self.members.iter().enumerate() {
            let is_known = known.next().is_some_and(|known| Arc::ptr_eq(known, shared));
            let stored = || shared.lock().unwrap_or_else(PoisonError::into_inner).clone();
            match members.get_mut(index) {
                Some(member) if is_known && !member.touched => {}
                Some(member) => *member = stored(),
                None => members.push(stored()),
            }
        }
        *state = self.state.clone();
        state.members = members;
        *base = self.members.clone();
    }
}

impl Timeline {
    pub(super) fn new(state: &mut RunState) -> Timeline {
        let mut timeline = Timeline {
            snapshots: Vec::new(),
            edits: Vec::new(),
            base: Members::new(),
            budget: DEFAULT_BUDGET,
            work: Duration::ZERO,
            work_due: LEAST_WORK,
        };
        timeline.take(state);
        timeline
    }

    pub(super) fn first_round(&self) -> u64 {
        self.snapshots[0].state.round
    }

    #[cfg(feature = "viewer")]
    pub(super) fn first_time(&self) -> u64 {
        self.snapshots[0].state.now
    }

    /// Counts time spent on rounds, and takes a snapshot when one is due.
    pub(super) fn worked(&mut self, time: Duration, state: &mut RunState) {
        self.work += time;
        if self.work >= self.work_due {
            self.take(state);
            self.shorten(state);
        }
    }

    /// How much of what came from outside is kept for replays.
    fn logged_bytes(&self) -> usize {
        let last = self.snapshots.last().map_or(0, |it| it.state.log.bytes);
        last.saturating_sub(self.snapshots[0].state.log.bytes)
    }

    /// Forgets the oldest rounds while their inputs take over half of the budget. The latest
    /// snapshots stay, since a round that has just been run may be undone.
    fn shorten(&mut self, state: &RunState) {
        while self.logged_bytes() > self.budget / 2
            && self.snapshots.get(2).is_some_and(|it| it.state.round <= state.round)
        {
            self.snapshots.remove(0);
            self.edits.drain(..self.edits_up_to(self.first_round()));
        }
    }

    pub(super) fn take(&mut self, state: &mut RunState) {
        let started = Stopwatch::start();
        let Err(at) = self.snapshots.binary_search_by_key(&state.round, |it| it.state.round) else {
            return;
        };
        let snapshot = copy(state, &mut self.base, std::mem::take(&mut self.work));
        self.snapshots.insert(at, snapshot);
        self.thin(state.round);
        self.work_due = LEAST_WORK.max(started.elapsed() * WORK_PER_COST);
    }

    /// Drops the snapshots whose loss leaves the smallest gaps for their distance from the present.
    fn thin(&mut self, present: u64) {
        let bytes = |all: &[Snapshot]| all[1..].iter().map(|it| it.bytes).sum::<usize>();
        let budget = self.budget - self.logged_bytes().min(self.budget / 2);
        // The past can be shortened only to a snapshot.
        let fewest = if self.logged_bytes() > 0 { FEWEST_WITH_LOG } else { 0 };
        while self.snapshots.len() > MOST_SNAPSHOTS
            || bytes(&self.snapshots) > budget && self.snapshots.len() > fewest
        {
            let round = |index: usize| self.snapshots.get(index).map(|it| it.state.round);
            let loss = |index: usize| {
                let Some(after) = round(index + 1) else { return f64::MAX };
                let (before, own) = (round(index - 1).unwrap_or(0), round(index).unwrap_or(0));
                (after - before) as f64 / own.abs_diff(present) as f64
            };
            let others = (1..self.snapshots.len()).filter(|index| round(*index) != Some(present));
            let Some(index) = others.min_by(|a, b| loss(*a).total_cmp(&loss(*b))) else { return };
            let dropped = self.snapshots.remove(index);
            if let Some(heir) = self.snapshots.get_mut(index) {
                heir.bytes = heir.bytes.max(dropped.bytes);
            }
        }
    }

    /// Records the round that an edit has just made, and discards the later rounds that it
    /// replaces.
    pub(super) fn keep_edit(&mut self, state: &mut RunState, events: TraceEvents) {
        self.snapshots.truncate(self.snapshots.partition_point(|it| it.state.round < state.round));
        self.edits.truncate(self.edits_up_to(state.round - 1));
        self.edits.push(Edit { snapshot: copy(state, &mut self.base, Duration::ZERO), events });
    }

    fn edits_up_to(&self, round: u64) -> usize {
        self.edits.partition_point(|edit| edit.snapshot.state.round <= round)
    }

    /// The round, time and trace events of the first edit after this round.
    pub(super) fn next_edit(&self, round: u64) -> Option<(u64, u64, &TraceEvents)> {
        let Edit { snapshot, events } = self.edits.get(self.edits_up_to(round))?;
        Some((snapshot.state.round, snapshot.state.now, events))
    }

    /// The index of the latest snapshot up to a round, and that of a later edit if there is one.
    fn nearest(&self, round: u64) -> (usize, Option<usize>) {
        let index = self.snapshots.partition_point(|it| it.state.round <= round).saturating_sub(1);
        let is_later = |edit: &usize| {
            self.edits[*edit].snapshot.state.round > self.snapshots[index].state.round
        };
        (index, self.edits_up_to(round).checked_sub(1).filter(is_later))
    }

    /// Restores the latest snapshot up to `round`, unless the state is already closer.
    pub(super) fn approach(&mut self, round: u64, state: &mut RunState, may_stay: bool) {
        let snapshot = match self.nearest(round) {
            (_, Some(edit)) => &self.edits[edit].snapshot,
            (index, None) => &self.snapshots[index],
        };
        if !may_stay || !(snapshot.state.round..=round).contains(&state.round) {
            snapshot.restore(state, &mut self.base);
            self.work = Duration::ZERO;
        }
    }

    /// The round of the latest snapshot whose clock has not passed this time.
    pub(super) fn round_before(&self, time: u64) -> u64 {
        let index = self.snapshots.partition_point(|it| it.state.now <= time).saturating_sub(1);
        self.snapshots[index].state.round
    }
}
