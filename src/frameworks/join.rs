//! Joins what is consumed to what is provided, by key and across languages.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::application::{Application, Route, joined};
use super::findings::{End, Findings, Lead, Served};
use super::leads;
use super::router::Router;
use super::settings::Settings;
use super::syntax::HOLE;
use super::templates::{self, Templates};
use crate::base::model::{EdgeKind, FileKind, LeadKind, Lines, Resolution, SymbolKind};
use crate::snapshot::{File, Graph, Site};

/// More columns than these are left out of a table's signature.
const MOST_COLUMNS_NAMED: usize = 40;

pub fn join(mut app: Application<'_>, old: Option<Graph<'_>>) -> Findings {
    let mut settings = Settings::default();
    let mut routes = std::mem::take(&mut app.routes);
    for route in routes.iter_mut().filter(|route| route.path.contains(HOLE)) {
        route.path = joined(&[&settings.filled(&app, route.file, &route.path, |_| true)]);
    }
    let mut seen = FxHashSet::default();
    routes.retain(|it| seen.insert((it.file, it.lines.start, it.method.clone(), it.path.clone())));
    report_unread(&mut app, &routes);

    let tables = define_tables(&mut app);
    let templates = Templates::of(&mut app);
    templates.link_by_convention(&mut app, &routes);
    routes.iter().for_each(|route| register(&mut app, route));
    let router = Router::of(&routes);
    let is_provider = !tables.is_empty()
        || !templates.is_empty()
        || routes.iter().any(|it| it.file.kind() == FileKind::Source);
    for (file, leads) in if is_provider { all_leads(&app, old) } else { Vec::new() } {
        let mut requested = FxHashSet::default();
        for lead in &leads {
            let at = (file, lead.line);
            let route = match lead.kind {
                LeadKind::Url => {
                    let is_constant = |name: &str| {
                        !name.contains(char::is_lowercase)
                            && app.graph.symbols_named(name).take(2).count() == 1
                    };
                    router.by_url(lead, file, &settings.filled(&app, file, &lead.key, is_constant))
                }
                LeadKind::RouteName => router.by_name(lead, file),
                LeadKind::Procedure => router.by_procedure(lead, file),
                LeadKind::Table => {
                    let kind =
                        if lead.manner.is_empty() { EdgeKind::Reference } else { EdgeKind::Write };
                    if let Some(&table) = tables.get(&lead.key) {
                        app.link(at, kind, &lead.key, End::Found(table));
                    }
                    None
                }
                LeadKind::Template => {
                    for template in templates.named(&lead.key, file) {
                        app.link(at, EdgeKind::Call, &lead.key, End::Found(template));
                    }
                    None
                }
                LeadKind::Helper | LeadKind::Member => {
                    if let Some(used) = templates::used(file, lead) {
                        let kind = if used.kind().is_callable() {
                            EdgeKind::Call
                        } else {
                            EdgeKind::Reference
                        };
                        app.link(at, kind, &lead.key, End::Linked(used.id()));
                    }
                    None
                }
            };
            // The name in `post(reverse("a"))` is a lead of its own, and means the same route.
            if let Some(route) = route.filter(|route| requested.insert((lead.line, &route.path))) {
                request(&mut app, at, lead, route);
            }
        }
        app.findings.leads.extend(leads.into_iter().map(|lead| (file.id(), lead)));
    }
    app.findings.has_leads = is_provider;
    app.findings.routes =
        routes.iter().map(|it| served(it, (it.file, it.lines), &it.method)).collect();
    app.findings
}

/// Owns up to each file that is named for its routes, does not parse, and gave none.
fn report_unread<'a>(app: &mut Application<'a>, routes: &[Route<'a>]) {
    let is_for_routes = |path: &str| {
        path.split(['/', '.']).any(|part| matches!(part, "routes" | "router" | "routers" | "urls"))
    };
    let named =
        app.graph.files().filter(|it| it.kind() != FileKind::Test && is_for_routes(it.path()));
    for file in named.filter(|file| file.fault().is_some()) {
        if routes.iter().all(|route| route.file != file) {
            app.report(file, "no route could be read from it");
        }
    }
}

fn served(route: &Route<'_>, (file, lines): (File<'_>, Lines), method: &str) -> Served {
    let handler = route.handler.map(|handler| handler.id());
    Served { file: file.id(), lines, method: method.into(), path: route.path.clone(), handler }
}

fn request<'a>(
    app: &mut Application<'a>,
    (file, line): (File<'a>, u32),
    lead: &Lead,
    route: &Route<'a>,
) {
    let is_own = lead.kind != LeadKind::Procedure && !lead.manner.is_empty();
    let method = if is_own { &lead.manner } else { &route.method };
    app.findings.requests.push(served(route, (file, Lines { start: line, end: line }), method));
    if let Some(handler) = route.handler {
        let name = format!("{method} {}", route.path);
        app.link((file, line), EdgeKind::Call, &name, End::Linked(handler.id())).resolution =
            Resolution::Requested;
    }
}

/// A route that names its handler in a string, or by convention, is a use of it.
fn register<'a>(app: &mut Application<'a>, route: &Route<'a>) {
    let is_apart = |handler: &crate::snapshot::Symbol<'a>| {
        handler.file() != route.file || !handler.lines().contains(route.lines.start)
    };
    if let Some(handler) = route.handler.filter(is_apart)
        && !Site::within(route.file, route.lines).any(|site| site.to() == Some(handler))
    {
        app.link(
            (route.file, route.lines.start),
            EdgeKind::Reference,
            handler.name(),
            End::Linked(handler.id()),
        );
    }
}

/// Gives the definition of each, by its name in lower case.
fn define_tables(app: &mut Application<'_>) -> FxHashMap<String, usize> {
    let mut defined = FxHashMap::default();
    for table in app.tables.take() {
        let columns =
            crate::render::page::some_of(table.columns.iter().map(|it| &it.0), MOST_COLUMNS_NAMED);
        let signature = format!("table {}({columns})", table.name);
        let own = app.define(table.place, SymbolKind::Table, &table.name, None, signature);
        // A model's fields are symbols already.
        let is_in_model = table
            .place
            .0
            .symbol_at(table.place.1.start)
            .is_some_and(|it| table.models.contains(&it));
        for (name, (file, line)) in table.columns.iter().filter(|_| !is_in_model) {
            if *file == table.place.0 && table.place.1.contains(*line) {
                let place = (*file, Lines { start: *line, end: *line });
                app.define(place, SymbolKind::Column, name, Some(own), format!("column {name}"));
            }
        }
        for model in &table.models {
            let edge = app.link(
                (model.file(), model.line()),
                EdgeKind::Reference,
                &table.name,
                End::Found(own),
            );
            edge.from = Some(End::Linked(model.id()));
        }
        defined.insert(table.name.to_lowercase(), own);
    }
    defined
}

fn all_leads<'a>(app: &Application<'a>, old: Option<Graph<'_>>) -> Vec<(File<'a>, Vec<Lead>)> {
    let (files, root) = (Vec::from_iter(app.graph.files()), app.root);
    let with_leads = |file| (file, leads::of_file(file, old, root));
    files.into_par_iter().with_max_len(16).map(with_leads).collect()
}
