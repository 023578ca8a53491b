fn main() {
    codegraph::hooks::user_prompt();
}
