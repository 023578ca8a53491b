//! Models that name their tables: Prisma, SQLAlchemy and SQLModel, JPA, TypeORM, Doctrine, Drizzle.

mod alembic;

use super::Framework;
use super::application::{Application, classes, library_bases};
use super::inflection::lower_with;
use super::syntax::{Call, Source, Token, annotations, calls, places, string};
use super::tables::Table;
use crate::base::model::Lines;
use crate::snapshot::File;

pub const FRAMEWORK: Framework = Framework {
    signs: "*.prisma alembic sqlalchemy sqlmodel flask-sqlalchemy flask_sqlalchemy typeorm \
            doctrine/orm drizzle-orm jakarta.persistence javax.persistence \
            spring-boot-starter-data-jpa",
    read,
};

fn read(app: &mut Application<'_>) {
    for source in app.sources(|file| file.language().family == "prisma") {
        prisma(app, &source);
    }
    // A schema knows better than a guess at the naming strategy.
    let has_schema = !app.tables.is_empty();
    for source in app.sources_with("python", "__tablename__ SQLModel table Column mapped_column") {
        python(app, &source);
    }
    if app.tables.is_empty() {
        alembic::read(app);
    }
    for family in ["java", "script", "php"] {
        for source in app.sources_with(family, "Entity") {
            entities(app, &source, has_schema);
        }
    }
    for source in app.sources_with("script", "pgTable mysqlTable sqliteTable") {
        let tokens = source.tokens();
        for call in
            calls(&tokens).filter(|it| ["pgTable", "mysqlTable", "sqliteTable"].contains(&it.name))
        {
            if let (Some(name), Some(model)) =
                (call.string(0), source.file.symbol_at(call.lines.start))
            {
                app.tables.declare(name, model);
            }
        }
    }
}

fn prisma<'a>(app: &mut Application<'a>, source: &Source<'a>) {
    for model in source.tokens().windows(3).filter(|it| it[0].is("model") && it[2].is("{")) {
        let body = &model[2].inner;
        let is_map = |call: &Call<'_, '_>| {
            call.name == "map" && matches!(call.before, [.., a, b] if a.is("@") && b.is("@"))
        };
        let mapped = calls(body).find(is_map).and_then(|call| call.string(0));
        let lines = Lines { start: model[0].line, end: model[2].end_line };
        let table = app.tables.create(mapped.unwrap_or(model[1].text), (source.file, lines));
        for field in body.chunk_by(|a, b| a.end_line == b.line).map(|line| &line[0]) {
            field.word().into_iter().for_each(|name| table.add(name, (source.file, field.line)));
        }
    }
}

fn python<'a>(app: &mut Application<'a>, source: &Source<'a>) {
    let tokens = source.tokens();
    for class in classes(source.file) {
        let named = assignment(&tokens, class.lines(), "__tablename__");
        let mut heads =
            calls(&tokens).filter(|it| it.lines.start == class.line() && it.name == class.name());
        let is_table =
            heads.next().is_some_and(|head| super::syntax::is_true(head.option("table")));
        let implied = match is_table {
            true => Some(class.name().to_lowercase()),
            false => {
                let is_flask = library_bases(class).windows(2).any(|it| it == ["db", "Model"]);
                is_flask.then(|| lower_with('_', class.name()))
            }
        };
        if let Some(name) = named.map(str::to_owned).or(implied) {
            app.tables.declare(&name, class);
            let columns = calls(&tokens).filter(|it| matches!(it.name, "Column" | "mapped_column"));
            for column in columns.filter(|it| class.lines().contains(it.lines.start)) {
                let field = class.members().find(|it| it.lines().contains(column.lines.start));
                if let (Some(field), Some(table)) = (field, app.tables.get(&name)) {
                    table
                        .add(column.string(0).unwrap_or(field.name()), (source.file, field.line()));
                }
            }
        }
    }
    // A migration describes tables as they once were.
    let is_current = !["migrations/", "alembic/"].iter().any(|it| source.file.path().contains(it));
    for call in calls(&tokens).filter(|call| call.name == "Table" && is_current) {
        if let Some(name) =
            call.string(0).filter(|_| calls(call.inside).any(|it| it.name == "Column"))
        {
            add_columns(app.tables.create(name, (source.file, call.lines)), source.file, &call);
        }
    }
}

/// Those of each `Column("name")` among the arguments.
fn add_columns<'a>(table: &mut Table<'a>, file: File<'a>, call: &Call<'_, '_>) {
    for column in calls(call.inside).filter(|it| it.name == "Column") {
        if let Some(name) = column.string(0) {
            table.add(name, (file, column.lines.start));
        }
    }
}

/// The string that a name is set to within some lines.
pub fn assignment<'s>(tokens: &[Token<'s>], lines: Lines, name: &str) -> Option<&'s str> {
    places(tokens).find_map(|(_, from)| match from {
        [key, equals, value, ..] if key.is(name) && equals.is("=") && lines.contains(key.line) => {
            value.string()
        }
        _ => None,
    })
}

fn entities<'a>(app: &mut Application<'a>, source: &Source<'a>, has_schema: bool) {
    let tokens = source.tokens();
    let annotations = annotations(&tokens);
    for class in classes(source.file) {
        let Some(entity) = annotations.named(class, "Entity") else { continue };
        let naming = annotations.named(class, "Table").unwrap_or(entity);
        let name = naming.option("name").and_then(string).or(naming.string(0));
        let name = name
            .map_or_else(|| lower_with('_', class.name()), |it| it.replace(['`', '"', '\\'], ""));
        match has_schema {
            true => app.tables.store(&name, class),
            false => app.tables.declare(&name, class),
        }
    }
    for joining in calls(&tokens).filter(|call| call.name == "JoinTable" && !has_schema) {
        if let Some(name) = joining.option("name").and_then(string) {
            app.tables.create(name, (source.file, joining.lines));
        }
    }
}
