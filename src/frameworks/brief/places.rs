//! Where each part of an application lives, by the names that frameworks give their folders.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::frameworks::manifests::is_aside;
use crate::frameworks::{Signs, is_application};

/// Each part, and the names of the folders and files that hold it.
const PARTS: [(&str, &[&str]); 9] = [
    ("routes", &["routes", "routes.rb", "router", "urls.py"]),
    (
        "handlers",
        &["controllers", "controller", "handlers", "endpoints", "rest", "views", "views.py", "api"],
    ),
    ("services", &["services", "service"]),
    ("models", &["models", "model", "entities", "entity", "models.py"]),
    (
        "schema",
        &[
            "schema.rb",
            "schema.prisma",
            "schema.sql",
            "migrations",
            "migration",
            "migrate",
            "alembic",
        ],
    ),
    ("protobuf", &["proto", "protos"]),
    ("templates", &["views", "templates"]),
    ("front end", &["frontend", "web", "client", "javascript", "js", "ui", "webapp", "clientapp"]),
    ("tests", &["test", "tests", "spec", "__tests__", "e2e"]),
];
const TEMPLATES: [&str; 8] =
    [".erb", ".html", ".twig", ".blade.php", ".cshtml", ".jinja", ".j2", ".razor"];
const SCRIPTS: [&str; 6] = [".js", ".ts", ".tsx", ".jsx", ".vue", ".svelte"];
const MOST_PLACES: usize = 2;

/// One fact for each part: `models app/models/`. A library has only its tests.
pub fn places<'p>(signs: &Signs, paths: &[(&'p str, bool)]) -> Vec<String> {
    let has = |path: &str, endings: &[&str]| endings.iter().any(|it| path.ends_with(it));
    let is_mixed = paths.iter().filter(|it| !has(it.0, &SCRIPTS)).count() * 5 > paths.len();
    let is_application = is_application(signs);
    let fact = |&(part, names): &(&str, &[&str])| {
        let is_wanted = |&(path, is_test): &(&str, bool)| match part {
            "tests" => is_test,
            _ if is_test || !is_application || path.starts_with("vendor/") => false,
            // Only Django's views handle requests, and a screen about migrating migrates nothing.
            "handlers" if !path.ends_with(".py") && path.to_lowercase().contains("views/") => false,
            "schema" if path.contains("components/") || path.contains("server/api/") => false,
            "templates" => has(path, &TEMPLATES),
            "front end" => is_mixed && has(path, &SCRIPTS),
            _ if path.contains("/gen/")
                || path.ends_with("/routes.rb") && !path.ends_with("config/routes.rb") =>
            {
                false
            }
            _ => !(has(path, &TEMPLATES) || is_aside(path) || is_mixed && has(path, &SCRIPTS)),
        };
        let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
        let wanted_place =
            |file: &(&'p str, bool)| place(file.0, names).filter(|_| is_wanted(file));
        for place in paths.iter().filter_map(wanted_place) {
            // One file of the whole schema is worth all the migrations.
            let is_whole = part == "schema" && !place.ends_with('/');
            *sizes.entry(place).or_default() += if is_whole { paths.len() } else { 1 };
        }
        let mut all: Vec<(&str, usize)> = sizes.into_iter().collect();
        all.sort_by_key(|it| Reverse(it.1));
        let largest = all.first()?.1;
        let is_beside_whole = |it: &(&str, usize)| largest >= paths.len() && it.1 > 1;
        let shown = all
            .iter()
            .take(MOST_PLACES)
            .filter(|it| it.1 * 5 >= largest || is_beside_whole(it))
            .map(|it| it.0);
        let more = if all.len() > 2 * MOST_PLACES { " …" } else { "" };
        Some(format!("{part} {}{more}", shown.collect::<Vec<_>>().join(" ")))
    };
    PARTS.par_iter().filter_map(fact).collect()
}

/// The path up to the first of its parts that has one of the names.
fn place<'p>(path: &'p str, names: &[&str]) -> Option<&'p str> {
    let mut end = 0;
    path.as_bytes().split_inclusive(|&byte| byte == b'/').find_map(|part| {
        end += part.len();
        let own = part.strip_suffix(b"/").unwrap_or(part);
        names.iter().any(|name| name.as_bytes().eq_ignore_ascii_case(own)).then(|| &path[..end])
    })
}
