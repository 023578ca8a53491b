//! A snapshot and a question in, a typed answer out, and that answer as text.
//!
//! Each question is a module with one [`Answer`] type. Front ends put it through [`ask`], which
//! settles the root, the trust, the refresh, the budget and the footer. Hooks call the modules
//! directly, on a snapshot that they mapped.

pub mod ask;
pub mod bench;
pub mod callees;
pub mod callers;
pub mod cite;
pub mod cycles;
pub mod deps;
pub mod edges;
pub mod explore;
pub mod export;
pub mod files;
pub mod find;
pub mod grep;
pub mod history;
pub mod impact;
pub mod insights;
pub mod labels;
pub mod logs;
pub mod modules;
pub mod notes;
pub mod outline;
pub mod page;
pub mod refs;
mod relevance;
mod remarks;
pub mod routes;
pub mod rules;
pub mod saving;
pub mod search;
pub mod select;
pub mod show;
pub mod source;
pub mod stats;
pub mod status;
pub mod summary;
mod target;
pub mod upkeep;

pub use page::Page;
use serde::Serialize;

use crate::snapshot::Graph;
use crate::workspace::Workspace;

/// What a question is answered from.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub graph: Graph<'a>,
    pub workspace: &'a Workspace,
}

/// Its fields are its JSON form.
pub trait Answer: Serialize {
    fn write(&self, page: &mut Page);

    /// In tokens, for a caller who sets none.
    fn usual_budget(&self) -> usize {
        ask::USUAL_BUDGET
    }

    /// Whether nothing was found.
    fn is_empty(&self) -> bool {
        false
    }

    /// Whether the text is meant for another program, and so is never cut, headed or signed.
    fn is_for_pipe(&self) -> bool {
        false
    }
}

/// The whole text of the answer to a question about a test repository, or of its error.
#[cfg(test)]
fn answer<A: Answer>(
    repo: &crate::testing::Repo,
    question: impl FnOnce(&Context<'_>) -> anyhow::Result<A>,
) -> String {
    match question(&Context { graph: repo.graph(), workspace: &repo.workspace })
        .map_err(|error| error.downcast::<select::Miss>())
    {
        Ok(answer) => Page::render(usize::MAX, |page| answer.write(page)),
        Err(Ok(miss)) => Page::render(usize::MAX, |page| miss.write(page)),
        Err(Err(error)) => format!("error: {error:#}"),
    }
}
