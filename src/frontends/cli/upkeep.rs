//! The commands that look after the index and the options.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::Subcommand;

use super::{BudgetArg, Global, print, warn, with_bar};
use crate::commands::ask::Session;
use crate::commands::upkeep::status::{Indexed, Status};
use crate::commands::upkeep::{Cleaned, Fetched, Options, TrustedRoots};
use crate::index::watch::{self, Event};
use crate::index::{self, cache};
use crate::render::page::count;
use crate::search;
use crate::search::meaning;
use crate::workspace::{Config, config};

#[derive(Subcommand)]
pub enum Command {
    /// Build or refresh the index now. Queries do this by themselves
    Index {
        /// Parse every file again
        #[arg(long)]
        force: bool,
        /// Also give each symbol its vector, for search by meaning. Queries keep them up from then
        /// on
        #[arg(long)]
        embed: bool,
    },
    /// The model that `search` and `explore` use to rank by meaning
    #[command(subcommand)]
    Model(ModelAction),
    /// The state of the index, and what it leaves out
    Status(BudgetArg),
    /// Keep the index warm until interrupted
    Watch {
        /// Look for changes every two seconds, where the file system reports none
        #[arg(long)]
        poll: bool,
    },
    /// Remove this root's index. Notes and options stay
    Clean {
        /// Remove instead the indexes whose root is gone or unchanged for 30 days
        #[arg(long, conflicts_with = "all")]
        stale: bool,
        /// Remove every index
        #[arg(long)]
        all: bool,
    },
    /// Let agents query a folder outside their project, or list such folders
    Trust {
        path: Option<PathBuf>,
        /// Take the trust back
        #[arg(long, requires = "path")]
        remove: bool,
    },
    /// Show the options and where each value comes from, or change one
    Config {
        #[command(subcommand)]
        action: Option<ConfigAction>,
    },
}

#[derive(Subcommand)]
pub enum ModelAction {
    /// Download all-MiniLM-L6-v2 (91 MB) from Hugging Face, or from the mirror in HF_ENDPOINT
    Fetch {
        /// Copy it from this folder instead
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
}

#[derive(Subcommand)]
pub enum ConfigAction {
    /// Show one option
    Get { key: String },
    /// Set an option in your own config. A list takes several values
    Set {
        key: String,
        #[arg(required = true)]
        value: Vec<String>,
        #[arg(long, help = PROJECT)]
        project: bool,
    },
    /// Remove an option from your own config
    Unset {
        key: String,
        #[arg(long, help = PROJECT)]
        project: bool,
    },
}

const PROJECT: &str = "Change the project's .codegraph.toml instead";

impl Command {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        match self {
            Self::Index { force, embed } => index(global, force, embed),
            Self::Model(ModelAction::Fetch { from }) => {
                let folder = with_bar("Fetching {bar:32} {bytes}/{total_bytes}", |it| {
                    meaning::fetch(from.as_deref(), it)
                })?;
                global.tell(&Fetched { folder: folder.display().to_string() })
            }
            Self::Status(budget) => global.tell_within(budget, &Status::of(global.workspace()?)),
            Self::Watch { poll } => {
                watch::watch(global.workspace()?, poll, report).map(|()| ExitCode::SUCCESS)
            }
            Self::Clean { all: true, .. } => {
                global.tell(&Cleaned { removed: cache::remove_all()? })
            }
            Self::Clean { stale: true, .. } => {
                global.tell(&Cleaned { removed: cache::remove_stale()? })
            }
            Self::Clean { .. } => {
                global.tell(&Cleaned { removed: cache::remove(&global.workspace()?)? })
            }
            Self::Trust { path, remove } => {
                if let Some(path) = path {
                    config::file::set_trust(&path, !remove, crate::clients::caller())?;
                }
                global.tell(&TrustedRoots::of(&Config::load(None)))
            }
            Self::Config { action } => configure(global, action),
        }
    }
}

fn index(global: &Global, force: bool, embed: bool) -> Result<ExitCode> {
    let began = Instant::now();
    let session = global.with_progress(|request| {
        Session::open(
            request.workspace()?,
            index::Options { force, verify: true, progress: request.progress },
        )
    })?;
    session.workspace.config.problems.iter().for_each(warn);
    let mut indexed = Indexed::of(&session, began.elapsed())?;
    let cx = session.context()?;
    if force {
        search::forget_words(cx.workspace);
    }
    if embed {
        let template = "Embedding {bar:32} {pos}/{len} symbols, {eta} left";
        indexed.embedded =
            Some(with_bar(template, |progress| meaning::embed(cx.workspace, cx.graph, progress))?);
    }
    global.tell(&indexed)
}

fn report(event: Event<'_>) -> Result<()> {
    match event {
        Event::Refreshed { refreshed, took } => {
            refreshed.caveat.iter().for_each(warn);
            let files = count(refreshed.snapshot.graph()?.file_count(), "file");
            print(&format!(
                "Watching {files}; parsed {} in {} ms",
                refreshed.parsed,
                took.as_millis()
            ))?;
        }
        Event::RefreshFailed(error) => warn(format_args!("{error:#}")),
        Event::WatcherFailed(error) => {
            warn(format_args!("{error:#}; looking for changes every two seconds instead"))
        }
    }
    Ok(())
}

fn configure(global: &Global, action: Option<ConfigAction>) -> Result<ExitCode> {
    let change = |key: String, words, project: bool| {
        let file = if project {
            global.workspace()?.root.join(config::PROJECT_FILE)
        } else {
            config::user_file()
        };
        config::file::set(&file, &key, words).map(|()| Some(key))
    };
    let key = match action {
        None => None,
        Some(ConfigAction::Get { key }) => Some(key),
        Some(ConfigAction::Set { key, value, project }) => change(key, Some(value), project)?,
        Some(ConfigAction::Unset { key, project }) => change(key, None, project)?,
    };
    // The user's own options make sense outside any project, as in the home folder.
    let config = match global.workspace() {
        Err(_) if global.root.is_none() => Config::load(None),
        workspace => workspace?.config,
    };
    global.tell(&Options::of(&config, key.as_deref())?)
}
