//! Puts `codegraph` on the PATH of the agent's shell.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use crate::base::{programs, state};
use crate::render::page::quoted;

/// The client runs what a SessionStart hook adds to this file before each of the agent's shell
/// commands.
pub fn export_to_shell() -> Option<()> {
    let (file, folder) = (state::variable("CLAUDE_ENV_FILE")?, programs::own_folder()?);
    let is_shadowed =
        programs::on_path(programs::MAIN).is_some_and(|found| !programs::is_own(&found));
    let project = state::variable("CLAUDE_PROJECT_DIR");
    let lines =
        exports(&folder, is_shadowed, project.as_ref().and_then(|project| project.to_str()))?;
    let present = state::read_text(Path::new(&file)).unwrap_or_default();
    let separator = if present.is_empty() || present.ends_with('\n') { "" } else { "\n" };
    let mut file = (!present.contains(&lines))
        .then(|| OpenOptions::new().create(true).append(true).open(file))?
        .ok()?;
    file.write_all(format!("{separator}{lines}").as_bytes()).ok()
}

/// Our folder goes last, where it hides none of the user's programs, unless another `codegraph`
/// would hide ours. With the project's folder, commands read the same deny rules as hooks do.
fn exports(folder: &Path, is_shadowed: bool, project: Option<&str>) -> Option<String> {
    let folder = quoted(&posix_path(folder.to_str()?)).into_owned();
    let path =
        if is_shadowed { format!("{folder}:\"$PATH\"") } else { format!("\"$PATH\":{folder}") };
    let project = project.map(|project| format!("export CLAUDE_PROJECT_DIR={}\n", quoted(project)));
    Some(format!("export PATH={path}\n{}", project.unwrap_or_default()))
}

/// On Windows the agent's shell is Git Bash, whose PATH spells `C:\bin` as `/C/bin`.
fn posix_path(path: &str) -> String {
    match path.split_once(":\\") {
        Some((drive, rest)) if cfg!(windows) => format!("/{drive}/{}", rest.replace('\\', "/")),
        _ => path.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_goes_first_only_past_another_codegraph() {
        let line = |is_shadowed| exports(Path::new("/it's mine"), is_shadowed, None).unwrap();
        assert_eq!(line(false), "export PATH=\"$PATH\":'/it'\\''s mine'\n");
        assert_eq!(line(true), "export PATH='/it'\\''s mine':\"$PATH\"\n");
    }
}
