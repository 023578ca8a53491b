//! Steps through the syntax tree of somebody else's JSON file.

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp};
use serde_json::Value;

pub fn object_at(parent: &CstObject, key: &str) -> Result<CstObject> {
    ensure_single(parent, key)?;
    parent
        .object_value_or_create(key)
        .with_context(|| format!("\"{key}\" is not an object; fix or remove it"))
}

pub fn list_at(parent: &CstObject, key: &str) -> Result<CstArray> {
    ensure_single(parent, key)?;
    parent
        .array_value_or_create(key)
        .with_context(|| format!("\"{key}\" is not a list; fix or remove it"))
}

/// The client reads the last of two equal keys, and an edit would go to the first.
fn ensure_single(parent: &CstObject, key: &str) -> Result<()> {
    let count = parent
        .properties()
        .iter()
        .filter_map(CstObjectProp::decoded_name)
        .filter(|name| name == key)
        .count();
    ensure!(count <= 1, "\"{key}\" is written {count} times; merge them into one");
    Ok(())
}

pub fn text_at(object: &CstObject, key: &str) -> Option<String> {
    text(&object.get(key)?.value()?)
}

pub fn text(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

/// Removes a node together with the lists and objects that held nothing else.
pub fn remove(node: CstNode) {
    let emptied = node.ancestors().take_while(|container| {
        let is_top =
            container.is_root() || container.parent().is_some_and(|parent| parent.is_root());
        !is_top
            && (container.is_object_prop()
                || container.children_exclude_trivia_and_tokens().len() == 1)
    });
    emptied.last().map_or(node, CstNode::from).remove();
}

pub fn object(fields: Vec<(&str, CstInputValue)>) -> CstInputValue {
    CstInputValue::Object(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            object(fields.iter().map(|(key, value)| (key.as_str(), input(value))).collect())
        }
    }
}
