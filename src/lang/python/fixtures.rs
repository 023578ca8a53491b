//! pytest hands a test, for each parameter, the value of the fixture that has its name.

use std::cell::OnceCell;

use super::YIELDED;
use crate::base::model::SymbolKind;
use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// The nearest comes first, as it does for pytest.
const CONFTESTS: [&str; 4] = [".conftest", "..conftest", "...conftest", "....conftest"];

#[derive(Default)]
pub struct Fixtures {
    conftests: OnceCell<TermId>,
}

impl Fixtures {
    pub fn declared<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, function: &Declaration<'t>) {
        if walker.is_local || !matches!(function.kind, SymbolKind::Function | SymbolKind::Method) {
            return;
        }
        let mut decorators = function.decorators.iter().copied();
        let fixture = decorators.find(|&it| walker.decorator_name(it).ends_with("fixture"));
        if fixture.is_some_and(|it| !it.text().contains("name=")) {
            provide(walker, decl, &function.name);
        }
        if fixture.is_some() || function.name.starts_with("test_") {
            self.request(walker, decl, function);
        }
    }

    fn request<'t>(&self, walker: &mut Walker<'t>, decl: DeclId, function: &Declaration<'t>) {
        let holders = std::iter::once(function.node).chain(function.node.ancestors());
        let decorators: Vec<Node<'t>> = holders
            .filter(|it| matches!(it.kind(), "function_definition" | "class_definition"))
            .flat_map(|it| walker.decorators_of(it))
            .collect();
        let facts = &walker.out.facts;
        let parameters: Vec<DeclId> = facts.decls_in(facts.decl(decl).items).collect();
        for id in parameters {
            let parameter = *walker.out.decl(id);
            let name = walker.out.facts.name(parameter.name).to_owned();
            // A decorator that mentions the name, as `parametrize` does, supplies the value itself.
            let is_supplied = decorators.iter().any(|it| it.text().contains(&name));
            if is_supplied
                || parameter.declared != TermId::UNKNOWN
                || parameter.traits.intersects(Traits::OPTIONAL | Traits::REST)
            {
                continue;
            }
            let is_in_file =
                name != function.name && walker.out.source.contains(&format!("def {name}("));
            walker.out.decl(id).value = if is_in_file {
                walker.out.lookup(hidden_name(&name))
            } else {
                let conftests = *self.conftests.get_or_init(|| {
                    let modules = CONFTESTS.map(|module| walker.out.silent_import(module));
                    walker.out.intersection(&modules)
                });
                walker.out.member(conftests, hidden_name(&name))
            };
        }
    }
}

/// The value has a name of its own, so that a plain function is never taken for a fixture.
fn hidden_name(fixture: &str) -> String {
    format!("<fixture {fixture}>")
}

fn provide(walker: &mut Walker<'_>, function: DeclId, name: &str) {
    let facts = &walker.out.facts;
    let mut inner = facts.decls.iter().skip(function.0 as usize);
    let yields = inner.any(|it| it.parent == function && facts.name(it.name) == YIELDED);
    let value = if yields {
        let declared = walker.out.decl(function).declared;
        let yielded = walker.inside(function, |walker| walker.out.lookup(YIELDED));
        walker.out.project(declared, protocol::ELEMENT).or(yielded)
    } else {
        let callee = walker.out.term(Term::Decl(function));
        walker.out.result_of(callee)
    };
    let hidden = walker.out.declare(hidden_name(name), Shape::Variable);
    walker.out.decl(hidden).value = value;
}
