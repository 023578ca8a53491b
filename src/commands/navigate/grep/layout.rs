//! Hits as text. When room is short, files lose their quotes before any file loses its name.

use std::collections::BTreeMap;

use super::{FileHits, Group, Hits};
use crate::render::excerpt::size;
use crate::render::page::{count, some_of};
use crate::render::{Answer, Page};

const MOST_LINE_NUMBERS: usize = 6;
const NAMES_WIDTH: usize = 200;
const NOT_QUOTED: &str = "More in indexed source, with counts of matching lines:";
const NOT_SOURCE: &str = "In other files, which are not quoted:";

/// Each file gets one of these before any file gets the next.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    /// Symbols and line numbers.
    Places,
    FirstQuotes,
    AllQuotes,
}

impl Answer for Hits {
    fn write(&self, page: &mut Page) {
        page.keep(self.headline());
        let caveat = self.caveat();
        self.write_files(page, page.room().saturating_sub(caveat.len()));
        page.keep(caveat);
    }

    fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

impl Hits {
    pub fn headline(&self) -> String {
        match self.count() {
            0 => "No line matches.".into(),
            lines => {
                format!("{} in {}:", count(lines, "matching line"), count(self.files.len(), "file"))
            }
        }
    }

    pub fn caveat(&self) -> String {
        let mut left_out = self
            .not_scanned
            .iter()
            .chain(&self.unreached)
            .filter(|path| !path.is_empty())
            .peekable();
        match left_out.peek() {
            None => "Ignored files were not scanned.".into(),
            Some(_) => format!("Ignored files were not scanned, nor {}.", some_of(left_out, 3)),
        }
    }

    /// The room that it takes to name every file.
    pub fn least_room(&self) -> usize {
        let (sources, others) = self.split();
        let headings = NOT_QUOTED.len() + NOT_SOURCE.len() + 2;
        headings + size(&names(sources.iter())) + size(&names(others.iter()))
    }

    /// Shows as much as fits in `room`, and names the rest whatever room that takes.
    pub fn write_files(&self, page: &mut Page, room: usize) {
        let (sources, others) = self.split();
        let mut spare = room.saturating_sub(self.least_room());
        let mut shown: Vec<Vec<String>> = vec![Vec::new(); sources.len()];
        for detail in [Detail::Places, Detail::FirstQuotes, Detail::AllQuotes] {
            for (file, shown) in sources.iter().zip(&mut shown) {
                let freed = if shown.is_empty() { name(file).len() } else { size(shown) };
                let richer = (spare + freed > file.path.len()).then(|| rows(file, detail));
                match richer.filter(|richer| size(richer) <= spare + freed) {
                    Some(richer) => (spare, *shown) = (spare + freed - size(&richer), richer),
                    None if detail == Detail::AllQuotes => page.note_cut(),
                    None => {}
                }
            }
        }
        shown.iter().flatten().for_each(|row| page.line(row));
        let unshown =
            sources.iter().zip(&shown).filter(|(_, rows)| rows.is_empty()).map(|(file, _)| file);
        for (heading, rows) in [(NOT_QUOTED, names(unshown)), (NOT_SOURCE, names(others.iter()))] {
            if !rows.is_empty() {
                page.line(heading);
                rows.iter().for_each(|row| page.line(row));
            }
        }
    }

    fn split(&self) -> (&[FileHits], &[FileHits]) {
        self.files.split_at(self.files.partition_point(|file| file.kind.is_some()))
    }
}

fn rows(file: &FileHits, detail: Detail) -> Vec<String> {
    let mut rows = vec![file.path.clone()];
    for group in &file.groups {
        match detail {
            Detail::Places => rows.push(places(group)),
            Detail::FirstQuotes => rows.extend(quotes(group, 1)),
            Detail::AllQuotes => rows.extend(quotes(group, usize::MAX)),
        }
    }
    match file.count - file.hits().count() {
        0 => {}
        more => rows.push(format!(" and {} further down", count(more, "line"))),
    }
    rows
}

fn places(Group { symbol, hits }: &Group) -> String {
    let symbol = symbol
        .as_ref()
        .map(|symbol| format!(" {} {}", symbol.lines, symbol.name))
        .unwrap_or_default();
    format!("{symbol} at {}", some_of(hits.iter().map(|hit| hit.line), MOST_LINE_NUMBERS))
}

fn quotes(Group { symbol, hits }: &Group, most: usize) -> Vec<String> {
    let indent = if symbol.is_some() { "   " } else { " " };
    let mut hits = hits.iter().peekable();
    // A hit on a symbol's first line shows its signature already.
    let heading = symbol.as_ref().map(|symbol| {
        match hits.next_if(|hit| hit.line == symbol.lines.start && hit.defines) {
            Some(opening) => format!(" {}: {}", symbol.lines, opening.text),
            None => format!(" {} {}", symbol.lines, symbol.heading),
        }
    });
    let mut rows = Vec::from_iter(heading);
    rows.extend(hits.by_ref().take(most).map(|hit| format!("{indent}{}: {}", hit.line, hit.text)));
    if hits.peek().is_some() {
        rows.push(format!(
            "{indent}also at {}",
            some_of(hits.map(|hit| hit.line), MOST_LINE_NUMBERS)
        ));
    }
    rows
}

fn name(file: &FileHits) -> String {
    format!("{} {}", file.path.rsplit('/').next().unwrap_or_default(), file.count)
}

/// One row for each folder: `src/jobs/a.ts 3, b.ts 1`.
fn names<'a>(files: impl Iterator<Item = &'a FileHits>) -> Vec<String> {
    let mut folders: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for file in files {
        let folder = file.path.rfind('/').map_or("", |end| &file.path[..=end]);
        let rows = folders.entry(folder).or_default();
        match rows.last_mut().filter(|row| row.len() < NAMES_WIDTH + folder.len()) {
            Some(row) => row.extend([", ", &name(file)]),
            None => rows.push(format!(" {folder}{}", name(file))),
        }
    }
    folders.into_values().flatten().collect()
}
