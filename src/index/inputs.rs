//! Reads manifests and READMEs, and remembers which, since a change to one of those calls for a
//! refresh.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::survey::{Survey, is_readme, is_supporting};
use crate::base::model::content_hash;
use crate::base::paths::{file_name, parent};
use crate::base::text;
use crate::lang::Language;
use crate::lang::layout::Manifests;
use crate::lang::prose::readme_sentence;
use crate::snapshot::{Graph, Input};

pub struct Inputs<'a> {
    root: &'a Path,
    survey: &'a Survey<'a>,
    paths: Vec<&'a str>,
    read: RefCell<BTreeMap<&'a str, Input<'a>>>,
    broken: RefCell<BTreeSet<&'a str>>,
}

impl Manifests for Inputs<'_> {
    fn paths(&self) -> &[&str] {
        &self.paths
    }

    /// Only swept files can be read, so an ignored or denied one has no say in the index.
    fn read(&self, path: &str) -> Option<String> {
        let path = self.paths[self.paths.binary_search(&path).ok()?];
        let stamp = &self.survey.stamp(path)?;
        let bytes = fs::read(self.root.join(path)).unwrap_or_default();
        self.read
            .borrow_mut()
            .insert(path, Input { path, stamp: *stamp, hash: content_hash(&bytes), reason: "" });
        Some(text::decode(&bytes)?.into_owned())
    }

    fn reject(&self, path: &str) {
        self.broken.borrow_mut().extend(self.paths.binary_search(&path).map(|at| self.paths[at]));
    }
}

impl<'a> Inputs<'a> {
    pub fn new(root: &'a Path, survey: &'a Survey<'a>) -> Self {
        // A bundler's config is both a source file and a manifest, and so is a manifest that was
        // told a language.
        let is_manifest = |path: &str| match Language::of(path) {
            Some(language) => (language.family.is_manifest)(file_name(path)),
            None => is_supporting(path),
        };
        let configs = survey.sources.iter().filter(|(path, _)| is_manifest(path));
        let mut paths: Vec<&str> =
            survey.supporting.iter().chain(configs).map(|(path, _)| path.as_str()).collect();
        paths.sort_unstable();
        Self { root, survey, paths, read: RefCell::default(), broken: RefCell::default() }
    }

    /// The manifests read so far that differ from those that `old` was built with, or that only one
    /// of the two had.
    pub fn changed_manifests(&self, old: Graph<'a>) -> Vec<&'a str> {
        let before: FxHashMap<&str, _> =
            old.inputs().filter(|it| it.reason.is_empty()).map(|it| (it.path, it.hash)).collect();
        let now = self.read.borrow();
        let changed = now
            .values()
            .filter(|input| before.get(input.path) != Some(&input.hash))
            .map(|input| input.path);
        let dropped = before.keys().copied().filter(|path| !now.contains_key(path));
        changed.chain(dropped).filter(|path| !is_readme(path)).collect()
    }

    /// The first sentence of each folder's README.
    pub fn folder_docs(&self, old: Option<Graph<'a>>) -> BTreeMap<&'a str, String> {
        let trusted = old
            .iter()
            .flat_map(|old| old.inputs().filter(|input| !input.stamp.is_racy_at(old.swept_at())));
        let before: FxHashMap<&str, Input<'a>> = trusted.map(|input| (input.path, input)).collect();
        let mut docs = BTreeMap::new();
        for (path, stamp) in self.survey.supporting.iter().filter(|(path, _)| is_readme(path)) {
            docs.entry(parent(path)).or_insert_with(|| {
                match before.get(path.as_str()).filter(|input| input.stamp == *stamp) {
                    Some(&input) => {
                        self.read.borrow_mut().insert(path, input);
                        old.and_then(|old| old.folder_doc(parent(path)))
                            .unwrap_or_default()
                            .to_owned()
                    }
                    None => readme_sentence(&self.read(path).unwrap_or_default()),
                }
            });
        }
        docs.retain(|_, doc| !doc.is_empty());
        docs
    }

    /// The manifests with a syntax error, each with the reason to show.
    pub fn broken(&self) -> Vec<(&'a str, &'a str)> {
        let reason = "has a syntax error, so the imports that rely on it are not followed";
        self.broken.borrow().iter().map(|&path| (path, reason)).collect()
    }

    pub fn into_read(self) -> Vec<Input<'a>> {
        self.read.into_inner().into_values().collect()
    }
}
