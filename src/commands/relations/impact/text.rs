//! An impact as text: the totals first, then each list with a share of the budget.

use super::cause::{Cause, ChangeSet, Removed};
use super::{Dependent, Impact};
use crate::base::model::EdgeKind;
use crate::render::cite::{Definition, Use, spread, write_uses};
use crate::render::page::{count, some_of};
use crate::render::unconfirmed::{PossibleUse, tally, write_possible};
use crate::render::{Answer, Page};

const MOST_NAMES_SHOWN: usize = 5;
const MOST_TESTS_SHOWN: usize = 3;
const MOST_POSSIBLE_QUOTED: usize = 10;
const SHALLOW: &str = "This clone is shallow and lacks the commit where the branches parted, so \
                       what changed on the other branch is counted too; `git fetch --unshallow` \
                       mends that.";

impl Answer for Impact {
    fn write(&self, page: &mut Page) {
        let since = self.since.as_deref();
        let scope =
            since.map_or_else(String::new, |since| format!(" on files changed since {since}"));
        if self.shallow {
            page.keep(SHALLOW);
        }
        match &self.cause {
            Cause::Symbol { symbol, .. } => {
                page.keep(format_args!("Impact of {}{scope}", symbol.definition));
                symbol.write_namesakes(page);
            }
            Cause::File { file, .. } => page.keep(format_args!("Impact of {file}{scope}")),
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
            Cause::Symbol { unconfirmed, .. } => {
                unconfirmed.write_at_most(page, MOST_POSSIBLE_QUOTED)
            }
            Cause::File { possible, .. } => write_possible_uses(page, "Possible uses", possible),
            Cause::Changes(ChangeSet { unresolved_calls, skipped_files, .. }) => {
                let calls = count(*unresolved_calls, "unresolved call");
                let files = count(*skipped_files, "file");
                page.keep(format_args!(
                    "Not counted: {calls} of the changed names; {files} skipped."
                ));
            }
        }
    }
}

impl Impact {
    /// An empty or a short list of tests must not read as "safe".
    pub(super) fn warnings_about_tests(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        warnings.extend(self.shallow.then(|| SHALLOW.into()));
        if !self.untested.is_empty() {
            warnings.push(format!(
                "No test is known to run {}.",
                some_of(&self.untested, 2 * MOST_NAMES_SHOWN)
            ));
        }
        let is_unchanged = matches!(&self.cause, Cause::Changes(changes) if changes.is_empty());
        if let Cause::Changes(ChangeSet { unindexed, .. }) = &self.cause
            && !unindexed.is_empty()
        {
            warnings.push(format!(
                "Changed outside the graph, so any test may be affected: {}",
                some_of(unindexed, 2 * MOST_NAMES_SHOWN)
            ));
        }
        if warnings.is_empty() && self.tests.is_empty() && !is_unchanged {
            warnings.push("No test is known to reach this, which does not make it safe.".into());
        }
        warnings
    }

    fn write_totals(&self, page: &mut Page) {
        let (symbols, files) =
            (count(self.totals.symbols, "symbol"), count(self.totals.files, "file"));
        let (tests, routes) =
            (count(self.tests.len(), "test file"), count(self.routes.len(), "route"));
        page.keep(format_args!("Reaches {symbols} in {files}, {tests}, {routes}"));
        if !self.untested.is_empty() && !matches!(self.cause, Cause::Changes(_)) {
            page.keep(format_args!(
                "No test is known to run {}",
                some_of(&self.untested, MOST_NAMES_SHOWN)
            ));
        }
        let verdict = match (&self.cause, self.public_api.as_slice()) {
            (Cause::Changes(changes), []) if !changes.removed.is_empty() => {
                "not among what remains".into()
            }
            (_, []) => "no".into(),
            (Cause::Symbol { .. }, _) => "yes".into(),
            (_, names) => some_of(names, 2 * MOST_NAMES_SHOWN),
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
        let symbols = count(self.changed.len(), "symbol");
        let files = count(self.changed_files.len() - self.generated.len(), "file");
        page.keep(format_args!("Changed since {since}: {symbols} in {files}"));
        let removed = self.removed.chunk_by(|a, b| a.file == b.file);
        let row = |all: &[Removed]| {
            format!("{}: {}", all[0].file, some_of(all.iter().map(|it| &it.name), MOST_NAMES_SHOWN))
        };
        write_list(page, "Removed", 10, removed.map(row).collect());
        if !self.orphans.is_empty() {
            page.keep(format_args!("Still using a removed name: {}", spread(&self.orphans, "use")));
            page.part(20, |page| write_uses(page, &self.orphans, |_| String::new()));
        }
        if !self.risks.is_empty() {
            page.keep("The riskiest first:");
            page.part(35, |page| {
                for risk in &self.risks {
                    risk.write(page);
                }
            });
        }
        if !self.possible.is_empty() {
            let title = "Possible uses of what is gone or has a new signature";
            page.part(20, |page| write_possible_uses(page, title, &self.possible));
        }
        let is_calm = |symbol: &&Definition| !self.risks.iter().any(|risk| risk.is_about(symbol));
        let calm: Vec<&Definition> = self.changed.iter().filter(is_calm).collect();
        let row = |all: &[&Definition]| {
            let names = all.iter().map(|symbol| format!("{} {}", symbol.name, symbol.lines));
            format!("{}: {}", all[0].file, some_of(names, 2 * MOST_NAMES_SHOWN))
        };
        let title = if self.risks.is_empty() { "Changed" } else { "Also changed" };
        write_list(page, title, 20, calm.chunk_by(|a, b| a.file == b.file).map(row).collect());
        for (title, paths) in
            [("Generated", &self.generated), ("Changed but not indexed", &self.unindexed)]
        {
            if !paths.is_empty() {
                page.keep(format_args!("{title}: {}", some_of(paths, MOST_NAMES_SHOWN)));
            }
        }
    }
}

fn write_possible_uses(page: &mut Page, title: &str, possible: &[PossibleUse]) {
    page.keep(format_args!("{title}: {}", tally(possible)));
    write_possible(page, possible, MOST_POSSIBLE_QUOTED);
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
