//! Which data folder is a repository's own, wherever the repository has moved.
//!
//! Nothing is written into a repository, so its data folder records how to know it again: by the
//! inode and the birth time of its `.git`, which a rename keeps, and failing that by commits, which
//! a copy or a new clone keeps.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::git;
use crate::base::model::{Stamp, nanoseconds};
use crate::base::state;

const IDENTITY: &str = "repository.json";
const MOST_COMMITS: usize = 32;

/// Only a folder with notes or labels has one.
#[derive(Serialize, Deserialize, Default, Clone, PartialEq)]
struct Identity {
    version: u32,
    checkouts: Vec<Checkout>,
    /// Those that were checked out when something was stored, the oldest first.
    commits: Vec<String>,
    /// Projects made from one template share it, so it only counts at the same path or with the
    /// same remote.
    first_commit: Option<String>,
    /// A hash of the URL that it was cloned from, since the URL may hold a password.
    #[serde(default)]
    remote: Option<u64>,
}

#[derive(Serialize, Deserialize, Clone, PartialEq)]
struct Checkout {
    path: String,
    /// `None` where the file system keeps no birth time: an inode alone is soon used again.
    inode: Option<String>,
}

pub struct Repository<'a> {
    root: &'a Path,
    /// Holds the data folders of all repositories.
    home: PathBuf,
    checkout: Checkout,
}

impl<'a> Repository<'a> {
    pub fn of(root: &'a Path, home: PathBuf) -> Self {
        Self {
            root,
            home,
            checkout: Checkout::at(&git::main_worktree(root).unwrap_or_else(|| root.into())),
        }
    }

    /// It runs no program, and as a rule reads one small file.
    pub fn data_dir(&self) -> PathBuf {
        self.known().map_or_else(|| self.unclaimed(), |(folder, _)| folder)
    }

    /// Takes over the data of this repository from before a move to another disk or a new clone,
    /// and notes a rename.
    pub fn settle(&self) {
        let has_moved =
            |(_, identity): &(PathBuf, Identity)| !identity.checkouts.contains(&self.checkout);
        if self.known().or_else(|| self.orphan()).as_ref().is_some_and(has_moved) {
            let _ = self.claim();
        }
    }

    /// The data folders that may be this repository's, though nothing proves it or another clone
    /// still has them: those with its path, its remote or one of its commits.
    pub fn related(&self) -> Vec<PathBuf> {
        let own = self.data_dir();
        let others: Vec<_> = self.claimed().filter(|(folder, _)| *folder != own).collect();
        if others.is_empty() {
            return Vec::new();
        }
        let remote = self.remote();
        let commits = others.iter().flat_map(|(_, identity)| identity.commits.clone());
        let held = self.commits_among(commits.collect());
        let is_related = |(_, identity): &(PathBuf, Identity)| {
            identity.checkouts.iter().any(|it| it.path == self.checkout.path)
                || remote.is_some() && identity.remote == remote
                || identity.commits.iter().any(|commit| held.contains(commit.as_str()))
        };
        let mut folders: Vec<_> = others.into_iter().filter(is_related).map(|it| it.0).collect();
        folders.sort_unstable();
        folders
    }

    /// The data folder, marked as this repository's, and a lock that keeps other writers out while
    /// it is held.
    pub fn claim(&self) -> io::Result<(PathBuf, fs::File)> {
        let lock = self.lock()?;
        let (folder, identity) = self
            .known()
            .or_else(|| self.orphan())
            .unwrap_or((self.unclaimed(), Identity::default()));
        self.record(&folder, identity, git::head_commit(self.root)).map(|()| (folder, lock))
    }

    /// One for all repositories, since two first writers must also agree on the folder. It dies
    /// with its process.
    fn lock(&self) -> io::Result<fs::File> {
        let lock = state::open_private(&self.home.join("lock"))?;
        lock.lock().map(|()| lock)
    }

    fn usual(&self) -> PathBuf {
        self.home.join(state::folder_name(Path::new(&self.checkout.path)))
    }

    /// Another repository may have stood at this path before.
    fn unclaimed(&self) -> PathBuf {
        let usual = self.usual();
        let later = (2..).map(|number| usual.with_extension(number.to_string()));
        [usual.clone()]
            .into_iter()
            .chain(later)
            .find(|folder| read(folder).is_none())
            .unwrap_or_default()
    }

    fn known(&self) -> Option<(PathBuf, Identity)> {
        let is_own = |(_, identity): &(PathBuf, Identity)| {
            identity.checkouts.iter().any(|it| it.is(&self.checkout))
        };
        read(&self.usual())
            .map(|identity| (self.usual(), identity))
            .filter(is_own)
            .or_else(|| self.claimed().find(is_own))
    }

    fn claimed(&self) -> impl Iterator<Item = (PathBuf, Identity)> {
        let folders =
            fs::read_dir(&self.home).into_iter().flatten().flatten().map(|entry| entry.path());
        folders.filter_map(|folder| read(&folder).map(|identity| (folder, identity)))
    }

    /// Data whose repository is no longer where it was, and that this one is a new clone of.
    fn orphan(&self) -> Option<(PathBuf, Identity)> {
        let is_gone = |checkout: &Checkout| {
            !Path::new(&checkout.path).exists()
                || !checkout.is(&Checkout::at(Path::new(&checkout.path)))
        };
        let stood_here =
            |identity: &Identity| identity.checkouts.iter().any(|it| it.path == self.checkout.path);
        // Another clone may have taken the data over meanwhile. The two then share it.
        let is_free =
            |identity: &Identity| stood_here(identity) || identity.checkouts.iter().all(is_gone);
        let mut orphans: Vec<_> =
            self.claimed().filter(|(_, identity)| is_free(identity)).collect();
        if orphans.is_empty() {
            return None;
        }
        orphans.sort_by_key(|(folder, identity)| (!stood_here(identity), folder.clone()));
        let remote = self.remote();
        let has_same_remote = |identity: &Identity| remote.is_some() && identity.remote == remote;
        let proofs = |identity: &Identity| -> Vec<String> {
            let first = identity
                .first_commit
                .iter()
                .filter(|_| stood_here(identity) || has_same_remote(identity));
            identity.commits.iter().chain(first).cloned().collect()
        };
        let held =
            self.commits_among(orphans.iter().flat_map(|(_, identity)| proofs(identity)).collect());
        let is_shallow = git::is_shallow(self.root);
        orphans.into_iter().find(|(_, identity)| {
            let proofs = proofs(identity);
            // A shallow clone lacks the commits that would prove it, so its remote or its place
            // must do.
            let is_likely =
                has_same_remote(identity) || identity.remote.is_none() && stood_here(identity);
            proofs.is_empty() && stood_here(identity)
                || is_shallow && is_likely
                || proofs.iter().any(|commit| held.contains(commit.as_str()))
        })
    }

    fn remote(&self) -> Option<u64> {
        if !git::is_worktree_top(self.root) {
            return None;
        }
        let url = git::run(self.root, ["config", "--get", "remote.origin.url"]).ok()?;
        Some(state::stable_hash(
            url.trim().trim_end_matches('/').trim_end_matches(".git").as_bytes(),
        ))
    }

    fn commits_among(&self, mut hashes: Vec<String>) -> String {
        hashes.retain(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()));
        if hashes.is_empty() || !git::is_worktree_top(self.root) {
            return String::new();
        }
        let command = ["rev-list", "--no-walk", "--ignore-missing"].map(String::from);
        git::run(self.root, command.into_iter().chain(hashes)).unwrap_or_default()
    }

    fn record(&self, folder: &Path, old: Identity, commit: Option<String>) -> io::Result<()> {
        let mut new = Identity { version: old.version.max(1), ..old.clone() };
        if !new.checkouts.contains(&self.checkout) {
            new.checkouts.retain(|other| !other.is(&self.checkout));
            new.checkouts.push(self.checkout.clone());
        }
        if let Some(commit) = commit.filter(|commit| !new.commits.contains(commit)) {
            let first = || {
                git::run(self.root, ["rev-list", "--max-parents=0", "--first-parent", "HEAD"]).ok()
            };
            new.first_commit = new.first_commit.or_else(|| Some(first()?.trim().into()));
            new.remote = self.remote().or(new.remote);
            new.commits.push(commit);
            if new.commits.len() > MOST_COMMITS {
                new.commits.remove(1);
            }
        }
        if new == old {
            Ok(())
        } else {
            state::replace_durably(&folder.join(IDENTITY), &serde_json::to_vec_pretty(&new)?)
        }
    }
}

impl Checkout {
    fn at(top: &Path) -> Self {
        let metadata = fs::metadata(git::git_dir(top).as_deref().unwrap_or(top)).ok();
        let inode = metadata.and_then(|it| {
            Some(format!("{}-{}", Stamp::of(&it).inode, nanoseconds(it.created().ok()?)))
        });
        Self { path: top.to_string_lossy().into(), inode }
    }

    fn is(&self, other: &Self) -> bool {
        self.inode == other.inode && (self.inode.is_some() || self.path == other.path)
    }
}

fn read(folder: &Path) -> Option<Identity> {
    serde_json::from_str(&state::read_text(&folder.join(IDENTITY))?).ok()
}
