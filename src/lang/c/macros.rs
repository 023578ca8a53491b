//! Macro definitions: the calls in their bodies, and those that stand in for the library.

use crate::base::model::EdgeKind;
use crate::lang::blanking::words;
use crate::lang::facts::*;
use crate::lang::treesitter::{Declaration, Node, Walker};

const STANDARD: [&str; 8] =
    ["NULL", "EOF", "NAN", "INFINITY", "M_PI", "offsetof", "va_copy", "static_assert"];

/// `#ifndef UINT8_MAX` defines a macro for the rare compiler that lacks it, so other files mean the
/// library's.
pub fn stands_in_for_the_library(declaration: &Declaration<'_>) -> bool {
    let name = &*declaration.name;
    let is_limit = |name: &str| {
        let of = name
            .strip_suffix("_MAX")
            .or(name.strip_suffix("_MIN"))
            .or(name.strip_suffix("_C"))
            .unwrap_or("");
        let of = of.trim_start_matches('U').trim_end_matches(char::is_numeric);
        matches!(
            of,
            "INT"
                | "INTPTR"
                | "INTMAX"
                | "CHAR"
                | "SHRT"
                | "LONG"
                | "LLONG"
                | "SIZE"
                | "SSIZE"
                | "PATH"
        )
    };
    let is_standard = is_limit(name)
        || name.starts_with("PRI") && name.contains(char::is_numeric)
        || STANDARD.contains(&name);
    let guards = |outer: Node<'_>| {
        outer.kind() == "preproc_ifdef" && outer.field("name").is_some_and(|it| it.text() == name)
    };
    is_standard && declaration.node.ancestors().any(guards)
}

/// A function that only a macro calls is still called.
pub fn read_body<'t>(walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
    let Some(body) = declaration.value else { return };
    let parameters: Vec<&str> = declaration
        .node
        .field("parameters")
        .into_iter()
        .flat_map(|it| it.children())
        .map(|it| it.text())
        .collect();
    let text = body.text();
    walker.owned_by(decl, |walker| {
        for word in words(text).filter(|word| !parameters.contains(&&text[word.clone()])) {
            let before = &text[..word.start];
            let is_call = text[word.end..].starts_with('(');
            let in_string = before.matches('"').count() % 2 == 1;
            if (is_call || word.len() == text.trim_end().len())
                && !in_string
                && !before.ends_with(['.', '>', '#', ':'])
                && !text[word.clone()].starts_with(char::is_numeric)
            {
                let named = walker.out.lookup(&text[word.clone()]);
                let call = walker.out.result_of(named);
                let (kind, term) =
                    if is_call { (EdgeKind::Call, call) } else { (EdgeKind::Reference, named) };
                walker.out.site(kind, term, body.start() + word.start);
            }
        }
    });
}
