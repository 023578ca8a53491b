//! A snapshot and a question in, a typed answer out.

pub mod ask;
pub mod knowledge;
pub mod navigate;
pub mod relations;
pub mod reports;
pub mod upkeep;
pub mod worker;
