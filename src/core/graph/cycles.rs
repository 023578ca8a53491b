//! Groups of files that import each other.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::components::strongly_connected;
use crate::base::model::ImportFlags;
use crate::snapshot::{File, FileId, Graph, Import};

#[derive(Serialize)]
pub struct Cycles {
    /// Whether type-only and lazy imports count too.
    pub all_imports: bool,
    /// The largest first.
    pub cycles: Vec<Cycle>,
}

/// Files of which each can be reached from every other.
#[derive(Serialize)]
pub struct Cycle {
    pub files: Vec<String>,
    /// The shortest way round from the most imported of them: each step imports the next, and the
    /// last the first.
    pub example: Vec<Step>,
}

#[derive(Serialize)]
pub struct Step {
    pub file: String,
    pub line: u32,
}

impl Cycles {
    pub fn of(graph: Graph<'_>, all_imports: bool) -> Self {
        let counts = |import: &Import<'_>| {
            import.is_eager() || all_imports && !import.flags.contains(ImportFlags::IMPLICIT)
        };
        let cycle = |files: Vec<File<'_>>| {
            let example = shortest_round(&files, counts).unwrap_or_default();
            Cycle { files: files.into_iter().map(|file| file.path().into()).collect(), example }
        };
        let mut cycles: Vec<Cycle> = cyclic_groups(graph, counts).into_iter().map(cycle).collect();
        cycles.sort_by(|a, b| {
            (Reverse(a.files.len()), &a.files).cmp(&(Reverse(b.files.len()), &b.files))
        });
        Self { all_imports, cycles }
    }
}

/// The groups of files that reach each other through the imports that count, each sorted.
pub fn cyclic_groups<'a>(
    graph: Graph<'a>,
    counts: impl Fn(&Import<'_>) -> bool,
) -> Vec<Vec<File<'a>>> {
    let targets = |file: File<'_>| {
        file.imports().filter(&counts).filter_map(|it| Some(it.to?.id().index())).collect()
    };
    let edges: Vec<Vec<usize>> = graph.files().map(targets).collect();
    let files = |component: Vec<usize>| {
        component.into_iter().filter_map(|id| graph.file(FileId(id as u32))).collect()
    };
    strongly_connected(&edges).into_iter().map(files).collect()
}

fn shortest_round<'a>(
    files: &[File<'a>],
    counts: impl Fn(&Import<'a>) -> bool,
) -> Option<Vec<Step>> {
    let is_inside = |file| files.binary_search(&file).is_ok();
    let popularity =
        |file: &File<'a>| file.importers().filter(|it| counts(it) && is_inside(it.from)).count();
    let start = *files.iter().rev().max_by_key(|file| popularity(file))?;
    shortest_way(files, start, start, counts)
}

/// The imports that lead from one of some sorted files to another, or round to the same.
pub fn shortest_way<'a>(
    files: &[File<'a>],
    start: File<'a>,
    end: File<'a>,
    counts: impl Fn(&Import<'a>) -> bool,
) -> Option<Vec<Step>> {
    let is_inside = |file| files.binary_search(&file).is_ok();
    let mut arrivals: FxHashMap<File<'_>, Import<'_>> = FxHashMap::default();
    let mut queue = VecDeque::from([start]);
    while !arrivals.contains_key(&end) {
        let file = queue.pop_front()?;
        for import in file.imports().filter(&counts) {
            if let Some(to) =
                import.to.filter(|&to| to != file && is_inside(to) && !arrivals.contains_key(&to))
            {
                arrivals.insert(to, import);
                queue.push_back(to);
            }
        }
    }
    let back = std::iter::successors(arrivals.get(&end), |it| {
        arrivals.get(&it.from).filter(|_| it.from != start)
    });
    let mut steps: Vec<Step> = back
        .take(files.len())
        .map(|it| Step { file: it.from.path().into(), line: it.line })
        .collect();
    steps.reverse();
    Some(steps)
}
