//! A folder for the binaries that outlasts the package manager's.
//!
//! npm moves its packages with each version of Node.js, and npx keeps them in a cache. Settings
//! that named them there would stop working without a word, so they name a copy.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use super::registration::HOOKS;
use crate::base::{programs, state};

/// The folder that settings are to name, given the one that this program runs from.
pub fn folder_for(own: &Path) -> PathBuf {
    let is_passing = own.iter().any(|part| part == "node_modules");
    if is_passing { state::data_home().join("bin") } else { own.to_owned() }
}

/// Copies the binaries to [`folder_for`], unless they are there already.
pub fn settle(own: &Path) -> Result<()> {
    let folder = folder_for(own);
    if folder == own {
        return Ok(());
    }
    let mut names = Vec::from_iter(HOOKS.iter().map(|hook| hook.program).chain([programs::MAIN]));
    names.dedup();
    let copy = |name| replace(&programs::in_folder(own, name), &programs::in_folder(&folder, name));
    state::create_private_dir(&folder)
        .and_then(|()| names.into_iter().try_for_each(copy))
        .with_context(|| format!("cannot copy the binaries to {}", folder.display()))
}

/// A hook may be running. Windows lets its file be moved aside, though not replaced.
fn replace(from: &Path, to: &Path) -> io::Result<()> {
    let (new, old) = (to.with_extension("new"), to.with_extension("old"));
    fs::copy(from, &new)?;
    let _ = fs::remove_file(&old);
    fs::rename(&new, to).or_else(|_| fs::rename(to, &old).and_then(|()| fs::rename(&new, to)))
}
