//! A record of what a reader took from a graph, by which a refresh can tell that the same reader
//! would find the same again.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

use super::{File, FileId, Graph, word_filter};
use crate::base::model::name_hash;

pub struct Reads {
    marks: Vec<AtomicU8>,
    /// Hashes of the names that were looked up, and of the words that files were probed for.
    keys: Mutex<FxHashSet<u32>>,
}

impl Reads {
    /// The mark of a file whose text or rows were read.
    pub const CONTENT: u8 = 1;
    /// The mark of a file whose importers, or the uses of whose symbols, were asked for.
    pub const USES: u8 = 2;

    pub fn of(graph: Graph<'_>) -> Self {
        let marks = (0..graph.file_count()).map(|_| AtomicU8::new(0)).collect();
        Self { marks, keys: Mutex::default() }
    }

    /// The marks of each file, and the sorted keys.
    pub fn finish(self) -> (Vec<u8>, Vec<u32>) {
        let keys = self.keys.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut keys = Vec::from_iter(keys);
        keys.sort_unstable();
        (self.marks.into_iter().map(AtomicU8::into_inner).collect(), keys)
    }

    pub(super) fn mark(&self, file: FileId, mark: u8) {
        if let Some(marks) = self.marks.get(file.index())
            && marks.load(Ordering::Relaxed) & mark == 0
        {
            marks.fetch_or(mark, Ordering::Relaxed);
        }
    }

    pub(super) fn note(&self, keys: impl IntoIterator<Item = u32>) {
        self.keys.lock().unwrap_or_else(PoisonError::into_inner).extend(keys);
    }
}

pub(super) fn word_key(file: File<'_>) -> impl Fn(u64) -> u32 + use<> {
    let family = name_hash(file.language().family);
    move |word| (word >> 32) as u32 ^ family
}

impl File<'_> {
    /// Whether the frameworks' pass looked into it, or added to it.
    pub fn was_read_by_frameworks(self) -> bool {
        self.row.marks & Reads::CONTENT != 0
    }

    /// Whether the pass that ran on `old` would come upon this file, which it did not read then.
    /// `text` is needed only when that has changed.
    pub fn would_be_read(self, old: Graph<'_>, text: Option<&str>) -> bool {
        let keys = &old.top.joined.keys;
        let was_sought = |key: u32| keys.binary_search_by_key(&key, |it| it.to_native()).is_ok();
        let is_watched = |file: File<'_>| file.row.marks & Reads::USES != 0;
        self.row.routes.len != 0
            || self.row.marks != 0
            || self
                .symbols()
                .flat_map(|it| it.receiver().into_iter().chain([it.name()]))
                .map(name_hash)
                .any(was_sought)
            || self.imports().filter_map(|import| import.to).any(is_watched)
            || self.sites().any(|site| match site.to() {
                Some(target) => is_watched(target.file()),
                None => site.stored_doubt().is_some() && was_sought(!name_hash(site.name())),
            })
            || word_filter::word_hashes(text.unwrap_or_default())
                .into_iter()
                .map(word_key(self))
                .any(was_sought)
    }
}
