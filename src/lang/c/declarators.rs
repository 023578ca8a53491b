//! Takes a C declaration apart: `int *a, (*b)(void), c(void)` declares two variables and a
//! function.

use crate::base::model::{SymbolFlags, SymbolKind};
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
            walker.declare(Declaration {
                kind,
                name,
                name_at,
                receiver,
                flags,
                body,
                head,
                ..declaration
            });
            continue;
        }
        declaration.ty = ty;
        declaration.value = declarator.value.or(node.field("default_value"));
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
        let decl = walker.declare(declaration);
        let has_arguments =
            declarator.parameters.or(declarator.value.filter(|it| it.kind() == "argument_list"));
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

/// `TEST(Fixture, Name) { … }` is a method of its fixture.
fn test_case<'t>(called: Node<'t>, parameters: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
    let mut words =
        parameters.children().map(|parameter| parameter.field("type").unwrap_or(parameter));
    let is_test = matches!(called.text(), "TEST" | "TEST_F" | "TEST_P" | "TYPED_TEST");
    words.next().zip(words.next()).filter(|_| is_test)
}

struct Declarator<'t> {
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
        loop {
            match node.kind() {
                "array_declarator" => is_array = true,
                "qualified_identifier" => scopes.extend(node.field("scope")),
                "function_declarator" => parameters = node.field("parameters"),
                "pointer_declarator" | "pointer_type_declarator" => parameters = None,
                kind if kind.ends_with("declarator") || kind.starts_with("template_") => {}
                _ => return Some(Self { name: node, scopes, parameters, value, is_array }),
            }
            node = node.field("declarator").or(node.field("name")).or(node.children().last())?;
        }
    }
}
