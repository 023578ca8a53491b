//! The type that its context asks of an expression, which is where `.name` is sought.

use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// A collection's type is taken from its first few elements.
const MOST_ELEMENTS: usize = 8;

/// It must be asked before any other node is read.
pub fn of<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let asked = walker.expected();
    if asked != TermId::UNKNOWN || !is_result(node) {
        return asked;
    }
    let Some(function) = walker.out.enclosing(|decl| decl.shape == Shape::Function) else {
        return asked;
    };
    let Decl { declared, expected, .. } = *walker.out.decl(function);
    match node.ancestors().find(|&it| is_body(it)).map(Node::kind) {
        Some("lambda_literal") => walker.out.result_of(expected),
        Some("computed_property") if declared == TermId::UNKNOWN => {
            let mut earlier = walker.out.facts.decls[..function.0 as usize].iter().rev();
            let property = earlier.find(|it| it.symbol == walker.out.owner);
            property.filter(|it| it.shape == Shape::Variable).map_or(asked, |it| it.declared)
        }
        _ => declared,
    }
}

fn is_body(node: Node<'_>) -> bool {
    matches!(node.kind(), "function_body" | "computed_property" | "lambda_literal")
}

/// Whether it is returned, by `return` or by being all there is in a body or in a branch of one.
fn is_result(node: Node<'_>) -> bool {
    if node.parent().is_some_and(|it| it.has_token("return")) {
        return true;
    }
    let passes_on = |it: &Node<'_>| match it.kind() {
        "statements" => it.children().nth(1).is_none(),
        kind => {
            matches!(kind, "switch_entry" | "switch_statement" | "if_statement" | "computed_getter")
        }
    };
    node.parent().is_some_and(|it| it.kind() == "statements")
        && node.ancestors().find(|it| !passes_on(it)).is_some_and(is_body)
}

/// Reads `a ? b : c`, `a ?? b`, an array or a tuple, and hands on what is asked of it.
pub fn compound<'t>(walker: &mut Walker<'t>, node: Node<'t>, expected: TermId) -> TermId {
    let condition = node.field("condition");
    walker.statements(condition.into_iter());
    let parts = node.children().filter(|&it| Some(it) != condition && !is_label(it));
    let is_tuple = node.kind() == "tuple_expression" && node.has_token(",");
    let mut values: Vec<TermId> = Vec::new();
    for (part, index) in parts.zip(0..) {
        let asked = match (node.kind(), expected.known()) {
            ("array_literal", _) => walker.out.project(expected, protocol::ELEMENT),
            ("nil_coalescing_expression", _) => values.first().copied().unwrap_or(expected),
            (_, Some(of)) if is_tuple => walker.out.term(Term::Item { of, index }),
            _ => expected,
        };
        values.push(walker.value_expecting(part, asked));
    }
    match node.kind() {
        "array_literal" if values.is_empty() => {
            walker.out.builtin(protocol::SEQUENCE, &[TermId::UNKNOWN])
        }
        "array_literal" => {
            let element = walker.out.union(&values[..values.len().min(MOST_ELEMENTS)]);
            walker.out.builtin(protocol::SEQUENCE, &[element])
        }
        _ if is_tuple => walker.out.tuple(&values),
        _ => walker.out.union(&values),
    }
}

fn is_label(node: Node<'_>) -> bool {
    node.parent().is_some_and(|it| it.kind() == "tuple_expression")
        && node.next().is_some_and(|it| it.text() == ":")
}
