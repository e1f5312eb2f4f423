//! The prompt on a terminal: history, completion and colours.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use super::commands::{self, COMMANDS};
use super::{Repl, entry};
use crate::agent::Directory;
use crate::cli::console::wants_colour;
use crate::diagnostic::Diagnostic;
use crate::syntax::scan::{Kind, tokens};

const HISTORY_LENGTH: usize = 2000;
const KEYWORDS: [&str; 6] = ["action", "decision", "failure", "message", "if", "in"];

/// What can be completed at the present prompt.
#[derive(Default)]
struct Words {
    agents: Directory,
    /// The current agent's predicates and goals, and the actions.
    names: BTreeSet<&'static str>,
    /// The names of the program's files, without their folders.
    files: Vec<String>,
    has_colour: bool,
}

impl Completer for Words {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let is_in_word = |c: char| c.is_alphanumeric() || "_.".contains(c);
        let start = line[..at].trim_end_matches(is_in_word).len();
        let (before, begun) = (line[..start].trim_start(), &line[start..at]);
        let command =
            before.strip_prefix(':').and_then(|rest| commands::find(rest.split(' ').next()?));
        let commands = COMMANDS.iter().map(|command| command.name);
        let agents = self.agents.iter().map(|(_, name)| name.as_str());
        let names = self.names.iter().copied();
        let candidates: BTreeSet<&str> = match command.map(|command| (command.name, command.usage))
        {
            _ if before == ":" => commands.collect(),
            Some((_, usage)) if usage.contains("FILE") => {
                return FilenameCompleter::new().complete_path(line, at);
            }
            Some(("help", _)) if !begun.starts_with('.') => commands.collect(),
            Some((_, "AGENT" | "[AGENT]")) => agents.collect(),
            _ if before.ends_with(" in ") => agents.collect(),
            Some(("why", _)) => names.chain(agents).chain(KEYWORDS).collect(),
            Some(("break", _)) => {
                names.chain(KEYWORDS).chain(self.files.iter().map(String::as_str)).collect()
            }
            _ => names.chain(agents).collect(),
        };
        let pair = |word: &str| Pair { display: word.to_owned(), replacement: word.to_owned() };
        Ok((
            start,
            candidates.into_iter().filter(|word| word.starts_with(begun)).map(pair).collect(),
        ))
    }
}

impl Highlighter for Words {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if !self.has_colour {
            return line.into();
        }
        let command = if line.starts_with(':') { line.find(' ').unwrap_or(line.len()) } else { 0 };
        let (mut painted, mut done) = (format!("\x1b[1m{}\x1b[0m", &line[..command]), command);
        for token in tokens(line, command) {
            let colour = match (token.kind, token.text.chars().next().unwrap_or(' ')) {
                (Kind::Quoted | Kind::Unclosed, _) => 32,
                (Kind::Word, '0'..='9') => 35,
                (Kind::Word, first) if first.is_uppercase() || first == '_' => 33,
                (Kind::Word, _) if token.text.contains('.') => 36,
                (Kind::Other, _) => 34,
                _ => continue,
            };
            painted += &format!("{}\x1b[{colour}m{}\x1b[0m", &line[done..token.start], token.text);
            done = token.start + token.text.len();
        }
        (painted + &line[done..]).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.has_colour && kind != CmdKind::MoveCursor
    }
}

impl Validator for Words {
    /// An empty line ends an entry, finished or not.
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let text = context.input();
        Ok(match entry::is_unfinished(text) && !text.ends_with('\n') {
            true => ValidationResult::Incomplete,
            false => ValidationResult::Valid(None),
        })
    }
}

impl Hinter for Words {
    type Hint = String;
}

impl Helper for Words {}

fn history_file() -> Option<PathBuf> {
    let named = std::env::var_os("TERTULIA_HISTORY").map(PathBuf::from);
    named.or_else(|| Some(std::env::home_dir()?.join(".tertulia_history")))
}

impl Repl<'_> {
    fn words(&self) -> Words {
        let state = self.debugger.session.state();
        let mut names: BTreeSet<_> =
            state.society.actions.all().iter().map(|action| action.name).collect();
        if let Ok(agent) = state.agent_named(self.agent.as_str()) {
            let triggers = agent.library.plans().iter().filter_map(|plan| plan.predicate);
            names
                .extend(triggers.chain(agent.beliefs.predicates()).map(|key| key.functor.as_str()));
        }
        let deeds = state
            .society
            .world
            .iter()
            .flat_map(|world| world.vocabulary().actions.iter().flatten());
        names.extend(deeds.map(|deed| deed.name.as_str()));
        let files = state.society.files.given_out();
        let files = files.iter().filter_map(|file| file.name.rsplit('/').next());
        Words {
            agents: state.society.directory.clone(),
            files: files.filter(|name| name.ends_with(".asl")).map(str::to_owned).collect(),
            names,
            has_colour: wants_colour(&io::stdout()),
        }
    }

    pub(super) fn converse(&mut self) -> Result<(), Diagnostic> {
        let broken =
            |error: ReadlineError| Diagnostic::error(format!("cannot use the terminal: {error}"));
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
        let config = config.max_history_size(HISTORY_LENGTH).map_err(broken)?.build();
        let mut editor = Editor::<Words, FileHistory>::with_config(config).map_err(broken)?;
        // History is optional, so errors in reading or writing it are ignored.
        let history = history_file();
        let _ = history.as_ref().map(|file| editor.load_history(file));
        let round = self.debugger.session.round();
        self.remark(format!(
            "Tertulia {}, paused at round {round}. Try `:help` or `:run`.",
            env!("CARGO_PKG_VERSION")
        ));
        while !self.is_leaving {
            editor.set_helper(Some(self.words()));
            let prompt = format!("{} @{}> ", self.agent, self.debugger.session.round());
            let text = match self.wait_for(|| editor.readline(&prompt)) {
                Ok(text) => text,
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => break,
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    continue;
                }
                Err(error) => return Err(broken(error)),
            };
            let _ = history.as_ref().map(|file| editor.append_history(file));
            // Pasted text may hold several entries.
            let mut splitter = entry::Splitter::default();
            let entries: Vec<_> = text.lines().flat_map(|line| splitter.take(line, true)).collect();
            entries.iter().chain(&splitter.rest()).for_each(|entry| self.obey(entry));
        }
        Ok(())
    }
}
