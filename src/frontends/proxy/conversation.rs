//! What the API has accepted in one conversation. LaterUse thinking is bound to those changes, so
//! they must outlast the process: they are kept in a file, as the ids of tool calls and no text.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

use crate::base::state;

/// Twice as long as Claude Code keeps a conversation by default.
const KEPT_FOR: Duration = Duration::from_secs(60 * 24 * 60 * 60);
const FROZEN: &str = "frozen";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplacementKind {
    Duplicate,
    Rewrite,
}

#[derive(Default)]
pub struct Conversation {
    /// Set once the API has refused a change. No new one is made after that.
    pub is_frozen: bool,
    accepted: FxHashMap<String, ReplacementKind>,
}

/// The file of one conversation. It is only ever appended to, so parallel requests need no lock.
pub struct Journal(PathBuf);

impl Conversation {
    pub fn accepted(&self, tool_use: &str) -> Option<ReplacementKind> {
        self.accepted.get(tool_use).copied()
    }
}

impl Journal {
    pub fn of(folder: &Path, fingerprint: blake3::Hash) -> Self {
        Self(folder.join(&fingerprint.to_hex()[..32]))
    }

    pub fn read(&self) -> Conversation {
        let mut conversation = Conversation::default();
        for record in state::read_text(&self.0).unwrap_or_default().lines() {
            match record.split_once(' ') {
                Some(("duplicate", id)) => {
                    conversation.accepted.insert(id.into(), ReplacementKind::Duplicate);
                }
                Some(("rewrite", id)) => {
                    conversation.accepted.insert(id.into(), ReplacementKind::Rewrite);
                }
                _ => conversation.is_frozen |= record == FROZEN,
            }
        }
        conversation
    }

    /// Each record starts its own line, so one that was cut off spoils no later one.
    pub fn accept(&self, changes: &[(ReplacementKind, String)]) -> io::Result<()> {
        let name = |kind| if kind == ReplacementKind::Duplicate { "duplicate" } else { "rewrite" };
        let records: String =
            changes.iter().map(|(kind, id)| format!("\n{} {id}", name(*kind))).collect();
        state::append_private(&self.0, records.as_bytes())
    }

    pub fn freeze(&self) -> io::Result<()> {
        state::append_private(&self.0, format!("\n{FROZEN}").as_bytes())
    }

    /// Keeps a conversation that is still in use from being pruned.
    pub fn touch(&self) -> io::Result<()> {
        state::open_private(&self.0)?.set_modified(SystemTime::now())
    }
}

pub fn prune(folder: &Path) {
    state::remove_older_than(folder, KEPT_FOR);
}
