//! Hits with the source around them: whole symbols, or some lines.

use serde::Serialize;

use super::{FileHits, Hits};
use crate::base::model::{Lines, SymbolFlags};
use crate::graph::Context;
use crate::render::excerpt::{self, Excerpt};
use crate::render::page::count;
use crate::render::{Answer, Page, source};
use crate::snapshot::{File, Symbol};

/// In tokens, and within what Claude Code shows of a command's output.
const BUDGET: usize = 6000;
/// In bytes. When less than this would be left for each, the later hits are only listed.
const LEAST_SHARE: usize = 900;
/// In lines. A hit between the members of a longer type is shown by itself.
const LONGEST_TYPE: u32 = 60;
/// No budget holds the source of more, so later files are not read.
const MOST_EXCERPTS: usize = 400;
/// Of the room, in percent, for the hits whose source is not shown.
const REST_SHARE: usize = 20;

#[derive(Clone, Copy)]
pub enum Surroundings {
    Symbols,
    Lines { before: u32, after: u32 },
}

#[derive(Serialize)]
pub struct Listing {
    #[serde(flatten)]
    hits: Hits,
    source: Vec<Excerpt>,
}

#[derive(Serialize)]
pub struct FileNames {
    #[serde(flatten)]
    hits: Hits,
}

impl Listing {
    pub fn of(cx: &Context<'_>, hits: Hits, surroundings: Surroundings) -> Self {
        let mut source = Vec::new();
        for found in hits.files.iter().filter(|found| found.kind.is_some()) {
            let file = cx.graph.file_at(&found.path).filter(|_| source.len() < MOST_EXCERPTS);
            if let Some((file, text)) =
                file.and_then(|file| Some((file, file.read(&cx.workspace.root)?)))
            {
                let mut excerpts = match surroundings {
                    Surroundings::Symbols => symbols(file, &text, found),
                    Surroundings::Lines { before, after } => {
                        windows(file, &text, found, before, after)
                    }
                };
                for excerpt in &mut excerpts {
                    found.hits().for_each(|hit| excerpt.highlight(hit.line, 1.0));
                }
                source.append(&mut excerpts);
            }
        }
        Self { hits, source }
    }

    /// The hits that some excerpts do not hold.
    fn beyond(&self, shown: &[&Excerpt]) -> Hits {
        let mut rest = self.hits.clone();
        shown.iter().for_each(|excerpt| rest.leave_out(&excerpt.file, excerpt.range));
        rest
    }
}

/// Each outermost symbol once, in source order.
fn symbols(file: File<'_>, text: &str, found: &FileHits) -> Vec<Excerpt> {
    let mut symbols: Vec<Symbol<'_>> =
        found.hits().filter_map(|hit| enclosing(file, hit.line)).collect();
    symbols.sort_unstable();
    symbols.dedup_by(|inner, outer| inner.with_owners().any(|owner| owner == *outer));
    symbols.into_iter().map(|symbol| Excerpt::of(symbol, text)).collect()
}

/// What a reader would open for a hit: a whole function and not a closure in it, and a short type
/// and not one of its fields.
fn enclosing(file: File<'_>, line: u32) -> Option<Symbol<'_>> {
    let innermost = file.symbol_at(line)?;
    let is_whole = |symbol: &Symbol<'_>| {
        !symbol.flags().contains(SymbolFlags::LOCAL)
            && (symbol.lines().count() > 1
                || symbol.kind().is_callable()
                || symbol.owner().is_none())
    };
    let symbol = innermost.with_owners().find(is_whole)?;
    let is_long_type = !symbol.kind().is_callable()
        && symbol.lines().count() > LONGEST_TYPE
        && symbol.members().any(|member| member.kind().is_callable());
    (!is_long_type || symbol.line() == line).then_some(symbol)
}

/// Windows that touch are joined. Each is named after the symbol of its first hit.
fn windows(file: File<'_>, text: &str, found: &FileHits, before: u32, after: u32) -> Vec<Excerpt> {
    let mut windows: Vec<(u32, Lines)> = Vec::new();
    for hit in found.hits() {
        let start = hit.line.saturating_sub(before).max(1);
        let end = hit.line.saturating_add(after).min(file.line_count());
        match windows.last_mut() {
            Some((_, last)) if start <= last.end + 1 => last.end = end,
            _ => windows.push((hit.line, Lines { start, end })),
        }
    }
    let excerpt = |(hit, range): (u32, Lines)| {
        let name = enclosing(file, hit).map_or("(top level)".into(), |symbol| {
            format!("in {} ({})", symbol.qualified_name(), symbol.lines())
        });
        Excerpt::of_lines(name, file.path(), range, source::slice(text, range))
    };
    windows.into_iter().map(excerpt).collect()
}

impl Answer for Listing {
    fn write(&self, page: &mut Page) {
        page.keep(self.hits.headline());
        let mut room = page.room() / 100 * (100 - REST_SHARE);
        let fits = |excerpt: &&Excerpt| {
            room.checked_sub(excerpt.size().min(LEAST_SHARE)).map(|left| room = left).is_some()
        };
        let shown: Vec<&Excerpt> = self.source.iter().take_while(fits).collect();
        if shown.len() < self.source.len() {
            page.note_cut();
        }
        let rest = self.beyond(&shown);
        let caveat = self.hits.caveat();
        let listed = Page::render(usize::MAX, |listed| {
            rest.write_files(listed, page.room() / 100 * REST_SHARE)
        });
        let heading = format!("Also {}:", count(rest.count(), "line"));
        let room = page.room().saturating_sub(listed.len() + heading.len() + caveat.len() + 2);
        page.section(room, |page| excerpt::write_all(page, &shown));
        if !rest.files.is_empty() {
            page.keep(heading);
            listed.lines().for_each(|line| page.line(line));
        }
        page.keep(caveat);
    }

    fn usual_budget(&self) -> usize {
        BUDGET
    }

    fn is_empty(&self) -> bool {
        self.hits.is_empty()
    }
}

impl Hits {
    pub fn into_file_names(self) -> FileNames {
        FileNames { hits: self }
    }
}

impl Answer for FileNames {
    fn write(&self, page: &mut Page) {
        self.hits.files.iter().for_each(|file| page.line(&file.path));
    }

    fn is_empty(&self) -> bool {
        self.hits.is_empty()
    }

    fn is_for_pipe(&self) -> bool {
        true
    }
}
