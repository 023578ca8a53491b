//! Makes a new layer from a survey, reusing all that it can of the old snapshot.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::fact_cache::FactCache;
use super::inputs::Inputs;
use super::parse::{Rejected, Source, SourceReader};
use super::relink::files_to_link;
use super::survey::Survey;
use super::writer::{self, Fresh, Part, Plan, Planned, Surroundings};
use super::{EXTRACTOR_VERSION, Options};
use crate::frameworks::Signs;
use crate::lang::{Facts, OTHER_LANGUAGE};
use crate::link::{Change, Program};
use crate::snapshot::{Checked, Graph, Input, Snapshot};
use crate::workspace::{Workspace, git};

/// So much source is linked on each thread before the facts that are no longer in demand are freed.
const BATCH_BYTES_PER_THREAD: u64 = 4 << 20;

pub enum Failure {
    /// A file that the survey vouched for changed before its facts were needed.
    FilesChanged,
    /// With the integrity check that failed.
    Unsound(String),
    /// The base has to be copied, and fails its checksum.
    DamagedBase,
    /// A file is in another language than before, so nothing that others knew of it holds.
    LanguageChanged,
}

pub struct Built<'a> {
    pub checked: Checked<'a>,
    /// A file of about its size, to be written over.
    pub draft: Option<NamedTempFile>,
    /// How many files were parsed, and how many were linked.
    pub parsed: usize,
    pub linked: usize,
}

pub fn build<'a>(
    workspace: &Workspace,
    survey: &Survey<'_>,
    snapshot: Option<&'a Snapshot>,
    may_write: bool,
    options: Options<'_>,
) -> Result<Built<'a>, Failure> {
    let (root, old) = (&workspace.root, snapshot.and_then(|old| old.graph().ok()));
    let mut reader = SourceReader::new(root, old, open_cache(workspace, old, may_write, options));
    let (mut sources, rejected) = reader.read_all(survey, options);
    if sources.iter().any(Source::has_new_language) {
        return Err(Failure::LanguageChanged);
    }
    reader.cache.compact(sources.iter_mut().map(|source| &mut source.place).collect());

    let files_changed = AtomicBool::new(false);
    let load = |file: u32| {
        reader.facts(&sources[file as usize]).unwrap_or_else(|| {
            files_changed.store(true, Ordering::Relaxed);
            Facts::empty()
        })
    };
    let paths: Vec<&str> = sources.iter().map(|source| source.path).collect();
    let inputs = Inputs::new(root, survey);
    let families = sources.iter().map(|source| source.language.family);
    let mut program = Program::new(&paths, families, &inputs, &load);
    let mut signs = Signs::of(&inputs, paths.iter().copied());
    let files = plan_files(&mut program, &reader, &sources, old, &inputs);
    let linked = files.iter().filter(|file| file.fresh_symbols.is_some()).count();
    let plan = Plan::new(files, old);
    let require_intact = || match snapshot.is_none_or(Snapshot::is_intact) {
        true => Ok(()),
        false => Err(Failure::DamagedBase),
    };
    plan.covers.map_or_else(require_intact, |_| Ok(()))?;
    let parts = link(&mut program, &plan, &sources);
    if files_changed.load(Ordering::Relaxed) {
        return Err(Failure::FilesChanged);
    }
    let root_text = root.to_string_lossy();
    let surroundings = Surroundings {
        root: &root_text,
        facts_length: reader.cache.length(),
        packages: program.packages(),
        ..surroundings(survey, inputs, &rejected, old)
    };
    drop(program);
    return_freed_memory(&plan);

    let assemble = |plan: &Plan<'_>, parts| {
        let columns = writer::assemble(plan, parts, &surroundings).map_err(Failure::Unsound)?;
        let covers = plan.covers.and(snapshot);
        Ok(Checked { columns, covers, extractor_version: EXTRACTOR_VERSION })
    };
    let mut checked = assemble(&plan, parts)?;
    return_freed_memory(&plan);
    if plan.covers.is_some() {
        let layered = checked.in_memory().map_err(|error| Failure::Unsound(error.to_string()))?;
        let graph = layered.graph().map_err(|error| Failure::Unsound(error.to_string()))?;
        let columns = &mut checked.columns;
        if writer::complete_overlay(columns, &plan, graph, &mut signs, &surroundings, root)
            .is_none()
        {
            require_intact()?;
            let merged = Plan::new(graph.files().map(Planned::kept).collect(), None);
            checked = assemble(&merged, merged.parts(&merged.written, |_| None))?;
        }
    }
    let draft = match checked.covers {
        Some(_) => None,
        None => writer::complete_base(&mut checked, &mut signs, old, workspace)
            .map_err(Failure::Unsound)?,
    };
    Ok(Built { checked, draft, parsed: reader.parsed(), linked })
}

/// The columns of a base are too large to reuse the room of the facts or of the parts, and would
/// come on top of it.
fn return_freed_memory(plan: &Plan<'_>) {
    if plan.covers.is_none() {
        rayon::broadcast(|_| mimalloc::collect(true));
    }
}

fn open_cache(
    workspace: &Workspace,
    old: Option<Graph<'_>>,
    may_write: bool,
    options: Options<'_>,
) -> FactCache {
    const MOST_SIBLINGS: usize = 4;
    let folder = workspace.cache_dir();
    let mut siblings = Vec::new();
    if options.force && !may_write {
        return FactCache::default();
    } else if options.force {
        FactCache::remove(&folder);
    } else if old.is_none() {
        let roots = git::sibling_worktrees(&workspace.root);
        let folders = roots.iter().map(|root| workspace.cache_dir_of(root));
        siblings.extend(folders.filter(|folder| folder.is_dir()).take(MOST_SIBLINGS));
    }
    let expected_length = old.map_or(0, |old| old.top().columns.facts_length.into());
    FactCache::open(&folder, &siblings, may_write, expected_length)
}

/// Tells the program which file declares which repository-wide name, and says which files to link.
fn plan_files<'a>(
    program: &mut Program<'_>,
    reader: &SourceReader<'a>,
    sources: &[Source<'a>],
    old: Option<Graph<'a>>,
    inputs: &Inputs<'a>,
) -> Vec<Planned<'a>> {
    let keys_of = |(file, source): (usize, &Source<'_>)| {
        source.declared_keys().into_iter().map(move |key| (key, file as u32))
    };
    program.register(sources.par_iter().enumerate().flat_map_iter(keys_of).collect());
    let change_of = |(file, source): (usize, &Source<'_>)| match source.before {
        _ if source.unchanged().is_some() => None,
        Some(before) => Some(program.change(file as u32, reader.old_facts(before))),
        None => Some(Change::default()),
    };
    let changes: Vec<Option<Change>> = sources.par_iter().enumerate().map(change_of).collect();
    let to_link = match old {
        Some(old) => files_to_link(old, sources, &changes, &inputs.changed_manifests(old)),
        None => vec![true; sources.len()],
    };
    let plan = |((source, change), is_due): ((&Source<'a>, Option<Change>), bool)| Planned {
        path: source.path,
        stamp: source.stamp,
        hash: source.hash,
        facts: source.place,
        before: source.before,
        moves: change.map(|change| change.moves),
        fresh_symbols: is_due.then(|| source.symbol_count()),
        additions: None,
    };
    sources.iter().zip(changes).zip(to_link).map(plan).collect()
}

/// Files near each other consult the same few others, so they are linked in the order of their
/// paths, a batch at a time.
fn link(program: &mut Program<'_>, plan: &Plan<'_>, sources: &[Source<'_>]) -> Vec<Part> {
    let batch_bytes = BATCH_BYTES_PER_THREAD * rayon::current_num_threads() as u64;
    let mut parts = Vec::new();
    for batch in plan.pieces(&plan.written, batch_bytes) {
        parts.extend(plan.parts(batch, |file| {
            Some(Fresh {
                linked: program.link(file),
                facts: program.facts(file),
                language: sources[file as usize].language,
                declared_keys: sources[file as usize].declared_keys(),
            })
        }));
        program.evict();
    }
    parts
}

/// What the survey and the manifests give of them.
fn surroundings<'a>(
    survey: &'a Survey<'a>,
    manifests: Inputs<'a>,
    rejected: &'a [Rejected<'a>],
    old: Option<Graph<'a>>,
) -> Surroundings<'a> {
    let folders = manifests.folder_docs(old).into_iter().collect();
    let mut skipped = manifests.broken();
    skipped.extend(survey.skipped.iter().map(|(path, reason)| (&**path, &**reason)));
    let faults = rejected.iter().filter(|file| file.reason != OTHER_LANGUAGE);
    skipped.extend(faults.map(|file| (file.path, &*file.reason)));
    skipped.sort_unstable();
    let mut inputs = manifests.into_read();
    inputs.extend(rejected.iter().map(|Rejected { path, stamp, hash, reason }| Input {
        path,
        stamp: *stamp,
        hash: *hash,
        reason,
    }));
    inputs.sort_by_key(|input| input.path);
    Surroundings {
        swept_at: survey.swept_at,
        deny_fingerprint: survey.deny_fingerprint,
        sweep_fingerprint: survey.fingerprint(),
        folders,
        inputs,
        skipped,
        unindexed: survey.unindexed.iter().map(|(ending, count)| (&**ending, *count)).collect(),
        ..Surroundings::default()
    }
}
