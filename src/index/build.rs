//! Makes a new snapshot from a survey, reusing all that it can of the old one.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::prelude::*;

use super::Options;
use super::fact_cache::{FactCache, FactKey};
use super::inputs::Inputs;
use super::parse::{Reading, SourceReader};
use super::relink::{Candidate, files_to_link};
use super::survey::Survey;
use super::writer::{Contents, FileContents, Fresh, SnapshotDraft};
use crate::base::model::{ContentHash, Stamp};
use crate::frameworks::Signs;
use crate::lang::{Facts, OTHER_LANGUAGE};
use crate::link::Program;
use crate::snapshot::{Checked, File, Graph, Input};
use crate::workspace::{Workspace, git};

pub enum Failure {
    /// A file that the survey vouched for changed before its facts were needed.
    FilesChanged,
    /// With the integrity check that failed.
    Unsound(String),
}

struct Source<'a> {
    path: &'a str,
    stamp: Stamp,
    hash: ContentHash,
    unchanged: Option<File<'a>>,
    /// Those of a changed file, until the linker takes them.
    facts: Mutex<Option<Box<Facts>>>,
}

/// The snapshot, and how many files had to be parsed for it.
pub fn build(
    workspace: &Workspace,
    survey: &Survey,
    old: Option<Graph<'_>>,
    may_write: bool,
    options: Options<'_>,
) -> Result<(Checked, usize), Failure> {
    let cache = open_cache(workspace, old, may_write, options.force);
    let reader = SourceReader::new(&workspace.root, old, &cache);
    let (sources, rejected) = read_sources(&reader, survey, options);
    let draft = link(workspace, survey, old, &reader, &sources, &rejected);
    let parsed = reader.parsed();
    let in_use =
        sources.iter().map(|source| FactKey::of(source.path, source.hash)).collect::<Vec<_>>();
    drop(sources);
    // Facts that are not saved are only parsed again.
    let (_, snapshot) = rayon::join(
        || cache.finish(in_use.into_iter()),
        || {
            let (draft, signs) = draft?;
            draft.finish_with_frameworks(signs, old, &workspace.root).map_err(Failure::Unsound)
        },
    );
    Ok((snapshot?, parsed))
}

fn open_cache(
    workspace: &Workspace,
    old: Option<Graph<'_>>,
    may_write: bool,
    force: bool,
) -> FactCache {
    const MOST_SIBLINGS: usize = 4;
    let mut folders = vec![workspace.cache_dir()];
    if old.is_none() {
        let siblings = git::sibling_worktrees(&workspace.root)
            .into_iter()
            .map(|root| workspace.cache_dir_of(&root));
        folders.extend(siblings.filter(|folder| folder.is_dir()).take(MOST_SIBLINGS));
    }
    let mut cache = FactCache::open(if force { &[] } else { &folders });
    if may_write {
        let in_use = old.map(|old| {
            old.files().map(|file| FactKey::of(file.path(), file.hash())).collect::<Vec<_>>()
        });
        cache.write_to(&folders[0], in_use.as_deref());
    }
    cache
}

/// A source file that gave no facts, and why.
struct Rejected<'a> {
    path: &'a str,
    stamp: Stamp,
    hash: ContentHash,
    reason: String,
}

fn read_sources<'a>(
    reader: &SourceReader<'a>,
    survey: &'a Survey,
    options: Options<'_>,
) -> (Vec<Source<'a>>, Vec<Rejected<'a>>) {
    let done = AtomicUsize::new(0);
    let read = |(path, stamp): &'a (String, Stamp)| {
        let source = |hash, unchanged, facts| {
            rayon::iter::Either::Left(Source {
                path,
                stamp: *stamp,
                hash,
                unchanged,
                facts: Mutex::new(facts),
            })
        };
        let reading = reader.read(path, *stamp);
        if let Some(progress) = options.progress {
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, survey.sources.len());
        }
        match reading {
            Reading::Unchanged(file) => source(file.hash(), Some(file), None),
            Reading::Changed(hash, facts) => source(hash, None, Some(facts)),
            Reading::Skipped(hash, reason) => {
                rayon::iter::Either::Right(Rejected { path, stamp: *stamp, hash, reason })
            }
        }
    };
    // Files differ a thousandfold in cost, so the work is shared out in small pieces.
    survey.sources.par_iter().with_max_len(8).partition_map(read)
}

fn link(
    workspace: &Workspace,
    survey: &Survey,
    old: Option<Graph<'_>>,
    reader: &SourceReader<'_>,
    sources: &[Source<'_>],
    rejected: &[Rejected<'_>],
) -> Result<(SnapshotDraft, Signs), Failure> {
    let files_changed = AtomicBool::new(false);
    let load = |file: u32| {
        let source = &sources[file as usize];
        let fresh = source.facts.lock().ok().and_then(|mut facts| facts.take());
        fresh
            .map(|facts| *facts)
            .or_else(|| reader.recall(source.path, source.hash))
            .unwrap_or_else(|| {
                files_changed.store(true, Ordering::Relaxed);
                Facts::empty()
            })
    };
    let paths: Vec<&str> = sources.iter().map(|source| source.path).collect();
    let inputs = Inputs::new(&workspace.root, survey);
    let mut program = Program::new(&paths, &inputs, &load);
    let signs = Signs::of(&inputs, paths.iter().copied());
    let to_link =
        prepare(&mut program, sources, old.map(|old| (old, inputs.changed_manifests(old))));
    let contents_of = |(file, is_due): (usize, &bool)| {
        is_due.then(|| {
            let file = file as u32;
            Fresh {
                linked: program.link(file),
                facts: program.facts(file),
                declared_keys: program.declared_keys(file),
            }
        })
    };
    let fresh: Vec<Option<Fresh<'_>>> =
        to_link.par_iter().enumerate().with_max_len(8).map(contents_of).collect();
    if files_changed.load(Ordering::Relaxed) {
        return Err(Failure::FilesChanged);
    }
    let files = sources.iter().zip(fresh).map(|(source, fresh)| FileContents {
        path: source.path,
        stamp: source.stamp,
        hash: source.hash,
        unchanged: source.unchanged,
        fresh,
    });
    let folders = inputs.folder_docs(old);
    let mut skipped = inputs.broken();
    let mut inputs = inputs.into_read();
    inputs.extend(rejected.iter().map(|Rejected { path, stamp, hash, reason }| Input {
        path,
        stamp: *stamp,
        hash: *hash,
        reason,
    }));
    inputs.sort_by_key(|input| input.path);
    skipped.extend(survey.skipped.iter().map(|(path, reason)| (&**path, &**reason)));
    let faults = rejected.iter().filter(|file| file.reason != OTHER_LANGUAGE);
    skipped.extend(faults.map(|file| (file.path, &*file.reason)));
    skipped.sort_unstable();
    let draft = SnapshotDraft::new(Contents {
        root: &workspace.root.to_string_lossy(),
        swept_at: survey.swept_at,
        deny_fingerprint: survey.deny_fingerprint,
        sweep_fingerprint: survey.fingerprint(),
        old,
        files: files.collect(),
        packages: &program.packages(),
        folders: folders.iter().map(|(folder, doc)| (*folder, &**doc)).collect(),
        inputs,
        skipped,
        unindexed: survey
            .unindexed
            .iter()
            .map(|(extension, count)| (&**extension, *count))
            .collect(),
    });
    program.release();
    Ok((draft, signs))
}

/// Tells the program which file declares which repository-wide name, and says which files to link.
fn prepare(
    program: &mut Program<'_>,
    sources: &[Source<'_>],
    old: Option<(Graph<'_>, Vec<&str>)>,
) -> Vec<bool> {
    let keys_of = |(file, source): (usize, &Source<'_>)| match source.unchanged {
        Some(unchanged) => unchanged.declared_keys().collect(),
        None => program.declared_keys(file as u32),
    };
    let keys: Vec<Vec<u32>> =
        sources.par_iter().enumerate().with_max_len(32).map(keys_of).collect();
    for (keys, file) in keys.iter().zip(0..) {
        program.register(file, keys.iter().copied());
    }
    let Some((old, changed_manifests)) = old else { return vec![true; sources.len()] };
    let candidates = sources.iter().zip(&keys).map(|(source, keys)| Candidate {
        path: source.path,
        unchanged: source.unchanged,
        declared_keys: keys,
    });
    files_to_link(old, &candidates.collect::<Vec<_>>(), &changed_manifests)
}
