//! Confirms routes: `cache.get("/a", b)` looks like one, but its receiver does not come from a web
//! framework.

use super::evaluate::Evaluator;
use super::unit::Unit;
use super::value::*;
use super::{Export, Route, SymbolRef};
use crate::base::model::Lines;
use crate::base::paths::joined_route;
use crate::lang::facts::*;

/// Following a router back gives up after this many terms, since variables can form a cycle.
const LONGEST_TRAIL: usize = 200;

/// Where a router came from.
#[derive(Default)]
struct Origin {
    is_framework: bool,
    is_named_like_a_router: bool,
    prefix: String,
    symbol: Option<SymbolRef>,
}

impl<'a> Evaluator<'a> {
    pub fn routes(&mut self, exports: &[Export]) -> Vec<Route> {
        let unit = self.unit;
        let mut routes: Vec<Route> =
            unit.facts.routes.iter().filter_map(|route| self.route(route)).collect();
        let project = self.program.project_for(unit.number);
        let path = self.program.layout.path(unit.number);
        for export in exports {
            if let Some((method, path)) =
                export.name.and_then(|name| project.route_by_layout(path, unit.facts.name(name)))
            {
                let own = export.symbol.filter(|symbol| symbol.file == unit.number);
                let lines = own.map_or(Lines { start: 1, end: 1 }, |symbol| {
                    unit.facts.symbols[symbol.index as usize].lines
                });
                routes.push(Route {
                    method: method.to_owned(),
                    path,
                    router: None,
                    handler: export.symbol,
                    lines,
                });
            }
        }
        routes.sort_by_key(|route| route.lines.start);
        routes
    }

    fn route(&mut self, route: &RouteFacts) -> Option<Route> {
        self.start_site();
        let unit = self.unit;
        let origin = self.origin(unit, route.router);
        let handler = self.handler(route.handler);
        let is_function = |this: &mut Self| {
            handler.is_some()
                || matches!(this.eval(unit, route.handler, &Env::default()), Value::Function(..))
        };
        let is_route = route.is_certain
            || origin.is_framework
            || origin.is_named_like_a_router && is_function(self);
        let enclosing =
            symbol_index(route.from).map(|index| SymbolRef { file: unit.number, index });
        let router = origin.symbol.or(enclosing);
        let is_idle_mount = route.method.is_empty() && (handler.is_none() || handler == router);
        let path = joined_route(&origin.prefix, &route.path);
        (is_route && !is_idle_mount).then(|| Route {
            method: route.method.clone(),
            path,
            router,
            handler,
            lines: route.lines,
        })
    }

    /// The symbol that a handler names. Of `wrap(handler)` that is the inner one, and of
    /// `View.as_view()` the class.
    fn handler(&mut self, term: TermId) -> Option<SymbolRef> {
        let unit = self.unit;
        let env = Env::default();
        let Term::Call { callee, arguments, .. } = unit.facts.term(term) else {
            let found = self.lookup(unit, term, &env, Space::Value);
            return self.symbol_behind(found);
        };
        let wrapped = unit.facts.terms_in(arguments).rfind(|&inner| self.holds_function(inner));
        let inner = match (wrapped, unit.facts.term(callee)) {
            (Some(wrapped), _) => wrapped,
            (_, Term::Member { of, name })
                if unit.family.routers.handler_adapters.contains(&unit.facts.name(name)) =>
            {
                of
            }
            _ => callee,
        };
        self.step(|this| this.handler(inner))?
    }

    /// Whether a term is a function, or a call that wraps one.
    fn holds_function(&mut self, term: TermId) -> bool {
        let unit = self.unit;
        let mut wraps = |arguments| {
            let mut inner = unit.facts.terms_in(arguments);
            inner.any(|it| self.step(|this| this.holds_function(it)) == Some(true))
        };
        match unit.facts.term(term) {
            Term::Decl(_) => true,
            Term::Call { arguments, .. } if wraps(arguments) => true,
            _ => matches!(self.eval(unit, term, &Env::default()), Value::Function(..)),
        }
    }

    /// Follows a router back through variables, calls and annotations to the import that it came
    /// from.
    fn origin(&mut self, mut unit: &'a Unit, mut term: TermId) -> Origin {
        let mut origin = Origin::default();
        for _ in 0..LONGEST_TRAIL {
            let shape = unit.facts.term(term);
            term = match shape {
                Term::Prefixed { of, path } => {
                    origin.prefix = format!("/{}{}", unit.facts.name(path), origin.prefix);
                    of
                }
                Term::Call { callee: of, .. } | Term::New { callee: of, .. } => of,
                Term::Instance { of, .. }
                | Term::Parameter { of, .. }
                | Term::Unwrap { of, .. }
                | Term::Tagged { of, .. }
                | Term::Argument { call: of, .. } => of,
                Term::Union(parts) => unit.facts.terms_in(parts).next().unwrap_or_default(),
                Term::Name { .. } | Term::Member { .. } | Term::Import(_) => {
                    match self.lookup(unit, term, &Env::default(), Space::Any) {
                        Lookup::Outside(
                            Value::Library(specifier) | Value::Unresolved(specifier),
                        ) => {
                            let is_from = |name: &&str| {
                                specifier.strip_prefix(name).is_some_and(|rest| {
                                    rest.is_empty() || rest.starts_with(['/', '.'])
                                })
                            };
                            origin.is_framework = unit.family.routers.packages.iter().any(is_from);
                            break;
                        }
                        Lookup::Decls(decls, _) if !decls[0].unit.is_prelude => {
                            let holder = decls[0];
                            let decl = decls[0].decl();
                            let is_untyped =
                                holder.is(Traits::PARAMETER) && decl.declared == TermId::UNKNOWN;
                            origin.is_named_like_a_router |= is_untyped
                                && unit
                                    .family
                                    .routers
                                    .parameter_names
                                    .contains(&holder.word().text);
                            origin.symbol = origin
                                .symbol
                                .or(holder.symbol().filter(|_| holder.shape() == Shape::Variable));
                            unit = holder.unit;
                            // A prefix is in the value, so the annotation counts only where there
                            // is none.
                            match holder.shape() {
                                Shape::Class | Shape::Interface => {
                                    unit.facts.terms_in(decl.items).next().unwrap_or_default()
                                }
                                Shape::Variable if !holder.is(Traits::PARAMETER) => {
                                    decl.value.or(decl.declared)
                                }
                                _ => decl.declared.or(decl.value),
                            }
                        }
                        _ => {
                            if let Term::Member { of, .. } = shape {
                                of
                            } else {
                                break;
                            }
                        }
                    }
                }
                _ => break,
            };
        }
        origin
    }
}
