//! The paths that Codex's permission profiles and an organisation's requirements deny:
//! <https://developers.openai.com/codex/permissions>.
//!
//! The profile can be chosen on the command line, so what any of them denies is hidden.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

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

/// The parser is the one that reads our own config, so that the hooks hold no second.
fn denied_in(text: &str) -> Vec<String> {
    if !text.contains("permissions") {
        return Vec::new();
    }
    let config = DeValue::Table(DeTable::parse_recoverable(text).0.into_inner());
    let mut paths = Vec::new();
    for (_, profile) in entries(field(&config, "permissions")) {
        let required = field(profile, "deny_read").and_then(DeValue::as_array);
        let required = required.into_iter().flatten().filter_map(|it| it.get_ref().as_str());
        paths.extend(required.map(String::from));
        for (path, access) in entries(field(profile, "filesystem")) {
            let start = if ROOTS.contains(&path) { "." } else { path };
            let below = entries(Some(access)).filter(|(_, access)| is_denial(access));
            paths.extend(below.map(|(rest, _)| format!("{start}/{rest}")));
            paths.extend(is_denial(access).then(|| start.to_owned()));
        }
    }
    // The other names of that kind, such as `:tmpdir`, are no part of a project.
    paths.retain(|path| !path.starts_with(':'));
    paths
}

fn field<'a>(table: &'a DeValue<'a>, name: &str) -> Option<&'a DeValue<'a>> {
    Some(table.get(name)?.get_ref())
}

fn entries<'a>(table: Option<&'a DeValue<'a>>) -> impl Iterator<Item = (&'a str, &'a DeValue<'a>)> {
    let entries = table.and_then(DeValue::as_table).into_iter().flatten();
    entries.map(|(key, value)| (&**key.get_ref(), value.get_ref()))
}

fn is_denial(access: &DeValue<'_>) -> bool {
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
