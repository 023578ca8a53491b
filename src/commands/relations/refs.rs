//! Every use of a symbol, each marked with its kind.

use anyhow::Result;
use serde::Serialize;

use crate::base::model::EdgeKind;
use crate::commands::arguments::{Budget, ONLY_KINDS, Run, SYMBOL, one_of};
use crate::commands::ask::{Reply, Request};
use crate::graph::uses::{self, Sought};
use crate::graph::{Context, edges, select};
use crate::render::cite::{Subject, Use, spread, write_uses};
use crate::render::source::Quoter;
use crate::render::unconfirmed::Unconfirmed;
use crate::render::{Answer, Page};

#[derive(Serialize)]
pub struct References {
    symbol: Subject,
    /// Source files before tests.
    uses: Vec<Use>,
    #[serde(flatten)]
    unconfirmed: Unconfirmed,
}

impl References {
    /// No kinds means all.
    pub fn of(cx: &Context<'_>, symbol: &str, kinds: &[EdgeKind]) -> Result<Self> {
        let selection = select::symbol(cx, symbol)?;
        let root = &cx.workspace.root;
        let is_wanted = |kind| kinds.is_empty() || kinds.contains(&kind);
        let mut links: Vec<_> =
            selection.all.iter().flat_map(|&symbol| edges::links_to_rename(symbol)).collect();
        let confirmed = links.iter().map(|link| (link.site.file(), link.site.line())).collect();
        let sought = [Sought { confirmed, ..Sought::of(selection.first, &selection.all) }];
        let mut account = uses::account(cx, &sought).swap_remove(0);
        // Only the linker can tell the kind of a use, so a line that it never saw may be of any.
        account.possible.retain(|it| it.site.is_none_or(|site| is_wanted(site.kind())));
        links.retain(|link| is_wanted(link.site.kind()));
        edges::in_reading_order(&mut links);
        let mut quoter = Quoter::new(root);
        Ok(Self {
            symbol: Subject::of(&selection),
            uses: links.into_iter().map(|link| Use::of_link(link, &mut quoter)).collect(),
            unconfirmed: Unconfirmed::new(cx.graph, &sought[0].name, &account)
                .about(selection.first),
        })
    }

    fn tally(&self) -> String {
        let number = |kind: EdgeKind| self.uses.iter().filter(|used| used.kind == kind).count();
        let kinds = EdgeKind::ALL
            .iter()
            .map(|&kind| (kind, number(kind)))
            .filter(|&(_, number)| number > 0);
        kinds.map(|(kind, number)| format!("{number} {kind}")).collect::<Vec<_>>().join(", ")
    }
}

impl Answer for References {
    fn write(&self, page: &mut Page) {
        let subject = &self.symbol.definition;
        if self.uses.is_empty() {
            let confirmed = if self.unconfirmed.is_empty() { "" } else { " confirmed" };
            page.keep(format_args!("No{confirmed} uses of {subject} were found."));
        } else {
            page.keep(format_args!("{subject}: {} ({})", spread(&self.uses, "use"), self.tally()));
        }
        self.symbol.write_namesakes(page);
        page.part(self.unconfirmed.share_left_to_confirmed(), |page| {
            write_uses(page, &self.uses, |used| used.kind.to_string())
        });
        self.unconfirmed.write(page);
    }

    fn is_empty(&self) -> bool {
        self.uses.is_empty()
    }
}

/// Every use of a symbol: calls, imports, types, reads and writes
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = SYMBOL, required = true, value_name = "SYMBOL")]
    symbols: Vec<String>,
    #[arg(long, value_delimiter = ',', value_parser = one_of(EdgeKind::ALL, EdgeKind::name), help = ONLY_KINDS)]
    kind: Vec<EdgeKind>,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask_each(&self.symbols, |cx, symbol| References::of(cx, symbol, &self.kind))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    #[test]
    fn each_use_is_marked_and_an_alias_is_followed() {
        let repo = Repo::new(
            "
//- a.ts
export class Cart {}
export let open = 0;
export function reset() { open = 1; }
//- b.ts
import { Cart as Basket, open } from './a';
let one: Basket;
one = new Basket();
class Big extends Basket {}
console.log(open);
",
        );
        let refs = |name, kinds| answer(&repo, |cx| References::of(cx, name, kinds));
        expect![[r#"
            Cart (class, a.ts:1): 4 uses in 1 file (1 call, 1 import, 1 uses-type, 1 extends)
            b.ts:1 [import] | import { Cart as Basket, open } from './a';
              :2 one [uses-type] | let one: Basket;
              :3 [call] | one = new Basket();
              :4 Big [extends] | class Big extends Basket {}
            Possible uses: none
            open (variable, a.ts:2): 2 uses in 2 files (1 reference, 1 write)
            a.ts:3 reset [write] | export function reset() { open = 1; }
            b.ts:5 [reference] | console.log(open);
            Possible uses: none
        "#]]
        .assert_eq(&(refs("Cart", &[]) + &refs("open", &[EdgeKind::Write, EdgeKind::Reference])));
    }
}
