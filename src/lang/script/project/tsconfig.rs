//! The parts of tsconfig.json and jsconfig.json that decide where an import leads.

use serde_json::Value;

use crate::base::paths::{join, parent};
use crate::lang::layout::Manifests;

/// Every path is relative to the root, and every setting already takes `extends` into account.
#[derive(Default, Clone)]
pub struct Tsconfig {
    pub base_url: Option<String>,
    /// Each pattern with its substitutions.
    paths: Vec<(String, Vec<String>)>,
    /// The folder of the config that declared `paths`.
    paths_folder: String,
    pub root_dirs: Vec<String>,
    pub out_dir: Option<String>,
    pub root_dir: Option<String>,
    /// What `files` and `include` name, up to the first wildcard. `None` stands for everything.
    covered: Option<Vec<String>>,
    pub references: Vec<String>,
}

/// JSON with comments and trailing commas, as TypeScript reads it.
pub fn lenient_json(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
}

impl Tsconfig {
    /// `folder_of` finds a package of the workspace, whose config another may extend.
    pub fn read(
        manifests: &dyn Manifests,
        path: &str,
        folder_of: &dyn Fn(&str) -> Option<String>,
    ) -> Self {
        let mut config = Self::default();
        config.apply(manifests, path, folder_of, parent(path), &mut Vec::new());
        config
    }

    fn apply(
        &mut self,
        manifests: &dyn Manifests,
        path: &str,
        folder_of: &dyn Fn(&str) -> Option<String>,
        final_folder: &str,
        seen: &mut Vec<String>,
    ) -> Option<()> {
        if seen.iter().any(|earlier| earlier == path) {
            return Some(());
        }
        let json = manifests.parse(path, lenient_json)?;
        let folder = parent(path);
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
            spellings.find_map(|base| self.apply(manifests, &base, folder_of, final_folder, seen));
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
        if let Some(paths) = options["paths"].as_object() {
            let from_root =
                |target: &str| target.replace("${configDir}", &format!("/{final_folder}"));
            self.paths = paths
                .iter()
                .map(|(pattern, targets)| {
                    (pattern.clone(), strings(targets).map(from_root).collect())
                })
                .collect();
            self.paths_folder = folder.to_owned();
        }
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
    pub fn substitutions(&self, specifier: &str) -> Vec<String> {
        let matching = self
            .paths
            .iter()
            .filter_map(|(pattern, targets)| Some((match_pattern(pattern, specifier)?, targets)));
        let Some(((_, wildcard), targets)) = matching.min_by_key(|((rank, _), _)| *rank) else {
            return Vec::new();
        };
        let base = self.base_url.as_ref().unwrap_or(&self.paths_folder);
        let place = |target: &String| {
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
