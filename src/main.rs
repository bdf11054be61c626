//! The binary. All of it is in the library, so that tests and benchmarks can reach it.

/// With the system's allocator, two fifths of a bulk upload's time goes on `malloc` and `free`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    snapjudge::cli::main()
}
