//! Imports and exports, of ECMAScript modules and of CommonJS.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};
use rustc_hash::FxHashSet;

use super::declarations::{kind_of_value, kind_of_wrapped};
use super::reader::{Place, Reader};
use crate::base::model::{EdgeKind, ImportFlags, SymbolFlags, SymbolKind};
use crate::lang::facts::*;

impl<'a> Reader<'a> {
    pub fn module(&mut self, program: &Program<'a>, markup: Option<&'a str>) {
        self.out.facts.exports = self.out.declare("", Shape::Block);
        self.visit_statements(&program.body);
        if let Some(markup) = markup {
            self.template(markup);
        }
        if self.is_ambient && !program.body.iter().any(Statement::is_module_declaration) {
            self.out.decl(DeclId::FILE).traits |= Traits::GLOBAL;
            for symbol in &mut self.out.facts.symbols {
                symbol.flags |= SymbolFlags::EXPORTED;
            }
        }
        let facts = &mut self.out.facts;
        let has_exports = facts.decls.iter().any(|decl| decl.parent == facts.exports);
        facts.has_unseen_names = facts.imports.is_empty() && !has_exports;
        self.mark_exported_names();
        for (import, name) in &self.namespace_imports {
            self.out.facts.imports[*import]
                .flags
                .set(ImportFlags::WHOLE, self.used_whole.contains(name));
        }
        // TypeScript drops an import whose names are only ever used as types.
        for (import, names) in self.bound_by_import.iter().filter(|_| self.is_typescript) {
            if self.is_ambient || !names.iter().any(|name| self.used_as_values.contains(name)) {
                self.out.facts.imports[*import].flags |= ImportFlags::TYPE_ONLY;
            }
        }
    }

    /// A name may be exported far from its declaration: `export { a }`, `module.exports = { a }`.
    fn mark_exported_names(&mut self) {
        let facts = &mut self.out.facts;
        let whole =
            facts.decls.iter().filter(|decl| facts.name(decl.name) == protocol::WHOLE_MODULE);
        let mut holders = vec![facts.exports];
        holders.extend(whole.filter_map(|decl| {
            if let Term::Decl(object) = facts.term(decl.value) { Some(object) } else { None }
        }));
        let exports = facts.decls.iter().filter(|decl| holders.contains(&decl.parent));
        let names: FxHashSet<Name> = exports
            .filter_map(|decl| {
                if let Term::Name { name, .. } = facts.term(decl.value) { Some(name) } else { None }
            })
            .collect();
        for decl in facts
            .decls
            .iter()
            .filter(|decl| decl.parent == DeclId::FILE && names.contains(&decl.name))
        {
            if let Some(index) = symbol_index(decl.symbol) {
                facts.symbols[index as usize].flags |= SymbolFlags::EXPORTED;
            }
        }
    }

    pub fn module_declaration(&mut self, declaration: &ModuleDeclaration<'a>) {
        match declaration {
            ModuleDeclaration::ImportDeclaration(import) => self.import(import),
            ModuleDeclaration::ExportDeclaration(export) => {
                let first = self.out.facts.decls.len();
                self.declaration(&export.declaration, export.span, SymbolFlags::EXPORTED);
                if self.out.scope == DeclId::FILE {
                    let declared = self.out.facts.decls[first..]
                        .iter()
                        .filter(|decl| decl.parent == DeclId::FILE);
                    let names: Vec<Name> = declared
                        .map(|decl| decl.name)
                        .filter(|&name| name != Name::default())
                        .collect();
                    for name in names {
                        let target = self.out.term(Term::Name { scope: DeclId::FILE, name });
                        let alias = self.out.alias(self.out.facts.exports, "", target);
                        self.out.decl(alias).name = name;
                    }
                }
            }
            ModuleDeclaration::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    let local = specifier.local.name().as_str();
                    if !export.export_kind.is_type() && !specifier.export_kind.is_type() {
                        self.used_as_values.insert(self.out.name(local));
                    }
                    self.used_whole.insert(self.out.name(local));
                    let target = self.out.lookup(local);
                    self.out.site(EdgeKind::Import, target, specifier.span.start as usize);
                    self.export(specifier.exported.name().as_str(), target);
                }
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                let has_value =
                    export.specifiers.iter().any(|specifier| !specifier.export_kind.is_type());
                let module =
                    self.reexported(&export.source, export.export_kind.is_type() || !has_value);
                for specifier in &export.specifiers {
                    let target =
                        self.imported(module, specifier.local.name().as_str(), specifier.span);
                    self.export(specifier.exported.name().as_str(), target);
                }
            }
            ModuleDeclaration::ExportAllDeclaration(export) => {
                let module = self.reexported(&export.source, export.export_kind.is_type());
                match &export.exported {
                    Some(name) => {
                        if let Some(import) = self.out.facts.imports.last_mut() {
                            import.flags |= ImportFlags::WHOLE;
                        }
                        self.export(name.name().as_str(), module);
                    }
                    None => self.out.facts.wildcards.push((self.export_scope(), module)),
                }
            }
            ModuleDeclaration::ExportDefaultDeclaration(export) => self.export_default(export),
            ModuleDeclaration::TSExportAssignment(export) => {
                self.export_value(protocol::WHOLE_MODULE, &export.expression, export.span);
            }
            ModuleDeclaration::TSNamespaceExportDeclaration(_) => {}
        }
    }

    fn export_scope(&self) -> DeclId {
        if self.out.facts.decl(self.out.scope).shape == Shape::Namespace {
            self.out.scope
        } else {
            self.out.facts.exports
        }
    }

    fn export(&mut self, name: &'a str, target: TermId) {
        self.out.alias(self.export_scope(), name, target);
    }

    fn export_default(&mut self, export: &ExportDefaultDeclaration<'a>) {
        use ExportDefaultDeclarationKind as Kind;
        let place = |id: &Option<BindingIdentifier<'a>>| match id {
            Some(id) => Place::of(id, export.span, SymbolFlags::EXPORTED),
            None => Place::new("default", export.span, export.span, SymbolFlags::EXPORTED),
        };
        let decl = match &export.declaration {
            Kind::FunctionDeclaration(function) => {
                self.named_function(function, &place(&function.id))
            }
            Kind::ClassDeclaration(class) => self.named_class(class, place(&class.id)),
            Kind::TSInterfaceDeclaration(interface) => {
                self.interface(interface, export.span, SymbolFlags::EXPORTED)
            }
            value => {
                if let Some(value) = value.as_expression() {
                    self.export_value("default", value, export.span);
                }
                return;
            }
        };
        let name = self.out.decl(decl).name;
        let target = self.out.term(Term::Name { scope: self.out.scope, name });
        self.export("default", target);
    }

    /// `export default VALUE` or `module.exports = VALUE`. The value is a symbol unless it only
    /// lists others.
    pub fn export_value(
        &mut self,
        exported_as: &'a str,
        value: &Expression<'a>,
        span: Span,
    ) -> TermId {
        let inner = value.get_inner_expression();
        let is_list_of_exports = exported_as == protocol::WHOLE_MODULE
            && matches!(inner, Expression::ObjectExpression(_));
        if is_list_of_exports || inner.is_identifier_reference() || self.is_require(inner) {
            let target = self.expression(
                if inner.is_identifier_reference() { inner } else { value },
                TermId::UNKNOWN,
            );
            self.export(exported_as, target);
            return target;
        }
        let own_name = match inner {
            Expression::FunctionExpression(function) => function.id.as_ref(),
            Expression::ClassExpression(class) => class.id.as_ref(),
            _ => None,
        };
        let flags = SymbolFlags::EXPORTED;
        let place = own_name
            .map_or(Place::new("default", span, span, flags), |id| Place::of(id, span, flags));
        let holder = self.out.declare("", Shape::Block);
        let decl = self.out.declare_in(holder, place.name.clone(), Shape::Variable);
        let kind = kind_of_value(value).or(kind_of_wrapped(value)).unwrap_or(SymbolKind::Constant);
        let signature =
            place.name.to_string() + &self.value_signature(Span::empty(span.start), Some(value));
        self.publish(decl, kind, &place, signature);
        self.initialise(decl, None, Some(value), span.start);
        let name = self.out.decl(decl).name;
        let target = self.out.term(Term::Name { scope: holder, name });
        self.export(exported_as, target);
        target
    }

    fn reexported(&mut self, source: &StringLiteral<'a>, is_type_only: bool) -> TermId {
        let mut flags = ImportFlags::REEXPORT;
        flags.set(ImportFlags::TYPE_ONLY, is_type_only || self.is_ambient);
        self.out.import(&source.value, source.span.start as usize, flags)
    }

    fn imported(&mut self, module: TermId, name: &'a str, span: Span) -> TermId {
        let term = self.out.member(module, name);
        self.out.import_site(term, span.start as usize);
        term
    }

    fn import(&mut self, import: &ImportDeclaration<'a>) {
        let flags = if import.import_kind.is_type() {
            ImportFlags::TYPE_ONLY
        } else {
            ImportFlags::empty()
        };
        let module =
            self.out.import(&import.source.value, import.source.span.start as usize, flags);
        let Some(specifiers) = &import.specifiers else { return };
        let mut names = Vec::new();
        for specifier in specifiers {
            let target = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    self.imported(module, it.imported.name().as_str(), it.span)
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(it) => {
                    self.imported(module, "default", it.span)
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(it) => {
                    let name = self.out.name(it.local.name.as_str());
                    self.namespace_imports.push((self.out.facts.imports.len() - 1, name));
                    module
                }
            };
            let alias = self.out.alias(self.out.scope, specifier.local().name.as_str(), target);
            names.push(self.out.decl(alias).name);
        }
        self.bound_by_import.push((self.out.facts.imports.len() - 1, names));
    }

    pub fn import_equals(&mut self, import: &TSImportEqualsDeclaration<'a>) {
        let target = match &import.module_reference {
            TSModuleReference::ExternalModuleReference(it) => {
                self.out.import(&it.expression.value, it.span.start as usize, ImportFlags::WHOLE)
            }
            TSModuleReference::IdentifierReference(id) => self.identifier(id),
            TSModuleReference::QualifiedName(it) => {
                let of = self.type_name(&it.left);
                self.out.member(of, it.right.name.as_str())
            }
        };
        self.out.alias(self.out.scope, import.id.name.as_str(), target);
    }

    /// The module that a literal specifier names.
    pub fn load(&mut self, specifier: &Expression<'a>, flags: ImportFlags) -> Option<TermId> {
        Some(self.out.import(literal_text(specifier)?, specifier.span().start as usize, flags))
    }

    fn is_require(&self, value: &Expression<'a>) -> bool {
        matches!(value, Expression::CallExpression(call) if call.is_require_call())
    }

    /// The term of `require("a")`, `require("a").b` or `await import("a")`, and nothing for any
    /// other value.
    pub fn required(&mut self, value: &Expression<'a>) -> Option<TermId> {
        match value {
            Expression::CallExpression(call) => self.require_call(call),
            Expression::StaticMemberExpression(it) if self.is_require(&it.object) => {
                let module = self.required(&it.object)?;
                Some(self.imported(module, it.property.name.as_str(), it.property.span))
            }
            Expression::AwaitExpression(it) => match &it.argument {
                Expression::ImportExpression(import) => {
                    self.load(&import.source, ImportFlags::LAZY)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn bind_import(&mut self, pattern: &BindingPattern<'a>, module: TermId) {
        match pattern {
            BindingPattern::BindingIdentifier(id) => {
                _ = self.out.alias(self.out.scope, id.name.as_str(), module)
            }
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let name = property.key.static_name().filter(|_| !property.computed);
                    let part = name.map_or(TermId::UNKNOWN, |name| self.out.member(module, name));
                    self.out.import_site(part, property.span.start as usize);
                    self.bind_import(&property.value, part);
                }
                if let Some(rest) = &object.rest {
                    self.bind_import(&rest.argument, module);
                }
            }
            _ => self.bind(pattern, module, None),
        }
    }
}

pub fn literal_text<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression {
        Expression::StringLiteral(text) => Some(text.value.as_str()),
        Expression::TemplateLiteral(template) => template.single_quasi().map(|text| text.as_str()),
        _ => None,
    }
}
