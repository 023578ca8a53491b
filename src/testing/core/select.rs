//! Tests of `graph::select`.

use expect_test::expect;

use crate::graph::Context;
use crate::graph::select::*;
use crate::render::cite::selector;
use crate::testing::{Repo, answer};

const FILES: &str = "
//- src/a.ts
export function save() {}
export class Store {
  save() {}
  load() {}
}
export class Cache extends Store {}
export function open() {}
//- src/b.ts
export function open() {}
export { save as keep } from './a';
//- test/a.test.ts
function save() {}
";

#[test]
fn every_form_of_selector_reaches_its_symbol() {
    let repo = Repo::new(FILES);
    let cx = Context { graph: repo.graph(), workspace: &repo.workspace };
    for (arguments, expected) in [
        ("save save() a.ts:save src/a.ts:1 b.ts:keep a.save", "src/a.ts:1"),
        (
            "Store.save Store::save Store#save Cache.save ./src/a.ts:Store.save a.ts:3:9",
            "src/a.ts:3",
        ),
        ("Store a.ts:5 a.ts:2-5", "src/a.ts:2"),
        ("b.ts:open", "src/b.ts:1"),
        ("a.test.ts:save", "test/a.test.ts:1"),
    ] {
        for argument in arguments.split(' ') {
            let found = symbol(&cx, argument).unwrap_or_else(|miss| panic!("{miss}")).first;
            assert_eq!(format!("{}:{}", found.file().path(), found.line()), expected, "{argument}");
        }
    }
    for wanted in cx.graph.symbols() {
        assert!(symbol(&cx, &selector(cx.graph, wanted)).unwrap().first == wanted);
    }
}

#[test]
fn a_miss_offers_arguments_to_paste() {
    let repo = Repo::new(FILES);
    let miss = |argument| answer(&repo, |cx| Ok(symbol(cx, argument).err().unwrap()));
    expect![[r#"
            `open` could be 2 symbols; pass one of these:
              src/a.ts:open  function at 7, 0 uses
              src/b.ts:open  function at 1, 0 uses
            No symbol `laod` in the index. Did you mean:
              src/a.ts:Store.load  method at 4, 0 uses
            No symbol `zebra` in the index.
            No file `src/bb.ts` in the index. Did you mean:
              src/b.ts  2 lines
            No symbol is at src/b.ts:40. Did you mean:
              src/b.ts:open  function at 1, 0 uses
            `src` is a folder; `codegraph files src` lists it.
        "#]]
    .assert_eq(
        &["open", "laod", "zebra", "src/bb.ts:open", "b.ts:40", "src:open"].map(miss).concat(),
    );
}
