//! Web routes: Flask's and FastAPI's decorators and routers, and Django's URL patterns.

use crate::lang::facts::*;
use crate::lang::treesitter::*;

const VERBS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "websocket"];

/// `@app.route("/a", methods=["POST"])` or `@app.post("/a")`.
pub fn decorator<'t>(
    walker: &mut Walker<'t>,
    decorator: Node<'t>,
    decl: DeclId,
    declaration: &Declaration<'t>,
) {
    let Some(call) = decorator.child("call") else { return };
    let (Some(function), Some(arguments)) = (call.field("function"), call.field("arguments"))
    else {
        return;
    };
    let (Some(router), Some(verb)) = (function.field("object"), function.field("attribute")) else {
        return;
    };
    let Some(path) = arguments.children().next().and_then(Node::string) else { return };
    let listed = keyword(arguments, "methods")
        .map(|list| list.children().filter_map(Node::string).collect());
    let methods: Vec<&str> = match verb.text() {
        "route" | "api_route" => listed.unwrap_or(vec!["GET"]),
        verb if VERBS.contains(&verb) => vec![verb],
        _ => return,
    };
    let router = walker.named(router);
    let handler = walker.out.term(Term::Decl(decl));
    for method in methods {
        walker.out.route(router, method, path, handler, declaration.range.clone());
    }
}

pub fn call<'t>(walker: &mut Walker<'t>, call: &Invocation<'t>) -> Option<TermId> {
    let prefix = || {
        ["prefix", "url_prefix"]
            .iter()
            .find_map(|name| keyword(call.node.field("arguments")?, name))
            // The frameworks' pass fills in a constant, and shows the hole if it cannot.
            .map(|value| match value.string() {
                Some(text) => text.to_owned(),
                None if value.text().starts_with("f\"") => {
                    value.text()[1..].trim_matches('"').replace('{', "${")
                }
                None => format!("${{{}}}", value.text()),
            })
    };
    match walker.out.facts.name(call.name) {
        name if name.ends_with("Router") || name.ends_with("Blueprint") => {
            return Some(walker.out.prefixed(call.term, prefix()?));
        }
        "include_router" | "register_blueprint" => {
            walker.out.route(
                call.receiver?,
                "",
                &prefix().unwrap_or_default(),
                call.arguments.first()?.1,
                call.node.range(),
            );
        }
        "path" | "re_path" | "url" if call.receiver.is_none() => {
            let [(pattern, _), (view, mut handler), ..] = call.arguments[..] else { return None };
            let own = pattern.string()?.trim_start_matches('^').trim_end_matches('$');
            let outer = call.node.ancestors().filter(|it| it.range() != call.node.range());
            let path = &outer
                .filter_map(pattern_of)
                .fold(own.to_owned(), |path, it| it.to_owned() + &path);
            if !["django.urls", "django.conf.urls"]
                .iter()
                .any(|module| walker.out.source.contains(module))
            {
                return None;
            }
            let included = view.field("arguments").filter(|_| view.text().starts_with("include("));
            if let Some(module) = included.and_then(|arguments| arguments.children().next()) {
                let urls = module.string().map(|name| walker.out.silent_import(name));
                handler = match urls {
                    Some(urls) => walker.out.member(urls, "urlpatterns"),
                    None => walker.named(module),
                };
            }
            let method = if included.is_some() { "" } else { "ANY" };
            walker
                .out
                .route(TermId::UNKNOWN, method, path, handler, call.node.range())
                .is_certain = true;
        }
        _ => {}
    }
    None
}

/// That of a `path(…)` which includes a list of patterns in place.
fn pattern_of(call: Node<'_>) -> Option<&str> {
    call.field("function").filter(|it| matches!(it.text(), "path" | "re_path" | "url"))?;
    Some(call.field("arguments")?.children().next()?.string()?.trim_start_matches('^'))
}

fn keyword<'t>(arguments: Node<'t>, name: &str) -> Option<Node<'t>> {
    arguments
        .children()
        .find(|argument| argument.field("name").is_some_and(|it| it.text() == name))?
        .field("value")
}
