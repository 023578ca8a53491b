//! Protocol Buffers: messages and services as symbols, and each RPC with its HTTP bindings as
//! routes.

use super::application::Application;
use super::syntax::{Source, Token, last_word, places};
use super::{End, Framework};
use crate::base::model::{EdgeKind, FileKind, Lines, SymbolKind};
use crate::snapshot::Symbol;

pub const FRAMEWORK: Framework = Framework { signs: "*.proto", read };

fn read(app: &mut Application<'_>) {
    for source in app.sources(|file| file.language().family == "protobuf") {
        let tokens = source.tokens();
        let statement = tokens
            .split(|token| token.is(";"))
            .find(|it| it.first().is_some_and(|it| it.is("package")));
        let package: String =
            statement.iter().flat_map(|it| &it[1..]).map(|token| token.text).collect();
        definitions(app, &source, &tokens, &package, None);
    }
}

fn definitions<'a>(
    app: &mut Application<'a>,
    source: &Source<'a>,
    tokens: &[Token<'_>],
    package: &str,
    owner: Option<usize>,
) {
    for window in tokens.windows(3).filter(|it| it[2].is("{")) {
        let (keyword, name, body) = (window[0].text, window[1].text, &window[2]);
        let kind = match keyword {
            "message" => SymbolKind::Struct,
            "enum" => SymbolKind::Enum,
            "service" => SymbolKind::Interface,
            _ => continue,
        };
        let lines = Lines { start: window[0].line, end: body.end_line };
        let own = app.define((source.file, lines), kind, name, owner, format!("{keyword} {name}"));
        let is_generated =
            |it: &Symbol<'_>| it.kind().is_type() && it.file().kind() == FileKind::Other;
        for generated in app.graph.symbols_named(name).filter(is_generated) {
            app.link(
                (generated.file(), generated.line()),
                EdgeKind::UsesType,
                name,
                End::Found(own),
            );
        }
        definitions(app, source, &body.inner, package, Some(own));
        for rpc in
            body.inner.split(|token| token.is("rpc")).skip(1).filter(|_| keyword == "service")
        {
            procedure(app, source, rpc, (package, name), own);
        }
    }
}

fn procedure<'a>(
    app: &mut Application<'a>,
    source: &Source<'a>,
    rpc: &[Token<'_>],
    (package, service): (&str, &str),
    owner: usize,
) {
    let [name, input, _, output, rest @ ..] = rpc else { return };
    let type_in = |group: &Token<'_>| last_word(&group.inner).map_or("", |it| it.text).to_owned();
    let (input, options) = (type_in(input), rest.first().filter(|it| it.is("{")));
    let place = (source.file, Lines { start: name.line, end: options.unwrap_or(output).end_line });
    let signature = format!("rpc {}({input}) returns ({})", name.text, type_in(output));
    app.define(place, SymbolKind::Method, name.text, Some(owner), signature);
    let handler = implementation(app, name.text, service, &input);
    let path = format!("{}/{}", format!("{package}.{service}").trim_start_matches('.'), name.text);
    app.serve(place, "POST", &[&path], handler).name = format!("{service}/{}", name.text);
    for (_, from) in places(options.map_or(&[], |options| &options.inner)) {
        if let [verb, _, path, ..] = from
            && ["get", "post", "put", "patch", "delete"].iter().any(|it| verb.is(it))
            && let Some(path) = path.string()
        {
            app.serve(place, verb.text, &[path], handler);
        }
    }
}

/// A method of that name that takes the request or is in a class named after the service. Of
/// several, the longest does the work.
fn implementation<'a>(
    app: &Application<'a>,
    name: &str,
    service: &str,
    input: &str,
) -> Option<Symbol<'a>> {
    let lower =
        name.get(..1).unwrap_or_default().to_lowercase() + name.get(1..).unwrap_or_default();
    let spellings = [name.to_owned(), lower, super::inflection::lower_with('_', name)];
    let fits = |method: &Symbol<'_>| {
        method.kind() == SymbolKind::Method
            && method.file().kind() == FileKind::Source
            && (method.signature().contains(input) || method.qualified_name().contains(service))
    };
    let all = spellings.iter().flat_map(|name| app.graph.symbols_named(name)).filter(fits);
    all.max_by_key(|method| method.lines().count())
}
