//! The `playground` world: the bullying story with which Vala and others explain ION.

mod elements;
pub(super) mod stored;

use std::time::Duration;

use serde::Deserialize;

use crate::environment::ion::{Elements, Event};
use crate::environment::scene::{Colour, Object, Scene, Shape};
use crate::environment::space::{Point, Space};
use crate::environment::{
    Action, Audience, Context, Environment, NewAgent, Round, Setup, Vocabulary,
};
use crate::{Diagnostic, Symbol, Term};
use elements::{ACTS, BEAT, Child, Conduct, News, Thing, Wish, YARD, in_yard};

const STORY: &str = "story";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The source of the agent that the facilitator brings in to give advice.
    friend: String,
}

#[derive(Clone)]
pub(super) struct Playground {
    elements: Elements<Conduct>,
    seed: u64,
    friend: String,
    pushes: u32,
    falls: u32,
}

impl Playground {
    /// A child's random numbers depend on its name alone, and not on who joined before it.
    fn admit(&mut self, name: Symbol) {
        let mut random = crate::Random::new(self.seed, &format!("playground {name}"));
        let (x, y) = match name.as_str() {
            "john" => (8.0, 4.0),
            "luke" => (1.0, 1.0),
            _ => (1.0, 7.0),
        };
        let place = Point::new(x + 2.0 * random.unit(), y + 2.0 * random.unit());
        self.elements.add(name, Child::at(place, 0.7 + 0.4 * random.unit()));
        self.elements.set_handler(name, "will", Conduct::OwnWill);
        self.elements.set_handler(name, "push", Conduct::Yield);
    }

    fn children(&self) -> impl Iterator<Item = (Symbol, &Child)> {
        self.elements.iter().filter_map(|(name, _)| Some((name, in_yard(&self.elements, name)?)))
    }

    fn schedule(&mut self, action: &Action, context: &mut Context) -> Result<(), String> {
        let me = action.agent;
        let other = |term: &Term| {
            let name = term.as_atom().filter(|name| in_yard(&self.elements, *name).is_some());
            name.ok_or_else(|| format!("`{term}` is not in the yard"))
        };
        let (to, wish) = match action.parts() {
            ("step_towards", [whom]) => (me, Wish::Approach(other(whom)?)),
            ("step_away", [whom]) => (me, Wish::Avoid(other(whom)?)),
            ("push", [whom]) => (other(whom)?, Wish::Push),
            ("enter", _) => (me, Wish::Enter),
            ("leave", _) => (me, Wish::Leave),
            ("get_up", _) => (me, Wish::GetUp),
            ("stand_firm", _) => (me, Wish::StandFirm),
            (_, words) => {
                for text in words.iter().map(Term::text) {
                    context.print(me, &*text);
                    context.say(me, text);
                }
                return Ok(());
            }
        };
        self.elements.request(me, to, wish);
        Ok(())
    }

    fn tell(&mut self, event: Event<News>, context: &mut Context) {
        let who = event.source;
        let line = match event.body {
            News::Entered => format!("{who} comes into the yard"),
            News::Left => format!("{who} goes away"),
            News::GotUp => format!("{who} gets up"),
            News::StoodFirm => format!("{who} resolves to stand firm"),
            News::Pushed { by, metres, fell } => {
                self.pushes += by.len() as u32;
                self.falls += u32::from(fell);
                let pushers = Term::list(by.iter().map(|name| Term::from(*name)));
                context.signal(Audience::All, Term::compound("pushed", [who.into(), pushers]));
                let names: Vec<&str> = by.iter().map(|name| name.as_str()).collect();
                let deed = if by.len() > 1 { "push together" } else { "pushes" };
                let result = match fell {
                    true => format!("is thrown {metres:.1} m and falls"),
                    false if metres > 0.0 => format!("staggers {metres:.1} m"),
                    false => "does not budge".to_owned(),
                };
                format!("{} {deed}: {who} {result}", names.join(" and "))
            }
            News::Act(act) => return self.raise_curtain(act, context),
        };
        context.print("yard", line);
    }

    fn raise_curtain(&self, act: usize, context: &mut Context) {
        let name = ACTS[act];
        context.set_percept(Audience::All, Term::compound("act", [Term::atom(name)]));
        match name {
            "advice" => context.create_agent(NewAgent::new("friend", &self.friend)),
            "second_try" => context.remove_agent("friend".into()),
            "end" => return context.print(STORY, "The end"),
            _ => {}
        }
        context.print(STORY, format!("Act {}: {}", act + 1, name.replace('_', " ")));
    }

    fn show(&self, context: &mut Context) {
        let distances = self.children().flat_map(|(one, here)| {
            self.children().filter(move |(other, _)| *other != one).map(move |(other, there)| {
                // Rounded up, so that a child who appears to be within reach really is.
                let metres = (here.place().distance(there.place()) * 10.0).ceil() / 10.0;
                Term::compound("distance", [one.into(), other.into(), metres.into()])
            })
        });
        context.set_percepts(Audience::All, "distance", distances);
        let fallen = self.children().filter(|(_, child)| child.down);
        let fallen = fallen.map(|(name, _)| Term::compound("down", [name.into()]));
        context.set_percepts(Audience::All, "down", fallen);
    }
}

impl Environment for Playground {
    fn new(setup: &Setup) -> Result<Playground, Diagnostic> {
        let Settings { friend } = setup.settings()?;
        setup.read(&friend)?;
        let (mut elements, story) = (Elements::default(), Symbol::new(STORY));
        elements.add(story, Thing::Story(0));
        elements.set_handler(story, "plot", Conduct::Facilitate);
        elements.subscribe(story, None, Conduct::Facilitate);
        Ok(Playground { elements, seed: setup.seed(), friend, pushes: 0, falls: 0 })
    }

    fn vocabulary(_: &Setup) -> Result<Vocabulary, Diagnostic> {
        let moves = ["step_towards/1", "step_away/1", "enter/0", "leave/0", "get_up/0"];
        Ok(Vocabulary::default()
            .percepts(["act/1", "distance/3", "down/1", "pushed/2"])
            .actions(moves.into_iter().chain(["push/1", "stand_firm/0", "say/1", "rest/0"])))
    }

    fn start(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        self.raise_curtain(0, context);
        Ok(())
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        round.left.iter().for_each(|name| drop(self.elements.remove(*name)));
        round.joined.iter().for_each(|name| self.admit(*name));
        let next_beat = Duration::from_secs(round.now.as_secs()) + BEAT;
        round.actions.iter().for_each(|action| context.defer(action, next_beat - round.now));
        let mut due: Vec<&Action> = round.deferred.iter().collect();
        due.sort_by_key(|action| action.agent);
        for action in due {
            match self.schedule(action, context) {
                Ok(()) => context.succeed(action),
                Err(reason) => context.fail(action, reason),
            }
        }
        for event in self.elements.settle(round.now)?.events {
            self.tell(event, context);
        }
        self.show(context);
        Ok(())
    }

    fn scene(&self) -> Scene {
        let mut space = Space::default();
        space.add_room("yard", Point::default(), YARD);
        let mut scene = Scene::new(&space);
        for (name, child) in self.children() {
            let colour = match name.as_str() {
                "john" => Colour::Accent,
                "friend" => Colour::Good,
                _ => Colour::Bad,
            };
            let figure = Object::new("child", Shape::Person).colour(colour).label(name.as_str());
            let figure = match child.down {
                true => figure.size(0.5, 0.5, 0.6).activity("on the ground"),
                false => figure.size(0.5, 0.5, 1.3),
            };
            scene.put(name, figure.moving(child.motion.clone()));
        }
        scene
    }

    fn metrics(&self, _: Duration) -> Vec<(String, f64)> {
        vec![("pushes".into(), self.pushes.into()), ("falls".into(), self.falls.into())]
    }
}
