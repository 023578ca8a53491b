//! The cards of one level, and the imports between them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::files::{FileSummary, MOST_NAMES};
use super::geometry::{Layout, Link, Size};
use super::layout;
use crate::base::model::FileKind;
use crate::base::paths::is_within;
use crate::graph::modules::{Module, by_subfolder};
use crate::snapshot::{File, FileId, Graph};
use crate::summary::purpose;

const SUBSYSTEM_CARD: Size = Size { width: 216, height: 88 };
const FOLDER_CARD: Size = Size { width: 216, height: 64 };
/// A folder with no more files shows them all, however deep they lie.
const FEW_FILES: usize = 12;
/// So few cards say little when one of them holds most of the files.
const FEW_CARDS: usize = 4;

#[derive(Serialize)]
pub struct View<'a> {
    #[serde(flatten)]
    pub about: Group<'a>,
    pub cards: Vec<Card<'a>>,
    /// Between cards, the heaviest first.
    pub links: Vec<Link>,
    card_size: Size,
    pub layout: Option<Layout>,
}

/// Some files, under the name of their folder.
#[derive(Serialize)]
pub struct Group<'a> {
    pub folder: &'a str,
    files: usize,
    lines: u64,
    pub purpose: &'a str,
    names: Vec<&'a str>,
}

#[derive(Serialize)]
pub struct Card<'a> {
    pub role: Role,
    #[serde(flatten)]
    pub subject: Subject<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject<'a> {
    File(u32),
    Group(Group<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Code,
    /// Tests, examples and tool configs, where there is other code too.
    Aside,
    /// Outside the folder.
    Neighbour,
}

/// A file, or a folder with the files that it stands for.
struct Part<'a> {
    folder: Option<&'a str>,
    files: Vec<File<'a>>,
}

pub struct ViewBuilder<'a, 'b> {
    graph: Graph<'a>,
    summaries: &'b [FileSummary<'a>],
    modules: &'b [Module<'a>],
    subsystem_of: FxHashMap<FileId, &'a str>,
}

impl<'a, 'b> ViewBuilder<'a, 'b> {
    pub fn new(
        graph: Graph<'a>,
        summaries: &'b [FileSummary<'a>],
        modules: &'b [Module<'a>],
    ) -> Self {
        let members = modules
            .iter()
            .flat_map(|module| module.files.iter().map(|file| (file.id(), module.folder)));
        Self { graph, summaries, modules, subsystem_of: members.collect() }
    }

    pub fn overview(&self) -> View<'a> {
        let part =
            |module: &Module<'a>| Part { folder: Some(module.folder), files: module.files.clone() };
        let parts = match self.modules {
            // One card would be no overview.
            [only] => parts(only.folder, only.files.clone()),
            all => all.iter().map(part).collect(),
        };
        self.view("", &parts, None, SUBSYSTEM_CARD)
    }

    /// A folder that is all there is in its parent has no view of its own, unless that parent is
    /// the root.
    pub fn folders(&self) -> Vec<View<'a>> {
        let parents =
            |file: File<'a>| file.path().match_indices('/').map(move |(at, _)| &file.path()[..at]);
        let folders: BTreeSet<&str> = self.graph.files().flat_map(parents).chain([""]).collect();
        let view = |folder: &'a str| {
            let files: Vec<File<'a>> = self.graph.files_under(folder).collect();
            let has_sibling =
                |(parent, _)| self.graph.files_under(parent).nth(files.len()).is_some();
            let is_distinct = folder.rsplit_once('/').is_none_or(has_sibling);
            is_distinct.then(|| self.view(folder, &parts(folder, files), Some(folder), FOLDER_CARD))
        };
        folders.into_par_iter().filter_map(view).collect()
    }

    /// With a `frame`, the imports that cross that folder's border lead to neighbours.
    fn view(
        &self,
        folder: &'a str,
        parts: &[Part<'a>],
        frame: Option<&str>,
        card_size: Size,
    ) -> View<'a> {
        let is_source = |file: &File<'_>| file.kind() == FileKind::Source;
        let has_source = parts.iter().flat_map(|part| &part.files).any(is_source);
        let card = |part: &Part<'a>| Card {
            role: if has_source && !part.files.iter().any(is_source) {
                Role::Aside
            } else {
                Role::Code
            },
            subject: self.subject(part),
        };
        let mut cards: Vec<Card<'a>> = parts.iter().map(card).collect();
        let places = parts
            .iter()
            .enumerate()
            .flat_map(|(at, part)| part.files.iter().map(move |it| (it.id(), at)));
        let card_of: FxHashMap<FileId, usize> = places.collect();

        let mut neighbours: FxHashMap<&str, usize> = FxHashMap::default();
        let mut place = |file: File<'a>| {
            card_of.get(&file.id()).copied().or_else(|| {
                let path = self.neighbour(frame?, file);
                Some(*neighbours.entry(path).or_insert_with(|| {
                    cards.push(Card { role: Role::Neighbour, subject: self.outline(path, file) });
                    cards.len() - 1
                }))
            })
        };
        let mut weights: BTreeMap<(usize, usize), u32> = BTreeMap::new();
        let files = |ids: &'b [u32]| ids.iter().filter_map(|&id| self.graph.file(FileId(id)));
        for (at, part) in parts.iter().enumerate() {
            // What tests import is no part of the architecture, so it counts only where there are
            // tests alone.
            let is_code = part.files.iter().any(is_source);
            for file in &part.files {
                let summaries = &self.summaries[file.id().index()];
                let imports = files(&summaries.imports)
                    .filter(|_| !is_code || is_source(file))
                    .filter_map(&mut place);
                for to in imports.filter(|&to| to != at) {
                    *weights.entry((at, to)).or_default() += 1;
                }
                let outsiders =
                    files(&summaries.importers).filter(|it| !card_of.contains_key(&it.id()));
                let importers =
                    outsiders.filter(|it| !is_code || is_source(it)).filter_map(&mut place);
                for from in importers {
                    *weights.entry((from, at)).or_default() += 1;
                }
            }
        }
        let mut links: Vec<Link> =
            weights.into_iter().map(|((from, to), weight)| Link(from, to, weight)).collect();
        links.sort_by_key(|link| Reverse(link.2));
        let layout = layout::of(&links, |card| cards[card].role == Role::Code, card_size);
        let all: Vec<File<'a>> = parts.iter().flat_map(|part| &part.files).copied().collect();
        View { about: self.group(folder, &all), cards, links, card_size, layout }
    }

    /// What an outside file is collapsed into: its subsystem, else the branch where its path leaves
    /// the folder's.
    fn neighbour(&self, folder: &str, file: File<'a>) -> &'a str {
        let path = file.path();
        let branches = path.match_indices('/').map(|(at, _)| &path[..at]);
        let mut choices = self.subsystem_of.get(&file.id()).copied().into_iter().chain(branches);
        choices.find(|choice| !is_within(folder, choice)).unwrap_or(path)
    }

    /// A neighbour has only a name.
    fn outline(&self, path: &'a str, file: File<'a>) -> Subject<'a> {
        match path == file.path() {
            true => Subject::File(file.id().0),
            false => Subject::Group(Group {
                folder: path,
                files: 0,
                lines: 0,
                purpose: "",
                names: Vec::new(),
            }),
        }
    }

    fn subject(&self, part: &Part<'a>) -> Subject<'a> {
        match part.folder {
            Some(folder) => Subject::Group(self.group(folder, &part.files)),
            None => Subject::File(part.files[0].id().0),
        }
    }

    fn group(&self, folder: &'a str, files: &[File<'a>]) -> Group<'a> {
        let mut names: Vec<_> =
            files.iter().flat_map(|file| &self.summaries[file.id().index()].names).collect();
        names.sort_by_key(|&&(_, weight)| Reverse(weight));
        let mut seen = FxHashSet::default();
        Group {
            folder,
            files: files.len(),
            lines: files.iter().map(|file| u64::from(file.line_count())).sum(),
            purpose: match folder {
                "" => description(self.graph),
                _ => purpose(self.graph, &Module { folder, files: files.into(), importers: 0 }),
            },
            names: names
                .iter()
                .map(|it| it.0)
                .filter(|name| seen.insert(*name))
                .take(MOST_NAMES)
                .collect(),
        }
    }
}

fn description(graph: Graph<'_>) -> &str {
    let package = graph
        .packages()
        .find(|package| package.folder.is_empty() && !package.description.is_empty());
    package.map(|package| package.description).or(graph.folder_doc("")).unwrap_or_default()
}

/// A folder's files and subfolders.
fn parts<'a>(folder: &'a str, files: Vec<File<'a>>) -> Vec<Part<'a>> {
    let single = |file| Part { folder: None, files: vec![file] };
    let total = files.len();
    if total <= FEW_FILES {
        return files.into_iter().map(single).collect();
    }
    let mut parts = vec![Part { folder: Some(folder), files }];
    while parts.len() <= FEW_CARDS
        && let Some(at) = parts.iter().position(|part| part.files.len() > total / 2)
        && let Part { folder: Some(opened), files } = parts.remove(at)
    {
        for (inner, files) in by_subfolder(opened, files) {
            match inner == opened || files.len() == 1 {
                true => parts.extend(files.into_iter().map(single)),
                false => parts.push(Part { folder: Some(inner), files }),
            }
        }
    }
    parts
}
