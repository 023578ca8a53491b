//! Expressions, arguments and parameters.

use std::ops::Range;

use ruff_python_ast::{self as ast, AnyParameterRef, ArgOrKeyword, Expr};
use ruff_text_size::Ranged;

use super::{NO_FIELD, Writer, span};

impl Writer<'_, '_> {
    pub(super) fn expression(&mut self, field: u16, expression: &Expr) {
        if self.out.open(self.kind_of(expression), field, span(expression)) {
            self.parts(expression);
            self.out.close();
        }
    }

    /// A node with nothing in it but some expressions.
    pub(super) fn holding<'e>(
        &mut self,
        kind: u16,
        whole: &impl Ranged,
        parts: impl IntoIterator<Item = &'e Expr>,
    ) {
        self.node(kind, NO_FIELD, span(whole), |this| this.each(parts));
    }

    /// A value behind `=`, somewhere in `rest`. Its brackets are written too, which ruff leaves
    /// out, since a signature must end before them.
    pub(super) fn initialiser(&mut self, field: u16, value: &Expr, rest: Range<usize>) {
        let own = span(value);
        let bracket = || self.source.get(rest.start..own.start)?.find('(');
        match (own.end < rest.end).then(bracket).flatten() {
            Some(at) => {
                let range = rest.start + at..rest.end;
                self.node(self.kinds.parenthesized_expression, field, range, |this| {
                    this.expression(NO_FIELD, value);
                });
            }
            None => self.expression(field, value),
        }
    }

    fn each<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) {
        expressions.into_iter().for_each(|expression| self.expression(NO_FIELD, expression));
    }

    /// Kinds that the query treats alike, such as those of numbers, are not told apart.
    fn kind_of(&self, expression: &Expr) -> u16 {
        let kinds = self.kinds;
        match expression {
            Expr::Name(_) => kinds.identifier,
            Expr::Attribute(_) => kinds.attribute,
            Expr::Call(_) => kinds.call,
            Expr::Subscript(_) => kinds.subscript,
            Expr::BoolOp(_) => kinds.boolean_operator,
            Expr::BinOp(_) => kinds.binary_operator,
            Expr::UnaryOp(it) if it.op == ast::UnaryOp::Not => kinds.not_operator,
            Expr::UnaryOp(_) => kinds.unary_operator,
            Expr::Compare(_) => kinds.comparison_operator,
            Expr::Named(_) => kinds.named_expression,
            Expr::Lambda(_) => kinds.lambda,
            Expr::If(_) => kinds.conditional_expression,
            Expr::Dict(_) => kinds.dictionary,
            Expr::Set(_) => kinds.set,
            Expr::List(_) => kinds.list,
            Expr::Tuple(_) => kinds.tuple,
            Expr::ListComp(_) => kinds.list_comprehension,
            Expr::SetComp(_) => kinds.set_comprehension,
            Expr::DictComp(_) => kinds.dictionary_comprehension,
            Expr::Generator(_) => kinds.generator_expression,
            Expr::Await(_) => kinds.await_,
            Expr::Yield(_) | Expr::YieldFrom(_) => kinds.yield_,
            Expr::FString(_)
            | Expr::TString(_)
            | Expr::StringLiteral(_)
            | Expr::BytesLiteral(_) => kinds.string,
            Expr::NumberLiteral(_) => kinds.integer,
            Expr::BooleanLiteral(_) => kinds.true_,
            Expr::NoneLiteral(_) => kinds.none,
            Expr::EllipsisLiteral(_) | Expr::IpyEscapeCommand(_) => kinds.ellipsis,
            Expr::Starred(_) => kinds.list_splat,
            Expr::Slice(_) => kinds.slice,
        }
    }

    fn parts(&mut self, expression: &Expr) {
        let fields = self.fields;
        match expression {
            Expr::Attribute(it) => {
                self.expression(fields.object, &it.value);
                self.identifier(fields.attribute, &it.attr);
            }
            Expr::Call(it) => {
                self.expression(fields.function, &it.func);
                self.arguments(fields.arguments, &it.arguments);
            }
            Expr::Subscript(it) => {
                self.expression(fields.value, &it.value);
                let keys = match &*it.slice {
                    Expr::Tuple(tuple) if !tuple.parenthesized => &tuple.elts[..],
                    key => std::slice::from_ref(key),
                };
                keys.iter().for_each(|key| self.expression(fields.subscript, key));
            }
            Expr::BoolOp(it) => self.each(&it.values),
            Expr::BinOp(it) => {
                self.expression(fields.left, &it.left);
                if it.op == ast::Operator::BitOr {
                    let between = span(&*it.left).end..span(&*it.right).start;
                    self.node(self.kinds.bar, NO_FIELD, between, |_| {});
                }
                self.expression(fields.right, &it.right);
            }
            Expr::UnaryOp(it) => self.each([&*it.operand]),
            Expr::Compare(it) => self.each(std::iter::once(&*it.left).chain(&it.comparators)),
            Expr::Named(it) => {
                self.expression(fields.name, &it.target);
                self.expression(fields.value, &it.value);
            }
            Expr::Lambda(it) => {
                if let Some(parameters) = &it.parameters {
                    self.parameters(self.kinds.lambda_parameters, parameters);
                }
                self.expression(fields.body, &it.body);
            }
            Expr::If(it) => self.each([&*it.body, &it.test, &it.orelse]),
            Expr::Dict(it) => {
                self.each(it.items.iter().flat_map(|item| item.key.iter().chain([&item.value])));
            }
            Expr::Set(it) => self.each(&it.elts),
            Expr::List(it) => self.each(&it.elts),
            Expr::Tuple(it) => self.each(&it.elts),
            Expr::ListComp(it) => self.comprehension(&it.elt, &it.generators),
            Expr::SetComp(it) => self.comprehension(&it.elt, &it.generators),
            Expr::Generator(it) => self.comprehension(&it.elt, &it.generators),
            Expr::DictComp(it) => {
                self.each(it.key.as_deref());
                self.comprehension(&it.value, &it.generators);
            }
            Expr::Await(it) => self.each([&*it.value]),
            Expr::Yield(it) => self.each(it.value.as_deref()),
            Expr::YieldFrom(it) => self.each([&*it.value]),
            Expr::Starred(it) => self.each([&*it.value]),
            Expr::Slice(it) => {
                self.each([&it.lower, &it.upper, &it.step].into_iter().flat_map(Option::as_deref));
            }
            Expr::FString(it) => it.value.elements().for_each(|part| self.interpolation(part)),
            Expr::TString(it) => it.value.elements().for_each(|part| self.interpolation(part)),
            Expr::Name(_)
            | Expr::StringLiteral(_)
            | Expr::BytesLiteral(_)
            | Expr::NumberLiteral(_)
            | Expr::BooleanLiteral(_)
            | Expr::NoneLiteral(_)
            | Expr::EllipsisLiteral(_)
            | Expr::IpyEscapeCommand(_) => {}
        }
    }

    fn interpolation(&mut self, part: &ast::InterpolatedStringElement) {
        let Some(hole) = part.as_interpolation() else { return };
        self.expression(NO_FIELD, &hole.expression);
        for part in hole.format_spec.iter().flat_map(|format| format.elements.iter()) {
            self.interpolation(part);
        }
    }

    fn comprehension(&mut self, element: &Expr, clauses: &[ast::Comprehension]) {
        self.expression(self.fields.body, element);
        for clause in clauses {
            let range = span(clause).start..span(&clause.iter).end;
            self.node(self.kinds.for_in_clause, NO_FIELD, range, |this| {
                this.expression(this.fields.left, &clause.target);
                this.expression(this.fields.right, &clause.iter);
            });
            clause.ifs.iter().for_each(|test| self.holding(self.kinds.if_clause, test, [test]));
        }
    }

    pub(super) fn arguments(&mut self, field: u16, arguments: &ast::Arguments) {
        let (kinds, fields) = (self.kinds, self.fields);
        self.node(kinds.argument_list, field, span(arguments), |this| {
            for argument in arguments.iter_source_order() {
                match argument {
                    ArgOrKeyword::Arg(value) => this.expression(NO_FIELD, value),
                    ArgOrKeyword::Keyword(it @ ast::Keyword { arg: Some(name), value, .. }) => {
                        this.node(kinds.keyword_argument, NO_FIELD, span(it), |this| {
                            this.identifier(fields.name, name);
                            this.expression(fields.value, value);
                        });
                    }
                    ArgOrKeyword::Keyword(it) => {
                        this.holding(kinds.dictionary_splat, it, [&it.value]);
                    }
                }
            }
        });
    }

    pub(super) fn parameters(&mut self, kind: u16, parameters: &ast::Parameters) {
        self.node(kind, self.fields.parameters, span(parameters), |this| {
            for parameter in parameters {
                match parameter {
                    AnyParameterRef::NonVariadic(plain) => this.parameter(plain),
                    AnyParameterRef::Variadic(rest) => this.rest_parameter(rest),
                }
            }
        });
    }

    fn parameter(&mut self, whole: &ast::ParameterWithDefault) {
        let (kinds, fields, parameter) = (self.kinds, self.fields, &whole.parameter);
        let kind = match (&parameter.annotation, &whole.default) {
            (None, None) => return self.identifier(NO_FIELD, &parameter.name),
            (Some(_), None) => kinds.typed_parameter,
            (None, Some(_)) => kinds.default_parameter,
            (Some(_), Some(_)) => kinds.typed_default_parameter,
        };
        self.node(kind, NO_FIELD, span(whole), |this| {
            this.identifier(fields.name, &parameter.name);
            parameter.annotation.iter().for_each(|ty| this.expression(fields.type_, ty));
            if let Some(default) = &whole.default {
                this.initialiser(fields.value, default, span(parameter).end..span(whole).end);
            }
        });
    }

    fn rest_parameter(&mut self, parameter: &ast::Parameter) {
        let kinds = self.kinds;
        let starred = span(parameter).start..span(&parameter.name).end;
        let takes_keywords = self.source[starred.clone()].starts_with("**");
        let kind =
            if takes_keywords { kinds.dictionary_splat_pattern } else { kinds.list_splat_pattern };
        let pattern = |this: &mut Self| {
            this.node(kind, NO_FIELD, starred, |this| this.identifier(NO_FIELD, &parameter.name));
        };
        match &parameter.annotation {
            Some(ty) => self.node(kinds.typed_parameter, NO_FIELD, span(parameter), |this| {
                pattern(this);
                this.expression(this.fields.type_, ty);
            }),
            None => pattern(self),
        }
    }
}
