//! Meaning on top of the snapshot: which symbol an argument means, dispatch, modules and cycles.
//!
//! Nothing here prints. What it finds is worded by `render`.

pub mod barrels;
pub mod components;
pub mod conventions;
pub mod cycles;
pub mod diff;
pub mod edges;
pub mod miss;
pub mod modules;
pub mod select;
pub mod uses;

use crate::snapshot::Graph;
use crate::workspace::Workspace;

/// What a question is answered from.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub graph: Graph<'a>,
    pub workspace: &'a Workspace,
}
