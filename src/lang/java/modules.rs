//! The modules of Gradle and sbt builds, and the source sets in them.
//!
//! A build file is a program, and its plugins add dependencies that are written nowhere. So what is
//! read here only decides between namesakes, and never hides the one declaration of a name.

use rustc_hash::FxHashMap;

use crate::base::paths::{file_name, folders_above, join, parent};
use crate::lang::facts::ImportFacts;
use crate::lang::layout::*;

const GRADLE: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const SBT: &str = "build.sbt";

/// How the source sets of Kotlin Multiplatform start, other than those that the JVM runs.
const OTHER_PLATFORMS: [&str; 11] =
    ["apple", "ios", "js", "linux", "macos", "mingw", "native", "tvos", "wasm", "watchos", "web"];

pub fn is_manifest(name: &str) -> bool {
    GRADLE.contains(&name) || name == SBT
}

struct Module {
    folder: String,
    /// The places of the modules that its build file names.
    dependencies: Vec<usize>,
}

struct Modules {
    place_of_folder: FxHashMap<String, usize>,
    /// For each module, the sorted places of itself and of all that it depends on, however
    /// indirectly.
    reached: Vec<Vec<usize>>,
}

pub fn project(manifests: &dyn Manifests) -> Box<dyn Project> {
    let mut modules = gradle_modules(manifests);
    for (folder, text) in manifests.named(SBT) {
        modules.extend(sbt_projects(folder, &text, modules.len()));
    }
    let reached = (0..modules.len()).map(|place| reached_from(place, &modules)).collect();
    let place_of_folder = modules.into_iter().map(|module| module.folder).zip(0..).collect();
    Box::new(Modules { place_of_folder, reached })
}

fn gradle_modules(manifests: &dyn Manifests) -> Vec<Module> {
    let scripts: Vec<&str> =
        manifests.paths().iter().copied().filter(|it| GRADLE.contains(&file_name(it))).collect();
    // The root of a build may be any folder, so a module goes by each ending of its path.
    let mut named = FxHashMap::<String, Vec<usize>>::default();
    for (place, script) in scripts.iter().enumerate() {
        let parts: Vec<&str> = parent(script).split('/').collect();
        for first in 0..parts.len() {
            named.entry(letters_of(&parts[first..].concat())).or_default().push(place);
        }
    }
    let module = |script: &&str| {
        let text = manifests.read(script).unwrap_or_default();
        let places = projects_in(&text).filter_map(|name| named.get(&letters_of(name)));
        Module { folder: parent(script).into(), dependencies: places.flatten().copied().collect() }
    };
    scripts.iter().map(module).collect()
}

/// The `:core:data` of `project(":core:data")`, and the `core.data` of `projects.core.data`.
fn projects_in(script: &str) -> impl Iterator<Item = &str> {
    let quoted = script.split("project(").skip(1).filter_map(|it| it.split(['"', '\'']).nth(1));
    let is_end = |it: char| !it.is_alphanumeric() && it != '.';
    let accessors = script.split("projects.").skip(1).filter_map(move |it| it.split(is_end).next());
    quoted.chain(accessors)
}

/// What `:core:data-test`, `core.dataTest` and `core/data-test` have in common.
fn letters_of(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// <https://www.scala-sbt.org/1.x/docs/Multi-Project.html>. `first` is the place that the first of
/// them will have.
fn sbt_projects(root: &str, build: &str, first: usize) -> Vec<Module> {
    let definitions = build.split("lazy val ").skip(1).filter_map(|it| it.split_once('='));
    let is_project = |(_, value): &(&str, &str)| {
        matches!(words(value).next(), Some("project" | "Project" | "crossProject"))
    };
    let projects: Vec<(&str, &str)> =
        definitions.filter(is_project).filter_map(|it| Some((words(it.0).next()?, it.1))).collect();
    let module = |&(name, value): &(&str, &str)| {
        let written = value.split_once("file(\"").and_then(|it| it.1.split('"').next());
        let lists = value.split("dependsOn").skip(1).filter_map(|it| it.split(')').next());
        let places = lists.flat_map(words).filter_map(|it| projects.iter().position(|p| p.0 == it));
        Module {
            folder: join(root, written.unwrap_or(name)).unwrap_or_else(|| root.into()),
            dependencies: places.map(|place| first + place).collect(),
        }
    };
    projects.iter().map(module).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

fn reached_from(start: usize, modules: &[Module]) -> Vec<usize> {
    let mut is_reached = vec![false; modules.len()];
    let mut pending = vec![start];
    while let Some(place) = pending.pop() {
        if !std::mem::replace(&mut is_reached[place], true) {
            pending.extend(&modules[place].dependencies);
        }
    }
    (0..modules.len()).filter(|&place| is_reached[place]).collect()
}

/// The `main` of `app/src/main/kotlin/Till.kt`.
fn source_set(path: &str) -> &str {
    parent(path).split('/').skip_while(|&folder| folder != "src").nth(1).unwrap_or_default()
}

fn is_in_test_set(path: &str) -> bool {
    let name = source_set(path);
    name.starts_with("test") || name.contains("Test")
}

impl Modules {
    fn place_of(&self, path: &str) -> Option<usize> {
        folders_above(path).find_map(|folder| self.place_of_folder.get(folder).copied())
    }
}

impl Project for Modules {
    fn resolve(&self, _: &FileFinder<'_>, _: &str, _: &ImportFacts) -> ImportTarget {
        ImportTarget::Outside
    }

    fn other_platform(&self, path: &str) -> Option<&'static str> {
        let name = source_set(path).strip_suffix("Main")?;
        OTHER_PLATFORMS.into_iter().find(|platform| name.starts_with(platform))
    }

    fn is_built_with(&self, user: &str, declarer: &str) -> bool {
        let is_reached = match (self.place_of(user), self.place_of(declarer)) {
            (Some(from), Some(to)) => self.reached[from].binary_search(&to).is_ok(),
            _ => true,
        };
        is_reached && (is_in_test_set(user) || !is_in_test_set(declarer))
    }
}
