fn main() {
    codegraph::hooks::post_tool_use();
}
