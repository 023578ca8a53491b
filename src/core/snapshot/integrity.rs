//! The checks that a snapshot must pass before anybody sees it.

use rayon::prelude::*;

use super::format::{Columns, FileRow, NONE, SiteFields};

/// The first fault, in words.
pub fn check(columns: &Columns) -> Result<(), String> {
    let fault = |file: &FileRow, what: &str| {
        format!("{what} in {}", String::from_utf8_lossy(&columns.pool[file.path.range()]))
    };
    let mut next_symbol = 0;
    for file in &columns.files {
        // Ids are unique exactly when the files' runs follow on without overlap.
        if file.symbols.start != next_symbol {
            return Err(fault(file, "symbol ids that are not unique"));
        }
        next_symbol += file.symbols.len;
    }
    if next_symbol as usize != columns.symbols.len() {
        return Err("a symbol that is in no file".into());
    }
    let files = columns.files.par_iter().enumerate().with_min_len(256);
    let found = files.find_map_first(|(row, file)| {
        let id = columns.overlay.files.get(row).copied().unwrap_or(row as u32);
        check_file(columns, file, id).err().map(|what| fault(file, what))
    });
    found.map_or(Ok(()), Err)
}

fn check_file(columns: &Columns, file: &FileRow, id: u32) -> Result<(), &'static str> {
    let ensure = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
    let is_line = |line: u32| (1..=file.line_count.max(1)).contains(&line);
    let is_own = |index: u32| index == NONE || index < file.symbols.len;
    let symbol_count = columns.symbols.len().max(columns.overlay.symbol_count as usize);
    let file_count = columns.files.len().max(columns.overlay.file_count as usize);
    let is_symbol = |symbol: u32| symbol == NONE || (symbol as usize) < symbol_count;
    let is_file = |file: u32| file == NONE || (file as usize) < file_count;
    let symbols = columns.symbols.get(file.symbols.range()).ok_or("symbols that do not exist")?;
    for (symbol, index) in symbols.iter().zip(0..) {
        ensure(symbol.file == id, "a symbol of another file")?;
        ensure(is_line(symbol.start) && is_line(symbol.end), "a range outside its file")?;
        ensure(
            (symbol.start..=symbol.end).contains(&symbol.name_line),
            "a name outside its range",
        )?;
        ensure(symbol.owner == NONE || symbol.owner < index, "a misplaced owner")?;
    }
    for site in &columns.sites[file.sites.range()] {
        ensure(is_own(site.from) && is_symbol(site.to), "a dangling edge")?;
        ensure(is_line(SiteFields::unpack(site.packed).line), "an edge outside its file")?;
    }
    ensure(
        columns.imports[file.imports.range()].iter().all(|row| is_file(row.to)),
        "a dangling import",
    )?;
    let exports = &columns.exports[file.exports.range()];
    ensure(
        exports.iter().all(|row| is_symbol(row.symbol) && is_file(row.module)),
        "a dangling export",
    )?;
    let routes = &columns.routes[file.routes.range()];
    ensure(
        routes.iter().all(|row| is_symbol(row.handler) && is_symbol(row.router)),
        "a dangling route",
    )
}

#[cfg(test)]
mod tests {
    use super::super::format::{SiteRow, Span, SymbolRow};
    use super::*;

    fn fault_after(damage: impl FnOnce(&mut Columns)) -> Option<String> {
        let one = Span { start: 0, len: 1 };
        let none = Span::default();
        let symbol = SymbolRow {
            file: 0,
            name: 0,
            owner: NONE,
            reach: 0,
            receiver: NONE,
            kind: 0,
            flags: 0,
            start: 1,
            name_line: 1,
            end: 3,
            signature: none,
            doc: none,
            decorators: none,
        };
        let mut columns = Columns {
            pool: b"a".into(),
            files: vec![FileRow {
                path: one,
                line_count: 3,
                symbols: one,
                sites: one,
                ..FileRow::default()
            }],
            symbols: vec![symbol],
            sites: vec![SiteRow {
                from: 0,
                to: 0,
                name: 0,
                packed: SiteFields { line: 2, ..SiteFields::unpack(0) }.pack(),
            }],
            ..Columns::default()
        };
        damage(&mut columns);
        check(&columns).err()
    }

    #[test]
    fn each_kind_of_fault_is_named() {
        assert_eq!(fault_after(|_| ()), None);
        assert_eq!(fault_after(|it| it.sites[0].to = 1).unwrap(), "a dangling edge in a");
        assert_eq!(
            fault_after(|it| it.symbols[0].end = 4).unwrap(),
            "a range outside its file in a"
        );
        assert_eq!(fault_after(|it| it.files.clear()).unwrap(), "a symbol that is in no file");
        let overlapping = |it: &mut Columns| {
            let path = it.files[0].path;
            let symbols = it.files[0].symbols;
            it.files.push(FileRow { path, symbols, ..FileRow::default() });
        };
        assert_eq!(fault_after(overlapping).unwrap(), "symbol ids that are not unique in a");
    }
}
