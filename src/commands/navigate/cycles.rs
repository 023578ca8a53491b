//! `codegraph cycles`.

use anyhow::Result;

use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::cycles::Cycles;

/// Files that import each other at run time
#[derive(clap::Args)]
pub struct Arguments {
    /// Count type-only and lazy imports too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| Ok(Cycles::of(cx.graph, self.all)))
    }
}
