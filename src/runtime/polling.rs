//! Running on a thread that must look at something else now and then.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Bounds, Client, Driver, Ending, Output, Pause, Simulation};
use crate::platform::threads::with_ticks;

const INTERVAL: Duration = Duration::from_millis(100);

struct Polling<L, P> {
    listener: L,
    goes_on: P,
    tick: Arc<AtomicBool>,
    is_done: bool,
}

impl<L: FnMut(Output), P: FnMut() -> bool> Client for Polling<L, P> {
    fn show(&mut self, output: Output) {
        (self.listener)(output);
    }

    fn advance(&mut self, simulation: &mut Simulation, bounds: Bounds) -> Option<Ending> {
        // A tick ends the slice, but the driver does not take it for an interrupt.
        simulation.outside.interrupt_flag = Some(self.tick.clone());
        let ending = simulation.advance(bounds, &mut self.listener);
        self.is_done = self.tick.swap(false, Ordering::Relaxed) && !(self.goes_on)();
        ending
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}

impl Driver {
    /// Like [`Driver::run`], but calls `goes_on` on this thread about ten times a second, between
    /// two rounds. If that returns `false`, the run is interrupted.
    pub fn run_while(
        &mut self,
        simulation: &mut Simulation,
        listener: impl FnMut(Output),
        goes_on: impl FnMut() -> bool,
    ) -> Pause {
        // A driver that has a flag to read never sleeps for long.
        let flag = self.interrupt_flag.replace(Arc::default());
        let tick = Arc::<AtomicBool>::default();
        let mut client = Polling { listener, goes_on, tick: tick.clone(), is_done: false };
        let pause = with_ticks(INTERVAL, &tick, || self.run_for(simulation, &mut client));
        self.interrupt_flag = flag;
        pause
    }
}
