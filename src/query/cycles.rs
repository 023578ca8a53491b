//! Groups of files that import each other.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::page::{count, some_of};
use super::{Answer, Page};
use crate::model::ImportFlags;
use crate::snapshot::{File, FileId, Graph, Import};

const MOST_MEMBERS_SHOWN: usize = 12;

#[derive(Serialize)]
pub struct Cycles {
    /// Whether type-only and lazy imports count too.
    all_imports: bool,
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
    line: u32,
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
        let mut cycles: Vec<Cycle> = file_knots(graph, counts).into_iter().map(cycle).collect();
        cycles.sort_by(|a, b| {
            (Reverse(a.files.len()), &a.files).cmp(&(Reverse(b.files.len()), &b.files))
        });
        Self { all_imports, cycles }
    }
}

impl fmt::Display for Cycle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} files: ", self.files.len())?;
        self.example.iter().try_for_each(|step| write!(out, "{}:{} → ", step.file, step.line))?;
        out.write_str(self.example.first().map_or("", |step| &step.file))
    }
}

/// The groups of files that reach each other through the imports that count, each sorted.
pub fn file_knots<'a>(
    graph: Graph<'a>,
    counts: impl Fn(&Import<'_>) -> bool,
) -> Vec<Vec<File<'a>>> {
    let targets = |file: File<'_>| {
        file.imports().filter(&counts).filter_map(|it| Some(it.to?.id().index())).collect()
    };
    let edges: Vec<Vec<usize>> = graph.files().map(targets).collect();
    let files = |knot: Vec<usize>| {
        knot.into_iter().filter_map(|id| graph.file(FileId(id as u32))).collect()
    };
    knots(&edges).into_iter().map(files).collect()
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

/// The strongly connected components of two or more nodes, each sorted. Tarjan's algorithm, without
/// recursion.
pub fn knots(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    // A node's number is its height on the stack of open nodes, and falls to the lowest that it can
    // reach.
    let mut low = vec![UNSEEN; edges.len()];
    let (mut open, mut knots) = (Vec::new(), Vec::new());
    for start in 0..edges.len() {
        let mut path = Vec::new();
        let mut entering = Some(start).filter(|&start| low[start] == UNSEEN);
        loop {
            if let Some(node) = entering.take() {
                open.push(node);
                low[node] = open.len();
                path.push((node, open.len(), edges[node].iter().peekable()));
            }
            let Some((node, height, targets)) = path.last_mut() else { break };
            if let Some(&&target) = targets.peek() {
                if low[target] == UNSEEN {
                    entering = Some(target);
                } else {
                    low[*node] = low[*node].min(low[target]);
                    targets.next();
                }
                continue;
            }
            if low[*node] == *height {
                let mut knot = open.split_off(*height - 1);
                knot.iter().for_each(|&member| low[member] = DONE);
                knot.sort_unstable();
                knots.extend(Some(knot).filter(|knot| knot.len() > 1));
            }
            path.pop();
        }
    }
    knots
}

impl Answer for Cycles {
    fn write(&self, page: &mut Page) {
        let (noun, scope) = match self.all_imports {
            true => ("import cycle", ""),
            false => ("run-time import cycle", " (--all counts type-only and lazy imports too)"),
        };
        page.keep(format_args!("{}{scope}", count(self.cycles.len(), noun)));
        for cycle @ Cycle { files, example } in &self.cycles {
            page.line(cycle);
            if files.len() > example.len() {
                let others =
                    files.iter().filter(|&file| example.iter().all(|step| step.file != *file));
                page.line(format_args!("  with {}", some_of(others, MOST_MEMBERS_SHOWN)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::knots;
    use crate::query::edges::closure;

    #[test]
    fn knots_are_exactly_the_nodes_that_reach_each_other() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let size = dice.usize(1..12);
            let edges: Vec<Vec<usize>> = (0..size)
                .map(|_| (0..dice.usize(0..3)).map(|_| dice.usize(0..size)).collect())
                .collect();
            let reaches = |a: usize, b: usize| {
                a == b || closure(a, |node| edges[node].iter().copied()).contains(&b)
            };
            let knot_of =
                |a| (0..size).filter(|&b| reaches(a, b) && reaches(b, a)).collect::<Vec<_>>();
            let mut expected: Vec<Vec<usize>> =
                (0..size).map(knot_of).filter(|knot| knot.len() > 1).collect();
            expected.sort();
            expected.dedup();
            let mut found = knots(&edges);
            found.sort();
            assert_eq!(found, expected, "{edges:?}");
        }
    }

    #[test]
    fn a_long_ring_needs_no_deep_stack() {
        let ring: Vec<Vec<usize>> = (1..=100_000).map(|next| vec![next % 100_000]).collect();
        assert_eq!(knots(&ring)[0].len(), 100_000);
    }
}
