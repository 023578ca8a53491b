//! Types. The roles are those of expressions, read as the value that has the type.

use super::{Declaration, Match, Node, Part, Role, Walker};
use crate::base::model::EdgeKind;
use crate::lang::facts::*;

impl<'t> Walker<'t> {
    pub fn ty(&mut self, node: Node<'t>) -> TermId {
        self.type_as(node, EdgeKind::UsesType)
    }

    pub fn type_of(&mut self, found: &Match<'t>, part: Part) -> TermId {
        match &self.types_of(found, part)[..] {
            [] => TermId::UNKNOWN,
            [only] => *only,
            all => self.out.intersection(all),
        }
    }

    pub(super) fn types_of(&mut self, found: &Match<'t>, part: Part) -> Vec<TermId> {
        let kept = found
            .all(part)
            .filter(|&node| self.classify(node).role != Role::Skip || node.kind() != "lifetime");
        kept.collect::<Vec<_>>().into_iter().map(|node| self.ty(node)).collect()
    }

    pub(super) fn declared_type(&mut self, declaration: &Declaration<'t>) -> TermId {
        declaration.ty.map_or(TermId::UNKNOWN, |ty| self.ty(ty))
    }

    /// Reads a type, and records the use of its outermost name as an edge of this kind.
    pub fn type_as(&mut self, node: Node<'t>, kind: EdgeKind) -> TermId {
        self.deeper(|this| this.type_term(&this.classify(node), kind))
    }

    fn type_term(&mut self, found: &Match<'t>, kind: EdgeKind) -> TermId {
        let node = found.node;
        match found.role {
            Role::Identifier | Role::Primitive | Role::Path
                if self.dialect.untyped_names().contains(&node.text()) =>
            {
                TermId::UNKNOWN
            }
            Role::Identifier
            | Role::Member
            | Role::Global
            | Role::Generic
            | Role::Path
            | Role::ThisType => {
                let named = self.name_of(found);
                let arguments = self.trailing_type_arguments(node);
                self.instance(named, &arguments, kind, node)
            }
            // Python writes `list[T]` as a subscript.
            Role::Index => {
                let named =
                    found.get(Part::Object).map_or(TermId::UNKNOWN, |object| self.named(object));
                let arguments = self.types_of(found, Part::Argument);
                self.instance(named, &arguments, kind, node)
            }
            Role::Same => {
                found.get(Part::Value).map_or(TermId::UNKNOWN, |inner| self.type_as(inner, kind))
            }
            Role::Either | Role::List | Role::Tuple => {
                self.value_of(found, Part::Also);
                let items = self.types_of(found, Part::Value);
                self.combine(found.role, &items)
            }
            Role::Both => self.type_of(found, Part::Value),
            Role::Map => {
                let entry = self.types_of(found, Part::Value);
                self.out.builtin(protocol::MAP, &entry)
            }
            Role::Primitive => self
                .quoted_type(node, kind)
                .unwrap_or_else(|| self.scalar(&node.text().replace(' ', "_"))),
            Role::Special if node.kind() == "qualified_name" => {
                let named = self.value(node);
                self.instance(named, &[], kind, node)
            }
            Role::This | Role::Nothing | Role::Lambda | Role::Special => self.value(node),
            _ => {
                self.value(node);
                TermId::UNKNOWN
            }
        }
    }

    fn instance(
        &mut self,
        named: TermId,
        arguments: &[TermId],
        kind: EdgeKind,
        node: Node<'t>,
    ) -> TermId {
        let instance = self.out.instance(named, arguments);
        self.out.site(kind, instance, self.last_name_at(node));
        instance
    }

    /// A forward reference, such as Python's `"Till"`.
    fn quoted_type(&mut self, node: Node<'t>, kind: EdgeKind) -> Option<TermId> {
        let text = node.string()?;
        let optional = text.strip_prefix("Optional[").and_then(|rest| rest.strip_suffix(']'));
        let text = optional.or(text.strip_suffix("| None")).unwrap_or(text).trim();
        if !text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.') {
            return Some(TermId::UNKNOWN);
        }
        let named = self.relative(text);
        Some(self.instance(named, &[], kind, node))
    }
}
