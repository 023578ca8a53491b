//! Answers as text: pages within a budget, citations, quoted source and outlines.

pub mod callers;
pub mod cite;
mod cycles;
pub mod excerpt;
mod fold;
mod miss;
pub mod outline;
pub mod page;
pub mod source;
pub mod unconfirmed;

pub use page::Page;
use serde::Serialize;

/// In tokens. Well within what Claude Code shows of a command's output.
pub const USUAL_BUDGET: usize = 4000;

/// Its fields are its JSON form.
pub trait Answer: Serialize {
    fn write(&self, page: &mut Page);

    /// In tokens, for a caller who sets none.
    fn usual_budget(&self) -> usize {
        USUAL_BUDGET
    }

    /// Writes it as one of several answers to one call, which may call for less detail.
    fn write_among_others(&self, page: &mut Page) {
        self.write(page);
    }

    /// Whether nothing was found.
    fn is_empty(&self) -> bool {
        false
    }

    /// Whether the answer is bad news, which the command line tells by its exit code.
    fn is_negative(&self) -> bool {
        self.is_empty()
    }

    /// Whether the text is meant for another program, and so is never cut, headed or signed.
    fn is_for_pipe(&self) -> bool {
        false
    }

    /// What the reader of a text for a pipe must be told beside it, on standard error.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}
