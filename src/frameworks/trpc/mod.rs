//! tRPC's procedures, under the keys of the routers around them.

use super::Framework;
use super::application::Application;
use super::syntax::{Call, Source, Token, arguments, calls};
use crate::base::model::Lines;
use crate::snapshot::{File, Symbol};

pub const FRAMEWORK: Framework = Framework { signs: "@trpc/server", read };

/// An adapter chooses where the procedures are served, so that part is shown as not worked out.
const ENDPOINT: &str = "${trpc}";
const DEEPEST: usize = 8;

struct Entry<'a> {
    /// The variable that holds its router.
    router: Option<Symbol<'a>>,
    key: String,
    place: (File<'a>, Lines),
    value: Value<'a>,
}

enum Value<'a> {
    Procedure(&'static str),
    Named(Symbol<'a>),
}

fn is_router(call: &Call<'_, '_>) -> bool {
    (call.name == "router" || call.name.starts_with("create") && call.name.ends_with("Router"))
        && matches!(call.inside, [object] if object.is("{"))
}

fn read(app: &mut Application<'_>) {
    let mut entries = Vec::new();
    for source in
        app.sources_with("script", "router createTRPCRouter createRouter TRPCRouterRecord")
    {
        let tokens = source.tokens();
        let mut end = 0;
        for call in calls(&tokens).filter(is_router) {
            if call.lines.start > end {
                end = call.lines.end;
                let router =
                    source.file.symbol_at(call.lines.start).and_then(|it| it.with_owners().last());
                object(&source, &call.inside[0], router, "", &mut entries);
            }
        }
        for record in tokens.windows(3).filter(|it| it[1].is("satisfies")) {
            if record[2].is("TRPCRouterRecord") {
                let router =
                    source.file.symbol_at(record[0].line).and_then(|it| it.with_owners().last());
                object(&source, &record[0], router, "", &mut entries);
            }
        }
    }
    let is_mounted = |router| {
        entries.iter().any(|it| matches!(it.value, Value::Named(named) if Some(named) == router))
    };
    for entry in entries.iter().filter(|entry| !is_mounted(entry.router)) {
        serve(app, &entries, entry, "", 0);
    }
}

fn object<'a>(
    source: &Source<'a>,
    body: &Token<'_>,
    router: Option<Symbol<'a>>,
    outer: &str,
    entries: &mut Vec<Entry<'a>>,
) {
    for property in arguments(&body.inner).filter(|it| it.len() == 1 || it[1].is(":")) {
        let (key, value) =
            (format!("{outer}{}", property[0].text), property.get(2..).unwrap_or(property));
        let Some(last) = value.last() else { continue };
        let call = value.len().checked_sub(2).and_then(|at| Call::at(&[], &value[at..]));
        let value = match call {
            Some(call) if is_router(&call) => {
                object(source, &call.inside[0], router, &format!("{key}."), entries);
                continue;
            }
            Some(Call { name: "query" | "subscription", .. }) => Some(Value::Procedure("GET")),
            Some(Call { name: "mutation", .. }) => Some(Value::Procedure("POST")),
            _ => source.symbol(last).map(Value::Named),
        };
        let place = (source.file, Lines { start: property[0].line, end: last.end_line });
        entries.extend(value.map(|value| Entry { router, key, place, value }));
    }
}

fn serve<'a>(
    app: &mut Application<'a>,
    entries: &[Entry<'a>],
    entry: &Entry<'a>,
    outer: &str,
    depth: usize,
) {
    let key = format!("{outer}{}", entry.key);
    let (file, lines) = entry.place;
    let (method, handler) = match entry.value {
        Value::Procedure(method) => {
            (method, file.symbols().find(|it| it.line() == lines.start && it.owner().is_some()))
        }
        Value::Named(named) if entries.iter().any(|it| it.router == Some(named)) => {
            let inner = entries.iter().filter(|it| it.router == Some(named) && depth < DEEPEST);
            return inner.for_each(|it| serve(app, entries, it, &format!("{key}."), depth + 1));
        }
        Value::Named(named) => match named
            .outgoing()
            .map(|it| it.name())
            .filter(|it| matches!(*it, "query" | "mutation"))
            .last()
        {
            Some(kind) => (if kind == "query" { "GET" } else { "POST" }, Some(named)),
            None => return,
        },
    };
    app.serve(entry.place, method, &[ENDPOINT, &key], handler).name = key.clone();
}
