//! What the hooks saved an agent, less all that they cost it. An estimate that leans against us.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::memory::usage::{Kind, Record};
use crate::render::page::CHARS_PER_TOKEN;

/// In public transcripts one more request costs about 13,000 input tokens, and a token that enters
/// the context costs
/// 5.5 times its price, being cached once and read by some 43 later requests. This is the one over
/// the other.
const TOKENS_A_REQUEST: i64 = 2400;
/// An agent's query this soon after a denial is put down to it.
const FOLLOW_UP_SECONDS: u64 = 120;

pub const METHOD: &str = "A token is taken as 4 bytes, and an extra request as 2,400 tokens of \
                          context. A denial that stood gains what the call would have returned; \
                          an overridden one gains nothing. Reads of the denied file, and an \
                          agent's queries in the next two minutes, count as extra requests; after \
                          a denied search, only the first. Calls that an answer or added context \
                          made needless cannot be seen, and count as nothing.";

#[derive(Serialize)]
pub struct Saving {
    pub net_tokens: i64,
    pub items: Vec<Item>,
    pub method: &'static str,
}

#[derive(Serialize)]
pub struct Item {
    pub what: &'static str,
    pub count: usize,
    /// A loss is negative.
    pub tokens: i64,
}

/// Each is a line of the account, in the order of [`ENTRIES`].
#[derive(Clone, Copy)]
enum Entry {
    Displaced,
    Answers,
    Overridden,
    FollowUps,
    Requests,
    Summaries,
    Context,
}

const ENTRIES: [&str; 7] = [
    "results that denials replaced",
    "answers given in their place",
    "denials that were overridden",
    "reads and queries after a denial",
    "extra requests for those two",
    "summaries at the start",
    "other added context",
];

struct Denial<'a> {
    record: &'a Record,
    is_overridden: bool,
    /// The size of each.
    follow_ups: Vec<u64>,
}

impl Saving {
    pub fn of(records: &[Record]) -> Self {
        let mut items = ENTRIES.map(|what| Item { what, count: 0, tokens: 0 });
        let mut book = |entry: Entry, tokens: i64| {
            let item = &mut items[entry as usize];
            (item.count, item.tokens) = (item.count + 1, item.tokens + tokens);
        };
        for Denial { record, is_overridden, follow_ups } in denials(records) {
            if is_overridden {
                book(Entry::Overridden, -tokens(record.bytes));
                book(Entry::Requests, -TOKENS_A_REQUEST);
            } else {
                book(Entry::Displaced, tokens(record.displaced.unwrap_or(0)));
                book(Entry::Answers, -tokens(record.bytes));
            }
            // A plain search is as a rule followed by reads too, so not all of them are the
            // denial's doing.
            let charged = if record.kind == Kind::DeniedSearch { 1 } else { usize::MAX };
            for &bytes in follow_ups.iter().take(charged) {
                book(Entry::FollowUps, -tokens(bytes));
                book(Entry::Requests, -TOKENS_A_REQUEST);
            }
        }
        for record in records.iter().filter(|record| record.kind == Kind::Context) {
            book(
                if record.name == "summary" { Entry::Summaries } else { Entry::Context },
                -tokens(record.bytes),
            );
        }
        Self {
            net_tokens: items.iter().map(|item| item.tokens).sum(),
            items: items.into(),
            method: METHOD,
        }
    }
}

fn denials(records: &[Record]) -> Vec<Denial<'_>> {
    let mut denials: Vec<Denial<'_>> = Vec::new();
    // After compaction the same call may be denied again, under the same id.
    let mut newest: FxHashMap<&str, usize> = FxHashMap::default();
    for record in records {
        let named = record.denial.as_deref().and_then(|id| newest.get(id).copied());
        match (record.kind, named) {
            (Kind::DeniedRead | Kind::DeniedSearch, _) => {
                newest.extend(record.denial.as_deref().map(|id| (id, denials.len())));
                denials.push(Denial { record, is_overridden: false, follow_ups: Vec::new() });
            }
            (Kind::Override, Some(at)) => denials[at].is_overridden = true,
            (Kind::FollowUp, Some(at)) => denials[at].follow_ups.push(record.bytes),
            (Kind::Shell | Kind::Mcp, _) => {
                let is_recent = |denial: &&mut Denial<'_>| {
                    !denial.is_overridden
                        && record.time.saturating_sub(denial.record.time) <= FOLLOW_UP_SECONDS
                };
                if let Some(denial) = denials.last_mut().filter(is_recent) {
                    denial.follow_ups.push(record.bytes);
                }
            }
            _ => {}
        }
    }
    denials
}

/// A size from a damaged log must not overflow the sums.
pub fn tokens(bytes: u64) -> i64 {
    (bytes.min(u32::MAX.into()) / CHARS_PER_TOKEN as u64) as i64
}
