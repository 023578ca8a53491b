//! Looking after the index and the options.

pub mod clean;
pub mod config;
pub mod index;
pub mod model;
pub mod status;
pub mod trust;
pub mod watch;
