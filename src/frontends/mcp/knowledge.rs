//! The tools for what the code does not say. They are three, so that only the one that merely reads
//! is pre-allowed.

use anyhow::{Context as _, Result, anyhow};

use super::arguments::Arguments;
use crate::commands::ask::{Reply, Request};
use crate::commands::knowledge::history::History;
use crate::commands::knowledge::insights::{Insights, Kind};
use crate::commands::knowledge::labels::{Batch, Labelled, Labels, USUAL_BATCH};
use crate::commands::knowledge::logs::{Logs, Query};
use crate::commands::knowledge::rules::{Bindings, Check};
use crate::memory::note_view::{Changed, Notes};

pub fn recall(request: &Request<'_>, arguments: &Arguments) -> Result<Reply> {
    let target = || arguments.text("target");
    match arguments.needed("what")? {
        "notes" => match arguments.text("query") {
            Some(query) => {
                request.ask(|cx| Ok(crate::commands::knowledge::notes::search(cx, query)))
            }
            None => request.ask(|cx| Notes::list(cx, target(), arguments.text("tag"))),
        },
        "history" => request.ask(|cx| History::of(cx, target(), arguments.text("since"))),
        "rules" => request.ask(|cx| Bindings::of(cx, target().unwrap_or("."))),
        "violations" => request.ask(|cx| Ok(Check::of(cx))),
        "labels" => request.ask(|cx| Labels::of(cx, target())),
        "unclassified" => request.ask(|cx| Batch::of(cx, target(), USUAL_BATCH)),
        what => {
            let kind = Kind::ALL.iter().copied().find(|kind| kind.name() == what);
            request.ask(|cx| Insights::of(cx, kind, target(), arguments.switch("application")))
        }
    }
}

pub fn remember(request: &Request<'_>, arguments: &Arguments) -> Result<Reply> {
    let targets = || {
        Some(arguments.texts("targets"))
            .filter(|all| !all.is_empty())
            .context("`targets` is missing")
    };
    match arguments.needed("action")? {
        "add_note" => request.ask(|cx| {
            Changed::by_adding(
                cx,
                arguments.needed("text")?,
                arguments.text("on"),
                &arguments.texts("tags"),
            )
        }),
        "remove_note" => request.ask(|cx| Changed::by_removing(cx, arguments.needed("id")?)),
        "set_label" => {
            let domain = arguments.needed("domain")?;
            let choices: Vec<_> =
                targets()?.into_iter().map(|target| (domain.into(), target)).collect();
            request.ask(|cx| Labelled::by_setting(cx, &choices))
        }
        _ => request.ask(|cx| Labelled::by_removing(cx, &targets()?)),
    }
}

pub fn logs(request: &Request<'_>, arguments: &Arguments) -> Result<Reply> {
    let level = arguments
        .text("level")
        .map(str::parse)
        .transpose()
        .map_err(|fault: String| anyhow!(fault))?;
    let query =
        Query { pattern: arguments.needed("pattern")?, level, since: arguments.text("since") };
    request.ask(|cx| Logs::of(cx, &query))
}
