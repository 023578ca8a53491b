//! The routes of Ktor: `routing { route("/a") { get("/b") { … } } }`.

use super::calls;
use crate::base::paths::joined_route;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

const VERBS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];

pub fn route<'t>(walker: &mut Walker<'t>, call: &Match<'t>, term: TermId) {
    let Some(callee) = call.get(Part::Callee).filter(|it| it.kind() == "identifier") else {
        return;
    };
    let Term::Call { callee: function, .. } = walker.out.facts.term(term) else { return };
    let last = call.all(Part::Argument).last();
    let has_lambda = last.is_some_and(|it| it.kind() == "lambda_literal");
    let is_verb = has_lambda && VERBS.contains(&callee.text());
    let is_statement = call.node.parent().is_some_and(|it| it.kind() == "lambda_literal");
    let is_ktor = |import: &ImportFacts| import.specifier.starts_with("io.ktor.");
    if !is_verb && (has_lambda || !is_statement) || !walker.out.facts.imports.iter().any(is_ktor) {
        return;
    }
    let Some(prefix) = prefix_around(call.node) else { return };
    let range = call.node.range();
    if is_verb {
        let path = joined_route(&prefix, &path_of(call));
        walker
            .out
            .route(TermId::UNKNOWN, callee.text(), &path, TermId::UNKNOWN, range)
            .is_certain = true;
    } else if !prefix.is_empty() {
        // A function that is called between the routes adds its own under their path.
        walker.out.route(TermId::UNKNOWN, "", &prefix, function, range).is_certain = true;
    }
}

/// The path of the `route` blocks around a node. `None` when it stands where no route is declared.
fn prefix_around(node: Node<'_>) -> Option<String> {
    let mut prefix = String::new();
    for outer in node.ancestors() {
        if outer.kind() == "function_declaration" {
            let receiver = outer.tokens().find(|it| it.text() == ".").and_then(Node::previous)?;
            return matches!(receiver.text(), "Route" | "Routing").then_some(prefix);
        }
        let is_block = outer.child("annotated_lambda").is_some_and(|it| it.start() < node.start());
        let Some(call) = is_block.then(|| calls::parts(outer)).flatten() else { continue };
        match call.get(Part::Callee).map_or("", Node::text) {
            "routing" => return Some(prefix),
            "route" => prefix = joined_route(&path_of(&call), &prefix),
            verb if VERBS.contains(&verb) => return None,
            _ => {}
        }
    }
    None
}

/// A constant is a hole, which the frameworks' pass tries to fill.
fn path_of(call: &Match<'_>) -> String {
    let first = call.get(Part::Argument).filter(|it| it.kind() == "value_argument");
    first.and_then(|it| it.children().last()).map_or(String::new(), |path| match path.string() {
        Some(text) => text.to_owned(),
        None => format!("${{{}}}", path.text()),
    })
}
