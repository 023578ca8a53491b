//! Parses with ruff, which is many times faster than tree-sitter, and writes the result down in
//! the node kinds of tree-sitter's grammar. So one query and one dialect read both, and tree-sitter
//! takes over for a text that ruff rejects.
//!
//! Keywords and punctuation are left out, except for what the query asks about.

mod expressions;
mod grammar;
mod patterns;
mod statements;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use grammar::{Fields, Kinds, NO_FIELD};
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, parse_cells_unchecked};
use ruff_text_size::{Ranged, TextRange};

use crate::lang::treesitter::Transcript;

/// A text is parsed in pieces of at least this size. Ruff's tree is some twenty times as large, and
/// is far quicker to make, read and free while it fits the processor's cache.
const PIECE_BYTES: usize = 4 << 10;

static GRAMMAR: LazyLock<(Kinds, Fields)> =
    LazyLock::new(|| grammar::ids(&tree_sitter_python::LANGUAGE.into()));

struct Writer<'w, 's> {
    out: &'w mut Transcript<'s>,
    source: &'s str,
    kinds: &'static Kinds,
    fields: &'static Fields,
}

/// `None` when the text has a syntax error.
pub fn write<'s>(out: &mut Transcript<'s>, source: &'s str) -> Option<()> {
    // Ruff counts offsets in 32 bits.
    u32::try_from(source.len()).ok()?;
    let (kinds, fields) = &*GRAMMAR;
    out.open(kinds.module, NO_FIELD, 0..source.len());
    let (mut writer, mut start) = (Writer { out, source, kinds, fields }, 0);
    while start < source.len() {
        let end = end_of_piece(source, start);
        // A cut that fell inside a string leaves that open, which is a syntax error.
        let mut ends = std::iter::once(end).chain((end < source.len()).then_some(source.len()));
        start = ends.find(|&end| writer.piece(start..end).is_some())?;
    }
    out.close();
    Some(())
}

/// Where a definition seems to begin at the top level, behind a blank line.
fn end_of_piece(source: &str, start: usize) -> usize {
    let (bytes, least) = (source.as_bytes(), source.len().min(start + PIECE_BYTES));
    let begins_definition = |&at: &usize| {
        ["def ", "class ", "@"].iter().any(|word| bytes[at..].starts_with(word.as_bytes()))
            && matches!(bytes[..at], [.., b'\n', b'\n'] | [.., b'\n', b'\r', b'\n'])
    };
    let mut line_starts = memchr::memchr_iter(b'\n', &bytes[least..]).map(|at| least + at + 1);
    line_starts.find(begins_definition).unwrap_or(source.len())
}

impl Writer<'_, '_> {
    /// Writes nothing unless the range holds whole statements without a syntax error.
    fn piece(&mut self, range: Range<usize>) -> Option<()> {
        let range = TextRange::new(range.start.try_into().ok()?, range.end.try_into().ok()?);
        let parsed = parse_cells_unchecked(self.source, [range], &Mode::Module.into());
        parsed.has_valid_syntax().then_some(())?;
        for token in parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment) {
            self.out.comment(span(token));
        }
        parsed.suite().iter().for_each(|statement| self.statement(statement));
        Some(())
    }

    #[inline]
    fn node(&mut self, kind: u16, field: u16, range: Range<usize>, inside: impl FnOnce(&mut Self)) {
        if self.out.open(kind, field, range) {
            inside(self);
            self.out.close();
        }
    }

    fn leaf(&mut self, kind: u16, field: u16, at: &impl Ranged) {
        self.node(kind, field, span(at), |_| {});
    }

    fn identifier(&mut self, field: u16, name: &impl Ranged) {
        self.leaf(self.kinds.identifier, field, name);
    }
}

fn span(node: &impl Ranged) -> Range<usize> {
    let range: TextRange = node.range();
    range.into()
}
