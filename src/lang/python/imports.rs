//! Where a Python import leads: <https://docs.python.org/3/reference/import.html>.

use crate::base::model::EntryRole;
use crate::base::paths::{file_name, folders_above, join, parent};
use crate::base::text::is_listed;
use crate::lang::facts::ImportFacts;
use crate::lang::layout::*;

pub const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "requirements.txt"];
/// Modules of the standard library that projects like to name a file after.
const STANDARD: &str = "abc argparse array ast asyncio base64 calendar code codecs collections \
                        contextlib copy csv dataclasses datetime decimal email enum fnmatch \
                        functools gettext glob gzip hashlib html http importlib inspect io \
                        itertools json locale logging math mimetypes numbers operator os pathlib \
                        pickle platform queue random re secrets select shutil signal socket \
                        sqlite3 ssl statistics string struct subprocess sys tempfile threading \
                        time token traceback types typing unittest urllib uuid warnings xml";

struct Python {
    /// The folders that hold a manifest, each with its pyproject.toml if it has one.
    projects: Vec<(String, toml::Table)>,
    /// The folders that manifests name as holding their packages.
    source_roots: Vec<String>,
}

pub fn project(manifests: &dyn Manifests) -> Box<dyn Project> {
    let mut projects: Vec<(String, toml::Table)> = Vec::new();
    for name in MANIFESTS {
        for (folder, text) in manifests.named(name) {
            if projects.iter().any(|known| known.0 == folder) {
                continue;
            }
            let table = text.parse().ok();
            if table.is_none() && name.ends_with(".toml") {
                manifests.reject(&join(folder, name).unwrap_or_default());
            }
            projects.push((folder.to_owned(), table.unwrap_or_default()));
        }
    }
    let source_roots = projects
        .iter()
        .flat_map(|(folder, manifest)| source_roots(manifest).filter_map(|it| join(folder, it)))
        .collect();
    Box::new(Python { projects, source_roots })
}

/// Where setuptools, Poetry and pytest are told to look for packages.
fn source_roots(manifest: &toml::Table) -> impl Iterator<Item = &str> {
    let setting =
        |path: &str| path.split('/').try_fold(manifest.get("tool")?, |table, key| table.get(key));
    let list = |path| setting(path).and_then(toml::Value::as_array).into_iter().flatten();
    list("setuptools/packages/find/where")
        .chain(setting("setuptools/package-dir/"))
        .chain(list("poetry/packages").filter_map(|package| package.get("from")))
        .chain(list("pytest/ini_options/pythonpath"))
        .filter_map(toml::Value::as_str)
}

impl Project for Python {
    fn resolve(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        import: &ImportFacts,
    ) -> ImportTarget {
        let dotted = import.specifier.trim_start_matches('.');
        let level = import.specifier.len() - dotted.len();
        let relative = dotted.replace('.', "/");
        let top = dotted.split('.').next().unwrap_or_default();

        let base = match level {
            0 if !finder.may_have(top) || is_listed(STANDARD, top) => return ImportTarget::Outside,
            0 => self.root_of(finder, importer, top, &relative),
            _ => folders_above(importer).nth(level - 1).map(String::from),
        };
        let Some(path) = base.and_then(|base| join(&base, &relative)) else {
            // A program may put any folder on `sys.path`, so a module of that name could be meant.
            let has_namesake = || {
                [format!("{top}.py"), format!("{top}/__init__.py")]
                    .iter()
                    .any(|it| finder.nearest_ending_in(it, importer).is_some())
            };
            return match level {
                0 if has_namesake() => ImportTarget::Undeclared,
                0 => ImportTarget::Outside,
                _ => ImportTarget::Missing,
            };
        };
        let submodule = join(&path, &import.item)
            .filter(|_| !import.item.is_empty())
            .and_then(|item| file(finder, &item));
        submodule
            .map(ImportTarget::File)
            .or_else(|| module(finder, path))
            .unwrap_or(ImportTarget::Missing)
    }

    fn submodule(
        &self,
        finder: &FileFinder<'_>,
        package: &str,
        name: &str,
    ) -> Option<ImportTarget> {
        let folder = match file_name(package) {
            "__init__.py" | "__init__.pyi" => parent(package),
            other if other.contains('.') => return None,
            _ => package,
        };
        module(finder, join(folder, name)?)
    }

    fn packages(&self, finder: &FileFinder<'_>) -> Vec<PackageFacts> {
        let describe = |(folder, manifest): &(String, toml::Table)| {
            let project =
                manifest.get("project").or_else(|| manifest.get("tool")?.get("poetry"))?;
            let mut package = PackageFacts::from_toml(folder, project);
            let find = |dotted: &str| {
                ["src", ""].iter().find_map(|top| {
                    file(finder, &join(&join(folder, top)?, &dotted.replace('.', "/"))?)
                })
            };
            let library = package.name.replace('-', "_").to_lowercase();
            package.entries.extend(find(&library).map(|file| (file, EntryRole::Library, library)));
            for (command, target) in
                project.get("scripts").and_then(toml::Value::as_table).into_iter().flatten()
            {
                let found = target.as_str().and_then(|target| find(target.split(':').next()?));
                package
                    .entries
                    .extend(found.map(|file| (file, EntryRole::Program, command.clone())));
            }
            Some(package)
        };
        self.projects.iter().filter_map(describe).collect()
    }
}

impl Python {
    /// The folder on `sys.path` that holds a top-level module: one above the importer that is no
    /// package itself, its `src`, or that of another project in the repository.
    fn root_of(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        top: &str,
        whole: &str,
    ) -> Option<String> {
        let above = folders_above(importer).filter(|folder| {
            folder.is_empty() || finder.file(&format!("{folder}/__init__.py")).is_none()
        });
        let candidates = above.chain(self.projects.iter().map(|project| project.0.as_str()));
        let roots = candidates
            .flat_map(|folder| [(folder, ""), (folder, "src")])
            .chain(self.source_roots.iter().map(|root| (root.as_str(), "")));
        let first_with = |path: &str, is_there: &dyn Fn(&str) -> bool| {
            let mut roots = roots.clone().filter_map(|(folder, below)| join(folder, below));
            roots.find(|root| join(root, path).is_some_and(|path| is_there(&path)))
        };
        let is_module = |path: &str| file(finder, path).is_some();
        // A folder without `__init__.py` counts only where nothing else does. It is a namespace
        // package, whose parts may lie under several roots.
        first_with(top, &is_module)
            .or_else(|| first_with(whole, &|path| is_module(path) || finder.has_folder(path)))
            .or_else(|| first_with(top, &|path| finder.has_folder(path)))
    }
}

fn file(finder: &FileFinder<'_>, path: &str) -> Option<u32> {
    let mut candidate = String::with_capacity(path.len() + 16);
    ["/__init__.py", ".py", "/__init__.pyi", ".pyi"].iter().find_map(|ending| {
        candidate.clear();
        candidate.extend([path, ending]);
        finder.file(candidate.trim_start_matches('/'))
    })
}

fn module(finder: &FileFinder<'_>, path: String) -> Option<ImportTarget> {
    file(finder, &path)
        .map(ImportTarget::File)
        .or_else(|| finder.has_folder(&path).then_some(ImportTarget::Folder(path)))
}
