//! `codegraph model`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::render::{Answer, Page};
use crate::search::meaning;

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

/// The model that `search` and `explore` use to rank by meaning
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download all-MiniLM-L6-v2 (91 MB) from Hugging Face, or from the mirror in HF_ENDPOINT
    Fetch {
        /// Copy it from this folder instead
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let Action::Fetch { from } = self.action;
        let progress = |done, total| request.observer.progress("Fetching bytes", done, total);
        let folder = meaning::fetch(from.as_deref(), &progress)?;
        request.tell(&Fetched { folder: folder.display().to_string() })
    }
}
