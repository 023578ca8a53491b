//! Rails: `config/routes.rb`, the schema, models, jobs and mailers.

mod routes;
mod schema;
mod statements;

use super::application::{Application, classes, member};
use super::{End, Framework};
use crate::base::model::EdgeKind;

pub const FRAMEWORK: Framework =
    Framework { signs: "rails railties activerecord app/jobs app/mailers", read };

fn read(app: &mut Application<'_>) {
    routes::read(app);
    schema::read(app);
    jobs_and_mailers(app);
}

/// `Job.perform_later` runs `perform`, and `Mailer.receipt` runs the instance's method.
fn jobs_and_mailers(app: &mut Application<'_>) {
    let is_worker = |path: &str| {
        ["app/jobs/", "app/mailers/", "app/workers/"].iter().any(|it| path.contains(it))
    };
    for class in app.graph.files().filter(|file| is_worker(file.path())).flat_map(classes) {
        for mention in class.incoming() {
            let line = crate::base::model::Lines { start: mention.line(), end: mention.line() };
            for site in
                crate::snapshot::Site::within(mention.file(), line).filter(|it| it.to().is_none())
            {
                let name =
                    if site.name().starts_with("perform_") { "perform" } else { site.name() };
                let is_run = name == "perform" || class.file().path().contains("mailers/");
                if let Some(method) = member(class, name).filter(|_| is_run) {
                    app.link(
                        (site.file(), site.line()),
                        EdgeKind::Call,
                        site.name(),
                        End::Linked(method.id()),
                    );
                }
            }
        }
    }
}
