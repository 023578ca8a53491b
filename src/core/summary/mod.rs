//! What a colleague would tell a newcomer. The same code gives the same bytes.

mod choice;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use choice::{Shares, abstractions, is_purpose, layout, telling_name, worth_telling};
pub use choice::{entry_points, purpose};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::base::model::{EntryRole, FileKind, SymbolKind, Topic};
use crate::base::order;
use crate::graph::cycles::Cycles;
use crate::graph::modules::Module;
use crate::graph::{Context, modules};
use crate::memory::labels;
use crate::memory::labels::Domains;
use crate::memory::note_view::Notes;
use crate::render::cite::Definition;
use crate::render::page::{bracketed, clip, count, some_of};
use crate::render::{Answer, Page};
use crate::snapshot::{File, Graph, Symbol};
use crate::workspace::{Workspace, trust};

/// What a session is told at its start, guidance included.
pub const BRIEFING: usize = 1000;
/// The same for an application, which has more parts to tell of.
const APPLICATION_BRIEFING: usize = 1450;
pub const GUIDANCE: &str = "\
Instead of rounds of grep, sed and cat, ask codegraph in the shell. One call prints whole, \
                            numbered source, with callers:
codegraph explore 'question, bug or task' | show A B.c path:10-40 (any number) | grep --source \
                            'a|b' | trace FROM TO | refs A B (every use, for a rename) | impact A
";
const MOST_MODULES: usize = 10;
const MOST_NAMED_MODULES: usize = 6;
const MOST_ABSTRACTIONS: usize = 8;
const MOST_ENTRIES: usize = 4;
const MOST_PARTS: usize = 6;
/// In files. Such a module gets a second line.
const LARGE_MODULE: usize = 50;
const LONGEST_PURPOSE: usize = 72;
const LONGEST_NOTE: usize = 160;
/// The names after a module share this many characters.
const NAMES_WIDTH: usize = 64;
/// Where a package's own code starts.
const MAIN_STEMS: &[&str] =
    &["index", "main", "__init__", "mod", "lib", "doc", "package-info", "app", "server", "cli"];

const OTHER_ROOTS: &str = "Add --root PATH to ask about a dependency's source; `codegraph status` \
                           lists the trusted roots.\n";

#[derive(Serialize)]
pub struct Summary {
    name: String,
    version: String,
    description: String,
    /// With their numbers of files, the commonest first.
    languages: Vec<(String, usize)>,
    files: usize,
    test_files: usize,
    lines: u64,
    routes: usize,
    tables: usize,
    skipped: usize,
    /// Frameworks, databases and tools.
    stack: Vec<String>,
    /// How to test, lint, build and run, for each folder with commands of its own.
    commands: Vec<String>,
    /// Where the routes, models, templates and the like are.
    places: Vec<String>,
    entry_points: Vec<EntryPoint>,
    /// The most central first.
    modules: Vec<ModuleSummary>,
    abstractions: Vec<Abstraction>,
    /// With their numbers of top-level symbols, the largest first.
    domains: Vec<(String, usize)>,
    #[serde(flatten)]
    cycles: Cycles,
}

#[derive(Serialize)]
pub struct EntryPoint {
    pub file: String,
    pub role: EntryRole,
    pub label: String,
}

#[derive(Serialize)]
struct ModuleSummary {
    folder: String,
    files: usize,
    importers: usize,
    purpose: String,
    /// That of most of its labelled symbols.
    domain: Option<String>,
    /// What other files use most, leaving out the key abstractions.
    symbols: Vec<String>,
    /// Of a large module: its largest subfolders, or its most imported files.
    layout: Option<String>,
}

#[derive(Serialize)]
struct Abstraction {
    #[serde(flatten)]
    definition: Definition,
    used_in_files: usize,
}

/// The summary with the newest notes, and a few lines on which command fits which job. Empty when
/// nothing is indexed.
pub fn briefing(graph: Graph<'_>, workspace: &Workspace) -> String {
    briefing_within(graph, workspace, briefing_room(graph))
}

pub fn briefing_room(graph: Graph<'_>) -> usize {
    let serves = |file: File<'_>| file.kind() == FileKind::Source && file.routes().next().is_some();
    if graph.files().any(serves) { APPLICATION_BRIEFING } else { BRIEFING }
}

pub fn briefing_within(graph: Graph<'_>, workspace: &Workspace, limit: usize) -> String {
    if graph.file_count() == 0 {
        return String::new();
    }
    let other_roots =
        if trust::trusted_roots(&workspace.config).is_empty() { "" } else { OTHER_ROOTS };
    let cx = Context { graph, workspace };
    let notes = Notes::those(&cx, |_, _| true).rows_of(LONGEST_NOTE);
    let notes = Page::render(limit / 3, |page| notes.iter().for_each(|note| page.line(note)));
    let room = limit.saturating_sub(notes.len() + GUIDANCE.len() + other_roots.len());
    Page::render(room, |page| Summary::of(&cx).write(page)) + &notes + GUIDANCE + other_roots
}

impl Summary {
    pub fn of(&Context { graph, workspace }: &Context<'_>) -> Self {
        let domains = Domains::load(workspace, graph);
        let shares = Shares::new(graph);
        let modules = worth_telling(modules::modules(graph), &shares);
        let facts = |topic| graph.brief(topic).map(str::to_owned).collect();
        let pillars: Vec<Vec<(Symbol<'_>, usize)>> =
            modules.iter().take(3 * MOST_MODULES).map(Module::pillars).collect();
        let abstractions = abstractions(&pillars, &shares);
        let describe = |(rank, module): (usize, &Module<'_>)| {
            let pillars = pillars.get(rank).into_iter().flatten().map(|&(symbol, _)| symbol);
            let mut seen: FxHashSet<&str> =
                abstractions.iter().map(|(symbol, _)| symbol.name()).collect();
            ModuleSummary {
                folder: module.folder.into(),
                files: module.files.len(),
                importers: module.importers,
                purpose: purpose(graph, module).into(),
                domain: labels::sizes(&domains, module.files.iter().copied())
                    .into_iter()
                    .next()
                    .map(|it| it.0),
                symbols: pillars
                    .filter(|it| it.kind() != SymbolKind::Macro && seen.insert(it.name()))
                    .take(5)
                    .map(|it| telling_name(graph, it))
                    .collect(),
                layout: layout(module),
            }
        };
        let package = graph.packages().find(|package| package.folder.is_empty());
        let description = package
            .map(|it| it.description)
            .filter(|it| !it.is_empty())
            .or(graph.folder_doc("").filter(|it| is_purpose(it)));
        Self {
            name: package.map_or("", |package| package.name).into(),
            version: package.map_or("", |package| package.version).into(),
            description: description.unwrap_or_default().into(),
            languages: languages(graph),
            files: graph.file_count(),
            test_files: graph.files().filter(|file| file.kind() == FileKind::Test).count(),
            lines: graph.files().map(|file| u64::from(file.line_count())).sum(),
            routes: graph
                .files()
                .filter(|file| file.kind() != FileKind::Test)
                .flat_map(File::routes)
                .count(),
            tables: graph
                .files()
                .flat_map(|file| file.symbols().skip(file.own_symbol_count()))
                .filter(|it| it.kind() == SymbolKind::Table)
                .count(),
            skipped: graph.skipped().len(),
            stack: facts(Topic::Stack),
            commands: facts(Topic::Command),
            places: facts(Topic::Place),
            entry_points: entry_points(graph, &modules),
            modules: modules.iter().enumerate().map(describe).collect(),
            abstractions: abstractions
                .into_iter()
                .map(|(symbol, used_in_files)| Abstraction {
                    definition: Definition::of(symbol),
                    used_in_files,
                })
                .collect(),
            domains: labels::sizes(&domains, graph.files()),
            cycles: Cycles::of(graph, false),
        }
    }

    fn headline(&self) -> String {
        let version = if self.name.is_empty() { "" } else { &self.version };
        let title = format!("{} {}", clip(&self.name, 60), clip(version, 20));
        let parts = [title.trim(), &clip(&self.description, 140)].map(str::to_owned);
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    }

    fn size(&self) -> String {
        let languages = match self.languages.as_slice() {
            [(only, _)] => only.clone(),
            all => some_of(all.iter().map(|(language, files)| format!("{language} {files}")), 4),
        };
        let lines = if self.lines < 10_000 {
            self.lines.to_string()
        } else {
            format!("{}k", self.lines / 1000)
        };
        let extras = [
            (self.test_files, "test file"),
            (self.routes, "route"),
            (self.tables, "table"),
            (self.skipped, "skipped path"),
        ];
        let extras: String = extras
            .iter()
            .filter(|it| it.0 > 0)
            .map(|&(n, noun)| format!(", {}", count(n, noun)))
            .collect();
        format!("Indexed: {} ({languages}), {lines} lines{extras}", count(self.files, "file"))
    }

    /// `size` is how much each list shows, from 0 to [`MOST_MODULES`].
    fn rows(&self, size: usize) -> Vec<String> {
        let share = |most: usize| (most * size).div_ceil(MOST_MODULES).max(1);
        let mut rows = vec![self.headline(), self.size()];
        for (title, facts, joint) in [
            ("Stack", &self.stack, ", "),
            ("Commands", &self.commands, " | "),
            ("Where", &self.places, "; "),
        ] {
            rows.extend((!facts.is_empty()).then(|| format!("{title}: {}", facts.join(joint))));
        }
        if !self.entry_points.is_empty() && size > 0 {
            let entries = self.entry_points.iter().map(EntryPoint::text);
            rows.push(format!("Entry points: {}", some_of(entries, share(MOST_ENTRIES))));
        }
        rows.push("Modules (files), the most imported first:".into());
        let (shown, rest) = self.modules.split_at(share(MOST_MODULES).min(self.modules.len()));
        let rows_each = if size > MOST_MODULES / 2 { 2 } else { 1 };
        rows.extend(shown.iter().flat_map(|module| module.rows().take(rows_each)));
        if !rest.is_empty() {
            rows.push(format!(
                "  also {}",
                some_of(
                    rest.iter().map(ModuleSummary::name),
                    if size == 0 { 2 } else { MOST_NAMED_MODULES }
                )
            ));
        }
        if share(MOST_ABSTRACTIONS) == 1 && self.abstractions.len() > 1 {
            // In the room of one with its place, the names of several tell more.
            let names = self.abstractions.iter().map(|it| &*it.definition.name);
            let names: Vec<_> = names.filter(|&it| it != "default").take(MOST_PARTS).collect();
            rows.push(format!("Key abstractions: {}", names.join(", ")));
        } else if !self.abstractions.is_empty() {
            rows.push("Key abstractions (files that use them):".into());
            rows.extend(
                self.abstractions.iter().take(share(MOST_ABSTRACTIONS)).map(Abstraction::text),
            );
        }
        if !self.domains.is_empty() {
            let domains = self
                .domains
                .iter()
                .map(|(domain, symbols)| format!("{} {symbols}", clip(domain, 30)));
            rows.push(format!(
                "Domains (symbols; `find --domain` lists them): {}",
                some_of(domains, share(8))
            ));
        }
        // Where room is short, the parts above tell more.
        if size > MOST_MODULES / 2 {
            rows.push(self.cycle_row());
        }
        rows.retain(|row| !row.is_empty());
        rows
    }

    fn cycle_row(&self) -> String {
        let Some(largest) = self.cycles.cycles.first() else {
            return "Run-time import cycles: none".into();
        };
        let hub = largest.example.first().map_or("", |step| &step.file);
        let (number, files) = (self.cycles.cycles.len(), largest.files.len());
        format!("Run-time import cycles: {number}; the largest has {files} files around {hub}")
    }
}

impl Answer for Summary {
    fn write(&self, page: &mut Page) {
        if self.files == 0 {
            return page.keep(
                "No source files are indexed here; `codegraph status` says what was passed over.",
            );
        }
        let size = (1..=MOST_MODULES).rev().find(|&size| page.fits(&self.rows(size))).unwrap_or(0);
        if size < MOST_MODULES {
            page.note_cut();
        }
        self.rows(size).iter().for_each(|row| page.line(row));
    }

    fn is_empty(&self) -> bool {
        self.files == 0
    }
}

impl EntryPoint {
    fn text(&self) -> String {
        match (self.role, self.label.as_str()) {
            (EntryRole::Program, "") => format!("{} (program)", self.file),
            (_, "") => self.file.clone(),
            (EntryRole::Library, label) => format!("{} ({label})", self.file),
            (role, label) => format!("{} ({role} {label})", self.file),
        }
    }
}

impl ModuleSummary {
    fn name(&self) -> String {
        format!("{}/ ({})", if self.folder.is_empty() { "." } else { &self.folder }, self.files)
    }

    fn rows(&self) -> impl Iterator<Item = String> {
        let purpose = clip(self.purpose.trim_end_matches('.'), LONGEST_PURPOSE);
        let mut width = purpose.len() / 2;
        let fits = |name: &&String| {
            width += name.len() + 2;
            width <= NAMES_WIDTH
        };
        let symbols = &self.symbols[..self.symbols.iter().take_while(fits).count()];
        let separator = if purpose.is_empty() || symbols.is_empty() { "" } else { ": " };
        let domain = bracketed(self.domain.as_slice());
        let row = format!("  {}{domain} {purpose}{separator}{}", self.name(), symbols.join(", "))
            .trim_end()
            .into();
        [row].into_iter().chain(self.layout.as_ref().map(|layout| format!("    {layout}")))
    }
}

impl Abstraction {
    fn text(&self) -> String {
        let Definition { name, kind, file, lines, doc, .. } = &self.definition;
        let doc = if is_purpose(doc) { doc } else { "" };
        let doc = clip(doc.trim_end_matches('.'), LONGEST_PURPOSE);
        format!("  {kind} {name} ({}) {file}:{} {doc}", self.used_in_files, lines.start)
            .trim_end()
            .into()
    }
}

pub fn languages(graph: Graph<'_>) -> Vec<(String, usize)> {
    let mut files: BTreeMap<&str, usize> = BTreeMap::new();
    graph.files().for_each(|file| *files.entry(file.language().name).or_default() += 1);
    let mut languages: Vec<(String, usize)> =
        files.into_iter().map(|(name, files)| (name.into(), files)).collect();
    order::sort_by_key(&mut languages, |&(_, files)| Reverse(files));
    languages
}
