//! NestJS: the global prefix and URI versions, which the controllers do not show.

use super::Framework;
use super::application::{Application, Route, joined};
use super::syntax::{annotations, calls, strings};
use crate::base::paths::shared_folders;
use crate::snapshot::{File, Symbol};

pub const FRAMEWORK: Framework = Framework { signs: "@nestjs/core", read };

/// What one application's start-up sets.
struct Settings<'a> {
    file: File<'a>,
    prefix: String,
    excluded: Vec<String>,
    /// With URI versioning: what stands before a version, and the default versions.
    versioning: Option<(String, Vec<String>)>,
}

fn owned(tokens: Option<&[super::syntax::Token<'_>]>) -> Vec<String> {
    strings(tokens.unwrap_or_default()).into_iter().map(str::to_owned).collect()
}

fn read(app: &mut Application<'_>) {
    let mut all = Vec::new();
    for source in app.sources_with("script", "setGlobalPrefix enableVersioning NestFactory") {
        let tokens = source.tokens();
        let call = |name| calls(&tokens).find(|call| call.name == name);
        let prefix = call("setGlobalPrefix");
        let by_uri = call("enableVersioning")
            .filter(|it| it.option("type").is_none_or(|it| it.iter().any(|it| it.is("URI"))));
        if prefix.is_some() || by_uri.is_some() {
            all.push(Settings {
                file: source.file,
                prefix: prefix.as_ref().map(|it| it.path(0)).unwrap_or_default(),
                excluded: owned(prefix.and_then(|it| it.option("exclude"))),
                versioning: by_uri.map(|it| {
                    (
                        owned(it.option("prefix")).pop().unwrap_or("v".into()),
                        owned(it.option("defaultVersion")),
                    )
                }),
            });
        }
    }
    let is_controller = |class: Symbol<'_>| class.decorators().any(|it| it == "Controller");
    for route in std::mem::take(&mut app.routes) {
        let handler = route.handler.filter(|it| {
            it.file().language().family == "script" && it.owner().is_some_and(is_controller)
        });
        let nearest = all.iter().max_by_key(|it| shared_folders(it.file.path(), route.file.path()));
        let (Some(handler), Some(settings)) = (handler, nearest) else {
            app.routes.push(route);
            continue;
        };
        let is_excluded = settings.excluded.iter().any(|it| joined(&[it]) == route.path);
        let prefix = if is_excluded { "" } else { &settings.prefix };
        for version in versions(app, handler, settings) {
            app.routes
                .push(Route { path: joined(&[prefix, &version, &route.path]), ..route.clone() });
        }
    }
}

/// The part of the path for each version that a handler serves.
fn versions<'a>(
    app: &Application<'a>,
    handler: Symbol<'a>,
    settings: &Settings<'_>,
) -> Vec<String> {
    let mut versions = Vec::new();
    if let (Some((lead, defaults)), Some(source)) =
        (&settings.versioning, app.source(handler.file()))
    {
        let tokens = source.tokens();
        let annotations = annotations(&tokens);
        let of_class = || annotations.named(handler.owner()?, "Controller")?.option("version");
        let own = annotations.named(handler, "Version").map(|it| it.inside).or_else(of_class);
        let names = if own.is_some() { owned(own) } else { defaults.clone() };
        versions.extend(names.iter().map(|name| format!("{lead}{name}")));
    }
    if versions.is_empty() { vec![String::new()] } else { versions }
}
