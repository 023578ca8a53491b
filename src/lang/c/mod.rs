//! C and C++. Names are found across the whole repository, and a definition is preferred to its
//! prototype.

mod declarators;
mod macros;

use super::facts::*;
use super::layout::*;
use super::treesitter::*;
use super::{Family, Language, Semantics, suffix};
use crate::base::model::{ImportFlags, SymbolKind};
use crate::base::paths::{join, parent};

pub static C: Language = Language {
    name: "c",
    extensions: &["c", "h"],
    family: &FAMILY,
    definition_keywords: "struct enum union typedef define",
    test_names: &["*_test", "test_*", "*_unittest", "*_tests"],
    config_names: &[],
    read,
};

pub static CPP: Language = Language {
    name: "cpp",
    extensions: &["cc", "cpp", "cxx", "hh", "hpp", "hxx"],
    definition_keywords: "class struct enum union typedef using define",
    ..C
};

static FAMILY: Family = Family {
    name: "c",
    semantics: Semantics {
        remote_extensions: true,
        out_of_line_methods: true,
        argument_dependent_lookup: true,
        smart_pointers: true,
        ..Semantics::NAMESPACED
    },
    prelude: ("prelude.hpp", include_str!("prelude.txt")),
    project: |_| Box::new(Includes),
    imports_run: true,
    ..Family::PLAIN
};

static C_GRAMMAR: Grammar = Grammar::new(|| tree_sitter_c::LANGUAGE.into(), include_str!("c.scm"));
static CPP_GRAMMAR: Grammar = Grammar::new(
    || tree_sitter_cpp::LANGUAGE.into(),
    concat!(include_str!("cpp.scm"), include_str!("c.scm")),
);

fn read(path: &str, source: &str) -> Result<Facts, String> {
    let opens_cpp = |line: &str| {
        ["class ", "namespace ", "template", "public:"]
            .iter()
            .any(|word| line.trim_start().starts_with(word))
    };
    let is_c = suffix(path) == ".c" || suffix(path) == ".h" && !source.lines().any(opens_cpp);
    let grammar = if is_c { &C_GRAMMAR } else { &CPP_GRAMMAR };
    grammar.read(
        &Clike { is_header: suffix(path).starts_with(".h") },
        &macros::without_decorations(source),
    )
}

struct Clike {
    is_header: bool,
}

impl Clike {
    fn alias<'t>(&self, walker: &mut Walker<'t>, name: &'t str, target: TermId) {
        let alias = walker.out.alias(walker.out.scope, name, target);
        walker.out.decl(alias).traits.set(Traits::SHARED, self.is_header);
    }
}

impl Dialect for Clike {
    fn has_macros(&self) -> bool {
        true
    }

    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        if declaration.traits.contains(Traits::FILE_PRIVATE) {
            return Visibility::Private;
        }
        let member = declaration
            .node
            .ancestors()
            .chain([declaration.node])
            .find(|it| it.kind() == "template_declaration");
        let mut earlier =
            std::iter::successors(member.unwrap_or(declaration.node).previous(), |node| {
                node.previous()
            });
        let in_class = declaration
            .node
            .ancestors()
            .nth(1)
            .is_some_and(|holder| holder.kind() == "class_specifier");
        match walker
            .is_in_type()
            .then(|| earlier.find(|node| node.kind() == "access_specifier"))
            .flatten()
            .map(Node::text)
        {
            Some("private") => Visibility::Internal,
            None if in_class => Visibility::Internal,
            _ => Visibility::Public,
        }
    }

    fn adjust<'t>(&self, walker: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        let node = declaration.node;
        let is_unnamed_namespace = |outer: Node<'_>| {
            outer.kind() == "namespace_definition" && outer.field("name").is_none()
        };
        let is_local_to_file = declaration.has("static")
            || declaration.kind == SymbolKind::Macro
            || node.ancestors().any(is_unnamed_namespace);
        declaration
            .traits
            .set(Traits::FILE_PRIVATE, is_local_to_file && !self.is_header && !walker.is_in_type());
        let is_type = matches!(
            declaration.kind,
            SymbolKind::Class | SymbolKind::Struct | SymbolKind::Enum | SymbolKind::Type
        );
        declaration.traits.set(Traits::UNSHARED, is_type && !self.is_header);
        if macros::stands_in_for_the_library(declaration) {
            declaration.traits |= Traits::FILE_PRIVATE;
        }
        let template = node
            .parent()
            .filter(|outer| outer.kind() == "template_declaration")
            .and_then(|it| it.field("parameters"));
        declaration.generics.extend(template.into_iter().flat_map(Node::children));
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        match declaration.kind {
            SymbolKind::Macro => macros::read_body(walker, decl, declaration),
            // The cases of a plain enum are names of the scope around it.
            SymbolKind::Enum => {
                let scope = walker.out.scope;
                let first = decl.0 as usize;
                let is_scoped = declaration.has("class") || declaration.has("struct");
                let cases: Vec<Decl> = walker.out.facts.decls[first..]
                    .iter()
                    .filter(|it| it.parent == decl && it.symbol.is_some())
                    .copied()
                    .collect();
                walker.out.facts.decls.extend(
                    cases
                        .into_iter()
                        .filter(|_| !is_scoped)
                        .map(|case| Decl { parent: scope, ..case }),
                );
            }
            _ => {}
        }
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        match node.kind() {
            "preproc_include" => {
                if let Some(path) = node.field("path") {
                    walker.out.import(
                        path.text().trim_matches('"'),
                        node.start(),
                        ImportFlags::empty(),
                    );
                }
            }
            "namespace_definition" => walker.in_block(|walker| {
                let name = node.field("name").filter(|_| !node.text().starts_with("inline"));
                walker.enter_namespace(name.map_or("", Node::text));
                if let Some(body) = node.field("body") {
                    walker.children(body);
                }
            }),
            "using_declaration" => {
                let Some(path) = node.children().next().filter(|_| !walker.is_in_type()) else {
                    return TermId::UNKNOWN;
                };
                let target = walker.named(path);
                match names_in(path.text()).last().filter(|_| !node.text().contains("namespace ")) {
                    Some(name) => self.alias(walker, name, target),
                    None => walker.open(target),
                }
            }
            "namespace_alias_definition" => {
                let target = walker.relative(node.children().last().map_or("", Node::text));
                self.alias(walker, node.field("name").map_or("", Node::text), target);
            }
            // A pointer is its own element, and a container has one.
            "subscript_expression" => {
                let of = node.children().map(|part| walker.value(part)).collect::<Vec<_>>();
                let name = walker.out.name(protocol::INDEX);
                return of
                    .first()
                    .map_or(TermId::UNKNOWN, |&of| walker.out.term(Term::Unwrap { of, name }));
            }
            _ => declarators::declare(walker, found),
        }
        TermId::UNKNOWN
    }
}

struct Includes;

impl Project for Includes {
    /// Include paths are the build's secret, so the nearest file that fits is taken.
    fn resolve(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        import: &ImportFacts,
    ) -> ImportTarget {
        let found = match import.specifier.strip_prefix('<').map(|path| path.trim_end_matches('>'))
        {
            // `<string.h>` is not the repository's `compat/string.h`.
            Some(path) => {
                finder.nearest_ending_in(&format!("include/{path}"), importer).or_else(|| {
                    finder
                        .nearest_ending_in(path, importer)
                        .filter(|_| path.contains('/') && !path.starts_with("sys/"))
                })
            }
            None => {
                let beside =
                    join(parent(importer), &import.specifier).and_then(|path| finder.file(&path));
                beside.or_else(|| {
                    finder.nearest_ending_in(
                        import.specifier.trim_start_matches(['.', '/']),
                        importer,
                    )
                })
            }
        };
        found.map_or(ImportTarget::Outside, ImportTarget::File)
    }
}
