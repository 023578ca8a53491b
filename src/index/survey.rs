//! What is on disk now, and whether a snapshot still describes it.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher, Hash, Hasher};
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use rustc_hash::FxBuildHasher;

use crate::base::model::{ContentHash, Stamp, content_hash, nanoseconds};
use crate::base::paths::file_name;
use crate::lang::{LANGUAGES, Language, suffix};
use crate::snapshot::Graph;
use crate::workspace::{Workspace, sweep};

/// Up to this many files that are too young to trust their stamps are hashed on every query. More
/// are worth a rewrite.
const MOST_RACY: usize = 16;

/// Every list is sorted by path.
pub struct Survey {
    pub swept_at: u64,
    pub deny_fingerprint: u64,
    pub sources: Vec<(String, Stamp)>,
    /// Manifests and READMEs, and files that might be manifests.
    pub supporting: Vec<(String, Stamp)>,
    pub skipped: Vec<(String, String)>,
    pub unindexed: BTreeMap<String, u32>,
}

/// Whether a change to the file at this path may change the index.
pub fn is_wanted(path: &str) -> bool {
    let name = file_name(path);
    Language::of(path).is_some()
        || is_readme(name)
        || crate::frameworks::is_manifest(path)
        || LANGUAGES.iter().any(|language| (language.family.is_manifest)(name))
}

pub fn is_readme(path: &str) -> bool {
    ["readme.md", "readme.rst", "readme"]
        .iter()
        .any(|name| file_name(path).eq_ignore_ascii_case(name))
}

impl Survey {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        let swept_at = nanoseconds(SystemTime::now());
        let deny = workspace.deny_rules();
        let listing = sweep(workspace, &deny, is_wanted)?;
        let (sources, supporting): (Vec<_>, Vec<_>) =
            listing.files.into_iter().partition(|(path, _)| Language::of(path).is_some());
        let mut unindexed: BTreeMap<String, u32> = listing.unindexed.into_iter().collect();
        for (_, extension) in
            supporting.iter().filter_map(|(path, _)| file_name(path).rsplit_once('.'))
        {
            *unindexed.entry(extension.to_ascii_lowercase()).or_default() += 1;
        }
        let mut skipped = listing.skipped;
        // A file without an extension that cannot be read, such as a large binary, is no source.
        let is_source = |path: &str| Language::of(path).is_some() && !suffix(path).is_empty();
        skipped.retain(|(path, _)| path.ends_with('/') || is_source(path));
        Ok(Self {
            swept_at,
            deny_fingerprint: deny.fingerprint(),
            sources,
            supporting,
            skipped,
            unindexed,
        })
    }

    /// Of all that no row of a snapshot records.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = FxBuildHasher.build_hasher();
        for (path, _) in &self.supporting {
            path.hash(&mut hasher);
        }
        (self.sources.len(), &self.skipped, &self.unindexed).hash(&mut hasher);
        hasher.finish()
    }

    pub fn matches(&self, graph: Graph<'_>, root: &Path) -> bool {
        if (graph.deny_fingerprint(), graph.sweep_fingerprint())
            != (self.deny_fingerprint, self.fingerprint())
        {
            return false;
        }
        let mut racy: Vec<(&str, ContentHash)> = Vec::new();
        let mut is_unchanged = |path, hash, then: Stamp, now: Option<Stamp>| {
            racy.extend(then.is_racy_at(graph.swept_at()).then_some((path, hash)));
            now == Some(then)
        };
        // Both lists are sorted, and the snapshot's lacks only the files that were skipped.
        let mut sources = self.sources.iter();
        let mut stamp_of =
            |path: &str| sources.find(|source| source.0 == path).map(|source| source.1);
        graph
            .files()
            .all(|file| is_unchanged(file.path(), file.hash(), file.stamp(), stamp_of(file.path())))
            && graph.inputs().all(|input| {
                if input.was_read() {
                    is_unchanged(input.path, input.hash, input.stamp, self.stamp(input.path))
                } else {
                    self.stamp(input.path) == Some(input.stamp)
                        && fs::read(root.join(input.path)).is_err()
                }
            })
            && racy.len() <= MOST_RACY
            && racy.iter().all(|(path, hash)| {
                fs::read(root.join(path)).is_ok_and(|bytes| content_hash(&bytes) == *hash)
            })
    }

    pub fn stamp(&self, path: &str) -> Option<Stamp> {
        let list = if Language::of(path).is_some() { &self.sources } else { &self.supporting };
        list.binary_search_by(|entry| entry.0.as_str().cmp(path)).ok().map(|at| list[at].1)
    }
}
