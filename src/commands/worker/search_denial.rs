//! The answer that stands in for a denied search.

use rustc_hash::FxHashSet;

use crate::base::model::Lines;
use crate::commands::navigate::grep::{Hits, Query};
use crate::graph::Context;
use crate::memory::anchor::Place;
use crate::memory::note_view::Notes;
use crate::render::cite::selector;
use crate::render::outline::Outline;
use crate::render::page::{clip, count};
use crate::render::{Page, source};
use crate::snapshot::{FileId, Graph, Symbol};
use crate::steer::call::Search;
use crate::steer::denial::{framed, place, write_notes};
use crate::steer::policy::Lookup;
use crate::steer::rule::{Decision, Rule, require};
use crate::workspace::{Mode, Workspace};

const UNRELATED: &str = "Symbols of that name, which no hit is known to use:";

const MOST_DEFINITIONS: usize = 5;

const MOST_MATCHING_NAMES: usize = 15;

const MOST_SOURCES: usize = 3;

const SOURCES_ROOM: usize = 5500;

/// What a caller who keeps only some lines, or asks for names alone, expects to spend.
const CHARS_PER_KEPT_LINE: usize = 200;

const LEAST_QUOTING_ROOM: usize = 4000;

/// Of a symbol too long to show, the start is shown.
const OPENING_LINES: u32 = 20;

/// Past this many lines around a hit, its file has as a rule ended.
const MOST_CONTEXT: usize = 200;

/// In `balanced` mode, the hits for a name are worth a denial only when they take less room.
pub fn answer(
    workspace: &Workspace,
    graph: Graph<'_>,
    search: &Search,
    lookup: Lookup<'_>,
    hits: Hits,
    folder: &str,
) -> Decision {
    let is_lenient = workspace.config.mode != Mode::Strict;
    if search.names_only {
        return file_names(lookup.rule, &lookup.named.name, search, &hits);
    }
    let raw = least_raw_size(&hits, search, folder);
    let must_be_shorter = is_lenient && lookup.rule != Rule::DefinitionSearch;
    let output = symbols_and_hits(workspace, graph, search, lookup, hits)?;
    require(!must_be_shorter || output.text.len() < raw, Rule::RawIsShorter)?;
    Ok(output)
}

fn symbols_and_hits(
    workspace: &Workspace,
    graph: Graph<'_>,
    search: &Search,
    lookup: Lookup<'_>,
    mut hits: Hits,
) -> Decision {
    let Lookup { rule, named, mut symbols } = lookup;
    let found = lines_found(graph, &hits);
    let is_declared = |symbol: &Symbol<'_>| found.contains(&(symbol.file().id(), symbol.line()));
    let is_meant = |symbol: &Symbol<'_>| {
        is_declared(symbol)
            || symbol.incoming().any(|site| found.contains(&(site.file().id(), site.line())))
    };
    if rule == Rule::DefinitionSearch {
        symbols.retain(|symbol| hits.sources.binary_search(&symbol.file().id()).is_ok());
        // The pattern tells namesakes apart, by a receiver or a keyword. One that found nothing
        // gets the nearest.
        if !found.is_empty() && !symbols.is_empty() {
            symbols.retain(is_declared);
            require(!symbols.is_empty(), Rule::TextSearch)?;
        }
    } else {
        require(hits.files.iter().any(|file| file.kind.is_some()), Rule::NoHits)?;
        symbols.sort_by_cached_key(|symbol| !is_meant(symbol));
    }
    let heading = if symbols.first().is_some_and(is_meant) { "Defined at:" } else { UNRELATED };
    let first = selector(graph, *symbols.first().ok_or(Rule::NoHits)?);
    let (given, command) = match rule {
        Rule::DefinitionSearch => {
            (format!("the source of {}", named.name), format!("callers {first}` for its callers"))
        }
        _ => (
            format!("the hits for {}, by enclosing symbol", named.name),
            format!("show {first}` for its source"),
        ),
    };
    let next = format!(
        "`codegraph {command}, or Read with offset and limit. For the raw output, repeat the same \
         call."
    );
    framed(rule, raw_size(&hits, search), &given, &next, |page| {
        let places: Vec<Place<'_>> = symbols.iter().copied().map(Place::Symbol).collect();
        write_notes(page, &Notes::about(&Context { graph, workspace }, &places));
        match rule {
            Rule::DefinitionSearch => write_sources(page, workspace, &symbols, search, &mut hits)?,
            Rule::FragmentSearch => {
                write_definitions(page, "Symbols that match:", &symbols, MOST_MATCHING_NAMES)
            }
            _ => write_definitions(page, heading, &symbols, MOST_DEFINITIONS),
        }
        if !hits.files.is_empty() {
            page.keep(format_args!(
                "{}{}",
                if rule == Rule::DefinitionSearch { "Besides, " } else { "" },
                hits.headline()
            ));
            let room = page.room().saturating_sub(hits.caveat().len() + 1);
            require(hits.least_room() <= room, Rule::TooManyHits)?;
            hits.write_files(page, room.min(quoting_room(search)));
        }
        page.keep(hits.caveat());
        Ok(())
    })
}

fn lines_found(graph: Graph<'_>, hits: &Hits) -> FxHashSet<(FileId, u32)> {
    let indexed =
        hits.files.iter().filter_map(|file| Some((graph.file_at(&file.path)?.id(), file)));
    indexed.flat_map(|(id, file)| file.hits().map(move |hit| (id, hit.line))).collect()
}

/// About what the search itself would have printed, with context lines as long as the hits.
fn raw_size(hits: &Hits, search: &Search) -> u64 {
    let rows = hits.files.iter().flat_map(|file| {
        let quoted: Vec<usize> =
            file.groups.iter().flat_map(|group| &group.hits).map(|hit| hit.text.len()).collect();
        let width =
            file.path.len() + ":123:\n".len() + quoted.iter().sum::<usize>() / quoted.len().max(1);
        let around = (search.lines_before as usize)
            .saturating_add(search.lines_after as usize)
            .min(MOST_CONTEXT);
        match search.names_only {
            true => std::iter::repeat_n(file.path.len() + 1, 1),
            false => std::iter::repeat_n(width, file.count * (1 + around)),
        }
    });
    rows.take(search.head.map_or(usize::MAX, |lines| lines as usize)).sum::<usize>() as u64
}

fn quoting_room(search: &Search) -> usize {
    let kept_lines = if search.names_only { Some(0) } else { search.head };
    kept_lines.map_or(usize::MAX, |lines| {
        (lines as usize).saturating_mul(CHARS_PER_KEPT_LINE).max(LEAST_QUOTING_ROOM)
    })
}

fn write_definitions(page: &mut Page, heading: &str, symbols: &[Symbol<'_>], most: usize) {
    page.line(heading);
    for &symbol in symbols.iter().take(most) {
        let doc = if symbol.doc().is_empty() {
            String::new()
        } else {
            format!(" - {}", clip(symbol.doc(), 100))
        };
        page.line(format_args!(" {}{doc}", place(symbol)));
    }
    if symbols.len() > most {
        page.line(format_args!(" and {}", count(symbols.len() - most, "other place")));
    }
}

fn write_sources(
    page: &mut Page,
    workspace: &Workspace,
    symbols: &[Symbol<'_>],
    search: &Search,
    hits: &mut Hits,
) -> Result<(), Rule> {
    // Among many namesakes, the hits say where each one is, and the context that was asked for
    // would be lost.
    require(symbols.len() <= MOST_SOURCES || search.lines_after == 0, Rule::TooManyHits)?;
    let shown = &symbols[..if symbols.len() > MOST_SOURCES { 1 } else { symbols.len() }];
    let share = SOURCES_ROOM / shown.len().max(1);
    for &symbol in shown {
        let text = symbol.file().read(&workspace.root).ok_or(Rule::Stale)?;
        let whole = symbol.lines();
        let start = source::with_comment(&text, whole)
            .start
            .min(whole.start.saturating_sub(search.lines_before))
            .max(1);
        let mut lines = Lines { start, ..whole };
        let is_long = source::numbered(&text, lines, usize::MAX).len() > share;
        if is_long {
            lines.start = whole.start.saturating_sub(search.lines_before).max(1);
            lines.end =
                whole.end.min(symbol.line().saturating_add(search.lines_after.max(OPENING_LINES)));
        }
        let source = source::numbered(&text, lines, usize::MAX);
        require(source.len() <= share, Rule::LongSymbol)?;
        page.line(place(symbol));
        source.lines().for_each(|line| page.line(line));
        if lines.end < whole.end {
            page.line(format_args!("It goes on to line {}.", whole.end));
            if symbol.members().next().is_some() {
                let members = Page::render(share - source.len(), |page| {
                    Outline::of_symbol(symbol).write_symbols(page)
                });
                members.lines().for_each(|line| page.line(line));
            }
        }
        hits.leave_out(symbol.file().path(), lines);
    }
    Ok(())
}

pub fn query(search: &Search, pattern: String, folder: String) -> Query {
    Query {
        pattern,
        literal: false,
        ignore_case: search.ignore_case,
        whole_word: search.whole_word,
        paths: search.paths.clone(),
        globs: search.globs.clone(),
        types: search.types.clone(),
        folder,
    }
}

/// The least that the search itself would have printed. Its paths may be longer, never shorter.
fn least_raw_size(hits: &Hits, search: &Search, folder: &str) -> usize {
    let rows = hits.files.iter().flat_map(|file| {
        let path = file.path.strip_prefix(folder).unwrap_or(&file.path).trim_start_matches('/');
        let number = if search.numbered { "1:".len() } else { 0 };
        std::iter::repeat_n(
            path.len() + ":".len() + number + file.bytes / file.count.max(1),
            file.count,
        )
    });
    rows.take(search.head.map_or(usize::MAX, |lines| lines as usize)).sum()
}

fn file_names(rule: Rule, name: &str, search: &Search, hits: &Hits) -> Decision {
    require(!hits.files.is_empty(), Rule::NoHits)?;
    let given = format!("the files that hold {name}");
    framed(
        rule,
        raw_size(hits, search),
        &given,
        "for the raw output, repeat the same call.",
        |page| {
            hits.files.iter().for_each(|file| page.line(&file.path));
            require(!page.is_cut(), Rule::TooManyHits)?;
            page.keep(hits.caveat());
            Ok(())
        },
    )
}
