//! The cost model of an audit: one conversation, priced as its records stream past.
//!
//! The unit is one uncached input token. What a tool returns is paid for once as a cache write, and
//! again as a cache read by every later request, until the conversation is compacted.

use std::collections::VecDeque;

use serde::Serialize;

use crate::clients::claude_code::transcripts::{Purpose, ToolResult, Usage};
use crate::summary::BRIEFING;

const CACHE_READ: f64 = 0.1;
const CACHE_WRITE: f64 = 1.25;
const OUTPUT: f64 = 5.0;
/// Of source code, which takes more tokens than prose.
const BYTES_PER_TOKEN: f64 = 2.7;
/// In tokens.
pub const LONG_CONTEXT: f64 = 200_000.0;
/// In tokens: the summary that a compaction writes, and what the agent then reads again.
const SUMMARY: f64 = 6_000.0;
const READ_AGAIN: f64 = 20_000.0;
/// A context that falls below this share of the one before was compacted, with or without a mark.
const SHRUNK: f64 = 0.7;
/// A request that reads less than this share of the one before from the cache has missed it.
const CACHED: f64 = 0.5;
/// Of an outlined file: the outline's size, and what the agent reads after all, in so many
/// requests.
const OUTLINE_SHARE: f64 = 0.05;
const READ_AFTER_ALL: f64 = 0.25;
const FOLLOW_UPS: f64 = 1.5;
/// Results follow their calls at once, so few are ever open.
const MOST_OPEN_CALLS: usize = 256;

/// The parts overlap: a large read may lie in a run of discovery, and beyond the long context.
#[derive(Default, Serialize)]
pub struct Totals {
    pub requests: u64,
    pub cost: f64,
    /// Counts the reads.
    pub large_reads: Share,
    /// Counts the requests in runs of two or more that only read and searched.
    pub discovery: Share,
    /// Counts the requests, and costs only what they carried beyond the limit.
    pub long_context: Share,
    /// Counts the requests, and costs what they paid over the cached price.
    pub cache_misses: Share,
    pub estimated_savings: Savings,
}

#[derive(Default, Serialize)]
pub struct Share {
    pub count: u64,
    pub cost: f64,
}

/// Each is net of what it would cost, and so may be negative.
#[derive(Default, Serialize)]
pub struct Savings {
    pub hooks: f64,
    /// At most: if one request did the work of each run of discovery.
    pub one_call: f64,
    pub compacting: f64,
}

/// The main thread of a session, or one subagent.
#[derive(Default)]
pub struct Conversation {
    /// In tokens, of the first request and of the last.
    first_context: f64,
    context: f64,
    was_compacted: bool,
    /// Whether the last request was counted in another transcript, which this one continues.
    is_copy: bool,
    open_calls: VecDeque<(String, Purpose)>,
    large_reads: Carried,
    /// What the hooks would have kept out of the context, less what they would have added.
    spared: Carried,
    /// Whether an outline would cost requests after the last one.
    has_follow_ups: bool,
    /// Of the last request: its cost, and whether it made calls and they all only looked.
    last_cost: f64,
    only_looked: Option<bool>,
    run_length: u64,
    run_opening_cost: f64,
    /// In tokens: how much smaller the context would be under an earlier compaction.
    dropped: f64,
}

/// Tokens in the context, and those that the next request will add.
#[derive(Default)]
struct Carried {
    old: f64,
    new: f64,
}

impl Carried {
    fn pay(&mut self, rate: f64) -> f64 {
        let cost = self.old * rate + self.new * CACHE_WRITE;
        self.old += std::mem::take(&mut self.new);
        cost
    }
}

impl Conversation {
    pub fn compact(&mut self) {
        self.was_compacted = true;
    }

    pub fn request(&mut self, usage: Usage, is_copy: bool, totals: &mut Totals) {
        let read = f64::from(usage.cache_read.unwrap_or(0));
        let fresh =
            f64::from(usage.uncached) + CACHE_WRITE * f64::from(usage.cache_write.unwrap_or(0));
        let context = f64::from(usage.uncached) + read + f64::from(usage.cache_write.unwrap_or(0));
        if context == 0.0 {
            // The client writes such replies itself, for errors and interruptions.
            return;
        }
        self.close_request(totals);
        let mut uncounted = Totals::default();
        let totals = if is_copy { &mut uncounted } else { totals };
        let before = std::mem::replace(&mut self.context, context);
        let starts_anew =
            std::mem::take(&mut self.was_compacted) || before == 0.0 || context < SHRUNK * before;
        if before == 0.0 {
            self.first_context = context;
        }
        if starts_anew {
            self.large_reads.old = 0.0;
            self.spared.old = 0.0;
            self.spared.new -= BRIEFING as f64 / BYTES_PER_TOKEN;
            self.dropped = 0.0;
        }
        self.is_copy = is_copy;
        self.last_cost = CACHE_READ * read + fresh;
        totals.requests += 1;
        totals.cost += self.last_cost;

        let has_missed = !starts_anew && read < CACHED * before;
        // The price of a token that an earlier request already carried.
        let rate = if has_missed { self.last_cost / context } else { CACHE_READ };
        if has_missed {
            totals.cache_misses.add((rate - CACHE_READ) * before.min(context));
        }
        if context > LONG_CONTEXT {
            totals.long_context.add((context - LONG_CONTEXT) * rate);
        }
        totals.large_reads.cost += self.large_reads.pay(rate);
        totals.estimated_savings.hooks += self.spared.pay(rate);
        if std::mem::take(&mut self.has_follow_ups) {
            totals.estimated_savings.hooks -= FOLLOW_UPS * CACHE_READ * before;
        }
        totals.estimated_savings.compacting += self.saving_by_compacting(rate);
    }

    pub fn call(&mut self, id: &str, purpose: Purpose) {
        self.only_looked = Some(self.only_looked != Some(false) && purpose != Purpose::Other);
        if self.open_calls.len() == MOST_OPEN_CALLS {
            self.open_calls.pop_front();
        }
        self.open_calls.push_back((id.into(), purpose));
    }

    /// `is_outlined` tells whether the hooks would answer a whole read of a path with an outline.
    pub fn result(
        &mut self,
        result: &ToolResult<'_>,
        min_lines: usize,
        is_outlined: impl Fn(&str) -> bool,
        totals: &mut Totals,
    ) {
        let at = self.open_calls.iter().position(|(id, _)| *id == result.call_id);
        let Some((_, Purpose::WholeRead { path })) = at.and_then(|at| self.open_calls.remove(at))
        else {
            return;
        };
        if result.lines > min_lines {
            let tokens = result.bytes as f64 / BYTES_PER_TOKEN;
            totals.large_reads.count += u64::from(!self.is_copy);
            self.large_reads.new += tokens;
            if is_outlined(&path) {
                self.spared.new += tokens * (1.0 - OUTLINE_SHARE - READ_AFTER_ALL);
                self.has_follow_ups = true;
            }
        }
    }

    /// Books the last request, whose calls are known only once it is over.
    pub fn close_request(&mut self, totals: &mut Totals) {
        if self.only_looked.take() != Some(true) || self.is_copy {
            self.run_length = 0;
            return;
        }
        self.run_length += 1;
        if self.run_length == 1 {
            self.run_opening_cost = self.last_cost;
            return;
        }
        if self.run_length == 2 {
            totals.discovery.add(self.run_opening_cost);
        }
        totals.discovery.add(self.last_cost);
        // What the run found would be paid for anyway. Only carrying the context again is spared.
        totals.estimated_savings.one_call += (CACHE_READ * self.context).min(self.last_cost);
    }

    fn saving_by_compacting(&mut self, rate: f64) -> f64 {
        let carried = self.context - self.dropped;
        let kept = self.first_context.min(LONG_CONTEXT / 4.0) + SUMMARY + READ_AGAIN;
        let mut price = 0.0;
        if carried > LONG_CONTEXT {
            price = CACHE_READ * carried + OUTPUT * SUMMARY + CACHE_WRITE * kept;
            self.dropped = self.context - kept;
        }
        self.dropped * rate - price
    }
}

impl Share {
    fn add(&mut self, cost: f64) {
        self.count += 1;
        self.cost += cost;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(read: u32, write: u32) -> Usage {
        Usage { uncached: 0, cache_read: Some(read), cache_write: Some(write) }
    }

    #[test]
    fn a_large_read_is_paid_for_until_the_compaction() {
        let (mut conversation, mut totals) = (Conversation::default(), Totals::default());
        conversation.request(usage(0, 10_000), false, &mut totals);
        conversation.call("a", Purpose::WholeRead { path: "a.ts".into() });
        conversation.result(
            &ToolResult { call_id: "a".into(), bytes: 27_000, lines: 400 },
            300,
            |_| true,
            &mut totals,
        );
        conversation.request(usage(10_000, 10_000), false, &mut totals);
        conversation.call("b", Purpose::Looking);
        conversation.request(usage(20_000, 0), false, &mut totals);
        conversation.compact();
        conversation.request(usage(0, 19_000), false, &mut totals);
        assert_eq!((totals.large_reads.count, totals.large_reads.cost.round()), (1, 13_500.0));
        assert_eq!((totals.discovery.count, totals.discovery.cost.round()), (2, 26_000.0));
        assert_eq!((totals.cache_misses.count, totals.cost.round()), (0, 51_750.0));
    }

    #[test]
    fn a_long_context_costs_its_excess_and_a_miss_the_difference_in_price() {
        let (mut conversation, mut totals) = (Conversation::default(), Totals::default());
        conversation.request(usage(0, 20_000), false, &mut totals);
        conversation.request(usage(20_000, 280_000), false, &mut totals);
        (0..20).for_each(|_| conversation.request(usage(300_000, 0), false, &mut totals));
        assert_eq!((totals.long_context.count, totals.long_context.cost.round()), (21, 210_000.0));
        assert_eq!(totals.estimated_savings.compacting.round(), 21.0 * 25_400.0 - 117_500.0);
        conversation.request(usage(0, 300_000), false, &mut totals);
        assert_eq!((totals.cache_misses.count, totals.cache_misses.cost.round()), (1, 345_000.0));
    }
}
