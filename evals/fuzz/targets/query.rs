//! A query file, and after a NUL the Go source whose every node it is asked about.
#![no_main]

use std::sync::LazyLock;

use codegraph_core::base;
use tree_sitter::Language;

#[path = "../../../src/lang/treesitter"]
mod treesitter {
    pub mod query;
    pub mod roles;
    pub mod tree;
}

use treesitter::query::Query;
use treesitter::tree::{Tree, Vocabulary};

static GO: LazyLock<Language> = LazyLock::new(|| tree_sitter_go::LANGUAGE.into());
static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::of(&GO));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (query, source) = text.split_once('\0').unwrap_or((text, ""));
    let Ok(query) = Query::new(&GO, query) else { return };
    let Ok(tree) = Tree::parse(&GO, &VOCABULARY, source, &[]) else { return };
    for node in tree.root().descendants() {
        query.classify(node);
    }
});
