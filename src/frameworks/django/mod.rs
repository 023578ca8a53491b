//! Django: the names of URLs, the REST framework's routers, models and signals.

mod models;
mod rest;
mod signals;

use super::Framework;
use super::application::Application;
use super::syntax::{calls, string};

pub const FRAMEWORK: Framework =
    Framework { signs: "django djangorestframework rest_framework", read };

fn read(app: &mut Application<'_>) {
    let sources = app.sources_with("python", "urlpatterns basename DefaultRouter SimpleRouter");
    for source in &sources {
        let tokens = source.tokens();
        for call in calls(&tokens).filter(|call| matches!(call.name, "path" | "re_path" | "url")) {
            let Some(name) = call.option("name").and_then(string) else { continue };
            let here = |it: &&mut super::application::Route<'_>| {
                it.file.id() == source.file.id() && it.lines.start == call.lines.start
            };
            app.routes.iter_mut().filter(here).for_each(|route| route.name = name.into());
        }
    }
    rest::read(app, &sources);
    models::read(app);
    signals::read(app);
}
