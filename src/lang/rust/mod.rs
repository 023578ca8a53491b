//! Rust.

mod attributes;
mod crates;
mod fields;
mod macros;
mod paths;
mod wrapped_items;

use super::facts::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{SymbolFlags, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "rust",
    extensions: &["rs"],
    family: &FAMILY,
    definition_keywords: "fn struct enum trait type mod const static union macro_rules!",
    test_names: &["tests", "*_test", "*_tests"],
    config_names: &["build"],
    read,
};

static FAMILY: Family = Family {
    name: "rust",
    semantics: Semantics {
        implicit_imports: true,
        remote_extensions: true,
        extension_methods: true,
        smart_pointers: true,
        common_library_methods: COMMON_METHODS,
        open_library_values: false,
        variables_hold_types: false,
        ..Semantics::MODULAR
    },
    prelude: ("prelude.rs", include_str!("prelude.txt")),
    is_manifest: |name| name == "Cargo.toml",
    project: crates::project,
    api_is_what_entries_export: true,
    ..Family::PLAIN
};

const COMMON_METHODS: &str = "and_then as_mut as_ref borrow chain clone cmp collect contains \
                              count eq extend filter find flush fmt get hash insert into \
                              into_iter is_empty iter join len map next parse push read take \
                              to_string try_into write";

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_rust::LANGUAGE.into(), include_str!("rust.scm"));

fn read(_: &str, source: &str) -> Result<Facts, String> {
    let unwrapped =
        wrapped_items::unwrapped(source).and_then(|source| GRAMMAR.read(&Rust, &source).ok());
    unwrapped.filter(|facts| facts.fault.is_empty()).map_or_else(|| GRAMMAR.read(&Rust, source), Ok)
}

struct Rust;

impl Dialect for Rust {
    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        let holder = walker.out.facts.decl(walker.out.scope);
        let is_of_a_trait = holder.shape == Shape::Interface
            || holder.shape == Shape::Extension && holder.items != List::default();
        let is_exported_macro =
            declaration.decorators.iter().any(|it| it.text().contains("macro_export"));
        let is_public = declaration.has("pub")
            || is_of_a_trait
            || is_exported_macro
            || declaration.kind == SymbolKind::Variant;
        if is_public { Visibility::Public } else { Visibility::Internal }
    }

    fn names_for_own_type(&self) -> &[&str] {
        &["Self"]
    }

    fn is_path(&self, member: Node<'_>) -> bool {
        member.kind().starts_with("scoped_")
    }

    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        walker.children(root);
        blanket_traits(walker);
        // Last, since the file's own wildcards hide the names of crates.
        let crates = walker.out.silent_import(crates::ALL_CRATES);
        walker.open(crates);
    }

    fn adjust<'t>(&self, walker: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        declaration.flags.remove(SymbolFlags::STATIC);
        declaration.traits.remove(Traits::STATIC);
        let is_hidden = self.visibility(walker, declaration) != Visibility::Public
            && declaration.kind != SymbolKind::Macro;
        declaration.traits.set(Traits::FILE_PRIVATE, is_hidden);
        let is_private_macro = declaration.kind == SymbolKind::Macro
            && self.visibility(walker, declaration) != Visibility::Public;
        declaration.traits.set(Traits::PACKAGE_PRIVATE, is_private_macro);
        let block = declaration.node.ancestors().nth(1).filter(|it| it.kind() == "impl_item");
        let is_for_other_platform = attributes::is_for_other_platform(&declaration.decorators)
            || block.is_some_and(|it| attributes::is_for_other_platform(&walker.decorators_of(it)));
        declaration.traits.set(Traits::OTHER_PLATFORM, is_for_other_platform);
        let has_receiver = declaration
            .parameters
            .first()
            .is_some_and(|&it| walker.classify(it).role == Role::This);
        declaration.traits.set(Traits::EXPLICIT_RECEIVER, has_receiver);
        declaration.flags.set(
            SymbolFlags::TEST,
            declaration.decorators.iter().any(|it| it.text() == "#[cfg(test)]"),
        );
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        let holder = *walker.out.decl(walker.out.scope);
        if holder.shape == Shape::Extension && holder.items != List::default() {
            if declaration.kind == SymbolKind::Method {
                walker.out.decl(decl).traits |= Traits::EXTENSION_METHOD;
                walker.out.decl(decl).expected = holder.value;
            } else if declaration.name == "Item" {
                // An iterator has the adapters of the prelude's collections.
                let item = walker.out.decl(decl).value;
                let sequence = walker.out.builtin(protocol::SEQUENCE, &[item]);
                walker.add_base(sequence);
            } else if declaration.name == "Target" {
                let pointee = walker.out.declare(protocol::POINTEE, Shape::Variable);
                walker.out.decl(pointee).declared = walker.out.decl(decl).value;
            }
        }
        if let (SymbolKind::Variant, Some(fields)) =
            (declaration.kind, declaration.node.field("body"))
        {
            walker.owned_by(decl, |walker| fields::of_variant(walker, &declaration.name, fields));
        }
    }

    fn bind<'t>(&self, walker: &mut Walker<'t>, pattern: Node<'t>, value: TermId) {
        match pattern.field("type") {
            Some(path) => fields::bind(walker, pattern, path, value),
            None => _ = walker.value(pattern),
        }
    }

    fn is_constant_pattern(&self, name: Node<'_>) -> bool {
        name.text().starts_with(char::is_uppercase)
    }

    fn called<'t>(&self, walker: &mut Walker<'t>, call: &Invocation<'t>) -> Option<TermId> {
        // These are mostly derived, so no declaration says what they give.
        match walker.out.facts.name(call.name) {
            "clone" | "to_owned" if call.arguments.is_empty() => call.receiver,
            "clone" => call.arguments.first().map(|argument| argument.1),
            "default" => Some(walker.out.instance(call.receiver?, &[])),
            _ => None,
        }
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        match node.kind() {
            "self" if node.parent().is_some_and(|parent| parent.kind().starts_with("scoped_")) => {
                return paths::keyword(walker, node);
            }
            "self" => return walker.this,
            "bracketed_type" => return qualified_self(walker, node),
            "shorthand_field_initializer" => {
                let Some(name) = node.child("identifier") else { return TermId::UNKNOWN };
                let field = walker.out.member(walker.literal, name.text());
                walker.out.key_site(field, name.start());
                return walker.value(name);
            }
            "crate" | "super" => return paths::keyword(walker, node),
            "match_expression" => return arms(walker, node),
            "if_expression" => return branches(walker, node),
            "macro_invocation" => return macros::invocation(walker, node),
            "token_tree" => return macros::token_tree(walker, node),
            "macro_definition" => macros::definition(walker, found),
            "use_declaration" => paths::use_declaration(walker, node),
            "mod_item" => paths::module_file(walker, node),
            _ => fields::declare(walker, node),
        }
        TermId::UNKNOWN
    }
}

/// `<T>` or `<T as Trait>` at the start of a path. The trait has the members that `T` is not known
/// to have.
fn qualified_self<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let Some(inner) = node.children().next() else { return TermId::UNKNOWN };
    let types: Vec<TermId> = match inner.kind() {
        "qualified_type" => inner.children().map(|part| walker.ty(part)).collect(),
        _ => vec![walker.ty(inner)],
    };
    walker.out.intersection(&types)
}

/// After `impl<T: Bound> Trait for T`, the methods of the block and of the trait are any type's.
fn blanket_traits(walker: &mut Walker<'_>) {
    let facts = &walker.out.facts;
    let is_blanket = |id: &DeclId| {
        let block = facts.decl(*id);
        block.shape == Shape::Extension
            && facts.decls_in(block.generics).any(|it| facts.decl(it).name == block.name)
    };
    let blocks: Vec<DeclId> = facts.decl_ids().filter(is_blanket).collect();
    let bases = blocks.iter().flat_map(|&block| facts.terms_in(facts.decl(block).items));
    let traits: Vec<Name> = bases.filter_map(|base| walker.out.last_name(base)).collect();
    let is_given = |id: &DeclId| {
        let method = facts.decl(*id);
        let holder = facts.decl(method.parent);
        let is_default = holder.shape == Shape::Interface
            && traits.contains(&holder.name)
            && !method.traits.contains(Traits::BODILESS);
        method.shape == Shape::Function && (is_default || blocks.contains(&method.parent))
    };
    for method in facts.decl_ids().filter(is_given).collect::<Vec<_>>() {
        walker.out.decl(method).traits |= Traits::EXTENSION_METHOD | Traits::BLANKET;
        walker.out.decl(method).expected = TermId::UNKNOWN;
    }
}

fn arms<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let subject = node.field("value").map_or(TermId::UNKNOWN, |value| walker.value(value));
    let read = |arm: Node<'t>| {
        let pattern = arm.field("pattern")?;
        let value = arm.field("value")?;
        Some(walker.in_block(|walker| {
            let guard = pattern.field("condition");
            for part in pattern.children().filter(|&part| Some(part) != guard) {
                walker.bind(part, subject);
            }
            if let Some(guard) = guard {
                walker.value(guard);
            }
            walker.value(value)
        }))
    };
    let values: Vec<TermId> =
        node.field("body").into_iter().flat_map(Node::children).filter_map(read).collect();
    walker.out.union(&values)
}

/// What `if let` binds is seen by the first branch alone.
fn branches<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let read = |walker: &mut Walker<'t>, field| {
        node.field(field).map_or(TermId::NOTHING, |part| walker.value(part))
    };
    let first = walker.in_block(|walker| {
        read(walker, "condition");
        read(walker, "consequence")
    });
    let second = read(walker, "alternative");
    walker.out.union(&[first, second])
}
