//! `codegraph note`: notes that outlive a conversation.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::Context;
use crate::memory::note_view::{Changed, Notes};
use crate::memory::notes;
use crate::render::{Answer, Page};
use crate::search::{self, Question};

/// The notes that hold some words, the best first. The very phrase counts for more than its words.
pub fn search(cx: &Context<'_>, text: &str) -> Notes {
    let all = Notes::those(cx, |_, _| true);
    let texts = all.texts();
    let mut scores = search::by_keywords(&Question::new(text), &texts);
    let wanted = text.trim().to_lowercase();
    for (score, text) in scores.iter_mut().zip(texts) {
        *score += f32::from(text.to_lowercase().contains(&wanted));
    }
    all.best(&scores, 0.0, usize::MAX)
}

#[derive(Serialize)]
struct Exported {
    lines: Vec<String>,
}

impl Answer for Exported {
    fn write(&self, page: &mut Page) {
        for line in &self.lines {
            page.line(line);
        }
    }

    fn is_for_pipe(&self) -> bool {
        true
    }
}

/// Notes that outlive a conversation
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Store a note
    Add {
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// What it is about. It is shown with that, and follows it when it moves
        #[arg(long, value_name = "SYMBOL|FILE")]
        on: Option<String>,
        /// A word to find it by. May be repeated
        #[arg(long = "tag", value_name = "TAG", value_delimiter = ',')]
        tags: Vec<String>,
    },
    /// The notes, the newest first
    List {
        /// Only those on this symbol, file or folder, or on what is in it
        #[arg(long, value_name = "SYMBOL|PATH")]
        on: Option<String>,
        /// Only those with this tag
        #[arg(long)]
        tag: Option<String>,
        #[command(flatten)]
        budget: Budget,
    },
    /// The notes that hold some words, the best first
    Search {
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        #[command(flatten)]
        budget: Budget,
    },
    /// Delete a note
    Remove {
        /// As `note list` gives it
        id: String,
    },
    /// Print the notes as JSON Lines, for a colleague or for .codegraph/notes.jsonl
    Export,
    /// Add the notes of such a file to your own
    Import { file: PathBuf },
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        match self.action {
            Action::Add { text, on, tags } => {
                request.ask(|cx| Changed::by_adding(cx, &text, on.as_deref(), &tags))
            }
            Action::List { on, tag, budget } => {
                request.within(budget).ask(|cx| Notes::list(cx, on.as_deref(), tag.as_deref()))
            }
            Action::Search { words, budget } => {
                request.within(budget).ask(|cx| Ok(search(cx, &words.join(" "))))
            }
            Action::Export => {
                request.ask(|cx| Ok(Exported { lines: notes::export(cx.workspace)? }))
            }
            Action::Import { file } => {
                let file = request.working_directory.join(file);
                request.ask(|cx| notes::import(cx.workspace, &file))
            }
            Action::Remove { id } => request.ask(|cx| Changed::by_removing(cx, &id)),
        }
    }
}
