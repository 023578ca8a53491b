//! BERT's uncased tokenizer: a text is split into words, and each word into the longest pieces that
//! the vocabulary has.

use anyhow::{Context, Result};
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

/// Control characters, and the accents that decomposition has split from their letters.
const DROPPED: &str = r"[[\p{Cc}\p{Cf}\p{Co}\p{Mn}\x{FFFD}]--[\t\n\r]]";
/// Punctuation and CJK ideographs are words of one character.
const STANDS_ALONE: &str = concat!(
    r"\p{P}[:punct:]\x{3400}-\x{4DBF}\x{4E00}-\x{9FFF}\x{F900}-\x{FAFF}",
    r"\x{20000}-\x{2A6DF}\x{2A700}-\x{2CEAF}\x{2F800}-\x{2FA1F}",
);
/// A word of more characters than this is unknown, as it was when the model was trained.
const LONGEST_WORD: usize = 100;
/// It marks a piece that does not start its word.
const CONTINUATION: &str = "##";

pub type TokenId = u32;

pub struct WordPiece {
    vocabulary: FxHashMap<String, TokenId>,
    dropped: Regex,
    word: Regex,
    start: TokenId,
    end: TokenId,
    unknown: TokenId,
}

#[derive(Deserialize)]
struct TokenizerFile {
    model: TokenizerModel,
}

#[derive(Deserialize)]
struct TokenizerModel {
    vocab: FxHashMap<String, TokenId>,
}

impl WordPiece {
    /// Takes the vocabulary from the bytes of a `tokenizer.json`.
    pub fn parse(json: &[u8]) -> Result<Self> {
        let vocabulary = serde_json::from_slice::<TokenizerFile>(json)?.model.vocab;
        let special = |name: &str| {
            vocabulary.get(name).copied().with_context(|| format!("the vocabulary lacks {name}"))
        };
        Ok(Self {
            dropped: Regex::new(DROPPED)?,
            word: Regex::new(&format!(r"[{STANDS_ALONE}]|[^\s{STANDS_ALONE}]+"))?,
            start: special("[CLS]")?,
            end: special("[SEP]")?,
            unknown: special("[UNK]")?,
            vocabulary,
        })
    }

    /// Gives at most `limit` tokens, counting the two that open and close every text.
    pub fn tokenize(&self, text: &str, limit: usize) -> Vec<TokenId> {
        let decomposed: String = text.nfd().flat_map(char::to_lowercase).collect();
        let plain = self.dropped.replace_all(&decomposed, "");
        let pieces = self
            .word
            .find_iter(&plain)
            .flat_map(|word| self.split(word.as_str()).unwrap_or_else(|| vec![self.unknown]));
        let mut tokens = vec![self.start];
        tokens.extend(pieces.take(limit - 2));
        tokens.push(self.end);
        tokens
    }

    /// Gives `None` when some part of the word matches no piece.
    fn split(&self, word: &str) -> Option<Vec<TokenId>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let mut pieces = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let prefix = if pieces.is_empty() { "" } else { CONTINUATION };
            let whole = format!("{prefix}{rest}");
            let (length, piece) = (1..=rest.len()).rev().find_map(|length| {
                Some((length, *self.vocabulary.get(whole.get(..prefix.len() + length)?)?))
            })?;
            pieces.push(piece);
            rest = &rest[length..];
        }
        Some(pieces)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIECES: [&str; 12] =
        ["[CLS]", "[SEP]", "[UNK]", "un", "##want", "##w", "##ed", "cafe", "_", "?", "中", "文"];

    fn pieces(text: &str, limit: usize) -> String {
        let vocab: FxHashMap<&str, usize> = PIECES.into_iter().zip(0..).collect();
        let file = serde_json::json!({ "model": { "vocab": vocab } }).to_string();
        let tokens = WordPiece::parse(file.as_bytes()).unwrap().tokenize(text, limit);
        Vec::from_iter(tokens.into_iter().map(|id| PIECES[id as usize])).join(" ")
    }

    #[test]
    fn words_are_split_into_their_longest_pieces() {
        assert_eq!(pieces("Unwanted\tunwed", 64), "[CLS] un ##want ##ed un ##w ##ed [SEP]");
        assert_eq!(pieces("unwantedly cafe", 64), "[CLS] [UNK] cafe [SEP]");
    }

    #[test]
    fn accents_and_controls_go_and_punctuation_stands_alone() {
        assert_eq!(pieces("CA\u{200b}FÉ_un?中文", 64), "[CLS] cafe _ un ? 中 文 [SEP]");
    }

    #[test]
    fn a_long_text_is_cut_and_still_closed() {
        assert_eq!(pieces("unwanted cafe", 4), "[CLS] un ##want [SEP]");
        assert_eq!(pieces("", 4), "[CLS] [SEP]");
    }
}
