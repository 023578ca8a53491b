//! GDScript. A file is a class, which `class_name` makes global and `preload` reaches by path.

use super::facts::*;
use super::layout::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{EdgeKind, ImportFlags, SymbolFlags, SymbolKind};
use crate::base::paths::{folders_above, join, parent};

pub static LANGUAGE: Language = Language {
    name: "gdscript",
    extensions: &["gd"],
    family: &FAMILY,
    definition_keywords: "func class class_name signal enum const var",
    test_names: &["test_*", "*_test"],
    config_names: &[],
    read: |_, source| GRAMMAR.read(&GdScript, source),
};

static FAMILY: Family = Family {
    name: "gdscript",
    semantics: Semantics { implicit_receiver: true, default_exports: true, ..Semantics::GLOBAL },
    prelude: ("prelude.gd", "var unused\n"),
    is_manifest: |name| name == "project.godot",
    project: |manifests| {
        Box::new(Godot(
            manifests
                .named("project.godot")
                .map(|(folder, text)| (folder.to_owned(), text))
                .collect(),
        ))
    },
    ..Family::PLAIN
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_gdscript::LANGUAGE.into(), include_str!("gdscript.scm"));

/// The specifier, and the folder, whose members are the project's singletons.
const AUTOLOADS: &str = "<autoloads>";

struct GdScript;

impl Dialect for GdScript {
    fn untyped_names(&self) -> &[&str] {
        &["Object", "Variant"]
    }
    fn visibility(&self, _: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        if declaration.name.starts_with('_') { Visibility::Internal } else { Visibility::Public }
    }

    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        let statement = root.child("class_name_statement");
        let class =
            match statement.and_then(|statement| Some((statement, statement.field("name")?))) {
                Some((statement, name)) => {
                    let declaration =
                        walker.gather(SymbolKind::Class, &walker.classify(statement), name);
                    let range = declaration.range.start..root.end();
                    let also = statement.field("extends").into_iter().collect();
                    walker.declare(Declaration { range, body: Some(root), also, ..declaration })
                }
                None => {
                    let class = walker.out.declare("", Shape::Class);
                    walker.inside(class, |walker| {
                        walker.enter_type(class);
                        walker.children(root);
                    });
                    class
                }
            };
        walker.out.facts.exports = walker.out.declare("", Shape::Block);
        let whole = walker.out.term(Term::Decl(class));
        let autoloads = walker.out.silent_import(AUTOLOADS);
        walker.out.alias(walker.out.facts.exports, protocol::WHOLE_MODULE, whole);
        walker.open(autoloads);
    }

    fn adjust<'t>(&self, _: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        // The engine calls `_ready` and its like, and scenes connect signals to `_on_…`.
        declaration.flags.set(
            SymbolFlags::CALLED_FROM_OUTSIDE,
            declaration.kind.is_callable() && declaration.name.starts_with('_'),
        );
        declaration.this_name = "self";
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let script = |walker: &mut Walker<'t>, path: Node<'t>| {
            let path_text = path.string().filter(|path| path.ends_with(".gd"))?;
            let module = walker.out.import(path_text, path.start(), ImportFlags::empty());
            Some(walker.out.member(module, protocol::DEFAULT_EXPORT))
        };
        match (found.node.kind(), found.node.children().next()) {
            ("extends_statement", Some(base)) => match script(walker, base) {
                Some(class) => {
                    let base = walker.out.instance(class, &[]);
                    walker.add_base(base);
                }
                None => walker.mix_in(base),
            },
            ("attribute", _) => return chain(walker, found.node),
            _ => {
                return found
                    .get(Part::Name)
                    .and_then(|path| script(walker, path))
                    .unwrap_or_default();
            }
        }
        TermId::UNKNOWN
    }
}

/// The grammar keeps `a.b().c` flat.
fn chain<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let mut links = node.children();
    let first = match links.next() {
        Some(first) if first.text() == "super" => walker
            .enclosing_type()
            .map_or(TermId::UNKNOWN, |class| walker.out.term(Term::Super(class))),
        first => first.map_or(TermId::UNKNOWN, |first| walker.value(first)),
    };
    links.fold(first, |of, link| {
        let name = link.child("identifier").unwrap_or(link).text();
        let is_call = link.kind() == "attribute_call";
        let member = walker.out.member(of, name);
        let arguments = link.field("arguments").into_iter().flat_map(Node::children);
        let call = walker
            .invoke(link, if name == "new" { of } else { member }, arguments, &[], name == "new")
            .term;
        walker.out.site(
            if is_call { EdgeKind::Call } else { EdgeKind::Reference },
            if is_call { call } else { member },
            link.start(),
        );
        match link.kind() {
            "attribute_call" => call,
            "attribute_subscript" => TermId::UNKNOWN,
            _ => member,
        }
    })
}

/// The folder and the text of each project.godot.
struct Godot(Vec<(String, String)>);

impl Project for Godot {
    fn resolve(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        import: &ImportFacts,
    ) -> ImportTarget {
        let path = match import.specifier.strip_prefix("res://") {
            _ if import.specifier == AUTOLOADS => return ImportTarget::Folder(AUTOLOADS.into()),
            Some(path) => join(
                folders_above(importer)
                    .find(|folder| self.0.iter().any(|it| it.0 == *folder))
                    .unwrap_or(""),
                path,
            ),
            None => join(parent(importer), &import.specifier),
        };
        path.and_then(|path| finder.file(&path)).map_or(ImportTarget::Missing, ImportTarget::File)
    }

    fn submodule(&self, finder: &FileFinder<'_>, folder: &str, name: &str) -> Option<ImportTarget> {
        self.0.iter().filter(|_| folder == AUTOLOADS).find_map(|(project, settings)| {
            let mut lines = settings
                .split_once("[autoload]")?
                .1
                .lines()
                .take_while(|line| !line.starts_with('['));
            let path = lines
                .find_map(|line| line.strip_prefix(name)?.strip_prefix('=')?.split_once("res://"))?
                .1;
            finder.file(&join(project, path.trim().trim_end_matches('"'))?).map(ImportTarget::File)
        })
    }
}
