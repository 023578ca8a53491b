//! Installing into the agents' clients, uninstalling, finding faults in a set-up, and checking
//! hooks against a verdict table.

mod agents;
mod change;
mod choice;
mod cst;
pub mod doctor;
pub mod eval;
pub mod install;
mod json_file;
mod lasting;
mod proxy;
mod registration;
mod sandbox;
mod server;
mod settings;
mod skills;
mod template;

pub use choice::Chosen;
pub use registration::{SERVER_NAME, Scope};
