//! A tool's parameters, declared once for both the schema that a client sees and the check of what
//! it sends.

use std::cell::Cell;

use anyhow::{Context, Result, bail};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use crate::render::page::{clip, some_of};

/// In characters.
const LONGEST_TEXT: usize = 4000;
const LONGEST_LIST: usize = 200;

pub struct Parameter {
    name: &'static str,
    shape: Shape,
    /// Every character is paid for in every conversation, so a name that speaks for itself has
    /// none.
    description: &'static str,
    is_required: bool,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Texts,
    Switch,
    /// Between these two, inclusive.
    Number(u64, u64),
    OneOf(&'static [&'static str]),
}

pub const fn required(name: &'static str, shape: Shape, description: &'static str) -> Parameter {
    Parameter { name, shape, description, is_required: true }
}

pub const fn optional(name: &'static str, shape: Shape, description: &'static str) -> Parameter {
    Parameter { name, shape, description, is_required: false }
}

pub fn schema<'a>(parameters: impl Iterator<Item = &'a Parameter>) -> JsonObject {
    let (mut properties, mut required) = (JsonObject::new(), Vec::new());
    for parameter in parameters {
        let mut property = match parameter.shape {
            Shape::Text => json!({"type": "string"}),
            Shape::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Shape::Switch => json!({"type": "boolean"}),
            Shape::Number(..) => json!({"type": "integer"}),
            Shape::OneOf(choices) => json!({"type": "string", "enum": choices}),
        };
        if !parameter.description.is_empty() {
            property["description"] = parameter.description.into();
        }
        properties.insert(parameter.name.into(), property);
        required.extend(parameter.is_required.then_some(parameter.name));
    }
    let fields = [
        ("type", json!("object")),
        ("properties", properties.into()),
        ("required", required.into()),
    ];
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

/// What a client sent, known to fit the parameters.
pub struct Arguments(Vec<Argument>);

struct Argument {
    name: &'static str,
    value: Value,
    was_read: Cell<bool>,
}

impl Arguments {
    pub fn check<'a>(
        parameters: impl Iterator<Item = &'a Parameter>,
        given: JsonObject,
    ) -> Result<Self> {
        let parameters: Vec<&Parameter> = parameters.collect();
        let mut arguments = Vec::new();
        for (name, value) in given {
            let parameter =
                parameters.iter().find(|parameter| parameter.name == name).with_context(|| {
                    let known = some_of(
                        parameters.iter().map(|parameter| parameter.name),
                        parameters.len(),
                    );
                    format!("unknown field `{}`; this tool takes {known}", clip(&name, 40))
                })?;
            // Some clients send every field, and null for those that the model left out.
            if !value.is_null() {
                parameter
                    .shape
                    .check(&value)
                    .map_err(|fault| anyhow::anyhow!("`{name}` {fault}"))?;
                arguments.push(Argument {
                    name: parameter.name,
                    value,
                    was_read: Cell::new(false),
                });
            }
        }
        match parameters
            .iter()
            .find(|it| it.is_required && arguments.iter().all(|given| given.name != it.name))
        {
            Some(missing) => bail!("`{}` is missing", missing.name),
            None => Ok(Self(arguments)),
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// A text that this call cannot do without.
    pub fn needed(&self, name: &str) -> Result<&str> {
        self.text(name).with_context(|| format!("`{name}` is missing"))
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        let items = self.get(name).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(Value::as_str).map(String::from).collect()
    }

    pub fn switch(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value == true)
    }

    pub fn number<N: TryFrom<u64>>(&self, name: &str) -> Option<N> {
        self.get(name)?.as_u64()?.try_into().ok()
    }

    /// A filter that was dropped in silence would pass for one that was applied.
    pub fn unread(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter(|argument| !argument.was_read.get()).map(|argument| argument.name)
    }

    fn get(&self, name: &str) -> Option<&Value> {
        let argument = self.0.iter().find(|argument| argument.name == name)?;
        argument.was_read.set(true);
        Some(&argument.value)
    }
}

impl Shape {
    /// The error is written to follow the field's name.
    fn check(self, value: &Value) -> Result<(), String> {
        let expected = match (self, value) {
            (Self::Text, Value::String(text)) => {
                return match text.chars().count() {
                    1..=LONGEST_TEXT => Ok(()),
                    0 => Err("is empty".into()),
                    length => Err(format!(
                        "is too long: {length} characters, and the limit is {LONGEST_TEXT}"
                    )),
                };
            }
            (Self::Texts, Value::Array(items)) if items.len() > LONGEST_LIST => {
                return Err(format!(
                    "is too long: {} items, and the limit is {LONGEST_LIST}",
                    items.len()
                ));
            }
            (Self::Texts, Value::Array(items)) => {
                let checked = items.iter().try_for_each(|item| Self::Text.check(item));
                return checked.map_err(|fault| format!("has an item that {fault}"));
            }
            (Self::Switch, Value::Bool(_)) => return Ok(()),
            (Self::Number(least, most), _)
                if value.as_u64().is_some_and(|it| (least..=most).contains(&it)) =>
            {
                return Ok(());
            }
            (Self::OneOf(choices), Value::String(text)) if choices.contains(&text.as_str()) => {
                return Ok(());
            }
            (Self::Text, _) => "a string".into(),
            (Self::Texts, _) => "a list of strings".into(),
            (Self::Switch, _) => "true or false".into(),
            (Self::Number(least, most), _) => format!("a whole number from {least} to {most}"),
            (Self::OneOf(choices), _) => format!("one of {}", choices.join(", ")),
        };
        Err(format!("must be {expected}, not {}", clip(&value.to_string(), 40)))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    const PARAMETERS: &[Parameter] = &[
        required("name", Shape::Text, ""),
        optional("depth", Shape::Number(1, 5), ""),
        optional("by", Shape::OneOf(&["name", "text"]), ""),
        optional("globs", Shape::Texts, ""),
        optional("all", Shape::Switch, ""),
    ];

    fn check(given: Value) -> Result<Arguments> {
        Arguments::check(PARAMETERS.iter(), serde_json::from_value(given)?)
    }

    #[test]
    fn each_fault_names_its_field_and_cause() {
        let faulty = [
            json!({}),
            json!({"name": null}),
            json!({"name": ""}),
            json!({"name": 7}),
            json!({"name": "a".repeat(5000)}),
            json!({"colour": "red"}),
            json!({"depth": -1}),
            json!({"by": "smell"}),
            json!({"globs": ["a", 1]}),
            json!({"all": "yes"}),
        ];
        expect![[r#"
            `name` is missing
            `name` is missing
            `name` is empty
            `name` must be a string, not 7
            `name` is too long: 5000 characters, and the limit is 4000
            unknown field `colour`; this tool takes name, depth, by, globs, all
            `depth` must be a whole number from 1 to 5, not -1
            `by` must be one of name, text, not "smell"
            `globs` has an item that must be a string, not 1
            `all` must be true or false, not "yes""#]]
        .assert_eq(&faulty.map(|given| check(given).err().unwrap().to_string()).join("\n"));
    }

    #[test]
    fn what_a_tool_did_not_read_is_known() {
        let arguments = check(json!({"name": "a", "depth": 2, "all": true, "by": null})).unwrap();
        assert_eq!((arguments.text("name"), arguments.number("depth")), (Some("a"), Some(2)));
        assert_eq!(arguments.unread().collect::<Vec<_>>(), ["all"]);
    }
}
