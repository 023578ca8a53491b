//! Ruby. Constants are found by nesting and inheritance, in whichever files open their class.

mod rails;
mod rspec;

use super::facts::*;
use super::layout::*;
use super::treesitter::*;
use super::{Family, Language, Semantics};
use crate::base::model::{EdgeKind, EntryRole, ImportFlags, SymbolFlags, SymbolKind};
use crate::base::paths::{file_name, join, parent};

pub static LANGUAGE: Language = Language {
    name: "ruby",
    extensions: &["rb", "rake"],
    family: &FAMILY,
    definition_keywords: "def class module",
    test_names: &["*_test", "*_spec", "test_*"],
    config_names: &["extconf"],
    read: |_, source| GRAMMAR.read(&Ruby, source),
};

static FAMILY: Family = Family {
    name: "ruby",
    semantics: Semantics {
        implicit_receiver: true,
        separate_statics: true,
        mixins_extend_themselves: true,
        bare_calls: true,
        constructs_values: true,
        ..Semantics::GLOBAL
    },
    prelude: ("prelude.rb", include_str!("prelude.txt")),
    is_manifest: |name| name.ends_with(".gemspec"),
    project: |manifests| {
        let gems = manifests.paths().iter().filter_map(|path| path.strip_suffix(".gemspec"));
        Box::new(Gems(gems.map(String::from).collect()))
    },
    imports_run: true,
    ..Family::PLAIN
};

static GRAMMAR: Grammar =
    Grammar::new(|| tree_sitter_ruby::LANGUAGE.into(), include_str!("ruby.scm"));

const CORE_CLASSES: [&str; 19] = [
    "Array",
    "Class",
    "Date",
    "DateTime",
    "FalseClass",
    "Float",
    "Hash",
    "Integer",
    "Kernel",
    "Module",
    "NilClass",
    "Numeric",
    "Object",
    "Range",
    "Regexp",
    "String",
    "Symbol",
    "Time",
    "TrueClass",
];

struct Ruby;

impl Dialect for Ruby {
    fn assignment_declares(&self) -> bool {
        true
    }

    /// A bare `private` holds until the next such word.
    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility {
        let is_access = |node: Node<'_>| matches!(node.text(), "private" | "protected" | "public");
        let inline = declaration.node.ancestors().nth(1).and_then(|call| call.field("method"));
        let earlier = || walker.marker_before(declaration.node, is_access);
        match inline.filter(|&it| is_access(it)).or_else(earlier).map(Node::text) {
            Some("private" | "protected") if declaration.kind.is_callable() => Visibility::Internal,
            _ if declaration.name.starts_with('@') => Visibility::Internal,
            _ => Visibility::Public,
        }
    }

    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        // A mixin calls methods of whatever includes it.
        walker.out.facts.has_unseen_names = true;
        walker.children(root);
    }

    fn adjust<'t>(&self, walker: &mut Walker<'t>, declaration: &mut Declaration<'t>) {
        let node = declaration.node;
        let in_singleton =
            node.ancestors().find(|it| matches!(it.kind(), "singleton_class" | "class" | "module"));
        let on_class = node.kind() == "singleton_method"
            || rails::is_class_method(declaration)
            || in_singleton.is_some_and(|it| it.kind() == "singleton_class");
        declaration.flags.set(SymbolFlags::STATIC, on_class);
        // Of the files that open a class, the one that is named after it stands for it.
        declaration.traits.set(Traits::PARTIAL, declaration.kind == SymbolKind::Class);
        if node.kind() == "assignment" && declaration.kind == SymbolKind::Class {
            let parent =
                declaration.also.pop_if(|it| matches!(it.kind(), "constant" | "scope_resolution"));
            declaration.bases.extend(parent.map(|base| (base, EdgeKind::Extends)));
            let block = node.field("right").and_then(|call| call.field("block"));
            declaration.head.end = block.map_or(node.end(), Node::start);
        }
        declaration
            .traits
            .set(Traits::STATIC, on_class || declaration.name.starts_with(char::is_uppercase));
        // Reopening `String` does not make every string the repository's.
        let is_hidden =
            declaration.kind == SymbolKind::Variable || CORE_CLASSES.contains(&&*declaration.name);
        declaration.traits.set(Traits::FILE_PRIVATE, is_hidden && !walker.is_in_type());
        if declaration.name == "initialize" {
            declaration.kind = SymbolKind::Constructor;
        }
        if declaration.body.is_none() && declaration.kind != SymbolKind::Property {
            declaration.head.end = declaration
                .head
                .end
                .min(node.start() + node.text().find('\n').unwrap_or(node.text().len()));
        }
    }

    fn called<'t>(&self, walker: &mut Walker<'t>, call: &Invocation<'t>) -> Option<TermId> {
        rspec::called(walker, call);
        rails::iteration(walker, call);
        let class = walker.enclosing_type()?;
        if rails::declaration(walker, class, call).is_some() {
            return None;
        }
        let name = walker.out.facts.name(call.name);
        if name == "class" && call.receiver == Some(walker.this) {
            return Some(walker.out.term(Term::ThisType(class)));
        }
        // `before_save :tidy` has the method called.
        let sets_visibility = name.starts_with("private")
            || matches!(name, "public" | "protected" | "module_function");
        if call.receiver.is_none()
            && (!walker.is_local && !sets_visibility || matches!(name, "send" | "method"))
        {
            let instance = walker.out.term(Term::This(class));
            let values = call
                .arguments
                .iter()
                .map(|(argument, _)| argument.field("value").unwrap_or(*argument));
            for value in values {
                use_method_by_symbol(walker, EdgeKind::Reference, instance, value);
            }
        }
        None
    }

    fn special<'t>(&self, walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
        let node = found.node;
        let arguments = found.all(Part::Argument);
        match found.get(Part::Name).map_or(node.kind(), Node::text) {
            "singleton_class" => {
                if let Some(body) = node.field("body") {
                    walker.children(body);
                }
            }
            "class_methods" => {
                if let Some(body) = found.get(Part::Body) {
                    walker.children(body);
                }
            }
            "class" | "module" => _ = walker.in_block(|walker| nested_definition(walker, found)),
            "new" | "identifier" => return own_instance(walker, found),
            "block_argument" => {
                use_method_by_symbol(
                    walker,
                    EdgeKind::Call,
                    TermId::UNKNOWN,
                    node.children().next().unwrap_or(node),
                );
            }
            "extend" => {
                for module in arguments {
                    walker.value(module);
                }
            }
            verb @ ("require" | "require_relative" | "autoload") => {
                let flags = if verb == "autoload" || walker.is_local {
                    ImportFlags::LAZY
                } else {
                    ImportFlags::empty()
                };
                for path in arguments.filter_map(Node::string) {
                    let is_relative = verb == "require_relative" && !path.starts_with('.');
                    walker.out.import(
                        &format!("{}{path}", if is_relative { "./" } else { "" }),
                        node.start(),
                        flags,
                    );
                }
            }
            verb => {
                for symbol in arguments.filter(|it| it.kind() == "simple_symbol") {
                    attribute(walker, found, verb, symbol);
                }
            }
        }
        TermId::UNKNOWN
    }
}

fn use_method_by_symbol<'t>(
    walker: &mut Walker<'t>,
    kind: EdgeKind,
    receiver: TermId,
    symbol: Node<'t>,
) {
    if symbol.kind() == "simple_symbol" {
        let method = walker.out.member(receiver, symbol.text().trim_start_matches(':'));
        walker.out.site(kind, method, symbol.start());
    }
}

/// `new` without a receiver.
fn own_instance<'t>(walker: &mut Walker<'t>, found: &Match<'t>) -> TermId {
    let class = walker
        .enclosing_type()
        .map_or(TermId::UNKNOWN, |class| walker.out.term(Term::ThisType(class)));
    let call = walker.invoke(found.node, class, found.all(Part::Argument), &[], true);
    let name = walker.out.name("new");
    walker.out.named_site(EdgeKind::Call, call.term, name, found.node.start());
    if let Some(block) = found.node.field("block") {
        walker.value(block);
    }
    call.term
}

/// `class A::B` opens `A` without defining it.
fn nested_definition<'t>(walker: &mut Walker<'t>, found: &Match<'t>) -> Option<DeclId> {
    let node = found.node;
    let path = found.node.field("name")?;
    for outer in names_in(path.field("scope").map_or("", Node::text)) {
        walker.out.scope = walker.out.declare(outer, Shape::Interface);
        walker.out.decl(walker.out.scope).traits = Traits::BODILESS | Traits::STATIC;
    }
    let kind = if node.kind() == "class" { SymbolKind::Class } else { SymbolKind::Namespace };
    let mut declaration = walker.gather(kind, found, path.field("name")?);
    declaration.body = node.field("body");
    declaration.head.end = declaration.body.map_or(node.end(), Node::start);
    declaration.bases.extend(
        node.field("superclass")
            .into_iter()
            .flat_map(Node::children)
            .map(|base| (base, EdgeKind::Extends)),
    );
    Some(walker.declare(declaration))
}

/// `attr_reader :a` stands for `@a`.
fn attribute<'t>(walker: &mut Walker<'t>, found: &Match<'t>, verb: &str, symbol: Node<'t>) {
    let name = symbol.text().trim_start_matches(':');
    let declaration = walker.gather(SymbolKind::Property, found, symbol);
    let decl = walker.declare(Declaration {
        name: name.into(),
        range: symbol.range(),
        head: symbol.range(),
        ..declaration
    });
    walker.out.decl(decl).value = walker.out.member(walker.this, format!("@{name}"));
    let own = walker.out.decl(decl).symbol;
    if let Some(symbol) = walker.out.symbol(own) {
        symbol.signature = format!("{verb} :{name}");
    }
}

/// The path of each gemspec, without its extension.
struct Gems(Vec<String>);

impl Project for Gems {
    fn resolve(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        import: &ImportFacts,
    ) -> ImportTarget {
        let file = format!("{}.rb", import.specifier.trim_end_matches(".rb"));
        if file.starts_with('.') {
            return join(parent(importer), &file)
                .and_then(|path| finder.file(&path))
                .map_or(ImportTarget::Missing, ImportTarget::File);
        }
        let on_load_path = ["lib", "test", "spec"]
            .iter()
            .find_map(|folder| finder.nearest_ending_in(&format!("{folder}/{file}"), importer));
        on_load_path.map_or(ImportTarget::Outside, ImportTarget::File)
    }

    fn packages(&self, finder: &FileFinder<'_>) -> Vec<PackageFacts> {
        let describe = |path: &String| {
            let folder = parent(path).to_owned();
            let name = file_name(path).to_owned();
            let main = join(&folder, &format!("lib/{name}.rb")).and_then(|path| finder.file(&path));
            let entries =
                main.map(|file| (file, EntryRole::Library, name.clone())).into_iter().collect();
            PackageFacts { folder, name, entries, ..PackageFacts::default() }
        };
        self.0.iter().map(describe).collect()
    }
}
