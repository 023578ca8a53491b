// Indexing allocates from every core at once, which the system allocators handle poorly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    codegraph::cli_main()
}
