//! The routes that Spring's annotations declare, in Java and in Kotlin.

use crate::base::model::SymbolKind;
use crate::base::paths::joined_route;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// Spring's `@GetMapping("/b")` on a method, under its class's `@RequestMapping("/a")`.
pub fn routes<'t>(walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
    let mapping = |walker: &Walker<'t>, node: Node<'t>| {
        walker
            .decorators_of(node)
            .into_iter()
            .find_map(|it| Some((walker.decorator_name(it).strip_suffix("Mapping")?, it)))
    };
    let Some((verb, annotation)) =
        mapping(walker, declaration.node).filter(|_| declaration.kind == SymbolKind::Method)
    else {
        return;
    };
    let methods: Vec<&str> = match (verb, element(annotation, "method")) {
        ("Request", Some(listed)) => listed
            .text()
            .trim_matches(['{', '}', '[', ']'])
            .split(',')
            .filter_map(|it| names_in(it.trim()).last())
            .collect(),
        ("Request", None) => vec!["ANY"],
        ("Get" | "Post" | "Put" | "Patch" | "Delete", _) => vec![verb],
        _ => return,
    };
    let class = declaration.node.ancestors().nth(1).and_then(|class| mapping(walker, class));
    let handler = walker.out.term(Term::Decl(decl));
    for prefix in class.map_or(vec![String::new()], |(_, annotation)| paths(annotation)) {
        for path in paths(annotation).iter().map(|path| joined_route(&prefix, path)) {
            for method in &methods {
                let range = declaration.range.clone();
                walker.out.route(TermId::UNKNOWN, method, &path, handler, range).is_certain = true;
            }
        }
    }
}

/// The key and the value of each argument, as Java or Kotlin writes them. A key may be empty.
fn arguments(annotation: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    let in_kotlin = || annotation.child("constructor_invocation")?.child("value_arguments");
    let list = annotation.field("arguments").or_else(in_kotlin);
    list.into_iter().flat_map(Node::children).filter_map(|argument| match argument.kind() {
        "element_value_pair" | "value_argument" => {
            let key = argument.children().next().filter(|_| argument.has_token("="));
            Some((key.map_or("", Node::text), argument.children().last()?))
        }
        _ => Some(("", argument)),
    })
}

fn element<'t>(annotation: Node<'t>, key: &str) -> Option<Node<'t>> {
    arguments(annotation).find(|argument| argument.0 == key).map(|argument| argument.1)
}

/// A constant is a hole, which the frameworks' pass tries to fill.
fn paths(annotation: Node<'_>) -> Vec<String> {
    let is_path = |argument: &(&str, Node<'_>)| matches!(argument.0, "" | "value" | "path");
    let values = arguments(annotation).filter(is_path).map(|argument| argument.1);
    let items = values.flat_map(|value| match value.kind() {
        "element_value_array_initializer" | "collection_literal" => value.children().collect(),
        _ => vec![value],
    });
    let part = |text: &str| match text.strip_prefix('"') {
        Some(literal) => literal.trim_end_matches('"').to_owned(),
        None => format!("${{{text}}}"),
    };
    let spelled = |item: Node<'_>| match item.string() {
        Some(text) => text.to_owned(),
        None => item.text().split('+').map(str::trim).map(part).collect(),
    };
    let paths: Vec<String> =
        items.filter(|it| !it.kind().ends_with("comment")).map(spelled).collect();
    if paths.is_empty() { vec![String::new()] } else { paths }
}
