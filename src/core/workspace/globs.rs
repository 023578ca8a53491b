//! The globs of a config, in the syntax of `.gitignore`.

use ignore::gitignore::Gitignore;

use super::walk::{anchored, matcher};

/// A glob that names a folder covers all below it, and a later one with `!` in front takes paths
/// out again.
pub struct Globs(Gitignore);

impl Globs {
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a String>) -> Self {
        Self(matcher(globs.into_iter().map(|glob| anchored(glob))))
    }

    /// The path is that of a file, from the root.
    pub fn covers(&self, path: &str) -> bool {
        self.0.matched_path_or_any_parents(path, false).is_ignore()
    }
}
