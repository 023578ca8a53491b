//! The values of options, and reading each as the type that its option wants. An error says what
//! was expected.

use std::path::PathBuf;
use std::{env, fmt};

use toml::de::DeValue;

use crate::base::state;
use crate::workspace::Mode;

/// A value of an option, from a file or as typed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    Text(String),
    Number(u64),
    Switch(bool),
    List(Vec<String>),
    #[serde(serialize_with = "as_map")]
    Table(Vec<(String, String)>),
}

fn as_map<S: serde::Serializer>(pairs: &[(String, String)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}

impl Value {
    pub(super) fn of(value: &DeValue<'_>) -> Option<Self> {
        match value {
            DeValue::String(text) => Some(Self::Text(text.to_string())),
            DeValue::Boolean(on) => Some(Self::Switch(*on)),
            DeValue::Integer(number) => Some(
                u64::from_str_radix(number.as_str(), number.radix())
                    .map_or_else(|_| Self::Text(number.to_string()), Self::Number),
            ),
            DeValue::Array(items) => items
                .iter()
                .map(|item| Some(item.get_ref().as_str()?.into()))
                .collect::<Option<_>>()
                .map(Self::List),
            DeValue::Table(table) => {
                let mut pairs = Vec::new();
                for (key, value) in table {
                    pairs.push((key.get_ref().to_string(), value.get_ref().as_str()?.into()));
                }
                Some(Self::Table(pairs))
            }
            _ => None,
        }
    }

    pub(super) fn mode(self) -> Result<Mode, String> {
        let mode = if let Self::Text(name) = &self { Mode::from_name(name) } else { None };
        mode.ok_or_else(|| format!("must be off, advise, balanced or strict, not {self}"))
    }

    pub(super) fn number<N: TryFrom<u64>>(self) -> Result<N, String> {
        let number = match &self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.replace('_', "").parse().ok(),
            _ => None,
        };
        number
            .and_then(|number| number.try_into().ok())
            .ok_or_else(|| format!("must be a whole number, not {self}"))
    }

    pub(super) fn switch(self) -> Result<bool, String> {
        match self.to_string().trim_matches('"').to_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err(format!("must be true or false, not {self}")),
        }
    }

    pub(super) fn text(self) -> Result<String, String> {
        match self {
            Self::Text(text) => Ok(Vec::from_iter(text.split_whitespace()).join(" ")),
            _ => Err(format!("must be a text in quotes, not {self}")),
        }
    }

    pub(super) fn names(self) -> Result<Vec<String>, String> {
        let names = match self {
            Self::List(names) => names,
            Self::Text(name) => vec![name],
            _ => return Err(format!("must be a list of names, not {self}")),
        };
        match names.iter().find(|name| name.is_empty() || name.contains(char::is_whitespace)) {
            Some(name) => Err(format!("has the name {name:?}, which is not one word")),
            None => Ok(names),
        }
    }

    /// On the command line, a table is typed as words such as `key=value`.
    pub(super) fn table(self) -> Result<Vec<(String, String)>, String> {
        let fault =
            format!("must be a table such as {{ pyx = \"python\" }}, or pyx=python, not {self}");
        let mut pairs = Vec::new();
        match self {
            Self::Table(written) => pairs = written,
            words => {
                for word in words.names().map_err(|_| &fault)? {
                    let (key, value) = word.split_once('=').ok_or(&fault)?;
                    pairs.push((key.into(), value.into()));
                }
            }
        }
        Ok(pairs)
    }

    pub(super) fn globs(self) -> Result<Vec<String>, String> {
        let globs = match self {
            Self::List(globs) => globs,
            Self::Text(glob) => vec![glob],
            _ => return Err(format!("must be a list of globs, not {self}")),
        };
        for glob in &globs {
            globset::Glob::new(glob)
                .map_err(|error| format!("has the bad glob \"{glob}\": {}", error.kind()))?;
            if glob.split('/').any(|part| part == "..") {
                return Err(format!("has the glob \"{glob}\", which points outside the root"));
            }
        }
        Ok(globs)
    }

    pub(super) fn folders(self) -> Result<Vec<PathBuf>, String> {
        let folders: Vec<PathBuf> = match &self {
            Self::List(folders) => folders.iter().map(PathBuf::from).collect(),
            Self::Text(list) => {
                env::split_paths(list).filter(|folder| !folder.as_os_str().is_empty()).collect()
            }
            _ => return Err(format!("must be a list of folders, not {self}")),
        };
        let absolute = |folder: &PathBuf| {
            let refusal = || format!("must hold absolute paths, not {}", folder.display());
            Some(state::expand_home(folder))
                .filter(|folder| folder.is_absolute())
                .ok_or_else(refusal)
        };
        folders.iter().map(absolute).collect()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(out, "{text:?}"),
            Self::Number(number) => write!(out, "{number}"),
            Self::Switch(on) => write!(out, "{on}"),
            Self::List(items) => write!(out, "{items:?}"),
            Self::Table(pairs) => {
                out.debug_map().entries(pairs.iter().map(|(key, value)| (key, value))).finish()
            }
        }
    }
}
