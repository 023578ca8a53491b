//! A file's symbols with their line ranges, in a small part of the file's own size.

use serde::Serialize;

use super::page::{clip, count, some_of};
use super::{Answer, Page};
use crate::model::{Lines, SymbolKind};
use crate::snapshot::{File, Symbol};

const LONGEST_SIGNATURE: usize = 110;
const LONGEST_DOC: usize = 100;
const PACKED_WIDTH: usize = 200;
const MOST_IMPORTERS_SHOWN: usize = 5;

#[derive(Serialize)]
pub struct Outline {
    file: String,
    lines: u32,
    /// Why the file is only partly parsed.
    fault: Option<String>,
    /// In source order, each owner before its members.
    symbols: Vec<Entry>,
    /// Source files first.
    importers: Vec<String>,
    #[serde(skip)]
    richest: Detail,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    kind: SymbolKind,
    /// How many owners it has.
    depth: usize,
    #[serde(flatten)]
    lines: Lines,
    signature: String,
    doc: String,
    exported: bool,
    #[serde(skip)]
    heading: String,
    #[serde(skip)]
    has_members: bool,
}

/// The richest that fits is used. Only the last drops a symbol.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    Docs,
    Signatures,
    Names,
    TopLevel,
}

impl Outline {
    pub fn of(file: File<'_>) -> Self {
        let mut importers: Vec<File<'_>> = file.importers().map(|import| import.from).collect();
        importers.sort_unstable_by_key(|&importer| (importer.kind(), importer));
        importers.dedup();
        Self {
            file: file.path().into(),
            lines: file.line_count(),
            fault: file.fault().map(str::to_owned),
            symbols: entries(file.symbols()),
            importers: importers.into_iter().map(|importer| importer.path().into()).collect(),
            richest: Detail::Signatures,
        }
    }

    /// Of one symbol and what is inside it.
    pub fn of_symbol(outer: Symbol<'_>) -> Self {
        let inside = outer.file().symbols().filter(|symbol| symbol.with_owners().any(|owner| owner == outer));
        Self { symbols: entries(inside), ..Self::of(outer.file()) }
    }

    pub fn with_docs(self) -> Self {
        Self { richest: Detail::Docs, ..self }
    }

    /// In at most `limit` characters.
    pub fn text(&self, limit: usize) -> String {
        Page::render(limit, |page| self.write(page))
    }

    pub fn write_symbols(&self, page: &mut Page) {
        let details = [Detail::Docs, Detail::Signatures, Detail::Names].into_iter().filter(|&it| it >= self.richest);
        let fitting = details.map(|detail| (detail, self.rows(detail))).find(|(_, rows)| page.fits(rows));
        let (detail, rows) = fitting.unwrap_or_else(|| (Detail::TopLevel, self.rows(Detail::TopLevel)));
        if detail > self.richest {
            page.note_cut();
        }
        if detail == Detail::TopLevel && self.symbols.iter().any(|entry| entry.has_members) {
            page.line("Members are left out; `codegraph show NAME` lists those of one symbol.");
        }
        rows.iter().for_each(|row| page.line(row));
    }

    /// A symbol that needs no line of its own shares one with its neighbours, as `name range`.
    fn rows(&self, detail: Detail) -> Vec<String> {
        let top = self.symbols.first().map_or(0, |first| first.depth);
        let mut rows: Vec<String> = Vec::new();
        let mut open_depth = None;
        for entry in self.symbols.iter().filter(|entry| detail < Detail::TopLevel || entry.depth == top) {
            let indent = " ".repeat(entry.depth.saturating_sub(top));
            if !entry.is_packed(detail) {
                rows.push(format!("{indent}{} {}", entry.lines, entry.heading(detail)));
                open_depth = None;
                continue;
            }
            let item = format!("{} {}", entry.name, entry.lines);
            match rows.last_mut().filter(|row| open_depth == Some(entry.depth) && row.len() < PACKED_WIDTH) {
                Some(row) => row.extend([", ", &item]),
                None => rows.push(indent + &item),
            }
            open_depth = Some(entry.depth);
        }
        rows
    }
}

impl Answer for Outline {
    fn write(&self, page: &mut Page) {
        let (lines, symbols) = (count(self.lines as usize, "line"), count(self.symbols.len(), "symbol"));
        page.line(format_args!("{}: {lines}, {symbols}", self.file));
        if let Some(fault) = &self.fault {
            page.keep(format_args!("Only partly parsed, so symbols may be missing: {fault}"));
        }
        if !self.importers.is_empty() {
            page.line(format_args!("Imported by {}", some_of(&self.importers, MOST_IMPORTERS_SHOWN)));
        }
        self.write_symbols(page);
    }
}

fn entries<'a>(symbols: impl Iterator<Item = Symbol<'a>>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for symbol in symbols {
        let depth = symbol.with_owners().count() - 1;
        if let Some(last) = entries.last_mut() {
            last.has_members = last.depth < depth;
        }
        // A method written outside its type still says whose it is.
        let name = if depth == 0 { symbol.qualified_name() } else { symbol.name().into() };
        entries.push(Entry {
            heading: heading(symbol, &name),
            name,
            kind: symbol.kind(),
            depth,
            lines: symbol.lines(),
            signature: symbol.signature().into(),
            doc: symbol.doc().into(),
            exported: symbol.is_exported(),
            has_members: false,
        });
    }
    entries
}

impl Entry {
    fn is_packed(&self, detail: Detail) -> bool {
        use SymbolKind::{Constant, Property, Variable, Variant};
        match detail {
            Detail::Docs => false,
            Detail::Signatures => !self.has_members && matches!(self.kind, Constant | Variable | Property | Variant),
            Detail::Names => !self.has_members,
            Detail::TopLevel => true,
        }
    }

    fn heading(&self, detail: Detail) -> String {
        match detail {
            Detail::Docs if !self.doc.is_empty() => format!("{} — {}", self.heading, clip(&self.doc, LONGEST_DOC)),
            Detail::Docs | Detail::Signatures => self.heading.clone(),
            _ if self.kind.is_callable() => format!("{}()", self.name),
            _ => format!("{} {}", self.kind, self.name),
        }
    }
}

/// The signature under the given name, without the words that its shape already says.
pub(super) fn heading(symbol: Symbol<'_>, name: &str) -> String {
    let signature = symbol.signature();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut places =
        signature.match_indices(symbol.name()).map(|(at, own)| (&signature[..at], &signature[at + own.len()..]));
    let Some((before, after)) =
        places.find(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))
    else {
        return format!("{} {name}", symbol.kind());
    };
    let is_implied = |word: &str| {
        let opens_a_function = || symbol.file().language().definition_keywords().any(|keyword| keyword == word);
        matches!(word, "public" | "declare") || symbol.kind().is_callable() && (word == "const" || opens_a_function())
    };
    let before: String = before.split_inclusive(' ').filter(|word| !is_implied(word.trim_end())).collect();
    let name = if before.ends_with([':', '.']) { symbol.name() } else { name };
    let after = after
        .strip_prefix(" = ")
        .filter(|parameters| parameters.starts_with(['(', '<']))
        .filter(|_| symbol.kind().is_callable())
        .unwrap_or(after);
    let after = after.replacen("(self, ", "(", 1).replacen("(self)", "()", 1);
    format!("{before}{name}{}", clip(&after, LONGEST_SIGNATURE.saturating_sub(name.len()).max(2)))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::Repo;

    #[test]
    fn detail_is_dropped_before_any_symbol_is() {
        let repo = Repo::new(
            "
//- a.ts
export const LOW = 1, HIGH = 2;
export async function settle(invoice: Invoice, options: SettlementOptions): Promise<Receipt> {
  return 1;
}
export class Ledger {
  entries = [];
  public append(entry: LedgerEntry, position: number, notify: boolean): void {}
}
//- b.ts
import './a';
",
        );
        let outline = Outline::of(repo.graph().file_at("a.ts").unwrap());
        expect![[r#"
            a.ts: 8 lines, 6 symbols
            Imported by b.ts
            LOW 1, HIGH 1
            2-4 async settle(invoice: Invoice, options: SettlementOptions): Promise<Receipt>
            5-8 class Ledger
             entries 6
             7 append(entry: LedgerEntry, position: number, notify: boolean): void
            a.ts: 8 lines, 6 symbols
            Imported by b.ts
            LOW 1, HIGH 1, settle 2-4
            5-8 class Ledger
             entries 6, append 7
        "#]]
        .assert_eq(&(outline.text(1000) + &outline.text(180)));
        assert!((30..400).all(|limit| outline.text(limit).len() <= limit));
    }
}
