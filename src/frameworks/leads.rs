//! What one file consumes: URLs, routes by name, procedures, tables and templates.
//!
//! A file's leads depend on its text alone, so a refresh reads only the files that changed.

use std::cell::OnceCell;
use std::path::Path;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::findings::Lead;
use super::syntax::{Call, Excerpt, HOLE, Source, Token, places, skim};
use super::url_variables::{UrlVariables, spelled};
use super::{sql, templates};
use crate::base::model::LeadKind;
use crate::snapshot::{File, Graph};

const VERBS: [&str; 6] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
/// What clients add to a verb, as in `postJson` and `GetFromJsonAsync`.
const VERB_ENDINGS: [&str; 9] = [
    "",
    "JSON",
    "ASYNC",
    "FROMJSONASYNC",
    "ASJSONASYNC",
    "STRINGASYNC",
    "FOROBJECT",
    "FORENTITY",
    "FORM",
];
/// How the names of functions end that take a method beside a URL.
const GENERIC_ENDINGS: [&str; 6] =
    ["request", "Request", "RequestWithContext", "api", "Api", "API"];
/// What is called on one of these takes a URL, even one without a slash.
const CLIENTS: [&str; 5] = ["http", "axios", "api", "apiClient", "httpClient"];
/// The functions that give a route's URL by its name.
pub const URL_MAKERS: [&str; 8] = [
    "reverse",
    "reverse_lazy",
    "route",
    "to_route",
    "url_for",
    "url_path_for",
    "generateUrl",
    "redirectToRoute",
];
const PROCEDURE_CALLS: [&str; 8] = [
    "useQuery",
    "useMutation",
    "useInfiniteQuery",
    "useSuspenseQuery",
    "query",
    "mutate",
    "queryOptions",
    "mutationOptions",
];

/// From `old` if that has the same text.
pub fn of_file(file: File<'_>, old: Option<Graph<'_>>, root: &Path) -> Vec<Lead> {
    if ["sql", "protobuf", "prisma", "c"].contains(&file.language().family) {
        return Vec::new();
    }
    let before = old.filter(|old| old.has_leads()).and_then(|old| old.file_at(file.path()));
    match before.filter(|before| before.hash() == file.hash()) {
        Some(same) => same.leads().map(|it| lead(it.line, it.kind, it.manner, it.key)).collect(),
        // A refresh compares the leads themselves, so this look need not be noted.
        None => Source::of(file.unrecorded(), root).map(|it| leads(&it)).unwrap_or_default(),
    }
}

/// The leads of a file that was linked afresh, unless the pass might now make something of it.
/// `before` is its old self, which the pass did not read, and whose leads led nowhere.
pub fn leads_if_unconcerned(before: File<'_>, now: File<'_>, root: &Path) -> Option<Vec<Lead>> {
    let old = before.graph;
    let text = if before.hash() == now.hash() { None } else { Some(now.read(root)?) };
    if before.kind() != now.kind() || now.would_be_read(old, text.as_deref()) {
        return None;
    }
    let leads = if old.has_leads() { of_file(now, Some(old), root) } else { Vec::new() };
    let known: FxHashSet<_> =
        before.leads().map(|it| (it.kind as u32, it.manner, it.key)).collect();
    leads.iter().all(|it| known.contains(&(it.kind as u32, &*it.manner, &*it.key))).then_some(leads)
}

fn leads(source: &Source<'_>) -> Vec<Lead> {
    if templates::is_template(source.file) {
        return templates::leads(source.file.path(), &source.text);
    }
    let (all_tokens, mut leads) = (OnceCell::new(), Vec::new());
    let (variables, family) =
        (UrlVariables::new(source, &all_tokens), source.file.language().family);
    if family == "ruby" {
        add_from_tokens(all_tokens.get_or_init(|| source.tokens()), true, &variables, &mut leads);
        return leads;
    }
    // A file calls the same few names over and over.
    let mut judged = FxHashMap::with_capacity_and_hasher(source.text.len() / 128, FxBuildHasher);
    let is_wanted =
        |name, receiver| is_stub(receiver) || *judged.entry(name).or_insert_with(|| may_lead(name));
    skim(&source.text, family, is_wanted, |excerpt| match excerpt {
        Excerpt::Call(tokens) => add_from_tokens(&tokens, false, &variables, &mut leads),
        Excerpt::Text { text, line, before } => {
            let is_set = before.strip_suffix('=').is_some_and(|it| !it.ends_with(['=', ':', '+']));
            add_from_text(text, line, is_set || before.ends_with("return"), &mut leads);
        }
    });
    leads
}

/// Whether a call of this name may give a lead.
fn may_lead(name: &str) -> bool {
    verb(name).is_some()
        || is_generic_request(name)
        || [URL_MAKERS, PROCEDURE_CALLS, templates::RENDERERS].as_flattened().contains(&name)
}

fn add_from_text(text: &str, line: u32, is_value: bool, leads: &mut Vec<Lead>) {
    for (table, within, is_written) in sql::queried(text) {
        let manner = if is_written { "write" } else { "" };
        leads.push(lead(line + within - 1, LeadKind::Table, manner, &table));
    }
    let template = templates::named_by(text, is_value);
    leads.extend(template.map(|name| lead(line, LeadKind::Template, "", name)));
}

fn add_from_tokens(
    tokens: &[Token<'_>],
    is_ruby: bool,
    variables: &UrlVariables<'_, '_>,
    leads: &mut Vec<Lead>,
) {
    for (before, from) in places(tokens) {
        // Outside Ruby, a lead starts at a string or at the name of a call.
        let is_called = || from.get(1).is_some_and(|next| next.is("(") || next.is("<"));
        if !(is_ruby || from[0].string().is_some() || from[0].word().is_some() && is_called()) {
            continue;
        }
        let line = from[0].line;
        if let Some(text) = from[0].string() {
            let is_value = before.last().is_some_and(|it| it.is("return") || it.is("="));
            add_from_text(text, line, is_value, leads);
        }
        let call = Call::at(before, from)
            .or_else(|| is_ruby.then(|| without_brackets(before, from)).flatten());
        if let Some(call) = call.filter(|_| !before.last().is_some_and(|at| at.is("@"))) {
            let asked = asked(&call).and_then(|asked| request(&call, asked, variables));
            leads.extend(asked.or_else(|| procedure(&call)));
            leads.extend(
                templates::rendered(&call).map(|name| lead(line, LeadKind::Template, "", name)),
            );
        }
        leads.extend(
            route_name(from, is_ruby).map(|name| lead(line, LeadKind::RouteName, "", name)),
        );
    }
}

pub fn lead(line: u32, kind: LeadKind, manner: &str, key: &str) -> Lead {
    Lead { line, kind, manner: manner.into(), key: key.into() }
}

/// Ruby's `get "/a", params: b`.
pub fn without_brackets<'t, 's>(
    before: &'t [Token<'s>],
    from: &'t [Token<'s>],
) -> Option<Call<'t, 's>> {
    let (name, rest) = from.split_first()?;
    rest.first()
        .filter(|it| it.line == name.line && (it.word().is_some() || it.string().is_some()))?;
    let inside = &rest[..rest.iter().take_while(|token| token.line == name.line).count()];
    let lines = crate::base::model::Lines { start: name.line, end: name.line };
    Some(Call { name: name.word()?, lines, before, after: &[], inside })
}

/// Of `reverse("a")`, or of Rails' `a_path`.
pub fn route_name<'s>(from: &[Token<'s>], is_ruby: bool) -> Option<&'s str> {
    let word = from.first()?.word()?;
    if is_ruby {
        return word.strip_suffix("_path").or_else(|| word.strip_suffix("_url"));
    }
    URL_MAKERS
        .contains(&word)
        .then(|| Call::at(&[], from))??
        .string(0)
        .filter(|it| !it.starts_with('/'))
}

fn verb(text: &str) -> Option<&'static str> {
    let text = text.strip_prefix("Method").unwrap_or(text).trim_start_matches('$');
    let text = if text == "del" { "delete" } else { text };
    VERBS.into_iter().find(|verb| {
        text.split_at_checked(verb.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(verb)
                && VERB_ENDINGS.iter().any(|it| it.eq_ignore_ascii_case(rest))
        })
    })
}

fn is_generic_request(name: &str) -> bool {
    let starts_part = |rest: &[u8]| {
        matches!(rest, [b'f' | b'F', b'e', b't', b'c', b'h', ..] | [b'S', b'W', b'R', ..])
    };
    (0..name.len()).any(|at| starts_part(&name.as_bytes()[at..]))
        || GENERIC_ENDINGS.iter().any(|it| name.ends_with(it))
        || ["axios", "ajax", "visit", "goto", "call", "json", "open"].contains(&name)
}

/// Whether a receiver is named like the client of an RPC service.
fn is_stub(receiver: &str) -> bool {
    ["client", "stub"].iter().any(|end| {
        let last = receiver.get(receiver.len().saturating_sub(end.len())..);
        last.is_some_and(|last| last.eq_ignore_ascii_case(end))
    })
}

/// The method and the URL of a call that is named like a request.
fn asked<'t, 's>(call: &Call<'t, 's>) -> Option<(&'static str, &'t [Token<'s>])> {
    let verb_in = |tokens: &[Token<'_>]| verb(tokens.last()?.text);
    // Go passes a context first.
    let first =
        usize::from(matches!(call.inside, [name, comma, ..] if name.is("ctx") && comma.is(",")));

    let (method, target) = match verb(call.name) {
        Some(verb) => (verb, call.argument(first)),
        None if !is_generic_request(call.name) => return None,
        None => match verb_in(call.argument(first)) {
            Some(verb) => (verb, call.argument(first + 1)),
            None => (
                call.option("method")
                    .or_else(|| call.option("type").filter(|_| call.name == "ajax"))
                    .map_or(Some("GET"), verb_in)
                    .unwrap_or_default(),
                call.argument(first),
            ),
        },
    };
    // Beside a URL, an option of that name is data that is sent.
    let is_object = matches!(target, [object] if object.is("{"))
        || target.get(1).is_some_and(|it| it.is("=") || it.is(":"));
    Some((method, call.option("url").filter(|_| is_object).unwrap_or(target)))
}

fn request(
    call: &Call<'_, '_>,
    (method, target): (&str, &[Token<'_>]),
    variables: &UrlVariables<'_, '_>,
) -> Option<Lead> {
    let is_option = call.option("url").is_some_and(|url| std::ptr::eq(url, target));
    let line = if is_option { target.first()?.line } else { call.lines.start };
    let is_name = target.iter().all(|it| it.word().is_some() || it.is(".") || it.is("->"));
    let name = is_name.then(|| target.iter().map(|it| it.text).collect::<String>());
    let is_client = call.name.ends_with("Async")
        || call.receiver().is_some_and(|it| CLIENTS.contains(&it.text.trim_start_matches('$')));
    let held = name.and_then(|name| variables.value(&name, line, is_client));
    let written = held.unwrap_or(target);
    if let Some(name) = route_name(written, false).or_else(|| route_name(written, true)) {
        return Some(lead(line, LeadKind::RouteName, method, name));
    }
    let path = variables.filled(&spelled(written), line);
    let is_path = path.contains('/') && !path.contains(char::is_whitespace)
        || path.starts_with('/')
        || is_client && !path.is_empty() && !path.starts_with(HOLE);
    is_path.then(|| lead(line, LeadKind::Url, method, &path))
}

/// `ordersClient.listOrders(…)`, or tRPC's `api.orders.list.useQuery(…)`.
fn procedure(call: &Call<'_, '_>) -> Option<Lead> {
    let receiver = call.receiver()?.word()?;
    if is_stub(receiver) {
        let receiver = receiver.to_ascii_lowercase();
        return Some(lead(call.lines.start, LeadKind::Procedure, &receiver, call.name));
    }
    PROCEDURE_CALLS.contains(&call.name).then_some(())?;
    let pairs = call.before.rchunks_exact(2).take_while(|pair| pair[1].is("."));
    let mut names: Vec<&str> = pairs.map_while(|pair| pair[0].word()).collect();
    names.pop().filter(|_| !names.is_empty())?;
    names.reverse();
    Some(lead(call.lines.start, LeadKind::Procedure, "", &names.join(".")))
}
