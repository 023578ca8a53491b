//! What frameworks add to a linked graph: routes, tables, templates, and the edges that join what
//! is provided to what is consumed.
//!
//! The pass reads a finished snapshot and gives [`Findings`], so the linker knows no framework. It
//! runs only in a repository that shows a sign of one, and runs no application code.

mod application;
mod aspnet;
mod brief;
mod django;
mod fastapi;
mod file_routes;
mod findings;
mod go_routers;
mod gorm;
mod inflection;
mod join;
mod laravel;
mod leads;
mod manifests;
mod mounts;
mod nest;
mod orm;
mod protobuf;
mod rails;
mod router;
mod rust_routers;
mod settings;
mod spring;
mod sql;
mod symfony;
mod syntax;
mod tables;
pub mod templates;
#[cfg(test)]
mod tests;
mod trpc;
mod url_pattern;
mod url_variables;

use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use application::Application;
pub use brief::brief;
pub use findings::{End, Findings};
pub use leads::leads_if_unconcerned;
pub use manifests::{Signs, is_manifest};

use crate::snapshot::Graph;

pub struct Framework {
    /// Dependencies, imports or `*.extension`, separated by spaces. Any of them switches it on.
    signs: &'static str,
    read: fn(&mut Application<'_>),
}

/// Schemas come before the models that are linked to their tables.
static FRAMEWORKS: &[Framework] = &[
    sql::FRAMEWORK,
    rails::FRAMEWORK,
    laravel::FRAMEWORK,
    symfony::FRAMEWORK,
    django::FRAMEWORK,
    fastapi::FRAMEWORK,
    aspnet::FRAMEWORK,
    spring::FRAMEWORK,
    nest::FRAMEWORK,
    go_routers::FRAMEWORK,
    rust_routers::FRAMEWORK,
    file_routes::SVELTE_KIT,
    file_routes::NUXT,
    trpc::FRAMEWORK,
    protobuf::FRAMEWORK,
    orm::FRAMEWORK,
    gorm::FRAMEWORK,
    // The language readers find these routes, which still have to be joined to their requests.
    Framework { signs: "express fastify hono koa next @angular/core", read: |_| {} },
];

/// Whether [`find`] has anything to do.
pub fn is_application(signs: &Signs) -> bool {
    FRAMEWORKS.iter().any(|framework| signs.has_any(framework.signs))
}

/// Of all that [`find`] depends on besides the graph and the source files.
pub fn fingerprint(signs: &Signs) -> u64 {
    let in_use = Vec::from_iter(FRAMEWORKS.iter().map(|it| signs.has_any(it.signs)));
    rustc_hash::FxBuildHasher.hash_one((in_use, signs.manifests_fingerprint()))
}

/// `old` spares reading the files that have not changed. A fault in the pass gives `None`, so that
/// it costs the findings and not the index.
pub fn find(
    graph: Graph<'_>,
    old: Option<Graph<'_>>,
    root: &Path,
    signs: &Signs,
) -> Option<Findings> {
    let pass = || {
        let mut application = Application::new(graph, root, signs);
        for framework in FRAMEWORKS.iter().filter(|framework| signs.has_any(framework.signs)) {
            (framework.read)(&mut application);
        }
        join::join(application, old)
    };
    catch_unwind(AssertUnwindSafe(pass)).ok()
}
