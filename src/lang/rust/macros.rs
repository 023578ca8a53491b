//! Macros. Their arguments are bare tokens, in which paths, fields and calls are picked out by
//! shape.

use crate::base::model::{EdgeKind, SymbolKind};
use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// The repository-wide namespace of `macro_rules!` macros, which are seen by position and not by
/// path.
const MACROS: &str = "macros!";

pub fn definition<'t>(walker: &mut Walker<'t>, found: &Match<'t>) {
    let Some(name) = found.node.field("name") else { return };
    let declaration = walker.gather(SymbolKind::Macro, found, name);
    walker.in_block(|walker| {
        walker.out.scope = walker.out.declare("", Shape::Block);
        walker.out.decl(walker.out.scope).traits |= Traits::GLOBAL;
        walker.enter_namespace(MACROS);
        let also = found.node.children().filter_map(|rule| rule.field("right")).collect();
        walker.declare(Declaration { head: found.node.start()..name.end(), also, ..declaration });
    });
}

pub fn invocation<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let name = node.field("macro").map(|path| path.field("name").unwrap_or(path));
    if let Some(name) = name {
        call_macro(walker, name);
    }
    let value =
        node.child("token_tree").map_or(TermId::UNKNOWN, |tokens| token_tree(walker, tokens));
    match name.map(Node::text) {
        Some("format" | "matches" | "concat" | "stringify") => TermId::PRIMITIVE,
        Some("vec") => walker.out.builtin(protocol::SEQUENCE, &[value]),
        Some("panic" | "unreachable" | "todo" | "unimplemented" | "bail") => TermId::NOTHING,
        _ => TermId::UNKNOWN,
    }
}

fn call_macro<'t>(walker: &mut Walker<'t>, name: Node<'t>) {
    let namespace = walker.absolute(MACROS);
    let callee = walker.out.member(namespace, name.text());
    let call = walker.out.result_of(callee);
    walker.out.site(EdgeKind::Call, call, name.start());
}

/// Gives the value of the last chain in it.
pub fn token_tree<'t>(walker: &mut Walker<'t>, tree: Node<'t>) -> TermId {
    walker.deeper(|walker| {
        walker.in_block(|walker| chains(walker, &tree.tokens().collect::<Vec<_>>()))
    })
}

fn chains<'t>(walker: &mut Walker<'t>, tokens: &[Node<'t>]) -> TermId {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text());
    let mut current = TermId::UNKNOWN;
    let mut in_closure_head = false;
    for (at, &token) in tokens.iter().enumerate() {
        let before = text(at.wrapping_sub(1));
        let after = text(at + 1);
        match token.kind() {
            "token_tree" | "token_repetition" => {
                token_tree(walker, token);
                let is_call = token.text().starts_with('(')
                    && tokens.get(at.wrapping_sub(1)).is_some_and(|it| it.kind() == "identifier");
                current = if is_call { current } else { TermId::UNKNOWN };
            }
            "|" => in_closure_head = !in_closure_head && matches!(before, "(" | "," | "move"),
            "?" => current = walker.out.project(current, protocol::UNWRAPPED),
            "crate" | "super" => current = walker.value(token),
            "self" => current = walker.this,
            "metavariable" if token.text() == "$crate" => {
                current = walker.out.silent_import("crate")
            }
            "identifier" if after == "!" => call_macro(walker, token),
            "identifier"
                if in_closure_head
                    || matches!(before, "let" | "mut" | "fn" | "for")
                    || matches!(after, ":" | "=") =>
            {
                if after != ":" && before != "." {
                    walker.local(token.text().into(), TermId::UNKNOWN, TermId::UNKNOWN);
                }
            }
            "identifier" => {
                current = if matches!(before, "." | "::") {
                    walker.out.member(current, token.text())
                } else {
                    walker.named(token)
                };
                if after.starts_with('(') {
                    current = walker.out.result_of(current);
                }
                walker.out.site(
                    if after.starts_with('(') { EdgeKind::Call } else { EdgeKind::Reference },
                    current,
                    token.start(),
                );
            }
            "." | "::" | ")" | "]" | "," => {}
            _ => current = TermId::UNKNOWN,
        }
    }
    current
}
