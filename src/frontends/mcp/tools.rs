//! The tools: each is a row of [`TOOLS`] and a function that turns its arguments into a query.

use std::time::Instant;

use anyhow::{Context as _, Result};
use rmcp::model::{self, JsonObject, MetaObject, ToolAnnotations};

use super::arguments::Shape::{Number, OneOf, Switch, Text, Texts};
use super::arguments::{Arguments, Parameter, optional, required, schema};
use super::knowledge;
use crate::base::model::SymbolKind;
use crate::commands::ask::{Reply, Request, Session};
use crate::commands::navigate::deps::Dependencies;
use crate::commands::navigate::explore::Exploration;
use crate::commands::navigate::files::Files;
use crate::commands::navigate::find::{Matches, NameQuery};
use crate::commands::navigate::grep;
use crate::commands::navigate::routes::Routes;
use crate::commands::navigate::search::Results;
use crate::commands::navigate::show::Shown;
use crate::commands::relations::callees::Callees;
use crate::commands::relations::callers::{Callers, DEEPEST};
use crate::commands::relations::impact::Impact;
use crate::commands::relations::refs::References;
use crate::commands::reports::report::Report;
use crate::commands::reports::stats::Stats;
use crate::commands::upkeep::status::{Indexed, Status};
use crate::graph::cycles::Cycles;
use crate::graph::select;
use crate::index;
use crate::render::outline::Outline;
use crate::render::page::{clip, some_of};
use crate::summary::Summary;

pub const INSTRUCTIONS: &str = "\
A fresh index of this repository's code. Use it before grep or reading whole files: explore for a \
                                question, find for a name or text, show for source, trace before \
                                a change, project for the architecture, recall for notes, \
                                history, rules and insights. A symbol is name, Class.method, \
                                path:name or path:line. Every tool takes root (another worktree, \
                                or a dependency's folder) and budget (tokens; 0 for all).";

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    parameters: &'static [Parameter],
    /// Claude Code shows only the names of the other tools, until the agent asks for one.
    is_always_loaded: bool,
    /// Whether it leaves the user's files, notes and labels as they are.
    is_read_only: bool,
    pub run: fn(&Request<'_>, &Arguments) -> Result<Reply>,
}

const COMMON: &[Parameter] =
    &[optional("root", Text, ""), optional("budget", Number(0, 1_000_000), "")];

const RECALLED: &[&str] = &[
    "notes",
    "history",
    "rules",
    "violations",
    "labels",
    "unclassified",
    "insights",
    "hubs",
    "pipelines",
    "bridges",
    "cycles",
    "layers",
    "api",
    "dead",
];

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "explore",
        description: "Answer a question about the code in one call: the symbols that matter, the \
                      call path between them, their source and tests.",
        parameters: &[required("question", Text, "A plain question, an area or some names")],
        is_always_loaded: true,
        is_read_only: true,
        run: |request, arguments| {
            request.ask(|cx| Exploration::of(cx, arguments.needed("question")?))
        },
    },
    Tool {
        name: "find",
        description: "Find symbols by name or part of one (default) or by meaning, or regex hits \
                      in the text by enclosing symbol.",
        parameters: &[
            optional("query", Text, "Omit to list all that pass the filters"),
            optional("by", OneOf(&["name", "meaning", "text"]), ""),
            optional("path", Text, "Only this folder or file"),
            optional("kinds", Texts, "By name: function, class, type…"),
            optional("exported", Switch, ""),
            optional("domain", Text, ""),
            optional("globs", Texts, "By text"),
            optional("ignore_case", Switch, ""),
            optional("whole_word", Switch, ""),
        ],
        is_always_loaded: true,
        is_read_only: true,
        run: find,
    },
    Tool {
        name: "show",
        description: "A symbol's numbered source with its callers, callees and tests, or a file's \
                      source.",
        parameters: &[
            required("target", Text, "Symbol, path or path:start-end"),
            optional("outline", Switch, "Only the file's symbols and line ranges"),
        ],
        is_always_loaded: true,
        is_read_only: true,
        run: show,
    },
    Tool {
        name: "trace",
        description: "Follow the graph: a symbol's callers, callees or refs (every use), the \
                      impact of changing it (dependents, tests, routes), or a file's deps \
                      (imports and importers).",
        parameters: &[
            required("relation", OneOf(&["callers", "callees", "refs", "impact", "deps"]), ""),
            optional("target", Text, "Symbol, or file for deps"),
            optional("depth", Number(1, DEEPEST as u64), "Hops of calls, 1-5"),
            optional("since", Text, "Impact of all changes since this git ref"),
        ],
        is_always_loaded: true,
        is_read_only: true,
        run: trace,
    },
    Tool {
        name: "project",
        description: "The repository as a whole: summary (entry points, modules, key \
                      abstractions), files, import cycles, HTTP routes, usage stats, the index's \
                      status, or reindex (rebuild it; other calls refresh it by themselves). map \
                      and dashboard write an HTML page for the user to open, and give its path.",
        parameters: &[
            required(
                "report",
                OneOf(&[
                    "summary",
                    "files",
                    "cycles",
                    "routes",
                    "stats",
                    "map",
                    "dashboard",
                    "status",
                    "reindex",
                ]),
                "",
            ),
            optional("filter", Text, "For files, a folder or glob; for routes, part of the path"),
        ],
        is_always_loaded: false,
        is_read_only: true,
        run: project,
    },
    Tool {
        name: "recall",
        description: "What the code does not say: saved notes, git history (exact to a symbol's \
                      lines), the architecture rules that bind a path, their violations, domain \
                      labels, a batch of unclassified symbols to label, and insights (all in \
                      brief, or hubs, pipelines, bridges, cycles, layers, api or dead code).",
        parameters: &[
            required("what", OneOf(RECALLED), ""),
            optional(
                "target",
                Text,
                "Only this file or folder; for notes and history, also a symbol",
            ),
            optional("query", Text, "For notes: words to search for"),
            optional("tag", Text, "For notes"),
            optional("since", Text, "For history: a git ref"),
            optional(
                "application",
                Switch,
                "For dead: nothing imports this repository, so judge public names too",
            ),
        ],
        is_always_loaded: false,
        is_read_only: true,
        run: knowledge::recall,
    },
    Tool {
        name: "remember",
        description: "Store or remove a note that outlives the conversation, or the domain label \
                      of some code.",
        parameters: &[
            required(
                "action",
                OneOf(&["add_note", "remove_note", "set_label", "remove_label"]),
                "",
            ),
            optional("text", Text, "The note"),
            optional("on", Text, "The symbol or file that the note is about, and is shown with"),
            optional("tags", Texts, ""),
            optional("id", Text, "Of the note to remove"),
            optional("domain", Text, "One of the config's domains"),
            optional("targets", Texts, "The symbols, files or folders to label"),
        ],
        is_always_loaded: false,
        is_read_only: false,
        run: knowledge::remember,
    },
    Tool {
        name: "logs",
        description: "NameQuery the log files that the config names, with each hit tied to the \
                      symbol that wrote it.",
        parameters: &[
            required("pattern", Text, "A regular expression"),
            optional(
                "level",
                OneOf(&["trace", "debug", "info", "warn", "error", "fatal"]),
                "This level and above",
            ),
            optional("since", Text, "An age such as 2h, or a date"),
        ],
        is_always_loaded: false,
        is_read_only: true,
        run: knowledge::logs,
    },
];

impl Tool {
    pub fn all_parameters(&self) -> impl Iterator<Item = &'static Parameter> {
        self.parameters.iter().chain(COMMON)
    }

    pub fn listing(&self) -> model::Tool {
        let listing = model::Tool::new(self.name, self.description, schema(self.all_parameters()))
            .with_annotations(
                ToolAnnotations::new().read_only(self.is_read_only).open_world(false),
            );
        match self.is_always_loaded {
            true => listing.with_meta(MetaObject(JsonObject::from_iter([(
                "anthropic/alwaysLoad".into(),
                true.into(),
            )]))),
            false => listing,
        }
    }
}

fn find(request: &Request<'_>, arguments: &Arguments) -> Result<Reply> {
    match arguments.text("by") {
        Some("meaning") => request.ask(|cx| Results::of(cx, arguments.needed("query")?)),
        Some("text") => find_text(request, arguments),
        _ => find_name(request, arguments),
    }
}

fn find_name(request: &Request<'_>, arguments: &Arguments) -> Result<Reply> {
    let kind = |name: &String| {
        let known = || some_of(SymbolKind::ALL, SymbolKind::ALL.len());
        SymbolKind::from_name(name)
            .with_context(|| format!("`kinds` has `{}`; use {}", clip(name, 40), known()))
    };
    let search = NameQuery {
        name: arguments.text("query"),
        kinds: &arguments.texts("kinds").iter().map(kind).collect::<Result<Vec<_>>>()?,
        exported: arguments.switch("exported"),
        within: arguments.text("path"),
        domain: arguments.text("domain"),
    };
    request.ask(|cx| Matches::of(cx, &search))
}

fn find_text(request: &Request<'_>, arguments: &Arguments) -> Result<Reply> {
    let query = grep::Query {
        pattern: arguments.needed("query")?.into(),
        ignore_case: arguments.switch("ignore_case"),
        whole_word: arguments.switch("whole_word"),
        paths: arguments.text("path").map(String::from).into_iter().collect(),
        globs: arguments.texts("globs"),
        ..Default::default()
    };
    request.ask(|cx| grep::as_typed(cx, query))
}

fn show(request: &Request<'_>, arguments: &Arguments) -> Result<Reply> {
    let target = arguments.needed("target")?;
    match arguments.switch("outline") {
        true => request.ask(|cx| Ok(Outline::of(select::file(cx, target)?))),
        false => request.ask(|cx| Shown::of(cx, target)),
    }
}

fn trace(request: &Request<'_>, arguments: &Arguments) -> Result<Reply> {
    let relation = arguments.needed("relation")?;
    if let Some(since) = (relation == "impact").then(|| arguments.text("since")).flatten() {
        let target = arguments.text("target");
        return request.ask(|cx| Impact::of(cx, target, Some(since)));
    }
    let (target, depth) = (arguments.needed("target")?, || arguments.number("depth").unwrap_or(1));
    match relation {
        "callers" => request.ask(|cx| Callers::of(cx, target, depth())),
        "callees" => request.ask(|cx| Callees::of(cx, target, depth(), false)),
        "refs" => request.ask(|cx| References::of(cx, target, &[])),
        "impact" => request.ask(|cx| Impact::of(cx, Some(target), None)),
        _ => request.ask(|cx| Dependencies::of(cx, target)),
    }
}

fn project(request: &Request<'_>, arguments: &Arguments) -> Result<Reply> {
    match arguments.needed("report")? {
        "files" => request.ask(|cx| Files::of(cx, arguments.text("filter"), &[])),
        "cycles" => request.ask(|cx| Ok(Cycles::of(cx.graph, false))),
        "routes" => request.ask(|cx| Ok(Routes::of(cx.graph, arguments.text("filter")))),
        "stats" => request.ask(|cx| Ok(Stats::of(cx))),
        // This tool runs without a prompt, so it takes no path and starts no browser.
        "map" => request.ask(|cx| Report::Map.write(cx, None)),
        "dashboard" => request.ask(|cx| Report::Dashboard.write(cx, None)),
        "status" => request.tell(&Status::of(request.workspace()?)),
        "reindex" => {
            let (began, options) = (
                Instant::now(),
                index::Options { force: true, verify: true, progress: request.progress },
            );
            request.tell(&Indexed::of(
                &Session::open(request.workspace()?, options)?,
                began.elapsed(),
            )?)
        }
        _ => request.ask(|cx| Ok(Summary::of(cx))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::setup::ALLOWED_TOOLS;

    #[test]
    fn every_conversation_pays_for_under_3500_characters() {
        let loaded = TOOLS.iter().filter(|tool| tool.is_always_loaded).map(Tool::listing);
        let schemas =
            loaded.map(|tool| json!([tool.name, tool.description, tool.input_schema]).to_string());
        let size =
            INSTRUCTIONS.chars().count() + schemas.map(|text| text.chars().count()).sum::<usize>();
        assert!(size < 3500, "{size}");
    }

    #[test]
    fn install_allows_only_tools_that_exist() {
        for name in ALLOWED_TOOLS {
            assert!(TOOLS.iter().any(|tool| tool.name == *name), "{name}");
        }
    }
}
