//! Symfony's `#[Route]` attributes, under the prefixes that its routing files give them.

mod imports;

use super::Framework;
use super::application::{Application, classes, member, methods, place};
use super::syntax::{Call, annotations, string, strings, template};

pub const FRAMEWORK: Framework =
    Framework { signs: "symfony/framework-bundle symfony/routing Symfony", read };

fn read(app: &mut Application<'_>) {
    for source in app.sources_with("php", "Route") {
        let tokens = source.tokens();
        let annotations = annotations(&tokens);
        let prefix = imports::prefix(app.signs, source.file.path());
        let routes =
            |symbol| annotations.on(symbol).filter(|it| it.name == "Route").collect::<Vec<_>>();
        for class in classes(source.file) {
            let outer = routes(class).first().copied();
            let mut all: Vec<_> = methods(class)
                .flat_map(|it| routes(it).into_iter().map(move |route| (it, outer, route)))
                .collect();
            if let (true, Some(route), Some(invoked)) =
                (all.is_empty(), outer, member(class, "__invoke"))
            {
                all.push((invoked, None, route));
            }
            for (handler, outer, route) in all {
                let listed = route.option("methods").or_else(|| outer?.option("methods"));
                let full = [outer.map(path).unwrap_or_default(), path(route)];
                let name: String = outer
                    .into_iter()
                    .chain([route])
                    .filter_map(|it| string(it.option("name")?))
                    .collect();
                for method in listed.map(strings).filter(|it| !it.is_empty()).unwrap_or(vec!["ANY"])
                {
                    app.serve(
                        place(handler),
                        method,
                        &[prefix, &full[0], &full[1]],
                        Some(handler),
                    )
                    .name = name.clone();
                }
            }
        }
    }
}

fn path(route: &Call<'_, '_>) -> String {
    let first = route.argument(0);
    let is_named = first.get(1).is_some_and(|mark| mark.is(":"));
    template(route.option("path").unwrap_or(if is_named { &[] } else { first }))
}
