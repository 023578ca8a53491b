//! `--client`: the other agents' files and hooks. `tests/agents` drives the real clients.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect;
use serde_json::{Value, json};

use crate::hooks::SHOP;
use crate::sandbox::{CODEGRAPH, Sandbox, files_below, run, write};

const OTHERS: &str = "codex,gemini,copilot,cursor,opencode,pi";
const SESSION_START: &str = env!("CARGO_BIN_EXE_codegraph-session-start");
const PRE_TOOL_USE: &str = env!("CARGO_BIN_EXE_codegraph-pre-tool-use");
const POST_TOOL_USE: &str = env!("CARGO_BIN_EXE_codegraph-post-tool-use");

const THEIRS: &[(&str, &str)] = &[
    (".codex/config.toml", "# Mine.\r\nmodel = 'a'\r\n\r\n[mcp_servers.x]\r\ncommand = 'x'\r\n"),
    (".gemini/settings.json", "{\n  // Mine.\n  \"theme\": \"café\"\n}\n"),
    (
        ".cursor/hooks.json",
        "{\n  \"version\": 1,\n  \"hooks\": {\n    \"preToolUse\": [\n      \
         { \"command\": \"true\" }\n    ]\n  }\n}\n",
    ),
];

/// Every file below a folder with its text, in order.
fn files_in(folder: &Path) -> Vec<(PathBuf, String)> {
    let with_text = |path: PathBuf| (path.clone(), fs::read_to_string(path).unwrap());
    files_below(folder).into_iter().map(with_text).collect()
}

fn indexed_shop(sandbox: &Sandbox) -> PathBuf {
    let root = sandbox.repo("shop", SHOP);
    sandbox.codegraph(&root, &["index"]).success();
    root
}

fn ask(sandbox: &Sandbox, root: &Path, hook: &[&str], payload: &Value) -> String {
    let mut command = sandbox.command(hook[0], root);
    command.args(&hook[1..]).env("CODEGRAPH_HOOK_DEADLINE_MS", "60000");
    run(&mut command, &payload.to_string()).success()
}

#[test]
fn a_second_install_changes_nothing_and_uninstall_gives_back_the_very_bytes() {
    let sandbox = Sandbox::new();
    let codegraph = |words: &[&str]| sandbox.codegraph(&sandbox.home, words).success();
    for (path, text) in THEIRS {
        write(&sandbox.home.join(path), text);
    }
    let before = files_in(&sandbox.home);
    assert!(codegraph(&["install", "--client", OTHERS, "--dry-run"]).contains("+[mcp_servers."));
    assert_eq!(files_in(&sandbox.home), before);

    assert_eq!(codegraph(&["install", "--client", OTHERS]).matches("is saved as").count(), 3);
    let installed = files_in(&sandbox.home);
    assert_eq!(installed.len(), 9, "{installed:#?}");
    assert!(!codegraph(&["install", "--client", OTHERS]).contains("Updated"));
    let findings = codegraph(&["doctor"]);
    assert!(OTHERS.split(',').all(|name| findings.contains(&format!("ok      {name}"))));

    codegraph(&["uninstall", "--client", "all"]);
    assert_eq!(files_in(&sandbox.home), before);
}

#[test]
fn one_file_that_cannot_be_used_leaves_all_untouched() {
    for (path, text, cause) in [
        (".codex/config.toml", "a = 1\nkey = SECRET\n", "line 2"),
        (".codex/hooks.json", "{ // Mine.\n}", "Codex ignores"),
        (".gemini/settings.json", "{\"a\": 1 \"b\": 2}", "line 1"),
        (".cursor/hooks.json", "{\"hooks\": []}", "not an object"),
        (".pi/agent/extensions/codegraph.ts", "// Mine.\n", "not codegraph's plugin"),
    ] {
        let sandbox = Sandbox::new();
        write(&sandbox.home.join(path), text);
        let clients = format!("claude,{OTHERS}");
        let outcome = sandbox.codegraph(&sandbox.home, &["install", "--client", &clients]);
        assert!(outcome.code == Some(2) && outcome.stderr.contains(cause), "{outcome:#?}");
        assert!(!outcome.stderr.contains("SECRET"));
        assert_eq!(files_in(&sandbox.home).len(), 1, "{path}");
    }
}

#[test]
fn all_takes_the_clients_that_are_present() {
    let sandbox = Sandbox::new();
    let install = || {
        let mut command = sandbox.command(CODEGRAPH, &sandbox.home);
        run(command.env("PATH", &sandbox.dir).args(["install", "--client", "all"]), "")
    };
    fs::remove_dir(sandbox.home.join(".claude")).unwrap();
    assert!(install().stderr.contains("name one"));
    fs::create_dir(sandbox.home.join(".gemini")).unwrap();
    install().success();
    let [(path, _)] = &files_in(&sandbox.home)[..] else { panic!("one file is written") };
    assert!(path.ends_with(".gemini/settings.json"));
}

#[test]
fn doctor_names_what_is_wrong_with_a_client() {
    let sandbox = Sandbox::new();
    let codegraph = |words: &[&str]| sandbox.codegraph(&sandbox.home, words);
    assert!(codegraph(&["doctor", "--client", "pi"]).stdout.contains("install --client pi"));
    let servers = json!({"mcpServers": {"codegraph": {"command": "theirs"}}}).to_string();
    write(&sandbox.home.join(".cursor/mcp.json"), &servers);
    codegraph(&["install", "--client", "cursor,pi"]).success();
    assert_eq!(fs::read_to_string(sandbox.home.join(".cursor/mcp.json")).unwrap(), servers);
    for (path, old, new) in [
        (".cursor/hooks.json", "postToolUse", "stop"),
        (".pi/agent/extensions/codegraph.ts", "10_000", "5_000"),
    ] {
        let path = sandbox.home.join(path);
        write(&path, fs::read_to_string(&path).unwrap().replace(old, new));
    }
    let outcome = codegraph(&["doctor"]);
    assert_eq!(outcome.code, Some(1));
    for finding in ["lacks the hooks for postToolUse", "another MCP server", "was edited"] {
        assert!(outcome.stdout.contains(finding), "{finding}: {}", outcome.stdout);
    }
    assert!(codegraph(&["install", "--client", "cursor,pi"]).success().contains("codegraph.ts."));
    codegraph(&["doctor"]).success();
}

#[test]
fn a_project_s_files_name_no_path_of_this_machine() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\n");
    let in_scope =
        |command, scope| sandbox.codegraph(&root, &[command, "--client", OTHERS, "--scope", scope]);
    assert!(in_scope("install", "local").stderr.contains("only for Claude Code"));
    in_scope("install", "project").success();
    sandbox.git(&root, &["add", "--all"]);
    let added = sandbox.git(&root, &["diff", "--cached"]);
    let folder = Path::new(CODEGRAPH).parent().unwrap().to_str().unwrap();
    assert!(added.contains("\"codegraph-pre-tool-use --client codex") && !added.contains(folder));
    in_scope("uninstall", "project").success();
    assert_eq!(sandbox.git(&root, &["diff", "HEAD"]), "");
}

#[test]
fn cursor_gets_its_own_format_from_claude_code_s_hooks_until_it_has_its_own() {
    let sandbox = Sandbox::new();
    let root = indexed_shop(&sandbox);
    let event = |name: &str| {
        json!({
            "hook_event_name": name, "conversation_id": "c", "workspace_roots": [root],
            "tool_name": "Read", "tool_input": {"file_path": root.join("src/tax.ts")},
        })
    };
    let denial = ask(&sandbox, &root, &[PRE_TOOL_USE], &event("preToolUse"));
    assert!(denial.starts_with(r#"{"permission":"deny","agent_message":"#), "{denial}");
    let greet = |hook: &[&str]| ask(&sandbox, &root, hook, &event("sessionStart"));
    assert!(greet(&[SESSION_START]).starts_with(r#"{"additional_context":"#));
    sandbox.codegraph(&root, &["install", "--client", "cursor"]).success();
    assert_eq!(greet(&[SESSION_START]), "");
    assert!(greet(&[SESSION_START, "--client", "cursor"]).contains("src/main.ts"));
}

#[test]
fn a_patch_is_reported_for_each_of_its_files_and_leaves_no_copy() {
    let sandbox = Sandbox::new();
    let root = indexed_shop(&sandbox);
    let patch = "*** Update File: src/tax.ts\n*** Update File: src/money.ts\n";
    let send = |hook, name: &str| {
        let payload = json!({
            "hook_event_name": name, "session_id": "s", "cwd": root,
            "tool_name": "apply_patch", "tool_input": {"command": patch},
        });
        ask(&sandbox, &root, &[hook, "--client", "codex"], &payload)
    };
    assert_eq!(send(PRE_TOOL_USE, "PreToolUse"), "");
    for (path, name) in [("src/tax.ts", "netOf"), ("src/money.ts", "formatPrice")] {
        let text = fs::read_to_string(root.join(path)).unwrap();
        write(&root.join(path), text.replace(name, "renamed"));
    }
    let report = send(POST_TOOL_USE, "PostToolUse");
    assert!(report.contains("netOf is now") && report.contains("formatPrice is now"), "{report}");
    assert_eq!(files_in(&sandbox.state.join("cache/sessions")), []);
}

#[test]
fn what_a_patch_deletes_or_moves_is_reported_where_it_is_still_used() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo(
        "shop",
        "//- fee.ts\nexport function fee() {}\n//- tip.ts\nexport function tip() {}\n\
         //- vat.ts\nexport function vat() {}\n//- idle.ts\nexport function idle() {}\n\
         //- bill.ts\nimport { fee } from './fee';\nimport { tip } from './tip';\nfee();\ntip();\n\
         //- till.ts\nimport { vat } from './vat';\nvat();\n",
    );
    sandbox.codegraph(&root, &["index"]).success();
    let patch = "*** Update File: till.ts\n*** Delete File: fee.ts\n*** Delete File: idle.ts\n\
                 *** Update File: tip.ts\n*** Move to: a.ts\n\
                 *** Update File: vat.ts\n*** Move to: b.ts\n";
    let send = |hook, name: &str| {
        let payload = json!({
            "hook_event_name": name, "session_id": "s", "cwd": root,
            "tool_name": "apply_patch", "tool_input": {"command": patch},
        });
        ask(&sandbox, &root, &[hook, "--client", "codex"], &payload)
    };
    send(PRE_TOOL_USE, "PreToolUse");
    for deleted in ["fee.ts", "idle.ts"] {
        fs::remove_file(root.join(deleted)).unwrap();
    }
    for (from, to) in [("tip.ts", "a.ts"), ("vat.ts", "b.ts")] {
        fs::rename(root.join(from), root.join(to)).unwrap();
    }
    write(&root.join("till.ts"), "import { vat } from './b';\nvat();\n");
    let reply: Value = serde_json::from_str(&send(POST_TOOL_USE, "PostToolUse")).unwrap();
    expect![[r#"
        codegraph: this edit to fee.ts affects other code.
        fee is gone from this file. Still to fix, 2 uses:
         bill.ts:1: import { fee } from './fee';
         bill.ts:3: fee();
        codegraph: this edit to tip.ts affects other code.
        tip is gone from this file.
        Check 2 possible uses:
         bill.ts:2 [unresolved import]: import { tip } from './tip';
         bill.ts:4 [unresolved import]: tip();
    "#]]
    .assert_eq(reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap());
}

#[test]
fn every_agent_s_shell_is_kept_from_other_roots() {
    let sandbox = Sandbox::new();
    let [root, other] = ["shop", "other"].map(|name| sandbox.repo(name, "//- a.ts\nlet a;\n"));
    for name in [
        "CODEX_THREAD_ID",
        "GEMINI_CLI",
        "COPILOT_CLI",
        "CURSOR_AGENT",
        "OPENCODE",
        "PI_CODING_AGENT",
    ] {
        let mut command = sandbox.command(CODEGRAPH, &root);
        let outcome = run(command.env(name, "1").args(["files", "--root"]).arg(&other), "");
        assert!(outcome.stderr.contains("not trusted"), "{name}: {outcome:#?}");
    }
}

/// Gemini CLI and Copilot CLI would deny the call.
#[cfg(unix)]
#[test]
fn no_registered_command_fails_once_the_binaries_are_gone() {
    let sandbox = Sandbox::new();
    sandbox.codegraph(&sandbox.home, &["install", "--client", OTHERS]).success();
    let folder = Path::new(CODEGRAPH).parent().unwrap().to_str().unwrap();
    let files = files_in(&sandbox.home);
    let strings = files.iter().flat_map(|(_, text)| text.split('"'));
    let lines: Vec<&str> =
        strings.filter(|it| it.contains(" --client ") && !it.starts_with('&')).collect();
    assert!(lines.len() > 12, "{lines:#?}");
    for line in lines {
        let mut shell = sandbox.command("sh", &sandbox.home);
        assert_eq!(run(shell.args(["-c", &line.replace(folder, "/gone")]), "{}").success(), "");
    }
}
