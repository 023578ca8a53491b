//! What the commands' arguments have in common. Each command declares its own once, for the
//! command line and for MCP alike.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::ask::{Reply, Request};

pub const SYMBOL: &str = "name, Class.method, path:name or path:line";
pub const ONLY_KINDS: &str = "Only these kinds, separated by commas";
pub const WITHIN: &str = "Only in this folder or file";

/// The arguments of a command, which know how to carry it out. Their doc comments are its help.
pub trait Run: clap::Args {
    fn run(self, request: Request<'_>) -> Result<Reply>;
}

#[derive(clap::Args, Clone, Copy)]
pub struct Budget {
    /// The most tokens to print, or 0 for no limit [default: 4000, and no limit for JSON]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

impl From<Budget> for Option<usize> {
    fn from(flag: Budget) -> Self {
        flag.budget
    }
}

/// Parses one of some values by its name.
pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let chosen = move |typed: String| {
        all.iter().copied().find(|&value| name(value) == typed).ok_or("unknown value")
    };
    PossibleValuesParser::new(all.iter().map(|&value| name(value))).try_map(chosen)
}
