//! The one table of commands. The command line, the MCP tools with their schemas, and the allow
//! rules that `install` writes all come from it.

use anyhow::Result;

use super::arguments::Run;
use super::ask::{Reply, Request};
use super::tools::Choice::{Always, Default, Named, ValueOf};
use super::tools::{
    EXPLORE, FIND, Field, LOGS, Offer, PROJECT, RECALL, REMEMBER, SHOW, TRACE, Tool, list, one,
};
use super::{knowledge, navigate, relations, reports, upkeep};

pub struct Row {
    pub name: &'static str,
    access: Access,
    pub offers: &'static [Offer],
}

/// Whether an agent may run a command without a prompt. One that may must not write to a chosen
/// path, run a chosen program or print a file that is not indexed.
enum Access {
    PreAllowed,
    PreAllowedSubcommands(&'static [&'static str]),
    Prompted,
}

/// A row gives a variant, its parser and its dispatch at once, so none can be forgotten.
macro_rules! commands {
    ($($variant:ident $name:literal $arguments:ty, $access:expr, [$($offer:expr),* $(,)?];)+) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $(#[command(name = $name)] $variant($arguments),)+
        }

        impl Command {
            pub fn run(self, request: Request<'_>) -> Result<Reply> {
                match self {
                    $(Self::$variant(arguments) => arguments.run(request),)+
                }
            }
        }

        pub const ROWS: &[Row] = {
            use Access::*;
            &[$(Row { name: $name, access: $access, offers: &[$($offer),*] },)+]
        };
    };
}

const HOPS: &[Field] = &[one("target", "symbols"), one("depth", "depth")];
const INSIGHT: &[Field] = &[one("target", "within"), one("application", "application")];
const LEVELS: &[&str] = &["trace", "debug", "info", "warn", "error", "fatal"];

commands! {
    Summary "summary" navigate::summary::Arguments, PreAllowed, [
        PROJECT.offer(Named("summary"), &[]),
    ];
    Files "files" navigate::files::Arguments, PreAllowed, [
        PROJECT.offer(Named("files"), &[one("filter", "path")]),
    ];
    Outline "outline" navigate::outline::Arguments, PreAllowed, [
        SHOW.offer(Always, &[one("target", "file")]).only_with("outline"),
    ];
    Deps "deps" navigate::deps::Arguments, PreAllowed, [
        TRACE.offer(Named("deps"), &[one("target", "file")]),
    ];
    Cycles "cycles" navigate::cycles::Arguments, PreAllowed, [
        PROJECT.offer(Named("cycles"), &[one("all", "all")]),
    ];
    Routes "routes" navigate::routes::Arguments, PreAllowed, [
        PROJECT.offer(Named("routes"), &[one("filter", "text")]),
    ];
    Find "find" navigate::find::Arguments, PreAllowed, [
        FIND.offer(Default("name"), &[
            one("query", "name"), one("path", "within"), list("kinds", "kind"),
            one("exported", "exported"), one("domain", "domain"),
        ]),
    ];
    Show "show" navigate::show::Arguments, PreAllowed, [
        SHOW.offer(Always, &[one("target", "targets"), list("targets", "targets")]),
    ];
    Grep "grep" navigate::grep::arguments::Arguments, PreAllowed, [
        FIND.offer(Named("text"), &[
            one("query", "pattern"), one("path", "paths"), list("globs", "globs"),
            one("ignore_case", "ignore_case"), one("whole_word", "word_regexp"),
            one("source", "source"), one("context", "context"),
            one("files_only", "files_with_matches"),
        ]),
    ];
    Search "search" navigate::search::Arguments, PreAllowed, [
        FIND.offer(Named("meaning"), &[one("query", "words")]),
    ];
    Explore "explore" navigate::explore::Arguments, PreAllowed, [
        EXPLORE.offer(Always, &[one("question", "words")]),
    ];

    Refs "refs" relations::refs::Arguments, PreAllowed, [
        TRACE.offer(Named("refs"), &[one("target", "symbols"), list("kinds", "kind")]),
    ];
    Callers "callers" relations::callers::Arguments, PreAllowed, [
        TRACE.offer(Named("callers"), HOPS),
    ];
    Callees "callees" relations::callees::Arguments, PreAllowed, [
        TRACE.offer(Named("callees"), &[
            one("target", "symbols"), one("depth", "depth"), one("unresolved", "unresolved"),
        ]),
    ];
    Trace "trace" relations::trace::Arguments, PreAllowed, [
        TRACE.offer(Named("path"), &[one("target", "from"), one("to", "to")]),
    ];
    Impact "impact" relations::impact::Arguments, PreAllowed, [
        TRACE.offer(Named("impact"), &[
            one("target", "symbols"), one("since", "since"), one("tests", "tests"),
        ]),
    ];

    History "history" knowledge::history::Arguments, PreAllowed, [
        RECALL.offer(Named("history"), &[one("target", "target"), one("since", "since")]),
    ];
    Insights "insights" knowledge::insights::Arguments, PreAllowed, [
        RECALL.offer(Named("insights"), INSIGHT),
        RECALL.offer(ValueOf("kind"), INSIGHT),
    ];
    Check "check" knowledge::rules::Arguments, PreAllowed, [
        RECALL.offer(Named("violations"), &[]),
        RECALL.offer(Named("rules"), &[]).with_words(&["--for=."]),
        RECALL.offer(Named("rules"), &[one("target", "path")]).only_with("target"),
    ];
    Note "note" knowledge::notes::Arguments, PreAllowedSubcommands(&["list", "search"]), [
        RECALL.offer(Named("notes"), &[one("target", "on"), one("tag", "tag")])
            .with_words(&["list"]),
        RECALL.offer(Named("notes"), &[one("query", "words")])
            .with_words(&["search"]).only_with("query"),
        REMEMBER
            .offer(Named("add_note"), &[one("text", "text"), one("on", "on"), list("tags", "tags")])
            .with_words(&["add"]),
        REMEMBER.offer(Named("remove_note"), &[one("id", "id")]).with_words(&["remove"]),
    ];
    Label "label" knowledge::labels::Arguments, PreAllowedSubcommands(&["list"]), [
        RECALL.offer(Named("labels"), &[one("target", "within")]).with_words(&["list"]),
        RECALL.offer(Named("unclassified"), &[one("target", "within")])
            .with_words(&["list", "--unclassified"]),
        REMEMBER.offer(Named("set_label"), &[one("domain", "domain"), list("targets", "targets")])
            .with_words(&["set"]),
        REMEMBER.offer(Named("remove_label"), &[list("targets", "targets")])
            .with_words(&["remove"]),
    ];
    Logs "logs" knowledge::logs::Arguments, Prompted, [
        LOGS.offer(Always, &[
            one("pattern", "pattern"), Field { values: LEVELS, ..one("level", "level") },
            one("since", "since"),
        ]),
    ];

    Stats "stats" reports::stats::Arguments, Prompted, [PROJECT.offer(Named("stats"), &[])];
    Audit "audit" reports::audit::Arguments, Prompted, [];
    Bench "bench" reports::bench::Arguments, Prompted, [];
    Export "export" reports::export::Arguments, Prompted, [];
    // Their tool runs without a prompt, so there they take no path and start no browser.
    Map "map" reports::report::MapArguments, Prompted, [
        PROJECT.offer(Named("map"), &[]).with_words(&["--no-open"]),
    ];
    Dashboard "dashboard" reports::report::DashboardArguments, Prompted, [
        PROJECT.offer(Named("dashboard"), &[]).with_words(&["--no-open"]),
    ];

    Index "index" upkeep::index::Arguments, Prompted, [
        PROJECT.offer(Named("reindex"), &[]).with_words(&["--force"]),
    ];
    Model "model" upkeep::model::Arguments, Prompted, [];
    Status "status" upkeep::status::Arguments, PreAllowed, [PROJECT.offer(Named("status"), &[])];
    Watch "watch" upkeep::watch::Arguments, Prompted, [];
    Clean "clean" upkeep::clean::Arguments, Prompted, [];
    Trust "trust" upkeep::trust::Arguments, Prompted, [];
    Config "config" upkeep::config::Arguments, Prompted, [];
}

/// The command lines that an agent may start without a prompt, such as `note list`.
pub fn pre_allowed() -> impl Iterator<Item = String> {
    ROWS.iter().flat_map(|Row { name, access, .. }| match access {
        Access::PreAllowed => vec![(*name).to_owned()],
        Access::PreAllowedSubcommands(all) => {
            all.iter().map(|sub| format!("{name} {sub}")).collect()
        }
        Access::Prompted => Vec::new(),
    })
}

/// Every tool that offers a command, those that are always loaded first.
pub fn tools() -> Vec<&'static Tool> {
    let mut tools: Vec<&Tool> = ROWS.iter().flat_map(|row| row.offers).map(|it| it.tool).collect();
    tools.sort_by_key(|tool| (!tool.is_always_loaded, tool.name));
    tools.dedup();
    tools
}
