//! Assignments. Besides writing, in JavaScript they declare: CommonJS exports, prototype methods,
//! fields of `this`.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::declarations::{kind_of_value, kind_of_wrapped};
use super::reader::{Place, Reader};
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::lang::facts::*;

impl<'a> Reader<'a> {
    pub fn assignment(&mut self, assignment: &AssignmentExpression<'a>) -> TermId {
        if let AssignmentTarget::StaticMemberExpression(target) = &assignment.left
            && assignment.operator == AssignmentOperator::Assign
            && let Some(value) = self.declaring_assignment(target, assignment)
        {
            return value;
        }
        let Some(target) = assignment.left.as_simple_assignment_target() else {
            let value = self.expression(&assignment.right, TermId::UNKNOWN);
            self.destructuring_assignment(&assignment.left, value);
            return value;
        };
        let written = self.write(target);
        let untyped = match self.out.facts.term(written) {
            Term::Name { scope, name } => {
                self.out.facts.scopes_from(scope).find_map(|scope| self.untyped.get(&(scope, name)))
            }
            Term::Member { of, name } => match self.out.facts.term(of) {
                Term::This(class) => self.untyped.get(&(class, name)),
                _ => None,
            },
            _ => None,
        };
        let Some(&variable) = untyped else {
            return self.function_value(
                &assignment.right,
                written,
                TermId::UNKNOWN,
                assignment.span.start,
            );
        };
        let value = self.expression(&assignment.right, TermId::UNKNOWN);
        let earlier = self.out.decl(variable).value.or(TermId::NOTHING);
        self.out.decl(variable).value = self.out.union(&[earlier, value]);
        value
    }

    /// `({ a, b: c } = value)` reads members of the value.
    fn destructuring_assignment(&mut self, target: &AssignmentTarget<'a>, value: TermId) {
        self.visit_assignment_target(target);
        let AssignmentTarget::ObjectAssignmentTarget(pattern) = target else { return };
        for property in &pattern.properties {
            let name = match property {
                AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                    let variable = self.identifier(&it.binding);
                    self.out.site(EdgeKind::Write, variable, it.span.start as usize);
                    Some(it.binding.name.as_str().into())
                }
                AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                    it.name.static_name()
                }
            };
            if let Some(name) = name {
                self.read_member(value, name, property.span());
            }
        }
    }

    pub fn write(&mut self, target: &SimpleAssignmentTarget<'a>) -> TermId {
        let term = match (target, target.as_member_expression(), target.get_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(id), ..) => self.identifier(id),
            (SimpleAssignmentTarget::ComputedMemberExpression(_), Some(member), _) => {
                return self.member(member);
            }
            (_, Some(member), _) => self.member(member),
            (.., behind_a_cast) => {
                behind_a_cast.map_or(TermId::UNKNOWN, |inner| self.callee(inner))
            }
        };
        self.out.site(EdgeKind::Write, term, target.span().end as usize - 1);
        term
    }

    fn declaring_assignment(
        &mut self,
        target: &StaticMemberExpression<'a>,
        whole: &AssignmentExpression<'a>,
    ) -> Option<TermId> {
        let object = &target.object;
        let name = target.property.name.as_str();
        let value = &whole.right;
        let place = Place::new(name, target.property.span, whole.span, SymbolFlags::EXPORTED);
        if matches!(object, Expression::ThisExpression(_)) {
            return self.field_of_this(place, target.span, value);
        }
        if self.is_local() {
            return None;
        }
        if object.is_specific_id("module") && name == "exports" {
            return Some(self.export_value(protocol::WHOLE_MODULE, value, whole.span));
        }
        if object.is_specific_id("exports") || object.is_specific_member_access("module", "exports")
        {
            return Some(self.commonjs_export(&place, target.span, value));
        }
        match (object, prototype_owner(object)) {
            (_, Some(class)) => Some(self.extend(class, &place, target.span, value)),
            (Expression::Identifier(class), _) if name == "prototype" => {
                Some(self.add_base(class, value))
            }
            (Expression::Identifier(owner), _)
                if kind_of_value(value).or(kind_of_wrapped(value)).is_some() =>
            {
                let place = Place { flags: place.flags | SymbolFlags::STATIC, ..place };
                Some(self.extend(owner, &place, target.span, value))
            }
            _ => None,
        }
    }

    fn commonjs_export(
        &mut self,
        place: &Place<'a>,
        target: Span,
        value: &Expression<'a>,
    ) -> TermId {
        // `exports.a = a` exports a name, and a compiler's `exports.a = void 0` declares nothing
        // yet.
        let is_placeholder = value.evaluate_to_undefined() || value.is_assignment();
        if is_placeholder || value.is_identifier_reference() {
            let term = self.expression(value, TermId::UNKNOWN);
            if !is_placeholder {
                self.out.alias(self.out.facts.exports, place.name.clone(), term);
            }
            return term;
        }
        let decl = self.out.declare_in(self.out.facts.exports, place.name.clone(), Shape::Variable);
        let kind = kind_of_value(value).or(kind_of_wrapped(value)).unwrap_or(SymbolKind::Constant);
        self.publish(decl, kind, place, self.value_signature(target, Some(value)));
        self.initialise(decl, None, Some(value), place.span.start);
        self.out.decl(decl).value
    }

    /// The first assignment to a field that the class does not declare.
    fn field_of_this(
        &mut self,
        place: Place<'a>,
        target: Span,
        value: &Expression<'a>,
    ) -> Option<TermId> {
        let Term::This(class) = self.out.facts.term(self.this) else { return None };
        let Decl { shape, symbol, parent, name: class_name, .. } = *self.out.decl(class);
        let name = self.out.name(place.name.clone());
        let has_fields = !self.is_typescript && matches!(shape, Shape::Class | Shape::Function);
        if !has_fields || !self.known_members.insert((class, name)) {
            return None;
        }
        let holder = if shape == Shape::Class { class } else { self.extension(parent, class_name) };
        let decl = self.out.declare_in(holder, place.name.clone(), Shape::Variable);
        self.out.decl(decl).traits |= Traits::ASSIGNED;
        let kind =
            if kind_of_value(value).is_some() { SymbolKind::Method } else { SymbolKind::Property };
        let signature = self.value_signature(Span::new(place.name_at, target.end), Some(value));
        // It belongs to the class, although it stands in a method.
        let outer = (std::mem::replace(&mut self.out.owner, symbol), self.out.scope);
        self.out.scope = parent;
        self.publish(decl, kind, &place, signature);
        (self.out.owner, self.out.scope) = outer;
        let declared = self.documented_type(place.span.start);
        let read =
            |this: &mut Self| this.function_value(value, declared, this.this, place.span.start);
        let term = if kind == SymbolKind::Method { self.owned_by(decl, read) } else { read(self) };
        self.out.decl(decl).declared = declared;
        self.out.decl(decl).value = term;
        Some(term)
    }

    fn extension(&mut self, scope: DeclId, name: Name) -> DeclId {
        let extension = self.out.declare_in(scope, "", Shape::Extension);
        self.out.decl(extension).name = name;
        let class = self.out.term(Term::Name { scope, name });
        self.out.decl(extension).value = self.out.member(class, protocol::PROTOTYPE);
        extension
    }

    fn extension_of(&mut self, owner: &IdentifierReference<'a>) -> DeclId {
        let name = self.out.name(owner.name.as_str());
        self.used_as_values.insert(name);
        self.extension(self.out.scope, name)
    }

    /// `A.prototype.b = …` or `A.b = …`.
    fn extend(
        &mut self,
        owner: &IdentifierReference<'a>,
        place: &Place<'a>,
        target: Span,
        value: &Expression<'a>,
    ) -> TermId {
        let extension = self.extension_of(owner);
        let decl = self.out.declare_in(extension, place.name.clone(), Shape::Variable);
        let is_static = place.flags.contains(SymbolFlags::STATIC);
        self.out.decl(decl).traits.set(Traits::STATIC, is_static);
        let kind = kind_of_value(value)
            .or(kind_of_wrapped(value))
            .map_or(SymbolKind::Property, |_| SymbolKind::Method);
        self.publish(decl, kind, place, self.value_signature(target, Some(value)));
        let symbol = self.out.decl(decl).symbol;
        if let Some(symbol) = self.out.symbol(symbol) {
            symbol.receiver = owner.name.as_str().into();
        }
        let this = self.out.term(if is_static {
            Term::ThisType(extension)
        } else {
            Term::This(extension)
        });
        let term = self.owned_by(decl, |reader| {
            reader.function_value(value, TermId::UNKNOWN, this, place.span.start)
        });
        self.out.decl(decl).value = term;
        term
    }

    /// `A.prototype = …` gives `A` the members of the value.
    fn add_base(&mut self, class: &IdentifierReference<'a>, value: &Expression<'a>) -> TermId {
        let extension = self.extension_of(class);
        let base = self.expression(value, TermId::UNKNOWN);
        self.out.decl(extension).items = self.out.terms(&[base]);
        base
    }

    /// `Object.assign(A.prototype, …)` does the same.
    pub fn prototype_assignment(&mut self, call: &CallExpression<'a>) -> Option<TermId> {
        let [target, members] = &call.arguments[..] else { return None };
        let class = prototype_owner(target.as_expression()?)?;
        let members = members
            .as_expression()
            .filter(|_| call.callee.is_specific_member_access("Object", "assign"))?;
        Some(self.add_base(class, members))
    }
}

/// The `A` of `A.prototype`.
fn prototype_owner<'p, 'a>(expression: &'p Expression<'a>) -> Option<&'p IdentifierReference<'a>> {
    match expression {
        Expression::StaticMemberExpression(it) if it.property.name == "prototype" => {
            it.object.get_identifier_reference()
        }
        _ => None,
    }
}
