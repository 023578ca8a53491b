//! At the start of a session or a subagent: the summary of the repository.

use super::access::{require_trusted, with_graph};
use super::event::{Event, Start};
use super::job::Job;
use super::ledger;
use super::rule::{Decision, HookOutput, Rule, require};
use crate::summary;
use crate::workspace::Workspace;

const BUILDING: &str = "codegraph is still building this repository's index. In a moment \
                        `codegraph summary` gives the architecture; until then use your built-in \
                        read and search.";

const MAY_BE_STALE: &str = "This summary is from the last snapshot, and may be out of date.\n";

pub fn decide(event: &Event, start: Start, workspace: Workspace) -> Decision {
    if start == Start::EmptiedSession
        && let Ok(ledger) = event.ledger(&workspace)
    {
        ledger.forget();
    }
    let is_session = start != Start::Subagent;
    if is_session {
        ledger::prune(&workspace);
    }
    let may_index =
        workspace.config.auto_index && (workspace.is_git() || workspace.snapshot_path().exists());
    let is_building = may_index && Job::Refresh { verify: is_session }.run(&workspace).is_err();
    let summary = with_graph(&workspace, |graph| {
        require_trusted(&workspace)?;
        // A summary also quotes manifests and READMEs, so only the very same rules will do.
        require(
            graph.deny_fingerprint() == workspace.deny_rules().fingerprint(),
            Rule::DenyRulesChanged,
        )?;
        require(graph.file_count() > 0, Rule::NoSource)?;
        let caveat = if may_index && !is_building { "" } else { MAY_BE_STALE };
        let briefing = summary::briefing_within(
            graph,
            &workspace,
            summary::briefing_room(graph) - caveat.len(),
        );
        Ok(HookOutput::new(Rule::Summary, format!("{caveat}{briefing}")))
    });
    match summary {
        Err(Rule::NoIndex | Rule::DenyRulesChanged) if is_building => {
            Ok(HookOutput::new(Rule::IndexBuilding, BUILDING.into()))
        }
        summary => summary,
    }
}
