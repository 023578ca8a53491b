//! The parts of tsconfig.json and jsconfig.json that decide where an import leads.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::base::paths::{join, parent};
use crate::lang::layout::Manifests;

/// Every path is relative to the root, and every setting already takes `extends` into account.
#[derive(Default, Clone)]
pub struct Tsconfig {
    pub base_url: Option<String>,
    /// What `${configDir}` stands for.
    folder: String,
    paths: Option<Arc<Paths>>,
    pub root_dirs: Vec<String>,
    pub out_dir: Option<String>,
    pub root_dir: Option<String>,
    /// What `files` and `include` name, up to the first wildcard. `None` stands for everything.
    covered: Option<Vec<String>>,
    pub references: Vec<String>,
}

/// The `paths` of one config, which all that extend it share.
#[derive(Default)]
struct Paths {
    /// That of the config.
    folder: String,
    /// The substitutions of each pattern, without a `*` and with one.
    exact: FxHashMap<String, Vec<String>>,
    wild: Vec<(String, Vec<String>)>,
}

struct Parsed {
    json: Value,
    paths: Option<Arc<Paths>>,
}

/// Reads each config once, however many others extend it.
pub struct Tsconfigs<'m> {
    manifests: &'m dyn Manifests,
    parsed: FxHashMap<String, Option<Rc<Parsed>>>,
}

impl<'m> Tsconfigs<'m> {
    pub fn new(manifests: &'m dyn Manifests) -> Self {
        Self { manifests, parsed: FxHashMap::default() }
    }

    /// `folder_of` finds a package of the workspace, whose config another may extend.
    pub fn read(&mut self, path: &str, folder_of: &dyn Fn(&str) -> Option<String>) -> Tsconfig {
        let mut config = Tsconfig { folder: parent(path).to_owned(), ..Tsconfig::default() };
        config.apply(self, path, folder_of, parent(path), &mut Vec::new());
        config
    }

    fn parse(&mut self, path: &str) -> Option<Rc<Parsed>> {
        let parse = || {
            let json = self.manifests.parse(path, lenient_json)?;
            let paths = json["compilerOptions"]["paths"].as_object().map(|patterns| {
                let mut paths = Paths { folder: parent(path).to_owned(), ..Paths::default() };
                for (pattern, targets) in patterns {
                    let entry = (pattern.clone(), strings(targets).map(String::from).collect());
                    match pattern.contains('*') {
                        true => paths.wild.push(entry),
                        false => paths.exact.extend([entry]),
                    }
                }
                Arc::new(paths)
            });
            Some(Rc::new(Parsed { json, paths }))
        };
        self.parsed.entry(path.to_owned()).or_insert_with(parse).clone()
    }
}

/// JSON with comments and trailing commas, as TypeScript reads it.
pub fn lenient_json(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
}

impl Tsconfig {
    fn apply(
        &mut self,
        configs: &mut Tsconfigs<'_>,
        path: &str,
        folder_of: &dyn Fn(&str) -> Option<String>,
        final_folder: &str,
        seen: &mut Vec<String>,
    ) -> Option<()> {
        if seen.iter().any(|earlier| earlier == path) {
            return Some(());
        }
        let parsed = configs.parse(path)?;
        let (json, folder) = (&parsed.json, parent(path));
        seen.push(path.to_owned());
        for base in strings(&json["extends"]) {
            // A base that is missing, as one in node_modules is, leaves the rest of the config in
            // force.
            let Some(base) =
                (if base.starts_with('.') { join(folder, base) } else { folder_of(base) })
            else {
                continue;
            };
            let mut spellings =
                [base.clone(), format!("{base}.json"), format!("{base}/tsconfig.json")].into_iter();
            spellings.find_map(|base| self.apply(configs, &base, folder_of, final_folder, seen));
        }
        let place = |relative: &str| match relative.strip_prefix("${configDir}") {
            Some(rest) => join(final_folder, rest),
            None => join(folder, relative),
        };
        let options = &json["compilerOptions"];
        for (setting, key) in [
            (&mut self.base_url, "baseUrl"),
            (&mut self.out_dir, "outDir"),
            (&mut self.root_dir, "rootDir"),
        ] {
            *setting = options[key].as_str().and_then(place).or(setting.take());
        }
        self.paths = parsed.paths.clone().or(self.paths.take());
        if options["rootDirs"].is_array() {
            self.root_dirs = strings(&options["rootDirs"]).filter_map(place).collect();
        }
        if json["include"].is_array() || json["files"].is_array() {
            let patterns = strings(&json["include"]).chain(strings(&json["files"]));
            self.covered =
                Some(patterns.filter_map(|pattern| place(pattern.split('*').next()?)).collect());
        }
        let references = json["references"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| place(it["path"].as_str()?));
        let as_file = |path: String| {
            if path.ends_with(".json") { Some(path) } else { join(&path, "tsconfig.json") }
        };
        self.references = references.filter_map(as_file).collect();
        Some(())
    }

    pub fn covers(&self, file: &str) -> bool {
        self.covered
            .as_ref()
            .is_none_or(|starts| starts.iter().any(|start| file.starts_with(start)))
    }

    /// The places that `paths` sends a specifier to. An exact pattern wins, and then the longest
    /// prefix.
    pub fn substitutions<'s>(&'s self, specifier: &'s str) -> Vec<String> {
        let Some(paths) = &self.paths else { return Vec::new() };
        let by_wildcard = || {
            let fit = |(pattern, targets): &'s (String, Vec<String>)| {
                Some((match_pattern(pattern, specifier)?, targets))
            };
            let best = paths.wild.iter().filter_map(fit).min_by_key(|((rank, _), _)| *rank);
            best.map(|((_, wildcard), targets)| (wildcard, targets))
        };
        let exact = paths.exact.get(specifier).map(|targets| ("", targets));
        let Some((wildcard, targets)) = exact.or_else(by_wildcard) else { return Vec::new() };
        let base = self.base_url.as_ref().unwrap_or(&paths.folder);
        let place = |target: &String| {
            let target = target.replace("${configDir}", &format!("/{}", self.folder));
            join(
                if target.starts_with('/') { "" } else { base },
                &target.replacen('*', wildcard, 1),
            )
        };
        targets.iter().filter_map(place).collect()
    }
}

/// How well a pattern with at most one `*` fits, the lowest being the best, and what the `*` stands
/// for.
pub fn match_pattern<'s>(pattern: &str, specifier: &'s str) -> Option<(usize, &'s str)> {
    match pattern.split_once('*') {
        Some((start, end)) => {
            Some((usize::MAX - start.len(), specifier.strip_prefix(start)?.strip_suffix(end)?))
        }
        None => (pattern == specifier).then_some((0, "")),
    }
}

/// One string, or a list of them.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
}
