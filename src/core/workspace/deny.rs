//! The files that the user's settings keep from the agent. To codegraph they do not exist.

use std::path::Path;

use super::pattern::Pattern;
use crate::base::state::stable_hash;

/// The rules that can reach one root, read from that root.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DenyRules {
    patterns: Vec<Pattern>,
    /// For each pattern, the [`pairs`] that a path must have. An ignore file brings hundreds of
    /// patterns, and this rules out nearly all of them at once.
    needed: Vec<u128>,
}

impl DenyRules {
    pub fn new(root: &Path, absolute: Vec<Pattern>) -> Self {
        let mut patterns: Vec<Pattern> =
            absolute.iter().flat_map(|pattern| pattern.below(root)).collect();
        patterns.sort_unstable();
        patterns.dedup();
        let needed_by = |it: &Pattern| it.literals().map(pairs).fold(0, |all, own| all | own);
        Self { needed: patterns.iter().map(needed_by).collect(), patterns }
    }

    /// Whether a file or folder is hidden, by its own name or by a folder above it.
    pub fn denies(&self, relative_path: &str) -> bool {
        !self.patterns.is_empty() && {
            let path = relative_path.to_lowercase();
            let present = pairs(&path);
            let mut rules = self.patterns.iter().zip(&self.needed);
            rules.any(|(pattern, needed)| needed & !present == 0 && pattern.matches(&path))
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

/// A bit for each pair of neighbouring bytes. A part of a text has no bit that the whole lacks.
fn pairs(text: &str) -> u128 {
    let bit = |pair: &[u8]| 1 << ((u32::from(pair[0]) * 37 + u32::from(pair[1])) % 128);
    text.as_bytes().windows(2).fold(0, |bits, pair| bits | bit(pair))
}
