//! Tells the code that only some platforms build.
//!
//! Where a name has a definition for each platform, edges lead to the one that 64-bit Linux builds,
//! so that an index is the same on every machine. The others are its twins.

use crate::base::paths::{file_name, parent};
use crate::base::text::is_listed;

/// As file names, build tags and `cfg` spell them.
const OTHERS: &str = "windows win win32 darwin macos osx ios android freebsd openbsd netbsd bsd \
                      dragonfly solaris sunos illumos aix zos os390 plan9 haiku fuchsia redox \
                      wasi wasip1 wasm wasm32 js emscripten 386 arm arm64 aarch64 ppc64 ppc64le \
                      s390x riscv64 mips mips64 loong64";
const ASSUMED: &str = "linux unix posix amd64 x86_64";

/// Whether the assumed platform has this name. `None` for a word that names no platform.
pub fn holds(word: &str) -> Option<bool> {
    let lists = |list: &str| is_listed(list, word);
    (lists(ASSUMED) || lists(OTHERS)).then(|| lists(ASSUMED))
}

/// The other platform that a file's name ends in, as `lock_windows.go` does.
pub fn by_file_name(path: &str) -> Option<&'static str> {
    let stem = file_name(path).split('.').next()?.trim_end_matches("_test");
    stem.split(['_', '-']).skip(1).collect::<Vec<_>>().into_iter().rev().take(2).find_map(other)
}

/// The other platform that a file or its folder is named after, as `win/fs.c` is.
pub fn by_path(path: &str) -> Option<&'static str> {
    let stem = file_name(path).split('.').next()?;
    by_file_name(path).or_else(|| other(stem)).or_else(|| other(file_name(parent(path))))
}

fn other(word: &str) -> Option<&'static str> {
    OTHERS.split(' ').find(|it| *it == word)
}

/// Works out a condition of `#if` or `//go:build`, which has `!`, `&&`, `||` and brackets. `None`
/// when it hangs on something that `atom` does not know.
pub fn evaluate(condition: &str, atom: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
    /// Each bracket costs a level of recursion and a scan.
    const LONGEST: usize = 1000;
    let condition = Some(condition.trim()).filter(|it| it.len() <= LONGEST)?;
    for (operator, deciding) in [("||", true), ("&&", false)] {
        let operands = split_outside_brackets(condition, operator);
        if operands.len() > 1 {
            return combine(operands.into_iter().map(|it| evaluate(it, atom)), deciding);
        }
    }
    if let Some(negated) = condition.strip_prefix('!') {
        return evaluate(negated, atom).map(|holds| !holds);
    }
    match condition.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(inner) => evaluate(inner, atom),
        None => atom(condition),
    }
}

/// "Or" when `deciding` is true and "and" when it is false, in three-valued logic.
pub fn combine(operands: impl Iterator<Item = Option<bool>>, deciding: bool) -> Option<bool> {
    let values: Vec<Option<bool>> = operands.collect();
    if values.contains(&Some(deciding)) {
        Some(deciding)
    } else {
        (!values.contains(&None)).then_some(!deciding)
    }
}

pub fn split_outside_brackets<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    let mut pieces = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '(') - i32::from(c == ')');
        if depth == 0 && at >= start && text[at..].starts_with(separator) {
            pieces.push(&text[start..at]);
            start = at + separator.len();
        }
    }
    pieces.push(&text[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_is_decided_only_when_the_known_words_suffice() {
        assert_eq!(evaluate("linux && !(windows || darwin)", &holds), Some(true));
        assert_eq!(evaluate("cgo && windows", &holds), Some(false));
        assert_eq!(evaluate("(cgo) || (windows)", &holds), None);
    }

    #[test]
    fn a_path_names_its_platform() {
        assert_eq!(by_file_name("os/lock_windows_test.go"), Some("windows"));
        assert_eq!(by_file_name("os/windows.go"), None);
        assert_eq!(by_path("src/win/fs.c"), Some("win"));
        assert_eq!(by_path("src/unix/fs.c"), None);
    }
}
