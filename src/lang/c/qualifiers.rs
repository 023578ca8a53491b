//! What a declaration says beyond its type's name: `const`, pointers and references.

use crate::lang::facts::*;
use crate::lang::treesitter::*;

/// Of what `declarator` declares in `holder`, or for a function of its result.
pub fn of(holder: Node<'_>, declarator: Option<Node<'_>>) -> Traits {
    let mut traits = Traits::empty();
    traits.set(Traits::CONST, has_const(holder));
    let nested = std::iter::successors(declarator, |it| {
        it.field("declarator")
            .or(it.children().last().filter(|it| it.kind().ends_with("declarator")))
    });
    for part in nested {
        match part.kind().trim_start_matches("abstract_") {
            "pointer_declarator" | "array_declarator" => {
                traits |= Traits::INDIRECT | Traits::POINTER
            }
            "reference_declarator" => traits |= Traits::INDIRECT,
            "function_declarator" => traits.set(Traits::CONST_RECEIVER, has_const(part)),
            _ => {}
        }
    }
    traits
}

fn has_const(node: Node<'_>) -> bool {
    node.children().any(|it| it.kind() == "type_qualifier" && it.text() == "const")
}

/// A pointer to a class is taken for the class, but a pointer to a `char` is no `char`.
pub fn apply(walker: &mut Walker<'_>, id: DeclId, traits: Traits) {
    walker.out.decl(id).traits |= traits;
    let Decl { declared, value, .. } = *walker.out.decl(id);
    if let Term::Scalar(name) = walker.out.facts.term(declared.or(value))
        && traits.contains(Traits::POINTER)
    {
        let pointer = format!("{}*", walker.out.facts.name(name).trim_end_matches('*'));
        let pointer = Term::Scalar(walker.out.name(pointer));
        walker.out.decl(id).declared = walker.out.term(pointer);
    }
}
