//! What a reviewer of some changes should look at first.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::changes::Changes;
use crate::base::model::EdgeKind;
use crate::graph::diff::Fate;
use crate::graph::{Context, edges};
use crate::render::Page;
use crate::render::cite::{Definition, Use};
use crate::render::page::{clip, count};
use crate::render::source::Quoter;
use crate::snapshot::{Site, Symbol, SymbolId};

const MOST_USES_SHOWN: usize = 5;
const LONGEST_SIGNATURE: usize = 120;

/// The gravest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Hazard {
    CallersLeftBehind,
    PublicSignature,
    PublicApi,
    Route,
    Untested,
}

#[derive(Serialize)]
pub struct Risk {
    symbol: Definition,
    hazards: Vec<Hazard>,
    /// Set when the signature has changed.
    old_signature: Option<String>,
    /// The uses that the change did not touch, though the signature is new.
    left_behind: Vec<Use>,
}

/// What is known of the changed symbols from following them.
pub struct Evidence<'a, 'e> {
    pub public_api: &'e FxHashSet<SymbolId>,
    pub behind_routes: &'e FxHashSet<Symbol<'a>>,
    pub untested: &'e [Symbol<'a>],
}

/// Gives those of `symbols` that carry a risk, the riskiest first.
pub fn risks<'a>(
    cx: &Context<'a>,
    changes: &Changes<'a>,
    symbols: &[Symbol<'a>],
    evidence: &Evidence<'a, '_>,
) -> Vec<Risk> {
    let mut old_signatures = FxHashMap::default();
    for (path, change) in &changes.breaking {
        if let Fate::NewSignature { from, to } = &change.fate {
            old_signatures.insert((path.as_str(), change.old.name.as_str(), to.as_str()), from);
        }
    }
    let untested: FxHashSet<_> = evidence.untested.iter().collect();
    let mut quoter = Quoter::new(&cx.workspace.root);
    let mut risks = Vec::new();
    for &symbol in symbols {
        let old = old_signatures.get(&(symbol.file().path(), symbol.name(), symbol.signature()));
        let mut links = if old.is_some() { edges::links_to(symbol) } else { Vec::new() };
        links.retain(|link| {
            link.site.kind() != EdgeKind::Import
                && !link.site.is_request()
                && !was_updated(changes, link.site)
        });
        edges::in_reading_order(&mut links);
        let is_public = evidence.public_api.contains(&symbol.id());
        let hazards = [
            (Hazard::CallersLeftBehind, !links.is_empty()),
            (Hazard::PublicSignature, is_public && old.is_some()),
            (Hazard::PublicApi, is_public && old.is_none()),
            (Hazard::Route, evidence.behind_routes.contains(&symbol)),
            (Hazard::Untested, untested.contains(&symbol)),
        ];
        let hazards: Vec<Hazard> = hazards.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        if !hazards.is_empty() {
            let risk = Risk {
                symbol: Definition::of(symbol),
                hazards,
                old_signature: old.map(|&old| old.clone()),
                left_behind: links.into_iter().map(|it| Use::of_link(it, &mut quoter)).collect(),
            };
            risks.push((symbol.incoming_count(), risk));
        }
    }
    // What can break a build goes first. After that, more hazards count for more than any one does.
    risks.sort_by_key(|(uses, Risk { hazards, .. })| {
        (hazards[0].min(Hazard::PublicApi), Reverse(hazards.len()), hazards[0], Reverse(*uses))
    });
    risks.into_iter().map(|(_, risk)| risk).collect()
}

fn was_updated<'a>(changes: &Changes<'a>, site: Site<'a>) -> bool {
    changes.written.contains(&(site.file(), site.line()))
}

impl Risk {
    pub fn is_about(&self, definition: &Definition) -> bool {
        self.symbol.lines == definition.lines && self.symbol.file == definition.file
    }

    pub fn write(&self, page: &mut Page) {
        let word = |hazard: &Hazard| match hazard {
            Hazard::CallersLeftBehind => {
                format!("new signature, {} left behind", count(self.left_behind.len(), "use"))
            }
            Hazard::PublicSignature => "new public signature".into(),
            Hazard::PublicApi => "public API".into(),
            Hazard::Route => "serves a route".into(),
            Hazard::Untested => "no test reaches it".into(),
        };
        let Definition { name, file, lines, signature, .. } = &self.symbol;
        let hazards: Vec<String> = self.hazards.iter().map(word).collect();
        page.line(format_args!("  {name} {file}:{lines} [{}]", hazards.join("; ")));
        if let Some(old) = &self.old_signature {
            let [old, new] = [old, signature].map(|it| clip(it, LONGEST_SIGNATURE));
            page.line(format_args!("    `{old}` is now `{new}`"));
        }
        let shown = self.left_behind.len().min(MOST_USES_SHOWN);
        for Use { file, line, text, .. } in &self.left_behind[..shown] {
            page.line(format_args!("    {file}:{line} | {text}"));
        }
        page.more(self.left_behind.len(), shown);
    }
}
