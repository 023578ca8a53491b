//! The code inside templates, in each of the three ways in which it is read.
#![no_main]

use codegraph_core::{base, graph, render, snapshot, summary, workspace};

#[path = "../../../src/frameworks/mod.rs"]
mod frameworks;

/// The frameworks name this trait, whose own file would bring every language with it.
mod lang {
    pub mod layout {
        pub trait Manifests {
            fn paths(&self) -> &[&str];
            fn read(&self, path: &str) -> Option<String>;
        }
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let last_line = text.split('\n').count();
    for path in ["page.html.erb", "page.blade.php", "page.html"] {
        for lead in frameworks::templates::leads(path, text) {
            assert!((1..=last_line).contains(&(lead.line as usize)));
        }
    }
});
