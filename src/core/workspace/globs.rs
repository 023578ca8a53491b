//! Globs in the syntax of `.gitignore`: those of ignore files, of the config and of arguments.
//!
//! Deny rules alone use [`super::Pattern`], because the hooks match them and link no regex engine.

use anyhow::Result;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// A later glob with `!` in front takes paths out again. Paths start at the folder that the globs
/// are read from.
pub struct Globs(Gitignore);

impl Globs {
    /// People write `./src` where `.gitignore` wants `/src`, so both are read.
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a String>) -> Self {
        let anchored = |glob: &'a String| {
            glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob)
        };
        Self::of_lines(globs.into_iter().map(anchored), false)
    }

    /// Git passes over a line that it cannot read, and so does this.
    pub fn of_lines<'a>(lines: impl Iterator<Item = &'a str>, ignores_case: bool) -> Self {
        let mut builder = GitignoreBuilder::new(".");
        let _ = builder.case_insensitive(ignores_case);
        for line in lines {
            let _ = builder.add_line(None, line);
        }
        Self(builder.build().unwrap_or_else(|_| Gitignore::empty()))
    }

    /// Of one glob that somebody typed, and whose fault they should hear of.
    pub fn checked(glob: &str) -> Result<Self> {
        Ok(Self(
            GitignoreBuilder::new(".").allow_unclosed_class(false).add_line(None, glob)?.build()?,
        ))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a file is matched, itself or by a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        self.0.matched_path_or_any_parents(path, false).is_ignore()
    }

    pub fn matches_file(&self, path: &str) -> bool {
        self.verdict(path, false) == Some(true)
    }

    /// `Some(false)` when the last glob that matches the path itself has `!` in front.
    pub fn verdict(&self, path: &str, is_dir: bool) -> Option<bool> {
        match self.0.matched(path, is_dir) {
            Match::None => None,
            Match::Ignore(_) => Some(true),
            Match::Whitelist(_) => Some(false),
        }
    }
}
