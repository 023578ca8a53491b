//! Tables from `db/schema.rb`, else from the migrations, and the models that they hold.

use super::statements::{Statement, statements};
use crate::base::model::Lines;
use crate::frameworks::application::{Application, classes, library_bases};
use crate::frameworks::inflection::{lower_with, plural};
use crate::frameworks::orm::assignment;
use crate::frameworks::tables::Tables;
use crate::snapshot::File;

const NO_COLUMNS: [&str; 4] = ["index", "check_constraint", "foreign_key", "unique_constraint"];

pub fn read(app: &mut Application<'_>) {
    let mut sources = app.sources(|file| file.path().ends_with("db/schema.rb"));
    if sources.is_empty() && app.tables.is_empty() {
        sources = app.sources(|file| file.path().contains("db/migrate/"));
    }
    for source in &sources {
        run(&mut app.tables, source.file, &statements(&source.tokens()));
    }
    for source in app.sources(|file| file.path().contains("app/models/")) {
        let tokens = source.tokens();
        let is_record = |name: &&str| ["ApplicationRecord", "ActiveRecord"].contains(name);
        for class in
            classes(source.file).filter(|&class| library_bases(class).iter().any(is_record))
        {
            let name = class.name().rsplit("::").next().unwrap_or_default();
            let implied = plural(&lower_with('_', name));
            app.tables
                .store(assignment(&tokens, class.lines(), "table_name").unwrap_or(&implied), class);
        }
    }
}

fn run<'a>(tables: &mut Tables<'a>, file: File<'a>, block: &[Statement<'_, '_>]) {
    for statement in block {
        let at = (file, statement.lines.start);
        match (statement.verb, &statement.names()[..]) {
            ("create_table" | "create_virtual_table", [name, ..]) => {
                let end = statement.block.last().map_or(statement.lines.end, |last| last.lines.end);
                let table = tables.create(name, (file, Lines { end, ..statement.lines }));
                for column in statement.block.iter().filter(|it| !NO_COLUMNS.contains(&it.verb)) {
                    let suffix =
                        if matches!(column.verb, "references" | "belongs_to") { "_id" } else { "" };
                    for name in column.names().iter().take(1) {
                        table.add(&format!("{name}{suffix}"), (file, column.lines.start));
                    }
                }
            }
            ("drop_table", [name, ..]) => drop(tables.remove(name)),
            ("rename_table", [old, new]) => tables.rename(old, new),
            ("add_column", [table, name, ..]) => {
                tables.get(table).into_iter().for_each(|it| it.add(name, at))
            }
            ("remove_column", [table, name, ..]) => {
                tables.get(table).into_iter().for_each(|it| it.remove(name))
            }
            ("rename_column", [table, old, new]) => {
                tables.get(table).into_iter().for_each(|it| it.rename(old, new, at))
            }
            ("def", _) if statement.arguments.iter().any(|name| name.is("down")) => {}
            _ => run(tables, file, &statement.block),
        }
    }
}
