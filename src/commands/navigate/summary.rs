//! `codegraph summary`.

use anyhow::Result;

use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::summary::Summary;

/// Entry points, modules, key abstractions and import cycles
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| Ok(Summary::of(cx)))
    }
}
