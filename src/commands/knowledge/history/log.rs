//! Asking `git log`. These commands run without the user's approval, so nothing in them may start
//! another program.

use std::fmt;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::base::model::Lines;
use crate::base::text;
use crate::graph::{Context, select};
use crate::memory::target::SymbolOrPath;
use crate::render::page::clip;
use crate::workspace::git::diff;
use crate::workspace::{DenyRules, Workspace, git};
use std::path::{Path, PathBuf};

const LONGEST_SUBJECT: usize = 100;
/// Opens each commit. NUL parts its fields and its files, and neither can stand in a subject or a
/// name.
const OPENING: char = '\x01';
const FORMAT: &str = "--format=%x01%h%x00%aN%x00%as%x00%s%x00";
const PLAIN: [&str; 6] = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-show-signature",
    "--no-color",
    "--encoding=UTF-8",
    "--no-notes",
];

#[derive(Clone, Serialize)]
pub struct Commit {
    pub hash: String,
    author: String,
    pub date: String,
    subject: String,
    /// Those of a folder that it changed.
    #[serde(skip)]
    pub files: Vec<String>,
}

impl fmt::Display for Commit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{} {} {}: {}",
            self.hash,
            self.date,
            self.author,
            clip(&self.subject, LONGEST_SUBJECT)
        )
    }
}

pub struct Log {
    /// Where git runs: the root, or the top of a repository inside it.
    folder: PathBuf,
    /// What the paths in that folder start with, as seen from the root.
    prefix: String,
    deny: DenyRules,
    /// `None` before the first commit.
    range: Option<String>,
}

impl Log {
    /// The log of the repository that holds a path, which may be a submodule or a nested clone.
    /// `since` is a git ref.
    pub fn holding(workspace: &Workspace, path: &str, since: Option<&str>) -> Result<Self> {
        let root = &workspace.root;
        let is_top = |folder: &&Path| {
            !folder.as_os_str().is_empty() && git::is_worktree_top(&root.join(folder))
        };
        let inner = Path::new(path).ancestors().find(is_top);
        let folder = inner.map_or_else(|| root.clone(), |inner| root.join(inner));
        let prefix = inner.map(|inner| format!("{}/", inner.display())).unwrap_or_default();
        ensure!(
            git::worktree_top(&folder).is_some(),
            "history needs git, and {} is not in a git repository",
            root.display()
        );
        let since = since.map(|since| diff::commit_of(&folder, since)).transpose()?;
        let head =
            if inner.is_some() { git::head_commit(&folder) } else { workspace.head_commit() };
        let range = head.map(|head| since.map_or(head.clone(), |since| format!("{since}..{head}")));
        Ok(Self { folder, prefix, deny: workspace.deny_rules(), range })
    }

    pub fn is_shallow(&self) -> bool {
        git::is_shallow(&self.folder)
    }

    /// A path from the root, as git must be given it.
    fn local<'p>(&self, path: &'p str) -> &'p str {
        path.get(self.prefix.len()..).filter(|rest| !rest.is_empty()).unwrap_or(".")
    }

    /// The lines are those of the last commit. Git follows them back through edits and renames.
    pub fn of_lines(&self, path: &str, ranges: &[Lines], most: usize) -> Result<Vec<Commit>> {
        if ranges.is_empty() {
            return self.no_commits();
        }
        let path = self.local(path);
        let ranges: Vec<String> =
            ranges.iter().map(|Lines { start, end }| format!("-L{start},{end}:{path}")).collect();
        self.commits(ranges.iter().map(String::as_str).chain(["--no-patch"]), None, most)
    }

    pub fn of_file(&self, path: &str, most: usize) -> Result<Vec<Commit>> {
        self.commits(["--follow"], Some(path), most)
    }

    /// Without merges, and without the commits that changed denied files alone.
    pub fn of_folder(&self, folder: &str, most: usize) -> Result<Vec<Commit>> {
        let options = ["--name-only", "--no-renames", "--no-merges", "--relative", "--root"];
        let mut commits = self.commits(options, Some(folder), most)?;
        for path in commits.iter_mut().flat_map(|commit| &mut commit.files) {
            path.insert_str(0, &self.prefix);
        }
        commits.iter_mut().for_each(|commit| commit.files.retain(|path| !self.deny.denies(path)));
        commits.retain(|commit| !commit.files.is_empty());
        Ok(commits)
    }

    pub fn text_at(&self, commit: &str, path: &str) -> Option<String> {
        let blob = format!("{commit}:./{}", self.local(path));
        let bytes = git::output(&self.folder, ["cat-file", "blob", &blob]).ok()?;
        Some(text::decode(&bytes)?.into_owned())
    }

    /// Where git refuses the folder, it only looks as if nothing was committed.
    fn no_commits(&self) -> Result<Vec<Commit>> {
        git::ensure_readable(&self.folder).map(|()| Vec::new())
    }

    fn commits<'o>(
        &self,
        options: impl IntoIterator<Item = &'o str>,
        path: Option<&str>,
        most: usize,
    ) -> Result<Vec<Commit>> {
        let Some(range) = &self.range else { return self.no_commits() };
        let most = format!("--max-count={most}");
        let mut arguments =
            vec!["--literal-pathspecs", "-c", "log.follow=false", "log", "-z", FORMAT, &most];
        options.into_iter().for_each(|option| arguments.push(option));
        arguments.extend(
            PLAIN
                .into_iter()
                .chain([range.as_str()])
                .chain(path.into_iter().flat_map(|it| ["--", self.local(it)])),
        );
        Ok(git::run(&self.folder, arguments)?.split(OPENING).filter_map(commit).collect())
    }
}

fn commit(record: &str) -> Option<Commit> {
    let mut fields = record.split('\0');
    let mut field = || fields.next().map(str::to_owned);
    let (hash, author, date, subject) = (field()?, field()?, field()?, field()?);
    let files = fields.map(|path| path.trim_start_matches('\n')).filter(|path| !path.is_empty());
    Some(Commit { hash, author, date, subject, files: files.map(str::to_owned).collect() })
}

/// A path that is gone from the working tree, but has a history.
pub fn deleted<'g>(cx: &Context<'_>, argument: &str) -> Option<SymbolOrPath<'g>> {
    let has_commits = |path: &String| {
        Log::holding(cx.workspace, path, None).is_ok_and(|log| {
            !log.deny.denies(path) && log.of_folder(path, 1).is_ok_and(|all| !all.is_empty())
        })
    };
    select::readings(cx, argument).find(has_commits).map(SymbolOrPath::Path)
}
