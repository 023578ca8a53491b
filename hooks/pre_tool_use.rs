fn main() {
    codegraph::hooks::pre_tool_use();
}
