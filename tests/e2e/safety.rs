//! Nothing leaks and nothing is lost: every source of deny rules, secrets, notes and limits.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::sandbox::{CODEGRAPH, Sandbox, remove_repository, run, write};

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
#[cfg(windows)]
fn a_rule_hides_its_files_however_it_spells_a_drive() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", VAULT);
    let native = format!(r"{}\web\vault", root.display());
    let slashed = native.replace('\\', "/");
    let drive = &native[..1];
    for (file, path) in [
        (".claude/settings.json", format!("//{}/**", slashed.replace(':', "").to_lowercase())),
        (".claude/settings.json", format!("//{slashed}")),
        (".claude/settings.json", format!(r"{}\**", native.to_uppercase())),
        (".claude/settings.json", format!("{drive}:/**/vault")),
        (".claude/settings.json", r".\web\vault".into()),
        (".cursor/cli.json", native.clone()),
        (".cursor/cli.json", r"web\vault".into()),
    ] {
        assert!(shows_key(&sandbox, &root));
        let settings = json!({"permissions": {"deny": [format!("Read({path})")]}});
        write(&root.join(file), settings.to_string());
        assert!(!shows_key(&sandbox, &root), "{file}: {path}");
        fs::remove_file(root.join(file)).unwrap();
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
        remove_repository(&root);
        sandbox.codegraph(&clone("review", &[]), &["summary"]).success();
        let notes = sandbox.codegraph(&clone("shop", flags), &["note", "list"]).stdout;
        assert!(notes.contains("keep me"), "{flags:?}: {notes}");
    }
}

#[test]
fn a_second_clone_is_told_where_the_notes_are_and_can_adopt_them() {
    let sandbox = Sandbox::new();
    let first = sandbox.repo("first", VAULT);
    sandbox.codegraph(&first, &["note", "add", "keep me"]).success();
    sandbox.git(&sandbox.dir, &["clone", "-q", "first", "second"]);
    let second = sandbox.dir.join("second");
    let list = |root: &Path| sandbox.codegraph(root, &["note", "list"]).stdout;
    assert!(!list(&sandbox.repo("stranger", "//- a.ts\n")).contains("import"));

    let told = list(&second);
    let file = told.split_once("note import ").and_then(|it| it.1.split_once('`')).unwrap().0;
    sandbox.codegraph(&second, &["note", "import", file.trim_matches('\'')]).success();
    let adopted = list(&second);
    assert!(adopted.contains("keep me") && !adopted.contains("import"), "{adopted}");
}

#[test]
fn a_shallow_clone_of_another_remote_at_the_same_path_gets_no_notes() {
    let sandbox = Sandbox::new();
    sandbox.repo("one", VAULT);
    sandbox.repo("other", "//- a.ts\n");
    let root = sandbox.dir.join("shop");
    sandbox.git(&sandbox.dir, &["clone", "-q", "one", "shop"]);
    sandbox.codegraph(&root, &["note", "add", "keep me"]).success();
    remove_repository(&root);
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
    for (threads, megabytes) in [("32", 8192), ("2", 1430), ("2", 680)] {
        let mut shell = sandbox.command("sh", &root);
        let line =
            format!("ulimit -v {}; \"$0\" index --force && \"$0\" find vaultKey", megabytes << 10);
        shell.env("RAYON_NUM_THREADS", threads).args(["-c", &line, CODEGRAPH]);
        assert!(run(&mut shell, "").success().contains("key.ts"));
    }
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

#[test]
#[cfg(unix)]
fn a_change_in_a_submodule_is_found_and_its_filters_do_not_run() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\nimport { pay } from './lib/pay';\npay();\n");
    let files = "//- .gitattributes\n* filter=own\n//- pay.ts\nexport function pay() {}\n";
    let inner = sandbox.repo("shop/lib", &format!("{files}//- touched.ts\n"));
    sandbox.commit(&root, "add the submodule");
    let mark = sandbox.dir.join("ran");
    sandbox.git(&inner, &["config", "filter.own.clean", &format!("touch {}; cat", mark.display())]);
    write(&inner.join("pay.ts"), "export function pay(n){}\n");
    write(&inner.join("touched.ts"), "");

    let answer = sandbox.codegraph(&root, &["impact", "--since", "HEAD"]).success();
    assert!(!mark.exists());
    assert!(answer.contains("lib/pay.ts") && answer.contains("a.ts"), "{answer}");
    assert!(!answer.contains("touched"), "{answer}");
}

#[test]
fn local_settings_add_a_folder_unless_the_repository_brought_them() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\n");
    sandbox.repo("library", VAULT);
    let is_open = || {
        let mut command = sandbox.command(CODEGRAPH, &root);
        command.env("CLAUDECODE", "1").env("CLAUDE_PROJECT_DIR", &root);
        run(command.args(["find", "vaultKey", "--root", "../library"]), "").code == Some(0)
    };
    let settings = json!({"permissions": {"additionalDirectories": ["../library"]}});
    write(&root.join(".claude/settings.local.json"), settings.to_string());
    assert!(is_open());
    sandbox.commit(&root, "share them");
    assert!(!is_open());
}

#[test]
fn git_s_excludes_count_behind_an_include_and_in_any_case_if_it_says_so() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\n//- .gitignore\nDRAFT.ts\n");
    for name in ["draft.ts", "mine.ts", "work.ts"] {
        write(&root.join(name), "");
    }
    let is_listed = |name| sandbox.codegraph(&root, &["outline", name]).stdout.contains("line");
    assert!(["draft.ts", "mine.ts", "work.ts"].into_iter().all(is_listed));

    sandbox.git(&root, &["config", "core.ignoreCase", "true"]);
    assert!(!is_listed("draft.ts"));
    for (name, section) in [("mine", "include"), ("work", "includeIf \"gitdir:shop/\"")] {
        write(&sandbox.home.join(".gitconfig"), format!("[{section}]\npath = {name}.config\n"));
        let config = format!("[core]\nexcludesFile = ~/{name}.ignore\n");
        write(&sandbox.home.join(format!("{name}.config")), config);
        write(&sandbox.home.join(format!("{name}.ignore")), format!("{name}.ts\n"));
        assert_eq!([is_listed("mine.ts"), is_listed("work.ts")], [name != "mine", name != "work"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hook_that_panics_lets_the_call_through_and_doctor_tells_of_it() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", VAULT);
    assert!(!sandbox.codegraph(&root, &["doctor"]).stdout.contains("a panic at"));
    // Printing panics when the device is full.
    let mut hook = sandbox.command(env!("CARGO_BIN_EXE_codegraph-pre-tool-use"), &root);
    hook.arg("--version").stdout(fs::File::create("/dev/full").unwrap());
    assert!(hook.status().unwrap().success());
    assert!(sandbox.codegraph(&root, &["doctor"]).stdout.contains("a panic at"));
}
