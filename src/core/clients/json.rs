//! Reading the many small objects that clients send.

use std::fmt;

use serde::de::value::MapDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::steer::rule::Rule;

/// Reads an object into a struct. `serde_json::from_str` would copy its parser into the hooks once
/// for each struct, so one function cuts the object into fields for all of them.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Rule> {
    T::deserialize(MapDeserializer::new(fields_of(json)?.into_iter())).map_err(|_| Rule::BadInput)
}

type Fields<'a> = Vec<(String, &'a RawValue)>;

fn fields_of(json: &str) -> Result<Fields<'_>, Rule> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let fields = reader.deserialize_map(FieldVisitor).map_err(|_| Rule::BadInput)?;
    reader.end().map(|()| fields).map_err(|_| Rule::BadInput)
}

struct FieldVisitor;

impl<'a> Visitor<'a> for FieldVisitor {
    type Value = Fields<'a>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Fields<'a>, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Deserialize)]
    struct Input<'a> {
        path: String,
        limit: Option<u32>,
        #[serde(borrow)]
        rest: Option<&'a RawValue>,
    }

    #[test]
    fn escapes_nulls_and_raw_parts_read_as_in_serde_json() {
        let json = r#" {"p\u0061th": "a\\b", "limit": null, "other": [{}], "rest": {"a": 1}} "#;
        let Input { path, limit, rest } = parse(json).unwrap();
        assert_eq!((&*path, limit, rest.map(RawValue::get)), (r"a\b", None, Some(r#"{"a": 1}"#)));
    }

    #[test]
    fn anything_but_one_fitting_object_is_bad_input() {
        for json in [
            "",
            r#"["a", 1, 2]"#,
            r#"{"path": "a""#,
            r#"{"path": "a"} {}"#,
            r#"{"path": "a", "path": "b"}"#,
            r#"{"path": "a", "limit": 1.5}"#,
            r#"{"limit": 1}"#,
        ] {
            assert_eq!(parse::<Input<'_>>(json).unwrap_err(), Rule::BadInput, "{json}");
        }
    }
}
