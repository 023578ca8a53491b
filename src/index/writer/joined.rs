//! Adds what the frameworks know to a linked layer: the brief, and the findings of their pass.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::additions::{Additions, append_leads};
use super::assembly::check_and_index;
use super::findings::merge;
use super::{Plan, Planned, Surroundings, append_text, assemble};
use crate::base::model::{FileKind, Topic};
use crate::frameworks::{self, Findings, Signs};
use crate::snapshot::format::*;
use crate::snapshot::{Checked, File, Graph, Layer, Reads, rows};
use crate::workspace::Workspace;

/// The outcome of a pass.
struct Pass {
    findings: Findings,
    /// What it read of each file, and the names that it sought.
    marks: Vec<u8>,
    keys: Vec<u32>,
}

impl Pass {
    fn run(graph: Graph<'_>, old: Option<Graph<'_>>, root: &Path, signs: &Signs) -> Option<Self> {
        let reads = Reads::of(graph);
        let findings = frameworks::find(graph.recording(&reads), old, root, signs)?;
        let (marks, keys) = reads.finish();
        Some(Self { findings, marks, keys })
    }

    /// Writes what belongs to no file.
    fn conclude(&self, columns: &mut Columns, signs: &Signs) {
        let problems = self.findings.problems.iter().map(|(path, reason)| (&**path, &**reason));
        columns.joined = Joined {
            has_run: 1,
            has_leads: self.findings.has_leads.into(),
            fingerprint: frameworks::fingerprint(signs),
            keys: self.keys.clone(),
            problems: problem_rows(&mut columns.pool, problems),
        };
    }
}

/// Runs the pass, if the repository is an application, and gives the draft that it read. Fails with
/// the integrity check that does not hold.
pub fn complete_base(
    checked: &mut Checked<'_>,
    signs: &mut Signs,
    old: Option<Graph<'_>>,
    workspace: &Workspace,
) -> Result<Option<NamedTempFile>, String> {
    let Columns { pool, files, imports, names, .. } = &checked.columns;
    let text = |span: Span| str::from_utf8(&pool[span.range()]).unwrap_or_default();
    let own = files.iter().filter(|file| file.kind == FileKind::Source as u8);
    let outside = own.flat_map(|file| &imports[file.imports.range()]).filter(|it| it.to == NONE);
    let specifiers: BTreeSet<u32> = outside.map(|import| import.specifier).collect();
    signs.add_imports(specifiers.iter().filter_map(|&id| Some(text(*names.get(id as usize)?))));
    let paths = files.iter().map(|it| (text(it.path), it.kind == FileKind::Test as u8));
    let (signs, paths) = (&*signs, Vec::from_iter(paths));
    let layer = || checked.preview(&workspace.cache_dir());
    let (linked, brief) = rayon::join(
        || frameworks::is_application(signs).then(layer),
        || frameworks::brief(signs, &paths),
    );
    write_brief(&mut checked.columns, brief, signs);
    let Some(linked) = linked else { return Ok(None) };
    let linked = linked.map_err(|error| error.to_string())?;
    let graph = linked.graph().map_err(|error| error.to_string())?;
    let columns = &mut checked.columns;
    let Some(pass) = Pass::run(graph, old, &workspace.root, signs) else {
        let reason =
            "reading it failed, so routes may lack prefixes, and tables and requests are missing";
        columns.joined.problems =
            problem_rows(&mut columns.pool, [("the frameworks' code", reason)]);
        return Ok(None);
    };
    let additions = Additions::by_file(&pass.findings, &pass.marks, graph);
    let draft = linked.into_draft();
    merge(columns, &additions);
    pass.conclude(columns, signs);
    check_and_index(columns).map(|()| draft)
}

/// Carries the old findings over where they are sure to stand, and else runs the pass again. `None`
/// when that takes a new base. `graph` is the overlay as it stands.
pub fn complete_overlay(
    columns: &mut Columns,
    plan: &Plan<'_>,
    graph: Graph<'_>,
    signs: &mut Signs,
    surroundings: &Surroundings<'_>,
    root: &Path,
) -> Option<()> {
    let old = plan.covers?;
    let before = &old.top().columns.joined;
    // Without a run, problems are those of a pass that failed, and may now succeed.
    (old.is_joined() || before.problems.is_empty()).then_some(())?;
    let has_same_signs = old.top().columns.manifests_fingerprint == signs.manifests_fingerprint()
        && shows_same_signs(plan, graph);
    let old_brief = || {
        let facts = |&topic| old.brief(topic).map(move |fact| (topic, fact.into()));
        Topic::ALL.iter().flat_map(facts).collect()
    };
    if has_same_signs && (!old.is_joined() || carry_over(columns, plan, graph, root).is_some()) {
        write_brief(columns, old_brief(), signs);
        return Some(());
    }
    for layer in std::iter::once(graph.top()).chain(graph.below()) {
        signs.add_imports(outside_imports(graph, layer).into_iter().map(|id| layer.name(id)));
    }
    (frameworks::is_application(signs) == old.is_joined()).then_some(())?;
    let signs = &*signs;
    let brief = || {
        let paths = graph.files().map(|file| (file.path(), file.kind() == FileKind::Test));
        if has_same_signs { old_brief() } else { frameworks::brief(signs, &Vec::from_iter(paths)) }
    };
    let join = || {
        let stands = !old.is_joined()
            || !has_same_signs
                && before.fingerprint == frameworks::fingerprint(signs)
                && carry_over(columns, plan, graph, root).is_some();
        if !stands {
            *columns = joined_again(plan, graph, signs, surroundings, root)?;
        }
        Some(())
    };
    let (joined, brief) = rayon::join(join, brief);
    write_brief(columns, brief, signs);
    joined
}

/// `None` when the pass might find something else now.
fn carry_over(columns: &mut Columns, plan: &Plan<'_>, graph: Graph<'_>, root: &Path) -> Option<()> {
    let old = plan.covers?;
    // The pass chooses some files by their paths, so any that came or went may concern it.
    (graph.file_count() == old.file_count()).then_some(())?;
    for (row, &id) in plan.written.iter().enumerate() {
        let planned = &plan.files[id as usize];
        if planned.fresh_symbols.is_some() {
            let before = planned.before.filter(|it| !it.was_read_by_frameworks())?;
            let leads =
                frameworks::leads_if_unconcerned(before, graph.file_at(planned.path)?, root)?;
            columns.files[row].leads = append_leads(columns, leads.iter().map(|it| it.borrowed()));
        }
    }
    let (top, before) = (old.top(), &old.top().columns.joined);
    let problems = before.problems.iter().map(|it| (top.text(&it.path), top.text(&it.reason)));
    columns.joined = Joined {
        has_run: 1,
        has_leads: before.has_leads.into(),
        fingerprint: before.fingerprint.into(),
        keys: before.keys.iter().map(u32::from).collect(),
        problems: problem_rows(&mut columns.pool, problems),
    };
    Some(())
}

/// A second overlay, which also holds the files whose findings have changed.
fn joined_again(
    plan: &Plan<'_>,
    graph: Graph<'_>,
    signs: &Signs,
    surroundings: &Surroundings<'_>,
    root: &Path,
) -> Option<Columns> {
    let pass = Pass::run(graph, plan.covers, root, signs)?;
    let mut all = Additions::by_file(&pass.findings, &pass.marks, graph);
    let files = graph.files().map(|file| (file, all.remove(&file.id().0).unwrap_or_default()));
    let files = Vec::from_iter(files).into_par_iter().with_min_len(256).map(|(file, additions)| {
        let is_due = !file.layer().is_covered || !additions.are_held_by(file, plan);
        Planned { additions: is_due.then(|| additions.into()), ..Planned::kept(file) }
    });
    let plan = Plan::new(files.collect(), Some(graph));
    plan.covers?;
    let mut columns = assemble(&plan, plan.parts(&plan.written, |_| None), surroundings).ok()?;
    pass.conclude(&mut columns, signs);
    Some(columns)
}

fn problem_rows<'t>(
    pool: &mut Vec<u8>,
    problems: impl IntoIterator<Item = (&'t str, &'t str)>,
) -> Vec<SkippedRow> {
    let row = |(path, reason): (&str, &str)| SkippedRow {
        path: append_text(pool, path),
        reason: append_text(pool, reason),
    };
    problems.into_iter().map(row).collect()
}

/// Whether the files are the same ones, of the same kinds, and import the same libraries.
fn shows_same_signs(plan: &Plan<'_>, graph: Graph<'_>) -> bool {
    fn signs(file: File<'_>) -> (FileKind, BTreeSet<&str>) {
        let outside = file.imports().filter(|import| import.to.is_none());
        (file.kind(), outside.map(|import| import.specifier).collect())
    }
    let mut fresh = plan.files.iter().filter(|file| file.fresh_symbols.is_some());
    plan.covers.is_some_and(|old| old.file_count() == graph.file_count())
        && fresh.all(|file| file.before.map(signs) == graph.file_at(file.path).map(signs))
}

/// The names of what the source files of one layer import from libraries.
fn outside_imports(graph: Graph<'_>, layer: Layer<'_>) -> BTreeSet<u32> {
    let here = graph.files().filter(|file| file.layer().is_covered == layer.is_covered);
    let own = here.filter(|file| file.kind() == FileKind::Source);
    let imports = own.flat_map(|file| rows(&layer.columns.imports, &file.row.imports));
    let mut specifiers = BTreeSet::new();
    specifiers.extend(imports.filter(|it| it.to == NONE).map(|it| it.specifier.to_native()));
    specifiers
}

fn write_brief(columns: &mut Columns, brief: Vec<(Topic, String)>, signs: &Signs) {
    columns.manifests_fingerprint = signs.manifests_fingerprint();
    for (topic, fact) in brief {
        let text = append_text(&mut columns.pool, fact);
        columns.brief.push(FactRow { topic: topic as u32, text });
    }
}
