//! A repository cut into the few parts that a person would name, and the symbols that hold each
//! together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::base::model::{EdgeKind, FileKind, SymbolFlags};
use crate::base::order;
use crate::snapshot::{File, Graph, Symbol};

/// With this many packages, they are the modules.
const MONOREPO: usize = 3;
/// A smaller folder is only cut when it is all there is.
const SMALL: usize = 12;
/// Counting the files that use a symbol is dear, so only the most mentioned are counted.
const SHORTLIST: usize = 60;

pub struct Module<'a> {
    /// `""` is the root.
    pub folder: &'a str,
    /// Sorted. Files in a subfolder that is a module of its own are not among them.
    pub files: Vec<File<'a>>,
    /// How many source files of other modules import it.
    pub importers: usize,
}

/// The most central first. Tests, examples and tool configs count only where there is nothing else.
pub fn modules(graph: Graph<'_>) -> Vec<Module<'_>> {
    modules_of(graph, graph.files().collect())
}

/// The same for some files, which are sorted.
pub fn modules_of<'a>(graph: Graph<'a>, mut files: Vec<File<'a>>) -> Vec<Module<'a>> {
    if files.iter().any(|file| file.kind() == FileKind::Source) {
        files.retain(|file| file.kind() == FileKind::Source);
    }
    let total = files.len();
    let packages: FxHashSet<&str> =
        graph.packages().map(|it| it.folder).filter(|it| !it.is_empty()).collect();
    let has_source =
        |folder: &&&str| graph.files_under(folder).any(|file| file.kind() == FileKind::Source);
    let is_monorepo = packages.iter().filter(has_source).count() >= MONOREPO;
    let holds_packages = |folder: &str| {
        packages.iter().any(|it| it.strip_prefix(folder).is_some_and(|it| it.starts_with('/')))
    };

    let (mut pending, mut modules) = (vec![("", files)], Vec::new());
    while let Some((folder, files)) = pending.pop() {
        let is_large = files.len() == total || files.len() > SMALL.max(total / 4);
        let is_cut = match is_monorepo {
            true if packages.contains(folder) => files.len() > total * 3 / 4,
            true => is_large || holds_packages(folder),
            false => is_large,
        };
        let mut parts = BTreeMap::new();
        if is_cut {
            parts = by_subfolder(folder, files);
        } else {
            parts.insert(folder, files);
        }
        // A stray file or two in a subfolder make no module, unless they are a package.
        let is_stray = |part: &str, files: &[File<'_>]| {
            total > 4 * SMALL
                && files.len() <= 2
                && part != folder
                && !packages.contains(part)
                && !holds_packages(part)
        };
        let strays: Vec<_> =
            parts.extract_if(.., |part, files| is_stray(part, files)).flat_map(|it| it.1).collect();
        if !strays.is_empty() {
            let own = parts.entry(folder).or_default();
            own.extend(strays);
            own.sort_unstable();
        }
        modules.extend(parts.remove(folder).map(|files| Module {
            folder,
            importers: importers(&files),
            files,
        }));
        pending.extend(parts);
    }
    // A big module that nothing imports is the application itself.
    order::sort_by_key(&mut modules, |module| {
        (Reverse(2 * module.importers + module.files.len()), module.folder)
    });
    modules
}

/// The files that lie in the folder itself are under its own name.
pub fn by_subfolder<'a>(folder: &'a str, files: Vec<File<'a>>) -> BTreeMap<&'a str, Vec<File<'a>>> {
    let mut parts: BTreeMap<&str, Vec<File<'a>>> = BTreeMap::new();
    for file in files {
        let mut ends = file.path().match_indices('/').map(|(at, _)| at);
        let part = ends.find(|&end| end > folder.len()).map_or(folder, |end| &file.path()[..end]);
        parts.entry(part).or_default().push(file);
    }
    parts
}

fn importers(files: &[File<'_>]) -> usize {
    let all = files.iter().flat_map(|file| file.importers()).map(|import| import.from);
    let outside =
        all.filter(|from| from.kind() == FileKind::Source && files.binary_search(from).is_err());
    outside.collect::<FxHashSet<_>>().len()
}

impl<'a> Module<'a> {
    /// Where its bulk lies: the first folder that branches, and its largest branches with their
    /// sizes.
    pub fn branches(&self) -> Option<(&'a str, Vec<(&'a str, usize)>)> {
        let (mut folder, mut files) = (self.folder, self.files.clone());
        loop {
            let mut parts = Vec::from_iter(
                by_subfolder(folder, files).into_iter().filter(|(part, _)| *part != folder),
            );
            order::sort_by_key(&mut parts, |(_, files)| Reverse(files.len()));
            if parts.first()?.1.len() * 10 < self.files.len() * 9 {
                parts.retain(|(_, files)| files.len() >= SMALL / 2);
                let sizes = parts
                    .iter()
                    .map(|(part, files)| (part[folder.len()..].trim_matches('/'), files.len()));
                let inner = folder[self.folder.len()..].trim_matches('/');
                return (parts.len() > 1).then(|| (inner, sizes.collect()));
            }
            (folder, files) = parts.swap_remove(0);
        }
    }
    /// Its top-level symbols that other source files use, with the number of those files, the most
    /// used first.
    pub fn pillars(&self) -> Vec<(Symbol<'a>, usize)> {
        let symbols = self.files.iter().flat_map(|file| file.symbols());
        let mut shortlist: Vec<Symbol<'a>> = symbols
            .filter(|it| {
                it.incoming_count() > 0
                    && it.owner().is_none()
                    && it.receiver().is_none()
                    && !it.flags().contains(SymbolFlags::TEST)
            })
            .collect();
        shortlist.sort_by_cached_key(|&symbol| (Reverse(symbol.incoming_count()), symbol));
        let mut pillars: Vec<_> =
            shortlist.into_iter().take(SHORTLIST).map(|it| (it, using_files(it))).collect();
        pillars.retain(|&(_, files)| files > 0);
        order::sort_by_key(&mut pillars, |&(_, files)| Reverse(files));
        pillars
    }
}

/// How many source files besides its own use it.
pub fn using_files(symbol: Symbol<'_>) -> usize {
    let users =
        symbol.incoming().filter(|site| site.kind() != EdgeKind::Import).map(|site| site.file());
    let mut files: Vec<File<'_>> =
        users.filter(|&it| it != symbol.file() && it.kind() == FileKind::Source).collect();
    files.dedup();
    files.len()
}
