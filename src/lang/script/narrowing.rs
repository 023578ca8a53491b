//! What a test says of a variable's type in the code that it guards.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;

use super::reader::Reader;
use crate::base::model::name_hash;
use crate::lang::facts::*;

impl<'a> Reader<'a> {
    /// Runs `read` where `test` is known to hold: after `a instanceof B`, the name `a` is a `B`.
    pub fn narrowed_by<T>(
        &mut self,
        test: &Expression<'a>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.out.scope;
        self.narrow(test, true);
        let result = read(self);
        self.out.scope = outer;
        result
    }

    /// Reads statements, of which one such as `if (!(a instanceof B)) return` narrows all that
    /// follow.
    pub fn block_with_guards(&mut self, statements: &[Statement<'a>]) {
        let outer = self.out.scope;
        for (index, statement) in statements.iter().enumerate() {
            self.visit_statement(statement);
            let Statement::IfStatement(guard) = statement else { continue };
            let last = match &guard.consequent {
                Statement::BlockStatement(block) => block.body.last(),
                single => Some(single),
            };
            // A function declared further down is hoisted, so it has to stay in the outer scope.
            let hoists = || {
                statements[index..]
                    .iter()
                    .any(|later| matches!(later, Statement::FunctionDeclaration(_)))
            };
            if last.is_some_and(Statement::is_jump_statement)
                && guard.alternate.is_none()
                && !hoists()
            {
                self.narrow(&guard.test, false);
            }
        }
        self.out.scope = outer;
    }

    fn narrow(&mut self, test: &Expression<'a>, holds: bool) {
        if !self.out.descend() {
            return;
        }
        match test {
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::LogicalNot => {
                self.narrow(&it.argument, !holds)
            }
            Expression::LogicalExpression(it)
                if it.operator
                    == if holds { LogicalOperator::And } else { LogicalOperator::Or } =>
            {
                self.narrow(&it.left, holds);
                self.narrow(&it.right, holds);
            }
            Expression::BinaryExpression(it)
                if holds && it.operator == BinaryOperator::Instanceof =>
            {
                if let (Expression::Identifier(variable), Some(class)) =
                    (&it.left, self.dotted_name(&it.right))
                {
                    let instance = self.out.member(class, protocol::PROTOTYPE);
                    self.redeclare(variable, instance);
                }
            }
            Expression::BinaryExpression(it)
                if it.operator.is_equality() && it.operator.as_str().starts_with('=') == holds =>
            {
                self.narrow_by_tag(&it.left, &it.right);
            }
            _ => {}
        }
        self.out.ascend();
    }

    /// In each case of `switch (shape.type)`, the variable is the alternative with that tag.
    pub fn switch(&mut self, switch: &SwitchStatement<'a>) {
        self.visit_expression(&switch.discriminant);
        let mut is_fallen_into = false;
        for case in &switch.cases {
            let outer = self.out.scope;
            if let Some(test) = &case.test {
                self.visit_expression(test);
                // What a case declares without braces is seen by the cases after it.
                if !is_fallen_into && !case.consequent.iter().any(Statement::is_declaration) {
                    self.narrow_by_tag(&switch.discriminant, test);
                }
            }
            self.visit_statements(&case.consequent);
            self.out.scope = outer;
            is_fallen_into = case.consequent.is_empty();
        }
    }

    /// `read` is known to equal `tag`, as after `shape.type === "arrow"`.
    fn narrow_by_tag(&mut self, read: &Expression<'a>, tag: &Expression<'a>) {
        let member = match read {
            Expression::ChainExpression(chain) => chain.expression.as_member_expression(),
            _ => read.as_member_expression(),
        };
        if let Some(MemberExpression::StaticMemberExpression(member)) = member
            && let Expression::Identifier(variable) = &member.object
            && let Some(tag) = self.tag_of(tag)
        {
            let of = self.out.lookup(variable.name.as_str());
            let name = self.out.name(member.property.name.as_str());
            let narrowed = self.out.term(Term::Tagged { of, name, tag });
            self.redeclare(variable, narrowed);
        }
    }

    /// Opens a scope in which a local has a narrower type. A symbol is left alone, since its uses
    /// must still lead to it.
    fn redeclare(&mut self, variable: &IdentifierReference<'a>, ty: TermId) {
        const FARTHEST: usize = 2000;
        let name = self.out.name(variable.name.as_str());
        let facts = &self.out.facts;
        let is_in_scope = |decl: &&Decl| {
            decl.name == name
                && facts
                    .scopes_from(self.out.scope)
                    .any(|it| it == decl.parent && !facts.decl(it).shape.has_members())
        };
        let declared = facts.decls.iter().rev().take(FARTHEST).find(is_in_scope);
        if declared.is_some_and(|decl| decl.shape == Shape::Variable && decl.symbol.is_none()) {
            self.out.scope = self.out.declare("", Shape::Block);
            let narrowed = self.out.declare(variable.name.as_str(), Shape::Variable);
            self.out.decl(narrowed).declared = ty;
        }
    }

    /// The tag that a string or the case of an enum stands for.
    pub fn tag_of(&mut self, value: &Expression<'a>) -> Option<Name> {
        match value.get_inner_expression() {
            Expression::StringLiteral(text) => Some(self.tag(&text.value)),
            Expression::StaticMemberExpression(case)
                if case.property.name.starts_with(char::is_uppercase) =>
            {
                Some(self.tag(&case.property.name))
            }
            _ => None,
        }
    }

    /// The name of the type that has just this value. It is a hash, since facts hold no values.
    pub fn tag(&mut self, text: &str) -> Name {
        self.out.name(format!("{}{:x}", protocol::TAG, name_hash(text)))
    }
}
