//! Installing into Claude Code, uninstalling, finding faults in a set-up, and checking hooks against a verdict table.

pub mod doctor;
pub mod eval;
pub mod install;
mod json_file;
mod registration;
mod settings;

pub use registration::Scope;
