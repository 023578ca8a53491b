//! Scala 2 and 3. It shares Java's family, so each sees the classes of the other.

mod expressions;
mod imports;

use super::facts::*;
use super::treesitter::*;
use super::{Language, java};
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "scala",
    extensions: &["scala", "sbt"],
    family: &java::FAMILY,
    definition_keywords: "def class trait object enum type given val var",
    test_names: &["*Test", "*Tests", "*Spec", "*Suite"],
    config_names: &["build", "plugins"],
    read: |_, source| GRAMMAR.read(&Scala, source),
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_scala::LANGUAGE.into(), include_str!("scala.scm"));

/// The methods that the compiler calls where their name is not written.
const CALLED_UNNAMED: [&str; 4] = ["apply", "unapply", "unapplySeq", "update"];

struct Scala;

impl Dialect for Scala {
    fn visibility(&self, _: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        match declaration.modifiers.iter().find(|it| it.starts_with("private")) {
            Some(&("private" | "private[this]")) => Visibility::Private,
            Some(_) => Visibility::Internal,
            None => Visibility::Public,
        }
    }

    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        walker.file_with_extensions(root);
        // To call a local is mostly to index it, which is no call of the field that it was set to.
        walker.out.facts.decls.iter_mut().for_each(|decl| decl.traits -= Traits::FORWARDS);
    }

    fn adjust<'t>(&self, walker: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        let node = declaration.node;
        for part in node.child("type_parameters").into_iter().flat_map(Node::children) {
            match part.kind() {
                kind if kind.ends_with("_bound") => declaration.also.push(part),
                "annotation" | "type_parameters" => {}
                _ => declaration.generics.push(part),
            }
        }
        if declaration.kind.is_type() && declaration.kind != SymbolKind::Type {
            adjust_class(declaration);
            let is_app = declaration.bases.iter().any(|base| base.0.text() == "App");
            walker.out.facts.has_main |= is_app && declaration.has("object");
        }
        if declaration.kind == SymbolKind::Function {
            if declaration.name == "this" {
                declaration.kind = SymbolKind::Constructor;
            }
            declaration.traits.set(Traits::GETTER, node.child("parameters").is_none());
            let is_marked = declaration.decorators.iter().any(|it| it.text() == "@main");
            walker.out.facts.has_main |= is_marked || declaration.name == "main";
        }
        if declaration.has("implicit")
            || declaration.has("given")
            || CALLED_UNNAMED.contains(&&*declaration.name)
            || !declaration.name.contains(char::is_alphanumeric)
        {
            declaration.flags |= SymbolFlags::CALLED_FROM_OUTSIDE;
        }
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        if declaration.name == "apply" && declaration.kind == SymbolKind::Method {
            walker.declare_call_operator(decl);
        }
        let receiver =
            extended_parameter(declaration.node).filter(|_| declaration.kind.is_callable());
        let Some((parameter, ty)) = receiver.and_then(|it| Some((it, it.field("type")?))) else {
            return;
        };
        let extended = walker.inside(decl, |walker| walker.ty(ty));
        walker.out.decl(decl).expected = extended;
        walker.out.decl(decl).traits |= Traits::EXTENSION_METHOD;
        if parameter.kind() == "parameter" {
            let name = parameter.field("name").map_or("", Node::text);
            let variable = walker.out.declare_in(decl, name, Shape::Variable);
            walker.out.decl(variable).declared = extended;
        }
    }

    /// The lists of a curried function are read as one. A call may leave out an implicit list, and
    /// any but the first.
    fn variables_bound<'t>(&self, walker: &mut Walker<'t>, first: DeclId, holder: Node<'t>) {
        let may_be_left_out = |list: Node<'t>| {
            list.has_token("implicit")
                || list.has_token("using")
                || list.previous().is_some_and(|it| it.kind() == list.kind())
        };
        if holder.kind().ends_with("parameter") && holder.parent().is_some_and(may_be_left_out) {
            walker.out.decl(first).traits |= Traits::OPTIONAL;
        }
    }

    fn is_constant_pattern(&self, name: Node<'_>) -> bool {
        name.text().starts_with(|c: char| c.is_uppercase() || c == '`')
    }

    fn label<'t>(&self, argument: Node<'t>) -> Option<&'t str> {
        expressions::label(argument).map(Node::text)
    }

    fn argument<'t>(
        &self,
        walker: &mut Walker<'t>,
        node: Node<'t>,
        place: (TermId, u32),
    ) -> Option<TermId> {
        expressions::argument(walker, node, place)
    }

    fn bind<'t>(&self, walker: &mut Walker<'t>, pattern: Node<'t>, value: TermId) {
        expressions::bind(walker, pattern, value);
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        match node.kind() {
            "package_clause" | "package_object" => imports::package(walker, node),
            "import_declaration" | "export_declaration" => imports::import(walker, node),
            "self_type" if walker.is_in_type() => self_type(walker, node),
            "extension_definition" => {
                _ = walker.statements(node.fields("body").filter(|it| it.is_named()))
            }
            "given_definition" => {
                let ty = node.field("return_type").map_or(TermId::UNKNOWN, |ty| walker.ty(ty));
                match node.field("body") {
                    Some(body) if body.kind() == "with_template_body" => {
                        _ = walker.anonymous_class(ty, body)
                    }
                    body => _ = walker.statements(body.into_iter()),
                }
            }
            _ => return expressions::read(walker, node),
        }
        TermId::UNKNOWN
    }
}

/// The members of a self type are in scope inside the trait, but nobody inherits them from it.
fn self_type<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let required = node.children().nth(1).map_or(TermId::UNKNOWN, |ty| walker.ty(ty));
    let holder = walker.out.scope;
    walker.out.decl(holder).value = required;
    walker.out.decl(holder).traits |= Traits::IMPLICIT_RECEIVER;
    let alias = walker.out.declare(node.children().next().map_or("", Node::text), Shape::Variable);
    walker.out.decl(alias).value = walker.out.intersection(&[walker.this, required]);
}

fn adjust_class(declaration: &mut Declaration<'_>) {
    let node = declaration.node;
    declaration.traits.set(Traits::SINGLETON, node.kind() == "object_definition");
    let lists = node.children().filter(|it| it.kind() == "class_parameters");
    let parameters = lists.flat_map(Node::children).filter(|it| it.kind() == "class_parameter");
    declaration.head_parameters = parameters.collect();
    declaration.parameters = declaration.head_parameters.clone();
    let listed = node.child("extends_clause").into_iter().flat_map(Node::children);
    for part in listed.chain(node.fields("return_type").filter(|it| it.is_named())) {
        match part.kind() {
            "arguments" => declaration.also.push(part),
            "compound_type" => {
                declaration.bases.extend(part.children().map(|it| (it, EdgeKind::Extends)))
            }
            _ => declaration.bases.push((part, EdgeKind::Extends)),
        }
    }
}

/// The parameter of the `extension` or of the `implicit class` that a method stands in.
fn extended_parameter(method: Node<'_>) -> Option<Node<'_>> {
    let holder = method.ancestors().take(2).find(|it| it.kind().ends_with("_definition"))?;
    let is_implicit = holder.child("modifiers").is_some_and(|it| it.has_token("implicit"));
    match holder.kind() {
        "extension_definition" => holder.child("parameters")?.child("parameter"),
        "class_definition" if is_implicit => {
            holder.child("class_parameters")?.child("class_parameter")
        }
        _ => None,
    }
}
