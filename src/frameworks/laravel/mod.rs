//! Laravel: route files, migrations and Eloquent's models.

mod routes;

use super::Framework;
use super::application::{Application, classes, library_bases};
use super::inflection::{lower_with, plural};
use super::orm::assignment;
use super::syntax::{Call, calls, string, strings};
use super::tables::Table;
use crate::snapshot::File;

pub const FRAMEWORK: Framework = Framework {
    signs: "laravel/framework laravel/lumen-framework Illuminate routes/web.php",
    read,
};

/// The methods of a blueprint that take a name and add no column.
const NO_COLUMNS: [&str; 7] =
    ["index", "unique", "primary", "foreign", "fullText", "comment", "engine"];

fn read(app: &mut Application<'_>) {
    routes::read(app);
    migrations(app);
    for source in app.sources_with("php", "extends") {
        for class in classes(source.file).filter(|&class| is_model(class)) {
            let implied = plural(&lower_with('_', class.name()));
            let named = assignment(&source.tokens(), class.lines(), "$table");
            app.tables.store(named.unwrap_or(&implied), class);
        }
    }
}

fn is_model(class: crate::snapshot::Symbol<'_>) -> bool {
    // The library's class is often imported under a longer name.
    let is_root = |name: &&str| {
        name.ends_with("Model") || ["Eloquent", "Authenticatable", "Pivot"].contains(name)
    };
    library_bases(class).iter().any(is_root)
}

fn migrations(app: &mut Application<'_>) {
    for source in
        app.sources(|file| file.language().family == "php" && file.path().contains("migrations/"))
    {
        let (tokens, file) = (source.tokens(), source.file);
        let undoing = calls(&tokens).find(|call| call.name == "down").and_then(|down| {
            let body = down.after.iter().find(|token| token.is("{"))?;
            Some(body.line..=body.end_line)
        });
        let is_done = |call: &Call<'_, '_>| {
            call.receiver().is_some_and(|it| it.is("Schema"))
                && undoing.as_ref().is_none_or(|lines| !lines.contains(&call.lines.start))
        };
        for call in calls(&tokens).filter(is_done) {
            // A package's migration looks its tables up, by default under their own names.
            let looked_up =
                call.argument(0).last().filter(|it| it.is("[")).and_then(|key| string(&key.inner));
            match (call.name, call.string(0).or(looked_up), call.string(1)) {
                ("create", Some(name), _) => {
                    blueprint(app.tables.create(name, (file, call.lines)), file, &call)
                }
                ("table", Some(name), _) => {
                    app.tables.get(name).into_iter().for_each(|it| blueprint(it, file, &call))
                }
                ("drop" | "dropIfExists", Some(name), _) => drop(app.tables.remove(name)),
                ("rename", Some(old), Some(new)) => app.tables.rename(old, new),
                _ => {}
            }
        }
    }
}

fn blueprint<'a>(table: &mut Table<'a>, file: File<'a>, schema: &Call<'_, '_>) {
    for call in calls(schema.inside)
        .filter(|call| call.receiver().is_some_and(|it| it.text.starts_with('$')))
    {
        let at = (file, call.lines.start);
        match (call.name, call.string(0), call.string(1)) {
            ("dropColumn", ..) => {
                strings(call.inside).into_iter().for_each(|name| table.remove(name))
            }
            ("renameColumn", Some(old), Some(new)) => table.rename(old, new, at),
            ("id", None, _) => table.add("id", at),
            ("timestamps" | "nullableTimestamps", ..) => {
                ["created_at", "updated_at"].iter().for_each(|it| table.add(it, at))
            }
            ("softDeletes", None, _) => table.add("deleted_at", at),
            (kind, Some(name), _) if !kind.starts_with("drop") && !NO_COLUMNS.contains(&kind) => {
                table.add(name, at)
            }
            _ => {}
        }
    }
}
