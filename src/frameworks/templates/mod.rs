//! Templates: what renders them, and what they include, link to and call.

mod expressions;
mod links;
mod uses;

use rustc_hash::FxHashMap;

pub use uses::used;

use super::application::{Application, Route};
use super::findings::{End, Lead};
use super::leads::{lead, route_name, without_brackets};
use super::syntax::{Call, places, string, tokens};
use crate::base::model::{EdgeKind, LeadKind, Lines, SymbolKind};
use crate::base::paths::{file_name, parent, shared_folders};
use crate::snapshot::{File, Symbol};

/// Where template engines look names up.
const ROOTS: [&str; 5] = ["/views/", "/templates/", "/Views/", "/Pages/", "/Components/"];
pub const RENDERERS: [&str; 8] = [
    "view",
    "render",
    "render_template",
    "render_to_string",
    "include",
    "extends",
    "includeIf",
    "component",
];

pub fn is_template(file: File<'_>) -> bool {
    file.language().family == "template" || file.path().ends_with(".blade.php")
}

/// The name in `view('a.b')`, `render "a/b"` or `render partial: "a"`.
pub fn rendered<'s>(call: &Call<'_, 's>) -> Option<&'s str> {
    let named =
        || ["partial", "template", "action"].iter().find_map(|key| string(call.option(key)?));
    RENDERERS.contains(&call.name).then(|| call.string(0).or_else(named)).flatten()
}

/// A string that may name a template: one with its extension, or one that a Spring handler returns.
/// `is_value` says whether `return` or `=` precedes it.
pub fn named_by(text: &str, is_value: bool) -> Option<&str> {
    let is_name = || text.len() < 120 && !text.contains([' ', ':', '{']) && !text.starts_with('/');
    let has_extension = [".html", ".twig", ".jinja", ".j2"].iter().any(|it| text.ends_with(it));
    ((has_extension || is_value && text.contains('/')) && is_name()).then_some(text)
}

pub fn leads(path: &str, text: &str) -> Vec<Lead> {
    let is_ruby = path.ends_with(".erb");
    let mut leads = links::leads(text);
    let dialect = expressions::Dialect::of(path, text);
    let model = uses::model(text);
    for (code, offset) in dialect.expressions(text) {
        let tokens = tokens(code, dialect.family());
        leads.extend(uses::leads(&tokens, offset, dialect, model));
        for (before, from) in places(&tokens) {
            let mut add = |kind, key: Option<&str>| {
                leads.extend(key.map(|key| lead(offset + from[0].line, kind, "", key)))
            };
            let call = Call::at(before, from).or_else(|| without_brackets(before, from));
            let is_url_tag = |call: &&Call<'_, '_>| !is_ruby && matches!(call.name, "url" | "path");
            let tagged =
                call.as_ref().filter(is_url_tag).and_then(|call| call.inside.first()?.string());
            match tagged {
                Some(path) if path.starts_with('/') => add(LeadKind::Url, Some(path)),
                _ => add(LeadKind::RouteName, tagged.or_else(|| route_name(from, is_ruby))),
            }
            let first = call
                .as_ref()
                .filter(|it| RENDERERS.contains(&it.name))
                .and_then(|it| it.inside.first()?.string());
            add(LeadKind::Template, call.as_ref().and_then(rendered).or(first));
        }
    }
    leads
}

/// Every template by the name that code calls it: `orders/line` for `views/orders/_line.html.erb`.
pub struct Templates<'a>(FxHashMap<String, Vec<(File<'a>, usize)>>);

fn key(path: &str) -> String {
    let name = file_name(path).split('.').next().unwrap_or_default();
    format!("{}/{}", parent(path), name.trim_start_matches('_')).trim_start_matches('/').into()
}

/// The path below the folder where an engine looks.
fn own_name(file: File<'_>) -> &str {
    let path = file.path();
    let end = |root: &&str| {
        path.rfind(*root)
            .map(|at| at + root.len())
            .or(path.starts_with(&root[1..]).then_some(root.len() - 1))
    };
    ROOTS.iter().filter_map(end).min().map_or(file_name(path), |start| &path[start..])
}

impl<'a> Templates<'a> {
    /// Defines a symbol for each.
    pub fn of(app: &mut Application<'a>) -> Self {
        let mut all: FxHashMap<String, Vec<_>> = FxHashMap::default();
        for file in app.graph.files().filter(|&file| is_template(file)) {
            let lines = Lines { start: 1, end: file.line_count().max(1) };
            let name = own_name(file);
            let symbol = app.define(
                (file, lines),
                SymbolKind::Template,
                name,
                None,
                format!("template {name}"),
            );
            all.entry(key(name)).or_default().push((file, symbol));
        }
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The nearest of that name, in each of its formats. Rails also looks in the folder of the
    /// controller or of the template.
    pub fn named(&self, name: &str, from: File<'_>) -> Vec<usize> {
        let name = name.trim_start_matches("./");
        let controller = from
            .path()
            .split_once("controllers/")
            .and_then(|it| it.1.strip_suffix("_controller.rb"));
        let mailer = from.path().split_once("mailers/").and_then(|it| it.1.strip_suffix(".rb"));
        let folder = controller.or(mailer).unwrap_or(parent(own_name(from)));
        let is_dotted = from.language().family == "php" && !name.ends_with(".twig");
        let name = if is_dotted { name.replace('.', "/") } else { name.into() };
        let own =
            self.0.get(&key(&format!("{folder}/{name}"))).filter(|_| from.path().ends_with("rb"));
        let found = own.or_else(|| self.0.get(&key(&name))).map_or(&[][..], Vec::as_slice);
        let nearness = |file: File<'_>| shared_folders(file.path(), from.path());
        let nearest = found.iter().map(|it| nearness(it.0)).max();
        found.iter().filter(|it| Some(nearness(it.0)) == nearest).map(|it| it.1).collect()
    }

    /// A Rails action and a Razor page render the template of their own name, unasked.
    pub fn link_by_convention(&self, app: &mut Application<'a>, routes: &[Route<'a>]) {
        let mut handlers: Vec<Symbol<'a>> =
            routes.iter().filter_map(|route| route.handler).collect();
        handlers.sort();
        handlers.dedup();
        for handler in handlers {
            let (file, owner) = (handler.file(), handler.owner().map_or("", Symbol::name));
            let name = match file.language().family {
                "ruby" => handler.name().into(),
                "csharp" if handler.kind().is_type() => own_name(file).into(),
                "csharp" => format!("{}/{}", owner.trim_end_matches("Controller"), handler.name()),
                _ => continue,
            };
            for template in self.named(&name, file) {
                app.link((file, handler.line()), EdgeKind::Call, &name, End::Found(template));
            }
        }
    }
}
