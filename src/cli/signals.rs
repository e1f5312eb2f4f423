//! Ctrl-C, SIGTERM and SIGHUP, which all ask a command to stop.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// What a signal does.
#[derive(Clone)]
pub(super) enum Response {
    /// It ends the process, which has nothing unsaved.
    Exit,
    /// Nothing: a worker ends with its parent.
    Ignore,
    /// It raises the flag, and the command winds up.
    Stop(Arc<AtomicBool>),
    /// The same, but Ctrl-C only raises the flag, and the command goes on.
    Pause(Arc<AtomicBool>),
}

struct State {
    response: Response,
    /// The signal that first asked the command to stop, and when.
    first: Option<(i32, std::time::Instant)>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> = Mutex::new(State { response: Response::Exit, first: None });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn respond_with(response: Response) {
    #[cfg(not(unix))]
    if let Response::Stop(flag) | Response::Pause(flag) = &response {
        let signal = signal_hook::consts::SIGINT;
        if let Response::Stop(_) = response {
            let _ = signal_hook::flag::register_conditional_shutdown(signal, 130, flag.clone());
        }
        let _ = signal_hook::flag::register(signal, flag.clone());
    }
    // Every process of a console gets its Ctrl-C.
    #[cfg(not(unix))]
    if let Response::Ignore = response {
        let _ = signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default());
    }
    state().response = response;
}

/// The flag that a signal raises from now on, in place of ending the process.
pub(super) fn stop_flag() -> Arc<AtomicBool> {
    if let Response::Stop(flag) = &state().response {
        return flag.clone();
    }
    let flag = Arc::<AtomicBool>::default();
    respond_with(Response::Stop(flag.clone()));
    flag
}

/// The exit status that a shell would show, if a signal has asked the command to stop.
pub(super) fn status() -> Option<u8> {
    state().first.map(|(signal, _)| 128 + signal as u8)
}

#[cfg(not(unix))]
pub(super) fn watch() {}

#[cfg(unix)]
pub(super) use unix::watch;

#[cfg(unix)]
mod unix {
    use std::io::{self, IsTerminal};
    use std::sync::atomic::Ordering;
    use std::time::{Duration, Instant};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    use signal_hook::iterator::Signals;

    use super::{Response, state};

    /// `timeout` signals the process and then its group, so one request can arrive twice.
    const ECHO: Duration = Duration::from_millis(250);

    pub(in crate::cli) fn watch() {
        // With any handler, a write past `ulimit -f` is an error like a full disk, and not our end.
        let _ = signal_hook::flag::register(SIGXFSZ, std::sync::Arc::default());
        let hangup = (!is_under_nohup()).then_some(SIGHUP);
        // Without the handlers a signal just ends the process, which is no reason to refuse to run.
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup)) else {
            return;
        };
        let listen = move || signals.forever().for_each(respond);
        drop(std::thread::Builder::new().stack_size(64 << 10).spawn(listen));
    }

    /// Only Linux tells which signals are ignored. `nohup` also moves the output off the terminal.
    fn is_under_nohup() -> bool {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
        match mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()) {
            Some(ignored) => ignored & (1 << (SIGHUP - 1)) != 0,
            None => !io::stdout().is_terminal() && !io::stderr().is_terminal(),
        }
    }

    fn respond(signal: i32) {
        // The lock is held throughout, so whoever sees the request finds the flag raised.
        let mut state = state();
        match (state.response.clone(), state.first) {
            (Response::Exit, _) => die(signal),
            (Response::Ignore, _) => {}
            (Response::Pause(flag), _) if signal == SIGINT => flag.store(true, Ordering::Relaxed),
            (Response::Stop(flag) | Response::Pause(flag), None) => {
                state.first = Some((signal, Instant::now()));
                flag.store(true, Ordering::Relaxed);
            }
            // A closing terminal sends several hangups, and nobody is there to insist.
            (_, Some((_, since))) if signal == SIGHUP || since.elapsed() < ECHO => {}
            (_, Some(_)) => signal_hook::low_level::exit(128 + signal),
        }
    }

    /// Dies of the signal, so that a shell script stops too. A container's first process cannot.
    fn die(signal: i32) -> ! {
        if std::process::id() != 1 {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        signal_hook::low_level::exit(128 + signal)
    }
}
