//! Expressions: each gives the term for its value, and records the names that it uses.

use smallvec::SmallVec;

use super::{Match, Node, Part, Role, Walker};
use crate::base::model::EdgeKind;
use crate::lang::conversions::TEXT_LITERAL;
use crate::lang::facts::*;

/// A call that has been read.
pub struct Invocation<'t> {
    pub node: Node<'t>,
    pub term: TermId,
    /// The `a` of `a.b()`.
    pub receiver: Option<TermId>,
    /// The `b` of `a.b()` or `b()`.
    pub name: Name,
    pub arguments: SmallVec<[(Node<'t>, TermId); 4]>,
}

impl<'t> Walker<'t> {
    pub(super) fn expression(
        &mut self,
        found: &Match<'t>,
        argument: Option<(TermId, u32)>,
    ) -> TermId {
        match found.role {
            Role::Identifier | Role::Member | Role::Field | Role::Global | Role::Generic => {
                let term = self.name_of(found);
                let last = found
                    .get(Part::Name)
                    .filter(|_| matches!(found.role, Role::Member | Role::Generic));
                let at = last.map_or(found.node.start(), |name| self.last_name_at(name));
                self.out.site(EdgeKind::Reference, term, at);
                term
            }
            Role::Path => self.ty(found.node),
            Role::Entry => {
                let name = found.get(Part::Name).unwrap_or(found.node);
                let field = self.out.member(self.literal, name.text());
                self.out.key_site(field, name.start());
                let Some(value) = found.get(Part::Value) else { return TermId::UNKNOWN };
                self.filling(field, |this| this.value_expecting(value, field))
            }
            Role::Keyword => {
                if let Some((name, (call, _))) = found.get(Part::Name).zip(argument) {
                    let keyword = Term::Keyword { call, name: self.out.name(name.text()) };
                    let keyword = self.out.term(keyword);
                    self.out.key_site(keyword, name.start());
                }
                found
                    .get(Part::Value)
                    .map_or(TermId::UNKNOWN, |value| self.value_as(value, argument))
            }
            Role::Operation => self.operation(found),
            Role::Call | Role::New => self.call(found),
            Role::Lambda => {
                let expected =
                    argument.map(|(call, index)| self.out.term(Term::Argument { call, index }));
                self.lambda(found, expected.unwrap_or_default())
            }
            Role::This | Role::ThisType | Role::Super => self.name_of(found),
            Role::Same => {
                self.value_of(found, Part::Also);
                found
                    .all(Part::Value)
                    .fold(TermId::UNKNOWN, |_, inner| self.value_as(inner, argument))
            }
            Role::Cast => {
                let ty = self.type_of(found, Part::Type);
                for value in found.all(Part::Value) {
                    self.filling(ty, |this| this.value_expecting(value, ty));
                }
                ty
            }
            Role::Await => {
                let awaited = self.value_of(found, Part::Value);
                self.out.awaited(awaited)
            }
            Role::Unwrap => {
                let wrapper = self.value_of(found, Part::Value);
                self.out.project(wrapper, protocol::UNWRAPPED)
            }
            Role::Index => {
                let collection = self.value_of(found, Part::Object);
                self.value_of(found, Part::Argument);
                self.out.project(collection, protocol::INDEX)
            }
            Role::Either | Role::List | Role::Tuple => self.in_block(|this| {
                this.value_of(found, Part::Also);
                let items: SmallVec<[TermId; 8]> =
                    found.all(Part::Value).map(|item| this.value(item)).collect();
                this.combine(found.role, &items)
            }),
            Role::Primitive => {
                self.children(found.node);
                match self.dialect.assignment_declares() {
                    true => TermId::PRIMITIVE,
                    false => self.scalar(literal_type(found.node)),
                }
            }
            Role::Nothing => TermId::NOTHING,
            Role::Map => {
                self.children(found.node);
                self.out.builtin(protocol::MAP, &[])
            }
            _ => {
                self.children(found.node);
                TermId::UNKNOWN
            }
        }
    }

    /// A comparison gives a truth value, a sum with a string gives a string, and any other operator
    /// is taken to give the type of its first operand.
    fn operation(&mut self, found: &Match<'t>) -> TermId {
        let operands: Vec<TermId> = found.all(Part::Value).map(|it| self.value(it)).collect();
        let operator = found.node.tokens().find(|it| !it.is_named()).map_or("", Node::text);
        let string = self.scalar(TEXT_LITERAL);
        match operator {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" | "!" => self.scalar("bool"),
            "+" if operands.contains(&string) => self.scalar("String"),
            "+" if operands.contains(&self.scalar("String")) => self.scalar("String"),
            _ => operands.first().copied().unwrap_or_default(),
        }
    }

    /// The `a` of `a.b`, or of the path `a::b`.
    fn object(&mut self, member: &Match<'t>) -> TermId {
        let Some(object) = member.get(Part::Object) else { return TermId::UNKNOWN };
        let found = self.classify(object);
        match found.role {
            // In `List<T>.Empty` the arguments bind the type's parameters.
            Role::Generic => self.ty(object),
            Role::Identifier if self.dialect.is_path(member.node) => {
                let named = self.named(object);
                if !matches!(self.out.facts.term(named), Term::Name { .. }) {
                    return named;
                }
                let qualifier = self.out.term(Term::Qualifier(named));
                self.out.site(EdgeKind::Reference, qualifier, object.start());
                qualifier
            }
            _ => self.deeper(|this| this.act(&found, None)),
        }
    }

    pub fn scalar(&mut self, ty: &str) -> TermId {
        if ty.is_empty() || self.dialect.assignment_declares() {
            return TermId::PRIMITIVE;
        }
        let name = self.out.name(ty.to_owned());
        self.out.term(Term::Scalar(name))
    }

    pub(super) fn combine(&mut self, role: Role, items: &[TermId]) -> TermId {
        const LONGEST_TUPLE: usize = 8;
        match role {
            Role::Either => self.out.union(items),
            Role::Tuple if items.len() <= LONGEST_TUPLE => self.out.tuple(items),
            _ => {
                let element = if items.is_empty() {
                    TermId::UNKNOWN
                } else {
                    self.out.union(&items[..items.len().min(LONGEST_TUPLE)])
                };
                self.out.builtin(protocol::SEQUENCE, &[element])
            }
        }
    }

    /// Like [`Self::value`], but the last name is left for the caller to record.
    pub fn named(&mut self, node: Node<'t>) -> TermId {
        self.deeper(|this| this.name_of(&this.classify(node)))
    }

    pub(super) fn name_of(&mut self, found: &Match<'t>) -> TermId {
        let name = found.get(Part::Name).unwrap_or(found.node);
        let of_type = |this: &mut Self, term: fn(DeclId) -> Term| {
            this.enclosing_type().map_or(TermId::UNKNOWN, |ty| this.out.term(term(ty)))
        };
        match found.role {
            Role::Identifier if name.text() == self.this_name => self.this,
            Role::Identifier if self.dialect.names_for_own_type().contains(&name.text()) => {
                of_type(self, Term::ThisType)
            }
            Role::Identifier => self.out.lookup(self.dialect.without_sigil(name.text())),
            Role::Path => {
                let mut named = self.named(name);
                for part in found.all(Part::Name).skip(1) {
                    let qualifier = self.out.term(Term::Qualifier(named));
                    self.out.site(EdgeKind::UsesType, qualifier, part.start());
                    named = self.out.member(named, part.text());
                }
                named
            }
            Role::Member => {
                let of = self.object(found);
                self.member(of, name)
            }
            Role::Field => self.out.member(self.this, name.text()),
            Role::Global => self.absolute(name.text()),
            Role::Generic => {
                self.types_of(found, Part::TypeArgument);
                self.named(name)
            }
            Role::This => self.this,
            Role::ThisType => of_type(self, Term::ThisType),
            Role::Super => of_type(self, Term::Super),
            _ => self.value(found.node),
        }
    }

    /// The name of a member may have type arguments, and in C++ be a whole path.
    fn member(&mut self, of: TermId, name: Node<'t>) -> TermId {
        if name.is_leaf() {
            return self.out.member(of, name.text());
        }
        let found = self.classify(name);
        match (found.role, found.get(Part::Name)) {
            (Role::Generic, Some(inner)) => self.deeper(|this| {
                this.types_of(&found, Part::TypeArgument);
                this.member(of, inner)
            }),
            (Role::Member, Some(inner)) => self.deeper(|this| {
                let of = found.get(Part::Object).map_or(of, |scope| {
                    let nested = this.member(of, scope);
                    this.out.site(EdgeKind::UsesType, nested, scope.start());
                    let arguments = this.trailing_type_arguments(scope);
                    if arguments.is_empty() {
                        nested
                    } else {
                        this.out.instance(nested, &arguments)
                    }
                });
                this.member(of, inner)
            }),
            _ => self.out.member(of, name.text()),
        }
    }

    /// The type arguments at the end of a name such as `a::b<T>`.
    pub(super) fn trailing_type_arguments(&mut self, mut node: Node<'t>) -> Vec<TermId> {
        while !node.is_leaf() {
            let found = self.classify(node);
            match (found.role, found.get(Part::Name)) {
                (Role::Generic | Role::Path, _) => {
                    return self.types_of(&found, Part::TypeArgument);
                }
                (Role::Member, Some(name)) => node = name,
                _ => break,
            }
        }
        Vec::new()
    }

    pub fn call(&mut self, found: &Match<'t>) -> TermId {
        let written = found.get(Part::Callee).or(found.get(Part::Name));
        let named = written.map(|it| self.classify(it));
        let callee = match (found.get(Part::Object), &named) {
            (Some(object), Some(name)) => {
                let of = self.value(object);
                self.member(of, name.node)
            }
            (None, Some(callee)) => self.deeper(|this| this.name_of(callee)),
            (_, None) => TermId::UNKNOWN,
        };
        let mut type_arguments = self.types_of(found, Part::TypeArgument);
        // Starting behind the last dot spares matching the whole callee twice more.
        let last = named
            .as_ref()
            .map(|it| it.get(Part::Name).filter(|_| it.role == Role::Member).unwrap_or(it.node));
        type_arguments
            .extend(last.map(|name| self.trailing_type_arguments(name)).unwrap_or_default());
        let at = last.map_or(found.node.start(), |name| self.last_name_at(name));
        let call = self.invoke(
            found.node,
            callee,
            found.all(Part::Argument),
            &type_arguments,
            found.role == Role::New,
        );
        match self.out.facts.term(callee) {
            Term::Super(_) | Term::This(_) | Term::ThisType(_) => {
                let name = self.out.name(written.map_or("", Node::text));
                self.out.named_site(EdgeKind::Call, call.term, name, at);
            }
            Term::Name { .. } | Term::Member { .. } => self.out.site(EdgeKind::Call, call.term, at),
            _ => {}
        }
        self.filling(call.term, |this| this.value_of(found, Part::Also));
        if let Some(body) = found.get(Part::Body) {
            return self.anonymous_class(call.term, body);
        }
        self.dialect.called(self, &call).unwrap_or(call.term)
    }

    pub(super) fn last_name_at(&self, node: Node<'t>) -> usize {
        let inner = |node: &Node<'t>| {
            (!node.is_leaf())
                .then(|| self.classify(*node))
                .filter(|it| matches!(it.role, Role::Member | Role::Generic))?
                .get(Part::Name)
        };
        std::iter::successors(Some(node), inner).last().unwrap_or(node).start()
    }

    fn argument(&mut self, node: Node<'t>, place: (TermId, u32)) -> TermId {
        self.dialect.argument(self, node, place).unwrap_or_else(|| self.value_as(node, Some(place)))
    }

    /// Reads the arguments of a call and makes its term. The caller records the site.
    pub fn invoke(
        &mut self,
        node: Node<'t>,
        callee: TermId,
        arguments: impl Iterator<Item = Node<'t>>,
        type_arguments: &[TermId],
        constructs: bool,
    ) -> Invocation<'t> {
        let term = self.out.reserve();
        let read: SmallVec<[(Node<'t>, TermId); 4]> = arguments
            .zip(0..)
            .map(|(it, index)| {
                (it, self.filling(TermId::UNKNOWN, |this| this.argument(it, (term, index))))
            })
            .collect();
        let labelled = |&(node, value): &(Node<'t>, TermId)| match self.dialect.label(node) {
            Some(label) => self.out.labelled(value, label),
            None => value,
        };
        let terms: SmallVec<[TermId; 8]> = read.iter().map(labelled).collect();
        let arguments = self.out.terms(&terms);
        let type_arguments = self.out.terms(type_arguments);
        self.out.fill(
            term,
            if constructs {
                Term::New { callee, arguments, type_arguments }
            } else {
                Term::Call { callee, arguments, type_arguments }
            },
        );
        let receiver =
            if let Term::Member { of, .. } = self.out.facts.term(callee) { Some(of) } else { None };
        Invocation {
            node,
            term,
            receiver,
            name: self.out.last_name(callee).unwrap_or_default(),
            arguments: read,
        }
    }
}

/// Empty when the node does not show it.
fn literal_type(node: Node<'_>) -> &'static str {
    let text = node.text();
    match node.kind() {
        kind if kind.contains("string") => TEXT_LITERAL,
        "true" | "false" | "boolean_literal" => "bool",
        "character_literal" | "char_literal" => "char",
        "typeof_expression" => "Type",
        "sizeof_expression" => "size_t",
        kind if kind.ends_with("literal")
            && text.starts_with(|c: char| c.is_ascii_digit() || "-.".contains(c)) =>
        {
            let is_fraction =
                !text.contains(['x', 'X']) && text.contains(['.', 'e', 'E', 'f', 'F', 'd', 'D']);
            match (is_fraction, text.contains(['u', 'U']), text.contains(['l', 'L'])) {
                (true, ..) if text.ends_with(['f', 'F']) => "float",
                (true, ..) => "double",
                (_, true, true) => "ulong",
                (_, true, false) => "uint",
                (_, false, true) => "long",
                (_, false, false) => "int",
            }
        }
        _ => "",
    }
}
