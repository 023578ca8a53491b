//! PHP. Classes are found by the namespace that they declare, which is what PSR-4 makes their paths
//! follow.

use super::facts::*;
use super::layout::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{EdgeKind, EntryRole, ImportFlags, SymbolFlags, SymbolKind};
use crate::base::paths::{join, parent};

pub static LANGUAGE: Language = Language {
    name: "php",
    extensions: &["php", "module", "install", "inc", "theme"],
    family: &FAMILY,
    definition_keywords: "function class interface trait enum const",
    test_names: &["*Test"],
    config_names: &["rector", ".php-cs-fixer*"],
    read: |path, source| match path.ends_with(".php") || source.starts_with("<?php") {
        true if path.ends_with(".blade.php") => {
            let mut facts = GRAMMAR.read(&Php, source)?;
            if facts.fault.is_empty() {
                facts.fault = super::declarative::unclosed_tag(source);
            }
            Ok(facts)
        }
        true => GRAMMAR.read(&Php, source),
        false => Err(super::OTHER_LANGUAGE.into()),
    },
};

static FAMILY: Family = Family {
    name: "php",
    semantics: Semantics { class_body_is_a_scope: true, ..Semantics::GLOBAL },
    prelude: ("prelude.php", include_str!("prelude.txt")),
    is_manifest: |name| name == "composer.json",
    project: |manifests| {
        let parsed = manifests.parsed("composer.json", |text| serde_json::from_str(text).ok());
        Box::new(Composer(parsed.map(|(folder, json)| (folder.to_owned(), json)).collect()))
    },
    ..Family::PLAIN
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_php::LANGUAGE_PHP.into(), include_str!("php.scm"));

struct Php;

impl Dialect for Php {
    fn assignment_declares(&self) -> bool {
        true
    }

    fn names_for_own_type(&self) -> &[&str] {
        &["self", "static"]
    }

    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        Visibility::by_modifiers(walker, declaration, Visibility::Public)
    }

    fn adjust<'t>(&self, walker: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        if declaration.name == "__construct" {
            declaration.kind = SymbolKind::Constructor;
        }
        declaration.flags.set(SymbolFlags::CALLED_FROM_OUTSIDE, declaration.name.starts_with("__"));
        declaration.traits.set(
            Traits::BODILESS,
            declaration.kind == SymbolKind::Function && declaration.body.is_none(),
        );
        // A function does not see the variables of a script, and no other file is taken to.
        declaration
            .traits
            .set(Traits::FILE_PRIVATE, declaration.name.starts_with('$') && !walker.is_in_type());
    }

    fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, declaration: &Declaration<'t>) {
        for &promoted in
            declaration.parameters.iter().filter(|it| it.kind() == "property_promotion_parameter")
        {
            walker.field_from_parameter(promoted);
        }
        if declaration.kind == SymbolKind::Enum {
            enum_factories(walker, decl);
        }
        if declaration.kind == SymbolKind::Method {
            query_scope(walker, decl, declaration);
        }
        let Some(comment) = walker.comments.before(declaration.range.start) else { return };
        let tagged = |tag: &'static str| comment.split(tag).skip(1).map(str::split_whitespace);
        let own =
            tagged(if declaration.kind == SymbolKind::Property { "@var " } else { "@return " });
        let mut documented: Vec<(DeclId, &str)> =
            own.filter_map(|mut words| Some((decl, words.next()?))).collect();
        let facts = &walker.out.facts;
        for (ty, name) in tagged("@param ").filter_map(|mut words| words.next().zip(words.next())) {
            let mut parameters =
                facts.decls_in(facts.decl(decl).items).filter(|_| declaration.kind.is_callable());
            documented.extend(
                parameters.find(|&id| facts.name(facts.decl(id).name) == name).map(|id| (id, ty)),
            );
        }
        for (typed, written) in documented {
            let ty = documented_type(walker, written);
            walker.out.decl(typed).declared = walker.out.decl(typed).declared.or(ty);
        }
    }

    fn documented_type<'t>(&self, walker: &mut Walker<'t>, assignment: Node<'t>) -> TermId {
        let tag = walker.comments.before(assignment.start()).and_then(|it| it.split_once("@var "));
        let written =
            tag.and_then(|(_, rest)| rest.split_whitespace().find(|it| !it.starts_with('$')));
        written.map_or(TermId::UNKNOWN, |written| documented_type(walker, written))
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        match node.kind() {
            "qualified_name" => return path(walker, node.text()),
            "use_as_clause" => trait_alias(walker, node),
            "namespace_use_declaration" => use_declaration(walker, node),
            "namespace_definition" => {
                walker.out.scope = DeclId::FILE;
                walker.enter_namespace(node.field("name").map_or("", Node::text));
                if let Some(body) = node.field("body") {
                    walker.children(body);
                }
            }
            _ => {
                let file = node
                    .descendants()
                    .filter_map(Node::string)
                    .last()
                    .filter(|file| file.ends_with(".php"));
                if let Some(file) = file {
                    walker.out.import(file, node.start(), ImportFlags::empty());
                }
            }
        }
        TermId::UNKNOWN
    }
}

fn path<'t>(walker: &mut Walker<'t>, text: &'t str) -> TermId {
    if text.starts_with('\\') { walker.absolute(text) } else { walker.relative(text) }
}

/// `use Logs { note as remark; }` gives a trait's method another name.
fn trait_alias<'t>(walker: &mut Walker<'t>, clause: Node<'t>) {
    let (Some(method), Some(alias)) =
        (clause.children().next(), clause.children().last().filter(|it| it.kind() == "name"))
    else {
        return;
    };
    let Some(class) = walker.enclosing_type().filter(|_| alias != method) else { return };
    let traits = walker.out.term(Term::Super(class));
    let original = walker.out.member(traits, names_in(method.text()).last().unwrap_or_default());
    walker.out.site(EdgeKind::Import, original, method.start());
    let decl = walker.out.declare_in(class, alias.text(), Shape::Variable);
    walker.out.decl(decl).value = original;
    walker.out.decl(decl).traits = Traits::FORWARDS;
}

/// Eloquent runs `scopeUnpaid($query)` for a call of `unpaid()`, which gives the query.
fn query_scope<'t>(walker: &mut Walker<'t>, method: DeclId, declaration: &Declaration<'t>) {
    let mut letters = declaration.name.strip_prefix("scope").unwrap_or_default().chars();
    let Some(initial) = letters.next().filter(char::is_ascii_uppercase) else { return };
    if declaration.parameters.is_empty() {
        return;
    }
    let name = walker.out.name(format!("{}{}", initial.to_ascii_lowercase(), letters.as_str()));
    let query = walker.out.project(walker.this, "query");
    let declared = walker.out.result_of(query);
    // A method that is written out under that name wins, as a definition does over its prototype.
    let scope = Decl { name, declared, traits: Traits::BODILESS, ..*walker.out.decl(method) };
    walker.out.facts.decls.push(scope);
}

/// The language gives every backed enum these, and they return one of its cases.
fn enum_factories(walker: &mut Walker<'_>, ty: DeclId) {
    for name in ["from", "tryFrom"] {
        let factory = walker.out.declare_in(ty, name, Shape::Function);
        walker.out.decl(factory).declared = walker.out.term(Term::This(ty));
    }
}

fn use_declaration<'t>(walker: &mut Walker<'t>, node: Node<'t>) {
    let prefix = node.child("namespace_name").map_or("", Node::text);
    for clause in node
        .field("body")
        .unwrap_or(node)
        .children()
        .filter(|it| it.kind() == "namespace_use_clause")
    {
        let written = clause.children().next().map_or("", Node::text);
        let group = walker.absolute(prefix);
        let target = names_in(written).fold(group, |of, name| walker.out.member(of, name));
        walker.import_name(
            format!("{prefix}\\{written}").trim_start_matches('\\'),
            target,
            clause,
            ImportFlags::empty(),
        );
        let name = clause.field("alias").map(Node::text).or(names_in(written).last());
        walker.out.alias(walker.out.scope, name.unwrap_or_default(), target);
    }
}

/// A class, or a list of one, in a doc comment, where older code keeps its types.
fn documented_type<'t>(walker: &mut Walker<'t>, written: &'t str) -> TermId {
    let ty = written.trim_start_matches('?').trim_end_matches("|null").trim_start_matches("null|");
    let generic = || ty.strip_prefix("array<").or(ty.strip_prefix("list<"))?.strip_suffix('>');
    let element = ty.strip_suffix("[]").or_else(generic);
    let class = element.unwrap_or(ty);
    if !class.starts_with(|c: char| c.is_uppercase() || c == '\\')
        || !class.chars().all(|c| c.is_alphanumeric() || "_\\".contains(c))
    {
        return TermId::UNKNOWN;
    }
    let named = path(walker, class);
    let instance = walker.out.instance(named, &[]);
    if element.is_some() { walker.out.tuple(&[instance]) } else { instance }
}

/// The folder and the content of each composer.json.
struct Composer(Vec<(String, serde_json::Value)>);

impl Project for Composer {
    fn resolve(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        import: &ImportFacts,
    ) -> ImportTarget {
        let beside = join(parent(importer), &import.specifier).and_then(|path| finder.file(&path));
        beside
            .or_else(|| finder.file(&import.specifier))
            .map_or(ImportTarget::Missing, ImportTarget::File)
    }

    fn packages(&self, finder: &FileFinder<'_>) -> Vec<PackageFacts> {
        let describe = |(folder, json): &(String, serde_json::Value)| {
            let [name, version, description] = ["name", "version", "description"]
                .map(|key| json[key].as_str().unwrap_or_default().to_owned());
            let front = ["public/index.php", "index.php"]
                .iter()
                .find_map(|path| finder.file(&join(folder, path)?));
            let entries =
                front.map(|file| (file, EntryRole::Program, name.clone())).into_iter().collect();
            PackageFacts { folder: folder.clone(), name, version, description, entries }
        };
        self.0.iter().map(describe).collect()
    }
}
