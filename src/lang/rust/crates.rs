//! Which file a Rust module is, and which crates the repository holds.

use crate::base::model::EntryRole;
use crate::base::paths::folders_above;
use crate::base::paths::{file_name, join, parent};
use crate::lang::facts::ImportFacts;
use crate::lang::layout::*;

/// The specifier, and the folder, whose members are the repository's library crates.
pub const ALL_CRATES: &str = "<crates>";
/// Each file directly in one of these is the root of a crate of its own.
const TARGET_FOLDERS: [&str; 4] = ["bin", "tests", "examples", "benches"];

struct Crates(Vec<Crate>);

struct Crate {
    folder: String,
    package: toml::Value,
    /// As code names it.
    name: String,
    /// What manifests rename it to.
    aliases: Vec<String>,
    library: String,
    /// The name and the root of each target that the manifest gives a path.
    targets: Vec<(String, String)>,
}

pub fn project(manifests: &dyn Manifests) -> Box<dyn Project> {
    let parsed: Vec<(&str, toml::Table)> =
        manifests.parsed("Cargo.toml", |text| text.parse().ok()).collect();
    let renamings: Vec<(&str, &str)> =
        parsed.iter().flat_map(|(_, manifest)| renamings(manifest)).collect();
    let read = |(folder, manifest): &(&str, toml::Table)| {
        let package = manifest.get("package")?.clone();
        let setting =
            |table: Option<&toml::Value>, key: &str| Some(table?.get(key)?.as_str()?.to_owned());
        let name = setting(manifest.get("lib"), "name")
            .or(setting(Some(&package), "name"))?
            .replace('-', "_");
        let library =
            join(folder, &setting(manifest.get("lib"), "path").unwrap_or("src/lib.rs".into()))?;
        let programs = manifest.get("bin").and_then(toml::Value::as_array).into_iter().flatten();
        let targets = programs
            .filter_map(|it| {
                Some((setting(Some(it), "name")?, join(folder, &setting(Some(it), "path")?)?))
            })
            .collect();
        let published_as = setting(Some(&package), "name");
        let own = renamings.iter().filter(|(_, of)| Some(*of) == published_as.as_deref());
        let aliases = own.map(|(alias, _)| alias.replace('-', "_")).collect();
        Some(Crate { folder: (*folder).to_owned(), package, name, aliases, library, targets })
    };
    Box::new(Crates(parsed.iter().filter_map(read).collect()))
}

/// The new name and the package of each `a = { package = "b" }`.
fn renamings(manifest: &toml::Table) -> impl Iterator<Item = (&str, &str)> {
    let shared = manifest.get("workspace").and_then(|workspace| workspace.get("dependencies"));
    let lists = [manifest.get("dependencies"), manifest.get("dev-dependencies"), shared];
    let dependencies = lists.into_iter().flatten().filter_map(toml::Value::as_table).flatten();
    dependencies.filter_map(|(name, dependency)| {
        // Without a path it is a release from a registry, even of this very crate.
        dependency.get("path")?;
        Some((name.as_str(), dependency.get("package")?.as_str()?))
    })
}

impl Project for Crates {
    fn resolve(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        import: &ImportFacts,
    ) -> ImportTarget {
        let mut above = std::iter::successors(finder.file(importer), |&file| {
            self.parent_module(finder, finder.path(file))
        });
        let found = match import.specifier.split_once(' ') {
            Some(("path", path)) => {
                join(parent(importer), path).and_then(|path| finder.file(&path))
            }
            Some((_, name)) => {
                let owns_its_folder = self.is_root(importer) || file_name(importer) == "mod.rs";
                let folder = if owns_its_folder {
                    parent(importer)
                } else {
                    importer.trim_end_matches(".rs")
                };
                join(folder, name).and_then(|path| module_file(finder, &path))
            }
            None if import.specifier == ALL_CRATES => {
                return ImportTarget::Folder(ALL_CRATES.into());
            }
            None if import.specifier == "crate" => above.last(),
            None => above.nth(import.specifier.matches("super").count()),
        };
        found.map_or(ImportTarget::Missing, ImportTarget::File)
    }

    fn submodule(&self, finder: &FileFinder<'_>, folder: &str, name: &str) -> Option<ImportTarget> {
        let is_named =
            |it: &&Crate| it.name == name || it.aliases.iter().any(|alias| alias == name);
        let found = self.0.iter().filter(|_| folder == ALL_CRATES).find(is_named)?;
        finder.file(&found.library).map(ImportTarget::File)
    }

    fn package_of(&self, path: &str) -> &str {
        let own =
            folders_above(path).find_map(|folder| self.0.iter().find(|it| it.folder == folder));
        own.map_or("", |it| &it.folder)
    }

    fn packages(&self, finder: &FileFinder<'_>) -> Vec<PackageFacts> {
        let describe = |it: &Crate| {
            let mut package = PackageFacts::from_toml(&it.folder, &it.package);
            package.entries.extend(
                finder.file(&it.library).map(|file| (file, EntryRole::Library, it.name.clone())),
            );
            let usual = join(&it.folder, "src/main.rs")
                .filter(|path| it.targets.iter().all(|target| target.1 != *path));
            for (name, path) in
                usual.map(|path| (package.name.clone(), path)).iter().chain(&it.targets)
            {
                package
                    .entries
                    .extend(finder.file(path).map(|file| (file, EntryRole::Program, name.clone())));
            }
            package
        };
        self.0.iter().map(describe).collect()
    }
}

impl Crates {
    fn is_root(&self, path: &str) -> bool {
        let folder = parent(path);
        let is_target_folder = TARGET_FOLDERS.contains(&file_name(folder))
            && (file_name(folder) == "bin" || self.0.iter().any(|it| it.folder == parent(folder)));
        matches!(file_name(path), "lib.rs" | "main.rs")
            || is_target_folder
            || self
                .0
                .iter()
                .any(|it| it.library == path || it.targets.iter().any(|target| target.1 == path))
    }

    /// The file that declares this one with `mod`, going by where it lies.
    fn parent_module(&self, finder: &FileFinder<'_>, path: &str) -> Option<u32> {
        if self.is_root(path) || path == "mod.rs" {
            return None;
        }
        let folder = if file_name(path) == "mod.rs" { parent(parent(path)) } else { parent(path) };
        let custom = self
            .0
            .iter()
            .map(|it| &it.library)
            .filter(|library| parent(library) == folder)
            .cloned();
        let roots =
            custom.chain(["lib.rs", "main.rs"].iter().filter_map(|name| join(folder, name)));
        module_file(finder, folder)
            .or_else(|| roots.into_iter().find_map(|root| finder.file(&root)))
    }
}

fn module_file(finder: &FileFinder<'_>, path: &str) -> Option<u32> {
    finder.file(&format!("{path}.rs")).or_else(|| finder.file(&join(path, "mod.rs")?))
}
