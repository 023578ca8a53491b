//! Refuses absurdly nested brackets before a parser sees them: backtracking over them takes
//! quadratic time or worse.

use crate::base::blocks;

const DEEPEST: usize = 1000;

/// Comments and one-line strings are skipped. Templates and regular expressions are not, which errs
/// by a few levels.
pub fn check(source: &str) -> Result<(), String> {
    let bytes = source.as_bytes();
    // Most files have too few brackets in all, which is far quicker to tell.
    let opens = |byte: u8| (byte == b'(') | (byte == b'[') | (byte == b'{');
    let counts =
        blocks::of(bytes).map(|(_, block)| blocks::mask(&block, opens).count_ones() as usize);
    if counts.sum::<usize>() <= DEEPEST {
        return Ok(());
    }
    let mut at = 0;
    let mut depth = 0_usize;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        let rest = &bytes[at..];
        match byte {
            b'(' | b'[' | b'{' if depth == DEEPEST => {
                return Err(format!("brackets nested more than {DEEPEST} deep"));
            }
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'\\' => at += 1,
            b'"' | b'\'' => at += string_length(rest, byte),
            b'/' if rest.starts_with(b"/") => {
                at += memchr::memchr(b'\n', rest).unwrap_or(rest.len())
            }
            b'/' if rest.starts_with(b"*") => {
                at += memchr::memmem::find(rest, b"*/").map_or(0, |end| end + 2)
            }
            _ => {}
        }
    }
    Ok(())
}

/// With the closing quote. Nothing, when the line ends first: that quote was an apostrophe in JSX
/// or a pattern.
fn string_length(rest: &[u8], quote: u8) -> usize {
    let mut at = 0;
    while let Some(found) =
        rest.get(at..).and_then(|rest| memchr::memchr3(quote, b'\\', b'\n', rest))
    {
        match rest[at + found] {
            b'\\' => at += found + 2,
            b'\n' => break,
            _ => return at + found + 1,
        }
    }
    0
}
