//! What Java sees of Kotlin: <https://kotlinlang.org/docs/java-to-kotlin-interop.html>.

use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// Java reaches a property through `getName` and `setName`, and each is a use of the property.
pub fn accessors<'t>(walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
    let mut letters = declaration.name.chars();
    let Some(initial) = letters.next().filter(|_| !declaration.has("private")) else { return };
    let named = |verb: &str| format!("{verb}{}{}", initial.to_uppercase(), letters.as_str());
    let property = *walker.out.decl(decl);
    // As static ones they override nothing, which is left to the property itself.
    let traits = Traits::STATIC;
    let name = walker.out.name(named("get"));
    walker.out.facts.decls.push(Decl { shape: Shape::Function, name, traits, ..property });
    if declaration.has("var") {
        let setter = walker.out.declare(named("set"), Shape::Function);
        let value = walker.out.declare_in(setter, "", Shape::Variable);
        walker.out.decl(value).declared = property.declared;
        let items = walker.out.decls(&[value]);
        *walker.out.decl(setter) =
            Decl { items, traits, symbol: property.symbol, ..*walker.out.decl(setter) };
    }
}

/// Java reaches an `object` through its field `INSTANCE`.
pub fn instance_field(walker: &mut Walker<'_>, object: DeclId) {
    let field = walker.out.declare_in(object, "INSTANCE", Shape::Variable);
    walker.out.decl(field).value = walker.out.term(Term::This(object));
}

/// `@file:JvmName("Money")` names the class that holds the file's top level. Like `MoneyKt`, it
/// stands for the package.
pub fn named_facade<'t>(walker: &mut Walker<'t>, header: Node<'t>, package: &'t str) {
    let before = std::iter::successors(header.previous(), |it| it.previous());
    let mut names = before.filter_map(|it| it.text().strip_prefix("@file:JvmName(\""));
    if let Some(name) = names.next().and_then(|rest| rest.split('"').next()) {
        let package = walker.absolute(package);
        let facade = walker.out.alias(walker.out.scope, name, package);
        walker.out.decl(facade).traits = Traits::SHARED;
    }
}
