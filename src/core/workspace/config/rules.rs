//! The `[[rules]]` of `.codegraph.toml`: a project's architecture, as far as it can be said in
//! paths.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::{Origin, Value, unknown_key};

pub const KEY: &str = "rules";
const FIELDS: [&str; 7] = [
    "paths",
    "invariant",
    "forbid_imports",
    "forbid_packages",
    "no_new_cycles",
    "known_cycles",
    "layers",
];

/// Globs have the syntax of `.gitignore`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ArchitectureRule {
    /// Of `.codegraph.toml`.
    pub line: usize,
    /// The files that it binds. Empty means all.
    pub paths: Vec<String>,
    /// In plain language. Beside a part that can be checked, it is the reason.
    pub invariant: String,
    pub forbid_imports: Vec<String>,
    pub forbid_packages: Vec<String>,
    pub no_new_cycles: bool,
    /// An import between two such files may be part of a cycle.
    pub known_cycles: Vec<String>,
    /// No layer imports one that is listed after it.
    pub layers: Vec<String>,
}

impl ArchitectureRule {
    /// Whether a program can tell that it is broken.
    pub fn is_checkable(&self) -> bool {
        self.no_new_cycles
            || [&self.forbid_imports, &self.forbid_packages, &self.layers]
                .iter()
                .any(|it| !it.is_empty())
    }
}

/// A rule with a fault is left out whole, since the rest of it might forbid more than was meant.
pub(super) fn read(
    value: &toml::Spanned<DeValue<'_>>,
    at: &dyn Fn(usize) -> Origin,
    syntax_errors: &[Origin],
    problems: &mut Vec<String>,
) -> Vec<ArchitectureRule> {
    let mut rules = Vec::new();
    let items =
        value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items.as_ref());
    for (place, item) in items.iter().enumerate() {
        let origin = at(item.span().start);
        let lines = origin.line()
            ..items.get(place + 1).map_or(usize::MAX, |next| at(next.span().start).line());
        if syntax_errors.iter().any(|error| lines.contains(&error.line())) {
            continue;
        }
        let table = item.get_ref().as_table().filter(|_| value.get_ref().is_array());
        match table
            .ok_or((item.span(), format!("each rule must open with `[[{KEY}]]`")))
            .and_then(rule)
        {
            Ok(rule) if rule.invariant.is_empty() && !rule.is_checkable() => {
                problems.push(format!(
                    "{origin}: this rule says nothing; give it an `invariant`, or forbid something"
                ));
            }
            Ok(rule) => rules.push(ArchitectureRule { line: origin.line(), ..rule }),
            Err((span, problem)) => problems.push(format!("{}: {problem}", at(span.start))),
        }
    }
    rules
}

fn rule(table: &DeTable<'_>) -> Result<ArchitectureRule, (Range<usize>, String)> {
    let mut rule = ArchitectureRule::default();
    for (name, value) in table {
        let (span, name) = (name.span(), name.get_ref().as_ref());
        let value =
            Value::of(value.get_ref()).ok_or_else(|| "has a value of the wrong type".to_owned());
        let set = match name {
            "paths" => value.and_then(Value::globs).map(|globs| rule.paths = globs),
            "invariant" => value.and_then(Value::text).map(|text| rule.invariant = text),
            "forbid_imports" => {
                value.and_then(Value::globs).map(|globs| rule.forbid_imports = globs)
            }
            "forbid_packages" => {
                value.and_then(Value::names).map(|names| rule.forbid_packages = names)
            }
            "no_new_cycles" => value.and_then(Value::switch).map(|on| rule.no_new_cycles = on),
            "known_cycles" => value.and_then(Value::globs).map(|globs| rule.known_cycles = globs),
            "layers" => value.and_then(Value::globs).map(|globs| rule.layers = globs),
            _ => {
                return Err((
                    span,
                    unknown_key(name, FIELDS, &format!("a rule takes {}", FIELDS.join(", "))),
                ));
            }
        };
        set.map_err(|expected| (span, format!("`{name}` {expected}")))?;
    }
    Ok(rule)
}
