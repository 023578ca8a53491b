//! The table of each model, and of each of its many-to-many fields.

use crate::base::model::Lines;
use crate::base::paths::file_name;
use crate::frameworks::application::{Application, classes, library_bases, lineage};
use crate::frameworks::orm::assignment;
use crate::frameworks::syntax::{Call, calls, places};

/// Packages name their abstract models as Django does. `BaseModel` is Pydantic's.
fn is_root(name: &str) -> bool {
    name.ends_with("Model") && name != "BaseModel"
        || matches!(name, "AbstractUser" | "AbstractBaseUser")
}

pub fn read(app: &mut Application<'_>) {
    let folder_of = |path: &str| {
        Some(
            path.strip_suffix("/models.py")
                .or_else(|| Some(path.rsplit_once("/models/")?.0))?
                .to_owned(),
        )
    };
    for source in
        app.sources(|file| file.language().family == "python" && folder_of(file.path()).is_some())
    {
        let (tokens, folder) = (source.tokens(), folder_of(source.file.path()).unwrap_or_default());
        let is_field = |call: &Call<'_, '_>| {
            call.name.ends_with("Field") && call.receiver().is_some_and(|it| it.is("models"))
        };
        let fields: Vec<u32> = calls(&tokens).filter(is_field).map(|it| it.lines.start).collect();
        let is_model = |&class: &crate::snapshot::Symbol<'_>| {
            let bases = library_bases(class);
            // A package's base of any name is a model's when the class gives it fields.
            let has_fields = class.members().any(|it| fields.contains(&it.line()));
            class.owner().is_none()
                && (has_fields && !bases.is_empty() || bases.into_iter().any(is_root))
        };
        let models: Vec<_> = classes(source.file).filter(is_model).collect();
        for model in models {
            let is_set = |name: &str| {
                places(&tokens).any(|(_, from)| matches!(from, [key, _, value, ..] if key.is(name) && value.is("True") && model.lines().contains(key.line)))
            };
            if is_set("abstract") || is_set("proxy") {
                continue;
            }
            let label =
                assignment(&tokens, model.lines(), "app_label").unwrap_or(file_name(&folder));
            let implied = format!("{label}_{}", model.name().to_lowercase());
            let name = assignment(&tokens, model.lines(), "db_table").unwrap_or(&implied);
            app.tables.declare(name, model);
            let is_within = |lines: Lines| {
                lineage(model)
                    .iter()
                    .any(|it| it.file() == source.file && it.lines().contains(lines.start))
            };
            for field in calls(&tokens).filter(|it| {
                (it.name.ends_with("Field") || it.name == "ForeignKey") && is_within(it.lines)
            }) {
                let Some(column) = field.assigned_to() else { continue };
                let column = match field.name {
                    "ManyToManyField" if field.option("through").is_some() => continue,
                    "ManyToManyField" => {
                        app.tables.create(&format!("{name}_{column}"), (source.file, field.lines));
                        continue;
                    }
                    "ForeignKey" | "OneToOneField" => format!("{column}_id"),
                    _ => column.into(),
                };
                app.tables
                    .get(name)
                    .into_iter()
                    .for_each(|it| it.add(&column, (source.file, field.lines.start)));
            }
        }
    }
}
