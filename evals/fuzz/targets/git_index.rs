//! Git's index file, and the questions that the walk asks of it.
#![no_main]

use codegraph_core::workspace::git::tracked::Tracked;

libfuzzer_sys::fuzz_target!(|index: &[u8]| {
    let Some(tracked) = Tracked::parse(index) else { return };
    for path in ["", "app", "app/main.py", "z"] {
        assert!(!tracked.has_file(path) || tracked.has_folder(path));
    }
});
