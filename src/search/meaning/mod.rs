//! Ranking by meaning: a sentence model turns questions and symbols into vectors, which are alike
//! when the texts are.

mod bert;
mod encoder;
mod model;
mod passage;
mod safetensors;
mod vectors;
mod wordpiece;

use std::fs;

use anyhow::{Context, Result, ensure};
use encoder::{Encoder, Vector, cosine};
pub use model::fetch;
use rustc_hash::FxHashMap;

use crate::base::state;
use crate::snapshot::Graph;
use crate::workspace::Workspace;

/// A question embeds at most this many changed symbols, so that a switch of branches cannot hold it
/// up for long.
const MOST_PER_QUESTION: usize = 64;
const TEXT_VECTORS: &str = "text-vectors";

/// What a question means.
pub struct Meaning {
    encoder: Encoder,
    question: Vector,
}

impl Meaning {
    /// Gives `None` without the model, and until `index --embed` was run for this root.
    pub fn of(workspace: &Workspace, question: &str) -> Result<Option<Self>> {
        if !(vectors::folder(workspace).exists() && model::is_present()) {
            return Ok(None);
        }
        let encoder = Encoder::load(&model::folder())?;
        let question =
            encoder.encode(&[question], &|_| {})?.pop().context("the model gave no vector")?;
        Ok(Some(Self { encoder, question }))
    }

    /// Gives the cosines by symbol id, with a notice when some symbols are left without a vector.
    pub fn cosine_of_symbols(
        &self,
        workspace: &Workspace,
        graph: Graph<'_>,
    ) -> Result<(Vec<f32>, Option<String>)> {
        let mut store = vectors::Store::open(workspace, graph);
        store.catch_up(&self.encoder, MOST_PER_QUESTION, &|_| {})?;
        let notice = (store.files_behind() > 0).then(|| {
            let files = store.files_behind();
            format!(
                "Changed files ranked by keywords alone: {files}; `codegraph index --embed` \
                 catches up."
            )
        });
        Ok((store.cosines(&self.question), notice))
    }

    pub fn cosine_of_texts(&self, workspace: &Workspace, texts: &[String]) -> Result<Vec<f32>> {
        let path = workspace.cache_dir().join(TEXT_VECTORS);
        let stored = fs::read(&path).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let mut known: FxHashMap<u64, Vector> = stored.unwrap_or_default();
        let hash = |text: &str| state::stable_hash(text.as_bytes());
        let new: Vec<&str> = texts
            .iter()
            .map(String::as_str)
            .filter(|text| !known.contains_key(&hash(text)))
            .collect();
        if !new.is_empty() {
            known
                .extend(new.iter().map(|text| hash(text)).zip(self.encoder.encode(&new, &|_| {})?));
            let _ = state::replace_private(&path, &postcard::to_stdvec(&known)?);
        }
        Ok(texts
            .iter()
            .map(|text| known.get(&hash(text)).map_or(0.0, |it| cosine(it, &self.question)))
            .collect())
    }
}

/// What is missing for a search by meaning.
pub fn hint() -> &'static str {
    match model::is_present() {
        true => "Ranked by keywords. `codegraph index --embed` adds ranking by meaning.",
        false => {
            "Ranked by keywords. `codegraph model fetch` and `codegraph index --embed` add ranking \
             by meaning."
        }
    }
}

/// Gives every symbol its vector, and tells how many were new. An interrupted run keeps most of its
/// work.
pub fn embed(
    workspace: &Workspace,
    graph: Graph<'_>,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<usize> {
    const SAVED_EVERY: usize = 1000;
    ensure!(model::is_present(), "there is no model yet; `codegraph model fetch` downloads it");
    let encoder = Encoder::load(&model::folder())?;
    let folder = vectors::folder(workspace);
    let unsaved = || format!("cannot save vectors in {}", folder.display());
    state::create_private_dir(&folder).with_context(unsaved)?;
    let mut store = vectors::Store::open(workspace, graph);
    let total = store.symbols_behind();
    let mut done = 0;
    loop {
        let behind = store.files_behind();
        let step = store
            .catch_up(&encoder, SAVED_EVERY, &|more| progress((done + more).min(total), total))?;
        step.saved.with_context(unsaved)?;
        done += step.embedded;
        // What is left has changed since it was indexed.
        if store.files_behind() == behind {
            return Ok(done);
        }
    }
}
