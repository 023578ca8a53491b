//! Web routes: calls on an Express, Fastify or Hono router, NestJS decorators, and Next.js's file
//! layout.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::classes::decorator_name;
use super::modules::literal_text;
use super::reader::{Reader, range};
use crate::base::paths::{joined_route, parent};
use crate::lang::facts::*;

const VERBS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "all"];

impl<'a> Reader<'a> {
    /// Notes the route that a call may register. Gives a term for its result when that is a router
    /// with a prefix.
    pub fn router_call(
        &mut self,
        call: &CallExpression<'a>,
        callee: TermId,
        arguments: List,
    ) -> Option<TermId> {
        let Expression::StaticMemberExpression(member) = &call.callee else { return None };
        let Term::Member { of: router, .. } = self.out.facts.term(callee) else { return None };
        let verb = member.property.name.as_str();
        let first = call.arguments.first()?.as_expression()?;
        let path = literal_text(first).filter(|path| path.starts_with(['/', '*']));
        let (first_term, handler) = {
            let mut terms = self.out.facts.terms_in(arguments);
            (terms.clone().next()?, terms.next_back()?)
        };
        let span = member.property.span.start as usize..call.span.end as usize;
        let has_handler = call.arguments.len() > 1;
        match (verb, path) {
            ("route" | "basePath", Some(path)) if !has_handler => {
                return Some(self.out.prefixed(router, path));
            }
            ("use" | "route", Some(path)) if has_handler => {
                _ = self.out.route(router, "", path, handler, span)
            }
            ("use", None) => {
                let prefix = computed_prefix(first, self.out.source).filter(|_| has_handler);
                self.out.route(router, "", &prefix.unwrap_or_default(), handler, span);
            }
            ("register", None) => {
                let options = call.arguments.get(1).and_then(Argument::as_expression);
                let prefix = options.and_then(|options| literal_text(option(options, "prefix")?));
                self.out.route(router, "", prefix.unwrap_or_default(), first_term, span);
            }
            ("route", None) => self.route_from_options(router, first, first_term),
            (_, Some(path)) if has_handler && VERBS.contains(&verb) => {
                _ = self.out.route(router, method(verb), path, handler, span)
            }
            // `app.route("/a").get(list).post(add)`
            (_, None)
                if VERBS.contains(&verb)
                    && matches!(self.out.facts.term(router), Term::Prefixed { .. }) =>
            {
                self.out.route(router, method(verb), "", handler, span);
            }
            _ => return None,
        }
        matches!(self.out.facts.term(router), Term::Prefixed { .. }).then_some(router)
    }

    /// Fastify's `app.route({ method, url, handler })`.
    fn route_from_options(&mut self, router: TermId, options: &Expression<'a>, term: TermId) {
        let (Some(methods), Some(path)) =
            (option(options, "method"), option(options, "url").and_then(literal_text))
        else {
            return;
        };
        let handler = self.out.member(term, "handler");
        for method in texts(methods) {
            self.out.route(router, method, path, handler, range(options.span()));
        }
    }

    /// NestJS's `@Get("b")` on a method of a class with `@Controller("a")`.
    pub fn controller_routes(
        &mut self,
        decl: DeclId,
        class: &Class<'a>,
        member: &MethodDefinition<'a>,
    ) {
        let source = self.out.source;
        let Some(controller) =
            class.decorators.iter().find(|it| decorator_name(it, source) == "Controller")
        else {
            return;
        };
        for decorator in &member.decorators {
            let verb = decorator_name(decorator, source).to_ascii_lowercase();
            if !VERBS.contains(&verb.as_str()) {
                continue;
            }
            let handler = self.out.term(Term::Decl(decl));
            for prefix in decorator_paths(controller, source) {
                for path in decorator_paths(decorator, source) {
                    let path = joined_route(&prefix, &path);
                    self.out
                        .route(TermId::UNKNOWN, method(&verb), &path, handler, range(member.span))
                        .is_certain = true;
                }
            }
        }
    }
}

fn method(verb: &str) -> &str {
    if verb == "all" { "ANY" } else { verb }
}

fn option<'p, 'a>(options: &'p Expression<'a>, name: &str) -> Option<&'p Expression<'a>> {
    let Expression::ObjectExpression(object) = options else { return None };
    let mut properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
    properties
        .find(|property| property.key.is_specific_static_name(name))
        .map(|property| &property.value)
}

/// One string, or a list of them.
fn texts<'a>(value: &Expression<'a>) -> Vec<&'a str> {
    match value {
        Expression::ArrayExpression(array) => {
            array.elements.iter().filter_map(|item| literal_text(item.as_expression()?)).collect()
        }
        _ => literal_text(value).into_iter().collect(),
    }
}

fn decorator_paths(decorator: &Decorator<'_>, source: &str) -> Vec<String> {
    let Expression::CallExpression(call) = &decorator.expression else {
        return vec![String::new()];
    };
    let first = call.arguments.first().and_then(Argument::as_expression);
    let paths = first.map(|first| match option(first, "path").unwrap_or(first) {
        list @ Expression::ArrayExpression(_) => {
            texts(list).into_iter().map(String::from).collect()
        }
        only => Vec::from_iter(spelled(only, source)),
    });
    paths.filter(|paths| !paths.is_empty()).unwrap_or(vec![String::new()])
}

/// With a hole for each constant, which the frameworks' pass tries to fill.
fn spelled(path: &Expression<'_>, source: &str) -> Option<String> {
    let written = path.span().source_text(source);
    match path {
        Expression::TemplateLiteral(_) => Some(written.trim_matches('`').into()),
        Expression::Identifier(_) | Expression::StaticMemberExpression(_) => {
            Some(format!("${{{written}}}"))
        }
        _ => literal_text(path).map(String::from),
    }
}

/// What `use` is given before a router is middleware, unless it reads like a path.
fn computed_prefix(first: &Expression<'_>, source: &str) -> Option<String> {
    let is_path = |text: &String| {
        let lower = text.to_lowercase();
        text.contains('/') || ["prefix}", "path}", "url}"].iter().any(|it| lower.ends_with(it))
    };
    spelled(first, source).filter(is_path)
}

/// The method and path that Next.js serves from an export of the file at `path`.
pub fn next_route<'e>(path: &str, export: &'e str) -> Option<(&'e str, String)> {
    let (without_extension, _) = path.rsplit_once('.')?;
    let below = |top: &str| {
        let at = without_extension
            .match_indices(top)
            .find(|&(at, _)| at == 0 || path[..at].ends_with('/'))?
            .0;
        Some(&without_extension[at + top.len()..])
    };
    let url = |folders: &str| {
        let shown = folders.split('/').filter(|folder| !folder.starts_with(['(', '@']));
        format!("/{}", shown.collect::<Vec<_>>().join("/"))
    };
    let is_verb = export.chars().all(|c| c.is_ascii_uppercase())
        && VERBS.contains(&export.to_ascii_lowercase().as_str());
    match (below("app/").map(|rest| (parent(rest), rest.rsplit('/').next())), below("pages/api/")) {
        (Some((folders, Some("route"))), _) if is_verb => Some((export, url(folders))),
        (Some((folders, Some("page"))), _) if export == "default" => Some(("GET", url(folders))),
        (_, Some(rest)) if export == "default" => {
            Some(("ANY", url(format!("api/{rest}").trim_end_matches("/index"))))
        }
        _ => None,
    }
}
