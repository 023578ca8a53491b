//! Which roots a caller may ask about.
//!
//! Queries run without a permission prompt, so an agent gets only its own project and what the user
//! has trusted.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{
    Config, Host, Workspace, existing_folder, git, has_manifest, is_installed, is_store,
    is_too_wide,
};
use crate::base::paths::resolve;
use crate::base::state;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Person,
    Agent,
}

/// The workspace of the folder that a caller named, or of the one it stands in.
pub fn open(
    named: Option<&Path>,
    working_directory: &Path,
    caller: Caller,
    host: Host,
) -> Result<Workspace> {
    let working_directory = existing_folder(working_directory)?;
    let workspace = match named {
        None => Workspace::around_real(working_directory.clone(), host)?,
        Some(named) => {
            let folder = named_folder(&working_directory.join(state::expand_home(named)))?;
            // Snapping must not carry an agent out of the folder that was trusted.
            let package = package_around(&folder)
                .filter(|top| caller == Caller::Person || is_open(top, &working_directory, host));
            Workspace::at(package.unwrap_or(&folder).to_owned(), working_directory.clone(), host)?
        }
    };
    if caller == Caller::Agent && !is_open(&workspace.root, &working_directory, host) {
        let root = workspace.root.display();
        bail!(
            "{root} is outside this project and not trusted; the user can allow it with \
             `codegraph trust \"{root}\"`"
        );
    }
    Ok(workspace)
}

/// The folders that exist and that any agent may query: those the user named, and the opensrc
/// cache.
pub fn trusted_roots(config: &Config) -> Vec<PathBuf> {
    let opensrc = state::variable("OPENSRC_HOME").map(|home| state::expand_home(Path::new(&home)));
    let opensrc =
        opensrc.or_else(|| Some(state::home()?.join(".opensrc"))).filter(|home| home.is_absolute());
    let mut roots: Vec<PathBuf> = config
        .trusted_roots
        .iter()
        .chain(&opensrc)
        .filter_map(|root| dunce::canonicalize(root).ok())
        .collect();
    roots.sort_unstable();
    roots.dedup();
    roots
}

/// Whether an agent may have this root.
fn is_open(root: &Path, working_directory: &Path, host: Host) -> bool {
    let launched_in = (host.launch_folder)().map(|folder| resolve(&folder));
    // Standing in the home folder makes no project of all that lies below it. Starting the client
    // there does.
    let Some(start) =
        launched_in.as_deref().or(Some(working_directory).filter(|folder| !is_too_wide(folder)))
    else {
        return is_trusted(root, host);
    };
    let project = super::project_top(start);
    root.starts_with(project)
        || git::sibling_worktrees(project).iter().any(|sibling| root.starts_with(sibling))
        || is_trusted(root, host)
}

fn is_trusted(root: &Path, host: Host) -> bool {
    let added = (host.additional_folders)().into_iter().map(|folder| resolve(&folder));
    trusted_roots(&Config::load(None))
        .into_iter()
        .chain(added)
        .any(|trusted| root.starts_with(trusted))
}

fn named_folder(path: &Path) -> Result<PathBuf> {
    if !path.exists() {
        let name = path.file_name().unwrap_or_default().display();
        bail!(
            "there is no folder {}; if it is a dependency, install it, or fetch its source with \
             `npx opensrc path {name}`",
            path.display()
        );
    }
    existing_folder(path)
}

/// The package or repository that a folder is part of. An installed package is never part of the
/// project around it.
fn package_around(folder: &Path) -> Option<&Path> {
    let is_scope = |folder: &Path| {
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"@"))
    };
    if is_installed(folder) {
        return folder
            .ancestors()
            .take_while(|above| !is_store(above))
            .filter(|above| !is_scope(above))
            .last();
    }
    let mut above = folder.ancestors().take_while(|above| !is_too_wide(above));
    above.find(|above| has_manifest(above) || git::is_worktree_top(above))
}
