//! Objective-C's grammar stumbles over the macros that annotate declarations, and over `#if` among
//! them. A file that does not parse is read again without those.

use std::ops::Range;

use crate::lang::Facts;
use crate::lang::blanking::{blanked, words};
use crate::lang::treesitter::Grammar;

pub fn read(grammar: &Grammar, source: &str) -> Result<Facts, String> {
    let plain = grammar.outline(source)?;
    if plain.fault.is_empty() {
        return Ok(plain);
    }
    let hidden = conditionals(source).chain(annotations(source));
    let second = grammar.outline(&blanked(source, hidden))?;
    let is_better = second.fault.is_empty() || second.symbols.len() > plain.symbols.len();
    Ok(if is_better { second } else { plain })
}

fn conditionals(source: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    source.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let directive = line.trim_start().strip_prefix('#')?.trim_start();
        let is_conditional = ["if", "el", "endif"].iter().any(|it| directive.starts_with(it));
        is_conditional.then_some(end - line.len()..end)
    })
}

/// Such as `NS_ASSUME_NONNULL_BEGIN` and `API_AVAILABLE(ios(10))`.
fn annotations(source: &str) -> impl Iterator<Item = Range<usize>> {
    words(source).filter_map(|word| {
        let name = &source[word.clone()];
        let annotates =
            name.starts_with("NS_") || name.contains("AVAILABLE") || name.contains("DEPRECATED");
        let declares = name.ends_with("ENUM") || name.ends_with("OPTIONS");
        let is_defined = source[..word.start].ends_with("define ");
        let is_macro = name.contains('_') && !name.contains(char::is_lowercase);
        (annotates && is_macro && !declares && !is_defined)
            .then(|| word.start..word.end + arguments_length(&source[word.end..]))
    })
}

/// Zero unless the text starts with brackets that close on their line.
fn arguments_length(rest: &str) -> usize {
    let mut depth = 0;
    let line = rest.bytes().take_while(|&it| it != b'\n' && rest.starts_with('('));
    for (at, byte) in line.enumerate() {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        if depth == 0 {
            return at + 1;
        }
    }
    0
}
