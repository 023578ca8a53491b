//! The commands that CI runs, for the purposes that no manifest has one for.

use crate::base::text::is_listed;
use crate::frameworks::Signs;
use crate::frameworks::manifests::is_workflow;

/// For testing and for linting, the words by which a command shows its purpose.
const PURPOSES: [&[&str]; 2] = [
    &[
        "test", "tests", "unittest", "pytest", "rspec", "phpunit", "pest", "ctest", "tox",
        "vitest", "jest",
    ],
    &[
        "lint",
        "check",
        "clippy",
        "rubocop",
        "standardrb",
        "ruff",
        "flake8",
        "mypy",
        "phpstan",
        "eslint",
        "vet",
    ],
];
/// What a command must start with. Any other line of a script only prepares something.
const RUNNERS: &str = "make just task npm npx pnpm yarn bun cargo go python python3 uv poetry \
                       pytest tox mypy ruff flake8 bundle composer php mvn gradle dotnet ctest";
const LONGEST_COMMAND: usize = 48;

/// The first command of each purpose that none of `known` serves.
pub fn commands(signs: &Signs, known: &[String]) -> Vec<String> {
    let workflows = signs.manifests.iter().filter(|it| is_workflow(it.0));
    // What runs in another folder would fail at the root.
    let at_root = workflows.map(|it| it.1).filter(|text| !text.contains("working-directory:"));
    let all: Vec<&str> = at_root.flat_map(|text| text.lines()).filter_map(command).collect();
    let serves = |command: &str, words: &[&str]| {
        command.split([' ', '/', ':', '-', ';']).any(|word| words.contains(&word))
    };
    let wanted = PURPOSES.iter().filter(|words| !known.iter().any(|it| serves(it, words)));
    let mut found: Vec<String> = wanted
        .filter_map(|words| Some(all.iter().find(|it| serves(it, words))?.to_string()))
        .collect();
    found.dedup();
    found
}

/// One that can be typed as it stands.
fn command(line: &str) -> Option<&str> {
    let text = line.trim().trim_start_matches("- ").trim_start_matches("run: ").trim();
    let program = text.split(' ').next()?;
    let is_runner = is_listed(RUNNERS, program)
        || ["./", "bin/", "vendor/bin/"].iter().any(|it| program.starts_with(it));
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || " ./:-_=".contains(c));
    let installs =
        text.split(' ').any(|it| matches!(it, "install" | "add" | "require" | "sync" | "get"));
    (is_runner && is_plain && !installs && text.len() <= LONGEST_COMMAND).then_some(text)
}
