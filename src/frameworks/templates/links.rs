//! The URLs that a template's links and forms spell out.

use crate::base::model::LeadKind;
use crate::frameworks::findings::Lead;
use crate::frameworks::leads::lead;

/// Each attribute that holds a URL, with its method. A form has that in another attribute.
const ATTRIBUTES: [(&str, Option<&str>); 7] = [
    ("href", Some("GET")),
    ("action", None),
    ("hx-get", Some("GET")),
    ("hx-post", Some("POST")),
    ("hx-put", Some("PUT")),
    ("hx-patch", Some("PATCH")),
    ("hx-delete", Some("DELETE")),
];

pub fn leads(markup: &str) -> Vec<Lead> {
    let (mut leads, mut line, mut counted) = (Vec::new(), 1, 0);
    for (at, opening) in markup.match_indices("=\"") {
        let (before, after) = (&markup[..at], &markup[at + opening.len()..]);
        let name = before.rsplit([' ', '\t', '\n', ':']).next().unwrap_or_default();
        let Some((_, method)) = ATTRIBUTES.iter().find(|it| it.0 == name) else { continue };
        let Some(path) = after.split('"').next().and_then(path) else { continue };
        line += markup[counted..at].matches('\n').count() as u32;
        counted = at;
        let method = method.unwrap_or_else(|| {
            let tag = [before.rsplit("<form").next(), after.split('>').next()];
            let posts = |part: &str| part.to_ascii_lowercase().contains("method=\"post\"");
            if tag.into_iter().flatten().any(posts) { "POST" } else { "GET" }
        });
        leads.push(lead(line, LeadKind::Url, method, &path));
    }
    leads
}

/// Of `/a/{{ id }}` or `/a/<%= id %>`, and of Thymeleaf's `@{/a/{id}(id=…)}`.
fn path(value: &str) -> Option<String> {
    let path = match value.strip_prefix("@{") {
        Some(inner) => inner.strip_suffix('}')?.split('(').next()?,
        None => value,
    };
    let is_own = path.starts_with('/') && !path.starts_with("//");
    is_own.then(|| path.replace("<%", "{").replace("%>", "}"))
}
