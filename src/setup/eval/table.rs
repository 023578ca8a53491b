//! The format of a verdict table. `docs/verdicts.md` describes it for users.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::setup::Chosen;
use crate::steer::rule::{Effect, Rule};
use crate::workspace::Mode;

pub const BUILT_IN: &str = include_str!("../../../evals/verdicts.json");

/// Each is one text file, since `cargo package` leaves out dot-files and any folder with a manifest
/// of its own.
const FIXTURES: &[(&str, &str)] = &[
    ("shop", include_str!("../../../fixtures/verdicts/shop.txt")),
    ("languages", include_str!("../../../fixtures/verdicts/languages.txt")),
    ("prose", "//- README.md\nThere is no source code here.\n"),
];

/// The paths and contents of a fixture. Each file opens with a line such as `//- src/a.ts`.
pub fn fixture(name: &str) -> Result<impl Iterator<Item = (&'static str, &'static str)>> {
    let (_, text) = FIXTURES
        .iter()
        .find(|(known, _)| *known == name)
        .with_context(|| format!("no fixture is named {name}"))?;
    Ok(text
        .split("//- ")
        .skip(1)
        .filter_map(|file| file.split_once('\n'))
        .map(|(path, text)| (path.trim_end(), text)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// It tells the reader of the table what the row is for.
    #[serde(default)]
    pub why: String,
    #[serde(default = "default_fixture")]
    pub fixture: String,
    /// The one client that plays it. Otherwise each does that has its tools and events.
    pub client: Option<String>,
    pub call: Step,
    /// What happened earlier in the same session.
    #[serde(default)]
    pub before: Vec<Step>,
    /// Replaces fields of the call's event, such as `agent_id`.
    #[serde(default)]
    pub event: Map<String, Value>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    verdict: Effect,
    rule: Rule,
    #[serde(default)]
    holds: Vec<String>,
    #[serde(default)]
    lacks: Vec<String>,
    strict: Option<Expected>,
}

fn default_fixture() -> String {
    FIXTURES[0].0.into()
}

/// Something that an agent or its user does. `{ROOT}` in any text stands for the root.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub enum Step {
    Bash(String),
    Read(Value),
    Grep(Value),
    AfterBash {
        command: String,
        stdout: String,
    },
    AfterGrep {
        input: Value,
        content: String,
    },
    /// Makes the change, then sends the event that follows an Edit.
    Edit {
        path: String,
        old: String,
        new: String,
    },
    /// Makes a new file, then sends the event that follows a Write.
    Write {
        path: String,
        text: String,
    },
    /// Stores a note, and sends no event.
    Note {
        text: String,
        on: String,
    },
    Prompt(String),
    /// Starts a session from this source, such as `startup` or `compact`.
    SessionStart(String),
    SubagentStart(String),
    /// The very bytes that the PreToolUse hook reads.
    Raw(String),
    /// Changes a file behind the index's back, and sends no event.
    Append {
        path: String,
        text: String,
    },
    /// Brings the index up to date, and sends no event.
    Index,
    /// Removes the index, and sends no event.
    Unindex,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    pub verdict: Effect,
    pub rule: Rule,
    #[serde(default)]
    pub holds: Vec<String>,
    #[serde(default)]
    pub lacks: Vec<String>,
}

pub fn parse(json: &str) -> Result<Vec<Row>> {
    let rows: Vec<Row> = serde_json::from_str(json)?;
    ensure!(!rows.is_empty(), "it has no rows");
    for name in rows.iter().filter_map(|row| row.client.as_deref()) {
        ensure!(Chosen::all().any(|it| it.name() == name), "no client is named {name}");
    }
    Ok(rows)
}

impl Row {
    /// A row states `balanced`, and `strict` where that differs. `advise` and `off` follow from
    /// them.
    pub fn expected(&self, mode: Mode) -> Expected {
        let silent =
            |rule| Expected { verdict: Effect::Pass, rule, holds: Vec::new(), lacks: Vec::new() };
        let is_before_a_tool = matches!(self.call, Step::Bash(_) | Step::Read(_) | Step::Grep(_));
        match (mode, &self.strict) {
            (Mode::Off, _) => silent(Rule::ModeOff),
            (Mode::Advise, _) if is_before_a_tool => silent(Rule::ModeAdvise),
            (Mode::Strict, Some(strict)) => strict.clone(),
            _ => Expected {
                verdict: self.verdict,
                rule: self.rule,
                holds: self.holds.clone(),
                lacks: self.lacks.clone(),
            },
        }
    }

    /// A call that passes on its face does so before the mode is even read, and so keeps its own
    /// rule.
    pub fn accepts(&self, mode: Mode, rule: Rule) -> bool {
        let expected = self.expected(mode).rule;
        rule == expected
            || matches!(expected, Rule::ModeOff | Rule::ModeAdvise) && rule == self.rule
    }

    /// Whether it needs a repository of its own.
    pub fn changes_files(&self) -> bool {
        let changes = |step: &Step| {
            matches!(
                step,
                Step::Edit { .. }
                    | Step::Write { .. }
                    | Step::Note { .. }
                    | Step::Append { .. }
                    | Step::Unindex
            )
        };
        self.before.iter().chain([&self.call]).any(changes)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_has_a_row_and_a_line_in_the_docs() {
        let rows = parse(BUILT_IN).unwrap();
        assert!(rows.len() >= 150, "{} rows", rows.len());
        let pinned: Vec<Rule> =
            rows.iter().flat_map(|row| Mode::ALL.map(|mode| row.expected(mode).rule)).collect();
        for &rule in Rule::ALL {
            assert!(pinned.contains(&rule), "evals/verdicts.json has no row for {}", rule.name());
            let line = format!("| `{}` | {} |", rule.name(), rule.effect().name());
            assert!(
                include_str!("../../../docs/verdicts.md").contains(&line),
                "docs/verdicts.md lacks {line}"
            );
        }
    }

    #[test]
    fn every_answer_is_pinned_by_its_text() {
        for row in parse(BUILT_IN).unwrap() {
            let is_pinned =
                |expected: Expected| expected.verdict == Effect::Pass || !expected.holds.is_empty();
            assert!(
                Mode::ALL.into_iter().all(|mode| is_pinned(row.expected(mode))),
                "{}",
                row.call
            );
        }
    }
}
