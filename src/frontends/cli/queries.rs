//! The commands that ask the graph something.

use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};

use super::export::Export;
use super::{BudgetArg, Global};
use crate::base::model::{EdgeKind, FileKind, SymbolKind};
use crate::commands::navigate::deps::Dependencies;
use crate::commands::navigate::explore::Exploration;
use crate::commands::navigate::files::Files;
use crate::commands::navigate::find::{Matches, NameQuery};
use crate::commands::navigate::routes::Routes;
use crate::commands::navigate::search::Results;
use crate::commands::navigate::show::Shown;
use crate::commands::relations::callees::Callees;
use crate::commands::relations::callers::{Callers, DEEPEST};
use crate::commands::relations::impact::Impact;
use crate::commands::relations::refs::References;
use crate::commands::reports::bench::Bench;
use crate::graph::cycles::Cycles;
use crate::graph::select;
use crate::render::outline::Outline;
use crate::summary::Summary;

#[derive(Subcommand)]
pub enum Command {
    /// Entry points, modules, key abstractions and import cycles
    Summary(BudgetArg),
    /// The indexed files, with their lengths
    Files {
        /// A folder, a file or a glob
        path: Option<String>,
        #[arg(long, value_delimiter = ',', value_parser = one_of(FileKind::ALL, FileKind::name), help = ONLY_KINDS)]
        kind: Vec<FileKind>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// A file's symbols, with signatures and line ranges
    Outline {
        file: String,
        /// Add the first line of each doc comment
        #[arg(long)]
        docs: bool,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// What a file imports, and what imports it
    Deps {
        file: String,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// Files that import each other at run time
    Cycles {
        /// Count type-only and lazy imports too
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// HTTP routes and their handlers
    Routes {
        /// Only routes whose path holds this text
        text: Option<String>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// Symbols by name: exact matches, then case-blind, then partial ones
    Find {
        /// A name, part of one, or Class.part. Without it, lists what passes the filters
        name: Option<String>,
        #[arg(long, value_delimiter = ',', value_parser = one_of(SymbolKind::ALL, SymbolKind::name), help = ONLY_KINDS)]
        kind: Vec<SymbolKind>,
        /// Only exported symbols
        #[arg(long)]
        exported: bool,
        /// Only in this folder, file or glob
        #[arg(long = "in", value_name = "PATH")]
        within: Option<String>,
        /// Only what is labelled with this domain
        #[arg(long)]
        domain: Option<String>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// A symbol's source with its callers, callees and tests, or a file's source
    Show {
        /// name, Class.method, path:name, path:line, path:start-end or a path
        #[arg(value_name = "SYMBOL|FILE")]
        target: String,
        /// Add the last commit that changed it
        #[arg(long)]
        history: bool,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// Symbols and notes by what they are about
    Search(Words),
    /// Answer a question in one call: the symbols that matter, the call path between them, source
    /// and tests
    Explore(Words),
    /// Every use of a symbol: calls, imports, types, reads and writes
    Refs {
        #[arg(help = SYMBOL)]
        symbol: String,
        #[arg(long, value_delimiter = ',', value_parser = one_of(EdgeKind::ALL, EdgeKind::name), help = ONLY_KINDS)]
        kind: Vec<EdgeKind>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// Who calls a symbol, also through interfaces and base classes
    Callers(Hops),
    /// What a symbol calls
    Callees {
        #[command(flatten)]
        hops: Hops,
        /// List the calls that lead to no indexed symbol
        #[arg(long)]
        unresolved: bool,
    },
    /// What a change reaches: dependents, tests, routes and public API
    Impact {
        #[arg(help = SYMBOL, required_unless_present = "since")]
        symbol: Option<String>,
        /// Start from what changed since this git ref; with a SYMBOL, report only the files changed
        /// since
        #[arg(long, value_name = "REF")]
        since: Option<String>,
        /// Print only the test files, one a line
        #[arg(long)]
        tests: bool,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// How many tokens outlines save on this repository, against whole files
    Bench {
        /// Only this folder, file or glob
        path: Option<String>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// The graph as JSON Lines, as a picture for Graphviz or Mermaid, or as CSV files for Neo4j
    Export(Export),
}

const SYMBOL: &str = "name, Class.method, path:name or path:line";
const ONLY_KINDS: &str = "Only these kinds, separated by commas";

#[derive(Args)]
pub struct Words {
    /// A plain question, an area or some names
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    /// The most tokens to print, or 0 for no limit [default: 1500, and no limit for JSON]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

#[derive(Args)]
pub struct Hops {
    #[arg(help = SYMBOL)]
    symbol: String,
    /// How many hops to follow, from 1 to 5
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(DEEPEST)))]
    depth: u32,
    #[command(flatten)]
    budget: BudgetArg,
}

impl Command {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        match self {
            Self::Summary(budget) => global.ask(budget, |cx| Ok(Summary::of(cx))),
            Self::Files { path, kind, budget } => {
                global.ask(budget, |cx| Files::of(cx, path.as_deref(), &kind))
            }
            Self::Outline { file, docs, budget } => global.ask(budget, |cx| {
                let outline = Outline::of(select::file(cx, &file)?);
                Ok(if docs { outline.with_docs() } else { outline })
            }),
            Self::Deps { file, budget } => global.ask(budget, |cx| Dependencies::of(cx, &file)),
            Self::Cycles { all, budget } => global.ask(budget, |cx| Ok(Cycles::of(cx.graph, all))),
            Self::Routes { text, budget } => {
                global.ask(budget, |cx| Ok(Routes::of(cx.graph, text.as_deref())))
            }
            Self::Find { name, kind, exported, within, domain, budget } => {
                let (name, within, domain) =
                    (name.as_deref(), within.as_deref(), domain.as_deref());
                let search = NameQuery { name, kinds: &kind, exported, within, domain };
                global.ask(budget, |cx| Matches::of(cx, &search))
            }
            Self::Show { target, history: true, budget } => {
                global.ask(budget, |cx| Shown::with_history(cx, &target))
            }
            Self::Show { target, budget, .. } => global.ask(budget, |cx| Shown::of(cx, &target)),
            Self::Search(Words { words, budget }) => {
                global.ask(BudgetArg { budget }, |cx| Results::of(cx, &words.join(" ")))
            }
            Self::Explore(Words { words, budget }) => {
                global.ask(BudgetArg { budget }, |cx| Exploration::of(cx, &words.join(" ")))
            }
            Self::Refs { symbol, kind, budget } => {
                global.ask(budget, |cx| References::of(cx, &symbol, &kind))
            }
            Self::Callers(Hops { symbol, depth, budget }) => {
                global.ask(budget, |cx| Callers::of(cx, &symbol, depth))
            }
            Self::Callees { hops: Hops { symbol, depth, budget }, unresolved } => {
                global.ask(budget, |cx| Callees::of(cx, &symbol, depth, unresolved))
            }
            Self::Impact { symbol, since, tests, budget } => {
                let (symbol, since) = (symbol.as_deref(), since.as_deref());
                match tests {
                    true => global.ask(budget, |cx| {
                        Impact::of(cx, symbol, since).map(Impact::into_test_files)
                    }),
                    false => global.ask(budget, |cx| Impact::of(cx, symbol, since)),
                }
            }
            Self::Bench { path, budget } => global.ask(budget, |cx| Bench::of(cx, path.as_deref())),
            Self::Export(export) => export.run(global),
        }
    }
}

pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let chosen = move |typed: String| {
        all.iter().copied().find(|&value| name(value) == typed).ok_or("unknown kind")
    };
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).try_map(chosen)
}
