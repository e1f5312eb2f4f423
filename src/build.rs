//! The build script. `include_dir!` cannot tell Cargo which files it read.

fn main() {
    println!("cargo::rerun-if-changed=agents");
    println!("cargo::rerun-if-changed=stdlib");
    println!("cargo::rerun-if-changed=src/viewer/page");
}
