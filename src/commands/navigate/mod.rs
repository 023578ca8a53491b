//! Finding and reading code.

pub mod deps;
pub mod explore;
pub mod files;
pub mod find;
pub mod grep;
pub mod routes;
pub mod search;
pub mod show;
