//! What a file imports, and what imports it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use crate::base::model::{EdgeKind, ImportFlags, Lines};
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::{Context, select};
use crate::render::page::{bracketed, count, some_of};
use crate::render::{Answer, Page};
use crate::snapshot::{File, Import, Site};

const MOST_NAMES_SHOWN: usize = 6;

#[derive(Serialize)]
pub struct Dependencies {
    file: String,
    imports: Vec<Neighbour>,
    /// The specifiers that lead to no indexed file: libraries, assets, and files that are missing.
    external: Vec<String>,
    /// Source files before tests.
    importers: Vec<Neighbour>,
    /// Files that use its symbols without importing it: through a re-export, or through the type of
    /// a value.
    indirect_users: Vec<Neighbour>,
}

#[derive(Serialize)]
struct Neighbour {
    file: String,
    /// In the importing file.
    line: u32,
    marks: Vec<&'static str>,
    names: Vec<String>,
}

impl Dependencies {
    pub fn of(cx: &Context<'_>, file: &str) -> Result<Self> {
        let file = select::file(cx, file)?;
        let mut users = users(file);
        let mut importers: Vec<Import<'_>> = file.importers().collect();
        importers.sort_by_key(|import| import.from.kind());
        let importers = importers.chunk_by(|a, b| a.from == b.from).map(|statements| {
            let names = users.remove(&statements[0].from).unwrap_or_default().1;
            Neighbour::new(statements[0].from, statements, names)
        });
        let importers = importers.collect();

        let mut imports: Vec<Import<'_>> = file.imports().collect();
        imports.sort_by_key(|import| import.to);
        let external: BTreeSet<&str> =
            imports.iter().filter(|it| it.to.is_none()).map(|it| it.specifier).collect();
        let imports = imports.chunk_by(|a, b| a.to == b.to).filter_map(|statements| {
            Some(Neighbour::new(
                statements[0].to?,
                statements,
                statements.iter().flat_map(|&it| imported_names(it)).collect(),
            ))
        });
        let indirect =
            |(user, (line, names))| Neighbour { line, ..Neighbour::new(user, &[], names) };
        Ok(Self {
            file: file.path().into(),
            imports: imports.collect(),
            external: external.into_iter().map(str::to_owned).collect(),
            importers,
            indirect_users: users.into_iter().map(indirect).collect(),
        })
    }
}

/// For each other file that uses this one's symbols: the first line that does, and the top-level
/// names it uses.
fn users(file: File<'_>) -> BTreeMap<File<'_>, (u32, BTreeSet<&str>)> {
    let mut users: BTreeMap<File<'_>, (u32, BTreeSet<&str>)> = BTreeMap::new();
    for symbol in file.symbols() {
        let name = symbol.with_owners().last().unwrap_or(symbol).name();
        for site in symbol.incoming().filter(|site| site.file() != file) {
            let (line, names) = users.entry(site.file()).or_insert((site.line(), BTreeSet::new()));
            *line = site.line().min(*line);
            names.insert(name);
        }
    }
    users
}

/// The names between this statement and the next import, and the names of its target that the file
/// uses without one.
fn imported_names(import: Import<'_>) -> Vec<&str> {
    let next =
        import.from.imports().map(|other| other.line).filter(|&line| line > import.line).min();
    let lines = Lines { start: import.line, end: next.map_or(u32::MAX, |next| next - 1) };
    let listed = Site::within(import.from, lines).filter(|site| site.kind() == EdgeKind::Import);
    let used = import
        .from
        .sites()
        .filter_map(Site::to)
        .filter(|to| Some(to.file()) == import.to && to.owner().is_none());
    listed.filter_map(Site::to).chain(used).map(|symbol| symbol.name()).collect()
}

impl Neighbour {
    fn new(file: File<'_>, statements: &[Import<'_>], names: BTreeSet<&str>) -> Self {
        let shared =
            statements.iter().map(|import| import.flags).reduce(|a, b| a & b).unwrap_or_default();
        let marks = [
            (ImportFlags::TYPE_ONLY, "types only"),
            (ImportFlags::LAZY, "lazy"),
            (ImportFlags::REEXPORT, "re-export"),
            (ImportFlags::IMPLICIT, "implicit"),
        ];
        Self {
            file: file.path().into(),
            line: statements.first().map_or(0, |import| import.line),
            marks: marks
                .into_iter()
                .filter(|&(flag, _)| shared.contains(flag))
                .map(|(_, mark)| mark)
                .collect(),
            names: names.into_iter().map(str::to_owned).collect(),
        }
    }

    fn details(&self) -> String {
        let marks = bracketed(&self.marks);
        format!("{marks} {}", some_of(&self.names, MOST_NAMES_SHOWN)).trim_end().into()
    }
}

impl Answer for Dependencies {
    fn write(&self, page: &mut Page) {
        page.keep(format_args!(
            "{} imports {}",
            self.file,
            count(self.imports.len(), "indexed file")
        ));
        page.part(40, |page| {
            self.imports
                .iter()
                .for_each(|it| page.line(format_args!("  {}{}", it.file, it.details())))
        });
        if !self.external.is_empty() {
            page.line(format_args!("From outside the index: {}", self.external.join(", ")));
        }
        let write_all = |page: &mut Page, all: &[Neighbour]| {
            all.iter().for_each(|it| {
                page.line(format_args!("  {}:{}{}", it.file, it.line, it.details()))
            });
        };
        page.keep(format_args!("Imported by {}", count(self.importers.len(), "file")));
        page.part(if self.indirect_users.is_empty() { 100 } else { 60 }, |page| {
            write_all(page, &self.importers)
        });
        if !self.indirect_users.is_empty() {
            page.keep(format_args!(
                "Used without a direct import by {}",
                count(self.indirect_users.len(), "file")
            ));
            write_all(page, &self.indirect_users);
        }
    }
}

/// What a file imports, and what imports it
#[derive(clap::Args)]
pub struct Arguments {
    file: String,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| Dependencies::of(cx, &self.file))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    #[test]
    fn both_directions_are_given_with_the_users_behind_a_barrel() {
        let repo = Repo::new(
            "
//- cart.ts
import { z } from 'zod';
import type { Money } from './money';
export function total(price: Money) { return import('./tax'); }
//- money.ts
export type Money = number;
//- tax.ts
//- index.ts
export * from './cart';
//- app.ts
import { total } from './index';
total(1);
",
        );
        expect![[r#"
            cart.ts imports 2 indexed files
              money.ts [types only] Money
              tax.ts [lazy]
            From outside the index: zod
            Imported by 1 file
              index.ts:1 [re-export]
            Used without a direct import by 1 file
              app.ts:1 total
        "#]]
        .assert_eq(&answer(&repo, |cx| Dependencies::of(cx, "cart.ts")));
    }
}
