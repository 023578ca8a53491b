//! The hook binaries in what a verdict table cannot stage, and the table itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, run, write};

pub const SHOP: &str = include_str!("../../fixtures/verdicts/shop.txt");
const SESSION_START: &str = env!("CARGO_BIN_EXE_codegraph-session-start");
const PRE_TOOL_USE: &str = env!("CARGO_BIN_EXE_codegraph-pre-tool-use");
const POST_TOOL_USE: &str = env!("CARGO_BIN_EXE_codegraph-post-tool-use");
const USER_PROMPT: &str = env!("CARGO_BIN_EXE_codegraph-user-prompt");

struct Project {
    sandbox: Sandbox,
    root: PathBuf,
}

impl Project {
    fn indexed(files: &str) -> Self {
        let sandbox = Sandbox::new();
        let root = sandbox.repo("shop", files);
        sandbox.codegraph(&root, &["index"]).success();
        Self { sandbox, root }
    }

    fn fire(&self, hook: &str, mut event: Value, variables: &[(&str, &Path)]) -> Outcome {
        event["session_id"] = "session".into();
        event["cwd"] = json!(self.root);
        let mut command = self.sandbox.command(hook, &self.root);
        command.env("CODEGRAPH_EXPLAIN", "1").env("CODEGRAPH_HOOK_DEADLINE_MS", "60000");
        let outcome = run(command.envs(variables.iter().copied()), &event.to_string());
        assert_eq!(outcome.code, Some(0), "{outcome:?}");
        outcome
    }

    /// The rule, and the text of the denial if there is one.
    fn bash(&self, command: &str) -> (String, String) {
        self.shell("Bash", command)
    }

    fn shell(&self, tool: &str, command: &str) -> (String, String) {
        let input = json!({"command": command});
        let event =
            json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
        let Outcome { stdout, stderr, .. } = self.fire(PRE_TOOL_USE, event, &[]);
        let reply: Value = serde_json::from_str(&stdout).unwrap_or_default();
        let reason =
            reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap_or_default();
        (stderr.trim().into(), reason.into())
    }

    /// Puts the root for `{ROOT}` in lower case, and for `{BASH}` as Git Bash spells it.
    fn with_root(&self, text: &str) -> String {
        let root = self.root.to_str().unwrap();
        let in_git_bash = format!("/{}", root.replace(':', "").replace('\\', "/"));
        text.replace("{BASH}", &in_git_bash).replace("{ROOT}", &root.to_lowercase())
    }

    fn start(&self, variables: &[(&str, &Path)]) -> Outcome {
        self.fire(
            SESSION_START,
            json!({"hook_event_name": "SessionStart", "source": "startup"}),
            variables,
        )
    }
}

#[test]
fn a_large_read_is_outlined_however_a_windows_shell_spells_it() {
    let long: String = (0..80)
        .map(|n| format!("function step{n}() {{\n{}}}\n", "  work(1234567890);\n".repeat(9)))
        .collect();
    let mut reads = vec![("PowerShell", r"Get-Content .\src\a.ts -Raw")];
    if cfg!(windows) {
        reads.push(("Bash", "cat '{BASH}/src/a.ts'"));
        reads.push(("PowerShell", r"type '{ROOT}\SRC\A.ts'"));
    }
    for (tool, command) in reads {
        let project = Project::indexed(&format!("//- src/a.ts\n{long}"));
        let command = project.with_root(command);
        let (rule, reason) = project.shell(tool, &command);
        assert!(reason.contains("step79"), "{command}: {rule}");
        assert_eq!(project.shell(tool, &command).1, "", "{command}");
    }
}

#[cfg(windows)]
#[test]
fn hits_are_placed_however_a_windows_shell_spells_their_file() {
    for (command, printed) in [
        ("grep -rn Math.sign '{BASH}/src'", "{BASH}/src/money.ts"),
        ("cd '{BASH}/src' && grep -rn Math.sign .", "./money.ts"),
        ("rg -n Math.sign", r"src\money.ts"),
        ("rg -n Math.sign '{ROOT}'", r"{ROOT}\src\money.ts"),
    ] {
        let project = Project::indexed(SHOP);
        let hit = project.with_root(printed) + ":4:  return Math.sign(amount) * magnitude;";
        let event = json!({
            "hook_event_name": "PostToolUse", "tool_name": "Bash",
            "tool_input": {"command": project.with_root(command)}, "tool_response": {"stdout": hit},
        });
        let outcome = project.fire(POST_TOOL_USE, event, &[]);
        assert!(outcome.stdout.contains("2-5 function roundCents"), "{command}: {outcome:?}");
    }
}

#[test]
fn the_usage_log_follows_a_denial_to_its_end_and_holds_nothing_private() {
    let project = Project::indexed(SHOP);
    let stats = || -> Value {
        serde_json::from_str(
            &project.sandbox.codegraph(&project.root, &["stats", "--json"]).success(),
        )
        .unwrap()
    };
    let counts = || -> Vec<u64> {
        let items = stats()["estimated_saving"]["items"].take();
        items.as_array().unwrap().iter().map(|item| item["count"].as_u64().unwrap()).collect()
    };
    project.bash("sed -n 1,9p src/tax.ts");
    let denied_unlogged = json!({
        "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "grep -rn sealEntry ."},
    });
    assert!(
        project
            .fire(PRE_TOOL_USE, denied_unlogged, &[("CODEGRAPH_NO_LOG", Path::new("1"))])
            .stdout
            .contains("deny")
    );
    assert_eq!(counts(), [0; 7]);

    project.start(&[]);
    project.bash("cat src/tax.ts");
    assert_eq!(counts(), [1, 1, 0, 0, 0, 1, 0]);
    project.bash("sed -n 1,9p src/tax.ts");
    assert_eq!(counts(), [1, 1, 0, 1, 1, 1, 0]);
    (0..2).for_each(|_| drop(project.bash("cat src/tax.ts")));
    project.bash("sed -n 1,9p src/tax.ts");
    assert_eq!(counts(), [0, 0, 1, 1, 2, 1, 0]);
    assert!(stats()["estimated_saving"]["net_tokens"].as_i64().unwrap() < 0);

    project.bash("grep -rn postEntry .");
    project.sandbox.codegraph(&project.root, &["grep", "return (unclosed"]);
    assert!(
        stats()["commands"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["name"] == "grep" && it["failures"] == 1)
    );
    let status = project.sandbox.codegraph(&project.root, &["status", "--json"]).success();
    let data = serde_json::from_str::<Value>(&status).unwrap()["data"].take();
    let log = fs::read_to_string(Path::new(data.as_str().unwrap()).join("usage.jsonl")).unwrap();
    assert!(
        log.contains("identifier-search")
            && !log.contains("postEntry")
            && !log.contains("unclosed"),
        "{log}"
    );
}

#[test]
fn the_built_in_table_holds() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.codegraph(&sandbox.home, &["eval"]);
    assert_eq!(outcome.code, Some(0), "{}{}", outcome.stdout, outcome.stderr);
}

#[test]
fn a_team_can_pin_its_own_repository() {
    let Project { sandbox, root } = Project::indexed(SHOP);
    let eval = |table: Value| {
        write(&sandbox.dir.join("table.json"), table.to_string());
        sandbox.codegraph(&sandbox.dir, &["eval", "--table", "table.json", "--root", "shop"])
    };
    let row = |path: &str| json!({"call": {"Bash": format!("cat {path}")}, "verdict": "deny", "rule": "large-read"});
    assert!(eval(json!([row("src/tax.ts")])).success().contains("4 of 4 verdicts hold"));

    let mismatch = eval(json!([row("src/money.ts")]));
    let line = mismatch.stdout.lines().find(|line| line.contains("balanced")).unwrap_or_default();
    assert!(
        line.contains("deny by large-read") && line.contains("pass by small-file"),
        "{mismatch:?}"
    );
    assert_eq!(mismatch.code, Some(1));

    let mut editing = row("src/tax.ts");
    editing["before"] = json!([{"Append": {"path": "src/tax.ts", "text": "x"}}]);
    assert_eq!(eval(json!([editing])).code, Some(2));
    assert_eq!(eval(json!([])).code, Some(2));
    assert_eq!(sandbox.git(&root, &["status", "--porcelain"]), "");
}

#[test]
fn no_input_makes_a_hook_fail_or_speak() {
    let sandbox = Sandbox::new();
    let deep = "[".repeat(50_000);
    let nested = format!(
        r#"{{"hook_event_name": "PreToolUse", "cwd": "/", "tool_name": "Read", "tool_input": {deep}"#
    );
    for hook in [SESSION_START, PRE_TOOL_USE, POST_TOOL_USE, USER_PROMPT] {
        for input in ["", "null", "{}", "\0\u{1}\u{ff}", &deep, &nested] {
            let outcome = run(sandbox.command(hook, &sandbox.dir).arg("--unknown"), input);
            assert_eq!(
                (outcome.code, &*outcome.stdout, &*outcome.stderr),
                (Some(0), "", ""),
                "{hook}"
            );
        }
    }
}

#[test]
fn a_denial_that_cannot_be_remembered_is_not_given() {
    let project = Project::indexed(SHOP);
    write(&project.sandbox.state.join("cache/sessions"), "a file where the folder should be");
    assert_eq!(project.bash("cat src/tax.ts"), ("no-state".into(), String::new()));
}

#[test]
fn a_search_names_every_file_or_passes() {
    let user = |n| {
        format!(
            "//- src/user{n}.ts\nimport {{ pay }} from './pay';\nexport function f() {{\n{}}}\n",
            "  pay();\n".repeat(9)
        )
    };
    let files = |count| {
        (0..count).map(user).collect::<String>() + "//- src/pay.ts\nexport function pay() {}\n"
    };
    let (rule, text) = Project::indexed(&files(200)).bash("grep -rn pay src");
    assert_eq!(rule, "identifier-search");
    assert!(
        text.len() <= 8000 && (0..200).all(|n| text.contains(&format!("user{n}.ts"))),
        "{text}"
    );
    assert_eq!(Project::indexed(&files(700)).bash("grep -rn pay src").0, "too-many-hits");
}

#[test]
fn a_stale_file_is_indexed_again_in_the_background() {
    let project = Project::indexed(SHOP);
    let tax = project.root.join("src/tax.ts");
    write(&tax, format!("// pulled\n{}", fs::read_to_string(&tax).unwrap()));
    assert_eq!(project.bash("cat src/tax.ts").0, "stale");
    let mut later = (0..600).map(|_| {
        std::thread::sleep(Duration::from_millis(50));
        project.bash("cat src/tax.ts")
    });
    assert!(later.find(|(rule, _)| rule != "stale").unwrap().1.contains("netOf 5-8"));
}

#[test]
fn a_rename_is_reported_even_after_a_refresh() {
    let project = Project::indexed(SHOP);
    let money = project.root.join("src/money.ts");
    let before = fs::read_to_string(&money).unwrap();
    write(&money, before.replace("roundCents", "toWholeCents"));
    project.sandbox.codegraph(&project.root, &["index"]).success();
    let event = json!({
        "hook_event_name": "PostToolUse", "tool_name": "Write",
        "tool_input": {"file_path": money}, "tool_response": {"originalFile": before},
    });
    let said = project.fire(POST_TOOL_USE, event, &[]).stdout;
    for place in ["src/checkout.ts:4:", "src/checkout.ts:12:", "src/invoice.ts:1:"] {
        assert!(said.contains(place), "{place}: {said}");
    }
    assert!(
        !said.contains("src/checkout.ts:11") && said.contains("src/checkout.ts:17 [string]"),
        "a comment is no use, and a string is a possible one: {said}"
    );
}

#[test]
fn calls_that_no_longer_fit_are_found_after_a_refresh_too() {
    let project = Project::indexed(
        "//- Scale.java\nclass Scale { void reset(int to) {} }\n//- Shop.java\nclass Shop { void \
         open(Scale it) { it.reset(); } }\n",
    );
    let event = json!({
        "hook_event_name": "PostToolUse", "tool_name": "Write",
        "tool_input": {"file_path": project.root.join("Scale.java")},
        "tool_response": {"originalFile": "class Scale { void reset() {} }\n"},
    });
    let said = project.fire(POST_TOOL_USE, event, &[]).stdout;
    assert!(said.contains("Shop.java:1"), "{said}");
}

#[cfg(unix)]
#[test]
fn a_session_puts_codegraph_on_the_agents_path_once() {
    let project = Project::indexed(SHOP);
    let file = project.sandbox.dir.join("env.sh");
    write(&file, "export THEIRS=kept");
    for _ in 0..2 {
        project.start(&[("CLAUDE_ENV_FILE", &file)]);
    }
    assert_eq!(fs::read_to_string(&file).unwrap().matches("export PATH").count(), 1);
    let mut shell = project.sandbox.command("/bin/sh", &project.sandbox.dir);
    let said =
        run(shell.args(["-c", "PATH=/nowhere; . ./env.sh; echo $THEIRS; codegraph --version"]), "")
            .success();
    assert!(said.starts_with("kept\ncodegraph "), "{said}");
}

#[test]
fn old_session_state_is_pruned() {
    let project = Project::indexed(SHOP);
    project.bash("cat src/tax.ts");
    let old = project.sandbox.state.join("cache/sessions/old");
    fs::File::create(&old)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(30 * 86_400))
        .unwrap();
    project.start(&[]);
    assert!(!old.exists());
    assert_eq!(project.bash("cat src/tax.ts").0, "repeated");
}

#[test]
fn grep_finds_text_and_says_when_it_does_not() {
    let Project { sandbox, root } = Project::indexed(SHOP);
    let grep =
        |arguments: &[&str]| sandbox.codegraph(&root.join("src"), &[&["grep"], arguments].concat());
    let everywhere = grep(&["ROUNDCENTS", "-i"]).success();
    assert!(
        everywhere.contains("8-14 checkOut(cart: Cart)") && everywhere.contains("README.md 1"),
        "{everywhere}"
    );
    assert!(!grep(&["roundCents", "vault"]).success().contains("checkout.ts"));
    assert!(grep(&["-F", "roundCents("]).success().contains("checkout.ts"));
    assert_eq!(grep(&["-w", "Cents"]).code, Some(1));
    let bad = grep(&["roundCents("]);
    assert!(bad.code == Some(2) && bad.stderr.contains("-F"), "{bad:?}");
    assert_eq!(grep(&["roundCents", "../.."]).code, Some(2));
}
