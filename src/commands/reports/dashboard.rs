//! `stats` as a page.

use anyhow::Result;
use serde::Serialize;

use super::html::{Template, json};
use super::stats::Stats;
use crate::graph::Context;

const TEMPLATE: Template = Template {
    style: include_str!("pages/dashboard.css"),
    scripts: &[include_str!("pages/dashboard.js")],
};

#[derive(Serialize)]
struct Dashboard {
    coverage: String,
    /// In RFC 3339.
    written: String,
    #[serde(flatten)]
    stats: Stats,
}

pub fn page(cx: &Context<'_>) -> Result<String> {
    let stats = Stats::of(cx);
    let written = format!("{:.0}", jiff::Timestamp::now());
    TEMPLATE
        .fill(cx, &[("stats", &json(&Dashboard { coverage: stats.coverage(), written, stats })?)])
}
