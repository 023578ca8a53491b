//! The transform, as conversations that grow by one exchange at a time.

use bytes::Bytes;
use expect_test::expect;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::shrink::{Shrunk, shrink};

struct Chat {
    messages: Vec<Value>,
    may_rewrite: bool,
    journals: TempDir,
}

impl Chat {
    fn new(may_rewrite: bool) -> Self {
        let messages = vec![json!({"role": "user", "content": "Hello"})];
        Self { messages, may_rewrite, journals: tempfile::tempdir().unwrap() }
    }

    fn add(&mut self, tool: &str, input: Value, result: impl Into<Value>) -> &mut Self {
        let id = format!("toolu_{}", self.messages.len());
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": result.into()});
        self.messages.extend([
            json!({"role": "assistant", "content": [call]}),
            json!({"role": "user", "content": [result]}),
        ]);
        self
    }

    fn run(&mut self, command: &str, output: impl Into<Value>) -> &mut Self {
        self.add("Bash", json!({"command": command}), output)
    }

    fn edit(&mut self, path: &str) -> &mut Self {
        self.add("Edit", json!({"file_path": path}), "Updated.")
    }

    fn say(&mut self, block: Value) -> &mut Self {
        self.messages.push(json!({"role": "assistant", "content": [block]}));
        self
    }

    fn think(&mut self) -> &mut Self {
        self.say(json!({"type": "thinking", "thinking": "Hmm.", "signature": "c2ln"}))
    }

    fn original(&self) -> Bytes {
        json!({"messages": self.messages}).to_string().into()
    }

    /// What the API ends up accepting, if it refuses whatever change is new or takes it.
    fn send(&self, is_refused: bool) -> Bytes {
        match shrink(&self.original(), self.journals.path(), self.may_rewrite) {
            None => self.original(),
            Some(Shrunk { body, unconfirmed: None }) => body,
            Some(Shrunk { unconfirmed: Some(unconfirmed), .. }) if is_refused => {
                unconfirmed.journal.freeze().map(|()| unconfirmed.fallback).unwrap()
            }
            Some(Shrunk { body, unconfirmed: Some(unconfirmed) }) => {
                unconfirmed.journal.accept(&unconfirmed.changes).map(|()| body).unwrap()
            }
        }
    }

    /// The results that were changed.
    fn changes(&self) -> Vec<String> {
        let sent: Value = serde_json::from_slice(&self.send(false)).unwrap();
        let changed = sent["messages"]
            .as_array()
            .unwrap()
            .iter()
            .zip(&self.messages)
            .filter(|(new, old)| new != old);
        let results = changed.map(|(new, _)| &new["content"][0]["content"]);
        results
            .map(|result| result.as_str().map_or_else(|| result.to_string(), String::from))
            .collect()
    }
}

fn lines(word: &str) -> String {
    (1..=60).map(|number| format!("{word} {number} \"é\" of sixty\n")).collect()
}

/// Of two requests that end with their messages.
fn extends(later: &[u8], earlier: &[u8]) -> bool {
    later.starts_with(&earlier[..earlier.len() - "]}".len()])
}

/// Draws from few outputs and files, so that repeats are common.
fn grow(chat: &mut Chat, random: &mut fastrand::Rng) {
    let text = lines(&random.u8(..4).to_string());
    let path = format!("/{}.md", random.u8(..2));
    match random.u8(..8) {
        0 => chat.edit(&path),
        1 => chat.add(
            "Look",
            json!({}),
            json!([{"type": "text", "text": text}, {"type": "text", "text": "end"}]),
        ),
        2 => chat.add("Look", json!({}), json!([{"type": "image", "source": {"data": text}}])),
        3 => chat.say(json!({"type": "novel", "id": 7, "content": {"text": []}})),
        4 | 5 => chat.run("make", text),
        _ => chat.add("Read", json!({"file_path": path}), text),
    };
}

#[test]
fn by_default_each_forwarded_history_is_a_prefix_of_the_next() {
    let mut shortened = 0;
    for seed in 0..40 {
        let mut chat = Chat::new(false);
        let mut random = fastrand::Rng::with_seed(seed);
        let mut earlier = chat.send(false);
        for _ in 0..25 {
            grow(if random.bool() { chat.think() } else { &mut chat }, &mut random);
            let later = chat.send(random.u8(..12) == 0);
            assert!(extends(&later, &earlier), "seed {seed}");
            earlier = later;
        }
        shortened += usize::from(earlier.len() < chat.original().len());
    }
    assert!(shortened > 30, "{shortened}");
}

#[test]
fn rewriting_never_changes_what_a_thinking_block_follows() {
    let mut rewritten = 0;
    for seed in 0..40 {
        let mut chat = Chat::new(true);
        let mut random = fastrand::Rng::with_seed(seed);
        let mut last = chat.send(false);
        let mut bound = chat.send(false);
        for _ in 0..25 {
            if random.u8(..6) == 0 {
                bound = last;
                chat.think();
            }
            grow(&mut chat, &mut random);
            last = chat.send(random.u8(..20) == 0);
            assert!(extends(&last, &bound), "seed {seed}");
        }
        rewritten += usize::from(String::from_utf8_lossy(&last).contains("left out"));
    }
    assert!(rewritten > 15, "{rewritten}");
}

#[test]
fn a_stub_names_the_first_and_keeps_cache_markers() {
    let marked =
        json!([{"type": "text", "text": lines("a"), "cache_control": {"type": "ephemeral"}}]);
    let changes = Chat::new(false)
        .run("make test", lines("a"))
        .run("ls", "x")
        .run("ls", "x")
        .run("make", marked)
        .changes();
    expect![[r#"[{"type":"text","text":"[codegraph: identical to the result of the earlier Bash call toolu_1 (make test), so not repeated]","cache_control":{"type":"ephemeral"}}]"#]].assert_eq(&changes.join("\n"));
}

#[test]
fn no_stub_names_a_result_that_the_model_cannot_see() {
    let mut chat = Chat::new(true);
    assert!(
        chat.run("a", lines("a"))
            .say(json!({"type": "compaction"}))
            .run("b", lines("a"))
            .changes()
            .is_empty()
    );

    let mut chat = Chat::new(true);
    assert_eq!(
        chat.run("a", lines("a")).run("b", lines("a")).run("a", lines("new")).changes().len(),
        1
    );
    let cleared = json!({"messages": chat.messages, "context_management": {"edits": [{"type": "clear_tool_uses_1"}]}});
    assert!(shrink(&cleared.to_string().into(), Chat::new(true).journals.path(), true).is_none());

    let mut chat = Chat::new(true);
    assert_eq!(chat.run("a", lines("a")).run("a", lines("new")).changes().len(), 1);
    assert!(!chat.run("b", lines("a")).changes().concat().contains("identical"));
}

#[test]
fn where_no_refusal_would_warn_a_resumed_history_gets_no_stub_before_its_thinking() {
    let mut chat = Chat::new(false);
    chat.run("a", lines("a")).run("b", lines("a")).think().run("c", lines("a"));
    let thinking = json!({"block_binding": {"prefix_mismatch_behavior": "drop_block"}});
    let body = json!({"messages": chat.messages, "thinking": thinking}).to_string();
    let changes =
        shrink(&body.into(), chat.journals.path(), false).unwrap().unconfirmed.unwrap().changes;
    assert_eq!(changes.into_iter().map(|(_, id)| id).collect::<Vec<_>>(), ["toolu_6"]);
}

#[test]
fn a_superseded_read_becomes_an_outline_or_one_line() {
    let source = format!(
        "export class Till {{\n  open(at: Date) {{\n{}  }}\n}}\n",
        "    ring();\n".repeat(60)
    );
    let numbered: String =
        source.lines().zip(1..).map(|(line, number)| format!("{number}\t{line}\n")).collect();
    let mut chat = Chat::new(true);
    chat.add(
        "Read",
        json!({"file_path": "/p/a.ts"}),
        numbered + "\n<system-reminder>Mind.</system-reminder>",
    );
    chat.run("cd /p && cat a.ts", &*source)
        .run("sed -n 3,62p a.ts", lines("part"))
        .run("cat b.ts", lines("other"));
    assert!(chat.edit("/p/a.ts").edit("/p/b.ts").changes().is_empty());
    expect![[r#"
        [codegraph: /p/a.ts was edited and read again. This is the outline of what was read here]
        1-64 class Till
         2-63 open(at: Date)
        <system-reminder>Mind.</system-reminder>
        [codegraph: /p/a.ts was edited and read again. This is the outline of what was read here]
        1-64 class Till
         2-63 open(at: Date)
        [codegraph: lines 3-62 of a.ts left out; the file was edited and read again]"#]]
    .assert_eq(&chat.run("cat ./a.ts", lines("newest")).changes().join("\n"));
}

#[test]
fn a_path_that_fits_two_files_is_left_alone() {
    let mut chat = Chat::new(true);
    chat.run("cat a.md", lines("old"))
        .edit("/p/a.md")
        .edit("/q/a.md")
        .run("cat a.md", lines("new"));
    assert!(chat.changes().is_empty());
}

#[test]
fn half_a_surrogate_pair_does_not_undo_a_stub() {
    let mut chat = Chat::new(false);
    chat.run("a", lines("HALF"))
        .run("a", lines("HALF"))
        .messages
        .push(json!({"role": "user", "content": "HALF"}));
    let body = String::from_utf8_lossy(&chat.original()).replace("HALF", r"\ud83d");
    assert!(shrink(&body.into(), chat.journals.path(), true).is_some());
}
