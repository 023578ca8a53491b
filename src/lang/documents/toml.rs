//! The keys of TOML. A table that is written in several places spans from the first to the last.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Contents, Text};

/// The parser bounds how deep these nest.
struct Key {
    name: String,
    range: Range<usize>,
    inner: Vec<Key>,
}

pub fn read(text: &Text<'_>, contents: &mut Contents) {
    let (table, errors) = DeTable::parse_recoverable(text.source);
    let offsets = errors.iter().map(|error| error.span().map_or(0, |span| span.start));
    contents.faulty_line = offsets.min().map(|offset| text.line_at(offset));
    write(keys_of(table.get_ref()), text, contents);
}

fn keys_of(table: &DeTable<'_>) -> Vec<Key> {
    let keys =
        table.iter().map(|(name, value)| key(name.get_ref().to_string(), name.span(), value));
    keys.collect()
}

fn key(name: String, written: Range<usize>, value: &Spanned<DeValue<'_>>) -> Key {
    let inner = match value.get_ref() {
        DeValue::Table(table) => keys_of(table),
        DeValue::Array(items) => {
            let tables = items.iter().enumerate().filter(|(_, item)| item.get_ref().is_table());
            tables.map(|(place, item)| key(format!("[{place}]"), item.span(), item)).collect()
        }
        _ => Vec::new(),
    };
    let parts = inner.iter().map(|it| it.range.clone()).chain([value.span()]);
    let range = parts
        .filter(|part| !part.is_empty())
        .fold(written, |all, part| all.start.min(part.start)..all.end.max(part.end));
    Key { name, range, inner }
}

fn write(mut keys: Vec<Key>, text: &Text<'_>, contents: &mut Contents) {
    keys.sort_by_key(|key| key.range.start);
    let depth = contents.depth();
    for Key { name, range, inner } in keys {
        let line = text.line_at(range.start);
        // What the parser recovers behind an error may be the words of a value.
        if contents.faulty_line.is_some_and(|faulty| line >= faulty) {
            return;
        }
        contents.open(name, line);
        write(inner, text, contents);
        contents.close_to(depth, text.last_line_before(range.end));
    }
}
