//! Files as people save them: every reader of text goes through here.

use std::borrow::Cow;

const SNIFFED_BYTES: usize = 8192;

/// The text of a file without its byte-order mark, or `None` for a binary file.
///
/// UTF-8 and UTF-16 are recognised, and anything else is read as Latin-1. Line numbers are never
/// changed.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => Some(String::from_utf8_lossy(rest)),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..0x80, 0, 1..0x80, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..0x80, 0, 1..0x80, ..] => utf16(bytes, u16::from_be_bytes),
        _ if is_binary(bytes) => None,
        _ => Some(
            str::from_utf8(bytes).map_or_else(|_| mixed_with_latin1(bytes).into(), Cow::Borrowed),
        ),
    }
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Whether a line is a comment: by its looks, in any language.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "*/", "# ", "##"].iter().any(|mark| line.starts_with(mark))
        || line == "*"
        || line == "#"
}

/// Source code may hold a NUL in a string, so one alone proves nothing.
fn is_binary(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    let control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
    memchr::memchr(0, head).is_some() && head.iter().filter(control).count() * 50 > head.len()
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<Cow<'static, str>> {
    let units = bytes.as_chunks().0.iter().map(|pair| unit(*pair));
    let text: String =
        char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
    (!is_binary(text.as_bytes())).then_some(text.into())
}

fn mixed_with_latin1(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| char::from(byte)));
    }
    text
}

/// The text before and after the first place where `word` stands by itself.
pub fn around_word<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    let mut places =
        text.match_indices(word).map(|(at, _)| (&text[..at], &text[at + word.len()..]));
    places
        .find(|(before, after)| !before.ends_with(is_name_char) && !after.starts_with(is_name_char))
}

/// Each line with whether it is prose: a comment, or part of a docstring.
pub fn mark_prose<'a>(
    lines: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = (&'a str, bool)> {
    let mut quoting = None;
    lines.map(move |line| {
        let quotes = line.matches("\"\"\"").count();
        // Only a string that opens its line is a docstring. Any other is a value, such as a query.
        let is_docstring = quoting
            .unwrap_or_else(|| line.trim_start().trim_start_matches('r').starts_with("\"\"\""));
        let is_prose =
            if quoting.is_some() || quotes > 0 { is_docstring } else { is_comment(line) };
        if quotes % 2 == 1 {
            quoting = quoting.xor(Some(is_docstring));
        }
        (line, is_prose)
    })
}

/// Whether a word is one of those that spaces separate in a list.
pub fn is_listed(list: &str, word: &str) -> bool {
    let is_border = |at: usize| list.as_bytes().get(at).is_none_or(|&byte| byte == b' ');
    let mut found = memchr::memmem::find_iter(list.as_bytes(), word);
    !word.is_empty() && found.any(|at| is_border(at.wrapping_sub(1)) && is_border(at + word.len()))
}

#[cfg(test)]
mod tests {
    use super::{decode, is_listed};

    const TEXT: &str = "// café\nlet a = 1;\n";

    #[test]
    fn only_a_whole_word_is_listed() {
        let listed =
            ["in", "int", "print", "rint", "pr", ""].map(|it| is_listed("print int in", it));
        assert_eq!(listed, [true, true, true, false, false, false]);
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let little: Vec<u8> = TEXT.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = TEXT.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let latin1: Vec<u8> = TEXT.chars().map(|c| c as u8).collect();
        let marked = [
            [b"\xEF\xBB\xBF", TEXT.as_bytes()].concat(),
            [b"\xFF\xFE", &little[..]].concat(),
            [b"\xFE\xFF", &big[..]].concat(),
        ];
        for bytes in marked.into_iter().chain([little, big, latin1]) {
            assert_eq!(decode(&bytes).as_deref(), Some(TEXT));
        }
    }

    #[test]
    fn binary_data_is_not_text() {
        assert_eq!(decode(&(0..=255).collect::<Vec<u8>>()), None);
    }

    #[test]
    fn one_nul_in_a_string_is_still_text() {
        let source = format!("const separator = \"\0\";\n{}", TEXT.repeat(4));
        assert_eq!(decode(source.as_bytes()).as_deref(), Some(&*source));
    }
}
