//! Where a client keeps its files.

use std::path::{Path, PathBuf};

use crate::base::state;

/// A file that exists once for the user and once for each project.
#[derive(PartialEq)]
pub struct Location {
    /// From the client's folder.
    pub user: &'static str,
    /// From the project's root.
    pub project: &'static str,
}

/// The folder that a variable names, else the usual one below the home folder.
pub fn home_or(variable: &str, usual: &str) -> Option<PathBuf> {
    let named = state::variable(variable).map(|folder| state::expand_home(Path::new(&folder)));
    named.or_else(|| Some(state::home()?.join(usual)))
}
