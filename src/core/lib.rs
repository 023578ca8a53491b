//! The half of codegraph that its hooks link: reading a snapshot, and deciding on an agent's call.
//!
//! A hook starts in about a millisecond, so this crate depends on no parser, argument parser or
//! async runtime. Data flows down this list of modules: none imports one below it.
//!
//! It exists for the binaries of the `codegraph` package, and promises nobody else a stable API.

pub mod base;

pub mod workspace;

pub mod snapshot;

pub mod graph;

pub mod render;

pub mod memory;

pub mod summary;

pub mod steer;

pub mod clients;
