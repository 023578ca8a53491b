//! A text in, and how well each symbol matches it out: by its words, and with the model by its
//! meaning too.
//!
//! Both rankings live in side caches that the first question builds, so an index costs no more for
//! them and no hook maps them.

mod history;
pub mod intent;
mod keywords;
#[cfg(feature = "embeddings")]
pub mod meaning;
#[cfg(not(feature = "embeddings"))]
#[path = "no_meaning.rs"]
pub mod meaning;
pub mod neighbours;
pub mod path;
mod places;
mod question;
pub mod relevance;
mod segments;
pub mod spread;
mod terms;
pub mod weights;
mod word_index;

use std::fs;

use meaning::Meaning;
pub use question::Question;
use serde::Serialize;

use crate::base::state;
use crate::snapshot::{Graph, Symbol};
use crate::workspace::Workspace;

/// Its presence says that the want of a model was mentioned.
const HINTED: &str = "model-hinted";
/// A text that is less like the question than this is about something else.
const LEAST_COSINE: f32 = 0.3;
/// A symbol gains nothing by its meaning below this share of the best cosine, nor below this
/// cosine.
const FLOOR_SHARE: f32 = 0.45;
const FLOOR: f32 = 0.2;
/// Of a fused score. The rest comes from keywords.
const MEANING_SHARE: f32 = 0.4;

/// Each vector is indexed by symbol id.
pub struct Ranking {
    /// From 0 for no match to about 1 for the best.
    scores: Vec<f32>,
    /// A bit for each word of the question that the symbol holds.
    words: Vec<u64>,
    pub unknown_words: Vec<String>,
    meaning: Option<Meaning>,
    pub method: Method,
}

/// How a ranking was made.
#[derive(Clone, Serialize)]
pub struct Method {
    ranked_by: &'static str,
    /// Why meaning played no part, or not its whole part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

impl Ranking {
    pub fn of(workspace: &Workspace, graph: Graph<'_>, question: &Question) -> Self {
        let keywords::Matches { mut scores, words, unknown_words } =
            keywords::matches(workspace, graph, question);
        scale(&mut scores);
        let (meaning, notice) = match Meaning::of(workspace, &question.text) {
            Ok(Some(meaning)) => match meaning.cosine_of_symbols(workspace, graph) {
                Ok((cosine, notice)) => {
                    fuse(&mut scores, &cosine);
                    (Some(meaning), notice)
                }
                Err(error) => (None, Some(format!("Ranked by keywords alone: {error:#}"))),
            },
            Ok(None) => (None, once(workspace, meaning::hint())),
            Err(error) => (None, Some(format!("Ranked by keywords alone: {error:#}"))),
        };
        let ranked_by = if meaning.is_some() { "keywords and meaning" } else { "keywords" };
        Self { scores, words, unknown_words, meaning, method: Method { ranked_by, notice } }
    }

    pub fn score(&self, symbol: Symbol<'_>) -> f32 {
        self.scores.get(symbol.id().index()).copied().unwrap_or(0.0)
    }

    /// A bit for each word of the question that the symbol holds.
    pub fn words_in(&self, symbol: Symbol<'_>) -> u64 {
        self.words.get(symbol.id().index()).copied().unwrap_or(0)
    }

    /// The symbols that match at all.
    pub fn matches<'a>(&self, graph: Graph<'a>) -> impl Iterator<Item = (Symbol<'a>, f32)> {
        let scored = (0..).zip(&self.scores).filter(|(_, score)| **score > 0.0);
        scored.filter_map(move |(id, &score)| {
            Some((graph.symbol(crate::snapshot::SymbolId(id))?, score))
        })
    }

    /// How well each of a few texts matches, by the same means. Zero for no match.
    pub fn of_texts(
        &self,
        workspace: &Workspace,
        question: &Question,
        texts: &[String],
    ) -> Vec<f32> {
        let mut scores = by_keywords(question, texts);
        let cosine = self
            .meaning
            .as_ref()
            .and_then(|meaning| meaning.cosine_of_texts(workspace, texts).ok());
        for (score, cosine) in scores.iter_mut().zip(cosine.unwrap_or_default()) {
            *score += if cosine < LEAST_COSINE { 0.0 } else { cosine };
        }
        scores
    }
}

/// The share of the question that each text holds, with rare words counting for more.
pub fn by_keywords(question: &Question, texts: &[String]) -> Vec<f32> {
    keywords::of_texts(question, texts)
}

/// Drops the word index, which the next question builds again.
pub fn forget_words(workspace: &Workspace) {
    let _ = fs::remove_dir_all(word_index::folder(workspace));
}

fn scale(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.iter_mut().for_each(|score| *score /= best);
}

/// Scores are added and not ranks, so that one clear match stays well ahead of a crowd of poor
/// ones.
fn fuse(scores: &mut [f32], cosine: &[f32]) {
    let best = cosine.iter().copied().fold(0.0, f32::max);
    let floor = (best * FLOOR_SHARE).max(FLOOR);
    for (score, &cosine) in scores.iter_mut().zip(cosine) {
        let meaning = if cosine > floor { (cosine - floor) / (best - floor) } else { 0.0 };
        *score = (1.0 - MEANING_SHARE) * *score + MEANING_SHARE * meaning;
    }
    scale(scores);
}

/// A hint that came with every answer would cost more than it is worth.
fn once(workspace: &Workspace, hint: &str) -> Option<String> {
    let mark = workspace.cache_dir().join(HINTED);
    (state::read_text(&mark).as_deref() != Some(hint)).then(|| {
        let _ = state::replace_private(&mark, hint.as_bytes());
        hint.into()
    })
}
