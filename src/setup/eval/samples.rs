//! The steps of a verdict table, which are written in Claude Code's words, in another client's.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::table::{Row, Step};
use crate::clients::agent::{Agent, Tool};
use crate::setup::Chosen;
use crate::setup::template::{fill, has_place_for};
use crate::steer::rule::Effect;
use crate::steer::shell::{self, powershell};

/// A client's `samples.json`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Samples {
    /// The fields of every payload.
    common: Map<String, Value>,
    /// The payloads of each kind of step. An edit has one before it and one after.
    steps: BTreeMap<String, Vec<Map<String, Value>>>,
    /// Where a reply says `deny`, as a JSON pointer like the next two.
    decision: Option<String>,
    denial: String,
    context: String,
}

/// The values for the payloads of one step.
#[derive(Default)]
struct Values {
    /// A client whose payloads have no place for one of these cannot play the step.
    required: Map<String, Value>,
    optional: Map<String, Value>,
}

/// Whether the client has the tools, the shell, the arguments and the events of a row.
pub fn suits(row: &Row, client: Chosen) -> bool {
    if row.client.as_ref().is_some_and(|name| name != client.name()) {
        return false;
    }
    let Chosen::Other(agent) = client else { return true };
    // If the samples are faulty, playing the row says so.
    Samples::of(agent).ok().is_none_or(|samples| {
        let can_play = |step, fields: &Map<String, Value>| {
            let payloads = samples.payloads(step, "", fields);
            payloads.is_some_and(|all| all.iter().all(|it| means_the_same(agent, it)))
        };
        can_play(&row.call, &row.event) && row.before.iter().all(|step| can_play(step, &Map::new()))
    })
}

/// The table's commands are for a POSIX shell. On Windows most clients have PowerShell, which reads
/// only some of them alike.
fn means_the_same(agent: &Agent, payload: &Value) -> bool {
    let message = (agent.decode)(&payload.to_string().replace("{ROOT}", "C:/root"));
    match message.ok().and_then(|message| message.tool) {
        Some(Tool::Shell { command, is_powershell: true, .. }) => powershell::to_posix(&command)
            .is_some_and(|line| shell::understand(&line) == shell::understand(&command)),
        _ => true,
    }
}

impl Samples {
    pub fn of(agent: &Agent) -> Result<Self> {
        serde_json::from_str(agent.samples)
            .with_context(|| format!("the samples of {} are faulty", agent.title))
    }

    /// `None` when the client cannot express the step. `fields` are those that a row replaces.
    pub fn payloads(
        &self,
        step: &Step,
        session: &str,
        fields: &Map<String, Value>,
    ) -> Option<Vec<Value>> {
        if let Step::Raw(text) = step {
            return Some(vec![text.as_str().into()]);
        }
        if matches!(step, Step::Note { .. } | Step::Append { .. } | Step::Index | Step::Unindex) {
            return Some(Vec::new());
        }
        let (kind, Values { mut required, mut optional }) = values_of(step)?;
        optional.extend(fields_of(json!({"session_id": session, "cwd": "{ROOT}"})));
        required.extend(fields.clone());
        let whole = |own: &Map<String, Value>| {
            Value::Object(self.common.clone().into_iter().chain(own.clone()).collect())
        };
        let templates: Vec<Value> = self.steps.get(kind)?.iter().map(whole).collect();
        let has_place = |name: &String| templates.iter().any(|it| has_place_for(it, name));
        if !required
            .keys()
            .all(|name| has_place(name) || stand_ins(name, &optional).any(|it| has_place(&it)))
        {
            return None;
        }
        optional.extend(required);
        templates.iter().map(|template| fill(template, &optional)).collect()
    }

    pub fn read_reply(&self, reply: &Value) -> Result<(Effect, String)> {
        let text_at = |pointer: &str| Some(reply.pointer(pointer)?.as_str()?.to_owned());
        let denial = text_at(&self.denial);
        if let Some(pointer) = &self.decision {
            let (decision, expected) = (text_at(pointer), denial.as_ref().map(|_| "deny"));
            ensure!(decision.as_deref() == expected, "it answered {decision:?}");
        }
        match denial {
            Some(text) => Ok((Effect::Deny, text)),
            None => Ok((Effect::Add, text_at(&self.context).context("its reply holds no text")?)),
        }
    }
}

/// The values that say the same as a required one, for a client that spells it differently.
fn stand_ins<'a>(name: &str, given: &'a Map<String, Value>) -> impl Iterator<Item = String> + 'a {
    let names: &[&str] = match name {
        "offset" => &["range"],
        "limit" => &["range", "last_line"],
        "names_only" => &["output_mode"],
        _ => &[],
    };
    names.iter().filter(|name| given.contains_key(**name)).map(|&name| name.to_owned())
}

fn values_of(step: &Step) -> Option<(&'static str, Values)> {
    let optional = |values: Value| Values { optional: fields_of(values), ..Values::default() };
    Some(match step {
        Step::Bash(command) => ("Bash", optional(json!({"command": command}))),
        Step::Read(input) => ("Read", of_read(input.as_object()?.clone())),
        Step::Grep(input) => ("Grep", of_grep(input.as_object()?.clone())?),
        Step::AfterBash { command, stdout } => {
            let as_json = json!({"exitCode": 0, "stdout": stdout}).to_string();
            let values = json!({"command": command, "stdout": stdout, "stdout_as_json": as_json});
            ("AfterBash", optional(values))
        }
        Step::AfterGrep { input, content } => {
            let mut values = of_grep(input.as_object()?.clone())?;
            values.optional.insert("content".into(), content.as_str().into());
            ("AfterGrep", values)
        }
        Step::Edit { path, old, new } => {
            let hunk = format!("@@\n{}{}", marked('-', old), marked('+', new));
            let patch = patch("Update", path, &hunk);
            let file = format!("{{ROOT}}/{path}");
            let values =
                json!({"file_path": file, "old_string": old, "new_string": new, "patch": patch});
            ("Edit", optional(values))
        }
        Step::Write { path, text } => {
            let patch = patch("Add", path, &marked('+', text));
            let file = format!("{{ROOT}}/{path}");
            ("Write", optional(json!({"file_path": file, "content": text, "patch": patch})))
        }
        Step::Prompt(prompt) => ("Prompt", optional(json!({"prompt": prompt}))),
        Step::SessionStart(source) => {
            let mut values = optional(json!({"source": source}));
            if source != "startup" {
                values.required = values.optional.clone();
            }
            ("SessionStart", values)
        }
        Step::SubagentStart(kind) => {
            ("SubagentStart", optional(json!({"agent_id": "agent", "agent_type": kind})))
        }
        Step::Raw(_) | Step::Note { .. } | Step::Append { .. } | Step::Index | Step::Unindex => {
            return None;
        }
    })
}

fn of_read(required: Map<String, Value>) -> Values {
    let [offset, limit] = ["offset", "limit"].map(|name| required.get(name)?.as_i64());
    let first = offset.unwrap_or(1).max(1);
    let last = limit.map(|limit| (first - 1).saturating_add(limit));
    let mut optional = Map::new();
    optional.extend(last.map(|last| ("last_line".into(), last.into())));
    optional.extend(offset.or(limit).map(|_| ("range".into(), json!([first, last.unwrap_or(-1)]))));
    Values { required, optional }
}

/// Most search tools print numbered lines and nothing else, where Claude Code's names the files
/// unless it is told otherwise.
fn of_grep(mut required: Map<String, Value>) -> Option<Values> {
    let mut optional = Map::new();
    let mode = required.remove("output_mode").unwrap_or_else(|| "files_with_matches".into());
    match mode.as_str()? {
        "content" => optional.insert("output_mode".into(), mode),
        "files_with_matches" => {
            optional.insert("output_mode".into(), mode);
            required.insert("names_only".into(), true.into())
        }
        _ => required.insert("output_mode".into(), mode),
    };
    if required.get("-n") == Some(&true.into()) {
        optional.extend(required.remove_entry("-n"));
    }
    if let Some(lines) = required.remove("context") {
        required.insert("-C".into(), lines);
    }
    Some(Values { required, optional })
}

fn patch(action: &str, path: &str, body: &str) -> String {
    format!("*** Begin Patch\n*** {action} File: {path}\n{body}*** End Patch\n")
}

fn marked(mark: char, text: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}

fn fields_of(object: Value) -> Map<String, Value> {
    serde_json::from_value(object).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setup::eval::table;

    #[test]
    fn every_client_plays_most_of_the_table() {
        let rows = table::parse(table::BUILT_IN).unwrap();
        for client in Chosen::all() {
            let played = rows.iter().filter(|row| suits(row, client)).count();
            // PowerShell has no `grep` and no `sed`, which most rows use.
            let least = if cfg!(windows) { rows.len() / 5 } else { rows.len() * 3 / 4 };
            assert!(played > least, "{} plays {played}", client.name());
        }
    }
}
