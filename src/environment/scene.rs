//! What a 2D or 3D engine needs to draw a world, and the stream of changes to it.

use im::ordmap::DiffItem;
use im::ordset::DiffItem as LinkDiff;
use im::{OrdMap, OrdSet};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::space::{Motion, Point, Space};
use crate::term::Symbol;

/// A solid that fills an object's size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// A block, a machine or a counter.
    #[default]
    Box,
    /// A cup, a pot or a round table.
    Cylinder,
    /// A ball or a nugget.
    Sphere,
    /// A figure.
    Person,
    /// A flat mark on the floor, drawn under all else.
    Tile,
}

/// The meaning of a colour. The engine picks the actual colour, to suit its theme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Colour {
    /// Furniture and other background.
    #[default]
    Neutral,
    /// Walls and obstacles.
    Solid,
    /// What matters most, such as gold.
    Accent,
    /// Done, free or friendly.
    Good,
    /// Failed, blocked or hostile.
    Bad,
    /// One of several colours that are easy to tell apart, from 0.
    Group(u8),
}

/// The last thing that an object said.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Speech {
    pub text: String,
    /// In seconds.
    pub time: f64,
}

/// Something to draw. An agent's body has the agent's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Object {
    pub(crate) kind: String,
    pub(crate) shape: Shape,
    pub(crate) size: [f64; 3],
    pub(crate) position: Point,
    pub(crate) elevation: f64,
    pub(crate) motion: Option<Motion>,
    pub(crate) colour: Colour,
    pub(crate) label: Option<String>,
    pub(crate) activity: Option<String>,
    pub(crate) carried_by: Option<Symbol>,
    pub(crate) on_top_of: Option<Symbol>,
    pub(crate) speech: Option<Speech>,
}

impl Default for Object {
    fn default() -> Object {
        Object::new("", Shape::Box)
    }
}

impl Object {
    /// An object of a kind such as `"waiter"` or `"table"`, with its shape's usual size.
    pub fn new(kind: impl Into<String>, shape: Shape) -> Object {
        let size = match shape {
            Shape::Person => [0.5, 0.5, 1.7],
            Shape::Tile => [1.0, 1.0, 0.0],
            Shape::Box | Shape::Cylinder | Shape::Sphere => [1.0; 3],
        };
        Object {
            kind: kind.into(),
            shape,
            size,
            position: Point::default(),
            elevation: 0.0,
            motion: None,
            colour: Colour::Neutral,
            label: None,
            activity: None,
            carried_by: None,
            on_top_of: None,
            speech: None,
        }
    }

    /// Its extent in metres along `x`, along `y` and upwards.
    #[must_use]
    pub fn size(self, width: f64, depth: f64, height: f64) -> Object {
        Object { size: [width, depth, height], ..self }
    }

    /// Where its centre stands.
    #[must_use]
    pub fn at(self, position: Point) -> Object {
        Object { position, motion: None, ..self }
    }

    /// The move that it is making or last made. It stays where the move ends.
    #[must_use]
    pub fn moving(self, motion: Motion) -> Object {
        Object { position: motion.destination(), motion: Some(motion), ..self }
    }

    /// How many metres its base is above the floor.
    #[must_use]
    pub fn elevation(self, elevation: f64) -> Object {
        Object { elevation, ..self }
    }

    /// Its colour.
    #[must_use]
    pub fn colour(self, colour: Colour) -> Object {
        Object { colour, ..self }
    }

    /// Text to show on it.
    #[must_use]
    pub fn label(self, label: impl Into<String>) -> Object {
        Object { label: Some(label.into()), ..self }
    }

    /// What it is doing, in a word or two.
    #[must_use]
    pub fn activity(self, activity: impl Into<String>) -> Object {
        Object { activity: Some(activity.into()), ..self }
    }

    /// Draws it in another object's hands, wherever that goes.
    #[must_use]
    pub fn carried_by(self, carrier: Symbol) -> Object {
        Object { carried_by: Some(carrier), ..self }
    }

    /// Draws it resting on another object, wherever that is.
    #[must_use]
    pub fn on_top_of(self, support: Symbol) -> Object {
        Object { on_top_of: Some(support), ..self }
    }
}

/// A line between two objects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Link {
    pub from: Symbol,
    pub to: Symbol,
    pub kind: String,
    #[serde(default)]
    pub colour: Colour,
    /// Whether it points at `to`.
    #[serde(default)]
    pub arrow: bool,
}

/// A floor plan, objects and the links between them. Clones share their memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub(crate) space: Space,
    pub(crate) objects: OrdMap<Symbol, Object>,
    pub(crate) links: OrdSet<Link>,
}

/// One difference between two scenes, as the scene stream has it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SceneChange(Edit);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Edit {
    Space(Space),
    Put { id: Symbol, object: Box<Object> },
    Remove(Symbol),
    Link(Link),
    Unlink(Link),
}

impl Scene {
    /// An empty scene on this floor plan.
    pub fn new(space: &Space) -> Scene {
        Scene { space: space.clone(), ..Scene::default() }
    }

    /// Adds an object, replacing any with that name.
    pub fn put(&mut self, id: impl Into<Symbol>, object: Object) {
        self.objects.insert(id.into(), object);
    }

    /// Removes an object.
    pub fn remove(&mut self, id: Symbol) {
        self.objects.remove(&id);
    }

    /// Joins two objects with a line of a kind such as `"chat"` or `"team"`.
    pub fn link(&mut self, from: Symbol, to: Symbol, kind: impl Into<String>, colour: Colour) {
        self.links.insert(Link { from, to, kind: kind.into(), colour, arrow: false });
    }

    /// Like [`Scene::link`], with a line that points at `to`.
    pub fn arrow(&mut self, from: Symbol, to: Symbol, kind: impl Into<String>, colour: Colour) {
        self.links.insert(Link { from, to, kind: kind.into(), colour, arrow: true });
    }

    /// Applies a change that was read from a scene stream.
    pub fn apply(&mut self, change: SceneChange) {
        match change.0 {
            Edit::Space(space) => self.space = space,
            Edit::Put { id, object } => self.put(id, *object),
            Edit::Remove(id) => self.remove(id),
            Edit::Link(link) => drop(self.links.insert(link)),
            Edit::Unlink(link) => drop(self.links.remove(&link)),
        }
    }

    pub(super) fn say(&mut self, id: Symbol, speech: &Speech) {
        if let Some(object) = self.objects.get_mut(&id) {
            object.speech = Some(speech.clone());
        }
    }

    /// The changes that turn `earlier` into this scene. Parts that the two share in memory are
    /// skipped.
    pub(crate) fn changes_since(&self, earlier: &Scene) -> Vec<SceneChange> {
        let space = (self.space != earlier.space).then(|| Edit::Space(self.space.clone()));
        let objects = earlier.objects.diff(&self.objects).map(|difference| match difference {
            DiffItem::Add(id, object) | DiffItem::Update { new: (id, object), .. } => {
                Edit::Put { id: *id, object: Box::new(object.clone()) }
            }
            DiffItem::Remove(id, _) => Edit::Remove(*id),
        });
        let links = earlier.links.diff(&self.links).map(|difference| match difference {
            LinkDiff::Add(link) => Edit::Link(link.clone()),
            LinkDiff::Remove(link) => Edit::Unlink(link.clone()),
        });
        space.into_iter().chain(objects).chain(links).map(SceneChange).collect()
    }
}

/// Turns successive scenes into the lines of a scene stream.
#[derive(Default)]
pub(crate) struct SceneStream {
    shown: Scene,
}

impl SceneStream {
    /// The stream's first line.
    pub(crate) const HEADER: &str = r#"{"format":"tertulia-scene","version":1}"#;

    /// The line that leads to `scene` at `now` microseconds, unless nothing has changed.
    pub(crate) fn line(&mut self, scene: Scene, now: u64) -> Option<Value> {
        let changes = scene.changes_since(&std::mem::replace(&mut self.shown, scene.clone()));
        let mut changes: Vec<Value> = changes.iter().map(|change| json!(change)).collect();
        // Not `skip_serializing_if`, which would keep a scene out of checkpoints.
        for object in changes.iter_mut().filter_map(|change| change.pointer_mut("/put/object")) {
            if let Value::Object(fields) = object {
                fields.retain(|_, value| !value.is_null());
            }
        }
        (!changes.is_empty()).then(|| json!({ "time": now as f64 / 1e6, "changes": changes }))
    }
}
