//! Who calls a symbol, hop by hop.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::base::model::{EdgeKind, SymbolFlags};
use crate::commands::arguments::{Budget, Run, SYMBOL};
use crate::commands::ask::{Reply, Request};
use crate::graph::{Context, edges, select};
use crate::render::cite::{Definition, Subject, Use, spread, write_uses};
use crate::render::page::{count, some_of};
use crate::render::source::Quoter;
use crate::render::unconfirmed::Unconfirmed;
use crate::render::{Answer, Page};

pub const DEEPEST: u32 = 5;

#[derive(Serialize)]
pub struct Callers {
    symbol: Subject,
    /// The first holds the direct callers.
    hops: Vec<Vec<Use>>,
    /// Uses that are no calls: imports, types, reads.
    other_uses: usize,
    overriders: Vec<Definition>,
    /// Whether a library, a decorator or the language may call it with no call written here.
    called_from_outside: bool,
    #[serde(flatten)]
    unconfirmed: Unconfirmed,
}

pub fn check_depth(depth: u32) -> Result<()> {
    ensure!((1..=DEEPEST).contains(&depth), "the depth must be from 1 to {DEEPEST}, not {depth}");
    Ok(())
}

impl Callers {
    pub fn of(cx: &Context<'_>, symbol: &str, depth: u32) -> Result<Self> {
        check_depth(depth)?;
        let selection = select::symbol(cx, symbol)?;
        let hops = edges::caller_hops(&selection.all, depth);
        let calls: FxHashSet<_> = hops
            .iter()
            .take(1)
            .flatten()
            .map(|link| (link.site.file(), link.site.line()))
            .collect();
        let uses = selection.all.iter().flat_map(|symbol| symbol.incoming());
        let mut quoter = Quoter::new(&cx.workspace.root);
        let first = selection.first;
        Ok(Self {
            symbol: Subject::of(&selection),
            other_uses: uses.filter(|site| !calls.contains(&(site.file(), site.line()))).count(),
            hops: hops
                .into_iter()
                .map(|hop| hop.into_iter().map(|link| Use::of_link(link, &mut quoter)).collect())
                .collect(),
            overriders: edges::overriders(first).into_iter().map(Definition::of).collect(),
            called_from_outside: first.flags().contains(SymbolFlags::CALLED_FROM_OUTSIDE)
                || first.decorators().next().is_some(),
            unconfirmed: Unconfirmed::of(cx, &selection.all),
        })
    }
}

impl Answer for Callers {
    fn write(&self, page: &mut Page) {
        let subject = &self.symbol.definition;
        match self.hops.first() {
            Some(direct) => {
                page.keep(format_args!("Callers of {subject}: {}", spread(direct, "site")))
            }
            None if self.unconfirmed.is_empty() => {
                page.keep(format_args!("No callers of {subject} were found."))
            }
            None => page.keep(format_args!("No confirmed callers of {subject} were found.")),
        }
        self.symbol.write_namesakes(page);
        for (hop, uses) in self.hops.iter().enumerate() {
            if hop > 0 {
                page.keep(format_args!("Hop {}: {}", hop + 1, spread(uses, "site")));
            }
            let share = if hop + 1 == self.hops.len() {
                self.unconfirmed.share_left_to_confirmed()
            } else {
                60
            };
            page.part(share, |page| {
                if hop == 0 { write_uses(page, uses, mark) } else { write_by_callee(page, uses) }
            });
        }
        if !self.overriders.is_empty() {
            let names = self
                .overriders
                .iter()
                .map(|it| format!("{} {}:{}", it.name, it.file, it.lines.start));
            page.line(format_args!("Implemented or overridden by {}", some_of(names, 8)));
        }
        if self.hops.is_empty() && self.other_uses > 0 {
            let uses = count(self.other_uses, "other use");
            page.keep(format_args!("It has {uses}: codegraph refs {}", subject.selector()));
        }
        if self.hops.is_empty() && self.called_from_outside {
            page.keep("A library, a decorator or the language itself may call it.");
        }
        self.unconfirmed.write(page);
    }

    fn is_empty(&self) -> bool {
        self.hops.is_empty()
    }
}

fn mark(used: &Use) -> String {
    if used.kind == EdgeKind::Call { String::new() } else { "as a value".into() }
}

/// Under the symbol of the hop before that they call.
fn write_by_callee(page: &mut Page, uses: &[Use]) {
    let mut groups: BTreeMap<&str, Vec<&Use>> = BTreeMap::new();
    for used in uses {
        groups.entry(used.to.as_deref().unwrap_or_default()).or_default().push(used);
    }
    for (callee, uses) in groups {
        page.line(format_args!("via {callee}:"));
        write_uses(page, uses, mark);
    }
}

/// Who calls a symbol, also through interfaces and base classes
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    hops: Hops,
    #[command(flatten)]
    budget: Budget,
}

#[derive(clap::Args)]
pub struct Hops {
    #[arg(help = SYMBOL, required = true, value_name = "SYMBOL")]
    pub symbols: Vec<String>,
    /// How many hops to follow, from 1 to 5
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(DEEPEST)))]
    pub depth: u32,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask_each(&self.hops.symbols, |cx, symbol| Callers::of(cx, symbol, self.hops.depth))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    fn callers(files: &str, symbol: &str, depth: u32) -> String {
        answer(&Repo::new(files), |cx| Callers::of(cx, symbol, depth))
    }

    #[test]
    fn hops_pass_through_nested_functions_and_end_in_cycles() {
        let files = "
//- a.ts
function price() {}
function till() {
  const inner = () => price();
  day();
}
function day() { till(); }
[1].forEach(price);
";
        expect![[r#"
            Callers of price (function, a.ts:1): 2 sites in 1 file
            a.ts:3 till.inner | const inner = () => price();
              :7 [as a value] | [1].forEach(price);
            Hop 2: 1 site in 1 file
            via till:
            a.ts:6 day | function day() { till(); }
            Hop 3: 1 site in 1 file
            via day:
            a.ts:4 till | day();
            Possible uses: none
        "#]]
        .assert_eq(&callers(files, "price", 5));
    }

    #[test]
    fn a_call_through_a_base_reaches_every_override_but_a_super_call_does_not() {
        let files = "
//- a.ts
interface Sender { send(): void }
class Base implements Sender { send() {} }
class Smtp extends Base { send() {} }
class Fax extends Base {
  send() { super.send(); }
}
function notify(to: Sender) { to.send(); }
function relay(to: Base) { to.send(); }
function fax(to: Fax) { to.send(); }
";
        expect![[r#"
            Callers of Smtp.send (method, a.ts:3): 2 sites in 1 file
            a.ts:7 notify [through Sender.send] | function notify(to: Sender) { to.send(); }
              :8 relay [through Base.send] | function relay(to: Base) { to.send(); }
            Possible uses: none
        "#]]
        .assert_eq(&callers(files, "Smtp.send", 1));
    }

    #[test]
    fn a_constructor_is_called_by_constructing_its_class_or_an_heir_without_one() {
        let files = "
//- a.ts
class Cart { constructor() {} }
class Plain extends Cart {}
class Own extends Cart { constructor() { super(); } }
new Cart();
new Plain();
new Own();
";
        expect![[r#"
            Callers of Cart.constructor (constructor, a.ts:1): 3 sites in 1 file
            a.ts:3 Own.constructor | class Own extends Cart { constructor() { super(); } }
              :4 | new Cart();
              :5 | new Plain();
            Possible uses: none
        "#]]
        .assert_eq(&callers(files, "Cart.constructor", 1));
    }

    #[test]
    fn no_callers_comes_with_what_could_hide_one() {
        let files = "
//- a.ts
export class Van { deliver() {} }
export function run(thing: any) { thing.deliver(); }
//- old.min.js
";
        expect![[r#"
            No confirmed callers of Van.deliver (method, a.ts:1) were found.
            Possible uses: 1 in 1 file; 1 file skipped
            a.ts:2 run [unknown receiver] | export function run(thing: any) { thing.deliver(); }
        "#]]
        .assert_eq(&callers(files, "deliver", 1));
        assert_eq!(callers(files, "deliver", 6), "error: the depth must be from 1 to 5, not 6");
    }
}
