//! Walks a tree and acts on each node's role. The sibling modules hold the roles, one for each kind
//! of syntax.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::query::Query;
use super::tree::{SyntaxError, Tree};
use super::{Dialect, Match, Node, Part, Role};
use crate::base::model::ImportFlags;
use crate::lang::comments::Comments;
use crate::lang::facts::builder::Builder;
use crate::lang::facts::*;

pub struct Walker<'t> {
    pub out: Builder<'t>,
    pub comments: Comments<'t>,
    pub(super) dialect: &'t dyn Dialect,
    query: &'t Query,
    pub this: TermId,
    /// The ordinary name that the receiver goes by here, as `self` does in Python.
    pub this_name: &'t str,
    /// Inside a function or a lambda.
    pub is_local: bool,
    /// The value whose fields the entries of a literal set.
    pub literal: TermId,
    pub(super) returned: Vec<TermId>,
    /// Where the latest special node stands.
    context: Context,
    /// The names that each scope has symbols for, so that assigning again makes no second one.
    pub published: FxHashSet<(DeclId, Name)>,
    /// For each scope, the node that [`Self::marker_before`] was last asked about, and its answer.
    markers: RefCell<FxHashMap<DeclId, (u32, Option<u32>)>>,
}

#[derive(Clone, Copy)]
enum Context {
    Argument { call: TermId, index: u32 },
    Typed(TermId),
}

impl<'t> Walker<'t> {
    pub(super) fn read(tree: &'t Tree<'t>, query: &'t Query, dialect: &'t dyn Dialect) -> Facts {
        let mut walker = Self {
            out: Builder::new(tree.source),
            comments: Comments::new(tree.source, tree.comments.iter().cloned()),
            dialect,
            query,
            this: TermId::UNKNOWN,
            this_name: "",
            is_local: false,
            literal: TermId::UNKNOWN,
            returned: Vec::new(),
            context: Context::Typed(TermId::UNKNOWN),
            published: FxHashSet::default(),
            markers: RefCell::default(),
        };
        let follows_macro = |offset: usize| {
            dialect.has_macros() && tree.source.as_bytes()[..offset].ends_with(b")")
        };
        let is_harmless =
            |error: &SyntaxError| error.is_missing_semicolon && follows_macro(error.offset);
        if let Some(error) = tree.errors.iter().find(|error| !is_harmless(error)) {
            let line = walker.out.line(error.offset);
            walker.out.mark_partial(|| format!("syntax error on line {line}"));
        }
        let first = tree.root().children().find(|node| node.kind() != "php_tag");
        let opens_with_declaration =
            first.is_some_and(|first| matches!(walker.classify(first).role, Role::Declares(_)));
        walker.out.facts.doc =
            walker.comments.file_doc(first.map_or(usize::MAX, Node::start), opens_with_declaration);
        dialect.file(&mut walker, tree.root());
        walker.out.finish()
    }

    pub fn classify(&self, node: Node<'t>) -> Match<'t> {
        self.query.classify(node)
    }

    /// The nearest earlier sibling that is a marker, such as `private`. The search ends at the last
    /// node that was asked about, so a long class costs no more for each member than a short one.
    pub fn marker_before<'n>(
        &self,
        node: Node<'n>,
        is_marker: fn(Node<'_>) -> bool,
    ) -> Option<Node<'n>> {
        let mut markers = self.markers.borrow_mut();
        let last = markers.get(&self.out.scope).copied();
        let answer_at = |earlier: Node<'n>| match last {
            Some((asked, marker)) if asked == earlier.index => Some(marker.map(|it| node.at(it))),
            _ => is_marker(earlier).then_some(Some(earlier)),
        };
        let mut earlier = std::iter::successors(node.previous(), |it| it.previous());
        let marker = earlier.find_map(answer_at).flatten();
        markers.insert(self.out.scope, (node.index, marker.map(|it| it.index)));
        marker
    }

    /// Reads each child, and gives the value of the last.
    pub fn children(&mut self, node: Node<'t>) -> TermId {
        node.children().fold(TermId::UNKNOWN, |_, child| self.value(child))
    }

    /// Reads any node, and gives its value.
    pub fn value(&mut self, node: Node<'t>) -> TermId {
        self.value_as(node, None)
    }

    /// `argument` is the call, and the place in it, that the node is an argument of.
    pub(super) fn value_as(&mut self, node: Node<'t>, argument: Option<(TermId, u32)>) -> TermId {
        self.deeper(|this| this.act(&this.classify(node), argument))
    }

    /// Reads a node whose context asks for a type, which types the parameters of a lambda.
    pub fn value_expecting(&mut self, node: Node<'t>, expected: TermId) -> TermId {
        self.deeper(|this| match this.classify(node) {
            found if found.role == Role::Lambda => this.lambda(&found, expected),
            found if found.role == Role::Special => this.special(&found, Context::Typed(expected)),
            found => this.act(&found, None),
        })
    }

    fn special(&mut self, found: &Match<'t>, context: Context) -> TermId {
        self.context = context;
        self.dialect.special(self, found)
    }

    /// The type that is asked of a special node. It holds until another node is read.
    pub fn expected(&mut self) -> TermId {
        match self.context {
            Context::Argument { call, index } => self.out.term(Term::Argument { call, index }),
            Context::Typed(ty) => ty,
        }
    }

    /// Runs `read` with the entries that it meets setting the fields of `literal`.
    pub fn filling<T>(&mut self, literal: TermId, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.literal, literal);
        let result = read(self);
        self.literal = outer;
        result
    }

    pub fn value_of(&mut self, found: &Match<'t>, part: Part) -> TermId {
        found.all(part).fold(TermId::UNKNOWN, |_, node| self.value(node))
    }

    pub fn deeper(&mut self, read: impl FnOnce(&mut Self) -> TermId) -> TermId {
        if !self.out.descend() {
            return TermId::UNKNOWN;
        }
        let term = read(self);
        self.out.ascend();
        term
    }

    pub fn act(&mut self, found: &Match<'t>, argument: Option<(TermId, u32)>) -> TermId {
        match found.role {
            Role::Declares(kind) => self.declarations(kind, found),
            Role::Extension => self.extension(found),
            Role::Bound => self.bound(found),
            Role::Mixin => {
                for base in found.all(Part::Base) {
                    self.mix_in(base);
                }
                self.value_of(found, Part::Also);
            }
            // The declaration that a decorator stands on reads it.
            Role::Skip | Role::Decorator => {}
            Role::Block => return self.in_block(|this| this.children(found.node)),
            Role::Return => {
                let function = self.out.enclosing(|decl| decl.shape == Shape::Function);
                let expected = function.map_or(TermId::UNKNOWN, |it| self.out.decl(it).declared);
                let value = found
                    .get(Part::Value)
                    .map_or(TermId::NOTHING, |value| self.value_expecting(value, expected));
                self.returned.push(value);
                if let Some(function) = function.filter(|_| found.get(Part::Value).is_some()) {
                    self.out.decl(function).traits |= Traits::RETURNS_VALUE;
                }
                return TermId::NOTHING;
            }
            Role::Assign | Role::Update => return self.assign(found),
            Role::Bind => self.bind_match(found, argument),
            Role::Each => self.each(found),
            Role::Special => {
                let context = argument.map(|(call, index)| Context::Argument { call, index });
                return self.special(found, context.unwrap_or(Context::Typed(TermId::UNKNOWN)));
            }
            _ => return self.expression(found, argument),
        }
        TermId::UNKNOWN
    }

    /// Runs `read`, after which the locals that it declared are out of scope again.
    pub fn in_block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.out.scope, self.this_name);
        let result = read(self);
        (self.out.scope, self.this_name) = outer;
        result
    }

    /// Runs `read` with `scope` as the scope, and its symbol, if it has one, as the owner.
    pub fn inside<T>(&mut self, scope: DeclId, read: impl FnOnce(&mut Self) -> T) -> T {
        self.owned_by(scope, |this| {
            this.in_block(|this| {
                this.out.scope = scope;
                read(this)
            })
        })
    }

    pub fn owned_by<T>(&mut self, decl: DeclId, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.out.owner, self.this, self.this_name, self.is_local);
        self.out.owner = self.out.decl(decl).symbol.or(outer.0);
        let result = read(self);
        (self.out.owner, self.this, self.this_name, self.is_local) = outer;
        result
    }

    pub fn enclosing_type(&self) -> Option<DeclId> {
        self.out.enclosing(|decl| decl.shape.has_members())
    }

    pub fn is_in_type(&self) -> bool {
        self.out.facts.decl(self.out.scope).shape.has_members()
    }

    /// Enters a repository-wide namespace such as `a.b.c`, until the scope is next restored.
    pub fn enter_namespace(&mut self, path: &'t str) {
        for name in names_in(path) {
            self.out.scope = self.out.declare(name, Shape::Namespace);
        }
    }

    /// The term of a path such as `a.b.c`, from the outermost namespace.
    pub fn absolute(&mut self, path: &'t str) -> TermId {
        let root = self.out.term(Term::Root);
        names_in(path).fold(root, |of, name| self.out.member(of, name))
    }

    /// The same from the current scope.
    pub fn relative(&mut self, path: &'t str) -> TermId {
        let mut names = names_in(path);
        let first = names.next().map_or(TermId::UNKNOWN, |first| self.out.lookup(first));
        names.fold(first, |of, name| self.out.member(of, name))
    }

    /// An import that is a name: it leads to whichever file declares what `named` names.
    pub fn import_name(
        &mut self,
        specifier: &str,
        named: TermId,
        node: Node<'t>,
        flags: ImportFlags,
    ) {
        self.out.import(specifier, node.start(), flags);
        if let Some(import) = self.out.facts.imports.last_mut() {
            import.named = named;
        }
        self.out.import_site(named, node.start());
    }

    /// Brings the members of `term` into the current scope.
    pub fn open(&mut self, term: TermId) {
        self.out.facts.wildcards.push((self.out.scope, term));
    }
}

pub fn names_in(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', ':', '\\']).map(str::trim).filter(|name| !name.is_empty())
}
