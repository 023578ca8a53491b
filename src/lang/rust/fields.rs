//! The fields that are no symbols, those of tuple structs and of variants, and the patterns that
//! take them out.

use crate::base::model::EdgeKind;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// A field without a name goes by its number.
pub fn declare<'t>(walker: &mut Walker<'t>, list: Node<'t>) {
    let numbered = list.fields("type").enumerate().map(|(index, ty)| (index.to_string(), ty));
    let named = list
        .children()
        .filter_map(|field| Some((field.field("name")?.text().into(), field.field("type")?)));
    for (name, ty) in numbered.chain(named.filter(|_| list.kind() == "field_declaration_list")) {
        let field = walker.out.declare(name, Shape::Variable);
        walker.out.decl(field).declared = walker.ty(ty);
    }
}

/// They are kept in a hidden member of the enum.
pub fn of_variant<'t>(walker: &mut Walker<'t>, variant: &str, list: Node<'t>) {
    let holder = walker.out.declare(payload(variant), Shape::Variable);
    let fields = walker.out.declare("", Shape::Object);
    walker.out.decl(holder).declared = walker.out.term(Term::Decl(fields));
    walker.inside(fields, |walker| declare(walker, list));
}

/// `Path(a, b)` or `Path { a, b: c }`, where the path is a struct or a variant.
pub fn bind<'t>(walker: &mut Walker<'t>, pattern: Node<'t>, path: Node<'t>, subject: TermId) {
    let named = walker.named(path);
    walker.out.site(EdgeKind::Reference, named, path.end() - 1);
    let of_enum = match walker.out.facts.term(named) {
        Term::Member { of, .. } => walker.out.intersection(&[subject, of]),
        _ => subject,
    };
    let variant = walker.out.member(of_enum, payload(path.field("name").unwrap_or(path).text()));
    let own = walker.out.instance(named, &[]);
    // Only the subject knows the type arguments of a generic wrapper.
    let is_wrapper = pattern.kind() == "tuple_struct_pattern" && path.kind() == "identifier";
    let parts: &[TermId] = if is_wrapper { &[variant, subject, own] } else { &[variant, own] };
    let holder = walker.out.intersection(parts);
    let is_field = |part: &Node<'t>| *part != path && (part.is_named() || part.text() == "_");
    for (index, part) in pattern.tokens().filter(is_field).enumerate() {
        match part.field("name").filter(|_| part.kind() == "field_pattern") {
            Some(name) => {
                let field = walker.out.member(holder, name.text());
                walker.out.site(EdgeKind::Reference, field, name.start());
                walker.bind(part.field("pattern").unwrap_or(name), field);
            }
            None => {
                let field = walker.out.member(holder, index.to_string());
                walker.bind(part, field);
            }
        }
    }
}

fn payload(variant: &str) -> String {
    format!("<{variant}>")
}
