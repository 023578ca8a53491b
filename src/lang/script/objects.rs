//! Object literals and JSX elements, whose keys set the members of the type that is expected.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::calls::takes_context;
use super::declarations::{kind_of_value, kind_of_wrapped};
use super::expressions::is_identifier;
use super::functions::Callable;
use super::reader::Reader;
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::lang::facts::*;

impl<'a> Reader<'a> {
    pub fn object(&mut self, object: &ObjectExpression<'a>, expected: TermId) -> TermId {
        let expected = self.alternative_for(object, expected);
        let is_plain_data = |property: &ObjectPropertyKind<'a>| {
            property
                .as_property()
                .is_some_and(|property| !property.computed && property.value.is_literal())
        };
        if !object.properties.is_empty() && object.properties.iter().all(is_plain_data) {
            for property in object.properties.iter().filter_map(ObjectPropertyKind::as_property) {
                self.key_site(property, expected);
            }
            return TermId::PRIMITIVE;
        }
        let decl = self.out.declare("", Shape::Object);
        self.out.decl(decl).expected = expected;
        let mut spread = Vec::new();
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => self.property(decl, property),
                ObjectPropertyKind::SpreadProperty(it) => {
                    spread.push(self.expression(&it.argument, expected))
                }
            }
        }
        // The last spread wins, and bases are searched from the first.
        spread.reverse();
        spread.extend(self.methods_of_component(decl));
        self.out.decl(decl).items = self.out.terms(&spread);
        self.out.term(Term::Decl(decl))
    }

    /// Vue puts the `methods` of the options that a file exports on the component itself.
    fn methods_of_component(&mut self, options: DeclId) -> Option<TermId> {
        self.out.symbol(self.out.owner).filter(|owner| owner.name == "default")?;
        let facts = &self.out.facts;
        let mut members = facts.decls.iter().skip(options.0 as usize);
        let methods =
            members.find(|it| it.parent == options && facts.name(it.name) == "methods")?;
        let Term::Decl(object) = facts.term(methods.value) else { return None };
        self.component_methods = Some(object).filter(|&it| facts.decl(it).shape == Shape::Object);
        self.component_methods.map(|_| methods.value)
    }

    fn property(&mut self, object: DeclId, property: &ObjectProperty<'a>) {
        let place = self.member_place(
            &property.key,
            property.computed,
            property.span,
            SymbolFlags::EXPORTED,
        );
        let decl = self.out.declare_in(object, place.name.clone(), Shape::Variable);
        self.out.decl(decl).traits |= Traits::FORWARDS;
        let asked = self.out.decl(object).expected;
        let expected =
            asked.known().map_or(asked, |asked| self.out.member(asked, place.name.clone()));
        let value = &property.value;
        if let Some(kind) = self.kind_of_property(property, asked) {
            let signature = match Callable::of(value)
                .filter(|_| property.method || property.kind != PropertyKind::Init)
            {
                Some(callable) => self.callable_signature(&callable, property.span.start),
                None => {
                    let head = Span::new(
                        property.span.start,
                        property.key.span().end + u32::from(property.computed),
                    );
                    self.value_signature(head, Some(value)).replacen(" = ", ": ", 1)
                }
            };
            self.publish(decl, kind, &place, signature);
        } else {
            self.key_site(property, asked);
        }
        let this = self.out.term(Term::This(object));
        let term = self.owned_by(decl, |reader| {
            reader.function_value(value, expected, this, property.span.start)
        });
        self.out.decl(decl).value = match property.kind {
            PropertyKind::Init => term,
            PropertyKind::Get => self.out.result_of(term),
            PropertyKind::Set => TermId::NOTHING,
        };
    }

    /// Methods are symbols, save for one-line callbacks in an argument. So is what a shared object
    /// builds by a call.
    fn kind_of_property(
        &self,
        property: &ObjectProperty<'a>,
        expected: TermId,
    ) -> Option<SymbolKind> {
        let is_one_line = !property.span.source_text(self.out.source).contains('\n');
        let expected = match self.out.facts.term(expected) {
            Term::Tagged { of, .. } => of,
            _ => expected,
        };
        let is_argument = matches!(self.out.facts.term(expected), Term::Argument { .. });
        match kind_of_value(&property.value) {
            _ if property.kind != PropertyKind::Init => Some(SymbolKind::Property),
            Some(_) if is_one_line && is_argument && !property.method && self.is_local() => None,
            Some(SymbolKind::Class) => Some(SymbolKind::Class),
            Some(_) => Some(SymbolKind::Method),
            None if self.is_local() || is_argument && !is_procedure(&property.value) => None,
            None => kind_of_wrapped(&property.value).map(|_| SymbolKind::Method),
        }
    }

    /// Of a union that is expected, the alternatives that have the literal's first tag.
    fn alternative_for(&mut self, object: &ObjectExpression<'a>, expected: TermId) -> TermId {
        let Some(of) = expected.known() else { return expected };
        let mut properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
        let tagged = properties.find_map(|property| {
            let name = property.key.static_name().filter(|name| is_identifier(name))?;
            let tag = self.tag_of(&property.value)?;
            Some(Term::Tagged { of, name: self.out.name(name), tag })
        });
        tagged.map_or(expected, |term| self.out.term(term))
    }

    /// Records the key of a property as a use of the member that it sets.
    fn key_site(&mut self, property: &ObjectProperty<'a>, expected: TermId) {
        if let Some(name) = property.key.static_name().filter(|name| is_identifier(name)) {
            let member = self.out.member(expected, name);
            self.out.key_site(member, property.key.span().start as usize);
        }
    }

    pub fn jsx_element(&mut self, element: &JSXElement<'a>) {
        let opening = &element.opening_element;
        let callee = self.jsx_name(&opening.name);
        let type_arguments = self.type_arguments(opening.type_arguments.as_deref());
        let type_arguments = self.out.terms(&type_arguments);
        // The attributes of a plain tag such as `div` are the platform's.
        let props = callee.known().map_or(TermId::PRIMITIVE, |callee| {
            let call =
                self.out.term(Term::Call { callee, arguments: List::default(), type_arguments });
            self.out.site(EdgeKind::Call, call, opening.name.span().start as usize);
            self.out.term(Term::Argument { call, index: 0 })
        });
        for item in &opening.attributes {
            match item {
                JSXAttributeItem::Attribute(attribute) => self.jsx_attribute(attribute, props),
                JSXAttributeItem::SpreadAttribute(spread) => {
                    _ = self.expression(&spread.argument, props)
                }
            }
        }
        self.visit_jsx_children(&element.children);
        if let Some(closing) = &element.closing_element
            && self.out.line(closing.span.start as usize)
                != self.out.line(opening.span.start as usize)
        {
            let named = self.jsx_name(&closing.name);
            self.out.site(EdgeKind::Reference, named, closing.name.span().start as usize);
        }
    }

    fn jsx_attribute(&mut self, attribute: &JSXAttribute<'a>, props: TermId) {
        let mut expected = TermId::UNKNOWN;
        if let JSXAttributeName::Identifier(name) = &attribute.name {
            expected = self.out.member(props, name.name.as_str());
            self.out.key_site(expected, name.span.start as usize);
        }
        if let Some(JSXAttributeValue::ExpressionContainer(container)) = &attribute.value
            && let Some(value) = container.expression.as_expression().filter(|it| takes_context(it))
        {
            self.expression(value, expected);
        } else if let Some(value) = &attribute.value {
            self.visit_jsx_attribute_value(value);
        }
    }

    fn jsx_name(&mut self, name: &JSXElementName<'a>) -> TermId {
        match name {
            JSXElementName::IdentifierReference(id) => self.identifier(id),
            JSXElementName::MemberExpression(member) => self.jsx_member(member),
            _ => TermId::UNKNOWN,
        }
    }

    fn jsx_member(&mut self, member: &JSXMemberExpression<'a>) -> TermId {
        let mut names = vec![member.property.name.as_str()];
        let mut object = &member.object;
        let root = loop {
            match object {
                JSXMemberExpressionObject::IdentifierReference(id) => break self.identifier(id),
                JSXMemberExpressionObject::ThisExpression(_) => break self.this,
                JSXMemberExpressionObject::MemberExpression(inner) => {
                    names.push(inner.property.name.as_str());
                    object = &inner.object;
                }
            }
        };
        self.out.site(EdgeKind::Reference, root, member.span.start as usize);
        names.into_iter().rev().fold(root, |of, name| self.out.member(of, name))
    }
}

/// A procedure of a tRPC router, which clients call by its key.
fn is_procedure(value: &Expression<'_>) -> bool {
    let Expression::CallExpression(call) = value else { return false };
    matches!(call.callee_name(), Some("query" | "mutation" | "subscription"))
}
