//! The answer that stands in for a chain of reads and searches. It holds the result of every part,
//! with outlines for the wasteful reads, or there is none.

use super::search_denial;
use crate::base::model::Lines;
use crate::commands::navigate::grep;
use crate::graph::Context;
use crate::render::{Page, source};
use crate::steer::call::{Part, Search};
use crate::steer::denial::{self, framed};
use crate::steer::rule::{Decision, Rule, require};
use crate::steer::{dialect, policy};

const GIVEN: &str = "the result of each command, with outlines in place of large files";

pub fn answer(cx: &Context<'_>, parts: &[Part]) -> Decision {
    let outlined = |part: &Part| match part {
        Part::Read { path, lines: None } => {
            let file = policy::file_to_outline(path, cx.graph, &cx.workspace.config).ok()?;
            Some((file, denial::worthwhile_outline(file).ok()?))
        }
        _ => None,
    };
    let outlines = Vec::from_iter(parts.iter().map(outlined));
    let (first, _) = outlines.iter().flatten().next().ok_or(Rule::PoorOutline)?;
    let spared: u64 = outlines.iter().flatten().map(|(file, _)| file.size()).sum();
    let mut outline_bytes = 0;
    let mut output =
        framed(Rule::ChainedRead, spared, GIVEN, &denial::after_outline(*first), |page| {
            for (part, outline) in parts.iter().zip(&outlines) {
                match (part, outline) {
                    (_, Some((file, outline))) => {
                        let room = page.room();
                        denial::write_outline(page, cx, *file, outline);
                        outline_bytes += room - page.room();
                    }
                    (Part::Echo(text), _) => text.split('\n').for_each(|line| page.line(line)),
                    (Part::Read { path, lines }, _) => write_read(page, cx, path, *lines)?,
                    (Part::Search(search), _) => write_search(page, cx, search)?,
                }
            }
            require(!page.is_cut(), Rule::IncompleteChain)
        })?;
    // The other parts would have been printed anyway.
    output.displaced += output.text.len().saturating_sub(outline_bytes) as u64;
    Ok(output)
}

/// Only indexed source is ever quoted.
fn write_read(
    page: &mut Page,
    cx: &Context<'_>,
    path: &str,
    lines: Option<Lines>,
) -> Result<(), Rule> {
    let text = text_of(cx, path)?;
    let lines = lines.unwrap_or(Lines { start: 1, end: u32::MAX });
    require(lines.start > 0, Rule::IncompleteChain)?;
    page.line(path);
    for (number, line) in (lines.start..=u32::MAX).zip(source::slice(&text, lines)) {
        page.line(format_args!("{number}\t{line}"));
    }
    Ok(())
}

fn write_search(page: &mut Page, cx: &Context<'_>, search: &Search) -> Result<(), Rule> {
    let pattern =
        dialect::to_regex(&search.pattern, search.dialect).ok_or(Rule::IncompleteChain)?;
    let query = search_denial::query(search, pattern, String::new());
    let hits = grep::search(cx.workspace, cx.graph, &query).map_err(|_| Rule::IncompleteChain)?;
    require(hits.unreached.is_empty() && hits.not_scanned.is_empty(), Rule::IncompleteChain)?;
    page.line(format_args!("Search for {}: {}", search.pattern, hits.headline()));
    for file in &hits.files {
        page.line(&file.path);
        if search.names_only {
            continue;
        }
        require(file.hits().count() == file.count, Rule::IncompleteChain)?;
        let text = text_of(cx, &file.path)?;
        let mut written_to = 0;
        for hit in file.hits() {
            let start = hit.line.saturating_sub(search.lines_before).max(written_to + 1);
            let end = hit.line.saturating_add(search.lines_after);
            for (number, line) in (start..=end).zip(source::slice(&text, Lines { start, end })) {
                page.line(format_args!("{number}\t{line}"));
                written_to = number;
            }
        }
    }
    if search.recursive {
        page.line(hits.caveat());
    }
    Ok(())
}

fn text_of(cx: &Context<'_>, path: &str) -> Result<String, Rule> {
    cx.graph
        .file_at(path)
        .and_then(|file| file.read(&cx.workspace.root))
        .ok_or(Rule::IncompleteChain)
}
