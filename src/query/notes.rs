//! Notes, tied to today's code.

use anyhow::Result;
use serde::Serialize;

use super::page::{clip, count};
use super::target::Target;
use super::{Answer, Context, Page, select};
use crate::memory::anchor::{Anchor, Place};
use crate::memory::notes::{self, Note};
use crate::rank::{self, Question};

/// Of a note that is shown unasked, in characters.
const LONGEST_UNASKED: usize = 300;
const MOST_UNASKED: usize = 3;

#[derive(Serialize, Default)]
pub struct Notes {
    /// The newest first, or for a search the best.
    notes: Vec<Entry>,
    /// Records that could not be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<String>,
}

#[derive(Serialize)]
pub struct Entry {
    id: String,
    time: String,
    text: String,
    tags: Vec<String>,
    /// Where that is now.
    on: Option<String>,
    state: State,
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
        let place = on.map(|on| Target::of(cx, on)).transpose()?;
        let has_tag = |note: &Note| {
            tag.is_none_or(|tag| note.tags.iter().any(|own| own.eq_ignore_ascii_case(tag)))
        };
        Ok(Self::those(cx, |note, at| {
            has_tag(note)
                && place.as_ref().is_none_or(|place| at.is_some_and(|at| place.place().holds(at)))
        }))
    }

    pub fn search(cx: &Context<'_>, text: &str) -> Self {
        let all = Self::those(cx, |_, _| true);
        let texts = all.texts();
        let mut scores = rank::by_keywords(&Question::new(text), &texts);
        let wanted = text.trim().to_lowercase();
        for (score, text) in scores.iter_mut().zip(texts) {
            *score += f32::from(text.to_lowercase().contains(&wanted));
        }
        all.best(&scores, 0.0, usize::MAX)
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
            is_wanted(note, place).then(|| Entry::of(cx, note, place))
        };
        Self { notes: notes.iter().filter_map(entry).collect(), problems }
    }

    /// All that a search should see of each.
    pub fn texts(&self) -> Vec<String> {
        let text = |it: &Entry| {
            format!("{} {} {}", it.text, it.tags.join(" "), it.on.as_deref().unwrap_or_default())
        };
        self.notes.iter().map(text).collect()
    }

    /// Those whose score is over `least`, the best first.
    pub fn best(self, scores: &[f32], least: f32, most: usize) -> Self {
        let mut scored: Vec<(Entry, &f32)> =
            self.notes.into_iter().zip(scores).filter(|it| *it.1 > least).collect();
        scored.sort_by(|a, b| b.1.total_cmp(a.1));
        Self { notes: scored.into_iter().take(most).map(|(note, _)| note).collect(), ..self }
    }

    /// The first few in brief, for an answer that is about something else.
    pub fn rows(&self) -> Vec<String> {
        self.rows_of(LONGEST_UNASKED)
    }

    pub fn rows_of(&self, longest: usize) -> Vec<String> {
        let row = |note: &Entry| format!("Note{}: {}", note.subject(), clip(&note.text, longest));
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
    }

    fn is_empty(&self) -> bool {
        self.notes.is_empty()
    }
}

impl Entry {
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
        Self { id, time, text, tags, on, state }
    }

    fn subject(&self) -> String {
        let state = match self.state {
            State::Current => "",
            State::Changed => " [its body has changed since]",
            State::Gone => " [now gone]",
        };
        self.on.as_ref().map_or_else(String::new, |on| format!(" on {on}{state}"))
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
    note: Entry,
}

impl Changed {
    pub fn by_adding(
        cx: &Context<'_>,
        text: &str,
        on: Option<&str>,
        tags: &[String],
    ) -> Result<Self> {
        let place = on.map(|on| Target::of(cx, on)).transpose()?;
        let place = place.as_ref().map(Target::place);
        let note = notes::add(
            cx.workspace,
            text,
            tags,
            place.map(|it| Anchor::at(cx.graph, &cx.workspace.root, it)),
        )?;
        Ok(Self { action: "added", note: Entry::of(cx, &note, place) })
    }

    pub fn by_removing(cx: &Context<'_>, id: &str) -> Result<Self> {
        let unknown = || {
            select::Miss::plain(format!(
                "No note has the id `{id}`; `codegraph note list` gives each first."
            ))
        };
        let note = notes::remove(cx.workspace, id.trim())?.ok_or_else(unknown)?;
        let place = note.on.as_ref().and_then(|anchor| anchor.follow(cx.graph, &cx.workspace.root));
        Ok(Self { action: "removed", note: Entry::of(cx, &note, place) })
    }
}

impl Answer for Changed {
    fn write(&self, page: &mut Page) {
        page.keep(format_args!("This note was {}:", self.action));
        self.note.write(page);
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::query::answer;
    use crate::testing::Repo;

    const ROUND: &str = "export function round(n) {\n  return n + 0.5;\n}\n";

    /// Where a note stands after some files were written or, without a text, removed.
    fn after(on: &str, changes: &[(&str, &str)]) -> String {
        let mut repo = Repo::new(&format!("//- a.ts\n{ROUND}//- twin.ts\nfunction round() {{}}\n"));
        answer(&repo, |cx| Changed::by_adding(cx, "Halves go up.", Some(on), &[]));
        for (path, text) in changes {
            match text.is_empty() {
                true => std::fs::remove_file(repo.workspace.root.join(path)).unwrap(),
                false => repo.write(path, text),
            }
        }
        repo.refresh();
        Notes::those(&Context { graph: repo.graph(), workspace: &repo.workspace }, |_, _| true)
            .rows()
            .concat()
    }

    #[test]
    fn a_note_follows_its_symbol_and_never_takes_to_an_old_namesake() {
        let rows = [
            after("a.ts:round", &[("a.ts", &format!("\n\n{}", ROUND.replace("  ", "\t")))]),
            after("a.ts:round", &[("a.ts", &ROUND.replace("0.5", "1"))]),
            after("a.ts:round", &[("a.ts", &ROUND.replace("round", "toWhole"))]),
            after("a.ts:round", &[("a.ts", ""), ("b.ts", ROUND)]),
            after("a.ts:round", &[("a.ts", "")]),
            after("a.ts", &[("a.ts", ""), ("lib/b.ts", ROUND)]),
        ];
        expect![[r#"
            Note on a.ts:round: Halves go up.
            Note on a.ts:round [its body has changed since]: Halves go up.
            Note on a.ts:toWhole: Halves go up.
            Note on b.ts:round: Halves go up.
            Note on a.ts:round [now gone]: Halves go up.
            Note on lib/b.ts: Halves go up."#]]
        .assert_eq(&rows.join("\n"));
    }
}
