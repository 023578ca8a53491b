//! The preprocessor, which the grammars do not run: hides the macros that derail them, and reads
//! calls in macro bodies.

use std::ops::Range;

use crate::base::model::EdgeKind;
use crate::lang::blanking::{blanked, words};
use crate::lang::facts::*;
use crate::lang::treesitter::{Declaration, Node, Walker};

/// How the names of macros end that stand for an attribute: a visibility, a calling convention, a
/// lock annotation.
const DECORATIONS: [&str; 17] = [
    "_API",
    "_EXPORT",
    "_EXTERN",
    "_PUBLIC",
    "_INLINE",
    "_CALL",
    "_DEPRECATED",
    "_NOEXCEPT",
    "_NODISCARD",
    "_UNUSED",
    "_BEGIN_DECLS",
    "_END_DECLS",
    "GUARDED_BY",
    "LOCKS_REQUIRED",
    "LOCKS_EXCLUDED",
    "LOCK_FUNCTION",
    "_ATTRIBUTE",
];

const STANDARD: [&str; 8] =
    ["NULL", "EOF", "NAN", "INFINITY", "M_PI", "offsetof", "va_copy", "static_assert"];

pub fn without_decorations(source: &str) -> String {
    let mut hidden = Vec::new();
    let mut start = 0;
    let mut in_cpp_guard = false;
    for line in source.split_inclusive('\n') {
        let code = line.trim_start();
        if code.starts_with('#') {
            in_cpp_guard = code.contains("__cplusplus");
        } else if in_cpp_guard
            && matches!(code.split('/').next().unwrap_or(code).trim_end(), "extern \"C\" {" | "}")
        {
            // The brace opens in one `#ifdef` and closes in another.
            hidden.push(start..start + line.len());
        } else if !code.starts_with(['/', '*']) {
            hidden.extend(decorations(line).map(|range| start + range.start..start + range.end));
        }
        start += line.len();
    }
    blanked(source, hidden)
}

fn decorations(line: &str) -> impl Iterator<Item = Range<usize>> {
    words(line)
        .filter(|word| word.len() > 2 && !line[word.clone()].contains(char::is_lowercase))
        .filter_map(move |word| {
            let before = line[..word.start].trim_end();
            let text = &line[word.clone()];
            let after = &line[word.end..];
            let precedes_name = after.trim_start().starts_with(|c: char| c.is_alphabetic())
                && !after.trim_start().starts_with("final");
            let names_no_class = precedes_name
                && (before.ends_with("class")
                    || before.ends_with("struct") && !after.contains([';', ',', ')']));
            let is_decoration = DECORATIONS.iter().any(|ending| text.ends_with(ending));
            match after.strip_prefix('(').and_then(|rest| rest.find(')')) {
                Some(length)
                    if is_decoration && (text.contains("LOCK") || text.ends_with("_BY")) =>
                {
                    Some(word.start..word.end + length + 2)
                }
                None if names_no_class
                    || is_decoration
                        && (precedes_name || before.is_empty() && after.trim().is_empty()) =>
                {
                    Some(word)
                }
                _ => None,
            }
        })
}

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
