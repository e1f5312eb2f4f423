//! A floor plan in metres: positions, rooms, walls, paths and walks.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::term::Symbol;

/// A position on the floor. On a plan, `x` runs to the right and `y` down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub struct Point {
    /// Metres to the right.
    pub x: f64,
    /// Metres down.
    pub y: f64,
}

impl Point {
    /// The position with these coordinates.
    pub const fn new(x: f64, y: f64) -> Point {
        Point { x, y }
    }

    /// The length of the straight line to `other`.
    pub fn distance(self, other: Point) -> f64 {
        libm::hypot(other.x - self.x, other.y - self.y)
    }

    /// The point `metres` along the line to `target`; away from it if they are negative.
    #[must_use]
    pub fn towards(self, target: Point, metres: f64) -> Point {
        let length = self.distance(target);
        let part = if length > 0.0 { metres / length } else { 0.0 };
        Point::new(self.x + (target.x - self.x) * part, self.y + (target.y - self.y) * part)
    }
}

impl From<[f64; 2]> for Point {
    fn from([x, y]: [f64; 2]) -> Point {
        Point { x, y }
    }
}

impl From<Point> for [f64; 2] {
    fn from(point: Point) -> [f64; 2] {
        [point.x, point.y]
    }
}

/// A named rectangle of floor. It has no walls but those that are added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Room {
    pub name: Symbol,
    /// The corner with the least coordinates.
    pub from: Point,
    pub to: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wall {
    pub from: Point,
    pub to: Point,
}

impl Wall {
    /// Touching counts, so that nothing slips through the joint of two walls.
    fn blocks(self, from: Point, to: Point) -> bool {
        let side =
            |a: Point, b: Point, c: Point| (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
        let overlap = |a: f64, b: f64, c: f64, d: f64| a.min(b) <= c.max(d) && c.min(d) <= a.max(b);
        side(self.from, self.to, from) * side(self.from, self.to, to) <= 0.0
            && side(from, to, self.from) * side(from, to, self.to) <= 0.0
            && overlap(from.x, to.x, self.from.x, self.to.x)
            && overlap(from.y, to.y, self.from.y, self.to.y)
    }

    /// The waypoints for walking around the wall's ends.
    fn corners(self) -> impl Iterator<Item = Point> {
        [(self.from, self.to), (self.to, self.from)].into_iter().flat_map(|(end, other)| {
            let beyond = end.towards(other, -CLEARANCE);
            let (dx, dy) = (beyond.x - end.x, beyond.y - end.y);
            [Point::new(beyond.x - dy, beyond.y + dx), Point::new(beyond.x + dy, beyond.y - dx)]
        })
    }
}

/// How far, in metres, a path keeps from the end of a wall. A door must be wider.
const CLEARANCE: f64 = 0.3;

/// Rooms and walls. A door is a gap between walls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Space {
    pub(crate) rooms: im::Vector<Room>,
    pub(crate) walls: im::Vector<Wall>,
}

impl Space {
    /// Adds the room between two opposite corners.
    pub fn add_room(&mut self, name: impl Into<Symbol>, corner: Point, opposite: Point) {
        let from = Point::new(corner.x.min(opposite.x), corner.y.min(opposite.y));
        let to = Point::new(corner.x.max(opposite.x), corner.y.max(opposite.y));
        self.rooms.push_back(Room { name: name.into(), from, to });
    }

    /// Adds a straight wall.
    pub fn add_wall(&mut self, from: Point, to: Point) {
        self.walls.push_back(Wall { from, to });
    }

    /// The first room that holds the point, its edges included.
    pub fn room_at(&self, point: Point) -> Option<Symbol> {
        let holds = |Room { from, to, .. }: &&Room| {
            (from.x..=to.x).contains(&point.x) && (from.y..=to.y).contains(&point.y)
        };
        self.rooms.iter().find(holds).map(|room| room.name)
    }

    /// Whether no wall stands between the points.
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        !self.walls.iter().any(|wall| wall.blocks(from, to))
    }

    /// Whether sight or sound with a range of `range` metres arrives. Walls block it.
    pub fn reaches(&self, from: Point, to: Point, range: f64) -> bool {
        from.distance(to) <= range && self.is_clear(from, to)
    }

    /// The shortest way round the walls, with both of its ends, if there is one.
    pub fn path(&self, from: Point, to: Point) -> Option<Vec<Point>> {
        if self.is_clear(from, to) {
            return Some(vec![from, to]);
        }
        // Dijkstra's algorithm from the far end, so that the links lead forwards.
        let corners = self.walls.iter().flat_map(|wall| wall.corners());
        let points: Vec<Point> = [from, to].into_iter().chain(corners).collect();
        let mut best = vec![(f64::INFINITY, None); points.len()];
        best[1].0 = 0.0;
        let mut open: Vec<usize> = (0..points.len()).collect();
        loop {
            let nearest = open.iter().copied().min_by(|a, b| best[*a].0.total_cmp(&best[*b].0));
            let nearest = nearest.filter(|nearest| best[*nearest].0.is_finite())?;
            if nearest == 0 {
                let way = std::iter::successors(Some(0), |at| best[*at].1);
                return Some(way.map(|at| points[at]).collect());
            }
            open.retain(|other| *other != nearest);
            for &other in &open {
                let length = best[nearest].0 + points[nearest].distance(points[other]);
                if length < best[other].0 && self.is_clear(points[nearest], points[other]) {
                    best[other] = (length, Some(nearest));
                }
            }
        }
    }
}

/// The length of a path in metres.
pub fn length(path: &[Point]) -> f64 {
    path.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// A move along a path at constant speed. It needs no updates on the way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    pub(crate) path: Vec<Point>,
    /// In seconds, as the scene stream has it.
    pub(crate) start: f64,
    pub(crate) end: f64,
}

impl Motion {
    /// A move that begins at `start` on the run's clock.
    pub fn new(path: Vec<Point>, start: Duration, duration: Duration) -> Motion {
        let end = start.saturating_add(duration).as_secs_f64();
        Motion { path, start: start.as_secs_f64(), end }
    }

    /// Where the move ends.
    pub fn destination(&self) -> Point {
        self.path.last().copied().unwrap_or_default()
    }

    /// Where the mover is at a time on the run's clock.
    pub fn position(&self, now: Duration) -> Point {
        let now = now.as_secs_f64();
        if now < self.end {
            let part = ((now - self.start) / (self.end - self.start)).max(0.0);
            let mut left = length(&self.path) * part;
            for leg in self.path.windows(2) {
                let metres = leg[0].distance(leg[1]);
                if left <= metres {
                    return leg[0].towards(leg[1], left);
                }
                left -= metres;
            }
        }
        self.destination()
    }
}
