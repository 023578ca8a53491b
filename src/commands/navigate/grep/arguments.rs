//! The command line of `codegraph grep`.

use anyhow::{Context as _, Result};

use super::listing::{Listing, Surroundings};
use super::{Query, as_typed};
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};

/// Search the text of the files, with hits grouped by enclosing symbol
#[derive(clap::Args)]
pub struct Arguments {
    /// A regular expression, in ripgrep's syntax. With -e, the first path
    #[arg(required_unless_present = "patterns")]
    pattern: Option<String>,
    /// Files or folders to search; the whole root by default
    paths: Vec<String>,
    /// A pattern, which may start with a dash. With several, a line may match any
    #[arg(short = 'e', long = "regexp", value_name = "PATTERN", allow_hyphen_values = true)]
    patterns: Vec<String>,
    /// Print the whole source of each symbol that holds a hit, once
    #[arg(long)]
    source: bool,
    /// Lines to print after each hit
    #[arg(short = 'A', long, value_name = "N")]
    after_context: Option<u32>,
    /// Lines to print before each hit
    #[arg(short = 'B', long, value_name = "N")]
    before_context: Option<u32>,
    /// Lines to print before and after each hit
    #[arg(short = 'C', long, value_name = "N")]
    context: Option<u32>,
    /// Print only the names of the files
    #[arg(short = 'l', long)]
    files_with_matches: bool,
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
    fn run(mut self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        if self.patterns.is_empty() {
            self.patterns.push(self.pattern.context("there is no pattern to search for")?);
        } else {
            self.paths.splice(..0, self.pattern);
        }
        let alternative = |pattern: &String| {
            if self.fixed_strings { regex::escape(pattern) } else { pattern.clone() }
        };
        let is_single = self.patterns.len() == 1;
        let query = Query {
            pattern: if is_single {
                self.patterns.concat()
            } else {
                Vec::from_iter(self.patterns.iter().map(alternative)).join("|")
            },
            literal: self.fixed_strings && is_single,
            ignore_case: self.ignore_case,
            whole_word: self.word_regexp,
            paths: self.paths,
            globs: self.globs,
            ..Query::default()
        };
        let before = self.before_context.or(self.context).unwrap_or(0);
        let after = self.after_context.or(self.context).unwrap_or(0);
        let surroundings = match (self.files_with_matches, self.source) {
            (true, _) => return request.ask(|cx| Ok(as_typed(cx, query)?.into_file_names())),
            (_, true) => Surroundings::Symbols,
            _ if before > 0 || after > 0 => Surroundings::Lines { before, after },
            _ => return request.ask(|cx| as_typed(cx, query)),
        };
        request.ask(|cx| Ok(Listing::of(cx, as_typed(cx, query)?, surroundings)))
    }
}
