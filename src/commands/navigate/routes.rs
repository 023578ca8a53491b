//! HTTP routes and their handlers.

use anyhow::Result;
use serde::Serialize;

use crate::base::model::{FileKind, Topic};
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::render::cite::Definition;
use crate::render::page::count;
use crate::render::{Answer, Page};
use crate::snapshot::{self, Graph};

#[derive(Serialize)]
pub struct Routes {
    /// By path, with those of tests and examples last.
    routes: Vec<Route>,
    /// Web frameworks that the repository uses, and whose routes are not read.
    unread_frameworks: Vec<String>,
}

#[derive(Serialize)]
pub struct Route {
    method: String,
    path: String,
    /// Where it is registered.
    file: String,
    line: u32,
    file_kind: FileKind,
    /// `None` when it is written inline or cannot be followed.
    handler: Option<Definition>,
}

impl Routes {
    /// `containing` keeps the routes whose path holds that text, in any case.
    pub fn of(graph: Graph<'_>, containing: Option<&str>) -> Self {
        let wanted = containing.unwrap_or_default().to_lowercase();
        let mut routes: Vec<_> = graph.files().flat_map(|file| file.routes()).collect();
        routes.retain(|route| route.path.to_lowercase().contains(&wanted));
        routes.sort_by_key(|route| (route.file.kind(), route.path.clone(), route.method));
        Self {
            routes: routes.into_iter().map(Route::of).collect(),
            unread_frameworks: graph.brief(Topic::UnreadRouter).map(str::to_owned).collect(),
        }
    }
}

impl Route {
    pub fn of(route: snapshot::Route<'_>) -> Self {
        Self {
            method: route.method.into(),
            path: route.path,
            file: route.file.path().into(),
            line: route.lines.start,
            file_kind: route.file.kind(),
            handler: route.handler.map(Definition::of),
        }
    }

    pub fn row(&self) -> String {
        let Self { method, path, file, line, file_kind, .. } = self;
        let handler = match &self.handler {
            Some(it) if it.file == *file => format!("{} {file}:{}", it.name, it.lines),
            Some(it) => {
                format!("{} {}:{} (registered at {file}:{line})", it.name, it.file, it.lines)
            }
            None => format!("{file}:{line}"),
        };
        let kind =
            if *file_kind == FileKind::Source { String::new() } else { format!(" [{file_kind}]") };
        format!("{method} {path} → {handler}{kind}")
    }
}

impl Answer for Routes {
    fn write(&self, page: &mut Page) {
        page.keep(count(self.routes.len(), "route"));
        if !self.unread_frameworks.is_empty() {
            page.keep(format_args!(
                "The routes of {} are not read, so they are missing here.",
                self.unread_frameworks.join(" and ")
            ));
        }
        if self.routes.iter().any(|route| route.path.contains("${")) {
            page.keep("A part in ${…} could not be worked out.");
        }
        self.routes.iter().for_each(|route| page.line(route.row()));
    }

    fn is_empty(&self) -> bool {
        self.routes.is_empty()
    }
}

/// HTTP routes and their handlers
#[derive(clap::Args)]
pub struct Arguments {
    /// Only routes whose path holds this text
    text: Option<String>,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| Ok(Routes::of(cx.graph, self.text.as_deref())))
    }
}
