//! Expressions: each gives the term for its value, and records the names that it uses.

use std::borrow::Cow;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};

use super::reader::Reader;
use crate::base::model::{EdgeKind, ImportFlags};
use crate::lang::facts::*;

impl<'a> Reader<'a> {
    /// `expected` is the type that the context asks for, which types the parameters of a callback.
    pub fn expression(&mut self, expression: &Expression<'a>, expected: TermId) -> TermId {
        if !self.out.descend() {
            return TermId::UNKNOWN;
        }
        let term = self.value(expression, expected);
        self.out.ascend();
        term
    }

    fn value(&mut self, expression: &Expression<'a>, expected: TermId) -> TermId {
        use Expression as E;
        match expression {
            E::NullLiteral(_) => TermId::NOTHING,
            E::Identifier(id) if id.name == "undefined" => TermId::NOTHING,
            _ if expression.is_literal() => TermId::PRIMITIVE,
            E::Identifier(_) | E::StaticMemberExpression(_) | E::PrivateFieldExpression(_) => {
                if let E::Identifier(id) = expression {
                    self.used_whole.insert(self.out.name(id.name.as_str()));
                }
                let term = self.callee(expression);
                self.out.site(EdgeKind::Reference, term, expression.span().end as usize - 1);
                term
            }
            E::ComputedMemberExpression(it) => self.subscript(it),
            E::ThisExpression(_) => self.this,
            E::Super(_) => match self.out.facts.term(self.this) {
                Term::This(class) | Term::ThisType(class) => self.out.term(Term::Super(class)),
                _ => TermId::UNKNOWN,
            },
            E::CallExpression(call) => self.call(call),
            E::NewExpression(it) => self.construct(it),
            E::TaggedTemplateExpression(it) => self.tagged_template(it),
            E::ChainExpression(chain) => self.chain(&chain.expression, expected),
            E::ArrowFunctionExpression(_) | E::FunctionExpression(_) => {
                self.function_value(expression, expected, TermId::UNKNOWN, expression.span().start)
            }
            E::ClassExpression(class) => self.class_value(class),
            E::ObjectExpression(object) => self.object(object, expected),
            E::ArrayExpression(array) => self.array(array, expected),
            E::AssignmentExpression(assignment) => self.assignment(assignment),
            E::AwaitExpression(it) => {
                let promise = self.expression(&it.argument, TermId::UNKNOWN);
                self.out.awaited(promise)
            }
            E::ImportExpression(it) => {
                let module = self
                    .load(&it.source, ImportFlags::LAZY)
                    .unwrap_or_else(|| self.unknown(&it.source));
                self.lazy_default_export(module, expression);
                self.out.builtin("Promise", &[module])
            }
            E::ConditionalExpression(it) => {
                self.visit_expression(&it.test);
                let yes =
                    self.narrowed_by(&it.test, |this| this.expression(&it.consequent, expected));
                let no = self.expression(&it.alternate, expected);
                self.out.union(&[yes, no])
            }
            E::LogicalExpression(it) if it.operator == LogicalOperator::And => {
                self.visit_expression(&it.left);
                self.narrowed_by(&it.left, |this| this.expression(&it.right, expected))
            }
            E::LogicalExpression(it) => {
                let sides =
                    [self.expression(&it.left, expected), self.expression(&it.right, expected)];
                self.out.union(&sides)
            }
            E::SequenceExpression(it) => it
                .expressions
                .iter()
                .fold(TermId::UNKNOWN, |_, last| self.expression(last, expected)),
            E::TSAsExpression(it) => self.cast(&it.expression, &it.type_annotation, expected),
            E::TSTypeAssertion(it) => self.cast(&it.expression, &it.type_annotation, expected),
            E::TSSatisfiesExpression(it) => {
                let expected = self.unpublished(|this| this.ty(&it.type_annotation));
                self.expression(&it.expression, expected)
            }
            E::TSNonNullExpression(it) => self.expression(&it.expression, expected),
            E::TSInstantiationExpression(it) => {
                self.type_arguments(Some(&it.type_arguments));
                self.expression(&it.expression, expected)
            }
            E::YieldExpression(it) => {
                let element = self.out.project(self.expected_return, protocol::ELEMENT);
                if let Some(value) = &it.argument {
                    self.expression(value, element);
                }
                TermId::UNKNOWN
            }
            _ => {
                walk::walk_expression(self, expression);
                TermId::PRIMITIVE
            }
        }
    }

    /// In `lazy(() => import("./Cart"))` and its like, what is wanted is the default export.
    fn lazy_default_export(&mut self, module: TermId, import: &Expression<'a>) {
        let start = import.span().start as usize;
        let is_whole_body = self.out.source[..start].trim_end().ends_with("=>")
            && !self.out.source[import.span().end as usize..].trim_start().starts_with('.');
        if is_whole_body && module != TermId::UNKNOWN {
            self.read_member(module, protocol::DEFAULT_EXPORT.into(), import.span());
        }
    }

    fn unknown(&mut self, expression: &Expression<'a>) -> TermId {
        self.visit_expression(expression);
        TermId::UNKNOWN
    }

    /// Like [`Self::expression`], but the last name is left for the caller to record, as a call or
    /// a base class.
    pub fn callee(&mut self, expression: &Expression<'a>) -> TermId {
        match expression {
            Expression::Identifier(id) => self.identifier(id),
            Expression::TSNonNullExpression(it)
                if !matches!(it.expression, Expression::TSNonNullExpression(_)) =>
            {
                self.callee(&it.expression)
            }
            _ => match expression.as_member_expression() {
                Some(member) => self.member(member),
                None => self.expression(expression, TermId::UNKNOWN),
            },
        }
    }

    pub fn identifier(&mut self, id: &IdentifierReference<'a>) -> TermId {
        let name = self.out.name(id.name.as_str());
        self.used_as_values.insert(name);
        self.out.term(Term::Name { scope: self.out.scope, name })
    }

    pub fn member(&mut self, member: &MemberExpression<'a>) -> TermId {
        let name = match member {
            MemberExpression::StaticMemberExpression(it) => it.property.name.as_str(),
            MemberExpression::PrivateFieldExpression(it) => {
                it.field.span.source_text(self.out.source)
            }
            MemberExpression::ComputedMemberExpression(it) => return self.subscript(it),
        };
        let of = match member.object() {
            Expression::Identifier(id) if id.name != "undefined" => {
                let term = self.identifier(id);
                self.out.site(EdgeKind::Reference, term, id.span.start as usize);
                term
            }
            object => self.expression(object, TermId::UNKNOWN),
        };
        self.out.member(of, name)
    }

    pub fn read_member(&mut self, of: TermId, name: Cow<'a, str>, span: Span) -> TermId {
        let term = self.out.member(of, name);
        self.out.site(EdgeKind::Reference, term, span.start as usize);
        term
    }

    fn subscript(&mut self, it: &ComputedMemberExpression<'a>) -> TermId {
        let of = self.expression(&it.object, TermId::UNKNOWN);
        match &it.expression {
            Expression::StringLiteral(key) if is_identifier(&key.value) => {
                self.read_member(of, key.value.as_str().into(), key.span)
            }
            Expression::NumericLiteral(index) => {
                self.out.term(Term::Item { of, index: index.value as u32 })
            }
            index => {
                self.visit_expression(index);
                self.out.project(of, protocol::INDEX)
            }
        }
    }

    fn chain(&mut self, element: &ChainElement<'a>, expected: TermId) -> TermId {
        match element {
            ChainElement::CallExpression(call) => self.call(call),
            ChainElement::TSNonNullExpression(it) => self.expression(&it.expression, expected),
            ChainElement::ComputedMemberExpression(it) => self.subscript(it),
            _ => {
                let term = element
                    .as_member_expression()
                    .map_or(TermId::UNKNOWN, |member| self.member(member));
                self.out.site(EdgeKind::Reference, term, element.span().end as usize - 1);
                term
            }
        }
    }

    fn cast(&mut self, value: &Expression<'a>, ty: &TSType<'a>, expected: TermId) -> TermId {
        if ty.is_const_type_reference() {
            return self.expression(value, expected);
        }
        let ty = self.unpublished(|this| this.ty(ty));
        self.expression(value, ty);
        ty
    }

    fn array(&mut self, array: &ArrayExpression<'a>, expected: TermId) -> TermId {
        const LONGEST_TUPLE: usize = 6;
        let collection_type = expected;
        let expected = self.out.project(expected, protocol::ELEMENT);
        let read = |element: &ArrayExpressionElement<'a>| match element {
            ArrayExpressionElement::SpreadElement(spread) => {
                let collection = self.expression(&spread.argument, collection_type);
                self.out.project(collection, protocol::ELEMENT)
            }
            _ => element
                .as_expression()
                .map_or(TermId::NOTHING, |value| self.expression(value, expected)),
        };
        let elements: Vec<TermId> = array.elements.iter().map(read).collect();
        if (2..=LONGEST_TUPLE).contains(&elements.len())
            && !array.elements.iter().any(|element| element.is_spread())
        {
            return self.out.tuple(&elements);
        }
        let element = if elements.is_empty() {
            TermId::UNKNOWN
        } else {
            self.out.union(&elements[..elements.len().min(LONGEST_TUPLE)])
        };
        self.out.builtin("Array", &[element])
    }

    /// The term of `a` or `a.b`, without recording a use.
    pub fn dotted_name(&mut self, expression: &Expression<'a>) -> Option<TermId> {
        match expression {
            Expression::Identifier(id) => Some(self.out.lookup(id.name.as_str())),
            Expression::StaticMemberExpression(it) => {
                let of = self.out.lookup(it.object.get_identifier_reference()?.name.as_str());
                Some(self.out.member(of, it.property.name.as_str()))
            }
            _ => None,
        }
    }
}

/// A key that is anything else may be data, which the index does not keep.
pub fn is_identifier(text: &str) -> bool {
    text.len() <= 64 && oxc_syntax::identifier::is_identifier_name(text)
}
