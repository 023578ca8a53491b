//! Which symbols an answer shows, how much of each, and in what order.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::base::text::mark_prose;
use crate::graph::{Context, edges};
use crate::render::excerpt::{Excerpt, size};
use crate::search::intent::Intent;
use crate::search::neighbours::Neighbours;
use crate::search::relevance::Relevance;
use crate::search::{by_keywords, weights};
use crate::snapshot::{File, Symbol};

/// In lines that are not blank. A function up to this long is shown whole or not at all.
const LONGEST_WHOLE: usize = 80;
const NEARLY_FITTING: f32 = 1.3;
/// In lines. A longer class is better told by its members.
const LONGEST_CLASS: u32 = 45;
/// In lines. A constant or a type up to this long comes with the code that uses it.
const LONGEST_SUPPORT: u32 = 8;
/// So many of the best symbols get their constants and types.
const SUPPORTED: usize = 4;
/// In bytes. With less room, a folded function would say nothing.
const SMALLEST_FOLD: usize = 700;
/// A type with more uses is common knowledge, and no part of this answer.
const MOST_SUPPORT_USES: usize = 25;
/// In bytes. With less, a folded function keeps nothing but its first line.
const LEAST_FOLD_ROOM: f32 = 300.0;

#[derive(Serialize)]
pub struct Passage {
    #[serde(flatten)]
    pub excerpt: Excerpt,
    /// In bytes. With less than its size, it is folded.
    #[serde(skip)]
    pub room: usize,
}

struct Candidate<'a> {
    symbol: Symbol<'a>,
    /// As a share of the best weight.
    weight: f32,
    passage: Passage,
}

/// Reads each file once.
struct Reader<'a, 'c> {
    cx: &'c Context<'a>,
    texts: FxHashMap<File<'a>, Option<String>>,
}

/// Takes the symbols with the most weight for their size until the room is full, or until the rest
/// weigh too little. So a narrow question gets a short answer.
pub fn choose<'a>(
    cx: &Context<'a>,
    relevance: &Relevance<'a>,
    weights: &[(Symbol<'a>, f32)],
    on_path: &[Symbol<'a>],
    neighbours: &mut Neighbours<'a>,
    room: usize,
) -> Vec<Passage> {
    let mut reader = Reader { cx, texts: FxHashMap::default() };
    let mut candidates = candidates(&mut reader, relevance, weights, on_path, room);
    let density =
        |it: &Candidate<'_>| it.weight / (it.passage.room as f32).powf(weights::SIZE_PENALTY);
    // The best match is shown whatever its size.
    if let Some(rest) = candidates.get_mut(1..) {
        rest.sort_by(|a, b| density(b).total_cmp(&density(a)));
    }

    let mut chosen: Vec<Candidate<'a>> = Vec::new();
    let share = match relevance.intent {
        Intent::Place => weights::PLACE_ROOM,
        Intent::Flow | Intent::Users => weights::FLOW_ROOM,
        Intent::Task => 1.0,
    };
    let mut left = (room as f32 * share) as usize;
    for mut candidate in candidates {
        if chosen.iter().any(|other| overlap(other.symbol, candidate.symbol)) {
            continue;
        }
        if chosen.is_empty() || left >= SMALLEST_FOLD && is_long(&candidate.passage.excerpt) {
            candidate.passage.room = candidate.passage.room.min(left);
        }
        if candidate.passage.room <= left {
            if candidate.passage.room < candidate.passage.excerpt.size() {
                highlight(&mut candidate, relevance, weights);
                candidate.passage.room =
                    size(&candidate.passage.excerpt.rows(candidate.passage.room));
            }
            left = left.saturating_sub(candidate.passage.room);
            chosen.push(candidate);
        }
    }
    chosen.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let support =
        support(&mut reader, &chosen, left.min((room as f32 * weights::SUPPORT_ROOM) as usize));
    in_reading_order(chosen, on_path, neighbours)
        .into_iter()
        .map(|it| it.passage)
        .chain(support)
        .collect()
}

/// The best first, each with the room that it would take.
fn candidates<'a>(
    reader: &mut Reader<'a, '_>,
    relevance: &Relevance<'a>,
    weights: &[(Symbol<'a>, f32)],
    on_path: &[Symbol<'a>],
    room: usize,
) -> Vec<Candidate<'a>> {
    let least = match relevance.intent {
        Intent::Users => weights::LEAST_SHOWN_OF_USERS,
        Intent::Flow => weights::LEAST_SHOWN_IN_FLOW,
        Intent::Place => weights::LEAST_SHOWN_IN_PLACE,
        Intent::Task => weights::LEAST_SHOWN_IN_TASK,
    };
    let top = weights
        .iter()
        .filter(|it| is_readable(it.0))
        .map(|it| it.1)
        .fold(f32::MIN_POSITIVE, f32::max);
    let path_gain = if relevance.intent == Intent::Place {
        weights::ON_PATH_IN_PLACE
    } else {
        weights::ON_PATH
    };
    let unweighed = on_path.iter().filter(|&&step| weights.iter().all(|it| it.0 != step));
    let mut candidates = Vec::new();
    for (symbol, weight) in weights.iter().copied().chain(unweighed.map(|&step| (step, 0.0))) {
        let weight = weight / top + if on_path.contains(&symbol) { path_gain } else { 0.0 };
        let wanted = weight >= least && is_readable(symbol);
        let Some(excerpt) = wanted.then(|| reader.excerpt(symbol)).flatten() else { continue };
        let folded =
            room as f32 * (weights::LEAST_FOLD + weights::FOLD_BY_WEIGHT * weight.min(1.0));
        let folded = folded.max(LEAST_FOLD_ROOM);
        // A fold that saves little would only make the reader fetch the rest.
        let is_folded = is_long(&excerpt) && excerpt.size() as f32 > folded * NEARLY_FITTING;
        let room = if is_folded { folded as usize } else { excerpt.size() };
        candidates.push(Candidate { symbol, weight, passage: Passage { excerpt, room } });
    }
    candidates
}

fn is_long(excerpt: &Excerpt) -> bool {
    excerpt.lines.iter().filter(|line| !line.trim().is_empty()).count() > LONGEST_WHOLE
}

/// Whether it has code of its own to read.
fn is_readable(symbol: Symbol<'_>) -> bool {
    let is_container = !symbol.kind().is_callable()
        && symbol.lines().count() > LONGEST_CLASS
        && symbol.members().filter(|member| member.kind().is_callable()).count() > 2;
    let is_bodiless = symbol.kind().is_callable() && symbol.flags().contains(SymbolFlags::ABSTRACT);
    !is_container && !is_bodiless
}

fn overlap<'a>(one: Symbol<'a>, other: Symbol<'a>) -> bool {
    one.with_owners().any(|owner| owner == other) || other.with_owners().any(|owner| owner == one)
}

/// Folding keeps the lines that hold the question's words, and those that call what matters.
fn highlight<'a>(
    candidate: &mut Candidate<'a>,
    relevance: &Relevance<'a>,
    weights: &[(Symbol<'a>, f32)],
) {
    let excerpt = &mut candidate.passage.excerpt;
    let interests = by_keywords(&relevance.question, &excerpt.lines);
    let prose: Vec<bool> =
        mark_prose(excerpt.lines.iter().map(String::as_str)).map(|it| it.1).collect();
    for (line, (interest, is_prose)) in
        (excerpt.range.start..).zip(interests.into_iter().zip(prose))
    {
        excerpt.highlight(
            line,
            if is_prose { interest * weights::COMMENT_INTEREST } else { interest },
        );
    }
    for site in candidate.symbol.outgoing() {
        let target = site.to().or_else(|| site.guess());
        if weights.iter().any(|it| Some(it.0) == target) {
            excerpt.highlight(site.line(), weights::RELEVANT_CALL);
        }
    }
}

/// The constants and small types that the chosen code reads, those of the best first.
fn support<'a>(
    reader: &mut Reader<'a, '_>,
    chosen: &[Candidate<'a>],
    mut room: usize,
) -> Vec<Passage> {
    let is_support = |symbol: &Symbol<'a>| {
        use SymbolKind::{Constant, Enum, Interface, Struct, Type, Variable};
        matches!(symbol.kind(), Constant | Variable | Enum | Interface | Struct | Type)
            && symbol.lines().count() <= LONGEST_SUPPORT
            && symbol.incoming_count() <= MOST_SUPPORT_USES
            && edges::outside_bodies(*symbol) == Some(*symbol)
    };
    let sites = chosen
        .iter()
        .take(SUPPORTED)
        .flat_map(|it| it.symbol.outgoing())
        .filter(|site| site.kind() != EdgeKind::Import);
    let mut needed: Vec<Symbol<'a>> =
        sites.filter_map(|site| site.to()).filter(is_support).collect();
    // A value cannot be guessed from the code that uses it, as the shape of a type often can.
    needed.sort_by_key(|symbol| symbol.kind().is_type());
    let mut shown: Vec<Symbol<'a>> = chosen.iter().map(|it| it.symbol).collect();
    let mut passages = Vec::new();
    for symbol in needed {
        let excerpt =
            shown.iter().all(|&other| !overlap(other, symbol)).then(|| reader.excerpt(symbol));
        if let Some(excerpt) = excerpt.flatten().filter(|excerpt| excerpt.size() <= room) {
            room -= excerpt.size();
            shown.push(symbol);
            passages.push(Passage { room: excerpt.size(), excerpt });
        }
    }
    passages
}

/// The path comes first. After it, the best come first, each with what it calls in its own file.
fn in_reading_order<'a>(
    chosen: Vec<Candidate<'a>>,
    on_path: &[Symbol<'a>],
    neighbours: &mut Neighbours<'a>,
) -> Vec<Candidate<'a>> {
    let mut order: Vec<Symbol<'a>> = on_path.to_vec();
    for candidate in &chosen {
        let mut steps = neighbours.callees(candidate.symbol).to_vec();
        steps.retain(|step| step.symbol.file() == candidate.symbol.file());
        steps.sort_by_key(|step| step.site.line());
        order.push(candidate.symbol);
        order.extend(steps.iter().map(|step| step.symbol));
    }
    let mut chosen = chosen;
    chosen.sort_by_cached_key(|it| order.iter().position(|&symbol| symbol == it.symbol));
    chosen
}

impl<'a> Reader<'a, '_> {
    fn excerpt(&mut self, symbol: Symbol<'a>) -> Option<Excerpt> {
        let file = symbol.file();
        let text = self.texts.entry(file).or_insert_with(|| file.read(&self.cx.workspace.root));
        Some(Excerpt::of(symbol, text.as_ref()?))
    }
}
