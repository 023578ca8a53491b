//! Settles what a file exports, and which files it imports.

use rustc_hash::FxHashSet;

use super::evaluate::Evaluator;
use super::value::*;
use super::{Edge, Export, Import};
use crate::base::model::ImportFlags;
use crate::base::paths::parent;
use crate::lang::Reach;
use crate::lang::facts::*;
use crate::lang::layout::ImportTarget;

impl<'a> Evaluator<'a> {
    pub fn exports(&mut self) -> Vec<Export> {
        let unit = self.unit;
        let mut exports = Vec::new();
        if self.semantics.reach != Reach::Nobody {
            return exports;
        }
        let scope = DeclRef { unit, id: unit.facts.exports };
        let mut pending: Vec<DeclRef<'a>> =
            scope.children().filter(|decl| !decl.is(Traits::FILE_PRIVATE)).collect();
        pending.retain(|decl| decl.shape() != Shape::Extension);
        pending.sort_by_key(|decl| std::cmp::Reverse(decl.id));
        let mut seen = FxHashSet::default();
        while let Some(decl) = pending.pop() {
            self.start_site();
            if !seen.insert(decl.decl().name) {
                continue;
            }
            let name = Some(decl.decl().name);
            match self.select(
                decl.parent().children_named(decl.word()).collect(),
                &Env::default(),
                Space::Any,
            ) {
                Some(Lookup::Value(Value::Module(module))) => {
                    exports.push(Export { name, symbol: None, module: Some(module.number) })
                }
                // `module.exports = { a, b }`
                Some(Lookup::Value(Value::Object(list, _))) if list.unit.number == unit.number => {
                    pending.extend(list.children())
                }
                Some(Lookup::Decls(merged, env)) if merged.len() > 1 => {
                    let mut symbols: Vec<_> = merged
                        .iter()
                        .map(|&it| self.symbol_behind(Lookup::Decls(Decls::One(it), env.clone())))
                        .collect();
                    symbols.dedup();
                    exports.extend(symbols.into_iter().flatten().map(|symbol| Export {
                        name,
                        symbol: Some(symbol),
                        module: None,
                    }));
                }
                found => exports.push(Export {
                    name,
                    symbol: found.and_then(|found| self.symbol_behind(found)),
                    module: None,
                }),
            }
        }
        for &(_, term) in unit.facts.wildcards.iter().filter(|open| open.0 == scope.id) {
            self.start_site();
            if let Value::Module(module) = self.eval(unit, term, &Env::default()) {
                exports.push(Export { name: None, symbol: None, module: Some(module.number) });
            }
        }
        exports
    }

    pub fn imports(&mut self, edges: &[Edge]) -> Vec<Import> {
        let unit = self.unit;
        let layout = &self.program.layout;
        let mut seen = FxHashSet::from_iter([unit.number]);
        // Each other file that an edge leads to, with the line of the first such edge.
        let mut used: Vec<(u32, u32)> = Vec::new();
        for edge in edges {
            if let Some(to) = edge.to.filter(|_| edge.is_dependency)
                && seen.insert(to.file)
            {
                used.push((to.file, edge.line));
            }
        }
        let mut imports = Vec::new();
        for (index, (import, target)) in unit
            .facts
            .imports
            .iter()
            .zip(&unit.targets)
            .enumerate()
            .filter(|(_, it)| !it.0.is_silent)
        {
            self.start_site();
            let files: Vec<u32> = match target {
                &ImportTarget::File(file) => vec![file],
                ImportTarget::Files(files) => files.clone(),
                ImportTarget::Folder(folder) => used
                    .iter()
                    .map(|it| it.0)
                    .filter(|&file| parent(layout.path(file)) == folder)
                    .collect(),
                _ => match self.lookup(unit, import.named, &Env::default(), Space::Any) {
                    Lookup::Value(Value::Module(module)) => vec![module.number],
                    found => {
                        self.symbol_behind(found).map(|symbol| symbol.file).into_iter().collect()
                    }
                },
            };
            let row = |to| Import {
                statement: Some(index),
                names: import.names.clone(),
                to,
                line: import.line,
                flags: import.flags,
            };
            imports.extend(
                files.iter().filter(|&&file| file != unit.number).map(|&file| row(Some(file))),
            );
            imports.extend(files.is_empty().then(|| row(None)));
        }
        imports.dedup_by(|later, first| {
            let is_same = (later.line, later.to) == (first.line, first.to);
            if is_same {
                first.names.push_str(&later.names);
            }
            is_same
        });
        let mut written: FxHashSet<Option<u32>> = imports.iter().map(|import| import.to).collect();
        let unwritten = |file, line, flags| Import {
            statement: None,
            names: String::new(),
            to: Some(file),
            line,
            flags,
        };
        if self.semantics.implicit_imports {
            let implicit = used.into_iter().filter(|&(file, _)| !written.contains(&Some(file)));
            imports
                .extend(implicit.map(|(file, line)| unwritten(file, line, ImportFlags::IMPLICIT)));
        } else if self.semantics.ambient_globals {
            // A build tool writes a real import for these, which runs like any other.
            let (project, path) = (self.program.project_for(unit.number), layout.path(unit.number));
            for edge in edges {
                let Some(file) = edge.to.map(|to| to.file).filter(|&it| it != unit.number) else {
                    continue;
                };
                let providers =
                    || project.unasked_imports(&layout.finder(), path, unit.facts.name(edge.name));
                if !written.contains(&Some(file)) && providers().iter().any(|it| it.0 == file) {
                    written.insert(Some(file));
                    imports.push(unwritten(file, edge.line, ImportFlags::empty()));
                }
            }
        }
        imports
    }
}
