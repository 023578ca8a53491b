//! Plays the `Route` facade, from the providers down into the route files.

use crate::base::model::Lines;
use crate::base::paths::file_name;
use crate::frameworks::application::{Application, member};
use crate::frameworks::inflection::singular;
use crate::frameworks::syntax::{
    Call, Source, Token, arguments, chain, last_word, option, string, strings,
};
use crate::snapshot::{File, Symbol};

const VERBS: [&str; 7] = ["get", "post", "put", "patch", "delete", "options", "any"];
/// Each with its methods, whether it is about one record, and the end of its path.
const ACTIONS: [(&str, &[&str], bool, &str); 7] = [
    ("index", &["GET"], false, ""),
    ("create", &["GET"], false, "create"),
    ("store", &["POST"], false, ""),
    ("show", &["GET"], true, ""),
    ("edit", &["GET"], true, "edit"),
    ("update", &["PUT", "PATCH"], true, ""),
    ("destroy", &["DELETE"], true, ""),
];

#[derive(Clone, Default)]
struct Group<'a> {
    prefix: String,
    name: String,
    controller: Option<Symbol<'a>>,
    /// The files that include this one, against cycles.
    trail: Vec<File<'a>>,
}

struct Player<'p, 'a> {
    app: &'p mut Application<'a>,
    played: Vec<File<'a>>,
}

pub fn read(app: &mut Application<'_>) {
    let mut sources = app.sources_with("php", "Route");
    // A file that another includes has its prefix from there, so the includers go first.
    sources.sort_by_key(|source| {
        let path = source.file.path();
        (path.contains("routes/"), !matches!(file_name(path), "web.php" | "api.php"))
    });
    let mut player = Player { app, played: Vec::new() };
    for source in &sources {
        if !player.played.contains(&source.file) {
            let prefix = if source.file.path().ends_with("routes/api.php") { "api" } else { "" };
            player.file(source, &Group { prefix: prefix.into(), ..Group::default() });
        }
    }
}

impl<'a> Player<'_, 'a> {
    fn file(&mut self, source: &Source<'a>, group: &Group<'a>) {
        self.played.push(source.file);
        let trail = group.trail.iter().copied().chain([source.file]).collect();
        self.statements(source, &source.tokens(), &Group { trail, ..group.clone() });
    }

    fn statements(&mut self, source: &Source<'a>, tokens: &[Token<'_>], group: &Group<'a>) {
        let mut rest = tokens;
        while let Some((first, after)) = rest.split_first() {
            let is_router = first.is("Route") || first.is("$router");
            let call = after.get(1..).filter(|_| is_router).and_then(|from| Call::at(&[], from));
            rest = after;
            if let Some(call) = call {
                let calls = chain(call);
                rest = calls[calls.len() - 1].after;
                self.chain(source, &calls, group.clone());
            } else if ["require", "require_once", "include"].iter().any(|word| first.is(word)) {
                self.include(
                    source,
                    after.split(|it| it.is(";")).next().unwrap_or_default(),
                    group,
                );
            } else {
                self.statements(source, &first.inner, group);
            }
        }
    }

    /// Plays the file that an expression such as `base_path('routes/a.php')` names.
    fn include(&mut self, source: &Source<'a>, path: &[Token<'_>], group: &Group<'a>) {
        let Some(ending) = strings(path).pop().filter(|path| path.ends_with(".php")) else {
            return;
        };
        let ending = format!("/{}", ending.trim_start_matches(['.', '/']));
        let files =
            self.app.graph.files().filter(|it| format!("/{}", it.path()).ends_with(&ending));
        let nearness =
            |file: &File<'_>| crate::base::paths::shared_folders(file.path(), source.file.path());
        let file = files.max_by_key(nearness).filter(|file| !group.trail.contains(file));
        if let Some(included) = file.and_then(|file| self.app.source(file)) {
            self.file(&included, group);
        }
    }

    fn chain(&mut self, source: &Source<'a>, calls: &[Call<'_, '_>], mut group: Group<'a>) {
        for call in calls {
            group.take(source, call.name, call.argument(0));
        }
        let lines = Lines { start: calls[0].lines.start, end: calls[calls.len() - 1].lines.end };
        for call in calls {
            let (methods, first) = match call.name {
                "group" => return self.group(source, call, group),
                "resource" | "apiResource" => {
                    let named = (call.string(0), call.argument(1));
                    return self.resource(source, named, call, calls, &group);
                }
                "resources" | "apiResources" => {
                    let list = call.inside.first().map_or(&[][..], |list| &list.inner);
                    for pair in arguments(list) {
                        let named = (pair[0].string(), pair.get(2..).unwrap_or_default());
                        self.resource(source, named, call, calls, &group);
                    }
                    return;
                }
                "match" => (strings(call.argument(0)), 1),
                "view" | "inertia" | "livewire" => (vec!["get"], 0),
                "redirect" | "permanentRedirect" => (vec!["any"], 0),
                verb if VERBS.contains(&verb) => (vec![verb], 0),
                _ => continue,
            };
            let action = call.argument(first + 1);
            let handler = group.handler(source, option(action, "uses").unwrap_or(action));
            let name = option(action, "as").and_then(string).unwrap_or_default();
            for method in methods {
                let path = call.path(first);
                let path = [&group.prefix, path.trim_end_matches('/')];
                self.app.serve((source.file, lines), method, &path, handler).name =
                    format!("{}{name}", group.name);
            }
        }
    }

    fn group(&mut self, source: &Source<'a>, call: &Call<'_, '_>, mut group: Group<'a>) {
        for key in ["prefix", "as", "controller"] {
            option(call.argument(0), key)
                .into_iter()
                .for_each(|value| group.take(source, key, value));
        }
        let body = call.arguments().last().unwrap_or_default();
        match body.iter().any(|token| token.is("function") || token.is("fn")) {
            true => self.statements(source, body, &group),
            false => self.include(source, body, &group),
        }
    }

    fn resource(
        &mut self,
        source: &Source<'a>,
        (name, controller): (Option<&str>, &[Token<'_>]),
        call: &Call<'_, '_>,
        calls: &[Call<'_, '_>],
        group: &Group<'a>,
    ) {
        let Some(name) = name else { return };
        let class = class(source, controller);
        let is_shallow = calls.iter().any(|it| it.name == "shallow");
        let key = |name: &str| format!("{{{}}}", singular(file_name(name)).replace('-', "_"));
        let (parents, own) = name.rsplit_once('.').unwrap_or(("", name));
        let parents = parents.split_terminator('.').map(|it| format!("{it}/{}/", key(it)));
        let collection = parents.collect::<String>() + own;
        let lists = |key: &str, action| {
            let chained = calls.iter().find(|it| it.name == key).map(|it| it.inside);
            chained.or(call.option(key)).map(|list| strings(list).contains(&action))
        };
        for (action, methods, is_of_one, ending) in ACTIONS {
            let is_left_out = lists("only", action) == Some(false)
                || lists("except", action) == Some(true)
                || call.name.starts_with("api") && !ending.is_empty();
            let key = if is_of_one { key(own) } else { String::new() };
            for method in methods.iter().filter(|_| !is_left_out) {
                let handler = class.and_then(|class| member(class, action));
                let base = if is_shallow && is_of_one { own } else { &collection };
                let path = [&*group.prefix, base, &key, ending];
                self.app.serve((source.file, call.lines), method, &path, handler).name =
                    format!("{}{name}.{action}", group.name);
            }
        }
    }
}

impl<'a> Group<'a> {
    fn take(&mut self, source: &Source<'a>, attribute: &str, value: &[Token<'_>]) {
        let text = crate::frameworks::syntax::template(value);
        match attribute {
            "prefix" => self.prefix = format!("{}/{text}", self.prefix),
            "name" | "as" => self.name += &text,
            "controller" => self.controller = class(source, value),
            _ => {}
        }
    }

    /// Of `[A::class, 'b']`, `'A@b'`, `A::class`, or `'b'` under a controller.
    fn handler(&self, source: &Source<'a>, action: &[Token<'_>]) -> Option<Symbol<'a>> {
        if let [pair] = action
            && let [owner, method] = arguments(&pair.inner).collect::<Vec<_>>()[..]
        {
            return member(class(source, owner)?, string(method)?);
        }
        match string(action).map(|text| text.split_once('@').ok_or(text)) {
            Some(Ok((_, method))) => member(class(source, action)?, method),
            Some(Err(method)) => member(self.controller?, method),
            None if action.last()?.is("class") => {
                class(source, action).map(|class| member(class, "__invoke").unwrap_or(class))
            }
            None => None,
        }
    }
}

/// Of `A\B::class` or `'A\B@c'`. Namesakes are told apart by their folders.
fn class<'a>(source: &Source<'a>, tokens: &[Token<'_>]) -> Option<Symbol<'a>> {
    let Some(text) = string(tokens) else { return source.symbol(last_word(tokens)?) };
    let path = text.split('@').next()?.replace("\\\\", "/").replace('\\', "/");
    let namesakes =
        source.file.graph.symbols_named(file_name(&path)).filter(|it| it.kind().is_type());
    namesakes.min_by_key(|it| {
        (!it.file().path().ends_with(&format!("{path}.php")), it.file().path().len())
    })
}
