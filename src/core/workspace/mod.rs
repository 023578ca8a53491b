//! The root, its config, the rules that hide files, the file list, git facts, and where state
//! lives.
//!
//! Hooks come through here on every tool call, so opening a workspace runs no program and compiles
//! no pattern.

pub mod config;
mod deny;
pub mod git;
mod globs;
mod pattern;
mod repository;
pub mod trust;
mod walk;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
pub use config::{Config, Mode};
pub use deny::DenyRules;
pub use globs::Globs;
pub use pattern::Pattern;
use repository::Repository;
pub use walk::sweep::{Listing, sweep};
pub use walk::{WalkEntry, walk};

use crate::base::paths::resolve_below;
use crate::base::state;

/// Files that mark the top of a package.
const MANIFESTS: &[&str] = &[
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pyproject.toml",
    "setup.py",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "composer.json",
    "Gemfile",
    "project.godot",
    config::PROJECT_FILE,
];

/// Folders that hold everyone's files, though a project may well lie below them.
const SHARED_FOLDERS: &str = "/home /Users /root /tmp /var /var/tmp /var/lib /opt /mnt /media \
                              /srv /usr /usr/local /usr/lib /usr/share /usr/bin /lib /bin /sbin \
                              /etc /boot /run /nix /nix/store /Applications /Library /System \
                              /Volumes /private /private/tmp /private/var /private/etc";
const DEVICE_FOLDERS: &[&str] = &["/proc", "/sys", "/dev"];

/// What the running program brings to every workspace. The layers that know these things come later
/// in the flow, so they are handed in.
#[derive(Clone, Copy, Debug)]
pub struct Host {
    /// A snapshot that another extractor wrote is rebuilt, not read.
    pub extractor_version: u32,
    /// What the agents' own settings hide from them, as absolute patterns.
    pub hidden_paths: fn(&Workspace) -> Vec<Pattern>,
    /// The folder that the agent's client was started in, when one is running this program.
    pub launch_folder: fn() -> Option<PathBuf>,
    /// The folders outside the project that the user's settings open to their agents.
    pub additional_folders: fn() -> Vec<PathBuf>,
}

/// A folder of source code, with the options that apply to it.
#[derive(Clone, Debug)]
pub struct Workspace {
    /// Absolute, with no symlink in it.
    pub root: PathBuf,
    pub config: Config,
    /// Where the caller stands. The agents' settings found there bind the root as well.
    pub working_directory: PathBuf,
    /// Holds this workspace's cache and data in place of the user's state folders, for tests and
    /// trials.
    pub state_home: Option<PathBuf>,
    pub host: Host,
}

impl Workspace {
    /// The project that a folder belongs to: its git worktree, else the nearest package, else the
    /// folder itself.
    pub fn around(dir: &Path, host: Host) -> Result<Self> {
        Self::around_real(existing_folder(dir)?, host)
    }

    /// The same for a folder that is known to be canonical.
    fn around_real(dir: PathBuf, host: Host) -> Result<Self> {
        Self::at(project_top(&dir).to_owned(), dir, host)
    }

    /// The workspace with exactly this root, which must be canonical.
    pub fn at(root: PathBuf, working_directory: PathBuf, host: Host) -> Result<Self> {
        if is_too_wide(&root) {
            bail!(
                "{} is a home or system folder, not a project; go to a project's folder or pass \
                 --root",
                root.display()
            );
        }
        Ok(Self {
            config: Config::load(Some(&root)),
            root,
            working_directory,
            state_home: None,
            host,
        })
    }

    /// Whether the root is the top of a git worktree.
    pub fn is_git(&self) -> bool {
        git::is_worktree_top(&self.root)
    }

    /// Whether the root is the project that the caller stands in, and not a dependency or another
    /// repository.
    pub fn is_own_project(&self) -> bool {
        project_top(&self.working_directory) == self.root
    }

    /// The commit that is checked out. An installed package has none, though the project around it
    /// does.
    pub fn head_commit(&self) -> Option<String> {
        git::head_commit(&self.root).filter(|_| self.is_git() || !is_installed(&self.root))
    }

    pub fn reload_config(&mut self) {
        self.config = Config::load(Some(&self.root));
    }

    /// For what can be rebuilt. Each worktree has its own.
    pub fn cache_dir(&self) -> PathBuf {
        self.cache_dir_of(&self.root)
    }

    /// The cache of another root, such as a sibling worktree.
    pub fn cache_dir_of(&self, root: &Path) -> PathBuf {
        let home =
            self.state_home.as_ref().map_or_else(state::cache_home, |home| home.join("cache"));
        home.join(state::INDEXES).join(state::folder_name(root))
    }

    /// For what the user stores. The worktrees of a repository share it, and it stays theirs when
    /// they move.
    pub fn data_dir(&self) -> PathBuf {
        self.repository().data_dir()
    }

    pub fn repository(&self) -> Repository<'_> {
        let home = self.state_home.as_ref().map_or_else(state::data_home, |home| home.join("data"));
        Repository::of(&self.root, home.join(state::REPOSITORIES))
    }

    pub fn snapshot_path(&self) -> PathBuf {
        self.cache_dir().join(state::SNAPSHOT)
    }

    /// What the user's settings hide from their agents, as they stand now.
    pub fn deny_rules(&self) -> DenyRules {
        DenyRules::new(&self.root, (self.host.hidden_paths)(self))
    }

    /// Where a path really leads, from the root and with `/` between its parts. The root itself is
    /// `""`, and a path that leads outside gives `None`. A relative `path` starts at the root. It
    /// need not exist.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let real = resolve_below(&self.root, &self.root.join(path));
        let parts: Option<Vec<&str>> =
            real.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str()).collect();
        Some(parts?.join("/"))
    }
}

/// The canonical form of a path that must be a folder.
pub fn existing_folder(path: &Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(path)
        .with_context(|| format!("cannot open the folder {}", path.display()))?;
    if !real.is_dir() {
        bail!("{} is a file, not a folder", path.display());
    }
    Ok(real)
}

/// The home folder, its parents and the system's folders are no project.
pub fn is_too_wide(folder: &Path) -> bool {
    let is_windows_folder =
        |name| std::env::var_os(name).is_some_and(|system| folder == Path::new(&system));
    folder.parent().is_none()
        || state::real_home().is_some_and(|home| home.starts_with(folder))
        || SHARED_FOLDERS.split(' ').any(|shared| folder.as_os_str() == shared)
        || DEVICE_FOLDERS.iter().any(|devices| folder.starts_with(devices))
            && !folder.starts_with("/dev/shm")
        || cfg!(windows)
            && ["SystemRoot", "ProgramFiles", "ProgramData"].into_iter().any(is_windows_folder)
}

fn project_top(dir: &Path) -> &Path {
    let package = || {
        dir.ancestors()
            .take_while(|folder| !is_too_wide(folder))
            .find(|folder| has_manifest(folder))
    };
    git::worktree_top(dir).or_else(package).unwrap_or(dir)
}

/// Whether a package manager puts dependencies in this folder.
fn is_store(folder: &Path) -> bool {
    folder.ends_with("node_modules") || folder.ends_with("site-packages")
}

fn is_installed(folder: &Path) -> bool {
    folder.ancestors().any(is_store)
}

fn has_manifest(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).is_file())
}
