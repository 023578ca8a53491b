//! Go. A package is a folder, and go.mod says which import paths are the repository's.

mod literals;
mod modules;
mod routes;

use super::facts::*;
use super::platforms;
use super::treesitter::*;
use super::{Family, Language, Reach, Routers, Semantics};
use crate::base::model::{ImportFlags, SymbolFlags, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "go",
    extensions: &["go"],
    family: &FAMILY,
    definition_keywords: "func type var const",
    test_names: &["*_test"],
    config_names: &["magefile"],
    read: |_, source| {
        GRAMMAR.read(&Go { is_for_other_platform: is_for_other_platform(source) }, source)
    },
};

static FAMILY: Family = Family {
    name: "go",
    semantics: Semantics {
        reach: Reach::Folder,
        remote_extensions: true,
        structural_interfaces: true,
        imports_take_package_names: true,
        spreads_results: true,
        open_library_values: false,
        bases_are_embedded: true,
        implicit_imports: true,
        ..Semantics::MODULAR
    },
    prelude: ("prelude.go", include_str!("prelude.txt")),
    is_manifest: |name| modules::MANIFESTS.contains(&name),
    project: modules::project,
    routers: Routers {
        packages: &[
            "net/http",
            "github.com/gin-gonic/gin",
            "github.com/go-chi/chi",
            "github.com/labstack/echo",
            "github.com/gorilla/mux",
            "github.com/gofiber/fiber",
        ],
        ..Routers::NONE
    },
    ..Family::PLAIN
};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into(), include_str!("go.scm"));

struct Go {
    is_for_other_platform: bool,
}

/// Whether a `//go:build` line rules the assumed platform out.
fn is_for_other_platform(source: &str) -> bool {
    let mut header = source.lines().take_while(|line| !line.starts_with("package "));
    let condition = header
        .find_map(|line| line.strip_prefix("//go:build ").or(line.strip_prefix("// +build ")));
    condition.is_some_and(|it| platforms::evaluate(it, &platforms::holds) == Some(false))
}

impl Dialect for Go {
    fn untyped_names(&self) -> &[&str] {
        &["any"]
    }
    fn visibility(&self, _: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        if declaration.name.starts_with(char::is_uppercase) {
            Visibility::Public
        } else {
            Visibility::Internal
        }
    }

    fn adjust<'t>(&self, _: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        let receiver = declaration
            .node
            .field("receiver")
            .and_then(|list| list.children().next()?.field("name"));
        declaration.this_name = receiver.map_or("", Node::text);
        declaration.traits.set(Traits::OTHER_PLATFORM, self.is_for_other_platform);
        let parts = declaration.receiver.iter().flat_map(|ty| ty.descendants());
        declaration.receiver_generics =
            parts.filter(|part| part.kind() == "type_identifier").skip(1).collect();
        // `type Sums []int` takes methods as a struct does, but is none.
        let is_struct = declaration.node.field("type").is_some_and(|ty| ty.kind() == "struct_type");
        declaration.shown_as =
            (declaration.kind == SymbolKind::Struct && !is_struct).then_some(SymbolKind::Type);
        let is_hook = declaration.kind == SymbolKind::Function && declaration.name == "init";
        declaration.flags.set(SymbolFlags::CALLED_FROM_OUTSIDE, is_hook);
        if declaration.kind == SymbolKind::Interface {
            declaration.head.end += "interface".len();
        }
        // A field's tag is data.
        declaration.head.end =
            declaration.node.field("tag").map_or(declaration.head.end, Node::start);
    }

    fn called<'t>(&self, walker: &mut Walker<'t>, call: &Invocation<'t>) -> Option<TermId> {
        routes::call(walker, call)
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        match node.kind() {
            "composite_literal" => return literals::composite(walker, node).unwrap_or_default(),
            "struct_type" | "interface_type" => return literals::anonymous_type(walker, node),
            "package_clause" => walker.in_block(|walker| {
                walker.enter_namespace(protocol::PACKAGE);
                walker.enter_namespace(node.children().next().map_or("", Node::text));
            }),
            "import_spec" => import(walker, node),
            "field_declaration" => _ = embedded_field(walker, found),
            "type_elem" => {
                for embedded in node.children() {
                    walker.mix_in(embedded);
                }
            }
            "short_var_declaration" => _ = short_declaration(walker, node),
            "type_switch_statement" => walker.in_block(|walker| type_switch(walker, node)),
            // The results of a function.
            _ => {
                let mut types = Vec::new();
                for result in node.children() {
                    let Some(ty) = result.field("type") else { continue };
                    let ty = walker.ty(ty);
                    types.extend(std::iter::repeat_n(ty, result.fields("name").count().max(1)));
                    for name in result.fields("name") {
                        let variable = walker.out.declare(name.text(), Shape::Variable);
                        walker.out.decl(variable).declared = ty;
                    }
                }
                return if let [only] = types[..] { only } else { walker.out.tuple(&types) };
            }
        }
        TermId::UNKNOWN
    }
}

fn import<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let path = node.field("path").and_then(Node::string).unwrap_or_default();
    let package = walker.out.import(path, node.start(), ImportFlags::empty());
    // A package is named after its folder, less a version and a `go-` in front.
    let is_version =
        |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let folder = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let usual = folder.trim_start_matches("go-").split(['.', '-']).next().unwrap_or(folder);
    match node.field("name").map_or(usual, Node::text) {
        "." => walker.open(package),
        name => _ = walker.out.alias(DeclId::FILE, name, package),
    }
}

/// It lends its members to the struct, and is a field named after its type.
fn embedded_field<'t>(walker: &mut Walker<'t>, found: &Match<'t>) -> Option<DeclId> {
    let ty = found.node.field("type")?;
    walker.mix_in(ty);
    let name = ty.descendants().find(|part| part.kind() == "type_identifier")?;
    let field = walker.gather(SymbolKind::Property, found, name);
    Some(walker.declare(Declaration { ty: Some(ty), ..field }))
}

fn short_declaration<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> Option<()> {
    let left = node.field("left")?;
    let right = node.field("right")?;
    let mut value = walker.value(right);
    // In `v, ok := m[k]` and `v, ok := x.(T)`, the one value is the first.
    if left.children().count() == 2
        && right.children().count() == 1
        && right.child("call_expression").is_none()
    {
        value = walker.out.tuple(&[value, TermId::PRIMITIVE]);
    }
    walker.bind(left, value);
    Some(())
}

/// In each case of `switch v := x.(type)`, the variable has that case's type.
fn type_switch<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    if let Some(statement) = node.field("initializer") {
        walker.value(statement);
    }
    let subject = node.field("value").map_or(TermId::UNKNOWN, |value| walker.value(value));
    for case in node.children().filter(|child| child.kind().ends_with("_case")) {
        walker.in_block(|walker| {
            let types: Vec<TermId> =
                case.fields("type").filter(|it| it.is_named()).map(|ty| walker.ty(ty)).collect();
            if let Some(alias) = node.field("alias") {
                walker.bind(alias, if let [only] = types[..] { only } else { subject });
            }
            if let Some(statements) = case.child("statement_list") {
                walker.value(statements);
            }
        });
    }
}
