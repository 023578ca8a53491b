//! Adds what the frameworks know to a linked layer: the brief, and the findings of their pass.

use std::collections::BTreeSet;
use std::path::Path;

use super::assembly::check_and_index;
use super::findings::{append_leads, merge};
use super::{Plan, append_text};
use crate::base::model::{FileKind, Topic};
use crate::frameworks::{self, Signs};
use crate::snapshot::format::*;
use crate::snapshot::{Checked, File, Graph, Layer, Reads, rows};
use crate::workspace::Workspace;

/// Runs the pass, if the repository is an application. Fails with the integrity check that does not
/// hold.
pub fn complete_base(
    checked: &mut Checked<'_>,
    signs: &mut Signs,
    old: Option<Graph<'_>>,
    workspace: &Workspace,
) -> Result<(), String> {
    checked.columns.manifests_fingerprint = signs.manifests_fingerprint();
    let Columns { pool, files, imports, names, .. } = &checked.columns;
    let text = |span: Span| str::from_utf8(&pool[span.range()]).unwrap_or_default();
    let own = files.iter().filter(|file| file.kind == FileKind::Source as u8);
    let outside = own.flat_map(|file| &imports[file.imports.range()]).filter(|it| it.to == NONE);
    let specifiers: BTreeSet<u32> = outside.map(|import| import.specifier).collect();
    signs.add_imports(specifiers.iter().filter_map(|&id| Some(text(*names.get(id as usize)?))));
    let paths = files.iter().map(|it| (text(it.path), it.kind == FileKind::Test as u8));
    let brief = frameworks::brief(signs, &Vec::from_iter(paths));
    write_brief(&mut checked.columns, brief);
    if !frameworks::is_application(signs) {
        return Ok(());
    }
    let linked = checked.spilled(&workspace.cache_dir()).or_else(|_| checked.in_memory());
    let linked = linked.map_err(|error| error.to_string())?;
    let graph = linked.graph().map_err(|error| error.to_string())?;
    let reads = Reads::of(graph);
    let findings = frameworks::find(graph.recording(&reads), old, &workspace.root, signs);
    drop(linked);
    let columns = &mut checked.columns;
    let Some(findings) = findings else {
        let reason =
            "reading it failed, so routes may lack prefixes, and tables and requests are missing";
        let [path, reason] =
            ["the frameworks' code", reason].map(|it| append_text(&mut columns.pool, it));
        columns.joined.problems.push(SkippedRow { path, reason });
        return Ok(());
    };
    let (marks, keys) = reads.finish();
    columns.files.iter_mut().zip(marks).for_each(|(file, marks)| file.marks = marks);
    columns.joined.keys = keys;
    columns.joined.fingerprint = frameworks::fingerprint(signs);
    merge(columns, findings);
    check_and_index(columns)
}

/// Carries the old findings over. `None` when the pass might find something else now, so that it
/// has to run again. `graph` is the overlay as it stands.
pub fn complete_overlay(
    columns: &mut Columns,
    plan: &Plan<'_>,
    graph: Graph<'_>,
    signs: &mut Signs,
    root: &Path,
) -> Option<()> {
    let old = plan.covers?;
    let (top, before) = (old.top(), &old.top().columns.joined);
    columns.manifests_fingerprint = signs.manifests_fingerprint();
    if top.columns.manifests_fingerprint == columns.manifests_fingerprint
        && shows_same_signs(plan, graph)
    {
        let facts =
            Topic::ALL.iter().flat_map(|&topic| old.brief(topic).map(move |it| (topic, it.into())));
        write_brief(columns, facts.collect());
    } else {
        for layer in std::iter::once(graph.top()).chain(graph.below()) {
            signs.add_imports(outside_imports(graph, layer).into_iter().map(|id| layer.name(id)));
        }
        let paths = graph.files().map(|file| (file.path(), file.kind() == FileKind::Test));
        write_brief(columns, frameworks::brief(signs, &Vec::from_iter(paths)));
        let now = frameworks::is_application(signs).then(|| frameworks::fingerprint(signs));
        (now == old.is_joined().then(|| before.fingerprint.into())).then_some(())?;
    }
    if !old.is_joined() {
        // Problems are then those of a pass that failed, and may now succeed.
        return before.problems.is_empty().then_some(());
    }
    for (row, &id) in plan.written.iter().enumerate() {
        let planned = &plan.files[id as usize];
        if planned.fresh_symbols.is_some() {
            let now = graph.file_at(planned.path)?;
            let leads = frameworks::leads_if_unconcerned(planned.before?, now, root)?;
            columns.files[row].leads = append_leads(columns, leads.iter());
        }
    }
    let mut text = |span| append_text(&mut columns.pool, top.bytes(span));
    let problem = |it| {
        let it: &ArchivedSkippedRow = it;
        SkippedRow { path: text(&it.path), reason: text(&it.reason) }
    };
    columns.joined = Joined {
        has_run: 1,
        has_leads: before.has_leads.into(),
        fingerprint: before.fingerprint.into(),
        keys: before.keys.iter().map(u32::from).collect(),
        problems: before.problems.iter().map(problem).collect(),
    };
    Some(())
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

fn write_brief(columns: &mut Columns, brief: Vec<(Topic, String)>) {
    for (topic, fact) in brief {
        let text = append_text(&mut columns.pool, fact);
        columns.brief.push(FactRow { topic: topic as u32, text });
    }
}
