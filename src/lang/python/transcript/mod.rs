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
use ruff_text_size::{Ranged, TextRange};

use crate::lang::treesitter::Transcript;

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
    let parsed = ruff_python_parser::parse_module(source).ok()?;
    for token in parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment) {
        out.comment(span(token));
    }
    let (kinds, fields) = &*GRAMMAR;
    Writer { out, source, kinds, fields }.node(kinds.module, NO_FIELD, 0..source.len(), |this| {
        parsed.suite().iter().for_each(|statement| this.statement(statement));
    });
    Some(())
}

impl Writer<'_, '_> {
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
