//! Composite literals, and the struct and interface types that have no name.

use crate::base::model::EdgeKind;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// `T{…}` counts as a call of `T` when that is a name.
pub fn composite<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> Option<TermId> {
    let written = node.field("type")?;
    let is_named = matches!(written.kind(), "type_identifier" | "qualified_type" | "generic_type");
    let ty = if is_named { walker.type_as(written, EdgeKind::Call) } else { walker.ty(written) };
    elements(walker, node.field("body")?, ty, Some(written));
    Some(ty)
}

/// `written` is the literal's type as far as the text shows it. It tells the key of a map, which is
/// an expression, from the name of a field.
fn elements<'t>(walker: &mut Walker<'t>, body: Node<'t>, ty: TermId, written: Option<Node<'t>>) {
    let inner = written.and_then(|it| it.field("element").or(it.field("value")));
    for element in body.children() {
        let mut expected = walker.out.project(ty, protocol::ELEMENT);
        if let Some(key) = element.field("key") {
            match key.child("identifier").filter(|_| inner.is_none()) {
                Some(name) => {
                    let field = walker.out.member(ty, name.text());
                    walker.out.key_site(field, name.start());
                    expected = walker.out.union(&[field, expected]);
                }
                None => _ = walker.value(key),
            }
        }
        let value = element.field("value").unwrap_or(element);
        match value.child("literal_value") {
            Some(nested) => {
                _ = walker.deeper(|walker| {
                    elements(walker, nested, expected, inner);
                    expected
                })
            }
            None => _ = walker.value(value),
        }
    }
}

/// Its members are no symbols, but carry their types, as the rows of a table test need.
pub fn anonymous_type<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let decl = walker.out.declare("", Shape::Object);
    let mut embedded = Vec::new();
    for member in node.child("field_declaration_list").unwrap_or(node).children() {
        let ty = match member.field("type") {
            Some(ty) => walker.ty(ty),
            None if member.kind() == "method_elem" => {
                walker.lambda(&walker.classify(member), TermId::UNKNOWN)
            }
            None => member.children().next().map_or(TermId::UNKNOWN, |ty| walker.ty(ty)),
        };
        embedded.extend(member.field("name").is_none().then_some(ty));
        for name in member.fields("name") {
            let field = walker.out.declare_in(decl, name.text(), Shape::Variable);
            walker.out.decl(field).declared = ty;
        }
    }
    walker.out.decl(decl).items = walker.out.terms(&embedded);
    walker.out.term(Term::Decl(decl))
}
