//! Calls with their trailing lambdas, and the scope functions such as `let` and `apply`.

use super::ktor;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn call<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let Some(found) = parts(node) else { return walker.children(node) };
    scope_function(walker, &found).unwrap_or_else(|| {
        let call = walker.call(&found);
        ktor::route(walker, &found, call);
        call
    })
}

/// The grammar reads `f(a) { }` as a call of a call, and `f<T> { }` as two comparisons.
pub(super) fn parts(node: Node<'_>) -> Option<Match<'_>> {
    let found = Match::new(node, Role::Call);
    if node.kind() == "binary_expression" {
        let left = node.field("left").filter(|left| left.has_token("<"))?;
        let found = found.with(Part::Callee, left.field("left"));
        let found = found.with(Part::TypeArgument, left.field("right"));
        return Some(found.with(Part::Argument, node.field("right")));
    }
    let trailing = node.child("annotated_lambda").and_then(|it| it.child("lambda_literal"));
    let first = node.children().next()?;
    let is_split = node.child("value_arguments").is_none()
        && first.kind() == "call_expression"
        && first.child("annotated_lambda").is_none();
    let head = if is_split { first } else { node };
    let listed = |kind| head.child(kind).into_iter().flat_map(Node::children);
    let found = found.with(Part::Callee, head.children().next());
    let found = found.with(Part::TypeArgument, listed("type_arguments"));
    Some(found.with(Part::Argument, listed("value_arguments").chain(trailing)))
}

/// These are extensions of every type, which hand their receiver to a lambda.
/// <https://kotlinlang.org/docs/scope-functions.html>
fn scope_function<'t>(walker: &mut Walker<'t>, call: &Match<'t>) -> Option<TermId> {
    let callee = walker.classify(call.get(Part::Callee)?);
    let arguments: Vec<Node<'t>> = call.all(Part::Argument).collect();
    let (name, subject, lambda) = match arguments[..] {
        [lambda] if callee.role == Role::Member => {
            (callee.get(Part::Name)?.text(), callee.get(Part::Object)?, lambda)
        }
        [subject, lambda] if callee.node.text() == "with" => ("run", subject, lambda),
        _ => return None,
    };
    let (is_this, gives_subject) = match name {
        _ if lambda.kind() != "lambda_literal" => return None,
        "let" | "use" => (false, false),
        "also" | "takeIf" | "takeUnless" => (false, true),
        "run" => (true, false),
        "apply" => (true, true),
        _ => return None,
    };
    let subject = walker.value(subject);
    let closure = match is_this {
        true => Closure::default(),
        false => Closure { subject, ..closure_of(lambda) },
    };
    let function = walker.closure(&closure, |walker| {
        if is_this {
            walker.this = subject;
            walker.enter_receiver(subject);
        }
        code(walker, lambda)
    });
    Some(if gives_subject { subject } else { walker.out.result_of(function) })
}

pub fn lambda<'t>(walker: &mut Walker<'t>, node: Node<'t>) -> TermId {
    let expected = walker.expected();
    walker.closure(&Closure { expected, ..closure_of(node) }, |walker| {
        let receiver = walker.out.project(expected, protocol::RECEIVER);
        walker.enter_receiver(receiver);
        if receiver.known().is_some() {
            let receivers = walker.out.terms(&[receiver, walker.this]);
            walker.this = walker.out.term(Term::FirstKnown(receivers));
        }
        code(walker, node)
    })
}

fn closure_of(lambda: Node<'_>) -> Closure<'_> {
    let written = lambda.child("lambda_parameters").into_iter().flat_map(Node::children);
    Closure { parameters: written.collect(), unwritten: &["it"], ..Closure::default() }
}

fn code<'t>(walker: &mut Walker<'t>, lambda: Node<'t>) -> TermId {
    walker.statements(lambda.children().filter(|it| it.kind() != "lambda_parameters"))
}
