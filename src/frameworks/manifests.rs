//! What a repository's manifests, imports and file names say that it is made with.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::base::paths::file_name;
use crate::lang::layout::Manifests;

const NAMES: [&str; 18] = [
    "package.json",
    "composer.json",
    "Gemfile",
    "pyproject.toml",
    "requirements.txt",
    "Pipfile",
    "setup.py",
    "go.mod",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Directory.Packages.props",
    "Makefile",
    "justfile",
    "Taskfile.yml",
    "CMakeLists.txt",
    "tox.ini",
];
/// Only their presence matters.
const MARKERS: [&str; 9] = [
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    "uv.lock",
    "poetry.lock",
    "mvnw",
    "gradlew",
    ".golangci.yml",
];
/// The manifests of examples and fixtures say nothing about the repository itself.
const SIDE_FOLDERS: [&str; 10] = [
    "examples",
    "example",
    "samples",
    "fixtures",
    "testdata",
    "vendor",
    "third_party",
    "docs",
    "templates",
    "benchmarks",
];
/// The paths that are signs in themselves.
const TELLING_PATHS: [&str; 3] = ["app/jobs", "app/mailers", "routes/web.php"];

fn is_read(path: &str) -> bool {
    NAMES.contains(&file_name(path))
        || path.ends_with(".csproj")
        || is_workflow(path)
        || is_routing_file(path)
}

pub fn is_manifest(path: &str) -> bool {
    is_read(path) || MARKERS.contains(&file_name(path)) || is_solution(path)
}

pub fn is_solution(path: &str) -> bool {
    path.ends_with(".sln") || path.ends_with(".slnx")
}

fn is_yaml(path: &str) -> bool {
    path.ends_with(".yml") || path.ends_with(".yaml")
}

/// Whether it tells a CI service what to run.
pub fn is_workflow(path: &str) -> bool {
    is_yaml(path)
        && [".github/workflows/", ".gitlab-ci.", ".circleci/"].iter().any(|it| path.starts_with(it))
}

/// Whether it is one of Symfony's.
pub fn is_routing_file(path: &str) -> bool {
    is_yaml(path) && path.starts_with("config/routes")
}

pub fn is_aside(path: &str) -> bool {
    path.split('/')
        .take_while(|folder| *folder != "java")
        .any(|folder| SIDE_FOLDERS.contains(&folder))
}

#[derive(Default)]
pub struct Signs {
    /// The text of each manifest by its path. That of a marker is empty.
    pub(super) manifests: BTreeMap<String, String>,
    /// What the manifests depend on.
    pub(super) dependencies: BTreeSet<String>,
    /// The same without what a library needs only for its own development.
    pub(super) shipped: BTreeSet<String>,
    /// The libraries that the code imports, and the telling names of its files.
    others: BTreeSet<String>,
}

impl Signs {
    pub fn of<'p>(manifests: &dyn Manifests, sources: impl Iterator<Item = &'p str>) -> Self {
        let mut signs = Self::default();
        for &path in manifests.paths().iter().filter(|it| is_manifest(it) && !is_aside(it)) {
            let text = is_read(path).then(|| manifests.read(path)).flatten().unwrap_or_default();
            let all = dependencies(file_name(path), &text);
            let unshipped = only_for_development(file_name(path), &text);
            signs.shipped.extend(all.iter().filter(|it| !unshipped.contains(it)).cloned());
            signs.dependencies.extend(all);
            signs.manifests.insert(path.into(), text);
        }
        for path in sources {
            let extension = [".sql", ".proto", ".prisma"].into_iter().find(|it| path.ends_with(it));
            signs.others.extend(extension.filter(|_| !is_aside(path)).map(|it| format!("*{it}")));
            signs.others.extend(
                TELLING_PATHS.iter().filter(|it| path.starts_with(**it)).map(|it| it.to_string()),
            );
        }
        signs
    }

    pub fn manifests_fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one(&self.manifests)
    }

    pub fn add_imports<'i>(&mut self, specifiers: impl Iterator<Item = &'i str>) {
        self.others.extend(specifiers.map(str::to_owned));
    }

    /// Of some names that spaces separate.
    pub fn has_any(&self, names: &str) -> bool {
        names
            .split_whitespace()
            .any(|name| holds(&self.dependencies, name) || holds(&self.others, name))
    }
}

/// A name also stands for what is below it, as `a.b` and `a/v2` are below `a`.
pub fn holds(set: &BTreeSet<String>, name: &str) -> bool {
    let from = set.range::<str, _>((std::ops::Bound::Included(name), std::ops::Bound::Unbounded));
    let mut rests = from.map_while(|known| known.strip_prefix(name));
    rests.any(|rest| rest.is_empty() || rest.starts_with(['/', '.', ':', '\\']))
}

/// A published package tests against servers and databases that it is not made with. An
/// application's bundler, in contrast, builds what is listed there into it.
fn only_for_development(name: &str, text: &str) -> Vec<String> {
    let json = name.ends_with(".json").then(|| serde_json::from_str(text).ok());
    let json: serde_json::Value = json.flatten().unwrap_or_default();
    let is_published =
        json["private"] != true && !(json["exports"].is_null() && json["files"].is_null());
    let key = if is_published { "devDependencies" } else { "require-dev" };
    let is_own = |name: &&String| {
        json["dependencies"][name].is_null() && json["peerDependencies"][name].is_null()
    };
    json[key].as_object().into_iter().flat_map(|list| list.keys()).filter(is_own).cloned().collect()
}

/// Where a format is not parsed, any word on a line that lists dependencies will do.
fn dependencies(name: &str, text: &str) -> Vec<String> {
    if name.ends_with(".json") {
        let json: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        let lists = ["dependencies", "devDependencies", "require", "require-dev"]
            .map(|key| json[key].as_object());
        return lists.into_iter().flatten().flat_map(|list| list.keys().cloned()).collect();
    }
    let lists = |line: &&str| match name {
        "Makefile" | "justfile" | "CMakeLists.txt" | "tox.ini" => false,
        _ if is_yaml(name) => false,
        "Gemfile" => line.starts_with("gem"),
        "go.mod" => !line.ends_with("// indirect") && !line.starts_with("module"),
        _ => {
            !["#", "//", "name", "description", "keywords", "<description", "\"Framework ::"]
                .iter()
                .any(|it| line.starts_with(it))
                && !line.contains("://")
        }
    };
    let is_part = |c: char| c.is_alphanumeric() || "-_./".contains(c);
    let is_python = matches!(name, "pyproject.toml" | "requirements.txt" | "Pipfile");
    let code = text
        .lines()
        .map(str::trim)
        .filter(lists)
        .map(|line| line.split(" #").next().unwrap_or(line));
    let words = code.flat_map(|line| line.split(|c| !is_part(c))).filter(|word| word.len() > 1);
    words.map(|word| if is_python { word.to_lowercase() } else { word.into() }).collect()
}
