//! Facts from git. What hooks and every query need is read from its files, since a process costs
//! milliseconds.

pub mod diff;
pub(super) mod excludes;
pub mod tracked;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

const LONGEST_REF_CHAIN: usize = 5;

/// The top of the worktree that holds a folder. A repository of dotfiles in the home folder does
/// not count.
pub fn worktree_top(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|folder| is_worktree_top(folder)).filter(|top| !super::is_too_wide(top))
}

pub fn is_worktree_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The folder with this worktree's own `HEAD` and index.
pub(super) fn git_dir(top: &Path) -> Option<PathBuf> {
    let dot_git = top.join(".git");
    if fs::metadata(&dot_git).ok()?.is_dir() {
        return Some(dot_git);
    }
    Some(top.join(first_line(&dot_git)?.strip_prefix("gitdir:")?.trim()))
}

/// The folder that all worktrees of a repository share.
pub(super) fn common_dir(git_dir: &Path) -> PathBuf {
    first_line(&git_dir.join("commondir"))
        .map_or_else(|| git_dir.to_owned(), |to| crate::base::paths::resolve(&git_dir.join(to)))
}

/// Whether `git worktree add` made this folder. A submodule's `.git` is a file too, but leads to no
/// `worktrees` folder.
pub fn is_linked_worktree(top: &Path) -> bool {
    git_dir(top).is_some_and(|dir| {
        dir != top.join(".git") && dir.parent().is_some_and(|up| up.ends_with("worktrees"))
    })
}

/// The first checkout of the repository, or its folder if it is bare.
pub fn main_worktree(top: &Path) -> Option<PathBuf> {
    let git_dir = git_dir(top)?;
    let common = common_dir(&git_dir);
    if common == git_dir {
        return Some(top.to_owned());
    }
    Some(common.parent().filter(|_| common.ends_with(".git")).unwrap_or(&common).to_owned())
}

/// The other worktrees of the same repository, the main one first.
pub fn sibling_worktrees(root: &Path) -> Vec<PathBuf> {
    let Some(git_dir) = git_dir(root) else { return Vec::new() };
    let entries =
        fs::read_dir(common_dir(&git_dir).join("worktrees")).into_iter().flatten().flatten();
    let top_of = |entry: fs::DirEntry| {
        let dot_git = entry.path().join(first_line(&entry.path().join("gitdir"))?);
        dunce::canonicalize(dot_git.parent()?).ok()
    };
    let mut linked: Vec<PathBuf> = entries.filter_map(top_of).collect();
    linked.sort_unstable();
    main_worktree(root)
        .into_iter()
        .chain(linked)
        .filter(|top| top != root && is_worktree_top(top))
        .collect()
}

/// The full hash of the commit checked out at or above `root`. `None` outside git and before the
/// first commit.
pub fn head_commit(root: &Path) -> Option<String> {
    let git_dir = git_dir(worktree_top(root)?)?;
    let common = common_dir(&git_dir);
    if common.join("reftable").is_dir() {
        return run(root, ["rev-parse", "--verify", "--quiet", "HEAD"])
            .ok()
            .map(|hash| hash.trim().into());
    }
    let mut target = first_line(&git_dir.join("HEAD"))?;
    for _ in 0..LONGEST_REF_CHAIN {
        let Some(name) = target.strip_prefix("ref:").map(str::trim) else { break };
        target = first_line(&common.join(name)).or_else(|| packed_ref(&common, name))?;
    }
    Some(target)
        .filter(|hash| hash.len() >= 40 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Whether the clone lacks its older commits.
pub fn is_shallow(root: &Path) -> bool {
    worktree_top(root)
        .and_then(git_dir)
        .is_some_and(|dir| common_dir(&dir).join("shallow").exists())
}

fn packed_ref(common: &Path, name: &str) -> Option<String> {
    let refs = crate::base::state::read_text(&common.join("packed-refs"))?;
    refs.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix(' ')).map(str::to_owned)
}

fn first_line(path: &Path) -> Option<String> {
    Some(crate::base::state::read_text(path)?.lines().next()?.trim().into())
}

/// Fails with git's own reason where it refuses a folder, as it does one that another user owns.
pub fn ensure_readable(dir: &Path) -> Result<()> {
    run(dir, ["rev-parse", "--git-dir"]).map(drop)
}

/// Runs git in a folder and gives its output. A failure carries git's own message.
pub fn run<S: AsRef<OsStr>>(dir: &Path, args: impl IntoIterator<Item = S>) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(dir, args)?).into_owned())
}

/// The same for what nobody asked git for: a partial clone must not fetch what it lacks.
pub fn run_offline<S: AsRef<OsStr>>(
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> Result<String> {
    let mut git = Command::new("git");
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    Ok(String::from_utf8_lossy(&output_of(git, dir, args)?).into_owned())
}

pub fn output<S: AsRef<OsStr>>(dir: &Path, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
    output_of(Command::new("git"), dir, args)
}

fn output_of<S: AsRef<OsStr>>(
    mut git: Command,
    dir: &Path,
    args: impl IntoIterator<Item = S>,
) -> Result<Vec<u8>> {
    // A repository's config can name a monitor program, and queries run without the user's
    // approval.
    git.args([
        "--no-pager",
        "--no-optional-locks",
        "-c",
        "core.fsmonitor=false",
        "-c",
        "core.quotepath=false",
    ]);
    // Inside a git hook, these describe the repository that fired it.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        git.env_remove(name);
    }
    let output =
        git.args(args).current_dir(dir).stdin(Stdio::null()).output().context("cannot run git")?;
    if !output.status.success() {
        bail!(
            "git failed: {}",
            String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("no reason given")
        );
    }
    Ok(output.stdout)
}
