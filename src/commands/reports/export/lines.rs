//! The whole graph as JSON Lines, file by file. The same code gives the same bytes.

use std::io::{self, Write};

use serde::Serialize;

use crate::base::model::{EdgeKind, ImportFlags, SymbolFlags, SymbolKind};
use crate::commands::navigate::files::FileInfo;
use crate::commands::navigate::routes::Route;
use crate::render::cite::Confidence;
use crate::snapshot::{File, Graph, Import, Site, Symbol};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Record<'a> {
    File(FileInfo),
    Symbol(SymbolRecord<'a>),
    Import(ImportRecord<'a>),
    /// An import that leads to no indexed file.
    External(ImportRecord<'a>),
    Call(SiteRecord<'a>),
    /// Any other resolved use of a name.
    Edge(SiteRecord<'a>),
    Route(Route),
    /// With the path and the handler of the route that serves it.
    Request(Route),
}

#[derive(Serialize)]
struct SymbolRecord<'a> {
    file: &'a str,
    name: &'a str,
    kind: SymbolKind,
    start: u32,
    end: u32,
    line: u32,
    qualified: String,
    exported: bool,
    signature: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    doc: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    decorators: Vec<&'a str>,
}

#[derive(Serialize)]
struct ImportRecord<'a> {
    from: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<&'a str>,
    line: u32,
    specifier: &'a str,
    eager: bool,
}

#[derive(Serialize)]
struct SiteRecord<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<EdgeKind>,
    file: &'a str,
    line: u32,
    name: &'a str,
    from: Option<End<'a>>,
    to: Option<End<'a>>,
    confidence: Confidence,
}

/// Names a symbol record by its `file`, `name` and `line`.
#[derive(Serialize)]
struct End<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    name: &'a str,
    line: u32,
}

pub fn write_json_lines(graph: Graph<'_>, out: &mut impl Write) -> io::Result<()> {
    for record in graph.files().flat_map(records) {
        serde_json::to_writer(&mut *out, &record)?;
        out.write_all(b"\n")?;
    }
    out.flush()
}

fn records(file: File<'_>) -> impl Iterator<Item = Record<'_>> {
    let written = file.imports().filter(|import| !import.flags.contains(ImportFlags::IMPLICIT));
    [Record::File(FileInfo::of(file))]
        .into_iter()
        .chain(file.symbols().map(symbol))
        .chain(written.map(import))
        .chain(file.sites().filter_map(site))
        .chain(file.routes().map(|route| Record::Route(Route::of(route))))
        .chain(file.requests().map(|request| Record::Request(Route::of(request))))
}

fn symbol(symbol: Symbol<'_>) -> Record<'_> {
    Record::Symbol(SymbolRecord {
        file: symbol.file().path(),
        name: symbol.name(),
        kind: symbol.kind(),
        start: symbol.lines().start,
        end: symbol.lines().end,
        line: symbol.line(),
        qualified: symbol.qualified_name(),
        exported: symbol.is_exported(),
        signature: symbol.signature(),
        doc: symbol.doc(),
        decorators: symbol.decorators().collect(),
    })
}

fn import(import: Import<'_>) -> Record<'_> {
    let Import { from, to, line, specifier, .. } = import;
    let record = ImportRecord {
        from: from.path(),
        to: to.map(File::path),
        line,
        specifier,
        eager: import.is_eager(),
    };
    if to.is_some() { Record::Import(record) } else { Record::External(record) }
}

fn site<'a>(site: Site<'a>) -> Option<Record<'a>> {
    let end = |symbol: Symbol<'a>, file| End { file, name: symbol.name(), line: symbol.line() };
    let record = |kind, to: Option<Symbol<'a>>| SiteRecord {
        kind,
        file: site.file().path(),
        line: site.line(),
        name: site.name(),
        from: site.from().map(|from| end(from, None)),
        to: to.map(|to| end(to, Some(to.file().path()))),
        confidence: Confidence::of(site),
    };
    // The format counts a binding inside a function as no target.
    let is_local = |to: &Symbol<'_>| {
        to.file() == site.file()
            && to.kind() == SymbolKind::Function
            && to.flags().contains(SymbolFlags::LOCAL)
    };
    match site.kind() {
        EdgeKind::Call => Some(Record::Call(record(
            None,
            site.to().or_else(|| site.guess()).filter(|to| !is_local(to)),
        ))),
        kind => site.to().map(|to| Record::Edge(record(Some(kind), Some(to)))),
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::Repo;

    #[test]
    fn calls_are_linked_guessed_or_left_open() {
        let repo = Repo::new(
            "
//- a.ts
export class Van { deliver() {} }
//- b.ts
import { Van } from './a';
import 'zod';
function run(thing: any) {
  const inner = () => new Van();
  thing.deliver();
  inner();
}
",
        );
        let mut out = Vec::new();
        write_json_lines(repo.graph(), &mut out).unwrap();
        expect![[r#"
            {"type":"file","path":"a.ts","language":"typescript","kind":"source","lines":1,"symbols":2,"partial":false}
            {"type":"symbol","file":"a.ts","name":"Van","kind":"class","start":1,"end":1,"line":1,"qualified":"Van","exported":true,"signature":"class Van"}
            {"type":"symbol","file":"a.ts","name":"deliver","kind":"method","start":1,"end":1,"line":1,"qualified":"Van.deliver","exported":true,"signature":"deliver()"}
            {"type":"file","path":"b.ts","language":"typescript","kind":"source","lines":7,"symbols":2,"partial":false}
            {"type":"symbol","file":"b.ts","name":"run","kind":"function","start":3,"end":7,"line":3,"qualified":"run","exported":false,"signature":"function run(thing: any)"}
            {"type":"symbol","file":"b.ts","name":"inner","kind":"function","start":4,"end":4,"line":4,"qualified":"run.inner","exported":false,"signature":"const inner = ()"}
            {"type":"import","from":"b.ts","to":"a.ts","line":1,"specifier":"./a","eager":true}
            {"type":"external","from":"b.ts","line":2,"specifier":"zod","eager":true}
            {"type":"edge","kind":"import","file":"b.ts","line":1,"name":"Van","from":null,"to":{"file":"a.ts","name":"Van","line":1},"confidence":"exact"}
            {"type":"call","file":"b.ts","line":4,"name":"Van","from":{"name":"inner","line":4},"to":{"file":"a.ts","name":"Van","line":1},"confidence":"exact"}
            {"type":"call","file":"b.ts","line":5,"name":"deliver","from":{"name":"run","line":3},"to":{"file":"a.ts","name":"deliver","line":1},"confidence":"guess"}
            {"type":"call","file":"b.ts","line":6,"name":"inner","from":{"name":"run","line":3},"to":null,"confidence":"exact"}
        "#]].assert_eq(str::from_utf8(&out).unwrap());
    }
}
