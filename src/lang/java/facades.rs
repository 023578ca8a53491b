//! The classes through which Java calls Kotlin's top-level functions, as in `MoneyKt.round(…)`.
//! Each stands for its package. <https://kotlinlang.org/docs/java-to-kotlin-interop.html>

use crate::lang::facts::*;
use crate::lang::treesitter::*;

const ENDING: &str = "Kt";

fn is_facade(name: &str) -> bool {
    name.ends_with(ENDING) && name.starts_with(char::is_uppercase)
}

/// The term of an import's path.
pub fn imported<'t>(walker: &mut Walker<'t>, path: &'t str) -> TermId {
    let root = walker.out.term(Term::Root);
    names_in(path).filter(|it| !is_facade(it)).fold(root, |of, name| walker.out.member(of, name))
}

/// Those of the file's own package need no import. They are declared around the package, so that
/// an import or a real class of the name comes first.
pub fn declare_unimported<'t>(walker: &mut Walker<'t>, statement: Node<'t>, package: &'t str) {
    if !walker.out.source.contains("Kt.") {
        return;
    }
    let names = statement.parent().into_iter().flat_map(Node::descendants);
    let mut facades: Vec<&'t str> = names
        .filter(|it| it.kind() == "identifier" && is_facade(it.text()))
        .map(Node::text)
        .collect();
    facades.sort_unstable();
    facades.dedup();
    let package = walker.absolute(package);
    for name in facades {
        walker.out.alias(DeclId::FILE, name, package);
    }
}
