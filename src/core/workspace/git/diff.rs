//! What a branch and its working tree changed since they parted from a ref.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};

use crate::base::text;
use crate::workspace::{Workspace, git};

pub struct Diff<'a> {
    workspace: &'a Workspace,
    /// The commit that each repository is compared with, by the prefix of its paths. A submodule
    /// comes after the repository around it.
    bases: Vec<(String, String)>,
    /// Changed, added, deleted or untracked, from the root and sorted. Denied files are not among
    /// them.
    pub paths: Vec<String>,
    /// Whether the clone is too shallow to hold the commit where the two parted. The paths then
    /// include what changed on the other side.
    pub lacks_merge_base: bool,
}

impl<'a> Diff<'a> {
    pub fn since(workspace: &'a Workspace, reference: &str) -> Result<Self> {
        let root = &workspace.root;
        let commit = commit_of(root, reference)?;
        // What happened on the other branch meanwhile is not this one's change.
        let merge_base = git::run(root, ["merge-base", &commit, "HEAD"]);
        let lacks_merge_base = merge_base.is_err() && git::is_shallow(root);
        let base = merge_base.map_or(commit, |base| base.trim().into());
        let mut bases = vec![(String::new(), base)];
        let mut paths = Vec::new();
        let mut next = 0;
        while let Some((prefix, base)) = bases.get(next).cloned() {
            let folder = root.join(&prefix);
            let submodules = submodules_at(&folder, &base)?;
            let mut changed = changed_since(&folder, &base)?;
            changed.retain(|path| submodules.iter().all(|(inner, _)| inner != path));
            let untracked =
                git::run(&folder, ["ls-files", "-z", "--others", "--exclude-standard"])?;
            let own = changed.iter().map(String::as_str).chain(untracked.split_terminator('\0'));
            paths.extend(own.map(|path| format!("{prefix}{}", path.trim_end_matches('/'))));
            bases.extend(submodules.into_iter().map(|(at, base)| (format!("{prefix}{at}/"), base)));
            next += 1;
        }
        let deny = workspace.deny_rules();
        paths.retain(|path| !deny.denies(path));
        paths.sort_unstable();
        paths.dedup();
        Ok(Self { workspace, bases, paths, lacks_merge_base })
    }

    /// `None` for a file that did not exist then.
    pub fn old_text(&self, path: &str) -> Option<String> {
        let (prefix, base) = self.bases.iter().rfind(|(prefix, _)| path.starts_with(prefix))?;
        let blob = format!("{base}:./{}", &path[prefix.len()..]);
        let bytes =
            git::output(&self.workspace.root.join(prefix), ["cat-file", "blob", &blob]).ok()?;
        Some(text::decode(&bytes)?.into_owned())
    }
}

/// The submodules of a commit that are checked out, each with the commit that it then stood at, if
/// it still has that.
fn submodules_at(folder: &Path, commit: &str) -> Result<Vec<(String, String)>> {
    let rows = git::run(folder, ["ls-tree", "-r", "-d", "-z", commit])?;
    let submodule = |row: &str| {
        let (base, path) = row.strip_prefix("160000 commit ")?.split_once('\t')?;
        let top = folder.join(path);
        let is_there = git::is_worktree_top(&top)
            && dunce::canonicalize(&top).is_ok_and(|real| real == top)
            && git::run_offline(&top, ["cat-file", "-e", base]).is_ok();
        is_there.then(|| (path.to_owned(), base.to_owned()))
    };
    Ok(rows.split_terminator('\0').filter_map(submodule).collect())
}

/// The tracked paths whose content differs from a commit's.
///
/// Queries run without the user's approval, so this must start no program that the repository names
/// and write nothing. `git diff` would run clean filters, and rewrite the index and fire its hook.
fn changed_since(root: &Path, base: &str) -> Result<Vec<String>> {
    let mut arguments = Vec::new();
    let filters = git::run(root, ["config", "-z", "--name-only", "--get-regexp", r"^filter\."]);
    for key in filters.unwrap_or_default().split_terminator('\0') {
        ensure!(
            !key.contains('='),
            "git's setting `{key}` cannot be switched off; rename that filter"
        );
        let value = if key.ends_with(".required") { "false" } else { "" };
        arguments.extend(["-c".into(), format!("{key}={value}")]);
    }
    // Counting lines makes git compare the content of a file that was only touched.
    let diff = [
        "diff-index",
        "--numstat",
        "-z",
        "--no-renames",
        "--no-ext-diff",
        "--no-textconv",
        // To learn whether one is dirty, git would enter it and run the filters of its own config.
        "--ignore-submodules=dirty",
        "--relative",
        base,
        "--",
    ];
    arguments.extend(diff.map(String::from));
    let rows = git::run(root, arguments)?;
    let path = |row: &str| row.splitn(3, '\t').nth(2).map(String::from);
    Ok(rows.split_terminator('\0').filter_map(path).collect())
}

/// The hash of the commit that a ref names. The ref comes from an agent, so it must never reach git
/// as an option.
pub fn commit_of(root: &Path, reference: &str) -> Result<String> {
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
        Err(_) => git::ensure_readable(root).and(Err(unknown())),
    }
}
