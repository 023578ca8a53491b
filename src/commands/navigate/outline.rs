//! `codegraph outline`.

use anyhow::Result;

use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::select;
use crate::render::outline::Outline;

/// A file's symbols, with signatures and line ranges
#[derive(clap::Args)]
pub struct Arguments {
    file: String,
    /// Add the first line of each doc comment
    #[arg(long)]
    docs: bool,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| {
            let outline = Outline::of(select::file(cx, &self.file)?);
            Ok(if self.docs { outline.with_docs() } else { outline })
        })
    }
}
