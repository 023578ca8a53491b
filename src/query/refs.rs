//! Every use of a symbol, each marked with its kind.

use anyhow::Result;
use serde::Serialize;

use super::cite::{Doubts, Use, spread, write_uses};
use super::select::{self, Subject};
use super::source::Quoter;
use super::{Answer, Context, Page, edges};
use crate::model::EdgeKind;

#[derive(Serialize)]
pub struct References {
    symbol: Subject,
    /// Source files before tests.
    uses: Vec<Use>,
    doubts: Doubts,
}

impl References {
    /// No kinds means all.
    pub fn of(cx: &Context<'_>, symbol: &str, kinds: &[EdgeKind]) -> Result<Self> {
        let selection = select::symbol(cx, symbol)?;
        let root = &cx.workspace.root;
        let mut links: Vec<_> = selection.all.iter().flat_map(|&symbol| edges::links_to(root, symbol)).collect();
        links.retain(|link| kinds.is_empty() || kinds.contains(&link.site.kind()));
        edges::in_reading_order(&mut links);
        let mut quoter = Quoter::new(root);
        Ok(Self {
            symbol: selection.subject(),
            uses: links.into_iter().map(|link| link.cite(&mut quoter)).collect(),
            doubts: Doubts::about(cx, selection.first),
        })
    }

    fn tally(&self) -> String {
        let number = |kind: EdgeKind| self.uses.iter().filter(|used| used.kind == kind).count();
        let kinds = EdgeKind::ALL.iter().map(|&kind| (kind, number(kind))).filter(|&(_, number)| number > 0);
        kinds.map(|(kind, number)| format!("{number} {kind}")).collect::<Vec<_>>().join(", ")
    }
}

impl Answer for References {
    fn write(&self, page: &mut Page) {
        let subject = &self.symbol.definition;
        if self.uses.is_empty() {
            page.keep(format_args!("No uses of {subject} were found."));
        } else {
            page.keep(format_args!("{subject}: {} ({})", spread(&self.uses, "use"), self.tally()));
        }
        self.symbol.write_namesakes(page);
        page.part(90, |page| write_uses(page, &self.uses, |used| used.kind.to_string()));
        self.doubts.write(page);
    }

    fn is_empty(&self) -> bool {
        self.uses.is_empty()
    }
}
