//! Standard output for the program's own lines, and the log on standard error for the rest.

use std::fmt;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};

use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, MakeWriter};
use tracing_subscriber::registry::LookupSpan;

use super::{FAILED, FINISHED};
use crate::diagnostic::Diagnostic;
use crate::runtime::Output;
use crate::runtime::recorder::Recorder;

/// Writes messages for users unchanged, and debugging records with their level and fields.
struct LogFormat;

struct Fields<'a, 'w>(&'a mut Writer<'w>, fmt::Result);

impl Visit for Fields<'_, '_> {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.1 = self.1.and_then(|()| match field.name() {
            "message" => write!(self.0, "{value:?}"),
            name => write!(self.0, " {name}={value:?}"),
        });
    }
}

impl<S, N> FormatEvent<S, N> for LogFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<S, N>, mut writer: Writer, event: &Event) -> fmt::Result {
        // What a library logs is not for users, and may hold an address with a password.
        if !event.metadata().target().starts_with(env!("CARGO_CRATE_NAME")) {
            return Ok(());
        } else if *event.metadata().level() > Level::INFO {
            write!(writer, "{}: ", event.metadata().level().as_str().to_lowercase())?;
        }
        let mut fields = Fields(&mut writer, Ok(()));
        event.record(&mut fields);
        fields.1.and_then(|()| writeln!(writer))
    }
}

pub(super) fn start_logging(verbosity: u8) {
    start_logging_to(verbosity, io::stderr);
}

pub(super) fn start_logging_to(
    verbosity: u8,
    out: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
) {
    let level =
        [Level::INFO, Level::DEBUG].get(usize::from(verbosity)).copied().unwrap_or(Level::TRACE);
    let log = tracing_subscriber::fmt().with_max_level(level).log_internal_errors(false);
    log.with_writer(out).event_format(LogFormat).init();
}

/// What [`start_logging`] was given.
pub(super) fn verbosity() -> usize {
    [Level::DEBUG, Level::TRACE].iter().filter(|level| **level <= LevelFilter::current()).count()
}

pub(super) fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        // An old console of Windows shows colours only when asked to.
        && anstyle_query::windows::enable_ansi_colors() != Some(false)
}

/// Logs an error or a warning.
pub(super) fn report(diagnostic: &Diagnostic) {
    let text = diagnostic.render(wants_colour(&io::stderr()));
    if diagnostic.is_error() {
        tracing::error!("{text}");
    } else {
        tracing::warn!("{text}");
    }
}

/// Buffered standard output that remembers its first error instead of panicking.
pub(super) struct Console {
    out: BufWriter<Box<dyn Write + Send>>,
    error: Option<io::Error>,
    /// As it was at the start: a terminal that has closed no longer counts as one.
    is_terminal: bool,
    pub scene: Option<super::scene_file::SceneFile>,
    pub recorder: Option<Recorder>,
}

impl Console {
    pub(super) fn new() -> Console {
        Console::writing_to(io::stdout())
    }

    pub(super) fn writing_to(out: impl Write + Send + 'static) -> Console {
        Console {
            out: BufWriter::with_capacity(1 << 16, Box::new(out)),
            error: None,
            is_terminal: io::stdout().is_terminal(),
            scene: None,
            recorder: None,
        }
    }

    pub(super) fn line(&mut self, text: fmt::Arguments) {
        self.write(format_args!("{text}\n"));
    }

    fn write(&mut self, text: fmt::Arguments) {
        if self.error.is_none() {
            self.error = self.out.write_fmt(text).err();
        }
    }

    pub(super) fn show(&mut self, output: Output) {
        match output {
            Output::Warning(warning) => {
                self.flush();
                report(&warning);
            }
            Output::Scene(line) => self.scene.iter_mut().for_each(|file| file.line(&line)),
            Output::Text(_, text) => self.write(format_args!("{text}")),
            Output::Row(row) => self.recorder.iter_mut().for_each(|it| it.write(&row)),
            line => self.line(format_args!("{line}")),
        }
    }

    pub(super) fn flush(&mut self) {
        self.scene.iter_mut().for_each(|file| file.flush());
        if self.error.is_none() {
            self.error = self.out.flush().err();
        }
    }

    /// Whether nothing more can be written, or writing the scene or the records has failed.
    pub(super) fn is_closed(&self) -> bool {
        self.error.is_some()
            || self.recorder.as_ref().is_some_and(Recorder::has_failed)
            || self.scene.as_ref().is_some_and(|file| file.error().is_some())
    }

    /// Flushes, and returns the exit status. A closed pipe is no error, nor is the terminal that
    /// closed with a hangup, but a full disk is.
    pub(super) fn finish(mut self, status: u8) -> u8 {
        self.conclude(status)
    }

    /// The same, for a caller that is about to end the process.
    pub(super) fn conclude(&mut self, status: u8) -> u8 {
        self.flush();
        if let Some(error) = self.scene.as_ref().and_then(|file| file.error()) {
            report(&error);
            return FAILED;
        }
        match (&self.error, super::signals::status()) {
            (Some(_), Some(signal)) if self.is_terminal && status == FINISHED => signal,
            (Some(_), Some(_)) if self.is_terminal => status,
            (Some(error), _) if error.kind() != ErrorKind::BrokenPipe => {
                report(&Diagnostic::error(format!("the output could not be written: {error}")));
                FAILED
            }
            _ => status,
        }
    }
}
