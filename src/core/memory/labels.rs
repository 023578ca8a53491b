//! Which of a project's domains a symbol, a file or a folder belongs to.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::anchor::{Anchor, Place};
use super::journal::{Journal, Record};
use crate::base::model::FileKind;
use crate::base::order;
use crate::graph::edges;
use crate::snapshot::{File, Graph, Symbol};
use crate::workspace::Workspace;

#[derive(Serialize, Deserialize)]
pub struct Label {
    pub domain: String,
    pub on: Anchor,
}

impl Record for Label {
    const FILE: &str = "labels.jsonl";
}

/// The labels, the oldest first, and what could not be read. A label on a denied file is as absent
/// as the file.
pub fn load(workspace: &Workspace) -> (Vec<Label>, Vec<String>) {
    let (mut labels, problems) = Journal::<Label>::load(workspace);
    if !labels.is_empty() {
        let deny = workspace.deny_rules();
        labels.retain(|label| !deny.denies(&label.on.path));
    }
    (labels, problems)
}

/// Gives each place its domain, or with `None` takes its label away: all of them or none. Tells how
/// many it replaced.
pub fn set(
    workspace: &Workspace,
    graph: Graph<'_>,
    choices: &[(Place<'_>, Option<&str>)],
) -> Result<usize> {
    let names: FxHashSet<String> = choices.iter().map(|(place, _)| place.to_string()).collect();
    let label = |&(place, domain): &(Place<'_>, Option<&str>)| {
        Some(Label { domain: domain?.into(), on: Anchor::at(graph, &workspace.root, place) })
    };
    let labels: Vec<Label> = choices.iter().filter_map(label).collect();
    Journal::<Label>::update(workspace, |journal| {
        let is_replaced = |old: &Label| {
            let today = old.on.follow(graph, &workspace.root);
            names.contains(&today.map_or_else(|| old.on.to_string(), |place| place.to_string()))
        };
        let replaced = journal.remove(is_replaced).len();
        labels.iter().try_for_each(|label| journal.push(label)).map(|()| replaced)
    })
}

/// The labels as they apply to today's code. The innermost one around a symbol counts.
#[derive(Default)]
pub struct Domains {
    by_symbol: FxHashMap<(String, String), String>,
    by_path: FxHashMap<String, String>,
}

impl Domains {
    pub fn load(workspace: &Workspace, graph: Graph<'_>) -> Self {
        let mut domains = Self::default();
        for Label { domain, on } in load(workspace).0 {
            match on.follow(graph, &workspace.root) {
                Some(Place::Symbol(it)) => {
                    domains.by_symbol.insert((it.file().path().into(), it.qualified_name()), domain)
                }
                Some(Place::Path(path)) => domains.by_path.insert(path.into(), domain),
                None => None,
            };
        }
        domains
    }

    pub fn is_empty(&self) -> bool {
        self.by_symbol.is_empty() && self.by_path.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.by_symbol.values().chain(self.by_path.values())
    }

    pub fn of(&self, symbol: Symbol<'_>) -> Option<&str> {
        let own = || {
            let mut key = (symbol.file().path().to_owned(), symbol.qualified_name());
            while !self.by_symbol.contains_key(&key) {
                key.1.truncate(key.1.rfind('.')?);
            }
            self.by_symbol.get(&key).map(String::as_str)
        };
        (!self.by_symbol.is_empty()).then(own).flatten().or_else(|| self.of_file(symbol.file()))
    }

    pub fn of_file(&self, file: File<'_>) -> Option<&str> {
        let path = file.path();
        let folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
        [path]
            .into_iter()
            .chain(folders)
            .chain([""])
            .find_map(|path| self.by_path.get(path))
            .map(String::as_str)
    }
}

/// What is worth a label of its own: members go with their owner.
pub fn classifiable(file: File<'_>) -> impl Iterator<Item = Symbol<'_>> {
    file.symbols().filter(move |&it| {
        file.kind() == FileKind::Source && it.owner().is_none() && !edges::is_test(it)
    })
}

/// Each domain with its number of top-level symbols, the largest first.
pub fn sizes<'a>(domains: &Domains, files: impl Iterator<Item = File<'a>>) -> Vec<(String, usize)> {
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    let labelled = files
        .filter(|_| !domains.is_empty())
        .flat_map(classifiable)
        .filter_map(|symbol| domains.of(symbol));
    labelled.for_each(|domain| *sizes.entry(domain).or_default() += 1);
    let mut sizes: Vec<(String, usize)> =
        sizes.into_iter().map(|(domain, size)| (domain.into(), size)).collect();
    order::sort_by_key(&mut sizes, |&(_, size)| Reverse(size));
    sizes
}
