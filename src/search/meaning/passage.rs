//! A symbol as the few plain words that the model is shown: it was trained on prose, and not on
//! code.

use rustc_hash::FxHashSet;

use crate::base::model::{FileKind, SymbolFlags};
use crate::search::terms::{Vocabulary, words};
use crate::search::word_index::Text;
use crate::snapshot::{File, Symbol};

const MOST_WORDS: usize = 40;
/// Of these, the words of its code take at most so many.
const MOST_CODE_WORDS: usize = 14;

/// Tests, fields and one-line values are many and say little, so keywords alone rank them.
pub fn is_embedded(symbol: Symbol<'_>) -> bool {
    let is_telling =
        symbol.kind().is_callable() || symbol.kind().is_type() || symbol.lines().count() > 3;
    let is_minor = symbol.flags().intersects(SymbolFlags::LOCAL | SymbolFlags::TEST);
    is_telling && !is_minor && symbol.file().kind() == FileKind::Source
}

/// Gives the passages of a file, each with its symbol's index there.
pub fn passages(file: File<'_>, source: &str, vocabulary: &mut Vocabulary) -> Vec<(u32, String)> {
    let text = Text::of(source);
    let symbols = (0..)
        .zip(file.symbols().zip(text.by_symbol(file)))
        .filter(|(_, (symbol, _))| is_embedded(*symbol));
    let mut passage = |symbol: Symbol<'_>, lines: Vec<usize>| {
        let of_kind = |prose| {
            lines.iter().map(|&at| text.lines[at]).filter(move |it| it.1 == prose).map(|it| it.0)
        };
        let owner = symbol.receiver().or(symbol.owner().map(Symbol::name)).unwrap_or_default();
        let mut passage: Vec<&str> =
            words(symbol.name()).chain(words(owner)).chain([":"]).collect();
        passage.extend(
            of_kind(true).filter(|line| !line.contains('@')).flat_map(words).take(MOST_WORDS),
        );
        let mut seen: FxHashSet<_> =
            passage.iter().filter_map(|word| vocabulary.term(word)).collect();
        let is_new = |word: &&str| {
            word.len() > 2 && vocabulary.term(word).is_some_and(|term| seen.insert(term))
        };
        passage.extend(of_kind(false).flat_map(words).filter(is_new).take(MOST_CODE_WORDS));
        passage.truncate(MOST_WORDS);
        passage.join(" ").to_lowercase()
    };
    symbols.map(|(at, (symbol, lines))| (at, passage(symbol, lines))).collect()
}
