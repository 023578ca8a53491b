//! C#. Names are found by namespace, and the parts of a partial class are one type.

mod projects;

use super::conversions::Conversions;
use super::facts::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{EdgeKind, ImportFlags, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "csharp",
    extensions: &["cs"],
    family: &FAMILY,
    definition_keywords: "class interface struct enum record",
    test_names: &["*Test", "*Tests"],
    config_names: &["AssemblyInfo"],
    read: |_, source| GRAMMAR.read(&CSharp, source),
};

static FAMILY: Family = Family {
    name: "csharp",
    semantics: Semantics {
        extension_methods: true,
        inherits_overloads: true,
        library_subtyping: true,
        common_library_methods: COMMON_METHODS,
        generic_arity: true,
        conversions: &CONVERSIONS,
        ..Semantics::NAMESPACED
    },
    is_manifest: projects::is_manifest,
    project: projects::project,
    prelude: ("prelude.cs", include_str!("prelude.txt")),
    ..Family::PLAIN
};

const COMMON_METHODS: &str = "Add AddRange Any Append Clear Close Contains ContainsKey CopyTo \
                              Count Dispose Equals First Get GetValue IndexOf Insert Invoke Read \
                              Remove Replace Select Set SetValue Split ToArray ToList ToString \
                              Trim TryAdd TryGetValue Where Write";

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_c_sharp::LANGUAGE.into(), include_str!("csharp.scm"));

/// The implicit conversions of the C# specification, section 10.2.
static CONVERSIONS: Conversions = Conversions {
    synonyms: &[
        ("string", "String <text>"),
        ("object", "Object"),
        ("bool", "Boolean"),
        ("int", "Int32"),
        ("long", "Int64"),
        ("uint", "UInt32"),
        ("ulong", "UInt64"),
        ("double", "Double"),
        ("nint", "IntPtr"),
        ("nuint", "UIntPtr"),
    ],
    widenings: &[
        ("bool", ""),
        ("sbyte", "short int nint long float double decimal"),
        ("byte", "short ushort int uint nint nuint long ulong float double decimal"),
        ("short", "int nint long float double decimal"),
        ("ushort", "int uint nint nuint long ulong float double decimal"),
        ("char", "ushort int uint long ulong float double decimal"),
        ("int", "nint long float double decimal"),
        ("uint", "nuint long ulong float double decimal"),
        ("nint", "long float double decimal"),
        ("long", "float double decimal"),
        ("ulong", "float double decimal"),
        ("float", "double"),
        ("double", ""),
        ("string", "ReadOnlySpan IEnumerable"),
        ("Type", "MemberInfo"),
        (
            "__Sequence",
            "Span ReadOnlySpan Array IList IReadOnlyList ICollection IReadOnlyCollection \
             IEnumerable",
        ),
        ("List", "IList IReadOnlyList ICollection IReadOnlyCollection IEnumerable"),
        ("IList", "ICollection IEnumerable"),
        ("IReadOnlyList", "IReadOnlyCollection IEnumerable"),
        ("HashSet", "ISet ICollection IReadOnlyCollection IEnumerable"),
        ("ICollection", "IEnumerable"),
        ("IReadOnlyCollection", "IEnumerable"),
        ("IEnumerable", ""),
        ("Dictionary", "IDictionary IReadOnlyDictionary ICollection IEnumerable"),
    ],
    scalars: "bool sbyte byte short ushort char int uint nint nuint long ulong float double \
              decimal",
    finals: "string __Sequence",
    top: Some("object"),
    has_user_conversions: true,
    ..Conversions::NONE
};

struct CSharp;

impl Dialect for CSharp {
    fn untyped_names(&self) -> &[&str] {
        &["var", "dynamic"]
    }
    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        let unmarked = if walker.is_in_type() && !declaration.has("internal") {
            Visibility::Private
        } else {
            Visibility::Internal
        };
        Visibility::by_modifiers(walker, declaration, unmarked)
    }

    /// The statements at the top level of a file are the body of one function.
    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        let mut program = None;
        for child in root.children() {
            if child.kind() != "global_statement" {
                walker.value(child);
                continue;
            }
            let scope = program.unwrap_or_else(|| walker.out.declare("", Shape::Function));
            program = Some(walker.inside(scope, |walker| {
                walker.is_local = true;
                walker.value(child);
                walker.out.scope
            }));
        }
    }

    fn adjust<'t>(&self, _: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        if declaration.has("const") {
            declaration.kind = SymbolKind::Constant;
        }
        declaration
            .traits
            .set(Traits::PARTIAL, declaration.has("partial") && declaration.kind.is_type());
        let rest_type = declaration.node.field("parameters").and_then(|list| list.field("type"));
        declaration.parameters.retain(|&parameter| Some(parameter) != rest_type);
        let extends =
            declaration.parameters.first().is_some_and(|first| first.text().starts_with("this "));
        declaration.traits.set(Traits::EXTENSION_METHOD | Traits::EXPLICIT_RECEIVER, extends);
        declaration.traits.set(
            Traits::INTERFACE_ONLY,
            declaration.node.child("explicit_interface_specifier").is_some(),
        );
        declaration.also.extend(declaration.node.child("explicit_interface_specifier"));
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        walker.owned_by(decl, |walker| {
            for &attribute in &declaration.decorators {
                use_attribute(walker, attribute);
            }
        });
        if !declaration.kind.is_callable() {
            return;
        }
        if let Some(receiver) = receiver_of_block(declaration.node) {
            let mut extended = TermId::UNKNOWN;
            if let Some(ty) = receiver.field("type") {
                extended = walker.inside(decl, |walker| walker.ty(ty));
            }
            let variable = walker.out.declare_in(
                decl,
                receiver.field("name").map_or("", Node::text),
                Shape::Variable,
            );
            walker.out.decl(variable).declared = extended;
            walker.out.decl(decl).expected = extended;
            walker.out.decl(decl).traits |= Traits::EXTENSION_METHOD;
            return;
        }
        let parameters: Vec<DeclId> =
            walker.out.facts.decls_in(walker.out.facts.decl(decl).items).collect();
        // The grammar spreads `params T[] a` over the list itself.
        if let Some((ty, &rest)) = declaration
            .node
            .field("parameters")
            .and_then(|list| list.field("type"))
            .zip(parameters.last())
        {
            walker.out.decl(rest).declared = walker.inside(decl, |walker| walker.ty(ty));
            walker.out.decl(rest).traits |= Traits::REST;
        }
        // An extension method's first parameter is its receiver, and takes no argument.
        if let (true, [receiver, rest @ ..]) =
            (declaration.traits.contains(Traits::EXTENSION_METHOD), &parameters[..])
        {
            walker.out.decl(decl).expected = walker.out.decl(*receiver).declared;
            walker.out.decl(decl).items = walker.out.decls(rest);
        }
    }

    /// A service container gives the type that it is asked for, however the container was reached.
    fn called<'t>(&self, walker: &mut Walker<'t>, call: &Invocation<'t>) -> Option<TermId> {
        let facts = &walker.out.facts;
        let Term::Call { type_arguments, .. } = facts.term(call.term) else { return None };
        let asks_for_service = matches!(
            facts.name(call.name),
            "GetService" | "GetRequiredService" | "GetKeyedService" | "GetRequiredKeyedService"
        );
        let mut types = facts.terms_in(type_arguments);
        types.next().filter(|_| asks_for_service && types.len() == 0)
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        let name = found.node.field("name").map(Node::text);
        match (node.kind(), node.field("body")) {
            // In `a?.b.c()` the grammar puts `.b.c()` beside `a`, so its first dot stands for `a`.
            ("conditional_access_expression", _) => {
                return walker.in_block(|walker| {
                    let subject = node
                        .tokens()
                        .next()
                        .map_or(TermId::UNKNOWN, |subject| walker.value(subject));
                    walker.local(".".into(), TermId::UNKNOWN, subject);
                    node.children().last().map_or(TermId::UNKNOWN, |access| walker.value(access))
                });
            }
            ("implicit_object_creation_expression", _) => {
                return construct_declared_type(walker, node);
            }
            (".", _) => return walker.out.lookup("."),
            ("initializer_expression", _) => initializer(walker, node),
            ("extension_declaration", _) => {
                if let Some(body) = node.child("extension_body") {
                    walker.children(body);
                }
            }
            ("with_expression", _) => {
                let original =
                    node.children().next().map_or(TermId::UNKNOWN, |it| walker.value(it));
                for change in node.children().skip(1) {
                    walker.filling(original, |walker| walker.value(change));
                }
                return original;
            }
            ("recursive_pattern", _) => {
                let ty = node.field("type").map_or(TermId::UNKNOWN, |ty| walker.ty(ty));
                for clause in node.children().filter(|it| it.kind().ends_with("_clause")) {
                    walker.filling(ty, |walker| walker.value(clause));
                }
                if let Some(name) = node.field("name") {
                    walker.bind(name, ty);
                }
            }
            ("using_directive", _) => using(walker, node),
            (_, Some(body)) => walker.in_block(|walker| {
                walker.enter_namespace(name.unwrap_or_default());
                walker.children(body);
            }),
            (_, None) => {
                walker.enter_namespace(name.unwrap_or_default());
                for member in node.children().skip(1) {
                    walker.value(member);
                }
            }
        }
        TermId::UNKNOWN
    }
}

fn using<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let Some(written) = node.children().last() else { return };
    let alias = node.field("name").filter(|&name| name != written);
    let path = written.text().trim_start_matches("global::");
    if node.text().starts_with("global ") {
        walker.out.declare_in(DeclId::FILE, protocol::SHARED_IMPORTS, Shape::Variable);
    }
    // Inside a namespace, the path may start from any of those around it, the innermost first.
    let facts = &walker.out.facts;
    let outer: Vec<Name> =
        facts.scopes_from(walker.out.scope).map(|id| facts.decl(id).name).collect();
    let mut starts = vec![walker.out.term(Term::Root)];
    for &name in outer.iter().rev().skip(1) {
        starts.insert(0, walker.out.term(Term::Member { of: starts[0], name }));
    }
    let mut target = TermId::UNKNOWN;
    for start in starts {
        let names = names_in(path.split('<').next().unwrap_or(path));
        target = names.fold(start, |of, name| walker.out.member(of, name));
        match alias {
            Some(alias) => _ = walker.out.alias(walker.out.scope, alias.text(), target),
            None => walker.open(target),
        }
    }
    for arguments in written.descendants().filter(|it| it.kind() == "type_argument_list").take(1) {
        for argument in arguments.children() {
            walker.ty(argument);
        }
    }
    let named = alias.map_or(target, |alias| walker.out.lookup(alias.text()));
    walker.import_name(path, named, node, ImportFlags::empty());
}

/// In `new Till { Coins = 1 }` the left side is a member of the new object.
fn initializer<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    for item in node.children() {
        let name = item
            .field("left")
            .filter(|it| item.kind() == "assignment_expression" && it.kind() == "identifier");
        let (expected, value) = match name.zip(item.field("right")) {
            Some((name, value)) => {
                let member = walker.out.member(walker.literal, name.text());
                walker.out.key_site(member, name.start());
                (member, value)
            }
            None => (walker.out.project(walker.literal, protocol::ELEMENT), item),
        };
        walker.filling(expected, |walker| walker.value_expecting(value, expected));
    }
}

/// `[Audited]` means the class `Audited` or `AuditedAttribute`.
fn use_attribute<'t>(walker: &mut Walker<'t>, attribute: Node<'t>) {
    let Some(name) = names_in(walker.decorator_name(attribute)).last() else { return };
    for name in [name.to_owned(), format!("{name}Attribute")] {
        let class = walker.out.lookup(name);
        walker.out.site(EdgeKind::UsesType, class, attribute.start());
    }
}

/// The `Order order` of the block `extension(Order order) { … }` that a method stands in.
fn receiver_of_block(method: Node<'_>) -> Option<Node<'_>> {
    method
        .ancestors()
        .nth(1)
        .filter(|it| it.kind() == "extension_declaration")?
        .child("receiver_parameter")
}

/// `Till till = new(1)` calls a constructor of `Till`.
fn construct_declared_type<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let holder = node
        .ancestors()
        .find(|it| !matches!(it.kind(), "variable_declarator" | "arrow_expression_clause"));
    let declaration = holder.filter(|it| it.kind().ends_with("_declaration"));
    let written = declaration.and_then(|it| it.field("type").or(it.field("returns")));
    let ty = written.map_or(TermId::UNKNOWN, |ty| walker.ty(ty));
    walker.out.construction_site(ty, node.start());
    walker.filling(ty, |walker| walker.children(node));
    ty
}
