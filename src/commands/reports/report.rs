//! The pages for people: the map and the dashboard. Each is one HTML file that needs no network.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::{dashboard, map};
use crate::base::state;
use crate::graph::Context;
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
