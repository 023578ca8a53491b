//! The layout on disk: a header, then flat columns of plain integers and one pool of text.
//!
//! Every bit pattern is a valid integer, so validating a snapshot takes the same time at any size.

use rkyv::{Archive, Serialize};

use super::{Directory, Runs};
use crate::base::model::{ContentHash, Doubt, EdgeKind, Resolution, Stamp};

/// No row: stands where an id is optional.
pub const NONE: u32 = u32::MAX;

/// A run of bytes in the pool, or of rows in a column.
#[derive(Archive, Serialize, Clone, Copy, Default)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start as usize).saturating_add(self.len as usize)
    }
}

impl ArchivedSpan {
    pub fn get(&self) -> Span {
        Span { start: self.start.into(), len: self.len.into() }
    }
}

/// Lists of rows by key: those of key `k` are `items[starts[k]..starts[k + 1]]`.
#[derive(Archive, Serialize, Default)]
pub struct Grouped {
    /// Where few keys have rows, those keys, sorted. A key's place among them then stands for it.
    pub keys: Vec<u32>,
    pub starts: Vec<u32>,
    pub items: Vec<u32>,
}

impl ArchivedGrouped {
    pub fn get(&self, key: u32) -> impl ExactSizeIterator<Item = u32> + '_ {
        let key = match self.keys.binary_search_by_key(&key, |known| known.to_native()) {
            Ok(place) => place as u32,
            Err(_) if self.keys.is_empty() => key,
            Err(_) => NONE,
        };
        let bound = |at: usize| self.starts.get(at).map_or(0, |start| start.to_native() as usize);
        let range = bound(key as usize)..bound((key as usize).saturating_add(1));
        self.items.get(range).unwrap_or_default().iter().map(|item| item.to_native())
    }
}

#[derive(Archive, Serialize, Default)]
pub struct Columns {
    /// When the sweep began, in nanoseconds since 1970.
    pub swept_at: u64,
    /// Of the deny rules in force, so that a reader can tell when the snapshot holds more than it
    /// may show.
    pub deny_fingerprint: u64,
    /// Of everything else in the sweep that no row records.
    pub sweep_fingerprint: u64,
    /// Of the manifests that the brief was written from.
    pub manifests_fingerprint: u64,
    /// How long the file of cached facts was when this was written.
    pub facts_length: u64,
    pub root: Span,
    pub pool: Vec<u8>,
    /// Every distinct name, sorted.
    pub names: Vec<Span>,
    pub names_by_text: Directory,
    pub languages: Vec<LanguageRow>,
    /// The rows of this and the next six columns are in the order of their files.
    pub symbols: Vec<SymbolRow>,
    pub sites: Vec<SiteRow>,
    pub imports: Vec<ImportRow>,
    pub exports: Vec<ExportRow>,
    pub routes: Vec<RouteRow>,
    /// The files whose facts were consulted to link a file.
    pub consulted: Vec<u32>,
    /// Hashes of the repository-wide names that a file declares, and of those that it looked up.
    pub keys: Vec<u32>,
    pub symbols_by_name: Grouped,
    pub sites_by_target: Grouped,
    pub unresolved_by_name: Grouped,
    pub imports_by_target: Grouped,
    pub mounts_by_router: Grouped,
    pub symbols_by_receiver: Grouped,
    pub packages: Vec<PackageRow>,
    pub entries: Vec<EntryRow>,
    pub folders: Vec<FolderRow>,
    /// Swept files that are not in `files`, sorted by path.
    pub inputs: Vec<InputRow>,
    pub skipped: Vec<SkippedRow>,
    pub unindexed: Vec<ExtensionRow>,
    pub brief: Vec<FactRow>,
    pub leads: Vec<LeadRow>,
    pub joined: Joined,
    /// Sorted by path. What every hook reads comes last, so that it shares pages with the root.
    pub files: Vec<FileRow>,
    /// It also has each folder, with the first file below it.
    pub files_by_path: Directory,
    /// Empty in a base.
    pub overlay: Overlay,
}

/// What the frameworks' pass leaves besides its rows in the files.
#[derive(Archive, Serialize, Default)]
pub struct Joined {
    /// Whether it has filled the files' `served` runs, and their `leads`.
    pub has_run: u32,
    pub has_leads: u32,
    /// Of the manifests and the frameworks that it ran with.
    pub fingerprint: u64,
    /// The names and words that it looked for, hashed and sorted.
    pub keys: Vec<u32>,
    pub problems: Vec<SkippedRow>,
}

/// How the rows of an overlay and of its base add up. An overlay holds whole files, which hide the
/// base's of the same path, and all that belongs to no file.
#[derive(Archive, Serialize, Default)]
pub struct Overlay {
    pub file_count: u32,
    pub symbol_count: u32,
    /// The id of each of its own files.
    pub files: Vec<u32>,
    /// From the id of each of its own symbols to its row.
    pub symbol_rows: Runs,
    /// Between the base's ids and today's, for whatever is still there.
    pub files_from_base: Runs,
    pub files_to_base: Runs,
    pub symbols_from_base: Runs,
    pub symbols_to_base: Runs,
    /// The rows of the base's sites that still count, each mapped to itself.
    pub kept_sites: Runs,
}

/// Where a record lies in the file of cached facts. It has no length when it was not saved.
#[derive(Archive, Serialize, Clone, Copy, Default, PartialEq, Eq)]
pub struct FactsPlace {
    pub start: u64,
    pub len: u64,
}

impl ArchivedFactsPlace {
    pub fn get(&self) -> FactsPlace {
        FactsPlace { start: self.start.into(), len: self.len.into() }
    }
}

#[derive(Archive, Serialize)]
pub struct LanguageRow {
    pub name: Span,
    pub family: Span,
    /// Separated by spaces.
    pub definition_keywords: Span,
    pub api_is_what_entries_export: u16,
    pub imports_run: u16,
    pub is_outlined: u16,
}

#[derive(Archive, Serialize, Clone, Copy, Default)]
pub struct StampRow {
    pub size: u64,
    pub modified: u64,
    pub changed: u64,
    pub inode: u64,
}

impl From<Stamp> for StampRow {
    fn from(Stamp { size, modified, changed, inode }: Stamp) -> Self {
        Self { size, modified, changed, inode }
    }
}

impl ArchivedStampRow {
    pub fn get(&self) -> Stamp {
        Stamp {
            size: self.size.into(),
            modified: self.modified.into(),
            changed: self.changed.into(),
            inode: self.inode.into(),
        }
    }
}

#[derive(Archive, Serialize, Default)]
pub struct FileRow {
    pub stamp: StampRow,
    pub hash: ContentHash,
    pub facts: FactsPlace,
    /// Tells a hook that this is the row it seeks, without a page fault for the text of the path.
    pub path_hash: u64,
    pub path: Span,
    pub doc: Span,
    /// Why the file is only partly parsed. Empty when it is whole.
    pub fault: Span,
    /// A Bloom filter of its words, in the pool.
    pub words: Span,
    pub language: u8,
    pub kind: u8,
    pub has_main: u8,
    /// What the frameworks' pass read of it, as [`super::Reads`] marks it.
    pub marks: u8,
    /// The id of its first symbol, which in an overlay is not its row.
    pub first_symbol: u32,
    pub line_count: u32,
    pub symbols: Span,
    pub sites: Span,
    pub imports: Span,
    pub exports: Span,
    pub routes: Span,
    pub consulted: Span,
    pub declared_keys: Span,
    pub sought_keys: Span,
    /// A run in `keys`, sorted.
    pub other_meanings: Span,
    /// How many of its symbols, at the end of their run, come from the frameworks' pass.
    pub joined_symbols: u32,
    /// Runs in `routes`, with whole paths.
    pub served: Span,
    pub requests: Span,
    pub leads: Span,
}

/// An owner comes before its members.
#[derive(Archive, Serialize)]
pub struct SymbolRow {
    pub file: u32,
    pub name: u32,
    /// A place among the symbols of its file.
    pub owner: u32,
    /// How far behind it its last member comes.
    pub reach: u32,
    /// A name.
    pub receiver: u32,
    pub kind: u16,
    pub flags: u16,
    pub start: u32,
    pub name_line: u32,
    pub end: u32,
    pub signature: Span,
    pub doc: Span,
    /// Separated by line feeds.
    pub decorators: Span,
}

/// The most numerous row by far, hence the packing. Sorted by line within a file.
#[derive(Archive, Serialize, Clone, Copy)]
pub struct SiteRow {
    /// A place among the symbols of its file.
    pub from: u32,
    pub to: u32,
    pub name: u32,
    /// A [`SiteFields`].
    pub packed: u32,
}

impl SiteRow {
    /// Makes room for a row.
    pub const BLANK: Self = Self { from: NONE, to: NONE, name: NONE, packed: 0 };
}

/// What a [`SiteRow`] holds in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SiteFields {
    pub line: u32,
    pub kind: EdgeKind,
    pub resolution: Resolution,
    pub doubt: Option<Doubt>,
    pub is_through_super: bool,
}

/// A run of bits in a word.
#[derive(Clone, Copy)]
struct Bits {
    shift: u32,
    width: u32,
}

impl Bits {
    const fn followed_by(self, width: u32) -> Self {
        Self { shift: self.shift + self.width, width }
    }

    const fn largest(self) -> u32 {
        (1 << self.width) - 1
    }

    fn put(self, value: u32) -> u32 {
        value.min(self.largest()) << self.shift
    }

    fn get(self, word: u32) -> u32 {
        word >> self.shift & self.largest()
    }
}

impl SiteFields {
    const KIND: Bits = Bits { shift: 0, width: 4 };
    const RESOLUTION: Bits = Self::KIND.followed_by(3);
    const DOUBT: Bits = Self::RESOLUTION.followed_by(4);
    const SUPER: Bits = Self::DOUBT.followed_by(1);
    const LINE: Bits = Self::SUPER.followed_by(20);

    pub fn via(self) -> Option<Resolution> {
        Some(self.resolution)
            .filter(|it| matches!(it, Resolution::Conventional | Resolution::Requested))
    }

    #[inline]
    pub fn pack(self) -> u32 {
        // An enum that outgrows its bits stops the build, where it would corrupt snapshots.
        const {
            assert!(EdgeKind::ALL.len() <= 1 << Self::KIND.width);
            assert!(Resolution::ALL.len() <= 1 << Self::RESOLUTION.width);
            assert!(Doubt::ALL.len() < 1 << Self::DOUBT.width);
            assert!(Self::LINE.shift + Self::LINE.width == u32::BITS);
        }
        Self::KIND.put(self.kind as u32)
            | Self::RESOLUTION.put(self.resolution as u32)
            | Self::SUPER.put(self.is_through_super.into())
            | Self::DOUBT.put(self.doubt.map_or(0, |doubt| doubt as u32 + 1))
            | Self::LINE.put(self.line)
    }

    #[inline]
    pub fn unpack(word: u32) -> Self {
        Self {
            line: Self::LINE.get(word),
            kind: EdgeKind::from_stored(Self::KIND.get(word)),
            resolution: Resolution::from_stored(Self::RESOLUTION.get(word)),
            doubt: Self::DOUBT.get(word).checked_sub(1).map(Doubt::from_stored),
            is_through_super: Self::SUPER.get(word) != 0,
        }
    }
}

#[derive(Archive, Serialize)]
pub struct ImportRow {
    pub from: u32,
    pub to: u32,
    pub specifier: u32,
    /// The names that the statement lists, each followed by a space.
    pub names: Span,
    pub line: u32,
    pub flags: u32,
}

#[derive(Archive, Serialize)]
pub struct ExportRow {
    pub name: u32,
    pub symbol: u32,
    pub module: u32,
}

#[derive(Archive, Serialize)]
pub struct RouteRow {
    pub file: u32,
    pub method: Span,
    pub path: Span,
    pub router: u32,
    /// With an empty method, the router that is mounted at the path.
    pub handler: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Archive, Serialize)]
pub struct PackageRow {
    pub folder: Span,
    pub name: Span,
    pub version: Span,
    pub description: Span,
}

#[derive(Archive, Serialize)]
pub struct EntryRow {
    pub file: u32,
    pub package: u32,
    pub role: u32,
    pub label: Span,
}

#[derive(Archive, Serialize)]
pub struct FolderRow {
    pub path: Span,
    pub doc: Span,
}

#[derive(Archive, Serialize)]
pub struct InputRow {
    pub stamp: StampRow,
    pub hash: ContentHash,
    pub path: Span,
    /// Why a source file was skipped. Empty for a manifest or a README.
    pub reason: Span,
}

#[derive(Archive, Serialize)]
pub struct SkippedRow {
    pub path: Span,
    pub reason: Span,
}

#[derive(Archive, Serialize)]
pub struct ExtensionRow {
    pub extension: Span,
    pub count: u32,
}

#[derive(Archive, Serialize)]
pub struct FactRow {
    pub topic: u32,
    pub text: Span,
}

#[derive(Archive, Serialize)]
pub struct LeadRow {
    pub line: u32,
    pub kind: u32,
    pub manner: Span,
    pub key: Span,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_site_survives_packing_and_a_huge_line_spoils_no_other_field() {
        for (&kind, is_through_super) in EdgeKind::ALL.iter().zip([true, false].into_iter().cycle())
        {
            for &resolution in Resolution::ALL {
                let doubt = Doubt::ALL.get(kind as usize + 2).copied();
                let fields = SiteFields { line: 70_000, kind, resolution, doubt, is_through_super };
                assert_eq!(SiteFields::unpack(fields.pack()), fields);
                let clamped = SiteFields::unpack(SiteFields { line: u32::MAX, ..fields }.pack());
                assert_eq!(clamped, SiteFields { line: SiteFields::LINE.largest(), ..fields });
            }
        }
    }
}
