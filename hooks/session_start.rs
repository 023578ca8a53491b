use codegraph_core::clients::{hooks, host};

fn main() {
    hooks::session_start(host(env!("EXTRACTOR_VERSION")));
}
