//! What the edit guard says. The agent did not ask for it, so it is short.

use super::{Fallout, Place};
use crate::graph::diff::{Change, Fate};
use crate::render::Page;
use crate::render::page::{clip, count, some_of};
use crate::render::source::{Quoter, quote};

const MOST_CHARS: usize = 2500;
const MOST_QUOTED: usize = 12;
const MOST_POSSIBLE_SHOWN: usize = 6;
const LONGEST_SIGNATURE: usize = 200;

pub(super) fn render<'a>(path: &str, fallouts: &[Fallout<'a, '_>], quoter: Quoter<'a>) -> String {
    let certain: usize = fallouts.iter().map(|it| it.broken.len() + it.diverted.len()).sum();
    let mut quoter = (certain <= MOST_QUOTED).then_some(quoter);
    Page::render(MOST_CHARS, |page| {
        page.line(format_args!("codegraph: this edit to {path} affects other code."));
        for (done, fallout) in fallouts.iter().enumerate() {
            page.line(headline(fallout.change, fallout.broken.len()));
            let share = (90 / (fallouts.len() - done)).max(20);
            page.part(share, |page| write_fallout(page, fallout, quoter.as_mut()));
        }
        if page.is_cut() {
            page.line("`codegraph grep -w NAME` lists every use of a name.");
        }
    })
}

fn headline(change: &Change, broken: usize) -> String {
    let name = &change.old.qualified_name;
    let uses = count(broken, "use");
    let (what, advice) = match &change.fate {
        Fate::NewSignature { from, to } => {
            let [from, to] = [from, to].map(|signature| clip(signature, LONGEST_SIGNATURE));
            (format!("changed from `{from}` to `{to}`"), format!("Check {uses}"))
        }
        Fate::Renamed(new) => {
            (format!("is now {new}"), format!("Still to fix, {uses} of the old name"))
        }
        Fate::Hidden => ("is no longer exported".into(), format!("Still to fix, {uses}")),
        Fate::Removed => ("is gone from this file".into(), format!("Still to fix, {uses}")),
    };
    if broken == 0 { format!("{name} {what}.") } else { format!("{name} {what}. {advice}:") }
}

fn write_fallout<'a>(
    page: &mut Page,
    fallout: &Fallout<'a, '_>,
    mut quoter: Option<&mut Quoter<'a>>,
) {
    let name = &fallout.change.old.name;
    page.part(if fallout.len() == fallout.broken.len() { 100 } else { 70 }, |page| {
        write_places(page, fallout.broken.iter().copied().collect(), name, quoter.as_deref_mut());
    });
    if let Some(target) = fallout.diverted.values().next() {
        page.line(format_args!(
            "Now reaching {} ({}:{}) instead, {}:",
            target.qualified_name(),
            target.file().path(),
            target.line(),
            count(fallout.diverted.len(), "use")
        ));
        write_places(page, fallout.diverted.keys().copied().collect(), name, quoter);
    }
    if !fallout.possible.is_empty() {
        page.line(format_args!("Check {}:", count(fallout.possible.len(), "possible use")));
    }
    let (shown, rest) = fallout.possible.split_at(MOST_POSSIBLE_SHOWN.min(fallout.possible.len()));
    for it in shown {
        let text = quote(&it.text, name);
        page.line(format_args!(" {}:{} [{}]: {text}", it.path, it.line, it.reason.name()));
    }
    if !rest.is_empty() {
        let places = rest.iter().map(|it| format!("{}:{}", it.path, it.line));
        page.line(format_args!(" {}", some_of(places, MOST_QUOTED)));
    }
}

/// Without a quoter, each file gets one line.
fn write_places<'a>(
    page: &mut Page,
    places: Vec<Place<'a>>,
    name: &str,
    quoter: Option<&mut Quoter<'a>>,
) {
    if let Some(quoter) = quoter {
        for (file, line) in places {
            page.line(format_args!(" {}:{line}: {}", file.path(), quoter.quote(file, line, name)));
        }
    } else {
        for in_file in places.chunk_by(|a, b| a.0 == b.0) {
            let lines = some_of(in_file.iter().map(|(_, line)| line), MOST_QUOTED);
            page.line(format_args!(" {}:{lines}", in_file[0].0.path()));
        }
    }
}
