//! Python.

mod fixtures;
mod imports;
mod routes;
mod transcript;
mod type_variables;

use fixtures::Fixtures;
use type_variables::TypeVariables;

use super::facts::*;
use super::treesitter::*;
use super::{Family, Language, Routers, Semantics, prose};
use crate::base::model::{ImportFlags, SymbolFlags, SymbolKind};

pub static LANGUAGE: Language = Language {
    name: "python",
    extensions: &["py", "pyi"],
    family: &FAMILY,
    definition_keywords: "def class",
    test_names: &["test_*", "*_test", "tests", "conftest"],
    config_names: &["setup", "noxfile"],
    read: |_, source| {
        GRAMMAR
            .read_transcript(&Python::of(source), source, transcript::write)
            .map_or_else(|| GRAMMAR.read(&Python::of(source), source), Ok)
    },
};

static FAMILY: Family = Family {
    name: "python",
    prelude: ("prelude.py", include_str!("prelude.txt")),
    is_manifest: |name| imports::MANIFESTS.contains(&name),
    project: imports::project,
    imports_run: true,
    routers: Routers {
        packages: &["flask", "fastapi", "quart", "starlette", "sanic"],
        parameter_names: Routers::USUAL_NAMES,
        handler_adapters: &["as_view"],
    },
    semantics: Semantics { class_body_is_a_scope: true, ..Semantics::MODULAR },
    ..Family::PLAIN
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_python::LANGUAGE.into(), include_str!("python.scm"));

struct Python<'s> {
    type_variables: TypeVariables<'s>,
    fixtures: Fixtures,
}

impl<'s> Python<'s> {
    fn of(source: &'s str) -> Self {
        Self { type_variables: TypeVariables::of(source), fixtures: Fixtures::default() }
    }
}

impl Dialect for Python<'_> {
    fn assignment_declares(&self) -> bool {
        true
    }

    fn untyped_names(&self) -> &[&str] {
        &["Any", "object"]
    }

    fn names_for_own_type(&self) -> &[&str] {
        &["Self"]
    }

    fn visibility(&self, _: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        match &declaration.name {
            name if !name.starts_with('_') || name.ends_with("__") => Visibility::Public,
            name if name.starts_with("__") => Visibility::Private,
            _ => Visibility::Internal,
        }
    }

    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        if let Some(doc) = docstring(root) {
            walker.out.facts.doc = doc;
        }
        let is_guard = |node: Node<'_>| {
            node.field("condition").is_some_and(|test| test.text().contains("__main__"))
        };
        walker.out.facts.has_main |= root.children().any(is_guard);
        walker.children(root);
    }

    fn adjust<'t>(&self, walker: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        declaration.doc = declaration.body.and_then(docstring);
        self.type_variables.introduce(walker, declaration);
        if declaration.ty.is_none() && declaration.value.is_some_and(is_annotated_type) {
            declaration.kind = SymbolKind::Type;
            declaration.ty = declaration.value.take();
            let injects =
                |ty: Node<'_>| ["Depends(", "Security("].iter().any(|it| ty.text().contains(it));
            // A change of behaviour spreads through the uses of a variable, but not of a type.
            if declaration.ty.is_some_and(injects) {
                declaration.traits |= Traits::RUNS_CODE;
                declaration.shown_as = Some(SymbolKind::Variable);
            }
        }
        if declaration.kind != SymbolKind::Function || !walker.is_in_type() {
            return;
        }
        let names: Vec<&str> =
            declaration.decorators.iter().map(|&it| walker.decorator_name(it)).collect();
        let has = |ending: &str| names.iter().any(|name| name.ends_with(ending));
        declaration.flags.set(
            SymbolFlags::STATIC,
            has("staticmethod") || has("classmethod") || declaration.name == "__new__",
        );
        declaration.flags.set(SymbolFlags::CALLED_FROM_OUTSIDE, declaration.name.ends_with("__"));
        declaration.traits.set(Traits::GETTER, has("property") || has(".setter"));
        declaration.shown_as =
            declaration.traits.contains(Traits::GETTER).then_some(SymbolKind::Property);
        declaration.traits.set(Traits::BODILESS, has("abstractmethod") || has("overload"));
        if declaration.name == "__init__" {
            declaration.kind = SymbolKind::Constructor;
        }
        let first =
            declaration.parameters.first().map(|first| first.child("identifier").unwrap_or(*first));
        if let Some(receiver) =
            first.filter(|first| !has("staticmethod") && first.kind() == "identifier")
        {
            declaration.this_name = receiver.text();
            declaration.parameters.remove(0);
        }
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        self.type_variables.apply_bounds(walker, decl);
        yielded_context(walker, decl, declaration);
        self.fixtures.declared(walker, decl, declaration);
        for &decorator in &declaration.decorators {
            routes::decorator(walker, decorator, decl, declaration);
        }
    }

    fn called<'t>(&self, walker: &mut Walker<'t>, call: &Invocation<'t>) -> Option<TermId> {
        match (walker.out.facts.name(call.name), &call.arguments[..]) {
            ("cast", &[(_, ty), _]) => Some(walker.out.instance(ty, &[])),
            // Django lets a relation name its model in quotes.
            ("ForeignKey" | "OneToOneField", &[(model, _), _, ..])
                if let Some(name) = model.string().filter(|name| !name.contains('.')) =>
            {
                if name == "self" {
                    return Some(walker.this);
                }
                let model = walker.out.lookup(name);
                Some(walker.out.result_of(model))
            }
            ("TypeVar", _) => Some(type_variables::bound(walker, call)),
            _ => routes::call(walker, call),
        }
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        if node.kind() == "yield" {
            let value = walker.children(node);
            if let Some(function) = walker.out.enclosing(|decl| decl.shape == Shape::Function) {
                let yielded = walker.out.declare_in(function, YIELDED, Shape::Variable);
                walker.out.decl(yielded).value = value;
            }
            return TermId::UNKNOWN;
        }
        if node.kind() == "case_pattern" {
            captures(walker, node);
            return TermId::UNKNOWN;
        }
        let is_for_checkers = |outer: Node<'_>| {
            outer.field("condition").is_some_and(|test| test.text().ends_with("TYPE_CHECKING"))
        };
        let mut flags = ImportFlags::empty();
        flags.set(ImportFlags::LAZY, walker.is_local);
        flags.set(ImportFlags::TYPE_ONLY, node.ancestors().any(is_for_checkers));
        let from = node.field("module_name").map(Node::text);
        if let (Some(module), Some(_)) = (from, node.child("wildcard_import")) {
            let module = walker.out.import(module, node.start(), flags);
            walker.open(module);
        }
        let package = from.map(|module| walker.out.silent_import(module));
        for listed in node.fields("name") {
            let name = listed.field("name").unwrap_or(listed).text();
            let alias = listed.field("alias").map(Node::text);
            let module = walker.out.import(from.unwrap_or(name), node.start(), flags);
            let (bound, target) = match (package, alias) {
                (Some(package), _) => {
                    if let Some(import) = walker.out.facts.imports.last_mut() {
                        import.item = name.to_owned();
                    }
                    let target = walker.out.member(package, name);
                    walker.out.import_site(target, listed.start());
                    (alias.unwrap_or(name), target)
                }
                (None, Some(alias)) => (alias, module),
                // `import a.b` binds `a`.
                (None, None) => name
                    .split_once('.')
                    .map_or((name, module), |(top, _)| (top, walker.out.silent_import(top))),
            };
            walker.out.alias(walker.out.scope, bound, target);
        }
        TermId::UNKNOWN
    }
}

/// `Annotated[…]` is only ever a type, so a name that is set to it is an alias.
fn is_annotated_type(value: Node<'_>) -> bool {
    let subscripted = value.field("value").filter(|_| value.kind() == "subscript");
    subscripted.is_some_and(|it| names_in(it.text()).last() == Some("Annotated"))
}

/// The hidden variable of a function that takes whatever it yields.
const YIELDED: &str = "<yielded>";

/// `with opened() as db` gives what the generator behind `@contextmanager` yields.
fn yielded_context<'t>(walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
    let names = declaration.decorators.iter().map(|&it| walker.decorator_name(it));
    if names.into_iter().any(|name| name.ends_with("contextmanager")) {
        let declared = walker.out.decl(decl).declared;
        walker.out.decl(decl).declared = walker.out.project(declared, protocol::ELEMENT);
        walker.out.decl(decl).value = walker.inside(decl, |walker| walker.out.lookup(YIELDED));
    }
}

/// Declares what a `case` binds. A dotted name, or one before brackets, is compared with instead.
fn captures<'t>(walker: &mut Walker<'t>, pattern: Node<'t>) {
    for part in pattern.descendants() {
        let is_class = part.parent().is_some_and(|outer| outer.kind() == "class_pattern");
        match (part.kind(), part.children().last()) {
            ("dotted_name", _) if is_class || part.text().contains('.') => {
                let named = walker.relative(part.text());
                walker.out.site(crate::base::model::EdgeKind::Reference, named, part.start());
            }
            ("dotted_name" | "splat_pattern" | "as_pattern", Some(name)) => {
                let class = part
                    .child("case_pattern")
                    .and_then(|it| it.child("class_pattern")?.child("dotted_name"));
                let class = class.map(|class| walker.relative(class.text()));
                let value = class.map_or(TermId::UNKNOWN, |class| walker.out.instance(class, &[]));
                walker.local(name.text().into(), TermId::UNKNOWN, value);
            }
            _ => {}
        }
    }
}

fn docstring(block: Node<'_>) -> Option<String> {
    let statement =
        block.children().next().filter(|first| first.kind() == "expression_statement")?;
    Some(prose::first_sentence(statement.children().next()?.string()?))
}
