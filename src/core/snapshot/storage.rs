//! A snapshot's bytes: each layer's header, mapping, and publishing.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, fs};

use memmap2::{Mmap, MmapOptions};
use rkyv::rancor::Failure;
use rkyv::ser::writer::IoWriter;
use rkyv::util::AlignedVec;
use tempfile::NamedTempFile;

use super::Graph;
use super::format::{ArchivedColumns, Columns};
use super::head::{Head, LayerName, MAGIC, versions};
use crate::base::bytes::Bytes;
use crate::workspace::Workspace;

// The header is 64 bytes long, which keeps the payload aligned.
const VERSIONS: std::ops::Range<usize> = 8..16;
const LENGTH: std::ops::Range<usize> = 16..24;
const CHECKSUM: std::ops::Range<usize> = 32..64;
const HEADER: usize = CHECKSUM.end;
const BUFFER: usize = 1 << 18;
/// A layer up to this size is quicker to read than to map.
const MOST_BYTES_READ: u64 = 16 << 10;

pub struct Snapshot {
    /// Shared with the snapshots that other overlays make of it.
    base: Arc<Bytes>,
    overlay: Option<Bytes>,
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
    /// Starts the name of a file that is still being written, or whose writer was killed.
    pub const DRAFT_PREFIX: &str = "draft-";

    /// Maps a snapshot and checks its headers. The checksums are left to [`Self::is_intact`], which
    /// reads every byte.
    pub fn open(path: &Path, extractor_version: u32) -> Result<Self, Unreadable> {
        let mut head = Head::read(path, extractor_version)?;
        loop {
            let layer = |name: LayerName| {
                let file = fs::File::open(name.beside(path)).map_err(|_| Unreadable::Damaged)?;
                load(file, name, extractor_version).map_err(|_| Unreadable::Damaged)
            };
            let opened = head
                .overlay
                .map(layer)
                .transpose()
                .and_then(|overlay| Ok(Self { base: Arc::new(layer(head.base)?), overlay }));
            // A writer may have published, and removed these layers, since the head was read.
            match opened.is_err().then(|| Head::read(path, extractor_version)).transpose()? {
                Some(newer) if newer != head => head = newer,
                _ => return opened,
            }
        }
    }

    /// The snapshot of a workspace as it stands, however stale.
    pub fn of(workspace: &Workspace) -> Result<Self, Unreadable> {
        Self::open(&workspace.snapshot_path(), workspace.host.extractor_version)
    }

    /// Validates the structure and gives the view of it.
    pub fn graph(&self) -> Result<Graph<'_>, Unreadable> {
        let access = |bytes| {
            rkyv::access::<ArchivedColumns, Failure>(bytes).map_err(|_| Unreadable::Damaged)
        };
        let base = access(&self.base)?;
        let Some(overlay) = &self.overlay else {
            return Ok(Graph { top: base, base: None, reads: None });
        };
        let top = access(overlay)?;
        // Readers size their tables by these counts.
        let (files, symbols) = (top.overlay.file_count, top.overlay.symbol_count);
        let adds_up = files.to_native() as usize <= base.files.len() + top.files.len()
            && symbols.to_native() as usize <= base.symbols.len() + top.symbols.len();
        adds_up.then_some(Graph { top, base: Some(base), reads: None }).ok_or(Unreadable::Damaged)
    }

    pub fn is_intact(&self) -> bool {
        is_intact(&self.base) && self.is_overlay_intact()
    }

    /// All that a refresh copies when it writes another overlay.
    pub fn is_overlay_intact(&self) -> bool {
        self.overlay.as_deref().is_none_or(is_intact)
    }

    pub fn size(&self) -> usize {
        self.base.len() + self.overlay.as_deref().map_or(0, <[u8]>::len)
    }

    pub fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().prefix(Self::DRAFT_PREFIX).tempfile_in(folder)
    }
}

/// The header is read and not mapped, which spares a hook a page fault.
fn load(mut file: fs::File, name: LayerName, extractor_version: u32) -> io::Result<Bytes> {
    let (mut header, length) = ([0; HEADER], file.metadata()?.len());
    file.read_exact(&mut header)?;
    let is_whole = header.starts_with(&MAGIC)
        && header[VERSIONS] == versions(extractor_version)
        && header[LENGTH] == length.to_le_bytes()
        && name_of(&header) == name;
    if !is_whole || length < HEADER as u64 {
        return Err(io::ErrorKind::InvalidData.into());
    }
    if length > MOST_BYTES_READ {
        return mapped(&file, length).map(Bytes::Mapped);
    }
    let mut bytes = AlignedVec::with_capacity(length as usize);
    bytes.extend_from_slice(&header);
    bytes.resize(length as usize, 0);
    file.read_exact(&mut bytes[HEADER..])?;
    Ok(Bytes::Owned(bytes))
}

fn mapped(file: &fs::File, length: u64) -> io::Result<Mmap> {
    let length = usize::try_from(length).map_err(io::Error::other)?;
    // SAFETY: a layer lies in a private folder and is never written while it is mapped, so the
    // mapped bytes do not change.
    unsafe { MmapOptions::new().len(length).map(file) }
}

fn is_intact(layer: &[u8]) -> bool {
    blake3::hash(&layer[HEADER..]).as_bytes()[..] == layer[CHECKSUM]
}

fn name_of(layer: &[u8]) -> LayerName {
    LayerName(layer[CHECKSUM].first_chunk().copied().unwrap_or_default())
}

/// The columns of a layer that passed the integrity checks.
pub struct Checked<'a> {
    pub columns: Columns,
    pub extractor_version: u32,
    /// For an overlay, the snapshot whose base it covers.
    pub covers: Option<&'a Snapshot>,
}

impl Checked<'_> {
    /// Writes a new layer and then names it in the head at `path`, so that no reader sees half of
    /// it. The bytes go straight to the file, since fresh memory for a copy would cost as much as
    /// the writing. Writing over a preview's draft spares the system finding new pages for it.
    ///
    /// There is no `fsync`: a snapshot is a cache, and one that a power cut damages fails its
    /// checks and is rebuilt.
    pub fn publish(&self, path: &Path, draft: Option<NamedTempFile>) -> io::Result<Snapshot> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut draft = draft.map_or_else(|| Snapshot::draft_in(folder), Ok)?;
        draft.rewind()?;
        let header = self.write_to(draft.as_file_mut())?;
        let length = draft.stream_position()?;
        draft.as_file().set_len(length)?;
        draft.rewind()?;
        draft.write_all(&header)?;
        draft.rewind()?;
        let name = name_of(&header);
        let snapshot =
            self.with(load(draft.persist(name.beside(path))?, name, self.extractor_version)?);
        let overlay = snapshot.overlay.as_deref().map(name_of);
        Head { base: name_of(&snapshot.base), overlay }.write(path, self.extractor_version)?;
        Ok(snapshot)
    }

    /// For a look before publishing, and for when the cache cannot be written. It has no checksum.
    pub fn in_memory(&self) -> io::Result<Snapshot> {
        // Growing would copy it, and hold both copies for a while.
        let mut size = Counting(HEADER);
        self.encode(&mut size)?;
        let mut bytes = AlignedVec::with_capacity(size.0);
        bytes.resize(HEADER, 0);
        self.encode(&mut bytes)?;
        Ok(self.with(Bytes::Owned(bytes)))
    }

    /// The same through a draft in a folder, of which only what is read takes memory. Where the
    /// folder cannot be written, it is in memory after all.
    pub fn preview(&self, folder: &Path) -> io::Result<Preview> {
        let spilled = || -> io::Result<Preview> {
            let mut draft = Snapshot::draft_in(folder)?;
            draft.write_all(&[0; HEADER])?;
            self.encode_in_steps(&mut draft)?;
            let bytes = mapped(draft.as_file(), draft.as_file().metadata()?.len())?;
            Ok(Preview { snapshot: self.with(Bytes::Mapped(bytes)), draft: Some(draft) })
        };
        spilled().or_else(|_| Ok(Preview { snapshot: self.in_memory()?, draft: None }))
    }

    fn with(&self, own: Bytes) -> Snapshot {
        match self.covers {
            Some(old) => Snapshot { base: old.base.clone(), overlay: Some(own) },
            None => Snapshot { base: Arc::new(own), overlay: None },
        }
    }

    /// Leaves room for the header, and gives it.
    fn write_to(&self, mut output: impl Write + Send) -> io::Result<[u8; HEADER]> {
        let mut header = [0; HEADER];
        output.write_all(&header)?;
        let write = || self.encode_in_steps(output);
        let hash = || {
            let mut sum = blake3::Hasher::new();
            self.encode(BufWriter::with_capacity(BUFFER, &mut sum)).map(|()| sum)
        };
        // Encoding is a copy, and far quicker than either.
        let (written, sum) = rayon::join(write, hash);
        let sum = written.and(sum)?;
        header[..MAGIC.len()].copy_from_slice(&MAGIC);
        header[VERSIONS].copy_from_slice(&versions(self.extractor_version));
        header[LENGTH].copy_from_slice(&(HEADER as u64 + sum.count()).to_le_bytes());
        header[CHECKSUM].copy_from_slice(sum.finalize().as_bytes());
        Ok(header)
    }

    fn encode_in_steps(&self, output: impl Write) -> io::Result<()> {
        let mut buffered = BufWriter::with_capacity(BUFFER, Steps { output, failure: None });
        let encoded = self.encode(&mut buffered);
        buffered.flush()?;
        encoded.map_err(|error| buffered.get_ref().failure.map_or(error, io::Error::from))
    }

    fn encode(&self, output: impl Write) -> io::Result<()> {
        let writer = IoWriter::with_pos(output, HEADER);
        match rkyv::api::high::to_bytes_in::<_, Failure>(&self.columns, writer) {
            Ok(_) => Ok(()),
            Err(_) => Err(io::Error::other("more data than the format can hold")),
        }
    }
}

/// A layer that is not yet published.
pub struct Preview {
    snapshot: Snapshot,
    draft: Option<NamedTempFile>,
}

impl Preview {
    pub fn graph(&self) -> Result<Graph<'_>, Unreadable> {
        self.snapshot.graph()
    }

    /// Ends the mapping, so that its file may be written again.
    pub fn into_draft(self) -> Option<NamedTempFile> {
        self.draft
    }
}

struct Counting(usize);

impl Write for Counting {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes a buffer's worth at a time. For a larger write Linux takes huge pages, which a virtual
/// machine often has to get back from its host, at ten times the cost.
struct Steps<W> {
    output: W,
    /// The cause of a failure, which rkyv drops.
    failure: Option<io::ErrorKind>,
}

impl<W: Write> Write for Steps<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let step = &bytes[..bytes.len().min(BUFFER)];
        self.output.write(step).inspect_err(|error| self.failure = Some(error.kind()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
