//! Brings one source file up to date: by its stamp, its hash, the cache, or the parser, whichever
//! comes first.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use super::fact_cache::{FactCache, FactKey};
use crate::base::model::{ContentHash, Stamp, content_hash};
use crate::base::text;
use crate::lang::{Facts, Language, OTHER_LANGUAGE, suffix};
use crate::snapshot::{File, Graph, Input};

pub struct SourceReader<'a> {
    root: &'a Path,
    old: Option<Graph<'a>>,
    skipped_before: FxHashMap<&'a str, Input<'a>>,
    cache: &'a FactCache,
    parsed: AtomicUsize,
}

pub enum Reading<'a> {
    Unchanged(File<'a>),
    Changed(ContentHash, Box<Facts>),
    Skipped(ContentHash, String),
}

impl<'a> SourceReader<'a> {
    pub fn new(root: &'a Path, old: Option<Graph<'a>>, cache: &'a FactCache) -> Self {
        let skipped = old
            .iter()
            .flat_map(|old| old.inputs())
            .filter(|input| !input.reason.is_empty() && input.was_read());
        Self {
            root,
            old,
            skipped_before: skipped.map(|input| (input.path, input)).collect(),
            cache,
            parsed: AtomicUsize::new(0),
        }
    }

    pub fn read(&self, path: &str, stamp: Stamp) -> Reading<'a> {
        let before = self.old.and_then(|old| old.file_at(path));
        if let Some(before) = before.filter(|before| before.is_vouched_for_by(stamp)) {
            return Reading::Unchanged(before);
        }
        let is_settled = self.old.is_some_and(|old| !stamp.is_racy_at(old.swept_at()));
        if let Some(input) =
            self.skipped_before.get(path).filter(|input| input.stamp == stamp && is_settled)
        {
            return Reading::Skipped(input.hash, input.reason.to_owned());
        }
        let bytes = match fs::read(self.root.join(path)) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Reading::Skipped(ContentHash::default(), "just removed".into());
            }
            Err(error) => {
                return Reading::Skipped(
                    ContentHash::default(),
                    format!("cannot be read: {}", error.kind()),
                );
            }
        };
        let hash = content_hash(&bytes);
        match before.filter(|before| before.hash() == hash) {
            Some(before) => Reading::Unchanged(before),
            None => match self
                .cache
                .get(FactKey::of(path, hash))
                .map_or_else(|| self.parse(path, &bytes, hash), Ok)
            {
                Ok(facts) => Reading::Changed(hash, Box::new(facts)),
                Err(reason) => Reading::Skipped(hash, reason),
            },
        }
    }

    /// The facts of an unchanged file. `None` when the cache has lost them and the file has changed
    /// after all.
    pub fn recall(&self, path: &str, hash: ContentHash) -> Option<Facts> {
        self.cache.get(FactKey::of(path, hash)).or_else(|| {
            let bytes =
                fs::read(self.root.join(path)).ok().filter(|bytes| content_hash(bytes) == hash)?;
            self.parse(path, &bytes, hash).ok()
        })
    }

    pub fn parsed(&self) -> usize {
        self.parsed.load(Ordering::Relaxed)
    }

    fn parse(&self, path: &str, bytes: &[u8], hash: ContentHash) -> Result<Facts, String> {
        self.parsed.fetch_add(1, Ordering::Relaxed);
        let source = text::decode(bytes).ok_or(if suffix(path).is_empty() {
            OTHER_LANGUAGE
        } else {
            "binary"
        })?;
        let facts = Language::of(path).ok_or("in no known language")?.extract(path, &source)?;
        self.cache.put(FactKey::of(path, hash), &facts);
        Ok(facts)
    }
}
