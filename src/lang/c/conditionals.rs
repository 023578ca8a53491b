//! `#if` and its kin. Every branch is read, so that no use is missed, and what only another
//! platform builds is marked.

use std::ops::Range;

use crate::base::text::is_listed;
use crate::lang::blanking::blanked;
use crate::lang::platforms;

/// Besides the platforms' own names, what their compilers and headers define.
const OTHER_PLATFORMS: &str = "msc_ver msvc win64 mingw32 cygwin apple mach mvs sun pase hpux qnx";

/// One `#if` that has not ended yet.
struct Open {
    /// Where the current branch starts, if the assumed platform does not build it.
    foreign_since: Option<usize>,
    /// Where the current branch starts, if an earlier one could be built.
    alternative_since: Option<usize>,
    has_certain_branch: bool,
    has_possible_branch: bool,
}

#[derive(Default)]
pub struct Branches {
    /// The branches that the assumed platform does not build.
    foreign: Vec<Range<usize>>,
    /// The conditional directives, and the branches that come after one that could be built.
    alternatives: Vec<Range<usize>>,
}

impl Branches {
    pub fn of(source: &str) -> Self {
        let mut branches = Self::default();
        let mut open: Vec<Open> = Vec::new();
        for line in directives(source) {
            let text = source[line.clone()].trim_start()[1..].trim_start();
            let (word, condition) =
                text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
            if word.starts_with("if") {
                open.push(Open {
                    foreign_since: None,
                    alternative_since: None,
                    has_certain_branch: false,
                    has_possible_branch: false,
                });
            }
            let is_conditional =
                word.starts_with("if") || word.starts_with("el") || word == "endif";
            let Some(current) = open.last_mut().filter(|_| is_conditional) else { continue };
            branches.alternatives.push(line.clone());
            branches.foreign.extend(current.foreign_since.take().map(|start| start..line.start));
            branches
                .alternatives
                .extend(current.alternative_since.take().map(|start| start..line.start));
            if word == "endif" {
                open.pop();
                continue;
            }
            let holds = if word == "else" { Some(true) } else { evaluate(condition) };
            let holds = holds.map(|holds| holds != word.ends_with("ndef"));
            if current.has_certain_branch || holds == Some(false) {
                current.foreign_since = Some(line.end);
            } else {
                current.alternative_since = current.has_possible_branch.then_some(line.end);
                current.has_possible_branch = true;
                current.has_certain_branch = holds == Some(true);
            }
        }
        branches
    }

    pub fn is_foreign(&self, offset: usize) -> bool {
        self.foreign.iter().any(|branch| branch.contains(&offset))
    }

    /// The text with one branch of each `#if`, and without the directives inside enums and lists.
    /// It is for the files that do not parse with them.
    pub fn flattened(&self, source: &str) -> String {
        let mut previous_end = 0;
        let mut in_list = false;
        let mut hidden = [&self.foreign[..], &self.alternatives].concat();
        for line in directives(source) {
            let code = source[previous_end..line.start].trim_end();
            in_list = if code.is_empty() {
                in_list
            } else {
                code.ends_with([',', '{', '('])
                    && !code
                        .rsplit('\n')
                        .next()
                        .is_some_and(|it| it.contains("namespace") || it.contains("extern"))
            };
            previous_end = line.end;
            hidden.extend(in_list.then_some(line));
        }
        blanked(source, hidden)
    }
}

/// Each directive with the lines that continue it.
fn directives(source: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    let mut is_continued = false;
    for line in source.split_inclusive('\n') {
        let end = start + line.len();
        match found.last_mut() {
            Some(last) if is_continued => last.end = end,
            _ if line.trim_start().starts_with('#') => found.push(start..end),
            _ => {}
        }
        is_continued =
            found.last().is_some_and(|last| last.end == end) && line.trim_end().ends_with('\\');
        start = end;
    }
    found
}

fn evaluate(condition: &str) -> Option<bool> {
    let condition = condition.split("/*").next()?.split("//").next()?.replace('\\', " ");
    platforms::evaluate(&condition, &|atom| {
        let name = atom.trim_start_matches("defined").trim_matches([' ', '(', ')']);
        if name == "0" || name == "1" {
            return Some(name == "1");
        }
        // Projects wrap these in names of their own, such as `OS_WINDOWS`.
        let word = name.trim_matches('_').to_lowercase();
        let is_wrapped = |last: &&str| {
            word.split('_').any(|it| matches!(it, "os" | "is" | "platform")) && !last.is_empty()
        };
        let word = word.rsplit('_').next().filter(is_wrapped).unwrap_or(&word);
        if is_listed(OTHER_PLATFORMS, word) { Some(false) } else { platforms::holds(word) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "#ifndef _WIN32\na\n#else\nb\n#endif\n#if X && \\\n \
                          defined(__APPLE__)\nc\n#elif Y\nd\n#else\ne\n#endif\n";

    #[test]
    fn a_branch_is_foreign_only_when_the_platform_rules_it_out() {
        let branches = Branches::of(SOURCE);
        let is_foreign =
            |name: &&str| branches.is_foreign(SOURCE.find(&format!("\n{name}\n")).unwrap() + 1);
        assert_eq!(
            Vec::from_iter(["a", "b", "c", "d", "e"].into_iter().filter(is_foreign)),
            ["b", "c"]
        );
    }

    #[test]
    fn flattening_keeps_the_first_branch_that_could_be_built() {
        let flat = Branches::of(SOURCE).flattened(SOURCE);
        assert_eq!(Vec::from_iter(flat.split_whitespace()), ["a", "d"]);
    }
}
