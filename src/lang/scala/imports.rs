//! Packages and imports. An import may stand anywhere, and starts from any name in scope.

use crate::base::model::ImportFlags;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn package<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let outer = walker.out.scope;
    walker.enter_namespace(node.field("name").map_or("", Node::text));
    if let Some(body) = node.field("body") {
        walker.children(body);
        walker.out.scope = outer;
    }
}

pub fn import<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let tokens: Vec<Node<'t>> = node.tokens().skip(1).collect();
    for clause in tokens.split(|it| it.text() == ",") {
        let parts: Vec<Node<'t>> = clause.iter().copied().filter(|it| it.is_named()).collect();
        let Some((&last, path)) = parts.split_last() else { continue };
        let selectors: Vec<Node<'t>> = match last.kind() {
            "namespace_selectors" => last.children().collect(),
            _ => vec![last],
        };
        // A wildcard leaves out what the same clause renames or hides.
        let renamed = selectors.iter().filter(|it| it.field("alias").is_some());
        let left_out: Vec<&str> = renamed.filter_map(|it| Some(it.field("name")?.text())).collect();
        for selector in selectors {
            select(walker, path, selector, &left_out);
        }
    }
}

fn select<'t>(walker: &mut Walker<'t>, path: &[Node<'t>], selector: Node<'t>, left_out: &[&str]) {
    let is_wildcard = selector.kind() == "namespace_wildcard";
    let name = selector.field("name").unwrap_or(selector);
    let alias = selector.field("alias").unwrap_or(name).text();
    if !is_wildcard && alias == "_" {
        return;
    }
    let names: Vec<&'t str> =
        path.iter().chain((!is_wildcard).then_some(&name)).map(|it| it.text()).collect();
    let Some((&first, rest)) = names.split_first() else { return };
    let start = start_of_path(walker, first);
    let target = rest.iter().fold(start, |of, &name| walker.out.member(of, name));
    walker.import_name(&names.join("."), target, selector, ImportFlags::empty());
    if walker.is_local {
        walker.out.scope = walker.out.declare("", Shape::Block);
    }
    // An import in a class is no member of it, so it goes to the scope around the class.
    let scope = walker.out.enclosing(|decl| !decl.shape.has_members()).unwrap_or_default();
    match is_wildcard {
        true => {
            let rest = walker.out.without(target, left_out);
            walker.out.facts.wildcards.push((scope, rest));
        }
        false => _ = walker.out.alias(scope, alias, target),
    }
}

/// Outside a function, the first name of a path is not sought through wildcards. Each of them
/// would need all the others to be worked out first.
fn start_of_path<'t>(walker: &mut Walker<'t>, first: &'t str) -> TermId {
    if first == "_root_" {
        return walker.out.term(Term::Root);
    }
    let name = walker.out.name(first);
    let is_imported = |decl: &Decl| decl.name == name && decl.shape == Shape::Alias;
    if walker.is_local || walker.out.facts.decls.iter().any(is_imported) {
        return walker.out.lookup(first);
    }
    // The packages are opened a second time, without what was imported into them.
    let facts = &walker.out.facts;
    let scopes = facts.scopes_from(walker.out.scope).map(|id| *facts.decl(id));
    let packages: Vec<Decl> = scopes.filter(|it| it.shape == Shape::Namespace).collect();
    let mut scope = DeclId::FILE;
    for package in packages.iter().rev() {
        let name = walker.out.facts.name(package.name).to_owned();
        let is_twin = |&id: &DeclId| {
            let decl = walker.out.facts.decl(id);
            (decl.parent, decl.name, decl.shape) == (scope, package.name, Shape::Namespace)
                && !walker.out.facts.scopes_from(walker.out.scope).any(|open| open == id)
        };
        let twin = walker.out.facts.decl_ids().find(is_twin);
        scope = twin.unwrap_or_else(|| walker.out.declare_in(scope, name, Shape::Namespace));
    }
    if scope == DeclId::FILE {
        let root = walker.out.term(Term::Root);
        return walker.out.member(root, first);
    }
    walker.out.term(Term::Name { scope, name })
}
