//! The cases of a `match`. Only what a pattern names or binds is written.

use ruff_python_ast::{self as ast, Pattern};

use super::{NO_FIELD, Writer, span};

impl Writer<'_, '_> {
    pub(super) fn case(&mut self, case: &ast::MatchCase) {
        self.node(self.kinds.case_clause, NO_FIELD, span(case), |this| {
            this.pattern(&case.pattern);
            case.guard.iter().for_each(|guard| this.expression(NO_FIELD, guard));
            this.block(NO_FIELD, &case.body);
        });
    }

    fn pattern(&mut self, pattern: &Pattern) {
        let kinds = self.kinds;
        self.node(kinds.case_pattern, NO_FIELD, span(pattern), |this| match pattern {
            Pattern::MatchValue(it) => this.compared_with(&it.value),
            Pattern::MatchSingleton(_) => {}
            Pattern::MatchSequence(it) => it.patterns.iter().for_each(|it| this.pattern(it)),
            Pattern::MatchOr(it) => it.patterns.iter().for_each(|it| this.pattern(it)),
            Pattern::MatchMapping(it) => {
                for (key, value) in it.keys.iter().zip(&it.patterns) {
                    this.compared_with(key);
                    this.pattern(value);
                }
                this.capture(it.rest.as_ref());
            }
            Pattern::MatchClass(it) => this.node(kinds.class_pattern, NO_FIELD, span(it), |this| {
                this.leaf(kinds.dotted_name, NO_FIELD, &*it.cls);
                let by_keyword = it.arguments.keywords.iter().map(|keyword| &keyword.pattern);
                it.arguments.patterns.iter().chain(by_keyword).for_each(|it| this.pattern(it));
            }),
            Pattern::MatchStar(it) => this.capture(it.name.as_ref()),
            Pattern::MatchAs(it) => match (&it.pattern, &it.name) {
                (Some(inner), Some(name)) => {
                    this.node(kinds.as_pattern, NO_FIELD, span(it), |this| {
                        this.pattern(inner);
                        this.identifier(NO_FIELD, name);
                    })
                }
                (_, name) => this.capture(name.as_ref()),
            },
        });
    }

    fn compared_with(&mut self, value: &ast::Expr) {
        if value.is_attribute_expr() {
            self.leaf(self.kinds.dotted_name, NO_FIELD, value);
        }
    }

    fn capture(&mut self, name: Option<&ast::Identifier>) {
        let Some(name) = name else { return };
        self.node(self.kinds.splat_pattern, NO_FIELD, span(name), |this| {
            this.identifier(NO_FIELD, name);
        });
    }
}
