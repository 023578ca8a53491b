//! Decides which files must be linked again, from what each consulted and sought the last time.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::parse::Source;
use crate::base::paths::{file_name, folders_above};
use crate::lang::layout::probes_affected_by;
use crate::link::Change;
use crate::snapshot::{File, FileId, Graph};

/// All that has happened since the old snapshot, in the terms in which its files noted what they
/// depend on.
#[derive(Default)]
struct Upheaval<'a> {
    /// Every file that consulted one of these is affected.
    whole: Vec<FileId>,
    /// A file that consulted one of these is affected if it sought one of `keys`.
    partly: Vec<FileId>,
    keys: Vec<u32>,
    /// Every file that sought one of these is affected.
    far_keys: Vec<u32>,
    /// The paths of the files that came or went.
    moved: Vec<&'a str>,
}

/// `changes` holds one for each source whose content is new.
pub fn files_to_link(
    old: Graph<'_>,
    sources: &[Source<'_>],
    changes: &[Option<Change>],
    changed_manifests: &[&str],
) -> Vec<bool> {
    let Upheaval { whole, partly, keys, far_keys, .. } = Upheaval::of(old, sources, changes);
    let as_stored = |files: &[FileId]| {
        [Some(old.top()), old.below()].map(|layer| {
            let ids = layer.iter().flat_map(|it| files.iter().map(|&id| it.stored_file_id(id)));
            sorted(ids.collect())
        })
    };
    let (whole, partly) = (as_stored(&whole), as_stored(&partly));
    let is_affected = |file: File<'_>| {
        let layer = file.layer();
        let (whole, partly) = [&whole, &partly].map(|it| &it[usize::from(layer.is_covered)]).into();
        whole.binary_search(&layer.stored_file_id(file.id())).is_ok()
            || file.consulted_any(whole)
            || file.sought_any(&far_keys)
            || file.sought_any(&keys) && file.consulted_any(partly)
    };
    let is_configured_anew = |source: &Source<'_>| {
        let concerns_it =
            |manifest: &&str| (source.language.family.is_manifest)(file_name(manifest));
        changed_manifests.iter().any(concerns_it)
    };
    let is_due = |source: &Source<'_>| {
        source.unchanged().is_none_or(is_affected) || is_configured_anew(source)
    };
    sources.par_iter().with_min_len(512).map(is_due).collect()
}

impl<'a> Upheaval<'a> {
    fn of(old: Graph<'a>, sources: &[Source<'a>], changes: &[Option<Change>]) -> Self {
        let mut all = Self::default();
        let mut is_gone = vec![true; old.file_count()];
        for (source, change) in sources.iter().zip(changes) {
            source.before.inspect(|before| is_gone[before.id().index()] = false);
            if let Some(change) = change {
                all.add(source, change);
            }
        }
        let gone = is_gone.iter().zip(0..).filter(|it| *it.0);
        for file in gone.filter_map(|(_, id)| old.file(FileId(id))) {
            all.whole.push(file.id());
            all.far_keys.extend(file.declared_keys());
            all.moved.push(file.path());
        }

        // A file whose imports may now lead elsewhere looks different to every file that follows
        // them.
        if !all.moved.is_empty() {
            let lasting = lasting_folders(sources);
            let affected = |&path| probes_affected_by(path, |folder| lasting.contains(folder));
            let probes = sorted(all.moved.iter().flat_map(affected).collect());
            all.whole.extend(old.files().filter(|file| file.sought_any(&probes)).map(File::id));
        }
        Self { keys: sorted(all.keys), far_keys: sorted(all.far_keys), ..all }
    }

    fn add(&mut self, source: &Source<'a>, change: &Change) {
        let now = source.declared_keys();
        let Some(before) = source.before else {
            self.far_keys.extend(now);
            return self.moved.push(source.path);
        };
        let (then, now): (FxHashSet<u32>, FxHashSet<u32>) =
            (before.declared_keys().collect(), now.into_iter().collect());
        self.far_keys.extend(then.symmetric_difference(&now).chain(&change.far_keys));
        self.keys.extend(&change.keys);
        match change.is_whole {
            true => self.whole.push(before.id()),
            false if change.keys.is_empty() => {}
            false => self.partly.push(before.id()),
        }
    }
}

/// Those that hold a source file both before and after.
fn lasting_folders<'a>(sources: &[Source<'a>]) -> FxHashSet<&'a str> {
    let mut folders = FxHashSet::default();
    for source in sources.iter().filter(|source| source.before.is_some()) {
        // The folders above a known one are known too.
        folders_above(source.path).find(|folder| !folders.insert(*folder));
    }
    folders
}

fn sorted(mut ids: Vec<u32>) -> Vec<u32> {
    ids.sort_unstable();
    ids.dedup();
    ids
}
