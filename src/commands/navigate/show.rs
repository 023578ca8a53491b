//! The source of a symbol with what surrounds it in the graph, or the source of a file.

use anyhow::{Context as _, Result};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::document::OrDocument;
use crate::base::model::Lines;
use crate::base::paths::file_name;
use crate::base::text::mark_prose;
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::commands::knowledge::remarks::Remarks;
use crate::commands::knowledge::{history, remarks};
use crate::commands::relations::callees;
use crate::commands::relations::impact::covering;
use crate::commands::relations::impact::covering::TestFile;
use crate::graph::edges::Link;
use crate::graph::select::Selection;
use crate::graph::{Context, edges, select};
use crate::memory::anchor::Place;
use crate::memory::target::SymbolOrPath;
use crate::render::cite::{Definition, Subject};
use crate::render::outline::Outline;
use crate::render::page::{bracketed, count, quoted, some_of};
use crate::render::unconfirmed::{Doubts, Unconfirmed};
use crate::render::{Answer, Page, source};
use crate::snapshot::{File, Symbol};

/// In lines. It stays when a long comment is folded.
const COMMENT_OPENING: usize = 2;
const LONGEST_COMMENT_AMONG_OTHERS: usize = 8;
const MOST_SHOWN: usize = 5;
const MOST_SHOWN_AMONG_OTHERS: usize = 3;
const MOST_METHODS_SHOWN: usize = 40;
/// How many calls away a test may be and still count as covering.
const TEST_DEPTH: u32 = 3;
/// Of the budget, in percent. The rest is for callers, callees and tests.
const SOURCE_SHARE: usize = 90;

#[derive(Serialize, Default)]
pub struct Shown {
    file: String,
    source: Vec<Excerpt>,
    #[serde(flatten)]
    symbol: Option<Surroundings>,
    #[serde(flatten)]
    remarks: Remarks,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_change: Option<String>,
    /// Stands in for a class or a file that is too long to print.
    #[serde(skip)]
    outline: Option<Outline>,
}

#[derive(Serialize)]
struct Excerpt {
    start: u32,
    lines: Vec<String>,
}

#[derive(Serialize)]
struct Surroundings {
    symbol: Subject,
    marks: Vec<String>,
    /// Outside tests, one for each calling symbol, the most used first.
    callers: Vec<Caller>,
    callees: Vec<Definition>,
    /// Of a type: the methods that are written outside it.
    methods: Vec<Definition>,
    /// What it extends, implements or overrides.
    bases: Vec<Definition>,
    /// What extends, implements or overrides it.
    heirs: Vec<Definition>,
    tests: Vec<TestFile>,
    uses: usize,
    unresolved_calls: usize,
    skipped_files: usize,
    #[serde(flatten)]
    unconfirmed: Unconfirmed,
    #[serde(skip)]
    is_callable: bool,
}

#[derive(Serialize)]
struct Caller {
    name: Option<String>,
    file: String,
    line: u32,
    #[serde(skip)]
    row: String,
}

/// What becomes of long comments while there is room for them.
#[derive(Clone, Copy)]
enum Comments {
    Whole,
    Folded,
}

impl Shown {
    /// The argument is a SYMBOL, a FILE, or `FILE:START-END`.
    pub fn of(cx: &Context<'_>, argument: &str) -> Result<Self> {
        if let Some((path, lines)) = select::line_range(argument) {
            let file = select::file(cx, path)?;
            if !file.symbols().any(|symbol| symbol.lines() == lines) {
                return Self::of_lines(cx, file, &[lines], None);
            }
        }
        if select::is_file(cx, argument) {
            let file = select::file(cx, argument)?;
            let shown = Self::of_lines(
                cx,
                file,
                &[Lines { start: 1, end: u32::MAX }],
                Some(Outline::of(file)),
            )?;
            return Ok(Self {
                remarks: Remarks::of(cx, &[file], &[Place::Path(file.path())]),
                ..shown
            });
        }
        let selection = select::symbol(cx, argument)?;
        let longest = selection
            .all
            .iter()
            .copied()
            .max_by_key(|it| it.lines().count())
            .unwrap_or(selection.first);
        let has_parts = !longest.kind().is_callable() && longest.members().next().is_some();
        let ranges: Vec<Lines> = selection.all.iter().map(|symbol| symbol.lines()).collect();
        let shown = Self::of_lines(
            cx,
            longest.file(),
            &ranges,
            has_parts.then(|| Outline::of_symbol(longest)),
        )?;
        let remarks = Remarks::of(
            cx,
            &[longest.file()],
            &[Place::Symbol(selection.first), Place::Path(&shown.file)],
        );
        Ok(Self { symbol: Some(Surroundings::of(cx, &selection)), remarks, ..shown })
    }

    /// The same, with the last commit that changed it.
    pub fn with_history(cx: &Context<'_>, argument: &str) -> Result<Self> {
        let shown = Self::of(cx, argument)?;
        let symbol = shown.symbol.is_some().then(|| select::symbol(cx, argument)).transpose()?;
        let target = symbol.map_or_else(
            || SymbolOrPath::Path(shown.file.clone()),
            |selection| SymbolOrPath::Symbol(selection.first),
        );
        Ok(Self { last_change: Some(history::last_change(cx, &target)?), ..shown })
    }

    /// A range that starts a symbol is widened to the comment above it.
    fn of_lines(
        cx: &Context<'_>,
        file: File<'_>,
        ranges: &[Lines],
        outline: Option<Outline>,
    ) -> Result<Self> {
        let changed = || format!("{} changed while it was being read; ask again", file.path());
        let text = file.read(&cx.workspace.root).with_context(changed)?;
        let mut printed_to = 0;
        let mut excerpt = |&lines: &Lines| {
            let starts_symbol = file.symbols().any(|symbol| symbol.lines() == lines);
            let start =
                if starts_symbol { source::with_comment(&text, lines).start } else { lines.start };
            let lines = Lines { start: start.max(printed_to + 1), ..lines };
            printed_to = printed_to.max(lines.end);
            let text = source::slice(&text, lines).filter(|_| lines.start <= lines.end);
            Excerpt { start: lines.start, lines: text.map(str::to_owned).collect() }
        };
        let source = ranges.iter().map(&mut excerpt).collect();
        Ok(Self { file: file.path().into(), source, outline, ..Self::default() })
    }

    fn write_remarks(&self, page: &mut Page) {
        self.last_change.iter().for_each(|change| page.keep(format_args!("Last change: {change}")));
        page.part(40, |page| self.remarks.write(page, false));
    }

    /// What is too long gives way to its outline, or else loses its long comments and then its end.
    fn write_source(&self, page: &mut Page, comments: Comments) {
        let numbered =
            self.source.iter().flat_map(|it| (it.start..).zip(it.lines.iter().map(String::as_str)));
        let lines: Vec<(u32, &str)> = numbered.collect();
        let folding = |longest: usize| -> Vec<(u32, String)> {
            let marked = Vec::from_iter(
                lines.iter().copied().zip(mark_prose(lines.iter().map(|it| it.1)).map(|it| it.1)),
            );
            let runs = marked.chunk_by(|a, b| a.1 && b.1);
            runs.flat_map(|run| folded(&Vec::from_iter(run.iter().map(|it| it.0)), longest))
                .collect()
        };
        let mut rows = folding(match comments {
            Comments::Whole => usize::MAX,
            Comments::Folded => LONGEST_COMMENT_AMONG_OTHERS,
        });
        let size =
            |rows: &[(u32, String)]| rows.iter().map(|(_, row)| row.len() + 1).sum::<usize>();
        if size(&rows) > page.room() {
            page.note_cut();
            if let Some(outline) = &self.outline {
                page.keep(format_args!(
                    "{} lines are too many to print; show one of these:",
                    lines.len()
                ));
                return outline.write_symbols(page);
            }
            rows = folding(2 * COMMENT_OPENING);
        }
        let last = lines.last().map_or(0, |&(at, _)| at);
        let rest = |from: u32| {
            format!(
                "… the rest: codegraph show {}",
                quoted(&format!("{}:{from}-{last}", self.file))
            )
        };
        let spare = if size(&rows) > page.room() { rest(last).len() } else { 0 };
        for (at, row) in rows {
            if row.len() + spare >= page.room() {
                return page.keep(rest(at));
            }
            page.line(row);
        }
    }
}

/// The rows of one line of code, or of one comment with all but its opening left out.
fn folded(lines: &[(u32, &str)], longest: usize) -> Vec<(u32, String)> {
    let (kept, left_out) =
        lines.split_at(if lines.len() > longest { COMMENT_OPENING } else { lines.len() });
    let mark = left_out
        .first()
        .map(|&(at, _)| (at, format!("\t… {} more lines of comment", left_out.len())));
    kept.iter().map(|&(at, line)| (at, source::row(at, line))).chain(mark).collect()
}

impl Shown {
    /// All but the symbol's neighbours.
    fn write_own(&self, page: &mut Page, comments: Comments) {
        let Some(surroundings) = &self.symbol else {
            page.keep(format_args!(
                "{}{}",
                self.file,
                if self.is_empty() { " has no such lines." } else { "" }
            ));
            self.write_remarks(page);
            return self.write_source(page, comments);
        };
        let definition = &surroundings.symbol.definition;
        page.keep(format_args!("{definition}{}", bracketed(&surroundings.marks)));
        surroundings.symbol.write_namesakes(page);
        self.write_remarks(page);
        let words: String = definition
            .doc
            .chars()
            .take_while(|c| c.is_alphanumeric() || *c == ' ')
            .take(16)
            .collect();
        let is_doc_printed =
            self.source.iter().flat_map(|it| &it.lines).any(|line| line.contains(words.trim_end()));
        if !is_doc_printed {
            page.line(&definition.doc);
        }
        page.part(SOURCE_SHARE, |page| self.write_source(page, comments));
    }
}

impl Answer for Shown {
    fn write(&self, page: &mut Page) {
        self.write_own(page, Comments::Whole);
        if let Some(surroundings) = &self.symbol {
            surroundings.write(page);
        }
    }

    /// Whoever names several things has found them already, and wants their source above all.
    fn write_among_others(&self, page: &mut Page) {
        self.write_own(
            page,
            if self.symbol.is_some() { Comments::Folded } else { Comments::Whole },
        );
        let Some(Surroundings { callers, unconfirmed, .. }) = &self.symbol else { return };
        if !callers.is_empty() {
            let rows = callers
                .iter()
                .map(|caller| caller.row.replacen(&caller.file, file_name(&caller.file), 1));
            let doubt = if unconfirmed.is_empty() { "" } else { "; `refs` has possible others" };
            page.line(format_args!("Called by: {}{doubt}", some_of(rows, MOST_SHOWN_AMONG_OTHERS)));
        }
    }

    fn is_empty(&self) -> bool {
        self.source.iter().all(|excerpt| excerpt.lines.is_empty() && excerpt.start > 1)
    }
}

impl Surroundings {
    fn of<'a>(cx: &Context<'a>, selection: &Selection<'a>) -> Self {
        let (root, first) = (&cx.workspace.root, selection.first);
        let hops = crate::graph::edges::caller_hops(&selection.all, TEST_DEPTH);
        let mut callers: Vec<Link<'_>> = hops.first().cloned().unwrap_or_default();
        let mut seen = FxHashSet::default();
        callers.retain(|link| {
            !edges::is_in_test(link.site) && seen.insert((link.site.file(), link.site.from()))
        });
        callers.sort_by_key(|link| {
            std::cmp::Reverse(link.site.from().map_or(0, Symbol::incoming_count))
        });
        let caller = |link: Link<'_>| Caller {
            name: link.site.from().map(Symbol::qualified_name),
            file: link.site.file().path().into(),
            line: link.site.line(),
            row: crate::render::callers::caller_line(link),
        };

        let is_inside =
            |symbol: Symbol<'_>| symbol.with_owners().any(|owner| selection.all.contains(&owner));
        let calls = callees::hops(&selection.all, 1)
            .into_iter()
            .flatten()
            .filter(|link| link.through.is_none());
        let mut seen = FxHashSet::default();
        let callees = calls.map(|link| link.to).filter(|&to| !is_inside(to) && seen.insert(to));
        let relatives = |of_member: fn(Symbol<'_>) -> Vec<Symbol<'_>>,
                         of_type: fn(Symbol<'_>) -> Vec<Symbol<'_>>| {
            let all = selection.all.iter().flat_map(|&symbol| [of_member(symbol), of_type(symbol)]);
            all.flatten().map(Definition::of).collect()
        };
        let uses = || selection.all.iter().flat_map(|symbol| symbol.incoming());
        let reaching = hops
            .iter()
            .enumerate()
            .flat_map(|(hop, links)| links.iter().map(move |link| (hop + 1, link.site)));
        Self {
            symbol: Subject::of(selection),
            marks: remarks::marks(cx, &[first]).concat(),
            callers: callers.into_iter().map(caller).collect(),
            callees: callees.map(Definition::of).collect(),
            methods: edges::detached_methods(cx.graph, first)
                .into_iter()
                .map(Definition::of)
                .collect(),
            bases: relatives(edges::overridden, edges::supertypes),
            heirs: relatives(edges::overriders, edges::subtypes),
            tests: covering::reached(root, reaching.chain(uses().map(|site| (1, site)))),
            uses: uses().count(),
            unresolved_calls: Doubts::unresolved_calls(cx.graph, first),
            skipped_files: cx.graph.skipped().len(),
            unconfirmed: Unconfirmed::of(cx, &selection.all),
            is_callable: selection.all.iter().any(|symbol| symbol.kind().is_callable()),
        }
    }

    fn write(&self, page: &mut Page) {
        let cite = |it: &Definition| it.cite_after(&self.symbol.definition.file);
        if !self.methods.is_empty() {
            let own = format!("{}.", self.symbol.definition.name);
            let methods = self.methods.iter().map(|method| cite(method).replacen(&own, "", 1));
            page.line(format_args!("Methods: {}", some_of(methods, MOST_METHODS_SHOWN)));
        }
        let mut list = |title: &str, items: Vec<String>| {
            if !items.is_empty() {
                page.line(format_args!("{title}: {}", some_of(items, MOST_SHOWN)));
            }
        };
        list("Derives from", self.bases.iter().map(cite).collect());
        list("Implemented, extended or overridden by", self.heirs.iter().map(cite).collect());
        list("Called by", self.callers.iter().map(|caller| caller.row.clone()).collect());
        list("Calls", self.callees.iter().map(cite).collect());
        list("Tests", self.tests.iter().map(|test| test.row(2)).collect());
        let uses = count(self.uses, "use");
        if !self.is_callable {
            page.line(format_args!("{uses}; `codegraph refs` lists them."));
        } else if self.callers.is_empty() {
            page.keep(format_args!("No confirmed callers outside tests ({uses} in all)."));
        }
        if self.callers.is_empty() || !self.unconfirmed.is_empty() {
            self.unconfirmed.write_at_most(page, MOST_SHOWN_AMONG_OTHERS);
        }
    }
}

/// The source of symbols with their callers, callees and tests, or of files and line ranges
#[derive(clap::Args)]
pub struct Arguments {
    /// name, Class.method, path:name, path:line, path:start-end or a path. Any number of them
    #[arg(required = true, value_name = "SYMBOL|FILE")]
    targets: Vec<String>,
    /// Add the last commit that changed it
    #[arg(long)]
    history: bool,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        let show = if self.history { Shown::with_history } else { Shown::of };
        request.ask_each(&self.targets, |cx, target| OrDocument::of(cx, target, show(cx, target)))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    const FILES: &str = "
//- src/price.ts
export function round(n: number) { return n; }

/**
 * Adds the tax.
 */
export function gross(n: number) {
  return round(n);
}
//- src/till.ts
import { gross } from './price';
export function close() { gross(1); }
//- test/till.test.ts
import { close } from '../src/till';
describe('the till', () => {
  it('opens', () => {});
  it('closes', () => {
    close();
  });
});
";

    #[test]
    fn a_symbol_comes_with_its_comment_callers_callees_and_tests() {
        expect![[r#"
            gross (function, src/price.ts:6-8)
            3	/**
            4	 * Adds the tax.
            5	 */
            6	export function gross(n: number) {
            7	  return round(n);
            8	}
            Called by: src/till.ts:2 close
            Calls: round :1
            Tests: test/till.test.ts [2 hops] ("closes")
        "#]]
        .assert_eq(&answer(&Repo::new(FILES), |cx| Shown::of(cx, "gross")));
    }

    #[test]
    fn a_file_and_a_range_of_one_are_numbered() {
        let repo = Repo::new(FILES);
        let shown = ["till.ts", "price.ts:7-99", "price.ts:50-60"]
            .map(|it| answer(&repo, |cx| Shown::of(cx, it)));
        expect![[r#"
            src/till.ts
            1	import { gross } from './price';
            2	export function close() { gross(1); }
            src/price.ts
            7	  return round(n);
            8	}
            src/price.ts has no such lines.
        "#]]
        .assert_eq(&shown.concat());
    }

    #[test]
    fn a_long_function_loses_its_comments_and_then_says_where_it_goes_on() {
        let (comment, code) =
            ("  // A remark of some length.\n".repeat(20), "  console.log(1);\n".repeat(30));
        let repo = Repo::new(&format!("//- a.ts\nfunction long() {{\n{comment}{code}}}\n"));
        let shown = Shown::of(&Context { graph: repo.graph(), workspace: &repo.workspace }, "long")
            .unwrap();
        expect![[r#"
            long (function, a.ts:1-52) [possibly dead]
            1	function long() {
            2	  // A remark of some length.
            3	  // A remark of some length.
            	… 18 more lines of comment
            22	  console.log(1);
            … the rest: codegraph show a.ts:23-52
            No confirmed callers outside tests (0 uses in all).
            Possible uses: none
        "#]]
        .assert_eq(&Page::render(300, |page| shown.write(page)));
    }

    #[test]
    fn old_ranges_never_cut_new_text() {
        let repo = Repo::new(FILES);
        std::fs::write(repo.workspace.root.join("src/price.ts"), "// Rewritten.\n").unwrap();
        assert!(
            answer(&repo, |cx| Shown::of(cx, "gross")).starts_with("error: src/price.ts changed")
        );
    }
}
