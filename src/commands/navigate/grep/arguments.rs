//! The command line of `codegraph grep`.

use anyhow::Result;

use super::{Query, as_typed};
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};

/// Search the text of the files, with hits grouped by enclosing symbol
#[derive(clap::Args)]
pub struct Arguments {
    /// A regular expression, in ripgrep's syntax
    pattern: String,
    /// Files or folders to search; the whole root by default
    paths: Vec<String>,
    /// Only files that match, as in '*.ts' or 'src/**'; '!' in front excludes
    #[arg(short, long = "glob", alias = "include", value_name = "GLOB")]
    globs: Vec<String>,
    /// Ignore case
    #[arg(short, long)]
    ignore_case: bool,
    /// Match whole words only
    #[arg(short, long)]
    word_regexp: bool,
    /// Search for the pattern as it is written
    #[arg(short = 'F', long)]
    fixed_strings: bool,
    // Agents type these from habit, and they say what it does anyway.
    #[arg(short = 'n', short_aliases = ['r', 'E'], hide = true, action = clap::ArgAction::Count)]
    habit: u8,

    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        let query = Query {
            pattern: self.pattern,
            literal: self.fixed_strings,
            ignore_case: self.ignore_case,
            whole_word: self.word_regexp,
            paths: self.paths,
            globs: self.globs,
            ..Query::default()
        };
        request.ask(|cx| as_typed(cx, query))
    }
}
