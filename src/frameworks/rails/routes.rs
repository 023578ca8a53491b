//! Plays the routing DSL.

use super::statements::{Statement, statements};
use crate::frameworks::application::{Application, classes, member};
use crate::frameworks::inflection::{plural, singular};
use crate::frameworks::syntax::{Source, arguments, is_true, strings, template};
use crate::snapshot::{File, Symbol};

/// How deep `draw` and `concerns` are followed, since they can form a cycle.
const DEEPEST: usize = 8;
/// Each with its methods, whether it is about one record, and the end of its path.
const ACTIONS: [(&str, &[&str], bool, &str); 7] = [
    ("index", &["GET"], false, ""),
    ("create", &["POST"], false, ""),
    ("new", &["GET"], false, "new"),
    ("edit", &["GET"], true, "edit"),
    ("show", &["GET"], true, ""),
    ("update", &["PATCH", "PUT"], true, ""),
    ("destroy", &["DELETE"], true, ""),
];

#[derive(Clone, Default)]
struct Scope {
    /// Where a route goes, and the start of its name.
    here: Level,
    /// The same outside all resources, which is where shallow members go.
    outside: Level,
    is_shallow: bool,
    /// An API has `new` and `edit` only where it asks for them.
    has_no_forms: bool,
    /// Empty, or with a slash at its end.
    module: String,
    controller: String,
    /// Of the resource around it: the levels of its collection and of one member.
    resource: Option<(Level, Level)>,
    /// Whether a route's own name goes before the scope's, as it does in `member`.
    is_named_first: bool,
    depth: usize,
}

#[derive(Clone, Default)]
struct Level {
    path: String,
    name: String,
}

impl Level {
    fn below(&self, path: &str, name: &str) -> Self {
        Self { path: format!("{}/{path}", self.path), name: underscored(&self.name, name) }
    }
}

fn underscored(first: &str, second: &str) -> String {
    format!("{first}_{second}").trim_matches('_').into()
}

struct Player<'p, 'a, 't, 's> {
    app: &'p mut Application<'a>,
    file: File<'a>,
    /// The folder of the application or engine. It is empty, or ends with a slash.
    home: &'a str,
    concerns: Vec<&'t Statement<'t, 's>>,
}

pub fn read(app: &mut Application<'_>) {
    for source in app.sources(|file| file.path().ends_with("config/routes.rb")) {
        let home = source.file.path().trim_end_matches("config/routes.rb");
        let config = app.graph.file_at(&format!("{home}config/application.rb"));
        let is_set = |line: &str| line.trim() == "config.api_only = true";
        let has_no_forms =
            config.and_then(|it| app.source(it)).is_some_and(|it| it.text.lines().any(is_set));
        play(app, &source, home, &Scope { has_no_forms, ..Scope::default() });
    }
}

fn play<'a>(app: &mut Application<'a>, source: &Source<'a>, home: &'a str, scope: &Scope) {
    let tokens = source.tokens();
    let all = statements(&tokens);
    Player { app, file: source.file, home, concerns: Vec::new() }.block(&all, scope);
}

impl<'a, 't, 's> Player<'_, 'a, 't, 's> {
    fn block(&mut self, block: &'t [Statement<'t, 's>], scope: &Scope) {
        for statement in block {
            match statement.verb {
                "get" | "post" | "put" | "patch" | "delete" | "match" | "root" => {
                    self.route(statement, scope)
                }
                "resources" | "resource" => {
                    statement.names().iter().for_each(|name| self.resource(statement, name, scope));
                }
                "concern" => self.concerns.push(statement),
                "concerns" => self.concerns(&strings(statement.arguments), scope),
                "draw" if statement.block.is_empty() => self.draw(statement, scope),
                "mount" => {
                    let path =
                        statement.text("at").or(strings(statement.arguments).first().copied());
                    let path = [&scope.here.path, path.unwrap_or_default()];
                    self.app.serve((self.file, statement.lines), "ANY", &path, None);
                }
                _ => self.block(&statement.block, &narrowed(scope, statement)),
            }
        }
    }

    fn draw(&mut self, statement: &Statement<'_, '_>, scope: &Scope) {
        for name in statement.names().iter().filter(|_| scope.depth < DEEPEST) {
            let file = self.app.graph.file_at(&format!("{}config/routes/{name}.rb", self.home));
            if let Some(source) = file.and_then(|file| self.app.source(file)) {
                play(
                    self.app,
                    &source,
                    self.home,
                    &Scope { depth: scope.depth + 1, ..scope.clone() },
                );
            }
        }
    }

    fn concerns(&mut self, names: &[&str], scope: &Scope) {
        let is_named =
            |concern: &&Statement<'_, '_>| concern.names().iter().any(|it| names.contains(it));
        for concern in
            self.concerns.clone().into_iter().filter(is_named).filter(|_| scope.depth < DEEPEST)
        {
            self.block(&concern.block, &Scope { depth: scope.depth + 1, ..scope.clone() });
        }
    }

    fn route(&mut self, statement: &Statement<'_, '_>, scope: &Scope) {
        let scope = &on(scope, statement.text("on").unwrap_or_default());
        let first = arguments(statement.arguments).next().unwrap_or_default();
        let mut sides = first.split(|token| token.is("=>"));
        let (path, target) = (sides.next().unwrap_or_default(), sides.next());
        let is_root = statement.verb == "root";
        let path = if is_root { String::new() } else { template(path) };
        let target = statement.option("to").or(target).or(is_root.then_some(first));
        let is_plain = !path.contains([':', '*', '(', '$']);
        let shorthand = path.trim_matches('/').replace('-', "_");
        let (controller, action) = match target.map(|it| it.first().and_then(|it| it.string())) {
            Some(Some(to)) => to.split_once('#').unwrap_or((&scope.controller, to)),
            Some(None) => ("", ""),
            None => shorthand
                .rsplit_once('/')
                .filter(|_| is_plain)
                .unwrap_or((&scope.controller, &shorthand)),
        };
        let controller = statement.text("controller").unwrap_or(controller);
        let handler =
            self.action(&scope.module, controller, statement.text("action").unwrap_or(action));
        let implied = if is_root { "root".into() } else { shorthand.replace('/', "_") };
        let name = match statement.text("as").or(is_plain.then_some(&implied)) {
            Some(own) if scope.is_named_first => underscored(own, &scope.here.name),
            Some(own) => underscored(&scope.here.name, own),
            None => String::new(),
        };
        let methods = match statement.verb {
            "match" => strings(statement.option("via").unwrap_or_default()),
            verb => vec![if is_root { "get" } else { verb }],
        };
        let path = statement.text("path").unwrap_or(&path);
        for method in methods {
            let method = if method == "all" { "ANY" } else { method };
            let path = [&scope.here.path, path.trim_end_matches('/')];
            self.app.serve((self.file, statement.lines), method, &path, handler).name =
                name.clone();
        }
    }

    fn resource(&mut self, statement: &'t Statement<'t, 's>, name: &str, scope: &Scope) {
        let is_many = statement.verb == "resources";
        let (path, called) =
            (statement.text("path").unwrap_or(name), statement.text("as").unwrap_or(name));
        let (one, key) = (singular(called), statement.text("param").unwrap_or("id"));
        let is_shallow = scope.is_shallow || is_true(statement.option("shallow"));
        let collection = match is_many && one == called {
            true => scope.here.below(path, &format!("{called}_index")),
            false => scope.here.below(path, called),
        };
        let base = if is_shallow { &scope.outside } else { &scope.here };
        let (record, nested) = match is_many {
            true => (
                base.below(&format!("{path}/:{key}"), &one),
                base.below(&format!("{path}/:{one}_{key}"), &one),
            ),
            false => (collection.clone(), collection.clone()),
        };
        let implied = if is_many { name.into() } else { plural(name) };
        let inner = Scope {
            here: nested,
            is_shallow,
            module: with_module(&scope.module, statement.text("module")),
            controller: statement.text("controller").map_or(implied, str::to_owned),
            resource: Some((collection.clone(), record.clone())),
            is_named_first: false,
            ..scope.clone()
        };
        self.block(&statement.block, &inner);
        self.concerns(&strings(statement.option("concerns").unwrap_or_default()), &inner);
        let lists = |key, action| statement.option(key).map(|list| strings(list).contains(&action));
        for (action, methods, is_of_one, ending) in ACTIONS {
            if lists("only", action) == Some(false)
                || lists("except", action) == Some(true)
                || action == "index" && !is_many
                || scope.has_no_forms && !ending.is_empty() && lists("only", action).is_none()
            {
                continue;
            }
            let level = if is_of_one { &record } else { &collection };
            let name = match action {
                "new" => underscored("new", &underscored(&scope.here.name, &one)),
                _ => underscored(ending, &level.name),
            };
            let handler = self.action(&inner.module, &inner.controller, action);
            for method in methods {
                let place = (self.file, statement.lines);
                self.app.serve(place, method, &[&level.path, ending], handler).name = name.clone();
            }
        }
    }

    fn action(&self, module: &str, controller: &str, action: &str) -> Option<Symbol<'a>> {
        let path = controller
            .strip_prefix('/')
            .map_or_else(|| format!("{module}{controller}"), str::to_owned);
        // With no controller named, the namespace is the controller.
        let path = path.trim_end_matches('/');
        let folder = format!("{}app/controllers/", self.home);
        let graph = self.app.graph;
        // An engine's controllers are in a folder of its name, which its routes do not say.
        let in_engine = || {
            graph.files_under(&folder).find(|it| {
                !self.home.is_empty() && it.path().ends_with(&format!("/{path}_controller.rb"))
            })
        };
        let file = graph.file_at(&format!("{folder}{path}_controller.rb")).or_else(in_engine)?;
        classes(file).find_map(|class| member(class, action))
    }
}

fn with_module(outer: &str, module: Option<&str>) -> String {
    module.map_or_else(|| outer.into(), |module| format!("{outer}{module}/"))
}

/// The scope of a resource's `member` or `collection`.
fn on(scope: &Scope, level: &str) -> Scope {
    let here = match (level, &scope.resource) {
        ("collection", Some((collection, _))) => collection,
        ("member", Some((_, record))) => record,
        _ => return scope.clone(),
    };
    Scope { here: here.clone(), is_named_first: true, ..scope.clone() }
}

/// The scope within a statement's block.
fn narrowed(scope: &Scope, statement: &Statement<'_, '_>) -> Scope {
    let first = statement.names().first().copied();
    let implied = match statement.verb {
        "namespace" => first,
        "scope" => None,
        "controller" => {
            return Scope { controller: first.unwrap_or_default().into(), ..scope.clone() };
        }
        "shallow" => return Scope { is_shallow: true, ..scope.clone() },
        level => return on(scope, level),
    };
    let path = statement.text("path").or(first).unwrap_or_default();
    let name = statement.text("as").or(implied).unwrap_or_default();
    Scope {
        here: scope.here.below(path, name),
        outside: scope.outside.below(path, name),
        module: with_module(&scope.module, statement.text("module").or(implied)),
        controller: statement.text("controller").unwrap_or(&scope.controller).into(),
        ..scope.clone()
    }
}
