//! The commands that inspect a run without changing it.

use std::time::Duration;

use super::args::{clock, count};
use super::{Done, Repl, refuse};
use crate::agent::Agent;
use crate::cli::Refusal;
use crate::debugger::inspect::{fits, line_of};
use crate::debugger::{Subject, columns, qualified};
use crate::environment::Audience;
use crate::syntax::parse_term;
use crate::term::{PlanParts, Term, abridged};

/// At most this many agents are listed, unless a name narrows the list.
const MOST_AGENTS: usize = 200;

impl Repl<'_> {
    /// The agent that the words name, or the current one if there are none.
    fn subject_agent(&self, name: &str) -> Result<&Agent, Refusal> {
        let name = name.strip_prefix("in ").unwrap_or(name).trim();
        Ok(self.debugger.session.state().agent_named(if name.is_empty() {
            self.agent.as_str()
        } else {
            name
        })?)
    }

    fn list(&mut self, lines: Vec<String>, if_empty: &str) -> Done {
        match lines.is_empty() {
            true => self.answer([if_empty]),
            false => self.answer(lines),
        }
        Ok(())
    }

    pub(super) fn switch_agent(&mut self, name: &str) -> Done {
        (self.agent, self.intention) = (self.subject_agent(name)?.name, None);
        if name.is_empty() {
            self.answer([self.agent]);
        }
        Ok(())
    }

    pub(super) fn agents(&mut self, part: &str) -> Done {
        let mut agents = self
            .debugger
            .session
            .state()
            .agents()
            .filter(|(_, it)| it.name.as_str().contains(part));
        let heading = ["  agent", "status", "beliefs", "intentions", "events", "messages"];
        let mut rows = vec![heading.map(str::to_owned).to_vec()];
        for view in agents.by_ref().take(MOST_AGENTS).map(|(_, agent)| agent.view()) {
            let mark = if view.name == self.agent { '*' } else { ' ' };
            let counts = [view.beliefs, view.intentions, view.events, view.messages]
                .map(|it| it.to_string());
            rows.push(
                [format!("{mark} {}", view.name), view.status.to_owned()]
                    .into_iter()
                    .chain(counts)
                    .collect(),
            );
        }
        let more = Some(agents.count()).filter(|more| *more > 0);
        self.answer(columns(&rows));
        self.answer(more.map(|more| {
            format!("and {more} more; `:agents TEXT` lists those with TEXT in their names")
        }));
        Ok(())
    }

    pub(super) fn beliefs(&mut self, words: &str) -> Done {
        let (pattern, agent) = qualified(words, "in");
        let agent = self.subject_agent(agent.unwrap_or_default())?;
        let pattern = (!pattern.is_empty()).then(|| parse_term(pattern)).transpose()?;
        let beliefs = agent.beliefs_like(pattern.as_ref());
        self.list(
            beliefs
                .iter()
                .map(|belief| abridged(format_args!("{:#}", belief.unbraced())))
                .collect(),
            "no beliefs",
        )
    }

    pub(super) fn plans(&mut self, words: &str) -> Done {
        let (pattern, agent) = qualified(words, "in");
        let (agent, subject) =
            (self.subject_agent(agent.unwrap_or_default())?, Subject::parse(pattern)?);
        let plans = agent.library.plans().iter().filter(|plan| match &subject {
            Subject::Event(kind, pattern) => plan.kind == *kind && fits(pattern, &plan.trigger),
            Subject::Formula(pattern) => fits(pattern, &plan.trigger),
            _ => true,
        });
        let line = |source: &Term| {
            let is_given = |label: &Term| {
                !label.functor().is_some_and(|name| name.as_str().starts_with("p__"))
            };
            let parts = source
                .as_plan()
                .map(|it| PlanParts { label: it.label.clone().filter(is_given), ..it });
            let plan = parts.map_or(source.clone(), Term::plan);
            let place = source.place().map(|place| format!("  // {}", line_of(place)));
            let text = abridged(format_args!("{:#}", plan.unbraced()));
            format!("{text}{}{}", plan.clause_end(), place.unwrap_or_default())
        };
        self.list(plans.map(|plan| line(&plan.source)).collect(), "no plans")
    }

    pub(super) fn intentions(&mut self, name: &str) -> Done {
        let mut lines = Vec::new();
        for view in
            self.subject_agent(name)?.intention_views(&self.debugger.session.state().society.files)
        {
            lines.push(format!("intention {} {}", view.id, view.status));
            for (index, frame) in view.frames.iter().enumerate() {
                if view.hidden > 0 && index == view.frames.len() / 2 {
                    lines.push(format!("  ... {} more", view.hidden));
                }
                let step = frame.step.as_ref().map(|step| format!(", at {step}"));
                lines.push(format!("  {}{}", frame.goal, step.unwrap_or_default()));
                let source = frame.source_line.as_deref().unwrap_or_default();
                lines.extend(frame.place.as_ref().map(|place| format!("      {place} | {source}")));
                let values: Vec<_> =
                    frame.values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
                lines.extend((!values.is_empty()).then(|| format!("      {}", values.join(", "))));
            }
        }
        self.list(lines, "no intentions")
    }

    pub(super) fn events(&mut self, name: &str) -> Done {
        let lines =
            self.subject_agent(name)?.pending_events().into_iter().map(|(event, by)| match by {
                Some(intention) => format!("{event}, for intention {intention}"),
                None => event,
            });
        self.list(lines.collect(), "no events")
    }

    pub(super) fn mailbox(&mut self, name: &str) -> Done {
        let agent = self.subject_agent(name)?;
        let messages = agent
            .mailbox
            .iter()
            .map(|it| format!("{} {} from {}", it.performative, it.content, it.sender));
        let letters = Some(agent.unread_auction_messages().len()).filter(|count| *count > 0);
        let letters = letters.map(|count| format!("calls for bids and bids: {count}"));
        self.list(messages.chain(letters).collect(), "no messages")
    }

    pub(super) fn world(&mut self) -> Done {
        let state = self.debugger.session.state();
        let mut lines = vec![format!("round {}, {} on the clock", state.round, clock(state.now))];
        let Some(world) = &state.society.world else {
            lines.push("there is no world: the agents have only each other".to_owned());
            return self.list(lines, "");
        };
        lines.push(format!("the world is `{}`", world.name()));
        let mut section = |title: &str, rows: Vec<Vec<String>>| {
            lines.extend((!rows.is_empty()).then(|| format!("{title}:")));
            lines.extend(columns(&rows).iter().map(|row| format!("  {row}")));
        };
        let percepts = |audience| world.percepts(audience).map(|it| vec![abridged(it)]).collect();
        section("everybody perceives", percepts(Audience::All));
        section(&format!("{} perceives", self.agent), percepts(Audience::Agent(self.agent)));
        let scene = world.scene()?;
        let objects = scene.objects.iter().map(|(id, object)| {
            let at = object
                .motion
                .as_ref()
                .map_or(object.position, |it| it.position(Duration::from_micros(state.now)));
            let carrier = object.carried_by.map(|carrier| format!("carried by {carrier}"));
            let note = object.activity.clone().or(carrier).unwrap_or_default();
            vec![id.to_string(), object.kind.clone(), format!("({:.1}, {:.1})", at.x, at.y), note]
        });
        section("objects", objects.take(MOST_AGENTS).collect());
        let figures = world.metrics(state.now)?.into_iter();
        section("figures", figures.map(|(name, value)| vec![name, value.to_string()]).collect());
        self.list(lines, "")
    }

    pub(super) fn why(&mut self, words: &str) -> Done {
        let lines = self.debugger.why(self.agent.as_str(), words)?;
        self.list(lines, "")
    }

    pub(super) fn log(&mut self, words: &str) -> Done {
        let (rounds, agent) = qualified(words, "in");
        let from = self.debugger.session.round().saturating_sub(count(rounds, 10)?);
        let lines = self.debugger.session.log(from, agent.map(Into::into))?;
        let has_lived = |name: &str| {
            self.debugger.session.state().members.iter().any(|it| it.name.as_str() == name)
        };
        if !agent.is_none_or(has_lived) {
            self.subject_agent(agent.unwrap_or_default())?;
        }
        self.list(lines, "nothing has happened")
    }

    pub(super) fn history(&mut self, words: &str) -> Done {
        let (pattern, agent) = qualified(words, "in");
        let (pattern, agent) = (parse_term(pattern)?, agent.map_or(self.agent, Into::into));
        if !pattern.is_literal() && !pattern.is_variable() {
            return refuse(
                format!("`{}` is not a belief", pattern.brief()),
                "write `:history stock(tea, _)`",
            );
        }
        let lines = self.debugger.session.history(&pattern, agent)?;
        if lines.is_empty() {
            self.subject_agent(agent.as_str())?;
        }
        self.list(lines, &format!("{agent} has had no belief {}", pattern.brief()))
    }

    pub(super) fn metrics(&mut self, part: &str) -> Done {
        let metrics = self.debugger.simulation().metrics_until(self.arguments.until).into_iter();
        let wanted = metrics.filter(|(name, _)| name.contains(part));
        let rows = Vec::from_iter(wanted.map(|(name, value)| vec![name, value.to_string()]));
        self.list(columns(&rows), &format!("no metric has `{part}` in its name"))
    }
}
