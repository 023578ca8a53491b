//! A file's symbols with their line ranges, in a small part of the file's own size.

use std::cmp::Reverse;

use serde::Serialize;

use super::page::{clip, count, some_of};
use super::{Answer, Page};
use crate::base::model::{Lines, SymbolFlags, SymbolKind};
use crate::snapshot::{File, Symbol};

const LONGEST_SIGNATURE: usize = 110;
const LONGEST_DOC: usize = 100;
const PACKED_WIDTH: usize = 200;
const MOST_IMPORTERS_SHOWN: usize = 5;
const MOST_IMPORTERS_IN_BRIEF: usize = 2;
/// In lines. A brief outline leaves out a shorter nested function, and the one-line methods of a
/// shorter type.
const SHORTEST_BRIEF_LOCAL: u32 = 20;
const LONG_OWNER: u32 = 60;

#[derive(Serialize)]
pub struct Outline {
    file: String,
    lines: u32,
    /// Why the file is only partly parsed.
    fault: Option<String>,
    /// In source order, each owner before its members.
    symbols: Vec<OutlinedSymbol>,
    /// Source files first.
    importers: Vec<String>,
    #[serde(skip)]
    richest: Detail,
}

#[derive(Serialize)]
struct OutlinedSymbol {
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
    uses: usize,
}

/// The richest that fits is used.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    Docs,
    Signatures,
    Names,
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
            symbols: file
                .symbols()
                .filter(|it| !it.is_inline_member())
                .map(OutlinedSymbol::of)
                .collect(),
            importers: importers.into_iter().map(|importer| importer.path().into()).collect(),
            richest: Detail::Signatures,
        }
    }

    /// Of one symbol and what is inside it.
    pub fn of_symbol(outer: Symbol<'_>) -> Self {
        let inside = outer
            .file()
            .symbols()
            .filter(|symbol| symbol.with_owners().any(|owner| owner == outer));
        Self { symbols: inside.map(OutlinedSymbol::of).collect(), ..Self::of(outer.file()) }
    }

    /// For an agent that did not ask for it: names and ranges, without what is too short to be read
    /// by itself.
    pub fn in_brief(file: File<'_>) -> Self {
        let is_read_alone = |symbol: &Symbol<'_>| match symbol.owner() {
            None => true,
            Some(_) if symbol.flags().contains(SymbolFlags::LOCAL) => {
                symbol.lines().count() >= SHORTEST_BRIEF_LOCAL
            }
            Some(owner) => {
                symbol.lines().count() > 1
                    || symbol.kind().is_callable() && owner.lines().count() >= LONG_OWNER
            }
        };
        let symbols =
            file.symbols().filter(|symbol| symbol.with_owners().all(|it| is_read_alone(&it)));
        Self {
            symbols: symbols.map(OutlinedSymbol::of).collect(),
            richest: Detail::Names,
            ..Self::of(file)
        }
    }

    pub fn with_docs(self) -> Self {
        Self { richest: Detail::Docs, ..self }
    }

    /// In at most `limit` characters.
    pub fn text(&self, limit: usize) -> String {
        Page::render(limit, |page| self.write(page))
    }

    pub fn write_symbols(&self, page: &mut Page) {
        let all: Vec<&OutlinedSymbol> = self.symbols.iter().collect();
        let details = [Detail::Docs, Detail::Signatures, Detail::Names]
            .into_iter()
            .filter(|&it| it >= self.richest);
        let fitting =
            details.map(|detail| (detail, rows(&all, detail))).find(|(_, rows)| page.fits(rows));
        if fitting.as_ref().is_none_or(|&(detail, _)| detail > self.richest) {
            page.note_cut();
        }
        let rows = fitting.map_or_else(|| self.most_used(page), |(_, rows)| rows);
        rows.iter().for_each(|row| page.line(row));
    }

    /// As many names as fit: outer symbols before inner ones, and of those the most used.
    fn most_used(&self, page: &Page) -> Vec<String> {
        let mut ranking: Vec<usize> = (0..self.symbols.len()).collect();
        ranking.sort_by_key(|&at| (self.symbols[at].depth, Reverse(self.symbols[at].uses)));
        let best = |number: usize| {
            let mut chosen = ranking[..number].to_vec();
            chosen.sort_unstable();
            let mut rows = rows(
                &chosen.iter().map(|&at| &self.symbols[at]).collect::<Vec<_>>(),
                Detail::Names,
            );
            rows.push(format!(
                "… and {} less used; `codegraph find --in FILE NAME` finds one",
                ranking.len() - number
            ));
            rows
        };
        let numbers: Vec<usize> = (1..ranking.len()).collect();
        best(numbers.partition_point(|&number| page.fits(&best(number))))
    }
}

/// A symbol that needs no line of its own shares one with its neighbours, as `name range`. So do
/// like headings.
fn rows(entries: &[&OutlinedSymbol], detail: Detail) -> Vec<String> {
    let top = entries.first().map_or(0, |first| first.depth);
    let mut rows: Vec<String> = Vec::new();
    let mut open_depth = None;
    for (at, entry) in entries.iter().enumerate() {
        let indent = " ".repeat(entry.depth.saturating_sub(top));
        let has_members =
            |at: usize| entries.get(at + 1).is_some_and(|next| next.depth > entries[at].depth);
        let is_twin = |other: usize| {
            entries
                .get(other)
                .is_some_and(|it| (it.depth, &it.heading) == (entry.depth, &entry.heading))
                && !has_members(other)
        };
        let follows_twin = at.checked_sub(1).is_some_and(is_twin);
        let is_packed = match detail {
            Detail::Docs => false,
            Detail::Signatures => entry.is_value() || follows_twin || is_twin(at + 1),
            Detail::Names => true,
        };
        if !is_packed || has_members(at) {
            rows.push(format!("{indent}{} {}", entry.lines, entry.heading(detail)));
            open_depth = None;
            continue;
        }
        let label =
            if detail == Detail::Names || entry.is_value() { &entry.name } else { &entry.heading };
        match rows
            .last_mut()
            .filter(|row| open_depth == Some(entry.depth) && row.len() < PACKED_WIDTH)
        {
            Some(row) if follows_twin => row.push_str(&format!(" & {}", entry.lines)),
            Some(row) => row.push_str(&format!(", {label} {}", entry.lines)),
            None => rows.push(format!("{indent}{label} {}", entry.lines)),
        }
        open_depth = Some(entry.depth);
    }
    rows
}

impl Answer for Outline {
    fn write(&self, page: &mut Page) {
        let is_brief = self.richest == Detail::Names;
        let symbols = if is_brief {
            String::new()
        } else {
            format!(", {}", count(self.symbols.len(), "symbol"))
        };
        page.line(format_args!("{}: {}{symbols}", self.file, count(self.lines as usize, "line")));
        if let Some(fault) = &self.fault {
            page.keep(format_args!("Only partly parsed, so symbols may be missing: {fault}"));
        }
        if !self.importers.is_empty() {
            page.line(format_args!(
                "Imported by {}",
                some_of(
                    &self.importers,
                    if is_brief { MOST_IMPORTERS_IN_BRIEF } else { MOST_IMPORTERS_SHOWN }
                )
            ));
        }
        self.write_symbols(page);
    }
}

impl OutlinedSymbol {
    fn of(symbol: Symbol<'_>) -> Self {
        let depth = symbol.with_owners().count() - 1;
        // A method written outside its type still says whose it is.
        let name = if depth == 0 { symbol.qualified_name() } else { symbol.name().into() };
        Self {
            heading: heading(symbol, &name),
            name,
            kind: symbol.kind(),
            depth,
            lines: symbol.lines(),
            signature: symbol.signature().into(),
            doc: symbol.doc().into(),
            exported: symbol.is_exported(),
            uses: symbol.incoming_count(),
        }
    }

    /// Whether its name says nearly all that its signature would.
    fn is_value(&self) -> bool {
        use SymbolKind::{Constant, Property, Variable, Variant};
        matches!(self.kind, Constant | Variable | Property | Variant)
    }

    fn heading(&self, detail: Detail) -> String {
        match detail {
            Detail::Docs if !self.doc.is_empty() => {
                format!("{} — {}", self.heading, clip(&self.doc, LONGEST_DOC))
            }
            Detail::Docs | Detail::Signatures => self.heading.clone(),
            _ if self.kind.is_callable() => format!("{}()", self.name),
            _ => format!("{} {}", self.kind, self.name),
        }
    }
}

/// The signature under the given name, without the words that its shape already says.
pub fn heading(symbol: Symbol<'_>, name: &str) -> String {
    let signature = symbol.signature();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut places = signature
        .match_indices(symbol.name())
        .map(|(at, own)| (&signature[..at], &signature[at + own.len()..]));
    let Some((before, after)) =
        places.find(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))
    else {
        return format!("{} {name}", symbol.kind());
    };
    let is_implied = |word: &str| {
        let opens_a_function =
            || symbol.file().language().definition_keywords().any(|keyword| keyword == word);
        matches!(word, "public" | "declare")
            || symbol.kind().is_callable() && (word == "const" || opens_a_function())
    };
    let mut before: String =
        before.split_inclusive(' ').filter(|word| !is_implied(word.trim_end())).collect();
    // Go's receiver, whose type the name holds already.
    if symbol.receiver().is_some() && before.starts_with('(') && name != symbol.name() {
        before.clear();
    }
    let name = if before.ends_with([':', '.']) { symbol.name() } else { name };
    let after = after
        .strip_prefix(" = ")
        .filter(|parameters| parameters.starts_with(['(', '<']))
        .filter(|_| symbol.kind().is_callable())
        .unwrap_or(after);
    let after = after.replacen("(self, ", "(", 1).replacen("(self)", "()", 1);
    format!("{before}{name}{}", clip(&after, LONGEST_SIGNATURE.saturating_sub(name.len()).max(2)))
}
