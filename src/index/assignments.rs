//! The languages that the config and `.gitattributes` give to files.

use std::hash::{Hash, Hasher};
use std::path::Path;

use crate::base::paths::{folders_above, is_within, parent};
use crate::base::state;
use crate::base::text::is_listed;
use crate::lang::{LANGUAGES, Language, extension};
use crate::workspace::config::{EXTENSIONS, Key};
use crate::workspace::{Config, Globs, Workspace};

pub const ATTRIBUTES_FILE: &str = ".gitattributes";
const ATTRIBUTE: &str = "linguist-language";

/// Many repositories relabel such files only to change the statistics that GitHub shows.
const NEVER_CODE: &str = "css csv htm html ipynb json less map md sass scss svg xml yaml yml";
/// Several languages use these, so a wildcard that relabels them is meant.
const SHARED_EXTENSIONS: &str = "h inc install m module r theme";

pub struct Assignments<'a> {
    /// The ending of a file's name, with its dot. A later one wins.
    by_ending: Vec<(String, &'static Language)>,
    /// A later one wins, as in git.
    attributes: Vec<Attribute>,
    config: &'a Config,
}

/// A line of a `.gitattributes` that sets the language, or takes it back.
struct Attribute {
    file: String,
    line: usize,
    pattern: String,
    glob: Globs,
    /// Empty when it is taken back.
    name: String,
    language: Option<&'static Language>,
}

impl<'a> Assignments<'a> {
    /// `files` are the attribute files to obey. Those that do not exist are passed over.
    pub fn read<'f>(workspace: &'a Workspace, files: impl Iterator<Item = &'f str>) -> Self {
        let mut files: Vec<&str> = files.collect();
        files.sort_by_key(|file| file.matches('/').count());
        let config = &workspace.config;
        let known = |(ending, name): &(String, String)| {
            Some((format!(".{}", ending.trim_start_matches(['*', '.'])), Language::named(name)?))
        };
        Self {
            by_ending: config.extensions.iter().filter_map(known).collect(),
            attributes: files
                .iter()
                .flat_map(|file| attributes_in(&workspace.root, file))
                .collect(),
            config,
        }
    }

    /// Those that bear on one file, which need not exist.
    pub fn above(workspace: &'a Workspace, path: &str) -> Self {
        let deny = workspace.deny_rules();
        let files: Vec<String> = folders_above(path)
            .map(|folder| format!("{folder}/{ATTRIBUTES_FILE}").trim_start_matches('/').into())
            .collect();
        Self::read(workspace, files.iter().map(String::as_str).filter(|it| !deny.denies(it)))
    }

    /// `None` also for a command, whose first line has the last word.
    pub fn language_of(&self, path: &str) -> Option<&'static Language> {
        let configured = self.by_ending.iter().rfind(|(ending, _)| path.ends_with(ending));
        configured.map(|it| it.1).or_else(|| {
            let own = Language::of(path);
            let attribute = self.attributes.iter().rfind(|it| it.matches(path));
            attribute.and_then(|it| it.language_of(path, own)).or(own)
        })
    }

    /// The same for a file whose text is at hand.
    pub fn language_of_file(&self, path: &str, text: &str) -> Option<&'static Language> {
        self.language_of(path).or_else(|| Language::of_file(path, text))
    }

    /// The lines of attribute files that name a language which is not read. They may well be right
    /// for GitHub, so they are no fault of the config.
    pub fn unknown_attributes(&self) -> Vec<String> {
        let unknown =
            self.attributes.iter().filter(|it| it.language.is_none() && !it.name.is_empty());
        let describe = |Attribute { file, line, name, .. }: &Attribute| {
            format!("{file}:{line}: `{name}` is no language that codegraph reads, so it is ignored")
        };
        unknown.map(describe).collect()
    }

    pub fn fingerprint(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        self.config.extensions.hash(&mut hasher);
        for Attribute { file, pattern, name, .. } in &self.attributes {
            (file, pattern, name).hash(&mut hasher);
        }
        hasher.finish()
    }
}

impl Attribute {
    fn matches(&self, path: &str) -> bool {
        let folder = parent(&self.file);
        is_within(path, folder)
            && self.glob.matches_file(path[folder.len()..].trim_start_matches('/'))
    }

    /// A pattern that names a file is obeyed. A wildcard is, unless the file is plainly in another
    /// language.
    fn language_of(&self, path: &str, own: Option<&Language>) -> Option<&'static Language> {
        let is_among = |list: &str| extension(path).is_some_and(|own| is_listed(list, own));
        let is_plausible = |told: &Language| match own {
            Some(own) => own.family.name == told.family.name || is_among(SHARED_EXTENSIONS),
            None => !is_among(NEVER_CODE) && self.pattern.contains(char::is_alphanumeric),
        };
        self.language.filter(|told| !self.pattern.contains('*') || is_plausible(told))
    }
}

/// <https://git-scm.com/docs/gitattributes>. Like git, this follows no link.
fn attributes_in(root: &Path, file: &str) -> Vec<Attribute> {
    let path = root.join(file);
    let text = state::read_text(&path).filter(|it| it.contains(ATTRIBUTE) && !path.is_symlink());
    let attribute = |(text, line): (&str, usize)| {
        let text = text.trim_start();
        let (pattern, settings) = match text.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None if text.starts_with(['#', '!']) => return None,
            None => text.split_once(char::is_whitespace)?,
        };
        let mut settings = settings.split_whitespace().map(|it| it.trim_start_matches(['-', '!']));
        let name = settings.rfind(|it| it.starts_with(ATTRIBUTE))?[ATTRIBUTE.len()..]
            .trim_start_matches('=')
            .trim_matches('"');
        Some(Attribute {
            file: file.into(),
            line,
            pattern: pattern.into(),
            glob: Globs::of_lines([pattern].into_iter(), false),
            name: name.into(),
            language: Language::named(name),
        })
    };
    text.iter().flat_map(|text| text.lines().zip(1..)).filter_map(attribute).collect()
}

/// Adds the unknown languages to a config's problems. The config cannot tell, since the hooks load
/// it too and know no language.
pub fn check(config: &mut Config) {
    let Ok(key) = Key::named(EXTENSIONS) else { return };
    let origin = config.origin(key);
    let faults = config.extensions.iter().filter_map(|(_, name)| require_language(name).err());
    config.problems.extend(faults.map(|fault| format!("{origin}: {fault}")));
}

pub fn require_language(name: &str) -> Result<(), String> {
    if Language::named(name).is_some() {
        return Ok(());
    }
    let mut known: Vec<&str> = LANGUAGES.iter().map(|language| language.name).collect();
    known.sort_unstable();
    Err(format!("`{EXTENSIONS}` names the unknown language `{name}`; use {}", known.join(", ")))
}
