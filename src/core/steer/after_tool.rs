//! After a tool call: context for a search, and the guards for an edit.

use std::time::Duration;

use super::access::with_graph;
use super::event::{Event, Outcome};
use super::job::{Job, start_refresh};
use super::rule::{Decision, HookOutput, Rule, require};
use super::{after_search, denial, originals};

/// No further file of one call is examined after this long, since clients give a hook ten seconds.
const TIME_FOR_FILES: Duration = Duration::from_secs(5);

pub fn decide(event: &Event, outcome: Outcome) -> Decision {
    match outcome {
        Outcome::Searched { searches, output } => after_search::decide(event, &searches, &output),
        Outcome::Edited { path, before } => after_edit(event, &path, before),
        Outcome::EditedSinceCall(paths) => after_edits(event, &paths),
    }
}

/// The reports on all the files of one call, as one.
fn after_edits(event: &Event, paths: &[String]) -> Decision {
    let workspace = event.workspace()?;
    let paths = paths.iter().filter_map(|path| workspace.relative(&event.cwd.join(path)));
    // The job for the first file refreshes the index, which then no longer tells what is new.
    let files: Vec<(String, Option<String>, bool)> = with_graph(&workspace, |graph| {
        let examine = |path: String| {
            let before = originals::take(event, &workspace, &path);
            let is_indexed = graph.file_at(&path).is_some();
            (path, before, is_indexed)
        };
        Ok(paths.map(examine).collect())
    })?;
    // The users of a deleted file are known for certain only until that refresh.
    let (present, deleted): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|(path, ..)| workspace.root.join(path).exists());
    let mut decision = Err(Rule::OutsideRoot);
    for (path, before, is_indexed) in deleted.into_iter().chain(present) {
        let is_lost = is_indexed && before.is_none();
        let next = match before {
            _ if is_lost || event.began.elapsed() > TIME_FOR_FILES => {
                start_refresh(&workspace);
                Err(Rule::NoAnswer)
            }
            Some(before) if is_indexed => Job::Edit { path, before }.decision(&workspace),
            _ => after_edit(event, &workspace.root.join(path).to_string_lossy(), before),
        };
        decision = joined(decision, next);
    }
    decision
}

fn joined(first: Decision, second: Decision) -> Decision {
    match (first, second) {
        (Ok(first), Ok(second)) if first.text.len() + second.text.len() <= denial::MOST_CHARS => {
            Ok(HookOutput { text: first.text + &second.text, ..first })
        }
        (Ok(first), _) => Ok(first),
        (Err(_), second) => second,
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
