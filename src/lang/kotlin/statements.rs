//! Loops, branches with their smart casts, destructuring and string templates.

use crate::base::model::EdgeKind;
use crate::lang::blanking::words;
use crate::lang::conversions::TEXT_LITERAL;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn read<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    walker.in_block(|walker| match node.kind() {
        "for_statement" => for_loop(walker, node),
        "catch_block" => {
            let ty = node.after(":").map_or(TermId::UNKNOWN, |ty| walker.ty(ty));
            let name = node.child("identifier").map_or("", Node::text);
            walker.local(name.into(), ty, TermId::UNKNOWN);
            walker.statements(node.child("block").into_iter())
        }
        "if_expression" => branches(walker, node),
        "when_expression" => when(walker, node),
        "string_literal" | "multiline_string_literal" => template(walker, node),
        _ => walker.children(node),
    })
}

/// Declares one variable, or those of `(a, b)`.
pub fn bind<'t>(walker: &mut Walker<'t>, pattern: Node<'t>, value: TermId) {
    if pattern.kind() == "multi_variable_declaration" {
        for part in pattern.children() {
            bind(walker, part, TermId::UNKNOWN);
        }
    } else if let Some(name) = pattern.child("identifier") {
        let declared = pattern.after(":").map_or(TermId::UNKNOWN, |ty| walker.ty(ty));
        walker.local(name.text().into(), declared, value);
    }
}

fn for_loop<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let Some(collection) = node.after("in") else { return walker.children(node) };
    let value = walker.value(collection);
    let element = walker.out.project(value, protocol::ELEMENT);
    if let Some(pattern) = node.children().find(|it| it.kind().ends_with("variable_declaration")) {
        bind(walker, pattern, element);
    }
    walker.statements(node.children().filter(|it| it.start() >= collection.end()));
    TermId::NOTHING
}

fn branches<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let otherwise = node.after("else");
    let first = walker.in_block(|walker| {
        if let Some(condition) = node.field("condition") {
            walker.deeper(|walker| assume(walker, condition));
        }
        walker.statements(node.children().skip(1).filter(|&it| Some(it) != otherwise))
    });
    let second = otherwise.map_or(TermId::NOTHING, |it| walker.value(it));
    walker.out.union(&[first, second])
}

/// Reads a condition, and narrows the variables whose type it tests.
fn assume<'t>(walker: &mut Walker<'t>, condition: Node<'t>) -> TermId {
    match (condition.field("left"), condition.field("right")) {
        (Some(left), Some(right)) if condition.has_token("&&") => {
            walker.deeper(|walker| assume(walker, left));
            walker.deeper(|walker| assume(walker, right))
        }
        (Some(left), Some(right)) if condition.has_token("is") => {
            walker.value(left);
            let ty = walker.ty(right);
            walker.narrow(left, ty);
            TermId::PRIMITIVE
        }
        _ => walker.value(condition),
    }
}

fn when<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let head = node.child("when_subject");
    let mut subject = head.and_then(|it| it.children().last());
    let value = subject.map_or(TermId::UNKNOWN, |it| walker.value(it));
    if let Some(variable) = head.and_then(|it| it.child("variable_declaration")) {
        bind(walker, variable, value);
        subject = variable.child("identifier");
    }
    let mut results = Vec::new();
    for entry in node.children().filter(|&it| Some(it) != head) {
        results.push(walker.in_block(|walker| {
            let conditions: Vec<Node<'t>> =
                entry.fields("condition").filter(|it| it.is_named()).collect();
            match (&conditions[..], subject) {
                ([test], Some(subject)) if let Some(ty) = test.after("is") => {
                    let ty = walker.ty(ty);
                    walker.narrow(subject, ty);
                }
                ([condition], None) => _ = assume(walker, *condition),
                _ => _ = walker.statements(conditions.iter().copied()),
            }
            walker.statements(entry.children().filter(|it| !conditions.contains(it)))
        }));
    }
    walker.out.union(&results)
}

/// The grammar leaves the name in `"$name"` as text.
fn template<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    for part in node.children() {
        let follows_dollar =
            part.kind() == "string_content" && part.previous().is_some_and(|it| it.text() == "$");
        match words(part.text()).next().filter(|word| follows_dollar && word.start == 0) {
            Some(word) => {
                let name = walker.out.lookup(&part.text()[word]);
                walker.out.site(EdgeKind::Reference, name, part.start());
            }
            None => _ = walker.value(part),
        }
    }
    walker.scalar(TEXT_LITERAL)
}
