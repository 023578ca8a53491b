//! The names that RSpec gives to an example group: `let`, `subject` and `described_class`.

use crate::lang::facts::*;
use crate::lang::treesitter::*;

pub fn called<'t>(walker: &mut Walker<'t>, call: &Invocation<'t>) {
    let (Some(&(first, described)), Some(&(_, last))) =
        (call.arguments.first(), call.arguments.last())
    else {
        return;
    };
    let Term::Decl(block) = walker.out.facts.term(last) else { return };
    match call.node.field("method").map_or("", Node::text) {
        verb @ ("let" | "let!" | "subject" | "subject!")
            if call.receiver.is_none() && walker.is_local =>
        {
            let value = walker.out.result_of(last);
            let given = (first.kind() == "simple_symbol").then(|| first.text().trim_matches(':'));
            for name in given.into_iter().chain(verb.starts_with("subject").then_some("subject")) {
                let decl = walker.out.declare(name, Shape::Variable);
                walker.out.decl(decl).value = value;
            }
        }
        "describe" if matches!(first.kind(), "constant" | "scope_resolution") => {
            let instance = walker.out.result_of(described);
            for (name, value) in [("described_class", described), ("subject", instance)] {
                let facts = &walker.out.facts;
                let mut inner = facts.decls.iter().skip(block.0 as usize);
                if !inner.any(|it| it.parent == block && facts.name(it.name) == name) {
                    let decl = walker.out.declare_in(block, name, Shape::Variable);
                    walker.out.decl(decl).value = value;
                }
            }
        }
        _ => {}
    }
}
