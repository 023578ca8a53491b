//! The tests of the core crate that need an index. That crate cannot build one, as it has no
//! parser.

mod edges;
mod notes;
mod outlines;
mod select;
mod summary;
mod usage;
mod uses;
