//! FastAPI and Flask: the names that decorators give to routes. The Python reader finds the routes.

use super::Framework;
use super::application::Application;
use super::syntax::{annotations, string};

pub const FRAMEWORK: Framework = Framework { signs: "fastapi flask starlette", read };

fn read(app: &mut Application<'_>) {
    let mut files: Vec<_> = app.routes.iter().map(|route| route.file).collect();
    files.retain(|file| file.language().family == "python");
    files.dedup();
    for file in files {
        let Some(source) = app.source(file) else { continue };
        let tokens = source.tokens();
        let annotations = annotations(&tokens);
        for route in app.routes.iter_mut().filter(|route| route.file == file) {
            let mut decorators = route
                .handler
                .into_iter()
                .filter(|it| it.file() == file)
                .flat_map(|it| annotations.on(it));
            let named =
                decorators.find_map(|it| string(it.option("name").or(it.option("endpoint"))?));
            if let Some(name) = named {
                route.name = name.into();
            }
        }
    }
}
