//! The paths that Codex's permission profiles and an organisation's requirements deny:
//! <https://developers.openai.com/codex/permissions>.
//!
//! The profile can be chosen on the command line, so what any of them denies is hidden.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::base::state;
use crate::clients::agent::hidden::{narrower_than, path_from};
use crate::clients::deny::project_folders;
use crate::workspace::{Pattern, Workspace};

/// Stands for each folder of the session, and holds paths that start there.
const ROOTS: [&str; 2] = [":workspace_roots", ":project_roots"];

pub fn hidden_paths(workspace: &Workspace) -> Vec<Pattern> {
    let projects = project_folders(workspace);
    let folders = projects.iter().map(|project| project.join(".codex")).chain(super::folder());
    let files = folders.map(|folder| folder.join("config.toml"));
    let managed = ["config.toml", "requirements.toml"].map(|name| system_folder().join(name));
    let texts = files.chain(managed).filter_map(|file| state::read_text(&file));
    let mut patterns = Vec::new();
    for path in texts.flat_map(|text| denied_in(&text)) {
        patterns.extend(projects.iter().flat_map(|project| path_from(project, &path)));
    }
    narrower_than(&workspace.root, patterns)
}

fn system_folder() -> PathBuf {
    match state::variable("ProgramData").filter(|_| cfg!(windows)) {
        Some(data) => Path::new(&data).join("OpenAI").join("Codex"),
        None => "/etc/codex".into(),
    }
}

/// Codex does not start with a file that it cannot parse.
fn denied_in(text: &str) -> Vec<String> {
    let config = text.contains("permissions").then(|| text.parse::<Table>().ok()).flatten();
    let permissions = config.as_ref().and_then(|config| config.get("permissions")?.as_table());
    let mut paths = Vec::new();
    for profile in permissions.into_iter().flat_map(Table::values) {
        let required = profile.get("deny_read").and_then(Value::as_array).into_iter().flatten();
        paths.extend(required.filter_map(Value::as_str).map(String::from));
        for (path, access) in entries(profile.get("filesystem")) {
            let start = if ROOTS.contains(&path.as_str()) { "." } else { path };
            let below = entries(Some(access)).filter(|(_, access)| is_denial(access));
            paths.extend(below.map(|(rest, _)| format!("{start}/{rest}")));
            paths.extend(is_denial(access).then(|| start.to_owned()));
        }
    }
    // The other names of that kind, such as `:tmpdir`, are no part of a project.
    paths.retain(|path| !path.starts_with(':'));
    paths
}

fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}

fn is_denial(access: &Value) -> bool {
    matches!(access.as_str(), Some("deny" | "none"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_denied_counts() {
        let mut paths = denied_in(
            r#"permissions.filesystem.deny_read = ["/keys"]
            [permissions.work.filesystem]
            ":root" = "deny"
            "~/.ssh" = "none"
            "/usr" = "read"
            ":workspace_roots" = { "." = "write", "**/*.env" = "deny" }"#,
        );
        paths.sort_unstable();
        assert_eq!(paths, ["./**/*.env", "/keys", "~/.ssh"]);
    }
}
