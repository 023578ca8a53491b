//! `codegraph config`.

use anyhow::{Result, anyhow};
use serde::Serialize;

use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::index::assignments;
use crate::render::{Answer, Page};
use crate::workspace::config::{EXTENSIONS, KEYS, Key, Value};
use crate::workspace::{Config, config};

#[derive(Serialize)]
pub struct Options {
    options: Vec<Setting>,
    problems: Vec<String>,
}

#[derive(Serialize)]
struct Setting {
    key: &'static str,
    value: Value,
    origin: String,
}

impl Options {
    /// All of them, or the one named.
    pub fn of(config: &Config, only: Option<&str>) -> Result<Self> {
        let keys = match only {
            Some(name) => {
                std::slice::from_ref(Key::named(name).map_err(|problem| anyhow!(problem))?)
            }
            None => KEYS,
        };
        let setting = |key: &Key| Setting {
            key: key.name,
            value: (key.get)(config),
            origin: config.origin(key).to_string(),
        };
        Ok(Self { options: keys.iter().map(setting).collect(), problems: config.problems.clone() })
    }
}

impl Answer for Options {
    fn write(&self, page: &mut Page) {
        for Setting { key, value, origin } in &self.options {
            page.keep(format_args!("{:<28} # {origin}", format!("{key} = {value}")));
        }
        self.problems.iter().for_each(|problem| page.keep(format_args!("Problem: {problem}")));
    }

    fn is_empty(&self) -> bool {
        !self.problems.is_empty()
    }
}

/// Show the options and where each value comes from, or change one
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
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

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let change = |key: String, words, project: bool| {
            let file = if project {
                request.workspace()?.root.join(config::PROJECT_FILE)
            } else {
                config::user_file()
            };
            config::file::set(&file, &key, words).map(|()| Some(key))
        };
        let key = match self.action {
            None => None,
            Some(Action::Get { key }) => Some(key),
            Some(Action::Set { key, value, project }) => {
                let pairs = value.iter().filter(|_| key == EXTENSIONS);
                for (_, name) in pairs.filter_map(|pair| pair.split_once('=')) {
                    assignments::require_language(name).map_err(|problem| anyhow!(problem))?;
                }
                change(key, Some(value), project)?
            }
            Some(Action::Unset { key, project }) => change(key, None, project)?,
        };
        // The user's own options make sense outside any project, as in the home folder.
        let config = match request.workspace() {
            Err(_) if request.root.is_none() => {
                let mut config = Config::load(None);
                assignments::check(&mut config);
                config
            }
            workspace => workspace?.config,
        };
        request.tell(&Options::of(&config, key.as_deref())?)
    }
}
