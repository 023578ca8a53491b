//! What a branch and its working tree changed since they parted from a ref.

use anyhow::{Result, anyhow, ensure};

use crate::base::text;
use crate::workspace::{Workspace, git};

pub struct Diff<'a> {
    workspace: &'a Workspace,
    base: String,
    /// Changed, added, deleted or untracked, from the root and sorted. Denied files are not among
    /// them.
    pub paths: Vec<String>,
}

impl<'a> Diff<'a> {
    pub fn since(workspace: &'a Workspace, reference: &str) -> Result<Self> {
        let root = &workspace.root;
        let commit = commit_of(workspace, reference)?;
        // What happened on the other branch meanwhile is not this one's change. A shallow clone may
        // have no merge base.
        let base = git::run(root, ["merge-base", &commit, "HEAD"])
            .map_or(commit, |base| base.trim().into());
        let diff = [
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--relative",
        ];
        let changed = git::run(root, diff.into_iter().chain([base.as_str(), "--"]))?;
        let untracked = git::run(root, ["ls-files", "-z", "--others", "--exclude-standard"])?;
        let deny = workspace.deny_rules();
        let paths = changed.split_terminator('\0').chain(untracked.split_terminator('\0'));
        let mut paths: Vec<String> = paths
            .map(|path| path.trim_end_matches('/'))
            .filter(|path| !deny.denies(path))
            .map(str::to_owned)
            .collect();
        paths.sort_unstable();
        paths.dedup();
        Ok(Self { workspace, base, paths })
    }

    /// `None` for a file that did not exist then.
    pub fn old_text(&self, path: &str) -> Option<String> {
        let bytes = git::output(
            &self.workspace.root,
            ["cat-file", "blob", &format!("{}:./{path}", self.base)],
        )
        .ok()?;
        Some(text::decode(&bytes)?.into_owned())
    }
}

/// The hash of the commit that a ref names. The ref comes from an agent, so it must never reach git
/// as an option.
pub fn commit_of(workspace: &Workspace, reference: &str) -> Result<String> {
    let root = &workspace.root;
    ensure!(
        git::worktree_top(root).is_some(),
        "--since needs git, and {} is not in a git repository",
        root.display()
    );
    let unknown = || {
        anyhow!("git knows no commit `{reference}`; pass a branch, tag or hash that exists here")
    };
    ensure!(!reference.starts_with('-'), unknown());
    let name = format!("{reference}^{{commit}}");
    match git::run(root, ["rev-parse", "--verify", "--quiet", &name]) {
        Ok(hash) => Ok(hash.trim().into()),
        Err(error) if error.is::<std::io::Error>() => Err(error),
        Err(_) => Err(unknown()),
    }
}
