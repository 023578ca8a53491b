//! After a tool call: context for a search, and the guards for an edit.

use super::access::with_graph;
use super::after_search;
use super::event::{Event, Outcome};
use super::job::{Job, start_refresh};
use super::rule::{Decision, Rule, require};

pub fn decide(event: &Event, outcome: Outcome) -> Decision {
    match outcome {
        Outcome::Searched { searches, output } => after_search::decide(event, &searches, &output),
        Outcome::Edited { path, before } => after_edit(event, &path, before),
    }
}

fn after_edit(event: &Event, path: &str, before: Option<String>) -> Decision {
    let workspace = event.workspace()?;
    let path = workspace.relative(&event.cwd.join(path)).ok_or(Rule::OutsideRoot)?;
    let is_indexed = with_graph(&workspace, |graph| Ok(graph.file_at(&path).is_some()))?;
    // A new file has no users yet, but it can break a rule.
    if before.is_none() && workspace.config.rules.iter().any(|rule| rule.is_checkable()) {
        return Job::Edit { path, before: String::new() }.decision(&workspace);
    }
    if before.is_none() || !is_indexed {
        start_refresh(&workspace);
    }
    require(is_indexed, Rule::NotIndexed)?;
    Job::Edit { path, before: before.ok_or(Rule::SameSignatures)? }.decision(&workspace)
}
