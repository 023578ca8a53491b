//! axum, actix-web and Rocket.

use super::Framework;
use super::application::{Application, place};
use super::mounts::{self, Mount};
use super::syntax::{Call, Source, Token, annotations, calls, last_word};
use crate::base::model::Lines;

pub const FRAMEWORK: Framework = Framework { signs: "axum actix-web actix_web rocket", read };

const VERBS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "any"];

struct Reader<'r, 'a> {
    app: &'r mut Application<'a>,
    source: &'r Source<'a>,
    mounts: &'r mut Vec<Mount<'a>>,
    /// The variables so far, each with the lines of its statement.
    variables: Vec<(String, Lines)>,
}

fn read(app: &mut Application<'_>) {
    let mut mounts = Vec::new();
    for source in &app.sources_with("rust", "axum actix_web rocket Router route service") {
        let tokens = source.tokens();
        let annotations = annotations(&tokens);
        for function in source.file.symbols().filter(|symbol| symbol.kind().is_callable()) {
            for attribute in annotations.on(function).filter(|it| VERBS.contains(&it.name)) {
                if let Some(path) = attribute.string(0) {
                    app.serve(place(function), attribute.name, &[path], Some(function));
                }
            }
        }
        Reader { app, source, mounts: &mut mounts, variables: Vec::new() }.walk(&tokens, "");
    }
    mounts::apply(&mounts, &mut app.routes);
}

impl<'a> Reader<'_, 'a> {
    fn walk(&mut self, tokens: &[Token<'_>], outer: &str) {
        for expression in tokens.split(|token| token.is(";") || token.is(",")) {
            let (mut prefix, mut at) = (outer.to_owned(), 0);
            while at < expression.len() {
                match Call::at(&expression[..at], &expression[at..]) {
                    Some(call) => {
                        at = expression.len() - call.after.len();
                        self.call(&call, &mut prefix);
                    }
                    None => {
                        self.walk(&expression[at].inner, &prefix);
                        at += 1;
                    }
                }
            }
            if let [first, name, .., last] = expression
                && first.is("let")
            {
                self.variables
                    .push((name.text.into(), Lines { start: first.line, end: last.end_line }));
            }
        }
    }

    fn call(&mut self, call: &Call<'_, '_>, prefix: &mut String) {
        let is_method = call.before.last().is_some_and(|dot| dot.is("."));
        match call.name {
            "scope" | "resource" if !is_method && call.string(0).is_some() => {
                *prefix = format!("{prefix}/{}", call.path(0))
            }
            "route" if is_method => self.route(call, prefix),
            "to" if is_method && call.before.iter().any(|it| it.is("resource")) => {
                let handler = last_word(call.inside).and_then(|name| self.source.symbol(name));
                self.app.serve((self.source.file, call.lines), "ANY", &[prefix], handler);
            }
            "nest" | "mount" if is_method => {
                self.mount(call.argument(1), &format!("{prefix}/{}", call.path(0)))
            }
            "service" | "configure" | "merge" if is_method => self.mount(call.argument(0), prefix),
            _ => self.walk(call.inside, prefix),
        }
    }

    /// `.route("/a", get(b).post(c))`, or `.route(web::get().to(b))` on a resource.
    fn route(&mut self, call: &Call<'_, '_>, prefix: &str) {
        let path = if call.arguments().count() > 1 { call.path(0) } else { String::new() };
        let methods = call.arguments().last().unwrap_or_default();
        let top = (0..methods.len()).filter_map(|at| Call::at(&[], &methods[at..]));
        for verb in top.filter(|call| VERBS.contains(&call.name)) {
            let named =
                calls(verb.after).find(|it| it.name == "to").filter(|_| verb.inside.is_empty());
            let handler = named.map_or(verb.inside, |it| it.inside);
            let handler =
                last_word(handler).filter(|_| !handler.iter().any(|it| it.is("|") || it.is("||")));
            let handler = handler.and_then(|name| self.source.symbol(name));
            self.app.serve((self.source.file, call.lines), verb.name, &[prefix, &path], handler);
        }
    }

    /// What is mounted is written in place, or held by a variable or a function.
    fn mount(&mut self, mounted: &[Token<'_>], prefix: &str) {
        self.walk(mounted, prefix);
        let listed = mounted.last().filter(|list| list.is("[")).map(|list| &list.inner[..]);
        let head = mounted.split(|token| token.is(".")).next().unwrap_or_default();
        for name in super::syntax::arguments(listed.unwrap_or(head)).filter_map(last_word) {
            let variable = self
                .variables
                .iter()
                .rfind(|it| it.0 == name.text)
                .map(|it| (self.source.file, it.1));
            let function =
                || self.source.symbol(name).filter(|it| it.kind().is_callable()).map(place);
            let at = (self.source.file, name.line);
            self.mounts.extend(variable.or_else(function).map(|region| Mount {
                region,
                prefix: prefix.into(),
                at,
            }));
        }
    }
}
