//! Calls in all their forms: plain, `new`, tagged templates and JSX elements.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::functions::Callable;
use super::reader::Reader;
use crate::base::model::{EdgeKind, ImportFlags};
use crate::lang::facts::*;

impl<'a> Reader<'a> {
    pub fn call(&mut self, call: &CallExpression<'a>) -> TermId {
        if let Some(module) = self.require_call(call) {
            return module;
        }
        if let Some(result) = self.module_wrapper(call).or_else(|| self.prototype_assignment(call))
        {
            return result;
        }
        let callee = self.callee(&call.callee);
        let term = self.out.reserve();
        let (arguments, type_arguments) =
            self.arguments(term, &call.arguments, call.type_arguments.as_deref());
        self.out.fill(term, Term::Call { callee, arguments, type_arguments });
        self.call_site(term, &call.callee);
        self.router_call(call, callee, arguments).unwrap_or(term)
    }

    pub fn construct(&mut self, it: &NewExpression<'a>) -> TermId {
        let callee = self.callee(&it.callee);
        let term = self.out.reserve();
        let (arguments, type_arguments) =
            self.arguments(term, &it.arguments, it.type_arguments.as_deref());
        self.out.fill(term, Term::New { callee, arguments, type_arguments });
        self.call_site(term, &it.callee);
        term
    }

    pub fn tagged_template(&mut self, it: &TaggedTemplateExpression<'a>) -> TermId {
        let callee = self.callee(&it.tag);
        self.visit_template_literal(&it.quasi);
        self.type_arguments(it.type_arguments.as_deref());
        let term = self.out.result_of(callee);
        self.call_site(term, &it.tag);
        term
    }

    fn call_site(&mut self, call: TermId, written: &Expression<'a>) {
        use Expression as E;
        let named = written.get_inner_expression();
        let at = (named.span().end as usize).saturating_sub(1);
        match named {
            E::Super(_) => {
                let name = self.out.name("super");
                self.out.named_site(EdgeKind::Call, call, name, at);
            }
            // The call's own term has the type of the cast, and the name behind it is what gets
            // called.
            _ if matches!(
                written,
                E::TSAsExpression(_) | E::TSTypeAssertion(_) | E::TSSatisfiesExpression(_)
            ) =>
            {
                if let Some(term) = self.dotted_name(named) {
                    self.out.site(EdgeKind::Call, term, at);
                }
            }
            E::Identifier(_)
            | E::StaticMemberExpression(_)
            | E::PrivateFieldExpression(_)
            | E::ChainExpression(_) => {
                self.out.site(EdgeKind::Call, call, at);
            }
            _ => {}
        }
    }

    fn arguments(
        &mut self,
        call: TermId,
        arguments: &[Argument<'a>],
        type_arguments: Option<&TSTypeParameterInstantiation<'a>>,
    ) -> (List, List) {
        let read = |(argument, index): (&Argument<'a>, u32)| match argument {
            Argument::SpreadElement(spread) => {
                let collection = self.expression(&spread.argument, TermId::UNKNOWN);
                self.out.project(collection, protocol::ELEMENT)
            }
            _ => argument.as_expression().map_or(TermId::UNKNOWN, |value| {
                let expected =
                    takes_context(value).then(|| self.out.term(Term::Argument { call, index }));
                self.expression(value, expected.unwrap_or_default())
            }),
        };
        let arguments: Vec<TermId> = arguments.iter().zip(0..).map(read).collect();
        let type_arguments = self.type_arguments(type_arguments);
        (self.out.terms(&arguments), self.out.terms(&type_arguments))
    }

    pub fn require_call(&mut self, call: &CallExpression<'a>) -> Option<TermId> {
        let [specifier] = &call.arguments[..] else { return None };
        let specifier =
            specifier.as_expression().filter(|_| call.callee.is_specific_id("require"))?;
        let mut flags = ImportFlags::WHOLE;
        flags.set(ImportFlags::LAZY, self.is_local());
        self.load(specifier, flags)
    }

    /// `(function () { … })()` at the top of a file: what it declares are the file's own symbols,
    /// not locals.
    fn module_wrapper(&mut self, call: &CallExpression<'a>) -> Option<TermId> {
        let at_top =
            self.out.scope == DeclId::FILE && self.out.owner.is_none() && !self.is_typescript;
        let callable =
            Callable::of(&call.callee).filter(|callable| at_top && !callable.is_async)?;
        self.arguments(TermId::UNKNOWN, &call.arguments, None);
        let decl = self.out.declare("", Shape::Function);
        self.module_scope = decl;
        self.callable(decl, &callable, 0);
        self.module_scope = DeclId::FILE;
        Some(self.out.decl(decl).value)
    }

    pub fn jsx_opening(&mut self, element: &JSXOpeningElement<'a>) {
        let callee = match &element.name {
            JSXElementName::IdentifierReference(id) => self.identifier(id),
            JSXElementName::MemberExpression(member) => self.jsx_member(member),
            _ => TermId::UNKNOWN,
        };
        self.type_arguments(element.type_arguments.as_deref());
        let call = self.out.result_of(callee);
        self.out.site(EdgeKind::Call, call, element.name.span().start as usize);
        for item in &element.attributes {
            if let JSXAttributeItem::Attribute(attribute) = item
                && let JSXAttributeName::Identifier(name) = &attribute.name
                && let Some(JSXAttributeValue::ExpressionContainer(container)) = &attribute.value
                && let Some(value) =
                    container.expression.as_expression().filter(|value| takes_context(value))
                && call != TermId::UNKNOWN
            {
                let props = self.out.term(Term::Argument { call, index: 0 });
                let expected = self.out.member(props, name.name.as_str());
                self.expression(value, expected);
            } else {
                self.visit_jsx_attribute_item(item);
            }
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

/// Whether the type that is expected of an expression says anything about its insides.
fn takes_context(value: &Expression<'_>) -> bool {
    use Expression as E;
    value.is_function()
        || matches!(
            value,
            E::ObjectExpression(_) | E::ArrayExpression(_) | E::ConditionalExpression(_)
        )
}
