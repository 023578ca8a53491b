//! The checks that a snapshot must pass before anybody sees it.

use super::format::{Columns, FileRow, NONE, SiteFields};

/// The first fault, in words.
pub fn check(columns: &Columns) -> Result<(), String> {
    let mut next_symbol = 0;
    for (file, id) in columns.files.iter().zip(0..) {
        let fault = |what: &str| {
            format!("{what} in {}", String::from_utf8_lossy(&columns.pool[file.path.range()]))
        };
        // An id is a place in the column, so ids are unique exactly when the files' runs follow on
        // without overlap.
        if file.symbols.start != next_symbol {
            return Err(fault("symbol ids that are not unique"));
        }
        next_symbol += file.symbols.len;
        check_file(columns, file, id).map_err(fault)?;
    }
    if next_symbol as usize == columns.symbols.len() {
        Ok(())
    } else {
        Err("a symbol that is in no file".into())
    }
}

fn check_file(columns: &Columns, file: &FileRow, id: u32) -> Result<(), &'static str> {
    let ensure = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
    let is_line = |line: u32| (1..=file.line_count.max(1)).contains(&line);
    let is_own = |symbol: u32| symbol == NONE || file.symbols.range().contains(&(symbol as usize));
    let is_symbol = |symbol: u32| symbol == NONE || (symbol as usize) < columns.symbols.len();
    let is_file = |file: u32| file == NONE || (file as usize) < columns.files.len();
    let symbols = columns.symbols.get(file.symbols.range()).ok_or("symbols that do not exist")?;
    for (symbol, own_id) in symbols.iter().zip(file.symbols.start..) {
        ensure(symbol.file == id, "a symbol of another file")?;
        ensure(is_line(symbol.start) && is_line(symbol.end), "a range outside its file")?;
        ensure(
            (symbol.start..=symbol.end).contains(&symbol.name_line),
            "a name outside its range",
        )?;
        ensure(
            is_own(symbol.owner) && (symbol.owner == NONE || symbol.owner < own_id),
            "a misplaced owner",
        )?;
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
