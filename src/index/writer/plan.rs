//! Which files go into the new layer, and what becomes of every old id.

use super::additions::Additions;
use crate::base::model::{ContentHash, Stamp};
use crate::link::SymbolRef;
use crate::snapshot::format::{FactsPlace, Overlay};
use crate::snapshot::{File, Graph, Runs};

/// Each refresh copies the overlay, so past this many files it is merged into the base.
const MOST_OVERLAID: usize = 400;

/// A file of the new snapshot.
pub struct Planned<'a> {
    pub path: &'a str,
    pub stamp: Stamp,
    pub hash: ContentHash,
    pub facts: FactsPlace,
    /// The file at its path in the old snapshot.
    pub before: Option<File<'a>>,
    /// When its content has changed, the old and the new place of each symbol that others still
    /// see as it was, sorted.
    pub moves: Option<Vec<(u32, u32)>>,
    /// How many symbols it has, when it is linked afresh. Otherwise its rows are copied.
    pub fresh_symbols: Option<u32>,
    /// What the frameworks' pass adds to its copied rows, in place of what it added before.
    pub additions: Option<Box<Additions<'a>>>,
}

impl<'a> Planned<'a> {
    pub fn kept(file: File<'a>) -> Self {
        Self {
            path: file.path(),
            stamp: file.stamp(),
            hash: file.hash(),
            facts: file.row.facts.get(),
            before: Some(file),
            moves: None,
            fresh_symbols: None,
            additions: None,
        }
    }

    /// Whether its rows in the base would still be right.
    fn may_stay(&self, old: Graph<'_>) -> bool {
        let is_in_base = |file: File<'_>| file.layer().is_covered || old.below().is_none();
        let is_alike =
            |file: File<'_>| (file.stamp(), file.row.facts.get()) == (self.stamp, self.facts);
        self.fresh_symbols.is_none()
            && self.additions.is_none()
            && self.before.is_some_and(|it| is_in_base(it) && is_alike(it))
    }
}

pub struct Plan<'a> {
    /// Sorted by path.
    pub files: Vec<Planned<'a>>,
    /// The ids of those that the layer holds.
    pub written: Vec<u32>,
    /// For an overlay, the graph whose base it covers.
    pub covers: Option<Graph<'a>>,
    /// For each file the id of its first symbol, and then the number of all symbols.
    pub(super) first_symbols: Vec<u32>,
    /// From the old graph's ids to the new.
    pub(super) file_ids: Runs,
    pub(super) symbol_ids: Runs,
}

impl<'a> Plan<'a> {
    /// An overlay on the base of `old` where one will do, and else a new base.
    pub fn new(files: Vec<Planned<'a>>, old: Option<Graph<'a>>) -> Self {
        let overlay = old.and_then(|old| Some((old, overlaid(&files, old)?)));
        let (covers, written) = match overlay {
            Some((old, written)) => (Some(old), written),
            None => (None, Vec::from_iter(0..files.len() as u32)),
        };
        let (mut first_symbols, mut next) = (Vec::with_capacity(files.len() + 1), 0);
        let (mut file_ids, mut symbol_ids) = (Runs::default(), Runs::default());
        for (file, id) in files.iter().zip(0..) {
            // A new base leaves out what the frameworks' pass added, since that runs again.
            let kept = |before: File<'_>| match (covers, &file.additions) {
                (Some(_), None) => before.row.symbols.len.into(),
                (_, added) => {
                    before.own_symbol_count() as u32
                        + added.as_ref().map_or(0, |it| it.symbol_count())
                }
            };
            let count = file.fresh_symbols.or(file.before.map(kept)).unwrap_or(0);
            if let Some(before) = file.before {
                file_ids.push(before.id().0, id, 1);
                match &file.moves {
                    None => symbol_ids.push(
                        before.symbol_id(0).0,
                        next,
                        count.min(before.row.symbols.len.into()),
                    ),
                    Some(moves) => moves.iter().for_each(|&(then, now)| {
                        symbol_ids.push(before.symbol_id(then).0, next + now, 1);
                    }),
                }
            }
            first_symbols.push(next);
            next += count;
        }
        first_symbols.push(next);
        Self { files, written, covers, first_symbols, file_ids, symbol_ids }
    }

    /// The symbol that has an id of the new layers.
    pub(super) fn place_of(&self, id: u32) -> Option<SymbolRef> {
        let file = self.first_symbols.partition_point(|&first| first <= id).checked_sub(1)?;
        let index = id - self.first_symbols[file];
        (file < self.files.len()).then_some(SymbolRef { file: file as u32, index })
    }

    /// How the written files and the base add up.
    pub(super) fn overlay(&self, old: Graph<'_>) -> Overlay {
        let from_base = |earlier: Option<Runs>, now: &Runs| match earlier {
            Some(earlier) => earlier.then(now),
            None => now.clone(),
        };
        let earlier = old.below().map(|_| &old.top().columns.overlay);
        let files = from_base(earlier.map(|it| it.files_from_base.native()), &self.file_ids);
        let symbols = from_base(earlier.map(|it| it.symbols_from_base.native()), &self.symbol_ids);
        let (mut symbol_rows, mut kept_sites, mut row) = (Runs::default(), Runs::default(), 0);
        let mut written = self.written.iter().peekable();
        for (id, file) in self.files.iter().enumerate() {
            if written.next_if_eq(&&(id as u32)).is_some() {
                let count = self.first_symbols[id + 1] - self.first_symbols[id];
                symbol_rows.push(self.first_symbols[id], row, count);
                row += count;
            } else if let Some(sites) = file.before.map(|before| before.row.sites.get()) {
                kept_sites.push(sites.start, sites.start, sites.len);
            }
        }
        Overlay {
            file_count: self.files.len() as u32,
            symbol_count: self.first_symbols[self.files.len()],
            files: self.written.clone(),
            symbol_rows,
            kept_sites,
            files_to_base: files.inverse(),
            files_from_base: files,
            symbols_to_base: symbols.inverse(),
            symbols_from_base: symbols,
        }
    }
}

/// The files that an overlay would hold, unless it is time for a new base.
fn overlaid(files: &[Planned<'_>], old: Graph<'_>) -> Option<Vec<u32>> {
    let leaving = files.iter().zip(0..).filter(|(file, _)| !file.may_stay(old));
    let written: Vec<u32> = leaving.map(|(_, id)| id).collect();
    let staying = files.len() - written.len();
    let hidden = old.below().unwrap_or(old.top()).columns.files.len().saturating_sub(staying);
    let is_small = written.len().max(hidden) <= MOST_OVERLAID.min(8 + files.len() / 16);
    is_small.then_some(written)
}
