//! One of the two files that a graph is read from: a base, or the overlay of recent changes on it.
//!
//! Readers see the ids that a cold build would give. The rows of a base keep the ids that it was
//! written with, and its overlay says what has become of them, so an edit rewrites no other file's
//! rows.

use super::format::{ArchivedColumns, ArchivedGrouped, ArchivedSpan, NONE};
use super::{File, FileId, Graph, Site, Symbol, SymbolId, rows};

#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub(super) graph: Graph<'a>,
    /// The raw rows, which a refresh copies. Everyone else goes through the handles.
    pub columns: &'a ArchivedColumns,
    /// Whether an overlay lies on it.
    pub is_covered: bool,
}

impl<'a> Layer<'a> {
    /// Today's id for one that a row holds.
    pub fn file_id(self, stored: impl Into<u32>) -> u32 {
        match self.is_covered {
            true => self.graph.top.overlay.files_from_base.get(stored.into()).unwrap_or(NONE),
            false => stored.into(),
        }
    }

    /// Today's id for one that a row holds.
    pub fn symbol_id(self, stored: impl Into<u32>) -> u32 {
        match self.is_covered {
            true => self.graph.top.overlay.symbols_from_base.get(stored.into()).unwrap_or(NONE),
            false => stored.into(),
        }
    }

    /// The id that this layer's rows hold for a file.
    pub fn stored_file_id(self, id: FileId) -> u32 {
        match self.is_covered {
            true => self.graph.top.overlay.files_to_base.get(id.0).unwrap_or(NONE),
            false => id.0,
        }
    }

    /// The id that this layer's rows hold for a symbol.
    pub(super) fn stored_symbol_id(self, id: SymbolId) -> u32 {
        match self.is_covered {
            true => self.graph.top.overlay.symbols_to_base.get(id.0).unwrap_or(NONE),
            false => id.0,
        }
    }

    pub(super) fn file(self, stored: impl Into<u32>) -> Option<File<'a>> {
        self.graph.file(FileId(self.file_id(stored)))
    }

    pub(super) fn symbol(self, stored: impl Into<u32>) -> Option<Symbol<'a>> {
        self.graph.symbol(SymbolId(self.symbol_id(stored)))
    }

    /// The file that holds a row of this layer, unless the overlay has removed or replaced it.
    pub(super) fn holder(self, stored: impl Into<u32>) -> Option<File<'a>> {
        self.file(stored).filter(|file| file.is_covered == self.is_covered)
    }

    pub(super) fn file_in_row(self, row: usize) -> Option<File<'a>> {
        let is_overlay = self.graph.base.is_some() && !self.is_covered;
        match is_overlay {
            true => self.holder(self.columns.overlay.files.get(row)?),
            false => self.holder(row as u32),
        }
    }

    pub(super) fn symbol_in_row(self, row: u32) -> Option<Symbol<'a>> {
        let file = self.holder(self.columns.symbols.get(row as usize)?.file)?;
        file.symbol(row.checked_sub(file.row.symbols.start.into())?)
    }

    pub(super) fn site_in_row(self, row: u32) -> Option<Site<'a>> {
        let files = &self.columns.files;
        let at = files.partition_point(|file| file.sites.get().range().end <= row as usize);
        let file = self.file_in_row(at)?;
        let index = row.checked_sub(file.row.sites.start.into())?;
        Some(Site::new(file, index as usize, file.site_rows().get(index as usize)?))
            .filter(|site| site.is_current())
    }

    /// The rows that an index by name lists.
    pub(super) fn named(
        self,
        index: &'a ArchivedGrouped,
        name: &str,
    ) -> impl Iterator<Item = u32> + use<'a> {
        let is_it = |&id: &usize| {
            self.columns.names.get(id).is_some_and(|span| self.bytes(span) == name.as_bytes())
        };
        let found = self.columns.names_by_text.candidates(name).find(is_it);
        index.get(found.map_or(NONE, |id| id as u32))
    }

    pub fn name(self, id: impl Into<u32>) -> &'a str {
        self.columns.names.get(id.into() as usize).map_or("", |span| self.text(span))
    }

    pub fn text(self, span: &ArchivedSpan) -> &'a str {
        str::from_utf8(self.bytes(span)).unwrap_or_default()
    }

    pub fn bytes(self, span: &ArchivedSpan) -> &'a [u8] {
        rows(&self.columns.pool, span)
    }
}

/// What was found in each layer, in the order of a key by which both are sorted.
pub(super) fn merged<T, Key: Ord, I: Iterator<Item = T>>(
    (mut top, below): (I, Option<I>),
    key: fn(&T) -> Key,
) -> impl Iterator<Item = T> {
    let mut below = below.map(Iterator::peekable);
    let mut waiting = None;
    std::iter::from_fn(move || {
        let Some(below) = &mut below else { return top.next() };
        let Some(first) = waiting.take().or_else(|| top.next()) else { return below.next() };
        match below.next_if(|other| key(other) < key(&first)) {
            earlier @ Some(_) => {
                waiting = Some(first);
                earlier
            }
            None => Some(first),
        }
    })
}
