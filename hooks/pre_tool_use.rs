use codegraph_core::clients::{hooks, host};

fn main() {
    hooks::pre_tool_use(host(env!("EXTRACTOR_VERSION")));
}
