//! `codegraph index`.

use std::time::Instant;

use anyhow::Result;

use super::status::Indexed;
use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::index::Options;
use crate::search;
use crate::search::meaning;

/// Build or refresh the index now. Queries do this by themselves
#[derive(clap::Args)]
pub struct Arguments {
    /// Parse every file again
    #[arg(long)]
    force: bool,
    /// Also give each symbol its vector, for search by meaning. Queries keep them up from then on
    #[arg(long)]
    embed: bool,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let began = Instant::now();
        let options = Options { force: self.force, verify: true, progress: None };
        let session = request.refresh(request.workspace()?, options)?;
        session.workspace.config.problems.iter().for_each(|problem| request.observer.warn(problem));
        let mut indexed = Indexed::of(&session, began.elapsed())?;
        let cx = session.context()?;
        if self.force {
            search::forget_words(cx.workspace);
        }
        if self.embed {
            let progress =
                |done, total| request.observer.progress("Embedding symbols", done, total);
            indexed.embedded = Some(meaning::embed(cx.workspace, cx.graph, &progress)?);
        }
        request.tell(&indexed)
    }
}
