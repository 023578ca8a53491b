//! The files that the user's settings keep from the agent. To codegraph they do not exist.

use std::path::Path;

use super::pattern::Pattern;
use crate::base::state::stable_hash;

/// The rules that can reach one root, read from that root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DenyRules {
    patterns: Vec<Pattern>,
}

impl DenyRules {
    pub fn new(root: &Path, absolute: Vec<Pattern>) -> Self {
        let mut patterns: Vec<Pattern> =
            absolute.iter().flat_map(|pattern| pattern.below(root)).collect();
        patterns.sort_unstable();
        patterns.dedup();
        Self { patterns }
    }

    /// Whether a file or folder is hidden, by its own name or by a folder above it.
    pub fn denies(&self, relative_path: &str) -> bool {
        !self.patterns.is_empty() && {
            let path = relative_path.to_lowercase();
            self.patterns.iter().any(|pattern| pattern.matches(&path))
        }
    }

    /// Independent of the rules' order and origin, and of rules about other places. Zero when there
    /// are none.
    pub fn fingerprint(&self) -> u64 {
        if self.patterns.is_empty() {
            return 0;
        }
        let lines: Vec<String> = self.patterns.iter().map(Pattern::spelling).collect();
        stable_hash(lines.join("\0").as_bytes())
    }

    pub fn count(&self) -> usize {
        self.patterns.len()
    }
}
