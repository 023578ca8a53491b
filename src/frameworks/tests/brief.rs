use expect_test::expect;

use crate::base::model::Topic;
use crate::testing::Repo;

fn brief(files: &str) -> String {
    let repo = Repo::new(files);
    let facts = |&topic| repo.graph().brief(topic).map(move |fact| format!("{topic}: {fact}\n"));
    Topic::ALL.iter().flat_map(facts).collect()
}

#[test]
fn ci_gives_the_commands_that_no_manifest_has() {
    let files = r#"
//- Makefile
test:
//- .github/workflows/ci.yml
steps:
  - run: python -m pip install mypy
  - run: pytest
  - run: ruff check ${{ matrix.folder }}
  - run: |
      mypy --strict shop
//- shop.py
"#;
    expect![[r#"
        command: make test; mypy --strict shop
    "#]]
    .assert_eq(&brief(files));
}

#[test]
fn a_library_is_not_made_with_what_it_tests_against() {
    let files = r#"
//- package.json
{"exports": "./a.js", "devDependencies": {"express": "5", "vitest": "3"}}
//- CMakeLists.txt
enable_testing()
//- a.js
"#;
    expect![[r#"
        stack: Vitest
        command: cmake -B build; cmake --build build; ctest --test-dir build
    "#]]
    .assert_eq(&brief(files));
}
