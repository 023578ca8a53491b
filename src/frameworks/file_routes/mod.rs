//! SvelteKit and Nuxt, where a file's path is its route.

use super::Framework;
use super::application::Application;
use crate::base::model::Lines;
use crate::base::paths::{file_name, parent};
use crate::snapshot::{File, Symbol};

pub const SVELTE_KIT: Framework = Framework { signs: "@sveltejs/kit", read: svelte_kit };
pub const NUXT: Framework = Framework { signs: "nuxt nitropack", read: nuxt };

const VERBS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    path.strip_prefix(folder).or_else(|| Some(path.split_once(&format!("/{folder}"))?.1))
}

/// A folder in round brackets only groups files.
fn url(path: &str) -> String {
    let parts = path.split('/').filter(|part| !(part.starts_with('(') && part.ends_with(')')));
    parts.collect::<Vec<_>>().join("/")
}

fn top(file: File<'_>) -> (File<'_>, Lines) {
    (file, Lines { start: 1, end: file.line_count().max(1) })
}

fn default_export(file: File<'_>) -> Option<Symbol<'_>> {
    file.exports().find(|export| export.name == "default")?.symbol
}

fn svelte_kit(app: &mut Application<'_>) {
    for file in app.graph.files() {
        let Some(path) = below(file.path(), "src/routes/") else { continue };
        let (name, path) = (file_name(path), url(parent(path)));
        if name.starts_with("+page") && name.ends_with(".svelte") {
            app.serve(top(file), "GET", &[&path], default_export(file));
        }
        for export in file.exports() {
            let method = match export.name {
                verb if name.starts_with("+server.") && VERBS.contains(&verb) => verb,
                "actions" if name.starts_with("+page.server.") => "POST",
                _ => continue,
            };
            let own = export.symbol.filter(|symbol| symbol.file() == file);
            app.serve(
                own.map_or(top(file), super::application::place),
                method,
                &[&path],
                export.symbol,
            );
        }
    }
}

fn nuxt(app: &mut Application<'_>) {
    for file in app.graph.files().filter(|file| file.language().family == "script") {
        let Some((path, extension)) = file.path().rsplit_once('.') else { continue };
        let (prefix, path, method) = match (
            below(path, "server/api/"),
            below(path, "server/routes/"),
            below(path, "pages/"),
        ) {
            (Some(path), ..) => ("api", path, "ANY"),
            (_, Some(path), _) => ("", path, "ANY"),
            (.., Some(path)) if extension == "vue" && !file.path().contains("components/") => {
                ("", path, "GET")
            }
            _ => continue,
        };
        let with_verb = path
            .rsplit_once('.')
            .filter(|it| VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(it.1)));
        let (path, method) = with_verb.unwrap_or((path, method));
        let path = if file_name(path) == "index" { parent(path) } else { path };
        // Nuxt 2 writes `_id` for `[id]`.
        let part = |part: &str| match part.strip_prefix('_').filter(|_| extension == "vue") {
            Some(name) => format!("[{name}]"),
            None => part.to_owned(),
        };
        let path = path.split('/').map(part).collect::<Vec<_>>().join("/");
        app.serve(top(file), method, &[prefix, &url(&path)], default_export(file));
    }
}
