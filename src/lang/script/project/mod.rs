//! Where an import leads, by TypeScript's rules:
//! <https://www.typescriptlang.org/docs/handbook/modules/reference.html>.
//!
//! It works on the list of indexed files, not on the disk. So it needs no node_modules and no build
//! output, cannot lead into an ignored or denied file, and knows which new files could change an
//! answer.

pub mod bundlers;
mod packages;
mod tsconfig;
pub mod unasked;

use rustc_hash::FxHashMap;

use crate::base::model::EntryRole;
use crate::base::paths::{file_name, folders_above, join, parent, shared_folders};
use crate::base::text::is_listed;
use crate::lang::facts::ImportFacts;
use crate::lang::layout::*;
use crate::workspace::Globs;
use bundlers::Alias;
use packages::Package;
use tsconfig::{Tsconfig, Tsconfigs, lenient_json};
use unasked::Unasked;

const EXTENSIONS: [&str; 9] =
    [".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs"];
/// A compiled file's extension, and those of its possible sources.
const COMPILED: [(&str, &[&str]); 4] = [
    (".js", &[".ts", ".tsx", ".js", ".jsx", ".d.ts"]),
    (".jsx", &[".tsx", ".ts", ".jsx"]),
    (".mjs", &[".mts", ".mjs", ".d.mts"]),
    (".cjs", &[".cts", ".cjs", ".d.cts"]),
];
/// React Native takes `./pay` for `./pay.ios.ts` or its twin.
const PLATFORMS: [&str; 4] = [".ios", ".android", ".native", ".web"];
const LOCAL_PROTOCOLS: [&str; 4] = ["workspace:", "file:", "link:", "portal:"];
const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants \
                            crypto dgram diagnostics_channel dns domain events fs http http2 \
                            https inspector module net os path perf_hooks process punycode \
                            querystring readline repl stream string_decoder timers tls tty url \
                            util v8 vm wasi worker_threads zlib bun";
const OUTPUT_FOLDERS: [&str; 6] = ["dist", "build", "lib", "out", "esm", "cjs"];

#[derive(Default)]
struct Scripts {
    /// Sorted by folder.
    packages: Vec<Package>,
    by_folder: FxHashMap<String, usize>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// For each folder with a config: that config, then those that it refers to.
    configs: FxHashMap<String, Vec<Tsconfig>>,
    /// Those of the bundlers' configs in each folder.
    aliases: FxHashMap<String, Vec<Alias>>,
    unasked: Unasked,
}

pub fn project(manifests: &dyn Manifests) -> Box<dyn Project> {
    let mut scripts = Scripts { unasked: Unasked::read(manifests), ..Scripts::default() };
    for (folder, json) in manifests.parsed("package.json", lenient_json) {
        let package = Package { folder: folder.to_owned(), json };
        scripts.by_folder.insert(package.folder.clone(), scripts.packages.len());
        scripts
            .by_name
            .entry(package.text("name").to_owned())
            .or_default()
            .push(scripts.packages.len());
        scripts.packages.push(package);
    }
    // Sorted paths put tsconfig.json after the two that stand in for it, so it wins.
    let is_config = |path: &&&str| {
        ["jsconfig.json", "tsconfig.base.json", "tsconfig.json"].contains(&file_name(path))
    };
    let mut configs = Tsconfigs::new(manifests);
    for path in manifests.paths().iter().filter(is_config) {
        let folder_of = |specifier: &str| {
            let (package, subpath) = scripts.workspace_package(specifier, path)?;
            join(&package.folder, &subpath)
        };
        let own = configs.read(path, &folder_of);
        let siblings = own.references.iter().filter(|other| !other.ends_with("/tsconfig.json"));
        let referred: Vec<Tsconfig> =
            siblings.map(|other| configs.read(other, &folder_of)).collect();
        scripts
            .configs
            .insert(parent(path).to_owned(), std::iter::once(own).chain(referred).collect());
    }
    for path in manifests.paths().iter().filter(|path| bundlers::is_config(file_name(path))) {
        let aliases = bundlers::aliases(parent(path), &manifests.read(path).unwrap_or_default());
        scripts.aliases.entry(parent(path).to_owned()).or_default().extend(aliases);
    }
    Box::new(scripts)
}

impl Project for Scripts {
    fn resolve(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        import: &ImportFacts,
    ) -> ImportTarget {
        // Bundlers take a query, as in `./worker?url`.
        let specifier = import.specifier.split('?').next().unwrap_or_default();
        if specifier.contains('*') {
            return self
                .glob(finder, importer, specifier)
                .map_or(ImportTarget::Missing, ImportTarget::Files);
        }
        let is_relative = matches!(specifier.split('/').next(), Some("." | ".."));
        let found = if is_relative {
            self.relative(finder, importer, specifier)
        } else {
            self.bare(finder, importer, specifier)
        };
        let is_ours = is_relative
            || ["@/", "~/", "#", "$lib"].iter().any(|alias| specifier.starts_with(alias));
        match found {
            Some(file) => ImportTarget::File(file),
            None if is_ours => ImportTarget::Missing,
            None if self.is_library(importer, specifier) => ImportTarget::Outside,
            None => ImportTarget::Undeclared,
        }
    }

    fn unasked_imports<'n>(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        name: &'n str,
    ) -> Vec<(u32, &'n str)> {
        self.unasked.providers(finder, importer, name)
    }

    fn route_by_layout<'e>(&self, file: &str, export: &'e str) -> Option<(&'e str, String)> {
        super::routes::next_route(file, export)
    }

    fn packages(&self, finder: &FileFinder<'_>) -> Vec<PackageFacts> {
        let named = self
            .packages
            .iter()
            .filter(|package| package.folder.is_empty() || !package.text("name").is_empty());
        let describe = |package: &Package| PackageFacts {
            folder: package.folder.clone(),
            name: package.text("name").to_owned(),
            version: package.text("version").to_owned(),
            description: package.text("description").to_owned(),
            entries: self.entries(finder, package),
        };
        named.map(describe).collect()
    }
}

impl Scripts {
    /// Whether a specifier names a module of the runtime, or a dependency from a registry.
    fn is_library(&self, importer: &str, specifier: &str) -> bool {
        let (name, _) = split_package_name(specifier);
        let types = format!("@types/{name}");
        let wanted = self
            .packages_above(importer)
            .find_map(|it| it.dependency(name).or(it.dependency(&types)));
        let is_here = |range: &str| LOCAL_PROTOCOLS.iter().any(|it| range.starts_with(it));
        specifier.contains(':')
            || is_listed(NODE_MODULES, name)
            || wanted.is_some_and(|range| !is_here(range))
    }

    fn glob(&self, finder: &FileFinder<'_>, importer: &str, pattern: &str) -> Option<Vec<u32>> {
        let top = self.packages_above(importer).next().map_or("", |package| &package.folder);
        let pattern = join(if pattern.starts_with('/') { top } else { parent(importer) }, pattern)?;
        let folder = parent(&pattern[..pattern.find(['*', '{', '[']).unwrap_or(0)]);
        let glob = Globs::checked(&format!("/{pattern}")).ok()?;
        let matching = finder.files_below(folder).filter(|(_, path)| glob.matches_file(path));
        Some(matching.map(|(file, _)| file).collect())
    }

    fn packages_above<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Package> {
        folders_above(file).filter_map(|folder| self.package_at(folder))
    }

    /// The package behind a dependency such as `"ui": "workspace:@acme/ui@*"` or `"file:../ui"`.
    fn local_dependency(&self, importer: &str, specifier: &str) -> Option<(&Package, String)> {
        let (name, subpath) = split_package_name(specifier);
        let (own, range) =
            self.packages_above(importer).find_map(|it| Some((it, it.dependency(name)?)))?;
        let target = LOCAL_PROTOCOLS.iter().find_map(|it| range.strip_prefix(it))?;
        let package = match target.rsplit_once('@').filter(|_| !target.starts_with('.')) {
            Some((real_name, _)) => self.workspace_package(real_name, importer)?.0,
            None => {
                self.package_at(&join(&own.folder, target).filter(|_| target.contains('/'))?)?
            }
        };
        Some((package, format!(".{subpath}")))
    }
    fn relative(&self, finder: &FileFinder<'_>, importer: &str, specifier: &str) -> Option<u32> {
        let path = join(parent(importer), specifier)?;
        if matches!(file_name(specifier), "" | "." | "..") {
            return self.folder(finder, &path);
        }
        self.file_or_folder(finder, &path).or_else(|| {
            let roots = &self.configs_for(importer).next()?.root_dirs;
            let inner = roots
                .iter()
                .find_map(|root| path.strip_prefix(root.as_str())?.strip_prefix('/'))?;
            roots.iter().find_map(|root| self.file_or_folder(finder, &join(root, inner)?))
        })
    }

    fn bare(&self, finder: &FileFinder<'_>, importer: &str, specifier: &str) -> Option<u32> {
        let own_package = || folders_above(importer).find_map(|folder| self.package_at(folder));
        let by_config = self.configs_for(importer).find_map(|config| {
            let from_base = config.base_url.as_ref().and_then(|base| join(base, specifier));
            config
                .substitutions(specifier)
                .iter()
                .chain(&from_base)
                .find_map(|path| self.file_or_folder(finder, path))
        });
        let by_bundler = || {
            let mut aliases =
                folders_above(importer).filter_map(|it| self.aliases.get(it)).flatten();
            aliases.find_map(|alias| self.file_or_folder(finder, &alias.apply(specifier)?))
        };
        by_config.or_else(by_bundler).or_else(|| {
            if specifier.starts_with('#') {
                let package = own_package()?;
                return self.first_source(finder, package, &package.imported(specifier));
            }
            // Frameworks that generate their tsconfig keep it in an ignored folder.
            for (alias, folders) in [
                ("$lib", &["src/lib"][..]),
                ("@/", &["src", "", "app"]),
                ("~/", &["src", "", "app"]),
            ] {
                if let Some(rest) = specifier.strip_prefix(alias) {
                    let top = own_package().map_or("", |package| &package.folder);
                    return folders.iter().find_map(|folder| {
                        self.file_or_folder(finder, &join(&join(top, folder)?, rest)?)
                    });
                }
            }
            if let Some((package, subpath)) = self.local_dependency(importer, specifier) {
                return self.first_source(finder, package, &package.exported(&subpath));
            }
            let (package, subpath) = self.workspace_package(specifier, importer)?;
            // A package that the workspace does not list, such as an example, captures no library's
            // name.
            let is_listed = self.packages_above(importer).find_map(|root| {
                Some(root.has_workspace(&package.folder)? || root.folder == package.folder)
            });
            if is_listed == Some(false) && self.is_library(importer, specifier) {
                return None;
            }
            if own_package().is_some_and(|own| own.is_aliased_to_registry(package.text("name"))) {
                return None;
            }
            self.first_source(finder, package, &package.exported(&subpath))
        })
    }

    /// The configs of the nearest folder that has one covering the file, or else of the nearest
    /// that has any.
    fn configs_for<'a>(&'a self, file: &'a str) -> impl Iterator<Item = &'a Tsconfig> {
        let all = || folders_above(file).filter_map(|folder| self.configs.get(folder)).flatten();
        all().find(|config| config.covers(file)).into_iter().chain(all().next())
    }

    fn package_at(&self, folder: &str) -> Option<&Package> {
        self.by_folder.get(folder).map(|&index| &self.packages[index])
    }

    /// The package of this repository that a specifier names, and the subpath in it.
    fn workspace_package(&self, specifier: &str, importer: &str) -> Option<(&Package, String)> {
        let (name, subpath) = split_package_name(specifier);
        let namesakes = self
            .by_name
            .get(name)
            .filter(|_| !name.is_empty())?
            .iter()
            .map(|&index| &self.packages[index]);
        let is_fixture = |package: &&Package| {
            package.folder.contains("fixtures") && !importer.contains("fixtures")
        };
        let nearness =
            |package: &&Package| shared_folders(&format!("{}/", package.folder), importer);
        let package =
            namesakes.filter(|package| !is_fixture(package)).rev().max_by_key(nearness)?;
        Some((package, format!(".{subpath}")))
    }

    fn file_or_folder(&self, finder: &FileFinder<'_>, path: &str) -> Option<u32> {
        let for_platform = || PLATFORMS.iter().find_map(|it| file(finder, &format!("{path}{it}")));
        file(finder, path).or_else(|| self.folder(finder, path)).or_else(for_platform)
    }

    fn folder(&self, finder: &FileFinder<'_>, path: &str) -> Option<u32> {
        let by_manifest = self
            .package_at(path)
            .and_then(|package| self.first_source(finder, package, &package.exported(".")));
        by_manifest.or_else(|| file(finder, &join(path, "index")?))
    }

    /// The first of a package's files that is in the index, or whose source is.
    fn first_source(
        &self,
        finder: &FileFinder<'_>,
        package: &Package,
        files: &[String],
    ) -> Option<u32> {
        let in_package = |relative: &str| {
            let path = join(&package.folder, relative)?;
            file(finder, &path).or_else(|| file(finder, &join(&path, "index")?))
        };
        let config = self
            .configs
            .get(&package.folder)
            .and_then(|configs| configs.iter().find(|it| it.out_dir.is_some()));
        files.iter().find_map(|relative| {
            let relative = relative.trim_start_matches("./");
            let stem = without_output_extension(relative);
            let by_config = || {
                let config = config?;
                let path = join(&package.folder, stem)?;
                let inner = path.strip_prefix(config.out_dir.as_deref()?)?.strip_prefix('/')?;
                file(finder, &join(config.root_dir.as_deref()?, inner)?)
            };
            // `dist/esm/a.js` is built from `src/a.ts`, or from `a.ts` beside it.
            let by_custom = || {
                let is_output = OUTPUT_FOLDERS
                    .iter()
                    .any(|name| stem.trim_start_matches(['_', '.']).starts_with(name));
                let inner = stem
                    .match_indices('/')
                    .take(2)
                    .map(|(at, _)| &stem[at + 1..])
                    .filter(|_| is_output);
                inner
                    .flat_map(|inner| [format!("src/{inner}"), inner.to_owned()])
                    .find_map(|source| in_package(&source))
            };
            by_config()
                .or_else(by_custom)
                .or_else(|| in_package(relative).filter(|_| stem == relative))
                .or_else(|| in_package(stem))
        })
    }

    fn entries(&self, finder: &FileFinder<'_>, package: &Package) -> Vec<(u32, EntryRole, String)> {
        let name = package.text("name");
        let mut entries = Vec::new();
        for subpath in package.subpaths() {
            let names = match subpath.contains('*') {
                true => self.names_behind_wildcard(finder, package, subpath),
                false => vec![subpath.to_owned()],
            };
            for subpath in names {
                let found = self.first_source(finder, package, &package.exported(&subpath));
                entries
                    .extend(found.map(|file| {
                        (file, EntryRole::Library, format!("{name}{}", &subpath[1..]))
                    }));
            }
        }
        let programs = package.programs().into_iter().map(|named| (EntryRole::Program, named));
        for (role, (label, path)) in
            programs.chain(package.scripts().map(|named| (EntryRole::Script, named)))
        {
            entries.extend(
                self.first_source(finder, package, &[path.to_owned()])
                    .map(|file| (file, role, label.to_owned())),
            );
        }
        if entries.is_empty() {
            let conventional =
                ["src/main", "src/server", "src/app", "main", "server", "app"].map(String::from);
            let found =
                conventional.iter().find_map(|stem| file(finder, &join(&package.folder, stem)?));
            entries.extend(found.map(|file| (file, EntryRole::Program, name.to_owned())));
        }
        entries
    }

    /// The subpaths that a pattern such as `./operators/*` offers: one for each file in the folder
    /// behind it.
    fn names_behind_wildcard(
        &self,
        finder: &FileFinder<'_>,
        package: &Package,
        pattern: &str,
    ) -> Vec<String> {
        let mut folders: Vec<String> =
            package.exported(pattern).iter().map(|target| parent(target).to_owned()).collect();
        folders.push(format!("src/{}", parent(pattern)));
        let stems = |folder: &String| -> Vec<String> {
            let files = join(&package.folder, folder)
                .map(|folder| finder.files_in(&folder).collect::<Vec<_>>());
            let stem = |(_, path)| {
                file_name(path).split('.').next().map(|stem| pattern.replace('*', stem))
            };
            files.into_iter().flatten().filter_map(stem).collect()
        };
        folders.iter().map(stems).find(|stems| !stems.is_empty()).unwrap_or_default()
    }
}

fn file(finder: &FileFinder<'_>, path: &str) -> Option<u32> {
    let first_of = |stem: &str, extensions: &[&str]| {
        let mut candidate = String::with_capacity(stem.len() + 6);
        extensions.iter().find_map(|extension| {
            candidate.clear();
            candidate.extend([stem, extension]);
            finder.file(&candidate)
        })
    };
    match COMPILED
        .iter()
        .find_map(|(extension, sources)| Some((path.strip_suffix(extension)?, sources)))
    {
        Some((stem, sources)) => first_of(stem, sources),
        None => finder.file(path).or_else(|| first_of(path, &EXTENSIONS)),
    }
}

/// `@acme/ui/button` is `@acme/ui` and `/button`.
fn split_package_name(specifier: &str) -> (&str, &str) {
    let slashes_in_name = usize::from(specifier.starts_with('@'));
    specifier.split_at(
        specifier.match_indices('/').nth(slashes_in_name).map_or(specifier.len(), |(at, _)| at),
    )
}

fn without_output_extension(path: &str) -> &str {
    let extensions = [".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs", ".jsx"];
    extensions.iter().find_map(|extension| path.strip_suffix(extension)).unwrap_or(path)
}
