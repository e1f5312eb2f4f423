//! The `tertulia` command.

// Terms make many small, short-lived allocations, which this allocator serves about twice as fast.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    tertulia::cli::main()
}
