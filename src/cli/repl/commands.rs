//! The table of commands, which `:help` and completion also use.

use super::args::first_word;
use super::{Done, Repl, refuse};
use crate::cli::Refusal;
use crate::debugger::columns;
use crate::diagnostic::nearest;

pub(super) struct Command {
    pub name: &'static str,
    aliases: &'static [&'static str],
    /// What follows the name. Square brackets mean that it may be left out.
    pub usage: &'static str,
    help: &'static str,
    examples: &'static [&'static str],
    run: fn(&mut Repl, &str) -> Done,
}

macro_rules! commands {
    ($($name:literal $(| $alias:literal)* $usage:literal, $help:literal, $examples:expr, $run:expr;)*) => {
        pub(super) const COMMANDS: &[Command] = &[$(Command {
            name: $name,
            aliases: &[$($alias),*],
            usage: $usage,
            help: $help,
            examples: &$examples,
            run: $run,
        }),*];
    };
}

commands! {
    "agent" "[AGENT]", "talk to another agent", [":agent bob"], |repl, words| repl.switch_agent(words);
    "load" "FILE", "add a source file to the agent", [":load extra.asl"], |repl, words| repl.load(words);
    "reload" "[FILE]", "take edited plans and rules, and keep the beliefs", [":reload"], |repl, words| repl.reload(words);
    "create" "NAME [FILE]", "make an agent", [":create bob", ":create bob waiter.asl"], |repl, words| repl.create(words);
    "kill" "AGENT", "remove an agent", [":kill bob"], |repl, words| repl.kill(words);
    "send" "AGENT PERFORMATIVE CONTENT", "send a message from the agent",
        [":send bob achieve serve(tea)", ":send bob askOne stock(N)"], |repl, words| repl.send(words);

    "agents" "[TEXT]", "list the agents", [":agents", ":agents waiter"], |repl, words| repl.agents(words);
    "beliefs" "[PATTERN] [in AGENT]", "list beliefs and rules",
        [":beliefs", ":beliefs stock", ":beliefs stock(tea, _) in bob"], |repl, words| repl.beliefs(words);
    "plans" "[TRIGGER] [in AGENT]", "list plans", [":plans", ":plans +!serve"], |repl, words| repl.plans(words);
    "intentions" | "stack" | "bt" "[AGENT]", "show each stack of goals, and what it waits for",
        [":intentions", ":intentions bob"], |repl, words| repl.intentions(words);
    "events" "[AGENT]", "list the events that await a plan", [":events"], |repl, words| repl.events(words);
    "mailbox" "[AGENT]", "list the unread messages", [":mailbox bob"], |repl, words| repl.mailbox(words);
    "world" "", "show the clock, percepts, objects and figures", [":world"], |repl, _| repl.world();
    "all" "QUERY", "ask every agent", [":all stock(X, N) & N > 0"], |repl, words| repl.query_all(words);
    "metrics" "[TEXT]", "show the run's metrics so far", [":metrics", ":metrics wait"], |repl, words| repl.metrics(words);
    "history" "BELIEF [in AGENT]", "tell each time that a belief came or went",
        [":history stock", ":history stock(tea, _) in bob"], |repl, words| repl.history(words);
    "log" "[N] [in AGENT]", "tell what happened in the last N rounds", [":log", ":log 50 in bob"], |repl, words| repl.log(words);

    "run" | "continue" | "c" | "r" | "until" "[ROUND | TIME]", "run to a breakpoint, the end, or that moment",
        [":run", ":run 500", ":run 90s"], |repl, words| repl.run(words);
    "step" | "s" "[N]", "run one round, or N", [":step", ":step 20"], |repl, words| repl.step(words);
    "next" | "n" "", "run to the intention's next step, over any sub-goal", [":next"], |repl, _| repl.stride(false);
    "finish" | "f" "", "run until the current plan has ended", [":finish"], |repl, _| repl.stride(true);
    "break" | "b" | "breakpoints" "[WHERE] [in AGENT] [if CONDITION]", "set a breakpoint, or list them",
        [":break waiter.asl:12", ":break +n(17)", ":break +!serve(X) in bob if X \\== tea", ":break .send",
         ":break message order(_)", ":break failure", ":break decision"],
        |repl, words| repl.set_breakpoint(words, false);
    "watch" "QUERY [in AGENT]", "stop when the answers to a query change",
        [":watch stock(N)", ":watch stock(N) & N < 0 in bob"], |repl, words| repl.set_breakpoint(words, true);
    "delete" "[N]", "remove a breakpoint, or all", [":delete 2"], |repl, words| repl.delete(words);

    "back" "[N | TIME]", "go back one round, or N, or a span of time",
        [":back", ":back 100", ":back 2s"], |repl, words| repl.back(words);
    "goto" "ROUND | TIME", "go to any moment; 0 is the start",
        [":goto 0", ":goto 1500", ":goto 30s", ":goto end"], |repl, words| repl.go_to(words);
    "rewind" | "reverse" "", "run backwards to a breakpoint, or to the start", [":rewind"], |repl, _| repl.rewind();
    "why" "[WHAT] [in AGENT]", "explain a goal, belief, action, message, failure or decision",
        [":why !serve(tea)", ":why stock(N)", ":why -open", ":why .send(bob, _, _)", ":why action move(X)",
         ":why message order(_)", ":why failure", ":why decision"],
        |repl, words| repl.why(words);

    "save" "FILE", "write a checkpoint", [":save noon.checkpoint"], |repl, words| repl.save(words);
    "open" "FILE", "continue from a checkpoint", [":open noon.checkpoint"], |repl, words| repl.open(words);
    "help" | "h" | "?" "[COMMAND | ACTION]", "list the commands, or explain one, or an internal action",
        [":help why", ":help .send"], |repl, words| repl.help(words);
    "quit" | "q" | "exit" "", "leave; so does Ctrl-D", [":quit"], |repl, _| {
        repl.is_leaving = true;
        Ok(())
    };
}

const SPEECH: &[[&str; 2]] = &[
    ["?stock(X, N) & N > 0", "ask; each answer is a line `X = value`"],
    ["+open   -open   -+count(3)", "change beliefs"],
    ["!serve(tea)   !!serve(tea)", "pursue a goal to its end, or only post it"],
    [".send(bob, tell, open)", "do an action"],
    ["+!greet <- .print(hello).", "add a plan or a rule, on one line or several"],
];

pub(super) fn find(name: &str) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.name == name || command.aliases.contains(&name))
}

/// Whether the entry is a command that may run the program for long.
pub(in crate::cli) fn is_long_command(entry: &str) -> bool {
    let command = entry.strip_prefix(':').and_then(|line| find(first_word(line).0));
    command.is_some_and(|it| ["run", "next", "finish", "rewind"].contains(&it.name))
}

fn known(name: &str) -> Result<&'static Command, Refusal> {
    find(name).map(Ok).unwrap_or_else(|| {
        let near = nearest(name, COMMANDS.iter().map(|command| command.name));
        let help = near.map_or("`:help` lists the commands".to_owned(), |near| {
            format!("did you mean `:{near}`?")
        });
        refuse(format!("there is no command `:{name}`"), &help)
    })
}

impl Repl<'_> {
    /// Executes a line that began with a colon.
    pub(super) fn command(&mut self, line: &str) -> Done {
        let (name, words) = first_word(line);
        let command = known(name)?;
        let Command { name, usage, examples, .. } = command;
        if usage.is_empty() && !words.is_empty() {
            return refuse(
                format!("`:{name}` takes nothing after it"),
                &format!("write `:{name}`"),
            );
        } else if words.is_empty() && !usage.is_empty() && !usage.starts_with('[') {
            return refuse(
                format!("`:{name}` needs {usage}"),
                &format!("for example `{}`", examples[0]),
            );
        }
        (command.run)(self, words)
    }

    fn help(&mut self, topic: &str) -> Done {
        if topic.is_empty() {
            let speech = SPEECH.iter().map(|row| row.map(str::to_owned).to_vec());
            let commands = COMMANDS
                .iter()
                .map(|it| vec![format!(":{} {}", it.name, it.usage), it.help.to_owned()]);
            self.answer(columns(&speech.chain([Vec::new()]).chain(commands).collect::<Vec<_>>()));
            self.answer([
                "",
                "`:help COMMAND` gives examples. Ctrl-C pauses a run and breaks off a query.",
            ]);
        } else if topic.contains('.') {
            let action = self.debugger.session.state().internal_action(topic)?;
            self.answer([action.usage(), action.help.to_owned()]);
        } else {
            let command = known(topic.trim_start_matches(':'))?;
            self.answer([
                format!(":{} {}", command.name, command.usage),
                format!("  {}", command.help),
            ]);
            let aliases = command.aliases.join(", :");
            self.answer((!aliases.is_empty()).then(|| format!("  also :{aliases}")));
            self.answer(["examples:"]);
            self.answer(command.examples.iter().map(|example| format!("  {example}")));
        }
        Ok(())
    }
}
