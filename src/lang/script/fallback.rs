//! Reads the TypeScript and JavaScript that oxc gives up on, which is what a half-finished edit
//! leaves.
//!
//! It keeps the symbols, imports, exports and plain calls, so that the rest of the repository still
//! links to the file.

use crate::base::model::{EdgeKind, ImportFlags, SymbolKind};
use crate::lang::facts::*;
use crate::lang::treesitter::*;

static TYPESCRIPT: Grammar =
    Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into(), include_str!("fallback.scm"));

pub fn read(source: &str) -> Result<Facts, String> {
    TYPESCRIPT.read(&Script, source)
}

struct Script;

impl Dialect for Script {
    fn untyped_names(&self) -> &[&str] {
        &["any", "object", "Object"]
    }
    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        match walker.is_in_type() {
            true if declaration.has("private") || declaration.name.starts_with('#') => {
                Visibility::Private
            }
            true => Visibility::Public,
            false if export_around(declaration.node).is_some() => Visibility::Public,
            false => Visibility::Internal,
        }
    }

    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        walker.out.facts.exports = walker.out.declare("", Shape::Block);
        walker.children(root);
    }

    fn adjust<'t>(&self, _: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        let is_function = |value: Node<'_>| {
            matches!(value.kind(), "arrow_function" | "function_expression" | "function_type")
        };
        let held = declaration
            .value
            .or(declaration.ty.and_then(|annotation| annotation.children().next()));
        let is_accessor = declaration.has("get") || declaration.has("set");
        declaration.traits.set(Traits::GETTER, is_accessor);
        declaration.shown_as = match declaration.kind {
            SymbolKind::Method if is_accessor => Some(SymbolKind::Property),
            SymbolKind::Variable if held.is_some_and(is_function) => Some(SymbolKind::Function),
            SymbolKind::Property if held.is_some_and(is_function) => Some(SymbolKind::Method),
            SymbolKind::Variable
                if declaration
                    .node
                    .parent()
                    .is_some_and(|list| list.text().starts_with("const")) =>
            {
                Some(SymbolKind::Constant)
            }
            _ => None,
        };
        if declaration.name == "constructor" {
            declaration.kind = SymbolKind::Constructor;
        }
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        let has_modifier = |it: &&Node<'t>| {
            it.child("accessibility_modifier").is_some() || it.text().starts_with("readonly ")
        };
        for &parameter in declaration.parameters.iter().filter(has_modifier) {
            walker.field_from_parameter(parameter);
        }
        if let Some(export) =
            export_around(declaration.node).filter(|_| walker.out.scope == DeclId::FILE)
        {
            let name = walker.out.decl(decl).name;
            let target = walker.out.term(Term::Name { scope: DeclId::FILE, name });
            let is_default = export.tokens().any(|token| token.text() == "default");
            walker.out.alias(
                walker.out.facts.exports,
                if is_default { "default".into() } else { declaration.name.clone() },
                target,
            );
        }
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        match node.kind() {
            "import_statement" | "export_statement" => module_statement(walker, node),
            "object" | "object_type" => return object(walker, node),
            _ if node.parent().is_some_and(|parent| parent.kind() == "enum_body") => {
                let variant =
                    walker.gather(SymbolKind::Variant, found, node.field("name").unwrap_or(node));
                walker.declare(Declaration {
                    head: node.field("name").unwrap_or(node).range(),
                    ..variant
                });
            }
            _ => {}
        }
        TermId::UNKNOWN
    }
}

fn export_around(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors()
        .take(2)
        .take_while(|it| it.kind() != "statement_block")
        .find(|it| it.kind() == "export_statement")
}

fn object<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let decl = walker.out.declare("", Shape::Object);
    let in_named_type =
        node.parent().is_some_and(|parent| parent.kind() == "type_alias_declaration");
    walker.inside(decl, |walker| {
        walker.this = walker.out.term(Term::This(decl));
        for member in node.children().filter(|_| node.kind() == "object" || in_named_type) {
            match member
                .field("key")
                .zip(member.field("value").filter(|value| value.kind().contains("function")))
            {
                Some((key, value)) if !walker.is_local => {
                    let method = walker.gather(SymbolKind::Property, &walker.classify(member), key);
                    walker.declare(Declaration { value: Some(value), head: key.range(), ..method });
                }
                _ => _ = walker.value(member),
            }
        }
    });
    walker.out.term(Term::Decl(decl))
}

fn module_statement<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let is_import = node.kind() == "import_statement";
    let mut flags = if is_import { ImportFlags::empty() } else { ImportFlags::REEXPORT };
    flags.set(ImportFlags::TYPE_ONLY, node.tokens().any(|token| token.text() == "type"));
    let module = node
        .field("source")
        .and_then(Node::string)
        .map(|source| walker.out.import(source, node.start(), flags));
    let scope = if is_import { DeclId::FILE } else { walker.out.facts.exports };
    if let Some(value) = node.field("value") {
        let value = walker.value(value);
        walker.out.alias(scope, "default", value);
        return;
    }
    if let (Some(module), true) = (module, node.tokens().any(|token| token.text() == "*")) {
        walker.out.facts.wildcards.push((scope, module));
    }
    for part in node.descendants() {
        let (name, bound) = match (part.kind(), part.parent().map_or("", Node::kind)) {
            ("import_specifier" | "export_specifier", _) => {
                (part.field("name").map(Node::text), part.field("alias").or(part.field("name")))
            }
            ("identifier", "import_clause") => (Some("default"), Some(part)),
            ("identifier", "namespace_import" | "namespace_export") => (None, Some(part)),
            _ => continue,
        };
        let target = match (module, name) {
            (Some(module), Some(name)) => walker.out.member(module, name),
            (Some(module), None) => module,
            (None, name) => walker.out.lookup(name.unwrap_or_default()),
        };
        walker.out.site(EdgeKind::Import, target, part.start());
        walker.out.alias(scope, bound.map_or("", Node::text), target);
    }
}

#[cfg(test)]
mod tests {
    use crate::lang::{Facts, suffix};
    use crate::testing::{fixture_files, fixture_path, language_fixture};

    #[test]
    fn both_parsers_find_the_same_symbols() {
        let list = |facts: Facts| -> Vec<String> {
            let row = |it: &crate::lang::SymbolFacts| {
                format!("{} {} {} in {:?}, {:?}", it.kind, it.name, it.lines, it.owner, it.doc)
            };
            facts.symbols.iter().map(row).collect()
        };
        let fixtures = language_fixture("typescript")
            + &std::fs::read_to_string(fixture_path("verdicts/shop.txt")).unwrap();
        let mut compared = 0;
        for (path, source) in fixture_files(&fixtures).filter(|(path, _)| path.ends_with(".ts")) {
            if let Ok(facts) = super::super::parse(suffix(path), source, None) {
                compared += facts.symbols.len();
                assert_eq!(list(super::read(source).unwrap()), list(facts), "{path}");
            }
        }
        assert!(compared > 50, "only {compared} symbols");
    }
}
