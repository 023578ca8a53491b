//! Hides parts of a text from a parser by blanking them, so that every line and offset stays where
//! it was.

use std::borrow::Cow;
use std::ops::Range;

pub fn blanked(source: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut bytes = source.as_bytes().to_vec();
    for range in ranges {
        for byte in bytes[range].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| source.to_owned())
}

/// A file with merge conflicts, as our branch has it.
pub fn our_side(source: &str) -> Cow<'_, str> {
    let hidden = conflicts(source);
    if hidden.is_empty() { source.into() } else { blanked(source, hidden).into() }
}

/// The markers and the incoming side of each merge conflict.
fn conflicts(source: &str) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    if memchr::memmem::find(source.as_bytes(), b"\n>>>>>>> ").is_none() {
        return hidden;
    }
    let mut at = 0;
    let mut opening = None;
    let mut theirs = None;
    for line in source.split_inclusive('\n') {
        let end = at + line.len();
        if line.starts_with("<<<<<<< ") {
            opening = Some(at..end);
            theirs = None;
        } else if line.starts_with("|||||||") || line.trim_end() == "=======" {
            theirs = theirs.or(Some(at));
        } else if let (true, Some(start)) = (line.starts_with(">>>>>>> "), theirs) {
            hidden.extend(opening.take().into_iter().flat_map(|opening| [opening, start..end]));
        }
        at = end;
    }
    hidden
}

/// Where each run of letters, digits and underscores stands.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(is_part)?;
        at = text[start..].find(|c| !is_part(c)).map_or(text.len(), |length| start + length);
        Some(start..at)
    })
}
