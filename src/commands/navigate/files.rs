//! The indexed files.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use crate::base::model::FileKind;
use crate::commands::arguments::{Budget, ONLY_KINDS, Run, one_of};
use crate::commands::ask::{Reply, Request};
use crate::graph::{Context, select};
use crate::render::page::count;
use crate::render::{Answer, Page};
use crate::snapshot::File;

#[derive(Serialize)]
pub struct Files {
    files: Vec<FileInfo>,
}

#[derive(Serialize)]
pub struct FileInfo {
    path: String,
    language: String,
    kind: FileKind,
    lines: u32,
    symbols: usize,
    partial: bool,
}

impl FileInfo {
    pub fn of(file: File<'_>) -> Self {
        Self {
            path: file.path().into(),
            language: file.language().name.into(),
            kind: file.kind(),
            lines: file.line_count(),
            symbols: file.symbols().len(),
            partial: file.fault().is_some(),
        }
    }

    fn row(&self) -> String {
        let kind =
            if self.kind == FileKind::Source { String::new() } else { format!(" {}", self.kind) };
        format!("{} {}{kind}{}", self.path, self.lines, if self.partial { " partial" } else { "" })
    }
}

impl Files {
    /// `within` is a folder, a file or a glob. No kinds means all.
    pub fn of(cx: &Context<'_>, within: Option<&str>, kinds: &[FileKind]) -> Result<Self> {
        let mut files = select::files(cx, within)?;
        files.retain(|file| kinds.is_empty() || kinds.contains(&file.kind()));
        Ok(Self { files: files.into_iter().map(FileInfo::of).collect() })
    }

    /// One row for each folder at this depth, and for each folder above it that has files of its
    /// own.
    fn folders(&self, depth: usize) -> Vec<String> {
        let mut folders: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
        for FileInfo { path, lines, .. } in &self.files {
            let end = path.match_indices('/').take(depth).last();
            let totals = folders.entry(end.map_or("./", |(at, _)| &path[..=at])).or_default();
            *totals = (totals.0 + 1, totals.1 + *lines as usize);
        }
        folders
            .into_iter()
            .map(|(folder, (files, lines))| format!("{folder} {}, {lines}", count(files, "file")))
            .collect()
    }
}

impl Answer for Files {
    fn write(&self, page: &mut Page) {
        let lines = self.files.iter().map(|file| file.lines as usize).sum();
        page.keep(format_args!("{}, {}", count(self.files.len(), "file"), count(lines, "line")));
        let mut rows: Vec<String> = self.files.iter().map(FileInfo::row).collect();
        if !page.fits(&rows) {
            let deepest =
                self.files.iter().map(|file| file.path.matches('/').count()).max().unwrap_or(0);
            let by_folder =
                (1..=deepest).rev().map(|depth| self.folders(depth)).find(|rows| page.fits(rows));
            if let Some(folders) = by_folder.filter(|folders| folders.len() > 1) {
                page.note_cut();
                page.keep("By folder; `codegraph files FOLDER` lists one:");
                rows = folders;
            }
        }
        rows.iter().for_each(|row| page.line(row));
    }

    fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

/// The indexed files, with their lengths
#[derive(clap::Args)]
pub struct Arguments {
    /// A folder, a file or a glob
    path: Option<String>,
    #[arg(long, value_delimiter = ',', value_parser = one_of(FileKind::ALL, FileKind::name), help = ONLY_KINDS)]
    kind: Vec<FileKind>,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| Files::of(cx, self.path.as_deref(), &self.kind))
    }
}
