//! Curried calls, the several ways to write a lambda, and pattern matching.

use crate::base::model::EdgeKind;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// The parameter of a function that is written as a list of cases.
const MATCHED: &str = "<matched>";

pub fn read<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    match node.kind() {
        "call_expression" => call(walker, node),
        "lambda_expression" | "colon_argument" => lambda(walker, node),
        "block" | "indented_block" => as_code(walker, |walker| walker.children(node)),
        "match_expression" => {
            let subject = node.field("value").map_or(TermId::UNKNOWN, |it| walker.value(it));
            node.field("body").map_or(TermId::UNKNOWN, |body| cases(walker, body, subject))
        }
        "case_block" | "indented_cases" => {
            let expected = walker.expected();
            let closure = Closure { expected, unwritten: &[MATCHED], ..Closure::default() };
            walker.closure(&closure, |walker| {
                let subject = walker.out.lookup(MATCHED);
                cases(walker, node, subject)
            })
        }
        "case_clause" => case(walker, node, TermId::UNKNOWN),
        "enumerator" | "val_definition" | "var_definition" => {
            // A pattern's variables open scopes, which must not swallow the members behind them.
            match walker.is_local || node.kind() == "enumerator" {
                true => destructure(walker, node),
                false => as_code(walker, |walker| destructure(walker, node)),
            }
        }
        _ => walker.children(node),
    }
}

/// A block is code even where it stands directly in a class, so what it declares is local.
fn as_code<'t>(walker: &mut Walker<'t>, read: impl FnOnce(&mut Walker<'t>) -> TermId) -> TermId {
    let block = walker.out.declare("", Shape::Block);
    walker.inside(block, |walker| {
        walker.is_local = true;
        read(walker)
    })
}

fn destructure<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let pattern = node.field("pattern").or(node.children().next());
    let source = node.after("<-").or(node.after("="));
    let Some((pattern, source)) = pattern.zip(source) else { return walker.children(node) };
    let mut value = walker.value(source);
    if node.has_token("<-") {
        value = walker.out.project(value, protocol::ELEMENT);
    }
    walker.bind(pattern, value);
    walker.statements(node.children().filter(|it| it.start() >= source.end()));
    TermId::NOTHING
}

/// `f(a)(b) { c }` is one call with three arguments.
fn call<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let mut lists = Vec::new();
    let mut callee = node;
    while let Some(inner) = callee.field("function").filter(|_| callee.kind() == "call_expression")
    {
        lists.extend(callee.field("arguments"));
        callee = inner;
    }
    let arguments = lists.into_iter().rev().flat_map(|list| {
        let children: Vec<Node<'t>> = list.children().collect();
        let is_lambda = matches!(children[..], [only] if only.kind() == "lambda_expression");
        if list.kind() == "arguments" || is_lambda { children } else { vec![list] }
    });
    let found = Match::new(node, Role::Call).with(Part::Callee, [callee]);
    walker.call(&found.with(Part::Argument, arguments))
}

pub fn label(argument: Node<'_>) -> Option<Node<'_>> {
    let left = argument.field("left").filter(|_| argument.kind() == "assignment_expression");
    left.filter(|it| it.kind() == "identifier")
}

/// An assignment names its parameter, and an expression with a `_` in it is a function.
pub fn argument<'t>(
    walker: &mut Walker<'t>,
    node: Node<'t>,
    place: (TermId, u32),
) -> Option<TermId> {
    if let Some(name) = label(node) {
        let found = Match::new(node, Role::Keyword).with(Part::Name, [name]);
        let found = found.with(Part::Value, node.field("right"));
        return Some(walker.deeper(|walker| walker.act(&found, Some(place))));
    }
    let leftmost = |it: &Node<'t>| it.field("value").or(it.field("function")).or(it.field("left"));
    let start = Some(node).filter(|it| it.kind() != "block").or(node.children().next());
    let mut chain = std::iter::successors(start, leftmost);
    if node.kind() == "wildcard" || !chain.any(|it| it.kind() == "wildcard") {
        return None;
    }
    let expected = walker.out.term(Term::Argument { call: place.0, index: place.1 });
    let closure = Closure { expected, unwritten: &["_"], ..Closure::default() };
    Some(walker.closure(&closure, |walker| walker.value(node)))
}

fn lambda<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let expected = walker.expected();
    let arrow = node.tokens().find(|it| matches!(it.text(), "=>" | "?=>")).map_or(0, Node::start);
    let written = node.children().filter(|it| it.end() <= arrow).flat_map(|it| match it.kind() {
        "bindings" => it.children().collect(),
        _ => vec![it],
    });
    let closure = Closure { parameters: written.collect(), expected, ..Closure::default() };
    walker.closure(&closure, |walker| {
        walker.statements(node.children().filter(|it| it.end() > arrow))
    })
}

fn cases<'t>(walker: &mut Walker<'t>, block: Node<'t>, subject: TermId) -> TermId {
    let results: Vec<TermId> = block.children().map(|it| case(walker, it, subject)).collect();
    walker.out.union(&results)
}

fn case<'t>(walker: &mut Walker<'t>, clause: Node<'t>, subject: TermId) -> TermId {
    as_code(walker, |walker| {
        let pattern = clause.field("pattern");
        if let Some(pattern) = pattern {
            walker.bind(pattern, subject);
        }
        walker.statements(clause.children().filter(|&it| Some(it) != pattern))
    })
}

pub fn bind<'t>(walker: &mut Walker<'t>, pattern: Node<'t>, value: TermId) {
    let inner = pattern.fields("pattern").filter(|it| it.is_named());
    match (pattern.kind(), pattern.field("type")) {
        ("typed_pattern", Some(ty)) => {
            let ty = walker.ty(ty);
            inner.for_each(|it| walker.bind(it, ty));
        }
        ("case_class_pattern", Some(ty)) if ty.text() == "Some" => {
            let held = walker.out.project(value, protocol::ELEMENT);
            inner.for_each(|it| walker.bind(it, held));
        }
        ("case_class_pattern", Some(ty)) => {
            let of = walker.named(ty);
            walker.out.site(EdgeKind::Reference, of, ty.start());
            for (part, index) in inner.zip(0..) {
                let field = walker.out.term(Term::Parameter { of, index });
                walker.bind(part, field);
            }
        }
        _ => {
            for part in pattern.children().filter(|it| it.kind() != "operator_identifier") {
                walker.bind(part, TermId::UNKNOWN);
            }
        }
    }
}
