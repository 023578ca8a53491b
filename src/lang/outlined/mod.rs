//! The light tier: languages of which only the symbols are known, and where every use is a possible
//! one. Each is an entry here, a query file beside this one, and a fixture.

#[cfg(feature = "objc")]
mod objc;

use super::treesitter::Grammar;
use super::{Family, Language};

macro_rules! reader {
    () => {
        Grammar::outline
    };
    ($read:path) => {
        $read
    };
}

macro_rules! outlined {
    ($($name:literal: $grammar:expr, [$first:literal $(, $extension:literal)*], $keywords:literal,
       $tests:expr $(, $read:path)?;)+) => {
        pub const LANGUAGES: &[&Language] = &[$(
            #[cfg(feature = $name)]
            {
                static GRAMMAR: Grammar =
                    Grammar::new(|| $grammar.into(), include_str!(concat!($name, ".scm")));
                static FAMILY: Family = Family {
                    name: $name,
                    is_outlined: true,
                    prelude: (concat!("prelude.", $first), ""),
                    ..Family::PLAIN
                };
                static LANGUAGE: Language = Language {
                    name: $name,
                    extensions: &[$first $(, $extension)*],
                    family: &FAMILY,
                    definition_keywords: $keywords,
                    test_names: &$tests,
                    config_names: &[],
                    read: |_, source| reader!($($read)?)(&GRAMMAR, source),
                };
                &LANGUAGE
            },
        )+];
    };
}

// The name, which is also that of the cargo feature and of the query file; the grammar; the
// extensions; the words that open a definition; the names of test files; and for a grammar that
// needs help, how to read with it.
outlined! {
    "shell": tree_sitter_bash::LANGUAGE, ["sh", "bash"], "function", ["*_test", "test_*"];
    "lua": tree_sitter_lua::LANGUAGE, ["lua"], "function", ["*_spec", "*_test"];
    "elixir": tree_sitter_elixir::LANGUAGE, ["ex", "exs"], "def defp defmodule", ["*_test"];
    "zig": tree_sitter_zig::LANGUAGE, ["zig"], "fn const var", ["*_test"];
    "objc": tree_sitter_objc::LANGUAGE, ["m"], "interface implementation protocol", ["*Tests"],
        objc::read;
    "r": tree_sitter_r::LANGUAGE, ["R", "r"], "function", ["test-*"];
    "haskell": tree_sitter_haskell::LANGUAGE, ["hs"], "data newtype type class", ["*Spec"];
    "ocaml": tree_sitter_ocaml::LANGUAGE_OCAML, ["ml", "mli"], "let type module val", ["test_*"];
    "solidity": tree_sitter_solidity::LANGUAGE, ["sol"], "function contract struct", ["*.t"];
    "terraform": tree_sitter_hcl::LANGUAGE, ["tf"], "resource variable module output", [];
    "graphql": tree_sitter_graphql::LANGUAGE, ["graphql", "gql"], "type input enum fragment", [];
}
