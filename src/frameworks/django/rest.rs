//! The routes that a router of Django REST framework makes of a view set.

use crate::base::model::Lines;
use crate::base::paths::stem;
use crate::frameworks::application::{Application, library_bases, lineage, member, methods, place};
use crate::frameworks::mounts::{Mount, prefixes};
use crate::frameworks::orm::assignment;
use crate::frameworks::syntax::{
    Call, Source, annotations, calls, is_true, last_word, places, string, strings,
};
use crate::snapshot::Symbol;

/// Each with its method, whether it is about one record, and the library's classes that bring it.
const ACTIONS: [(&str, &str, bool, &[&str]); 6] = [
    ("list", "GET", false, &["ListModelMixin", "ModelViewSet", "ReadOnlyModelViewSet"]),
    ("create", "POST", false, &["CreateModelMixin", "ModelViewSet"]),
    ("retrieve", "GET", true, &["RetrieveModelMixin", "ModelViewSet", "ReadOnlyModelViewSet"]),
    ("update", "PUT", true, &["UpdateModelMixin", "ModelViewSet"]),
    ("partial_update", "PATCH", true, &["UpdateModelMixin", "ModelViewSet"]),
    ("destroy", "DELETE", true, &["DestroyModelMixin", "ModelViewSet"]),
];

/// A place where `router.urls` is used, with the prefix that it is given there.
struct Included<'a> {
    router: Option<Symbol<'a>>,
    name: String,
    mount: Mount<'a>,
}

pub fn read<'a>(app: &mut Application<'a>, sources: &[Source<'a>]) {
    let (mut mounts, mut included) = (Vec::new(), Vec::new());
    for source in sources {
        inclusions(source, &mut mounts, &mut included);
    }
    for source in sources {
        let tokens = source.tokens();
        for call in
            calls(&tokens).filter(|call| call.name == "register" && call.string(0).is_some())
        {
            let (Some(router), Some(view)) = (call.receiver(), last_word(call.argument(1))) else {
                continue;
            };
            let Some(view) = source.symbol(view) else { continue };
            let symbol = source.symbol(router);
            let is_ours = |it: &&Included<'a>| match (it.router, symbol) {
                (Some(theirs), Some(ours)) => theirs == ours,
                _ => it.name == router.text,
            };
            let mut all: Vec<String> = Vec::new();
            for Included { mount, .. } in included.iter().filter(is_ours) {
                all.extend(
                    prefixes(&mounts, mount.at).iter().map(|it| format!("{it}/{}", mount.prefix)),
                );
            }
            if all.is_empty() {
                all = prefixes(&mounts, (source.file, call.lines.start));
            }
            all.iter().for_each(|prefix| view_set(app, source, &call, view, prefix));
        }
    }
}

fn inclusions<'a>(
    source: &Source<'a>,
    mounts: &mut Vec<Mount<'a>>,
    included: &mut Vec<Included<'a>>,
) {
    let tokens = source.tokens();
    for call in calls(&tokens).filter(|call| matches!(call.name, "path" | "re_path" | "url")) {
        let (Some(prefix), [.., include, inside]) = (call.string(0), call.argument(1)) else {
            continue;
        };
        let mount = |region| Mount {
            region,
            prefix: prefix.trim_start_matches('^').into(),
            at: (source.file, call.lines.start),
        };
        let inside = match (include.is("include"), &inside.inner[..]) {
            (false, _) => call.argument(1),
            (true, [tuple, ..]) if tuple.is("(") => &tuple.inner,
            (true, inside) => inside,
        };
        match inside.split(|token| token.is(",")).next().unwrap_or_default() {
            [.., router, _, urls] if urls.is("urls") => included.push(Included {
                router: source.symbol(router),
                name: router.text.into(),
                mount: mount((source.file, call.lines)),
            }),
            [module] if module.string().is_some() => {
                let ending = format!("/{}", module.text.replace('.', "/"));
                let is_module = |path: &str| {
                    let path = format!("/{path}");
                    path.strip_suffix(if stem(&path) == "__init__" {
                        "/__init__.py"
                    } else {
                        ".py"
                    })
                    .is_some_and(|path| path.ends_with(&ending))
                };
                let file = source.file.graph.files().find(|file| is_module(file.path()));
                mounts.extend(
                    file.map(|file| {
                        mount((file, Lines { start: 1, end: file.line_count().max(1) }))
                    }),
                );
            }
            [list] if list.is("[") => mounts.push(mount((source.file, call.lines))),
            [name] if include.is("include") => {
                mounts.extend(source.symbol(name).map(|list| mount(place(list))))
            }
            _ => {}
        }
    }
    // `*router.urls` and `+ router.urls` add the routes to the list around them.
    for (_, from) in places(&tokens) {
        if let [mark, router, _, urls, ..] = from
            && ["*", "+", "+=", "="].iter().any(|it| mark.is(it))
            && urls.is("urls")
        {
            let region = (source.file, Lines { start: urls.line, end: urls.line });
            let mount = Mount { region, prefix: String::new(), at: (source.file, urls.line) };
            included.push(Included {
                router: source.symbol(router),
                name: router.text.into(),
                mount,
            });
        }
    }
}

fn view_set<'a>(
    app: &mut Application<'a>,
    source: &Source<'a>,
    call: &Call<'_, '_>,
    view: Symbol<'a>,
    prefix: &str,
) {
    let own = call.string(0).unwrap_or_default();
    let implied = view.name().trim_end_matches("ViewSet").to_lowercase();
    let base_name = call.option("basename").and_then(string).or(call.string(2)).unwrap_or(&implied);
    let mut key = None;
    // Each is a method, whether it is about one record, the end of its path and of its name.
    let mut actions: Vec<(String, bool, String, String, Symbol<'a>)> = Vec::new();
    for class in lineage(view) {
        let Some(source) = app.source(class.file()) else { continue };
        let tokens = source.tokens();
        key = key.or(assignment(&tokens, class.lines(), "lookup_field").map(str::to_owned));
        let annotations = annotations(&tokens);
        for method in methods(class) {
            let Some(action) = annotations.named(method, "action") else { continue };
            let text = |key| action.option(key).and_then(string);
            let name =
                text("url_name").map_or_else(|| method.name().replace('_', "-"), str::to_owned);
            for verb in action.option("methods").map_or(vec!["get"], strings) {
                let path = text("url_path").unwrap_or(method.name());
                actions.push((
                    verb.into(),
                    is_true(action.option("detail")),
                    path.into(),
                    name.clone(),
                    method,
                ));
            }
        }
    }
    let bases = library_bases(view);
    for (action, verb, is_of_one, mixins) in ACTIONS {
        let inherited = mixins.iter().any(|mixin| bases.contains(mixin)).then_some(view);
        let name = if is_of_one { "detail" } else { "list" };
        actions.extend(
            member(view, action)
                .or(inherited)
                .map(|it| (verb.into(), is_of_one, String::new(), name.into(), it)),
        );
    }
    let key = format!("<{}>", key.as_deref().unwrap_or("pk"));
    for (verb, is_of_one, ending, name, handler) in actions {
        let path = format!("{prefix}/{own}/{}/{ending}/", if is_of_one { &key } else { "" });
        app.serve((source.file, call.lines), &verb, &[&path], Some(handler)).name =
            format!("{base_name}-{name}");
    }
}
