//! The repository, and how codegraph was used on it, for people and for other programs.

pub mod audit;
pub mod bench;
pub mod dashboard;
pub mod export;
pub mod html;
pub mod map;
pub mod report;
pub mod saving;
pub mod stats;
