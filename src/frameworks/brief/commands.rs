//! How to test, lint, build and run, as the manifests and task files have it.

use crate::base::paths::parent;
use crate::frameworks::Signs;
use crate::frameworks::manifests::{holds, is_solution};

/// For each purpose, the names that a script or a target may have, the likeliest first.
const PURPOSES: [&[&str]; 4] = [
    &["test", "tests", "test:unit", "unittest", "spec"],
    &["lint", "check", "typecheck"],
    &["build"],
    &["dev", "serve", "start", "run"],
];
/// How many folders get their commands told.
const MOST_FOLDERS: usize = 3;
/// A manifest below the root must govern one in this many source files.
const SMALLEST_SHARE: usize = 8;

/// One fact for each folder: `a; b`, or `in web/: a; b`.
pub fn commands(signs: &Signs, paths: &[(&str, bool)]) -> Vec<String> {
    let mut folders: Vec<&str> =
        signs.manifests.keys().map(|path| parent(path)).filter(|it| !it.contains('/')).collect();
    folders.push("");
    folders.sort_unstable();
    folders.dedup();
    let is_large = |folder: &str| {
        folder.is_empty()
            || paths.iter().filter(|it| crate::base::paths::is_within(it.0, folder)).count()
                * SMALLEST_SHARE
                >= paths.len()
    };
    let fact = |folder: &str| {
        let mut all = Folder { signs, folder, paths }.commands();
        if folder.is_empty() {
            all.extend(super::workflows::commands(signs, &all));
        }
        let place = if folder.is_empty() { String::new() } else { format!("in {folder}/: ") };
        (!all.is_empty()).then(|| place + &all.join("; "))
    };
    folders
        .into_iter()
        .filter(|folder| is_large(folder))
        .filter_map(fact)
        .take(MOST_FOLDERS)
        .collect()
}

struct Folder<'a> {
    signs: &'a Signs,
    folder: &'a str,
    paths: &'a [(&'a str, bool)],
}

impl Folder<'_> {
    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.folder).trim_start_matches('/').into()
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.signs.manifests.get(&self.path(name)).map(String::as_str)
    }

    /// Here or at the root, as a workspace's lock file is.
    fn has(&self, name: &str) -> bool {
        self.text(name).is_some() || self.signs.manifests.contains_key(name)
    }

    fn commands(&self) -> Vec<String> {
        let targets = |file, runner| {
            let is_target = |name: &str| {
                let opens = |line: &str| {
                    line.trim_start_matches("  ")
                        .strip_prefix(name)
                        .is_some_and(|it| it.starts_with(':') && !it.starts_with(":="))
                };
                self.text(file).is_some_and(|text| text.lines().any(opens))
            };
            by_purpose(runner, is_target)
        };
        let tasks = [
            targets("Makefile", "make"),
            targets("justfile", "just"),
            targets("Taskfile.yml", "task"),
        ]
        .concat();
        let runner = [
            ("pnpm-lock.yaml", "pnpm"),
            ("yarn.lock", "yarn"),
            ("bun.lock", "bun run"),
            ("bun.lockb", "bun run"),
        ];
        let declared = |runner: &str| {
            let name = runner.split(' ').next().unwrap_or_default();
            self.text("package.json")
                .is_some_and(|it| it.contains(&format!("\"packageManager\": \"{name}@")))
        };
        let runner =
            runner.iter().find(|it| self.has(it.0) || declared(it.1)).map_or("npm run", |it| it.1);
        let (composer, scripts) =
            (self.scripts("composer.json", "composer"), self.scripts("package.json", runner));
        let has_test = |all: &[String]| all.iter().any(|it| it.ends_with("test"));
        // A task that wraps the tool also knows what the tool needs first.
        let tools = if has_test(&tasks) || has_test(&composer) { Vec::new() } else { self.tools() };
        [tasks, composer, tools, scripts].concat()
    }

    fn scripts(&self, manifest: &str, runner: &str) -> Vec<String> {
        let json: serde_json::Value =
            self.text(manifest).and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
        let is_placeholder = |name: &str| {
            json["scripts"][name].as_str().is_some_and(|it| it.contains("no test specified"))
        };
        by_purpose(runner, |name| !json["scripts"][name].is_null() && !is_placeholder(name))
    }

    /// What an ecosystem's own tools do with a manifest that is here.
    fn tools(&self) -> Vec<String> {
        let here = |name| self.text(name).is_some();
        let uses = |name| holds(&self.signs.dependencies, name);
        let is_source = |name| self.paths.iter().any(|it| it.0 == self.path(name));
        let is_python = here("pyproject.toml") || here("requirements.txt") || here("tox.ini");
        let python = [("uv.lock", "uv run "), ("poetry.lock", "poetry run ")]
            .iter()
            .find(|it| self.has(it.0))
            .map_or("", |it| it.1);
        let maven = if here("mvnw") { "./mvnw" } else { "mvn" };
        let gradle = if here("gradlew") { "./gradlew" } else { "gradle" };
        let is_gradle = !here("pom.xml") && (here("build.gradle") || here("build.gradle.kts"));
        let (is_boot, is_top) = (uses("org.springframework.boot"), |name| {
            self.folder.is_empty() || !self.signs.manifests.contains_key(name)
        });
        let is_dotnet = self.signs.manifests.keys().any(|it| {
            parent(it) == self.folder
                && (is_solution(it) || self.folder.is_empty() && it.ends_with(".csproj"))
        });
        let is_python = is_python && (self.paths.iter().any(|it| it.0.ends_with(".py") && it.1));
        let is_workspace = self.text("pyproject.toml").is_some_and(|it| it.contains("workspace]"));
        let cmake = self.text("CMakeLists.txt").unwrap_or_default();
        let is_cmake = self.folder.is_empty() && !cmake.is_empty();
        let all = [
            (here("Cargo.toml") && is_top("Cargo.toml"), "", "cargo test; cargo clippy"),
            (here("go.mod"), "", "go test ./..."),
            (here("go.mod") && here(".golangci.yml"), "", "golangci-lint run"),
            (is_python && !is_workspace && uses("pytest"), python, "pytest"),
            (is_python && !is_workspace && uses("ruff"), python, "ruff check"),
            (is_source("manage.py") && !uses("pytest"), python, "python manage.py test"),
            (is_source("manage.py"), python, "python manage.py runserver"),
            (here("Gemfile") && (uses("rspec") || uses("rspec-rails")), "bundle exec ", "rspec"),
            (here("Gemfile") && uses("rails") && !uses("rspec-rails"), "bin/", "rails test"),
            (here("Gemfile") && uses("standard"), "bundle exec ", "standardrb"),
            (
                here("Gemfile") && (uses("rubocop") || uses("rubocop-rails-omakase")),
                "bundle exec ",
                "rubocop",
            ),
            (here("composer.json") && uses("phpunit/phpunit"), "vendor/bin/", "phpunit"),
            (here("pom.xml") && is_top("pom.xml"), maven, " test"),
            (here("pom.xml") && is_top("pom.xml") && is_boot, maven, " spring-boot:run"),
            (is_gradle && here("gradlew"), gradle, " test"),
            (is_gradle && here("gradlew") && is_boot, gradle, " bootRun"),
            (is_dotnet, "", "dotnet test; dotnet build"),
            (is_cmake, "", "cmake -B build; cmake --build build"),
            (is_cmake && cmake.contains("enable_testing"), "", "ctest --test-dir build"),
        ];
        all.into_iter()
            .filter(|it| it.0)
            .map(|(_, runner, command)| format!("{runner}{command}"))
            .collect()
    }
}

fn by_purpose(runner: &str, exists: impl Fn(&str) -> bool) -> Vec<String> {
    let names = PURPOSES.iter().filter_map(|names| names.iter().find(|name| exists(name)));
    names.map(|name| format!("{runner} {name}")).collect()
}
