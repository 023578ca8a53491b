//! What an impact is of: a symbol, a file, or the changes since a ref.

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::changes::Changes;
use super::outermost;
use super::review::Risk;
use crate::base::model::{EdgeKind, FileKind, SymbolFlags};
use crate::graph::diff::Change;
use crate::graph::uses::{self, Sought};
use crate::graph::{Context, edges, select};
use crate::index::assignments::Assignments;
use crate::render::cite::{Definition, Subject, Use};
use crate::render::source::Quoter;
use crate::render::unconfirmed::{Doubts, PossibleUse, Unconfirmed};
use crate::snapshot::{File, Site, Symbol};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Cause {
    Symbol {
        symbol: Box<Subject>,
        #[serde(flatten)]
        unconfirmed: Unconfirmed,
    },
    File {
        file: String,
        /// Of the symbols that it offers to other files.
        possible: Vec<PossibleUse>,
    },
    Changes(ChangeSet),
}

#[derive(Serialize)]
pub struct ChangeSet {
    pub changed_files: Vec<String>,
    /// Those of them that a tool wrote. Their symbols are followed, and not listed.
    pub generated: Vec<String>,
    pub changed: Vec<Definition>,
    /// The riskiest first.
    pub risks: Vec<Risk>,
    pub removed: Vec<Removed>,
    /// Uses that lead nowhere and bear a removed name.
    pub orphans: Vec<Use>,
    /// Other lines that may use what was removed or has a new signature.
    pub possible: Vec<PossibleUse>,
    /// Changed files whose effect the graph cannot tell.
    pub unindexed: Vec<String>,
    pub unresolved_calls: usize,
    pub skipped_files: usize,
}

#[derive(Serialize)]
pub struct Removed {
    pub file: String,
    /// With its owners in front.
    pub name: String,
}

/// What is in question, before anything is followed.
#[derive(Default)]
pub struct Start<'a> {
    pub seeds: Vec<Symbol<'a>>,
    /// The seeds that are worth a word of their own: no tests, no locals and nothing generated.
    pub reviewed: Vec<Symbol<'a>>,
    /// Affected, though no edge leads from them to a seed.
    pub orphans: Vec<Site<'a>>,
    /// Files whose code outside every symbol is in question.
    pub loaded: Vec<File<'a>>,
    /// Tests that are affected whatever they call.
    pub changed_tests: Vec<File<'a>>,
    /// The only files to report.
    pub only: Option<FxHashSet<File<'a>>>,
}

impl<'a> Start<'a> {
    pub fn reports(&self, file: File<'a>) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&file))
    }
}

pub fn of_symbol<'a>(cx: &Context<'a>, argument: &str) -> Result<(Cause, Start<'a>)> {
    let selection = select::symbol(cx, argument)?;
    let first = selection.first;
    let is_part = |it: &Symbol<'a>| it.with_owners().any(|owner| selection.all.contains(&owner));
    let parts = first.file().symbols().filter(is_part);
    let seeds = parts.chain(edges::detached_methods(cx.graph, first)).collect();
    let cause = Cause::Symbol {
        symbol: Box::new(Subject::of(&selection)),
        unconfirmed: Unconfirmed::of(cx, &selection.all),
    };
    Ok((cause, Start { seeds, reviewed: vec![first], ..Start::default() }))
}

pub fn of_file<'a>(cx: &Context<'a>, argument: &str) -> Result<(Cause, Start<'a>)> {
    let file = select::file(cx, argument)?;
    let seeds: Vec<_> = file.symbols().collect();
    let reviewed: Vec<_> =
        outermost(&seeds).into_iter().filter(|&it| !edges::is_test(it)).collect();
    let offered = reviewed.iter().filter(|it| it.is_exported() && it.receiver().is_none());
    let sought: Vec<_> = offered.map(|&symbol| Sought::of(symbol, &[symbol])).collect();
    let possible = possible_uses(cx, &sought, |_, line| line.file != Some(file));
    let runs_on_load = file.sites().any(|it| it.from().is_none() && it.kind() == EdgeKind::Call);
    let start = Start {
        seeds,
        reviewed,
        loaded: runs_on_load.then_some(file).into_iter().collect(),
        changed_tests: (file.kind() == FileKind::Test).then_some(file).into_iter().collect(),
        ..Start::default()
    };
    Ok((Cause::File { file: file.path().into(), possible }, start))
}

pub fn of_changes<'a>(cx: &Context<'a>, changes: &Changes<'a>) -> (Cause, Start<'a>) {
    let orphans = changes.orphans(cx.graph);
    let is_generated = |path: &str| changes.generated.iter().any(|file| file.path() == path);
    let mut by_hand = outermost(&changes.symbols);
    by_hand.retain(|symbol| !is_generated(symbol.file().path()));
    let paths = |files: &[File<'a>]| files.iter().map(|file| file.path().into()).collect();
    let mut names = FxHashSet::default();
    let distinct = changes.symbols.iter().filter(|symbol| names.insert(symbol.name()));
    let removed = changes.removed().filter(|(path, _)| !is_generated(path));
    let mut quoter = Quoter::new(&cx.workspace.root);
    let set = ChangeSet {
        changed_files: paths(&changes.files),
        generated: paths(&changes.generated),
        changed: by_hand.iter().copied().map(Definition::of).collect(),
        risks: Vec::new(),
        removed: removed
            .map(|(file, it)| Removed { file: file.clone(), name: it.old.qualified_name.clone() })
            .collect(),
        orphans: orphans.iter().map(|&site| Use::of(site, &mut quoter)).collect(),
        possible: possibly_broken(cx, changes, &orphans),
        unindexed: changes.unindexed.clone(),
        unresolved_calls: distinct.map(|&it| Doubts::unresolved_calls(cx.graph, it)).sum(),
        skipped_files: cx.graph.skipped().len(),
    };
    let tests = changes.symbols.iter().filter(|&&it| edges::is_test(it)).map(|it| it.file());
    let test_files = changes.files.iter().copied().filter(|file| file.kind() == FileKind::Test);
    let reviewed = by_hand.into_iter().filter_map(edges::outside_bodies);
    let mut reviewed: Vec<_> = reviewed.filter(|&symbol| !edges::is_test(symbol)).collect();
    // A new signature counts even where it lies in a class that changed too.
    let has_new_signature = |symbol: &&Symbol<'a>| {
        !symbol.flags().contains(SymbolFlags::LOCAL)
            && !edges::is_test(**symbol)
            && !is_generated(symbol.file().path())
            && changes.breaking.iter().any(|(path, change)| is_about(path, change, **symbol))
    };
    reviewed.extend(changes.symbols.iter().filter(has_new_signature));
    reviewed.sort_unstable();
    reviewed.dedup();
    let start = Start {
        seeds: changes.symbols.clone(),
        reviewed,
        orphans,
        loaded: changes.loaded.clone(),
        changed_tests: tests.chain(test_files).collect(),
        only: None,
    };
    (Cause::Changes(set), start)
}

fn is_about(path: &str, change: &Change, symbol: Symbol<'_>) -> bool {
    symbol.name() == change.old.name
        && symbol.file().path() == path
        && symbol.qualified_name() == change.old.qualified_name
}

/// That of a file which may have been deleted.
fn family_at<'a>(cx: &Context<'a>, path: &str) -> Option<&'a str> {
    let assigned = || Some(Assignments::above(cx.workspace, path).language_of(path)?.family.name);
    cx.graph.file_at(path).map(|file| file.language().family).or_else(assigned)
}

/// The lines that the changes left alone, and that may use what is gone or has a new signature.
fn possibly_broken<'a>(
    cx: &Context<'a>,
    changes: &Changes<'a>,
    orphans: &[Site<'a>],
) -> Vec<PossibleUse> {
    let sought = changes.breaking.iter().filter_map(|(path, change)| {
        let mut symbols = cx.graph.symbols_named(&change.old.name);
        match symbols.find(|&symbol| is_about(path, change, symbol)) {
            Some(symbol) => Some(Sought::of(symbol, &[symbol])),
            None => Some(Sought::gone(path, family_at(cx, path)?, &change.old)),
        }
    });
    let orphans: FxHashSet<_> = orphans.iter().collect();
    possible_uses(cx, &sought.collect::<Vec<_>>(), |sought, line| {
        if sought.symbols.is_empty() {
            line.site.is_none_or(|site| !orphans.contains(&site))
        } else {
            line.may_pass_arguments()
                && line.file.is_none_or(|file| !changes.written.contains(&(file, line.line)))
        }
    })
}

/// The possible uses of several names as one list, in which the rarer names come first.
fn possible_uses<'a>(
    cx: &Context<'a>,
    sought: &[Sought<'a>],
    is_wanted: impl Fn(&Sought<'a>, &uses::Possible<'a>) -> bool,
) -> Vec<PossibleUse> {
    let mut by_name = Vec::new();
    for (account, one) in uses::account(cx, sought).iter().zip(sought) {
        let lines =
            account.possible.iter().filter(|it| it.reason.may_reach() && is_wanted(one, it));
        by_name.push(lines.map(|line| PossibleUse::of(line, &one.name)).collect::<Vec<_>>());
    }
    by_name.sort_by_key(Vec::len);
    let mut seen = FxHashSet::default();
    by_name.into_iter().flatten().filter(|it| seen.insert((it.file.clone(), it.line))).collect()
}
