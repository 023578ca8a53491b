//! Notes and labels are the user's data: whatever happens to the repository or to a writer, they
//! stay.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use expect_test::expect;
use serde_json::Value;

use crate::hooks::SHOP;
use crate::sandbox::{CODEGRAPH, Sandbox, remove_repository, write};

fn shop() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    (sandbox, root)
}

fn json(sandbox: &Sandbox, root: &Path, args: &[&str]) -> Value {
    serde_json::from_str(&sandbox.codegraph(root, &[args, &["--json"]].concat()).stdout).unwrap()
}

/// Sorted. No record may be damaged.
fn notes(sandbox: &Sandbox, root: &Path) -> Vec<String> {
    let listed = json(sandbox, root, &["note", "list"]);
    assert_eq!(listed["problems"], Value::Null);
    let mut texts = Vec::from_iter(
        listed["notes"].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()),
    );
    texts.sort_unstable();
    texts.into_iter().map(String::from).collect()
}

fn data_dir(sandbox: &Sandbox, root: &Path) -> PathBuf {
    json(sandbox, root, &["status"])["data"].as_str().unwrap().into()
}

#[test]
fn notes_outlast_upkeep_a_rename_and_a_new_clone_and_no_stranger_gets_them() {
    let (sandbox, root) = shop();
    sandbox.codegraph(&root, &["note", "add", "kept", "--on", "roundCents"]).success();
    for command in [&["clean", "--all"][..], &["index", "--force"], &["uninstall"]] {
        sandbox.codegraph(&root, command).success();
    }
    let (renamed, clone) = (sandbox.dir.join("renamed"), sandbox.dir.join("clone"));
    fs::rename(&root, &renamed).unwrap();
    let stranger = sandbox.repo("shop", "//- a.ts\nlet a;\n");
    sandbox.codegraph(&stranger, &["note", "add", "its own"]).success();
    assert_eq!([notes(&sandbox, &renamed), notes(&sandbox, &stranger)], [["kept"], ["its own"]]);

    sandbox.git(&sandbox.dir, &["clone", "-q", "renamed", "clone"]);
    assert_eq!(notes(&sandbox, &clone), [""; 0]);
    remove_repository(&renamed);
    assert_eq!(notes(&sandbox, &clone), ["kept"]);
}

#[test]
fn first_writers_in_two_worktrees_lose_nothing() {
    let (sandbox, root) = shop();
    sandbox.git(&root, &["worktree", "add", "-q", "../tree"]);
    let (trees, texts) =
        ([root, sandbox.dir.join("tree")], Vec::from_iter((10..26).map(|n| format!("note {n}"))));
    thread::scope(|scope| {
        for (text, tree) in texts.iter().zip(trees.iter().cycle()) {
            scope.spawn(|| sandbox.codegraph(tree, &["note", "add", text]).success());
        }
    });
    trees.iter().for_each(|tree| assert_eq!(notes(&sandbox, tree), texts));
}

#[test]
fn a_writer_killed_at_any_moment_spoils_nothing() {
    let (sandbox, root) = shop();
    sandbox.codegraph(&root, &["index"]).success();
    let began = Instant::now();
    sandbox.codegraph(&root, &["note", "add", "first"]).success();
    let (whole_run, mut stored) = (began.elapsed(), vec!["first".to_owned()]);
    for step in 0..24 {
        let mut command = sandbox.command(CODEGRAPH, &root);
        let mut writer =
            command.args(["note", "add", &step.to_string()]).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(whole_run * step / 20);
        writer.kill().unwrap();
        stored.extend(writer.wait().unwrap().success().then(|| step.to_string()));
    }
    sandbox.codegraph(&root, &["note", "add", "last"]).success();
    let found = notes(&sandbox, &root);
    assert!(
        found.contains(&"last".into()) && stored.iter().all(|text| found.contains(text)),
        "{stored:?} {found:?}"
    );
}

#[test]
fn a_damaged_or_later_record_is_reported_and_kept_and_the_rest_load() {
    let (sandbox, root) = shop();
    sandbox.codegraph(&root, &["note", "add", "before"]).success();
    let (path, odd) = (
        data_dir(&sandbox, &root).join("notes.jsonl"),
        "{\"v\":2,\"idea\":1}\n{\"v\":1,\"id\":\"cut",
    );
    write(&path, fs::read_to_string(&path).unwrap() + odd);
    sandbox.codegraph(&root, &["note", "add", "after"]).success();
    let listed = sandbox.codegraph(&root, &["note", "list"]).success();
    for expected in
        ["before", "after", "notes.jsonl:2 is from a later codegraph", "notes.jsonl:3 is damaged"]
    {
        assert!(listed.contains(expected), "{listed}");
    }
    assert!(fs::read_to_string(&path).unwrap().contains(odd));
}

/// The samples are never changed: a new version of the format gets new ones.
#[test]
fn what_version_1_stored_still_opens() {
    let (sandbox, root) = shop();
    let folder = sandbox.state.join("data/repositories/sample");
    let identity = include_str!("../../fixtures/memory/repository.json");
    write(
        &folder.join("repository.json"),
        identity.replace("\"{ROOT}\"", &serde_json::json!(root).to_string()),
    );
    write(&folder.join("notes.jsonl"), include_str!("../../fixtures/memory/notes.jsonl"));
    write(&folder.join("labels.jsonl"), include_str!("../../fixtures/memory/labels.jsonl"));
    write(&root.join(".codegraph.toml"), "domains = ['billing', 'upkeep']\n");
    let listed = ["note", "label"].map(|kind| {
        let text = sandbox.codegraph(&root, &[kind, "list"]).success();
        text[..text.rfind('[').unwrap()].to_owned()
    });
    expect![[r#"
        c41d88 2026-03-03 on src/jobs: Jobs run at night.
        b07e52 2026-03-02 #money on src/money.ts:roundCents: The bank rounds halves to even.
        3f9a1c 2026-03-01: Deploy on Tuesdays only.
        Domains: billing, upkeep
        billing:
          src/money.ts:roundCents
        upkeep:
          src/jobs
        21 symbols without a label; --unclassified lists them.
    "#]]
    .assert_eq(&listed.concat());
}

#[test]
fn notes_labels_and_rules_appear_in_other_answers() {
    let (sandbox, root) = shop();
    let config =
        "domains = 'billing'\n[[rules]]\npaths = 'money.ts'\ninvariant = 'Sums are whole cents.'\n";
    write(&root.join(".codegraph.toml"), config);
    sandbox
        .codegraph(&root, &["note", "add", "Agreed with the bank.", "--on", "roundCents"])
        .success();
    sandbox.codegraph(&root, &["label", "set", "billing", "src/money.ts"]).success();
    let all = ["Agreed with the bank.", "domain billing", "Sums are whole cents."];
    for (command, expected) in [
        ("show roundCents", &all[..]),
        ("explore roundCents", &all),
        ("search banks", &all[..1]),
        ("summary", &["billing 4"]),
        ("find --domain billing", &["applyDiscount"]),
    ] {
        let text = sandbox.codegraph(&root, &Vec::from_iter(command.split(' '))).success();
        assert!(expected.iter().all(|it| text.contains(it)), "{command}: {text}");
    }
}

#[test]
fn what_is_known_of_a_denied_file_is_as_absent_as_the_file() {
    let (sandbox, root) = shop();
    write(&root.join(".codegraph.toml"), "domains = 'secrets'\nlogs = '*.log'\n");
    write(&root.join("src/vault/door.log"), "opened with juniper\n");
    sandbox.codegraph(&root, &["note", "add", "ask for juniper", "--on", "unlockSafe"]).success();
    sandbox.codegraph(&root, &["label", "set", "secrets", "unlockSafe"]).success();
    let leaks = || {
        let commands = ["note list", "label list", "logs opened", "history --json"].into_iter();
        let text =
            |command: &str| sandbox.codegraph(&root, &Vec::from_iter(command.split(' '))).stdout;
        commands.filter(|command| text(command).contains("vault")).count()
    };
    assert_eq!(leaks(), 4);
    write(
        &root.join(".claude/settings.json"),
        r#"{"permissions": {"deny": ["Read(./src/vault/**)"]}}"#,
    );
    assert_eq!(leaks(), 0);
}

#[test]
fn the_skills_name_only_commands_that_work() {
    let (sandbox, root) = shop();
    write(&root.join(".codegraph.toml"), "domains = 'billing'\n");
    let skills = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/install/skills")).unwrap();
    let texts = Vec::from_iter(
        skills.map(|it| fs::read_to_string(it.unwrap().path().join("SKILL.md")).unwrap()),
    );
    let commands = Vec::from_iter(
        texts.iter().flat_map(|it| it.split('`')).filter_map(|it| it.strip_prefix("codegraph ")),
    );
    assert!(commands.len() > 10, "{commands:?}");
    let filled_in = |word| match word {
        "SYMBOL" | "TARGET…" => "roundCents",
        "DOMAIN" => "billing",
        "KIND" => "dead",
        word => word,
    };
    for command in commands {
        let outcome =
            sandbox.codegraph(&root, &Vec::from_iter(command.split_whitespace().map(filled_in)));
        assert!(matches!(outcome.code, Some(0 | 1)), "{command}: {outcome:?}");
    }
}

#[test]
fn check_fails_on_a_violation_and_on_a_misspelt_rule() {
    let (sandbox, root) = shop();
    for (rule, code, expected) in [
        ("forbid_imports = 'vault'", 0, "0 violations"),
        ("forbid_imports = 'tax.ts'", 1, "src/checkout.ts:6: imports src/tax.ts"),
        ("forbid_import = 'tax.ts'", 1, ".codegraph.toml:2: unknown option `forbid_import`"),
    ] {
        write(&root.join(".codegraph.toml"), format!("[[rules]]\n{rule}\n"));
        let outcome = sandbox.codegraph(&root, &["check"]);
        assert!(outcome.code == Some(code) && outcome.stdout.contains(expected), "{outcome:?}");
    }
}
