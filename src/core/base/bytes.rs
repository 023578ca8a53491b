//! The bytes of a cache file, wherever they lie.

use std::ops::Deref;

use memmap2::Mmap;
use rkyv::util::AlignedVec;

pub enum Bytes {
    Mapped(Mmap),
    /// For what is small, was built just now, or could not be written.
    Owned(AlignedVec),
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map) => map,
            Self::Owned(bytes) => bytes,
        }
    }
}
