//! Variables and fields: declaring them, assigning to them, and binding patterns.

use std::borrow::Cow;

use super::{Declaration, Match, Node, Part, Role, Walker};
use crate::base::model::{EdgeKind, SymbolKind};
use crate::lang::facts::*;

impl<'t> Walker<'t> {
    pub(super) fn variable(&mut self, declaration: &mut Declaration<'t>) -> DeclId {
        if self.is_local {
            let declared = self.declared_type(declaration);
            let value = self.initialiser(declaration, declared);
            return self.local(declaration.name.clone(), declared, value);
        }
        if declaration.kind == SymbolKind::Variable && self.is_in_type() {
            declaration.kind = SymbolKind::Property;
        }
        let is_variant = declaration.kind == SymbolKind::Variant && self.is_in_type();
        if is_variant {
            declaration.traits |= Traits::STATIC | Traits::VARIANT;
        }
        let decl = self.publish(Shape::Variable, declaration, Vec::new());
        self.owned_by(decl, |this| {
            let declared = if is_variant { this.this } else { this.declared_type(declaration) };
            this.out.decl(decl).declared = declared;
            // An initialiser or an accessor is code, whose own variables are locals.
            let code = this.out.declare(
                "",
                if declaration.body.is_some() { Shape::Function } else { Shape::Block },
            );
            let scope = if this.dialect.assignment_declares() { this.out.scope } else { code };
            this.in_block(|this| {
                this.out.scope = scope;
                this.is_local = true;
                this.extend(decl, declaration);
                this.out.decl(decl).value = this.initialiser(declaration, declared);
                this.body(code, &declaration.also, declaration.body);
            });
        });
        decl
    }

    fn initialiser(&mut self, declaration: &Declaration<'t>, declared: TermId) -> TermId {
        let Some(value) = declaration.value else { return TermId::UNKNOWN };
        self.filling(declared, |this| this.value_expecting(value, declared))
    }

    /// Where variables are declared, each opens a scope, so that in `let a = a.b()` the two are
    /// told apart.
    pub fn local(&mut self, name: Cow<'t, str>, declared: TermId, value: TermId) -> DeclId {
        if !self.dialect.assignment_declares() {
            self.out.scope = self.out.declare("", Shape::Block);
            if name == self.this_name {
                self.this_name = "";
            }
        }
        let id = self.out.declare(name, Shape::Variable);
        let decl = self.out.decl(id);
        decl.declared = declared;
        decl.value = value;
        decl.traits = Traits::FORWARDS;
        id
    }

    /// A variable that is declared as an argument, as in C#'s `out var a`, has the type of its
    /// parameter.
    pub(super) fn bind_match(&mut self, found: &Match<'t>, argument: Option<(TermId, u32)>) {
        let declared = self.type_of(found, Part::Type);
        let asked = argument.map(|(call, index)| self.out.term(Term::Argument { call, index }));
        let value = self.value_of(found, Part::Value).or(asked.unwrap_or_default());
        self.value_of(found, Part::Also);
        for target in found.all(Part::Target) {
            self.bind(target, declared.or(value));
        }
    }

    /// A loop's variables take the elements of its collection. Without a body, they outlive it, as
    /// a clause's do.
    pub(super) fn each(&mut self, found: &Match<'t>) {
        let outer = self.out.scope;
        let declared = self.type_of(found, Part::Type);
        let collection = self.value_of(found, Part::Value);
        let element = self.out.project(collection, protocol::ELEMENT);
        let first = DeclId(self.out.facts.decls.len() as u32);
        for key in found.all(Part::Name) {
            self.bind(key, TermId::UNKNOWN);
        }
        for target in found.all(Part::Target) {
            self.bind(target, declared.or(element));
        }
        self.dialect.variables_bound(self, first, found.node);
        self.value_of(found, Part::Body);
        if found.get(Part::Body).is_some() {
            self.out.scope = outer;
        }
    }

    /// Declares every name in a pattern as its part of `value`.
    pub fn bind(&mut self, pattern: Node<'t>, value: TermId) {
        self.deeper(|this| {
            this.bind_parts(&this.classify(pattern), value);
            value
        });
    }

    fn bind_parts(&mut self, found: &Match<'t>, value: TermId) {
        let node = found.node;
        match found.role {
            Role::Identifier if self.dialect.is_constant_pattern(node) => _ = self.value(node),
            Role::Identifier => _ = self.local(node.text().into(), TermId::UNKNOWN, value),
            Role::Member if node.kind().starts_with("scoped_") => _ = self.value(node),
            Role::Member | Role::Field | Role::Index => _ = self.write(node),
            Role::Same => {
                for inner in found.all(Part::Value) {
                    self.bind(inner, value);
                }
            }
            Role::Unwrap => {
                let inner = self.out.project(value, protocol::UNWRAPPED);
                for pattern in found.all(Part::Value) {
                    self.bind(pattern, inner);
                }
            }
            Role::Tuple => {
                for (pattern, index) in found.all(Part::Value).zip(0..) {
                    let item =
                        value.known().map_or(value, |of| self.out.term(Term::Item { of, index }));
                    self.bind(pattern, item);
                }
            }
            Role::Special => self.dialect.bind(self, node, value),
            Role::Skip | Role::Primitive | Role::Nothing => {}
            _ => {
                for child in node.children() {
                    self.bind(child, TermId::UNKNOWN);
                }
            }
        }
    }

    pub(super) fn assign(&mut self, found: &Match<'t>) -> TermId {
        let Some(target) = found.get(Part::Target) else {
            return self.value_of(found, Part::Value);
        };
        let named = self.classify(target);
        let declares = self.dialect.assignment_declares()
            && (found.role == Role::Assign || named.role == Role::Field);
        let is_own_member = |this: &Self| match named.role {
            Role::Field => named.get(Part::Name).or(Some(target)),
            Role::Member => named
                .get(Part::Name)
                .filter(|_| named.get(Part::Object).is_some_and(|it| this.is_this(it))),
            _ => None,
        };
        match (declares, named.role, is_own_member(self)) {
            (true, _, Some(name)) if self.is_local => self.assign_member(found, target, name),
            (true, Role::Identifier, _) if !self.is_local => self.assign_shared(found, target),
            (true, ..) => {
                let declared = self.type_of(found, Part::Type);
                let value = self.value_of(found, Part::Value);
                match named.role {
                    Role::Identifier => {
                        let declared = declared.or(self.dialect.documented_type(self, found.node));
                        self.local(target.text().into(), declared, value);
                    }
                    _ => self.bind(target, value),
                }
                value
            }
            (false, ..) => {
                let written = self.write(target);
                let Some(value) = found.get(Part::Value) else { return TermId::UNKNOWN };
                self.filling(written, |this| this.value_expecting(value, written))
            }
        }
    }

    fn is_this(&self, node: Node<'t>) -> bool {
        node.text() == self.this_name || self.classify(node).role == Role::This
    }

    /// A variable of a module or a class. The first assignment makes it a symbol.
    fn assign_shared(&mut self, found: &Match<'t>, target: Node<'t>) -> TermId {
        let name = self.out.name(target.text());
        if self.published.contains(&(self.out.scope, name)) {
            let value = self.value_of(found, Part::Value);
            self.write(target);
            let decl = self.local(target.text().into(), TermId::UNKNOWN, value);
            self.out.decl(decl).traits = Traits::ASSIGNED;
            return value;
        }
        let is_constant =
            !target.text().contains(char::is_lowercase) || target.kind() == "constant";
        let declaration = self.gather(
            if is_constant { SymbolKind::Constant } else { SymbolKind::Variable },
            found,
            target,
        );
        let decl = self.declare(declaration);
        self.out.decl(decl).value
    }

    /// `self.a = …` in a method gives its class a field.
    fn assign_member(&mut self, found: &Match<'t>, target: Node<'t>, name: Node<'t>) -> TermId {
        let declared = self.type_of(found, Part::Type);
        let value = self.value_of(found, Part::Value);
        self.write(target);
        let (Term::This(class) | Term::ThisType(class)) = self.out.facts.term(self.this) else {
            return value;
        };
        let is_static = matches!(self.out.facts.term(self.this), Term::ThisType(_));
        let is_new = !self.published.contains(&(class, self.out.name(name.text())));
        let in_constructor = self
            .out
            .symbol(self.out.owner)
            .is_some_and(|owner| owner.kind == SymbolKind::Constructor);
        let id = if is_new && in_constructor {
            let field = self.gather(SymbolKind::Property, found, name);
            let head = name.start()..field.head.end;
            self.inside(class, |this| {
                this.is_local = false;
                this.publish(Shape::Variable, &Declaration { head, ..field }, Vec::new())
            })
        } else {
            self.out.declare_in(class, name.text(), Shape::Variable)
        };
        let decl = self.out.decl(id);
        decl.declared = declared;
        decl.value = value;
        decl.traits = Traits::ASSIGNED;
        decl.traits.set(Traits::STATIC, is_static);
        value
    }

    fn write(&mut self, target: Node<'t>) -> TermId {
        let found = self.classify(target);
        match found.role {
            Role::Identifier | Role::Member | Role::Field => {
                let term = self.named(target);
                self.out.site(EdgeKind::Write, term, target.end().saturating_sub(1));
                term
            }
            Role::Tuple | Role::Same => self.deeper(|this| {
                found.all(Part::Value).fold(TermId::UNKNOWN, |_, it| this.write(it))
            }),
            _ => self.value(target),
        }
    }
}
