//! A snapshot's bytes: the header, mapping, and publishing by rename.

use std::io::{self, Write};
use std::path::Path;
use std::{fmt, fs};

use memmap2::Mmap;
use rkyv::rancor::Failure;
use rkyv::util::AlignedVec;

use super::Graph;
use super::format::{ArchivedColumns, Columns};

const MAGIC: [u8; 8] = *b"CODEGRPH";
const FORMAT_VERSION: u32 = 1;
pub const EXTRACTOR_VERSION: u32 = match u32::from_str_radix(env!("EXTRACTOR_VERSION"), 10) {
    Ok(version) => version,
    Err(_) => panic!("build.rs sets a number"),
};

// The header is 64 bytes long, which keeps the payload aligned.
const VERSIONS: std::ops::Range<usize> = 8..16;
const LENGTH: std::ops::Range<usize> = 16..24;
const CHECKSUM: std::ops::Range<usize> = 32..64;
const HEADER: usize = CHECKSUM.end;

pub struct Snapshot(Bytes);

enum Bytes {
    Mapped(Mmap),
    Owned(AlignedVec),
}

/// Why a snapshot cannot be used. The cure is always a rebuild.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Missing,
    OtherVersion,
    Damaged,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Missing => "there is no index yet",
            Self::OtherVersion => "the index was built by another version of codegraph",
            Self::Damaged => "the index is damaged",
        })
    }
}

impl std::error::Error for Unreadable {}

impl Snapshot {
    /// Maps a snapshot and checks its header. The checksum is left to [`Self::is_intact`], which reads every byte.
    pub fn open(path: &Path) -> Result<Self, Unreadable> {
        let file = fs::File::open(path).map_err(|_| Unreadable::Missing)?;
        // SAFETY: a snapshot is only ever replaced by a rename, in a private folder, so the mapped bytes do not change.
        let map = unsafe { Mmap::map(&file) }.map_err(|_| Unreadable::Damaged)?;
        Self::checked(Bytes::Mapped(map))
    }

    fn checked(bytes: Bytes) -> Result<Self, Unreadable> {
        let snapshot = Self(bytes);
        let bytes = snapshot.bytes();
        if bytes.len() < HEADER || !bytes.starts_with(&MAGIC) {
            Err(Unreadable::Damaged)
        } else if bytes[VERSIONS] != versions() {
            Err(Unreadable::OtherVersion)
        } else if bytes[LENGTH] != (bytes.len() as u64).to_le_bytes() {
            Err(Unreadable::Damaged)
        } else {
            Ok(snapshot)
        }
    }

    pub(super) fn encode(columns: &Columns, capacity: usize) -> Result<Self, Unreadable> {
        let mut bytes = AlignedVec::with_capacity(HEADER + capacity);
        bytes.resize(HEADER, 0);
        let mut bytes = rkyv::api::high::to_bytes_in::<_, Failure>(columns, bytes).map_err(|_| Unreadable::Damaged)?;
        let (length, checksum) = (bytes.len() as u64, blake3::hash(&bytes[HEADER..]));
        bytes[..MAGIC.len()].copy_from_slice(&MAGIC);
        bytes[VERSIONS].copy_from_slice(&versions());
        bytes[LENGTH].copy_from_slice(&length.to_le_bytes());
        bytes[CHECKSUM].copy_from_slice(checksum.as_bytes());
        Ok(Self(Bytes::Owned(bytes)))
    }

    /// Validates the structure and gives the view of it.
    pub fn graph(&self) -> Result<Graph<'_>, Unreadable> {
        rkyv::access::<ArchivedColumns, Failure>(self.bytes()).map(Graph::new).map_err(|_| Unreadable::Damaged)
    }

    pub fn is_intact(&self) -> bool {
        let bytes = self.bytes();
        blake3::hash(&bytes[HEADER..]).as_bytes()[..] == bytes[CHECKSUM]
    }

    pub fn size(&self) -> usize {
        self.bytes().len()
    }

    /// Writes a new file and renames it over `path`, so that no reader sees half of it.
    ///
    /// There is no `fsync`: a snapshot is a cache, and one that a power cut damages fails its checks and is rebuilt.
    pub fn publish(&self, path: &Path) -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new().prefix(Self::DRAFT_PREFIX).tempfile_in(folder)?;
        draft.write_all(self.bytes())?;
        draft.persist(path)?;
        Ok(())
    }

    /// Starts the name of a file that is still being written, or whose writer was killed.
    pub const DRAFT_PREFIX: &str = "draft-";

    fn bytes(&self) -> &[u8] {
        match &self.0 {
            Bytes::Mapped(map) => map,
            Bytes::Owned(bytes) => bytes,
        }
    }
}

fn versions() -> [u8; 8] {
    (u64::from(EXTRACTOR_VERSION) << 32 | u64::from(FORMAT_VERSION)).to_le_bytes()
}
