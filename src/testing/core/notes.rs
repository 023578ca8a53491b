//! Tests of `memory::note_view`.

use expect_test::expect;

use crate::graph::Context;
use crate::memory::note_view::*;
use crate::testing::{Repo, answer};

const ROUND: &str = "export function round(n) {\n  return n + 0.5;\n}\n";

/// Where a note stands after some files were written or, without a text, removed.
fn after(on: &str, changes: &[(&str, &str)]) -> String {
    let mut repo = Repo::new(&format!("//- a.ts\n{ROUND}//- twin.ts\nfunction round() {{}}\n"));
    answer(&repo, |cx| Changed::by_adding(cx, "Halves go up.", Some(on), &[]));
    for (path, text) in changes {
        match text.is_empty() {
            true => std::fs::remove_file(repo.workspace.root.join(path)).unwrap(),
            false => repo.write(path, text),
        }
    }
    repo.refresh();
    // Every command does this. Under Wine a folder's birth time changes with its entries.
    repo.workspace.repository().settle();
    Notes::those(&Context { graph: repo.graph(), workspace: &repo.workspace }, |_, _| true)
        .rows()
        .concat()
}

#[test]
fn a_note_follows_its_symbol_and_never_takes_to_an_old_namesake() {
    let rows = [
        after("a.ts:round", &[("a.ts", &format!("\n\n{}", ROUND.replace("  ", "\t")))]),
        after("a.ts:round", &[("a.ts", &ROUND.replace("0.5", "1"))]),
        after("a.ts:round", &[("a.ts", &ROUND.replace("round", "toWhole"))]),
        after("a.ts:round", &[("a.ts", ""), ("b.ts", ROUND)]),
        after("a.ts:round", &[("a.ts", "")]),
        after("a.ts", &[("a.ts", ""), ("lib/b.ts", ROUND)]),
    ];
    expect![[r#"
            Note on a.ts:round: Halves go up.
            Note on a.ts:round [its body has changed since]: Halves go up.
            Note on a.ts:toWhole: Halves go up.
            Note on b.ts:round: Halves go up.
            Note on a.ts:round [now gone]: Halves go up.
            Note on lib/b.ts: Halves go up."#]]
    .assert_eq(&rows.join("\n"));
}
