//! What is on disk now, and whether a snapshot still describes it.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher, Hash, Hasher};
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use rustc_hash::FxBuildHasher;

use super::assignments::{ATTRIBUTES_FILE, Assignments};
use crate::base::model::{ContentHash, Stamp, content_hash, nanoseconds};
use crate::base::paths::file_name;
use crate::lang::{LANGUAGES, may_be_command};
use crate::snapshot::Graph;
use crate::workspace::{DenyRules, Listing, Workspace, sweep};

/// Up to this many files that are too young to trust their stamps are hashed on every query. More
/// are worth a rewrite.
const MOST_RACY: usize = 16;

/// Every list is sorted by path.
pub struct Survey<'w> {
    pub swept_at: u64,
    pub deny_fingerprint: u64,
    pub assignments: Assignments<'w>,
    /// With the files whose first line may yet show that they are in no known language.
    pub sources: Vec<(String, Stamp)>,
    /// Manifests and READMEs, and files that might be manifests.
    pub supporting: Vec<(String, Stamp)>,
    pub skipped: Vec<(String, String)>,
    pub unindexed: BTreeMap<String, u32>,
}

/// Whether a file is read for what it says of the source files.
pub fn is_supporting(path: &str) -> bool {
    let name = file_name(path);
    is_readme(name)
        || crate::frameworks::is_manifest(path)
        || LANGUAGES.iter().any(|language| (language.family.is_manifest)(name))
}

/// Attribute files say which files to list, and the list says which attribute files there are. So
/// only one below the root that names a language costs a second sweep.
fn list<'w>(workspace: &'w Workspace, deny: &DenyRules) -> Result<(Listing, Assignments<'w>)> {
    let is_attributes = |path: &str| file_name(path) == ATTRIBUTES_FILE;
    let sweep_by = |assignments: &Assignments<'_>| {
        sweep(workspace, deny, |path| {
            assignments.language_of(path).is_some()
                || is_supporting(path)
                || may_be_command(path)
                || is_attributes(path)
        })
    };
    let expected = Assignments::read(workspace, [ATTRIBUTES_FILE].into_iter());
    let mut listing = sweep_by(&expected)?;
    let paths = listing.files.iter().map(|(path, _)| path.as_str());
    let assignments = Assignments::read(workspace, paths.filter(|path| is_attributes(path)));
    if assignments.fingerprint() != expected.fingerprint() {
        listing = sweep_by(&assignments)?;
    }
    listing.files.retain(|(path, _)| !is_attributes(path));
    Ok((listing, assignments))
}

pub fn is_readme(path: &str) -> bool {
    ["readme.md", "readme.rst", "readme"]
        .iter()
        .any(|name| file_name(path).eq_ignore_ascii_case(name))
}

impl<'w> Survey<'w> {
    pub fn of(workspace: &'w Workspace) -> Result<Self> {
        let swept_at = nanoseconds(SystemTime::now());
        let deny = workspace.deny_rules();
        let (listing, assignments) = list(workspace, &deny)?;
        let is_source = |path: &str| assignments.language_of(path).is_some();
        let (sources, supporting): (Vec<_>, Vec<_>) = listing
            .files
            .into_iter()
            .partition(|(path, _)| is_source(path) || !is_supporting(path));
        let mut unindexed: BTreeMap<String, u32> = listing.unindexed.into_iter().collect();
        for (_, extension) in
            supporting.iter().filter_map(|(path, _)| file_name(path).rsplit_once('.'))
        {
            *unindexed.entry(extension.to_ascii_lowercase()).or_default() += 1;
        }
        let mut skipped = listing.skipped;
        // A file without an extension that cannot be read, such as a large binary, is no source.
        skipped.retain(|(path, _)| path.ends_with('/') || is_source(path));
        Ok(Self {
            swept_at,
            deny_fingerprint: deny.fingerprint(),
            assignments,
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
        self.assignments.fingerprint().hash(&mut hasher);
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
        [&self.supporting, &self.sources].into_iter().find_map(|list| {
            list.binary_search_by(|entry| entry.0.as_str().cmp(path)).ok().map(|at| list[at].1)
        })
    }
}
