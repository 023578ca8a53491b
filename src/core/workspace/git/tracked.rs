//! The paths that git tracks, read from its index file: <https://git-scm.com/docs/index-format>.

use std::fs;
use std::ops::Range;
use std::path::Path;

use crate::workspace::git;

/// An entry up to its flags: ten words of `stat` data and a SHA-1.
const STAT_AND_HASH: usize = 60;
const HAS_MORE_FLAGS: u16 = 0x4000;
const NAME_LENGTH: u16 = 0xFFF;

/// Sorted, as git keeps them.
#[derive(Default)]
pub struct Tracked {
    pool: Vec<u8>,
    paths: Vec<Range<usize>>,
}

impl Tracked {
    pub fn of(top: &Path) -> Self {
        let Some(index) = git::git_dir(top).and_then(|dir| fs::read(dir.join("index")).ok()) else {
            return Self::default();
        };
        Self::parse(&index).unwrap_or_else(|| Self::ask_git(top))
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.first_from(path) == Some(path.as_bytes())
    }

    /// A submodule is tracked as a single entry.
    pub fn has_folder(&self, path: &str) -> bool {
        let prefix = format!("{path}/");
        self.first_from(&prefix).is_some_and(|first| first.starts_with(prefix.as_bytes()))
            || self.has_file(path)
    }

    /// Whether the path, or a submodule or link on the way to it, is tracked in any spelling.
    pub fn may_cover(&self, path: &str) -> bool {
        let ends = || path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        self.paths.iter().any(|range| {
            ends().any(|end| self.pool[range.clone()].eq_ignore_ascii_case(&path.as_bytes()[..end]))
        })
    }

    fn first_from(&self, path: &str) -> Option<&[u8]> {
        let at = self.paths.partition_point(|range| &self.pool[range.clone()] < path.as_bytes());
        Some(&self.pool[self.paths.get(at)?.clone()])
    }

    fn push(&mut self, path: &[u8]) {
        self.paths.push(self.pool.len()..self.pool.len() + path.len());
        self.pool.extend_from_slice(path);
    }

    /// `None` for the rarer forms: compressed names, a split index, SHA-256.
    pub fn parse(index: &[u8]) -> Option<Self> {
        let (&[b'D', b'I', b'R', b'C', 0, 0, 0, 2 | 3], rest) = index.split_first_chunk()? else {
            return None;
        };
        let (count, mut rest) = rest.split_first_chunk()?;
        let mut tracked = Self::default();
        for _ in 0..u32::from_be_bytes(*count) {
            let flags = u16::from_be_bytes(*rest.get(STAT_AND_HASH..)?.first_chunk()?);
            let start = STAT_AND_HASH + if flags & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
            let length = memchr::memchr(0, rest.get(start..)?)?;
            if length == 0 || length != usize::from(flags & NAME_LENGTH) {
                return None;
            }
            tracked.push(&rest[start..start + length]);
            rest = rest.get((start + length + 1).next_multiple_of(8)..)?;
        }
        memchr::memmem::find(rest, b"link\0").is_none().then_some(tracked)
    }

    fn ask_git(top: &Path) -> Self {
        let mut tracked = Self::default();
        for path in git::run(top, ["ls-files", "-z"]).unwrap_or_default().split_terminator('\0') {
            tracked.push(path.as_bytes());
        }
        tracked
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    const PATHS: [&str; 4] = ["a.py", "lib-old.py", "lib/deep/naïve name.py", "z"];

    /// Has git itself write the index, with no settings of the user's.
    fn repository(init: &[&str], then: &[&str]) -> tempfile::TempDir {
        let top = tempfile::tempdir().unwrap();
        fs::create_dir_all(top.path().join("lib/deep")).unwrap();
        for path in PATHS {
            fs::write(top.path().join(path), path).unwrap();
        }
        for arguments in [&[&["init", "-q"], init].concat(), &["add", "."][..], then] {
            let mut git = Command::new("git");
            git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            assert!(git.args(arguments).current_dir(&top).output().unwrap().status.success());
        }
        top
    }

    fn index_of(top: &tempfile::TempDir) -> Vec<u8> {
        fs::read(top.path().join(".git/index")).unwrap()
    }

    fn paths(tracked: &Tracked) -> Vec<&str> {
        let path = |range: &Range<usize>| str::from_utf8(&tracked.pool[range.clone()]).unwrap();
        tracked.paths.iter().map(path).collect()
    }

    #[test]
    fn versions_two_and_three_are_read_without_git() {
        for (version, then) in
            [(2, &["status"][..]), (3, &["update-index", "--skip-worktree", "a.py"])]
        {
            let index = index_of(&repository(&[], then));
            assert_eq!(index[7], version);
            assert_eq!(paths(&Tracked::parse(&index).unwrap()), PATHS);
        }
    }

    #[test]
    fn the_rarer_forms_are_left_to_git() {
        for top in [
            repository(&[], &["update-index", "--index-version", "4"]),
            repository(&[], &["update-index", "--split-index"]),
            repository(&["--object-format=sha256"], &["status"]),
        ] {
            assert!(Tracked::parse(&index_of(&top)).is_none());
            assert_eq!(paths(&Tracked::of(top.path())), PATHS);
        }
    }

    #[test]
    fn a_cut_index_never_gives_part_of_the_paths() {
        let index = index_of(&repository(&[], &["status"]));
        for length in 0..index.len() {
            assert!(Tracked::parse(&index[..length]).is_none_or(|it| paths(&it) == PATHS));
        }
    }

    #[test]
    fn a_folder_is_not_confused_with_a_name_that_starts_like_it() {
        let tracked = Tracked::of(repository(&[], &["status"]).path());
        assert!(tracked.has_folder("lib") && tracked.has_folder("lib/deep"));
        assert!(!tracked.has_folder("li") && !tracked.has_file("lib") && !tracked.has_file("zz"));
    }
}
