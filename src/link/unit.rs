//! One file's facts, made ready for linking: indexed by scope, with its imports resolved.

use std::sync::OnceLock;

use super::barrel::Barrel;
use crate::base::paths::parent;
use crate::lang::facts::scopes::{Scopes, Word};
use crate::lang::facts::*;
use crate::lang::layout::{ImportTarget, Layout, Project};
use crate::lang::{Family, Reach};

pub struct Unit {
    pub number: u32,
    pub family: &'static Family,
    pub is_prelude: bool,
    /// The platform that its path reserves it for, unless that is the assumed one.
    pub other_platform: Option<&'static str>,
    pub facts: Facts,
    pub scopes: Scopes,
    pub targets: Vec<ImportTarget>,
    /// The file names that resolving the imports looked for.
    pub probes: Vec<u32>,
    /// The namespace of the whole family.
    pub root: GlobalKey,
    /// Where the names of this file's top level live. That is the root, unless they reach only the
    /// file's folder.
    pub home: GlobalKey,
    keys: Keys,
    pub barrel: OnceLock<Barrel>,
}

/// The repository-wide names of a file's declarations.
#[derive(Default)]
struct Keys {
    /// For each declaration. Empty when none has one.
    of_decl: Vec<Option<GlobalKey>>,
    /// What other files can find here, sorted.
    declared: Vec<(GlobalKey, DeclId)>,
}

/// The hash of a repository-wide name, such as `java` + `com.shop.Till`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalKey(std::num::NonZeroU64);

/// Repository-wide indexes beside the names themselves. No identifier is spelt like one of these.
pub mod registry {
    /// Marks that a namespace exists, without tying a lookup to every file that is in it.
    pub const NAMESPACE: &str = "<namespace>";
    /// Extensions, by the last name of the type that they extend.
    pub const EXTENSIONS: &str = "<extensions>";
    /// Interfaces, by the names of their methods.
    pub const INTERFACES: &str = "<interfaces>";
    /// Methods that are given to a type from outside it, by their name.
    pub const EXTENSION_METHODS: &str = "<extension_methods>";
}

impl GlobalKey {
    pub fn of_family(family: &Family) -> Self {
        Self(std::num::NonZeroU64::MIN).named(family.name)
    }

    pub fn child(self, word: Word<'_>) -> Self {
        let mixed = (self.0.get().rotate_left(23) ^ word.hash).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Self(std::num::NonZeroU64::MIN | mixed)
    }

    pub fn named(self, text: &str) -> Self {
        self.child(Word::new(text))
    }

    /// What a snapshot keeps. A collision costs a wasted look, never a wrong edge.
    pub fn short(self) -> u32 {
        (self.0.get() >> 32) as u32
    }
}

impl Unit {
    pub fn new(
        number: u32,
        family: &'static Family,
        facts: Facts,
        project: &dyn Project,
        layout: &Layout<'_>,
    ) -> Self {
        let path = layout.path(number);
        let finder = layout.finder();
        let resolve = |import: &ImportFacts| match import.named.known() {
            Some(_) => ImportTarget::Outside,
            None => project.resolve(&finder, path, import),
        };
        let targets = facts.imports.iter().map(resolve).collect();
        let home = home_of(family, path);
        Self {
            targets,
            probes: finder.into_probes(),
            is_prelude: false,
            other_platform: project.other_platform(path),
            home,
            keys: Keys::of(family, &facts, home),
            ..Self::prelude(number, family, facts)
        }
    }

    pub fn prelude(number: u32, family: &'static Family, facts: Facts) -> Self {
        let scopes = Scopes::of(&facts);
        let root = GlobalKey::of_family(family);
        let (targets, probes, keys, barrel) = Default::default();
        Self {
            number,
            family,
            is_prelude: true,
            other_platform: None,
            facts,
            scopes,
            targets,
            probes,
            root,
            home: root,
            keys,
            barrel,
        }
    }

    pub fn key(&self, id: DeclId) -> Option<GlobalKey> {
        self.keys.get(id)
    }

    /// The key that the names directly in a scope hang from, if other files can see them.
    pub fn container_key(&self, scope: DeclId) -> Option<GlobalKey> {
        self.keys.of_container(&self.facts, scope)
    }

    /// Whether other files only ever look into a scope for one name at a time. They note each such
    /// name, so a change to another one is nothing to them.
    pub fn is_open(&self, scope: DeclId) -> bool {
        let semantics = &self.family.semantics;
        let is_shared_namespace = || {
            self.facts.decl(scope).shape == Shape::Namespace
                && semantics.reach != Reach::Nobody
                && !semantics.namespaces_are_objects
                && self.key(scope).is_some()
        };
        scope == DeclId::FILE || scope == self.facts.exports || is_shared_namespace()
    }

    pub fn uses_extensions(&self) -> bool {
        self.facts.decl(DeclId::FILE).traits.contains(Traits::USES_EXTENSIONS)
    }

    pub fn reads_accessors(&self) -> bool {
        self.facts.decl(DeclId::FILE).traits.contains(Traits::READS_ACCESSORS)
    }

    /// What other files can find here, sorted.
    pub fn declared(&self) -> &[(GlobalKey, DeclId)] {
        &self.keys.declared
    }

    pub fn declared_as(&self, key: GlobalKey) -> impl Iterator<Item = DeclId> {
        let first = self.declared().partition_point(|entry| entry.0 < key);
        self.declared()[first..].iter().take_while(move |entry| entry.0 == key).map(|entry| entry.1)
    }

    /// The `b` of `a.b` or `b`.
    pub fn last_name(&self, term: TermId) -> &str {
        match self.facts.term(term) {
            Term::Name { name, .. } | Term::Member { name, .. } => self.facts.name(name),
            Term::Qualifier(inner) => self.last_name(inner),
            _ => "",
        }
    }

    pub fn word(&self, name: Name) -> Word<'_> {
        self.scopes.word(&self.facts, name)
    }
}

impl Keys {
    fn of(family: &Family, facts: &Facts, home: GlobalKey) -> Self {
        let (mut keys, root) = (Self::default(), GlobalKey::of_family(family));
        let semantics = family.semantics;
        let is_global = |decl: &Decl| decl.traits.contains(Traits::GLOBAL);
        if semantics.reach == Reach::Nobody
            && !semantics.remote_extensions
            && !facts.decls.iter().any(is_global)
        {
            return keys;
        }
        keys.of_decl = vec![None; facts.decls.len()];
        for id in facts.decl_ids() {
            let decl = *facts.decl(id);
            let word = Word::new(facts.name(decl.name));
            let key = match decl.shape {
                _ if is_global(&decl) => Some(root),
                _ if id == DeclId::FILE => (semantics.reach != Reach::Nobody).then_some(home),
                Shape::Alias if !decl.traits.contains(Traits::SHARED) => None,
                Shape::Block | Shape::Object | Shape::TypeParameter | Shape::Extension => None,
                _ if word.text.is_empty() || decl.traits.contains(Traits::FILE_PRIVATE) => None,
                _ => keys.of_container(facts, decl.parent).map(|container| container.child(word)),
            };
            let in_interface = facts.decl(decl.parent).shape == Shape::Interface;
            let registered = match decl.shape {
                Shape::Extension if semantics.remote_extensions => {
                    Some((home.named(registry::EXTENSIONS), id))
                }
                Shape::Function if semantics.structural_interfaces && in_interface => {
                    Some((root.named(registry::INTERFACES), decl.parent))
                }
                _ if decl.traits.contains(Traits::EXTENSION_METHOD) => {
                    Some((root.named(registry::EXTENSION_METHODS), id))
                }
                _ => None,
            };
            let registered = registered.map(|(registry, id)| (registry.child(word), id));
            let own = key.filter(|_| id != DeclId::FILE && !is_global(&decl));
            let own = own.map(|key| {
                if decl.shape == Shape::Namespace { key.named(registry::NAMESPACE) } else { key }
            });
            keys.declared.extend(registered.into_iter().chain(own.map(|key| (key, id))));
            keys.of_decl[id.0 as usize] = key;
        }
        keys.declared.sort_unstable();
        keys
    }

    fn get(&self, id: DeclId) -> Option<GlobalKey> {
        self.of_decl.get(id.0 as usize).copied().flatten()
    }

    fn of_container(&self, facts: &Facts, scope: DeclId) -> Option<GlobalKey> {
        let is_code = matches!(facts.decl(scope).shape, Shape::Function | Shape::Variable);
        self.get(scope).filter(|_| !is_code)
    }
}

fn home_of(family: &Family, path: &str) -> GlobalKey {
    let root = GlobalKey::of_family(family);
    if family.semantics.reach == Reach::Folder { root.named(parent(path)) } else { root }
}

/// The repository-wide names that a file declares: sorted, each once.
pub fn declared_keys(family: &Family, path: &str, facts: &Facts) -> Vec<u32> {
    let declared = Keys::of(family, facts, home_of(family, path)).declared;
    let mut keys: Vec<u32> = declared.iter().map(|entry| entry.0.short()).collect();
    keys.dedup();
    keys
}
