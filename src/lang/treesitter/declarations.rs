//! Declarations: what all have in common, and types and namespaces.

use std::borrow::Cow;
use std::ops::Range;

use super::{Match, Node, Part, Role, Walker};
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::lang::facts::builder::SymbolDraft;
use crate::lang::facts::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Public,
    /// Seen by its package or its crate.
    Internal,
    /// Seen by its type or its file.
    Private,
}

impl Visibility {
    /// By `public`, `protected` and `private`. Without one, the members of an interface or an enum
    /// are public.
    pub fn by_modifiers(
        walker: &Walker<'_>,
        declaration: &Declaration<'_>,
        unmarked: Self,
    ) -> Self {
        let in_interface = walker.out.facts.decl(walker.out.scope).shape == Shape::Interface;
        match declaration.has("public") || declaration.has("protected") {
            _ if declaration.has("private") => Self::Private,
            false if !in_interface && declaration.kind != SymbolKind::Variant => unmarked,
            _ => Self::Public,
        }
    }
}

/// A declaration's parts, gathered from a match. A dialect may change them, or make one up.
#[derive(Clone)]
pub struct Declaration<'t> {
    pub kind: SymbolKind,
    pub node: Node<'t>,
    /// With its decorators and whatever wraps it.
    pub range: Range<usize>,
    /// What the signature shows.
    pub head: Range<usize>,
    pub name: Cow<'t, str>,
    pub name_at: usize,
    /// The keywords in front of the name.
    pub modifiers: Vec<&'t str>,
    pub decorators: Vec<Node<'t>>,
    pub generics: Vec<Node<'t>>,
    pub parameters: Vec<Node<'t>>,
    pub bases: Vec<(Node<'t>, EdgeKind)>,
    pub ty: Option<Node<'t>>,
    pub value: Option<Node<'t>>,
    pub body: Option<Node<'t>>,
    /// The path to the type that it is a method of, when it is written outside of that type.
    pub receiver: Vec<Node<'t>>,
    /// The type parameters that the receiver introduces, as in Go's `(b *Box[T])`.
    pub receiver_generics: Vec<Node<'t>>,
    /// The type that it is an extension of, when it stands in no block for that type.
    pub extended: Option<Node<'t>>,
    /// The parameters of a constructor that is part of a class's head.
    pub head_parameters: Vec<Node<'t>>,
    /// More to be read inside it.
    pub also: Vec<Node<'t>>,
    /// Takes the place of the comment above it.
    pub doc: Option<String>,
    /// What its receiver is called inside it.
    pub this_name: &'t str,
    /// The kind of its symbol, when that is not how it is read: a constant that holds a function is
    /// shown as one.
    pub shown_as: Option<SymbolKind>,
    pub flags: SymbolFlags,
    pub traits: Traits,
}

impl Declaration<'_> {
    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.contains(&modifier)
    }
}

const TEST_DECORATORS: [&str; 8] =
    ["test", "Test", "Fact", "Theory", "TestMethod", "TestCase", "ParameterizedTest", "rstest"];

impl<'t> Walker<'t> {
    /// One match may declare several names: `int a, b`.
    pub(super) fn declarations(&mut self, kind: SymbolKind, found: &Match<'t>) {
        let declarators: Vec<Match<'t>> =
            found.all(Part::Declarator).map(|node| self.classify(node)).collect();
        let own = found.all(Part::Name).map(|name| (name, None));
        let others = declarators.iter().filter_map(|declarator| {
            Some((declarator.get(Part::Name)?, declarator.get(Part::Value)))
        });
        for (name, value) in own.chain(others) {
            if name.text() == "_" && !self.is_local && !kind.is_callable() {
                self.type_of(found, Part::Type);
                self.value_of(found, Part::Value);
                continue;
            }
            let mut declaration = self.gather(kind, found, name);
            if let Some(value) = value {
                declaration.value = Some(value);
                declaration.head.end = value.start();
            }
            self.declare(declaration);
        }
    }

    pub fn gather(&self, kind: SymbolKind, found: &Match<'t>, name: Node<'t>) -> Declaration<'t> {
        let node = found.node;
        let is_wrapper = |outer: &Node<'t>| {
            outer.end() <= node.end() + 1 && self.classify(*outer).role == Role::Wrapper
        };
        let outer = node.ancestors().take_while(is_wrapper).last().unwrap_or(node);
        let decorators = self.decorators_of(node);
        let body = found.get(Part::Body);
        let value = found.get(Part::Value);
        let ends =
            [body, value, found.get(Part::Also).filter(|also| also.kind().contains("initializer"))];
        // No value goes into a signature, not even that of another name in the same declaration.
        let other_values = found
            .all(Part::Declarator)
            .filter_map(|declarator| self.classify(declarator).get(Part::Value));
        let head_end = ends
            .into_iter()
            .flatten()
            .chain(other_values)
            .map(Node::start)
            .min()
            .unwrap_or(node.end());
        let bases = found.all(Part::Base).map(|base| (base, EdgeKind::Extends));
        Declaration {
            kind,
            node,
            range: decorators
                .iter()
                .map(|decorator| decorator.start())
                .fold(outer.start(), usize::min)..node.end(),
            head: outer.start()..head_end,
            name: name.text().into(),
            name_at: name.start(),
            modifiers: modifiers(node, name),
            decorators,
            generics: found.all(Part::Generic).collect(),
            parameters: found.all(Part::Parameter).collect(),
            bases: bases
                .chain(found.all(Part::Implements).map(|base| (base, EdgeKind::Implements)))
                .collect(),
            ty: found.get(Part::Type),
            value,
            body,
            receiver: Vec::from_iter(found.get(Part::Receiver)),
            receiver_generics: Vec::new(),
            extended: None,
            head_parameters: Vec::new(),
            also: found.all(Part::Also).collect(),
            doc: None,
            this_name: "",
            shown_as: None,
            flags: SymbolFlags::empty(),
            traits: Traits::empty(),
        }
    }

    /// Grammars put decorators before a declaration, first in it, or in a list that is first in it.
    pub fn decorators_of(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let is_decorator = |node: &Node<'t>| self.classify(*node).role == Role::Decorator;
        let mut decorators: Vec<Node<'t>> =
            std::iter::successors(node.previous(), |it| it.previous())
                .take_while(is_decorator)
                .collect();
        decorators.reverse();
        let is_list = |child: &Node<'t>| {
            matches!(
                child.kind(),
                "modifiers" | "attribute_list" | "annotation" | "annotations" | "decorator"
            )
        };
        decorators.extend(
            node.children().take_while(is_list).flat_map(Node::descendants).filter(is_decorator),
        );
        decorators
    }

    pub fn decorator_name(&self, decorator: Node<'t>) -> &'t str {
        self.classify(decorator).get(Part::Name).map_or("", Node::text)
    }

    pub fn declare(&mut self, mut declaration: Declaration<'t>) -> DeclId {
        if declaration.has("static") {
            declaration.flags |= SymbolFlags::STATIC;
            declaration.traits |= Traits::STATIC;
        }
        self.dialect.adjust(self, &mut declaration);
        let decl = match declaration.kind {
            SymbolKind::Function
            | SymbolKind::Method
            | SymbolKind::Constructor
            | SymbolKind::Macro => self.function(&mut declaration),
            SymbolKind::Constant
            | SymbolKind::Variable
            | SymbolKind::Property
            | SymbolKind::Variant => self.variable(&mut declaration),
            SymbolKind::Type => self.type_alias(&declaration),
            _ => self.container(&declaration),
        };
        self.dialect.declared(self, decl, &declaration);
        decl
    }

    /// Makes a declaration a symbol. `holes` are the default values to leave out of its signature.
    pub(super) fn publish(
        &mut self,
        shape: Shape,
        declaration: &Declaration<'t>,
        mut holes: Vec<(Range<usize>, &str)>,
    ) -> DeclId {
        let decl = self.out.declare(declaration.name.clone(), shape);
        self.out.decl(decl).traits = declaration.traits;
        self.published.insert((self.out.scope, self.out.decl(decl).name));
        let names: Vec<&str> = declaration
            .decorators
            .iter()
            .map(|&it| self.decorator_name(it))
            .filter(|it| !it.is_empty())
            .collect();
        let last_part = |name: &'t str| name.rsplit(['.', ':']).next().unwrap_or(name);
        let mut flags = declaration.flags;
        flags.set(SymbolFlags::LOCAL, self.is_local);
        flags |= match self.dialect.visibility(self, declaration) {
            Visibility::Public => SymbolFlags::EXPORTED,
            Visibility::Internal => SymbolFlags::empty(),
            Visibility::Private => SymbolFlags::PRIVATE,
        };
        if names.iter().any(|name| TEST_DECORATORS.contains(&last_part(name))) {
            flags |= SymbolFlags::TEST;
        }
        let whole = |decorator: &Node<'t>| {
            decorator
                .ancestors()
                .take(2)
                .find(|it| it.kind() == "attribute_list")
                .unwrap_or(*decorator)
        };
        holes.extend(declaration.decorators.iter().map(|decorator| (whole(decorator).range(), "")));
        let signature = self.comments.signature(declaration.head.clone(), holes);
        let draft = SymbolDraft {
            kind: declaration.shown_as.unwrap_or(declaration.kind),
            flags,
            range: declaration.range.clone(),
            name_at: declaration.name_at,
            signature: signature.strip_prefix("export ").map(String::from).unwrap_or(signature),
            doc: declaration
                .doc
                .clone()
                .unwrap_or_else(|| self.comments.doc(declaration.range.start)),
            decorators: names.join("\n"),
        };
        let symbol = self.out.publish(decl, draft);
        let holder = *self.out.decl(self.out.scope);
        if holder.shape == Shape::Extension {
            let receiver = self.out.facts.name(holder.name).into();
            if let Some(symbol) = self.out.symbol(symbol) {
                symbol.receiver = receiver;
            }
        }
        self.owned_by(decl, |this| {
            for &decorator in &declaration.decorators {
                this.decorator(decorator);
            }
        });
        decl
    }

    fn decorator(&mut self, decorator: Node<'t>) {
        let found = self.classify(decorator);

        let annotation = found.get(Part::Type).map_or(TermId::UNKNOWN, |name| self.ty(name));
        self.filling(annotation, |this| this.value_of(&found, Part::Value));
    }

    fn type_alias(&mut self, declaration: &Declaration<'t>) -> DeclId {
        let decl = self.publish(Shape::TypeAlias, declaration, Vec::new());
        self.inside(decl, |this| {
            this.generics(decl, &declaration.generics);
            // A delegate is written like a function, and is the type of one.
            let is_function = declaration.node.field("parameters").is_some();
            this.out.decl(decl).value = match is_function {
                true => this.lambda(&this.classify(declaration.node), TermId::UNKNOWN),
                false => this.declared_type(declaration),
            };
        });
        decl
    }

    fn container(&mut self, declaration: &Declaration<'t>) -> DeclId {
        let shape = match declaration.kind {
            SymbolKind::Interface | SymbolKind::Trait => Shape::Interface,
            SymbolKind::Namespace if !self.dialect.assignment_declares() => Shape::Namespace,
            // Where there is no other kind of namespace, one is a mixin too.
            SymbolKind::Namespace => Shape::Interface,
            _ => Shape::Class,
        };
        let holes = self.holes_in(&self.classify_parameters(&declaration.head_parameters));
        let decl = self.publish(shape, declaration, holes);
        self.inside(decl, |this| {
            this.generics(decl, &declaration.generics);
            let bases: Vec<TermId> =
                declaration.bases.iter().map(|&(base, kind)| this.type_as(base, kind)).collect();
            this.out.decl(decl).items = this.out.terms(&bases);
            this.enter_type(decl);
            // The components of a record are its fields.
            for &component in &declaration.parameters {
                this.field_from_parameter(component);
            }
            this.head_constructor(declaration);
            for &node in &declaration.also {
                this.value(node);
            }
            if let Some(body) = declaration.body {
                this.children(body);
            }
        });
        decl
    }

    pub fn enter_type(&mut self, decl: DeclId) {
        self.this = self.out.term(Term::This(decl));
        self.this_name = "";
        self.is_local = false;
    }

    /// The body of a class that has no name, as in Java's `new Listener() { … }`.
    pub fn anonymous_class(&mut self, base: TermId, body: Node<'t>) -> TermId {
        let decl = self.out.declare("", Shape::Class);
        self.out.decl(decl).items = self.out.terms(&[base]);
        let first = self.out.facts.symbols.len();
        self.inside(decl, |this| {
            this.enter_type(decl);
            this.children(body);
        });
        for symbol in &mut self.out.facts.symbols[first..] {
            symbol.flags |= SymbolFlags::LOCAL;
        }
        self.out.term(Term::This(decl))
    }

    pub(super) fn extension(&mut self, found: &Match<'t>) {
        let Some(target) = found.get(Part::Receiver) else { return };
        let generics: Vec<Node<'t>> = found.all(Part::Generic).collect();
        let first_site = self.out.facts.sites.len();
        let decl = self.extension_of(target, &[], &generics);
        self.inside(decl, |this| {
            this.enter_type(decl);
            // An `impl` is no symbol, so the type of that name in this file stands for it.
            let name = this.out.decl(decl).name;
            let is_extended = |it: &&Decl| it.name == name && it.shape == Shape::Class;
            let outer = this.out.owner;
            this.out.owner = this
                .out
                .facts
                .decls
                .iter()
                .rev()
                .find(is_extended)
                .and_then(|it| it.symbol)
                .or(outer);
            for site in &mut this.out.facts.sites[first_site..] {
                site.from = this.out.owner;
            }
            let bases: Vec<TermId> = found
                .all(Part::Implements)
                .map(|base| this.type_as(base, EdgeKind::Implements))
                .collect();
            this.out.owner = outer;
            this.out.decl(decl).items = this.out.terms(&bases);
            this.value_of(found, Part::Also);
            if let Some(body) = found.get(Part::Body) {
                this.children(body);
            }
        });
    }

    /// A scope whose declarations are members of the type `target`, or of the one that is `nested`
    /// in it.
    pub(super) fn extension_of(
        &mut self,
        target: Node<'t>,
        nested: &[Node<'t>],
        generics: &[Node<'t>],
    ) -> DeclId {
        let decl = self.out.declare("", Shape::Extension);

        let outer = self.out.scope;
        let extended = self.inside(decl, |this| {
            this.generics(decl, generics);
            // Without type parameters, the target must not be sought among the members that it is
            // about to get.
            if generics.is_empty() {
                this.out.scope = outer;
            }
            if nested.is_empty() {
                return this.ty(target);
            }
            let mut named = this.named(target);
            for part in nested {
                let qualifier = this.out.term(Term::Qualifier(named));
                this.out.site(EdgeKind::UsesType, qualifier, part.start());
                named = this.out.member(named, part.field("name").unwrap_or(*part).text());
            }
            this.out.site(EdgeKind::UsesType, named, target.start());
            this.out.instance(named, &[])
        });

        self.out.decl(decl).name = self.out.last_name(extended).unwrap_or_default();
        self.out.decl(decl).value = extended;
        decl
    }

    /// Adds a base to the type being read: an included module, a used trait, an embedded field.
    pub fn mix_in(&mut self, base: Node<'t>) {
        let base = self.type_as(base, EdgeKind::Extends);
        self.add_base(base);
    }

    pub fn add_base(&mut self, base: TermId) {
        let Some(ty) = self.enclosing_type() else { return };
        let bases: Vec<TermId> = std::iter::once(base)
            .chain(self.out.facts.terms_in(self.out.facts.decl(ty).items))
            .collect();
        self.out.decl(ty).items = self.out.terms(&bases);
    }
}

fn modifiers<'t>(node: Node<'t>, name: Node<'t>) -> Vec<&'t str> {
    let mut words = Vec::new();
    for child in node.tokens().take_while(|child| child.end() <= name.start()) {
        match child.kind() {
            "modifiers" | "function_modifiers" => {
                let is_word = |it: &Node<'t>| !it.is_named() || it.kind().ends_with("_modifier");
                words.extend(child.tokens().filter(is_word).map(Node::text))
            }
            kind if !child.is_named()
                || ["modifier", "_keyword", "class_specifier"]
                    .iter()
                    .any(|end| kind.ends_with(end)) =>
            {
                words.push(child.text());
            }
            _ => {}
        }
    }
    words
}
