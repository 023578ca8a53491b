//! Brings the source files up to date: each by its stamp, its hash, the cache, or the parser,
//! whichever comes first.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Options;
use super::fact_cache::{FactCache, FactKey};
use super::survey::Survey;
use crate::base::model::{ContentHash, Stamp, content_hash};
use crate::base::text;
use crate::lang::{Facts, LANGUAGES, Language, OTHER_LANGUAGE};
use crate::link;
use crate::snapshot::format::FactsPlace;
use crate::snapshot::{File, Graph, Input};

/// The facts of so much source are kept for the linker. It reads the rest back from the cache.
const MOST_BYTES_HELD: u64 = 64 << 20;
/// Parsing a file costs as much as walking past this many records of the cache.
const RECORDS_PER_PARSE: usize = 500;
/// Stands between the reason for which a file was left out and the language that it was told.
const READ_AS: &str = ", read as ";

pub struct Source<'a> {
    pub path: &'a str,
    pub language: &'static Language,
    /// Only its first line tells its language, which is therefore not settled until it is read.
    is_command: bool,
    pub stamp: Stamp,
    pub hash: ContentHash,
    pub place: FactsPlace,
    /// The file at its path in the old snapshot.
    pub before: Option<File<'a>>,
    /// Set when its content is new.
    new: Option<Box<NewContent>>,
}

struct NewContent {
    symbol_count: u32,
    declared_keys: Vec<u32>,
    /// Until the linker takes them.
    facts: Mutex<Option<Facts>>,
}

/// A source file that gave no facts, and why.
pub struct Rejected<'a> {
    pub path: &'a str,
    pub stamp: Stamp,
    pub hash: ContentHash,
    pub reason: String,
}

impl<'a> Source<'a> {
    /// Itself in the old snapshot, if its content is the same.
    pub fn unchanged(&self) -> Option<File<'a>> {
        self.before.filter(|_| self.new.is_none())
    }

    pub fn has_new_language(&self) -> bool {
        self.before.is_some_and(|before| before.language().name != self.language.name)
    }

    fn key(&self, hash: ContentHash) -> FactKey {
        FactKey::of(self.language, self.path, hash)
    }

    /// The language that it was told in place of the one that its path or its first line gives.
    fn assigned_language(&self) -> Option<&'static str> {
        let is_own = Language::of(self.path).is_some_and(|own| own.name == self.language.name);
        (!is_own && !self.is_command).then_some(self.language.name)
    }

    pub fn symbol_count(&self) -> u32 {
        let before = || self.before.map_or(0, |before| before.own_symbol_count() as u32);
        self.new.as_ref().map_or_else(before, |new| new.symbol_count)
    }

    /// The repository-wide names that it declares.
    pub fn declared_keys(&self) -> Vec<u32> {
        let before = || self.before.iter().flat_map(|before| before.declared_keys()).collect();
        self.new.as_ref().map_or_else(before, |new| new.declared_keys.clone())
    }
}

pub struct SourceReader<'a> {
    root: &'a Path,
    old: Option<Graph<'a>>,
    pub cache: FactCache,
    parsed: AtomicUsize,
    bytes_held: AtomicU64,
}

impl<'a> SourceReader<'a> {
    pub fn new(root: &'a Path, old: Option<Graph<'a>>, cache: FactCache) -> Self {
        Self { root, old, cache, parsed: AtomicUsize::new(0), bytes_held: AtomicU64::new(0) }
    }

    /// What it gives is sorted by path.
    pub fn read_all(
        &self,
        survey: &'a Survey<'_>,
        options: Options<'_>,
    ) -> (Vec<Source<'a>>, Vec<Rejected<'a>>) {
        let files = &survey.sources;
        let mut known = self.old.iter().flat_map(|old| old.files()).peekable();
        let match_up = |(path, stamp): &'a (String, Stamp)| {
            let mut before = None;
            while let Some(file) = known.next_if(|file| file.path_bytes() <= path.as_bytes()) {
                before = Some(file).filter(|file| file.path_bytes() == path.as_bytes());
            }
            let hash = before.map(File::hash).unwrap_or_default();
            let assigned = survey.assignments.language_of(path);
            let language = assigned.or_else(|| Language::named(before?.language().name));
            let language = language.unwrap_or(LANGUAGES[0]);
            let place = before.map_or_else(FactsPlace::default, |before| {
                self.cache.relocate(before.row.facts.get(), || FactKey::of(language, path, hash))
            });
            let is_command = assigned.is_none();
            Source { path, language, is_command, stamp: *stamp, hash, place, before, new: None }
        };
        let mut sources: Vec<Source<'a>> = files.iter().map(match_up).collect();
        // A command may have had its language from an assignment that is gone now.
        let is_doubtful = |it: &&mut Source<'_>| {
            it.is_command || !it.before.is_some_and(|old| old.is_vouched_for_by(it.stamp))
        };
        let doubtful: Vec<&mut Source<'a>> = sources.iter_mut().filter(is_doubtful).collect();
        let changed = doubtful.iter().filter(|it| !it.is_command).count();
        let searches_cache = changed * RECORDS_PER_PARSE >= files.len();
        let (skipped_before, done) = (self.skipped_before(), AtomicUsize::new(0));
        let vouched_for = files.len() - doubtful.len();
        let read = |source: &mut Source<'a>| {
            let (path, stamp) = (source.path, source.stamp);
            let is_same = |input: &&Input<'_>| {
                let read_as = input.reason.rsplit_once(READ_AS).map(|parts| parts.1);
                input.stamp == stamp && read_as == source.assigned_language()
            };
            let outcome = match skipped_before.get(path).filter(is_same) {
                Some(input) => Err((input.hash, input.reason.to_owned())),
                None => self.read(source, searches_cache),
            };
            if let Some(progress) = options.progress {
                progress(vouched_for + done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
            }
            outcome.err().map(|(hash, reason)| Rejected { path, stamp, hash, reason })
        };
        // Files differ a thousandfold in cost, so the work is shared out in small pieces.
        let rejected: Vec<_> = doubtful.into_par_iter().with_max_len(8).filter_map(read).collect();
        let mut left_out = rejected.iter().peekable();
        sources.retain(|source| left_out.next_if(|it| it.path == source.path).is_none());
        (sources, rejected)
    }

    /// Those that the old snapshot left out for what they hold, and that cannot have changed
    /// without their stamps.
    fn skipped_before(&self) -> FxHashMap<&'a str, Input<'a>> {
        let settled = self.old.into_iter().flat_map(|old| {
            old.inputs().filter(move |input| !input.stamp.is_racy_at(old.swept_at()))
        });
        let skipped = settled.filter(|input| !input.reason.is_empty() && input.was_read());
        skipped.map(|input| (input.path, input)).collect()
    }

    /// Fails with the hash of what was read, and why it gave no facts.
    fn read(
        &self,
        source: &mut Source<'a>,
        searches_cache: bool,
    ) -> Result<(), (ContentHash, String)> {
        let bytes = fs::read(self.root.join(source.path)).map_err(|error| match error.kind() {
            ErrorKind::NotFound => (ContentHash::default(), "just removed".into()),
            other => (ContentHash::default(), format!("cannot be read: {other}")),
        })?;
        let hash = content_hash(&bytes);
        if source.is_command {
            let language = text::decode(&bytes).and_then(|it| Language::of_file(source.path, &it));
            source.language = language.ok_or_else(|| (hash, OTHER_LANGUAGE.into()))?;
        }
        if source.before.is_some_and(|before| before.hash() == hash) {
            return Ok(());
        }
        let key = source.key(hash);
        let (facts, place) = match searches_cache.then(|| self.cache.search(key)).flatten() {
            Some(cached) => cached,
            None => {
                let facts = self.parse(source, &bytes).map_err(|reason| (hash, reason))?;
                let place = self.cache.put(key, &facts);
                (facts, place)
            }
        };
        let has_room =
            self.bytes_held.fetch_add(source.stamp.size, Ordering::Relaxed) < MOST_BYTES_HELD;
        let new = NewContent {
            symbol_count: facts.symbols.len() as u32,
            declared_keys: link::declared_keys(source.language.family, source.path, &facts),
            facts: Mutex::new((has_room || place.len == 0).then(|| facts.shrunk())),
        };
        (source.hash, source.place, source.new) = (hash, place, Some(Box::new(new)));
        Ok(())
    }

    /// `None` when the cache has lost them and the file has changed after all.
    pub fn facts(&self, source: &Source<'_>) -> Option<Facts> {
        let held = source.new.as_ref().and_then(|new| new.facts.lock().ok()?.take());
        let key = source.key(source.hash);
        let cached =
            || self.cache.at(source.place, key).or_else(|| Some(self.cache.search(key)?.0));
        held.or_else(cached).or_else(|| {
            let bytes = fs::read(self.root.join(source.path)).ok();
            let bytes = bytes.filter(|bytes| content_hash(bytes) == source.hash)?;
            self.parse(source, &bytes).ok().inspect(|facts| _ = self.cache.put(key, facts))
        })
    }

    /// The facts that a file had in the old snapshot, if the cache still has them.
    pub fn old_facts(&self, before: File<'_>) -> Option<Facts> {
        let key =
            FactKey::of(Language::named(before.language().name)?, before.path(), before.hash());
        self.cache.at(before.row.facts.get(), key)
    }

    pub fn parsed(&self) -> usize {
        self.parsed.load(Ordering::Relaxed)
    }

    fn parse(&self, source: &Source<'_>, bytes: &[u8]) -> Result<Facts, String> {
        self.parsed.fetch_add(1, Ordering::Relaxed);
        let text = text::decode(bytes).ok_or_else(|| "binary".to_owned());
        let facts = text.and_then(|text| source.language.extract(source.path, &text));
        facts.map_err(|reason| match source.assigned_language() {
            Some(name) => format!("{reason}{READ_AS}{name}"),
            None => reason,
        })
    }
}
