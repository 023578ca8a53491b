//! A snapshot's bytes: the header, mapping, and publishing by rename.

use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;
use std::{fmt, fs};

use memmap2::Mmap;
use rkyv::rancor::Failure;
use rkyv::ser::writer::IoWriter;
use rkyv::util::AlignedVec;

use super::Graph;
use super::format::{ArchivedColumns, Columns};
use crate::base::bytes::Bytes;
use crate::workspace::Workspace;

const MAGIC: [u8; 8] = *b"CODEGRPH";
const FORMAT_VERSION: u32 = 1;

// The header is 64 bytes long, which keeps the payload aligned.
const VERSIONS: std::ops::Range<usize> = 8..16;
const LENGTH: std::ops::Range<usize> = 16..24;
const CHECKSUM: std::ops::Range<usize> = 32..64;
const HEADER: usize = CHECKSUM.end;

pub struct Snapshot(Bytes);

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
    /// Maps a snapshot and checks its header. The checksum is left to [`Self::is_intact`], which
    /// reads every byte.
    pub fn open(path: &Path, extractor_version: u32) -> Result<Self, Unreadable> {
        Self::map(&fs::File::open(path).map_err(|_| Unreadable::Missing)?, extractor_version)
    }

    /// The snapshot of a workspace as it stands, however stale.
    pub fn of(workspace: &Workspace) -> Result<Self, Unreadable> {
        Self::open(&workspace.snapshot_path(), workspace.host.extractor_version)
    }

    fn map(file: &fs::File, extractor_version: u32) -> Result<Self, Unreadable> {
        // SAFETY: a snapshot is only ever replaced by a rename, in a private folder, so the mapped
        // bytes do not change.
        let map = unsafe { Mmap::map(file) }.map_err(|_| Unreadable::Damaged)?;
        let snapshot = Self(Bytes::Mapped(map));
        let bytes = snapshot.bytes();
        if bytes.len() < HEADER || !bytes.starts_with(&MAGIC) {
            Err(Unreadable::Damaged)
        } else if bytes[VERSIONS] != versions(extractor_version) {
            Err(Unreadable::OtherVersion)
        } else if bytes[LENGTH] != (bytes.len() as u64).to_le_bytes() {
            Err(Unreadable::Damaged)
        } else {
            Ok(snapshot)
        }
    }

    /// Validates the structure and gives the view of it.
    pub fn graph(&self) -> Result<Graph<'_>, Unreadable> {
        rkyv::access::<ArchivedColumns, Failure>(self.bytes())
            .map(Graph::new)
            .map_err(|_| Unreadable::Damaged)
    }

    pub fn is_intact(&self) -> bool {
        let bytes = self.bytes();
        blake3::hash(&bytes[HEADER..]).as_bytes()[..] == bytes[CHECKSUM]
    }

    pub fn size(&self) -> usize {
        self.bytes().len()
    }

    /// Starts the name of a file that is still being written, or whose writer was killed.
    pub const DRAFT_PREFIX: &str = "draft-";

    fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// The columns of a snapshot that passed the integrity checks.
pub struct Checked {
    pub columns: Columns,
    pub extractor_version: u32,
}

impl Checked {
    /// Writes a new file and renames it over `path`, so that no reader sees half of it. The bytes
    /// go straight to the file, since fresh memory for a copy would cost as much as the writing.
    ///
    /// There is no `fsync`: a snapshot is a cache, and one that a power cut damages fails its
    /// checks and is rebuilt.
    pub fn publish(&self, path: &Path) -> io::Result<Snapshot> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut draft =
            tempfile::Builder::new().prefix(Snapshot::DRAFT_PREFIX).tempfile_in(folder)?;
        let header = self.encode(draft.as_file_mut())?;
        draft.rewind()?;
        draft.write_all(&header)?;
        Snapshot::map(&draft.persist(path)?, self.extractor_version).map_err(io::Error::other)
    }

    /// For when the cache cannot be written.
    pub fn in_memory(&self) -> io::Result<Snapshot> {
        let mut bytes = AlignedVec::new();
        let header = self.encode(&mut bytes)?;
        bytes[..HEADER].copy_from_slice(&header);
        Ok(Snapshot(Bytes::Owned(bytes)))
    }

    /// Leaves room for the header, and gives it.
    fn encode(&self, mut output: impl Write) -> io::Result<[u8; HEADER]> {
        let mut header = [0; HEADER];
        output.write_all(&header)?;
        let mut buffered = BufWriter::with_capacity(
            1 << 18,
            Summing { output, sum: blake3::Hasher::new(), failure: None },
        );
        let encoded = rkyv::api::high::to_bytes_in::<_, Failure>(
            &self.columns,
            IoWriter::with_pos(&mut buffered, HEADER),
        )
        .is_ok();
        buffered.flush()?;
        let Summing { sum, failure, .. } = buffered.get_mut();
        if !encoded {
            return Err(failure.map_or_else(
                || io::Error::other("more data than the format can hold"),
                io::Error::from,
            ));
        }
        header[..MAGIC.len()].copy_from_slice(&MAGIC);
        header[VERSIONS].copy_from_slice(&versions(self.extractor_version));
        header[LENGTH].copy_from_slice(&(HEADER as u64 + sum.count()).to_le_bytes());
        header[CHECKSUM].copy_from_slice(sum.finalize().as_bytes());
        Ok(header)
    }
}

/// Sums what passes through it, and keeps the cause of a failure, which rkyv drops.
struct Summing<W> {
    output: W,
    sum: blake3::Hasher,
    failure: Option<io::ErrorKind>,
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written =
            self.output.write(bytes).inspect_err(|error| self.failure = Some(error.kind()))?;
        self.sum.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

fn versions(extractor_version: u32) -> [u8; 8] {
    (u64::from(extractor_version) << 32 | u64::from(FORMAT_VERSION)).to_le_bytes()
}
