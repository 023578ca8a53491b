//! JSON in which a string such as `"$path"` stands for a value. Clients are described with it.

use serde_json::{Map, Value};

/// A field whose value is not given is left out.
pub fn fill(template: &Value, values: &Map<String, Value>) -> Option<Value> {
    Some(match template {
        Value::Array(items) => items.iter().filter_map(|item| fill(item, values)).collect(),
        Value::Object(fields) => {
            let filled = |(key, value): (&String, _)| Some((key.clone(), fill(value, values)?));
            Value::Object(fields.iter().filter_map(filled).collect())
        }
        other => name_in(other).map_or(Some(other), |name| values.get(name))?.clone(),
    })
}

pub fn has_place_for(template: &Value, name: &str) -> bool {
    match template {
        Value::Array(items) => items.iter().any(|item| has_place_for(item, name)),
        Value::Object(fields) => fields.values().any(|value| has_place_for(value, name)),
        other => name_in(other) == Some(name),
    }
}

/// `${name}` is a variable of the client's own.
fn name_in(value: &Value) -> Option<&str> {
    value.as_str()?.strip_prefix('$').filter(|name| !name.starts_with('{'))
}
