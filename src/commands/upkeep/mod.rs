//! Answers about codegraph itself: its options, what is trusted, and what was cleaned away.

pub mod status;

use anyhow::{Result, anyhow};
use serde::Serialize;

use super::upkeep::status::megabytes;
use crate::index::cache::Removed;
use crate::render::{Answer, Page};
use crate::workspace::config::{KEYS, Key, Value};
use crate::workspace::{Config, trust};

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

#[derive(Serialize)]
pub struct TrustedRoots {
    pub trusted_roots: Vec<String>,
}

impl TrustedRoots {
    pub fn of(config: &Config) -> Self {
        Self {
            trusted_roots: trust::trusted_roots(config)
                .iter()
                .map(|root| root.display().to_string())
                .collect(),
        }
    }
}

impl Answer for TrustedRoots {
    fn write(&self, page: &mut Page) {
        if self.trusted_roots.is_empty() {
            return page.keep("Agents can query only their own project.");
        }
        page.keep("Agents can query their own project, and everything below:");
        self.trusted_roots.iter().for_each(|root| page.keep(format_args!("  {root}")));
    }
}

#[derive(Serialize)]
pub struct Cleaned {
    pub removed: Vec<Removed>,
}

impl Answer for Cleaned {
    fn write(&self, page: &mut Page) {
        if self.removed.is_empty() {
            page.keep("There was nothing to remove.");
        }
        for Removed { root, bytes } in &self.removed {
            let root = root.as_deref().unwrap_or("an unknown root");
            page.keep(format_args!("Removed the index of {root} ({})", megabytes(*bytes)));
        }
    }
}

#[derive(Serialize)]
pub struct Fetched {
    pub folder: String,
}

impl Answer for Fetched {
    fn write(&self, page: &mut Page) {
        page.keep(format_args!("The model is in {}.", self.folder));
        page.keep("Run `codegraph index --embed` once in each project that should use it.");
    }
}
