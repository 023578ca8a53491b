//! Takes a C declaration apart: `int *a, (*b)(void), c(void)` declares two variables and a
//! function.

use super::qualifiers;
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn declare<'t>(walker: &mut Walker<'t>, found: &Match<'t>) {
    let node = found.node;
    let is_typedef = node.kind() == "type_definition";
    let declarators: Vec<Declarator<'t>> =
        node.fields("declarator").filter_map(Declarator::of).collect();
    let mut ty = node.field("type");
    if let Some((specifier, body)) = ty.and_then(|ty| Some((ty, ty.field("body")?))) {
        ty = specifier.field("name");
        match (ty, declarators.first().filter(|_| is_typedef)) {
            (Some(name), first) => {
                walker.value(specifier);
                if first.is_some_and(|first| first.name.text() == name.text()) {
                    return;
                }
            }
            // `typedef struct { … } A` is the struct `A`.
            (None, Some(first)) => {
                let kind = if specifier.kind() == "enum_specifier" {
                    SymbolKind::Enum
                } else {
                    SymbolKind::Struct
                };
                let declaration = walker.gather(kind, found, first.name);
                let decl = walker.declare(Declaration {
                    body: Some(body),
                    head: node.start()..body.start(),
                    ..declaration
                });
                let own = walker.out.decl(decl).symbol;
                if let Some(it) = walker.out.symbol(own) {
                    it.signature.extend([" ", first.name.text()]);
                }
                return;
            }
            // The members of an anonymous union or enum belong to the scope around it.
            (None, None) => _ = walker.children(body),
        }
    }
    for declarator in declarators {
        if declarator.name.kind() == "structured_binding_declarator" {
            let value = declarator.value.map_or(TermId::UNKNOWN, |value| walker.value(value));
            walker.bind(declarator.name, value);
            continue;
        }
        // In a function, `A a(b)` constructs a variable.
        let parameters = declarator
            .parameters
            .filter(|_| !is_typedef && (!walker.is_local || node.field("body").is_some()));
        let kind = match parameters {
            Some(_)
                if ty.is_none()
                    && !declarator.name.text().starts_with('~')
                    && (walker.is_in_type() || !declarator.scopes.is_empty()) =>
            {
                SymbolKind::Constructor
            }
            Some(_) => SymbolKind::Function,
            None if is_typedef => SymbolKind::Type,
            None if node.field("body").is_some() => SymbolKind::Function,
            None => SymbolKind::Variable,
        };
        let mut declaration = walker.gather(kind, found, declarator.name);
        if let Some((fixture, name)) =
            parameters.filter(|_| ty.is_none()).and_then(|it| test_case(declarator.name, it))
        {
            let (name, name_at, receiver) = (name.text().into(), name.start(), vec![fixture]);
            let kind = SymbolKind::Method;
            let flags = SymbolFlags::TEST;
            let body = node.field("body");
            let head = node.start()..body.map_or(node.end(), Node::start);
            let decl = walker.declare(Declaration {
                kind,
                name,
                name_at,
                receiver,
                flags,
                body,
                head,
                ..declaration
            });
            hide_name(walker, decl);
            continue;
        }
        declaration.ty = ty;
        // In a condition, the value hangs from the declaration itself.
        declaration.value =
            declarator.value.or(node.field("default_value")).or(node.field("value"));
        declaration.body = node.field("body");
        let listed = parameters.into_iter().flat_map(Node::tokens);
        declaration.parameters.extend(listed.filter(|it| it.is_named() || it.text() == "..."));
        declaration.receiver.extend(declarator.scopes.iter().filter(|_| parameters.is_some()));
        declaration.also.extend(node.child("field_initializer_list"));
        let values = node.fields("declarator").filter_map(|it| it.field("value"));
        let rest = declaration
            .also
            .iter()
            .copied()
            .chain(declaration.body)
            .chain(declaration.value)
            .chain(values);
        declaration.head.end = rest.map(Node::start).min().unwrap_or(node.end());
        declaration
            .traits
            .set(Traits::BODILESS, declaration.has("extern") && declaration.body.is_none());
        declaration.traits.set(
            Traits::CONVERTS,
            kind == SymbolKind::Constructor && node.child("explicit_function_specifier").is_none(),
        );
        let decl = walker.declare(declaration);
        // The members of a struct without a name were given to the type around it.
        if ty.is_none() && kind == SymbolKind::Variable && walker.is_in_type() {
            walker.out.decl(decl).declared = walker.this;
        }
        qualifiers::apply(walker, decl, qualifiers::of(node, Some(declarator.whole)));
        if let Some(arguments) = declarator
            .name
            .parent()
            .and_then(|it| it.child("template_argument_list"))
            .filter(|_| parameters.is_some())
        {
            let types: Vec<TermId> = walker
                .inside(decl, |walker| arguments.children().map(|it| walker.ty(it)).collect());
            walker.out.decl(decl).expected = walker.out.tuple(&types);
        }
        if kind == SymbolKind::Function && parameters.is_none() {
            hide_name(walker, decl);
        }
        let is_arguments = |it: &Node<'t>| {
            it.kind() == "argument_list"
                || it.kind() == "initializer_list"
                    && it.previous().is_some_and(|it| it.text() != "=")
        };
        let has_arguments = declarator.parameters.or(declarator.value.filter(is_arguments));
        if let Some(arguments) =
            declarator.parameters.filter(|_| kind == SymbolKind::Variable && walker.is_local)
        {
            misread_arguments(walker, arguments);
        }
        let ty = walker.out.decl(decl).declared;
        if let (SymbolKind::Variable, Term::Instance { arguments: type_arguments, .. }) =
            (kind, walker.out.facts.term(ty))
        {
            // An array is taken for its element, unless that has elements of its own.
            if declarator.is_array && type_arguments != List::default() {
                walker.out.decl(decl).declared = walker.out.tuple(&[ty]);
            }
            if has_arguments.is_some() {
                walker.out.construction_site(ty, declarator.name.start());
            }
        }
    }
}

/// In `BENCHMARK(copy) { … }` the macro makes up the function's name, so `copy()` means another.
fn hide_name(walker: &mut Walker<'_>, decl: DeclId) {
    walker.out.decl(decl).name = Name::default();
}

/// The grammar takes the arguments of `Till till(coins, open())` for parameters.
fn misread_arguments<'t>(walker: &mut Walker<'t>, arguments: Node<'t>) {
    for argument in arguments.children() {
        let Some(name) = argument.field("type") else { continue };
        let named = walker.named(name);
        match argument.field("declarator").map(Node::kind) {
            Some("abstract_function_declarator") => {
                let call = walker.out.result_of(named);
                walker.out.site(EdgeKind::Call, call, name.start());
            }
            _ => walker.out.site(EdgeKind::Reference, named, name.start()),
        }
    }
}

/// Before `Box<T>::grow`, the outer `template <…>` is the class's and only an inner one the
/// method's.
pub fn template_parameters(declaration: &mut Declaration<'_>) {
    let templates =
        declaration.node.ancestors().take_while(|it| it.kind() == "template_declaration");
    let mut lists: Vec<_> = templates.filter_map(|it| it.field("parameters")).collect();
    if declaration.receiver.iter().any(|scope| scope.kind() == "template_type") {
        declaration.receiver_generics.extend(lists.pop().into_iter().flat_map(Node::children));
    }
    declaration.generics.extend(lists.first().into_iter().flat_map(|list| list.children()));
    let is_deduced = |name: Node<'_>| {
        let mut mentions = declaration.parameters.iter().flat_map(|it| it.descendants());
        mentions.any(|it| it.text() == name.text())
    };
    let required =
        declaration.generics.iter().filter(|it| it.kind() == "type_parameter_declaration");
    let needs_arguments = !required.filter_map(|it| it.child("type_identifier")).all(is_deduced);
    declaration.traits.set(Traits::NEEDS_TYPE_ARGUMENTS, needs_arguments);
}

/// Some methods say what the language's own operators give for their class.
pub fn protocol_member(walker: &mut Walker<'_>, method: DeclId, name: &str) {
    let Decl { parent, mut declared, .. } = *walker.out.decl(method);
    let member = match name {
        "operator->" => protocol::POINTEE,
        "operator[]" => protocol::INDEX,
        "begin" => {
            let pointee = Term::Unwrap { of: declared, name: walker.out.name(protocol::POINTEE) };
            declared = walker.out.term(pointee);
            protocol::ELEMENT
        }
        _ => return,
    };
    let member = walker.out.declare_in(parent, member, Shape::Variable);
    walker.out.decl(member).declared = declared;
}

/// `TEST(Fixture, Name) { … }` is a method of its fixture.
fn test_case<'t>(called: Node<'t>, parameters: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
    let mut words =
        parameters.children().map(|parameter| parameter.field("type").unwrap_or(parameter));
    let is_test = matches!(called.text(), "TEST" | "TEST_F" | "TEST_P" | "TYPED_TEST");
    words.next().zip(words.next()).filter(|_| is_test)
}

struct Declarator<'t> {
    whole: Node<'t>,
    name: Node<'t>,
    /// The `A` and `B` of `A::B::c`.
    scopes: Vec<Node<'t>>,
    /// Set when it declares a function, and not a pointer to one.
    parameters: Option<Node<'t>>,
    value: Option<Node<'t>>,
    is_array: bool,
}

impl<'t> Declarator<'t> {
    fn of(mut node: Node<'t>) -> Option<Self> {
        let mut scopes = Vec::new();
        let mut parameters = None;
        let value = node.field("value");
        let mut is_array = false;
        let whole = node;
        loop {
            match node.kind() {
                "array_declarator" => is_array = true,
                "qualified_identifier" => scopes.extend(node.field("scope")),
                "function_declarator" => parameters = node.field("parameters"),
                "pointer_declarator" | "pointer_type_declarator" => parameters = None,
                kind if kind.ends_with("declarator") && kind != "structured_binding_declarator"
                    || kind.starts_with("template_") => {}
                _ => return Some(Self { whole, name: node, scopes, parameters, value, is_array }),
            }
            node = node.field("declarator").or(node.field("name")).or(node.children().last())?;
        }
    }
}
