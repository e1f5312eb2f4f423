//! The playground in a checkpoint. These types are frozen: see
//! [`Named`](crate::environment::stored::Named).

use super::elements;
use crate::Symbol;
use crate::environment::stored::{Elements, Motion, Stored, stored};

stored! {
    struct Playground for super::Playground {
        elements: Elements<Conduct, Thing, Wish, News>,
        seed: u64,
        friend: String,
        pushes: u32,
        falls: u32,
    }
    enum Conduct for elements::Conduct { OwnWill, Yield, Resist, Facilitate }
    enum Thing for elements::Thing { Child(child: Child), Story(act: usize) }
    struct Child for elements::Child { motion: Motion, strength: f64, present: bool, down: bool }
    enum Wish for elements::Wish {
        Approach(child: Symbol),
        Avoid(child: Symbol),
        Enter,
        Leave,
        GetUp,
        StandFirm,
        Push,
        NextAct,
    }
    enum News for elements::News {
        Entered,
        Left,
        GotUp,
        StoodFirm,
        Pushed { by: Vec<Symbol>, metres: f64, fell: bool },
        Act(act: usize),
    }
}

#[test]
fn the_schema_is_unchanged() {
    use crate::environment::stored::schema::assert_schema;
    assert_schema!("playground", Playground, Conduct, Thing, Wish, News);
}
