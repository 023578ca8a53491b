//! An exploration as text: the path, the source, and in brief what else there is.

use super::{BUDGET, Exploration, NOTHING, Relevant};
use crate::render::excerpt::size;
use crate::render::page::{bracketed, some_of};
use crate::render::{Answer, Page};
use crate::search::weights;

const MOST_TESTS_SHOWN: usize = 2;
const MOST_WORDS_SHOWN: usize = 5;
/// In bytes, for notes and rules.
const REMARKS_ROOM: usize = 1200;

impl Answer for Exploration {
    fn write(&self, page: &mut Page) {
        self.write_opening(page);
        for passage in &self.source {
            passage.excerpt.rows(passage.room).iter().for_each(|row| page.line(row));
        }
        self.write_closing(page);
    }

    fn usual_budget(&self) -> usize {
        BUDGET
    }

    fn is_empty(&self) -> bool {
        self.path.is_empty() && self.symbols.is_empty()
    }
}

impl Exploration {
    /// The most that all but the source can take.
    pub(super) fn size_without_source(&self) -> usize {
        Page::render(usize::MAX, |page| {
            self.write_opening(page);
            self.write_closing(page);
        })
        .len()
    }

    fn write_opening(&self, page: &mut Page) {
        self.method.notice.iter().for_each(|notice| page.keep(notice));
        if self.is_empty() {
            return page.keep(NOTHING);
        }
        if !self.unknown_words.is_empty() {
            page.line(format_args!(
                "Words that no symbol holds: {}",
                some_of(&self.unknown_words, MOST_WORDS_SHOWN)
            ));
        }
        if !self.path.is_empty() {
            let names = self.path.iter().map(|hop| {
                format!("{}{}", hop.symbol.definition.name, if hop.guess { " [guess]" } else { "" })
            });
            page.line(format_args!("Call path: {}", Vec::from_iter(names).join(" → ")));
        }
        page.section(REMARKS_ROOM.min(page.room() / 4), |page| self.remarks.write(page, true));
    }

    fn write_closing(&self, page: &mut Page) {
        let is_shown = |symbol: &Relevant| {
            let at = &symbol.definition;
            let mut excerpts = self.source.iter().map(|passage| &passage.excerpt);
            excerpts.any(|it| {
                it.file == at.file
                    && it.range.start <= at.lines.start
                    && at.lines.end <= it.range.end
            })
        };
        let all = self.path.iter().map(|hop| &hop.symbol).chain(&self.symbols);
        let listed: Vec<&Relevant> =
            all.filter(|it| !is_shown(it) || !it.marks.is_empty()).collect();
        let fitting = (1..=listed.len())
            .take_while(|&shown| size(&rows(&listed[..shown])) <= weights::LIST_ROOM)
            .count();
        rows(&listed[..fitting]).iter().for_each(|row| page.line(row));
        if !self.tests.is_empty() {
            page.line(format_args!(
                "Tests: {}",
                some_of(self.tests.iter().map(|test| test.row(1)), MOST_TESTS_SHOWN)
            ));
        }
    }
}

/// A row for each file. `.name` has the owner of the symbol before it.
fn rows(symbols: &[&Relevant]) -> Vec<String> {
    let mut files: Vec<&str> = Vec::new();
    for symbol in symbols {
        if !files.contains(&symbol.definition.file.as_str()) {
            files.push(&symbol.definition.file);
        }
    }
    let mut rows = Vec::from_iter(
        files.first().map(|_| "Also (`codegraph show A B…` prints any of them):".to_owned()),
    );
    for file in files {
        let mut last_owner = "";
        let mut items = Vec::new();
        for Relevant { definition, marks } in symbols.iter().filter(|it| it.definition.file == file)
        {
            let name = definition.name.as_str();
            let owner = name.rsplit_once('.').map_or("", |(owner, _)| owner);
            let short = if owner == last_owner { &name[owner.len()..] } else { name };
            last_owner = if definition.kind.is_type() { name } else { owner };
            items.push(format!("{short} {}{}", definition.lines, bracketed(marks)));
        }
        rows.push(format!(" {file}: {}", items.join("; ")));
    }
    rows
}
