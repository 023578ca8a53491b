//! Stands in for `meaning` in a build without the `embeddings` feature.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::snapshot::Graph;
use crate::workspace::Workspace;

const LEAN: &str = "this codegraph was built without the `embeddings` feature; install it with \
                    the default features";

pub enum Meaning {}

impl Meaning {
    pub fn of(_: &Workspace, _question: &str) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn cosine_of_symbols(
        &self,
        _: &Workspace,
        _: Graph<'_>,
    ) -> Result<(Vec<f32>, Option<String>)> {
        match *self {}
    }

    pub fn cosine_of_texts(&self, _: &Workspace, _: &[String]) -> Result<Vec<f32>> {
        match *self {}
    }
}

pub fn hint() -> &'static str {
    "Ranked by keywords: this build has no search by meaning."
}

pub fn fetch(_from: Option<&Path>, _progress: &dyn Fn(usize, usize)) -> Result<PathBuf> {
    bail!(LEAN)
}

pub fn embed(
    _: &Workspace,
    _: Graph<'_>,
    _progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<usize> {
    bail!(LEAN)
}
