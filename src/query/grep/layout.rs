//! Hits as text. When room is short, files lose their quotes before any file loses its name.

use std::collections::BTreeMap;

use super::{FileHits, Group, Hits};
use crate::query::page::{count, some_of};
use crate::query::{Answer, Page};

const NAMES_WIDTH: usize = 200;
const NOT_QUOTED: &str = "More in indexed source, with counts of matching lines:";
const NOT_SOURCE: &str = "In other files, which are not quoted:";

impl Answer for Hits {
    fn write(&self, page: &mut Page) {
        page.keep(self.headline());
        let caveat = self.caveat();
        self.write_files(page, page.room().saturating_sub(caveat.len()));
        page.keep(caveat);
        self.hint.into_iter().for_each(|hint| page.keep(hint));
    }

    fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

impl Hits {
    pub fn headline(&self) -> String {
        match self.count() {
            0 => "No line matches.".into(),
            lines => format!("{} in {}:", count(lines, "matching line"), count(self.files.len(), "file")),
        }
    }

    pub fn caveat(&self) -> String {
        let mut left_out = self.not_scanned.iter().chain(&self.unreached).filter(|path| !path.is_empty()).peekable();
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

    /// Quotes as much as fits in `room`, and names the rest whatever room that takes.
    pub fn write_files(&self, page: &mut Page, room: usize) {
        let (sources, others) = self.split();
        let mut spare = room.saturating_sub(self.least_room());
        let mut quoted: Vec<Vec<String>> = Vec::new();
        for file in sources {
            let brief = rows(file, 1);
            let Some(left) = (spare + name(file).len()).checked_sub(size(&brief)) else { break };
            spare = left;
            quoted.push(brief);
        }
        let mut is_whole = quoted.len() == sources.len();
        for (file, shown) in sources.iter().zip(&mut quoted) {
            let full = rows(file, usize::MAX);
            match (spare + size(shown)).checked_sub(size(&full)) {
                Some(left) => (spare, *shown) = (left, full),
                None => is_whole = false,
            }
        }
        if !is_whole {
            page.note_cut();
        }
        quoted.iter().flatten().for_each(|row| page.line(row));
        for (heading, files) in [(NOT_QUOTED, &sources[quoted.len()..]), (NOT_SOURCE, others)] {
            if !files.is_empty() {
                page.line(heading);
                names(files.iter()).iter().for_each(|row| page.line(row));
            }
        }
    }

    fn split(&self) -> (&[FileHits], &[FileHits]) {
        self.files.split_at(self.files.partition_point(|file| file.kind.is_some()))
    }
}

fn size(rows: &[String]) -> usize {
    rows.iter().map(|row| row.len() + 1).sum()
}

fn rows(file: &FileHits, quotes_per_symbol: usize) -> Vec<String> {
    let mut rows = vec![file.path.clone()];
    for Group { symbol, hits } in &file.groups {
        let indent = if symbol.is_some() { "   " } else { " " };
        let mut hits = hits.iter().peekable();
        if let Some(symbol) = symbol {
            // A hit on its first line shows the signature already.
            let opening = hits.next_if(|hit| hit.line == symbol.lines.start && hit.defines);
            let heading = opening.map_or(&symbol.heading, |hit| &hit.text);
            rows.push(format!(" {}{} {heading}", symbol.lines, if opening.is_some() { ":" } else { "" }));
        }
        rows.extend(hits.by_ref().take(quotes_per_symbol).map(|hit| format!("{indent}{}: {}", hit.line, hit.text)));
        if hits.peek().is_some() {
            rows.push(format!("{indent}also {}", some_of(hits.map(|hit| hit.line), 6)));
        }
    }
    match file.count - file.hits().count() {
        0 => {}
        more => rows.push(format!(" and {} further down", count(more, "line"))),
    }
    rows
}

fn name(file: &FileHits) -> String {
    format!("{} {}", file.path.rsplit('/').next().unwrap_or_default(), file.count)
}

/// One row for each folder: `src/jobs/ a.ts 3, b.ts 1`.
fn names<'a>(files: impl Iterator<Item = &'a FileHits>) -> Vec<String> {
    let mut folders: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for file in files {
        let folder = file.path.rfind('/').map_or("./", |end| &file.path[..=end]);
        let rows = folders.entry(folder).or_default();
        match rows.last_mut().filter(|row| row.len() < NAMES_WIDTH + folder.len()) {
            Some(row) => row.extend([", ", &name(file)]),
            None => rows.push(format!(" {folder} {}", name(file))),
        }
    }
    folders.into_values().flatten().collect()
}
