//! The lines that hold a symbol's name and that no edge confirms: possible uses, and prose.

use serde::Serialize;

use super::Page;
use super::cite::{Confidence, Use};
use super::page::{count, quoted, some_of};
use super::source::quote;
use crate::base::model::EdgeKind;
use crate::graph::Context;
use crate::graph::uses::{self, Account, Possible, Reason, Sought};
use crate::snapshot::{Graph, Symbol};

/// Beyond these the name is a common one, and places say enough.
const MOST_QUOTED: usize = 25;
const MOST_FILES_UNQUOTED: usize = 20;
const MOST_LINES_IN_A_ROW: usize = 8;

#[derive(Clone, Serialize)]
pub struct PossibleUse {
    pub file: String,
    pub line: u32,
    pub reason: Reason,
    /// The symbol around it.
    pub from: Option<String>,
    pub text: String,
}

impl PossibleUse {
    pub fn of(possible: &Possible<'_>, name: &str) -> Self {
        let from = match possible.site {
            Some(site) => site.from(),
            None => possible.file.and_then(|file| file.symbol_at(possible.line)),
        };
        Self {
            file: possible.path.clone(),
            line: possible.line,
            reason: possible.reason,
            from: from.map(Symbol::qualified_name),
            text: quote(&possible.text, name),
        }
    }
}

/// Quotes the first few, and gives the places of the rest.
pub fn write_possible(page: &mut Page, uses: &[PossibleUse], most_quoted: usize) {
    let (quoted, rest) = uses.split_at(most_quoted.min(uses.len()));
    let mut last_file = "";
    for PossibleUse { file, line, reason, from, text } in quoted {
        let place = if file == last_file { "  " } else { file };
        last_file = file;
        let from = from.as_ref().map_or_else(String::new, |from| format!(" {from}"));
        page.line(format_args!("{place}:{line}{from} [{}] | {text}", reason.name()));
    }
    let mut shown = quoted.len();
    let most_files = MOST_FILES_UNQUOTED.min(most_quoted);
    for in_file in rest.chunk_by(|a, b| a.file == b.file).take(most_files) {
        let lines = some_of(in_file.iter().map(|used| used.line), MOST_LINES_IN_A_ROW);
        page.line(format_args!("{}:{lines}", in_file[0].file));
        shown += in_file.len();
    }
    page.more(uses.len(), shown);
}

/// `3 in 2 files`, or `none`.
pub fn tally(uses: &[PossibleUse]) -> String {
    let files: rustc_hash::FxHashSet<&str> = uses.iter().map(|used| used.file.as_str()).collect();
    match uses.len() {
        0 => "none".into(),
        number => format!("{number} in {}", count(files.len(), "file")),
    }
}

pub(super) fn light_tier(language: &str) -> String {
    format!("{language} is in the light tier: no use is confirmed, and each is matched by name.")
}

/// What an answer about the uses of a symbol ends with. Flatten it into that answer's JSON.
#[derive(Serialize)]
pub struct Unconfirmed {
    doubts: Doubts,
    /// The possible uses that are not among the guesses.
    possible: Vec<PossibleUse>,
    /// How many lines of comments and documents hold the name.
    prose_lines: usize,
    /// How many strings and keys hold a common member's name in files that do not touch its type.
    remote_lines: usize,
    /// The symbol's language, when that is in the light tier.
    #[serde(skip_serializing_if = "Option::is_none")]
    outlined_language: Option<String>,
    /// The guesses and the other possible uses, the likeliest first.
    #[serde(skip)]
    ranked: Vec<PossibleUse>,
}

#[derive(Serialize)]
pub struct Doubts {
    name: String,
    unresolved_calls: usize,
    /// Uses of the name whose target is unknown, calls first. They are never counted as callers.
    guesses: Vec<Guess>,
    skipped_files: usize,
    partial_files: usize,
}

#[derive(Serialize)]
struct Guess {
    #[serde(flatten)]
    site: Use,
    reason: Reason,
}

impl Unconfirmed {
    /// Gives the lines that may reach a symbol. `symbols` are its declarations, and not empty.
    pub fn of<'a>(cx: &Context<'a>, symbols: &[Symbol<'a>]) -> Self {
        Self::of_each(cx, &[symbols]).swap_remove(0)
    }

    /// As [`Self::of`], for several symbols in one scan.
    pub fn of_each<'a>(cx: &Context<'a>, symbols: &[&[Symbol<'a>]]) -> Vec<Self> {
        let sought: Vec<_> = symbols.iter().map(|all| Sought::of(all[0], all)).collect();
        let accounts = uses::account(cx, &sought).into_iter().zip(&sought);
        let unconfirmed = |(mut account, sought): (Account<'a>, &Sought<'a>)| {
            account.possible.retain(|possible| possible.reason.may_reach());
            Self::new(cx.graph, &sought.name, &account)
        };
        let with_tier = |(unconfirmed, all): (Self, &&[Symbol<'a>])| unconfirmed.about(all[0]);
        accounts.map(unconfirmed).zip(symbols).map(with_tier).collect()
    }

    /// Notes the tier of the symbol's language.
    pub fn about(self, symbol: Symbol<'_>) -> Self {
        let language = symbol.file().language();
        Self { outlined_language: language.is_outlined.then(|| language.name.into()), ..self }
    }

    pub fn new(graph: Graph<'_>, name: &str, account: &Account<'_>) -> Self {
        let ranked: Vec<_> = account.possible.iter().map(|it| PossibleUse::of(it, name)).collect();
        let mut guesses = Vec::new();
        let mut possible = Vec::new();
        for (line, used) in account.possible.iter().zip(ranked.iter().cloned()) {
            let Some(site) = line.site else {
                possible.push(used);
                continue;
            };
            let PossibleUse { file, line, reason, from, text } = used;
            let kind = site.kind();
            let confidence = Confidence::Guess;
            let site = Use {
                file,
                line,
                kind,
                confidence,
                from,
                to: None,
                through: None,
                via: None,
                text,
            };
            guesses.push(Guess { site, reason });
        }
        guesses.sort_by_key(|guess| guess.site.kind != EdgeKind::Call);
        let doubts = Doubts {
            name: name.into(),
            unresolved_calls: guesses.partition_point(|guess| guess.site.kind == EdgeKind::Call),
            guesses,
            skipped_files: graph.skipped().len(),
            partial_files: graph.files().filter(|file| file.fault().is_some()).count(),
        };
        Self {
            doubts,
            possible,
            prose_lines: account.prose_lines,
            remote_lines: account.remote_lines,
            outlined_language: None,
            ranked,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.ranked.is_empty()
    }

    /// How much of a page the confirmed uses may take, so that these still show.
    pub fn share_left_to_confirmed(&self) -> usize {
        if self.ranked.len() < 4 { 88 } else { 70 }
    }

    pub fn write(&self, page: &mut Page) {
        self.write_at_most(page, MOST_QUOTED);
    }

    pub fn write_at_most(&self, page: &mut Page, most_quoted: usize) {
        if let Some(language) = &self.outlined_language {
            page.keep(light_tier(language));
        }
        let prose = (self.prose_lines > 0)
            .then(|| format!("; named in {} of prose", count(self.prose_lines, "line")));
        let skipped = (self.doubts.skipped_files > 0)
            .then(|| format!("; {} skipped", count(self.doubts.skipped_files, "file")));
        page.keep(format_args!(
            "Possible uses: {}{}{}",
            tally(&self.ranked),
            prose.unwrap_or_default(),
            skipped.unwrap_or_default()
        ));
        write_possible(page, &self.ranked, most_quoted);
        if self.remote_lines > 0 {
            page.keep(format_args!(
                "Not listed: {} with it as a string or a key, in files that do not touch its \
                 type; `codegraph grep -w {}` finds them.",
                count(self.remote_lines, "line"),
                quoted(&self.doubts.name)
            ));
        }
    }
}

impl Doubts {
    /// Counts from the snapshot alone, for a hook that has no time to scan the text.
    pub fn unresolved_calls<'a>(graph: Graph<'a>, symbol: Symbol<'a>) -> usize {
        let family = symbol.file().language().family;
        graph
            .unresolved_named(uses::called_as(symbol).name())
            .filter(|site| site.kind() == EdgeKind::Call && site.file().language().family == family)
            .count()
    }
}
