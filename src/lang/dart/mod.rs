//! Dart. A library is a file with its parts, and an import brings in all of its names.

mod directives;
mod expressions;
mod functions;
mod packages;

use super::facts::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{EdgeKind, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "dart",
    extensions: &["dart"],
    family: &FAMILY,
    definition_keywords: "class mixin enum typedef",
    test_names: &["*_test"],
    config_names: &[],
    read: |_, source| GRAMMAR.read(&Dart, source),
};

static FAMILY: Family = Family {
    name: "dart",
    semantics: Semantics {
        implicit_receiver: true,
        variables_hold_types: false,
        remote_extensions: true,
        library_subtyping: true,
        common_library_methods: "add contains copyWith map remove toJson toList toString where",
        constructors_named_as_class: true,
        open_library_values: false,
        invoking_methods: &["call"],
        ..Semantics::MODULAR
    },
    prelude: ("prelude.dart", include_str!("prelude.txt")),
    is_manifest: |name| name == packages::MANIFEST,
    project: packages::project,
    ..Family::PLAIN
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_dart::LANGUAGE.into(), include_str!("dart.scm"));

struct Dart;

impl Dialect for Dart {
    fn untyped_names(&self) -> &[&str] {
        &["dynamic"]
    }

    fn visibility(&self, _: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        // A private name belongs to its whole library, which may span several files.
        if declaration.name.starts_with('_') { Visibility::Internal } else { Visibility::Public }
    }

    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        walker.out.decl(DeclId::FILE).traits |= Traits::USES_EXTENSIONS;
        directives::read(walker, root);
        walker.children(root);
    }

    fn adjust<'t>(&self, walker: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        if declaration.kind == SymbolKind::Variable && declaration.has("const") {
            declaration.kind = SymbolKind::Constant;
        }
        // The last mixin comes first, and the superclass after all of them.
        let extended = declaration.bases.partition_point(|base| base.1 == EdgeKind::Extends);
        declaration.bases[..extended].reverse();
        if declaration.name.starts_with('_') && !walker.is_in_type() {
            declaration.traits |= Traits::FILE_PRIVATE;
        }
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, _: &Declaration<'t>) {
        walker.register_extension_member(decl);
    }

    fn variables_bound<'t>(&self, walker: &mut Walker<'t>, first: DeclId, holder: Node<'t>) {
        if holder.kind() == "formal_parameter" {
            functions::parameter(walker, first, holder);
        }
    }

    fn label<'t>(&self, argument: Node<'t>) -> Option<&'t str> {
        let label = argument.child("label").filter(|_| argument.kind() == "named_argument")?;
        label.child("identifier").map(Node::text)
    }

    /// `context.read<Till>()` gives the type that it is asked for, whichever library provides it.
    fn called<'t>(&self, walker: &mut Walker<'t>, call: &Invocation<'t>) -> Option<TermId> {
        let facts = &walker.out.facts;
        let Term::Call { type_arguments, .. } = facts.term(call.term) else { return None };
        let asks = matches!(facts.name(call.name), "read" | "watch") && call.arguments.is_empty();
        facts.terms_in(type_arguments).next().filter(|_| asks)
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        match found.node.kind() {
            kind if kind.ends_with("declaration") => {
                functions::declare(walker, found.node);
                TermId::UNKNOWN
            }
            _ => expressions::read(walker, found.node),
        }
    }
}
