//! Turns texts into vectors, whose cosine says how close they are in meaning.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::bert::Bert;
pub use super::bert::WIDTH;
use super::model::{TOKENIZER, WEIGHTS};
use super::safetensors::Safetensors;
use super::wordpiece::WordPiece;
use crate::base::state;

/// The time that a text takes grows with its length, and its start says the most.
const MOST_TOKENS: usize = 64;
/// A batch is large enough for fast matrix products, and small enough for the processor's cache.
const TEXTS_PER_BATCH: usize = 16;
/// No component of a vector of length 1 is much over 0.3, so this spreads them over a byte.
const SCALE: f32 = 400.0;

/// [`WIDTH`] components, each scaled to a byte.
pub type Vector = Vec<i8>;

pub fn cosine(a: &[i8], b: &[i8]) -> f32 {
    let product: i32 = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
    product as f32 / (SCALE * SCALE)
}

pub struct Encoder {
    tokenizer: WordPiece,
    bert: Bert,
}

impl Encoder {
    pub fn load(folder: &Path) -> Result<Self> {
        const ADVICE: &str = "the model is damaged, and `codegraph model fetch` repairs it";
        let (tokenizer, bert) = rayon::join(
            || WordPiece::parse(&fs::read(folder.join(TOKENIZER.name))?),
            || Bert::load(Safetensors::new(state::map(&folder.join(WEIGHTS.name))?)?),
        );
        Ok(Self { tokenizer: tokenizer.context(ADVICE)?, bert: bert.context(ADVICE)? })
    }

    /// `progress` is told how many texts are done.
    pub fn encode(&self, texts: &[&str], progress: &(dyn Fn(usize) + Sync)) -> Result<Vec<Vector>> {
        let done = AtomicUsize::new(0);
        let encode_batch = |batch: &[&str]| {
            let vectors = self.encode_batch(batch);
            progress(done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len());
            vectors
        };
        let batches: Vec<_> = texts.par_chunks(TEXTS_PER_BATCH).map(encode_batch).collect();
        Ok(batches.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    fn encode_batch(&self, texts: &[&str]) -> Result<Vec<Vector>> {
        let tokens: Vec<_> =
            texts.iter().map(|text| self.tokenizer.tokenize(text, MOST_TOKENS)).collect();
        let quantize = |component: &f32| (component * SCALE).round() as i8;
        let vectors = self.bert.forward(&tokens)?;
        Ok(vectors.iter().map(|vector| vector.iter().map(quantize).collect()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first components of each text's vector, as a NumPy forward pass in double precision
    /// gives them from the tokens of Hugging Face's `tokenizers`.
    const REFERENCE: [(&str, [i8; 12]); 3] = [
        ("Where is a broken bike repaired?", [-23, 18, 16, 5, -5, -12, -10, -3, -19, 6, 7, 18]),
        ("parse_tsconfig(): résumé — 中文 ☃ $x", [-32, -9, 4, 19, -2, 17, 18, 10, -18, 0, 17, -7]),
        ("retry", [-11, -6, 26, 15, -24, -7, 20, -15, -7, 7, 8, -18]),
    ];

    #[test]
    #[ignore = "needs the model; .ci/run fetches it"]
    fn vectors_equal_the_reference_within_rounding() {
        let folder = std::env::var_os("CODEGRAPH_TEST_MODEL").expect("set CODEGRAPH_TEST_MODEL");
        let encoder = Encoder::load(Path::new(&folder)).unwrap();
        let vectors = encoder.encode(&REFERENCE.map(|(text, _)| text), &|_| {}).unwrap();
        for ((text, expected), vector) in REFERENCE.iter().zip(&vectors) {
            let is_close = expected.iter().zip(vector).all(|(a, b)| a.abs_diff(*b) <= 1);
            assert!(is_close, "{text}: {:?}", &vector[..expected.len()]);
            assert!((cosine(vector, vector) - 1.0).abs() < 0.01);
        }
    }
}
