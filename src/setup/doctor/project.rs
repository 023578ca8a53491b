//! What `doctor` finds in a project's config and index.

use super::Examination;
use crate::index;
use crate::snapshot::{Snapshot, Unreadable};
use crate::workspace::{Mode, Workspace};

pub fn config(findings: &mut Examination, workspace: &Workspace) {
    for problem in &workspace.config.problems {
        findings.warn("config", problem.clone(), "correct it; until then it is ignored");
    }
    match workspace.config.mode {
        Mode::Off => findings.warn(
            "config",
            "the mode is off".into(),
            "`codegraph config` shows where that is set",
        ),
        mode => findings.ok("config", format!("the mode is {}", mode.name())),
    }
}

pub fn snapshot(findings: &mut Examination, workspace: &Workspace) {
    let root = workspace.root.display();
    let rebuild = "run `codegraph index`";
    let counted = Snapshot::of(workspace).and_then(|snapshot| {
        if snapshot.is_intact() {
            Ok(snapshot.graph()?.file_count())
        } else {
            Err(Unreadable::Damaged)
        }
    });
    match counted {
        Ok(files) => findings.ok("index", format!("{files} files of {root}, checksum intact")),
        Err(Unreadable::Missing) if workspace.is_git() && workspace.config.auto_index => {
            findings.ok("index", format!("none yet for {root}; the next session builds it"));
        }
        Err(cause @ Unreadable::Damaged) => {
            findings.fault("index", format!("{root}: {cause}"), rebuild)
        }
        Err(cause) => findings.warn("index", format!("{root}: {cause}"), rebuild),
    }
    if let Some(failure) = index::last_failure(workspace) {
        findings.warn("index", format!("the last refresh failed: {failure}"), rebuild);
    }
}
