//! Web routes: the calls on the routers of net/http, Gin, Echo, chi, Fiber and gorilla/mux.

use crate::lang::facts::*;
use crate::lang::treesitter::*;

const VERBS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "ANY"];

/// Notes the routes that a call may register. Gives a term for its result when that is a router
/// with a prefix.
pub fn call<'t>(walker: &mut Walker<'t>, call: &Invocation<'t>) -> Option<TermId> {
    let router = call.receiver?;
    let name = walker.out.facts.name(call.name);
    let first = call.arguments.first()?.0;
    if name == "PathPrefix" || name == "Group" && first.kind() != "func_literal" {
        // A package's `Group`, as a logger has one, takes no path.
        let prefix = Some(spelled(first))
            .filter(|it| it.contains('/') || first.string().is_some() || is_constant(first))?;
        return Some(walker.out.prefixed(call.term, prefix));
    }
    let is_verb = VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(name));
    let lists_methods = matches!(name, "Match" | "Method" | "MethodFunc");
    let is_handle = matches!(name, "Handle" | "HandleFunc");
    if !(is_verb || lists_methods || is_handle) {
        return None;
    }
    let [(pattern, _), second, more @ ..] = &call.arguments[usize::from(lists_methods)..] else {
        return None;
    };
    let mut path = spelled(*pattern);
    // `Get` and `Post` are also what a cache and a client have, while only routers spell `GET`.
    let is_routers = name == "HandleFunc"
        || lists_methods && path.contains('/')
        || !name.contains(char::is_lowercase);
    let is_literal = pattern.string().is_some();
    if !(is_routers
        || is_literal && (is_handle || path.starts_with('/') || path.is_empty())
        || path.contains('/') && walker.out.source.contains("go-chi/chi") && more.is_empty())
    {
        return None;
    }
    let mut methods = match lists_methods {
        true => verbs_in(first),
        false if is_handle => chained_methods(call.node),
        false => vec![name.to_ascii_uppercase()],
    };
    if let Some((method, rest)) = path.split_once(' ').filter(|_| is_handle) {
        methods = vec![method.to_owned()];
        path = rest.to_owned();
    }
    if methods.is_empty() && is_handle {
        methods.push("ANY".into());
    }
    // Echo takes the middleware after the handler, and the others take it before.
    let is_echo = !more.is_empty() && walker.out.source.contains("labstack/echo");
    let handler = more.last().filter(|_| !is_echo).unwrap_or(second).1;
    for method in methods {
        walker.out.route(router, &method, &path, handler, call.node.range());
    }
    None
}

fn is_constant(node: Node<'_>) -> bool {
    matches!(node.kind(), "identifier" | "selector_expression")
}

/// With a hole for each part that is not literal, which the frameworks' pass tries to fill.
fn spelled(path: Node<'_>) -> String {
    let part = |text: &str| match text.strip_prefix(['"', '`']) {
        Some(literal) => literal.trim_end_matches(['"', '`']).to_owned(),
        None => format!("${{{}}}", text.split('(').next().unwrap_or_default()),
    };
    match path.string() {
        Some(text) => text.to_owned(),
        None if path.kind() == "binary_expression" => {
            path.text().split('+').map(str::trim).map(part).collect()
        }
        None if path.text().starts_with("path.Join(") => {
            let parts = path.field("arguments").into_iter().flat_map(Node::children);
            let parts = parts.map(|it| part(it.text())).filter(|it| !it.is_empty());
            parts.collect::<Vec<_>>().join("/")
        }
        None => part(path.text()),
    }
}

/// Those that are written as `"GET"` or as `http.MethodGet`.
fn verbs_in(node: Node<'_>) -> Vec<String> {
    let words = node.text().split(|c: char| !c.is_alphabetic());
    let names = words.map(|word| word.trim_start_matches("Method").to_ascii_uppercase());
    names.filter(|name| VERBS.contains(&name.as_str())).collect()
}

/// Of gorilla/mux's `HandleFunc(…).Methods("GET")`.
fn chained_methods(call: Node<'_>) -> Vec<String> {
    let is_link = |it: &Node<'_>| it.start() == call.start();
    let is_methods =
        |it: &Node<'_>| it.field("function").is_some_and(|it| it.text().ends_with("Methods"));
    let listed = call.ancestors().take_while(is_link).find(is_methods);
    listed.and_then(|it| it.field("arguments")).map(verbs_in).unwrap_or_default()
}
