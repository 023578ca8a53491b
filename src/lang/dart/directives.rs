//! `import`, `export`, `part` and `part of`.
//!
//! The imports are a scope around that of the file's own names, so that importers see only the
//! inner one. A part sees both scopes of its library.

use crate::base::model::{EdgeKind, ImportFlags};
use crate::lang::facts::*;
use crate::lang::treesitter::*;

const IMPORTS: &str = "<imports>";

/// Reads the directives, and leaves the walker in the scope of the file's own names.
pub fn read<'t>(walker: &mut Walker<'t>, root: Node<'t>) {
    // The prelude imports nothing, and its names are sought directly in the file.
    if !root.children().any(is_directive) {
        return;
    }
    let imports = walker.out.declare(IMPORTS, Shape::Namespace);
    let own = walker.out.declare_in(imports, "", Shape::Block);
    walker.out.scope = own;
    walker.out.facts.exports = own;
    for directive in root.children().filter(|&it| is_directive(it)) {
        match directive.kind() {
            "import_or_export" if directive.child("library_export").is_some() => {
                bring_in(walker, directive, own, ImportFlags::REEXPORT);
            }
            "import_or_export" => bring_in(walker, directive, imports, ImportFlags::empty()),
            "part_directive" => {
                bring_in(walker, directive, own, ImportFlags::REEXPORT);
                let scope = walker.out.term(Term::Decl(imports));
                let alias = walker.out.alias(own, IMPORTS, scope);
                walker.out.decl(alias).traits = Traits::FILE_PRIVATE;
            }
            _ => {
                let Some(uri) = uris(directive).next() else { continue };
                let library = walker.out.silent_import(uri);
                let its_imports = walker.out.member(library, IMPORTS);
                walker.out.facts.wildcards.extend([(imports, library), (imports, its_imports)]);
            }
        }
    }
}

fn is_directive(node: Node<'_>) -> bool {
    matches!(node.kind(), "import_or_export" | "part_directive" | "part_of_directive")
}

/// A conditional import has several. The first is the one that its names are taken from.
fn uris(directive: Node<'_>) -> impl Iterator<Item = &str> {
    let written = directive.descendants().filter(|it| it.kind() == "uri");
    written.filter_map(|uri| uri.child("string_literal")?.string())
}

fn bring_in<'t>(walker: &mut Walker<'t>, directive: Node<'t>, scope: DeclId, flags: ImportFlags) {
    let mut uris = uris(directive);
    let Some(uri) = uris.next() else { return };
    let library = walker.out.import(uri, directive.start(), flags);
    let prefix = directive.descendants().find_map(|it| it.field("alias"));
    let shown = listed(directive, "show");
    let hidden = listed(directive, "hide");
    for name in &hidden {
        let member = walker.out.member(library, name.text());
        walker.out.site(EdgeKind::Import, member, name.start());
    }
    for name in &shown {
        let member = walker.out.member(library, name.text());
        walker.out.import_site(member, name.start());
        if prefix.is_none() {
            walker.out.alias(scope, name.text(), member);
        }
    }
    match prefix {
        Some(prefix) => _ = walker.out.alias(scope, prefix.text(), library),
        None if shown.is_empty() && !uri.starts_with("dart:") => {
            let names: Vec<&str> = hidden.iter().map(|it| it.text()).collect();
            let rest = walker.out.without(library, &names);
            walker.out.facts.wildcards.push((scope, rest));
        }
        None => {}
    }
    for other in uris {
        walker.out.import(other, directive.start(), flags);
    }
}

/// The names behind `show` or `hide`.
fn listed<'t>(directive: Node<'t>, keyword: &str) -> Vec<Node<'t>> {
    let is_meant = |it: &Node<'t>| it.kind() == "combinator" && it.has_token(keyword);
    directive.descendants().filter(is_meant).flat_map(Node::children).collect()
}
