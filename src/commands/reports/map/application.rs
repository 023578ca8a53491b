//! What the map says of a web application: its two sides, its routes and its tables.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::base::model::{FileKind, SymbolKind};
use crate::graph::modules::{Module, modules_of};
use crate::snapshot::{File, Graph};

const COMPONENT_ENDINGS: [&str; 4] = [".tsx", ".jsx", ".vue", ".svelte"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Side {
    #[serde(rename = "Front end")]
    Front,
    #[serde(rename = "Back end")]
    Back,
}

/// A route or a table, with the line that declares its handler or itself.
#[derive(Serialize)]
pub struct Landmark(pub String, pub u32);

/// The routes of each file, by its id. A route belongs to the file of its handler.
pub fn routes(graph: Graph<'_>) -> BTreeMap<u32, Vec<Landmark>> {
    let mut by_file: BTreeMap<u32, Vec<Landmark>> = BTreeMap::new();
    for route in graph.files().filter(|it| it.kind() != FileKind::Test).flat_map(File::routes) {
        let (file, line) =
            route.handler.map_or((route.file, route.lines.start), |it| (it.file(), it.line()));
        let name = format!("{} {}", route.method, route.path);
        by_file.entry(file.id().0).or_default().push(Landmark(name, line));
    }
    by_file
}

pub fn tables(file: File<'_>) -> Vec<Landmark> {
    let tables = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Table);
    tables.map(|table| Landmark(table.name().into(), table.line())).collect()
}

/// Cuts each side into modules by its own size, so that the larger does not crowd out the other.
/// `None` for a repository that serves no route or has only one side.
pub fn modules_by_side<'a>(
    graph: Graph<'a>,
    files: &[File<'a>],
) -> Option<Vec<(Side, Module<'a>)>> {
    files.iter().find(|file| file.routes().next().is_some())?;
    let sides = Sides::of(graph, files);
    let (front, back): (Vec<_>, Vec<_>) = files.iter().partition(|&&file| sides.is_front(file));
    if front.is_empty() || back.is_empty() {
        return None;
    }
    let mut all: Vec<(Side, Module<'a>)> = Vec::new();
    for (side, files) in [(Side::Front, front), (Side::Back, back)] {
        for module in modules_of(graph, files) {
            // A folder has one card, on the side of most of its files.
            match all.iter_mut().find(|(_, other)| other.folder == module.folder) {
                Some((shared_side, shared)) => {
                    if module.files.len() >= shared.files.len() {
                        *shared_side = side;
                    }
                    shared.files.extend(module.files);
                    shared.files.sort_unstable();
                }
                None => all.push((side, module)),
            }
        }
    }
    let has = |side| all.iter().any(|(it, _)| *it == side);
    (has(Side::Front) && has(Side::Back)).then_some(all)
}

/// Scripts run on either side, so their package must tell which.
struct Sides<'a> {
    packages: Vec<&'a str>,
    /// The packages in which a script serves a route.
    servers: FxHashSet<&'a str>,
    /// Those in which a script is a component or makes a request.
    clients: FxHashSet<&'a str>,
}

impl<'a> Sides<'a> {
    fn of(graph: Graph<'a>, files: &[File<'a>]) -> Self {
        let mut sides = Self {
            packages: graph.packages().map(|package| package.folder).collect(),
            servers: FxHashSet::default(),
            clients: FxHashSet::default(),
        };
        for &file in files.iter().filter(|&&file| is_script(file)) {
            let package = sides.package_of(file);
            if is_component(file) || file.requests().next().is_some() {
                sides.clients.insert(package);
            } else if file.routes().next().is_some() {
                sides.servers.insert(package);
            }
        }
        sides
    }

    fn is_front(&self, file: File<'a>) -> bool {
        if !is_script(file) {
            return file.symbols().any(|symbol| symbol.kind() == SymbolKind::Template);
        }
        let package = self.package_of(file);
        self.servers.is_empty()
            || is_component(file)
            || self.clients.contains(package) && !self.servers.contains(package)
    }

    fn package_of(&self, file: File<'a>) -> &'a str {
        let holders =
            self.packages.iter().filter(|it| crate::base::paths::is_within(file.path(), it));
        holders.max_by_key(|folder| folder.len()).unwrap_or(&"")
    }
}

/// TypeScript and JavaScript, with the component formats that hold them.
fn is_script(file: File<'_>) -> bool {
    file.language().family == "script"
}

fn is_component(file: File<'_>) -> bool {
    COMPONENT_ENDINGS.iter().any(|ending| file.path().ends_with(ending))
}
