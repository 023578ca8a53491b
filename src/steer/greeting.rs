//! SessionStart and SubagentStart: the summary of the repository, and `codegraph` on the agent's
//! PATH.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use super::hook::{Event, require_trusted, with_graph};
use super::job::Job;
use super::rule::{Decision, Rule, Speech, require};
use super::{ledger, programs, proxy};
use crate::query::page::quoted;
use crate::query::summary;
use crate::workspace::{Workspace, state};

const BUILDING: &str = "codegraph is still building this repository's index. In a moment \
                        `codegraph summary` gives the architecture; until then use your built-in \
                        read and search.";

pub fn decide(event: &Event<'_>) -> Decision {
    let workspace = event.workspace();
    let is_session = event.hook_event_name == "SessionStart";
    if is_session {
        // In any mode and any folder: a session whose base URL is dead cannot work at all.
        proxy::keep_running();
    }
    if is_session && workspace.as_ref().err() != Some(&Rule::ModeOff) {
        export_to_shell();
    }
    let workspace = workspace?;
    if is_session {
        tidy_ledgers(event, &workspace);
    }
    let may_index =
        workspace.config.auto_index && (workspace.is_git() || workspace.snapshot_path().exists());
    let is_building = may_index && Job::Refresh { verify: is_session }.run(&workspace).is_err();
    let summary = with_graph(&workspace, |graph| {
        require_trusted(&workspace)?;
        // A summary also quotes manifests and READMEs, so only the very same rules will do.
        require(
            graph.deny_fingerprint() == workspace.deny_rules().fingerprint(),
            Rule::DenyRulesChanged,
        )?;
        require(graph.file_count() > 0, Rule::NoSource)?;
        Ok(Speech::new(Rule::Summary, summary::briefing(graph, &workspace)))
    });
    match summary {
        Err(Rule::NoIndex | Rule::DenyRulesChanged) if is_building => {
            Ok(Speech::new(Rule::IndexBuilding, BUILDING.into()))
        }
        summary => summary,
    }
}

fn tidy_ledgers(event: &Event<'_>, workspace: &Workspace) {
    // The agent no longer has the outlines and facts that it was given.
    if let (Some("compact" | "clear"), Ok(ledger)) =
        (event.source.as_deref(), event.ledger(workspace))
    {
        ledger.forget();
    }
    ledger::prune(workspace);
}

/// The client runs what a SessionStart hook adds to this file before each of the agent's shell
/// commands.
fn export_to_shell() -> Option<()> {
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
