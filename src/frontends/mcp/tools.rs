//! A tool's schema from the commands that it offers, and a command from a call of the tool.

use anyhow::{Context, Result, anyhow, bail};
use clap::{Arg, FromArgMatches, Subcommand};
use serde_json::{Map, Value, json};

use super::arguments::{Shape, possible_values};
use crate::commands::table::{Command, ROWS};
use crate::commands::tools::{Choice, Offer, Tool};
use crate::render::page::{clip, some_of};

pub type Fields = Map<String, Value>;

/// Every tool takes these, and they go into the request.
const COMMON: [(&str, Shape); 2] = [("root", Shape::Text(Vec::new())), ("budget", Shape::Number)];

/// A tool, with the parsers of the commands behind it.
pub struct Binding {
    tool: &'static Tool,
    routes: Vec<Route>,
}

/// An offer, with the command or subcommand whose arguments its fields set.
struct Route {
    name: &'static str,
    offer: &'static Offer,
    parser: clap::Command,
}

/// A call that fits its tool.
pub struct Call {
    pub command: Command,
    /// A filter that was dropped in silence would pass for one that was applied.
    pub ignored: Vec<String>,
}

impl Binding {
    pub fn of(tool: &'static Tool) -> Self {
        let mut all = parser();
        all.build();
        let mut routes = Vec::new();
        for row in ROWS {
            for offer in row.offers.iter().filter(|offer| offer.tool == tool) {
                let words = [&row.name].into_iter().chain(offer.words);
                let parser =
                    words.fold(&all, |outer, word| outer.find_subcommand(word).unwrap_or(outer));
                routes.push(Route { name: row.name, offer, parser: parser.clone() });
            }
        }
        Self { tool, routes }
    }

    pub fn listing(&self) -> Value {
        let Tool { name, description, field_descriptions, is_read_only, .. } = self.tool;
        let mut properties = Map::new();
        for (field, shape) in self.shapes() {
            let mut schema = shape.schema();
            if let Some((_, description)) = field_descriptions.iter().find(|it| it.0 == field) {
                schema["description"] = (*description).into();
            }
            properties.insert(field.into(), schema);
        }
        let required = Vec::from_iter(properties.keys().filter(|field| self.requires(field)));
        let mut listing = json!({
            "name": name,
            "description": description,
            "inputSchema": {"type": "object", "properties": properties, "required": required},
            "annotations": {"readOnlyHint": is_read_only, "openWorldHint": false},
        });
        if self.tool.is_always_loaded {
            listing["_meta"] = json!({"anthropic/alwaysLoad": true});
        }
        listing
    }

    pub fn read(&self, given: &Fields) -> Result<Call> {
        let shapes = self.shapes();
        for (name, value) in given {
            let (_, shape) = shapes.iter().find(|(field, _)| field == name).with_context(|| {
                let known = some_of(shapes.iter().map(|(field, _)| field), shapes.len());
                format!("unknown field `{}`; this tool takes {known}", clip(name, 40))
            })?;
            shape.check(value).map_err(|fault| anyhow!("`{name}` {fault}"))?;
        }
        let choice = self.tool.selector.and_then(|selector| given.get(selector)?.as_str());
        let fitting = self.routes.iter().filter(|route| route.applies(choice, given));
        let route = fitting
            .max_by_key(|route| route.offer.only_with.is_some())
            .with_context(|| format!("`{}` is missing", self.tool.selector.unwrap_or_default()))?;
        let matches = parser().try_get_matches_from(route.command_line(choice, given)?);
        let command = matches.and_then(|it| Command::from_arg_matches(&it)).map_err(brief)?;
        let is_read = |name: &str| {
            route.offer.fields.iter().any(|field| field.name == name)
                || [self.tool.selector, route.offer.only_with].contains(&Some(name))
                || COMMON.iter().any(|(common, _)| *common == name)
        };
        let ignored = given.iter().filter(|(name, value)| !is_read(name) && **value != false);
        Ok(Call { command, ignored: ignored.map(|(name, _)| name.clone()).collect() })
    }

    /// Every field of the tool, each once.
    fn shapes(&self) -> Vec<(&'static str, Shape)> {
        let mut choices = Vec::new();
        for choice in self.routes.iter().flat_map(Route::choices) {
            if !choices.contains(&choice) {
                choices.push(choice);
            }
        }
        let mut shapes =
            Vec::from_iter(self.tool.selector.map(|name| (name, Shape::Text(choices))));
        let fields = self.routes.iter().flat_map(|route| {
            let fields = route.offer.fields.iter();
            fields.map(|field| (field.name, Shape::of(field, route.argument(field.argument))))
        });
        let switches =
            self.routes.iter().filter_map(|it| Some((it.offer.only_with?, Shape::Switch)));
        for (name, shape) in fields.chain(switches).chain(COMMON) {
            if shapes.iter().all(|(known, _)| *known != name) {
                shapes.push((name, shape));
            }
        }
        shapes
    }

    /// Whether no call of the tool can do without a field.
    fn requires(&self, name: &str) -> bool {
        if self.tool.selector == Some(name) {
            return !self
                .routes
                .iter()
                .any(|route| matches!(route.offer.choice, Choice::Default(_)));
        }
        self.routes.iter().all(|route| {
            let field = route.offer.fields.iter().find(|field| field.name == name);
            field.is_some_and(|field| {
                route.argument(field.argument).is_required_set()
                    && route.fields_of(field.argument).count() == 1
            })
        })
    }
}

impl Route {
    fn argument(&self, id: &str) -> &Arg {
        let found = self.parser.get_arguments().find(|argument| argument.get_id() == id);
        found.expect("a test holds the table to the commands' arguments")
    }

    /// The fields that set an argument. There may be one for a single value and one for a list.
    fn fields_of(&self, id: &str) -> impl Iterator<Item = &'static str> {
        self.offer.fields.iter().filter(move |field| field.argument == id).map(|field| field.name)
    }

    fn choices(&self) -> Vec<String> {
        match self.offer.choice {
            Choice::Always => Vec::new(),
            Choice::Named(name) | Choice::Default(name) => vec![name.into()],
            Choice::ValueOf(id) => possible_values(self.argument(id)),
        }
    }

    fn applies(&self, choice: Option<&str>, given: &Fields) -> bool {
        let is_chosen = match choice {
            Some(choice) => self.choices().iter().any(|own| own == choice),
            None => matches!(self.offer.choice, Choice::Always | Choice::Default(_)),
        };
        let is_set = |field| given.get(field).is_some_and(|value| *value != false);
        is_chosen && self.offer.only_with.is_none_or(is_set)
    }

    /// Values follow `=` or `--`, so that none can pass for a flag.
    fn command_line(&self, choice: Option<&str>, given: &Fields) -> Result<Vec<String>> {
        let words = [&self.name].into_iter().chain(self.offer.words);
        let mut flags: Vec<String> = words.map(|&word| word.into()).collect();
        let mut operands = vec!["--".to_owned()];
        if let Choice::ValueOf(_) = self.offer.choice {
            operands.extend(choice.map(String::from));
        }
        for field in self.offer.fields {
            let argument = self.argument(field.argument);
            if argument.is_required_set()
                && !self.fields_of(field.argument).any(|name| given.contains_key(name))
            {
                bail!("`{}` is missing", field.name);
            }
            let values = match given.get(field.name) {
                Some(Value::Array(items)) => items.as_slice(),
                value => value.map_or(&[][..], std::slice::from_ref),
            };
            for value in values {
                let text = value.as_str().map_or_else(|| value.to_string(), String::from);
                match (argument.get_long(), value) {
                    (_, Value::Bool(false)) => {}
                    (Some(long), Value::Bool(true)) => flags.push(format!("--{long}")),
                    (Some(long), _) => flags.push(format!("--{long}={text}")),
                    (None, _) => operands.push(text),
                }
            }
        }
        Ok([flags, operands].concat())
    }
}

fn parser() -> clap::Command {
    Command::augment_subcommands(clap::Command::new("codegraph").no_binary_name(true))
}

/// The cause alone. The usage that follows it is about the command line.
fn brief(error: clap::Error) -> anyhow::Error {
    let text = error.to_string();
    let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    anyhow!("{}", Vec::from_iter(cause.split_whitespace()).join(" "))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::commands::table;
    use crate::commands::tools::{FIND, INSTRUCTIONS, REMEMBER, TRACE};

    fn read(tool: &'static Tool, given: Value) -> Result<Call> {
        Binding::of(tool).read(given.as_object().unwrap())
    }

    #[test]
    fn every_conversation_pays_for_under_3500_characters() {
        let loaded = table::tools().into_iter().filter(|tool| tool.is_always_loaded);
        let schemas = loaded.map(|tool| {
            json!([tool.name, tool.description, Binding::of(tool).listing()["inputSchema"]])
                .to_string()
        });
        let size: usize = schemas.chain([INSTRUCTIONS.into()]).map(|it| it.chars().count()).sum();
        assert!(size < 3500, "{size}");
    }

    #[test]
    fn every_offer_leads_to_its_own_command_with_all_of_its_fields() {
        for tool in table::tools() {
            let binding = Binding::of(tool);
            let shapes = binding.shapes();
            for (described, _) in tool.field_descriptions {
                assert!(shapes.iter().any(|(name, _)| name == described), "{described}");
            }
            for route in &binding.routes {
                let sample = |name: &str| match &shapes.iter().find(|it| it.0 == name).unwrap().1 {
                    Shape::Text(values) => json!(values.first().map_or("-x", String::as_str)),
                    Shape::Texts(values) => json!([values.first().map_or("-x", String::as_str)]),
                    Shape::Switch => json!(true),
                    Shape::Number => json!(1),
                };
                let names =
                    route.offer.fields.iter().map(|it| it.name).chain(route.offer.only_with);
                let mut given: Fields = names.map(|name| (name.into(), sample(name))).collect();
                given.extend(tool.selector.map(|name| (name.into(), json!(route.choices()[0]))));
                let call =
                    binding.read(&given).unwrap_or_else(|error| panic!("{given:?}: {error}"));
                assert_eq!(call.ignored, [""; 0], "{}", route.name);
            }
        }
    }

    #[test]
    fn each_fault_names_its_field_and_cause() {
        let faulty = [
            (&REMEMBER, json!({})),
            (&REMEMBER, json!({"action": "add_note"})),
            (&REMEMBER, json!({"action": "add_label"})),
            (&FIND, json!({"query": ""})),
            (&FIND, json!({"query": 7})),
            (&FIND, json!({"query": "a".repeat(5000)})),
            (&FIND, json!({"globs": ["a", 1]})),
            (&FIND, json!({"exported": "yes"})),
            (&TRACE, json!({"depth": -1})),
            (&TRACE, json!({"relation": "callers", "target": "a", "depth": 9})),
        ];
        let faults = faulty.map(|(tool, given)| read(tool, given).err().unwrap().to_string());
        expect![[r#"
            `action` is missing
            `text` is missing
            `action` must be one of add_note, remove_note, set_label, remove_label, not "add_label"
            `query` is empty
            `query` must be a string, not 7
            `query` is too long: 5000 characters, and the limit is 4000
            `globs` has an item that must be a string, not 1
            `exported` must be true or false, not "yes"
            `depth` must be a whole number from 0 to 1000000, not -1
            invalid value '9' for '--depth <N>': 9 is not in 1..=5"#]]
        .assert_eq(&faults.join("\n"));
    }

    #[test]
    fn a_field_that_its_command_lacks_is_named() {
        let call = read(&TRACE, json!({"relation": "refs", "target": "a", "depth": 2})).unwrap();
        assert_eq!(call.ignored, ["depth"]);
    }
}
