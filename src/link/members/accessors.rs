//! The getters and setters that another language reads and writes as properties:
//! <https://kotlinlang.org/docs/java-interop.html#getters-and-setters>.

use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;
use crate::link::evaluate::Evaluator;
use crate::link::unit::Unit;
use crate::link::value::*;

impl<'a> Evaluator<'a> {
    /// `found` is what the name itself leads to. A getter comes before the field that it guards.
    pub fn getter_for(
        &mut self,
        receiver: &Value<'a>,
        word: Word<'a>,
        found: &Lookup<'a>,
    ) -> Option<Lookup<'a>> {
        if !receiver.is_own() || found.decls().iter().any(|it| it.unit.reads_accessors()) {
            return None;
        }
        let mut letters = word.text.chars();
        let name = format!("get{}{}", letters.next()?.to_uppercase(), letters.as_str());
        // Members are found by the hash alone, so the text need not outlive this call.
        let getter = Word { hash: Word::new(&name).hash, ..word };
        let Lookup::Decls(mut decls, env) = self.own_member(receiver, getter, Space::Callee) else {
            return None;
        };
        decls.retain(|&it| is_getter(it));
        (!decls.is_empty()).then_some(Lookup::Decls(decls, env))
    }
}

fn is_getter(decl: DeclRef<'_>) -> bool {
    decl.shape() == Shape::Function
        && !decl.unit.reads_accessors()
        && decl.word().text.starts_with("get")
        && decl.parameters().len() == 0
}

/// Whether a term reads a getter as a property, and so has the getter's result for its value.
pub fn is_read_getter(unit: &Unit, term: TermId, value: &Value<'_>) -> bool {
    let Value::Function(functions, _) = value else { return false };
    unit.reads_accessors()
        && is_getter(functions[0])
        && functions[0].word().text != unit.last_name(term)
}

/// Where an assignment leads, given where a read of the same name would.
pub fn setter_for(found: Lookup<'_>) -> Lookup<'_> {
    let Some(getter) = found.decls().first().copied().filter(|&it| is_getter(it)) else {
        return found;
    };
    let property = getter.word().text.strip_prefix("get");
    let is_setter = |it: &DeclRef<'_>| {
        it.word().text.strip_prefix("set") == property && it.parameters().len() == 1
    };
    let setters: Decls<'_> = getter.parent().children().filter(is_setter).collect();
    if setters.is_empty() { Lookup::UNKNOWN } else { Lookup::Decls(setters, Env::default()) }
}
