//! GORM's models: the structs that it is asked to migrate, or that name their table.

use super::Framework;
use super::application::Application;
use super::inflection::{lower_with, plural};
use super::syntax::{Token, calls, places, strings};
use crate::base::model::SymbolKind;
use crate::snapshot::Symbol;

pub const FRAMEWORK: Framework = Framework { signs: "gorm.io/gorm github.com/jinzhu/gorm", read };

fn read<'a>(app: &mut Application<'a>) {
    let mut models: Vec<Symbol<'a>> = Vec::new();
    let mut named: Vec<(Symbol<'a>, String)> = Vec::new();
    for source in app.sources_with("go", "AutoMigrate TableName") {
        let tokens = source.tokens();
        for call in calls(&tokens) {
            if call.name == "AutoMigrate" {
                let names = places(call.inside).map(|it| &it.1[0]).filter(|it| it.word().is_some());
                models.extend(names.filter_map(|name| source.symbol(name)));
            } else if let ("TableName", [.., keyword, receiver], [_, body, ..]) =
                (call.name, call.before, call.after)
                && keyword.is("func")
                && let [table] = strings(&body.inner)[..]
            {
                let model = receiver.inner.last().and_then(|name: &Token<'_>| source.symbol(name));
                named.extend(model.map(|model| (model, table.to_owned())));
            }
        }
    }
    models.extend(named.iter().map(|it| it.0));
    models.sort();
    models.dedup();
    for model in models.into_iter().filter(|it| it.kind() == SymbolKind::Struct) {
        let own = named.iter().find(|it| it.0 == model).map(|it| it.1.clone());
        app.tables.declare(&own.unwrap_or_else(|| plural(&lower_with('_', model.name()))), model);
    }
}
