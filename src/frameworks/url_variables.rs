//! The variables, fields and small functions of one file that hold a URL or a part of one.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::leads::{URL_MAKERS, route_name};
use super::syntax::{HOLE, Source, Token, filled, places, string, template};
use crate::base::model::Lines;
use crate::base::text::is_name_char;

/// How many variables may be made of one another, since they can form a cycle.
const DEEPEST: usize = 3;
/// In tokens. This bounds the search for the end of a value.
const LONGEST_VALUE: usize = 24;
/// The same in bytes.
const LONGEST_SETTING: usize = 400;
/// After so many searches of a text, making its tokens is the quicker way.
const MOST_SEARCHES: usize = 80;

pub struct UrlVariables<'t, 's> {
    source: &'s Source<'s>,
    /// Those of the whole file, which are made only if a variable may matter.
    tokens: &'t OnceCell<Vec<Token<'s>>>,
    bindings: OnceCell<FxHashMap<&'s str, Vec<Binding<'t, 's>>>>,
    /// What [`Self::may_be_set`] has found.
    searches: RefCell<FxHashMap<(String, bool), bool>>,
}

struct Binding<'t, 's> {
    line: u32,
    /// The function that a local is confined to.
    scope: Option<Lines>,
    value: &'t [Token<'s>],
}

impl<'t, 's> UrlVariables<'t, 's> {
    pub fn new(source: &'s Source<'s>, tokens: &'t OnceCell<Vec<Token<'s>>>) -> Self {
        Self { source, tokens, bindings: OnceCell::new(), searches: RefCell::default() }
    }

    fn gather(&self) -> FxHashMap<&'s str, Vec<Binding<'t, 's>>> {
        let (file, tokens) = (self.source.file, self.tokens.get_or_init(|| self.source.tokens()));
        let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (before, from) in places(tokens) {
            let (Some(name), Some(value)) = (from[0].word(), value(from)) else { continue };
            let line = from[0].line;
            let is_field = before.last().is_some_and(|it| it.is(".") || it.is("->") || it.is("@"));
            let function = file.symbol_at(line).filter(|it| it.kind().is_callable());
            let scope = function.filter(|it| !is_field && it.name() != name).map(|it| it.lines());
            all.entry(name.trim_start_matches('$')).or_default().push(Binding {
                line,
                scope,
                value,
            });
        }
        all
    }

    /// A no proves that no line sets the name to a path, or with `takes_words` to any string.
    fn may_be_set(&self, name: &str, takes_words: bool) -> bool {
        let text = &*self.source.text;
        let sets = |at: usize| {
            let rest = text[at + name.len()..].trim_ascii_start();
            if !rest.starts_with(['=', ':'])
                || text[..at].ends_with(|c| c != '$' && is_name_char(c))
            {
                return false;
            }
            // A value may begin on the next line, or have its first argument there.
            let mut lines = rest[..rest.floor_char_boundary(LONGEST_SETTING)].split_inclusive('\n');
            let first = lines.next().unwrap_or_default();
            let goes_on = first.trim_end().ends_with(['=', '>', '(', '[', ':']);
            let value = &rest[..first.len() + lines.next().filter(|_| goes_on).map_or(0, str::len)];
            let is_url = || {
                value.contains('/')
                    || URL_MAKERS.iter().chain(&["_path", "_url"]).any(|it| value.contains(it))
            };
            value.contains(['"', '\'', '`'])
                && (takes_words || value.contains(['$', '{', '+']) || is_url())
        };
        let mut searches = self.searches.borrow_mut();
        let search = || memchr::memmem::find_iter(text.as_bytes(), name).any(sets);
        self.tokens.get().is_some()
            || searches.len() > MOST_SEARCHES
            || *searches.entry((name.to_owned(), takes_words)).or_insert_with(search)
    }

    /// What `url` or `self.url` was last set to, as seen from a line.
    /// Only with `takes_words` is a value that is no path sure to be found.
    pub fn value(&self, expression: &str, line: u32, takes_words: bool) -> Option<&'t [Token<'s>]> {
        let path = expression.split('(').next()?;
        let name = path.rsplit(['.', '>']).next()?.trim_start_matches(['$', '@']);
        (!name.is_empty() && self.may_be_set(name, takes_words)).then_some(())?;
        let all = self.bindings.get_or_init(|| self.gather()).get(name)?;
        let is_member = path.contains(['.', '>']);
        let is_visible =
            |it: &&Binding<'t, 's>| it.scope.is_none_or(|scope| !is_member && scope.contains(line));
        let mut visible = all.iter().filter(is_visible);
        let last = visible.clone().rfind(|it| it.line <= line);
        Some(last.or_else(|| visible.next())?.value)
    }

    pub fn filled(&self, path: &str, line: u32) -> String {
        let part = |expression: &str| {
            let takes_words = expression.starts_with("this.");
            let text = spelled(self.value(expression, line, takes_words)?);
            // A plain word in a local is more likely a sample of a parameter.
            (text.contains('/') || takes_words).then_some(text)
        };
        let depth = if path.contains(HOLE) { DEEPEST } else { 0 };
        (0..depth).fold(path.to_owned(), |path, _| filled(&path, part))
    }
}

/// A path as it is put together, also by a formatting call or by a function such as `url("a/b")`.
pub fn spelled(tokens: &[Token<'_>]) -> String {
    let wrapped = match tokens {
        [text, mark, ..] if mark.is("%") => text.string(),
        [text, _, name, _] if name.is("format") || name.is("formatted") => text.string(),
        [.., group] if group.is("(") && !tokens.iter().any(|it| it.is("+")) => {
            let is_formatted = tokens.iter().any(|it| it.is("format") || it.is("Sprintf"));
            let first = group.inner.first().and_then(Token::string).filter(|_| is_formatted);
            first.or(string(&group.inner).filter(|it| it.contains('/')))
        }
        _ => None,
    };
    wrapped.map_or_else(|| template(tokens), str::to_owned)
}

/// Of `name = v`, `name: v`, `name: Type = v` or `name: (id) => v`, if it may be part of a URL.
fn value<'t, 's>(from: &'t [Token<'s>]) -> Option<&'t [Token<'s>]> {
    let mut rest = match from {
        [_, colon, _, equals, rest @ ..] if colon.is(":") && equals.is("=") => rest,
        [_, mark, rest @ ..] if mark.is("=") || mark.is(":=") || mark.is(":") => rest,
        _ => return None,
    };
    if let [_, arrow, body @ ..] = rest
        && arrow.is("=>")
    {
        rest = body;
    }
    let line = rest.first()?.line;
    let goes_on = |it: &&Token<'_>| it.line == line && !it.is(",") && !it.is(";");
    let value = &rest[..rest.iter().take(LONGEST_VALUE).take_while(goes_on).count()];
    let last = value.last()?;
    let has_text = value.iter().chain(last.inner.first()).any(|it| it.string().is_some());
    let is_url = || {
        let text = spelled(value);
        !text.contains(char::is_whitespace) && (text.contains('/') || !text.contains(HOLE))
    };
    (has_text && !last.is("{") && (route_name(value, false).is_some() || is_url())).then_some(value)
}
