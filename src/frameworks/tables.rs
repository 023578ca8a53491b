//! The database's tables, as schemas and migrations leave them.

use std::collections::BTreeMap;

use crate::base::model::Lines;
use crate::snapshot::{File, Symbol};

/// By name, in lower case. A later definition replaces an earlier one.
#[derive(Default)]
pub struct Tables<'a>(BTreeMap<String, Table<'a>>);

pub struct Table<'a> {
    pub name: String,
    pub place: (File<'a>, Lines),
    /// Each with the place where it was added.
    pub columns: Vec<(String, (File<'a>, u32))>,
    /// The classes that are stored in it.
    pub models: Vec<Symbol<'a>>,
}

impl<'a> Tables<'a> {
    pub fn create(&mut self, name: &str, place: (File<'a>, Lines)) -> &mut Table<'a> {
        let table = Table { name: name.into(), place, columns: Vec::new(), models: Vec::new() };
        self.0.entry(name.to_lowercase()).insert_entry(table).into_mut()
    }

    pub fn get(&mut self, name: &str) -> Option<&mut Table<'a>> {
        self.0.get_mut(&name.to_lowercase())
    }

    pub fn remove(&mut self, name: &str) -> Option<Table<'a>> {
        self.0.remove(&name.to_lowercase())
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        if let Some(table) = self.remove(old) {
            self.0.insert(new.to_lowercase(), Table { name: new.into(), ..table });
        }
    }

    /// Links a model to its table, if a schema has it.
    pub fn store(&mut self, name: &str, model: Symbol<'a>) {
        self.get(name).into_iter().for_each(|table| table.models.push(model));
    }

    /// The same where a model is proof enough that there is such a table.
    pub fn declare(&mut self, name: &str, model: Symbol<'a>) {
        if self.get(name).is_none() {
            self.create(name, (model.file(), model.lines()));
        }
        self.store(name, model);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self) -> impl Iterator<Item = Table<'a>> + use<'a> {
        std::mem::take(&mut self.0).into_values()
    }
}

impl<'a> Table<'a> {
    pub fn add(&mut self, column: &str, at: (File<'a>, u32)) {
        if self.columns.iter().all(|(known, _)| known != column) {
            self.columns.push((column.into(), at));
        }
    }

    pub fn remove(&mut self, column: &str) {
        self.columns.retain(|(known, _)| known != column);
    }

    pub fn rename(&mut self, old: &str, new: &str, at: (File<'a>, u32)) {
        self.remove(old);
        self.add(new, at);
    }
}

/// A key by which `V10` comes after `V9`.
pub fn in_order_of_migration(path: &str) -> Vec<(String, u64)> {
    let runs = path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run| {
        let run = String::from_utf8_lossy(run);
        run.parse().map_or_else(|_| (run.to_string(), 0), |number| (String::new(), number))
    };
    runs.map(key).collect()
}
