//! The entries of `config/routes.yaml` that import a folder of controllers.

use crate::base::paths::{is_within, join, parent};
use crate::frameworks::Signs;
use crate::frameworks::manifests::is_routing_file;

/// That of the innermost folder around a controller which is imported.
pub fn prefix<'s>(signs: &'s Signs, controller: &str) -> &'s str {
    let mut best = (0, "");
    for (path, text) in signs.manifests.iter().filter(|it| is_routing_file(it.0)) {
        let lines: Vec<&str> = text.lines().collect();
        for entry in lines.chunk_by(|_, next| !next.starts_with(char::is_alphabetic)) {
            let value = |key: &str| {
                let mut values = entry.iter().filter_map(|line| line.trim().strip_prefix(key));
                values.next().map(|it| it.trim().trim_matches(['"', '\'']))
            };
            let folder = match value("resource:") {
                Some("routing.controllers") => Some(String::new()),
                // The folder stands under `path` when a namespace is given too.
                Some("") => value("path:").and_then(|it| join(parent(path), it)),
                written => written.and_then(|it| join(parent(path), it)),
            };
            if let Some(folder) =
                folder.filter(|it| it.is_empty() || it == controller || is_within(controller, it))
                && folder.len() >= best.0
            {
                best = (folder.len(), value("prefix:").unwrap_or_default());
            }
        }
    }
    best.1
}
