//! The actions of controllers, by their attributes or else by the conventional route.

use crate::base::model::SymbolFlags;
use crate::frameworks::application::{Application, classes, lineage, methods, place};
use crate::frameworks::inflection::lower_with;
use crate::frameworks::syntax::{Call, annotations, calls};
use crate::snapshot::Symbol;

pub fn read(app: &mut Application<'_>) {
    let mentions = |word| {
        app.sources_with("csharp", word).into_iter().filter(move |it| it.text.contains(word))
    };
    // A transformer is code, and is not run. The one that the framework's manual shows is assumed.
    let is_slugified = mentions("RouteTokenTransformerConvention").next().is_some();
    let conventional = mentions("MapControllerRoute").find_map(|source| {
        let tokens = source.tokens();
        let patterns = calls(&tokens)
            .filter(|it| it.name == "MapControllerRoute")
            .flat_map(|it| crate::frameworks::syntax::strings(it.inside));
        patterns.into_iter().find(|it| it.starts_with("{controller")).map(conventional_template)
    });
    let conventional = conventional.or_else(|| {
        mentions("MapDefaultControllerRoute").next().map(|_| "[controller]/[action]/{id?}".into())
    });
    for source in app.sources_with(
        "csharp",
        "Controller ControllerBase Route HttpGet HttpPost HttpPut HttpPatch HttpDelete",
    ) {
        let tokens = source.tokens();
        let annotations = annotations(&tokens);
        for class in classes(source.file).filter(|it| !it.flags().contains(SymbolFlags::ABSTRACT)) {
            let is_controller = class.name().ends_with("Controller");
            let prefixes = lineage(class)
                .into_iter()
                .map(|it| templates_of(app, it))
                .find(|it| !it.is_empty());
            let area =
                annotations.named(class, "Area").and_then(|it| it.string(0)).unwrap_or_default();
            for action in methods(class).filter(|it| {
                it.signature().contains("public") && !it.signature().contains("static")
            }) {
                let all: Vec<&Call<'_, '_>> = annotations.on(action).collect();
                let mut own = own_templates(&all);
                let is_action = !all.iter().any(|it| it.name == "NonAction")
                    && !action.signature().contains("override void");
                if own.is_empty() && is_controller && is_action {
                    own.push(("ANY", None));
                }
                let named =
                    all.iter().find(|it| it.name == "ActionName").and_then(|it| it.string(0));
                let names = [
                    ("[controller]", class.name().trim_end_matches("Controller")),
                    ("[action]", named.unwrap_or(action.name().trim_end_matches("Async"))),
                    ("[area]", area),
                ];
                for (verb, template) in own {
                    let paths =
                        match (&prefixes, template.as_deref().map(|it| it.trim_start_matches('~')))
                        {
                            (_, Some(absolute)) if absolute.starts_with('/') => {
                                vec![absolute.to_owned()]
                            }
                            (Some(prefixes), own) => prefixes
                                .iter()
                                .map(|it| format!("{it}/{}", own.unwrap_or_default()))
                                .collect(),
                            (None, Some(own)) => vec![own.to_owned()],
                            (None, None) => {
                                conventional.iter().map(|it| format!("[area]/{it}")).collect()
                            }
                        };
                    for path in paths {
                        let spelled = |name: &str| {
                            if is_slugified { lower_with('-', name) } else { name.into() }
                        };
                        let path = names
                            .iter()
                            .fold(path, |path, (token, name)| path.replace(token, &spelled(name)));
                        app.serve(place(action), verb, &[path.trim_end_matches('/')], Some(action));
                    }
                }
            }
        }
    }
}

/// `{controller=Home}/{action=Index}/{id?}` in the words of attributes.
fn conventional_template(pattern: &str) -> String {
    let part = |part| match part {
        _ if str::starts_with(part, "{controller") => "[controller]",
        _ if str::starts_with(part, "{action") => "[action]",
        _ => part,
    };
    pattern.split('/').map(part).collect::<Vec<_>>().join("/")
}

fn template(attribute: &Call<'_, '_>) -> Option<String> {
    let first = attribute.argument(0);
    (!first.is_empty() && !first.iter().any(|token| token.is("="))).then(|| attribute.path(0))
}

fn templates_of<'a>(app: &Application<'a>, class: Symbol<'a>) -> Vec<String> {
    let Some(source) = class
        .decorators()
        .any(|it| it.ends_with("Route"))
        .then(|| app.source(class.file()))
        .flatten()
    else {
        return Vec::new();
    };
    annotations(&source.tokens())
        .on(class)
        .filter(|it| it.name == "Route")
        .filter_map(template)
        .collect()
}

/// A verb without a template of its own takes those of the action's `Route` attributes.
fn own_templates<'s>(attributes: &[&Call<'_, 's>]) -> Vec<(&'s str, Option<String>)> {
    let verb = |it: &&Call<'_, 's>| Some((it.name.strip_prefix("Http")?, template(it)));
    let (mut own, mut bare): (Vec<_>, Vec<_>) =
        attributes.iter().filter_map(verb).partition(|it| it.1.is_some());
    let routes: Vec<String> =
        attributes.iter().filter(|it| it.name == "Route").filter_map(|it| template(it)).collect();
    if routes.is_empty() {
        own.append(&mut bare);
    } else if bare.is_empty() {
        bare.push(("ANY", None));
    }
    own.extend(
        bare.iter().flat_map(|&(verb, _)| routes.iter().map(move |it| (verb, Some(it.clone())))),
    );
    own
}
