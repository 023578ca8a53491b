//! Which members override or implement which, and which ones a library may call.

use super::calls::labels::demand_the_same;
use super::evaluate::Evaluator;
use super::members::Bases;
use super::unit::registry;
use super::value::*;
use super::{Edge, Linked};
use crate::base::model::{EdgeKind, Resolution};
use crate::lang::facts::*;

/// Of the files with an interface that has a method's name, only so many of the nearest are tried.
const MOST_INTERFACE_FILES: usize = 256;

impl<'a> Evaluator<'a> {
    pub fn hierarchy(&mut self, linked: &mut Linked) {
        let unit = self.unit;
        for holder in unit
            .facts
            .decl_ids()
            .map(|id| DeclRef { unit, id })
            .filter(|decl| decl.shape().has_members())
        {
            let can_override = |member: &DeclRef<'a>| {
                member.symbol().is_some() && !member.is(Traits::STATIC | Traits::CONSTRUCTOR)
            };
            let members: Vec<DeclRef<'a>> = holder
                .children()
                .filter(can_override)
                .filter(|it| !it.shape().has_members())
                .collect();
            if self.semantics.structural_interfaces {
                self.satisfied_interfaces(holder, &members, linked);
            }
            if members.is_empty() {
                continue;
            }
            self.start_site();
            let supertypes = self.supertypes(holder);
            for member in members {
                self.start_site();
                for supertype in supertypes.iter() {
                    self.override_in(supertype, member, linked);
                }
            }
        }
    }

    /// The types whose members a declaration's own may stand in for.
    fn supertypes(&mut self, holder: DeclRef<'a>) -> Bases<'a> {
        let decl = holder.decl();
        let env = Env::default();
        match holder.shape() {
            Shape::Object => decl
                .expected
                .known()
                .map(|expected| self.eval(holder.unit, expected, &env))
                .into_iter()
                .collect(),
            Shape::Class | Shape::Extension if self.semantics.bases_are_embedded => Bases::new(),
            Shape::Extension
                if decl.items == List::default() && self.semantics.out_of_line_methods =>
            {
                match self.receiver(holder, &env) {
                    Value::Object(class, _) => self.bases(class, &env),
                    _ => Bases::new(),
                }
            }
            Shape::Extension => self.eval_all(holder.unit, decl.items, &env).into(),
            _ => self.bases(holder, &env),
        }
    }

    fn override_in(&mut self, supertype: &Value<'a>, member: DeclRef<'a>, linked: &mut Linked) {
        let space = if member.shape() == Shape::Function { Space::Callee } else { Space::Value };
        for alternative in supertype.alternatives() {
            match self.member(alternative, member.word(), space) {
                Lookup::Decls(decls, _) if !decls[0].unit.is_prelude => {
                    let mut overridden = decls;
                    overridden.retain(|it| *it != member && !it.is(Traits::STATIC));
                    if self.semantics.overloads {
                        overridden.retain(|it| it.parameters().len() == member.parameters().len());
                        overridden.retain(|&it| demand_the_same(it, member));
                        // A parameter's type may be a type argument, so a sole candidate need not
                        // look alike.
                        if overridden.len() > 1 {
                            overridden.retain(|&it| self.are_alike(it, member));
                        }
                    }
                    linked.edges.extend(
                        overridden.first().and_then(|&it| edge(EdgeKind::Overrides, member, it)),
                    );
                }
                // A base that is known and lacks the member will not call it.
                Lookup::Value(_) if !matches!(alternative, Value::Unknown) => {}
                _ => linked.called_from_outside.extend(symbol_index(member.decl().symbol)),
            }
        }
    }

    /// Where no type names its interfaces, each is tried that has a method of the same name.
    fn satisfied_interfaces(
        &mut self,
        holder: DeclRef<'a>,
        own_members: &[DeclRef<'a>],
        linked: &mut Linked,
    ) {
        self.start_site();
        let receiver = self.receiver(holder, &Env::default());
        let methods: Vec<DeclRef<'a>> = match holder.shape() {
            Shape::Extension => own_members.to_vec(),
            Shape::Class => self.parts(holder).iter().flat_map(|part| part.children()).collect(),
            _ => return,
        };
        for method in methods.into_iter().filter(|member| member.shape() == Shape::Function) {
            let key = self.unit.root.named(registry::INTERFACES).child(method.word());
            for &interface in self.declared_as(key, MOST_INTERFACE_FILES).iter() {
                self.start_site();
                if !self.satisfies(&receiver, interface) {
                    continue;
                }
                linked.edges.extend(match holder.shape() {
                    Shape::Class => edge(EdgeKind::Implements, holder, interface),
                    _ => interface
                        .children_named(method.word())
                        .find_map(|it| edge(EdgeKind::Overrides, method, it)),
                });
            }
        }
    }

    fn satisfies(&mut self, value: &Value<'a>, interface: DeclRef<'a>) -> bool {
        let has_own = interface.children().filter(|it| it.shape() == Shape::Function).all(
            |wanted| match self.member(value, wanted.word(), Space::Callee) {
                Lookup::Decls(found, _) => found[0].parameters().len() == wanted.parameters().len(),
                found => found.is_known(),
            },
        );
        has_own
            && self.bases(interface, &Env::default()).iter().all(|embedded| match embedded {
                Value::Object(embedded, _) => {
                    self.expand(interface, |this| this.satisfies(value, *embedded)).unwrap_or(false)
                }
                _ => true,
            })
    }
}

fn edge(kind: EdgeKind, from: DeclRef<'_>, to: DeclRef<'_>) -> Option<Edge> {
    let index = from.symbol()?.index;
    let line = from.unit.facts.symbols[index as usize].line;
    Some(Edge {
        line,
        kind,
        name: from.decl().name,
        from: Some(index),
        to: Some(to.symbol()?),
        resolution: Resolution::Inferred,
        doubt: None,
        is_through_super: false,
        is_dependency: false,
    })
}
