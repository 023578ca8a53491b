//! ASP.NET Core: controllers, minimal APIs and Razor Pages, and Entity Framework's migrations.

mod controllers;

use super::Framework;
use super::application::{Application, classes};
use super::mounts::{self, Mount};
use super::syntax::{
    Call, HOLE, Source, Token, arguments, calls, chain, last_word, string, strings,
};
use super::tables::in_order_of_migration;
use crate::base::model::Lines;

pub const FRAMEWORK: Framework = Framework {
    signs: "Microsoft.NET.Sdk.Web Microsoft.AspNetCore Microsoft.EntityFrameworkCore",
    read,
};

fn read(app: &mut Application<'_>) {
    controllers::read(app);
    let mut mounts = Vec::new();
    for source in
        app.sources_with("csharp", "MapGet MapPost MapPut MapPatch MapDelete MapMethods MapGroup")
    {
        minimal_api(app, &source, &mut mounts);
    }
    mounts::apply(&mounts, &mut app.routes);
    razor_pages(app);
    razor_components(app);
    migrations(app);
}

fn minimal_api<'a>(app: &mut Application<'a>, source: &Source<'a>, mounts: &mut Vec<Mount<'a>>) {
    let tokens = source.tokens();
    let mut groups: Vec<(&str, String)> = Vec::new();
    for first in calls(&tokens) {
        let Some(receiver) = first.receiver().and_then(|it| it.word()) else { continue };
        let known = groups.iter().rfind(|group| group.0 == receiver);
        let (mut prefix, variable) =
            (known.map(|it| it.1.clone()).unwrap_or_default(), first.assigned_to());
        for call in chain(first) {
            let (verbs, handler) = match call.name.strip_prefix("Map") {
                Some("Group") => {
                    prefix = format!("{prefix}/{}", call.path(0));
                    continue;
                }
                Some(verb @ ("Get" | "Post" | "Put" | "Patch" | "Delete")) => {
                    (vec![verb], call.argument(1))
                }
                Some("Methods") => (strings(call.argument(1)), call.argument(2)),
                Some(_) if !prefix.is_empty() => {
                    let mounted = app.graph.symbols_named(call.name).map(super::application::place);
                    mounts.extend(mounted.map(|region| Mount {
                        region,
                        prefix: prefix.clone(),
                        at: (source.file, call.lines.start),
                    }));
                    continue;
                }
                _ => continue,
            };
            let method = |tokens: &[Token<'_>]| {
                let is_named = tokens.iter().all(|token| token.word().is_some() || token.is("."));
                let named = last_word(tokens).filter(|_| is_named);
                named.and_then(|name| source.symbol(name)).filter(|it| it.kind().is_callable())
            };
            // An application's own overloads may take the handler first, and only pass it on.
            let (path, handler) = match method(call.argument(0)) {
                Some(first) => (format!("{HOLE}{receiver}}}/{}", call.path(1)), Some(first)),
                None => (call.path(0), method(handler)),
            };
            let is_overload =
                source.file.symbol_at(call.lines.start).is_some_and(|it| it.name() == call.name);
            for verb in verbs.into_iter().filter(|_| !is_overload) {
                app.serve((source.file, call.lines), verb, &[&prefix, &path], handler);
            }
        }
        groups.extend(variable.filter(|_| !prefix.is_empty()).map(|name| (name, prefix)));
    }
}

fn razor_pages(app: &mut Application<'_>) {
    for page in
        app.sources(|file| file.path().ends_with(".cshtml") && file.path().contains("Pages/"))
    {
        let directive = page.text.lines().zip(1..).find_map(|(text, line)| {
            Some((text.trim_start_matches('\u{feff}').strip_prefix("@page")?, line))
        });
        let (Some((own, line)), Some((above, below))) =
            (directive, page.file.path().rsplit_once("Pages/"))
        else {
            continue;
        };
        let own = own.trim().trim_matches('"');
        let area = above.rsplit_once("Areas/").map_or("", |(_, area)| area);
        let code = app.graph.file_at(&format!("{}.cs", page.file.path()));
        let handler = code.and_then(|file| classes(file).next());
        let name = below.trim_end_matches(".cshtml");
        let folder = name.strip_suffix("Index").filter(|it| it.is_empty() || it.ends_with('/'));
        let paths = match own.trim_start_matches('~').strip_prefix('/') {
            Some(absolute) => vec![["", "", absolute]],
            None => folder.into_iter().chain([name]).map(|name| [area, name, own]).collect(),
        };
        for path in paths {
            app.serve((page.file, Lines { start: line, end: line }), "ANY", &path, handler);
        }
    }
}

/// The server routes to a component only where it renders them.
fn razor_components(app: &mut Application<'_>) {
    const MAPPING: &str = "MapRazorComponents";
    if !app.sources_with("csharp", MAPPING).iter().any(|it| it.text.contains(MAPPING)) {
        return;
    }
    for page in app.sources(|file| file.path().ends_with(".razor")) {
        for (text, line) in page.text.trim_start_matches('\u{feff}').lines().zip(1..) {
            if let Some(path) = text.strip_prefix("@page ") {
                let place = (page.file, Lines { start: line, end: line });
                app.serve(place, "GET", &[path.trim().trim_matches('"')], None);
            }
        }
    }
}

fn migrations(app: &mut Application<'_>) {
    let mut sources = app.sources_with("csharp", "MigrationBuilder");
    sources.sort_by_cached_key(|source| in_order_of_migration(source.file.path()));
    for source in &sources {
        let (tokens, file) = (source.tokens(), source.file);
        let is_done = |call: &Call<'_, '_>| {
            file.symbol_at(call.lines.start).is_some_and(|it| it.name() == "Up")
        };
        for call in calls(&tokens).filter(is_done) {
            let text = |key| call.option(key).and_then(string);
            let (Some(name), at) = (text("name"), (file, call.lines.start)) else { continue };
            match (
                call.name,
                text("table").and_then(|table| app.tables.get(table)),
                text("newName"),
            ) {
                ("AddColumn", Some(table), _) => table.add(name, at),
                ("DropColumn", Some(table), _) => table.remove(name),
                ("RenameColumn", Some(table), Some(new)) => table.rename(name, new, at),
                ("RenameTable", _, Some(new)) => app.tables.rename(name, new),
                ("DropTable", ..) => drop(app.tables.remove(name)),
                ("CreateTable", ..) => {
                    let table = app.tables.create(name, (file, call.lines));
                    let columns = call.option("columns").and_then(|it| it.last());
                    for column in columns.iter().flat_map(|body| arguments(&body.inner)) {
                        table.add(column[0].text, (file, column[0].line));
                    }
                }
                _ => {}
            }
        }
    }
    // A `DbSet<Order> Orders` stores its class in the table of its own name.
    let has_schema = !app.tables.is_empty();
    for source in app.sources_with("csharp", "DbSet") {
        for (_, from) in super::syntax::places(&source.tokens()) {
            if let [set, _, class, _, name, ..] = from
                && set.is("DbSet")
                && let Some(model) = source.symbol(class)
            {
                match has_schema {
                    true => app.tables.store(name.text, model),
                    false if name.word().is_none() || !model.kind().is_type() => {}
                    // An interface of the context lists the same sets again.
                    false if app.tables.get(name.text).is_some() => {}
                    false => app.tables.declare(name.text, model),
                }
            }
        }
    }
}
