//! A Bloom filter of the words of a file, so that a search for a name opens few files.
//!
//! A word is a run of ASCII letters, digits and underscores. Any other character only parts words,
//! in a name as in a text, so a name that stands in a text is never missed.

use crate::base::blocks;

/// Source code has about one distinct word in thirty bytes, which this gives eight bits.
const TEXT_BYTES_PER_BYTE: usize = 32;
/// A short file repeats itself less.
const LEAST_BYTES: usize = 48;

pub fn of(text: &str) -> Vec<u8> {
    let mut filter = vec![0; LEAST_BYTES + text.len() / TEXT_BYTES_PER_BYTE];
    let size = filter.len();
    for_each_word(text.as_bytes(), |hash| {
        for (byte, mask) in bits(hash, size) {
            filter[byte] |= mask;
        }
    });
    filter
}

/// A name, ready to be looked up in many filters.
pub struct Probe(pub(super) Vec<u64>);

impl Probe {
    pub fn new(name: &str) -> Self {
        Self(word_hashes(name))
    }

    pub(super) fn may_be_in(&self, filter: &[u8]) -> bool {
        let mut bits = self.0.iter().flat_map(|&hash| bits(hash, filter.len()));
        bits.all(|(byte, mask)| filter.get(byte).is_none_or(|byte| byte & mask != 0))
    }
}

pub(super) fn word_hashes(text: &str) -> Vec<u64> {
    let mut hashes = Vec::new();
    for_each_word(text.as_bytes(), |hash| hashes.push(hash));
    hashes
}

/// Gives the hash of each.
#[inline]
fn for_each_word(text: &[u8], mut visit: impl FnMut(u64)) {
    let is_word_byte = |byte: u8| {
        ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
    };
    // Where the word starts that the last block ended in.
    let mut open = None;
    for (offset, block) in blocks::of(text) {
        let in_word = blocks::mask(&block, is_word_byte);
        let behind_word = in_word << 1 | u64::from(open.is_some());
        let mut starts = blocks::places(in_word & !behind_word).map(|at| offset + at);
        for end in blocks::places(!in_word & behind_word) {
            if let Some(start) = open.take().or_else(|| starts.next()) {
                visit(word_hash(&text[start..], offset + end - start));
            }
        }
        open = open.or(starts.next());
    }
}

/// Of the first so many bytes, and the same on every platform. The first sixteen are mixed in one
/// step, so that the length of an ordinary word decides no branch.
#[inline(always)]
fn word_hash(text: &[u8], length: usize) -> u64 {
    let mix = |hash: u64, at: usize| {
        // They are read at once where the text has them, and those past the word dropped.
        let sixteen = blocks::first(&text[at..]);
        let own = u128::from_le_bytes(sixteen) << (8 * 16_usize.saturating_sub(length - at));
        let low = u128::from(hash ^ own as u64);
        let product = low * u128::from((own >> 64) as u64 ^ 0x9e37_79b9_7f4a_7c15);
        (product >> 64) as u64 ^ product as u64
    };
    let hash =
        (1..length.div_ceil(16)).fold(mix(0xcbf2_9ce4_8422_2325, 0), |hash, n| mix(hash, 16 * n));
    (hash ^ hash >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Each half of the hash picks a byte by its high bits, and a bit there by its low ones.
fn bits(hash: u64, size: usize) -> [(usize, u8); 2] {
    [hash >> 32, hash & 0xffff_ffff]
        .map(|half| (((half * size as u64) >> 32) as usize, 1 << (half & 7)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_has_one_hash_wherever_it_stands() {
        for word in
            ["a", "eight_is", "sixteen_bytes_it", "seventeen_bytes_1", &"long_Word9".repeat(9)]
        {
            for (before, after) in (0..70).flat_map(|n| [(n, 0), (n, 1), (n, 20)]) {
                let text = format!("{}{word}{}", "@".repeat(before), "[".repeat(after));
                assert_eq!(word_hashes(&text), word_hashes(word), "{text}");
            }
            assert_eq!(word_hashes(word).len(), 1);
        }
    }

    #[test]
    fn every_name_of_a_text_is_found_and_few_others() {
        let text: String =
            (0..500).map(|n| format!("  const value{n} = “$café_{n}?”;\n")).collect();
        let filter = of(&text.repeat(2));
        let holds = |name: String| Probe::new(&name).may_be_in(&filter);
        assert!((0..500).all(|n| holds(format!("value{n}")) && holds(format!("$café_{n}?"))));
        assert!((500..1500).filter(|n| holds(format!("value{n}"))).count() < 100);
        assert!(holds("<=>".into()), "a name without a word may be anywhere");
    }
}
