//! A Bloom filter of the words of a file, so that a search for a name opens few files.
//!
//! A word is a run of ASCII letters, digits and underscores. Any other character only parts words,
//! in a name as in a text, so a name that stands in a text is never missed.

/// Source code has about one distinct word in thirty bytes, which this gives eight bits.
const TEXT_BYTES_PER_BYTE: usize = 32;
/// A short file repeats itself less.
const LEAST_BYTES: usize = 48;

pub fn of(text: &str) -> Vec<u8> {
    let mut filter = vec![0; LEAST_BYTES + text.len() / TEXT_BYTES_PER_BYTE];
    let size = filter.len();
    for hash in word_hashes(text) {
        for (byte, mask) in bits(hash, size) {
            filter[byte] |= mask;
        }
    }
    filter
}

/// A name, ready to be looked up in many filters.
pub struct Probe(pub(super) Vec<u64>);

impl Probe {
    pub fn new(name: &str) -> Self {
        Self(word_hashes(name).collect())
    }

    pub(super) fn may_be_in(&self, filter: &[u8]) -> bool {
        let mut bits = self.0.iter().flat_map(|&hash| bits(hash, filter.len()));
        bits.all(|(byte, mask)| filter.get(byte).is_none_or(|byte| byte & mask != 0))
    }
}

/// The same on every platform.
pub(super) fn word_hashes(text: &str) -> impl Iterator<Item = u64> {
    let bytes = text.as_bytes();
    let mut borders = word_borders(bytes);
    std::iter::from_fn(move || {
        let (start, end) = (borders.next()?, borders.next().unwrap_or(bytes.len()));
        let mix = |hash: u64, at: usize| {
            // Eight bytes are read at once where the text has them, and those past the word
            // dropped.
            let eight = bytes[at..].first_chunk().copied().unwrap_or_else(|| padded(&bytes[at..]));
            let own = u64::from_le_bytes(eight) << (8 * 8_usize.saturating_sub(end - at));
            let product = u128::from(hash ^ own) * 0x9e37_79b9_7f4a_7c15;
            (product >> 64) as u64 ^ product as u64
        };
        let hash = (start..end).step_by(8).fold(0xcbf2_9ce4_8422_2325, mix);
        Some((hash ^ hash >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9))
    })
}

/// Where words start and end, in turn. They are found for 64 bytes at a time, since a branch at
/// each byte is mispredicted at each border.
fn word_borders(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let (mut next_block, mut borders, mut was_in_word) = (0, 0_u64, 0);
    std::iter::from_fn(move || {
        while borders == 0 {
            let rest = bytes.get(next_block..).filter(|rest| !rest.is_empty())?;
            let in_word = word_bits(&rest.first_chunk().copied().unwrap_or_else(|| padded(rest)));
            borders = in_word ^ (in_word << 1 | was_in_word);
            (next_block, was_in_word) = (next_block + 64, in_word >> 63);
        }
        let at = next_block - 64 + borders.trailing_zeros() as usize;
        borders &= borders - 1;
        Some(at)
    })
}

/// A bit for each byte that is part of a word.
fn word_bits(block: &[u8; 64]) -> u64 {
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        *flag = u8::from(is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == b'_'));
    }
    // The product has the lowest bits of the eight bytes side by side in its highest byte.
    let gathered =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
}

fn padded<const N: usize>(rest: &[u8]) -> [u8; N] {
    std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))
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
        for word in ["a", "eight_is", "ninebytes", &"long_Word9".repeat(9)] {
            for (before, after) in (0..70).flat_map(|n| [(n, 0), (n, 1), (n, 20)]) {
                let text = format!("{}{word}{}", "@".repeat(before), "[".repeat(after));
                assert!(word_hashes(&text).eq(word_hashes(word)), "{text}");
            }
            assert_eq!(word_hashes(word).count(), 1);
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
