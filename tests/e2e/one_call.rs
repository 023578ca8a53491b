//! The forms that answer several things in one call, ranking by history, and `audit`.

use expect_test::expect;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, write};

const SHOP: &str = "
//- src/price.ts
export function round(n: number) {
  const cents = n * 100;
  return cents;
}
export function open() {}
//- src/till.ts
import { round } from './price';
export function close() {
  const sum = round(1);
  return round(sum);
}
export function open() {}
//- notes.txt
round up
";

/// The exit code, and the answer without its last line if that names the commit.
fn ask(commands: &[&str]) -> String {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    let answer = |command: &&str| {
        let outcome = sandbox.codegraph(&root, &Vec::from_iter(command.split(' ')));
        let text = outcome.stdout.split("[working tree").next().unwrap().to_owned();
        format!("$ {command}: {}\n{text}", outcome.code.unwrap())
    };
    commands.iter().map(answer).collect()
}

#[test]
fn an_unknown_target_spoils_no_other_and_a_tie_is_answered_for_each() {
    expect![[r#"
        $ show round zebra till.ts:3-4: 0
        round (function, src/price.ts:1-4)
        1	export function round(n: number) {
        2	  const cents = n * 100;
        3	  return cents;
        4	}
        Called by: till.ts:3 close
        No symbol `zebra` in the index.
        src/till.ts
        3	  const sum = round(1);
        4	  return round(sum);
        $ show open: 0
        `open` has 2 meanings. Each in turn:
        open (function, src/price.ts:5) [possibly dead]
        5	export function open() {}
        open (function, src/till.ts:6) [possibly dead]
        6	export function open() {}
        $ show zebra yak: 1
        No symbol `zebra` in the index.
        No symbol `yak` in the index.
    "#]]
    .assert_eq(&ask(&["show round zebra till.ts:3-4", "show open", "show zebra yak"]));
}

#[test]
fn grep_gives_whole_symbols_context_or_file_names() {
    expect![[r#"
        $ grep --source round: 0
        5 matching lines in 3 files:
        round src/price.ts:1-4
        1	export function round(n: number) {
        2	  const cents = n * 100;
        3	  return cents;
        4	}
        close src/till.ts:2-5
        2	export function close() {
        3	  const sum = round(1);
        4	  return round(sum);
        5	}
        Also 2 lines:
        src/till.ts
         1: import { round } from './price';
        In other files, which are not quoted:
         notes.txt 1
        Ignored files were not scanned.
        $ grep -B1 -e cents; -e sum. src: 0
        3 matching lines in 2 files:
        in round (1-4) src/price.ts:2-3
        2	  const cents = n * 100;
        3	  return cents;
        in close (2-5) src/till.ts:2-4
        2	export function close() {
        3	  const sum = round(1);
        4	  return round(sum);
        Ignored files were not scanned.
        $ grep -l round(\|zebra: 0
        src/price.ts
        src/till.ts
    "#]]
    .assert_eq(&ask(&[
        "grep --source round",
        "grep -B1 -e cents; -e sum. src",
        r"grep -l round(\|zebra",
    ]));
}

#[test]
fn several_answers_share_one_budget() {
    let sandbox = Sandbox::new();
    let function =
        |n: usize| format!("function f{n}() {{\n{}}}\n", "  console.log(1);\n".repeat(40 * n));
    let root =
        sandbox.repo("long", &format!("//- a.ts\n{}", String::from_iter((0..4).map(function))));
    let text =
        sandbox.codegraph(&root, &["show", "f3", "f2", "f1", "f0", "--budget", "500"]).success();
    assert!(
        text.len() <= 2000 && (0..4).all(|n| text.contains(&format!("function f{n}("))),
        "{text}"
    );
    let json = sandbox.codegraph(&root, &["show", "f0", "zebra", "--json"]).success();
    let answers = &serde_json::from_str::<Value>(&json).unwrap()["answers"];
    assert_eq!((&answers[0]["file"], &answers[1]["ambiguous"]), (&json!("a.ts"), &json!(false)));
}

#[test]
fn a_task_prefers_the_twin_that_changed_for_such_messages() {
    let sandbox = Sandbox::new();
    let twin = "export function refund(sum: number) { return sum; }\n";
    let root = sandbox.repo("twins", &format!("//- a.ts\n{twin}//- b.ts\n{twin}"));
    let first_file = || {
        let text = "A refund loses a cent on leap days";
        let json = sandbox.codegraph(&root, &["explore", text, "--json"]).success();
        serde_json::from_str::<Value>(&json).unwrap()["source"][0]["file"].clone()
    };
    assert_eq!(first_file(), "a.ts");
    write(&root.join("b.ts"), format!("{twin}\n"));
    sandbox.commit(&root, "Count leap days");
    assert_eq!(first_file(), "b.ts");
}

#[test]
fn an_audit_gives_numbers_alone_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let root = sandbox.repo("shop", SHOP);
    let empty = sandbox.codegraph(&root, &["audit"]);
    assert!(empty.code == Some(1) && empty.stdout.starts_with("No transcripts"), "{empty:?}");

    let reply = |id: &str, read: u32, written: u32, content: Value| {
        let usage = json!({"input_tokens": 0, "cache_read_input_tokens": read, "cache_creation_input_tokens": written});
        json!({"type": "assistant", "cwd": root, "message": {"id": id, "usage": usage, "content": content}})
    };
    let read = json!([{"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": root.join("secret.ts")}}]);
    let result = json!([{"type": "tool_result", "tool_use_id": "t", "content": "a secret line of source here\n".repeat(1000)}]);
    let records = [
        json!({"type": "user", "cwd": root, "message": {"content": "a secret prompt"}}),
        reply("1", 0, 20_000, json!([])),
        reply("1", 0, 20_000, read),
        json!({"type": "user", "message": {"content": result}}),
        json!({"type": "from-the-future"}),
        reply("2", 20_000, 11_000, json!([])),
        reply("3", 0, 31_000, json!([])),
    ];
    let session =
        String::from_iter(records.map(|record| format!("{record}\r\n"))) + "{\"type\": \"cut";
    let name = root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let projects = sandbox.home.join(".claude/projects");
    write(&projects.join(&name).join("one.jsonl"), &session);
    write(&projects.join(&name).join("resumed.jsonl"), &session);
    let elsewhere = json!({"type": "user", "cwd": sandbox.dir.join("shop-2"), "message": {}});
    write(
        &projects.join(format!("{name}-2/other.jsonl")),
        format!("{elsewhere}\n{}", reply("9", 0, 99, json!([]))),
    );
    expect![[r#"
        3 requests in 2 transcripts cost 79500 uncached input tokens (a cache read counts as 0.1, a write as 1.25).
        Where it went (the parts overlap):
          33.8%  Large reads: whole files of over 300 lines (1 read)
           0.0%  Discovery: runs of requests that only read and search (0 requests)
           0.0%  Context carried beyond 200,000 tokens (0 requests)
          44.8%  Cache misses: context that was written again (1 request)
        The hooks would have saved an estimated 18.7%, net of their greeting and of the reads that follow an outline.
        What else would help:
          Compact before a long pause, and keep one model and one set of tools in a session: at most 45%.
        Skipped 4 records: damaged, or of an unknown type.
    "#]].assert_eq(&sandbox.codegraph(&root, &["audit"]).success());
    assert!(!sandbox.state.exists());
}
