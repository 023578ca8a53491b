//! all-MiniLM-L6-v2 on candle: a six-layer BERT, whose outputs are averaged into one vector for
//! each text.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow};
use candle_core::{D, DType, Device, Module, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use rayon::prelude::*;
use tokenizers::{Tokenizer, TruncationParams};

use super::model::{TOKENIZER, WEIGHTS};
use crate::workspace::state;

pub const WIDTH: usize = 384;
const LAYERS: usize = 6;
const HEADS: usize = 12;
const INNER_WIDTH: usize = 1536;
const VOCABULARY: usize = 30_522;
const POSITIONS: usize = 512;
const EPSILON: f64 = 1e-12;
/// The time that a text takes grows with its length, and its start says the most.
const MOST_TOKENS: usize = 64;
/// Enough for fast matrix products, and few enough to stay in the processor's cache.
const TOKENS_PER_BATCH: usize = 512;
/// No component of a vector of length 1 is much over 0.3, so this spreads them over a byte.
const SCALE: f32 = 400.0;

/// [`WIDTH`] components, each scaled to a byte.
pub type Vector = Vec<i8>;

/// The cosine of two vectors.
pub fn likeness(a: &[i8], b: &[i8]) -> f32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
        / (SCALE * SCALE)
}

pub struct Encoder {
    tokenizer: Tokenizer,
    bert: Bert,
}

impl Encoder {
    pub fn load(folder: &Path) -> Result<Self> {
        let tokenizer = || {
            let mut tokenizer = Tokenizer::from_file(folder.join(TOKENIZER.name))?;
            let truncation =
                TruncationParams { max_length: MOST_TOKENS, ..TruncationParams::default() };
            tokenizer.with_padding(None).with_truncation(Some(truncation))?;
            tokenizers::Result::Ok(tokenizer)
        };
        let bert = || -> Result<Bert> {
            let weights = state::map(&folder.join(WEIGHTS.name))?;
            Ok(Bert::load(&VarBuilder::from_slice_safetensors(
                &weights,
                DType::F32,
                &Device::Cpu,
            )?)?)
        };
        let (tokenizer, bert) = rayon::join(tokenizer, bert);
        let both = tokenizer
            .map_err(|error| anyhow!(error))
            .and_then(|tokenizer| Ok(Self { tokenizer, bert: bert? }));
        both.context("the model is damaged, and `codegraph model fetch` repairs it")
    }

    /// `progress` is told how many texts are done.
    pub fn encode(&self, texts: &[&str], progress: &(dyn Fn(usize) + Sync)) -> Result<Vec<Vector>> {
        let tokens = |text: &&str| {
            Ok(self.tokenizer.encode_fast(*text, true).map_err(|e| anyhow!(e))?.get_ids().into())
        };
        let tokens: Vec<Vec<u32>> = texts.par_iter().map(tokens).collect::<Result<_>>()?;
        // Texts of one length need neither padding nor a mask.
        let mut order: Vec<usize> = (0..texts.len()).collect();
        order.sort_by_key(|&at| tokens[at].len());
        let alike = order.chunk_by(|&a, &b| tokens[a].len() == tokens[b].len());
        let batches: Vec<&[usize]> =
            alike.flat_map(|all| all.chunks(TOKENS_PER_BATCH / tokens[all[0]].len())).collect();
        let done = AtomicUsize::new(0);
        let run = |batch: &&[usize]| {
            let ids: Vec<u32> = batch.iter().flat_map(|&at| &tokens[at]).copied().collect();
            let ids = Tensor::from_vec(ids, (batch.len(), ()), &Device::Cpu)?;
            let vectors = self.bert.forward(&ids)?.to_vec2::<f32>()?;
            progress(done.fetch_add(batch.len(), Ordering::Relaxed) + batch.len());
            Ok(vectors)
        };
        let outputs: Vec<Vec<Vec<f32>>> = batches.par_iter().map(run).collect::<Result<_>>()?;
        let mut vectors = vec![Vector::new(); texts.len()];
        for (at, output) in order.iter().zip(outputs.into_iter().flatten()) {
            vectors[*at] =
                output.into_iter().map(|component| (component * SCALE).round() as i8).collect();
        }
        Ok(vectors)
    }
}

struct Bert {
    words: Embedding,
    /// With the embedding of the first sentence type added, since there is never a second.
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    norm: LayerNorm,
}

impl Bert {
    fn load(weights: &VarBuilder<'_>) -> candle_core::Result<Self> {
        let input = weights.pp("embeddings");
        let sentence_type =
            input.get((2, WIDTH), "token_type_embeddings.weight")?.narrow(0, 0, 1)?;
        let layer = |number| Layer::load(&weights.pp(format!("encoder.layer.{number}")));
        Ok(Self {
            words: embedding(VOCABULARY, WIDTH, input.pp("word_embeddings"))?,
            positions: input
                .get((POSITIONS, WIDTH), "position_embeddings.weight")?
                .broadcast_add(&sentence_type)?,
            norm: layer_norm(WIDTH, EPSILON, input.pp("LayerNorm"))?,
            layers: (0..LAYERS).map(layer).collect::<candle_core::Result<_>>()?,
        })
    }

    /// From a row of tokens for each text to a row of length 1 for each.
    fn forward(&self, ids: &Tensor) -> candle_core::Result<Tensor> {
        let positions = self.positions.narrow(0, 0, ids.dim(1)?)?;
        let input = self.norm.forward(&self.words.forward(ids)?.broadcast_add(&positions)?)?;
        let mean =
            self.layers.iter().try_fold(input, |state, layer| layer.forward(&state))?.mean(1)?;
        mean.broadcast_div(&mean.sqr()?.sum_keepdim(D::Minus1)?.sqrt()?)
    }
}

impl Layer {
    fn load(weights: &VarBuilder<'_>) -> candle_core::Result<Self> {
        let square = |name| linear(WIDTH, WIDTH, weights.pp(name));
        Ok(Self {
            query: square("attention.self.query")?,
            key: square("attention.self.key")?,
            value: square("attention.self.value")?,
            attended: square("attention.output.dense")?,
            attended_norm: layer_norm(WIDTH, EPSILON, weights.pp("attention.output.LayerNorm"))?,
            widen: linear(WIDTH, INNER_WIDTH, weights.pp("intermediate.dense"))?,
            narrow: linear(INNER_WIDTH, WIDTH, weights.pp("output.dense"))?,
            norm: layer_norm(WIDTH, EPSILON, weights.pp("output.LayerNorm"))?,
        })
    }

    fn forward(&self, state: &Tensor) -> candle_core::Result<Tensor> {
        let (texts, tokens, _) = state.dims3()?;
        let by_head = |projection: &Linear| {
            projection
                .forward(state)?
                .reshape((texts, tokens, HEADS, WIDTH / HEADS))?
                .transpose(1, 2)?
                .contiguous()
        };
        let scores = (by_head(&self.query)?.matmul(&by_head(&self.key)?.t()?)?
            / ((WIDTH / HEADS) as f64).sqrt())?;
        let mixed = candle_nn::ops::softmax_last_dim(&scores)?.matmul(&by_head(&self.value)?)?;
        let mixed = mixed.transpose(1, 2)?.reshape((texts, tokens, WIDTH))?;
        let state = self.attended_norm.forward(&(self.attended.forward(&mixed)? + state)?)?;
        self.norm
            .forward(&(self.narrow.forward(&self.widen.forward(&state)?.gelu_erf()?)? + state)?)
    }
}
