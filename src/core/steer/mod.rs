//! An event in, a verdict out. Nothing here knows a client's wire format.
//!
//! What needs a parser or a scan of the repository is a [`job::Job`] for the `codegraph` binary.

pub mod access;
pub mod account;
mod after_search;
pub mod after_tool;
pub mod call;
pub mod denial;
pub mod dialect;
pub mod event;
pub mod greeting;
pub mod grounding;
pub mod job;
pub mod ledger;
pub mod originals;
pub mod pattern;
pub mod policy;
pub mod pre_tool;
pub mod rule;
pub mod shell;

pub use job::{DEADLINE_VARIABLE, WORKER_COMMAND};
