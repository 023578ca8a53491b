//! `codegraph grep`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::{BudgetArg, Global};
use crate::commands::navigate::grep;
use crate::commands::navigate::grep::Query;

#[derive(Args)]
pub struct Grep {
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
    budget: BudgetArg,
}

impl Grep {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        let query = Query {
            pattern: self.pattern,
            literal: self.fixed_strings,
            ignore_case: self.ignore_case,
            whole_word: self.word_regexp,
            paths: self.paths,
            globs: self.globs,
            ..Query::default()
        };
        global.ask(self.budget, |cx| grep::as_typed(cx, query))
    }
}
