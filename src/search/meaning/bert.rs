//! The forward pass of all-MiniLM-L6-v2: a six-layer BERT, whose outputs are averaged into one
//! vector for each text.

use std::ops::Range;

use anyhow::{Result, ensure};
use ndarray::{Array1, Array2, Axis, s};

use super::safetensors::Safetensors;
use super::wordpiece::TokenId;

pub const WIDTH: usize = 384;
const LAYERS: usize = 6;
const HEADS: usize = 12;
const HEAD_WIDTH: usize = WIDTH / HEADS;
const INNER_WIDTH: usize = 1536;
const VOCABULARY: usize = 30_522;
const POSITIONS: usize = 512;
const EPSILON: f32 = 1e-12;

/// A row for each token of a batch, with the texts one after another.
type States = Array2<f32>;

pub struct Bert {
    weights: Safetensors,
    /// The table of words is half of the file and a text needs a few rows, so it stays mapped.
    words: Range<usize>,
    /// The embedding of the first sentence type is added already, since there is never a second.
    positions: Array2<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(weights: Safetensors) -> Result<Self> {
        let types = weights.matrix("embeddings.token_type_embeddings.weight", 2, WIDTH)?;
        let positions =
            weights.matrix("embeddings.position_embeddings.weight", POSITIONS, WIDTH)?;
        let layer = |number| Layer::load(&weights, &format!("encoder.layer.{number}"));
        Ok(Self {
            words: weights.locate("embeddings.word_embeddings.weight", &[VOCABULARY, WIDTH])?,
            positions: positions + types.row(0),
            norm: LayerNorm::load(&weights, "embeddings.LayerNorm")?,
            layers: (0..LAYERS).map(layer).collect::<Result<_>>()?,
            weights,
        })
    }

    /// Gives a vector of length 1 for each text. The texts go through the large matrix products
    /// together, and attend only to themselves, so they need neither padding nor a mask.
    pub fn forward(&self, texts: &[Vec<TokenId>]) -> Result<Vec<Array1<f32>>> {
        let mut spans = Vec::new();
        let mut inputs = Vec::new();
        for tokens in texts {
            let start = inputs.len() / WIDTH;
            spans.push(start..start + tokens.len());
            for (&token, position) in tokens.iter().zip(self.positions.rows()) {
                inputs.extend(self.word(token)?.zip(position).map(|(word, place)| word + place));
            }
        }
        let mut states =
            self.norm.apply(States::from_shape_vec((inputs.len() / WIDTH, WIDTH), inputs)?);
        for layer in &self.layers {
            states = layer.forward(&states, &spans);
        }
        let pooled = |span: Range<usize>| {
            let sum = states.slice(s![span, ..]).sum_axis(Axis(0));
            &sum / sum.dot(&sum).sqrt()
        };
        Ok(spans.into_iter().map(pooled).collect())
    }

    fn word(&self, token: TokenId) -> Result<impl Iterator<Item = f32>> {
        const ROW_BYTES: usize = WIDTH * size_of::<f32>();
        ensure!((token as usize) < VOCABULARY, "the tokenizer is not the model's own");
        let start = self.words.start + token as usize * ROW_BYTES;
        Ok(self.weights.floats(start..start + ROW_BYTES))
    }
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

impl Layer {
    fn load(weights: &Safetensors, layer: &str) -> Result<Self> {
        let linear = |name, from, to| Linear::load(weights, &format!("{layer}.{name}"), from, to);
        let norm = |name| LayerNorm::load(weights, &format!("{layer}.{name}"));
        Ok(Self {
            query: linear("attention.self.query", WIDTH, WIDTH)?,
            key: linear("attention.self.key", WIDTH, WIDTH)?,
            value: linear("attention.self.value", WIDTH, WIDTH)?,
            attention_output: linear("attention.output.dense", WIDTH, WIDTH)?,
            attention_norm: norm("attention.output.LayerNorm")?,
            intermediate: linear("intermediate.dense", WIDTH, INNER_WIDTH)?,
            output: linear("output.dense", INNER_WIDTH, WIDTH)?,
            output_norm: norm("output.LayerNorm")?,
        })
    }

    fn forward(&self, states: &States, texts: &[Range<usize>]) -> States {
        let attended = self.attention_output.apply(&self.attend(states, texts));
        let states = self.attention_norm.apply(attended + states);
        let inner = self.intermediate.apply(&states).mapv_into(gelu);
        self.output_norm.apply(self.output.apply(&inner) + states)
    }

    fn attend(&self, states: &States, texts: &[Range<usize>]) -> States {
        let queries = self.query.apply(states) / (HEAD_WIDTH as f32).sqrt();
        let keys = self.key.apply(states);
        let values = self.value.apply(states);
        let mut mixed = States::zeros(states.dim());
        for text in texts {
            for head in (0..WIDTH).step_by(HEAD_WIDTH) {
                let block = s![text.clone(), head..head + HEAD_WIDTH];
                let scores = softmax(queries.slice(block).dot(&keys.slice(block).t()));
                mixed.slice_mut(block).assign(&scores.dot(&values.slice(block)));
            }
        }
        mixed
    }
}

struct Linear {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

impl Linear {
    fn load(weights: &Safetensors, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        Ok(Self {
            weight: weights.matrix(&format!("{name}.weight"), outputs, inputs)?,
            bias: weights.vector(&format!("{name}.bias"), outputs)?,
        })
    }

    fn apply(&self, states: &States) -> States {
        states.dot(&self.weight.t()) + &self.bias
    }
}

struct LayerNorm {
    weight: Array1<f32>,
    bias: Array1<f32>,
}

impl LayerNorm {
    fn load(weights: &Safetensors, name: &str) -> Result<Self> {
        Ok(Self {
            weight: weights.vector(&format!("{name}.weight"), WIDTH)?,
            bias: weights.vector(&format!("{name}.bias"), WIDTH)?,
        })
    }

    fn apply(&self, mut states: States) -> States {
        for mut row in states.rows_mut() {
            row -= row.sum() / WIDTH as f32;
            row /= (row.dot(&row) / WIDTH as f32 + EPSILON).sqrt();
        }
        states * &self.weight + &self.bias
    }
}

fn softmax(mut scores: Array2<f32>) -> Array2<f32> {
    for mut row in scores.rows_mut() {
        let highest = row.fold(f32::MIN, |highest, &score| highest.max(score));
        row.mapv_inplace(|score| (score - highest).exp());
        row /= row.sum();
    }
    scores
}

fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + erf(x * std::f32::consts::FRAC_1_SQRT_2))
}

/// Formula 7.1.28 of Abramowitz and Stegun. It calls no library function, so the compiler
/// vectorises it, and its error is far below that of rounding a vector to bytes.
fn erf(x: f32) -> f32 {
    const COEFFICIENTS: [f32; 7] =
        [4.306_38e-5, 2.765_672e-4, 1.520_143e-4, 9.270_527e-3, 4.228_201e-2, 7.052_308e-2, 1.0];
    let polynomial = COEFFICIENTS.iter().fold(0.0, |sum, coefficient| sum * x.abs() + coefficient);
    (1.0 - polynomial.powi(-16)).copysign(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_function_matches_its_table() {
        for (x, expected) in [(0.0, 0.0), (0.5, 0.520_499_9), (-1.0, -0.842_700_8), (1e9, 1.0)] {
            assert!((erf(x) - expected).abs() < 5e-6, "erf({x}) is {}", erf(x));
        }
    }
}
