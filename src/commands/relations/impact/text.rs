//! An impact as text: the totals first, then each list with a share of the budget.

use super::{Cause, ChangeSet, Dependent, Impact};
use crate::base::model::EdgeKind;
use crate::render::cite::{Use, spread, write_uses};
use crate::render::page::{count, some_of};
use crate::render::{Answer, Page};

const MOST_NAMES_SHOWN: usize = 5;
const MOST_TESTS_SHOWN: usize = 3;

impl Answer for Impact {
    fn write(&self, page: &mut Page) {
        let since = self.since.as_deref();
        match &self.cause {
            Cause::Symbol { symbol, .. } => {
                let scope = since
                    .map_or_else(String::new, |since| format!(" on files changed since {since}"));
                page.keep(format_args!("Impact of {}{scope}", symbol.definition));
                symbol.write_namesakes(page);
            }
            Cause::Changes(changes) if changes.is_empty() => {
                return page.keep(format_args!(
                    "Nothing has changed since {}.",
                    since.unwrap_or_default()
                ));
            }
            Cause::Changes(changes) => changes.write(page, since.unwrap_or_default()),
        }
        self.write_totals(page);
        if !self.direct.is_empty() {
            page.keep(format_args!("Direct: {}", spread(&self.direct, "use")));
            page.part(40, |page| write_uses(page, &self.direct, |used| self.mark(used)));
        }
        write_list(page, "Routes", 25, self.routes.iter().map(|route| route.row()).collect());
        write_list(
            page,
            "Tests",
            40,
            self.tests.iter().map(|test| test.row(MOST_TESTS_SHOWN)).collect(),
        );
        let by_file = self.transitive.chunk_by(|a, b| (a.hop, &a.file) == (b.hop, &b.file));
        write_list(page, "Transitive", 60, by_file.map(dependents_row).collect());
        match &self.cause {
            Cause::Symbol { doubts, .. } => doubts.write(page),
            Cause::Changes(ChangeSet { unresolved_calls, skipped_files, .. }) => {
                let (calls, files) =
                    (count(*unresolved_calls, "unresolved call"), count(*skipped_files, "file"));
                page.keep(format_args!(
                    "Not counted: {calls} of the changed names; {files} skipped."
                ));
            }
        }
    }
}

impl Impact {
    fn write_totals(&self, page: &mut Page) {
        let (symbols, files) =
            (count(self.totals.symbols, "symbol"), count(self.totals.files, "file"));
        let (tests, routes) =
            (count(self.tests.len(), "test file"), count(self.routes.len(), "route"));
        page.keep(format_args!("Reaches {symbols} in {files}, {tests}, {routes}"));
        let verdict = match (&self.cause, self.public_api.as_slice()) {
            (Cause::Changes(changes), []) if !changes.removed.is_empty() => {
                "not among what remains".into()
            }
            (_, []) => "no".into(),
            (Cause::Symbol { .. }, _) => "yes".into(),
            (Cause::Changes(_), names) => some_of(names, 2 * MOST_NAMES_SHOWN),
        };
        match self.public_dependents {
            0 => page.keep(format_args!("Public API: {verdict}")),
            public => page.keep(format_args!(
                "Public API: {verdict}; it reaches {}",
                count(public, "public symbol")
            )),
        }
    }

    fn mark(&self, used: &Use) -> String {
        let to = used.to.as_deref().unwrap_or_default();
        match &self.cause {
            Cause::Symbol { symbol, .. }
                if symbol.definition.name == to && used.kind == EdgeKind::Call =>
            {
                String::new()
            }
            Cause::Symbol { symbol, .. } if symbol.definition.name == to => used.kind.to_string(),
            _ => format!("{} {to}", used.kind),
        }
    }
}

impl ChangeSet {
    fn is_empty(&self) -> bool {
        self.changed_files.is_empty() && self.removed.is_empty() && self.unindexed.is_empty()
    }

    fn write(&self, page: &mut Page, since: &str) {
        let (symbols, files) =
            (count(self.changed.len(), "symbol"), count(self.changed_files.len(), "file"));
        page.keep(format_args!("Changed since {since}: {symbols} in {files}"));
        page.part(20, |page| {
            for changed in self.changed.chunk_by(|a, b| a.file == b.file) {
                let names =
                    changed.iter().map(|symbol| format!("{} {}", symbol.name, symbol.lines));
                page.line(format_args!(
                    "  {}: {}",
                    changed[0].file,
                    some_of(names, 2 * MOST_NAMES_SHOWN)
                ));
            }
        });
        let removed = self.removed.chunk_by(|a, b| a.file == b.file);
        let row = |all: &[super::Removed]| {
            format!("{}: {}", all[0].file, some_of(all.iter().map(|it| &it.name), MOST_NAMES_SHOWN))
        };
        write_list(page, "Removed", 10, removed.map(row).collect());
        if !self.orphans.is_empty() {
            page.keep(format_args!("Still using a removed name: {}", spread(&self.orphans, "use")));
            page.part(20, |page| write_uses(page, &self.orphans, |_| String::new()));
        }
        if !self.unindexed.is_empty() {
            page.keep(format_args!(
                "Changed but not indexed: {}",
                some_of(&self.unindexed, MOST_NAMES_SHOWN)
            ));
        }
    }
}

fn write_list(page: &mut Page, title: &str, share: usize, rows: Vec<String>) {
    if !rows.is_empty() {
        page.keep(format_args!("{title}:"));
        page.part(share, |page| rows.iter().for_each(|row| page.line(format_args!("  {row}"))));
    }
}

/// The dependents of one hop in one file.
fn dependents_row(dependents: &[Dependent]) -> String {
    let Dependent { file, line, hop, via, .. } = &dependents[0];
    let names =
        dependents.iter().map(|dependent| dependent.name.as_deref().unwrap_or("(top level)"));
    let others =
        if dependents.iter().all(|dependent| dependent.via == *via) { "" } else { " and others" };
    format!("{file}:{line} {} [hop {hop}, via {via}{others}]", some_of(names, MOST_NAMES_SHOWN))
}
