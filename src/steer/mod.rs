//! A snapshot and a tool call in, a verdict out.
//!
//! The hook binaries reach everything here except [`worker`], which parses and scans and so runs in
//! `codegraph`.

mod account;
mod after_search;
pub mod call;
mod denial;
mod edit_guard;
pub mod entry;
mod greeting;
mod grounding;
mod hook;
mod job;
mod ledger;
mod pattern;
mod policy;
mod pre_tool;
pub mod programs;
pub mod proxy;
pub mod rule;
mod rule_guard;
mod shell;
pub mod worker;

pub use hook::EXPLAIN_VARIABLE;
pub use job::{DEADLINE_VARIABLE, WORKER_COMMAND};
