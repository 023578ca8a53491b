//! Prefixes that a router gets from the code that mounts it, through any number of functions.

use super::application::{Route, joined};
use crate::base::model::Lines;
use crate::snapshot::File;

/// A route that is mounted in more ways is listed under the first of them.
const MOST_PATHS: usize = 8;

/// All that is registered within `region` is served below `prefix`, as seen from `at`.
pub struct Mount<'a> {
    pub region: (File<'a>, Lines),
    pub prefix: String,
    pub at: (File<'a>, u32),
}

/// Every prefix of what is registered on a line. With no mount around it, that is the empty one.
pub fn prefixes<'a>(mounts: &[Mount<'a>], at: (File<'a>, u32)) -> Vec<String> {
    prefixes_beyond(mounts, at, &mut Vec::new())
}

/// `passed` holds the regions on the way here, against cycles.
fn prefixes_beyond<'a>(
    mounts: &[Mount<'a>],
    (file, line): (File<'a>, u32),
    passed: &mut Vec<(File<'a>, Lines)>,
) -> Vec<String> {
    let regions = mounts.iter().map(|mount| mount.region);
    let around = regions.filter(|it| it.0 == file && it.1.contains(line) && !passed.contains(it));
    let Some(innermost) =
        around.min_by_key(|it| it.1.count()).filter(|_| passed.len() < MOST_PATHS)
    else {
        return vec![String::new()];
    };
    passed.push(innermost);
    let mut all = Vec::new();
    for mount in mounts.iter().filter(|mount| mount.region == innermost).take(MOST_PATHS) {
        if all.len() < MOST_PATHS {
            let outer = prefixes_beyond(mounts, mount.at, passed);
            all.extend(outer.iter().map(|outer| joined(&[outer, &mount.prefix, ""])));
        }
    }
    passed.pop();
    all.sort();
    all.dedup();
    all
}

pub fn apply<'a>(mounts: &[Mount<'a>], routes: &mut Vec<Route<'a>>) {
    for route in std::mem::take(routes) {
        for prefix in prefixes(mounts, (route.file, route.lines.start)) {
            routes.push(Route { path: joined(&[&prefix, &route.path]), ..route.clone() });
        }
    }
}
