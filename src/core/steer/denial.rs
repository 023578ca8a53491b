//! The text of a denial: one line that says it is an answer, the answer, and the exact next steps.

use super::account;
use super::rule::{Decision, HookOutput, Rule, require};
use crate::graph::Context;
use crate::memory::anchor::Place;
use crate::memory::note_view::Notes;
use crate::render::cite::selector;
use crate::render::outline::Outline;
use crate::render::page::quoted;
use crate::render::{Answer, Page, callers, source};
use crate::snapshot::{File, Symbol};

pub const MOST_CHARS: usize = 8000;
const OPENING: &str = "This is an answer, not a fault:";
/// Of the room, in percent.
const NOTES_SHARE: usize = 18;
const CALLERS_ROOM: usize = 800;

/// `body` gets a page with the room that the first and the last line leave.
pub fn framed(
    rule: Rule,
    displaced: u64,
    given: &str,
    next: &str,
    body: impl FnOnce(&mut Page) -> Result<(), Rule>,
) -> Decision {
    let (opening, closing) =
        (format!("{OPENING} codegraph gives you {given}.\n"), format!("Next: {next}"));
    let mut page = Page::new(MOST_CHARS.saturating_sub(opening.len() + closing.len()));
    body(&mut page)?;
    Ok(HookOutput { rule, text: opening + &page.finish() + &closing, displaced })
}

pub fn outline(cx: &Context<'_>, file: File<'_>) -> Decision {
    let outline = worthwhile_outline(file)?;
    let shortened =
        format!("Shortened; `codegraph outline {} --budget 0` gives all.", quoted(file.path()));
    framed(
        Rule::LargeRead,
        file.size(),
        "this large file's outline",
        &after_outline(file),
        |page| {
            page.part(97, |page| write_outline(page, cx, file, &outline));
            if page.is_cut() {
                page.line(shortened);
            }
            Ok(())
        },
    )
}

pub fn worthwhile_outline(file: File<'_>) -> Result<Outline, Rule> {
    let outline = Outline::in_brief(file);
    require((outline.text(usize::MAX).len() as u64) < file.size() / 3, Rule::PoorOutline)?;
    Ok(outline)
}

pub fn write_outline(page: &mut Page, cx: &Context<'_>, file: File<'_>, outline: &Outline) {
    write_notes(page, &Notes::those(cx, |_, at| at.is_some_and(|at| at.path() == file.path())));
    outline.write(page);
}

/// The next steps. They name a Read too, since some agents must make one before they may edit.
pub fn after_outline(file: File<'_>) -> String {
    let name = quoted(file.path());
    format!(
        "Read with offset and limit (enough for an Edit), or get several parts at once with \
         `codegraph show NAME {name}:START-END …`. For the whole file, repeat the same call."
    )
}

pub fn source(cx: &Context<'_>, symbol: Symbol<'_>, text: &str) -> Decision {
    let graph = cx.graph;
    let next = format!(
        "`codegraph callers {}` quotes each call. To edit these lines, repeat the same call first.",
        selector(graph, symbol)
    );
    let displaced = account::bytes_of(symbol.file(), Some(symbol.lines()));
    framed(
        Rule::SymbolRead,
        displaced,
        "the symbol on these lines, and its callers",
        &next,
        |page| {
            let callers = callers::brief(graph, symbol, CALLERS_ROOM);
            let source = source::numbered(text, symbol.lines(), usize::MAX);
            page.line(place(symbol));
            write_notes(page, &Notes::about(cx, &[Place::Symbol(symbol)]));
            require(source.len() + callers.len() < page.room(), Rule::LongSymbol)?;
            source.lines().chain(callers.lines()).for_each(|line| page.keep(line));
            Ok(())
        },
    )
}

pub fn write_notes(page: &mut Page, notes: &Notes) {
    page.part(NOTES_SHARE, |page| notes.rows().iter().for_each(|row| page.line(row)));
}

pub fn place(symbol: Symbol<'_>) -> String {
    format!(
        "{}:{} {} {}",
        symbol.file().path(),
        symbol.lines(),
        symbol.kind(),
        symbol.qualified_name()
    )
}
