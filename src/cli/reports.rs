//! The commands that show a person the repository, and how codegraph was used on it.

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use super::{BudgetArg, Global};
use crate::query::stats::Stats;

#[derive(Subcommand)]
pub enum Command {
    /// Calls, failures and denials from the usage log, and the estimated net saving
    Stats(BudgetArg),
}

impl Command {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        match self {
            Self::Stats(budget) => global.ask(budget, |cx| Ok(Stats::of(cx))),
        }
    }
}
