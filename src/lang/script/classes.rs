//! Classes and their members.

use std::borrow::Cow;

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::declarations::kind_of_value;
use super::functions::Callable;
use super::reader::{Place, Reader};
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::lang::facts::*;

/// A field, with or without the `accessor` keyword.
struct Field<'p, 'a> {
    span: Span,
    key: &'p PropertyKey<'a>,
    computed: bool,
    decorators: &'p [Decorator<'a>],
    annotation: Option<&'p TSTypeAnnotation<'a>>,
    value: Option<&'p Expression<'a>>,
    flags: SymbolFlags,
}

macro_rules! field {
    ($it:ident) => {
        Field {
            span: $it.span,
            key: &$it.key,
            computed: $it.computed,
            decorators: &$it.decorators,
            annotation: $it.type_annotation.as_deref(),
            value: $it.value.as_ref(),
            flags: member_flags(&$it.key, $it.accessibility, $it.r#static),
        }
    };
}

impl<'a> Reader<'a> {
    pub fn named_class(&mut self, class: &Class<'a>, mut place: Place<'a>) -> DeclId {
        place.span.start = class
            .decorators
            .iter()
            .map(|decorator| decorator.span.start)
            .fold(place.span.start, u32::min);
        let head = Span::new(after(&class.decorators, class.span.start), class.body.span.start);
        let decl = self.declare(Shape::Class, SymbolKind::Class, &place, head);
        self.class(decl, class);
        decl
    }

    pub fn class_value(&mut self, class: &Class<'a>) -> TermId {
        let is_held =
            self.out.symbol(self.out.owner).is_some_and(|owner| owner.kind == SymbolKind::Class)
                && self.out.decl(self.out.scope).shape != Shape::Class;
        self.in_block(|this| {
            let decl = match &class.id {
                Some(id) if !is_held => {
                    this.named_class(class, Place::of(id, class.span, SymbolFlags::empty()))
                }
                id => {
                    let decl = this
                        .out
                        .declare(id.as_ref().map_or("", |id| id.name.as_str()), Shape::Class);
                    this.out.decl(decl).symbol = this.out.owner.filter(|_| is_held);
                    this.class(decl, class);
                    decl
                }
            };
            this.out.term(Term::Decl(decl))
        })
    }

    fn class(&mut self, decl: DeclId, class: &Class<'a>) {
        self.decorate(decl, &class.decorators);
        self.inside(decl, |this| {
            this.generics(decl, class.type_parameters.as_deref());
            this.heritage(decl, class);
            for name in class.body.body.iter().filter_map(|element| element.property_key()?.name())
            {
                this.known_members.insert((decl, this.out.name(name)));
            }
            for element in &class.body.body {
                let is_static = element.r#static() || element.is_static_block();
                let receiver =
                    this.out.term(if is_static { Term::ThisType(decl) } else { Term::This(decl) });
                this.with_this(receiver, |this| this.class_element(class, element));
            }
        });
    }

    fn heritage(&mut self, decl: DeclId, class: &Class<'a>) {
        let mut bases = Vec::new();
        if let Some(heritage) = &class.heritage {
            let named = self.callee(&heritage.expression);
            if !heritage.expression.is_call_expression() {
                self.out.site(
                    EdgeKind::Extends,
                    named,
                    heritage.expression.span().end as usize - 1,
                );
            }
            let type_arguments = self.type_arguments(heritage.type_arguments.as_deref());
            let arguments = List::default();
            let type_arguments = self.out.terms(&type_arguments);
            bases.push(self.out.term(Term::New { callee: named, arguments, type_arguments }));
        }
        for interface in &class.implements {
            bases.push(self.type_reference(
                &interface.expression,
                interface.type_arguments.as_deref(),
                EdgeKind::Implements,
            ));
        }
        self.out.decl(decl).items = self.out.terms(&bases);
    }

    fn class_element(&mut self, class: &Class<'a>, element: &ClassElement<'a>) {
        match element {
            ClassElement::MethodDefinition(method) => self.method(class, method),
            ClassElement::PropertyDefinition(it) => self.field(&field!(it)),
            ClassElement::AccessorProperty(it) => self.field(&field!(it)),
            ClassElement::TSIndexSignature(signature) => {
                self.index_signature(&signature.type_annotation.type_annotation)
            }
            ClassElement::StaticBlock(block) => {
                let scope = self.out.declare("", Shape::Function);
                self.inside(scope, |this| this.visit_statements(&block.body));
            }
        }
    }

    fn method(&mut self, class: &Class<'a>, method: &MethodDefinition<'a>) {
        let (kind, traits) = match method.kind {
            MethodDefinitionKind::Constructor => (SymbolKind::Constructor, Traits::CONSTRUCTOR),
            MethodDefinitionKind::Method => (SymbolKind::Method, Traits::empty()),
            MethodDefinitionKind::Get | MethodDefinitionKind::Set => {
                (SymbolKind::Property, Traits::GETTER)
            }
        };
        let flags = member_flags(&method.key, method.accessibility, method.r#static);
        let place = self.member_place(&method.key, method.computed, method.span, flags);
        let callable = Callable::function(&method.value);
        let decl = self.declare_callable(
            &callable,
            kind,
            &place,
            after(&method.decorators, method.span.start),
        );
        self.out.decl(decl).traits |= traits | static_trait(flags);
        self.decorate(decl, &method.decorators);
        self.callable(decl, &callable, method.span.start);
        match kind {
            SymbolKind::Property => self.unfinished = Some(decl),
            SymbolKind::Constructor => self.constructor_parameters(decl, &method.value.params),
            _ => self.controller_routes(decl, class, method),
        }
    }

    /// A parameter with a modifier is a field too, and one of a class or interface type is a
    /// dependency.
    fn constructor_parameters(&mut self, constructor: DeclId, parameters: &FormalParameters<'a>) {
        let decls: Vec<DeclId> =
            self.out.facts.decls_in(self.out.facts.decl(constructor).items).collect();
        for (parameter, decl) in parameters.items.iter().zip(decls) {
            let Decl { declared, value, .. } = *self.out.decl(decl);
            self.out.site(EdgeKind::Injects, declared, parameter.pattern.span().start as usize);
            let Some(id) =
                parameter.pattern.get_binding_identifier().filter(|_| parameter.has_modifier())
            else {
                continue;
            };
            let is_private = parameter.accessibility == Some(TSAccessibility::Private);
            let flags = if is_private { SymbolFlags::PRIVATE } else { SymbolFlags::EXPORTED };
            let end = parameter
                .type_annotation
                .as_ref()
                .map_or(id.span.end, |annotation| annotation.span.end);
            let head = Span::new(after(&parameter.decorators, parameter.span.start), end);
            let field = self.declare(
                Shape::Variable,
                SymbolKind::Property,
                &Place::of(id, parameter.span, flags),
                head,
            );
            self.out.decl(field).declared = declared;
            self.out.decl(field).value = value;
        }
    }

    fn field(&mut self, field: &Field<'_, 'a>) {
        let place = self.member_place(field.key, field.computed, field.span, field.flags);
        let decl = self.out.declare(place.name.clone(), Shape::Variable);
        self.out.decl(decl).traits |= static_trait(field.flags);
        let end = field
            .annotation
            .map_or(field.key.span().end + u32::from(field.computed), |it| it.span.end);
        let signature = self.value_signature(
            Span::new(after(field.decorators, field.span.start), end),
            field.value,
        );
        let holds_function = field.value.and_then(kind_of_value) == Some(SymbolKind::Function);
        self.publish(
            decl,
            if holds_function { SymbolKind::Method } else { SymbolKind::Property },
            &place,
            signature,
        );
        self.decorate(decl, field.decorators);
        self.initialise(decl, field.annotation, field.value, field.span.start);
        if field.annotation.is_none() && field.value.is_none() {
            self.untyped.insert((self.out.scope, self.out.decl(decl).name), decl);
        }
    }

    /// A member with a computed key is named as it is written, `[Symbol.iterator]`, and only the
    /// language calls it.
    pub fn member_place(
        &mut self,
        key: &PropertyKey<'a>,
        computed: bool,
        span: Span,
        flags: SymbolFlags,
    ) -> Place<'a> {
        match self.key(key, computed) {
            Some(name) => Place::new(name, key.span(), span, flags),
            None => {
                let name = format!("[{}]", self.signature(key.span(), Vec::new()));
                Place::new(name, key.span(), span, flags | SymbolFlags::CALLED_FROM_OUTSIDE)
            }
        }
    }

    /// The name that a key spells. A computed one spells none, and is read as an expression.
    pub fn key(&mut self, key: &PropertyKey<'a>, computed: bool) -> Option<Cow<'a, str>> {
        match key {
            PropertyKey::PrivateIdentifier(id) => Some(id.span.source_text(self.out.source).into()),
            PropertyKey::StringLiteral(text) => Some(text.value.as_str().into()),
            _ if !computed => key.static_name(),
            _ => {
                if let Some(expression) = key.as_expression() {
                    self.visit_expression(expression);
                }
                None
            }
        }
    }

    fn decorate(&mut self, decl: DeclId, decorators: &[Decorator<'a>]) {
        if decorators.is_empty() {
            return;
        }
        let names: Vec<&str> =
            decorators.iter().map(|decorator| decorator_name(decorator, self.out.source)).collect();
        let symbol = self.out.decl(decl).symbol;
        if let Some(symbol) = self.out.symbol(symbol) {
            symbol.decorators = names.join("\n").into();
        }
        self.owned_by(decl, |this| {
            for decorator in decorators {
                this.visit_expression(&decorator.expression);
            }
        });
    }
}

pub fn decorator_name<'a>(decorator: &Decorator<'a>, source: &'a str) -> &'a str {
    let text = decorator.expression.span().source_text(source);
    text.split(['(', '<', '\n']).next().unwrap_or(text).trim()
}

fn after(decorators: &[Decorator<'_>], start: u32) -> u32 {
    decorators.iter().map(|decorator| decorator.span.end).fold(start, u32::max)
}

fn member_flags(
    key: &PropertyKey<'_>,
    accessibility: Option<TSAccessibility>,
    is_static: bool,
) -> SymbolFlags {
    let is_private = key.is_private_identifier() || accessibility == Some(TSAccessibility::Private);
    let mut flags = if is_private { SymbolFlags::PRIVATE } else { SymbolFlags::EXPORTED };
    flags.set(SymbolFlags::STATIC, is_static);
    flags
}

fn static_trait(flags: SymbolFlags) -> Traits {
    if flags.contains(SymbolFlags::STATIC) { Traits::STATIC } else { Traits::empty() }
}
