//! Options: the environment over `.codegraph.toml`, over the user's `config.toml`, over the
//! defaults.
//!
//! Loading never fails. A value that cannot be used is left out and described in
//! [`Config::problems`].

pub mod file;
pub mod rules;
mod value;

use std::fmt;
use std::path::{Path, PathBuf};

use toml::de::DeTable;

use self::rules::ArchitectureRule;
pub use self::value::Value;
use crate::base::state;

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
    /// An extension and the name of its language, as written. The project's follow the user's.
    pub extensions: Vec<(String, String)>,
    pub max_file_bytes: u64,
    pub max_files: usize,
    /// Only the user's own config and environment can add to these.
    pub trusted_roots: Vec<PathBuf>,
    /// What symbols may be labelled as.
    pub domains: Vec<String>,
    /// Globs of the files that `logs` searches.
    pub logs: Vec<String>,
    pub rules: Vec<ArchitectureRule>,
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

impl Origin {
    /// Zero unless it is a file.
    pub fn line(&self) -> usize {
        if let Self::File { line, .. } = self { *line } else { 0 }
    }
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

/// One option. Adding an option is a field of [`Config`] and a row of [`KEYS`].
pub struct Key {
    pub name: &'static str,
    pub variable: Option<&'static str>,
    pub get: fn(&Config) -> Value,
    set: fn(&mut Config, Value) -> Result<(), String>,
}

pub const EXTENSIONS: &str = "extensions";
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
        name: EXTENSIONS,
        variable: None,
        get: |config| Value::Table(config.extensions.clone()),
        set: |config, value| value.table().map(|pairs| config.extensions.extend(pairs)),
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
        name: "domains",
        variable: None,
        get: |config| Value::List(config.domains.clone()),
        set: |config, value| value.names().map(|names| config.domains = names),
    },
    Key {
        name: "logs",
        variable: None,
        get: |config| Value::List(config.logs.clone()),
        set: |config, value| value.globs().map(|globs| config.logs = globs),
    },
    Key {
        name: TRUSTED_ROOTS,
        variable: Some("CODEGRAPH_TRUSTED_ROOTS"),
        get: |config| {
            Value::List(
                config.trusted_roots.iter().map(|root| root.display().to_string()).collect(),
            )
        },
        set: |config, value| value.folders().map(|folders| config.trusted_roots.extend(folders)),
    },
];

impl Key {
    /// The error suggests the nearest name.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        let known = KEYS.iter().map(|key| key.name).chain([rules::KEY]);
        KEYS.iter().find(|key| key.name == name).ok_or_else(|| match name {
            rules::KEY => {
                format!(
                    "`[[{name}]]` are written in {PROJECT_FILE}, and `codegraph check --for .` \
                     lists them"
                )
            }
            _ => unknown_key(name, known, "`codegraph config` lists them"),
        })
    }

    /// The value in its proper type, if it is valid for this option.
    pub fn check(&self, value: Value) -> Result<Value, String> {
        let mut trial = Config::default();
        (self.set)(&mut trial, value).map_err(|expected| format!("`{}` {expected}", self.name))?;
        Ok((self.get)(&trial))
    }
}

/// Suggests the nearest known name, or else gives the advice.
pub(super) fn unknown_key<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
    advice: &str,
) -> String {
    let nearest = known
        .into_iter()
        .map(|known| (strsim::levenshtein(known, &name.to_lowercase()), known))
        .min();
    match nearest.filter(|&(distance, _)| distance <= 3) {
        Some((_, nearest)) => format!("unknown option `{name}`; did you mean `{nearest}`?"),
        None => format!("unknown option `{name}`; {advice}"),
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
            extensions: Vec::new(),
            max_file_bytes: 5_000_000,
            max_files: 200_000,
            trusted_roots: Vec::new(),
            domains: Vec::new(),
            logs: Vec::new(),
            rules: Vec::new(),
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
                config.set(
                    key,
                    Some(Value::Text(text.to_string_lossy().trim().into())),
                    Origin::Variable(name),
                );
            }
        }
        config
    }

    pub fn origin(&self, key: &Key) -> Origin {
        self.origins
            .iter()
            .rfind(|(name, _)| *name == key.name)
            .map_or(Origin::Default, |(_, origin)| origin.clone())
    }

    fn read_file(&mut self, path: &Path, author: Author) {
        let Ok(metadata) = path.symlink_metadata() else { return };
        let leads_outside = || {
            path.parent().is_some_and(|root| !crate::base::paths::resolve(path).starts_with(root))
        };
        if author == Author::Repository && metadata.is_symlink() && leads_outside() {
            return self.problems.push(format!(
                "{}: a link that leads out of the root is not read",
                path.display()
            ));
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
        let faulty: Vec<Origin> =
            errors.iter().map(|error| at(error.span().map_or(0, |span| span.start))).collect();
        if let Some((origin, error)) = faulty.first().zip(errors.first()) {
            self.problems.push(format!("{origin}: {}", error.message()));
        }
        for (name, value) in table.get_ref() {
            let origin = at(name.span().start);
            match Key::named(name.get_ref()) {
                // What the parser recovered from a faulty line is a guess.
                _ if faulty.contains(&origin) => {}
                _ if name.get_ref() == rules::KEY && author == Author::Repository => {
                    self.rules = rules::read(value, &at, &faulty, &mut self.problems);
                }
                Err(problem) => self.problems.push(format!("{origin}: {problem}")),
                Ok(key) if key.name == TRUSTED_ROOTS && author == Author::Repository => {
                    self.problems.push(format!(
                        "{origin}: a repository cannot grant trust; use `codegraph trust`"
                    ));
                }
                Ok(key) => self.set(key, Value::of(value.get_ref()), origin),
            }
        }
    }

    fn set(&mut self, key: &'static Key, value: Option<Value>, origin: Origin) {
        match value.map_or_else(
            || Err("has a value of the wrong type".into()),
            |value| (key.set)(self, value),
        ) {
            Ok(()) => self.origins.push((key.name, origin)),
            Err(expected) => self.problems.push(format!("{origin}: `{}` {expected}", key.name)),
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
        let config = read(
            "mode = 'strict'\nmin_lines = 100\n",
            "\r\nmin_lines = 1_000\r\nexclude = 'gen/**'\r\n",
        );
        assert_eq!(
            (config.mode, config.min_lines, &config.exclude[..]),
            (Mode::Strict, 1000, &["gen/**".into()][..])
        );
        assert_eq!(
            config.origin(Key::named("min_lines").unwrap()).to_string(),
            ".codegraph.toml:2"
        );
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
    fn a_faulty_rule_is_named_with_its_line_and_the_others_still_count() {
        let rules = [
            "forbid_import = 'web'",
            "paths = ['src/[a']",
            "paths = 'src'",
            "no_new_cycles = true",
        ];
        let config = read("", &rules.map(|rule| format!("[[rules]]\n{rule}\n")).concat());
        expect![[r#"
            .codegraph.toml:2: unknown option `forbid_import`; did you mean `forbid_imports`?
            .codegraph.toml:4: `paths` has the bad glob "src/[a": unclosed character class; missing ']'
            .codegraph.toml:5: this rule says nothing; give it an `invariant`, or forbid something"#]]
        .assert_eq(&config.problems.join("\n"));
        assert_eq!(Vec::from_iter(config.rules.iter().map(|rule| rule.line)), [7]);
        let config = read(
            "",
            "[[rules]]\nforbid_imports = 'a'\npaths = 'src\n[[rules]]\nno_new_cycles = true\n",
        );
        assert_eq!(
            Vec::from_iter(config.rules.iter().map(|rule| rule.line)),
            [4],
            "{:?}",
            config.problems
        );
    }

    #[test]
    fn a_syntax_error_spoils_only_its_own_line() {
        let config = read("", "min_lines = 7\nmode = \"off\nmax_files = 9\n");
        assert_eq!((config.min_lines, config.mode, config.max_files), (7, Mode::Balanced, 9));
        assert!(config.problems[0].starts_with(".codegraph.toml:2: "), "{:?}", config.problems);
    }
}
