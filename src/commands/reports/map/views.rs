//! The cards of one level, and the imports and requests between them.
//!
//! A number means the same on every level: where a card holds source, it counts source alone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::application::Side;
use super::files::{FileSummary, MOST_NAMES};
use super::geometry::{Layout, Link, Size, Tie};
use super::layout;
use super::layout::{HALF_WIDTH, WHOLE_WIDTH};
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
    /// One, or one for each side of an application.
    pub zones: Vec<Zone>,
}

/// The cards that are laid out together.
#[derive(Serialize)]
pub struct Zone {
    pub side: Option<Side>,
    pub cards: Vec<usize>,
    layout: Option<Layout>,
}

/// Some files, under the name of their folder.
#[derive(Default, Serialize)]
pub struct Group<'a> {
    pub folder: &'a str,
    /// Whether it is a subsystem that leaves some of its folder's source to others.
    pub is_partial: bool,
    pub files: usize,
    /// The tests and the like beside its source, which the other figures leave out.
    asides: usize,
    lines: u64,
    routes: usize,
    tables: usize,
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
    /// Tests, examples, tool configs and translations, where there is other code too.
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
    /// The folders that hold source, at any depth, each with how many such files.
    source_counts: FxHashMap<&'a str, usize>,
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
        let mut source_counts = FxHashMap::default();
        let sources =
            graph.files().filter(|it| summaries[it.id().index()].kind == FileKind::Source);
        for folder in sources.flat_map(folders_of) {
            *source_counts.entry(folder).or_default() += 1;
        }
        Self { graph, summaries, modules, subsystem_of: members.collect(), source_counts }
    }

    /// `sides` has the side of each module, or is empty.
    pub fn overview(&self, sides: &[Side]) -> View<'a> {
        let part =
            |module: &Module<'a>| Part { folder: Some(module.folder), files: module.files.clone() };
        let parts = match self.modules {
            // One card would be no overview.
            [only] => parts(only.folder, only.files.clone()),
            all => all.iter().map(part).collect(),
        };
        let mut view = self.view("", &parts, None, SUBSYSTEM_CARD);
        if !sides.is_empty() {
            let zone = |side| {
                let is_on_side = |card: usize| sides[card] == side;
                Zone {
                    side: Some(side),
                    cards: (0..sides.len()).filter(|&card| is_on_side(card)).collect(),
                    layout: layout::of(&view.links, is_on_side, SUBSYSTEM_CARD, HALF_WIDTH),
                }
            };
            view.zones = [Side::Front, Side::Back].map(zone).into();
        }
        view
    }

    /// The subsystems that are less than their folders, so that such a card opens on what it
    /// counted.
    pub fn partial_subsystems(&self) -> Vec<View<'a>> {
        let partial = self.modules.iter().filter(|it| self.is_partial(it.folder, it.files.len()));
        let view = |Module { folder, files, .. }: &Module<'a>| {
            let parts: Vec<_> =
                files.iter().map(|&file| Part { folder: None, files: vec![file] }).collect();
            self.view(folder, &parts, Some(folder), FOLDER_CARD)
        };
        partial.map(view).collect()
    }

    /// A folder that is all there is in its parent has no view of its own, unless that parent is
    /// the root.
    pub fn folders(&self) -> Vec<View<'a>> {
        let folders: BTreeSet<&str> = self.graph.files().flat_map(folders_of).chain([""]).collect();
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
        let is_source = |file: &File<'_>| self.is_source(*file);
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
        let links = self.links(parts, frame, &mut cards);
        let is_code = |card: usize| cards[card].role == Role::Code;
        let layout = layout::of(&links, is_code, card_size, WHOLE_WIDTH);
        let zones = vec![Zone { side: None, cards: (0..parts.len()).collect(), layout }];
        let all: Vec<File<'a>> = parts.iter().flat_map(|part| &part.files).copied().collect();
        View { about: self.group(folder, &all), cards, links, card_size, zones }
    }

    /// The heaviest first. It adds a card for each neighbour that they lead to.
    fn links(
        &self,
        parts: &[Part<'a>],
        frame: Option<&str>,
        cards: &mut Vec<Card<'a>>,
    ) -> Vec<Link> {
        let places = parts.iter().enumerate();
        let places = places.flat_map(|(at, part)| part.files.iter().map(move |it| (it.id(), at)));
        let card_of: FxHashMap<FileId, usize> = places.collect();
        let holds_source: Vec<bool> =
            parts.iter().map(|part| part.files.iter().any(|&it| self.is_source(it))).collect();

        let mut neighbours: FxHashMap<&str, usize> = FxHashMap::default();
        // What tests import is no part of the architecture, so it counts only for a card that
        // holds nothing else.
        let mut place = |file: File<'a>| {
            if let Some(&card) = card_of.get(&file.id()) {
                return (self.is_source(file) || !holds_source[card]).then_some(card);
            }
            let path = self.neighbour(frame?, file);
            let counts = self.is_source(file) || !self.source_counts.contains_key(path);
            counts.then(|| {
                *neighbours.entry(path).or_insert_with(|| {
                    cards.push(Card { role: Role::Neighbour, subject: self.outline(path, file) });
                    cards.len() - 1
                })
            })
        };
        let mut weights: BTreeMap<(usize, usize, Tie), u32> = BTreeMap::new();
        let files = |ids: &'b [u32]| ids.iter().filter_map(|&id| self.graph.file(FileId(id)));
        for (at, part) in parts.iter().enumerate() {
            let counts = |file: &File<'a>| self.is_source(*file) || !holds_source[at];
            for file in part.files.iter().filter(|file| counts(file)) {
                let summary = &self.summaries[file.id().index()];
                for (tie, targets, users) in [
                    (Tie::Import, &summary.imports, &summary.importers),
                    (Tie::Request, &summary.requests, &summary.requesters),
                ] {
                    for to in files(targets).filter_map(&mut place).filter(|&to| to != at) {
                        *weights.entry((at, to, tie)).or_default() += 1;
                    }
                    let outsiders = files(users).filter(|it| !card_of.contains_key(&it.id()));
                    for from in outsiders.filter(counts).filter_map(&mut place) {
                        *weights.entry((from, at, tie)).or_default() += 1;
                    }
                }
            }
        }
        let mut links: Vec<Link> = weights
            .into_iter()
            .map(|((from, to, tie), weight)| Link(from, to, weight, tie))
            .collect();
        links.sort_by_key(|link| Reverse(link.2));
        links
    }

    /// What an outside file is collapsed into: its subsystem, unless the folder is a part of that,
    /// and else the branch where its path leaves the folder's.
    fn neighbour(&self, folder: &str, file: File<'a>) -> &'a str {
        let is_around = |subsystem: &str| {
            let is_nearer =
                |it: &Module<'_>| it.folder.len() > subsystem.len() && is_within(folder, it.folder);
            is_within(folder, subsystem) && !self.modules.iter().any(is_nearer)
        };
        let subsystem = self.subsystem_of.get(&file.id()).copied().filter(|it| !is_around(it));
        let branch = || folders_of(file).find(|branch| !is_within(folder, branch));
        subsystem.or_else(branch).unwrap_or(file.path())
    }

    fn is_source(&self, file: File<'_>) -> bool {
        self.summaries[file.id().index()].kind == FileKind::Source
    }

    fn is_partial(&self, folder: &str, sources: usize) -> bool {
        self.source_counts.get(folder).is_some_and(|&all| sources < all)
    }

    /// A neighbour has only a name.
    fn outline(&self, path: &'a str, file: File<'a>) -> Subject<'a> {
        match path == file.path() {
            true => Subject::File(file.id().0),
            false => {
                let module = self.modules.iter().find(|module| module.folder == path);
                let is_partial = module.is_some_and(|it| self.is_partial(path, it.files.len()));
                Subject::Group(Group { folder: path, is_partial, ..Group::default() })
            }
        }
    }

    fn subject(&self, part: &Part<'a>) -> Subject<'a> {
        match part.folder {
            Some(folder) => Subject::Group(self.group(folder, &part.files)),
            None => Subject::File(part.files[0].id().0),
        }
    }

    fn group(&self, folder: &'a str, all: &[File<'a>]) -> Group<'a> {
        let sources: Vec<File<'a>> = all.iter().copied().filter(|&it| self.is_source(it)).collect();
        let files = if sources.is_empty() { all } else { &sources };
        let summaries = || files.iter().map(|file| &self.summaries[file.id().index()]);
        let mut names: Vec<_> = summaries().flat_map(|summary| &summary.names).collect();
        names.sort_by_key(|&&(_, weight)| Reverse(weight));
        let mut seen = FxHashSet::default();
        Group {
            folder,
            is_partial: self.is_partial(folder, sources.len()),
            files: files.len(),
            asides: all.len() - files.len(),
            routes: summaries().map(|summary| summary.routes.len()).sum(),
            tables: summaries().map(|summary| summary.tables.len()).sum(),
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

/// From the root inwards.
fn folders_of(file: File<'_>) -> impl Iterator<Item = &str> {
    let path = file.path();
    [""].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[..at]))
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
