//! Tests through AgentSpeak text and the command line. One binary, so that it links once.

mod conformance;
mod ion;
mod madem;
mod queries;
mod running;
mod semantics;
mod support;
