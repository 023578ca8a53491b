//! CSV files for `neo4j-admin database import`. Names and ids hold the repository's name, so many
//! load side by side.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;

use super::printable;
use crate::base::model::{EdgeKind, ImportFlags, Resolution};
use crate::base::paths::file_name;
use crate::graph::Context;
use crate::render::{Answer, Page};
use crate::snapshot::{File, Graph, Import, Symbol};

const NODE_COLUMNS: &str = "id:ID,:LABEL,repository,name,path,kind,language,start:int,end:int,\
                            exported:boolean,signature,doc";
const RELATIONSHIP_COLUMNS: &str = ":START_ID,:END_ID,:TYPE,line:int,confidence";

/// What was written.
#[derive(Serialize)]
pub struct Tables {
    nodes: Table,
    relationships: Table,
}

#[derive(Serialize)]
struct Table {
    path: PathBuf,
    rows: usize,
}

impl Tables {
    /// The name is that of the root's folder by default.
    pub fn write(cx: &Context<'_>, folder: &Path, name: Option<&str>) -> Result<Self> {
        let own = cx.workspace.root.file_name().unwrap_or_default().to_string_lossy();
        let plain =
            name.unwrap_or(&own).replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
        let is_plain = name.is_none_or(|name| name == plain && !name.is_empty());
        ensure!(
            is_plain,
            "the name becomes part of file names, so use only letters, digits, `.`, `_` and `-`"
        );
        let rows = Rows { graph: cx.graph, repository: &plain };
        let path = |table: &str| folder.join(format!("codegraph-{plain}-{table}.csv"));
        let write = || -> Result<Self> {
            fs::create_dir_all(folder)?;
            Ok(Self {
                nodes: Table::write(path("nodes"), NODE_COLUMNS, rows.nodes())?,
                relationships: Table::write(
                    path("relationships"),
                    RELATIONSHIP_COLUMNS,
                    rows.relationships(),
                )?,
            })
        };
        write().with_context(|| {
            format!("cannot write the CSV files into {}; pass another --out", folder.display())
        })
    }
}

impl Table {
    /// By a rename, so that no link is followed and no half of a table is left.
    fn write(
        path: PathBuf,
        columns: &str,
        rows: impl Iterator<Item = Vec<String>>,
    ) -> Result<Self> {
        let create = |draft: &Path| fs::File::create_new(draft);
        let draft =
            tempfile::Builder::new().make_in(path.parent().unwrap_or(Path::new(".")), create)?;
        let (mut writer, mut written) = (csv::Writer::from_writer(draft), 0);
        writer.write_record(columns.split(','))?;
        for row in rows {
            let cell = |at: usize| row.get(at).map(|text| inert(text)).unwrap_or_default();
            writer.write_record((0..columns.split(',').count()).map(cell))?;
            written += 1;
        }
        writer.into_inner()?.persist(&path)?;
        Ok(Self { path, rows: written })
    }
}

/// A spreadsheet would run a cell that starts like a formula.
fn inert(text: &str) -> String {
    let text: String = printable(text).collect();
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// A row may stop before its last columns.
#[derive(Clone, Copy)]
struct Rows<'a> {
    graph: Graph<'a>,
    repository: &'a str,
}

macro_rules! row {
    ($($cell:expr),+) => { vec![$($cell.to_string()),+] };
}

impl<'a> Rows<'a> {
    fn nodes(self) -> impl Iterator<Item = Vec<String>> {
        let repository = self.repository;
        let file = move |file: File<'a>| {
            let (id, path, language) = (self.file(file), file.path(), file.language().name);
            let name = file_name(path);
            row![
                id,
                "File",
                repository,
                name,
                path,
                file.kind(),
                language,
                1,
                file.line_count(),
                "",
                "",
                file.doc()
            ]
        };
        let symbol = move |it: Symbol<'a>| {
            let (id, name, file, lines) =
                (self.symbol(it), it.qualified_name(), it.file(), it.lines());
            let place =
                row![id, "Symbol", repository, name, file.path(), it.kind(), file.language().name];
            [place, row![lines.start, lines.end, it.is_exported(), it.signature(), it.doc()]]
                .concat()
        };
        let outside =
            self.graph.files().flat_map(written_imports).filter(|import| import.to.is_none());
        let outside = BTreeSet::from_iter(outside.map(|import| inert(import.specifier)));
        [row![repository, "Repository", repository, repository]]
            .into_iter()
            .chain(self.graph.files().map(file))
            .chain(self.graph.symbols().map(symbol))
            .chain(
                outside
                    .into_iter()
                    .map(move |name| row![self.external(&name), "External", repository, name]),
            )
    }

    fn relationships(self) -> impl Iterator<Item = Vec<String>> {
        self.graph.files().flat_map(move |file| {
            let or_file = move |symbol: Option<Symbol<'a>>| {
                symbol.map_or_else(|| self.file(file), |it| self.symbol(it))
            };
            let declared = file
                .symbols()
                .map(move |it| row![or_file(it.owner()), self.symbol(it), "DECLARES", it.line()]);
            let imports = written_imports(file).map(move |import| {
                let to = import
                    .to
                    .map_or_else(|| self.external(&inert(import.specifier)), |to| self.file(to));
                row![self.file(file), to, "IMPORTS", import.line]
            });
            let uses = file.sites().filter_map(move |site| {
                let confidence =
                    if site.resolution() == Resolution::Exact { "exact" } else { "inferred" };
                Some(row![
                    or_file(site.from()),
                    self.symbol(site.to()?),
                    verb(site.kind()),
                    site.line(),
                    confidence
                ])
            });
            [row![self.repository, self.file(file), "CONTAINS"]]
                .into_iter()
                .chain(declared)
                .chain(imports)
                .chain(uses)
        })
    }

    fn file(self, file: File<'_>) -> String {
        format!("{}:f{}", self.repository, file.id().index())
    }

    fn symbol(self, symbol: Symbol<'_>) -> String {
        format!("{}:s{}", self.repository, symbol.id().index())
    }

    fn external(self, specifier: &str) -> String {
        format!("{}:x:{specifier}", self.repository)
    }
}

fn written_imports(file: File<'_>) -> impl Iterator<Item = Import<'_>> {
    file.imports().filter(|import| !import.flags.contains(ImportFlags::IMPLICIT))
}

fn verb(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Call => "CALLS",
        EdgeKind::Reference => "READS",
        EdgeKind::Write => "WRITES",
        EdgeKind::Import => "IMPORTS_NAME",
        EdgeKind::UsesType => "USES_TYPE",
        EdgeKind::Extends => "EXTENDS",
        EdgeKind::Implements => "IMPLEMENTS",
        EdgeKind::Overrides => "OVERRIDES",
        EdgeKind::Injects => "INJECTS",
    }
}

impl Answer for Tables {
    fn write(&self, page: &mut Page) {
        for (what, Table { path, rows }) in
            [("nodes", &self.nodes), ("relationships", &self.relationships)]
        {
            page.keep(format_args!("Wrote {rows} {what} to {}", path.display()));
        }
        page.keep(
            "Pass them to `neo4j-admin database import full` as --nodes and --relationships.",
        );
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::Repo;

    #[test]
    fn the_tables_hold_the_graph_and_no_formula() {
        let repo = Repo::new(
            r#"
//- =1+1.ts
/** =SUM(A1), "quoted" */
export class Van { deliver() {} }
//- b.ts
import { Van } from './=1+1';
import '@scope/tools';
function run() { new Van().deliver(); }
"#,
        );
        let (cx, folder) = (
            Context { graph: repo.graph(), workspace: &repo.workspace },
            tempfile::tempdir().unwrap(),
        );
        let Tables { nodes, relationships } =
            Tables::write(&cx, &folder.path().join("new"), Some("shop")).unwrap();
        expect![[r#"
            id:ID,:LABEL,repository,name,path,kind,language,start:int,end:int,exported:boolean,signature,doc
            shop,Repository,shop,shop,,,,,,,,
            shop:f0,File,shop,'=1+1.ts,'=1+1.ts,source,typescript,1,2,,,
            shop:f1,File,shop,b.ts,b.ts,source,typescript,1,3,,,
            shop:s0,Symbol,shop,Van,'=1+1.ts,class,typescript,2,2,true,class Van,"'=SUM(A1), ""quoted"""
            shop:s1,Symbol,shop,Van.deliver,'=1+1.ts,method,typescript,2,2,true,deliver(),
            shop:s2,Symbol,shop,run,b.ts,function,typescript,3,3,false,function run(),
            shop:x:'@scope/tools,External,shop,'@scope/tools,,,,,,,,
            :START_ID,:END_ID,:TYPE,line:int,confidence
            shop,shop:f0,CONTAINS,,
            shop:f0,shop:s0,DECLARES,2,
            shop:s0,shop:s1,DECLARES,2,
            shop,shop:f1,CONTAINS,,
            shop:f1,shop:s2,DECLARES,3,
            shop:f1,shop:f0,IMPORTS,1,
            shop:f1,shop:x:'@scope/tools,IMPORTS,2,
            shop:f1,shop:s0,IMPORTS_NAME,1,exact
            shop:s2,shop:s0,CALLS,3,exact
            shop:s2,shop:s1,CALLS,3,inferred
        "#]]
        .assert_eq(&[nodes, relationships].map(|it| fs::read_to_string(it.path).unwrap()).concat());
        assert!(Tables::write(&cx, folder.path(), Some("../up")).is_err());
    }
}
