//! Following edges: who uses a symbol, what it uses, and what a change reaches.

pub mod callees;
pub mod callers;
pub mod impact;
pub mod refs;
pub mod trace;
