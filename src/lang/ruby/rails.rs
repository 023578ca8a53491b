//! The members that Active Record and concerns declare by a call.

use crate::base::model::{SymbolFlags, SymbolKind};
use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// Whether it is a scope, or a method in a concern's `class_methods` block.
pub fn is_class_method(declaration: &Declaration<'_>) -> bool {
    let node = declaration.node;
    let holder = node.ancestors().nth(2).and_then(|call| call.field("method"));
    node.kind() == "call" && declaration.kind == SymbolKind::Method
        || holder.is_some_and(|verb| verb.text() == "class_methods")
}

/// Declares an association or a scope. Any other call gives `None`.
pub fn declaration<'t>(
    walker: &mut Walker<'t>,
    class: DeclId,
    call: &Invocation<'t>,
) -> Option<()> {
    let &(symbol, _) = call.arguments.first().filter(|it| it.0.kind() == "simple_symbol")?;
    if call.receiver.is_some() || !walker.is_in_type() || walker.is_local {
        return None;
    }
    let name = symbol.text().trim_start_matches(':');
    let (kind, value) = match call.node.field("method")?.text() {
        "scope" if call.arguments.get(1)?.0.kind() == "lambda" => {
            (SymbolKind::Method, walker.out.term(Term::ThisType(class)))
        }
        "belongs_to" | "has_one" => {
            let model = model(walker, call, name);
            (SymbolKind::Property, walker.out.result_of(model))
        }
        "has_many" | "has_and_belongs_to_many" => {
            (SymbolKind::Property, model(walker, call, &singular(name)))
        }
        _ => return None,
    };
    let mut member = walker.gather(kind, &walker.classify(call.node), symbol);
    member.name = name.into();
    member.head = call.node.start()..symbol.end();
    // Queries and other associations name an association by a symbol, which is no use.
    member.flags.set(SymbolFlags::CALLED_FROM_OUTSIDE, kind == SymbolKind::Property);
    let decl = walker.declare(member);
    walker.out.decl(decl).value = value;
    if kind == SymbolKind::Method {
        // The lambda was read before there was a symbol to own its uses.
        let (first_line, owner) =
            (walker.out.line(call.node.start()), walker.out.decl(decl).symbol);
        let sites = walker.out.facts.sites.iter_mut().rev();
        sites.take_while(|site| site.line >= first_line).for_each(|site| site.from = owner);
    }
    Some(())
}

/// The class of an association, by its `class_name` or else by its own name.
fn model<'t>(walker: &mut Walker<'t>, call: &Invocation<'t>, name: &str) -> TermId {
    let option = |key: &str| {
        let mut pairs = call.arguments.iter().map(|argument| argument.0);
        let is_key = |it: Node<'_>| it.text().trim_matches(':') == key;
        pairs.find(|pair| pair.field("key").is_some_and(is_key))?.field("value")
    };
    if let Some(written) = option("class_name") {
        return written.string().map_or(TermId::UNKNOWN, |path| walker.relative(path));
    }
    if option("polymorphic").or(option("source")).is_some() {
        return TermId::UNKNOWN;
    }
    let capitalised = name.split('_').flat_map(|word| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1))
    });
    walker.out.lookup(capitalised.collect::<String>())
}

/// Only regular plurals are undone. An irregular one names no class, and so leads nowhere.
fn singular(plural: &str) -> String {
    if let Some(stem) = plural.strip_suffix("ies") {
        return format!("{stem}y");
    }
    let has_long_ending = ["sses", "xes", "ches", "shes"].iter().any(|it| plural.ends_with(it));
    plural.strip_suffix(if has_long_ending { "es" } else { "s" }).unwrap_or(plural).to_owned()
}

/// The block of `each` and its like takes the elements of the receiver.
pub fn iteration<'t>(walker: &mut Walker<'t>, call: &Invocation<'t>) -> Option<()> {
    let facts = &walker.out.facts;
    let iterates = matches!(
        facts.name(call.name),
        "each" | "find_each" | "each_with_index" | "map" | "flat_map" | "select" | "reject"
    );
    let collection = call.receiver.filter(|_| iterates)?;
    let Term::Decl(block) = facts.term(call.arguments.last()?.1) else { return None };
    let parameter = facts.decls_in(facts.decl(block).items).next()?;
    let element = walker.out.project(collection, protocol::ELEMENT);
    walker.out.decl(parameter).value = walker.out.result_of(element);
    Some(())
}
