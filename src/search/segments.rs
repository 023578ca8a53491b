//! A side cache of something that is derived from each file, kept in a few segments that never
//! change.
//!
//! A segment knows its files by path and content, so it outlives any snapshot. Files that no
//! segment holds go into a new one, which swallows the segments that are not much larger. So there
//! are logarithmically many, an edit costs in proportion to the edit on average, and no lock is
//! needed: what two writers both wrote is dropped by the next.

use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use rkyv::api::high::{HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::Failure;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::util::AlignedVec;
use rkyv::{Archive, Serialize};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::bytes::Bytes;
use crate::base::state;
use crate::index::EXTRACTOR_VERSION;
use crate::snapshot::{File, Graph};

/// What a kind of segment holds.
pub trait Content:
    Archive<Archived: for<'a> CheckBytes<HighValidator<'a, Failure>>>
    + for<'a> Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Failure>>
{
}

#[derive(Archive, Serialize)]
struct Bound<T> {
    /// Another extractor may number a file's symbols differently.
    version: u32,
    keys: Vec<u64>,
    content: T,
}

pub struct SegmentStore<'a, T> {
    folder: PathBuf,
    segments: Vec<Segment<'a>>,
    /// The files that no segment holds.
    missing: Vec<File<'a>>,
    content: std::marker::PhantomData<T>,
}

struct Segment<'a> {
    path: PathBuf,
    bytes: Bytes,
    /// `None` where the file has changed or gone, or is hidden now.
    files: Vec<Option<File<'a>>>,
}

impl<'a, T: Content> SegmentStore<'a, T> {
    pub fn open(folder: PathBuf, graph: Graph<'a>) -> Self {
        let mut unheld: FxHashMap<u64, File<'a>> =
            graph.files().map(|file| (key(file), file)).collect();
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut found: Vec<(PathBuf, Mmap)> =
            entries.filter_map(|entry| map(entry.path())).collect();
        found.sort_by_key(|(_, bytes)| std::cmp::Reverse(bytes.len()));
        let mut segments = Vec::new();
        for (path, bytes) in found {
            match rkyv::access::<ArchivedBound<T>, Failure>(&bytes) {
                Ok(bound) if is_whole(&path, &bytes) => {
                    let is_current = bound.version == EXTRACTOR_VERSION;
                    let held = |key: u64| is_current.then(|| unheld.remove(&key))?;
                    let files = bound.keys.iter().map(u64::from).map(held).collect();
                    segments.push(Segment { path, bytes: Bytes::Mapped(bytes), files });
                }
                _ => drop(fs::remove_file(path)),
            }
        }
        let mut missing: Vec<File<'a>> = unheld.into_values().collect();
        missing.sort_unstable();
        Self { folder, segments, missing, content: std::marker::PhantomData }
    }

    pub fn missing(&self) -> &[File<'a>] {
        &self.missing
    }

    /// The content of each segment, with the present files in the places that they have there.
    pub fn segments(&self) -> impl Iterator<Item = (&T::Archived, &[Option<File<'a>>])> {
        self.segments.iter().filter_map(|segment| {
            let bytes: &[u8] = &segment.bytes;
            Some((
                &rkyv::access::<ArchivedBound<T>, Failure>(bytes).ok()?.content,
                &segment.files[..],
            ))
        })
    }

    /// Shelves some missing files. `derive` gets them, with those of the segments to be swallowed,
    /// and gives the content and the files that it could cover. A segment that cannot be saved
    /// serves from memory, and the error says why.
    pub fn add(
        &mut self,
        mut files: Vec<File<'a>>,
        derive: impl FnOnce(&[File<'a>]) -> (T, Vec<File<'a>>),
    ) -> std::io::Result<()> {
        self.segments.sort_by_key(|segment| std::cmp::Reverse(segment.weight()));
        let (mut load, mut swallowed) =
            (files.iter().map(|&file| weight(file)).sum::<u64>(), Vec::new());
        for (at, segment) in self.segments.iter().enumerate().rev() {
            if segment.weight() <= 2 * load || segment.is_mostly_dead() {
                load += segment.weight();
                files.extend(segment.files.iter().flatten());
                swallowed.push(at);
            }
        }
        files.sort_unstable();
        let (content, covered) = derive(&files);
        let keys = covered.iter().map(|&file| key(file)).collect();
        let bytes = rkyv::to_bytes::<Failure>(&Bound { version: EXTRACTOR_VERSION, keys, content });
        let bytes = bytes.map_err(std::io::Error::other)?;
        let path = self.folder.join(format!("{:016x}-{}", state::stable_hash(&bytes), bytes.len()));
        let saved = state::replace_private(&path, &bytes);
        for old in swallowed.into_iter().map(|at| self.segments.remove(at)) {
            if saved.is_ok() && old.path != path {
                let _ = fs::remove_file(old.path);
            }
        }
        self.missing.retain(|file| covered.binary_search(file).is_err());
        self.segments.push(Segment {
            path,
            bytes: Bytes::Owned(bytes),
            files: covered.into_iter().map(Some).collect(),
        });
        saved
    }
}

impl Segment<'_> {
    fn weight(&self) -> u64 {
        self.files.iter().flatten().map(|&file| weight(file)).sum()
    }

    fn is_mostly_dead(&self) -> bool {
        2 * self.files.iter().flatten().count() < self.files.len()
    }
}

fn weight(file: File<'_>) -> u64 {
    file.size() + 1
}

fn key(file: File<'_>) -> u64 {
    // A migration elsewhere can take a table out of a file that has not changed.
    let joined: Vec<&str> =
        file.symbols().skip(file.own_symbol_count()).map(|it| it.name()).collect();
    FxBuildHasher.hash_one((file.hash(), file.path(), joined))
}

/// A draft's name starts with a dot.
fn map(path: PathBuf) -> Option<(PathBuf, Mmap)> {
    let is_draft = path.file_name()?.as_encoded_bytes().starts_with(b".");
    let bytes = (!is_draft).then(|| state::map(&path).ok())??;
    Some((path, bytes))
}

/// A segment's name ends in its length, which a power cut may have left shorter.
fn is_whole(path: &Path, bytes: &[u8]) -> bool {
    path.to_str().is_some_and(|path| path.ends_with(&format!("-{}", bytes.len())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Repo;

    impl Content for u32 {}

    /// How many files had to be derived, and how many segments there are then.
    fn update(repo: &Repo) -> (usize, usize) {
        let mut store =
            SegmentStore::<u32>::open(repo.workspace.cache_dir().join("store"), repo.graph());
        let mut derived = 0;
        if !store.missing().is_empty() {
            let derive = |files: &[_]| {
                derived = files.len();
                (0, files.to_vec())
            };
            store.add(store.missing().to_vec(), derive).unwrap();
        }
        let mut held: Vec<File<'_>> =
            store.segments().flat_map(|(_, files)| files).flatten().copied().collect();
        held.sort_unstable();
        assert!(held.into_iter().eq(repo.graph().files()));
        (derived, fs::read_dir(&store.folder).unwrap().count())
    }

    #[test]
    fn edits_cost_little_and_leave_few_volumes() {
        let mut repo =
            Repo::new(&(0..64).map(|n| format!("//- f{n}.ts\nlet a;\n")).collect::<String>());
        assert_eq!([update(&repo), update(&repo)], [(64, 1), (0, 1)]);
        let mut derived = 0;
        for n in 0..16 {
            repo.write(&format!("f{n}.ts"), "let b;\n");
            repo.refresh();
            let (files, segments) = update(&repo);
            derived += files;
            assert!(segments <= 4, "{segments} segments");
        }
        assert!(derived < 64, "{derived} files derived for 16 edits");
    }

    #[test]
    fn a_damaged_volume_is_made_again() {
        let repo = Repo::new("//- a.ts\nlet a;\n");
        update(&repo);
        let segment = fs::read_dir(repo.workspace.cache_dir().join("store"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        fs::write(segment.path(), [0; 64]).unwrap();
        assert_eq!(update(&repo), (1, 1));
    }
}
