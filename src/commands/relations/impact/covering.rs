//! The tests that reach a symbol, by name.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::base::model::{EdgeKind, FileKind, SymbolFlags};
use crate::base::paths::stem;
use crate::graph::edges;
use crate::render::page::{clip, some_of};
use crate::render::source::Quoter;
use crate::snapshot::{File, Graph, Site};

/// The calls that open a test or a group of them, where a test is a callback and so has a title and
/// no name.
pub(super) const OPENERS: &[&str] =
    &["it", "test", "describe", "context", "specify", "scenario", "suite", "bench"];
const LONGEST_TITLE: usize = 60;
/// A title further up than this is not looked for.
const LONGEST_TEST: u32 = 400;

#[derive(Serialize)]
pub struct TestFile {
    pub file: String,
    reason: Reason,
    /// The names or titles of the tests in it that get there.
    tests: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Changed,
    /// In this many hops.
    Reaches(usize),
    /// It may get there by a way that no edge confirms: an unknown receiver, a fixture, a request.
    Possible,
    /// It imports code from which nothing leads to any test.
    Imports,
    /// It is named after an affected file, and nothing more is known.
    Name,
}

impl TestFile {
    pub fn new(file: File<'_>, reason: Reason) -> Self {
        Self { file: file.path().into(), reason, tests: Vec::new() }
    }

    pub fn row(&self, most_tests: usize) -> String {
        let reason = match self.reason {
            Reason::Reaches(1) => String::new(),
            Reason::Reaches(hops) => format!(" [{hops} hops]"),
            Reason::Changed => " [changed]".into(),
            Reason::Possible => " [possibly]".into(),
            Reason::Imports => " [by import]".into(),
            Reason::Name => " [by file name]".into(),
        };
        let tests = if self.tests.is_empty() {
            String::new()
        } else {
            format!(" ({})", some_of(&self.tests, most_tests))
        };
        format!("{}{reason}{tests}", self.file)
    }
}

/// The tests among some sites, each given with its hop. The nearest come first.
pub fn reached<'a>(
    root: &'a Path,
    sites: impl Iterator<Item = (usize, Site<'a>)>,
) -> Vec<TestFile> {
    let mut by_file: BTreeMap<File<'a>, Vec<(usize, Site<'a>)>> = BTreeMap::new();
    for (hop, site) in
        sites.filter(|&(_, site)| site.kind() != EdgeKind::Import && edges::is_in_test(site))
    {
        by_file.entry(site.file()).or_default().push((hop, site));
    }
    let mut quoter = Quoter::new(root);
    let mut files = Vec::new();
    for (file, mut sites) in by_file {
        sites.sort_unstable();
        let mut seen = rustc_hash::FxHashSet::default();
        let names = sites.iter().filter_map(|&(_, site)| test_name(site, &mut quoter));
        let tests = names.filter(|name| seen.insert(name.clone())).collect();
        files.push(TestFile { tests, ..TestFile::new(file, Reason::Reaches(sites[0].0)) });
    }
    files.sort_by_key(|file| file.reason);
    files
}

/// The test files named after these files: `till.test.ts`, `test_till.py`, `TillTest.java`. Among
/// several, the nearest.
pub fn named_after<'a>(graph: Graph<'a>, files: &[File<'a>]) -> Vec<File<'a>> {
    let subject = |test: File<'a>| {
        let name = stem(test.path());
        let bare = ["_test", "_tests", "_spec", "Test", "Tests", "Spec"]
            .iter()
            .find_map(|end| name.strip_suffix(end));
        bare.or_else(|| name.strip_prefix("test_")).unwrap_or(name)
    };
    let kinship = |a: File<'_>, b: File<'_>| {
        a.path().split('/').filter(|&part| b.path().split('/').any(|it| it == part)).count()
    };
    let mut found = Vec::new();
    for test in graph.files().filter(|file| file.kind() == FileKind::Test) {
        let is_namesake = |file: &File<'_>| {
            file.kind() != FileKind::Test
                && stem(file.path()) == subject(test)
                && file.language().family == test.language().family
        };
        if let Some(best) =
            files.iter().copied().filter(is_namesake).map(|file| kinship(file, test)).max()
            && graph.files().filter(is_namesake).all(|rival| kinship(rival, test) <= best)
        {
            found.push(test);
        }
    }
    found
}

fn test_name<'a>(site: Site<'a>, quoter: &mut Quoter<'a>) -> Option<String> {
    let mut around = site.from().into_iter().flat_map(|from| from.with_owners());
    let named = around
        .find(|symbol| symbol.kind().is_callable() && !symbol.flags().contains(SymbolFlags::LOCAL));
    named.map(|symbol| symbol.qualified_name()).or_else(|| title_above(site, quoter))
}

/// The title of the innermost test around a site, found by indentation.
fn title_above<'a>(site: Site<'a>, quoter: &mut Quoter<'a>) -> Option<String> {
    let mut indent = usize::MAX;
    for number in (site.line().saturating_sub(LONGEST_TEST)..=site.line()).rev() {
        let line = quoter.line(site.file(), number);
        let code = line.trim_start();
        if !code.is_empty() && line.len() - code.len() < indent {
            indent = line.len() - code.len();
            if let Some(title) = title(code) {
                return Some(format!("\"{}\"", clip(title, LONGEST_TITLE)));
            }
        }
        if indent == 0 {
            break;
        }
    }
    None
}

fn title(code: &str) -> Option<&str> {
    let (opener, rest) = code.split_at(code.find(['(', '.', ' '])?);
    let quote = rest
        .find(['"', '\'', '`'])
        .filter(|_| OPENERS.contains(&opener) && !rest.starts_with(" ="))?;
    rest[quote + 1..].split(&rest[quote..=quote]).next()
}
