//! The command lines that hooks are shown.
#![no_main]

use codegraph_core::steer::shell;

libfuzzer_sys::fuzz_target!(|line: &str| {
    let _ = shell::understand(line);
    let _ = shell::searches_in(line);
    shell::only_looks(line);
});
