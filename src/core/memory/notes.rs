//! Notes that outlive a conversation.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::anchor::Anchor;
use super::journal::{Journal, Record, line_of};
use crate::base::paths::join;
use crate::base::state;
use crate::workspace::{DenyRules, Workspace};

/// In characters. Notes are shown unasked, so they must be short.
const LONGEST: usize = 2000;
const LONGEST_TAG: usize = 40;
/// Where a team may commit its notes. codegraph only ever reads it.
pub const COMMITTED: &str = ".codegraph/notes.jsonl";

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
    /// Whether it comes from the repository, and so is not the user's word.
    #[serde(skip)]
    pub is_committed: bool,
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

/// Gives the user's notes, the newest first, then the repository's, and what could not be read.
pub fn load(workspace: &Workspace) -> (Vec<Note>, Vec<String>) {
    let (own, mut problems) = Journal::<Note>::load(workspace);
    let mut notes = committed(workspace, &mut problems);
    notes.retain(|note| own.iter().all(|it| it.id != note.id));
    notes.extend(own);
    if !notes.is_empty() {
        let deny = workspace.deny_rules();
        notes.retain(|note| note.is_visible(&deny));
    }
    notes.reverse();
    (notes, problems)
}

fn committed(workspace: &Workspace, problems: &mut Vec<String>) -> Vec<Note> {
    let path = workspace.root.join(COMMITTED);
    // A symlink must not lead to a file that is denied, or outside the root.
    let is_readable = path.is_file()
        && workspace.relative(&path).is_some_and(|real| !workspace.deny_rules().denies(&real));
    if !is_readable {
        return Vec::new();
    }
    match foreign(path) {
        Ok((notes, left_out)) => {
            problems.extend(
                (left_out > 0)
                    .then(|| format!("{COMMITTED} has lines that are no notes: {left_out}")),
            );
            notes.into_iter().map(|note| Note { is_committed: true, ..note }).collect()
        }
        Err(error) => {
            problems.push(format!("{error:#}"));
            Vec::new()
        }
    }
}

/// Gives the sound notes of a file that somebody else wrote, and how many of its lines are none.
fn foreign(path: PathBuf) -> Result<(Vec<Note>, usize)> {
    let (notes, problems) = Journal::<Note>::open(path)?.records();
    let is_sound = |note: &Note| {
        let stays_inside = |anchor: &Anchor| {
            join("", &anchor.path).as_ref() == Some(&anchor.path) && !anchor.path.contains(':')
        };
        check(&note.text, &note.tags).is_ok() && note.on.as_ref().is_none_or(stays_inside)
    };
    let (sound, unsound): (Vec<_>, Vec<_>) = notes.into_iter().partition(is_sound);
    Ok((sound, problems.len() + unsound.len()))
}

/// Gives the notes as the lines of a notes file, the oldest first. It includes the repository's, so
/// that it can take the place of the committed file.
pub fn export(workspace: &Workspace) -> Result<Vec<String>> {
    load(workspace).0.iter().rev().map(line_of).collect()
}

#[derive(Serialize)]
pub struct Imported {
    pub added: usize,
    /// Notes whose id the user has already.
    pub known: usize,
    /// Lines that are no sound notes.
    pub left_out: usize,
}

/// Makes the notes of a file the user's own.
pub fn import(workspace: &Workspace, path: &Path) -> Result<Imported> {
    ensure!(
        path.is_file(),
        "there is no file {}; `codegraph note export` prints one",
        path.display()
    );
    let (notes, left_out) = foreign(path.into())?;
    Journal::<Note>::update(workspace, |journal| {
        let mut ids: FxHashSet<String> =
            journal.records().0.into_iter().map(|note| note.id).collect();
        let mut added = 0;
        for note in &notes {
            if ids.insert(note.id.clone()) {
                journal.push(note)?;
                added += 1;
            }
        }
        Ok(Imported { added, known: notes.len() - added, left_out })
    })
}

/// The files with notes that may be about this repository, while it has stored none of its own.
pub fn elsewhere(workspace: &Workspace) -> Vec<PathBuf> {
    if workspace.data_dir().join(Note::FILE).exists() {
        return Vec::new();
    }
    let files = workspace.repository().related().into_iter().map(|it| it.join(Note::FILE));
    files.filter(|file| file.metadata().is_ok_and(|it| it.len() > 0)).collect()
}

fn check(text: &str, tags: &[String]) -> Result<()> {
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
    Ok(())
}

pub fn add(workspace: &Workspace, text: &str, tags: &[String], on: Option<Anchor>) -> Result<Note> {
    let text = text.trim();
    check(text, tags)?;
    Journal::<Note>::update(workspace, |journal| {
        let (now, (notes, _)) = (jiff::Timestamp::now(), journal.records());
        // Not a counter, so that the id of a removed note never comes to mean another.
        let id = |salt| {
            format!("{:06x}", state::stable_hash(format!("{now}{salt}").as_bytes()) & 0xff_ffff)
        };
        let id =
            (0u32..).map(id).find(|id| notes.iter().all(|note| note.id != *id)).unwrap_or_default();
        let note = Note {
            id,
            time: format!("{now:.0}"),
            text: text.into(),
            tags: tags.into(),
            on,
            is_committed: false,
        };
        journal.push(&note).map(|()| note)
    })
}

pub fn remove(workspace: &Workspace, id: &str) -> Result<Option<Note>> {
    let Some(note) = load(workspace).0.into_iter().find(|note| note.id == id) else {
        return Ok(None);
    };
    ensure!(!note.is_committed, "that note is the repository's; remove its line from {COMMITTED}");
    Journal::<Note>::update(workspace, |journal| Ok(journal.remove(|note| note.id == id).pop()))
}
