//! Tiny repositories that say where their own lines lead.
//!
//! A line may end in `==> TARGET…`: exactly these are the resolved calls on it, or `nothing`. A
//! target is a qualified name, with `path:` in front or `@line` behind where that matters.
//! `extends=Base` also pins the edges of that kind.

mod frameworks;
mod kinds;
mod languages;
mod script;

use std::collections::BTreeSet;

use crate::base::model::EdgeKind;
use crate::snapshot::Site;
use crate::testing::{MARK, Repo, fixture_files, unmarked};

#[track_caller]
fn check(fixture: &str) -> Repo {
    let repo = Repo::new(&unmarked(fixture));
    let mut marks = 0;
    let mut faults = Vec::new();
    for (path, text) in fixture_files(fixture) {
        for (line, number) in text.lines().zip(1..) {
            let Some((code, wanted)) = line.split_once(MARK) else { continue };
            let wanted: BTreeSet<String> = wanted.split_whitespace().map(String::from).collect();
            let file =
                repo.graph().file_at(path).unwrap_or_else(|| panic!("{path} is not indexed"));
            let found = targets(file.sites().filter(|site| site.line() == number), &wanted);
            if found != wanted {
                faults.push(format!(
                    "{path}:{number}: {}\n    wanted {wanted:?}\n    found  {found:?}",
                    code.trim()
                ));
            }
            marks += 1;
        }
    }
    assert!(marks > 0, "the fixture pins nothing");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    repo
}

/// Each target is spelt with its path, unless it is wanted without.
fn targets<'a>(
    sites: impl Iterator<Item = Site<'a>>,
    wanted: &BTreeSet<String>,
) -> BTreeSet<String> {
    let spell = |site: Site<'_>| {
        let prefix =
            if site.kind() == EdgeKind::Call { String::new() } else { format!("{}=", site.kind()) };
        let to = site.to().filter(|_| wanted.iter().any(|word| word.starts_with(&prefix)))?;
        let short = format!("{prefix}{}", to.qualified_name());
        let long = format!("{prefix}{}:{}", to.file().path(), to.qualified_name());
        let with_line = format!("{short}@{}", to.line());
        Some([short, with_line].into_iter().find(|it| wanted.contains(it)).unwrap_or(long))
    };
    let found: BTreeSet<String> = sites.filter_map(spell).collect();
    if found.is_empty() { ["nothing".to_owned()].into() } else { found }
}
