//! Types: annotations, interfaces and aliases. A type's term is the value that has that type.

use oxc_ast::ast::*;
use oxc_ast_visit::walk;
use oxc_span::{GetSpan, Span};

use super::expressions::is_identifier;
use super::functions::Callable;
use super::reader::{Place, Reader};
use crate::base::model::{EdgeKind, ImportFlags, SymbolFlags, SymbolKind};
use crate::lang::facts::*;

/// The prelude's name for the namespace of the repository's global declarations.
const GLOBAL: &str = "__Global";

impl<'a> Reader<'a> {
    pub fn interface(
        &mut self,
        it: &TSInterfaceDeclaration<'a>,
        span: Span,
        flags: SymbolFlags,
    ) -> DeclId {
        let head = Span::new(it.span.start, it.body.span.start);
        let decl = self.declare(
            Shape::Interface,
            SymbolKind::Interface,
            &Place::of(&it.id, span, flags),
            head,
        );
        self.inside(decl, |this| {
            this.generics(decl, it.type_parameters.as_deref());
            let base = |it: &TSInterfaceHeritage<'a>| {
                this.type_reference(&it.type_name, it.type_arguments.as_deref(), EdgeKind::Extends)
            };
            let bases: Vec<TermId> = it.extends.iter().map(base).collect();
            this.out.decl(decl).items = this.out.terms(&bases);
            for member in &it.body.body {
                this.type_member(member);
            }
        });
        decl
    }

    pub fn type_alias(&mut self, it: &TSTypeAliasDeclaration<'a>, span: Span, flags: SymbolFlags) {
        const LONGEST_SHOWN: u32 = 120;
        let head_end =
            it.type_parameters.as_ref().map_or(it.id.span.end, |generics| generics.span.end);
        // The members of an object type are symbols of their own.
        let is_shown = it.type_annotation.span().size() <= LONGEST_SHOWN
            && !matches!(it.type_annotation, TSType::TSTypeLiteral(_));
        let head = Span::new(it.span.start, if is_shown { it.span.end } else { head_end });
        let decl =
            self.declare(Shape::TypeAlias, SymbolKind::Type, &Place::of(&it.id, span, flags), head);
        self.inside(decl, |this| {
            this.generics(decl, it.type_parameters.as_deref());
            this.out.decl(decl).value = this.ty(&it.type_annotation);
        });
    }

    pub fn annotation(&mut self, annotation: Option<&TSTypeAnnotation<'a>>) -> TermId {
        annotation.map_or(TermId::UNKNOWN, |annotation| self.ty(&annotation.type_annotation))
    }

    /// Runs `read` where the members of an anonymous type are nobody's interface: in a parameter or
    /// a cast.
    pub fn unpublished<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.publishes_members, false);
        let result = read(self);
        self.publishes_members = outer;
        result
    }

    pub fn ty(&mut self, ty: &TSType<'a>) -> TermId {
        if !self.out.descend() {
            return TermId::UNKNOWN;
        }
        let term = self.type_term(ty);
        self.out.ascend();
        term
    }

    fn type_term(&mut self, ty: &TSType<'a>) -> TermId {
        use TSType as T;
        match ty {
            T::TSAnyKeyword(_) | T::TSUnknownKeyword(_) | T::TSObjectKeyword(_) => TermId::UNKNOWN,
            T::TSNullKeyword(_)
            | T::TSUndefinedKeyword(_)
            | T::TSVoidKeyword(_)
            | T::TSNeverKeyword(_) => TermId::NOTHING,
            T::TSTypeReference(it) => {
                self.type_reference(&it.type_name, it.type_arguments.as_deref(), EdgeKind::UsesType)
            }
            T::TSLiteralType(it) if let TSLiteral::StringLiteral(text) = &it.literal => {
                let tag = Term::Scalar(self.tag(&text.value));
                self.out.term(tag)
            }
            T::TSArrayType(it) => {
                let element = self.ty(&it.element_type);
                self.out.builtin("Array", &[element])
            }
            T::TSTupleType(it) => {
                let items: Vec<TermId> =
                    it.element_types.iter().map(|item| self.tuple_item(item)).collect();
                self.out.tuple(&items)
            }
            T::TSNamedTupleMember(it) => self.tuple_item(&it.element_type),
            T::TSUnionType(it) => {
                let parts = self.types(&it.types);
                self.out.union(&parts)
            }
            T::TSIntersectionType(it) => {
                let parts = self.types(&it.types);
                self.out.intersection(&parts)
            }
            T::TSConditionalType(it) => self.in_block(|this| {
                this.unpublished(|this| [this.ty(&it.check_type), this.ty(&it.extends_type)]);
                let branches = [this.ty(&it.true_type), this.ty(&it.false_type)];
                this.out.union(&branches)
            }),
            T::TSInferType(it) => {
                self.type_parameter(&it.type_parameter);
                TermId::UNKNOWN
            }
            T::TSTypeLiteral(it) => self.anonymous_type(|this| {
                for member in &it.members {
                    this.type_member(member);
                }
            }),
            T::TSMappedType(it) => self.mapped_type(it),
            T::TSFunctionType(it) => {
                let callable = Callable::bodiless(
                    it.type_parameters.as_deref(),
                    &it.params,
                    Some(&it.return_type),
                );
                let decl = self.signature_named("", &callable);
                self.out.term(Term::Decl(decl))
            }
            T::TSConstructorType(it) => self.anonymous_type(|this| {
                let callable = Callable::bodiless(
                    it.type_parameters.as_deref(),
                    &it.params,
                    Some(&it.return_type),
                );
                this.signature_named(protocol::NEW, &callable);
            }),
            T::TSIndexedAccessType(it) => self.indexed_type(it),
            T::TSTypeOperatorType(it) if it.operator == TSTypeOperatorOperator::Readonly => {
                self.ty(&it.type_annotation)
            }
            T::TSParenthesizedType(it) => self.ty(&it.type_annotation),
            T::TSThisType(_) => {
                let owner = self
                    .out
                    .enclosing(|decl| matches!(decl.shape, Shape::Class | Shape::Interface));
                owner.map_or(TermId::UNKNOWN, |owner| self.out.term(Term::This(owner)))
            }
            T::TSTypeQuery(it) => {
                let value = match &it.expr_name {
                    TSTypeQueryExprName::TSImportType(import) => self.imported_name(import),
                    name => {
                        name.as_ts_type_name().map_or(TermId::UNKNOWN, |name| self.type_name(name))
                    }
                };
                self.out.site(EdgeKind::Reference, value, it.span.start as usize);
                value
            }
            T::TSImportType(it) => {
                let named = self.imported_name(it);
                let arguments = self.type_arguments(it.type_arguments.as_deref());
                self.out.site(EdgeKind::UsesType, named, it.span.start as usize);
                self.out.instance(named, &arguments)
            }
            _ => {
                walk::walk_ts_type(self, ty);
                TermId::PRIMITIVE
            }
        }
    }

    fn types(&mut self, types: &[TSType<'a>]) -> Vec<TermId> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    pub fn type_arguments(
        &mut self,
        arguments: Option<&TSTypeParameterInstantiation<'a>>,
    ) -> Vec<TermId> {
        arguments.map(|arguments| self.types(&arguments.params)).unwrap_or_default()
    }

    pub fn type_reference(
        &mut self,
        name: &TSTypeName<'a>,
        arguments: Option<&TSTypeParameterInstantiation<'a>>,
        kind: EdgeKind,
    ) -> TermId {
        let named = self.type_name(name);
        let arguments = self.type_arguments(arguments);
        let plain_name =
            if let TSTypeName::IdentifierReference(id) = name { id.name.as_str() } else { "" };
        match (plain_name, &arguments[..]) {
            ("ReturnType", &[function]) => self.out.result_of(function),

            ("InstanceType", &[class]) => self.out.project(class, protocol::PROTOTYPE),
            ("Awaited", &[promise]) => self.out.awaited(promise),
            ("Parameters", &[of]) => {
                let parameters =
                    [0, 1, 2, 3].map(|index| self.out.term(Term::Parameter { of, index }));
                self.out.tuple(&parameters)
            }
            (GLOBAL, []) => named,
            _ => {
                self.out.site(kind, named, name.span().end as usize - 1);
                self.out.instance(named, &arguments)
            }
        }
    }

    pub fn type_name(&mut self, mut name: &TSTypeName<'a>) -> TermId {
        let start = name.span().start as usize;
        let mut members = Vec::new();
        let root = loop {
            match name {
                TSTypeName::IdentifierReference(id) if id.name == GLOBAL => {
                    break self.out.term(Term::Root);
                }
                TSTypeName::IdentifierReference(id) => break self.out.lookup(id.name.as_str()),
                TSTypeName::ThisExpression(_) => break self.this,
                TSTypeName::QualifiedName(qualified) => {
                    members.push(qualified.right.name.as_str());
                    name = &qualified.left;
                }
            }
        };
        let mut named = root;
        for member in members.into_iter().rev() {
            let qualifier = self.out.term(Term::Qualifier(named));
            self.out.site(EdgeKind::UsesType, qualifier, start);
            named = self.out.member(named, member);
        }
        named
    }

    fn imported_name(&mut self, it: &TSImportType<'a>) -> TermId {
        let module =
            self.out.import(&it.source.value, it.span.start as usize, ImportFlags::TYPE_ONLY);
        let path =
            it.qualifier.as_ref().map(|qualifier| qualifier.span().source_text(self.out.source));
        path.into_iter()
            .flat_map(|path| path.split('.'))
            .fold(module, |of, name| self.out.member(of, name.trim()))
    }

    fn tuple_item(&mut self, item: &TSTupleElement<'a>) -> TermId {
        match item {
            TSTupleElement::TSOptionalType(it) => self.ty(&it.type_annotation),
            TSTupleElement::TSRestType(it) => {
                let rest = self.ty(&it.type_annotation);
                self.out.project(rest, protocol::ELEMENT)
            }
            _ => item.as_ts_type().map_or(TermId::UNKNOWN, |ty| self.ty(ty)),
        }
    }

    fn indexed_type(&mut self, it: &TSIndexedAccessType<'a>) -> TermId {
        let of = self.ty(&it.object_type);
        match &it.index_type {
            TSType::TSLiteralType(literal) => match &literal.literal {
                TSLiteral::StringLiteral(key) if is_identifier(&key.value) => {
                    self.read_member(of, key.value.as_str().into(), key.span)
                }
                TSLiteral::NumericLiteral(index) => {
                    self.out.term(Term::Item { of, index: index.value as u32 })
                }
                _ => TermId::UNKNOWN,
            },
            index => {
                self.ty(index);
                self.out.project(of, protocol::INDEX)
            }
        }
    }

    /// `{ [K in keyof T]: T[K] }` has the members of `T`. Any other mapped type is a dictionary.
    fn mapped_type(&mut self, it: &TSMappedType<'a>) -> TermId {
        if let (TSType::TSTypeOperatorType(keys), Some(TSType::TSIndexedAccessType(_))) =
            (&it.constraint, &it.type_annotation)
        {
            return self.in_block(|this| {
                this.out.declare(it.key.name.as_str(), Shape::TypeParameter);
                for ty in it.type_annotation.iter().chain(&it.name_type) {
                    this.ty(ty);
                }
                this.ty(&keys.type_annotation)
            });
        }
        self.anonymous_type(|this| {
            this.out.declare(it.key.name.as_str(), Shape::TypeParameter);
            match &it.constraint {
                TSType::TSTypeOperatorType(keys) if it.name_type.is_none() => {
                    let source = this.out.declare(protocol::KEYS, Shape::Variable);
                    this.out.decl(source).declared = this.ty(&keys.type_annotation);
                }
                constraint => _ = this.ty(constraint),
            }
            if let Some(name) = &it.name_type {
                this.ty(name);
            }
            if let Some(value) = &it.type_annotation {
                this.index_signature(value);
            }
        })
    }

    fn anonymous_type(&mut self, read_members: impl FnOnce(&mut Self)) -> TermId {
        let decl = self.out.declare("", Shape::Object);
        self.inside(decl, read_members);
        self.out.term(Term::Decl(decl))
    }

    pub fn index_signature(&mut self, value: &TSType<'a>) {
        let decl = self.out.declare(protocol::INDEX, Shape::Variable);
        self.out.decl(decl).declared = self.ty(value);
    }

    fn signature_named(
        &mut self,
        name: impl Into<std::borrow::Cow<'a, str>>,
        callable: &Callable<'_, 'a>,
    ) -> DeclId {
        let decl = self.out.declare(name, Shape::Function);
        self.callable(decl, callable, 0);
        self.unfinished = None;
        decl
    }

    fn type_member(&mut self, member: &TSSignature<'a>) {
        let flags = SymbolFlags::EXPORTED | SymbolFlags::ABSTRACT;
        match member {
            TSSignature::TSPropertySignature(it) => {
                let place = self.member_place(&it.key, it.computed, it.span, flags);
                let ty = it.type_annotation.as_ref().map(|annotation| &annotation.type_annotation);
                let is_callable = matches!(ty, Some(TSType::TSFunctionType(_)));
                let decl = if self.publishes_members && (is_callable || self.is_in_named_type()) {
                    let has_own_members = matches!(ty, Some(TSType::TSTypeLiteral(_)));
                    let end =
                        ty.filter(|_| has_own_members).map_or(it.span.end, |ty| ty.span().start);
                    let kind = if is_callable { SymbolKind::Method } else { SymbolKind::Property };
                    self.declare(Shape::Variable, kind, &place, Span::new(it.span.start, end))
                } else if self.stands_alone(it.span) {
                    let end = ty
                        .filter(|ty| matches!(ty, TSType::TSTypeLiteral(_)))
                        .map_or(it.span.end, |ty| ty.span().start);
                    let decl = self.declare(
                        Shape::Variable,
                        SymbolKind::Property,
                        &place,
                        Span::new(it.span.start, end),
                    );
                    self.mark_as_inline_member(decl);
                    decl
                } else {
                    self.out.declare(place.name, Shape::Variable)
                };
                self.initialise(decl, it.type_annotation.as_deref(), None, it.span.start);
            }
            TSSignature::TSMethodSignature(it) => {
                let place = self.member_place(&it.key, it.computed, it.span, flags);
                let callable = Callable::bodiless(
                    it.type_parameters.as_deref(),
                    &it.params,
                    it.return_type.as_deref(),
                );
                let is_method = it.kind == TSMethodSignatureKind::Method;
                let decl = if self.publishes_members || self.stands_alone(it.span) {
                    let kind = if is_method { SymbolKind::Method } else { SymbolKind::Property };
                    let decl = self.declare_callable(&callable, kind, &place, it.span.start);
                    if !self.publishes_members {
                        self.mark_as_inline_member(decl);
                    }
                    decl
                } else {
                    self.out.declare(place.name, Shape::Function)
                };
                self.out.decl(decl).traits.set(Traits::GETTER, !is_method);
                self.callable(decl, &callable, 0);
            }
            TSSignature::TSCallSignatureDeclaration(it) => {
                let callable = Callable::bodiless(
                    it.type_parameters.as_deref(),
                    &it.params,
                    it.return_type.as_deref(),
                );
                self.signature_named(protocol::CALL, &callable);
            }
            TSSignature::TSConstructSignatureDeclaration(it) => {
                let callable = Callable::bodiless(
                    it.type_parameters.as_deref(),
                    &it.params,
                    it.return_type.as_deref(),
                );
                self.signature_named(protocol::NEW, &callable);
            }
            TSSignature::TSIndexSignature(it) => {
                self.index_signature(&it.type_annotation.type_annotation)
            }
        }
    }

    /// A member of a type without a name is a symbol only when it starts its line. Otherwise it
    /// would take that line from the declaration around it.
    fn stands_alone(&self, member: Span) -> bool {
        self.out.source[..member.start as usize].trim_end_matches([' ', '\t']).ends_with('\n')
    }

    fn mark_as_inline_member(&mut self, decl: DeclId) {
        let symbol = self.out.decl(decl).symbol;
        if let Some(symbol) = self.out.symbol(symbol) {
            symbol.flags |= SymbolFlags::LOCAL;
        }
    }

    fn is_in_named_type(&mut self) -> bool {
        self.out
            .symbol(self.out.owner)
            .is_some_and(|owner| matches!(owner.kind, SymbolKind::Interface | SymbolKind::Type))
    }
}
