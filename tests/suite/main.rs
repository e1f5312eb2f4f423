//! Tests through AgentSpeak text and the command line. One binary, so that it links once.

mod ion;
mod madem;
mod support;
