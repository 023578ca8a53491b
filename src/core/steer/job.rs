//! Work that needs a parser or the whole repository. A hook hands it to the `codegraph` binary
//! beside it.

use std::process::{Child, Command};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::call::{Part, Search};
use super::rule::{Decision, Rule};
use crate::base::programs::Late;
use crate::base::{programs, state};
use crate::workspace::Workspace;

/// The hidden subcommand. It reads a job and prints a decision, each as one line of JSON.
pub const WORKER_COMMAND: &str = "hook-job";
/// Replaces every deadline below, in milliseconds.
pub const DEADLINE_VARIABLE: &str = "CODEGRAPH_HOOK_DEADLINE_MS";

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Replies with no decision, only to say that it is done. With `verify` it repairs a damaged
    /// snapshot.
    Refresh { verify: bool },
    /// Paths start at the root, as does the `folder` that the search was to run in.
    Search { search: Search, folder: String },
    /// Paths start at the root.
    Chain { parts: Vec<Part> },
    /// The file at `path` had the content `before`.
    Edit { path: String, before: String },
}

impl Job {
    /// How long the hook waits for the reply.
    pub fn deadline(&self) -> Duration {
        let chosen =
            state::variable(DEADLINE_VARIABLE).and_then(|value| value.to_str()?.parse().ok());
        Duration::from_millis(chosen.unwrap_or(match self {
            Self::Search { .. } | Self::Chain { .. } => 1000,
            Self::Refresh { .. } => 1500,
            Self::Edit { .. } => 2000,
        }))
    }

    fn line(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }

    /// The worker's reply, or `None` when it failed.
    pub fn run(&self, workspace: &Workspace) -> Result<Option<String>, Late> {
        let deadline = Some(self.deadline()).filter(|deadline| !deadline.is_zero()).ok_or(Late)?;
        worker(workspace)
            .map_or(Ok(None), |child| programs::reply_of(child, &self.line(), deadline))
    }

    pub fn decision(&self, workspace: &Workspace) -> Decision {
        let reply = self.run(workspace).ok().flatten().ok_or(Rule::NoAnswer)?;
        serde_json::from_str(&reply).unwrap_or(Err(Rule::NoAnswer))
    }
}

fn worker(workspace: &Workspace) -> Option<Child> {
    let program = programs::in_folder(&programs::own_folder()?, programs::MAIN);
    programs::start(
        Command::new(program).arg(WORKER_COMMAND).current_dir(&workspace.working_directory),
    )
}

/// Starts a refresh and does not wait for it. A worker that is waiting its turn will do as well.
pub fn start_refresh(workspace: &Workspace) {
    let folder = workspace.cache_dir();
    let is_wanted = workspace.config.auto_index
        && (state::take_refresh_queue(&folder).is_some() || !folder.exists());
    let input = is_wanted.then(|| worker(workspace)?.stdin).flatten();
    if let Some(mut input) = input {
        let _ =
            std::io::Write::write_all(&mut input, Job::Refresh { verify: false }.line().as_bytes());
    }
}

/// A pull or a checkout would otherwise silence the hooks until the next query.
pub fn catch_up_after(decision: Decision, workspace: &Workspace) -> Decision {
    if matches!(decision, Err(Rule::Stale)) {
        start_refresh(workspace);
    }
    decision
}
