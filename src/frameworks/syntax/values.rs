//! Arguments, options and strings.

use super::{Kind, Token, places};

/// Opens the part of a path that could not be worked out, as in `${prefix}/orders`.
pub const HOLE: &str = "${";

pub fn arguments<'t, 's>(tokens: &'t [Token<'s>]) -> impl Iterator<Item = &'t [Token<'s>]> {
    tokens.split(|token| token.is(",")).filter(|argument| !argument.is_empty())
}

/// The value of `key: v`, `key = v` or `'key' => v` in a list, or in an object or array in it.
pub fn option<'t, 's>(tokens: &'t [Token<'s>], key: &str) -> Option<&'t [Token<'s>]> {
    arguments(tokens).find_map(|argument| match argument {
        [name, mark, value @ ..] if name.text == key => {
            [":", "=", "=>"].iter().any(|it| mark.is(it)).then_some(value)
        }
        [group] if group.is("{") || group.is("[") => option(&group.inner, key),
        _ => None,
    })
}

/// When the tokens are one string and nothing else.
pub fn string<'s>(tokens: &[Token<'s>]) -> Option<&'s str> {
    if let [only] = tokens { only.string() } else { None }
}

/// At any depth, so one string and a list of them read alike.
pub fn strings<'s>(tokens: &[Token<'s>]) -> Vec<&'s str> {
    places(tokens).filter_map(|(_, from)| from[0].string()).collect()
}

pub fn is_true(tokens: Option<&[Token<'_>]>) -> bool {
    matches!(tokens, Some([only]) if only.is_keyword("true"))
}

/// The name that `a.b.c`, `&c`, `c()` or `A\C::class` ends in.
pub fn last_word<'t, 's>(tokens: &'t [Token<'s>]) -> Option<&'t Token<'s>> {
    tokens.iter().rfind(|token| token.word().is_some_and(|word| word != "class"))
}

/// A string that is put together, with a hole for each part that is not literal.
pub fn template(tokens: &[Token<'_>]) -> String {
    let joins = |at: usize| {
        let is_text = |at: usize| tokens.get(at).is_some_and(|it| it.string().is_some());
        tokens[at].is("+") || tokens[at].is(".") && (is_text(at + 1) || is_text(at.wrapping_sub(1)))
    };
    let (mut text, mut start) = (String::new(), 0);
    for end in (0..tokens.len()).filter(|&at| joins(at)).chain([tokens.len()]) {
        match &tokens[start..end] {
            [] => {}
            [only] if only.string().is_some() => text += &with_holes(only),
            part => text += &format!("{HOLE}{}}}", name_of(part)),
        }
        start = end + 1;
    }
    text
}

/// `settings.PREFIX`, or the key in `config.get("app.prefix")`.
fn name_of(expression: &[Token<'_>]) -> String {
    let key = expression.last().and_then(|group| group.inner.first()?.string());
    let words = || expression.iter().filter_map(Token::word).collect::<Vec<_>>().join(".");
    key.map_or_else(words, str::to_owned)
}

fn with_holes(token: &Token<'_>) -> String {
    if token.kind == Kind::Format {
        return token.text.replace('{', HOLE);
    }
    token.text.replace("#{", HOLE).replace("{$", HOLE)
}

/// Replaces each hole for whose expression `value` has something.
pub fn filled(path: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let mut parts = path.split(HOLE);
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let known = part.split_once('}').and_then(|(hole, rest)| Some(value(hole)? + rest));
        text += &known.unwrap_or_else(|| format!("{HOLE}{part}"));
    }
    text
}
