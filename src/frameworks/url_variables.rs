//! The variables, fields and small functions of one file that hold a URL or a part of one.

use rustc_hash::FxHashMap;

use super::leads::route_name;
use super::syntax::{HOLE, Token, filled, places, string, template};
use crate::base::model::Lines;
use crate::snapshot::File;

/// How many variables may be made of one another, since they can form a cycle.
const DEEPEST: usize = 3;
/// In tokens. This bounds the search for the end of a value.
const LONGEST_VALUE: usize = 24;

pub struct UrlVariables<'t, 's>(FxHashMap<&'s str, Vec<Binding<'t, 's>>>);

struct Binding<'t, 's> {
    line: u32,
    /// The function that a local is confined to.
    scope: Option<Lines>,
    value: &'t [Token<'s>],
}

impl<'t, 's> UrlVariables<'t, 's> {
    pub fn of(file: File<'_>, tokens: &'t [Token<'s>]) -> Self {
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
        Self(all)
    }

    /// What `url` or `self.url` was last set to, as seen from a line.
    pub fn value(&self, expression: &str, line: u32) -> Option<&'t [Token<'s>]> {
        let path = expression.split('(').next()?;
        let all = self.0.get(path.rsplit(['.', '>']).next()?.trim_start_matches(['$', '@']))?;
        let is_member = path.contains(['.', '>']);
        let is_visible =
            |it: &&Binding<'t, 's>| it.scope.is_none_or(|scope| !is_member && scope.contains(line));
        let mut visible = all.iter().filter(is_visible);
        let last = visible.clone().rfind(|it| it.line <= line);
        Some(last.or_else(|| visible.next())?.value)
    }

    pub fn filled(&self, path: &str, line: u32) -> String {
        let part = |expression: &str| {
            let text = spelled(self.value(expression, line)?);
            // A plain word in a local is more likely a sample of a parameter.
            (text.contains('/') || expression.starts_with("this.")).then_some(text)
        };
        (0..DEEPEST).fold(path.to_owned(), |path, _| filled(&path, part))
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
