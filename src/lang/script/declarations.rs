//! Declarations: variables, and the dispatch to every other kind.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::functions::Callable;
use super::reader::{Place, Reader};
use crate::base::model::{SymbolFlags, SymbolKind};
use crate::base::text::is_listed;
use crate::lang::facts::*;

/// How the names of a destructuring pattern become symbols.
#[derive(Clone, Copy)]
pub struct Publication {
    keyword: &'static str,
    span: Span,
    flags: SymbolFlags,
}

impl<'a> Reader<'a> {
    /// `span` takes in the `export` in front of the declaration.
    pub fn declaration(&mut self, declaration: &Declaration<'a>, span: Span, flags: SymbolFlags) {
        let head = |end: u32| Span::new(declaration.span().start, end);
        match declaration {
            Declaration::VariableDeclaration(variables) => {
                for (index, declarator) in variables.declarations.iter().enumerate() {
                    let start = if index == 0 { span.start } else { declarator.span.start };
                    let span = Span::new(start, declarator.span.end);
                    self.variable(
                        declarator,
                        Publication { keyword: variables.kind.as_str(), span, flags },
                    );
                }
            }
            Declaration::FunctionDeclaration(function) => {
                if let Some(id) = &function.id {
                    self.named_function(function, &Place::of(id, span, flags));
                }
            }
            Declaration::ClassDeclaration(class) => {
                if let Some(id) = &class.id {
                    self.named_class(class, Place::of(id, span, flags));
                }
            }
            Declaration::TSInterfaceDeclaration(interface) => {
                _ = self.interface(interface, span, flags)
            }
            Declaration::TSTypeAliasDeclaration(alias) => self.type_alias(alias, span, flags),
            Declaration::TSEnumDeclaration(it) => {
                let place = Place::of(&it.id, span, flags);
                let decl =
                    self.declare(Shape::Class, SymbolKind::Enum, &place, head(it.id.span.end));
                self.inside(decl, |this| {
                    for member in &it.body.members {
                        this.variant(member);
                    }
                });
            }
            Declaration::TSNamespaceDeclaration(namespace) => {
                self.namespace(namespace, span, flags)
            }
            Declaration::TSExternalModuleDeclaration(module) => {
                let place = Place::new(module.id.value.as_str(), module.id.span, span, flags);
                self.ambient_block(&place, head(module.id.span.end), module.body.as_deref());
            }
            Declaration::TSGlobalDeclaration(global) => {
                let place =
                    Place::new("global", global.global_span, span, flags | SymbolFlags::EXPORTED);
                let decl =
                    self.ambient_block(&place, head(global.global_span.end), Some(&global.body));
                self.out.decl(decl).traits |= Traits::GLOBAL;
            }
            Declaration::TSImportEqualsDeclaration(import) => self.import_equals(import),
        }
    }

    /// The flags of a declaration with no `export`.
    pub fn unexported_flags(&self) -> SymbolFlags {
        let in_namespace = self.out.facts.decl(self.out.scope).shape == Shape::Namespace;
        if self.is_ambient && in_namespace { SymbolFlags::EXPORTED } else { SymbolFlags::empty() }
    }

    fn variant(&mut self, member: &TSEnumMember<'a>) {
        let place = Place::new(
            member.id.static_name().as_str(),
            member.id.span(),
            member.span,
            SymbolFlags::EXPORTED,
        );
        let decl = self.declare(Shape::Variable, SymbolKind::Variant, &place, member.id.span());
        self.out.decl(decl).traits |= Traits::STATIC | Traits::VARIANT;
        let tag = Term::Scalar(self.tag(&place.name));
        self.out.decl(decl).declared = self.out.term(tag);
        if let Some(value) = &member.initializer {
            self.visit_expression(value);
        }
    }

    fn namespace(
        &mut self,
        namespace: &TSNamespaceDeclaration<'a>,
        span: Span,
        flags: SymbolFlags,
    ) {
        let head = Span::new(namespace.span.start, namespace.id.span.end);
        let decl = self.declare(
            Shape::Namespace,
            SymbolKind::Namespace,
            &Place::of(&namespace.id, span, flags),
            head,
        );
        let was_ambient = self.is_ambient;
        self.is_ambient |= namespace.declare;
        self.inside(decl, |this| match &namespace.body {
            TSNamespaceDeclarationBody::TSModuleBlock(block) => this.visit_statements(&block.body),
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) if this.out.descend() => {
                this.namespace(inner, inner.span, SymbolFlags::EXPORTED);
                this.out.ascend();
            }
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(_) => {}
        });
        self.is_ambient = was_ambient;
    }

    fn ambient_block(
        &mut self,
        place: &Place<'a>,
        head: Span,
        body: Option<&TSModuleBlock<'a>>,
    ) -> DeclId {
        let decl = self.declare(Shape::Namespace, SymbolKind::Namespace, place, head);
        self.out.decl(decl).name = self.out.name(protocol::ambient_module(&place.name));
        let was_ambient = std::mem::replace(&mut self.is_ambient, true);
        self.inside(decl, |this| {
            if let Some(body) = body {
                this.visit_statements(&body.body);
            }
        });
        self.is_ambient = was_ambient;
        decl
    }

    pub fn loop_variables(&mut self, variables: &VariableDeclaration<'a>, element: TermId) {
        for declarator in &variables.declarations {
            let declared = self.annotation(declarator.type_annotation.as_deref());
            let value =
                declarator.init.as_ref().map_or(element, |value| self.expression(value, declared));
            self.bind(&declarator.id, declared.or(value), None);
        }
    }

    fn variable(&mut self, declarator: &VariableDeclarator<'a>, publication: Publication) {
        let init = declarator.init.as_ref();
        if let Some(module) = init.and_then(|value| self.required(value)) {
            return self.bind_import(&declarator.id, module);
        }
        let in_block =
            self.out.scope != DeclId::FILE && self.out.decl(self.out.scope).shape == Shape::Block;
        let is_shared = !self.is_local() && !in_block;
        let BindingPattern::BindingIdentifier(id) = &declarator.id else {
            let declared = self.annotation(declarator.type_annotation.as_deref());
            let value = init.map_or(TermId::UNKNOWN, |value| self.expression(value, declared));
            return self.bind(&declarator.id, declared.or(value), is_shared.then_some(publication));
        };
        // `var` belongs to the function, whatever block it stands in.
        let is_hoisted_to =
            |decl: &Decl| publication.keyword != "var" || decl.shape != Shape::Block;
        let scope = self.out.enclosing(is_hoisted_to).unwrap_or(DeclId::FILE);
        let decl = self.out.declare_in(scope, id.name.as_str(), Shape::Variable);
        let kind = init.and_then(kind_of_value);
        if is_shared || kind.is_some() {
            let plain = if publication.keyword == "const" {
                SymbolKind::Constant
            } else {
                SymbolKind::Variable
            };
            let end = declarator
                .type_annotation
                .as_ref()
                .map_or(id.span.end, |annotation| annotation.span.end);
            let signature = self.value_signature(Span::new(id.span.start, end), init);
            let place = Place::of(id, publication.span, publication.flags);
            let kind = kind.or(init.and_then(kind_of_wrapped)).unwrap_or(plain);
            self.publish(decl, kind, &place, format!("{} {signature}", publication.keyword));
        }
        self.initialise(decl, declarator.type_annotation.as_deref(), init, publication.span.start);
        let Decl { name, declared, value, .. } = *self.out.decl(decl);
        if publication.keyword == "const" {
            self.out.decl(decl).traits |= Traits::FORWARDS;
        } else if declared == TermId::UNKNOWN && (init.is_none() || value == TermId::NOTHING) {
            self.untyped.insert((scope, name), decl);
        }
    }

    /// Reads the annotation and the value of a variable or a property that starts at `offset`.
    pub fn initialise(
        &mut self,
        decl: DeclId,
        annotation: Option<&TSTypeAnnotation<'a>>,
        value: Option<&Expression<'a>>,
        offset: u32,
    ) {
        self.owned_by(decl, |this| {
            let declared = this.annotation(annotation).or(this.documented_type(offset));
            this.out.decl(decl).declared = declared;
            if let Some(value) = value {
                this.out.decl(decl).value =
                    this.function_value(value, declared, TermId::UNKNOWN, offset);
            }
        });
    }

    /// Declares every name of a pattern as its part of `value`.
    pub fn bind(
        &mut self,
        pattern: &BindingPattern<'a>,
        value: TermId,
        publication: Option<Publication>,
    ) {
        match pattern {
            BindingPattern::BindingIdentifier(id) => {
                let decl = self.out.declare(id.name.as_str(), Shape::Variable);
                self.out.decl(decl).value = value;
                self.out.decl(decl).traits |= Traits::FORWARDS;
                if let Some(Publication { keyword, span, flags }) = publication {
                    self.publish(
                        decl,
                        SymbolKind::Constant,
                        &Place::of(id, span, flags),
                        format!("{keyword} {}", id.name),
                    );
                }
            }
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let part = match self.key(&property.key, property.computed) {
                        Some(name) => self.read_member(value, name, property.key.span()),
                        None => TermId::UNKNOWN,
                    };
                    self.bind(&property.value, part, publication);
                }
                if let Some(rest) = &object.rest {
                    self.bind(&rest.argument, value, publication);
                }
            }
            BindingPattern::ArrayPattern(array) => {
                for (element, index) in array.elements.iter().zip(0..) {
                    if let Some(element) = element {
                        let part = self.out.term(Term::Item { of: value, index });
                        self.bind(element, part, publication);
                    }
                }
                if let Some(rest) = &array.rest {
                    self.bind(&rest.argument, value, publication);
                }
            }
            BindingPattern::AssignmentPattern(defaulted) => {
                let default = self.expression(&defaulted.right, value);
                self.bind(&defaulted.left, value.or(default), publication);
            }
        }
    }

    /// The head of a variable or a property, then what kind of thing it is set to, never the value
    /// itself.
    pub fn value_signature(&self, head: Span, value: Option<&Expression<'a>>) -> String {
        let mut signature = self.signature(head, Vec::new());
        let Some(value) = value.map(Expression::get_inner_expression) else { return signature };
        let call = |prefix: &str, callee: &Expression<'a>| {
            let is_dotted_name =
                |text: &&str| text.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
            let name = Some(callee.span().source_text(self.out.source)).filter(is_dotted_name);
            name.filter(|_| !callee.is_literal()).map(|name| format!("{prefix}{name}(…)"))
        };
        let shown = match value {
            Expression::CallExpression(it) => call("", &it.callee),
            Expression::NewExpression(it) => call("new ", &it.callee),
            Expression::ClassExpression(it) => {
                Some(self.signature(Span::new(it.span.start, it.body.span.start), Vec::new()))
            }
            _ => Callable::of(value)
                .map(|callable| self.callable_signature(&callable, value.span().start)),
        };
        signature.extend(shown.iter().flat_map(|shown| [" = ", shown]));
        signature
    }
}

pub fn kind_of_value(value: &Expression<'_>) -> Option<SymbolKind> {
    match value.get_inner_expression() {
        Expression::ArrowFunctionExpression(_) | Expression::FunctionExpression(_) => {
            Some(SymbolKind::Function)
        }
        Expression::ClassExpression(_) => Some(SymbolKind::Class),
        Expression::CallExpression(call) if call.callee_name() == Some("useCallback") => {
            Some(SymbolKind::Function)
        }
        _ => None,
    }
}

/// A call that is handed a function, as `memo(() => …)` is, most likely gives one back. Methods of
/// collections do not.
pub fn kind_of_wrapped(value: &Expression<'_>) -> Option<SymbolKind> {
    const NOT_WRAPPERS: &str =
        "map flatMap filter find reduce sort some every from then replace refine";
    let Expression::CallExpression(call) = value.get_inner_expression() else { return None };
    let mut arguments = call.arguments.iter().filter_map(Argument::as_expression);
    let wraps = arguments
        .any(|argument| kind_of_value(argument).or_else(|| kind_of_wrapped(argument)).is_some());
    (wraps && !call.callee_name().is_some_and(|name| is_listed(NOT_WRAPPERS, name)))
        .then_some(SymbolKind::Function)
}
