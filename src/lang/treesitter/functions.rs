//! Functions and lambdas, with their parameters.

use std::ops::Range;

use super::{Declaration, Match, Node, Part, Role, Walker};
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::lang::facts::*;

impl<'t> Walker<'t> {
    pub(super) fn function(&mut self, declaration: &mut Declaration<'t>) -> DeclId {
        let [target, nested @ ..] = &declaration.receiver[..] else {
            return self.function_here(declaration);
        };
        let first_site = self.out.facts.sites.len();
        let extension = self.extension_of(*target, nested, &declaration.receiver_generics);
        let receiver_sites = first_site..self.out.facts.sites.len();
        let method = self.inside(extension, |this| {
            this.enter_type(extension);
            this.function_here(declaration)
        });
        let symbol = self.out.decl(method).symbol;
        for site in &mut self.out.facts.sites[receiver_sites] {
            site.from = symbol;
        }
        method
    }

    fn function_here(&mut self, declaration: &mut Declaration<'t>) -> DeclId {
        if declaration.kind == SymbolKind::Function && self.is_in_type() {
            declaration.kind = SymbolKind::Method;
        }
        declaration.traits.set(Traits::CONSTRUCTOR, declaration.kind == SymbolKind::Constructor);
        if declaration.body.is_none()
            && declaration.kind != SymbolKind::Macro
            && !self.dialect.assignment_declares()
        {
            declaration.traits |= Traits::BODILESS;
        }
        declaration.flags.set(SymbolFlags::ABSTRACT, declaration.traits.contains(Traits::BODILESS));
        let is_main = declaration.name.eq_ignore_ascii_case("main")
            && (!self.is_in_type() || declaration.has("static"));
        self.out.facts.has_main |= is_main && !self.is_local && !self.dialect.assignment_declares();
        let parameters = self.classify_parameters(&declaration.parameters);
        let decl = self.publish(Shape::Function, declaration, self.holes_in(&parameters));
        self.inside(decl, |this| {
            if let (Term::This(ty), true) =
                (this.out.facts.term(this.this), declaration.flags.contains(SymbolFlags::STATIC))
            {
                this.this = this.out.term(Term::ThisType(ty));
            }
            if !declaration.this_name.is_empty() {
                this.this_name = declaration.this_name;
            }
            this.generics(decl, &declaration.generics);
            this.parameters(decl, &parameters);
            this.out.decl(decl).declared = this.declared_type(declaration);
            this.extend(decl, declaration);
            this.body(decl, &declaration.also, declaration.body);
        });
        if declaration.kind == SymbolKind::Constructor {
            self.injections(decl, &declaration.parameters);
        }
        decl
    }

    /// Some grammars put a default value behind its parameter, and not in it.
    pub(super) fn classify_parameters(&self, parameters: &[Node<'t>]) -> Vec<Match<'t>> {
        let classify = |&node: &Node<'t>| {
            let default = node.next().filter(|it| it.text() == "=").and_then(Node::next);
            self.classify(node).with(Part::Value, default)
        };
        parameters.iter().map(classify).collect()
    }

    /// What a signature leaves out of its parameters.
    pub(super) fn holes_in(&self, parameters: &[Match<'t>]) -> Vec<(Range<usize>, &'static str)> {
        let defaults = parameters
            .iter()
            .filter(|it| matches!(it.role, Role::Parameter | Role::Special))
            .filter_map(|it| it.get(Part::Value))
            .map(|value| (value.range(), "…"));
        let decorators = parameters.iter().flat_map(|it| {
            let list = it.node.previous().filter(|before| before.kind() == "parameter_modifiers");
            let listed = list.into_iter().flat_map(Node::children);
            let listed = listed.filter(|&it| self.classify(it).role == Role::Decorator);
            listed.chain(self.decorators_of(it.node))
        });
        defaults.chain(decorators.map(|it| (it.range(), ""))).collect()
    }

    pub(super) fn injections(&mut self, constructor: DeclId, nodes: &[Node<'t>]) {
        let parameters: Vec<DeclId> =
            self.out.facts.decls_in(self.out.facts.decl(constructor).items).collect();
        for (parameter, node) in parameters.into_iter().zip(nodes) {
            let declared = self.out.decl(parameter).declared;
            self.out.site(EdgeKind::Injects, declared, node.start());
        }
    }

    /// A function without a name, or the type of one.
    pub fn lambda(&mut self, found: &Match<'t>, expected: TermId) -> TermId {
        let decl = self.out.declare("", Shape::Function);
        self.out.decl(decl).expected = expected;
        let parameters: Vec<Match<'t>> =
            found.all(Part::Parameter).map(|node| self.classify(node)).collect();
        self.inside(decl, |this| {
            this.parameters(decl, &parameters);
            this.out.decl(decl).declared = this.type_of(found, Part::Type);
            this.body(decl, &[], found.get(Part::Body));
        });
        if let Some(receiver) = found.get(Part::Receiver) {
            self.out.decl(decl).expected = self.ty(receiver);
        }
        self.out.term(Term::Decl(decl))
    }

    /// Reads the code of a function that is the current scope.
    pub(super) fn body(&mut self, decl: DeclId, before: &[Node<'t>], body: Option<Node<'t>>) {
        let outer = std::mem::take(&mut self.returned);
        self.is_local = true;
        for &node in before {
            self.value(node);
        }
        let last = body.map_or(TermId::UNKNOWN, |body| self.value(body));
        let mut results = std::mem::replace(&mut self.returned, outer);
        let is_expression = body.is_some_and(|body| self.classify(body).role != Role::Block);
        self.out.decl(decl).traits.set(Traits::EXPRESSION_BODY, is_expression);
        results.extend(last.known());
        if self.out.decl(decl).declared == TermId::UNKNOWN && !results.is_empty() {
            self.out.decl(decl).value = self.out.union(&results);
        }
    }

    pub(super) fn parameters(&mut self, function: DeclId, parameters: &[Match<'t>]) {
        self.is_local = true;
        let expected = self.out.decl(function).expected;
        let mut decls = Vec::new();
        for found in parameters
            .iter()
            .filter(|found| !matches!(found.role, Role::Skip | Role::Decorator | Role::This))
        {
            let first = DeclId(self.out.facts.decls.len() as u32);
            let has_parts = matches!(found.role, Role::Parameter | Role::Rest);
            // In the type of a function, a parameter may be nothing but its type.
            let is_type = !has_parts && found.node.kind().contains("type");
            let mut declared = if is_type {
                self.ty(found.node)
            } else if has_parts {
                self.type_of(found, Part::Type)
            } else {
                TermId::UNKNOWN
            };
            let default = found
                .get(Part::Value)
                .filter(|_| has_parts)
                .map(|value| self.default(value, declared));
            if found.role == Role::Rest {
                declared = self.out.builtin(protocol::SEQUENCE, &[declared]);
            }
            let names: Vec<Node<'t>> = if has_parts {
                found.all(Part::Name).collect()
            } else {
                Vec::from_iter((!is_type).then_some(found.node))
            };
            for index in 0..names.len().max(1) {
                let given = expected
                    .known()
                    .map(|of| self.out.term(Term::Parameter { of, index: decls.len() as u32 }));
                let value = given.unwrap_or_default();
                let name = names.get(index).copied();
                let simple = name.filter(|&name| self.classify(name).role == Role::Identifier);
                let id =
                    self.out.declare_in(function, simple.map_or("", Node::text), Shape::Variable);
                let decl = self.out.decl(id);
                decl.declared = declared;
                decl.value = value;
                decl.traits = Traits::PARAMETER;
                decl.traits.set(Traits::OPTIONAL, default.is_some());
                decl.traits.set(Traits::REST, found.role == Role::Rest);
                decls.push(id);
                if simple.is_some_and(|name| name.text() == self.this_name) {
                    self.this_name = "";
                }
                if let (Some(pattern), None) = (name, simple) {
                    self.bind(pattern, declared.or(value));
                }
            }
            self.dialect.variables_bound(self, first, found.node);
        }
        self.out.decl(function).items = self.out.decls(&decls);
    }

    fn default(&mut self, value: Node<'t>, declared: TermId) -> TermId {
        match self.classify(value).role {
            Role::Special => self.value_expecting(value, declared),
            _ => self.value(value),
        }
    }

    /// A parameter that is a field too: a record's component, a promoted parameter.
    pub fn field_from_parameter(&mut self, parameter: Node<'t>) {
        let found = self.classify(parameter);
        if let Some(name) = found.get(Part::Name) {
            let field = self.gather(SymbolKind::Property, &found, name);
            self.declare(Declaration {
                name: name.text().trim_start_matches('$').into(),
                value: None,
                ..field
            });
        }
    }

    pub(super) fn generics(&mut self, owner: DeclId, generics: &[Node<'t>]) {
        let mut decls = Vec::new();
        for found in generics.iter().map(|&node| self.classify(node)).collect::<Vec<_>>() {
            let names: Vec<Node<'t>> = match found.role {
                Role::TypeParameter => found.all(Part::Name).collect(),
                Role::Skip => continue,
                _ => vec![found.node],
            };
            for name in names {
                let decl = self.out.declare(name.text(), Shape::TypeParameter);
                if found.role == Role::TypeParameter {
                    self.out.decl(decl).declared = self.type_of(&found, Part::Type);
                    self.out.decl(decl).value = self.type_of(&found, Part::Value);
                }
                decls.push(decl);
            }
        }
        self.out.decl(owner).generics = self.out.decls(&decls);
    }

    /// A `where` clause.
    pub(super) fn bound(&mut self, found: &Match<'t>) {
        let bound = self.type_of(found, Part::Type);
        let name = found.get(Part::Name).map_or("", Node::text);
        let facts = &self.out.facts;
        let mut generics = facts
            .scopes_from(self.out.scope)
            .flat_map(|scope| facts.decls_in(facts.decl(scope).generics));
        let parameter = generics.find(|&id| facts.name(facts.decl(id).name) == name);
        drop(generics);
        if let Some(parameter) = parameter {
            self.out.decl(parameter).declared = self.out.decl(parameter).declared.or(bound);
        }
    }
}
