//! Fills the holes of a path with the values of the constants and settings that they name.

use rustc_hash::FxHashMap;

use super::application::Application;
use super::syntax::{HOLE, Token, filled, places, strings, template};
use crate::base::paths::shared_folders;
use crate::snapshot::word_filter::Probe;
use crate::snapshot::{File, Symbol};

/// A name that more files hold is no setting.
const MOST_FILES_WITH_SETTING: usize = 500;
/// How many constants may be made of one another, since they can form a cycle.
const DEEPEST: usize = 4;

/// What each name is set to, by family and name. Each is looked up once.
#[derive(Default)]
pub struct Settings<'a>(FxHashMap<(&'a str, String), Vec<Setting<'a>>>);

struct Setting<'a> {
    file: File<'a>,
    /// The key of an object and a named argument are no symbols.
    symbol: Option<Symbol<'a>>,
    value: String,
}

impl<'a> Settings<'a> {
    /// A hole stays when its value is unknown.
    pub fn filled(
        &mut self,
        app: &Application<'a>,
        file: File<'a>,
        path: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> String {
        let mut path = path.to_owned();
        for _ in 0..DEEPEST {
            path = filled(&path, |expression| {
                let (qualifier, name) = expression.rsplit_once('.').unwrap_or(("", expression));
                let family = file.language().family;
                let entry = is_wanted(name).then(|| self.0.entry((family, name.into())))?;
                chosen(entry.or_insert_with(|| find(app, family, name)), qualifier, file)
            });
        }
        path
    }
}

/// The only value, else that of the type which the name is qualified with, else that of the
/// nearest constant.
fn chosen(all: &[Setting<'_>], qualifier: &str, from: File<'_>) -> Option<String> {
    let agreed = |is_meant: &dyn Fn(&Setting<'_>) -> bool| {
        let mut values = all.iter().filter(|it| is_meant(it)).map(|it| &it.value);
        values.next().filter(|first| values.all(|other| other == *first)).cloned()
    };
    let is_owned = |it: &Setting<'_>| {
        it.symbol.and_then(Symbol::owner).is_some_and(|owner| owner.name() == qualifier)
    };
    let nearness = |it: &Setting<'_>| {
        let shared = shared_folders(it.file.path(), from.path());
        it.symbol.map(|_| (it.file.id() == from.id(), shared))
    };
    let nearest = all.iter().filter_map(nearness).max().filter(|_| qualifier.is_empty());
    agreed(&|_| true)
        .or_else(|| agreed(&is_owned))
        .or_else(|| agreed(&|it| nearest.is_some() && nearness(it) == nearest))
}

fn find<'a>(app: &Application<'a>, family: &str, name: &str) -> Vec<Setting<'a>> {
    let probe = Probe::new(name);
    let holds = |file: &File<'_>| file.language().family == family && file.may_hold(&probe);
    let mut files: Vec<_> = app.graph.symbols_named(name).map(Symbol::file).filter(holds).collect();
    // A key of an object of settings is no symbol, and may be set in any file.
    if name.contains(char::is_lowercase) || files.is_empty() {
        let all: Vec<_> = app.graph.files().filter(holds).collect();
        if all.len() <= MOST_FILES_WITH_SETTING {
            files = all;
        }
    }
    files.dedup();
    let mut settings = Vec::new();
    for source in app.holding(files, &[name]) {
        let (tokens, file) = (source.tokens(), source.file);
        for (_, from) in places(&tokens).filter(|(_, from)| from[0].is(name)) {
            let Some(value) = assigned(from) else { continue };
            let symbol = file.symbols().find(|it| it.line() == from[0].line && it.name() == name);
            // Only a constant is trusted to be made of others.
            if symbol.is_some() || !value.contains(HOLE) {
                settings.push(Setting { file, symbol, value });
            }
        }
    }
    settings
}

/// The string in `NAME: str = "a"`, `name: env.X || "a"`, `NAME = getenv("X", "a")` or
/// `NAME = OTHER + "a"`.
fn assigned(from: &[Token<'_>]) -> Option<String> {
    let line = from[0].line;
    let length = from.iter().position(|it| it.line != line || it.is(",") || it.is(";"));
    let statement = &from[..length.unwrap_or(from.len())];
    statement.get(1).filter(|mark| [":", "=", ":=", "=>"].iter().any(|it| mark.is(it)))?;
    match statement {
        [.., group] if group.is("(") => match strings(&group.inner)[..] {
            [_, default] => Some(default.into()),
            _ => None,
        },
        [_, _, parts @ ..] if parts.iter().any(|it| it.is("+")) => Some(template(parts)),
        [.., mark, last] if !mark.is(".") && last.string().is_some() => {
            Some(template(std::slice::from_ref(last)))
        }
        _ => None,
    }
}
