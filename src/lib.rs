//! A map of a repository for coding agents.
//!
//! Data flows one way: through the modules of `codegraph_core`, then down this list. None imports
//! one below it. The library exists for the binaries of this package, so it exposes their entry
//! points and nothing else.

use codegraph_core::{base, clients, graph, memory, render, snapshot, steer, summary, workspace};

mod lang;

mod link;

mod frameworks;

mod index;

mod search;

mod commands;

mod setup;

mod frontends;

#[cfg(test)]
mod testing;

pub use frontends::cli::main as cli_main;

/// The hooks, for a program that links the whole library. The hook binaries link the core alone.
pub mod hooks {
    use crate::clients::hooks;
    use crate::index::HOST;

    pub fn session_start() {
        hooks::session_start(HOST);
    }

    pub fn pre_tool_use() {
        hooks::pre_tool_use(HOST);
    }

    pub fn post_tool_use() {
        hooks::post_tool_use(HOST);
    }

    pub fn user_prompt() {
        hooks::user_prompt(HOST);
    }

    /// The rule that a PreToolUse event gets, in this process: for the benchmark.
    pub fn pre_tool_use_rule(event: &str) -> &'static str {
        hooks::pre_tool_use_rule(event, HOST)
    }
}
