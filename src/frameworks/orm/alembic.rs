//! Tables from Alembic's migrations, for an application that has no models.

use crate::frameworks::application::Application;
use crate::frameworks::syntax::{Call, calls};

/// The names of the files do not give their order, so every table is created before any changes.
pub fn read(app: &mut Application<'_>) {
    let sources = app.sources_with("python", "alembic");
    for is_creating in [true, false] {
        for source in &sources {
            let (tokens, file) = (source.tokens(), source.file);
            let is_done = |call: &Call<'_, '_>| {
                (call.name == "create_table") == is_creating
                    && file.symbol_at(call.lines.start).is_some_and(|it| it.name() != "downgrade")
            };
            for call in calls(&tokens).filter(is_done) {
                let table = match (call.name, call.string(0), call.string(1)) {
                    ("create_table", Some(name), _) => {
                        Some(app.tables.create(name, (file, call.lines)))
                    }
                    ("add_column", Some(name), _) => app.tables.get(name),
                    ("drop_table", Some(name), _) => {
                        app.tables.remove(name);
                        None
                    }
                    ("rename_table", Some(old), Some(new)) => {
                        app.tables.rename(old, new);
                        None
                    }
                    _ => None,
                };
                if let Some(table) = table {
                    super::add_columns(table, file, &call);
                }
            }
        }
    }
}
