//! The commands about what the code does not say: notes, labels, history, insights, rules and logs.

use std::io::{self, Read};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;

use super::queries::one_of;
use super::{BudgetArg, Global};
use crate::base::text;
use crate::commands::knowledge::history::History;
use crate::commands::knowledge::insights::{Insights, Kind};
use crate::commands::knowledge::labels::{Batch, Labelled, Labels};
use crate::commands::knowledge::logs::{Level, Logs};
use crate::commands::knowledge::rules::{Bindings, Check};
use crate::commands::knowledge::{labels, logs};
use crate::memory::note_view::{Changed, Notes};

#[derive(Subcommand)]
pub enum Command {
    /// Notes that outlive a conversation
    #[command(subcommand)]
    Note(NoteAction),
    /// Which domain of the project each symbol belongs to
    #[command(subcommand)]
    Label(LabelAction),
    /// The commits that touched a symbol or a file; for a folder, also what changed and what
    /// changes together
    History {
        /// The whole root by default
        #[arg(value_name = "SYMBOL|PATH")]
        target: Option<String>,
        /// Only the commits after this git ref
        #[arg(long, value_name = "REF")]
        since: Option<String>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// What the graph says of the design: hubs, pipelines, bridges, cycles, layers, public API and
    /// dead code
    Insights {
        /// Without one, the start of each
        #[arg(value_parser = one_of(Kind::ALL, Kind::name))]
        kind: Option<Kind>,
        #[arg(long = "in", value_name = "PATH", help = WITHIN)]
        within: Option<String>,
        /// No other repository imports this one, so `dead` judges its public names too
        #[arg(long)]
        application: bool,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// Check the architecture rules of .codegraph.toml; exits 1 on a violation
    Check {
        /// List instead the rules that bind this path, which need not exist
        #[arg(long = "for", value_name = "PATH")]
        path: Option<String>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// Search the log files that the config names, and tie each hit to the code that wrote it
    Logs {
        /// A regular expression. Without a capital, case is ignored
        pattern: String,
        /// Only this level and those above: trace, debug, info, warn, error or fatal
        #[arg(long)]
        level: Option<Level>,
        /// Only since then: an age such as 30m, 2h or 3d, or a date such as 2025-03-01T10:00
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
        #[command(flatten)]
        budget: BudgetArg,
    },
}

const WITHIN: &str = "Only in this folder or file";

#[derive(Subcommand)]
pub enum NoteAction {
    /// Store a note
    Add {
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// What it is about. It is shown with that, and follows it when it moves
        #[arg(long, value_name = "SYMBOL|FILE")]
        on: Option<String>,
        /// A word to find it by. May be repeated
        #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
        tags: Vec<String>,
    },
    /// The notes, the newest first
    List {
        /// Only those on this symbol, file or folder, or on what is in it
        #[arg(long, value_name = "SYMBOL|PATH")]
        on: Option<String>,
        /// Only those with this tag
        #[arg(long)]
        tag: Option<String>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// The notes that hold some words, the best first
    Search {
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// Delete a note
    Remove {
        /// As `note list` gives it
        id: String,
    },
}

#[derive(Subcommand)]
pub enum LabelAction {
    /// The stored labels
    List {
        /// Give instead a batch of symbols without one, with path, signature and doc
        #[arg(long)]
        unclassified: bool,
        /// The size of that batch
        #[arg(long, value_name = "N", default_value_t = labels::USUAL_BATCH)]
        limit: usize,
        #[arg(long = "in", value_name = "PATH", help = WITHIN)]
        within: Option<String>,
        #[command(flatten)]
        budget: BudgetArg,
    },
    /// Put symbols, files or folders in a domain
    Set {
        /// One of the config's `domains`, or `-` to read lines of `DOMAIN TARGET` from standard
        /// input
        domain: String,
        #[arg(value_name = "SYMBOL|PATH")]
        targets: Vec<String>,
    },
    /// Take labels away
    Remove {
        #[arg(required = true, value_name = "SYMBOL|PATH")]
        targets: Vec<String>,
    },
}

impl Command {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        match self {
            Self::Note(action) => action.run(global),
            Self::Label(action) => action.run(global),
            Self::History { target, since, budget } => {
                global.ask(budget, |cx| History::of(cx, target.as_deref(), since.as_deref()))
            }
            Self::Insights { kind, within, application, budget } => {
                global.ask(budget, |cx| Insights::of(cx, kind, within.as_deref(), application))
            }
            Self::Check { path: Some(path), budget } => {
                global.ask(budget, |cx| Bindings::of(cx, &path))
            }
            Self::Check { path: None, budget } => global.ask(budget, |cx| Ok(Check::of(cx))),
            Self::Logs { pattern, level, since, budget } => global.ask(budget, |cx| {
                Logs::of(cx, &logs::Query { pattern: &pattern, level, since: since.as_deref() })
            }),
        }
    }
}

impl NoteAction {
    fn run(self, global: &Global) -> Result<ExitCode> {
        let whole = BudgetArg::default();
        match self {
            Self::Add { text, on, tags } => {
                global.ask(whole, |cx| Changed::by_adding(cx, &text, on.as_deref(), &tags))
            }
            Self::List { on, tag, budget } => {
                global.ask(budget, |cx| Notes::list(cx, on.as_deref(), tag.as_deref()))
            }
            Self::Search { words, budget } => global.ask(budget, |cx| {
                Ok(crate::commands::knowledge::notes::search(cx, &words.join(" ")))
            }),
            Self::Remove { id } => global.ask(whole, |cx| Changed::by_removing(cx, &id)),
        }
    }
}

impl LabelAction {
    fn run(self, global: &Global) -> Result<ExitCode> {
        match self {
            Self::List { unclassified: true, limit, within, budget } => {
                global.ask(budget, |cx| Batch::of(cx, within.as_deref(), limit))
            }
            Self::List { within, budget, .. } => {
                global.ask(budget, |cx| Labels::of(cx, within.as_deref()))
            }
            Self::Set { domain, targets } => {
                let choices = match domain.as_str() {
                    "-" => {
                        ensure!(
                            targets.is_empty(),
                            "with `-`, the targets come from standard input alone"
                        );
                        let mut bytes = Vec::new();
                        io::stdin().read_to_end(&mut bytes)?;
                        labels::choices(
                            &text::decode(&bytes).context("standard input is not text")?,
                        )?
                    }
                    _ => targets.into_iter().map(|target| (domain.clone(), target)).collect(),
                };
                global.ask(BudgetArg::default(), |cx| Labelled::by_setting(cx, &choices))
            }
            Self::Remove { targets } => {
                global.ask(BudgetArg::default(), |cx| Labelled::by_removing(cx, &targets))
            }
        }
    }
}
