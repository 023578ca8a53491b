//! Nothing leaks and nothing is lost: every source of deny rules, secrets, notes and limits.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::sandbox::{CODEGRAPH, Sandbox, run, write};

const VAULT: &str = "//- web/vault/key.ts\nexport function vaultKey() { return 'HIDDEN'; }\n";

fn shows_key(sandbox: &Sandbox, root: &Path) -> bool {
    sandbox.codegraph(root, &["show", "vaultKey"]).stdout.contains("HIDDEN")
}

#[test]
fn every_source_of_deny_rules_hides_its_files() {
    let deny = |rule| json!({"permissions": {"deny": [rule]}});
    let sandboxed = |lists| json!({"sandbox": {"filesystem": lists}});
    for (file, settings, is_shown) in [
        ("home/.claude/remote-settings.json", deny("Read(./web/vault/**)"), false),
        // A session that was started in `web` reads this from there.
        ("shop/.claude/settings.local.json", deny("Read(./vault/key.ts)"), false),
        ("shop/.claude/settings.json", deny("Read(./vault/key.ts)"), true),
        ("shop/.claude/settings.json", sandboxed(json!({"denyRead": ["./web/vault"]})), false),
        ("shop/.claude/settings.json", sandboxed(json!({"denyRead": ["/"]})), false),
        (
            "shop/.claude/settings.json",
            sandboxed(json!({"denyRead": ["/"], "allowRead": ["."]})),
            true,
        ),
        (
            "shop/.claude/settings.json",
            sandboxed(json!({"denyRead": ["web"], "allowRead": ["."]})),
            false,
        ),
    ] {
        let sandbox = Sandbox::new();
        let root = sandbox.repo("shop", VAULT);
        write(&sandbox.dir.join(file), settings.to_string());
        assert_eq!(shows_key(&sandbox, &root), is_shown, "{file}: {settings}");
    }
}

#[test]
#[cfg(unix)]
fn a_rule_on_a_symlink_hides_what_it_leads_to() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", VAULT);
    std::os::unix::fs::symlink("web/vault", root.join("secrets")).unwrap();
    assert!(shows_key(&sandbox, &root));
    write(
        &root.join(".claude/settings.json"),
        r#"{"permissions":{"deny":["Read(./secrets/**)"]}}"#,
    );
    assert!(!shows_key(&sandbox, &root));
}

#[test]
fn the_rules_of_one_worktree_bind_the_others_that_it_asks_about() {
    let sandbox = Sandbox::new();
    let main = sandbox.repo("shop", VAULT);
    sandbox.git(&main, &["worktree", "add", "-q", "../topic"]);
    let topic = sandbox.dir.join("topic");
    for (own, other) in [(&main, "../topic"), (&topic, "../shop")] {
        let shows = || {
            sandbox.codegraph(own, &["show", "vaultKey", "--root", other]).stdout.contains("HIDDEN")
        };
        assert!(shows());
        let settings = own.join(".claude/settings.json");
        write(&settings, r#"{"permissions":{"deny":["Read(./web/vault/**)"]}}"#);
        assert!(!shows());
        fs::remove_file(settings).unwrap();
    }
}

#[test]
fn only_the_user_s_own_settings_add_a_folder_for_an_agent() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\n");
    let library = sandbox.repo("library", VAULT);
    let is_open = || {
        let mut command = sandbox.command(CODEGRAPH, &root);
        let command =
            command.env("CLAUDECODE", "1").args(["find", "vaultKey", "--root", "../library"]);
        run(command, "").code == Some(0)
    };
    let settings = json!({"permissions": {"additionalDirectories": [library]}}).to_string();
    write(&root.join(".claude/settings.json"), &settings);
    assert!(!is_open());
    write(&sandbox.home.join(".claude/settings.json"), &settings);
    assert!(is_open());
}

#[test]
fn secrets_stay_out_of_docs_and_of_clipped_log_lines() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo(
        "shop",
        "//- .codegraph.toml\nlogs = ['*.log']\n//- conf.py\n# PASSWORD = \"hunter2\"\nPASSWORD = \
         read()\n# Cents = 100 to the euro.\nCENTS = 100\n",
    );
    let export = sandbox.codegraph(&root, &["export"]).success();
    assert!(!export.contains("hunter2") && export.contains("to the euro"), "{export}");
    let line = format!("2025-03-01T10:00:00Z {} pg://me:correcthorsebattery@db", "x".repeat(55));
    write(&root.join("a.log"), line + "\n  caused by timeout\n");
    let logs = sandbox.codegraph(&root, &["logs", "timeout"]).success();
    assert!(logs.contains("[masked]") && !logs.contains("correct"), "{logs}");
}

#[test]
#[cfg(unix)]
fn control_characters_in_a_file_name_or_a_config_forge_no_line() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\n//- .codegraph.toml\n\"x\\u001b[2J\" = 1\n");
    write(&root.join("x\x1b[31m\nFORGED\ny.ts"), "export function payOut() {}");
    assert_eq!(sandbox.codegraph(&root, &["find", "payOut"]).code, Some(1));
    let status = sandbox.codegraph(&root, &["status"]);
    assert!(status.stdout.contains("control character"), "{status:?}");
    let said = status.stdout + &sandbox.codegraph(&root, &["files"]).stderr;
    assert!(!said.contains('\x1b') && !said.contains("\nFORGED"), "{said}");
}

#[test]
fn options_that_are_set_at_once_are_all_stored() {
    let sandbox = Sandbox::new();
    let options =
        [["mode", "strict"], ["min_lines", "5"], ["max_files", "77"], ["max_file_bytes", "9999"]];
    std::thread::scope(|scope| {
        for [key, value] in options {
            let sandbox = &sandbox;
            scope.spawn(move || {
                sandbox.codegraph(&sandbox.dir, &["config", "set", key, value]).success()
            });
        }
    });
    let stored = fs::read_to_string(sandbox.state.join("config.toml")).unwrap();
    assert_eq!(stored.matches('=').count(), options.len(), "{stored}");
}

#[test]
fn notes_come_back_to_a_new_clone_that_is_shallow_or_was_not_the_first() {
    for flags in [&["--no-local", "--depth=1"][..], &[]] {
        let sandbox = Sandbox::new();
        let origin = sandbox.repo("origin", VAULT);
        let clone = |name, flags: &[&str]| {
            sandbox.git(&sandbox.dir, &[&["clone", "-q"], flags, &["origin", name]].concat());
            sandbox.dir.join(name)
        };
        let root = clone("shop", &[]);
        sandbox.codegraph(&root, &["note", "add", "keep me"]).success();
        sandbox.commit(&origin, "later");
        fs::remove_dir_all(&root).unwrap();
        sandbox.codegraph(&clone("review", &[]), &["summary"]).success();
        let notes = sandbox.codegraph(&clone("shop", flags), &["note", "list"]).stdout;
        assert!(notes.contains("keep me"), "{flags:?}: {notes}");
    }
}

#[test]
fn a_shallow_clone_of_another_remote_at_the_same_path_gets_no_notes() {
    let sandbox = Sandbox::new();
    sandbox.repo("one", VAULT);
    sandbox.repo("other", "//- a.ts\n");
    let root = sandbox.dir.join("shop");
    sandbox.git(&sandbox.dir, &["clone", "-q", "one", "shop"]);
    sandbox.codegraph(&root, &["note", "add", "keep me"]).success();
    fs::remove_dir_all(&root).unwrap();
    sandbox.git(&sandbox.dir, &["clone", "-q", "--no-local", "--depth=1", "other", "shop"]);
    assert_eq!(sandbox.codegraph(&root, &["note", "list"]).code, Some(1));
}

#[test]
fn a_broken_pyproject_and_a_policy_against_hooks_are_reported() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.py\n//- pyproject.toml\n[project\n");
    sandbox.codegraph(&root, &["index"]).success();
    assert!(sandbox.codegraph(&root, &["status"]).stdout.contains("pyproject.toml"));
    write(&sandbox.home.join(".claude/remote-settings.json"), r#"{"allowManagedHooksOnly":true}"#);
    assert!(sandbox.codegraph(&root, &["doctor"]).stdout.contains("allowManagedHooksOnly"));
}

#[test]
#[cfg(target_os = "linux")]
fn under_a_limit_on_address_space_fewer_threads_do_the_work() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", VAULT);
    let mut shell = sandbox.command("sh", &root);
    shell.env("RAYON_NUM_THREADS", "32").args([
        "-c",
        "ulimit -v 8388608; \"$0\" find vaultKey",
        CODEGRAPH,
    ]);
    assert!(run(&mut shell, "").success().contains("key.ts"));
}

#[test]
fn notes_reach_a_colleague_by_a_file_and_a_committed_one_is_marked() {
    let author = Sandbox::new();
    let root = author.repo("shop", VAULT);
    author.codegraph(&root, &["note", "add", "Rotate it yearly.", "--on", "vaultKey"]).success();
    let exported = author.codegraph(&root, &["note", "export"]).success();
    let escaping = r#"{"v":1,"id":"x","text":"peek","on":{"path":"../home"}}"#;

    let colleague = Sandbox::new();
    let root =
        colleague.repo("shop", &format!("{VAULT}//- .codegraph/notes.jsonl\n{exported}{escaping}"));
    let codegraph = |args: &[&str]| colleague.codegraph(&root, args);
    let shown = codegraph(&["show", "vaultKey"]).success();
    assert!(shown.contains("[the repository's words]: Rotate it yearly."), "{shown}");
    let id = serde_json::from_str::<serde_json::Value>(&exported).unwrap()["id"].clone();
    assert!(codegraph(&["note", "remove", id.as_str().unwrap()]).stderr.contains("notes.jsonl"));

    let import = || codegraph(&["note", "import", ".codegraph/notes.jsonl"]).success();
    assert!(import().starts_with("Added 1 note; 0 were here already, and 1 line held"));
    assert!(import().starts_with("Added 0 notes; 1 were"));
    let list = codegraph(&["note", "list"]).success();
    assert!(
        list.matches("Rotate").count() == 1 && !list.contains("words") && !list.contains("peek"),
        "{list}"
    );
    assert_eq!(colleague.git(&root, &["status", "--porcelain"]), "");
}
