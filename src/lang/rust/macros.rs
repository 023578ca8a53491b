//! Macros. Their arguments are bare tokens, in which paths, fields and calls are picked out by
//! shape.

use crate::base::model::{EdgeKind, SymbolKind};
use crate::base::text::is_listed;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// The repository-wide namespace of `macro_rules!` macros, which are seen by position and not by
/// path.
const MACROS: &str = "macros!";
/// A macro of one of these names is the standard one, unless the file defines or imports its own.
const STANDARD: &str = "assert assert_eq assert_ne dbg debug_assert debug_assert_eq eprint \
                        eprintln format matches panic print println todo unimplemented \
                        unreachable vec write writeln";

pub fn definition<'t>(walker: &mut Walker<'t>, found: &Match<'t>) {
    let Some(name) = found.node.field("name") else { return };
    let declaration = walker.gather(SymbolKind::Macro, found, name);
    mark_as_own(walker, name.text());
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

/// From here on, the file means its own macro by this name.
pub fn mark_as_own(walker: &mut Walker<'_>, name: &str) {
    if is_listed(STANDARD, name) {
        let word = walker.out.name(format!("{name}!"));
        walker.published.insert((DeclId::FILE, word));
    }
}

fn call_macro<'t>(walker: &mut Walker<'t>, name: Node<'t>) {
    let word = walker.out.name(format!("{}!", name.text()));
    let is_standard =
        is_listed(STANDARD, name.text()) && !walker.published.contains(&(DeclId::FILE, word));
    let namespace = walker.absolute(if is_standard { "std" } else { MACROS });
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
                if before == "." || after == ":" && matches!(before, "{" | ",") {
                    let field = walker.out.member(
                        if before == "." { current } else { TermId::UNKNOWN },
                        token.text(),
                    );
                    walker.out.key_site(field, token.start());
                } else if after != ":" {
                    walker.local(token.text().into(), TermId::UNKNOWN, TermId::UNKNOWN);
                }
            }
            "identifier" => {
                current = if matches!(before, "." | "::") {
                    walker.out.member(current, token.text())
                } else {
                    let named = walker.named(token);
                    let is_path =
                        after == "::" && matches!(walker.out.facts.term(named), Term::Name { .. });
                    if is_path { walker.out.term(Term::Qualifier(named)) } else { named }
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
            "string_literal" => {
                format_arguments(walker, token);
                current = TermId::UNKNOWN;
            }
            "." | "::" | ")" | "]" | "," => {}
            _ => current = TermId::UNKNOWN,
        }
    }
    current
}

/// In `"{LIMIT} of {count:>4}"` the names are variables.
fn format_arguments<'t>(walker: &mut Walker<'t>, literal: Node<'t>) {
    let text = literal.text();
    for word in crate::lang::blanking::words(text) {
        let before = &text[..word.start];
        let is_argument = before.ends_with('{')
            && !before.ends_with("{{")
            && text[word.end..].starts_with(['}', ':']);
        // A lower-case name is a local, or else just text in braces.
        if is_argument && text[word.clone()].starts_with(char::is_uppercase) {
            let named = walker.out.lookup(&text[word.clone()]);
            walker.out.site(EdgeKind::Reference, named, literal.start() + word.start);
        }
    }
}
