//! Whether a request's path is one that a route serves, in any framework's notation.

/// Stand for a parameter, for one that may hold slashes, and for a part of a request that is not
/// literal.
const PARAMETER: u8 = 1;
const REST: u8 = 2;
const UNKNOWN: u8 = 3;
/// A route with more parameters matches nothing, which bounds the search.
const MOST_PARAMETERS: usize = 8;
const MOST_RESTS: usize = 2;
const LONGEST_PATH: usize = 200;

/// The forms of one route's path: with each optional part, and cut off before each.
pub struct UrlPattern(Vec<Vec<u8>>);

impl UrlPattern {
    pub fn of(path: &str) -> Self {
        let (mut forms, mut form, mut rest) = (Vec::new(), Vec::new(), path);
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            let is_named = rest[length..].starts_with(|c: char| c.is_alphabetic() || c == '_');
            match first {
                '{' | '<' | '[' => length = bracketed(rest),
                '(' if rest.starts_with("(?") => length = bracketed(rest),
                // After a name it is a verb, as in `/users:search`.
                ':' if is_named
                    && form
                        .last()
                        .is_none_or(|it: &u8| !it.is_ascii_alphanumeric() && *it != PARAMETER) =>
                {
                    length += name(&rest[1..])
                }
                '*' => length += name(&rest[1..]),
                _ => {
                    forms.extend((first == '(').then(|| form.clone()));
                    form.extend(rest[..length].bytes().filter(|byte| !b"()^$\\?".contains(byte)));
                    rest = &rest[length..];
                    continue;
                }
            }
            let (parameter, after) = rest.split_at(length);
            let is_optional =
                parameter.ends_with("?}") || parameter.starts_with("[[") || after.starts_with('?');
            forms.extend(is_optional.then(|| form.clone()));
            let is_rest = ["*", "...", "<path:"].iter().any(|mark| parameter.contains(mark));
            form.push(if is_rest { REST } else { PARAMETER });
            rest = after;
        }
        forms.push(form);
        let count = |form: &[u8], kind| form.iter().filter(|&&byte| byte == kind).count();
        forms.retain(|form| {
            count(form, PARAMETER) <= MOST_PARAMETERS && count(form, REST) <= MOST_RESTS
        });
        Self(forms.iter().map(|form| tidy(form)).collect())
    }

    /// How much of the request the route spells out, if it serves it. A route that serves anything
    /// serves nothing here.
    pub fn fit(&self, request: &[u8]) -> Option<usize> {
        let literal =
            |form: &Vec<u8>| form.iter().filter(|&&byte| byte > UNKNOWN && byte != b'/').count();
        let fitting = self.0.iter().filter(|form| matches(form, request));
        fitting.filter(|form| form.is_empty() || literal(form) > 0).map(literal).max()
    }

    /// Whether it serves the request below a base such as `api/v1`, which a client may add.
    pub fn fits_below_a_base(&self, request: &[u8]) -> bool {
        self.0.iter().any(|form| {
            let base = form.iter().position(|&byte| byte <= UNKNOWN).unwrap_or(form.len());
            let is_api = form.starts_with(b"api/") || form.starts_with(b"v1/");
            (0..base).any(|at| {
                is_api
                    && form[at] == b'/'
                    && form.get(at + 1).is_some_and(|&it| it > UNKNOWN)
                    && matches(&form[at + 1..], request)
            })
        })
    }
}

/// The path of a request as [`UrlPattern::fit`] takes it. A hole at its start is the server's
/// address.
pub fn request_path(url: &str) -> Option<Vec<u8>> {
    let (mut path, mut rest) = (Vec::new(), url);
    if let Some((_, address)) = url.split_once("://") {
        let is_local =
            ["localhost", "127.0.0.1", "test", "$"].iter().any(|it| address.starts_with(it));
        rest = &address[address.find('/').filter(|_| is_local)?..];
    }
    while let Some(first) = rest.chars().next().filter(|&c| c != '?' && c != '#') {
        let length = match first {
            '$' if rest[1..].starts_with('{') => 1 + bracketed(&rest[1..]),
            '$' | '%' => 1 + name(&rest[1..]),
            '{' => bracketed(rest),
            _ => 0,
        };
        match length {
            0 => path.extend(rest[..first.len_utf8()].bytes()),
            _ => {
                path.extend((!path.is_empty() && path.last() != Some(&UNKNOWN)).then_some(UNKNOWN))
            }
        }
        rest = &rest[length.max(first.len_utf8())..];
    }
    (!path.is_empty() && path.len() <= LONGEST_PATH).then(|| tidy(&path))
}

/// The same without what may follow a path: a format such as `.json`, or a query in a variable.
pub fn without_ending(request: &[u8]) -> Option<&[u8]> {
    let endings: [&[u8]; 5] = [&[UNKNOWN], b".json", b".rss", b".xml", b".csv"];
    endings
        .iter()
        .find_map(|ending| request.strip_suffix(*ending))
        .filter(|it| !it.is_empty() && !it.ends_with(b"/"))
}

fn tidy(path: &[u8]) -> Vec<u8> {
    let parts = path.split(|&byte| byte == b'/').filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join(&b'/').to_ascii_lowercase()
}

fn name(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// The length of the brackets that a text opens with.
fn bracketed(text: &str) -> usize {
    let opening = text.as_bytes()[0];
    let closing = if opening == b'(' { b')' } else { opening + 2 };
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == opening) - i32::from(byte == closing);
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}

fn matches(form: &[u8], request: &[u8]) -> bool {
    match form.split_first() {
        None => request.is_empty(),
        Some((&REST, rest)) => (1..=request.len()).any(|at| matches(rest, &request[at..])),
        Some((&PARAMETER, rest)) => {
            let part = request.iter().take_while(|&&byte| byte != b'/').count();
            (1..=part).any(|at| matches(rest, &request[at..]))
        }
        Some((first, rest)) => request.first() == Some(first) && matches(rest, &request[1..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_fits_the_routes_of_every_notation() {
        for (route, request, fits) in [
            ("/orders/{id:\\d{2}}/pay", "/orders/${order.id}/pay?x=1", true),
            ("/orders/<int:pk>/", "${base}/orders/7", true),
            ("/top(/:length(/page/:page))", "/top/1w", true),
            ("/~:user", "http://localhost:3000/~ann", true),
            ("/files/[...rest]", "/files/a/b", true),
            ("/users:search", "/users:other", false),
            ("/orders/new", "/orders/${id}", false),
            ("/:anything", "/orders", false),
            ("/orders", "https://example.com/orders", false),
        ] {
            let fit = request_path(request).and_then(|path| UrlPattern::of(route).fit(&path));
            assert_eq!(fit.is_some(), fits, "{route} {request}");
        }
    }
}
