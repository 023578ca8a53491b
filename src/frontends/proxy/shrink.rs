//! One request, shortened: what to send, what to send if that is refused, and what to remember
//! afterwards.

use std::path::Path;

use bytes::Bytes;

use super::conversation::{Journal, ReplacementKind};
use super::history::History;
use super::plan::plan;

pub struct Shrunk {
    pub body: Bytes,
    pub unconfirmed: Option<Unconfirmed>,
}

/// The changes of a request that the API has not seen before.
pub struct Unconfirmed {
    /// The request with only those that it has accepted.
    pub fallback: Bytes,
    pub changes: Vec<(ReplacementKind, String)>,
    pub journal: Journal,
}

/// `None` when the request goes on as it came. `journals` is the folder of the conversations.
pub fn shrink(original: &Bytes, journals: &Path, may_rewrite: bool) -> Option<Shrunk> {
    let history = History::parse(original)?;
    let journal = Journal::of(journals, history.fingerprint);
    let mut changes = plan(&history, &journal.read(), may_rewrite);
    // A change that could not be recorded might be missing from the next request.
    if !changes.is_empty() && journal.touch().is_err() {
        changes.retain(|change| !change.is_new);
    }
    let with = |has_new: bool| {
        let chosen = changes.iter().filter(|change| has_new || !change.is_new);
        history.with_texts(chosen.map(|change| (change.at, change.text.as_str()))).map(Bytes::from)
    };
    let new = changes.iter().filter(|change| change.is_new);
    let new: Vec<_> =
        new.map(|change| (change.kind, history.exchanges[change.at].id.to_owned())).collect();
    let unconfirmed = (!new.is_empty()).then(|| Unconfirmed {
        fallback: with(false).unwrap_or_else(|| original.clone()),
        changes: new,
        journal,
    });
    Some(Shrunk { body: with(true)?, unconfirmed })
}
