//! Which results of a request are shortened. A pure function of the request and of what the API
//! accepted before.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::conversation::{Conversation, ReplacementKind};
use super::history::{Exchange, History};
use super::rewrite::{self, Superseded};

/// A stub for fewer bytes would save next to nothing, and read worse.
const SMALLEST_DUPLICATE: usize = 512;

pub struct Replacement {
    /// The index of its exchange.
    pub at: usize,
    pub kind: ReplacementKind,
    pub text: String,
    /// Whether the API has yet to accept it.
    pub is_new: bool,
}

/// Gives the replacements in the order of the request.
pub fn plan(
    history: &History<'_>,
    conversation: &Conversation,
    may_rewrite: bool,
) -> Vec<Replacement> {
    let may_change = !conversation.is_frozen && !history.is_cleared_upstream;
    let mut changes = Vec::new();
    let mut firsts: FxHashMap<(usize, &[&str]), usize> = FxHashMap::default();
    // Whole results that no stub relies on.
    let mut is_free = vec![false; history.exchanges.len()];
    for (at, exchange) in
        history.exchanges.iter().enumerate().filter(|(_, it)| it.size() >= SMALLEST_DUPLICATE)
    {
        let accepted = conversation.accepted(exchange.id);
        if let Some(text) = (accepted == Some(ReplacementKind::Rewrite))
            .then(|| rewrite::shortened(exchange))
            .flatten()
        {
            changes.push(Replacement { at, kind: ReplacementKind::Rewrite, text, is_new: false });
            continue;
        }
        let may_stub = may_change && !(exchange.is_bound && history.drops_thinking_silently);
        match firsts.entry((exchange.compactions, &exchange.texts)) {
            Entry::Occupied(first) if may_stub || accepted.is_some() => {
                let text = stub(&history.exchanges[*first.get()]);
                changes.push(Replacement {
                    at,
                    kind: ReplacementKind::Duplicate,
                    text,
                    is_new: accepted.is_none(),
                });
                is_free[*first.get()] = false;
            }
            Entry::Occupied(_) => {}
            Entry::Vacant(place) => is_free[*place.insert(at)] = true,
        }
    }
    if may_change && may_rewrite {
        let superseded = Superseded::among(&history.exchanges);
        let open =
            history.exchanges.iter().enumerate().filter(|&(at, it)| is_free[at] && !it.is_bound);
        changes.extend(open.filter(|&(at, _)| superseded.holds(at)).filter_map(
            |(at, exchange)| {
                Some(Replacement {
                    at,
                    kind: ReplacementKind::Rewrite,
                    text: rewrite::shortened(exchange)?,
                    is_new: true,
                })
            },
        ));
        changes.sort_by_key(|change| change.at);
    }
    changes
}

/// Conversations that were sent with this wording depend on it: to change it would cost each its
/// thinking.
fn stub(first: &Exchange<'_>) -> String {
    let about = rewrite::subject(first).map(|subject| format!(" ({subject})")).unwrap_or_default();
    format!(
        "[codegraph: identical to the result of the earlier {} call {}{about}, so not repeated]",
        first.tool, first.id
    )
}
