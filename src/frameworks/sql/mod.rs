//! Tables from SQL: schema files, migrations in order, and the statements that migrations in any
//! language hold as strings.

use super::Framework;
use super::application::Application;
use super::manifests::is_aside;
use super::syntax::{Token, arguments, places, tokens};
use super::tables::{Tables, in_order_of_migration};
use crate::base::model::{FileKind, Lines};
use crate::base::paths::stem;
use crate::snapshot::File;
use crate::snapshot::word_filter::Probe;

pub const FRAMEWORK: Framework = Framework {
    signs: "*.sql typeorm knex sequelize kysely @mikro-orm/core database/sql rusqlite",
    read,
};

/// A file of one of these names holds the whole schema, so migrations add nothing to it.
const WHOLE_SCHEMAS: [&str; 3] = ["schema", "structure", "latest"];
/// What follows one of these undoes a migration.
const UNDOING: [&str; 7] = [
    "+goose Down",
    "migrate:down",
    "+migrate Down",
    " down(",
    "exports.down",
    "func down",
    "func Down",
];
const NO_COLUMNS: [&str; 10] = [
    "constraint",
    "primary",
    "foreign",
    "unique",
    "check",
    "index",
    "fulltext",
    "exclude",
    "like",
    "spatial",
];

fn read(app: &mut Application<'_>) {
    let words = ["TABLE", "table"].map(Probe::new);
    let mut sources = app.sources(|file| {
        let path = file.path().to_ascii_lowercase();
        let is_undo = path.ends_with(".down.sql") || path.ends_with("/down.sql");
        let is_schema =
            file.language().family == "sql" && !is_undo && file.kind() != FileKind::Test;
        let is_script = matches!(file.language().family, "script" | "go" | "rust")
            && ["migrations/", "migrations.", "schema."].iter().any(|it| path.contains(it));
        (is_schema || is_script) && !is_aside(&path) && words.iter().any(|word| file.may_hold(word))
    });
    let is_whole = |file: File<'_>| {
        file.language().family == "sql"
            && WHOLE_SCHEMAS.iter().any(|name| stem(file.path()).eq_ignore_ascii_case(name))
    };
    if sources.iter().any(|source| is_whole(source.file)) {
        sources.retain(|source| is_whole(source.file));
    }
    sources.sort_by_cached_key(|source| in_order_of_migration(source.file.path()));
    for source in &sources {
        let end = UNDOING.iter().filter_map(|mark| source.text.find(mark)).min();
        let family = source.file.language().family;
        let all = tokens(&source.text[..end.unwrap_or(source.text.len())], family);
        if family == "sql" {
            run(&mut app.tables, source.file, 0, &all);
            continue;
        }
        for string in places(&all).map(|it| &it.1[0]).filter(|token| token.string().is_some()) {
            let statements = string.text.replace('\\', "");
            run(&mut app.tables, source.file, string.line - 1, &tokens(&statements, "sql"));
        }
    }
}

/// `offset` is the number of lines in the file above the statements.
fn run<'a>(tables: &mut Tables<'a>, file: File<'a>, offset: u32, statements: &[Token<'_>]) {
    for (at, pair) in statements.windows(2).enumerate() {
        let rest = statements[at + 2..].split(|token| token.is(";")).next().unwrap_or_default();
        let Some((name, rest)) = pair[1].is_keyword("table").then(|| name(rest)).flatten() else {
            continue;
        };
        let start = offset + pair[0].line;
        match pair[0].text.to_ascii_lowercase().as_str() {
            "create" | "virtual" | "unlogged" => {
                let body = rest.first().filter(|body| body.is("("));
                let end = body.map_or(start, |body| offset + body.end_line);
                let table = tables.create(name, (file, Lines { start, end }));
                for item in body.iter().flat_map(|body| arguments(&body.inner)) {
                    column(item)
                        .into_iter()
                        .for_each(|it| table.add(it, (file, offset + item[0].line)));
                }
            }
            "drop" => drop(tables.remove(name)),
            "alter" => {
                arguments(rest).for_each(|change| alter(tables, name, change, (file, start)))
            }
            "rename" => {
                if let Some((new, _)) = rest.get(1..).and_then(self::name) {
                    tables.rename(name, new);
                }
            }
            _ => {}
        }
    }
}

fn alter<'a>(tables: &mut Tables<'a>, table: &str, change: &[Token<'_>], at: (File<'a>, u32)) {
    let Some((verb, rest)) = change.split_first() else { return };
    if let [to, new @ ..] = rest
        && verb.is_keyword("rename")
        && to.is_keyword("to")
    {
        return name(new).into_iter().for_each(|(new, _)| tables.rename(table, new));
    }
    let rest = skipping(rest, &["column", "if", "not", "exists"]);
    let (Some(table), Some(column)) = (tables.get(table), column(rest)) else { return };
    match (verb.text.to_ascii_lowercase().as_str(), rest.get(2)) {
        ("add", _) => table.add(column, at),
        ("drop", _) => table.remove(column),
        ("rename", Some(new)) => table.rename(column, new.text, at),
        _ => {}
    }
}

fn skipping<'t, 's>(tokens: &'t [Token<'s>], keywords: &[&str]) -> &'t [Token<'s>] {
    let is_keyword = |token: &&Token<'_>| keywords.iter().any(|it| token.is_keyword(it));
    &tokens[tokens.iter().take_while(is_keyword).count()..]
}

/// Without its schema and its quotes, and with what follows it.
fn name<'t, 's>(tokens: &'t [Token<'s>]) -> Option<(&'s str, &'t [Token<'s>])> {
    let mut rest = skipping(tokens, &["if", "not", "exists", "only"]);
    while let [_, dot, after @ ..] = rest
        && dot.is(".")
    {
        rest = after;
    }
    let (name, rest) = rest.split_first()?;
    let name = if name.is("[") { name.inner.first()? } else { name };
    Some((name.word().or(name.string())?, rest))
}

fn column<'s>(item: &[Token<'s>]) -> Option<&'s str> {
    let first = item.first()?;
    let is_key =
        first.is_keyword("key") && item.iter().take(3).any(|it| it.is("(")) && item.len() <= 3;
    let is_column = !is_key && !NO_COLUMNS.iter().any(|keyword| first.is_keyword(keyword));
    name(&item[..1]).filter(|_| is_column).map(|(name, _)| name)
}

/// The tables that a string queries, each with its line within the string and whether it is
/// written.
pub fn queried(text: &str) -> Vec<(String, u32, bool)> {
    let opening = text.split_whitespace().next().unwrap_or_default();
    let is_statement = ["select", "insert", "update", "delete", "with"].iter().any(|verb| {
        opening == *verb
            || opening.eq_ignore_ascii_case(verb) && !opening.contains(char::is_lowercase)
    });
    let has_clause = || {
        let mut capitals = memchr::memchr2_iter(b'F', b'J', text.as_bytes());
        capitals.any(|at| ["FROM", "JOIN"].iter().any(|word| text[at..].starts_with(word)))
    };
    if !is_statement && !has_clause() {
        return Vec::new();
    }
    let statement = tokens(text, "sql");
    let table = |(before, from): (&[Token<'_>], &[Token<'_>])| {
        let is = |keyword| from[0].is_keyword(keyword);
        let is_deleted = is("from") && before.last().is_some_and(|it| it.is_keyword("delete"));
        let is_written = is("into") || is("update") || is_deleted;
        let (name, _) = name(&from[1..]).filter(|_| is_written || is("from") || is("join"))?;
        Some((name.to_lowercase(), from[0].line, is_written))
    };
    places(&statement).filter_map(table).collect()
}
