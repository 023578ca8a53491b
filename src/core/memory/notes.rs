//! Notes that outlive a conversation.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::anchor::Anchor;
use super::journal::{Journal, Record};
use crate::base::state;
use crate::workspace::{DenyRules, Workspace};

/// In characters. Notes are shown unasked, so they must be short.
const LONGEST: usize = 2000;
const LONGEST_TAG: usize = 40;

#[derive(Clone, Serialize, Deserialize)]
pub struct Note {
    pub id: String,
    /// In RFC 3339.
    #[serde(default)]
    pub time: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<Anchor>,
}

impl Record for Note {
    const FILE: &str = "notes.jsonl";
}

impl Note {
    /// A note on a denied file is as absent as the file.
    fn is_visible(&self, deny: &DenyRules) -> bool {
        self.on.as_ref().is_none_or(|anchor| !deny.denies(&anchor.path))
    }
}

/// The notes, the newest first, and what could not be read.
pub fn load(workspace: &Workspace) -> (Vec<Note>, Vec<String>) {
    let (mut notes, problems) = Journal::<Note>::load(workspace);
    if !notes.is_empty() {
        let deny = workspace.deny_rules();
        notes.retain(|note| note.is_visible(&deny));
    }
    notes.reverse();
    (notes, problems)
}

pub fn add(workspace: &Workspace, text: &str, tags: &[String], on: Option<Anchor>) -> Result<Note> {
    let text = text.trim();
    ensure!(!text.is_empty(), "the note is empty; pass its text");
    ensure!(
        text.chars().count() <= LONGEST,
        "the note is over {LONGEST} characters; shorten it or split it"
    );
    for tag in tags {
        let is_word =
            (1..=LONGEST_TAG).contains(&tag.chars().count()) && !tag.contains(char::is_whitespace);
        ensure!(
            is_word,
            "a tag is one word of at most {LONGEST_TAG} characters, and {tag:?} is not"
        );
    }
    Journal::<Note>::update(workspace, |journal| {
        let (now, (notes, _)) = (jiff::Timestamp::now(), journal.records());
        // Not a counter, so that the id of a removed note never comes to mean another.
        let id = |salt| {
            format!("{:06x}", state::stable_hash(format!("{now}{salt}").as_bytes()) & 0xff_ffff)
        };
        let id =
            (0u32..).map(id).find(|id| notes.iter().all(|note| note.id != *id)).unwrap_or_default();
        let note = Note { id, time: format!("{now:.0}"), text: text.into(), tags: tags.into(), on };
        journal.push(&note).map(|()| note)
    })
}

pub fn remove(workspace: &Workspace, id: &str) -> Result<Option<Note>> {
    if load(workspace).0.iter().all(|note| note.id != id) {
        return Ok(None);
    }
    Journal::<Note>::update(workspace, |journal| Ok(journal.remove(|note| note.id == id).pop()))
}
