//! chi, Echo, Gin and Fiber: the prefixes that reach routes through closures and function calls.

mod loose;

use self::loose::Loose;
use super::Framework;
use super::application::{Application, place};
use super::mounts::{self, Mount};
use super::syntax::{Call, Source, Token, calls, last_word};
use crate::snapshot::Site;

pub const FRAMEWORK: Framework = Framework {
    signs: "github.com/go-chi/chi github.com/labstack/echo github.com/gin-gonic/gin \
            github.com/gofiber/fiber github.com/gorilla/mux",
    read,
};

fn read(app: &mut Application<'_>) {
    let (mut mounts, mut loose) = (Vec::new(), Loose::default());
    for source in app.sources_with("go", "Route Mount Group PathPrefix chi") {
        let tokens = source.tokens();
        mounts_in(&source, &tokens, &mut mounts);
        loose.gather(source.file, &tokens);
    }
    loose.mount(&mut mounts);
    mounts::apply(&mounts, &mut app.routes);
}

fn mounts_in<'a>(source: &Source<'a>, tokens: &[Token<'_>], mounts: &mut Vec<Mount<'a>>) {
    let file = source.file;
    let function = |name: &Token<'_>| source.symbol(name).filter(|it| it.kind().is_callable());
    let is_mount = |call: &Call<'_, '_>| {
        matches!(call.name, "Route" | "Mount")
            && call.receiver().is_some()
            && call.arguments().count() == 2
    };
    // chi's `api := chi.NewRouter()` gets its prefix from a later `r.Mount("/api", api)`.
    let of_variables: Vec<_> =
        calls(tokens).filter(|it| is_mount(it) && it.argument(1).len() == 1).collect();
    let mounting = |variable: &str, line: u32| {
        let is_beside = |it: &Call<'_, '_>| file.symbol_at(it.lines.start) == file.symbol_at(line);
        let mount =
            of_variables.iter().find(|it| it.argument(1)[0].is(variable) && is_beside(it))?;
        Some((mount.path(0), (file, mount.lines.start)))
    };
    let mut groups: Vec<(&str, String)> = Vec::new();
    for call in calls(tokens).filter(|it| !it.before.last().is_some_and(|it| it.is("func"))) {
        let line = call.lines.start;
        let mounted = call.receiver().and_then(|it| mounting(it.text, line));
        let (outer, at) = mounted.clone().unwrap_or((String::new(), (file, line)));
        let callee = || {
            Site::within(file, call.lines).filter(|it| it.name() == call.name).find_map(Site::to)
        };
        let mut mount = |region: Option<_>, prefix, at| {
            mounts.extend(region.map(|region| Mount { region, prefix, at }))
        };
        if let Some(prefix) = group(&call, &groups) {
            groups.extend(call.assigned_to().map(|name| (name, prefix)));
        } else if is_mount(&call) || call.name == "Group" {
            let prefix = if is_mount(&call) { call.path(0) } else { String::new() };
            let region = match call.arguments().last().unwrap_or_default() {
                [first, ..] if first.is("func") => Some((file, call.lines)),
                mounted => last_word(mounted).and_then(function).map(place),
            };
            mount(region, format!("{outer}/{prefix}"), at);
        } else if mounted.is_some() {
            mount(Some((file, call.lines)), outer, at);
        } else if let Some((prefix, at)) = call.assigned_to().and_then(|it| mounting(it, line)) {
            mount(callee().map(place), prefix, at);
        } else if let Some(prefix) = call.arguments().find_map(|it| passed(it, &groups)) {
            mount(callee().map(place), prefix, at);
        } else if let Some(callee) = callee().filter(|it| takes_router(it.signature())) {
            let given = call.arguments().find_map(|it| mounting(it.first()?.text, line));
            let (prefix, at) = given.unwrap_or((outer, at));
            mount(Some(place(callee)), prefix, at);
        }
    }
}

/// Such a function adds its routes where it is called.
fn takes_router(signature: &str) -> bool {
    ["chi.Router)", "chi.Router,", "gin.RouterGroup", "echo.Group", "fiber.Router", "mux.Router"]
        .iter()
        .any(|name| {
            signature.rsplit_once(')').is_some_and(|it| format!("{})", it.0).contains(name))
        })
}

fn known(name: &Token<'_>, groups: &[(&str, String)]) -> Option<String> {
    groups.iter().rfind(|group| name.is(group.0)).map(|group| group.1.clone())
}

/// The prefix of `parent.Group("/a")`.
fn group(call: &Call<'_, '_>, groups: &[(&str, String)]) -> Option<String> {
    let is_group =
        matches!(call.name, "Group" | "PathPrefix") && !call.argument(0).first()?.is("func");
    let outer = known(call.receiver().filter(|_| is_group)?, groups).unwrap_or_default();
    Some(format!("{outer}/{}", call.path(0)))
}

/// The prefix of an argument that is a group.
fn passed(argument: &[Token<'_>], groups: &[(&str, String)]) -> Option<String> {
    match argument {
        [name] => known(name, groups),
        [_, _, _, _] => group(&Call::at(&argument[..2], &argument[2..])?, groups),
        _ => None,
    }
}
