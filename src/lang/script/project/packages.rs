//! What a package.json says: its name, and the files behind its `exports`, `imports`, `main`, `bin`
//! and scripts.

use serde_json::Value;

use super::tsconfig::match_pattern;
use crate::base::paths::join;

pub struct Package {
    pub folder: String,
    pub json: Value,
}

impl Package {
    pub fn text(&self, key: &str) -> &str {
        self.json[key].as_str().unwrap_or_default()
    }

    /// The files that a subpath such as `.` or `./units` may stand for, relative to the package,
    /// the likeliest first.
    pub fn exported(&self, subpath: &str) -> Vec<String> {
        let exports = &self.json["exports"];
        let has_subpaths =
            exports.as_object().is_some_and(|map| map.keys().any(|key| key.starts_with('.')));
        let mut files = match (has_subpaths, subpath) {
            (true, _) => mapped(exports, subpath),
            (false, ".") => alternatives(exports, ""),
            (false, _) => Vec::new(),
        };
        if subpath == "." {
            let fields =
                ["source", "module", "main", "types", "typings"].map(|field| self.text(field));
            files.extend(
                fields
                    .into_iter()
                    .chain(["src/index", "index"])
                    .filter(|file| !file.is_empty())
                    .map(String::from),
            );
        } else if files.is_empty() {
            files.extend([subpath.to_owned(), format!("src/{subpath}")]);
        }
        files
    }

    /// The same for a specifier that starts with `#`.
    pub fn imported(&self, specifier: &str) -> Vec<String> {
        mapped(&self.json["imports"], specifier)
    }

    /// The subpaths that it offers, the main one first. Those with a wildcard keep it.
    pub fn subpaths(&self) -> Vec<&str> {
        let keys = self.json["exports"].as_object().into_iter().flat_map(|map| map.keys());
        std::iter::once(".")
            .chain(keys.map(String::as_str).filter(|key| key.starts_with("./")))
            .collect()
    }

    /// Each command's name and file.
    pub fn programs(&self) -> Vec<(&str, &str)> {
        match &self.json["bin"] {
            Value::String(file) => {
                vec![(self.text("name").rsplit('/').next().unwrap_or_default(), file)]
            }
            bin => pairs(bin).collect(),
        }
    }

    /// The files that the scripts which start the project mention.
    pub fn scripts(&self) -> impl Iterator<Item = (&str, &str)> {
        let starting = pairs(&self.json["scripts"]).filter(|(name, _)| {
            ["start", "dev", "serve"].iter().any(|verb| name.starts_with(verb))
        });
        starting.flat_map(|(name, command)| {
            let words = command
                .split([' ', '"', '\'', '='])
                .filter(|word| word.contains(['/', '.']) && word.len() > 2);
            words.map(move |word| (name, word))
        })
    }

    /// What it asks of the package that it imports by this name, such as a range of versions.
    pub fn dependency(&self, name: &str) -> Option<&str> {
        let lists = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
        lists.iter().find_map(|list| self.json[list][name].as_str())
    }

    /// Whether a folder is one of its workspaces. `None` when it lists none.
    pub fn has_workspace(&self, folder: &str) -> Option<bool> {
        let listed = &self.json["workspaces"];
        let patterns = listed.as_array().or(listed["packages"].as_array())?;
        let starts =
            patterns.iter().filter_map(|it| join(&self.folder, it.as_str()?.split('*').next()?));
        Some(starts.into_iter().any(|start| folder.starts_with(&start)))
    }

    /// Whether it asks for a release of that package from a registry, rather than for the one in
    /// the workspace.
    pub fn is_aliased_to_registry(&self, name: &str) -> bool {
        self.dependency(name).is_some_and(|it| it.starts_with("npm:"))
    }
}

fn pairs(object: &Value) -> impl Iterator<Item = (&str, &str)> {
    object
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

fn mapped(map: &Value, specifier: &str) -> Vec<String> {
    let matching = map
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, value)| Some((match_pattern(key, specifier)?, value)));
    matching
        .min_by_key(|((rank, _), _)| *rank)
        .map_or_else(Vec::new, |((_, wildcard), value)| alternatives(value, wildcard))
}

/// Every condition's file. Which one runs depends on the platform, and most lead back to the same
/// source.
fn alternatives(value: &Value, wildcard: &str) -> Vec<String> {
    match value {
        Value::String(file) => vec![file.replace('*', wildcard)],
        Value::Array(values) => {
            values.iter().flat_map(|value| alternatives(value, wildcard)).collect()
        }
        Value::Object(conditions) => {
            let mut conditions: Vec<_> = conditions.iter().collect();
            let is_general = |name: &str| {
                ["types", "import", "require", "node", "default"].contains(&name)
                    || name.contains("source")
            };
            conditions.sort_by_key(|(name, _)| !is_general(name));
            conditions.into_iter().flat_map(|(_, value)| alternatives(value, wildcard)).collect()
        }
        _ => Vec::new(),
    }
}
