//! The symbols that the map shows of one file, and what each calls and uses.

use std::borrow::Cow;
use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::files::distinct;
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::graph::edges;
use crate::render::page::clip;
use crate::snapshot::{File, Symbol, SymbolId};

const LONGEST_SIGNATURE: usize = 160;

/// A hub has thousands of callers, which the `callers` command lists.
pub const MOST_RELATED: usize = 100;

/// A list and not an object, since a large repository has hundreds of thousands: name, kind, first
/// and last line, the owner's row, signature and doc; the rows that it calls, the files that it
/// uses and the files that use it; its callers and its callees, each as a file's id and a row
/// there; and the same for the symbols that send it requests, and those that it sends requests to.
#[derive(Serialize)]
pub struct Row<'a>(
    String,
    SymbolKind,
    u32,
    u32,
    Option<u32>,
    Cow<'a, str>,
    &'a str,
    Vec<u32>,
    Vec<u32>,
    Vec<u32>,
    Vec<[u32; 2]>,
    Vec<[u32; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")] Option<[Vec<[u32; 2]>; 2]>,
);

/// The row of every symbol that is shown, in its own file.
pub struct RowIndex(FxHashMap<SymbolId, u32>);

impl RowIndex {
    pub fn of(files: &[File<'_>]) -> Self {
        let rows = |file: &File<'_>| -> Vec<(SymbolId, u32)> {
            file.symbols().filter(|&symbol| is_shown(symbol)).map(Symbol::id).zip(0..).collect()
        };
        Self(files.par_iter().flat_map_iter(rows).collect())
    }

    /// What is not shown counts as a part of its owner.
    fn row_of(&self, symbol: Symbol<'_>) -> Option<u32> {
        symbol.with_owners().find_map(|it| self.0.get(&it.id()).copied())
    }

    /// Gives the files and rows of some symbols, those of source before those of tests.
    fn places<'a>(&self, symbols: impl Iterator<Item = Symbol<'a>>) -> Vec<[u32; 2]> {
        let place = |it: Symbol<'a>| Some((it.file().kind(), [it.file().id().0, self.row_of(it)?]));
        let places: BTreeSet<_> = symbols.filter_map(place).collect();
        places.into_iter().map(|(_, place)| place).take(MOST_RELATED).collect()
    }
}

/// Gives the rows in source order.
pub fn of<'a>(file: File<'a>, index: &RowIndex) -> Vec<Row<'a>> {
    let rows = &index.0;
    let shown: Vec<Symbol<'a>> = file.symbols().filter(|it| rows.contains_key(&it.id())).collect();
    let row_of = |symbol: Symbol<'_>| index.row_of(symbol);
    let [mut callees, mut requested] = [(); 2].map(|()| vec![Vec::new(); shown.len()]);
    let [mut calls, mut uses, mut users] = [(); 3].map(|()| vec![Vec::new(); shown.len()]);
    for site in file.sites().filter(|site| site.kind() != EdgeKind::Import) {
        let (Some(from), Some(target)) = (site.from().and_then(row_of), site.to()) else {
            continue;
        };
        if site.is_request() {
            requested[from as usize].push(target);
        } else if edges::runs(site.kind(), target) && !target.flags().contains(SymbolFlags::LOCAL) {
            callees[from as usize].push(target);
            if !site.is_through_super() && target.kind() != SymbolKind::Constructor {
                callees[from as usize].extend(edges::overriders(target));
            }
        }
        if target.file() != file {
            uses[from as usize].push(target.file().id().0);
        } else if site.kind() == EdgeKind::Call {
            calls[from as usize].extend(rows.get(&target.id()).filter(|&&to| to != from));
        }
    }
    for (symbol, row) in file.symbols().filter_map(|symbol| Some((symbol, row_of(symbol)?))) {
        let outside = symbol.incoming().map(|site| site.file()).filter(|&user| user != file);
        users[row as usize].extend(outside.map(|user| user.id().0));
    }
    let row = |(at, &symbol): (usize, &Symbol<'a>)| {
        let name = symbol
            .receiver()
            .map_or_else(|| symbol.name().into(), |it| format!("{it}.{}", symbol.name()));
        let lines = symbol.lines();
        let owner = symbol.owner().and_then(row_of);
        let signature = clip(symbol.signature(), LONGEST_SIGNATURE);
        let [calls, uses, users] =
            [&calls, &uses, &users].map(|ids| distinct(ids[at].iter().copied()));
        let incoming = edges::calls_to(symbol);
        let senders = |is_request| {
            let sites = incoming.iter().map(|link| link.site);
            index
                .places(sites.filter(|it| it.is_request() == is_request).filter_map(|it| it.from()))
        };
        let requests = [senders(true), index.places(requested[at].iter().copied())];
        Row(
            name,
            symbol.kind(),
            lines.start,
            lines.end,
            owner,
            signature,
            symbol.doc(),
            calls,
            uses,
            users,
            senders(false),
            index.places(callees[at].iter().copied()),
            Some(requests).filter(|both| both.iter().any(|places| !places.is_empty())),
        )
    };
    shown.iter().enumerate().map(row).collect()
}

/// Fields, variants and locals would bury the rest, unless something calls them or they hold code,
/// as a field with a wrapped function does.
fn is_shown(symbol: Symbol<'_>) -> bool {
    let is_minor = symbol.flags().contains(SymbolFlags::LOCAL)
        || symbol.owner().is_some()
            && matches!(symbol.kind(), SymbolKind::Property | SymbolKind::Variant);
    let holds_code = || {
        symbol.kind() == SymbolKind::Property
            && !symbol.flags().contains(SymbolFlags::LOCAL)
            && symbol.lines().count() > 1
            && symbol
                .outgoing()
                .any(|site| site.kind() == EdgeKind::Call && site.line() > symbol.line())
    };
    !is_minor
        || holds_code()
        || symbol.kind() != SymbolKind::Variant
            && symbol.incoming().any(|site| site.kind() == EdgeKind::Call)
}
