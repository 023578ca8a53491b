//! Calls and annotations, as they are written.

use super::{Token, arguments, option, places, string, template};
use crate::base::model::Lines;

/// In tokens. Type arguments that are longer are taken for comparisons.
const LONGEST_GENERICS: usize = 24;

pub struct Call<'t, 's> {
    pub name: &'s str,
    pub lines: Lines,
    /// What precedes the name and what follows the arguments, within the same brackets.
    pub before: &'t [Token<'s>],
    pub after: &'t [Token<'s>],
    pub inside: &'t [Token<'s>],
}

impl<'t, 's> Call<'t, 's> {
    pub fn at(before: &'t [Token<'s>], from: &'t [Token<'s>]) -> Option<Self> {
        let (name, mut rest) = from.split_first()?;
        let word = name.word()?;
        if rest.first()?.is("<") {
            let mut pairs = rest.windows(2).take(LONGEST_GENERICS);
            rest = &rest[pairs.position(|it| it[0].is(">") && it[1].is("("))? + 1..];
        }
        let (group, after) = rest.split_first().filter(|(group, _)| group.is("("))?;
        let lines = Lines { start: name.line, end: group.end_line };
        Some(Self { name: word, lines, before, after, inside: &group.inner })
    }

    pub fn arguments(&self) -> impl Iterator<Item = &'t [Token<'s>]> + use<'t, 's> {
        arguments(self.inside)
    }

    /// Empty when there is none.
    pub fn argument(&self, at: usize) -> &'t [Token<'s>] {
        self.arguments().nth(at).unwrap_or_default()
    }

    pub fn string(&self, at: usize) -> Option<&'s str> {
        string(self.argument(at))
    }

    /// An argument as a path, with a hole for each part that is not literal.
    pub fn path(&self, at: usize) -> String {
        template(self.argument(at))
    }

    pub fn option(&self, key: &str) -> Option<&'t [Token<'s>]> {
        option(self.inside, key)
    }

    /// The name that it is called on.
    pub fn receiver(&self) -> Option<&'t Token<'s>> {
        match self.before {
            [.., receiver, dot] if is_dot(dot) => Some(receiver),
            _ => None,
        }
    }

    /// The variable that the statement around it sets.
    pub fn assigned_to(&self) -> Option<&'s str> {
        let is_chain =
            |token: &&Token<'_>| token.word().is_some() || is_dot(token) || token.is("(");
        let mut before = self.before.iter().rev().skip_while(is_chain);
        before.next().filter(|mark| mark.is("=") || mark.is(":="))?;
        before.next()?.word()
    }
}

fn is_dot(token: &Token<'_>) -> bool {
    [".", "->", "::", "?."].iter().any(|dot| token.is(dot))
}

/// At any depth, in source order.
pub fn calls<'t, 's>(tokens: &'t [Token<'s>]) -> impl Iterator<Item = Call<'t, 's>> {
    places(tokens).filter_map(|(before, from)| Call::at(before, from))
}

/// A call, and those that follow it in `a().b().c()`.
pub fn chain<'t, 's>(first: Call<'t, 's>) -> Vec<Call<'t, 's>> {
    let next = |call: &Call<'t, 's>| {
        let (_, rest) = call.after.split_first().filter(|(dot, _)| is_dot(dot))?;
        Call::at(&[], rest)
    };
    std::iter::successors(Some(first), next).collect()
}

/// Every `@A(…)`, `#[A(…)]` and `[A(…)]`, by the last part of its name.
pub struct Annotations<'t, 's>(Vec<Call<'t, 's>>);

pub fn annotations<'t, 's>(tokens: &'t [Token<'s>]) -> Annotations<'t, 's> {
    let annotation = |mut from: &'t [Token<'s>]| {
        while let [_, dot, rest @ ..] = from
            && (is_dot(dot) || dot.is("\\"))
        {
            from = rest;
        }
        let name = from.first()?;
        let lines = Lines { start: name.line, end: name.line };
        let bare = Call { name: name.word()?, lines, before: &[], after: &[], inside: &[] };
        Some(Call::at(&[], from).unwrap_or(bare))
    };
    let mut all = Vec::new();
    for (_, from) in places(tokens) {
        match from {
            [at, rest @ ..] if at.is("@") => all.extend(annotation(rest)),
            [list, ..] if list.is("[") => all.extend(arguments(&list.inner).filter_map(annotation)),
            _ => {}
        }
    }
    Annotations(all)
}

impl<'t, 's> Annotations<'t, 's> {
    pub fn on(&self, symbol: crate::snapshot::Symbol<'_>) -> impl Iterator<Item = &Call<'t, 's>> {
        let head = Lines { start: symbol.lines().start, end: symbol.line() };
        self.0.iter().filter(move |annotation| head.contains(annotation.lines.start))
    }

    pub fn named(&self, symbol: crate::snapshot::Symbol<'_>, name: &str) -> Option<&Call<'t, 's>> {
        self.on(symbol).find(|annotation| annotation.name == name)
    }
}
