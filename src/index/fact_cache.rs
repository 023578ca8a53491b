//! Each file's facts by content hash, in one file that is only ever appended to or replaced.
//!
//! It is a pure cache. Each record has its own checksum, and whatever is missing or damaged is
//! parsed again. A snapshot says where each of its files' records lies, so an edit reads only those
//! that it needs. Records are read and not mapped, which keeps them out of the process's memory.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use postcard::ser_flavors::Flavor;
use rustc_hash::FxHashMap;

use super::EXTRACTOR_VERSION;
use crate::base::model::{ContentHash, content_hash};
use crate::base::state;
use crate::lang::{Facts, Language, suffix};
use crate::snapshot::Snapshot;
use crate::snapshot::format::FactsPlace;

const NAME: &str = "facts";
const HEADER: [u8; 8] =
    (u64::from_le_bytes(*b"FACT\0\0\0\0") | (EXTRACTOR_VERSION as u64) << 32).to_le_bytes();
/// A record is its key, the checksum of its payload, the payload's length in four bytes, and the
/// LZ4 payload.
const RECORD_HEADER: usize = 16 + 16 + 4;
/// Records of old contents are kept, for a switch back to another branch, until they outweigh the
/// rest by this much.
const SLACK_BYTES: u64 = 4 << 20;

const BUFFER: usize = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FactKey(ContentHash);

impl FactKey {
    pub fn of(language: &Language, path: &str, hash: ContentHash) -> Self {
        Self(content_hash(&[&hash, suffix(&language.reading_path(path)).as_bytes()].concat()))
    }
}

/// The default holds nothing and keeps nothing.
#[derive(Default)]
pub struct FactCache {
    path: PathBuf,
    own: Option<Pack>,
    /// Those of other worktrees.
    siblings: Vec<Pack>,
    may_write: bool,
    /// Whether the places that the old snapshot gives can be trusted.
    is_as_expected: bool,
}

struct Pack {
    file: Mutex<Appended>,
    /// Made when a record is first sought by its key alone, which takes a walk through the file.
    index: OnceLock<FxHashMap<FactKey, FactsPlace>>,
}

struct Appended {
    file: File,
    /// How much the file holds.
    written: u64,
    /// The records that come behind that, once there are enough to be worth a write.
    pending: Vec<u8>,
}

impl FactCache {
    /// `expected_length` is that of the file when the old snapshot was written.
    pub fn open(
        folder: &Path,
        siblings: &[PathBuf],
        may_write: bool,
        expected_length: u64,
    ) -> Self {
        let path = folder.join(NAME);
        let own =
            Pack::open(&path, may_write).or_else(|| may_write.then(|| Pack::create(&path))?);
        let is_as_expected = own.as_ref().is_some_and(|own| own.length() == expected_length);
        if let Some(own) = own.as_ref().filter(|_| may_write && !is_as_expected) {
            own.cut_off_torn_record();
        }
        let siblings = siblings.iter().filter_map(|it| Pack::open(&it.join(NAME), false)).collect();
        Self { path, own, siblings, may_write, is_as_expected }
    }

    pub fn remove(folder: &Path) {
        let _ = fs::remove_file(folder.join(NAME));
    }

    pub fn length(&self) -> u64 {
        self.own.as_ref().map_or(0, Pack::length)
    }

    /// Where the record is now that a snapshot knew at some place.
    pub fn relocate(&self, place: FactsPlace, key: impl FnOnce() -> FactKey) -> FactsPlace {
        match &self.own {
            Some(own) if !self.is_as_expected => own.find(key()).unwrap_or_default(),
            _ => place,
        }
    }

    pub fn at(&self, place: FactsPlace, key: FactKey) -> Option<Facts> {
        decode(&self.own.as_ref()?.record(place, key)?)
    }

    /// A sibling's record is copied, so that this worktree's file holds all that it uses.
    pub fn search(&self, key: FactKey) -> Option<(Facts, FactsPlace)> {
        let own = self.own.as_ref().and_then(|own| own.find(key));
        own.and_then(|place| Some((self.at(place, key)?, place))).or_else(|| {
            let record = self.siblings.iter().find_map(|pack| pack.record(pack.find(key)?, key))?;
            Some((decode(&record)?, self.append(&record)))
        })
    }

    pub fn put(&self, key: FactKey, facts: &Facts) -> FactsPlace {
        let Some(plain) = self.may_write.then(|| encode(facts)).flatten() else {
            return FactsPlace::default();
        };
        let payload = lz4_flex::compress_prepend_size(&plain);
        let length = (payload.len() as u32).to_le_bytes();
        self.append(&[&key.0[..], &checksum(key, &payload), &length, &payload].concat())
    }

    /// Drops all but some records, if the others take too much room, and brings their places up to
    /// date.
    pub fn compact(&mut self, in_use: Vec<&mut FactsPlace>) {
        let used: u64 = in_use.iter().map(|place| place.len).sum();
        if !self.may_write || self.length() <= used + used / 2 + SLACK_BYTES {
            return;
        }
        if let Ok(moved) = self.rewrite(in_use.iter().map(|place| **place)) {
            in_use.into_iter().zip(moved).for_each(|(place, moved)| *place = moved);
        }
        self.own = Pack::open(&self.path, true);
    }

    fn rewrite(&mut self, in_use: impl Iterator<Item = FactsPlace>) -> io::Result<Vec<FactsPlace>> {
        // The file is closed again before it is replaced, as Windows needs.
        let own = self.own.take().ok_or(io::ErrorKind::NotFound)?;
        let mut draft = Snapshot::draft_in(self.path.parent().unwrap_or(Path::new(".")))?;
        let mut output = BufWriter::with_capacity(BUFFER, draft.as_file_mut());
        output.write_all(&HEADER)?;
        let (mut moved, mut end) = (Vec::new(), HEADER.len() as u64);
        for place in in_use {
            let record = own.read(place).unwrap_or_default();
            output.write_all(&record)?;
            moved.push(FactsPlace { start: end, len: record.len() as u64 });
            end += record.len() as u64;
        }
        output.flush()?;
        drop((output, own));
        state::put_in_place(draft, &self.path)?;
        Ok(moved)
    }

    fn append(&self, record: &[u8]) -> FactsPlace {
        let own = self.own.as_ref().filter(|_| self.may_write);
        own.and_then(|own| own.append(record)).unwrap_or_default()
    }
}

fn encode(facts: &Facts) -> Option<Vec<u8>> {
    // Nearly all facts fit this.
    let likely_size =
        4096 + 48 * (facts.sites.len() + facts.decls.len()) + 256 * facts.symbols.len();
    let output = Encoded(Vec::with_capacity(likely_size + facts.word_filter.len()));
    postcard::serialize_with_flavor(facts, output).ok()
}

/// Most numbers take a byte or two, and postcard's own outputs call `memcpy` for each.
struct Encoded(Vec<u8>);

impl Flavor for Encoded {
    type Output = Vec<u8>;

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [only] => self.0.push(only),
            [low, high] => self.0.extend([low, high]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

fn decode(record: &[u8]) -> Option<Facts> {
    postcard::from_bytes(&lz4_flex::decompress_size_prepended(&record[RECORD_HEADER..]).ok()?).ok()
}

/// It covers the key, so that a damaged key cannot lend its facts to another file.
fn checksum(key: FactKey, payload: &[u8]) -> ContentHash {
    let mut sum = content_hash(payload);
    for (byte, mask) in sum.iter_mut().zip(key.0) {
        *byte ^= mask;
    }
    sum
}

impl Pack {
    fn open(path: &Path, may_write: bool) -> Option<Self> {
        let mut file = OpenOptions::new().read(true).write(may_write).open(path).ok()?;
        let mut header = [0; HEADER.len()];
        file.read_exact(&mut header).ok().filter(|()| header == HEADER)?;
        let length = file.metadata().ok()?.len();
        Some(Self {
            file: Mutex::new(Appended { file, written: length, pending: Vec::new() }),
            index: OnceLock::new(),
        })
    }

    fn create(path: &Path) -> Option<Self> {
        state::replace_private(path, &HEADER).ok()?;
        Self::open(path, true)
    }

    /// With every record in the file.
    fn flushed(&self) -> Option<MutexGuard<'_, Appended>> {
        let mut file = self.file.lock().ok()?;
        file.flush();
        Some(file)
    }

    fn length(&self) -> u64 {
        self.flushed().map_or(0, |file| file.written)
    }

    fn read(&self, place: FactsPlace) -> Option<Vec<u8>> {
        let Appended { file, written, .. } = &mut *self.flushed()?;
        place.start.checked_add(place.len).filter(|end| end <= written)?;
        let mut bytes = vec![0; usize::try_from(place.len).ok()?];
        file.seek(SeekFrom::Start(place.start)).ok()?;
        file.read_exact(&mut bytes).ok()?;
        Some(bytes)
    }

    fn record(&self, place: FactsPlace, key: FactKey) -> Option<Vec<u8>> {
        self.read(place).filter(|record| {
            record.get(RECORD_HEADER..).is_some_and(|it| record[16..32] == checksum(key, it))
        })
    }

    fn append(&self, record: &[u8]) -> Option<FactsPlace> {
        let mut file = self.file.lock().ok()?;
        let start = file.written + file.pending.len() as u64;
        file.pending.extend_from_slice(record);
        if file.pending.len() >= BUFFER {
            file.flush();
        }
        Some(FactsPlace { start, len: record.len() as u64 })
    }

    fn find(&self, key: FactKey) -> Option<FactsPlace> {
        self.index().get(&key).copied()
    }

    fn index(&self) -> &FxHashMap<FactKey, FactsPlace> {
        self.index.get_or_init(|| {
            let Some(mut guard) = self.flushed() else { return FxHashMap::default() };
            let Appended { file, written: length, .. } = &mut *guard;
            let mut start = HEADER.len() as u64;
            let next = || {
                let mut header = [0; RECORD_HEADER];
                file.seek(SeekFrom::Start(start)).ok()?;
                file.read_exact(&mut header).ok()?;
                let len =
                    RECORD_HEADER as u64 + u64::from(u32::from_le_bytes(*header.last_chunk()?));
                let place = FactsPlace { start, len };
                start += len;
                (start <= *length).then_some((FactKey(*header.first_chunk()?), place))
            };
            std::iter::from_fn(next).collect()
        })
    }

    /// A writer that was killed leaves half a record, behind which nothing could be found again.
    fn cut_off_torn_record(&self) {
        let ends = self.index().values().map(|place| place.start + place.len);
        let whole = ends.max().unwrap_or(HEADER.len() as u64);
        if let Ok(mut guard) = self.file.lock()
            && guard.file.set_len(whole).is_ok()
        {
            guard.written = whole;
        }
    }
}

impl Appended {
    /// What a failed write leaves behind the end is written over by the next. The places of its
    /// records then fail their checksums, so those files are parsed again.
    fn flush(&mut self) {
        let Self { file, written, pending } = self;
        if !pending.is_empty()
            && file.seek(SeekFrom::Start(*written)).and_then(|_| file.write_all(pending)).is_ok()
        {
            *written += pending.len() as u64;
        }
        pending.clear();
    }
}

impl Drop for Appended {
    fn drop(&mut self) {
        self.flush();
    }
}
