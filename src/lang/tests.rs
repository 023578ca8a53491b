use super::*;

fn names(path: &str, source: &str) -> (Vec<String>, String) {
    let facts = with_stack(STACK_BYTES, || Language::of(path).unwrap().extract(path, source))
        .unwrap()
        .unwrap();
    (facts.symbols.into_iter().map(|symbol| symbol.name).collect(), facts.fault)
}

#[test]
fn no_two_languages_share_an_extension() {
    for language in LANGUAGES {
        for extension in language.extensions {
            assert_eq!(Language::of(&format!("a.{extension}")).unwrap().name, language.name);
        }
    }
}

#[test]
fn every_query_compiles_and_every_prelude_parses() {
    for language in LANGUAGES {
        assert_eq!(language.family.prelude().fault, "", "the prelude of {}", language.name);
        let source = if language.name == "php" { "<?php" } else { "" };
        for extension in language.extensions {
            assert_eq!(
                names(&format!("a.{extension}"), source),
                (vec![], String::new()),
                "{extension}"
            );
        }
    }
}

#[test]
fn a_text_that_is_parsed_in_pieces_reads_as_a_whole() {
    let padding = "    pass\n".repeat(300);
    let plain = format!("def a():\n{padding}\n\n@b\ndef c():\n{padding}\n\nclass D: ...\n");
    let quoting = format!("{plain}e = '''\n{padding}\n\ndef quoted(): ...\n'''\n");
    assert_eq!(names("a.py", &plain), (["a", "c", "D"].map(String::from).into(), String::new()));
    assert_eq!(
        names("a.py", &quoting),
        (["a", "c", "D", "e"].map(String::from).into(), String::new())
    );
}

#[test]
fn a_syntax_error_keeps_what_parsed() {
    for (path, source) in [
        ("a.ts", "function kept() {}\nfunction cut( {"),
        ("a.py", "def kept():\n    pass\ndef cut(:\n"),
        ("a.go", "package a\nfunc kept() {}\nfunc cut( {"),
        ("a.rs", "fn kept() {}\nfn cut( {"),
        ("a.c", "void kept(void) {}\nvoid cut( {"),
    ] {
        let (names, fault) = names(path, source);
        assert!(
            names.contains(&"kept".into()) && fault.starts_with("syntax error on line"),
            "{path}: {fault}"
        );
    }
}

#[test]
fn a_merge_conflict_is_read_as_our_side() {
    let source = "<<<<<<< HEAD\ndef ours(): ...\n=======\ndef theirs(): ...\n>>>>>>> topic\ndef \
                  after(): ...\n";
    let (names, fault) = names("a.py", source);
    assert_eq!(names, ["ours", "after"]);
    assert!(fault.starts_with("merge conflict"));
}

#[test]
fn deep_nesting_is_reported_and_never_overflows() {
    let nested =
        |open: &str, close: &str| format!("x = {}1{};", open.repeat(50_000), close.repeat(50_000));
    for path in ["a.ts", "a.py", "a.rb", "a.c", "a.java"] {
        let source = nested("f(", ")");
        let facts =
            with_stack(STACK_BYTES, || Language::of(path).unwrap().extract(path, &source)).unwrap();
        let reason = facts.map_or_else(|reason| reason, |facts| facts.fault);
        assert!(reason.contains("deep") || reason.contains("syntax error"), "{path}: {reason}");
    }
}

/// Agents leave files cut off anywhere, and no dialect may trip over the odd trees that this gives.
#[test]
fn no_damaged_fixture_makes_an_extractor_fail() {
    let mut random = fastrand::Rng::with_seed(5);
    for language in crate::testing::parsed_languages() {
        for (path, text) in
            crate::testing::fixture_files(&crate::testing::language_fixture(language.name))
        {
            let Some(language) = Language::of(path) else { continue };
            for _ in 0..20 {
                let from = random.usize(..text.len());
                let length = random.usize(..40);
                let damaged =
                    [&text[..from], text.get(from + length..).unwrap_or_default()].concat();
                assert!(language.extract(path, &damaged).is_ok(), "{path}:\n{damaged}");
            }
        }
    }
}
