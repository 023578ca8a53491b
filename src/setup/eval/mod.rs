//! Checks the real hook binaries against a verdict table, in every mode.

mod samples;
mod stage;
mod table;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Map;

use self::stage::{HookOutput, Session, Stage};
use self::table::{Row, Step};
use super::Chosen;
use crate::base::{programs, state};
use crate::render::page::count;
use crate::steer::rule::Effect;
use crate::workspace::Mode;

#[derive(Serialize)]
pub struct Evaluation {
    pub rows: usize,
    pub verdicts: usize,
    /// How many rows each client played. It skips those that need a tool or an event that it lacks.
    pub clients: BTreeMap<&'static str, usize>,
    pub mismatches: Vec<Mismatch>,
}

#[derive(Serialize)]
pub struct Mismatch {
    /// Rows are counted from 1.
    pub row: usize,
    pub client: &'static str,
    pub why: String,
    pub call: String,
    pub mode: &'static str,
    pub expected: String,
    pub actual: String,
    pub text: String,
}

/// Without a `table`, the built-in one is played. With a `root`, every row is played there and not
/// in a fixture.
pub fn evaluate(
    clients: &[Chosen],
    table: Option<&Path>,
    root: Option<&Path>,
) -> Result<Evaluation> {
    let binaries = programs::own_folder().context("cannot tell where codegraph is installed")?;
    let rows = match table {
        Some(path) => {
            let json = state::read_text(path)
                .with_context(|| format!("cannot read the table {}", path.display()))?;
            table::parse(&json)
                .with_context(|| format!("{} is no verdict table", path.display()))?
        }
        None => table::parse(table::BUILT_IN)?,
    };
    let mut shared = BTreeMap::new();
    let stage_name = |row: &Row| if root.is_some() { String::new() } else { row.fixture.clone() };
    for (row, number) in rows.iter().zip(1..) {
        ensure!(
            root.is_none() || !row.changes_files(),
            "row {number} changes files, which is for fixtures alone"
        );
        if let Entry::Vacant(vacant) = shared.entry(stage_name(row)) {
            let in_fixture = || Stage::of_fixture(&binaries, &row.fixture);
            vacant.insert(
                root.map_or_else(in_fixture, |root| Stage::of_repository(&binaries, root))?,
            );
        }
    }
    let mut trials = Vec::new();
    let mut played = BTreeMap::new();
    for &client in clients {
        let count = played.entry(client.name()).or_insert(0);
        for (row, number) in rows.iter().zip(1..).filter(|(row, _)| samples::suits(row, client)) {
            trials.extend(Mode::ALL.map(|mode| (row, number, mode, client)));
            *count += 1;
        }
    }
    let mismatches = trials.par_iter().map(|&(row, number, mode, client)| {
        let own =
            row.changes_files().then(|| Stage::of_fixture(&binaries, &row.fixture)).transpose()?;
        let stage = own.as_ref().unwrap_or(&shared[&stage_name(row)]);
        let id = format!("{number}-{}-{}", mode.name(), client.name());
        let session = Session { stage, id, mode, client };
        let hook_output = play(&session, row).with_context(|| format!("row {number}"))?;
        Ok(compare(row, number, &session, hook_output))
    });
    let mismatches = mismatches.filter_map(Result::transpose).collect::<Result<_>>()?;
    Ok(Evaluation { rows: rows.len(), verdicts: trials.len(), clients: played, mismatches })
}

fn play(session: &Session<'_>, row: &Row) -> Result<HookOutput> {
    for step in &row.before {
        session.play(step, &Map::new(), &BTreeMap::new())?;
    }
    session.play(&row.call, &row.event, &row.env)?.context("its call sends no event")
}

fn compare(
    row: &Row,
    number: usize,
    session: &Session<'_>,
    hook_output: HookOutput,
) -> Option<Mismatch> {
    let mode = session.mode;
    let expected = row.expected(mode);
    let describe = |verdict: Effect, rule: &str| format!("{} by {rule}", verdict.name());
    let mut sides = (
        describe(expected.verdict, expected.rule.name()),
        describe(hook_output.verdict, hook_output.rule.name()),
    );
    if hook_output.verdict == expected.verdict && row.accepts(mode, hook_output.rule) {
        let missing = expected.holds.iter().find(|text| !hook_output.text.contains(*text));
        let unwanted = expected.lacks.iter().find(|text| hook_output.text.contains(*text));
        sides = match (missing, unwanted) {
            (Some(text), _) => (format!("an answer with {text:?}"), "one without it".into()),
            (_, Some(text)) => (format!("an answer without {text:?}"), "one with it".into()),
            (None, None) => return None,
        };
    }
    let why = row.why.clone();
    let call = row.call.to_string();
    Some(Mismatch {
        row: number,
        client: session.client.name(),
        why,
        call,
        mode: mode.name(),
        expected: sides.0,
        actual: sides.1,
        text: hook_output.text,
    })
}

/// Has each hook in a folder give one answer to each client.
pub(super) fn round_trip(binaries: &Path, clients: &BTreeSet<Chosen>) -> Result<()> {
    let rows = table::parse(table::BUILT_IN)?;
    let stage = Stage::of_fixture(binaries, &rows[0].fixture)?;
    let mut tried = Vec::new();
    for (row, number) in rows.iter().zip(1..) {
        let is_plain =
            row.fixture == rows[0].fixture && row.before.is_empty() && !row.changes_files();
        if !is_plain || row.expected(Mode::Balanced).verdict == Effect::Pass {
            continue;
        }
        for &client in clients {
            let kind = (client, std::mem::discriminant::<Step>(&row.call));
            if tried.contains(&kind) || !samples::suits(row, client) {
                continue;
            }
            tried.push(kind);
            let id = format!("{number}-{}", client.name());
            let session = Session { stage: &stage, id, mode: Mode::Balanced, client };
            if let Some(Mismatch { call, expected, actual, .. }) =
                compare(row, number, &session, play(&session, row)?)
            {
                anyhow::bail!("the trial call {call} should get {expected}, and got {actual}");
            }
        }
    }
    Ok(())
}

impl fmt::Display for Evaluation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for same_row in self.mismatches.chunk_by(|a, b| (a.row, a.client) == (b.row, b.client)) {
            if same_row[0].client != Chosen::Claude.name() {
                write!(out, "{}, ", same_row[0].client)?;
            }
            writeln!(
                out,
                "{}",
                format!("row {}: {} {}", same_row[0].row, same_row[0].call, same_row[0].why)
                    .trim_end()
            )?;
            for Mismatch { mode, expected, actual, .. } in same_row {
                writeln!(out, "  {mode:9} expected {expected:32} got {actual}")?;
            }
            same_row[0].text.lines().take(40).try_for_each(|line| writeln!(out, "  | {line}"))?;
        }
        if self.clients.keys().any(|&name| name != Chosen::Claude.name()) {
            for (name, &played) in &self.clients {
                writeln!(out, "{name} played {}.", count(played, "row"))?;
            }
        }
        let held = self.verdicts - self.mismatches.len();
        let rows = count(self.rows, "row");
        writeln!(
            out,
            "{held} of {} verdicts hold: {rows} in {} modes.",
            self.verdicts,
            Mode::ALL.len()
        )
    }
}
