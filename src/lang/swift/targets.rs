//! The targets of Swift packages and Xcode projects. A file that is in none counts as part of
//! every Xcode target.

use super::xcode;
use crate::base::paths::{file_name, folders_above, is_within, join, parent};
use crate::lang::blanking::our_side;
use crate::lang::facts::ImportFacts;
use crate::lang::layout::*;

pub const MANIFEST: &str = "Package.swift";

struct Target {
    name: String,
    folder: String,
}

#[derive(Default)]
struct Packages {
    /// The folder and the name of each package.
    packages: Vec<(String, String)>,
    targets: Vec<Target>,
    xcode_targets: Vec<xcode::Target>,
}

pub fn project(manifests: &dyn Manifests) -> Box<dyn Project> {
    let mut project = Packages::default();
    for (folder, text) in manifests.named(MANIFEST) {
        let name = argument(&text, "name").unwrap_or_default();
        project.packages.push((folder.to_owned(), name.to_owned()));
        project.targets.extend(targets_in(folder, &text));
    }
    for path in manifests.paths().iter().filter(|path| file_name(path) == xcode::MANIFEST) {
        let Some(text) = manifests.read(path) else { continue };
        match xcode::targets(parent(parent(path)), &our_side(&text)) {
            Some(targets) => project.xcode_targets.extend(targets),
            None => manifests.reject(path),
        }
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
        self.is_built_with(user, declarer)
            || folders_above(user).any(|folder| folder.ends_with("Tests"))
    }

    fn is_built_with(&self, user: &str, declarer: &str) -> bool {
        let package = self.package_of(user);
        let targets = || self.xcode_targets.iter();
        let is_listed = |path: &str| targets().any(|target| target.compiles(path));
        package == self.package_of(declarer)
            && (!package.is_empty()
                || targets().any(|target| target.compiles(user) && target.compiles(declarer))
                || !is_listed(user)
                || !is_listed(declarer))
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
