//! What happened in an agent's session, in the words of no client.

use std::path::PathBuf;
use std::time::Instant;

use super::access::workspace_around;
use super::ledger::Ledger;
use super::rule::Rule;
use crate::workspace::{Host, Workspace};

/// What all events have in common. What else happened is an argument of the hook that decides.
pub struct Event {
    /// The client's own name for it, which its reply may have to repeat.
    pub name: String,
    /// Absolute.
    pub cwd: PathBuf,
    pub session_id: Option<String>,
    /// Set inside a subagent, which has not seen what its parent saw.
    pub agent_id: Option<String>,
    /// Tells a repeated call from the same call seen by two hooks.
    pub call_id: Option<String>,
    /// About the most bytes that the client shows of this call's result.
    pub output_limit: u64,
    pub host: Host,
    pub began: Instant,
}

/// Who is about to be greeted.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Session,
    /// A session that was compacted or cleared, and no longer has what it was told.
    EmptiedSession,
    Subagent,
}

/// A tool call that is about to run.
pub enum Intent {
    Look(super::call::Placed),
    /// It changes, makes or deletes these files.
    Edit(Vec<String>),
}

/// A tool call that has run.
pub enum Outcome {
    Searched {
        searches: Vec<super::shell::RanSearch>,
        output: String,
    },
    /// `before` is `None` for a new file.
    Edited {
        path: String,
        before: Option<String>,
    },
    /// The files of an [`Intent::Edit`], whose former text was kept then.
    EditedSinceCall(Vec<String>),
}

impl Event {
    pub fn workspace(&self) -> Result<Workspace, Rule> {
        workspace_around(&self.cwd, self.host)
    }

    pub fn ledger(&self, workspace: &Workspace) -> Result<Ledger, Rule> {
        let session = self.session_id.as_deref().ok_or(Rule::NoState)?;
        Ledger::open(workspace, session, self.agent_id.as_deref())
    }
}
