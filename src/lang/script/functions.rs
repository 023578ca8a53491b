//! Functions in all their forms: declarations, expressions, arrows, methods, signatures and
//! function types.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::reader::{Place, Reader, range};
use crate::base::model::{SymbolFlags, SymbolKind};
use crate::lang::facts::*;

/// What those forms have in common.
pub struct Callable<'p, 'a> {
    pub generics: Option<&'p TSTypeParameterDeclaration<'a>>,
    pub this: Option<&'p TSThisParameter<'a>>,
    pub parameters: &'p FormalParameters<'a>,
    pub returns: Option<&'p TSTypeAnnotation<'a>>,
    pub body: Body<'p, 'a>,
    pub is_async: bool,
    pub is_generator: bool,
}

#[derive(Clone, Copy)]
pub enum Body<'p, 'a> {
    None,
    Block(&'p FunctionBody<'a>),
    Expression(&'p Expression<'a>),
}

impl<'p, 'a> Callable<'p, 'a> {
    pub fn bodiless(
        generics: Option<&'p TSTypeParameterDeclaration<'a>>,
        parameters: &'p FormalParameters<'a>,
        returns: Option<&'p TSTypeAnnotation<'a>>,
    ) -> Self {
        Self {
            generics,
            this: None,
            parameters,
            returns,
            body: Body::None,
            is_async: false,
            is_generator: false,
        }
    }

    pub fn function(it: &'p Function<'a>) -> Self {
        Self {
            this: it.this_param.as_deref(),
            body: it.body.as_deref().map_or(Body::None, Body::Block),
            is_async: it.r#async,
            is_generator: it.generator,
            ..Self::bodiless(it.type_parameters.as_deref(), &it.params, it.return_type.as_deref())
        }
    }

    pub fn of(expression: &'p Expression<'a>) -> Option<Self> {
        match expression {
            Expression::FunctionExpression(function) => Some(Self::function(function)),
            Expression::ArrowFunctionExpression(it) => Some(Self {
                body: match &it.body {
                    ArrowFunctionBody::FunctionBody(body) => Body::Block(body),
                    body => body.as_expression().map_or(Body::None, Body::Expression),
                },
                is_async: it.r#async,
                ..Self::bodiless(
                    it.type_parameters.as_deref(),
                    &it.params,
                    it.return_type.as_deref(),
                )
            }),
            _ => None,
        }
    }
}

impl<'a> Reader<'a> {
    pub fn named_function(&mut self, function: &Function<'a>, place: &Place<'a>) -> DeclId {
        let callable = Callable::function(function);
        let decl =
            self.declare_callable(&callable, SymbolKind::Function, place, function.span.start);
        let this = self.receiver_of_constructor(decl, &place.name);
        self.with_this(this, |this| this.callable(decl, &callable, place.span.start));
        decl
    }

    /// In JavaScript a function with a capital is a constructor, and what it assigns to `this` are
    /// its members.
    fn receiver_of_constructor(&mut self, decl: DeclId, name: &str) -> TermId {
        let is_constructor = !self.is_typescript && name.starts_with(char::is_uppercase);
        if is_constructor { self.out.term(Term::This(decl)) } else { TermId::UNKNOWN }
    }

    /// Overloads make one symbol, and so do a getter and its setter.
    pub fn declare_callable(
        &mut self,
        callable: &Callable<'_, 'a>,
        kind: SymbolKind,
        place: &Place<'a>,
        head_start: u32,
    ) -> DeclId {
        let decl = self.out.declare(place.name.clone(), Shape::Function);
        let signature = self.callable_signature(callable, head_start);
        let has_body = !matches!(callable.body, Body::None);
        let name = self.out.decl(decl).name;
        let earlier = self.unfinished.take().map(|earlier| *self.out.decl(earlier));
        match earlier.filter(|earlier| earlier.name == name && earlier.parent == self.out.scope) {
            Some(earlier) => {
                self.out.decl(decl).symbol = earlier.symbol;
                let end = self.out.lines(range(place.span)).end;
                if let Some(symbol) = self.out.symbol(earlier.symbol) {
                    symbol.lines.end = end;
                    if has_body && kind != SymbolKind::Property {
                        symbol.signature = signature;
                        symbol.flags.remove(SymbolFlags::ABSTRACT);
                    }
                }
            }
            None => {
                let mut place = place.clone();
                place.flags.set(SymbolFlags::ABSTRACT, !has_body);
                self.publish(decl, kind, &place, signature);
            }
        }
        decl
    }

    pub fn callable_signature(&self, callable: &Callable<'_, 'a>, start: u32) -> String {
        let mut holes = Vec::new();
        for parameter in &callable.parameters.items {
            holes.extend(parameter.initializer.iter().map(|value| (range(value.span()), "…")));
            holes.extend(parameter.decorators.iter().map(|decorator| (range(decorator.span), "")));
            default_values(&parameter.pattern, &mut |span| holes.push((range(span), "…")));
        }
        let end = callable.returns.map_or(callable.parameters.span.end, |returns| returns.span.end);
        self.signature(Span::new(start, end), holes)
    }

    /// A function used as a value. Its doc comment, if it has one, ends at `doc_offset`.
    pub fn function_value(
        &mut self,
        expression: &Expression<'a>,
        expected: TermId,
        this: TermId,
        doc_offset: u32,
    ) -> TermId {
        let Some(callable) = Callable::of(expression) else {
            return self.expression(expression, expected);
        };
        let decl = self.out.declare("", Shape::Function);
        self.out.decl(decl).expected = expected;
        let term = self.out.term(Term::Decl(decl));
        let this = match expression {
            Expression::FunctionExpression(function) => {
                if let Some(id) = &function.id {
                    // The function's own name for itself stands for the symbol that holds it, if
                    // that has this name.
                    let own_name = self.out.declare_in(decl, id.name.as_str(), Shape::Variable);
                    self.out.decl(own_name).value = term;
                    if self
                        .out
                        .symbol(self.out.owner)
                        .is_some_and(|owner| owner.name == id.name.as_str())
                    {
                        self.out.decl(own_name).symbol = self.out.owner;
                    }
                }
                this
            }
            _ => self.this,
        };
        self.with_this(this, |this| this.callable(decl, &callable, doc_offset));
        term
    }

    /// Reads a function into its declaration.
    pub fn callable(&mut self, decl: DeclId, callable: &Callable<'_, 'a>, doc_offset: u32) {
        let outer = (self.this, self.expected_return, std::mem::take(&mut self.returned));
        self.inside(decl, |this| {
            this.generics(decl, callable.generics);
            if let Some(receiver) = callable.this {
                this.this =
                    this.unpublished(|this| this.annotation(receiver.type_annotation.as_deref()));
            }
            let doc = this.jsdoc(doc_offset);
            this.unpublished(|this| this.parameters(decl, callable.parameters, doc));
            let declared = this.annotation(callable.returns).or(this.documented_return(doc));
            this.out.decl(decl).declared = declared;
            this.body(decl, callable);
        });
        (self.this, self.expected_return, self.returned) = outer;
        if matches!(callable.body, Body::None) {
            self.out.decl(decl).traits |= Traits::BODILESS;
            self.unfinished = Some(decl);
        }
    }

    fn body(&mut self, decl: DeclId, callable: &Callable<'_, 'a>) {
        let Decl { declared, expected, .. } = *self.out.decl(decl);
        let asked = declared.known().unwrap_or_else(|| self.out.result_of(expected));
        self.expected_return = if callable.is_async { self.out.awaited(asked) } else { asked };
        let result = match callable.body {
            Body::None => return,
            Body::Expression(value) => self.expression(value, self.expected_return),
            Body::Block(block) => {
                self.block_with_guards(&block.statements);
                let returned = std::mem::take(&mut self.returned);
                self.out.union(&returned)
            }
        };
        if declared == TermId::UNKNOWN && !callable.is_generator {
            let awaited = callable.is_async.then(|| self.out.awaited(result));
            self.out.decl(decl).value =
                awaited.map_or(result, |value| self.out.builtin("Promise", &[value]));
        }
    }

    fn parameters(&mut self, function: DeclId, parameters: &FormalParameters<'a>, doc: &'a str) {
        let expected = self.out.decl(function).expected;
        let mut decls = Vec::with_capacity(parameters.items.len());
        for (parameter, index) in parameters.items.iter().zip(0..) {
            for decorator in &parameter.decorators {
                self.visit_expression(&decorator.expression);
            }
            let name = parameter.pattern.get_identifier_name().map_or("", |name| name.as_str());
            let declared = self
                .annotation(parameter.type_annotation.as_deref())
                .or(self.documented_parameter(doc, name));
            let default =
                parameter.initializer.as_ref().map(|value| self.expression(value, declared));
            let is_annotated = parameter.type_annotation.is_some();
            let given = expected.known().map(|of| self.out.term(Term::Parameter { of, index }));
            let value = given
                .or(default)
                .filter(|&value| !is_annotated && value != TermId::NOTHING)
                .unwrap_or_default();
            let is_optional = parameter.optional || default.is_some();
            let traits = if is_optional { Traits::OPTIONAL } else { Traits::empty() };
            decls.push(self.parameter(&parameter.pattern, declared, value, traits));
        }
        if let Some(rest) = &parameters.rest {
            let declared = self.annotation(rest.type_annotation.as_deref());
            decls.push(self.parameter(
                &rest.rest.argument,
                declared,
                TermId::UNKNOWN,
                Traits::REST,
            ));
        }
        self.out.decl(function).items = self.out.decls(&decls);
    }

    fn parameter(
        &mut self,
        pattern: &BindingPattern<'a>,
        declared: TermId,
        value: TermId,
        traits: Traits,
    ) -> DeclId {
        let name = pattern.get_identifier_name().map_or("", |name| name.as_str());
        let id = self.out.declare(name, Shape::Variable);
        let decl = self.out.decl(id);
        decl.declared = declared;
        decl.value = value;
        decl.traits = traits | Traits::PARAMETER;
        if name.is_empty() {
            self.bind(pattern, declared.or(value), None);
        }
        id
    }

    pub fn generics(&mut self, owner: DeclId, generics: Option<&TSTypeParameterDeclaration<'a>>) {
        let Some(generics) = generics else { return };
        let decls: Vec<DeclId> =
            generics.params.iter().map(|parameter| self.type_parameter(parameter)).collect();
        self.out.decl(owner).generics = self.out.decls(&decls);
    }

    pub fn type_parameter(&mut self, parameter: &TSTypeParameter<'a>) -> DeclId {
        let decl = self.out.declare(parameter.name.name.as_str(), Shape::TypeParameter);
        if let Some(bound) = &parameter.constraint {
            self.out.decl(decl).declared = self.ty(bound);
        }
        if let Some(default) = &parameter.default {
            self.out.decl(decl).value = self.ty(default);
        }
        decl
    }
}

fn default_values(pattern: &BindingPattern<'_>, found: &mut impl FnMut(Span)) {
    match pattern {
        BindingPattern::BindingIdentifier(_) => {}
        BindingPattern::ObjectPattern(it) => {
            for part in &it.properties {
                default_values(&part.value, found);
            }
        }
        BindingPattern::ArrayPattern(it) => {
            for part in it.elements.iter().flatten() {
                default_values(part, found);
            }
        }
        BindingPattern::AssignmentPattern(it) => {
            default_values(&it.left, found);
            found(it.right.span());
        }
    }
}
