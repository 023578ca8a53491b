//! `codegraph outline`.

use anyhow::Result;

use super::document::OrDocument;
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::select;
use crate::render::outline::Outline;

/// A file's symbols, with signatures and line ranges, or a document's headings or keys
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
            let outline = select::file(cx, &self.file).map(Outline::of);
            let outline = outline.map(|it| if self.docs { it.with_docs() } else { it });
            OrDocument::of(cx, &self.file, outline.map_err(Into::into))
        })
    }
}
