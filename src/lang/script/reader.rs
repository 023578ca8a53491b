//! Walks oxc's syntax tree. The rest of the walk is in the sibling modules, one for each kind of
//! syntax.

use std::borrow::Cow;
use std::ops::Range;

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::model::{SymbolFlags, SymbolKind};
use crate::lang::comments::Comments;
use crate::lang::facts::builder::{Builder, SymbolDraft};
use crate::lang::facts::*;

pub struct Reader<'a> {
    pub out: Builder<'a>,
    pub comments: Comments<'a>,
    pub is_typescript: bool,
    /// Inside a `declare` or a declaration file, where a namespace exports everything.
    pub is_ambient: bool,
    /// Inside a function that is called where it stands and holds a whole module.
    pub module_scope: DeclId,
    pub this: TermId,
    /// The `methods` object of a Vue component that is written as options.
    pub component_methods: Option<DeclId>,
    pub returned: Vec<TermId>,
    pub expected_return: TermId,
    /// Whether the members of an anonymous type are symbols here.
    pub publishes_members: bool,
    /// The members that each class has so far, so that assigning to one does not declare it again.
    pub known_members: FxHashSet<(DeclId, Name)>,
    /// The variables and fields declared with neither a type nor a value, which take the values
    /// assigned to them.
    pub untyped: FxHashMap<(DeclId, Name), DeclId>,
    /// The last overload or accessor, which the next of its name joins.
    pub unfinished: Option<DeclId>,
    pub used_as_values: FxHashSet<Name>,
    /// The names that are used as more than the `a` of `a.b`.
    pub used_whole: FxHashSet<Name>,
    /// Each `import * as a`, with its name.
    pub namespace_imports: Vec<(usize, Name)>,
    /// Each static import with the names that it binds.
    pub bound_by_import: Vec<(usize, Vec<Name>)>,
}

/// Where a declaration stands in the source.
#[derive(Clone)]
pub struct Place<'a> {
    pub name: Cow<'a, str>,
    pub name_at: u32,
    /// With its `export` and its decorators.
    pub span: Span,
    pub flags: SymbolFlags,
}

impl<'a> Place<'a> {
    pub fn new(
        name: impl Into<Cow<'a, str>>,
        name_span: Span,
        span: Span,
        flags: SymbolFlags,
    ) -> Self {
        Self { name: name.into(), name_at: name_span.start, span, flags }
    }

    pub fn of(id: &BindingIdentifier<'a>, span: Span, flags: SymbolFlags) -> Self {
        Self::new(id.name.as_str(), id.span, span, flags)
    }
}

pub fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

impl<'a> Reader<'a> {
    /// `markup` is what surrounds the script of a component, with the script blanked.
    pub fn read(program: &Program<'a>, markup: Option<&'a str>) -> Facts {
        let mut reader = Reader {
            out: Builder::new(program.source_text),
            comments: Comments::new(
                program.source_text,
                program.comments.iter().map(|comment| range(comment.span)),
            ),
            is_typescript: program.source_type.is_typescript(),
            is_ambient: program.source_type.is_typescript_definition(),
            module_scope: DeclId::FILE,
            this: TermId::UNKNOWN,
            component_methods: None,
            returned: Vec::new(),
            expected_return: TermId::UNKNOWN,
            publishes_members: true,
            known_members: FxHashSet::default(),
            untyped: FxHashMap::default(),
            unfinished: None,
            used_as_values: FxHashSet::default(),
            used_whole: FxHashSet::default(),
            namespace_imports: Vec::new(),
            bound_by_import: Vec::new(),
        };
        let first = program.body.first();
        let opens_with_declaration =
            first.is_some_and(|first| !matches!(first, Statement::ImportDeclaration(_)));
        let code_start = first.map_or(usize::MAX, |first| first.span().start as usize);
        reader.out.facts.doc = reader.comments.file_doc(code_start, opens_with_declaration);
        reader.module(program, markup);
        reader.out.finish()
    }

    /// Whether a declaration here is hidden in a function or a block.
    pub fn is_local(&self) -> bool {
        let mut scopes = self
            .out
            .facts
            .scopes_from(self.out.scope)
            .take_while(|&scope| scope != self.module_scope);
        scopes.any(|scope| self.out.facts.decl(scope).shape == Shape::Function)
    }

    /// Runs `read` with `scope` as the scope, and its symbol, if it has one, as the owner.
    pub fn inside<T>(&mut self, scope: DeclId, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.out.scope, scope);
        let result = self.owned_by(scope, read);
        self.out.scope = outer;
        result
    }

    pub fn owned_by<T>(&mut self, decl: DeclId, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.out.owner;
        self.out.owner = self.out.decl(decl).symbol.or(outer);
        let result = read(self);
        self.out.owner = outer;
        result
    }

    pub fn in_block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let block = self.out.declare("", Shape::Block);
        self.inside(block, read)
    }

    pub fn with_this<T>(&mut self, this: TermId, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.this, this);
        let result = read(self);
        self.this = outer;
        result
    }

    pub fn publish(
        &mut self,
        decl: DeclId,
        kind: SymbolKind,
        place: &Place<'a>,
        signature: String,
    ) {
        let mut flags = place.flags;
        flags.set(SymbolFlags::LOCAL, self.is_local());
        let doc = self.comments.doc(place.span.start as usize);
        let range = range(place.span);
        let name_at = place.name_at as usize;
        self.out.publish(
            decl,
            SymbolDraft { kind, flags, range, name_at, signature, doc, decorators: String::new() },
        );
    }

    /// Declares a name and makes it a symbol whose signature is the source from `head.start` to
    /// `head.end`.
    pub fn declare(
        &mut self,
        shape: Shape,
        kind: SymbolKind,
        place: &Place<'a>,
        head: Span,
    ) -> DeclId {
        let decl = self.out.declare(place.name.clone(), shape);
        self.publish(decl, kind, place, self.signature(head, Vec::new()));
        decl
    }

    pub fn signature(&self, head: Span, holes: Vec<(Range<usize>, &str)>) -> String {
        self.comments.signature(range(head), holes)
    }
}

impl<'a> Visit<'a> for Reader<'a> {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if !self.out.descend() {
            return;
        }
        if let Some(declaration) = statement.as_declaration() {
            self.declaration(declaration, declaration.span(), self.unexported_flags());
        } else if let Some(declaration) = statement.as_module_declaration() {
            self.module_declaration(declaration);
        } else {
            self.statement(statement);
        }
        self.out.ascend();
    }

    fn visit_expression(&mut self, expression: &Expression<'a>) {
        self.expression(expression, TermId::UNKNOWN);
    }

    fn visit_ts_type(&mut self, ty: &TSType<'a>) {
        self.ty(ty);
    }

    fn visit_block_statement(&mut self, block: &BlockStatement<'a>) {
        if block.body.iter().any(Statement::is_declaration) {
            self.in_block(|this| this.visit_statements(&block.body));
        } else {
            self.visit_statements(&block.body);
        }
    }

    fn visit_variable_declaration(&mut self, declaration: &VariableDeclaration<'a>) {
        self.loop_variables(declaration, TermId::UNKNOWN);
    }

    fn visit_catch_clause(&mut self, clause: &CatchClause<'a>) {
        self.in_block(|this| {
            if let Some(parameter) = &clause.param {
                this.bind(&parameter.pattern, TermId::UNKNOWN, None);
            }
            this.visit_statements(&clause.body.body);
        });
    }

    fn visit_simple_assignment_target(&mut self, target: &SimpleAssignmentTarget<'a>) {
        self.write(target);
    }

    fn visit_jsx_element(&mut self, element: &JSXElement<'a>) {
        if self.out.descend() {
            self.jsx_element(element);
            self.out.ascend();
        }
    }

    fn visit_jsx_fragment(&mut self, fragment: &JSXFragment<'a>) {
        if self.out.descend() {
            self.visit_jsx_children(&fragment.children);
            self.out.ascend();
        }
    }
}

impl<'a> Reader<'a> {
    fn statement(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::ReturnStatement(statement) => {
                if let Some(value) = &statement.argument {
                    let value = self.expression(value, self.expected_return);
                    self.returned.push(value);
                }
            }
            Statement::ForOfStatement(statement) => {
                let collection = self.expression(&statement.right, TermId::UNKNOWN);
                let element = self.out.project(collection, protocol::ELEMENT);
                self.in_block(|this| {
                    match &statement.left {
                        ForStatementLeft::VariableDeclaration(variables) => {
                            this.loop_variables(variables, element)
                        }
                        target => this.visit_for_statement_left(target),
                    }
                    this.visit_statement(&statement.body);
                });
            }
            Statement::IfStatement(statement) => {
                self.visit_expression(&statement.test);
                self.narrowed_by(&statement.test, |this| {
                    this.visit_statement(&statement.consequent)
                });
                if let Some(alternate) = &statement.alternate {
                    self.visit_statement(alternate);
                }
            }
            Statement::SwitchStatement(switch) => self.in_block(|this| this.switch(switch)),
            Statement::ForStatement(_) | Statement::ForInStatement(_) => {
                self.in_block(|this| walk::walk_statement(this, statement));
            }
            _ => walk::walk_statement(self, statement),
        }
    }
}
