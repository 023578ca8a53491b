//! `mod`, `use`, and the keywords that start a path.

use crate::base::model::ImportFlags;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// `crate`, `self` or `super`.
pub fn keyword<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    module_up(walker, node.text(), usize::from(node.text() == "super"))
}

/// The module `steps` above the current one. Inline modules count first, and then the files above
/// this one.
fn module_up(walker: &mut Walker<'_>, keyword: &str, steps: usize) -> TermId {
    let inline = inline_modules(walker);
    match inline.get(steps).filter(|_| keyword != "crate") {
        Some(&module) => walker.out.term(Term::Decl(module)),
        None if keyword == "crate" => walker.out.silent_import("crate"),
        None => {
            walker.out.silent_import(&format!("self{}", "::super".repeat(steps - inline.len())))
        }
    }
}

/// The innermost first.
fn inline_modules(walker: &Walker<'_>) -> Vec<DeclId> {
    let facts = &walker.out.facts;
    facts
        .scopes_from(walker.out.scope)
        .filter(|&scope| facts.decl(scope).shape == Shape::Namespace)
        .collect()
}

/// `mod a;`
pub fn module_file<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let Some(name) = node.field("name").map(Node::text) else { return };
    let is_path = |decorator: &Node<'t>| walker.decorator_name(*decorator) == "path";
    let custom = walker
        .decorators_of(node)
        .into_iter()
        .find(is_path)
        .and_then(|it| it.descendants().find_map(Node::string));
    let folders = inline_modules(walker)
        .into_iter()
        .rev()
        .map(|module| walker.out.facts.name(walker.out.facts.decl(module).name));
    let usual = folders.chain([name.trim_start_matches("r#")]).collect::<Vec<_>>().join("/");
    let specifier = custom.map_or(format!("mod {usual}"), |path| format!("path {path}"));
    let module = walker.out.import(&specifier, node.start(), ImportFlags::empty());
    bind(walker, node, name, module);
}

pub fn use_declaration<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    if let Some(tree) = node.field("argument") {
        use_tree(walker, node, tree, &[]);
    }
}

fn use_tree<'t>(walker: &mut Walker<'t>, statement: Node<'t>, tree: Node<'t>, prefix: &[&'t str]) {
    let path = if matches!(tree.kind(), "use_wildcard") {
        tree.children().next()
    } else {
        tree.field("path")
    };
    let own = if tree.kind().contains("use_") { path } else { Some(tree) };
    let names: Vec<&'t str> = prefix
        .iter()
        .copied()
        .chain(own.into_iter().flat_map(|own| names_in(own.text())))
        .collect();
    if let Some(list) = tree.field("list").or(Some(tree).filter(|tree| tree.kind() == "use_list")) {
        walker.deeper(|walker| {
            for item in list.children() {
                use_tree(walker, statement, item, &names);
            }
            TermId::UNKNOWN
        });
        return;
    }
    let names = names.strip_suffix(&["self"]).filter(|rest| !rest.is_empty()).unwrap_or(&names);
    let keywords =
        names.iter().take_while(|name| matches!(**name, "crate" | "self" | "super")).count();
    let Some(&first) = names.first() else { return };
    let steps = names[..keywords].iter().filter(|name| **name == "super").count();
    let start =
        if keywords > 0 { module_up(walker, first, steps) } else { walker.out.lookup(first) };
    let target =
        names[keywords.max(1)..].iter().fold(start, |of, name| walker.out.member(of, *name));
    let flags = if is_public(statement) { ImportFlags::REEXPORT } else { ImportFlags::empty() };
    walker.import_name(&names.join("::"), target, tree, flags);
    match tree.field("alias").map(Node::text) {
        _ if tree.kind() == "use_wildcard" => walker.open(target),
        // `use a;` would stand for itself.
        None if names.len() == 1 => {}
        alias => bind(walker, statement, alias.unwrap_or(names[names.len() - 1]), target),
    }
}

fn bind<'t>(walker: &mut Walker<'t>, statement: Node<'t>, name: &'t str, target: TermId) {
    let alias = walker.out.alias(walker.out.scope, name, target);
    if statement.kind() == "use_declaration" && !statement.text().contains("std::") {
        super::macros::mark_as_own(walker, name);
    }
    walker.out.decl(alias).traits.set(Traits::FILE_PRIVATE, !is_public(statement));
    let is_for_other_platform =
        super::attributes::is_for_other_platform(&walker.decorators_of(statement));
    walker.out.decl(alias).traits.set(Traits::OTHER_PLATFORM, is_for_other_platform);
}

fn is_public(statement: Node<'_>) -> bool {
    statement.child("visibility_modifier").is_some_and(|modifier| modifier.text() == "pub")
}
