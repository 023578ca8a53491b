fn main() {
    codegraph::hooks::session_start();
}
