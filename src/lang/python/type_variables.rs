//! Generics in the older form, where `T = TypeVar("T")` makes generic whatever mentions `T`.

use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// The names of those that a module declares.
pub struct TypeVariables<'s>(Vec<&'s str>);

impl<'s> TypeVariables<'s> {
    pub fn of(source: &'s str) -> Self {
        let name = |at: usize| Some(source[..at].rsplit('\n').next()?.split_once('=')?.0.trim());
        Self(memchr::memmem::find_iter(source.as_bytes(), b"TypeVar(").filter_map(name).collect())
    }

    /// Gives a class those in its bases, and a function those in its parameters that no outer
    /// declaration has.
    pub fn introduce<'t>(&self, walker: &Walker<'t>, declaration: &mut Declaration<'t>) {
        if self.0.is_empty() || !declaration.generics.is_empty() {
            return;
        }
        let facts = &walker.out.facts;
        let outer = facts
            .scopes_from(walker.out.scope)
            .flat_map(|scope| facts.decls_in(facts.decl(scope).generics));
        let mut taken: Vec<&str> = outer.map(|id| facts.name(facts.decl(id).name)).collect();
        // `Generic[…]` comes last, and sets the order.
        let bases = declaration.bases.iter().rev().map(|base| base.0);
        for mention in
            bases.chain(declaration.parameters.iter().copied()).flat_map(Node::descendants)
        {
            if mention.kind() == "identifier"
                && self.0.contains(&mention.text())
                && !taken.contains(&mention.text())
            {
                taken.push(mention.text());
                declaration.generics.push(mention);
            }
        }
    }

    /// The module's variable stands for the bound: see [`bound`].
    pub fn apply_bounds<'t>(&self, walker: &mut Walker<'t>, decl: DeclId) {
        let parameters: Vec<DeclId> =
            walker.out.facts.decls_in(walker.out.facts.decl(decl).generics).collect();
        for parameter in parameters {
            let name = walker.out.decl(parameter).name;
            if self.0.contains(&walker.out.facts.name(name)) {
                let variable = walker.out.term(Term::Name { scope: DeclId::FILE, name });
                walker.out.decl(parameter).declared = walker.out.instance(variable, &[]);
            }
        }
    }
}

/// The value of a call of `TypeVar`: the class that bounds it, if any.
pub fn bound<'t>(walker: &mut Walker<'t>, call: &Invocation<'t>) -> TermId {
    let is_bound =
        |argument: Node<'_>| argument.field("name").is_some_and(|name| name.text() == "bound");
    let Some(&(argument, term)) = call.arguments.iter().find(|it| is_bound(it.0)) else {
        return TermId::UNKNOWN;
    };
    argument.field("value").and_then(Node::string).map_or(term, |quoted| walker.relative(quoted))
}
