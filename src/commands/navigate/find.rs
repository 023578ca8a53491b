//! Symbols by name, kind and place.

use std::cmp::Reverse;

use anyhow::Result;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::base::model::{SymbolFlags, SymbolKind};
use crate::commands::arguments::{Budget, ONLY_KINDS, Run, one_of};
use crate::commands::ask::{Reply, Request};
use crate::commands::knowledge::labels;
use crate::graph::{Context, select};
use crate::render::cite::Definition;
use crate::render::page::{clip, count};
use crate::render::{Answer, Page, outline};
use crate::snapshot::{Graph, Symbol};

const LONGEST_DOC: usize = 100;
/// Beside an exact match.
const MOST_LOOSE_SHOWN: usize = 15;

#[derive(Default)]
pub struct NameQuery<'a> {
    /// Without one, every symbol that passes the filters is listed.
    pub name: Option<&'a str>,
    /// Empty means all.
    pub kinds: &'a [SymbolKind],
    pub exported: bool,
    /// A folder, a file or a glob.
    pub within: Option<&'a str>,
    /// A label of the symbol, or of what is around it.
    pub domain: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Matches {
    /// The closest first.
    symbols: Vec<Match>,
}

#[derive(Serialize)]
struct Match {
    #[serde(flatten)]
    definition: Definition,
    #[serde(rename = "match")]
    closeness: Closeness,
    #[serde(skip)]
    heading: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Closeness {
    Exact,
    CaseBlind,
    Prefix,
    Substring,
    Listed,
}

impl Matches {
    pub fn of(cx: &Context<'_>, search: &NameQuery<'_>) -> Result<Self> {
        let files = select::files(cx, search.within)?;
        let mut found: Vec<(Closeness, Symbol<'_>)> = match search.name {
            Some(name) => Some(by_name(cx.graph, name.trim()))
                .filter(|found| !found.is_empty())
                .ok_or_else(|| select::no_symbol(cx.graph, name))?,
            None => {
                let named = files.iter().flat_map(|file| file.symbols());
                named
                    .filter(|it| !it.flags().contains(SymbolFlags::LOCAL))
                    .map(|it| (Closeness::Listed, it))
                    .collect()
            }
        };
        let in_domain = search.domain.map(|domain| labels::members_of(cx, domain)).transpose()?;
        found.retain(|(_, symbol)| {
            (search.kinds.is_empty() || search.kinds.contains(&symbol.kind()))
                && (!search.exported || symbol.is_exported())
                && files.binary_search(&symbol.file()).is_ok()
                && in_domain.as_ref().is_none_or(|is_member| is_member(*symbol))
        });
        let describe = |(closeness, symbol): (Closeness, Symbol<'_>)| {
            let definition = Definition::of(symbol);
            Match { heading: outline::heading(symbol, &definition.name), definition, closeness }
        };
        Ok(Self { symbols: found.into_iter().map(describe).collect() })
    }
}

/// In `Owner.part`, the owner must match whole and the part may be a fragment.
fn by_name<'a>(graph: Graph<'a>, wanted: &str) -> Vec<(Closeness, Symbol<'a>)> {
    let mut found: Vec<_> =
        select::named(graph, wanted).into_iter().map(|it| (Closeness::Exact, it)).collect();
    let exact: FxHashSet<Symbol<'a>> = found.iter().map(|&(_, symbol)| symbol).collect();
    let wanted = select::dotted(wanted).to_lowercase();
    let (owner, part) = wanted.rsplit_once('.').unwrap_or(("", &wanted));
    let is_owned = |symbol: &Symbol<'_>| {
        owner.is_empty()
            || format!(".{}", symbol.qualified_name().to_lowercase())
                .contains(&format!(".{owner}."))
    };
    let mut lower = String::new();
    for name in graph.symbol_names().filter(|name| name.len() >= part.len()) {
        name.clone_into(&mut lower);
        if name.is_ascii() {
            lower.make_ascii_lowercase()
        } else {
            lower = name.to_lowercase()
        }
        let closeness = match lower.contains(part) {
            false => continue,
            true if lower == part => Closeness::CaseBlind,
            true if lower.starts_with(part) => Closeness::Prefix,
            true => Closeness::Substring,
        };
        let symbols =
            graph.symbols_named(name).filter(|symbol| !exact.contains(symbol)).filter(is_owned);
        found.extend(symbols.map(|symbol| (closeness, symbol)));
    }
    found.sort_by_cached_key(|&(closeness, it)| {
        (closeness, select::obscurity(it), it.owner().is_some(), Reverse(it.incoming_count()), it)
    });
    found
}

impl Answer for Matches {
    fn write(&self, page: &mut Page) {
        let exact = self.symbols.partition_point(|found| found.closeness == Closeness::Exact);
        let (exact, loose) = self.symbols.split_at(exact);
        exact.iter().for_each(|found| page.line(found.row()));
        if exact.is_empty() {
            page.keep(count(loose.len(), "symbol"));
            loose.iter().for_each(|found| page.line(found.row()));
        } else if !loose.is_empty() {
            page.keep(format_args!("{} with a similar name:", count(loose.len(), "symbol")));
            loose.iter().take(MOST_LOOSE_SHOWN).for_each(|found| page.line(found.row()));
            page.more(loose.len(), MOST_LOOSE_SHOWN);
        }
    }

    fn is_empty(&self) -> bool {
        self.symbols.is_empty()
    }
}

impl Match {
    fn row(&self) -> String {
        let Definition { file, lines, doc, .. } = &self.definition;
        match self.closeness {
            Closeness::Exact if !doc.is_empty() => {
                format!("{file}:{lines} {} — {}", self.heading, clip(doc, LONGEST_DOC))
            }
            _ => format!("{file}:{lines} {}", self.heading),
        }
    }
}

/// Symbols by name: exact matches, then case-blind, then partial ones
#[derive(clap::Args)]
pub struct Arguments {
    /// A name, part of one, or Class.part. Without it, lists what passes the filters
    name: Option<String>,
    #[arg(long, value_delimiter = ',', value_parser = one_of(SymbolKind::ALL, SymbolKind::name), help = ONLY_KINDS)]
    kind: Vec<SymbolKind>,
    /// Only exported symbols
    #[arg(long)]
    exported: bool,
    /// Only in this folder, file or glob
    #[arg(long = "in", value_name = "PATH")]
    within: Option<String>,
    /// Only what is labelled with this domain
    #[arg(long)]
    domain: Option<String>,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        let query = NameQuery {
            name: self.name.as_deref(),
            kinds: &self.kind,
            exported: self.exported,
            within: self.within.as_deref(),
            domain: self.domain.as_deref(),
        };
        request.ask(|cx| Matches::of(cx, &query))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    const FILES: &str = "
//- a.ts
export function repay() {}
export function payAll() {}
export interface Pay { amount: number }
/** Settles a bill. */
export function pay(cents: number) {}
type Hidden = 1;
export class Till { payOut() {} }
";

    fn find(search: NameQuery<'_>) -> String {
        answer(&Repo::new(FILES), |cx| Matches::of(cx, &search))
    }

    #[test]
    fn exact_comes_before_case_blind_before_partial() {
        expect![[r#"
            a.ts:5 pay(cents: number) — Settles a bill.
            4 symbols with a similar name:
            a.ts:3 interface Pay
            a.ts:2 payAll()
            a.ts:7 Till.payOut()
            a.ts:1 repay()
        "#]]
        .assert_eq(&find(NameQuery { name: Some("pay"), ..NameQuery::default() }));
    }

    #[test]
    fn an_owner_narrows_a_fragment() {
        expect![[r#"
            1 symbol
            a.ts:7 Till.payOut()
        "#]]
        .assert_eq(&find(NameQuery { name: Some("Till.pay"), ..NameQuery::default() }));
    }

    #[test]
    fn without_a_name_it_lists_what_passes_the_filters() {
        let kinds = &[SymbolKind::Type, SymbolKind::Interface];
        expect![[r#"
            1 symbol
            a.ts:3 interface Pay
        "#]]
        .assert_eq(&find(NameQuery { kinds, exported: true, ..NameQuery::default() }));
    }
}
