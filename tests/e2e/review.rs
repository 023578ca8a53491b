//! `impact --since` as a review, and as a list of tests that must not read as "safe".

use std::fs;

use expect_test::expect;

use crate::sandbox::{Sandbox, write};

const SHOP: &str = r#"
//- package.json
{"name": "shop", "main": "src/label.ts"}
//- src/label.ts
export function label() {
  return 1;
}
//- src/calm.ts
export function calm() {
  return 1;
}
//- src/price.ts
export function round(n: number) {}
export function lonely() {
  return 1;
}
//- src/till.ts
import { round } from './price';
export function close() {
  round(1);
}
export function open() {
  round(2);
}
//- src/web.ts
import express from 'express';
import { open } from './till';
express().get('/open', open);
//- src/client.gen.ts
export function fetchTill() {
  return 1;
}
//- page.html
<b>{{ round(3) }}</b>
//- test/till.test.ts
import { calm } from '../src/calm';
import { label } from '../src/label';
import { close, open } from '../src/till';
test('works', () => [calm(), label(), close(), open()]);
"#;

#[test]
fn the_riskiest_change_comes_first_and_generated_code_stands_apart() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    let replace = |path: &str, old, new| {
        let path = root.join(path);
        write(&path, fs::read_to_string(&path).unwrap().replace(old, new));
    };
    for path in ["src/label.ts", "src/calm.ts", "src/price.ts", "src/client.gen.ts"] {
        replace(path, "return 1", "return 2");
    }
    replace("src/price.ts", "n: number", "n: number, step: number");
    replace("src/till.ts", "round(2)", "round(2, 5)");
    replace("package.json", "shop", "store");
    let review = sandbox.codegraph(&root, &["impact", "--since", "HEAD"]).success();
    expect![[r#"
        Changed since HEAD: 5 symbols in 4 files
        The riskiest first:
          round src/price.ts:1 [new signature, 1 use left behind]
            `function round(n: number)` is now `function round(n: number, step: number)`
            src/till.ts:3 | round(1);
          label src/label.ts:1-3 [public API]
          open src/till.ts:5-7 [serves a route]
          lonely src/price.ts:2-4 [no test reaches it]
        Possible uses of what is gone or has a new signature: 1 in 1 file
        page.html:1 [template] | <b>{{ round(3) }}</b>
        Also changed:
          src/calm.ts: calm 1-3
        Generated: src/client.gen.ts
        Changed but not indexed: package.json
    "#]]
    .assert_eq(review.split("Reaches").next().unwrap());

    let tests = sandbox.codegraph(&root, &["impact", "--since", "HEAD", "--tests"]);
    expect![[r#"
        codegraph: No test is known to run lonely.
        codegraph: Changed outside the graph, so any test may be affected: package.json
    "#]]
    .assert_eq(&tests.stderr);
    assert_eq!(tests.success(), "test/till.test.ts\n");
}

#[test]
fn a_shallow_clone_without_the_merge_base_is_named() {
    let sandbox = Sandbox::new();
    let origin = sandbox.repo("origin", SHOP);
    sandbox.git(&origin, &["branch", "topic"]);
    write(&origin.join("src/theirs.ts"), "export function theirs() {}\n");
    sandbox.commit(&origin, "meanwhile");
    let clone = [
        "clone",
        "-q",
        "--no-local",
        "--depth=1",
        "--no-single-branch",
        "-b",
        "topic",
        "origin",
        "clone",
    ];
    sandbox.git(origin.parent().unwrap(), &clone);
    let root = origin.with_file_name("clone");
    let impact = |more: &[&str]| sandbox.codegraph(&root, &[&["impact", "--since"], more].concat());
    assert!(impact(&["origin/main"]).success().contains("shallow"));
    assert!(impact(&["origin/main", "--tests"]).stderr.contains("shallow"));
    assert!(!impact(&["HEAD"]).success().contains("shallow"));
}

#[test]
fn comparing_with_a_ref_runs_no_filter_and_leaves_the_git_index_alone() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    write(&root.join(".git/info/attributes"), "*.ts filter=mark\n");
    sandbox.git(&root, &["config", "filter.mark.clean", "touch ran; cat"]);
    sandbox.git(&root, &["config", "filter.mark.required", "true"]);
    let calm = fs::File::options().append(true).open(root.join("src/calm.ts")).unwrap();
    calm.set_modified(std::time::UNIX_EPOCH).unwrap();
    let index = fs::read(root.join(".git/index")).unwrap();
    let review = sandbox.codegraph(&root, &["impact", "--since", "HEAD"]).success();
    assert!(review.starts_with("Nothing has changed"), "{review}");
    assert!(!root.join("ran").exists());
    assert_eq!(fs::read(root.join(".git/index")).unwrap(), index);
}
