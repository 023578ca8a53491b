//! Options: the environment over `.codegraph.toml`, over the user's `config.toml`, over the defaults.
//!
//! Loading never fails. A value that cannot be used is left out and described in [`Config::problems`].

use std::path::{Path, PathBuf};
use std::{env, fmt};

use toml::de::{DeTable, DeValue};

use super::state;

pub const PROJECT_FILE: &str = ".codegraph.toml";

/// How far the hooks step in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    Off,
    Advise,
    #[default]
    Balanced,
    Strict,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Off, Self::Advise, Self::Balanced, Self::Strict];

    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Advise => "advise",
            Self::Balanced => "balanced",
            Self::Strict => "strict",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name().eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    pub mode: Mode,
    /// A whole read of a longer file is answered with its outline.
    pub min_lines: u32,
    pub auto_index: bool,
    /// In the syntax of `.gitignore`, as is `exclude`. Empty means everything.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub max_file_bytes: u64,
    pub max_files: usize,
    /// Only the user's own config and environment can add to these.
    pub trusted_roots: Vec<PathBuf>,
    /// Each names a file and line, or a variable.
    pub problems: Vec<String>,
    origins: Vec<(&'static str, Origin)>,
}

/// Where a value comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Default,
    File { path: PathBuf, line: usize },
    Variable(&'static str),
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => out.write_str("default"),
            Self::File { path, line } => write!(out, "{}:{line}", path.display()),
            Self::Variable(name) => out.write_str(name),
        }
    }
}

/// A value of an option, from a file or as typed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Value {
    Text(String),
    Number(u64),
    Switch(bool),
    List(Vec<String>),
}

/// One option. Adding an option is a field of [`Config`] and a row of [`KEYS`].
pub struct Key {
    pub name: &'static str,
    pub variable: Option<&'static str>,
    pub get: fn(&Config) -> Value,
    set: fn(&mut Config, Value) -> Result<(), String>,
}

pub const TRUSTED_ROOTS: &str = "trusted_roots";

pub const KEYS: &[Key] = &[
    Key {
        name: "mode",
        variable: Some("CODEGRAPH_MODE"),
        get: |config| Value::Text(config.mode.name().into()),
        set: |config, value| value.mode().map(|mode| config.mode = mode),
    },
    Key {
        name: "min_lines",
        variable: Some("CODEGRAPH_MIN_LINES"),
        get: |config| Value::Number(config.min_lines.into()),
        set: |config, value| value.number().map(|lines| config.min_lines = lines),
    },
    Key {
        name: "auto_index",
        variable: Some("CODEGRAPH_AUTO_INDEX"),
        get: |config| Value::Switch(config.auto_index),
        set: |config, value| value.switch().map(|on| config.auto_index = on),
    },
    Key {
        name: "include",
        variable: None,
        get: |config| Value::List(config.include.clone()),
        set: |config, value| value.globs().map(|globs| config.include = globs),
    },
    Key {
        name: "exclude",
        variable: None,
        get: |config| Value::List(config.exclude.clone()),
        set: |config, value| value.globs().map(|globs| config.exclude = globs),
    },
    Key {
        name: "max_file_bytes",
        variable: Some("CODEGRAPH_MAX_FILE_BYTES"),
        get: |config| Value::Number(config.max_file_bytes),
        set: |config, value| value.number().map(|bytes| config.max_file_bytes = bytes),
    },
    Key {
        name: "max_files",
        variable: Some("CODEGRAPH_MAX_FILES"),
        get: |config| Value::Number(config.max_files as u64),
        set: |config, value| value.number().map(|files| config.max_files = files),
    },
    Key {
        name: TRUSTED_ROOTS,
        variable: Some("CODEGRAPH_TRUSTED_ROOTS"),
        get: |config| Value::List(config.trusted_roots.iter().map(|root| root.display().to_string()).collect()),
        set: |config, value| value.folders().map(|folders| config.trusted_roots.extend(folders)),
    },
];

impl Key {
    /// The error suggests the nearest name.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        KEYS.iter().find(|key| key.name == name).ok_or_else(|| {
            let nearest = KEYS.iter().map(|key| (strsim::levenshtein(key.name, &name.to_lowercase()), key.name)).min();
            match nearest.filter(|&(distance, _)| distance <= 3) {
                Some((_, nearest)) => format!("unknown option `{name}`; did you mean `{nearest}`?"),
                None => format!("unknown option `{name}`; `codegraph config` lists them"),
            }
        })
    }

    /// The value in its proper type, if it is valid for this option.
    pub fn check(&self, value: Value) -> Result<Value, String> {
        let mut trial = Config::default();
        (self.set)(&mut trial, value).map_err(|expected| format!("`{}` {expected}", self.name))?;
        Ok((self.get)(&trial))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            min_lines: 300,
            auto_index: true,
            include: Vec::new(),
            exclude: Vec::new(),
            max_file_bytes: 5_000_000,
            max_files: 200_000,
            trusted_roots: Vec::new(),
            problems: Vec::new(),
            origins: Vec::new(),
        }
    }
}

pub fn user_file() -> PathBuf {
    state::config_home().join("config.toml")
}

#[derive(Clone, Copy, PartialEq)]
enum Author {
    User,
    Repository,
}

impl Config {
    /// With no root, the user's own options alone.
    pub fn load(root: Option<&Path>) -> Self {
        let mut config = Self::default();
        config.read_file(&user_file(), Author::User);
        if let Some(root) = root {
            config.read_file(&root.join(PROJECT_FILE), Author::Repository);
        }
        for (key, name) in KEYS.iter().filter_map(|key| Some((key, key.variable?))) {
            if let Some(text) = state::variable(name) {
                config.set(key, Some(Value::Text(text.to_string_lossy().trim().into())), Origin::Variable(name));
            }
        }
        config
    }

    pub fn origin(&self, key: &Key) -> Origin {
        self.origins.iter().rfind(|(name, _)| *name == key.name).map_or(Origin::Default, |(_, origin)| origin.clone())
    }

    fn read_file(&mut self, path: &Path, author: Author) {
        let Ok(metadata) = path.symlink_metadata() else { return };
        let leads_outside = || path.parent().is_some_and(|root| !super::resolve(path).starts_with(root));
        if author == Author::Repository && metadata.is_symlink() && leads_outside() {
            return self.problems.push(format!("{}: a link that leads out of the root is not read", path.display()));
        }
        match state::read_text(path) {
            Some(text) => self.read_text(&text, path, author),
            None => self.problems.push(format!("{}: cannot be read as text", path.display())),
        }
    }

    fn read_text(&mut self, text: &str, path: &Path, author: Author) {
        let at = |offset: usize| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Origin::File { path: path.to_owned(), line }
        };
        let (table, errors) = DeTable::parse_recoverable(text);
        let faulty: Vec<Origin> = errors.iter().map(|error| at(error.span().map_or(0, |span| span.start))).collect();
        if let Some((origin, error)) = faulty.first().zip(errors.first()) {
            self.problems.push(format!("{origin}: {}", error.message()));
        }
        for (name, value) in table.get_ref() {
            let origin = at(name.span().start);
            match Key::named(name.get_ref()) {
                // What the parser recovered from a faulty line is a guess.
                _ if faulty.contains(&origin) => {}
                Err(problem) => self.problems.push(format!("{origin}: {problem}")),
                Ok(key) if key.name == TRUSTED_ROOTS && author == Author::Repository => {
                    self.problems.push(format!("{origin}: a repository cannot grant trust; use `codegraph trust`"));
                }
                Ok(key) => self.set(key, Value::of(value.get_ref()), origin),
            }
        }
    }

    fn set(&mut self, key: &'static Key, value: Option<Value>, origin: Origin) {
        match value.map_or_else(|| Err("has a value of the wrong type".into()), |value| (key.set)(self, value)) {
            Ok(()) => self.origins.push((key.name, origin)),
            Err(expected) => self.problems.push(format!("{origin}: `{}` {expected}", key.name)),
        }
    }
}

impl Value {
    fn of(value: &DeValue<'_>) -> Option<Self> {
        match value {
            DeValue::String(text) => Some(Self::Text(text.to_string())),
            DeValue::Boolean(on) => Some(Self::Switch(*on)),
            DeValue::Integer(number) => Some(
                u64::from_str_radix(number.as_str(), number.radix())
                    .map_or_else(|_| Self::Text(number.to_string()), Self::Number),
            ),
            DeValue::Array(items) => {
                items.iter().map(|item| Some(item.get_ref().as_str()?.into())).collect::<Option<_>>().map(Self::List)
            }
            _ => None,
        }
    }

    fn mode(self) -> Result<Mode, String> {
        let mode = if let Self::Text(name) = &self { Mode::from_name(name) } else { None };
        mode.ok_or_else(|| format!("must be off, advise, balanced or strict, not {self}"))
    }

    fn number<N: TryFrom<u64>>(self) -> Result<N, String> {
        let number = match &self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.replace('_', "").parse().ok(),
            _ => None,
        };
        number.and_then(|number| number.try_into().ok()).ok_or_else(|| format!("must be a whole number, not {self}"))
    }

    fn switch(self) -> Result<bool, String> {
        match self.to_string().trim_matches('"').to_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err(format!("must be true or false, not {self}")),
        }
    }

    fn globs(self) -> Result<Vec<String>, String> {
        let globs = match self {
            Self::List(globs) => globs,
            Self::Text(glob) => vec![glob],
            _ => return Err(format!("must be a list of globs, not {self}")),
        };
        for glob in &globs {
            globset::Glob::new(glob).map_err(|error| format!("has the bad glob \"{glob}\": {}", error.kind()))?;
            if glob.split('/').any(|part| part == "..") {
                return Err(format!("has the glob \"{glob}\", which points outside the root"));
            }
        }
        Ok(globs)
    }

    fn folders(self) -> Result<Vec<PathBuf>, String> {
        let folders: Vec<PathBuf> = match &self {
            Self::List(folders) => folders.iter().map(PathBuf::from).collect(),
            Self::Text(list) => env::split_paths(list).filter(|folder| !folder.as_os_str().is_empty()).collect(),
            _ => return Err(format!("must be a list of folders, not {self}")),
        };
        let absolute = |folder: &PathBuf| {
            let refusal = || format!("must hold absolute paths, not {}", folder.display());
            Some(state::expand_home(folder)).filter(|folder| folder.is_absolute()).ok_or_else(refusal)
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
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    fn read(user: &str, project: &str) -> Config {
        let mut config = Config::default();
        config.read_text(user, Path::new("config.toml"), Author::User);
        config.read_text(project, Path::new(PROJECT_FILE), Author::Repository);
        config
    }

    #[test]
    fn the_project_overrides_the_user_key_by_key() {
        let config = read("mode = 'strict'\nmin_lines = 100\n", "\r\nmin_lines = 1_000\r\nexclude = 'gen/**'\r\n");
        assert_eq!((config.mode, config.min_lines, &config.exclude[..]), (Mode::Strict, 1000, &["gen/**".into()][..]));
        assert_eq!(config.origin(Key::named("min_lines").unwrap()).to_string(), ".codegraph.toml:2");
        assert_eq!(config.problems, [""; 0]);
    }

    #[test]
    fn each_fault_is_named_with_its_line_and_the_rest_still_counts() {
        let lines = [
            "min_line = 5",
            "exclude = ['ok', 'src/[a']",
            "include = ['../other']",
            "max_files = -1",
            "mode = 'loud'",
            "trusted_roots = ['/']",
            "auto_index = false",
        ];
        let mut config = read("", &lines.join("\n"));
        config.problems.sort();
        expect![[r#"
            .codegraph.toml:1: unknown option `min_line`; did you mean `min_lines`?
            .codegraph.toml:2: `exclude` has the bad glob "src/[a": unclosed character class; missing ']'
            .codegraph.toml:3: `include` has the glob "../other", which points outside the root
            .codegraph.toml:4: `max_files` must be a whole number, not "-1"
            .codegraph.toml:5: `mode` must be off, advise, balanced or strict, not "loud"
            .codegraph.toml:6: a repository cannot grant trust; use `codegraph trust`"#]]
        .assert_eq(&config.problems.join("\n"));
        assert!(!config.auto_index && config.trusted_roots.is_empty() && config.exclude.is_empty());
    }

    #[test]
    fn a_syntax_error_spoils_only_its_own_line() {
        let config = read("", "min_lines = 7\nmode = \"off\nmax_files = 9\n");
        assert_eq!((config.min_lines, config.mode, config.max_files), (7, Mode::Balanced, 9));
        assert!(config.problems[0].starts_with(".codegraph.toml:2: "), "{:?}", config.problems);
    }
}
