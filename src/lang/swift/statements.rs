//! The statements that bind names: conditions, loops, `switch` and `catch`.

use super::declarations::payload_name;
use crate::base::model::EdgeKind;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn read<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let outer = (walker.out.scope, walker.is_local);
    walker.is_local = true;
    match node.kind() {
        "switch_statement" => switch(walker, node),
        "for_statement" => {
            let collection = node.field("collection");
            let value = walker.statements(collection.into_iter());
            let element = walker.out.project(value, protocol::ELEMENT);
            let pattern = node.field("item");
            bind(walker, pattern.as_slice(), element, true);
            walker.statements(
                node.children().filter(|&it| ![pattern, collection].contains(&Some(it))),
            );
        }
        "catch_block" => {
            let pattern = node.field("error");
            walker.local("error".into(), TermId::UNKNOWN, TermId::UNKNOWN);
            bind(walker, pattern.as_slice(), TermId::UNKNOWN, false);
            walker.statements(node.children().filter(|&it| Some(it) != pattern));
        }
        _ => conditional(walker, node),
    }
    walker.is_local = outer.1;
    // What a `guard` binds lasts for the rest of its function.
    if node.kind() != "guard_statement" || !walker.is_local {
        walker.out.scope = outer.0;
    }
}

/// The grammar gives the conditions as one flat list of tokens.
fn conditional<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let outer = walker.out.scope;
    let tokens: Vec<Node<'t>> = node.tokens().skip(1).collect();
    let ends_head = |it: &Node<'t>| matches!(it.kind(), "{" | "else");
    let (head, rest) = tokens.split_at(tokens.iter().position(ends_head).unwrap_or(tokens.len()));
    let mut depth = 0;
    let is_separator = |it: &Node<'t>| {
        depth += i32::from(it.kind() == "(") - i32::from(it.kind() == ")");
        depth == 0 && it.kind() == ","
    };
    for clause in head.split(is_separator) {
        condition(walker, clause);
    }
    let bound = walker.out.scope;
    for &part in rest.iter().filter(|it| it.is_named()) {
        if part.kind() == "else" {
            walker.out.scope = outer;
        }
        walker.value(part);
    }
    walker.out.scope = bound;
}

fn condition<'t>(walker: &mut Walker<'t>, clause: &[Node<'t>]) {
    let named =
        |nodes: &[Node<'t>]| nodes.iter().copied().filter(|it| it.is_named()).collect::<Vec<_>>();
    if !clause.first().is_some_and(|it| matches!(it.kind(), "case" | "value_binding_pattern")) {
        walker.statements(named(clause).into_iter());
        return;
    }
    let (pattern, source) =
        clause.split_at(clause.iter().position(|it| it.kind() == "=").unwrap_or(clause.len()));
    // `if let name` is short for `if let name = name`.
    let source = if source.is_empty() { pattern.get(1..2).unwrap_or_default() } else { source };
    let value = match source {
        [only] if only.text() == "self" => walker.this,
        _ => walker.statements(named(source).into_iter()),
    };
    bind(walker, pattern, value, false);
}

fn switch<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let written = node.field("expr");
    let subject = walker.statements(written.into_iter());
    for entry in node.children().filter(|&it| Some(it) != written) {
        walker.in_block(|walker| {
            for part in entry.children() {
                match part.kind() {
                    "switch_pattern" => {
                        bind(walker, &Vec::from_iter(part.children()), subject, false)
                    }
                    _ => _ = walker.value(part),
                }
            }
        });
    }
}

/// Matches the tokens of a pattern against a value. `declares` says that a `let` stands before it.
pub fn bind<'t>(
    walker: &mut Walker<'t>,
    tokens: &[Node<'t>],
    mut value: TermId,
    mut declares: bool,
) {
    let cast = tokens.iter().skip_while(|it| it.kind() != "as").nth(1);
    let annotation = cast.or(tokens.iter().find(|it| it.kind() == "type_annotation")).copied();
    if let Some(ty) = annotation {
        value = walker.ty(ty);
    }
    let mut place = None;
    for &token in tokens.iter().filter(|&&it| Some(it) != annotation) {
        let follows_dot = token.previous().is_some_and(|it| it.kind() == ".");
        let is_label = token.next().is_some_and(|it| it.kind() == ":") && place.is_some();
        match token.kind() {
            "value_binding_pattern" => declares = true,
            "(" => place = Some(0),
            "," => place = place.map(|index| index + 1),
            "user_type" => value = walker.ty(token),
            "simple_identifier" if follows_dot => {
                let case = walker.out.member(value, token.text());
                walker.out.site(EdgeKind::Reference, case, token.start());
                value = walker.out.member(value, payload_name(token.text()));
            }
            "simple_identifier" if is_label => {}
            "simple_identifier" if declares => {
                walker.local(token.text().into(), TermId::UNKNOWN, value);
            }
            "pattern" => {
                let part =
                    place.map_or(value, |index| walker.out.term(Term::Item { of: value, index }));
                walker.deeper(|walker| {
                    bind(walker, &Vec::from_iter(token.tokens()), part, declares);
                    part
                });
            }
            _ if token.is_named() => _ = walker.value_expecting(token, value),
            _ => {}
        }
    }
}
