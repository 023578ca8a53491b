//! The vectors of a root's symbols. Each is known by the hash of its passage, so only changed
//! symbols need the model.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rkyv::{Archive, Serialize};
use rustc_hash::FxHashMap;

use super::encoder::{Encoder, Vector, WIDTH, cosine};
use super::passage::{is_embedded, passages};
use crate::base::state;
use crate::search::segments::{Content, SegmentStore};
use crate::search::terms::Vocabulary;
use crate::snapshot::{File, Graph};
use crate::workspace::Workspace;

#[derive(Archive, Serialize, Default)]
struct Vectors {
    rows: Vec<Row>,
    /// [`WIDTH`] for each row.
    components: Vec<i8>,
}

impl Content for Vectors {}

#[derive(Archive, Serialize)]
struct Row {
    passage: u64,
    /// Its file's place in the segment, and its own in the file.
    file: u32,
    symbol: u32,
}

pub struct Store<'a> {
    root: &'a Path,
    graph: Graph<'a>,
    store: SegmentStore<'a, Vectors>,
    /// By passage, read when first needed. It keeps what the store drops, which a later step may
    /// want again.
    known: Option<FxHashMap<u64, Vector>>,
}

pub struct Step {
    pub embedded: usize,
    pub saved: std::io::Result<()>,
}

pub fn folder(workspace: &Workspace) -> PathBuf {
    workspace.cache_dir().join("vectors")
}

impl<'a> Store<'a> {
    pub fn open(workspace: &'a Workspace, graph: Graph<'a>) -> Self {
        Self {
            root: &workspace.root,
            graph,
            store: SegmentStore::open(folder(workspace), graph),
            known: None,
        }
    }

    pub fn files_behind(&self) -> usize {
        self.store.missing().len()
    }

    pub fn symbols_behind(&self) -> usize {
        self.store
            .missing()
            .iter()
            .flat_map(|file| file.symbols())
            .filter(|&symbol| is_embedded(symbol))
            .count()
    }

    /// Shelves missing files until about `most` passages were embedded. `progress` is told how many
    /// are.
    pub fn catch_up(
        &mut self,
        encoder: &Encoder,
        most: usize,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Step> {
        if self.store.missing().is_empty() {
            return Ok(Step { embedded: 0, saved: Ok(()) });
        }
        let known = self.known.get_or_insert_with(|| {
            let rows = self
                .store
                .segments()
                .flat_map(|(it, _)| it.rows.iter().zip(it.components.chunks_exact(WIDTH)));
            rows.map(|(row, vector)| (row.passage.into(), vector.to_vec())).collect()
        });
        let root = self.root;
        let mut vocabulary = Vocabulary::default();
        let mut read = |file: File<'_>| match file.symbols().any(is_embedded) {
            true => Some(passages(file, &file.read(root)?, &mut vocabulary)),
            false => Some(Vec::new()),
        };
        let hash = |passage: &str| state::stable_hash(passage.as_bytes());

        let mut files = Vec::new();
        let mut new = FxHashMap::default();
        for (file, passages) in
            self.store.missing().iter().filter_map(|&file| Some((file, read(file)?)))
        {
            let unknown = passages.into_iter().map(|(_, passage)| (hash(&passage), passage));
            let unknown: Vec<(u64, String)> =
                unknown.filter(|(hash, _)| !known.contains_key(hash)).collect();
            if unknown.is_empty() || new.len() < most {
                files.push(file);
                new.extend(unknown);
            }
        }
        let texts: Vec<&str> = new.values().map(String::as_str).collect();
        known.extend(new.keys().copied().zip(encoder.encode(&texts, progress)?));

        let saved = self.store.add(files, |files| {
            let mut vectors = Vectors::default();
            let mut covered = Vec::new();
            for (file, passages) in files.iter().filter_map(|&file| Some((file, read(file)?))) {
                for (symbol, passage) in
                    passages.into_iter().map(|(symbol, passage)| (symbol, hash(&passage)))
                {
                    if let Some(vector) = known.get(&passage) {
                        vectors.rows.push(Row { passage, file: covered.len() as u32, symbol });
                        vectors.components.extend(vector);
                    }
                }
                covered.push(file);
            }
            (vectors, covered)
        });
        Ok(Step { embedded: new.len(), saved })
    }

    /// Gives the cosines by symbol id, and zero for a symbol that has no vector.
    pub fn cosines(&self, question: &[i8]) -> Vec<f32> {
        let mut all = vec![0.0; self.graph.symbol_count()];
        for (vectors, files) in self.store.segments() {
            for (row, vector) in vectors.rows.iter().zip(vectors.components.chunks_exact(WIDTH)) {
                let first = files
                    .get(row.file.to_native() as usize)
                    .and_then(|&file| file?.symbols().next());
                if let Some(slot) = first
                    .and_then(|it| all.get_mut(it.id().index() + row.symbol.to_native() as usize))
                {
                    *slot = cosine(vector, question);
                }
            }
        }
        all
    }
}
