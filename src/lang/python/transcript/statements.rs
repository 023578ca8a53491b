//! Statements and definitions.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::{NO_FIELD, Writer, span};

impl Writer<'_, '_> {
    pub(super) fn statement(&mut self, statement: &Stmt) {
        let (kinds, fields, whole) = (self.kinds, self.fields, span(statement));
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Expr(it) => self.holding(kinds.expression_statement, statement, [&*it.value]),
            Stmt::Return(it) => self.holding(kinds.return_statement, it, it.value.as_deref()),
            Stmt::Delete(it) => self.holding(kinds.delete_statement, it, &it.targets),
            Stmt::Raise(it) => {
                let parts = it.exc.as_deref().into_iter().chain(it.cause.as_deref());
                self.holding(kinds.raise_statement, it, parts);
            }
            Stmt::Assert(it) => {
                let parts = std::iter::once(&*it.test).chain(it.msg.as_deref());
                self.holding(kinds.assert_statement, it, parts);
            }
            Stmt::Assign(it) => self.assignment(whole, &it.targets, &it.value),
            Stmt::AnnAssign(it) => self.node(kinds.assignment, NO_FIELD, whole.clone(), |this| {
                this.expression(fields.left, &it.target);
                this.expression(fields.type_, &it.annotation);
                if let Some(value) = &it.value {
                    this.initialiser(fields.right, value, span(&*it.annotation).end..whole.end);
                }
            }),
            Stmt::AugAssign(it) => self.node(kinds.augmented_assignment, NO_FIELD, whole, |this| {
                this.expression(fields.left, &it.target);
                this.expression(fields.right, &it.value);
            }),
            Stmt::TypeAlias(alias) => self.type_alias(alias),
            Stmt::For(it) => self.node(kinds.for_statement, NO_FIELD, whole, |this| {
                this.expression(fields.left, &it.target);
                this.expression(fields.right, &it.iter);
                this.block(fields.body, &it.body);
                this.block(fields.alternative, &it.orelse);
            }),
            Stmt::While(it) => self.node(kinds.while_statement, NO_FIELD, whole, |this| {
                this.expression(fields.condition, &it.test);
                this.block(fields.body, &it.body);
                this.block(fields.alternative, &it.orelse);
            }),
            Stmt::If(it) => self.node(kinds.if_statement, NO_FIELD, whole, |this| {
                this.expression(fields.condition, &it.test);
                this.block(NO_FIELD, &it.body);
                for clause in &it.elif_else_clauses {
                    this.node(kinds.elif_clause, fields.alternative, span(clause), |this| {
                        clause.test.iter().for_each(|test| this.expression(fields.condition, test));
                        this.block(NO_FIELD, &clause.body);
                    });
                }
            }),
            Stmt::With(it) => self.node(kinds.with_statement, NO_FIELD, whole, |this| {
                for item in &it.items {
                    match &item.optional_vars {
                        Some(target) => this.bound_as(&item.context_expr, &**target, |this| {
                            this.expression(NO_FIELD, target);
                        }),
                        None => this.expression(NO_FIELD, &item.context_expr),
                    }
                }
                this.block(fields.body, &it.body);
            }),
            Stmt::Try(it) => self.node(kinds.try_statement, NO_FIELD, whole, |this| {
                this.block(fields.body, &it.body);
                for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    this.handler(handler);
                }
                this.block(NO_FIELD, &it.orelse);
                this.block(NO_FIELD, &it.finalbody);
            }),
            Stmt::Match(it) => self.node(kinds.match_statement, NO_FIELD, whole, |this| {
                this.expression(NO_FIELD, &it.subject);
                it.cases.iter().for_each(|case| this.case(case));
            }),
            Stmt::Import(it) => self.node(kinds.import_statement, NO_FIELD, whole, |this| {
                it.names.iter().for_each(|alias| this.imported(alias));
            }),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Global(_)
            | Stmt::Nonlocal(_)
            | Stmt::Pass(_)
            | Stmt::Break(_)
            | Stmt::Continue(_)
            | Stmt::IpyEscapeCommand(_) => self.leaf(kinds.pass_statement, NO_FIELD, statement),
        }
    }

    pub(super) fn block(&mut self, field: u16, statements: &[Stmt]) {
        let (Some(first), Some(last)) = (statements.first(), statements.last()) else { return };
        self.node(self.kinds.block, field, span(first).start..span(last).end, |this| {
            statements.iter().for_each(|statement| this.statement(statement));
        });
    }

    /// In `a = b = c`, the value of the first assignment is the second.
    fn assignment(&mut self, whole: std::ops::Range<usize>, targets: &[Expr], value: &Expr) {
        let mut opened = 0;
        for target in targets {
            let (field, start) = match opened {
                0 => (NO_FIELD, whole.start),
                _ => (self.fields.right, span(target).start),
            };
            if !self.out.open(self.kinds.assignment, field, start..whole.end) {
                break;
            }
            opened += 1;
            self.expression(self.fields.left, target);
        }
        let after_targets = targets.last().map_or(whole.start, |last| span(last).end);
        self.initialiser(self.fields.right, value, after_targets..whole.end);
        (0..opened).for_each(|_| self.out.close());
    }

    fn handler(&mut self, handler: &ast::ExceptHandlerExceptHandler) {
        self.node(self.kinds.except_clause, NO_FIELD, span(handler), |this| {
            match (handler.type_.as_deref(), &handler.name) {
                (Some(caught), Some(name)) => {
                    this.bound_as(caught, name, |this| this.identifier(NO_FIELD, name));
                }
                (Some(caught), None) => this.expression(NO_FIELD, caught),
                (None, _) => {}
            }
            this.block(NO_FIELD, &handler.body);
        });
    }

    fn bound_as(&mut self, value: &Expr, target: &impl Ranged, write: impl FnOnce(&mut Self)) {
        self.node(self.kinds.as_pattern, NO_FIELD, span(value).start..span(target).end, |this| {
            this.expression(NO_FIELD, value);
            this.node(this.kinds.as_pattern_target, this.fields.alias, span(target), write);
        });
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let whole = span(import);
        if import.module.as_ref().is_some_and(|module| module.as_str() == "__future__") {
            return self.leaf(self.kinds.future_import_statement, NO_FIELD, import);
        }
        // Ruff counts the dots of a relative import, and does not say where they stand.
        let names_start = import.names.first().map_or(whole.end, |first| span(first).start);
        let head = &self.source[whole.start..names_start];
        let first_dot = whole.start + head.find('.').unwrap_or(0);
        let module = match import.module.as_ref().map(span) {
            Some(name) if import.level == 0 => name,
            Some(name) => first_dot..name.end,
            None => first_dot..first_dot + import.level as usize,
        };
        self.node(self.kinds.import_from_statement, NO_FIELD, whole, |this| {
            this.node(this.kinds.relative_import, this.fields.module_name, module, |_| {});
            import.names.iter().for_each(|alias| this.imported(alias));
        });
    }

    fn imported(&mut self, alias: &ast::Alias) {
        let (kinds, fields) = (self.kinds, self.fields);
        match &alias.asname {
            Some(bound) => self.node(kinds.aliased_import, fields.name, span(alias), |this| {
                this.leaf(kinds.dotted_name, fields.name, &alias.name);
                this.identifier(fields.alias, bound);
            }),
            None if alias.name.as_str() == "*" => self.leaf(kinds.wildcard_import, NO_FIELD, alias),
            None => self.leaf(kinds.dotted_name, fields.name, &alias.name),
        }
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) {
        let (kinds, fields) = (self.kinds, self.fields);
        let keywords: &[&str] = if function.is_async { &["def", "async"] } else { &["def"] };
        let own = self.start_of(keywords, &function.name)..span(function).end;
        self.decorated(function, &function.decorator_list, |this| {
            this.node(kinds.function_definition, NO_FIELD, own, |this| {
                this.identifier(fields.name, &function.name);
                this.type_parameters(fields.type_parameters, function.type_params.as_deref());
                this.parameters(kinds.parameters, &function.parameters);
                function.returns.iter().for_each(|ty| this.expression(fields.return_type, ty));
                this.block(fields.body, &function.body);
            });
        });
    }

    fn class(&mut self, class: &ast::StmtClassDef) {
        let fields = self.fields;
        let own = self.start_of(&["class"], &class.name)..span(class).end;
        self.decorated(class, &class.decorator_list, |this| {
            this.node(this.kinds.class_definition, NO_FIELD, own, |this| {
                this.identifier(fields.name, &class.name);
                this.type_parameters(fields.type_parameters, class.type_params.as_deref());
                class.arguments.iter().for_each(|bases| this.arguments(fields.superclasses, bases));
                this.block(fields.body, &class.body);
            });
        });
    }

    /// Ruff starts a definition at its decorators. `keywords` stand before the name, the nearest
    /// first.
    fn start_of(&self, keywords: &[&str], name: &ast::Identifier) -> usize {
        let before = &self.source[..span(name).start];
        keywords.iter().fold(before.len(), |at, word| before[..at].rfind(word).unwrap_or(at))
    }

    fn decorated(
        &mut self,
        whole: &impl Ranged,
        decorators: &[ast::Decorator],
        definition: impl FnOnce(&mut Self),
    ) {
        if decorators.is_empty() {
            return definition(self);
        }
        self.node(self.kinds.decorated_definition, NO_FIELD, span(whole), |this| {
            for decorator in decorators {
                this.holding(this.kinds.decorator, decorator, [&decorator.expression]);
            }
            definition(this);
        });
    }

    fn type_alias(&mut self, alias: &ast::StmtTypeAlias) {
        let (kinds, fields) = (self.kinds, self.fields);
        let name = span(&*alias.name);
        let left = name.start..alias.type_params.as_deref().map_or(name.end, |it| span(it).end);
        self.node(kinds.type_alias_statement, NO_FIELD, span(alias), |this| {
            this.node(kinds.type_, fields.left, left.clone(), |this| match &alias.type_params {
                Some(parameters) => this.node(kinds.generic_type, NO_FIELD, left, |this| {
                    this.identifier(NO_FIELD, &*alias.name);
                    this.type_parameters(NO_FIELD, Some(parameters));
                }),
                None => this.identifier(NO_FIELD, &*alias.name),
            });
            this.expression(fields.right, &alias.value);
        });
    }

    fn type_parameters(&mut self, field: u16, parameters: Option<&ast::TypeParams>) {
        let Some(parameters) = parameters else { return };
        self.node(self.kinds.type_parameter, field, span(parameters), |this| {
            for parameter in &parameters.type_params {
                let ast::TypeParam::TypeVar(ast::TypeParamTypeVar { bound: Some(bound), .. }) =
                    parameter
                else {
                    this.identifier(NO_FIELD, parameter.name());
                    continue;
                };
                this.node(this.kinds.type_, NO_FIELD, span(parameter), |this| {
                    this.node(this.kinds.constrained_type, NO_FIELD, span(parameter), |this| {
                        this.identifier(NO_FIELD, parameter.name());
                        this.expression(NO_FIELD, bound);
                    });
                });
            }
        });
    }
}
