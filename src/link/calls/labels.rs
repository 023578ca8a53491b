//! Pairs the arguments of a call with parameters, where labels decide and not places.

use super::Call;
use crate::lang::facts::*;
use crate::link::value::DeclRef;

pub enum Pairing<'a> {
    /// Neither the call nor the function has a label.
    ByPlace,
    /// The parameter of each argument.
    Found(Vec<DeclRef<'a>>),
    Misfit,
}

pub fn pair<'a>(function: DeclRef<'a>, call: &Call<'a>) -> Pairing<'a> {
    let facts = &call.unit.facts;
    let labels = facts.terms_in(call.arguments).map(|argument| label_in(facts, argument));
    let demands_labels = function.parameters().any(|it| demanded_label(it).is_some());
    if !demands_labels && labels.clone().all(|label| label.is_none()) {
        return Pairing::ByPlace;
    }
    by_label(function, &labels.collect::<Vec<_>>()).map_or(Pairing::Misfit, Pairing::Found)
}

fn by_label<'a>(function: DeclRef<'a>, labels: &[Option<&str>]) -> Option<Vec<DeclRef<'a>>> {
    let parameters: Vec<DeclRef<'a>> = function.parameters().collect();
    let is_required = |it: &DeclRef<'a>| !it.is(Traits::OPTIONAL | Traits::REST);
    let mut paired: Vec<DeclRef<'a>> = Vec::new();
    for (index, &label) in labels.iter().enumerate() {
        let mut free = parameters.iter().copied().filter(|it| !paired.contains(it));
        let parameter = match label {
            Some(protocol::TRAILING) => {
                let mut left = free.filter(|&it| !labels[index..].contains(&Some(label_of(it))));
                left.clone().rfind(is_required).or_else(|| left.next_back())
            }
            Some(label) => free.find(|&it| label_of(it) == label),
            None => {
                let rest = paired.last().copied().filter(|last| last.is(Traits::REST));
                rest.or_else(|| free.find(|&it| demanded_label(it).is_none()))
            }
        };
        paired.push(parameter?);
    }
    parameters.iter().filter(|it| is_required(it)).all(|it| paired.contains(it)).then_some(paired)
}

/// What a call names a parameter by.
pub fn label_of(parameter: DeclRef<'_>) -> &str {
    demanded_label(parameter).unwrap_or(parameter.word().text)
}

/// Functions that demand different labels are different functions, whatever their types.
pub fn demand_the_same(one: DeclRef<'_>, other: DeclRef<'_>) -> bool {
    one.parameters().zip(other.parameters()).all(|(a, b)| demanded_label(a) == demanded_label(b))
}

fn demanded_label(parameter: DeclRef<'_>) -> Option<&str> {
    label_in(&parameter.unit.facts, parameter.decl().expected)
}

fn label_in(facts: &Facts, term: TermId) -> Option<&str> {
    match facts.term(term) {
        Term::Labelled { label, .. } => Some(facts.name(label)),
        _ => None,
    }
}
