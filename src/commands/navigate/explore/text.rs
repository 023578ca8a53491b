//! An exploration as text. Each part has its share of the room, and what one leaves goes to the
//! source.

use super::{BUDGET, Entry, Excerpt, Exploration, Hop, NOTHING};
use crate::render::page::{bracketed, clip, some_of};
use crate::render::{Answer, Page, source};

/// The best few symbols come with their doc line.
const DOCUMENTED: usize = 5;
/// Of the room, in percent, for the path and the other symbols.
const LIST_SHARE: usize = 55;
const LONGEST_DOC: usize = 80;
const LONGEST_LINE: usize = 160;
const MOST_TESTS_SHOWN: usize = 3;
const MOST_WORDS_SHOWN: usize = 5;
/// With less room than this, an excerpt would say nothing.
const LEAST_EXCERPT: usize = 300;

impl Answer for Exploration {
    fn write(&self, page: &mut Page) {
        self.method.notice.iter().for_each(|notice| page.keep(notice));
        if self.is_empty() {
            return page.keep(NOTHING);
        }
        if !self.unknown_words.is_empty() {
            page.line(format_args!(
                "Words that no symbol holds: {}",
                some_of(&self.unknown_words, MOST_WORDS_SHOWN)
            ));
        }
        let list_room = page.room() / 100 * LIST_SHARE;
        let path = self.path_rows();
        path.iter().for_each(|row| page.line(row));
        // A long path must not crowd out the best matches, which it may have passed by.
        let list_room = list_room.saturating_sub(size(&path)).max(page.room() / 4);
        let shown = (0..=self.symbols.len())
            .rev()
            .find(|&shown| size(&self.symbol_rows(shown)) <= list_room);
        self.symbol_rows(shown.unwrap_or(0)).iter().for_each(|row| page.line(row));
        if shown != Some(self.symbols.len()) {
            page.note_cut();
        }
        page.part(35, |page| self.remarks.write(page, true));
        if !self.tests.is_empty() {
            let tests = some_of(self.tests.iter().map(|test| test.row(1)), MOST_TESTS_SHOWN);
            page.part(25, |page| page.line(format_args!("Tests: {tests}")));
        }
        for (at, excerpt) in self.source.iter().enumerate() {
            let is_last = at + 1 == self.source.len() || page.room() < 3 * LEAST_EXCERPT;
            excerpt.write(page, if is_last { page.room() } else { page.room() / 5 * 3 });
        }
    }

    fn usual_budget(&self) -> usize {
        BUDGET
    }

    fn is_empty(&self) -> bool {
        self.path.is_empty() && self.symbols.is_empty()
    }
}

fn size(rows: &[String]) -> usize {
    rows.iter().map(|row| row.len() + 1).sum()
}

impl Exploration {
    fn path_rows(&self) -> Vec<String> {
        let mut last_file = "";
        let mut rows = Vec::from_iter(self.path.first().map(|_| "Call path:".to_owned()));
        for Hop { entry, guess, called_at } in &self.path {
            let (arrow, guess) =
                (if called_at.is_some() { "→ " } else { "" }, if *guess { " [guess]" } else { "" });
            let place = entry
                .definition
                .cite_after(std::mem::replace(&mut last_file, &entry.definition.file));
            rows.push(format!("  {arrow}{place}{guess}{}", entry.remarks(true)));
        }
        rows
    }

    /// The first `shown` symbols, a row for each file. `.name` has the owner of the symbol before
    /// it.
    fn symbol_rows(&self, shown: usize) -> Vec<String> {
        let mut files: Vec<(&str, Vec<(usize, &Entry)>)> = Vec::new();
        for (rank, entry) in self.symbols.iter().enumerate().take(shown) {
            match files.iter_mut().find(|(file, _)| *file == entry.definition.file) {
                Some((_, entries)) => entries.push((rank, entry)),
                None => files.push((&entry.definition.file, vec![(rank, entry)])),
            }
        }
        let mut rows =
            Vec::from_iter(files.first().map(|_| "Relevant, the best first:".to_owned()));
        for (file, entries) in files {
            let mut last_owner = "";
            let mut items = Vec::new();
            for (rank, entry) in entries {
                let name = entry.definition.name.as_str();
                let owner = name.rsplit_once('.').map_or("", |(owner, _)| owner);
                let name = if owner == last_owner { &name[owner.len()..] } else { name };
                last_owner =
                    if entry.definition.kind.is_type() { &entry.definition.name } else { owner };
                items.push(format!(
                    "{name} {}{}",
                    entry.definition.lines,
                    entry.remarks(rank < DOCUMENTED)
                ));
            }
            rows.push(format!("  {file}: {}", items.join("; ")));
        }
        rows
    }
}

impl Entry {
    fn remarks(&self, with_doc: bool) -> String {
        let marks = bracketed(&self.marks);
        match self.definition.doc.trim_end_matches('.') {
            doc if with_doc && !doc.is_empty() => format!("{marks} — {}", clip(doc, LONGEST_DOC)),
            _ => marks,
        }
    }
}

impl Excerpt {
    /// Whole if it fits. If not, its first line and the most telling ones with those around them.
    fn write(&self, page: &mut Page, room: usize) {
        let heading = format!("{} {}:{}", self.name, self.file, self.range);
        let margin = |line: &String| {
            Some(line.len() - line.trim_start_matches([' ', '\t']).len())
                .filter(|&it| it < line.len())
        };
        let margin = self.lines.iter().filter_map(margin).min().unwrap_or(0);
        let row = |(number, line): (u32, &String)| {
            source::row(number, &clip(line.get(margin..).unwrap_or(""), LONGEST_LINE))
        };
        let rows: Vec<String> = (self.range.start..).zip(&self.lines).map(row).collect();
        let room = room.saturating_sub(heading.len() + 2);
        let kept = if size(&rows) <= room { rows } else { self.abridged(&rows, room, page) };
        if !kept.is_empty() {
            page.line(heading);
            kept.iter().for_each(|row| page.line(row));
        }
    }

    fn abridged(&self, rows: &[String], room: usize, page: &mut Page) -> Vec<String> {
        const GAP: &str = "…";
        page.note_cut();
        if room < LEAST_EXCERPT {
            return Vec::new();
        }
        let worth = |at: usize| {
            let near = (at.saturating_sub(3)..rows.len().min(at + 4))
                .map(|it| self.telling[it] / (1 + at.abs_diff(it)) as f32);
            let is_code = self.lines[at].contains(char::is_alphanumeric);
            near.sum::<f32>() * if is_code { 1.0 } else { 0.3 }
                + if at == 0 { f32::INFINITY } else { 0.0 }
        };
        let mut order: Vec<(usize, f32)> = (0..rows.len()).map(|at| (at, worth(at))).collect();
        order.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (mut is_kept, mut used) = (vec![false; rows.len()], 0);
        for (at, _) in order {
            let is_apart =
                [at.wrapping_sub(1), at + 1].iter().all(|&next| is_kept.get(next) != Some(&true));
            used += rows[at].len() + 1 + if is_apart { GAP.len() + 1 } else { 0 };
            if used > room {
                break;
            }
            is_kept[at] = true;
        }
        let mut kept: Vec<String> = rows
            .iter()
            .zip(is_kept)
            .map(|(row, is_kept)| if is_kept { row } else { GAP }.into())
            .collect();
        kept.dedup();
        kept
    }
}
