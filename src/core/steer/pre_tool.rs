//! PreToolUse: gathers what the policy needs, cheapest first, and carries out its verdict.

use std::path::Path;

use super::access::{require_permitted, with_graph};
use super::call::{Call, Placed};
use super::event::Event;
use super::job::{self, Job};
use super::ledger::Topic;
use super::policy::{self, Answer};
use super::rule::{Decision, Rule, require};
use super::{account, denial};
use crate::base::paths::native;
use crate::graph::Context;
use crate::snapshot::Graph;
use crate::workspace::Workspace;

/// Each costs a `stat`, and a hub has thousands.
const MOST_IMPORTERS_CHECKED: usize = 32;

pub fn decide(event: &Event, Placed { folder, call }: Placed) -> Decision {
    policy::screen(&call, None)?;
    let workspace = event.workspace()?;
    let folder = event.cwd.join(native(&folder));
    let screened = policy::screen(&call, Some(workspace.config.mode));
    let call = locate(call, &folder, &workspace).map_err(|rule| screened.err().unwrap_or(rule))?;
    let decision = screened.and_then(|()| {
        with_graph(&workspace, |graph| judge(event, &call, &folder, graph, &workspace))
    });
    if let (Err(rule), Call::Read { path, lines }) = (&decision, &call)
        && *rule != Rule::Repeated
    {
        account::follow_up(event, &workspace, *rule, path, *lines);
    }
    job::catch_up_after(decision, &workspace)
}

fn judge(
    event: &Event,
    call: &Call,
    folder: &Path,
    graph: Graph<'_>,
    workspace: &Workspace,
) -> Decision {
    let answer = policy::judge(call, graph, &workspace.config)?;
    let (ledger, topic) = (event.ledger(workspace)?, answer.topic(call, graph.root()));
    let (spared, tool_use) =
        (policy::spare(&answer, topic, graph.root(), &ledger), event.call_id.as_deref());
    if spared == Err(Rule::Repeated) {
        ledger.record_repeat(topic, tool_use)?;
        if ledger.is_override(topic, tool_use) {
            account::overridden(event, workspace, ledger.id_of(topic));
        }
    }
    spared?;
    let output = speak(&answer, call, folder, graph, workspace)?;
    require(output.text.len() <= denial::MOST_CHARS, Rule::NoAnswer)?;
    ledger.record_denial(topic, tool_use, &answer.leads(graph.root()))?;
    let read = match &answer {
        Answer::Outline(file) => Some(file.path()),
        Answer::Source(symbol) => Some(symbol.file().path()),
        Answer::Hits(_) => None,
        Answer::Parts(files) => {
            for file in files.iter().skip(1) {
                ledger.record_outline(Topic::outline(graph.root(), file.path()))?;
            }
            files.first().map(|file| file.path())
        }
    };
    account::denial(event, workspace, &output, ledger.id_of(topic), read);
    Ok(output)
}

fn speak(
    answer: &Answer<'_>,
    call: &Call,
    folder: &Path,
    graph: Graph<'_>,
    workspace: &Workspace,
) -> Decision {
    match (answer, call) {
        (Answer::Outline(file), _) => {
            // The outline names importers, which may have changed or gone.
            let importers = file.importers().map(|import| import.from).take(MOST_IMPORTERS_CHECKED);
            let is_fresh = importers.chain([*file]).all(|it| it.is_fresh(&workspace.root));
            require(is_fresh, Rule::Stale)?;
            require_permitted(workspace, graph)?;
            denial::outline(&Context { graph, workspace }, *file)
        }
        (Answer::Source(symbol), _) => {
            let text = symbol.file().read(&workspace.root).ok_or(Rule::Stale)?;
            require_permitted(workspace, graph)?;
            denial::source(&Context { graph, workspace }, *symbol, &text)
        }
        (Answer::Hits(_), Call::Search(search)) => {
            let folder = workspace.relative(folder).ok_or(Rule::OutsideRoot)?;
            Job::Search { search: search.clone(), folder }.decision(workspace)
        }
        (Answer::Parts(_), Call::Chain(parts)) => {
            Job::Chain { parts: parts.clone() }.decision(workspace)
        }
        (Answer::Hits(_) | Answer::Parts(_), _) => Err(Rule::NoAnswer),
    }
}

/// Rewrites a call's paths to start at the root.
fn locate(mut call: Call, folder: &Path, workspace: &Workspace) -> Result<Call, Rule> {
    for path in call.paths_mut() {
        *path = workspace.relative(&folder.join(native(path))).ok_or(Rule::OutsideRoot)?;
    }
    if let Call::Search(search) = &mut call {
        search.paths.sort_unstable();
    }
    Ok(call)
}
