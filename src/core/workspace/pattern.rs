//! Gitignore-style patterns, matched one part of a path at a time.
//!
//! `globset` would put a regex engine into every hook binary and compile it on every tool call.
//! These patterns need no compiling, and can be cut down to what is left of them below a folder.

use std::path::{Component, Path};

/// Any number of folders.
const ANY_DEPTH: &str = "**";

/// Matches a path, and everything below it. Case is ignored, as Claude Code ignores it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    parts: Vec<String>,
    exceptions: Vec<Exception>,
}

/// A later `!` line. It spares the very path that it matches, and not what lies below.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Exception {
    pattern: Pattern,
    is_for_folders: bool,
}

impl Pattern {
    /// `glob` read from `base`, whose own characters mean nothing special.
    pub fn new(base: &Path, glob: &str) -> Self {
        let mut parts: Vec<String> = parts_of(base).map(|part| escape(&part)).collect();
        for part in glob.to_lowercase().split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop_if(|last| last != ANY_DEPTH)),
                ANY_DEPTH if parts.last().is_some_and(|last| last == ANY_DEPTH) => {}
                _ => parts.push(part.into()),
            }
        }
        parts.pop_if(|last| last == ANY_DEPTH);
        Self { parts, exceptions: Vec::new() }
    }

    pub fn except(&mut self, pattern: &Self, is_for_folders: bool) {
        self.exceptions.push(Exception { pattern: pattern.clone(), is_for_folders });
    }

    /// Texts that every matching path holds.
    pub(super) fn literals(&self) -> impl Iterator<Item = &str> {
        let plain = self.parts.iter().filter(|part| !part.contains(['[', '\\']));
        plain.flat_map(|part| part.split(['*', '?']))
    }

    /// Equal for equal patterns, in every release.
    pub(super) fn spelling(&self) -> String {
        let mut text = self.parts.join("/");
        for Exception { pattern, is_for_folders } in &self.exceptions {
            text.extend(["\n!", &pattern.spelling(), if *is_for_folders { "/" } else { "" }]);
        }
        text
    }

    /// What is left to match below an absolute folder. Nothing, when the pattern cannot reach
    /// there.
    pub fn below(&self, folder: &Path) -> Vec<Self> {
        let mut exceptions = Vec::new();
        for &Exception { ref pattern, is_for_folders } in &self.exceptions {
            let rests = pattern.below(folder).into_iter().filter(|rest| !rest.parts.is_empty());
            exceptions.extend(rests.map(|pattern| Exception { pattern, is_for_folders }));
        }
        let rest = |matched: usize| Self {
            parts: self.parts[matched..].to_vec(),
            exceptions: exceptions.clone(),
        };
        self.follow(parts_of(folder).map(|name| (name, true))).into_iter().map(rest).collect()
    }

    /// `path` is in lower case, with `/` between its parts.
    pub fn matches(&self, path: &str) -> bool {
        self.matches_without_exceptions(path)
            && (self.exceptions.is_empty() || {
                // The disk is not asked. Every source file has an extension, and few folders do.
                let (folders, last) = path.rsplit_once('/').unwrap_or(("", path));
                let names = folders.split('/').map(|name| (name, true));
                let names = names.chain([(last, !last.contains('.'))]);
                self.follow(names.filter(|(name, _)| !name.is_empty())).contains(&self.parts.len())
            })
    }

    /// The states after these names, each of which comes with whether it is a folder.
    fn follow(&self, names: impl Iterator<Item = (impl AsRef<str>, bool)>) -> Vec<usize> {
        let mut states = vec![0];
        let mut of_exceptions = vec![vec![0]; self.exceptions.len()];
        for (name, is_folder) in names {
            let mut is_spared = false;
            for (exception, own) in self.exceptions.iter().zip(&mut of_exceptions) {
                *own = exception.pattern.step(own, name.as_ref());
                let ends_here = own.pop_if(|state| *state == exception.pattern.parts.len());
                is_spared |= ends_here.is_some() && (is_folder || !exception.is_for_folders);
            }
            let was_matched = states.contains(&self.parts.len());
            states = self.step(&states, name.as_ref());
            if is_spared && !was_matched {
                states.retain(|&state| state != self.parts.len());
            }
        }
        states
    }

    fn matches_without_exceptions(&self, path: &str) -> bool {
        let (mut pattern, mut path) = (self.parts.as_slice(), path.split('/'));
        let mut retry = None;
        while let [head, rest @ ..] = pattern {
            if head == ANY_DEPTH {
                (pattern, retry) = (rest, Some((rest, path.clone())));
            } else if path.next().is_some_and(|part| matches_name(head, part)) {
                pattern = rest;
            } else {
                let Some((after, later)) = &mut retry else { return false };
                if later.next().is_none() {
                    return false;
                }
                (pattern, path) = (after, later.clone());
            }
        }
        true
    }

    /// A state is how many parts of the pattern are used up.
    fn step(&self, states: &[usize], name: &str) -> Vec<usize> {
        let mut next = Vec::new();
        for &state in states {
            match &self.parts[state..] {
                [] => next.push(state),
                [any, after, ..] if any == ANY_DEPTH => {
                    next.push(state);
                    next.extend(matches_name(after, name).then_some(state + 2));
                }
                [part, ..] => next.extend(matches_name(part, name).then_some(state + 1)),
            }
        }
        next.sort_unstable();
        next.dedup();
        next
    }
}

/// A Windows drive counts as a first folder, as in Claude Code's `//c/Users`.
fn parts_of(path: &Path) -> impl Iterator<Item = String> {
    path.components().filter_map(|part| match part {
        Component::Prefix(drive) => {
            Some(drive.as_os_str().to_string_lossy().trim_end_matches(':').to_lowercase())
        }
        Component::Normal(name) => Some(name.to_string_lossy().to_lowercase()),
        _ => None,
    })
}

fn escape(name: &str) -> String {
    name.chars().flat_map(|c| "*?[\\".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A folder that is really named `[id]` is matched by that text too: the user who wrote it meant
/// the folder.
fn matches_name(glob: &str, name: &str) -> bool {
    if glob == name {
        return true;
    }
    let (mut glob, mut name) = (glob, name.chars());
    let mut retry = None;
    loop {
        if let Some(rest) = glob.strip_prefix('*') {
            (glob, retry) = (rest, Some((rest, name.clone())));
            continue;
        }
        let Some(c) = name.next() else { return glob.is_empty() };
        if let Some(rest) = match_one(glob, c) {
            glob = rest;
        } else {
            let Some((after, later)) = &mut retry else { return false };
            later.next();
            (glob, name) = (after, later.clone());
        }
    }
}

/// The rest of the glob, when its first element matches the character.
fn match_one(glob: &str, c: char) -> Option<&str> {
    let mut chars = glob.chars();
    let is_match = match chars.next()? {
        '?' => true,
        '\\' => chars.next().unwrap_or('\\') == c,
        '[' => match chars.as_str().split_once(']') {
            Some((class, rest)) => return in_class(class, c).then_some(rest),
            None => c == '[',
        },
        literal => literal == c,
    };
    is_match.then_some(chars.as_str())
}

fn in_class(class: &str, c: char) -> bool {
    let negated = class.strip_prefix(['!', '^']);
    let mut members = negated.unwrap_or(class).chars();
    while let Some(first) = members.next() {
        let mut ahead = members.clone();
        let mut last = first;
        if let (Some('-'), Some(end)) = (ahead.next(), ahead.next()) {
            (last, members) = (end, ahead);
        }
        if (first..=last).contains(&c) {
            return negated.is_none();
        }
    }
    negated.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(glob: &str, path: &str) -> bool {
        Pattern::new(Path::new("/"), glob).matches(path)
    }

    #[test]
    fn globs_read_as_in_gitignore() {
        for (glob, path, expected) in [
            ("src/*.ts", "src/a.ts", true),
            ("src/*.ts", "src/deep/a.ts", false),
            ("src/**/*.ts", "src/a.ts", true),
            ("src/**/*.ts", "src/x/y/a.ts", true),
            ("src", "src/x/a.ts", true),
            ("src", "srcs/a.ts", false),
            ("src/x", "src", false),
            ("**/a/b", "a/a/b", true),
            ("**/.env.*", "x/.env.local", true),
            ("key?.[a-c]", "key1.b", true),
            ("key?.[!a-c]", "key1.b", false),
            (r"a\*", "a*", true),
            (r"a\*", "ab", false),
            ("app/[id]/page.ts", "app/[id]/page.ts", true),
            ("a[", "a[", true),
            ("Secrets/../KEYS", "keys/a", true),
            ("天*", "天気", true),
        ] {
            assert_eq!(matches(glob, path), expected, "{glob} on {path}");
        }
    }

    #[test]
    fn the_base_is_no_glob() {
        let pattern = Pattern::new(Path::new("/a[1]*"), "b");
        assert!(pattern.matches("a[1]*/b") && !pattern.matches("a1x/b"));
    }

    #[test]
    fn matching_agrees_with_globset_from_any_folder_on_the_way() {
        let mut dice = fastrand::Rng::with_seed(2);
        let mut draw = |from: &[&'static str]| {
            (0..dice.usize(1..5)).map(|_| from[dice.usize(..from.len())]).collect()
        };
        for _ in 0..1000 {
            let glob: Vec<&str> = draw(&["a", "b", "*", "a*", "?b", "**", "*a*b", "[ab]"]);

            let (glob, path): (String, Vec<&str>) =
                (glob.join("/") + "/a*", draw(&["a", "b", "ab", "aab"]));
            let peer = globset::GlobBuilder::new(&glob)
                .literal_separator(true)
                .build()
                .unwrap()
                .compile_matcher();
            let expected = (1..=path.len()).any(|length| peer.is_match(path[..length].join("/")));
            let top = Path::new("/");
            let rules = crate::workspace::DenyRules::new(top, vec![Pattern::new(top, &glob)]);
            assert_eq!(rules.denies(&path.join("/")), expected, "{glob} on {path:?}");
            for split in 0..path.len() {
                let rests = Pattern::new(Path::new("/"), &glob)
                    .below(&Path::new("/").join(path[..split].join("/")));
                let found = rests.iter().any(|rest| rest.matches(&path[split..].join("/")));
                assert_eq!(found, expected, "{glob} on {path:?} from {split}");
            }
        }
    }
}
