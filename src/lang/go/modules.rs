//! Which folder an import path leads to: <https://go.dev/ref/mod>.

use crate::base::model::EntryRole;
use crate::base::paths::{file_name, join, shared_folders};
use crate::lang::facts::ImportFacts;
use crate::lang::layout::*;
use crate::lang::platforms;

pub const MANIFESTS: [&str; 2] = ["go.mod", "go.work"];

struct Modules {
    own: Vec<Module>,
    /// The modules that a `replace` directive finds in the repository.
    replaced: Vec<Module>,
}

struct Module {
    path: String,
    folder: String,
}

pub fn project(manifests: &dyn Manifests) -> Box<dyn Project> {
    let mut modules = Modules { own: Vec::new(), replaced: Vec::new() };
    for (folder, text) in MANIFESTS.iter().flat_map(|name| manifests.named(name)) {
        for line in text.lines().map(str::trim).filter(|line| !line.starts_with("//")) {
            if let Some(path) = line.strip_prefix("module ").and_then(first_word) {
                modules.own.push(Module { path: path.to_owned(), folder: folder.to_owned() });
            }
            modules.replaced.extend(replacement(folder, line));
        }
    }
    Box::new(modules)
}

fn replacement(folder: &str, line: &str) -> Option<Module> {
    let (old, new) = line.trim_start_matches("replace ").split_once("=>")?;
    let folder = join(folder, first_word(new).filter(|it| it.starts_with('.'))?)?;
    Some(Module { path: first_word(old)?.to_owned(), folder })
}

fn first_word(text: &str) -> Option<&str> {
    Some(text.split_whitespace().next()?.trim_matches('"'))
}

impl Project for Modules {
    /// The longest module path wins, and of modules with the same path the nearest.
    fn resolve(&self, _: &FileFinder<'_>, importer: &str, import: &ImportFacts) -> ImportTarget {
        let inside = |module: &Module| {
            let rest = import
                .specifier
                .strip_prefix(module.path.as_str())
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            let nearness = shared_folders(&join(&module.folder, "go.mod")?, importer);
            Some((module.path.len(), nearness, join(&module.folder, rest)?))
        };
        match self.own.iter().chain(&self.replaced).filter_map(inside).max() {
            Some((.., folder)) => ImportTarget::Folder(folder),
            // Without a go.mod, only the standard library is known not to be the repository's.
            None if self.own.is_empty() && import.specifier.contains('.') => {
                ImportTarget::Undeclared
            }
            None => ImportTarget::Outside,
        }
    }

    fn other_platform(&self, path: &str) -> Option<&'static str> {
        platforms::by_file_name(path)
    }

    fn packages(&self, finder: &FileFinder<'_>) -> Vec<PackageFacts> {
        let describe = |Module { path, folder }: &Module| {
            let namesake = join(folder, &format!("{}.go", file_name(path)))
                .and_then(|file| finder.file(&file));
            let entries =
                namesake.map(|file| (file, EntryRole::Library, path.clone())).into_iter().collect();
            PackageFacts {
                folder: folder.clone(),
                name: path.clone(),
                entries,
                ..PackageFacts::default()
            }
        };
        self.own.iter().map(describe).collect()
    }
}
