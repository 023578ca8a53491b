//! A map of a repository for coding agents.
//!
//! Data flows one way, down this list of modules: none imports one below it. The library exists for
//! the binaries of this package, so it exposes their entry points and nothing else.

mod model;

mod workspace;

mod lang;

mod link;

mod snapshot;

mod index;

mod memory;

mod rank;

mod query;

mod steer;

mod setup;

mod report;

mod proxy;

mod mcp;

mod cli;

#[cfg(test)]
mod testing;

pub use cli::main as cli_main;
pub use steer::entry as hooks;
