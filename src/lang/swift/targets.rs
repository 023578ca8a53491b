//! The targets of Swift packages. All the files outside a package count as one target, as those of
//! an Xcode project mostly are.

use crate::base::paths::{folders_above, is_within, join};
use crate::lang::facts::ImportFacts;
use crate::lang::layout::*;

pub const MANIFEST: &str = "Package.swift";

struct Target {
    name: String,
    folder: String,
}

struct Packages {
    /// The folder and the name of each package.
    packages: Vec<(String, String)>,
    targets: Vec<Target>,
}

pub fn project(manifests: &dyn Manifests) -> Box<dyn Project> {
    let mut project = Packages { packages: Vec::new(), targets: Vec::new() };
    for (folder, text) in manifests.named(MANIFEST) {
        let name = argument(&text, "name").unwrap_or_default();
        project.packages.push((folder.to_owned(), name.to_owned()));
        project.targets.extend(targets_in(folder, &text));
    }
    Box::new(project)
}

/// A manifest is a program. Only the targets whose name is a literal are found without running it.
fn targets_in<'a>(package: &'a str, manifest: &'a str) -> impl Iterator<Item = Target> + 'a {
    let calls = [".target(", ".executableTarget(", ".macro("].into_iter();
    calls.flat_map(move |call| manifest.split(call).skip(1)).filter_map(move |rest| {
        let arguments = own_arguments(rest);
        let name = argument(&arguments, "name")?;
        let usual = format!("Sources/{name}");
        let path = argument(&arguments, "path").unwrap_or(&usual);
        Some(Target { name: name.to_owned(), folder: join(package, path.trim_end_matches('/'))? })
    })
}

/// The text up to the bracket that closes a call, without what is nested in further brackets.
fn own_arguments(rest: &str) -> String {
    let mut depth = 0_usize;
    let mut own = String::new();
    for character in rest.chars() {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' if depth == 0 => break,
            ')' | ']' => depth -= 1,
            _ if depth == 0 => own.push(character),
            _ => {}
        }
    }
    own
}

fn argument<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("{label}:"))?;
    rest.trim_start().strip_prefix('"')?.split('"').next()
}

impl Project for Packages {
    fn resolve(&self, finder: &FileFinder<'_>, _: &str, import: &ImportFacts) -> ImportTarget {
        let mut named = self.targets.iter().filter(|target| target.name == import.specifier);
        let target = named.find(|target| finder.has_folder(&target.folder));
        target.map_or(ImportTarget::Outside, |target| ImportTarget::Folder(target.folder.clone()))
    }

    fn package_of(&self, path: &str) -> &str {
        let holders = self.targets.iter().filter(|target| is_within(path, &target.folder));
        holders.map(|target| &*target.folder).max_by_key(|folder| folder.len()).unwrap_or_default()
    }

    /// Tests reach what is internal through `@testable import`.
    fn sees_internals(&self, user: &str, declarer: &str) -> bool {
        self.package_of(user) == self.package_of(declarer)
            || folders_above(user).any(|folder| folder.ends_with("Tests"))
    }

    fn packages(&self, _: &FileFinder<'_>) -> Vec<PackageFacts> {
        let facts = |(folder, name): &(String, String)| PackageFacts {
            folder: folder.clone(),
            name: name.clone(),
            ..PackageFacts::default()
        };
        self.packages.iter().map(facts).collect()
    }
}
