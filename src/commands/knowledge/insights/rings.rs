//! Cycles at three scales: modules and files that import each other, and functions that call each
//! other.

use std::cmp::Reverse;

use serde::Serialize;

use super::parts::Parts;
use super::pipelines::Calls;
use super::{Insight, Section};
use crate::graph::components::strongly_connected;
use crate::graph::cycles::{Cycle, Cycles};
use crate::render::cite::Definition;
use crate::render::page::some_of;
use crate::snapshot::{File, Graph};

const MOST_MEMBERS_SHOWN: usize = 8;

/// Each list has the largest first.
#[derive(Serialize)]
pub struct Rings {
    modules: Vec<Vec<String>>,
    files: Vec<Cycle>,
    functions: Vec<Vec<Definition>>,
}

impl Rings {
    pub fn of<'a>(graph: Graph<'a>, files: &[File<'a>], parts: &Parts<'a>) -> Self {
        let mut imported = vec![Vec::new(); parts.modules.len()];
        parts.imports.keys().for_each(|&(from, to)| imported[from].push(to));
        let is_inside = |path: &String| {
            graph.file_at(path).is_some_and(|file| files.binary_search(&file).is_ok())
        };
        let calls = Calls::among(files);
        Self {
            modules: named(&imported, |part| parts.name(part)),
            files: Cycles::of(graph, false)
                .cycles
                .into_iter()
                .filter(|it| it.files.iter().any(is_inside))
                .collect(),
            functions: named(&calls.callees, |at| Definition::of(calls.functions[at])),
        }
    }
}

fn named<T>(edges: &[Vec<usize>], name: impl Fn(usize) -> T) -> Vec<Vec<T>> {
    let mut components = strongly_connected(edges);
    components.sort_by_key(|component| (Reverse(component.len()), component[0]));
    components.into_iter().map(|component| component.into_iter().map(&name).collect()).collect()
}

impl Insight for Rings {
    fn section(&self) -> Section {
        let modules = self
            .modules
            .iter()
            .map(|it| format!("  {} modules: {}", it.len(), some_of(it, MOST_MEMBERS_SHOWN)));
        let files = self.files.iter().map(|cycle| format!("  {cycle}"));
        let functions = self.functions.iter().map(|component| {
            let mut last_file = "";
            let members = component
                .iter()
                .map(|it| it.cite_after(std::mem::replace(&mut last_file, &it.file)));
            format!("  {} functions: {}", component.len(), some_of(members, MOST_MEMBERS_SHOWN))
        });
        let sizes = (self.modules.len(), self.files.len(), self.functions.len());
        let headline = format!(
            "Cycles: {} of modules, {} of files at run time, {} of functions",
            sizes.0, sizes.1, sizes.2
        );
        Section { headline, rows: modules.chain(files).chain(functions).collect(), caveat: None }
    }
}
