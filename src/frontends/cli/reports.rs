//! The commands that show a person the repository, and how codegraph was used on it.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Subcommand};

use super::{BudgetArg, Global, warn};
use crate::base::state;
use crate::commands::reports::report::Report;
use crate::commands::reports::stats::Stats;

#[derive(Subcommand)]
pub enum Command {
    /// Calls, failures and denials from the usage log, and the estimated net saving
    Stats(BudgetArg),
    /// Write the architecture as one offline HTML page, and open it
    Map(Destination),
    /// Write the stats as one offline HTML page, and open it
    Dashboard(Destination),
}

#[derive(Args)]
pub struct Destination {
    /// Where to write it [default: beside the index]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Do not open it in a browser
    #[arg(long)]
    no_open: bool,
}

impl Command {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        match self {
            Self::Stats(budget) => global.ask(budget, |cx| Ok(Stats::of(cx))),
            Self::Map(destination) => destination.show(Report::Map, global),
            Self::Dashboard(destination) => destination.show(Report::Dashboard, global),
        }
    }
}

impl Destination {
    fn show(&self, report: Report, global: &Global) -> Result<ExitCode> {
        global.ask(BudgetArg::default(), |cx| {
            let written = report.write(cx, self.out.as_deref())?;
            if !self.no_open && open_in_browser(&written.path).is_err() {
                warn("no browser could be started; open the file yourself");
            }
            Ok(written)
        })
    }
}

fn open_in_browser(page: &Path) -> io::Result<()> {
    match state::variable("BROWSER").and_then(|browser| browser.into_string().ok()) {
        Some(browser) => open::with_detached(page, browser).or_else(|_| open::that_detached(page)),
        None => open::that_detached(page),
    }
}
