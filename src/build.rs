//! The build script. `include_dir!` cannot tell Cargo which files it read.

#![allow(clippy::disallowed_macros, reason = "Cargo reads what a build script prints")]

fn main() {
    println!("cargo::rerun-if-changed=agents");
    println!("cargo::rerun-if-changed=stdlib");
    println!("cargo::rerun-if-changed=src/java/bridge");
    println!("cargo::rerun-if-changed=src/viewer/page");
}
