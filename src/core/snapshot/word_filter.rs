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
pub struct Probe(Vec<u64>);

impl Probe {
    pub fn new(name: &str) -> Self {
        Self(word_hashes(name).collect())
    }

    pub(super) fn may_be_in(&self, filter: &[u8]) -> bool {
        let mut bits = self.0.iter().flat_map(|&hash| bits(hash, filter.len()));
        bits.all(|(byte, mask)| filter.get(byte).is_none_or(|byte| byte & mask != 0))
    }
}

/// FNV-1a, which gives the same on every platform, and a last step that mixes its halves.
fn word_hashes(text: &str) -> impl Iterator<Item = u64> {
    let words = text.as_bytes().split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    words.filter(|word| !word.is_empty()).map(|word| {
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = word.iter().fold(0xcbf2_9ce4_8422_2325, step);
        (hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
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
