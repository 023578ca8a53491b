//! Finds a row by its text in a page or two.
//!
//! A hook maps the snapshot afresh, so each page that it touches costs a fault. A binary search
//! through the sorted rows and their texts would touch a dozen.

use rkyv::{Archive, Serialize};

use crate::base::model::name_hash;

/// How far from its expected place an entry is sought first.
const FIRST_REACH: usize = 16;

/// Each entry is a hash in its upper half and a row in its lower one, and they are sorted.
#[derive(Archive, Serialize, Default)]
pub struct Directory(Vec<u64>);

impl Directory {
    /// Each text comes with its row.
    pub fn of<'t>(texts: impl Iterator<Item = (&'t str, u32)>) -> Self {
        let mut entries =
            Vec::from_iter(texts.map(|(text, row)| hash(text) << 32 | u64::from(row)));
        entries.sort_unstable();
        Self(entries)
    }
}

impl ArchivedDirectory {
    /// The rows whose text has the same hash.
    pub fn candidates(&self, text: &str) -> impl Iterator<Item = usize> + use<'_> {
        let (entries, hash) = (&self.0[..], hash(text));
        let is_before = |at: usize| entries[at].to_native() >> 32 < hash;
        // Hashes are spread evenly, so one's size tells roughly where it stands.
        let expected = ((hash * entries.len() as u64) >> 32) as usize;
        let (mut start, mut end, mut reach) = (expected, expected, FIRST_REACH);
        while start > 0 && !is_before(start - 1) || end < entries.len() && is_before(end) {
            (start, end) = (expected.saturating_sub(reach), entries.len().min(expected + reach));
            reach *= 4;
        }
        let first = start + entries[start..end].partition_point(|it| it.to_native() >> 32 < hash);
        let alike = entries[first..].iter().map(|entry| entry.to_native());
        alike.take_while(move |entry| entry >> 32 == hash).map(|entry| entry as u32 as usize)
    }
}

/// The product carries a difference in the last byte into the upper bits.
fn hash(text: &str) -> u64 {
    name_hash(text).wrapping_mul(0x9E37_79B1).into()
}

#[cfg(test)]
mod tests {
    use rkyv::rancor::Failure;

    use super::*;

    #[test]
    fn every_row_is_found_by_its_text_and_no_other() {
        for count in [0, 1, 2, 40, 5000] {
            // The first two have one hash.
            let texts = ["costarring", "liquid"].map(String::from).into_iter();
            let texts = Vec::from_iter(texts.chain((2..).map(|n| format!("f{n}"))).take(count));
            let directory = Directory::of(texts.iter().map(String::as_str).zip(0..));
            let bytes = rkyv::to_bytes::<Failure>(&directory).unwrap();
            let directory = rkyv::access::<ArchivedDirectory, Failure>(&bytes).unwrap();
            for (row, text) in texts.iter().enumerate() {
                let expected = if row < 2 { 0..count.min(2) } else { row..row + 1 };
                assert!(directory.candidates(text).eq(expected), "{text} of {count}");
            }
            assert_eq!(directory.candidates("absent").count(), 0);
        }
    }
}
