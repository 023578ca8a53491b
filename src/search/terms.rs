//! From code and prose to terms: names are split into words, and words are cut to their stems and
//! hashed.

use std::hash::BuildHasher;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The hash of a stem, so that an index of terms holds none of the source's text.
pub type Term = u32;

/// Longer runs are keys, digests and encoded data.
const LONGEST_WORD: usize = 24;

/// Words that say nothing of a topic, in a comment or in a question.
const FILLERS: &str = "a about actually all also am an and any are as at be because been being but by can cannot \
     could did do does doing during each for from get gets got had has have having he how if in \
     into is it its itself just let like may me might must my no nor not of on onto or our own \
     really shall she should so some something such than that the their them then there these \
     they this those through to up upon us very via was we were what when where whether which \
     while who whom whose why will with would you your const def fn func function self var";

/// Remembers each word that it has seen, since stemming is the dear part.
pub struct Vocabulary {
    stemmer: Stemmer,
    known: FxHashMap<String, Option<Term>>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        let known = FILLERS.split_whitespace().map(|filler| (filler.into(), None)).collect();
        Self { stemmer: Stemmer::create(Algorithm::English), known }
    }
}

impl Vocabulary {
    /// `None` for a filler.
    pub fn term(&mut self, word: &str) -> Option<Term> {
        if let Some(&term) = self.known.get(word) {
            return term;
        }
        let lower = word.to_lowercase();
        let term = self.known.get(&lower).copied().unwrap_or_else(|| {
            let is_telling = (2..=LONGEST_WORD).contains(&lower.len());
            is_telling.then(|| FxBuildHasher.hash_one(self.stemmer.stem(&lower)) as Term)
        });
        self.known.insert(word.into(), term);
        term
    }

    pub fn terms(&mut self, text: &str) -> impl Iterator<Item = Term> {
        words(text).filter_map(|word| self.term(word))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Lower,
    Upper,
    Digit,
    /// Of a script that is written without spaces.
    Ideograph,
    Gap,
}

fn class(c: char) -> Class {
    match c {
        'a'..='z' => Class::Lower,
        'A'..='Z' => Class::Upper,
        '0'..='9' => Class::Digit,
        _ if c.is_ascii() || !c.is_alphanumeric() => Class::Gap,
        _ if c.is_uppercase() => Class::Upper,
        '\u{2e80}'.. => Class::Ideograph,
        _ => Class::Lower,
    }
}

/// `parseHTTPHeader_v2` is `parse`, `HTTP`, `Header`, `v` and `2`.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c| class(c) == Class::Gap);
        let mut last = class(text.chars().next()?);
        let ends_before =
            |&(at, c): &(usize, char)| match (std::mem::replace(&mut last, class(c)), class(c)) {
                (Class::Lower | Class::Upper, Class::Lower) | (Class::Digit, Class::Digit) => false,
                // The last capital of a run starts the next word, unless all that follows is a
                // plural: `URLs`.
                (Class::Upper, Class::Upper) => {
                    let after = &text[at + c.len_utf8()..];
                    after
                        .strip_prefix('s')
                        .unwrap_or(after)
                        .starts_with(|c| class(c) == Class::Lower)
                }
                _ => true,
            };
        let end = text.char_indices().skip(1).find(ends_before).map_or(text.len(), |(at, _)| at);
        let word;
        (word, text) = text.split_at(end);
        Some(word)
    })
}

/// The term for two terms that follow each other, as in `max connections` and `maxConnections`.
pub fn phrase(first: Term, second: Term) -> Term {
    FxBuildHasher.hash_one((first, second)) as Term
}

pub fn phrases(terms: &[Term]) -> impl Iterator<Item = Term> {
    terms.windows(2).map(|pair| phrase(pair[0], pair[1]))
}
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_every_style_split_into_words() {
        for (text, expected) in [
            ("parseHTTPHeader_v2", "parse HTTP Header v 2"),
            ("__MAX_SIZE__.to-do", "MAX SIZE to do"),
            ("listURLsFor IDs", "list URLs For IDs"),
            ("größeÄndern(天気)", "größe Ändern 天 気"),
            (" \t", ""),
        ] {
            assert_eq!(Vec::from_iter(words(text)).join(" "), expected);
        }
    }

    #[test]
    fn forms_of_a_word_share_a_term_and_fillers_have_none() {
        let mut vocabulary = Vocabulary::default();
        let terms: Vec<Term> =
            vocabulary.terms("The scheduling of a Schedule is SCHEDULED").collect();
        assert_eq!(terms, [terms[0]; 3]);
    }
}
