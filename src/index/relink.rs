//! Decides which files must be linked again, from what each consulted the last time.

use rustc_hash::FxHashSet;

use crate::base::paths::file_name;
use crate::lang::Language;
use crate::lang::layout::probes_affected_by;
use crate::snapshot::{File, Graph};

/// A file of the new snapshot.
pub struct Candidate<'a> {
    pub path: &'a str,
    /// Itself in the old snapshot, if its content is the same.
    pub unchanged: Option<File<'a>>,
    /// The repository-wide names that a changed file declares now.
    pub declared_keys: &'a [u32],
}

pub fn files_to_link(
    old: Graph<'_>,
    files: &[Candidate<'_>],
    changed_manifests: &[&str],
) -> Vec<bool> {
    let mut is_altered = vec![true; old.file_count()];
    let mut is_gone = vec![true; old.file_count()];
    // Names that gained or lost a declarer, and file names that came or went.
    let mut names = FxHashSet::default();
    let mut probes = FxHashSet::default();
    for file in files {
        match file.unchanged.or_else(|| old.file_at(file.path)) {
            Some(before) => {
                is_gone[before.id().index()] = false;
                is_altered[before.id().index()] = file.unchanged.is_none();
                if file.unchanged.is_none() {
                    let (then, now): (FxHashSet<u32>, FxHashSet<u32>) = (
                        before.declared_keys().collect(),
                        file.declared_keys.iter().copied().collect(),
                    );
                    names.extend(then.symmetric_difference(&now).copied());
                }
            }
            None => {
                names.extend(file.declared_keys);
                probes.extend(probes_affected_by(file.path));
            }
        }
    }
    for gone in old.files().filter(|file| is_gone[file.id().index()]) {
        names.extend(gone.declared_keys());
        probes.extend(probes_affected_by(gone.path()));
    }
    let seeks = |file: File<'_>, keys: &FxHashSet<u32>| {
        !keys.is_empty() && file.sought_keys().any(|key| keys.contains(&key))
    };
    // A file whose imports may now lead elsewhere looks different to every file that follows them.
    for file in old.files().filter(|&file| seeks(file, &probes)) {
        is_altered[file.id().index()] = true;
    }
    let is_configured_anew = |path: &str| {
        let concerns_it = |manifest: &&str| {
            Language::of(path).is_some_and(|it| (it.family.is_manifest)(file_name(manifest)))
        };
        changed_manifests.iter().any(concerns_it)
    };
    let is_affected = |file: File<'_>| {
        let mut consulted = file.consulted().chain([file.id()]);
        consulted.any(|id| is_altered.get(id.index()).is_none_or(|&altered| altered))
            || seeks(file, &names)
    };
    files
        .iter()
        .map(|file| file.unchanged.is_none_or(is_affected) || is_configured_anew(file.path))
        .collect()
}
