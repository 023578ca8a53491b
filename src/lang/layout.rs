//! What import rules may know of a repository: its file paths and the text of its manifests.

use std::cell::RefCell;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blanking::our_side;
use super::facts::ImportFacts;
use super::facts::scopes::Word;
use crate::base::model::EntryRole;
use crate::base::paths::{file_name, folders_above, parent, shared_folders};

/// The source files, numbered in the order of their paths.
pub struct Layout<'a> {
    paths: &'a [&'a str],
    numbers: FxHashMap<&'a str, u32>,
    by_name: FxHashMap<&'a str, Vec<u32>>,
    /// The probe key of every file and folder.
    stems: OnceLock<FxHashSet<u32>>,
}

impl<'a> Layout<'a> {
    pub fn new(paths: &'a [&'a str]) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (path, number) in paths.iter().zip(0..) {
            by_name.entry(file_name(path)).or_default().push(number);
        }
        Self {
            paths,
            numbers: paths.iter().copied().zip(0..).collect(),
            by_name,
            stems: OnceLock::new(),
        }
    }

    pub fn path(&self, file: u32) -> &'a str {
        self.paths[file as usize]
    }

    pub fn finder(&self) -> FileFinder<'_> {
        FileFinder { layout: self, probed: RefCell::default() }
    }
}

/// Looks for files, and remembers what it looked for, since a new file of that name could change
/// the answer.
pub struct FileFinder<'a> {
    layout: &'a Layout<'a>,
    probed: RefCell<Vec<u32>>,
}

impl<'a> FileFinder<'a> {
    pub fn file(&self, path: &str) -> Option<u32> {
        self.probe(path);
        self.layout.numbers.get(path).copied()
    }

    /// A no proves that no file or folder has this name, with whatever extension.
    pub fn may_have(&self, stem: &str) -> bool {
        self.probe(stem);
        let Layout { paths, stems, .. } = self.layout;
        let all = || {
            let mut folders: Vec<&str> = paths.iter().map(|path| parent(path)).collect();
            folders.dedup();
            let names = folders.into_iter().flat_map(|folder| folder.split('/'));
            names.chain(paths.iter().copied()).map(probe_key).collect()
        };
        stems.get_or_init(all).contains(&probe_key(stem))
    }

    /// The files directly in a folder.
    pub fn files_in(&self, folder: &str) -> impl Iterator<Item = (u32, &'a str)> {
        let depth = if folder.is_empty() { 0 } else { folder.len() + 1 };
        self.files_below(folder).filter(move |(_, path)| !path[depth..].contains('/'))
    }

    /// The files at any depth below a folder.
    pub fn files_below(&self, folder: &str) -> impl Iterator<Item = (u32, &'a str)> {
        self.note(listing_key(folder));
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let first = self.layout.paths.partition_point(|path| **path < *prefix);
        let below = (first as u32..).zip(self.layout.paths[first..].iter().copied());
        below.take_while(move |(_, path)| path.starts_with(&prefix))
    }

    /// Whether any file lies at any depth below a folder.
    pub fn has_folder(&self, folder: &str) -> bool {
        self.probe(folder);
        let prefix = format!("{folder}/");
        let first = self.layout.paths.partition_point(|path| **path < *prefix);
        self.layout.paths.get(first).is_some_and(|path| path.starts_with(&prefix))
    }

    /// The file nearest to `from` whose path ends in these whole parts.
    pub fn nearest_ending_in(&self, suffix: &str, from: &str) -> Option<u32> {
        self.probe(suffix);
        let ends_in_it = |path: &str| {
            path.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let candidates =
            self.layout.by_name.get(file_name(suffix))?.iter().map(|&file| (file, self.path(file)));
        let candidates = candidates.filter(|(_, path)| ends_in_it(path));
        candidates
            .min_by_key(|(_, path)| (std::cmp::Reverse(shared_folders(path, from)), path.len()))
            .map(|found| found.0)
    }

    pub fn path(&self, file: u32) -> &'a str {
        self.layout.path(file)
    }

    pub fn into_probes(self) -> Vec<u32> {
        let mut probes = self.probed.into_inner();
        probes.sort_unstable();
        probes.dedup();
        probes
    }

    fn probe(&self, path: &str) {
        self.note(probe_key(path));
    }

    fn note(&self, key: u32) {
        let mut probed = self.probed.borrow_mut();
        if probed.last() != Some(&key) {
            probed.push(key);
        }
    }
}

/// The probes whose answer may change when a file at this path comes or goes. Whoever only asked
/// whether a folder exists has the same answer for one that `lasts`.
pub fn probes_affected_by(path: &str, lasts: impl Fn(&str) -> bool) -> impl Iterator<Item = u32> {
    let with_it = folders_above(path).take_while(move |folder| !lasts(folder));
    with_it.chain([path]).map(probe_key).chain(folders_above(path).map(listing_key))
}

fn listing_key(folder: &str) -> u32 {
    !Word::new(folder).hash as u32
}

fn probe_key(path: &str) -> u32 {
    let name = file_name(path);
    Word::new(&name[..name.bytes().position(|it| it == b'.').unwrap_or(name.len())]).hash as u32
}

/// The files that describe a project. Whatever is read through this is watched for changes.
pub trait Manifests {
    /// Sorted.
    fn paths(&self) -> &[&str];
    fn read(&self, path: &str) -> Option<String>;
    /// Notes a syntax error, so that answers can own up to the imports that may be missing.
    fn reject(&self, path: &str);
}

impl dyn Manifests + '_ {
    /// The folder and the text of every manifest with this file name.
    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a str, String)> {
        let paths = self.paths().iter().filter(move |path| file_name(path) == name);
        paths.filter_map(|path| Some((parent(path), self.read(path)?)))
    }

    /// The same, parsed. One with a syntax error is empty, and still marks its folder.
    pub fn parsed<'a, T: Default + 'a>(
        &'a self,
        name: &'a str,
        parse: fn(&str) -> Option<T>,
    ) -> impl Iterator<Item = (&'a str, T)> {
        let paths = self.paths().iter().filter(move |path| file_name(path) == name);
        paths.map(move |path| (parent(path), self.parse(path, parse).unwrap_or_default()))
    }

    pub fn parse<T>(&self, path: &str, parse: fn(&str) -> Option<T>) -> Option<T> {
        let parsed = parse(&our_side(&self.read(path)?));
        if parsed.is_none() {
            self.reject(path);
        }
        parsed
    }
}

/// A family's import rules, set up for one repository.
pub trait Project: Sync {
    fn resolve(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        import: &ImportFacts,
    ) -> ImportTarget;

    /// The module that is a member of another merely by lying in its folder. `parent` is a file or
    /// a folder.
    fn submodule(
        &self,
        _finder: &FileFinder<'_>,
        _parent: &str,
        _name: &str,
    ) -> Option<ImportTarget> {
        None
    }

    /// The files from which a build tool may import a name that a file uses and never declares,
    /// each with the name of the export.
    fn unasked_imports<'n>(
        &self,
        _finder: &FileFinder<'_>,
        _importer: &str,
        _name: &'n str,
    ) -> Vec<(u32, &'n str)> {
        Vec::new()
    }

    /// The method and path that a framework serves from an export, merely for where its file lies.
    fn route_by_layout<'e>(&self, _file: &str, _export: &'e str) -> Option<(&'e str, String)> {
        None
    }

    /// The platform that a file's path reserves it for, unless that is the assumed one.
    fn other_platform(&self, _path: &str) -> Option<&'static str> {
        None
    }

    /// The folder of the package that a file is compiled with.
    fn package_of(&self, _path: &str) -> &str {
        ""
    }

    /// Whether one file may use the names that another keeps to its package.
    fn sees_internals(&self, user: &str, declarer: &str) -> bool {
        self.package_of(user) == self.package_of(declarer)
    }

    /// Whether the build shows one file the declarations of another. It only decides between
    /// namesakes.
    fn is_built_with(&self, _user: &str, _declarer: &str) -> bool {
        true
    }

    /// The namespaces that a manifest imports into a file.
    fn implicit_namespaces(&self, _path: &str) -> &[String] {
        &[]
    }

    fn packages(&self, _finder: &FileFinder<'_>) -> Vec<PackageFacts> {
        Vec::new()
    }
}

/// The rules of a language whose imports are all names.
pub struct NoPaths;

impl Project for NoPaths {
    fn resolve(&self, _: &FileFinder<'_>, _: &str, _: &ImportFacts) -> ImportTarget {
        ImportTarget::Outside
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImportTarget {
    File(u32),
    /// A package that is a folder, as in Go.
    Folder(String),
    /// A library.
    Outside,
    /// Neither the repository nor a declared dependency has it. It is a library, or an alias that
    /// only a build tool knows.
    Undeclared,
    /// The files that a pattern matches.
    Files(Vec<u32>),
    /// It should be in the repository, and is not in the index.
    Missing,
}

#[derive(Default)]
pub struct PackageFacts {
    pub folder: String,
    pub name: String,
    pub version: String,
    pub description: String,
    /// The file, its role, and the name that it is imported or run by.
    pub entries: Vec<(u32, EntryRole, String)>,
}

impl PackageFacts {
    pub fn from_toml(folder: &str, table: &toml::Value) -> Self {
        let text =
            |key| table.get(key).and_then(toml::Value::as_str).unwrap_or_default().to_owned();
        let [name, version, description] = ["name", "version", "description"].map(text);
        Self { folder: folder.to_owned(), name, version, description, entries: Vec::new() }
    }
}
