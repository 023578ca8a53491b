//! What the source does not say about some symbols: their standing in the graph, their domain,
//! rules and notes.

use serde::Serialize;

use super::insights::{dead, hubs};
use super::rules::{Binding, Rulebook};
use crate::graph::Context;
use crate::memory::anchor::Place;
use crate::memory::labels::Domains;
use crate::memory::note_view::Notes;
use crate::render::Page;
use crate::snapshot::{File, Symbol};

/// For each symbol, a few words such as `hub: 14 files use it`.
pub fn marks<'a>(cx: &Context<'a>, symbols: &[Symbol<'a>]) -> Vec<Vec<String>> {
    let (domains, dead) = (
        Domains::load(cx.workspace, cx.graph),
        dead::among(cx, symbols.iter().copied(), false).dead,
    );
    let marks = |&symbol: &Symbol<'a>| {
        let hub = hubs::reach(symbol).map(|files| format!("hub: {files} files use it"));
        let dead = dead.contains(&symbol).then(|| "possibly dead".into());
        [hub, dead, domains.of(symbol).map(|domain| format!("domain {domain}"))]
            .into_iter()
            .flatten()
            .collect()
    };
    symbols.iter().map(marks).collect()
}

#[derive(Serialize, Default)]
pub struct Remarks {
    rules: Vec<Bound>,
    #[serde(flatten)]
    notes: Notes,
}

/// A rule, with those of the files that it binds.
#[derive(Serialize)]
struct Bound {
    #[serde(flatten)]
    rule: Binding,
    files: Vec<String>,
}

impl Remarks {
    /// The rules that bind some files, and the notes on some places.
    pub fn of(cx: &Context<'_>, files: &[File<'_>], places: &[Place<'_>]) -> Self {
        let (book, mut rules) = (Rulebook::of(&cx.workspace.config), Vec::<Bound>::new());
        for (path, rule) in files
            .iter()
            .flat_map(|it| book.binding(it.path()).into_iter().map(|rule| (it.path(), rule)))
        {
            match rules.iter_mut().find(|bound| bound.rule == rule) {
                Some(bound) if bound.files.iter().any(|file| file == path) => {}
                Some(bound) => bound.files.push(path.into()),
                None => rules.push(Bound { rule, files: vec![path.into()] }),
            }
        }
        Self { rules, notes: Notes::about(cx, places) }
    }

    /// Where an answer is about several files, each rule says which it binds.
    pub fn write(&self, page: &mut Page, names_files: bool) {
        self.notes.rows().iter().for_each(|row| page.line(row));
        for Bound { rule, files } in &self.rules {
            let files = if names_files {
                format!(" [binds {}]", crate::render::page::some_of(files, 2))
            } else {
                String::new()
            };
            page.line(format_args!("{rule}{files}"));
        }
    }
}
