//! Tells the uses that provably mean no symbol from those that merely could not be followed.

use super::edges::Outcome;
use super::evaluate::Evaluator;
use super::value::*;
use crate::base::model::{Doubt, EdgeKind};
use crate::lang::facts::scopes::Word;
use crate::lang::facts::*;

impl<'a> Evaluator<'a> {
    /// Why a site that reached no symbol may still mean one. `None` is a proof that it does not.
    pub fn doubt(
        &mut self,
        site: &SiteFacts,
        named: TermId,
        found: &Lookup<'a>,
        outcomes: &[Outcome<'a>],
    ) -> Option<Doubt> {
        if self.unit.family.is_outlined {
            return Some(Doubt::Outlined);
        }
        let is_unknown = outcomes.contains(&Outcome::Unknown);
        if outcomes.contains(&Outcome::Ambiguous) {
            return Some(Doubt::Ambiguous);
        }
        if is_unknown && self.has_hit_limit {
            return Some(Doubt::Limit);
        }
        let doubt = match (self.unit.facts.term(named), found) {
            (_, Lookup::Outside(Value::Unresolved(_))) => Some(Doubt::Package),
            (Term::Qualifier(inner), _) => return self.doubt(site, inner, found, outcomes),
            (Term::Name { scope, .. }, Lookup::Outside(Value::Undeclared)) => {
                let facts = &self.unit.facts;
                let may_be_member = self.semantics.implicit_receiver
                    && facts.scopes_from(scope).any(|id| facts.decl(id).shape.has_members());
                Some(if may_be_member { Doubt::Inherited } else { Doubt::Undeclared })
            }
            (Term::Name { .. }, Lookup::Value(_)) if is_unknown => {
                Some(if self.unit.facts.has_unseen_names { Doubt::Global } else { Doubt::Import })
            }
            (_, Lookup::Outside(Value::Undeclared)) => Some(Doubt::Undeclared),
            (Term::Member { of, .. }, Lookup::Outside(_) | Lookup::Value(_) | Lookup::Any(_)) => {
                self.doubt_about_receiver(site, of, is_unknown)
            }
            _ => is_unknown.then_some(Doubt::Receiver),
        };
        doubt.map(|doubt| if site.is_key { Doubt::Key } else { doubt })
    }

    fn doubt_about_receiver(
        &mut self,
        site: &SiteFacts,
        receiver: TermId,
        is_unknown: bool,
    ) -> Option<Doubt> {
        let space = match site.kind {
            EdgeKind::Call | EdgeKind::Reference | EdgeKind::Write => Space::Value,
            EdgeKind::Import => Space::Any,
            _ => Space::Type,
        };
        let value = self.qualifier(self.unit, receiver, &Env::default(), space);
        let is_open = self.semantics.open_library_values;
        // `os.getenv()` is the library's, while `settings.THEME` or `context.user.greet()` may have
        // been put there by the repository.
        let names_an_export = space != Space::Value
            || site.kind == EdgeKind::Call
                && matches!(self.unit.facts.term(receiver), Term::Name { .. } | Term::Import(_));
        let doubt_about = |part: &Value<'a>| match part {
            Value::FromLibrary => Some(Doubt::Library),
            Value::Undeclared if self.semantics.known_globals.is_some() => Some(Doubt::Library),
            Value::Opaque(_) if is_open || is_unknown => Some(Doubt::Library),
            Value::Library(_) if is_open && !names_an_export => Some(Doubt::Library),
            Value::Unresolved(_) => Some(Doubt::Package),
            Value::Module(_) | Value::Folder(_) if is_unknown => Some(Doubt::Import),
            _ if is_unknown && site.kind == EdgeKind::Import => Some(Doubt::Import),
            _ if is_unknown => Some(Doubt::Receiver),
            // The type lacks the member, and a library's base or another alternative may have it.
            Value::Object(ty, _) | Value::Type(ty, _) if !ty.unit.is_prelude => {
                (is_open || value.alternatives().len() > 1).then_some(Doubt::Library)
            }
            Value::Object(ty, _) | Value::Type(ty, _) => {
                ty.children_named(Word::new(protocol::OPEN)).next().map(|_| Doubt::Library)
            }
            Value::Intersection(_) => Some(Doubt::Library),
            Value::Function(..) if is_open => Some(Doubt::Library),
            _ => None,
        };
        value.alternatives().iter().find_map(doubt_about)
    }
}
