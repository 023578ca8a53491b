//! Symbols and notes by what they are about.

use anyhow::Result;
use serde::Serialize;

use super::explore;
use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::graph::Context;
use crate::memory::note_view::Notes;
use crate::render::cite::Definition;
use crate::render::page::clip;
use crate::render::{Answer, Page, outline};
use crate::search::Method;
use crate::search::relevance::Relevance;

/// In tokens.
const BUDGET: usize = 1500;
const MOST_SYMBOLS: usize = 15;
const MOST_NOTES: usize = 8;
/// Of the best score. Below it, a match is by chance.
const LEAST_SHARE: f32 = 0.3;
const LONGEST_DOC: usize = 100;

#[derive(Serialize)]
pub struct Results {
    /// The best first.
    symbols: Vec<ScoredSymbol>,
    #[serde(flatten)]
    notes: Notes,
    #[serde(flatten)]
    method: Method,
}

#[derive(Serialize)]
struct ScoredSymbol {
    #[serde(flatten)]
    definition: Definition,
    /// 1 for the best.
    score: f32,
    #[serde(skip)]
    heading: String,
}

impl Results {
    pub fn of(cx: &Context<'_>, text: &str) -> Result<Self> {
        let relevance = Relevance::of(cx, text)?;
        let best = relevance.best(cx.graph, MOST_SYMBOLS);
        let top = best.first().map_or(1.0, |&(_, score)| score);
        let found = best.into_iter().filter(|&(_, score)| score >= top * LEAST_SHARE).map(
            |(symbol, score)| {
                let definition = Definition::of(symbol);
                let score = (score / top * 100.0).round() / 100.0;
                ScoredSymbol {
                    heading: outline::heading(symbol, &definition.name),
                    definition,
                    score,
                }
            },
        );
        let notes = Notes::those(cx, |_, _| true);
        let scores = relevance.ranking.of_texts(cx.workspace, &relevance.question, &notes.texts());
        let notes = notes.best(&scores, LEAST_SHARE, MOST_NOTES);
        Ok(Self { symbols: found.collect(), notes, method: relevance.ranking.method })
    }
}

impl Answer for Results {
    fn write(&self, page: &mut Page) {
        self.method.notice.iter().for_each(|notice| page.keep(notice));
        if self.is_empty() {
            page.keep(explore::NOTHING);
        }
        self.notes.rows().iter().for_each(|row| page.line(row));
        for ScoredSymbol { definition: Definition { file, lines, doc, .. }, heading, .. } in
            &self.symbols
        {
            let dash = if doc.is_empty() { "" } else { " — " };
            page.line(format_args!("{file}:{lines} {heading}{dash}{}", clip(doc, LONGEST_DOC)));
        }
    }

    fn usual_budget(&self) -> usize {
        BUDGET
    }

    fn is_empty(&self) -> bool {
        self.symbols.is_empty() && self.notes.is_empty()
    }
}

/// Symbols and notes by what they are about
#[derive(clap::Args)]
pub struct Arguments {
    /// A plain question, an area or some names
    #[arg(required = true, value_name = "TEXT")]
    words: Vec<String>,
    /// The most tokens to print, or 0 for no limit [default: 1500, and no limit for JSON]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        request.within(self.budget).ask(|cx| Results::of(cx, &self.words.join(" ")))
    }
}
