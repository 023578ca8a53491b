//! Notes, tied to today's code.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::anchor::{Anchor, Place};
use super::notes;
use super::notes::{Imported, Note};
use super::target::SymbolOrPath;
use crate::graph::Context;
use crate::render::page::{clip, count, quoted};
use crate::render::{Answer, Page};

/// Of a note that is shown unasked, in characters.
const LONGEST_UNASKED: usize = 300;
const MOST_UNASKED: usize = 3;

#[derive(Serialize, Default)]
pub struct Notes {
    /// The newest first, or for a search the best.
    notes: Vec<PlacedNote>,
    /// Records that could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
    /// Files with the notes of what may be another clone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    elsewhere: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct PlacedNote {
    id: String,
    time: String,
    text: String,
    tags: Vec<String>,
    /// Where that is now.
    on: Option<String>,
    state: State,
    /// Whether the repository says it, and not the user.
    committed: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Current,
    /// The symbol's body has changed since the note was written.
    Changed,
    Gone,
}

impl Notes {
    /// Those on a symbol, a file or a folder and on what is in it, and those with a tag.
    pub fn list(cx: &Context<'_>, on: Option<&str>, tag: Option<&str>) -> Result<Self> {
        let place = on.map(|on| SymbolOrPath::of(cx, on)).transpose()?;
        let has_tag = |note: &Note| {
            tag.is_none_or(|tag| note.tags.iter().any(|own| own.eq_ignore_ascii_case(tag)))
        };
        let found = Self::those(cx, |note, at| {
            has_tag(note)
                && place.as_ref().is_none_or(|place| at.is_some_and(|at| place.place().holds(at)))
        });
        Ok(Self { elsewhere: notes::elsewhere(cx.workspace), ..found })
    }

    /// Those that are about exactly one of these places.
    pub fn about(cx: &Context<'_>, places: &[Place<'_>]) -> Self {
        Self::those(cx, |_, at| at.is_some_and(|at| places.iter().any(|place| place.is(at))))
    }

    /// `is_wanted` gets each note with where it leads today.
    pub fn those(
        cx: &Context<'_>,
        mut is_wanted: impl FnMut(&Note, Option<Place<'_>>) -> bool,
    ) -> Self {
        let (notes, problems) = notes::load(cx.workspace);
        let entry = |note: &Note| {
            let place =
                note.on.as_ref().and_then(|anchor| anchor.follow(cx.graph, &cx.workspace.root));
            is_wanted(note, place).then(|| PlacedNote::of(cx, note, place))
        };
        Self { notes: notes.iter().filter_map(entry).collect(), problems, elsewhere: Vec::new() }
    }

    /// All that a search should see of each.
    pub fn texts(&self) -> Vec<String> {
        let text = |it: &PlacedNote| {
            format!("{} {} {}", it.text, it.tags.join(" "), it.on.as_deref().unwrap_or_default())
        };
        self.notes.iter().map(text).collect()
    }

    /// Those whose score is over `least`, the best first.
    pub fn best(self, scores: &[f32], least: f32, most: usize) -> Self {
        let mut scored: Vec<(PlacedNote, &f32)> =
            self.notes.into_iter().zip(scores).filter(|it| *it.1 > least).collect();
        scored.sort_by(|a, b| b.1.total_cmp(a.1));
        Self { notes: scored.into_iter().take(most).map(|(note, _)| note).collect(), ..self }
    }

    /// The first few in brief, for an answer that is about something else.
    pub fn rows(&self) -> Vec<String> {
        self.rows_of(LONGEST_UNASKED)
    }

    pub fn rows_of(&self, longest: usize) -> Vec<String> {
        let row =
            |note: &PlacedNote| format!("Note{}: {}", note.subject(), clip(&note.text, longest));
        let more = self.notes.len().saturating_sub(MOST_UNASKED);
        let more = (more > 0)
            .then(|| format!("… and {}; `codegraph note list` has all", count(more, "more note")));
        self.notes.iter().take(MOST_UNASKED).map(row).chain(more).collect()
    }
}

impl Answer for Notes {
    fn write(&self, page: &mut Page) {
        self.problems.iter().for_each(|problem| page.keep(format_args!("Problem: {problem}")));
        if self.notes.is_empty() {
            page.keep("No notes were found.");
        }
        self.notes.iter().for_each(|note| note.write(page));
        for file in &self.elsewhere {
            page.keep(format_args!(
                "What may be another clone has notes; `codegraph note import {}` adopts them.",
                quoted(&file.to_string_lossy())
            ));
        }
    }

    fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }
}

impl PlacedNote {
    fn of(cx: &Context<'_>, note: &Note, place: Option<Place<'_>>) -> Self {
        let state = match (&note.on, place) {
            (Some(_), None) => State::Gone,
            (Some(anchor), Some(Place::Symbol(it)))
                if anchor.has_changed(it, &cx.workspace.root) =>
            {
                State::Changed
            }
            _ => State::Current,
        };
        let on = place
            .map(|place| place.to_string())
            .or_else(|| note.on.as_ref().map(Anchor::to_string));
        let Note { id, time, text, tags, .. } = note.clone();
        Self { id, time, text, tags, on, state, committed: note.is_committed }
    }

    fn subject(&self) -> String {
        let state = match self.state {
            State::Current => "",
            State::Changed => " [its body has changed since]",
            State::Gone => " [now gone]",
        };
        let on = self.on.as_ref().map_or_else(String::new, |on| format!(" on {on}{state}"));
        if self.committed { format!("{on} [the repository's words]") } else { on }
    }

    fn write(&self, page: &mut Page) {
        let (date, tags) =
            (self.time.split(['T', ' ']).next().unwrap_or_default(), self.tags.iter());
        let tags: String = tags.map(|tag| format!(" #{tag}")).collect();
        page.line(format_args!("{} {date}{tags}{}: {}", self.id, self.subject(), self.text));
    }
}

/// A note that was just added or removed.
#[derive(Serialize)]
pub struct Changed {
    action: &'static str,
    note: PlacedNote,
}

impl Changed {
    pub fn by_adding(
        cx: &Context<'_>,
        text: &str,
        on: Option<&str>,
        tags: &[String],
    ) -> Result<Self> {
        let place = on.map(|on| SymbolOrPath::of(cx, on)).transpose()?;
        let place = place.as_ref().map(SymbolOrPath::place);
        let note = notes::add(
            cx.workspace,
            text,
            tags,
            place.map(|it| Anchor::at(cx.graph, &cx.workspace.root, it)),
        )?;
        Ok(Self { action: "added", note: PlacedNote::of(cx, &note, place) })
    }

    pub fn by_removing(cx: &Context<'_>, id: &str) -> Result<Self> {
        let unknown = || {
            crate::graph::miss::Miss::plain(format!(
                "No note has the id `{id}`; `codegraph note list` gives each first."
            ))
        };
        let note = notes::remove(cx.workspace, id.trim())?.ok_or_else(unknown)?;
        let place = note.on.as_ref().and_then(|anchor| anchor.follow(cx.graph, &cx.workspace.root));
        Ok(Self { action: "removed", note: PlacedNote::of(cx, &note, place) })
    }
}

impl Answer for Imported {
    fn write(&self, page: &mut Page) {
        let added = count(self.added, "note");
        let lines = count(self.left_out, "line");
        page.keep(format_args!(
            "Added {added}; {} were here already, and {lines} held no note.",
            self.known
        ));
    }
}

impl Answer for Changed {
    fn write(&self, page: &mut Page) {
        page.keep(format_args!("This note was {}:", self.action));
        self.note.write(page);
    }
}
