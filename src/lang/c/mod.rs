//! C and C++. Names are found across the whole repository, and a definition is preferred to its
//! prototype.

mod conditionals;
mod declarators;
mod decorations;
mod macros;
mod qualifiers;

use conditionals::Branches;
use decorations::Hide;

use super::conversions::Conversions;
use super::facts::*;
use super::layout::*;
use super::platforms;
use super::treesitter::*;
use super::{Family, Language, Semantics, suffix};
use crate::base::model::{EdgeKind, ImportFlags, SymbolKind};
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
    extensions: &["cc", "cpp", "cxx", "hh", "hpp", "hxx", "tpp", "ipp", "inl"],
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
        const_overloads: true,
        wildcards_bring_namespaces: true,
        conversions: &CONVERSIONS,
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

const NUMBERS: &str = "int uint long ulong double float short ushort uchar char bool";

/// <https://en.cppreference.com/w/cpp/language/overload_resolution>
static CONVERSIONS: Conversions = Conversions {
    synonyms: &[
        ("char*", "<text>"),
        ("string", "String"),
        ("int", "int32_t"),
        ("uint", "uint32_t unsigned unsigned_int"),
        ("long", "int64_t ssize_t ptrdiff_t long_int long_long"),
        ("ulong", "uint64_t size_t uintptr_t unsigned_long unsigned_long_long"),
        ("short", "int16_t"),
        ("ushort", "uint16_t unsigned_short"),
        ("uchar", "uint8_t unsigned_char"),
    ],
    widenings: &[
        ("bool", NUMBERS),
        ("char", NUMBERS),
        ("uchar", NUMBERS),
        ("short", NUMBERS),
        ("ushort", NUMBERS),
        ("int", NUMBERS),
        ("uint", NUMBERS),
        ("long", NUMBERS),
        ("ulong", NUMBERS),
        ("float", "double int uint long ulong bool"),
        ("double", "float int uint long ulong bool"),
        ("char*", "void* string_view string bool"),
        ("string", "string_view"),
        ("string_view", ""),
        ("unique_ptr", ""),
        ("vector", ""),
    ],
    scalars: NUMBERS,
    finals: "char* string string_view",
    has_user_conversions: true,
    ..Conversions::NONE
};

/// A text with syntax errors is read again in other ways, and the one that leaves least unread is
/// kept.
fn read(path: &str, source: &str) -> Result<Facts, String> {
    let opens_cpp = |line: &str| {
        ["class ", "namespace ", "template", "public:", "using ", "virtual "]
            .iter()
            .any(|word| line.trim_start().starts_with(word))
    };
    let suffix = suffix(path);
    let opens_objc = |line: &str| line.starts_with("@interface ") || line.starts_with("@protocol ");
    if suffix == ".h"
        && source.lines().any(opens_objc)
        && !source.contains("__OBJC__")
        && let Some(objc) = Language::named("objc")
    {
        return (objc.read)(path, source);
    }
    let is_c = suffix == ".c" || suffix == ".h" && !source.lines().any(opens_cpp);
    let mut dialect =
        Clike { is_c, is_header: !suffix.starts_with(".c"), branches: Branches::of(source) };
    let text = decorations::hidden(source, Hide::Decorations);
    let mut grammar = if is_c { &C_GRAMMAR } else { &CPP_GRAMMAR };
    let mut best = grammar.read_counting_errors(&dialect, &text)?;
    // The C grammar takes a struct's method for a field, without an error.
    let has_method = best.0.symbols.iter().any(|it| it.kind == SymbolKind::Method);
    if is_c && suffix == ".h" && (best.1 > 0 || has_method) {
        dialect.is_c = false;
        let other = CPP_GRAMMAR.read_counting_errors(&dialect, &text)?;
        dialect.is_c = !has_method && other.1 >= best.1;
        if !dialect.is_c {
            best = other;
            grammar = &CPP_GRAMMAR;
        }
    }
    if best.0.fault.is_empty() {
        return Ok(best.0);
    }
    let flat = dialect.branches.flattened(&decorations::hidden(source, Hide::Statements));
    if flat != text
        && let Ok((mut facts, misread)) = grammar.read_counting_errors(&dialect, &flat)
        && misread < best.1
        && facts.symbols.len() * 10 >= best.0.symbols.len() * 9
    {
        facts.fault = "macros or #if branches that break the syntax are left out".into();
        return Ok(facts);
    }
    Ok(best.0)
}

struct Clike {
    is_c: bool,
    is_header: bool,
    branches: Branches,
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

    fn untyped_names(&self) -> &[&str] {
        &["auto"]
    }

    fn is_path(&self, member: Node<'_>) -> bool {
        member.kind() == "qualified_identifier"
    }

    fn variables_bound<'t>(&self, walker: &mut Walker<'t>, first: DeclId, holder: Node<'t>) {
        let traits = qualifiers::of(holder, holder.field("declarator"));
        for id in (first.0..walker.out.facts.decls.len() as u32).map(DeclId) {
            if walker.out.decl(id).shape == Shape::Variable {
                qualifiers::apply(walker, id, traits);
            }
        }
    }

    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        if declaration.traits.contains(Traits::FILE_PRIVATE) {
            return Visibility::Private;
        }
        if !walker.is_in_type() {
            return Visibility::Public;
        }
        let mut around = declaration.node.ancestors().chain([declaration.node]);
        let template = around.find(|it| it.kind() == "template_declaration");
        let member = template.unwrap_or(declaration.node);
        let access = walker.marker_before(member, |node| node.kind() == "access_specifier");
        let is_private = access.map(|access| access.text() == "private");
        let in_class = declaration
            .node
            .ancestors()
            .nth(1)
            .is_some_and(|holder| holder.kind() == "class_specifier");
        if is_private.unwrap_or(in_class) { Visibility::Internal } else { Visibility::Public }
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
        if self.branches.is_foreign(node.start()) {
            let is_prototype = declaration.kind.is_callable() && declaration.body.is_none();
            declaration.traits |= Traits::OTHER_PLATFORM;
            declaration.traits.set(Traits::STAND_IN, is_prototype && !walker.is_in_type());
        }
        declaration.traits.set(Traits::NEVER_OVERLOADED, self.is_c);
        declarators::template_parameters(declaration);
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        match declaration.kind {
            SymbolKind::Macro => {
                macros::read_body(walker, decl, declaration);
                // The preprocessor knows no namespaces and no classes.
                if !walker.is_local {
                    walker.out.decl(decl).parent = DeclId::FILE;
                }
            }
            SymbolKind::Method => declarators::protocol_member(walker, decl, &declaration.name),
            // The cases of a plain enum are names of the scope around it.
            SymbolKind::Enum => {
                let scope = walker.out.scope;
                let first = decl.0 as usize;
                let is_scoped = declaration.has("class") || declaration.has("struct");
                let own_type = walker.out.term(Term::This(decl));
                for case in walker.out.facts.decls[first..]
                    .iter_mut()
                    .filter(|it| it.parent == decl && it.symbol.is_some())
                {
                    case.declared = own_type;
                }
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
            // `: coins(0), Base(lane)` sets a field, or names a base.
            "field_initializer_list" => {
                for part in node.children().flat_map(Node::children) {
                    if part.kind() == "field_identifier" {
                        let scope = walker.enclosing_type().unwrap_or_default();
                        let named = Term::Name { scope, name: walker.out.name(part.text()) };
                        let named = walker.out.term(named);
                        walker.out.site(EdgeKind::Reference, named, part.start());
                    } else {
                        walker.value(part);
                    }
                }
            }
            "compound_literal_expression" => {
                let Some((written, value)) = node.field("type").zip(node.field("value")) else {
                    return TermId::UNKNOWN;
                };
                let ty = walker.ty(written);
                if written.kind() != "type_descriptor" {
                    walker.out.construction_site(ty, written.end() - 1);
                }
                walker.filling(ty, |walker| walker.value(value));
                return ty;
            }
            // A pointer is its own element, and a container has one.
            "subscript_expression" => {
                let of = node.children().map(|part| walker.value(part)).collect::<Vec<_>>();
                let is_dereferenced =
                    node.field("argument").is_some_and(|it| it.text().starts_with("(*"));
                let name = walker.out.name(if is_dereferenced {
                    protocol::INDEX
                } else {
                    protocol::OFFSET
                });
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
    fn other_platform(&self, path: &str) -> Option<&'static str> {
        platforms::by_path(path)
    }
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
