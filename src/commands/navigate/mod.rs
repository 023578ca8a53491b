//! Finding and reading code.

pub mod cycles;
pub mod deps;
pub mod document;
pub mod explore;
pub mod files;
pub mod find;
pub mod grep;
pub mod outline;
pub mod routes;
pub mod search;
pub mod show;
pub mod summary;
