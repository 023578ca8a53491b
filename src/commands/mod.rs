//! A snapshot and a question in, a typed answer out.
//!
//! Each command is a file or a folder with its arguments and its answer, and a row of [`table`].
//! Front ends run it with an [`ask::Request`], which settles the root, the trust, the refresh, the
//! budget and the footer.

mod applications;
pub mod arguments;
pub mod ask;
pub mod knowledge;
pub mod navigate;
pub mod relations;
pub mod reports;
pub mod several;
pub mod table;
pub mod tools;
pub mod upkeep;
mod versions;
pub mod worker;
