//! The test files of a repository, and the conventions by which their runners reach code.

use std::cell::OnceCell;

use super::covering::OPENERS;
use crate::base::model::{EdgeKind, FileKind, SymbolFlags};
use crate::base::paths::{file_name, parent, stem};
use crate::base::text::around_word;
use crate::graph::Context;
use crate::render::source;
use crate::snapshot::{File, Route, Symbol};

/// A runner collects a file whose name, without its extension, ends like this.
const TEST_ENDINGS: &[&str] = &[
    ".test",
    ".spec",
    ".cy",
    ".e2e",
    "-spec",
    "-test",
    ".test-d",
    "_test",
    "_tests",
    "_spec",
    "_unittest",
    "Test",
    "Tests",
    "IT",
    "Spec",
];
/// A runner loads these before every test in their folder and below.
const SHARED_SETUP: &[&str] = &["conftest", "spec_helper", "test_helper", "rails_helper"];

/// Whether a test runner can be given the file. Helpers and fixtures lie among the tests too.
pub fn is_runnable(file: File<'_>) -> bool {
    let has_marked_test = || {
        file.symbols().any(|it| it.flags().contains(SymbolFlags::TEST) && it.kind().is_callable())
    };
    // A template or a schema beside the tests is their data, whatever its name.
    let is_data = file.language().definition_keywords().next().is_none();
    if file.kind() != FileKind::Test || is_data {
        return has_marked_test();
    }
    let name = file_name(file.path());
    let name = name.rsplit_once('.').map_or(name, |(name, _)| name);
    let is_named_test = |symbol: Symbol<'_>| {
        let name = symbol.name().to_lowercase();
        name.starts_with("test") || symbol.kind().is_type() && name.contains("test")
    };
    let opens_tests = || {
        file.sites().any(|site| {
            site.kind() == EdgeKind::Call && site.from().is_none() && OPENERS.contains(&site.name())
        })
    };
    TEST_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || name.starts_with("test") && (file.symbols().any(is_named_test) || file.has_main())
        || has_marked_test()
        || !is_shared_setup(file) && opens_tests() && name != "__init__"
}

pub fn is_shared_setup(file: File<'_>) -> bool {
    SHARED_SETUP.contains(&stem(file.path()))
}

pub fn is_fixture(symbol: Symbol<'_>) -> bool {
    symbol.decorators().any(|name| name.ends_with("fixture"))
}

/// Who asks for a fixture.
pub enum FixtureUser<'a> {
    Function(Symbol<'a>),
    WholeFile(File<'a>),
}

pub struct Suite<'a> {
    cx: Context<'a>,
    /// The tests and their helpers with their text, which is read when first needed.
    texts: OnceCell<Vec<(File<'a>, String)>>,
}

impl<'a> Suite<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self { cx, texts: OnceCell::new() }
    }

    fn texts(&self) -> impl Iterator<Item = (File<'a>, &str)> {
        let texts = self.texts.get_or_init(|| {
            let files = self.cx.graph.files().filter(|file| file.kind() == FileKind::Test);
            let root = &self.cx.workspace.root;
            files.map(|file| (file, file.read(root).unwrap_or_default())).collect()
        });
        texts.iter().map(|(file, text)| (*file, text.as_str()))
    }

    /// The files that a file of shared setup is loaded for.
    pub fn governed_by(&self, setup: File<'a>) -> impl Iterator<Item = File<'a>> + use<'a> {
        let below = self.cx.graph.files_under(parent(setup.path()));
        below.filter(move |it| {
            it.kind() == FileKind::Test && it.language().family == setup.language().family
        })
    }

    /// pytest hands a fixture to whatever has a parameter of its name, or names it in a string.
    pub fn users_of_fixture(&self, fixture: Symbol<'a>) -> Vec<FixtureUser<'a>> {
        let home = fixture.file();
        let text = home.read(&self.cx.workspace.root).unwrap_or_default();
        let above = fixture.line().saturating_sub(fixture.lines().start) as usize;
        let decorators: String = source::slice(&text, fixture.lines()).take(above).collect();
        let decorators = decorators.replace([' ', '\''], "").replace('"', "");
        let renamed = decorators.split_once("name=").and_then(|it| it.1.split([',', ')']).next());
        let name = renamed.unwrap_or(fixture.name());
        // A fixture that is neither in shared setup nor beside its tests is imported or a plugin's.
        let is_in_scope = |file: File<'a>| match () {
            _ if is_shared_setup(home) => {
                crate::base::paths::is_within(file.path(), parent(home.path()))
            }
            _ if is_runnable(home) => file == home,
            _ => true,
        };
        let quoted = [format!("\"{name}\""), format!("'{name}'")];
        let asks_by_string = |line: &str| {
            line.contains("fixture") && quoted.iter().any(|it| line.contains(it.as_str()))
        };
        let mut users = Vec::new();
        for (file, text) in self.texts().filter(|&(file, _)| is_in_scope(file)) {
            if decorators.contains("autouse=True") || text.lines().any(asks_by_string) {
                users.push(FixtureUser::WholeFile(file));
            }
            let asks = |user: &Symbol<'a>| {
                let parameters = user.signature().split_once('(').unwrap_or_default().1;
                user.kind().is_callable() && around_word(parameters, name).is_some()
            };
            users.extend(file.symbols().filter(asks).map(FixtureUser::Function));
        }
        users
    }

    /// A test client is given a path, or the name of a route, in a string.
    pub fn requesting(&self, route: &Route<'a>) -> Vec<File<'a>> {
        let is_fixed = |part: &&str| !part.contains(['{', '<', ':', '*', '(', '[']);
        let fixed: Vec<&str> =
            route.path.split('/').filter(is_fixed).filter(|it| !it.is_empty()).collect();
        let requests = |line: &str| match fixed.as_slice() {
            [] => line.contains("\"/\"") || line.contains("'/'"),
            // A prefix is often a constant, so the last fixed part alone must do.
            [.., last] => {
                line.contains(['"', '\'', '`'])
                    && around_word(line, last)
                        .is_some_and(|(before, _)| before.ends_with(['/', ':', '"', '\'']))
            }
        };
        // The path of an import is no request.
        let has_request = |&(file, text): &(File<'a>, &str)| {
            let is_import =
                |number| file.imports().any(|it| it.line == number && !it.specifier.is_empty());
            text.lines().zip(1..).any(|(line, number)| requests(line) && !is_import(number))
        };
        self.texts().filter(has_request).map(|it| it.0).collect()
    }
}
