//! Each file's facts by content hash, in one file that is only ever appended to or replaced.
//!
//! It is a pure cache. Each record has its own checksum, and whatever is missing or damaged is
//! parsed again.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use memmap2::Mmap;
use rustc_hash::{FxHashMap, FxHashSet};
use tempfile::TempPath;

use super::EXTRACTOR_VERSION;
use crate::base::model::{ContentHash, content_hash};
use crate::lang::{Facts, suffix};
use crate::snapshot::Snapshot;

const NAME: &str = "facts";
const HEADER: [u8; 8] =
    (u64::from_le_bytes(*b"FACT\0\0\0\0") | (EXTRACTOR_VERSION as u64) << 32).to_le_bytes();
/// A record is its key, the checksum of its payload, the payload's length in four bytes, and the
/// LZ4 payload.
const RECORD_HEADER: usize = 16 + 16 + 4;
/// Records of old contents are kept, for a switch back to another branch, until they outweigh the
/// rest by this much.
const SLACK_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FactKey(ContentHash);

impl FactKey {
    pub fn of(path: &str, hash: ContentHash) -> Self {
        Self(content_hash(&[&hash, suffix(path).as_bytes()].concat()))
    }
}

pub struct FactCache {
    /// This worktree's own first, if it is there.
    packs: Vec<Pack>,
    output: Mutex<Option<Output>>,
}

struct Pack {
    bytes: Mmap,
    records: FxHashMap<FactKey, Range<usize>>,
    /// A writer that was killed leaves half a record, after which nothing may be appended.
    ends_cleanly: bool,
}

struct Output {
    file: BufWriter<File>,
    holds: FxHashSet<FactKey>,
    /// A new file, and the path that it takes when it is whole.
    draft: Option<(TempPath, PathBuf)>,
}

impl FactCache {
    /// Reads the caches in `folders`.
    pub fn open(folders: &[PathBuf]) -> Self {
        Self {
            packs: folders.iter().filter_map(|folder| Pack::open(&folder.join(NAME))).collect(),
            output: Mutex::new(None),
        }
    }

    /// Starts saving new facts. `in_use` are the keys of the last build, or `None` to start a new
    /// file.
    pub fn write_to(&mut self, folder: &Path, in_use: Option<&[FactKey]>) {
        let path = folder.join(NAME);
        let worth_keeping = |(own, in_use): &(Pack, &[FactKey])| {
            let used: usize = in_use
                .iter()
                .filter_map(|key| own.records.get(key))
                .map(|record| record.len())
                .sum();
            own.ends_cleanly && own.bytes.len() <= used + used / 2 + SLACK_BYTES
        };
        let output = match Pack::open(&path).zip(in_use).filter(worth_keeping) {
            Some((own, _)) => OpenOptions::new()
                .append(true)
                .open(&path)
                .map(|file| Output::new(file, own.records.into_keys().collect(), None)),
            None => tempfile::Builder::new()
                .prefix(Snapshot::DRAFT_PREFIX)
                .tempfile_in(folder)
                .and_then(|draft| {
                    let (mut file, draft) = draft.into_parts();
                    file.write_all(&HEADER)?;
                    Ok(Output::new(file, FxHashSet::default(), Some((draft, path))))
                }),
        };
        self.output = Mutex::new(output.ok());
    }

    pub fn get(&self, key: FactKey) -> Option<Facts> {
        postcard::from_bytes(
            &lz4_flex::decompress_size_prepended(&self.record(key)?[RECORD_HEADER..]).ok()?,
        )
        .ok()
    }

    pub fn put(&self, key: FactKey, facts: &Facts) {
        let Ok(plain) = postcard::to_stdvec(facts) else { return };
        let payload = lz4_flex::compress_prepend_size(&plain);
        let record =
            [&key.0[..], &checksum(key, &payload), &(payload.len() as u32).to_le_bytes(), &payload]
                .concat();
        if let Ok(mut output) = self.output.lock() {
            output.take_if(|output| output.append(key, &record).is_err());
        }
    }

    /// Makes sure that this worktree's own file holds the facts in use, wherever they were found.
    pub fn finish(self, in_use: impl Iterator<Item = FactKey>) -> io::Result<()> {
        let Some(mut output) = self.output.lock().ok().and_then(|mut output| output.take()) else {
            return Ok(());
        };
        for key in in_use {
            if !output.holds.contains(&key)
                && let Some(record) = self.record(key)
            {
                output.append(key, record)?;
            }
        }
        output.file.flush()?;
        // Windows does not replace a file that is mapped.
        drop(self);
        output.draft.map_or(Ok(()), |(draft, path)| Ok(draft.persist(path)?))
    }

    fn record(&self, key: FactKey) -> Option<&[u8]> {
        let mut records =
            self.packs.iter().filter_map(|pack| pack.bytes.get(pack.records.get(&key)?.clone()));
        records.find(|record| record[16..32] == checksum(key, &record[RECORD_HEADER..]))
    }
}

/// It covers the key, so that a damaged key cannot lend its facts to another file.
fn checksum(key: FactKey, payload: &[u8]) -> ContentHash {
    let mut sum = content_hash(payload);
    for (byte, mask) in sum.iter_mut().zip(key.0) {
        *byte ^= mask;
    }
    sum
}

impl Output {
    fn new(file: File, holds: FxHashSet<FactKey>, draft: Option<(TempPath, PathBuf)>) -> Self {
        Self { file: BufWriter::with_capacity(1 << 18, file), holds, draft }
    }

    fn append(&mut self, key: FactKey, record: &[u8]) -> io::Result<()> {
        self.holds.insert(key);
        self.file.write_all(record)
    }
}

impl Pack {
    fn open(path: &Path) -> Option<Self> {
        // SAFETY: the file is in a private folder and is only appended to or replaced, so mapped
        // bytes do not change.
        let bytes = unsafe { Mmap::map(&File::open(path).ok()?) }
            .ok()
            .filter(|bytes| bytes.starts_with(&HEADER))?;
        let mut records = FxHashMap::default();
        let mut at = HEADER.len();
        while let Some(header) = bytes[at..].first_chunk::<RECORD_HEADER>() {
            let key = *header.first_chunk()?;
            let length = u32::from_le_bytes(*header.last_chunk()?);
            let Some(end) =
                (at + RECORD_HEADER).checked_add(length as usize).filter(|&end| end <= bytes.len())
            else {
                break;
            };
            records.insert(FactKey(key), at..end);
            at = end;
        }
        Some(Self { ends_cleanly: at == bytes.len(), bytes, records })
    }
}
