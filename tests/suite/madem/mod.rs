//! Group decisions.

mod equations;
mod mathematics;
