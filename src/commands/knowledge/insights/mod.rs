//! What the graph says of the design as a whole.

mod api;
pub mod dead;
pub mod hubs;
pub mod parts;
mod pipelines;
mod rings;
#[cfg(test)]
mod tests;

use anyhow::Result;
use parts::Parts;
use serde::Serialize;

use crate::commands::arguments::{Budget, Run, WITHIN, one_of};
use crate::commands::ask::{Reply, Request};
use crate::graph::{Context, select};
use crate::render::{Answer, Page};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Hubs,
    Pipelines,
    Bridges,
    Cycles,
    Layers,
    Api,
    Dead,
}

impl Kind {
    pub const ALL: &[Self] = &[
        Self::Hubs,
        Self::Pipelines,
        Self::Bridges,
        Self::Cycles,
        Self::Layers,
        Self::Api,
        Self::Dead,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hubs => "hubs",
            Self::Pipelines => "pipelines",
            Self::Bridges => "bridges",
            Self::Cycles => "cycles",
            Self::Layers => "layers",
            Self::Api => "api",
            Self::Dead => "dead",
        }
    }
}

/// One kind, or all of them. Its JSON has a field for each.
#[derive(Serialize)]
pub struct Insights {
    #[serde(flatten)]
    sections: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    texts: Vec<(Kind, Section)>,
}

/// The text of one kind.
struct Section {
    headline: String,
    /// The most telling first.
    rows: Vec<String>,
    /// What a reader must know not to be misled.
    caveat: Option<String>,
}

trait Insight: Serialize {
    fn section(&self) -> Section;
}

/// In an overview of all kinds.
const MOST_ROWS: usize = 6;

impl Insights {
    /// `within` is a folder, a file or a glob. In an application, a public name can be dead too.
    pub fn of(
        cx: &Context<'_>,
        kind: Option<Kind>,
        within: Option<&str>,
        is_application: bool,
    ) -> Result<Self> {
        let files = select::files(cx, within)?;
        let mut insights = Self { sections: serde_json::Map::new(), texts: Vec::new() };
        for &kind in Kind::ALL.iter().filter(|&&other| kind.is_none_or(|kind| kind == other)) {
            match kind {
                Kind::Hubs => insights.add(kind, &hubs::Hubs::of(&files)),
                Kind::Pipelines => insights.add(kind, &pipelines::Pipelines::of(&files)),
                Kind::Bridges => {
                    insights.add(kind, &parts::Bridges::of(&Parts::of(cx.graph, &files)))
                }
                Kind::Cycles => insights
                    .add(kind, &rings::Rings::of(cx.graph, &files, &Parts::of(cx.graph, &files))),
                Kind::Layers => {
                    insights.add(kind, &parts::Layers::of(&Parts::of(cx.graph, &files)))
                }
                Kind::Api => insights.add(kind, &api::Api::of(cx.graph, &files)),
                Kind::Dead => insights.add(kind, &dead::Dead::of(cx, &files, is_application)),
            }?;
        }
        Ok(insights)
    }

    fn add(&mut self, kind: Kind, insight: &impl Insight) -> Result<()> {
        self.sections.insert(kind.name().into(), serde_json::to_value(insight)?);
        self.texts.push((kind, insight.section()));
        Ok(())
    }
}

impl Answer for Insights {
    fn write(&self, page: &mut Page) {
        let most = if self.texts.len() > 1 { MOST_ROWS } else { usize::MAX };
        for (done, (kind, Section { headline, rows, caveat })) in self.texts.iter().enumerate() {
            page.keep(headline);
            page.part(95 / (self.texts.len() - done), |page| {
                rows.iter().take(most).for_each(|row| page.line(row))
            });
            if rows.len() > most {
                page.keep(format_args!("  … `codegraph insights {}` goes on", kind.name()));
            }
            caveat.iter().for_each(|caveat| page.keep(caveat));
        }
    }
}

/// What the graph says of the design: hubs, pipelines, bridges, cycles, layers, public API and dead
/// code
#[derive(clap::Args)]
pub struct Arguments {
    /// Without one, the start of each
    #[arg(value_parser = one_of(Kind::ALL, Kind::name))]
    kind: Option<Kind>,
    #[arg(long = "in", value_name = "PATH", help = WITHIN)]
    within: Option<String>,
    /// No other repository imports this one, so `dead` judges its public names too
    #[arg(long)]
    application: bool,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| Insights::of(cx, self.kind, self.within.as_deref(), self.application))
    }
}
