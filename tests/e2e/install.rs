//! `install`, `uninstall` and `doctor`, and the care that they owe to a person's settings.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::{CODEGRAPH, Sandbox, run, write};

const THEIRS: &str = r#"{
  "zebra": "café",
  "big": 9007199254740993.10,
  "permissions": {
    "allow": [
      "Bash(npm test *)"
    ]
  },
  "hooks": {
    "PreToolUse": [
      { "matcher": "Bash", "hooks": [{ "type": "command", "command": "true codegraph" }] }
    ]
  },
  "apple": true
}
"#;

fn settings(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".claude/settings.json")
}

fn at_home(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.codegraph(&sandbox.home, arguments).success()
}

#[test]
fn uninstall_gives_back_the_very_bytes_in_any_encoding() {
    let same: fn(&str) -> Vec<u8> = |text| text.into();
    let encodings = [
        same,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    let sandbox = Sandbox::new();
    write(&settings(&sandbox), THEIRS);
    at_home(&sandbox, &["install"]);
    let installed = fs::read_to_string(settings(&sandbox)).unwrap();
    assert!(
        installed.contains("codegraph-pre-tool-use") && installed.contains("9007199254740993.10")
    );
    for encode in encodings {
        write(&settings(&sandbox), encode(THEIRS));
        for (command, expected) in
            [("install", &*installed), ("install", &installed), ("uninstall", THEIRS)]
        {
            at_home(&sandbox, &[command]);
            let found = fs::read(settings(&sandbox)).unwrap();
            assert!(found == encode(expected), "{command}: {}", String::from_utf8_lossy(&found));
        }
    }
}

#[test]
fn a_file_that_cannot_be_parsed_is_named_and_left_alone() {
    let sandbox = Sandbox::new();
    for (text, cause) in [
        ("{\n\n // note\n}", "line 3: a comment"),
        ("{\n\"a\": [1,]\n}", "line 2: trailing comma"),
        ("{\"a\": 1", "line 1"),
        ("[]", "not a JSON object"),
        ("{\"hooks\": 7}", "\"hooks\" is not an object"),
    ] {
        write(&settings(&sandbox), text);
        let outcome = sandbox.codegraph(&sandbox.home, &["install"]);
        assert!(outcome.code == Some(2) && outcome.stderr.contains(cause), "{outcome:?}");
        assert_eq!(fs::read_to_string(settings(&sandbox)).unwrap(), text);
    }
}

#[test]
fn a_dry_run_prints_the_diff_and_a_real_one_leaves_a_backup() {
    let sandbox = Sandbox::new();
    write(&settings(&sandbox), THEIRS);
    assert!(at_home(&sandbox, &["install", "--dry-run"]).contains("\n+    \"SessionStart\": [\n"));
    assert_eq!(fs::read_to_string(settings(&sandbox)).unwrap(), THEIRS);
    assert!(!sandbox.state.exists());
    let report: Value = serde_json::from_str(&at_home(&sandbox, &["install", "--json"])).unwrap();
    assert_eq!(fs::read_to_string(report["files"][0]["backup"].as_str().unwrap()).unwrap(), THEIRS);
}

#[cfg(unix)]
#[test]
fn links_and_modes_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let target = sandbox.home.join("dotfiles/claude.json");
    symlink("../dotfiles/claude.json", settings(&sandbox)).unwrap();
    at_home(&sandbox, &["install"]);
    fs::set_permissions(&target, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(sandbox.codegraph(&sandbox.home, &["uninstall"]).stderr.contains("read-only"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    at_home(&sandbox, &["uninstall"]);
    assert!(settings(&sandbox).is_symlink());
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_to_string(&target).unwrap().replace('\n', ""), "{}");
}

#[test]
fn project_settings_hold_no_path_of_this_machine() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- src/a.ts\n");
    sandbox.codegraph(&root.join("src"), &["install", "--scope", "project"]).success();
    let text = fs::read_to_string(root.join(".claude/settings.json")).unwrap();
    assert!(text.contains("\"codegraph-pre-tool-use;") && !text.contains(['/', '\\']), "{text}");
    assert!(sandbox.codegraph(&root, &["uninstall"]).success().contains("--scope project"));
    assert!(!settings(&sandbox).exists());
}

#[test]
fn the_server_comes_and_goes_in_every_scope_and_leaves_no_trace() {
    const STATE: &str = "{\n  \"numStartups\": 7,\n  \"projects\": {\n    \"/a\": {}\n  }\n}\n";
    let sandbox = Sandbox::new();
    let (root, state) =
        (sandbox.repo("shop", "//- a.ts\n"), sandbox.home.join(".claude/.claude.json"));
    write(&state, STATE);
    let local =
        format!("/projects/{}", root.display().to_string().replace('\\', "/").replace('/', "~1"));
    for (scope, file, place) in
        [("user", &state, ""), ("local", &state, &local), ("project", &root.join(".mcp.json"), "")]
    {
        sandbox.codegraph(&root, &["install", "--scope", scope]).success();
        let servers: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        assert_eq!(
            servers.pointer(&format!("{place}/mcpServers/codegraph/args/0")).unwrap(),
            "mcp"
        );
        sandbox.codegraph(&root, &["uninstall", "--scope", scope]).success();
        assert_eq!(fs::read_to_string(&state).unwrap(), STATE);
    }
    assert!(!root.join(".mcp.json").exists() && !root.join(".claude/skills/graph").exists());
}

#[test]
fn another_tools_server_of_the_same_name_is_left_alone() {
    const STATE: &str =
        r#"{"mcpServers": {"codegraph": {"command": "codegraph", "args": ["serve", "--mcp"]}}}"#;
    let sandbox = Sandbox::new();
    let state = sandbox.home.join(".claude/.claude.json");
    write(&state, STATE);
    assert!(at_home(&sandbox, &["install"]).contains("claude mcp remove codegraph"));
    assert!(!fs::read_to_string(settings(&sandbox)).unwrap().contains("mcp__"));
    assert!(at_home(&sandbox, &["doctor"]).contains("another MCP server"));
    at_home(&sandbox, &["uninstall"]);
    assert_eq!(fs::read_to_string(&state).unwrap(), STATE);
}

#[test]
fn a_fault_in_one_file_leaves_all_untouched() {
    let sandbox = Sandbox::new();
    write(&sandbox.home.join(".claude/.claude.json"), "{\"mcpServers\": []}");
    assert!(
        sandbox
            .codegraph(&sandbox.home, &["install"])
            .stderr
            .contains("\"mcpServers\" is not an object")
    );
    assert!(!settings(&sandbox).exists() && !sandbox.home.join(".claude/skills").exists());
}

#[test]
fn installing_again_brings_an_older_set_up_up_to_date() {
    let sandbox = Sandbox::new();
    let hook = r#"{"matcher": "Read", "hooks": [{"type": "command", "command": "/old/codegraph-pre-tool-use"}]}"#;
    let server =
        r#"{"command": "/old/codegraph", "args": ["mcp"], "env": {"CODEGRAPH_NO_LOG": "1"}}"#;
    let state = sandbox.home.join(".claude/.claude.json");
    write(&settings(&sandbox), format!(r#"{{"hooks": {{"PreToolUse": [{hook}]}}}}"#));
    write(&state, format!(r#"{{"mcpServers": {{"codegraph": {server}}}}}"#));
    assert_eq!(sandbox.codegraph(&sandbox.home, &["doctor"]).code, Some(1));
    at_home(&sandbox, &["install"]);
    let both =
        fs::read_to_string(settings(&sandbox)).unwrap() + &fs::read_to_string(&state).unwrap();
    assert!(!both.contains("/old/") && both.contains("CODEGRAPH_NO_LOG"), "{both}");
    assert!(!at_home(&sandbox, &["doctor"]).contains("run `codegraph install`"));
}

#[test]
fn completions_know_the_commands() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = at_home(&sandbox, &["completions", shell]);
        assert!(script.contains("callers") && script.contains("budget"), "{shell}");
    }
}

/// Gives the path of the main program.
fn put_binaries_in(folder: &Path) -> PathBuf {
    let built = Path::new(CODEGRAPH);
    fs::create_dir_all(folder).unwrap();
    for part in ["", "-session-start", "-pre-tool-use", "-post-tool-use", "-user-prompt"] {
        let name = format!("codegraph{part}{}", std::env::consts::EXE_SUFFIX);
        let (from, to) = (built.with_file_name(&name), folder.join(&name));
        // On Unix a file that was just written may be busy in a test thread's fork. On Windows a
        // link cannot be removed while another test runs the program.
        if cfg!(windows) || fs::hard_link(&from, &to).is_err() {
            fs::copy(&from, &to).unwrap();
        }
    }
    folder.join(built.file_name().unwrap())
}

#[test]
fn doctor_names_each_fault_and_its_fix() {
    let sandbox = Sandbox::new();
    let folder = sandbox.dir.join("my tools");
    let name = |program: &str| format!("codegraph{program}{}", std::env::consts::EXE_SUFFIX);
    put_binaries_in(&folder);
    let codegraph =
        |command: &str| run(sandbox.command(folder.join(name("")), &sandbox.home).arg(command), "");
    let fault = || {
        let outcome = codegraph("doctor");
        assert_eq!(outcome.code, Some(1), "{outcome:?}");
        outcome.stdout
    };
    assert!(fault().contains("run `codegraph install`"));
    codegraph("install").success();
    assert!(codegraph("doctor").success().contains("answered a trial call"));

    let installed = fs::read_to_string(settings(&sandbox)).unwrap();
    write(&settings(&sandbox), installed.replace("\"timeout\": 10", "\"timeout\": \"10\""));
    assert!(fault().contains("malformed"));
    write(&settings(&sandbox), installed.replace("SubagentStart", "Other"));
    assert!(fault().contains("lacks the hooks for SubagentStart"));
    write(&settings(&sandbox), installed);

    let hook = folder.join(name("-pre-tool-use"));
    fs::remove_file(&hook).unwrap();
    assert!(fault().contains(&format!("{} is missing", name("-pre-tool-use"))));
    fs::hard_link(folder.join(name("-user-prompt")), &hook).unwrap();
    assert!(fault().contains("should get deny by large-read"));
}

#[test]
#[cfg(unix)]
fn a_project_s_hooks_succeed_in_silence_for_a_teammate_without_them() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\n");
    let path = root.join(".claude/settings.json");
    write(&path, include_str!("../../install/hooks/hooks.json"));
    assert!(sandbox.codegraph(&root, &["doctor"]).stdout.contains("fail for a teammate"));

    sandbox.codegraph(&root, &["install", "--scope", "project"]).success();
    assert!(!sandbox.codegraph(&root, &["doctor"]).stdout.contains("fail for a teammate"));
    let settings: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let events = settings["hooks"].as_object().unwrap().values();
    let groups: Vec<&Value> = events.flat_map(|groups| groups.as_array().unwrap()).collect();
    assert_eq!(groups.len(), 6);
    for hook in groups.iter().map(|group| &group["hooks"][0]) {
        assert!(hook.get("args").is_none(), "{hook}");
        let mut shell = sandbox.command("/bin/sh", &root);
        shell.env("PATH", &root).args(["-c", hook["command"].as_str().unwrap()]);
        assert_eq!(run(&mut shell, "{}").success(), "");
    }
}

#[test]
#[cfg(unix)]
fn the_sandbox_may_write_indexes_and_notes_and_not_the_config() {
    let sandbox = Sandbox::new();
    let theirs = r#"{"sandbox": {"enabled": true}}"#;
    write(&settings(&sandbox), theirs);
    let is_warned = || sandbox.codegraph(&sandbox.home, &["doctor"]).stdout.contains("allowWrite");
    let stored =
        || serde_json::from_slice::<Value>(&fs::read(settings(&sandbox)).unwrap()).unwrap();
    assert!(is_warned());
    at_home(&sandbox, &["install"]);
    assert!(!is_warned());
    let folders = ["cache/indexes", "data/repositories"].map(|it| sandbox.state.join(it));
    assert_eq!(stored()["sandbox"]["filesystem"]["allowWrite"], json!(folders));
    assert!(folders.iter().all(|folder| folder.is_dir()));
    at_home(&sandbox, &["uninstall"]);
    assert_eq!(stored(), json!({"sandbox": {"enabled": true}}));
}

#[test]
fn the_proxy_is_refused_where_it_cannot_serve_and_else_its_cost_is_told() {
    for name in [
        "HTTP_PROXY",
        "https_proxy",
        "NODE_EXTRA_CA_CERTS",
        "CLAUDE_CODE_CLIENT_CERT",
        "CLAUDE_CODE_USE_BEDROCK",
    ] {
        for is_in_settings in [false, true] {
            let sandbox = Sandbox::new();
            let mut command = sandbox.command(CODEGRAPH, &sandbox.home);
            if is_in_settings {
                write(&settings(&sandbox), json!({"env": {name: "1"}}).to_string());
            } else {
                command.env(name, "1");
            }
            let said = run(command.args(["install", "--proxy"]), "").success();
            // Windows ignores the case of a variable's name.
            let is_named =
                said.contains(name) || cfg!(windows) && said.contains(&name.to_uppercase());
            assert!(said.contains("not set up") && is_named, "{said}");
            assert!(!fs::read_to_string(settings(&sandbox)).unwrap().contains("BASE_URL"));
        }
    }
    assert!(at_home(&Sandbox::new(), &["install", "--proxy"]).contains("an organisation manages"));
}

#[test]
fn binaries_from_npm_are_registered_where_they_outlast_its_cache() {
    let sandbox = Sandbox::new();
    let package = sandbox.dir.join("_npx/1f/node_modules/codegraph/bin");
    let program = put_binaries_in(&package);
    let install = || run(sandbox.command(&program, &sandbox.home).arg("install"), "");
    write(&settings(&sandbox), "{");
    assert_eq!(install().code, Some(2));
    assert!(!sandbox.state.exists());
    write(&settings(&sandbox), "{}");
    install().success();
    fs::remove_dir_all(sandbox.dir.join("_npx")).unwrap();
    let installed: Value = serde_json::from_slice(&fs::read(settings(&sandbox)).unwrap()).unwrap();
    let hook = installed["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(Path::new(hook).is_file(), "{hook}");
}
