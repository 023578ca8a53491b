//! Source text, cut from disk. The snapshot holds none.

use std::path::Path;

use super::Page;
use super::page::clip;
use crate::base::model::Lines;
pub use crate::base::text::is_comment;
use crate::snapshot::File;

const LONGEST_SOURCE_LINE: usize = 2000;
const LONGEST_QUOTE: usize = 140;
const LONGEST_COMMENT: u32 = 30;

/// Some lines of a text as `N<TAB>text`, the form of the agent's own reads, in at most `limit`
/// characters.
pub fn numbered(text: &str, lines: Lines, limit: usize) -> String {
    Page::render(limit, |page| {
        slice(text, lines).zip(lines.start..).for_each(|(line, at)| page.line(row(at, line)))
    })
}

pub fn row(number: u32, line: &str) -> String {
    format!("{number}\t{}", clip(line, LONGEST_SOURCE_LINE))
}

pub fn slice(text: &str, lines: Lines) -> impl Iterator<Item = &str> {
    text.lines().skip(lines.start.saturating_sub(1) as usize).take(lines.count() as usize)
}

/// The range widened to the comment that stands right above it, unless that is a long one.
pub fn with_comment(text: &str, lines: Lines) -> Lines {
    let above: Vec<&str> = text.lines().take(lines.start.saturating_sub(1) as usize).collect();
    match above.into_iter().rev().take_while(|line| is_comment(line)).count() as u32 {
        length @ ..=LONGEST_COMMENT => Lines { start: lines.start - length, ..lines },
        _ => lines,
    }
}

/// Gives single lines of many files. It keeps one file at a time, so ask in the order of paths.
pub struct Quoter<'a> {
    root: &'a Path,
    file: Option<File<'a>>,
    text: String,
    starts: Vec<usize>,
}

impl<'a> Quoter<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, file: None, text: String::new(), starts: Vec::new() }
    }

    /// As written. Empty when the file has changed since it was indexed.
    pub fn line(&mut self, file: File<'a>, line: u32) -> &str {
        if self.file.replace(file) != Some(file) {
            self.text = file.read(self.root).unwrap_or_default();
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            self.starts = [0].into_iter().chain(breaks.map(|at| at + 1)).collect();
        }
        let start = self.starts.get((line as usize).wrapping_sub(1));
        start.and_then(|&start| self.text[start..].lines().next()).unwrap_or_default()
    }

    /// Trimmed, and cut down to the part around `name`.
    pub fn quote(&mut self, file: File<'a>, line: u32, name: &str) -> String {
        quote(self.line(file, line), name)
    }
}

/// Trims a line, and cuts it down to the part around `name`.
pub fn quote(line: &str, name: &str) -> String {
    let line = line.trim();
    match line
        .find(name)
        .filter(|at| line.len() > LONGEST_QUOTE && at + name.len() > LONGEST_QUOTE * 3 / 4)
    {
        Some(at) => {
            let start = line.floor_char_boundary(at.saturating_sub(LONGEST_QUOTE / 3));
            format!("…{}", clip(&line[start..], LONGEST_QUOTE))
        }
        None => clip(line, LONGEST_QUOTE).into_owned(),
    }
}
