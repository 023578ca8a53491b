//! Each language's fixture in `fixtures/languages/`: its marked lines, and beside it all that is
//! known of its files.

use std::fmt::Write;

use expect_test::expect_file;

use super::check;
use crate::base::model::ImportFlags;
use crate::snapshot::{File, Graph};
use crate::testing::{fixture_path, marked_language_fixture, parsed_languages};

#[test]
fn every_language_keeps_to_its_fixture() {
    let holds = |name: &str| {
        let repo = check(&marked_language_fixture(name));
        assert!(
            repo.graph().files().any(|file| file.language().name == name),
            "{name} has no file"
        );
        let described: String =
            repo.graph().files().map(|file| describe(repo.graph(), file)).collect();
        expect_file![fixture_path(&format!("languages/{name}.expected"))].assert_eq(&described);
    };
    let names = parsed_languages().map(|language| language.name);
    let failed: Vec<&str> =
        names.filter(|name| std::panic::catch_unwind(|| holds(name)).is_err()).collect();
    assert_eq!(failed, [""; 0]);
}

#[cfg(feature = "lua")]
#[test]
fn a_use_in_the_light_tier_is_possible_and_the_answer_names_the_tier() {
    use crate::commands::relations::callers::Callers;
    use crate::testing::{Repo, answer, language_fixture};

    let repo = Repo::new(&language_fixture("lua"));
    let text = answer(&repo, |cx| Callers::of(cx, "round", 1));
    for wanted in ["No confirmed callers", "lua is in the light tier", "[matched by name]"] {
        assert!(text.contains(wanted), "{text}");
    }
}

fn describe<'a>(graph: Graph<'a>, file: File<'a>) -> String {
    let remark = |text: &str| if text.is_empty() { String::new() } else { format!("  // {text}") };
    let is_entry = file.has_main() || graph.entries().any(|entry| entry.file == file);
    let entry = if is_entry { ", entry point" } else { "" };
    let mut out = format!(
        "{} ({}{entry}){}\n",
        file.path(),
        file.kind(),
        remark(file.fault().unwrap_or(file.doc()))
    );
    for import in file.imports().filter(|import| !import.flags.contains(ImportFlags::IMPLICIT)) {
        writeln!(
            out,
            "  import {} -> {}",
            import.specifier,
            import.to.map_or("outside", File::path)
        )
        .unwrap();
    }
    for symbol in file.symbols() {
        let kind = symbol.kind();
        let name = symbol.qualified_name();
        let lines = symbol.lines();
        let reach = if symbol.is_exported() { "+" } else { "-" };
        writeln!(
            out,
            "  {reach} {kind} {name} {lines}: {}{}",
            symbol.signature(),
            remark(symbol.doc())
        )
        .unwrap();
    }
    for route in file.routes() {
        let handler = route.handler.map_or("inline".into(), |handler| handler.qualified_name());
        writeln!(out, "  route {} {} -> {handler}", route.method, route.path).unwrap();
    }
    out
}
