//! The symbols that the map shows of one file, and what each calls and uses.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::files::distinct;
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::render::page::clip;
use crate::snapshot::{File, Symbol};

const LONGEST_SIGNATURE: usize = 160;

/// A list and not an object, since a large repository has hundreds of thousands: name, kind, first
/// and last line, the owner's row, signature and doc; then the rows that it calls, the files that
/// it uses and the files that use it.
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
);

/// In source order. What is not shown counts as a part of its owner.
pub fn of<'a>(file: File<'a>) -> Vec<Row<'a>> {
    let shown: Vec<Symbol<'a>> = file.symbols().filter(|&symbol| is_shown(symbol)).collect();
    let rows: FxHashMap<_, u32> = shown.iter().map(|symbol| symbol.id()).zip(0..).collect();
    let row_of =
        |symbol: Symbol<'_>| symbol.with_owners().find_map(|it| rows.get(&it.id()).copied());

    let [mut calls, mut uses, mut users] = [(); 3].map(|()| vec![Vec::new(); shown.len()]);
    for site in file.sites().filter(|site| site.kind() != EdgeKind::Import) {
        let (Some(from), Some(target)) = (site.from().and_then(row_of), site.to()) else {
            continue;
        };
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
        )
    };
    shown.iter().enumerate().map(row).collect()
}

/// Fields, variants and locals would bury the rest, unless something calls them.
fn is_shown(symbol: Symbol<'_>) -> bool {
    let is_minor = symbol.flags().contains(SymbolFlags::LOCAL)
        || symbol.owner().is_some()
            && matches!(symbol.kind(), SymbolKind::Property | SymbolKind::Variant);
    !is_minor
        || symbol.kind() != SymbolKind::Variant
            && symbol.incoming().any(|site| site.kind() == EdgeKind::Call)
}
