//! Finds the route that a lead means.

use rustc_hash::{FxHashMap, FxHashSet};

use super::application::Route;
use super::findings::Lead;
use super::url_pattern::{UrlPattern, request_path, without_ending};
use crate::base::model::FileKind;
use crate::base::paths::{shared_folders, stem};
use crate::snapshot::File;

pub struct Router<'r, 'a> {
    /// Those that the application serves, in the order in which they are registered.
    patterns: Vec<(&'r Route<'a>, UrlPattern)>,
    /// By the end of the name, without case or underscores.
    by_name: FxHashMap<String, Vec<&'r Route<'a>>>,
    /// Where a route is registered, which reads just like a request.
    registrations: FxHashSet<(File<'a>, u32)>,
    /// The tests that have an application of their own.
    self_contained: FxHashSet<File<'a>>,
}

fn key(name: &str) -> String {
    name.rsplit([':', '/']).next().unwrap_or_default().replace('_', "").to_lowercase()
}

impl<'r, 'a> Router<'r, 'a> {
    pub fn of(routes: &'r [Route<'a>]) -> Self {
        let (of_tests, served): (Vec<_>, Vec<_>) =
            routes.iter().partition(|it| it.file.kind() == FileKind::Test);
        let mut by_name: FxHashMap<String, Vec<_>> = FxHashMap::default();
        for &route in &served {
            // Flask and FastAPI call a route by its function.
            let implied = route.handler.filter(|it| {
                it.file().language().family == "python" && it.decorators().next().is_some()
            });
            let name =
                Some(&*route.name).filter(|it| !it.is_empty()).or(implied.map(|it| it.name()));
            name.into_iter().for_each(|name| by_name.entry(key(name)).or_default().push(route));
        }
        Self {
            patterns: served.iter().map(|&route| (route, UrlPattern::of(&route.path))).collect(),
            by_name,
            registrations: routes.iter().map(|route| (route.file, route.lines.start)).collect(),
            self_contained: of_tests.iter().map(|route| route.file).collect(),
        }
    }

    /// The route that spells out the most of the URL, then the nearest, then the first.
    pub fn by_url(&self, lead: &Lead, file: File<'a>, url: &str) -> Option<&'r Route<'a>> {
        let is_ours = !self.registrations.contains(&(file, lead.line))
            && !self.self_contained.contains(&file);
        let path = request_path(url).filter(|_| is_ours)?;
        let allowed = || self.patterns.iter().filter(|(route, _)| allows(route, &lead.manner));
        let best = |path: &[u8]| {
            let fitting =
                allowed().filter_map(|(route, pattern)| Some((pattern.fit(path)?, *route)));
            fitting
                .rev()
                .max_by_key(|&(fit, route)| (fit, route.method == "GET", nearness(route, file)))
                .map(|it| it.1)
        };
        best(&path).or_else(|| best(without_ending(&path)?)).or_else(|| {
            let mut below = allowed().filter(|(_, pattern)| pattern.fits_below_a_base(&path));
            below
                .next()
                .filter(|_| below.next().is_none() && file.language().family == "script")
                .map(|it| it.0)
        })
    }

    pub fn by_name(&self, lead: &Lead, file: File<'a>) -> Option<&'r Route<'a>> {
        // Flask puts the blueprint in front of the function's name.
        let short = || lead.key.split_once('.').filter(|_| file.language().family != "php");
        let (space, all) = match self.by_name.get(&key(&lead.key)) {
            Some(all) => (lead.key.split(':').next().unwrap_or_default(), all),
            None => {
                short().and_then(|(space, name)| Some((space, self.by_name.get(&key(name))?)))?
            }
        };
        // A name stands for a path, which other routes may serve under other methods.
        let named = all.iter().rev().max_by_key(|route| {
            let is_in_space = route.file.path().split('/').any(|part| stem(part) == space);
            (is_in_space, nearness(route, file), route.method == "GET")
        })?;
        let alike = self.patterns.iter().map(|it| it.0).filter(|route| route.path == named.path);
        [*named]
            .into_iter()
            .chain(alike)
            .find(|route| allows(route, &lead.manner))
            .filter(|_| !self.self_contained.contains(&file))
    }

    /// The client is named after its service, or no other service has such a method.
    pub fn by_procedure(&self, lead: &Lead, file: File<'a>) -> Option<&'r Route<'a>> {
        let all = self.by_name.get(&key(&lead.key)).filter(|_| file.kind() != FileKind::Other)?;
        let is_meant = |route: &&Route<'_>| match route.name.split_once('/') {
            Some((service, _)) => {
                lead.manner
                    .replace('_', "")
                    .contains(service.trim_end_matches("Service").to_lowercase().as_str())
                    || all.len() == 1 && matches!(&*lead.manner, "client" | "stub")
            }
            None => lead.manner.is_empty() && route.name == lead.key,
        };
        all.iter().copied().find(is_meant)
    }
}

fn allows(route: &Route<'_>, method: &str) -> bool {
    method.is_empty() || route.method == "ANY" || route.method == method
}

fn nearness(route: &Route<'_>, file: File<'_>) -> usize {
    shared_folders(route.file.path(), file.path())
}
