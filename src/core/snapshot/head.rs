//! The small file that names the layers of the current snapshot.
//!
//! It is read and never mapped, so it can be replaced at any time. A layer is named after its
//! checksum and never changes, since Windows does not replace a file that a reader has mapped.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::{Snapshot, Unreadable};
use crate::base::state;

pub const MAGIC: [u8; 8] = *b"CODEGRPH";
const FORMAT_VERSION: u32 = 5;
const LAYER_PREFIX: &str = "layer-";

/// The first bytes of a layer's checksum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LayerName(pub [u8; 8]);

impl LayerName {
    fn file_name(self) -> String {
        format!("{LAYER_PREFIX}{:016x}", u64::from_be_bytes(self.0))
    }

    pub fn beside(self, head: &Path) -> PathBuf {
        head.with_file_name(self.file_name())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Head {
    pub base: LayerName,
    pub overlay: Option<LayerName>,
}

impl Head {
    pub fn read(path: &Path, extractor_version: u32) -> Result<Self, Unreadable> {
        let mut bytes = [0; 40];
        let mut file = fs::File::open(path).map_err(|_| Unreadable::Missing)?;
        let length = file.read(&mut bytes).map_err(|_| Unreadable::Damaged)?;
        match bytes[..length].as_chunks() {
            ([MAGIC, found, ..], _) if *found != versions(extractor_version) => {
                Err(Unreadable::OtherVersion)
            }
            ([MAGIC, _, base], []) => Ok(Self { base: LayerName(*base), overlay: None }),
            ([MAGIC, _, base, overlay], []) => {
                Ok(Self { base: LayerName(*base), overlay: Some(LayerName(*overlay)) })
            }
            _ => Err(Unreadable::Damaged),
        }
    }

    /// Takes effect at once or not at all. Layers that it no longer names are removed; one that is
    /// still mapped on Windows waits for the next time.
    pub fn write(self, path: &Path, extractor_version: u32) -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let layers = || std::iter::once(self.base).chain(self.overlay);
        let words = [MAGIC, versions(extractor_version)].into_iter().chain(layers().map(|it| it.0));
        let mut draft = Snapshot::draft_in(folder)?;
        draft.write_all(&Vec::from_iter(words.flatten()))?;
        state::put_in_place(draft, path)?;
        for entry in fs::read_dir(folder)?.flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if name.starts_with(LAYER_PREFIX) && layers().all(|it| it.file_name() != name) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

pub fn versions(extractor_version: u32) -> [u8; 8] {
    (u64::from(extractor_version) << 32 | u64::from(FORMAT_VERSION)).to_le_bytes()
}
