use codegraph_core::clients::{hooks, host};

fn main() {
    hooks::post_tool_use(host(env!("EXTRACTOR_VERSION")));
}
