//! Scans text 64 bytes at a time, with a bit for each byte.
//!
//! A branch at each byte is mispredicted wherever the answer changes, and a search has to be set up
//! anew for each find. The compiler turns these tests into vector instructions.

pub type Block = [u8; 64];

/// Each block with its offset. The last ends in at least one zero.
#[inline]
pub fn of(text: &[u8]) -> impl Iterator<Item = (usize, Block)> {
    (0..text.len() / 64 + 1).map(|index| (64 * index, first(&text[64 * index..])))
}

/// The first bytes of a text, with zeros past its end.
#[inline(always)]
pub fn first<const N: usize>(text: &[u8]) -> [u8; N] {
    text.first_chunk().copied().unwrap_or_else(|| padded(text))
}

#[cold]
fn padded<const N: usize>(rest: &[u8]) -> [u8; N] {
    let mut bytes = [0; N];
    bytes[..rest.len()].copy_from_slice(rest);
    bytes
}

/// A bit for each byte that passes a test, the lowest for the first. The test should not branch.
#[inline(always)]
pub fn mask(block: &Block, test: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(test(byte));
    }
    // The product has the lowest bits of the eight bytes side by side in its highest byte.
    let gathered =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
}

/// Where a mask has its bits, from the lowest.
#[inline(always)]
pub fn places(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(at)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_finds_what_a_plain_loop_does() {
        let whole: Vec<u8> = (0..200_u32).map(|n| (1 + n * n % 7) as u8).collect();
        for text in (0..=whole.len()).map(|length| &whole[..length]) {
            let found = of(text).flat_map(|(offset, block)| {
                places(mask(&block, |byte| byte == 2)).map(move |at| offset + at)
            });
            assert!(found.eq((0..text.len()).filter(|&at| text[at] == 2)), "{}", text.len());
            assert_eq!(of(text).last().unwrap().1[63], 0);
        }
    }
}
