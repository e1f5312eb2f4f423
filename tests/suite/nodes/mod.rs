//! Societies on several nodes. `.ci/nats` runs the tests that need `nats-server`.

mod clients;
mod faults;
mod harness;
mod society;
mod starting;
