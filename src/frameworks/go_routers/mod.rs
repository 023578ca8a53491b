//! chi, Echo, Gin and Fiber: the prefixes that reach routes through closures and function calls.

use super::Framework;
use super::application::{Application, place};
use super::mounts::{self, Mount};
use super::syntax::{Call, Source, Token, calls, last_word};

pub const FRAMEWORK: Framework = Framework {
    signs: "github.com/go-chi/chi github.com/labstack/echo github.com/gin-gonic/gin \
            github.com/gofiber/fiber github.com/gorilla/mux",
    read,
};

fn read(app: &mut Application<'_>) {
    let mut mounts = Vec::new();
    for source in app.sources_with("go", "Route Mount Group") {
        mounts_in(&source, &mut mounts);
    }
    mounts::apply(&mounts, &mut app.routes);
}

fn mounts_in<'a>(source: &Source<'a>, mounts: &mut Vec<Mount<'a>>) {
    let tokens = source.tokens();
    let mut groups: Vec<(&str, String)> = Vec::new();
    for call in calls(&tokens) {
        let at = (source.file, call.lines.start);
        let function =
            |name: &Token<'_>| source.symbol(name).filter(|it| it.kind().is_callable()).map(place);
        if let Some(prefix) = group(&call, &groups) {
            groups.extend(call.assigned_to().map(|name| (name, prefix)));
        } else if matches!(call.name, "Route" | "Mount")
            && call.receiver().is_some()
            && call.arguments().count() == 2
        {
            let region = match call.argument(1) {
                [first, ..] if first.is("func") => Some((source.file, call.lines)),
                mounted => last_word(mounted).and_then(function),
            };
            mounts.extend(region.map(|region| Mount { region, prefix: call.path(0), at }));
        } else if let Some(prefix) = call.arguments().find_map(|argument| passed(argument, &groups))
        {
            let mut sites = crate::snapshot::Site::within(source.file, call.lines)
                .filter(|it| it.name() == call.name);
            mounts.extend(sites.find_map(|site| site.to()).map(|callee| Mount {
                region: place(callee),
                prefix,
                at,
            }));
        }
    }
}

fn known(name: &Token<'_>, groups: &[(&str, String)]) -> Option<String> {
    groups.iter().rfind(|group| name.is(group.0)).map(|group| group.1.clone())
}

/// The prefix of `parent.Group("/a")`.
fn group(call: &Call<'_, '_>, groups: &[(&str, String)]) -> Option<String> {
    let is_group = call.name == "Group" && !call.argument(0).first()?.is("func");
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
