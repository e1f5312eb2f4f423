//! Putting the terminal back when a signal ends the session while a line is being edited.

#[cfg(unix)]
use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};

pub(super) struct Settings(#[cfg(unix)] Termios);

#[cfg(unix)]
impl Settings {
    pub(super) fn current() -> Option<Settings> {
        tcgetattr(std::io::stdin()).ok().map(Settings)
    }

    /// Does nothing if the terminal has closed.
    pub(super) fn restore(&self) {
        use std::io::{IsTerminal, Write, stdin, stdout};
        const END_BRACKETED_PASTE: &str = "\x1b[?2004l";
        let _ = tcsetattr(stdin(), SetArg::TCSANOW, &self.0);
        if stdout().is_terminal() {
            let _ = writeln!(stdout(), "{END_BRACKETED_PASTE}");
        }
    }
}

#[cfg(not(unix))]
impl Settings {
    pub(super) fn current() -> Option<Settings> {
        None
    }

    pub(super) fn restore(&self) {}
}
