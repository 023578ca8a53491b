//! The callers of a symbol in a line each, for answers that are about something else.

use super::Page;
use super::page::count;
use super::unconfirmed::Doubts;
use crate::graph::edges::{Link, caller_hops};
use crate::snapshot::{Graph, Symbol};

/// The direct callers without their source, in at most `limit` characters. It reads the snapshot
/// alone, as a rule.
pub fn brief(graph: Graph<'_>, symbol: Symbol<'_>, limit: usize) -> String {
    let mut links = caller_hops(&[symbol], 1).pop().unwrap_or_default();
    links.dedup_by_key(|link| (link.site.file(), link.site.from()));
    let unresolved = Doubts::unresolved_calls(graph, symbol);
    let (unresolved, skipped) =
        (count(unresolved, "unresolved call"), count(graph.skipped().len(), "file"));
    Page::render(limit, |page| {
        let callers =
            if links.is_empty() { "No callers found".into() } else { count(links.len(), "caller") };
        page.line(format_args!(
            "{callers} (not counted: {unresolved} of that name, {skipped} skipped)"
        ));
        let language = symbol.file().language();
        if language.is_outlined {
            page.line(super::unconfirmed::light_tier(language.name));
        }
        for &link in &links {
            page.line(format_args!("  {}", caller_line(link)));
        }
    })
}

/// `path:line caller`, and how the call gets there.
pub fn caller_line(Link { site, through, .. }: Link<'_>) -> String {
    let from = site.from().map_or_else(|| "(top level)".into(), Symbol::qualified_name);
    let through =
        through.map_or_else(String::new, |base| format!(" [through {}]", base.qualified_name()));
    let via = super::page::bracketed(super::cite::via(site).as_slice());
    format!("{}:{} {from}{through}{via}", site.file().path(), site.line())
}
