//! Members that are declared elsewhere than in the body of their type: in its head, or as
//! extensions.

use super::{Declaration, Walker};
use crate::lang::facts::*;

impl<'t> Walker<'t> {
    /// The constructor in the head of the class being read. The class is its symbol.
    pub(super) fn head_constructor(&mut self, class: &Declaration<'t>) {
        if class.head_parameters.is_empty() {
            return;
        }
        let constructor = self.out.declare("<constructor>", Shape::Function);
        self.out.decl(constructor).traits = Traits::CONSTRUCTOR;
        let parameters = self.classify_parameters(&class.head_parameters);
        self.inside(constructor, |this| this.parameters(constructor, &parameters));
        self.injections(constructor, &class.head_parameters);
        let facts = &self.out.facts;
        let decls: Vec<DeclId> = facts.decls_in(facts.decl(constructor).items).collect();
        for (id, node) in decls.into_iter().zip(&class.head_parameters) {
            let parameter = *self.out.decl(id);
            let name = self.out.facts.name(parameter.name);
            let mut passed_on = class.also.iter().flat_map(|it| it.descendants());
            if class.parameters.contains(node) {
                self.out.decl(id).traits |= Traits::PROMOTED;
            } else if !passed_on.any(|it| it.text() == name) {
                // Initialisers see it. One that is handed to a base would hide the base's field.
                self.out.facts.decls.push(Decl { parent: self.out.scope, ..parameter });
            }
        }
    }

    /// Makes the function or the property being read an extension, if it names a type to extend.
    pub(super) fn extend(&mut self, decl: DeclId, declaration: &Declaration<'t>) {
        if let Some(extended) = declaration.extended {
            self.this = self.ty(extended);
            self.out.decl(decl).expected = self.this;
            self.out.decl(decl).traits |= Traits::EXTENSION_METHOD;
            self.enter_receiver(self.this);
        }
    }

    /// Makes a method the one that a call of its receiver runs.
    pub fn declare_call_operator(&mut self, method: DeclId) {
        let name = self.out.name(protocol::CALL);
        let operator = Decl { name, ..*self.out.decl(method) };
        self.out.facts.decls.push(operator);
    }

    /// Lets a member of an extension block be found by its name alone, since the type that it
    /// extends may be a library's.
    pub fn register_extension_member(&mut self, decl: DeclId) {
        let member = *self.out.decl(decl);
        let holder = *self.out.decl(member.parent);
        if holder.shape == Shape::Extension
            && matches!(member.shape, Shape::Function | Shape::Variable)
            && !member.traits.contains(Traits::CONSTRUCTOR)
        {
            self.out.decl(decl).expected = holder.value;
            self.out.decl(decl).traits |= Traits::EXTENSION_METHOD;
        }
    }
}
