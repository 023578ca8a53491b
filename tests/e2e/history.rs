//! `history`, which needs git.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{Sandbox, remove_repository, write};

const PRICE: &str = "export function round(n) {\n  return n;\n}\n\n\n\nexport function tax(n) {\n  return n * \
     2;\n}\n";

fn edit(path: &Path, old: &str, new: &str) {
    write(path, fs::read_to_string(path).unwrap().replace(old, new));
}

fn shop() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", &format!("//- src/price.ts\n{PRICE}//- src/rates.md\n2\n"));
    for (subject, old, new) in
        [("halves", "n;", "n + 0.5;"), ("raise", "2", "3"), ("raise again", "3", "4")]
    {
        ["src/price.ts", "src/rates.md"].iter().for_each(|path| edit(&root.join(path), old, new));
        sandbox.commit(&root, subject);
    }
    (sandbox, root)
}

fn subjects(sandbox: &Sandbox, root: &Path, arguments: &str) -> String {
    let arguments = Vec::from_iter(["history", "--json"].into_iter().chain(arguments.split(' ')));
    let history: Value =
        serde_json::from_str(&sandbox.codegraph(root, &arguments).success()).unwrap();
    Vec::from_iter(
        history["commits"].as_array().unwrap().iter().map(|it| it["subject"].as_str().unwrap()),
    )
    .join(", ")
}

#[test]
fn a_symbol_has_its_own_commits_through_a_rename_and_under_edits_that_shift_it() {
    let (sandbox, root) = shop();
    sandbox.git(&root, &["mv", "src/price.ts", "src/money.ts"]);
    sandbox.commit(&root, "rename");
    edit(&root.join("src/money.ts"), "export function round", "\n\n\n\n\n\nexport function round");
    assert_eq!(subjects(&sandbox, &root, "round"), "halves, start");
    assert_eq!(subjects(&sandbox, &root.join("src"), "tax --since HEAD~2"), "raise again");
    assert_eq!(
        subjects(&sandbox, &root, "src/money.ts"),
        "rename, raise again, raise, halves, start"
    );
    let shown = sandbox.codegraph(&root, &["show", "round", "--history"]).success();
    assert!(shown.contains("Last change: ") && shown.contains("test: halves"), "{shown}");
}

#[test]
fn a_folder_has_its_changed_symbols_and_the_files_that_change_together() {
    let (sandbox, root) = shop();
    let text = sandbox.codegraph(&root, &["history", "src", "--since", "HEAD~2"]).success();
    assert!(text.contains("src/price.ts: tax 7-9") && !text.contains("round"), "{text}");
    assert!(text.contains("2 of 2 src/price.ts and src/rates.md"), "{text}");
}

#[test]
fn a_ref_is_never_taken_for_an_option_and_git_is_needed() {
    let (sandbox, root) = shop();
    let outcome = sandbox.codegraph(&root, &["history", "--since=--output=planted"]);
    assert!(outcome.code == Some(2) && !root.join("planted").exists(), "{outcome:?}");
    remove_repository(&root.join(".git"));
    assert!(sandbox.codegraph(&root, &["history"]).stderr.contains("not in a git repository"));
}

#[test]
fn a_submodule_has_its_own_history() {
    let (sandbox, root) = shop();
    let inner = sandbox.repo("shop/lib", "//- pay.ts\nexport function pay() { return 1; }\n");
    edit(&inner.join("pay.ts"), "1", "2");
    sandbox.commit(&inner, "pay more");
    sandbox.commit(&root, "add the submodule");
    for target in ["pay", "lib/pay.ts", "lib"] {
        assert_eq!(subjects(&sandbox, &root, target), "pay more, start", "{target}");
    }
}

#[test]
fn a_folder_that_git_refuses_is_an_error_and_no_empty_history() {
    let (sandbox, root) = shop();
    for arguments in ["history", "history src/price.ts:2", "impact --since HEAD"] {
        let mut command = sandbox.command(crate::sandbox::CODEGRAPH, &root);
        command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").env("GIT_CONFIG_NOSYSTEM", "1");
        let outcome = crate::sandbox::run(command.args(arguments.split(' ')), "");
        assert!(outcome.stderr.contains("dubious ownership"), "{arguments}: {outcome:?}");
    }
}
