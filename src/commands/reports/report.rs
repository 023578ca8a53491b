//! The pages for people: the map and the dashboard. Each is one HTML file that needs no network.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::{dashboard, map};
use crate::base::state;
use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::graph::Context;
use crate::index::huge_pages;
use crate::render::{Answer, Page};

#[derive(Clone, Copy)]
pub enum Report {
    Map,
    Dashboard,
}

#[derive(Serialize)]
pub struct Written {
    report: &'static str,
    pub path: PathBuf,
    bytes: usize,
}

impl Report {
    /// Without `out` it goes beside the index, where only the user can read it.
    pub fn write(self, cx: &Context<'_>, out: Option<&Path>) -> Result<Written> {
        let (report, html) = match self {
            Self::Map => ("map", map::page(cx)?),
            Self::Dashboard => ("dashboard", dashboard::page(cx)?),
        };
        let usual = cx.workspace.cache_dir().join(format!("{report}.html"));
        let path = out.map_or(Ok(usual), |out| std::path::absolute(state::expand_home(out)))?;
        let written = if out.is_some() {
            fs::write(&path, &html)
        } else {
            state::replace_private(&path, html.as_bytes())
        };
        written.with_context(|| {
            format!("cannot write {}; name another file with --out", path.display())
        })?;
        Ok(Written { report, path, bytes: html.len() })
    }
}

impl Answer for Written {
    fn write(&self, page: &mut Page) {
        page.keep(format_args!("Wrote the {} to {}", self.report, self.path.display()));
    }
}

#[derive(clap::Args)]
pub struct Destination {
    /// Where to write it [default: beside the index]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Do not open it in a browser
    #[arg(long)]
    no_open: bool,
}

impl Destination {
    fn show(&self, report: Report, request: &Request<'_>) -> Result<Reply> {
        request.ask(|cx| {
            let written = report.write(cx, self.out.as_deref())?;
            if !self.no_open && open_in_browser(&written.path).is_err() {
                request.observer.warn("no browser could be started; open the file yourself");
            }
            Ok(written)
        })
    }
}

fn open_in_browser(page: &Path) -> io::Result<()> {
    huge_pages::allow_for_children();
    match state::variable("BROWSER").and_then(|browser| browser.into_string().ok()) {
        Some(browser) => open::with_detached(page, browser).or_else(|_| open::that_detached(page)),
        None => open::that_detached(page),
    }
}

/// Write the architecture as one offline HTML page, and open it
#[derive(clap::Args)]
pub struct MapArguments {
    #[command(flatten)]
    destination: Destination,
}

impl Run for MapArguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        self.destination.show(Report::Map, &request)
    }
}

/// Write the stats as one offline HTML page, and open it
#[derive(clap::Args)]
pub struct DashboardArguments {
    #[command(flatten)]
    destination: Destination,
}

impl Run for DashboardArguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        self.destination.show(Report::Dashboard, &request)
    }
}
