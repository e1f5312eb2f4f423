//! Tests through AgentSpeak text and the command line. One binary, so that it links once.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "not part of the library"
)]

mod bar;
#[cfg(target_os = "linux")]
mod batches;
mod check;
mod conformance;
mod debugger;
mod default_plans;
mod driver;
#[cfg(unix)]
mod editor;
mod experiments;
mod explore;
#[cfg(target_os = "linux")]
mod faults;
mod formatting;
mod fuzzed;
mod goal_patterns;
#[cfg(unix)]
mod java;
mod layers;
mod library;
mod like_jason;
mod limits;
#[cfg(unix)]
mod live;
mod lowered;
mod madem;
mod manual;
mod marking;
mod models;
#[cfg(all(unix, feature = "nats"))]
mod nodes;
mod projects;
mod queries;
mod running;
#[cfg(unix)]
mod sandbox;
mod semantics;
#[cfg(target_os = "linux")]
mod signals;
mod support;
mod syntax;
mod syntax_errors;
mod teams;
mod testing;
#[cfg(feature = "tools")]
mod tools;
#[cfg(all(unix, feature = "viewer"))]
mod viewer;
mod worlds;
