//! The real Claude Code client against a scripted API, in a network namespace that has only a
//! loopback device.
//!
//! It needs `unshare` and `ip`, and the client's path in `CODEGRAPH_TEST_CLAUDE`. `.ci/run` sees to
//! that.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::hooks::SHOP;
use crate::proxy::Permanent;
use crate::sandbox::{CODEGRAPH, Sandbox, run, write};

const CLIENT: &str = "CODEGRAPH_TEST_CLAUDE";
const ISOLATED: &str = "CODEGRAPH_TEST_ISOLATED";

#[test]
#[ignore = "needs the Claude Code client; .ci/run installs it"]
fn the_real_client_hears_every_hook() {
    let Some(client) = isolated_client() else { return };
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    write(
        &sandbox.home.join(".claude/settings.json"),
        r#"{"permissions": {"deny": ["Read(./src/vault/**)"]}}"#,
    );
    sandbox.codegraph(&root, &["install"]).success();
    let bash = |command: &str| ("Bash", json!({"command": command}));
    let read = ("Read", json!({"file_path": root.join("src/tax.ts")}));
    let edit = json!({"file_path": root.join("src/tax.ts"), "old_string": "netOf(gross", "new_string": "net(gross"});
    let script = [
        read.clone(),
        bash("grep -rn postEntry ."),
        read,
        bash("grep -n subtotal src/checkout.ts"),
        ("Edit", edit),
        bash("codegraph show formatPrice"),
        bash("codegraph summary"),
        bash("codegraph uninstall"),
    ];
    let command = [&client, "-p", "Look into applyDiscount", "--allowedTools", "Edit"];
    let messages = converse(&sandbox, &root, &command, script.into());

    let results = tool_results(&messages);
    let expected = [
        (true, "forSaleInAustria 14-25"),
        (true, "closeYear"),
        (false, "const isReduced"),
        (false, "cart.subtotal()"),
        (false, "tax.ts"),
        (false, "toFixed"),
        (false, "src/main.ts"),
        (true, "approval"),
    ];
    assert_eq!(results.len(), expected.len(), "{messages:#}");
    for (result, (is_error, text)) in results.into_iter().zip(expected) {
        assert!(
            (result["is_error"] == true) == is_error && result.to_string().contains(text),
            "{text}: {result:#}"
        );
    }
    let all = messages.to_string();
    assert!(
        messages[0].to_string().contains("src/main.ts")
            || messages[1].to_string().contains("src/main.ts"),
        "{all}"
    );
    for context in
        ["applyDiscount src/money.ts:12-14", "8-14 function checkOut", "netOf is now net"]
    {
        assert!(all.contains(context), "{context}: {messages:#}");
    }
    assert!(!all.contains("juniper"), "a denied file was quoted: {messages:#}");
}

#[test]
#[ignore = "needs the Claude Code client; .ci/run installs it"]
fn the_real_client_calls_the_server_unasked_and_lists_the_skills() {
    let Some(client) = isolated_client() else { return };
    for scope in ["user", "local"] {
        let sandbox = Sandbox::new();
        let root = sandbox.repo("shop", SHOP);
        sandbox.codegraph(&root, &["install", "--scope", scope]).success();
        let script = [
            ("mcp__codegraph__show", json!({"target": "formatPrice"})),
            ("Skill", json!({"skill": "graph"})),
        ];
        let command = [&client, "-p", "Hello", "--allowedTools", "Skill"];
        let messages = converse(&sandbox, &root, &command, script.into());
        assert!(tool_results(&messages)[0].to_string().contains("toFixed"), "{messages:#}");
        for text in ["graph-classify", "graph-insights", "graph-sync", "codegraph index --force"] {
            assert!(messages.to_string().contains(text), "{text}: {messages:#}");
        }
    }
}

#[test]
#[ignore = "needs the Claude Code client; .ci/run installs it"]
fn the_real_client_installs_the_plugin() {
    let Some(client) = isolated_client() else { return };
    let sandbox = Sandbox::new();
    let (root, folder) =
        (sandbox.repo("shop", SHOP), concat!(env!("CARGO_MANIFEST_DIR"), "/install"));
    let plugin = |arguments: &[&str]| {
        run(sandbox.command(&client, &root).arg("plugin").args(arguments), "").success()
    };
    for manifest in ["plugin.json", "marketplace.json"] {
        let verdict = plugin(&["validate", &format!("{folder}/.claude-plugin/{manifest}")]);
        assert!(verdict.trim_end().ends_with("Validation passed"), "{verdict}");
    }
    plugin(&["marketplace", "add", folder]);
    plugin(&["install", "codegraph@codegraph"]);

    let path = format!("PATH={}:/usr/bin:/bin", Path::new(CODEGRAPH).parent().unwrap().display());
    let tool = "mcp__plugin_codegraph_codegraph__show";
    let command = ["env", &path, &client, "-p", "Hello", "--allowedTools", tool];
    let all =
        converse(&sandbox, &root, &command, [(tool, json!({"target": "formatPrice"}))].into())
            .to_string();
    for text in ["src/main.ts", "toFixed", "codegraph:graph-sync"] {
        assert!(all.contains(text), "{text}: {all}");
    }
    run(sandbox.command("env", &root).args([&path, CODEGRAPH, "doctor"]), "").success();
    sandbox.codegraph(&root, &["install"]).success();
    assert!(sandbox.codegraph(&root, &["doctor"]).success().contains("each runs twice"));
}

#[test]
#[ignore = "needs the Claude Code client; .ci/run installs it"]
fn the_real_client_works_through_the_proxy() {
    let Some(client) = isolated_client() else { return };
    for is_permanent in [false, true] {
        let sandbox = Sandbox::new();
        let root = sandbox.repo("shop", SHOP);
        let command = match is_permanent {
            true => &[&client, "-p", "Hello"][..],
            false => &[CODEGRAPH, "wrap", &client, "-p", "Hello"],
        };
        let _stopped_on_drop = is_permanent.then(|| Permanent::install(&sandbox));
        let read = ("Bash", json!({"command": "head -40 src/tax.ts"}));
        let messages = converse(&sandbox, &root, command, [read.clone(), read].into());
        let [first, second] = tool_results(&messages)[..] else { panic!("{messages:#}") };
        assert!(
            first.to_string().contains("forSaleIn") && second.to_string().contains("identical to"),
            "{messages:#}"
        );
    }
}

#[test]
#[ignore = "needs the Claude Code client; .ci/run installs it"]
fn the_real_client_is_warned_once_it_has_entered_a_worktree() {
    let Some(client) = isolated_client() else { return };
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", "//- a.ts\nexport function committed() {}\n");
    write(&root.join("a.ts"), "export function uncommitted() {}\n");
    sandbox.codegraph(&root, &["install"]).success();
    let show = ("mcp__codegraph__show", json!({"target": "a.ts:1"}));
    let script = [show.clone(), ("EnterWorktree", json!({"name": "new"})), show];
    let command = [&client, "-p", "Hello", "--allowedTools", "EnterWorktree"];
    let messages = converse(&sandbox, &root, &command, script.into());
    let all = messages.to_string();
    assert_eq!(all.matches("not from your worktree").count(), 1, "{messages:#}");
    assert!(all.contains("pass root: ") && all.contains("worktrees/new"), "{messages:#}");
}

#[test]
#[ignore = "needs the Claude Code client; .ci/run installs it"]
fn what_the_real_client_refuses_to_read_is_not_shown_either() {
    let Some(client) = isolated_client() else { return };
    for (file, start, rule) in [
        ("home/.claude/settings.json", "", "Read(./web/vault/**)"),
        ("shop/.claude/settings.json", "", "Read(/web/vault/**)"),
        ("shop/.claude/settings.json", "", "Read(key.ts)"),
        ("shop/.claude/settings.local.json", "web", "Read(./vault/**)"),
    ] {
        let sandbox = Sandbox::new();
        let root = sandbox.repo("shop", "//- web/vault/key.ts\nexport const key = 'HIDDEN';\n");
        write(&sandbox.dir.join(file), json!({"permissions": {"deny": [rule]}}).to_string());
        sandbox.codegraph(&root, &["install"]).success();
        let script = [
            ("Read", json!({"file_path": root.join("web/vault/key.ts")})),
            ("mcp__codegraph__show", json!({"target": "key"})),
        ];
        let messages = converse(&sandbox, &root.join(start), &[&client, "-p", "Hi"], script.into());
        let results = tool_results(&messages);
        assert!(results[0].to_string().contains("denied"), "{rule}: {:#}", results[0]);
        assert!(!messages.to_string().contains("HIDDEN"), "{rule}: {:#}", results[1]);
    }
}

#[test]
#[ignore = "needs the Claude Code client; .ci/run installs it"]
fn a_project_s_hooks_run_in_the_real_client_for_those_who_have_them() {
    let Some(client) = isolated_client() else { return };
    for has_them in [true, false] {
        let sandbox = Sandbox::new();
        let root = sandbox.repo("shop", SHOP);
        sandbox.codegraph(&root, &["install", "--scope", "project"]).success();
        let folder = if has_them { Path::new(CODEGRAPH).parent().unwrap() } else { &root };
        let path = format!("PATH={}:/usr/bin:/bin", folder.display());
        let read = ("Read", json!({"file_path": root.join("src/tax.ts")}));
        let messages =
            converse(&sandbox, &root, &["env", &path, &client, "-p", "Hi"], [read].into());
        assert_eq!(tool_results(&messages)[0]["is_error"] == true, has_them, "{messages:#}");
    }
}

#[test]
#[ignore = "needs the Claude Code client; .ci/run installs it"]
fn a_note_is_saved_from_the_real_client_s_sandbox() {
    let Some(client) = isolated_client() else { return };
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    let settings = json!({"sandbox": {"enabled": true, "failIfUnavailable": true}});
    write(&sandbox.home.join(".claude/settings.json"), settings.to_string());
    sandbox.codegraph(&root, &["install"]).success();
    let bash = |command: &str| ("Bash", json!({"command": command}));
    let outside = sandbox.state.join("outside");
    let script = [
        bash("codegraph note add 'Tills close at six.'"),
        bash(&format!("touch {}", outside.display())),
    ];
    let command = [&client, "-p", "Hi", "--allowedTools", "Bash"];
    let messages = converse(&sandbox, &root, &command, script.into());
    let notes = sandbox.codegraph(&root, &["note", "list"]).stdout;
    assert!(notes.contains("Tills close"), "{:#?}", tool_results(&messages));
    assert!(!outside.exists(), "the sandbox was not on");
}

fn tool_results(messages: &Value) -> Vec<&Value> {
    let blocks = messages
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|message| message["content"].as_array())
        .flatten();
    blocks.filter(|block| block["type"] == "tool_result").collect()
}

/// The client's path, in the namespace. Outside it, runs the calling test again in one and gives
/// `None`.
fn isolated_client() -> Option<String> {
    let client = env::var(CLIENT)
        .unwrap_or_else(|_| panic!("set {CLIENT} to the path of the claude binary"));
    if env::var_os(ISOLATED).is_none() {
        run_again_isolated(&client);
        return None;
    }
    let devices = fs::read_to_string("/proc/self/net/dev").unwrap();
    assert_eq!(
        devices.lines().filter_map(|line| Some(line.split_once(':')?.0.trim())).collect::<Vec<_>>(),
        ["lo"]
    );
    Some(client)
}

fn run_again_isolated(client: &str) {
    let mut command = Command::new("unshare");
    command.args([
        "--net",
        "--map-root-user",
        "sh",
        "-c",
        r#"ip link set lo up && exec "$@""#,
        "sh",
    ]);
    command.arg(env::current_exe().unwrap()).args([
        "--ignored",
        "--exact",
        thread::current().name().unwrap(),
    ]);
    command.env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin");
    let outcome =
        run(command.env(ISOLATED, "1").env(CLIENT, fs::canonicalize(client).unwrap()), "");
    assert!(
        outcome.code == Some(0) && outcome.stdout.contains("1 passed"),
        "{}{}",
        outcome.stdout,
        outcome.stderr
    );
}

/// Stands in for the model: makes one tool call in each turn, and keeps the conversation that it
/// was last sent.
struct Model {
    script: VecDeque<(&'static str, Value)>,
    messages: Value,
}

/// Gives the messages of the last request.
fn converse(
    sandbox: &Sandbox,
    root: &Path,
    command_line: &[&str],
    script: VecDeque<(&'static str, Value)>,
) -> Value {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let model = Arc::new(Mutex::new(Model { script, messages: Value::Null }));
    let served = Arc::clone(&model);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let model = Arc::clone(&served);
            thread::spawn(move || serve(&stream, &model));
        }
    });
    let mut command = sandbox.command("timeout", root);
    command.arg("120").args(command_line);
    command
        .env("ANTHROPIC_BASE_URL", format!("http://{address}"))
        .env("ANTHROPIC_API_KEY", "scripted");
    command.env("CODEGRAPH_PROXY_UPSTREAM", format!("http://{address}"));
    command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("DISABLE_AUTOUPDATER", "1");
    command
        .envs(["TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, &sandbox.dir)));
    run(command.env("SHELL", "/bin/bash").env("CODEGRAPH_HOOK_DEADLINE_MS", "8000"), "").success();
    model.lock().unwrap().messages.take()
}

fn serve(mut stream: &TcpStream, model: &Mutex<Model>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head
        .iter()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
    let request: Value =
        serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    let (kind, body) = match request["stream"].as_bool() {
        Some(true) => ("text/event-stream", model.lock().ok()?.turn(&request)),
        _ => ("application/json", json!({"input_tokens": 1}).to_string()),
    };
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {length}\r\nconnection: \
         close\r\n\r\n{body}"
    )
    .ok()
}

impl Model {
    fn turn(&mut self, request: &Value) -> String {
        // Side requests, such as the one for a title, offer no tools.
        let is_main = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
        if is_main {
            self.messages = request["messages"].clone();
        }
        let id = format!("{}_{}", is_main, self.script.len());
        let (block, delta, stop) = match is_main.then(|| self.script.pop_front()).flatten() {
            Some((name, input)) => (
                json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {}}),
                json!({"type": "input_json_delta", "partial_json": input.to_string()}),
                "tool_use",
            ),
            None => (
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": "Done."}),
                "end_turn",
            ),
        };
        let usage = json!({"input_tokens": 1, "output_tokens": 1});
        let message = json!({
            "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": request["model"],
            "content": [], "usage": usage,
        });
        let events = [
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": block}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
            json!({"type": "message_stop"}),
        ];
        events
            .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
            .concat()
    }
}
