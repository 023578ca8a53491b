//! The numbered source of a symbol, for answers that show several within one budget.

use std::path::Path;

use serde::Serialize;

use super::{Page, fold, source};
use crate::base::model::Lines;
use crate::snapshot::Symbol;

/// In lines. A longer comment above a symbol is left out.
const LONGEST_COMMENT: u32 = 6;

#[derive(Serialize)]
pub struct Excerpt {
    pub name: String,
    pub file: String,
    #[serde(flatten)]
    pub range: Lines,
    /// As written, so that an edit can quote them.
    pub lines: Vec<String>,
    /// The rows of the comment above it.
    #[serde(skip)]
    comment: Vec<String>,
    /// For each line, how much it bears on the question. Folding keeps what is near those lines.
    #[serde(skip)]
    interest: Vec<f32>,
    /// Follows the place in its heading.
    #[serde(skip)]
    pub remark: String,
}

impl Excerpt {
    /// `None` when its file has changed since it was indexed.
    pub fn read(symbol: Symbol<'_>, root: &Path) -> Option<Self> {
        Some(Self::of(symbol, &symbol.file().read(root)?))
    }

    pub fn of(symbol: Symbol<'_>, text: &str) -> Self {
        let range = symbol.lines();
        let start = source::with_comment(text, range).start;
        let start = if range.start - start <= LONGEST_COMMENT { start } else { range.start };
        let above =
            source::slice(text, Lines { start, ..range }).take((range.start - start) as usize);
        let comment = (start..).zip(above).map(|(at, line)| source::row(at, line)).collect();
        let lines = source::slice(text, range);
        Self {
            comment,
            ..Self::of_lines(symbol.qualified_name(), symbol.file().path(), range, lines)
        }
    }

    pub fn of_lines<'a>(
        name: String,
        file: &str,
        range: Lines,
        lines: impl Iterator<Item = &'a str>,
    ) -> Self {
        let lines: Vec<String> = lines.map(str::to_owned).collect();
        let interest = vec![0.0; lines.len()];
        Self {
            name,
            file: file.into(),
            range,
            lines,
            comment: Vec::new(),
            interest,
            remark: String::new(),
        }
    }

    /// Marks a line of the file as one to keep when the rest is folded.
    pub fn highlight(&mut self, line: u32, interest: f32) {
        if let Some(own) = self.interest.get_mut(line.wrapping_sub(self.range.start) as usize) {
            *own += interest;
        }
    }

    /// In bytes, whole and with its heading.
    pub fn size(&self) -> usize {
        self.heading().len() + 1 + size(&self.comment) + size(&self.numbered())
    }

    /// Whole if it fits in `room`, and otherwise folded to fit.
    pub fn rows(&self, room: usize) -> Vec<String> {
        let heading = self.heading();
        let numbered = self.numbered();
        if self.size() <= room {
            return [vec![heading], self.comment.clone(), numbered].concat();
        }
        let room = room.saturating_sub(heading.len() + 1);
        if size(&numbered) <= room {
            return [vec![heading], numbered].concat();
        }
        let sizes: Vec<usize> = numbered.iter().map(|row| row.len() + 1).collect();
        let is_kept = fold::kept_lines(&self.lines, &sizes, &self.interest, room);
        let mut rows = vec![heading];
        let mut next = 0;
        for fold in fold::folds(&is_kept) {
            rows.extend_from_slice(&numbered[next..fold.start]);
            let start = self.range.start + fold.start as u32;
            rows.push(format!(
                "\t… {} folded",
                Lines { start, end: start + fold.len() as u32 - 1 }
            ));
            next = fold.end;
        }
        rows.extend_from_slice(&numbered[next..]);
        rows
    }

    fn heading(&self) -> String {
        format!("{} {}:{}{}", self.name, self.file, self.range, self.remark)
    }

    fn numbered(&self) -> Vec<String> {
        (self.range.start..).zip(&self.lines).map(|(at, line)| source::row(at, line)).collect()
    }
}

/// Writes them all in the room that the page has left. The longest are folded first.
pub fn write_all(page: &mut Page, excerpts: &[&Excerpt]) {
    let sizes: Vec<usize> = excerpts.iter().map(|excerpt| excerpt.size()).collect();
    let rooms = fair_shares(&sizes, page.room().saturating_sub(1));
    for ((excerpt, room), size) in excerpts.iter().zip(rooms).zip(sizes) {
        if room < size {
            page.note_cut();
        }
        excerpt.rows(room).iter().for_each(|row| page.line(row));
    }
}

/// Shares out room so that each gets what it wants, or else as much as any other gets.
pub fn fair_shares(wants: &[usize], mut room: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..wants.len()).collect();
    order.sort_by_key(|&at| wants[at]);
    let mut shares = vec![0; wants.len()];
    for (served, at) in order.into_iter().enumerate() {
        shares[at] = wants[at].min(room / (wants.len() - served));
        room -= shares[at];
    }
    shares
}

/// In bytes, with a line feed for each.
pub fn size(rows: &[String]) -> usize {
    rows.iter().map(|row| row.len() + 1).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_the_small_leave_goes_to_the_large() {
        assert_eq!(super::fair_shares(&[900, 10, 500, 40], 450), [200, 10, 200, 40]);
        assert_eq!(super::fair_shares(&[900, 10], usize::MAX), [900, 10]);
    }
}
