//! The shape of a tool's field, for both the schema that a client sees and the check of what it
//! sends.

use clap::{Arg, value_parser};
use serde_json::{Value, json};

use crate::commands::tools::Field;
use crate::render::page::clip;

/// In characters.
const LONGEST_TEXT: usize = 4000;
const LONGEST_LIST: usize = 200;
const LARGEST_NUMBER: u64 = 1_000_000;

/// Where values are listed, only those are accepted.
#[derive(Clone)]
pub enum Shape {
    Text(Vec<String>),
    Texts(Vec<String>),
    Switch,
    Number,
}

impl Shape {
    pub fn of(field: &Field, argument: &Arg) -> Self {
        let parsed = argument.get_value_parser().type_id();
        let values = || match field.values {
            [] => possible_values(argument),
            values => values.iter().map(|&value| value.into()).collect(),
        };
        if !argument.get_action().takes_values() {
            Self::Switch
        } else if [value_parser!(u32).into(), value_parser!(usize).into()]
            .iter()
            .any(|number: &clap::builder::ValueParser| number.type_id() == parsed)
        {
            Self::Number
        } else if field.is_list {
            Self::Texts(values())
        } else {
            Self::Text(values())
        }
    }

    /// The values of a list's items are left out: they are long, and an error gives them.
    pub fn schema(&self) -> Value {
        match self {
            Self::Text(values) if values.is_empty() => json!({"type": "string"}),
            Self::Text(values) => json!({"type": "string", "enum": values}),
            Self::Texts(_) => json!({"type": "array", "items": {"type": "string"}}),
            Self::Switch => json!({"type": "boolean"}),
            Self::Number => json!({"type": "integer"}),
        }
    }

    /// The error is written to follow the field's name.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        let expected = match (self, value) {
            (Self::Text(values), Value::String(text)) if values.is_empty() => {
                return check_length(text);
            }
            (Self::Text(values), Value::String(text)) if values.contains(text) => return Ok(()),
            (Self::Texts(values), Value::Array(items)) => return check_items(items, values),
            (Self::Switch, Value::Bool(_)) => return Ok(()),
            (Self::Number, _) if value.as_u64().is_some_and(|it| it <= LARGEST_NUMBER) => {
                return Ok(());
            }
            (Self::Text(values), _) if values.is_empty() => "a string".into(),
            (Self::Text(values), _) => format!("one of {}", values.join(", ")),
            (Self::Texts(_), _) => "a list of strings".into(),
            (Self::Switch, _) => "true or false".into(),
            (Self::Number, _) => format!("a whole number from 0 to {LARGEST_NUMBER}"),
        };
        Err(format!("must be {expected}, not {}", clip(&value.to_string(), 40)))
    }
}

pub fn possible_values(argument: &Arg) -> Vec<String> {
    argument.get_possible_values().iter().map(|value| value.get_name().into()).collect()
}

fn check_length(text: &str) -> Result<(), String> {
    match text.chars().count() {
        1..=LONGEST_TEXT => Ok(()),
        0 => Err("is empty".into()),
        length => Err(format!("is too long: {length} characters, and the limit is {LONGEST_TEXT}")),
    }
}

fn check_items(items: &[Value], values: &[String]) -> Result<(), String> {
    if items.len() > LONGEST_LIST {
        return Err(format!("is too long: {} items, and the limit is {LONGEST_LIST}", items.len()));
    }
    for item in items {
        Shape::Text(Vec::new()).check(item).map_err(|fault| format!("has an item that {fault}"))?;
        let text = item.as_str().unwrap_or_default();
        if !values.is_empty() && !values.iter().any(|value| value == text) {
            return Err(format!("has `{}`; use {}", clip(text, 40), values.join(", ")));
        }
    }
    Ok(())
}
