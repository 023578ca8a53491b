//! What all queries share: exit codes, budgets, JSON and pipes. And the impact of a branch, which
//! needs git.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use expect_test::expect;
use serde_json::Value;

use crate::sandbox::{CODEGRAPH, Sandbox, remove_repository, run, write};

const SHOP: &str = "
//- src/price.ts
export function round(n: number) {
  const cents = n * 100;
  return cents;
}
export function tax() {}
//- src/till.ts
import { round } from './price';
export function close() {
  round(1);
}
//- src/label.ts
import { tax } from './price';
export function print() {
  tax();
}
//- src/setup.ts
console.log('ready');
//- test/closing.test.ts
import { close } from '../src/till';
test('closes', () => close());
//- test/printing.test.ts
import { print } from '../src/label';
import '../src/setup';
test('prints', () => print());
";

const QUERIES: &[&str] = &[
    "summary",
    "files",
    "outline src/price.ts",
    "deps src/price.ts",
    "cycles",
    "find round",
    "show round",
    "refs round",
    "callers round --depth 2",
    "callees close",
    "impact round",
    "impact --since main",
    "explore round",
    "search cents",
    "history round",
    "insights",
    "check",
    "bench",
];

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn shop() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    (sandbox, root)
}

fn crowd() -> (Sandbox, PathBuf) {
    let (sandbox, root) = shop();
    let callers: String =
        (0..3000).map(|n| format!("export function caller{n}() {{ round({n}); }}\n")).collect();
    write(&root.join("src/crowd.ts"), format!("import {{ round }} from './price';\n{callers}"));
    (sandbox, root)
}

#[test]
fn every_query_names_its_commit_in_text_and_in_json() {
    let (sandbox, root) = shop();
    let commit = sandbox.git(&root, &["rev-parse", "HEAD"]);
    for query in QUERIES {
        let text = sandbox.codegraph(&root.join("test"), &words(query)).success();
        assert!(text.lines().last().unwrap().contains(&commit[..9]), "{query}: {text}");
        let json = sandbox.codegraph(&root, &words(&format!("{query} --json"))).success();
        assert_eq!(
            serde_json::from_str::<Value>(&json).unwrap()["commit"],
            commit.trim(),
            "{query}"
        );
    }
}

#[test]
fn nothing_found_exits_1_and_an_error_exits_2_with_its_cause() {
    let (sandbox, root) = shop();
    for (command, code, cause) in [
        ("find zebra", 1, "No symbol `zebra`"),
        ("show rounds", 1, "src/price.ts:round"),
        ("outline nope.ts", 1, "No file `nope.ts`"),
        ("callers close --depth 0", 2, "depth"),
        ("export --format dot --out here", 2, "--format neo4j"),
        ("export --format neo4j --out src/price.ts", 2, "cannot write"),
        ("find --kind clas", 2, "class"),
        ("impact --since no-such-ref", 2, "no-such-ref"),
        ("impact --since=--output=planted", 2, "--output=planted"),
    ] {
        let outcome = sandbox.codegraph(&root, &words(command));
        assert!(
            outcome.code == Some(code) && (outcome.stdout + &outcome.stderr).contains(cause),
            "{command}"
        );
    }
    remove_repository(&root.join(".git"));
    assert!(
        sandbox
            .codegraph(&root, &words("impact --since main"))
            .stderr
            .contains("not in a git repository")
    );
}

#[test]
fn only_an_agent_is_told_to_fall_back() {
    let (sandbox, root) = shop();
    for command in ["find zebra", "impact --since nope", "callers"] {
        let agent =
            run(sandbox.command(CODEGRAPH, &root).env("CLAUDECODE", "1").args(words(command)), "");
        let person = sandbox.codegraph(&root, &words(command));
        assert!(
            (agent.stdout + &agent.stderr).ends_with("built-in read and search tools instead.\n"),
            "{command}"
        );
        assert!(!(person.stdout + &person.stderr).contains("built-in"), "{command}");
    }
}

#[test]
fn a_budget_holds_and_says_how_to_get_the_rest() {
    let (sandbox, root) = crowd();
    for query in [
        "callers round",
        "refs round",
        "impact round",
        "find caller",
        "outline crowd.ts",
        "show crowd.ts",
    ] {
        let ask =
            |flags: &str| sandbox.codegraph(&root, &words(&format!("{query} {flags}"))).success();
        let (short, json, whole) =
            (ask("--budget 300"), ask("--budget 300 --json"), ask("--budget 0"));
        assert!(short.len() <= 1200 && short.contains("--budget 0 gives all"), "{query}: {short}");
        assert!(
            json.len() <= 1201 && serde_json::from_str::<Value>(&json).unwrap()["cut"].is_u64(),
            "{query}: {json}"
        );
        assert!(whole.contains("caller2999") && !whole.contains("--budget"), "{query}");
    }
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let (sandbox, root) = crowd();
    let mut export = sandbox.command(CODEGRAPH, &root);
    let mut export =
        export.arg("export").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(export.stdout.take());
    let output = export.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn the_same_code_exports_the_same_bytes_wherever_it_lies() {
    let (sandbox, root) = shop();
    let export = |root| sandbox.codegraph(root, &["export"]).success();
    let (first, copy) = (export(&root), sandbox.repo("elsewhere/copy", SHOP));
    assert!(first.contains(r#""type":"call""#) && first == export(&copy));
}

#[test]
fn each_kind_of_change_selects_its_own_tests() {
    for (path, old, new, expected) in [
        ("src/price.ts", "n * 100", "n * 10", "test/closing.test.ts\n"),
        ("src/price.ts", "  const cents = n * 100;\n", "", "test/closing.test.ts\n"),
        ("src/price.ts", "export function tax() {}\n", "", "test/printing.test.ts\n"),
        ("src/price.ts", "\n", "\r\n", ""),
        ("src/price.ts", "export function tax", "// Not yet.\n\nexport function tax", ""),
        ("src/label.ts", "{ tax }", "{ round as tax }", "test/printing.test.ts\n"),
        ("src/setup.ts", "ready", "set", "test/printing.test.ts\n"),
        ("test/closing.test.ts", "closes", "shuts", "test/closing.test.ts\n"),
    ] {
        let (sandbox, root) = shop();
        write(&root.join(path), fs::read_to_string(root.join(path)).unwrap().replace(old, new));
        let tests = sandbox.codegraph(&root, &words("impact --since main --tests")).success();
        assert_eq!(tests, expected, "{path}: {old:?} to {new:?}");
    }
}

#[test]
fn a_branch_answers_for_its_own_changes_and_for_what_it_removed() {
    let (sandbox, root) = shop();
    sandbox.git(&root, &["branch", "topic"]);
    write(&root.join("src/later.ts"), "export function onMain() {}\n");
    sandbox.commit(&root, "meanwhile");
    sandbox.git(&root, &["checkout", "-q", "topic"]);
    fs::remove_file(root.join("src/till.ts")).unwrap();
    sandbox.commit(&root, "drop the till");
    write(
        &root.join("src/new.ts"),
        "import { tax } from './price';\nexport const fresh = () => tax();\n",
    );
    write(&root.join("data.csv"), "");
    let impact = |command| {
        let text = sandbox.codegraph(&root, &words(command)).success();
        text[..text.rfind('[').unwrap()].to_owned()
    };
    expect![[r#"
        Changed since main: 1 symbol in 1 file
        Removed:
          src/till.ts: close
        Still using a removed name: 2 uses in 1 file
        test/closing.test.ts:1 | import { close } from '../src/till';
          :2 | test('closes', () => close());
        The riskiest first:
          fresh src/new.ts:2 [no test reaches it]
        Changed but not indexed: data.csv
        Reaches 0 symbols in 0 files, 1 test file, 0 routes
        Public API: not among what remains
        Tests:
          test/closing.test.ts ("closes")
        Not counted: 0 unresolved calls of the changed names; 0 files skipped.
        Impact of tax (function, src/price.ts:5) on files changed since main
        Reaches 1 symbol in 1 file, 0 test files, 0 routes
        Public API: no
        Direct: 1 use in 1 file
        src/new.ts:2 fresh | export const fresh = () => tax();
        Possible uses: none
    "#]]
    .assert_eq(&(impact("impact --since main") + &impact("impact tax --since main")));
}

#[test]
fn a_removed_method_is_not_taken_for_a_built_in_of_its_name() {
    let sandbox = Sandbox::new();
    let user = "import { Bag } from './bag';\nnew Bag().get();\nnew Map().get(1);\n";
    let root = sandbox.repo(
        "shop",
        &format!("//- bag.ts\nexport class Bag {{\n  get() {{}}\n}}\n//- user.ts\n{user}"),
    );
    write(&root.join("bag.ts"), "export class Bag {\n}\n");
    let impact = sandbox.codegraph(&root, &words("impact --since HEAD")).success();
    assert!(impact.contains("Still using a removed name: 1 use in 1 file\nuser.ts:2 "), "{impact}");
}
