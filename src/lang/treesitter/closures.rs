//! Lambdas that are blocks of statements, whose parameters and receiver may go unwritten.

use super::{Node, Walker};
use crate::lang::facts::*;

#[derive(Default)]
pub struct Closure<'t> {
    pub parameters: Vec<Node<'t>>,
    /// The names that its parameters have when none is written.
    pub unwritten: &'static [&'static str],
    /// The function type that its context asks for.
    pub expected: TermId,
    /// The value of its first parameter, where the dialect knows better than `expected`.
    pub subject: TermId,
}

impl<'t> Walker<'t> {
    /// `body` reads the code, and gives the value that it ends with.
    pub fn closure(
        &mut self,
        closure: &Closure<'t>,
        body: impl FnOnce(&mut Self) -> TermId,
    ) -> TermId {
        let decl = self.out.declare("", Shape::Function);
        self.out.decl(decl).expected = closure.expected;
        let parameters = self.classify_parameters(&closure.parameters);
        let outer = std::mem::take(&mut self.returned);
        self.inside(decl, |this| {
            this.parameters(decl, &parameters);
            if parameters.is_empty() {
                this.unwritten_parameters(decl, closure);
            }
            let first = this.out.facts.decls_in(this.out.facts.decl(decl).items).next();
            if let Some((first, subject)) = first.zip(closure.subject.known()) {
                this.out.decl(first).value = subject;
            }
            let last = body(this);
            let mut results = std::mem::replace(&mut this.returned, outer);
            results.push(last);
            this.out.decl(decl).value = this.out.union(&results);
        });
        self.out.term(Term::Decl(decl))
    }

    /// They are optional, since the lambda may as well stand for a function that has none.
    fn unwritten_parameters(&mut self, function: DeclId, closure: &Closure<'t>) {
        let mut decls = Vec::new();
        for (&name, index) in closure.unwritten.iter().zip(0..) {
            let id = self.out.declare_in(function, name, Shape::Variable);
            self.out.decl(id).traits = Traits::PARAMETER | Traits::OPTIONAL;
            if let Some(of) = closure.expected.known() {
                self.out.decl(id).value = self.out.term(Term::Parameter { of, index });
            }
            decls.push(id);
        }
        self.out.decl(function).items = self.out.decls(&decls);
    }

    /// Reads each node, and gives the value of the last.
    pub fn statements(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> TermId {
        nodes.fold(TermId::UNKNOWN, |_, node| self.value(node))
    }

    /// Brings the members of a value into scope, until the scope is next restored.
    pub fn enter_receiver(&mut self, receiver: TermId) {
        if receiver.known().is_some() {
            let block = self.out.declare("", Shape::Block);
            self.out.decl(block).traits = Traits::IMPLICIT_RECEIVER;
            self.out.decl(block).value = receiver;
            self.out.scope = block;
        }
    }

    /// Gives a local the type that a test has shown it to have, until the scope is next restored.
    /// A field keeps its name, since a local in its place would hide the uses of it.
    pub fn narrow(&mut self, variable: Node<'t>, ty: TermId) {
        let name = self.out.name(variable.text());
        let facts = &self.out.facts;
        let is_code = |&id: &DeclId| matches!(facts.decl(id).shape, Shape::Block | Shape::Function);
        let scopes: Vec<DeclId> = facts.scopes_from(self.out.scope).take_while(is_code).collect();
        let recent = facts.decls.iter().skip(scopes.last().map_or(usize::MAX, |id| id.0 as usize));
        let mut namesakes = recent.filter(|it| it.name == name && it.symbol.is_none());
        if namesakes.any(|it| it.shape == Shape::Variable && scopes.contains(&it.parent)) {
            let before = self.out.lookup(variable.text());
            let both = self.out.intersection(&[ty, before]);
            self.local(variable.text().into(), both, TermId::UNKNOWN);
        }
    }

    /// Reads a file of a language with extensions, in which a variable may be called.
    pub fn file_with_extensions(&mut self, root: Node<'t>) {
        self.out.decl(DeclId::FILE).traits |= Traits::USES_EXTENSIONS;
        self.children(root);
        self.mark_callable_variables();
    }

    fn mark_callable_variables(&mut self) {
        for id in self.out.facts.decl_ids() {
            let decl = *self.out.facts.decl(id);
            let held = self.out.facts.term(decl.declared.or(decl.value));
            if decl.shape == Shape::Variable && matches!(held, Term::Decl(_)) {
                self.out.decl(id).traits |= Traits::CALLABLE;
            }
        }
    }
}
