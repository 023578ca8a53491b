//! What the hooks write to the usage log: what they said, and what a denial went on to cost.

use super::access::with_graph;
use super::event::Event;
use super::ledger::{Ledger, Topic};
use super::rule::{Effect, HookOutput, Rule};
use crate::base::model::Lines;
use crate::memory::usage::{self, Kind, Record};
use crate::snapshot::File;
use crate::workspace::Workspace;

pub fn added_context(event: &Event, output: &HookOutput) {
    if let (Effect::Add, true) = (output.rule.effect(), usage::is_on())
        && let Ok(workspace) = event.workspace()
    {
        Record::new(Kind::Context, output.rule.name(), output.text.len(), event.began.elapsed())
            .log(&workspace);
    }
}

/// `read` is the file of a denied read. Nothing of a search is logged, since it comes from a
/// command line.
pub fn denial(
    event: &Event,
    workspace: &Workspace,
    output: &HookOutput,
    id: String,
    read: Option<&str>,
) {
    let kind = if read.is_some() { Kind::DeniedRead } else { Kind::DeniedSearch };
    let record = Record::new(kind, output.rule.name(), output.text.len(), event.began.elapsed());
    let displaced = Some(output.displaced.min(event.output_limit));
    Record { denial: Some(id), displaced, ..record }.with_arguments(read.as_slice()).log(workspace);
}

pub fn overridden(event: &Event, workspace: &Workspace, id: String) {
    let record = Record::new(Kind::Override, Rule::Repeated.name(), 0, event.began.elapsed());
    Record { denial: Some(id), ..record }.log(workspace);
}

/// Logs a read that passed by `rule`, if a denial led the agent to its file.
pub fn follow_up(
    event: &Event,
    workspace: &Workspace,
    rule: Rule,
    path: &str,
    lines: Option<Lines>,
) -> Option<()> {
    let ledger: Ledger = usage::is_on().then(|| event.ledger(workspace))?.ok()?;
    let denial = ledger.denial_behind(Topic::file(workspace.root.to_str()?, path))?;
    let bytes = with_graph(workspace, |graph| {
        graph.file_at(path).map(|file| bytes_of(file, lines)).ok_or(rule)
    })
    .ok()?;
    let record = Record::new(
        Kind::FollowUp,
        rule.name(),
        bytes.min(event.output_limit) as usize,
        event.began.elapsed(),
    );
    Record { denial: Some(ledger.id_of(denial)), ..record }.with_arguments(&[path]).log(workspace);
    Some(())
}

/// A range is taken to have lines of the file's average length, so that the file need not be read.
pub fn bytes_of(file: File<'_>, lines: Option<Lines>) -> u64 {
    let all = file.line_count().max(1);
    let wanted =
        lines.map_or(all, |lines| (lines.end.min(all) + 1).saturating_sub(lines.start.max(1)));
    file.size().saturating_mul(wanted.into()) / u64::from(all)
}
