//! The `read` permissions of OpenCode's config: <https://opencode.ai/docs/permissions>.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::state;
use crate::clients::agent::hidden::path_from;
use crate::clients::deny::{project_folders, strict_json};
use crate::workspace::{Pattern, Workspace};

const FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub fn hidden_paths(workspace: &Workspace) -> Vec<Pattern> {
    let projects = project_folders(workspace);
    let of_projects = projects.iter().flat_map(|it| [it.clone(), it.join(".opencode")]);
    let folders = super::folder().into_iter().chain(of_projects);
    let named = state::variable("OPENCODE_CONFIG").map(PathBuf::from);
    let files = folders.flat_map(|folder| FILES.map(|name| folder.join(name))).chain(named);
    let mut patterns = Vec::new();
    // Each file is read alone, so that one which came with a repository uncovers nothing.
    for text in files.filter_map(|file| state::read_text(&file)) {
        patterns.extend(projects.iter().flat_map(|project| hidden_by(&text, project)));
    }
    patterns
}

/// The last rule that matches a file decides.
fn hidden_by(text: &str, project: &Path) -> Vec<Pattern> {
    let config: Value = serde_json::from_str(&strict_json(text)).unwrap_or_default();
    let mut hidden: Vec<Pattern> = Vec::new();
    for (wildcard, effect) in read_rules(&config) {
        let patterns = globs(wildcard).into_iter().flat_map(|glob| path_from(project, &glob));
        match effect {
            // To be asked before every read is a way of working, and marks no file as secret.
            "ask" if wildcard == "*" => {}
            "deny" | "ask" => hidden.extend(patterns),
            _ => {
                // A rule is about files, so no folder may stand in the way of one that is allowed.
                let folders = (Pattern::new(project, "**/*"), true);
                for (allowed, is_for_folders) in patterns.map(|it| (it, false)).chain([folders]) {
                    hidden.iter_mut().for_each(|it| it.except(&allowed, is_for_folders));
                }
            }
        }
    }
    hidden
}

/// Each path with its effect. Version 1 has a map of them, and version 2 a list.
fn read_rules(config: &Value) -> Vec<(&str, &str)> {
    let read = &config["permission"]["read"];
    let blanket = read.as_str().map(|effect| ("*", effect));
    let mapped = read.as_object().into_iter().flatten();
    let mapped = mapped.filter_map(|(path, effect)| Some((path.as_str(), effect.as_str()?)));
    let listed = config["permissions"].as_array().into_iter().flatten();
    let listed = listed
        .filter(|rule| rule["action"] == "read")
        .filter_map(|rule| rule["resource"].as_str().zip(rule["effect"].as_str()));
    blanket.into_iter().chain(mapped).chain(listed).collect()
}

/// To this client `*` also matches a slash.
fn globs(wildcard: &str) -> Vec<String> {
    let depth = if wildcard.starts_with('*') { "**/" } else { "" };
    let glob = format!("{depth}{}", wildcard.replace("**", "*"));
    let glob = glob.replace("/*/", "/**/").replace("/*.", "/**/*.");
    let below = glob.ends_with('*').then(|| format!("{glob}/**/*"));
    below.into_iter().chain([glob]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::DenyRules;

    #[test]
    fn the_last_rule_that_matches_decides() {
        let root = Path::new("/nowhere/shop");
        for (rules, hidden, visible) in [
            (r#""*": "allow", "vault/*": "deny""#, "vault/deep/a.ts", "src/a.ts"),
            (r#""*": "ask", "*.key.ts": "ask", // why"#, "src/a.key.ts", "src/a.ts"),
            (r#""**/vault/**": "deny""#, "vault/a.ts", "vaults/a.ts"),
            (r#""*": "deny", "web/src/*": "allow""#, "lib/deep/a.ts", "web/src/deep/a.ts"),
            (r#""vault/*": "deny", "*.d.ts": "allow""#, "vault/x/a.ts", "vault/x/a.d.ts"),
        ] {
            let text = format!("{{\"permission\": {{\"read\": {{{rules}\n}}}}}}");
            let denied = DenyRules::new(root, hidden_by(&text, root));
            assert!(denied.denies(hidden), "{rules} shows {hidden}");
            for path in Path::new(visible).ancestors().filter_map(Path::to_str) {
                assert!(!denied.denies(path), "{rules} hides {path:?}");
            }
        }
    }
}
