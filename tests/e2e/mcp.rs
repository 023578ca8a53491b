//! `codegraph mcp`, by raw JSON-RPC and by the official SDK's client.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::hooks::SHOP;
use crate::sandbox::{CODEGRAPH, Sandbox, run, write};

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    notifications: Vec<Value>,
}

impl Client {
    fn start(sandbox: &Sandbox, cwd: &Path, arguments: &[&str]) -> Self {
        let mut command = sandbox.command(CODEGRAPH, cwd);
        let mut server = command
            .arg("mcp")
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self { server, replies, notifications: Vec::new() };
        let me = json!({"name": "test", "version": "1"});
        client.ask(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": me}),
        );
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        for line in (&mut self.replies).lines() {
            match serde_json::from_str::<Value>(&line.unwrap()).unwrap() {
                reply if reply["id"] == 1 => return reply,
                notification => self.notifications.push(notification),
            }
        }
        panic!("the server ended");
    }

    /// Whether it is an error, and the text.
    fn call(&mut self, tool: &str, arguments: Value) -> (bool, String) {
        let reply = self.ask(
            "tools/call",
            json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": 7}}),
        );
        let text =
            reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"));
        (reply["result"]["isError"] == true, text.into())
    }

    fn finish(mut self) {
        drop(self.server.stdin.take());
        assert!(self.server.wait().unwrap().success());
    }
}

#[test]
fn each_tool_answers_as_its_command_does() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    write(
        &root.join("src/money.ts"),
        std::fs::read_to_string(root.join("src/money.ts")).unwrap().replace("100", "10"),
    );
    let mut client = Client::start(&sandbox, &sandbox.home, &["--root", root.to_str().unwrap()]);
    // The first search says once that there is no model.
    sandbox.codegraph(&root, &["search", "tax"]);
    let cases = [
        ("explore", json!({"question": "checkOut"}), "explore checkOut"),
        ("find", json!({"query": "discount", "by": "meaning"}), "search discount"),
        ("find", json!({"query": "round", "kinds": ["function"]}), "find round --kind function"),
        (
            "find",
            json!({"query": "ROUNDcents", "by": "text", "ignore_case": true}),
            "grep -i ROUNDcents",
        ),
        ("show", json!({"target": "formatPrice"}), "show formatPrice"),
        ("show", json!({"targets": ["formatPrice", "refund"]}), "show formatPrice refund"),
        (
            "find",
            json!({"query": "toFixed", "by": "text", "source": true}),
            "grep --source toFixed",
        ),
        (
            "trace",
            json!({"relation": "path", "target": "checkOut", "to": "formatPrice"}),
            "trace checkOut formatPrice",
        ),
        (
            "trace",
            json!({"relation": "refs", "target": "roundCents", "kinds": ["import"]}),
            "refs roundCents --kind import",
        ),
        (
            "trace",
            json!({"relation": "callees", "target": "formatPrice", "unresolved": true}),
            "callees formatPrice --unresolved",
        ),
        (
            "trace",
            json!({"relation": "impact", "target": "roundCents", "tests": true}),
            "impact roundCents --tests",
        ),
        ("project", json!({"report": "cycles", "all": true}), "cycles --all"),
        (
            "show",
            json!({"target": "src/tax.ts", "outline": true, "budget": 100}),
            "outline src/tax.ts --budget 100",
        ),
        (
            "trace",
            json!({"relation": "callers", "target": "roundCents", "depth": 2}),
            "callers roundCents --depth 2",
        ),
        ("trace", json!({"relation": "callees", "target": "checkOut"}), "callees checkOut"),
        ("trace", json!({"relation": "refs", "target": "roundCents"}), "refs roundCents"),
        ("trace", json!({"relation": "impact", "target": "roundCents"}), "impact roundCents"),
        ("trace", json!({"relation": "impact", "since": "HEAD"}), "impact --since HEAD"),
        ("trace", json!({"relation": "deps", "target": "src/tax.ts"}), "deps src/tax.ts"),
        ("project", json!({"report": "summary"}), "summary"),
        ("project", json!({"report": "files", "filter": "src"}), "files src"),
        ("recall", json!({"what": "history", "target": "checkOut"}), "history checkOut"),
        ("recall", json!({"what": "dead", "application": true}), "insights dead --application"),
        ("recall", json!({"what": "insights"}), "insights"),
        ("recall", json!({"what": "rules", "target": "src"}), "check --for src"),
        ("recall", json!({"what": "unclassified"}), "label list --unclassified"),
    ];
    for (tool, arguments, command) in cases {
        let expected = sandbox.codegraph(&root, &command.split(' ').collect::<Vec<_>>()).success();
        assert_eq!(client.call(tool, arguments), (false, expected), "{command}");
    }
    client.finish();
}

#[test]
fn notes_labels_and_logs_go_through_their_tools() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    write(&root.join(".codegraph.toml"), "domains = 'billing'\nlogs = 'app.log'\n");
    write(&root.join("app.log"), "WARN refunds skip roundCents\n");
    let mut client = Client::start(&sandbox, &root, &[]);
    let (_, added) = client
        .call("remember", json!({"action": "add_note", "text": "Ask the bank.", "on": "refund"}));
    let id = added.lines().nth(1).unwrap().split(' ').next().unwrap();
    for (tool, arguments, expected) in [
        (
            "recall",
            json!({"what": "notes", "query": "bank"}),
            "src/checkout.ts:refund: Ask the bank.",
        ),
        ("remember", json!({"action": "remove_note", "id": id}), "was removed"),
        ("recall", json!({"what": "notes"}), "No notes"),
        (
            "remember",
            json!({"action": "set_label", "domain": "billing", "targets": ["refund"]}),
            "Stored 1 label",
        ),
        ("find", json!({"domain": "billing"}), "refund"),
        ("remember", json!({"action": "remove_label", "targets": ["refund"]}), "Removed 1 label"),
        ("logs", json!({"pattern": "skip", "level": "warn"}), "refund src/checkout.ts:17"),
    ] {
        let (is_error, text) = client.call(tool, arguments);
        assert!(!is_error && text.contains(expected), "{text}");
    }
    client.finish();
}

#[test]
fn faults_are_tool_errors_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let (root, other) = (
        sandbox.repo("shop", SHOP),
        sandbox.repo("other", "//- a.ts\nexport function theirs() {}\n"),
    );
    write(
        &root.join(".claude/settings.json"),
        r#"{"permissions": {"deny": ["Read(./src/vault/**)"]}}"#,
    );
    let mut client = Client::start(&sandbox, &root, &[]);
    for (tool, arguments, cause) in [
        ("show", json!({"symbol": "a"}), "unknown field `symbol`"),
        ("find", json!({"kinds": ["gizmo"]}), "`kinds` has `gizmo`"),
        ("trace", json!({"relation": "callers"}), "`target` is missing"),
        ("trace", json!({"relation": "impact", "since": "--output=x"}), "--output=x"),
        ("show", json!({"target": "theirs", "root": other}), "not trusted"),
    ] {
        let (is_error, text) = client.call(tool, arguments);
        assert!(is_error && text.contains(cause) && text.contains("built-in"), "{text}");
    }
    assert_eq!(client.ask("tools/call", json!({"name": "nope"}))["error"]["code"], -32602);
    assert!(!client.call("find", json!({"query": "juniper", "by": "text"})).1.contains("vault"));
    let (_, text) =
        client.call("trace", json!({"relation": "refs", "target": "roundCents", "depth": 2}));
    assert!(text.contains("src/money.ts") && text.contains("`depth` does not apply"), "{text}");
    client.finish();
}

#[test]
fn pages_are_written_beside_the_index_and_nowhere_else() {
    let sandbox = Sandbox::new();
    let mut client = Client::start(&sandbox, &sandbox.repo("shop", SHOP), &[]);
    for report in ["map", "dashboard"] {
        let (_, text) = client.call("project", json!({"report": report}));
        let path = Path::new(text.lines().next().unwrap().split_once(" to ").unwrap().1);
        assert!(
            path.starts_with(&sandbox.state)
                && std::fs::read_to_string(path).unwrap().contains("src/money.ts")
        );
    }
    assert!(client.call("project", json!({"report": "map", "out": "a.html"})).0);
    client.finish();
}

#[test]
fn a_first_build_reports_its_progress() {
    let sandbox = Sandbox::new();
    let files: String =
        (0..300).map(|n| format!("//- f{n}.ts\nexport function f{n}() {{}}\n")).collect();
    let mut client = Client::start(&sandbox, &sandbox.repo("many", &files), &[]);
    assert!(client.call("project", json!({"report": "reindex"})).1.contains("300 files"));
    let progress = &client.notifications[0]["params"];
    assert_eq!(
        (progress["progressToken"].as_u64(), progress["total"].as_f64()),
        (Some(7), Some(300.0))
    );
    client.finish();
}

#[test]
#[ignore = "needs the MCP SDK; .ci/run installs it"]
fn the_official_client_connects_lists_and_calls() {
    let sandbox = Sandbox::new();
    let mut node = sandbox.command("node", &sandbox.repo("shop", SHOP));
    node.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/node/mcp_client.js"), CODEGRAPH]);
    let seen = run(&mut node, "").success();
    assert!(seen.contains("trace") && seen.contains("toFixed"), "{seen}");
}

#[test]
fn the_hook_tells_an_agent_in_a_worktree_which_root_to_pass() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\n");
    sandbox.git(&root, &["worktree", "add", "-q", ".claude/worktrees/new"]);
    let tree = root.join(".claude/worktrees/new");
    write(&tree.join("b.ts"), "export function onlyThere() {}\n");
    let warning = |cwd: &Path, tool: &str, input: Value| {
        let payload = json!({
            "hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": tool, "tool_input": input,
        });
        let mut hook = sandbox.command(env!("CARGO_BIN_EXE_codegraph-pre-tool-use"), cwd);
        let reply = run(hook.env("CLAUDE_PROJECT_DIR", &root), &payload.to_string()).success();
        serde_json::from_str::<Value>(&reply).unwrap_or_default()["hookSpecificOutput"].take()
    };
    let show = "mcp__codegraph__show";
    let output = warning(&tree, show, json!({"target": "onlyThere"}));
    assert!(output.get("permissionDecision").is_none() && output.get("updatedInput").is_none());
    let told = output["additionalContext"].as_str().unwrap().split_once("root: ").unwrap().1;
    let input =
        json!({"target": "onlyThere", "root": serde_json::from_str::<Value>(told).unwrap()});
    let mut client = Client::start(&sandbox, &root, &[]);
    assert!(client.call("show", input).1.contains("b.ts"));
    client.finish();

    assert!(warning(&root, show, json!({})).is_null());
    assert!(warning(&tree, show, json!({"root": root})).is_null());
    assert!(warning(&tree, "mcp__other__show", json!({})).is_null());
}
