use codegraph_core::clients::{hooks, host};

fn main() {
    hooks::user_prompt(host(env!("EXTRACTOR_VERSION")));
}
