//! What the frameworks' pass left in the snapshot, besides symbols, edges and routes.

use super::graph::rows;
use super::{File, Graph};
use crate::base::model::{LeadKind, Topic};

/// Kept so that a refresh need not read its file again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lead<'a> {
    pub line: u32,
    pub kind: LeadKind,
    pub manner: &'a str,
    pub key: &'a str,
}

impl<'a> Graph<'a> {
    pub fn brief(self, topic: Topic) -> impl Iterator<Item = &'a str> {
        let facts = self.top.brief.iter().filter(move |row| row.topic == topic as u32);
        facts.map(move |row| self.text(&row.text))
    }

    /// Whether the frameworks' pass ran on it. In an overlay that still awaits the pass, files hold
    /// the findings of the last one, and no lookup leads to those.
    pub fn is_joined(self) -> bool {
        self.top.joined.has_run != 0
    }

    pub fn has_leads(self) -> bool {
        self.top.joined.has_leads != 0
    }
}

impl<'a> File<'a> {
    pub fn leads(self) -> impl Iterator<Item = Lead<'a>> {
        let layer = self.layer();
        rows(&layer.columns.leads, &self.row.leads).iter().map(move |row| Lead {
            line: row.line.into(),
            kind: LeadKind::from_stored(row.kind.into()),
            manner: layer.text(&row.manner),
            key: layer.text(&row.key),
        })
    }

    /// How many of its symbols its language's reader gave. They come first.
    pub fn own_symbol_count(self) -> usize {
        self.row.symbols.len.to_native().saturating_sub(self.row.joined_symbols.into()) as usize
    }
}
