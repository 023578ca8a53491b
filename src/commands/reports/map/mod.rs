//! The map: an overview of the subsystems, a view of each folder, and each file's symbols.
//!
//! Every graph is laid out here, so the page has only to draw the one that is asked for.
//! `pages/map/atlas.js` reads what this writes.

mod application;
mod compact;
mod files;
mod geometry;
mod layout;
mod rows;
mod symbols;
#[cfg(test)]
mod tests;
mod views;

use std::cmp::Reverse;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use miniz_oxide::deflate::compress_to_vec_zlib;
use rayon::prelude::*;
use serde::Serialize;

use self::application::Side;
use self::files::FileSummary;
use self::symbols::RowIndex;
use self::views::{View, ViewBuilder};
use super::html::{Template, json};
use crate::base::model::FileKind;
use crate::graph::Context;
use crate::graph::modules::{Module, modules_of};
use crate::render::page::count;
use crate::snapshot::{File, Graph};
use crate::summary;

const FILES_PER_PACK: usize = 128;
const COMPRESSION_LEVEL: u8 = 2;
const TEMPLATE: Template = Template {
    style: include_str!("../pages/map/map.css"),
    scripts: &[
        include_str!("../pages/map/atlas.js"),
        include_str!("../pages/map/places.js"),
        include_str!("../pages/map/arrows.js"),
        include_str!("../pages/map/scene.js"),
        include_str!("../pages/map/panel.js"),
        include_str!("../pages/map/folder-panels.js"),
        include_str!("../pages/map/folder.js"),
        include_str!("../pages/map/file.js"),
        include_str!("../pages/map/camera.js"),
        include_str!("../pages/map/search.js"),
        include_str!("../pages/map/main.js"),
    ],
};

#[derive(Serialize)]
struct Atlas<'a> {
    /// By file id.
    files: Vec<FileSummary<'a>>,
    overview: View<'a>,
    folders: Vec<View<'a>>,
    partial_subsystems: Vec<View<'a>>,
    starts: Vec<Start<'a>>,
    files_a_pack: usize,
    most_related: usize,
}

/// A good place to begin reading.
#[derive(Serialize)]
struct Start<'a> {
    title: &'static str,
    path: &'a str,
    is_folder: bool,
    reason: String,
}

pub fn page(cx: &Context<'_>) -> Result<String> {
    let graph = cx.graph;
    let files: Vec<File<'_>> = graph.files().collect();
    let index = RowIndex::of(&files);
    let symbols: Vec<String> =
        files.par_chunks(FILES_PER_PACK).map(|it| pack(it, &index)).collect::<Result<_>>()?;
    TEMPLATE
        .fill(cx, &[("atlas", &json(&Atlas::of(graph, &files))?), ("symbols", &symbols.join("\n"))])
}

/// The symbols of some files as one line. They are most of the page, and a browser is slow to read
/// even unused text.
fn pack(files: &[File<'_>], index: &RowIndex) -> Result<String> {
    let rows: Vec<_> = files.iter().map(|&file| symbols::of(file, index)).collect();
    Ok(BASE64_STANDARD.encode(compress_to_vec_zlib(&serde_json::to_vec(&rows)?, COMPRESSION_LEVEL)))
}

impl<'a> Atlas<'a> {
    fn of(graph: Graph<'a>, files: &[File<'a>]) -> Self {
        let summaries = FileSummary::of_all(graph, files);
        let (sides, modules) = subsystems(graph, files, &summaries);
        let views = ViewBuilder::new(graph, &summaries, &modules);
        let overview = views.overview(&sides);
        let folders = views.folders();
        Self {
            overview,
            folders,
            partial_subsystems: views.partial_subsystems(),
            starts: starts(graph, &modules),
            files: summaries,
            files_a_pack: FILES_PER_PACK,
            most_related: symbols::MOST_RELATED,
        }
    }
}

/// The cards of the overview, and in an application the side of each.
fn subsystems<'a>(
    graph: Graph<'a>,
    files: &[File<'a>],
    summaries: &[FileSummary<'a>],
) -> (Vec<Side>, Vec<Module<'a>>) {
    let is_source = |file: &File<'_>| summaries[file.id().index()].kind == FileKind::Source;
    let sources: Vec<File<'a>> = files.iter().copied().filter(is_source).collect();
    match application::modules_by_side(graph, &sources) {
        Some(sided) => sided.into_iter().unzip(),
        None if sources.is_empty() => (Vec::new(), modules_of(graph, files.into())),
        None => (Vec::new(), modules_of(graph, sources)),
    }
}

fn starts<'a>(graph: Graph<'a>, modules: &[Module<'a>]) -> Vec<Start<'a>> {
    let file = |title, file: File<'a>, reason| Start {
        title,
        path: file.path(),
        is_folder: false,
        reason,
    };
    let entry = summary::entry_points(graph, modules).first().and_then(|entry| {
        let reason = format!("{} {}", entry.role, entry.label).trim_end().to_owned();
        Some(file("Entry point", graph.file_at(&entry.file)?, reason))
    });
    // A file that only passes names on is imported more than any other, and explains nothing.
    let files = modules.iter().flat_map(|module| &module.files);
    let hub = files.map(|&it| (users(it), Reverse(it))).max().filter(|&(users, _)| users > 0);
    let hub = hub
        .map(|(users, Reverse(hub))| file("Hub", hub, format!("used by {}", count(users, "file"))));
    let lines = |module: &Module<'_>| {
        module.files.iter().map(|file| u64::from(file.line_count())).sum::<u64>()
    };
    let largest = modules.iter().max_by_key(|module| lines(module)).map(|module| Start {
        title: "Largest module",
        path: module.folder,
        is_folder: true,
        reason: count(module.files.len(), "file"),
    });
    [entry, hub, largest].into_iter().flatten().collect()
}

/// How many other source files use a symbol of this one.
fn users(file: File<'_>) -> usize {
    let sites = file.symbols().flat_map(|symbol| symbol.incoming());
    let mut users: Vec<File<'_>> =
        sites.map(|site| site.file()).filter(|&user| user != file).collect();
    users.sort_unstable();
    users.dedup();
    users.iter().filter(|user| user.kind() == FileKind::Source).count()
}
