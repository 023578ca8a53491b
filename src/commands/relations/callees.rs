//! What a symbol calls, hop by hop.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::callers::{Hops, check_depth};
use crate::base::model::{EdgeKind, Resolution, SymbolFlags, SymbolKind};
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::edges::Link;
use crate::graph::{Context, edges, select};
use crate::render::cite::{Definition, Subject, Use, write_uses};
use crate::render::page::count;
use crate::render::source::Quoter;
use crate::render::{Answer, Page};
use crate::snapshot::{Site, Symbol};

#[derive(Serialize)]
pub struct Callees {
    symbol: Subject,
    /// The first holds the symbol's own calls.
    hops: Vec<Vec<Call>>,
    /// The symbol's own calls whose target is unknown. `to` is a guess, where there is one.
    unresolved: Vec<Use>,
    /// Its calls of libraries, built-ins and locals.
    outside: Vec<Use>,
    #[serde(skip)]
    lists_unresolved: bool,
}

#[derive(Serialize)]
struct Call {
    #[serde(flatten)]
    site: Use,
    target: Definition,
}

impl Callees {
    pub fn of<'a>(
        cx: &Context<'a>,
        symbol: &str,
        depth: u32,
        lists_unresolved: bool,
    ) -> Result<Self> {
        check_depth(depth)?;
        let selection = select::symbol(cx, symbol)?;
        let mut quoter = Quoter::new(&cx.workspace.root);
        let mut unlinked = |resolution| -> Vec<Use> {
            let sites = selection.all.iter().flat_map(|symbol| symbol.outgoing());
            let calls = sites
                .filter(|site| site.kind() == EdgeKind::Call && site.resolution() == resolution);
            let guess =
                |site: Site<'_>| site.guess().map(|symbol| Definition::of(symbol).selector());
            calls.map(|site| Use { to: guess(site), ..Use::of(site, &mut quoter) }).collect()
        };
        let (unresolved, outside) = (unlinked(Resolution::Unknown), unlinked(Resolution::Outside));
        let hops = hops(&selection.all, depth).into_iter().map(|links| {
            let call = |link: Link<'a>| {
                let from =
                    link.site.from().and_then(edges::outside_bodies).map(Symbol::qualified_name);
                Call {
                    site: Use { from, ..Use::of_link(link, &mut quoter) },
                    target: Definition::of(link.to),
                }
            };
            links.into_iter().map(call).collect()
        });
        Ok(Self {
            symbol: Subject::of(&selection),
            hops: hops.collect(),
            unresolved,
            outside,
            lists_unresolved,
        })
    }
}

pub fn hops<'a>(start: &[Symbol<'a>], depth: u32) -> Vec<Vec<Link<'a>>> {
    let mut seen: FxHashSet<Symbol<'a>> = start.iter().copied().collect();
    let (mut frontier, mut hops) = (start.to_vec(), Vec::new());
    for _ in 0..depth {
        let mut links: Vec<Link<'a>> =
            frontier.iter().flat_map(|&symbol| calls_from(symbol)).collect();
        links.sort_by_key(|link| (link.site, link.through.is_some(), link.to));
        links.dedup_by_key(|link| (link.site.file(), link.site.line(), link.to));
        frontier = links
            .iter()
            .flat_map(|link| run_by_calling(link.to))
            .filter(|&it| seen.insert(it))
            .collect();
        if !links.is_empty() {
            hops.push(links);
        }
    }
    hops
}

/// The calls of a nested function are its owner's own, so a call to one leads nowhere new.
pub(super) fn calls_from(symbol: Symbol<'_>) -> Vec<Link<'_>> {
    let mut links = Vec::new();
    // Each takes a walk through a symbol's edges, and a body may call the same thing many times.
    let (mut overridden, mut overriders) = (FxHashMap::default(), FxHashMap::default());
    for (site, to) in symbol.outgoing().filter_map(|site| Some((site, site.to()?))) {
        let is_nested = to != symbol
            && to.flags().contains(SymbolFlags::LOCAL)
            && to.with_owners().any(|it| it == symbol);
        if edges::runs(site.kind(), to) && !is_nested {
            links.push(Link { site, to, through: None });
            let is_base_of = |from| {
                overridden.entry(from).or_insert_with(|| edges::overridden(from)).contains(&to)
            };
            if to.kind() != SymbolKind::Constructor && !site.from().is_some_and(is_base_of) {
                let others = overriders.entry(to).or_insert_with(|| edges::overriders(to));
                links.extend(others.iter().map(|&other| Link {
                    site,
                    to: other,
                    through: Some(to),
                }));
            }
        }
    }
    links
}

/// Constructing a class runs its constructor and computes its fields, and runs none of its methods.
pub(super) fn run_by_calling(symbol: Symbol<'_>) -> Vec<Symbol<'_>> {
    if !symbol.kind().is_type() {
        return vec![symbol];
    }
    let mut lineage = [symbol].into_iter().chain(edges::supertypes(symbol));
    let constructor = lineage.find_map(|class| edges::constructors(class).next());
    symbol
        .members()
        .filter(|member| member.kind() == SymbolKind::Property)
        .chain(constructor)
        .collect()
}

impl Answer for Callees {
    fn write(&self, page: &mut Page) {
        let subject = &self.symbol.definition;
        match self.hops.first() {
            Some(direct) => {
                page.keep(format_args!("Callees of {subject}: {}", count(direct.len(), "call")))
            }
            None => page.keep(format_args!("{subject} calls no indexed symbol.")),
        }
        self.symbol.write_namesakes(page);
        for (hop, calls) in self.hops.iter().enumerate() {
            if hop > 0 {
                page.keep(format_args!("Hop {}: {}", hop + 1, count(calls.len(), "call")));
            }
            page.part(if hop + 1 == self.hops.len() { 90 } else { 60 }, |page| {
                write_calls(page, calls)
            });
        }
        let (unresolved, outside) =
            (count(self.unresolved.len(), "unresolved call"), self.outside.len());
        let is_any = !(self.unresolved.is_empty() && self.outside.is_empty());
        let hint = if is_any && !self.lists_unresolved { "; --unresolved lists them" } else { "" };
        page.keep(format_args!(
            "Not followed: {unresolved}, {outside} to libraries, built-ins or locals{hint}."
        ));
        if self.lists_unresolved {
            let guess = |used: &Use| {
                used.to.as_ref().map_or_else(|| "unresolved".into(), |to| format!("guess: {to}"))
            };
            write_uses(page, &self.unresolved, guess);
            write_uses(page, &self.outside, |_| "outside".into());
        }
    }

    fn is_empty(&self) -> bool {
        self.hops.is_empty()
    }
}

/// Under each caller: the line of a call, where it leads, and its text.
fn write_calls(page: &mut Page, calls: &[Call]) {
    for calls in calls.chunk_by(|a, b| (&a.site.file, &a.site.from) == (&b.site.file, &b.site.from))
    {
        let first = &calls[0].site;
        page.line(format_args!("{} in {}", first.from.as_deref().unwrap_or_default(), first.file));
        let mut last_line = 0;
        for Call { site, target } in calls {
            let mark = match &site.through {
                Some(base) => format!(" [through {base}]"),
                None if site.kind != EdgeKind::Call => " [as a value]".into(),
                None => String::new(),
            };
            let text =
                if site.line == last_line { String::new() } else { format!(" | {}", site.text) };
            last_line = site.line;
            page.line(format_args!(
                "  :{} → {} {}:{}{mark}{text}",
                site.line, target.name, target.file, target.lines
            ));
        }
    }
}

/// What a symbol calls
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    hops: Hops,
    /// List the calls that lead to no indexed symbol
    #[arg(long)]
    unresolved: bool,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask_each(&self.hops.symbols, |cx, symbol| {
            Callees::of(cx, symbol, self.hops.depth, self.unresolved)
        })
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    #[test]
    fn hops_enter_implementations_and_constructors_but_not_other_methods() {
        let repo = Repo::new(
            "
//- a.ts
interface Sender { send(): void }
class Smtp implements Sender {
  constructor() { connect(); }
  send() { log(); }
  close() { hangUp(); }
}
function connect() {}
function log() {}
function hangUp() {}
function main(to: Sender, thing: any) {
  new Smtp();
  to.send();
  thing.close();
  Math.max(1);
}
",
        );
        expect![[r#"
            Callees of main (function, a.ts:10-15): 3 calls
            main in a.ts
              :11 → Smtp a.ts:2-6 | new Smtp();
              :12 → Sender.send a.ts:1 | to.send();
              :12 → Smtp.send a.ts:4 [through Sender.send]
            Hop 2: 2 calls
            Smtp.constructor in a.ts
              :3 → connect a.ts:7 | constructor() { connect(); }
            Smtp.send in a.ts
              :4 → log a.ts:8 | send() { log(); }
            Not followed: 1 unresolved call, 1 to libraries, built-ins or locals.
            a.ts:13 main [guess: a.ts:Smtp.close] | thing.close();
            a.ts:14 main [outside] | Math.max(1);
        "#]]
        .assert_eq(&answer(&repo, |cx| Callees::of(cx, "main", 2, true)));
    }
}
