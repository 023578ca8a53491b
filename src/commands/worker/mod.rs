//! The other side of a [`Job`], in the `codegraph` binary. No hook binary reaches this module.

mod chain_denial;
mod edit_guard;
mod rule_guard;
mod search_denial;

use std::env;
use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;

use self::edit_guard::Edit;
use super::knowledge::rules::Rulebook;
use super::navigate::grep;
use crate::graph::Context;
use crate::index::{self, Options, Refreshed};
use crate::snapshot::Graph;
use crate::steer::access::{require_trusted, workspace_around};
use crate::steer::call::Search;
use crate::steer::job::Job;
use crate::steer::policy;
use crate::steer::rule::{Decision, HookOutput, Rule, require};
use crate::workspace::Workspace;

/// Does the job on standard input, for the project around the current folder.
pub fn serve() -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let workspace = match workspace_around(&env::current_dir()?, index::HOST)
        .and_then(|it| require_trusted(&it).map(|()| it))
    {
        Ok(workspace) => workspace,
        Err(rule) => return reply(&Err(rule)),
    };
    let job: Job = serde_json::from_str(&line)?;
    let worker = Worker { workspace: &workspace, patience: job.deadline() };
    match job {
        Job::Refresh { verify } => {
            worker.refresh(verify)?;
            workspace.repository().settle();
            reply(&Err(Rule::NothingToAdd))
        }
        Job::Search { search, folder } => reply(
            &worker.with_fresh_graph(|graph| answer_search(&workspace, graph, &search, folder)),
        ),
        Job::Chain { parts } => reply(&worker.with_fresh_graph(|graph| {
            chain_denial::answer(&Context { graph, workspace: &workspace }, &parts)
        })),
        Job::Edit { path, before } => guard_edit(worker, &path, &before),
    }
}

fn guard_edit(worker: Worker<'_>, path: &str, before: &str) -> Result<()> {
    let workspace = worker.workspace;
    let (edit, book) = (Edit::examine(workspace, path, before), Rulebook::of(&workspace.config));
    if let (Err(rule), false) = (&edit, book.checks(path)) {
        // The agent need not wait for this refresh.
        let replied = reply(&Err(*rule));
        if workspace.config.auto_index {
            worker.refresh(false)?;
        }
        return replied;
    }
    reply(&worker.with_fresh_graph(|graph| {
        let uses = edit.and_then(|edit| edit_guard::report(workspace, graph, &edit));
        if !book.checks(path) {
            return uses;
        }
        match (uses, rule_guard::report(&Context { graph, workspace }, &book, path, before)) {
            (Ok(uses), Ok(rules)) => Ok(HookOutput { text: uses.text + &rules.text, ..uses }),
            (Ok(uses), Err(_)) => Ok(uses),
            (Err(_), rules) => rules,
        }
    }))
}

fn reply(decision: &Decision) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(decision)?)?)
}

#[derive(Clone, Copy)]
struct Worker<'a> {
    workspace: &'a Workspace,
    /// How long its hook waits.
    patience: Duration,
}

impl Worker<'_> {
    fn refresh(self, verify: bool) -> Result<Refreshed> {
        let options = Options { verify, ..Options::default() };
        index::refresh_for_hook(self.workspace, options, self.patience)
    }

    fn with_fresh_graph(self, work: impl FnOnce(Graph<'_>) -> Decision) -> Decision {
        let refreshed = self.refresh(false).map_err(|_| Rule::NoAnswer)?;
        require(refreshed.caveat.is_none(), Rule::NoAnswer)?;
        work(refreshed.snapshot.graph().map_err(|_| Rule::NoAnswer)?)
    }
}

fn answer_search(
    workspace: &Workspace,
    graph: Graph<'_>,
    search: &Search,
    folder: String,
) -> Decision {
    let lookup = policy::look_up(search, graph, workspace.config.mode)?;
    let query = search_denial::query(search, lookup.named.regex.clone(), folder);
    let hits = grep::search(workspace, graph, &query).map_err(|_| Rule::UnknownArgument)?;
    // A path that is ignored, denied or mistyped was named on purpose, and the scan has nothing to
    // say of it.
    require(hits.unreached.is_empty() && !hits.sources.is_empty(), Rule::NoSourceCovered)?;
    search_denial::answer(workspace, graph, search, lookup, hits, &query.folder)
}
