//! Items that a macro passes on, as in `cfg_net! { pub mod tcp; }`. To the grammar they are bare
//! tokens.

const ITEM_STARTS: [&str; 12] = [
    "pub ", "pub(", "mod ", "use ", "fn ", "async ", "unsafe ", "impl", "struct ", "enum ",
    "trait ", "type ",
];
/// What they hold looks like items, and is a template or has a syntax of its own.
const OTHER_SYNTAX: [&str; 4] = ["quote", "parse_quote", "bitflags", "lazy_static"];

/// The source with each such macro closed before its items, if there is one. Blocks are found as
/// rustfmt lays them out.
pub fn unwrapped(source: &str) -> Option<String> {
    let mut changed: Option<Vec<u8>> = None;
    for at in memchr::memmem::find_iter(source.as_bytes(), b"! {") {
        if let Some(closing) = closing_brace(source, at) {
            let bytes = changed.get_or_insert_with(|| source.into());
            bytes[at..at + 3].copy_from_slice(b"!{}");
            bytes[closing] = b' ';
        }
    }
    String::from_utf8(changed?).ok()
}

/// `bang` is where the macro's name ends.
fn closing_brace(source: &str, bang: usize) -> Option<usize> {
    let line = source[..bang].rsplit('\n').next()?;
    let path = line.trim_start();
    let (rest_of_line, body) = source[bang + 3..].split_once('\n')?;
    let is_path =
        !path.is_empty() && path.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':'));
    if !is_path
        || !rest_of_line.trim().is_empty()
        || OTHER_SYNTAX.contains(&path.rsplit(':').next()?)
    {
        return None;
    }
    let first = body
        .lines()
        .map(str::trim)
        .find(|code| !code.is_empty() && !code.starts_with(['#', '/']))?;
    ITEM_STARTS.iter().find(|start| first.starts_with(**start))?;
    let closing = format!("\n{}}}", &line[..line.len() - path.len()]);
    let length = body.find(&closing)?;
    let is_in_a_definition = body[..length].contains('$');
    (!is_in_a_definition).then_some(source.len() - body.len() + length + closing.len() - 1)
}
