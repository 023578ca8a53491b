//! The methods that Lombok will generate. A call of one that stands for a field is a use of it.

use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn accessors<'t>(walker: &mut Walker<'t>, field: DeclId, declaration: &Declaration<'t>) {
    let class = declaration.node.ancestors().nth(1);
    let mut annotations = class.map(|class| walker.decorators_of(class)).unwrap_or_default();
    annotations.extend(&declaration.decorators);
    let mut letters = declaration.name.chars();
    let Some(initial) = letters.next() else { return };
    let named = |verb: &str| format!("{verb}{}{}", initial.to_uppercase(), letters.as_str());
    let field = *walker.out.decl(field);
    if has_any(walker, &annotations, &["Getter", "Data", "Value"]) {
        let is_flag = declaration.ty.is_some_and(|ty| ty.text() == "boolean");
        let name = walker.out.name(named(if is_flag { "is" } else { "get" }));
        // A getter that is written out wins, as a definition does over its prototype.
        let getter = Decl { shape: Shape::Function, name, traits: Traits::BODILESS, ..field };
        walker.out.facts.decls.push(getter);
    }
    if has_any(walker, &annotations, &["Setter", "Data"]) && !declaration.has("final") {
        setter(walker, field.parent, named("set"), field, TermId::UNKNOWN);
    }
}

pub fn builder<'t>(walker: &mut Walker<'t>, class: DeclId, declaration: &Declaration<'t>) {
    if !has_any(walker, &declaration.decorators, &["Builder", "SuperBuilder"]) {
        return;
    }
    let facts = &walker.out.facts;
    let members = facts.decls.iter().skip(class.0 as usize).filter(|it| it.parent == class);
    // A builder that is partly written out has methods that the generated one would hide.
    let written = format!("{}Builder", declaration.name);
    if members.clone().any(|it| ["builder", &written].contains(&facts.name(it.name))) {
        return;
    }
    let is_field = |it: &&Decl| it.shape == Shape::Variable && !it.traits.contains(Traits::STATIC);
    let fields: Vec<Decl> = members.filter(is_field).copied().collect();
    let builder = walker.out.declare_in(class, "<builder>", Shape::Class);
    for (holder, name, result, traits) in [
        (class, "builder", builder, Traits::STATIC),
        (class, "toBuilder", builder, Traits::empty()),
        (builder, "build", class, Traits::empty()),
    ] {
        let method = walker.out.declare_in(holder, name, Shape::Function);
        walker.out.decl(method).declared = walker.out.term(Term::This(result));
        walker.out.decl(method).traits = traits;
    }
    let chained = walker.out.term(Term::This(builder));
    for field in fields {
        let name = walker.out.facts.name(field.name).to_owned();
        setter(walker, builder, name, field, chained);
    }
}

fn setter(walker: &mut Walker<'_>, holder: DeclId, name: String, field: Decl, result: TermId) {
    let method = walker.out.declare_in(holder, name, Shape::Function);
    let parameter = walker.out.declare_in(method, "", Shape::Variable);
    walker.out.decl(parameter).declared = field.declared;
    walker.out.decl(parameter).traits = Traits::PARAMETER;
    let items = walker.out.decls(&[parameter]);
    let method = walker.out.decl(method);
    *method =
        Decl { items, declared: result, symbol: field.symbol, traits: Traits::BODILESS, ..*method };
}

fn has_any<'t>(walker: &Walker<'t>, annotations: &[Node<'t>], names: &[&str]) -> bool {
    let mut written = annotations.iter().map(|&it| walker.decorator_name(it));
    written.any(|name| names.contains(&name.trim_start_matches("lombok.")))
}
