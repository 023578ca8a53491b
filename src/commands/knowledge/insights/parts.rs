//! The imports between a repository's modules: what crosses their borders, and the layers that they
//! form.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Insight, Section};
use crate::base::model::{EdgeKind, ImportFlags};
use crate::graph::edges::closure;
use crate::graph::modules;
use crate::graph::modules::Module;
use crate::render::page::{count, some_of};
use crate::snapshot::{File, Graph, Import, Symbol};

const MOST_SYMBOLS: usize = 5;

/// The modules of some files, each known by its place in the list. In a monorepo they are its
/// packages.
pub struct Parts<'a> {
    pub modules: Vec<Module<'a>>,
    part_of: FxHashMap<File<'a>, usize>,
    /// From one module to another.
    pub imports: BTreeMap<(usize, usize), Vec<Import<'a>>>,
}

impl<'a> Parts<'a> {
    pub fn of(graph: Graph<'a>, files: &[File<'a>]) -> Self {
        let modules = modules::modules_of(graph, files.to_vec());
        let numbered = modules
            .iter()
            .enumerate()
            .flat_map(|(at, module)| module.files.iter().map(move |&it| (it, at)));
        let part_of: FxHashMap<File<'a>, usize> = numbered.collect();
        let mut imports: BTreeMap<(usize, usize), Vec<Import<'a>>> = BTreeMap::new();
        for import in files.iter().flat_map(|file| file.imports()) {
            if let Some((&from, &to)) =
                part_of.get(&import.from).zip(import.to.and_then(|to| part_of.get(&to)))
                && from != to
            {
                imports.entry((from, to)).or_default().push(import);
            }
        }
        Self { modules, part_of, imports }
    }

    pub fn name(&self, part: usize) -> String {
        format!(
            "{}/",
            if self.modules[part].folder.is_empty() { "." } else { self.modules[part].folder }
        )
    }
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Bridges(Vec<Bridge>);

#[derive(Serialize)]
struct Bridge {
    from: String,
    to: String,
    uses: usize,
    /// What carries them, the most used first.
    symbols: Vec<Carrier>,
}

#[derive(Serialize)]
struct Carrier {
    name: String,
    file: String,
    line: u32,
    uses: usize,
}

impl Bridges {
    pub fn of(parts: &Parts<'_>) -> Self {
        let mut crossings: BTreeMap<(usize, usize), BTreeMap<Symbol<'_>, usize>> = BTreeMap::new();
        for (file, &from) in &parts.part_of {
            for used in file
                .sites()
                .filter(|site| site.kind() != EdgeKind::Import)
                .filter_map(|site| site.to())
            {
                if let Some(&to) = parts.part_of.get(&used.file()).filter(|&&to| to != from) {
                    *crossings
                        .entry((from, to))
                        .or_default()
                        .entry(used.with_owners().last().unwrap_or(used))
                        .or_default() += 1;
                }
            }
        }
        let bridge = |((from, to), used): ((usize, usize), BTreeMap<Symbol<'_>, usize>)| {
            let carrier = |(it, uses): (Symbol<'_>, usize)| Carrier {
                name: it.qualified_name(),
                file: it.file().path().into(),
                line: it.line(),
                uses,
            };
            let mut symbols: Vec<Carrier> = used.into_iter().map(carrier).collect();
            symbols.sort_by_key(|symbol| Reverse(symbol.uses));
            Bridge {
                from: parts.name(from),
                to: parts.name(to),
                uses: symbols.iter().map(|it| it.uses).sum(),
                symbols,
            }
        };
        let mut bridges: Vec<Bridge> = crossings.into_iter().map(bridge).collect();
        bridges.sort_by_key(|bridge| Reverse(bridge.uses));
        Self(bridges)
    }
}

impl Insight for Bridges {
    fn section(&self) -> Section {
        let row = |Bridge { from, to, uses, symbols }: &Bridge| {
            let symbols =
                some_of(symbols.iter().map(|it| format!("{} {}", it.name, it.uses)), MOST_SYMBOLS);
            format!("  {from} → {to}, {}: {symbols}", count(*uses, "use"))
        };
        let headline = format!(
            "Bridges between packages or modules, with what crosses them: {}",
            self.0.len()
        );
        Section { headline, rows: self.0.iter().map(row).collect(), caveat: None }
    }
}

#[derive(Serialize)]
pub struct Layers {
    /// The foundation first. A module imports only from the layers before its own, but for the
    /// exceptions.
    layers: Vec<Vec<String>>,
    exceptions: Vec<Exception>,
}

#[derive(Serialize)]
struct Exception {
    from: String,
    to: String,
    imports: usize,
    /// Of the first of them.
    file: String,
    line: u32,
}

impl Layers {
    /// Modules that import each other are ordered the way that most of the imports go.
    pub fn of(parts: &Parts<'_>) -> Self {
        let mut links: Vec<(&(usize, usize), &Vec<Import<'_>>)> = parts.imports.iter().collect();
        links.sort_by_key(|(_, imports)| {
            Reverse(imports.iter().filter(|it| !it.flags.contains(ImportFlags::REEXPORT)).count())
        });
        let (mut below, mut exceptions) = (vec![Vec::new(); parts.modules.len()], Vec::new());
        for (&(from, to), imports) in links {
            if closure(to, |part| below[part].iter().copied()).contains(&from) {
                let (file, line) = (imports[0].from.path().into(), imports[0].line);
                exceptions.push(Exception {
                    from: parts.name(from),
                    to: parts.name(to),
                    imports: imports.len(),
                    file,
                    line,
                });
            } else {
                below[from].push(to);
            }
        }
        let (mut left, mut layers) = (Vec::from_iter(0..parts.modules.len()), Vec::new());
        while !left.is_empty() {
            let (ready, rest): (Vec<usize>, _) =
                left.iter().partition(|&&part| below[part].iter().all(|it| !left.contains(it)));
            layers.push(ready.into_iter().map(|part| parts.name(part)).collect());
            left = rest;
        }
        Self { layers, exceptions }
    }
}

impl Insight for Layers {
    fn section(&self) -> Section {
        let layers = self
            .layers
            .iter()
            .enumerate()
            .map(|(level, modules)| format!("  {level}: {}", some_of(modules, 12)));
        let exceptions =
            self.exceptions.iter().map(|Exception { from, to, imports, file, line }| {
                format!("  but {from} → {to}, {}, as at {file}:{line}", count(*imports, "import"))
            });
        let headline =
            "Layers, the foundation first; each imports only from those before it:".into();
        Section { headline, rows: layers.chain(exceptions).collect(), caveat: None }
    }
}
