//! Files that are told their language.

use crate::index::assignments;
use crate::testing::{Repo, described};

const FILES: &str = "
//- till.py
def total(): pass
//- tools/release
#!/usr/bin/env python3
from till import total
def release(): total()
//- tools/notes
def nothing(): pass
//- rules/build.star
from till import total
def build(): total()
//- page.js
function draw() {}
//- page.css
a {}
";

fn languages(repo: &Repo) -> String {
    let files = repo.graph().files().map(|it| format!("{} {}", it.path(), it.language().name));
    Vec::from_iter(files).join(", ")
}

/// Writes a file, and holds the refresh to a build from nothing.
fn change(repo: &mut Repo, path: &str, text: &str) -> String {
    repo.write(path, text);
    repo.workspace.reload_config();
    repo.refresh();
    let refreshed = described(repo.graph());
    let options = crate::index::Options { force: true, ..Default::default() };
    let cold = crate::index::refresh(&repo.workspace, options).unwrap().snapshot;
    assert_eq!(refreshed, described(cold.graph().unwrap()), "after {path}");
    languages(repo)
}

#[test]
fn a_shebang_tells_the_language_and_an_edit_may_change_it() {
    let mut repo = Repo::new(FILES);
    assert_eq!(languages(&repo), "page.js javascript, till.py python, tools/release python");
    assert_eq!(repo.graph().symbols_named("total").next().unwrap().incoming_count(), 2);
    assert_eq!(repo.graph().skipped().len(), 0);
    let now = change(&mut repo, "tools/release", "#!/bin/sh\nrelease() { :; }\n");
    assert!(now.ends_with("tools/release shell"), "{now}");
    assert_eq!(
        change(&mut repo, "tools/release", "Notes.\n"),
        "page.js javascript, till.py python"
    );
}

#[test]
fn attributes_tell_the_language_from_any_folder() {
    let mut repo = Repo::new(FILES);
    let root = "*.star text linguist-language=Ruby\ntools/* linguist-language=Ruby\n";
    assert_eq!(
        change(&mut repo, ".gitattributes", root),
        "page.js javascript, rules/build.star ruby, till.py python, tools/notes ruby, \
         tools/release ruby"
    );
    let now = change(&mut repo, "rules/.gitattributes", "/build.star linguist-language=Starlark\n");
    assert!(now.contains("rules/build.star python"), "{now}");
    assert_eq!(
        change(&mut repo, ".gitattributes", ""),
        "page.js javascript, rules/build.star python, till.py python, tools/release python"
    );
    assert_eq!(repo.refresh_counting(), (0, 0));
}

#[test]
fn attributes_that_only_flatter_the_statistics_change_nothing() {
    let mut repo = Repo::new(FILES);
    let before = languages(&repo);
    let lines = "* linguist-language=Go\n*.js linguist-language=Java\n*.css linguist-language=C\n\
                 *.pl linguist-language=Prolog\n";
    assert_eq!(change(&mut repo, ".gitattributes", lines), before);
    let refreshed = crate::index::refresh(&repo.workspace, Default::default()).unwrap();
    assert_eq!(
        refreshed.unknown_attributes,
        [".gitattributes:4: `Prolog` is no language that codegraph reads, so it is ignored"]
    );
}

#[test]
fn the_config_outranks_an_extension_and_names_an_unknown_language() {
    let mut repo = Repo::new(FILES);
    let table = "[extensions]\nstar = 'python'\n'.js' = 'TypeScript'\ncss = 'pyton'\n";
    assert_eq!(
        change(&mut repo, ".codegraph.toml", table),
        "page.js typescript, rules/build.star python, till.py python, tools/release python"
    );
    assignments::check(&mut repo.workspace.config);
    let [problem] = &repo.workspace.config.problems[..] else { panic!("not one problem") };
    assert!(problem.contains(".toml:1: `extensions` names the unknown language `pyton`; use c,"));
    let now = change(&mut repo, ".codegraph.toml", "");
    assert_eq!(now, "page.js javascript, till.py python, tools/release python");
}
