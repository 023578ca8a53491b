//! `codegraph clean`.

use anyhow::Result;
use serde::Serialize;

use super::status::megabytes;
use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::index::cache;
use crate::index::cache::Removed;
use crate::render::{Answer, Page};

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

/// Remove this root's index. Notes and options stay
#[derive(clap::Args)]
pub struct Arguments {
    /// Remove instead the indexes whose root is gone or unchanged for 30 days
    #[arg(long, conflicts_with = "all")]
    stale: bool,
    /// Remove every index
    #[arg(long)]
    all: bool,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let removed = match self {
            Self { all: true, .. } => cache::remove_all()?,
            Self { stale: true, .. } => cache::remove_stale()?,
            _ => cache::remove(&request.workspace()?)?,
        };
        request.tell(&Cleaned { removed })
    }
}
