//! `codegraph trust`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::render::{Answer, Page};
use crate::workspace::config::file;
use crate::workspace::{Config, trust};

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

/// Let agents query a folder outside their project, or list such folders
#[derive(clap::Args)]
pub struct Arguments {
    path: Option<PathBuf>,
    /// Take the trust back
    #[arg(long, requires = "path")]
    remove: bool,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        if let Some(path) = self.path {
            file::set_trust(&path, !self.remove, request.caller)?;
        }
        request.tell(&TrustedRoots::of(&Config::load(None)))
    }
}
