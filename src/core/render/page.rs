//! Text within a budget. What does not fit is counted where it would have stood.

use std::borrow::Cow;
use std::fmt::Display;

pub const CHARS_PER_TOKEN: usize = 4;
/// Room for the line that counts what was cut.
const CUT_MARK: usize = 24;

pub struct Page {
    text: String,
    limit: usize,
    /// Lines dropped since the last one that was written.
    dropped: usize,
    is_cut: bool,
}

impl Page {
    /// The limit is counted in bytes, so it holds for characters too.
    pub fn new(limit: usize) -> Self {
        Self { text: String::new(), limit, dropped: 0, is_cut: false }
    }

    /// What `write` puts on a page of this size.
    pub fn render(limit: usize, write: impl FnOnce(&mut Self)) -> String {
        let mut page = Self::new(limit);
        write(&mut page);
        page.finish()
    }

    /// A line that the budget may cut. Once one is cut, so are those that follow it.
    pub fn line(&mut self, line: impl Display) {
        let line = (self.dropped == 0).then(|| line.to_string());
        match line.filter(|line| line.len() < self.room()) {
            Some(line) => self.push(&line),
            None => (self.dropped, self.is_cut) = (self.dropped + 1, true),
        }
    }

    /// A line without which the answer would mislead.
    pub fn keep(&mut self, line: impl Display) {
        self.mark_cut();
        self.push(&line.to_string());
    }

    /// Closes a list that stops early whatever the budget.
    pub fn more(&mut self, total: usize, shown: usize) {
        if total > shown {
            self.line(format_args!("… and {} more; --json lists them", total - shown));
        }
    }

    /// Lets one part take at most this share of the room that is left, so that it cannot crowd out
    /// the next.
    pub fn part(&mut self, percent: usize, write: impl FnOnce(&mut Self)) {
        let whole = self.limit;
        self.limit = whole.min(self.text.len() + CUT_MARK + self.room() / 100 * percent);
        write(self);
        self.mark_cut();
        self.limit = whole;
    }

    /// The same for a part that may take this many bytes. It is written as on a page of its own, so
    /// that it can tell whether it was cut.
    pub fn section(&mut self, room: usize, write: impl FnOnce(&mut Self)) {
        let mut section = Self::new(room.saturating_add(CUT_MARK));
        write(&mut section);
        self.mark_cut();
        self.is_cut |= section.is_cut;
        self.text += &section.finish();
    }

    pub fn room(&self) -> usize {
        self.limit.saturating_sub(self.text.len() + CUT_MARK)
    }

    pub fn fits(&self, lines: &[String]) -> bool {
        lines.iter().map(|line| line.len() + 1).sum::<usize>() <= self.room()
    }

    /// For a writer that made its text fit by leaving out detail.
    pub fn note_cut(&mut self) {
        self.is_cut = true;
    }

    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn finish(mut self) -> String {
        self.mark_cut();
        self.text
    }

    fn mark_cut(&mut self) {
        match std::mem::take(&mut self.dropped) {
            0 => {}
            dropped => self.push(&format!("… {} cut", count(dropped, "line"))),
        }
    }

    /// Text from a repository must not steer a terminal, nor pass for a line of its own.
    fn push(&mut self, line: &str) {
        self.text.extend(line.chars().map(|c| if c.is_control() && c != '\t' { ' ' } else { c }));
        self.text.push('\n');
    }
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// At most `limit` characters, the last of them `…` when some are left out.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    let mut ends = text.char_indices().map(|(at, _)| at).skip(limit.saturating_sub(1));
    match (ends.next(), ends.next()) {
        (Some(end), Some(_)) => format!("{}…", text[..end].trim_end()).into(),
        _ => text.into(),
    }
}

/// `a, b, c and 4 more`.
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(limit).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// As one word of a shell command.
pub fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:@+,=".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

/// ` [a, b]`, or nothing.
pub fn bracketed(marks: &[impl std::borrow::Borrow<str>]) -> String {
    if marks.is_empty() { String::new() } else { format!(" [{}]", marks.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cut_lines_are_counted_in_place_and_within_the_limit() {
        let text =
            Page::render(60, |page| (0..100).for_each(|n| page.line(format_args!("line {n:04}"))));
        assert_eq!(text, "line 0000\nline 0001\nline 0002\n… 97 lines cut\n");
    }

    #[test]
    fn a_part_leaves_room_for_the_next() {
        let text = Page::render(224, |page| {
            page.part(10, |page| (0..50).for_each(|_| page.line("first")));
            page.line("second");
        });
        assert_eq!(text, "first\nfirst\nfirst\n… 47 lines cut\nsecond\n");
    }

    #[test]
    fn control_characters_are_blanked() {
        assert_eq!(Page::render(99, |page| page.line("a\x1b[2J\nb\tc")), "a [2J b\tc\n");
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(
            [clip("天気予報", 4), clip("天気予報", 3), clip("", 0)],
            ["天気予報", "天気…", ""]
        );
    }

    #[test]
    fn words_are_quoted_only_when_a_shell_would_change_them() {
        assert_eq!(
            [quoted("a/b.ts:C.d"), quoted("$it's"), quoted("C.#d")],
            ["a/b.ts:C.d", r"'$it'\''s'", "'C.#d'"]
        );
    }
}
