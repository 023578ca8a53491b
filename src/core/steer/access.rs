//! Opening the workspace and its snapshot, and the checks before a hook shows anything of them.

use std::path::Path;

use super::job;
use super::rule::{Rule, require};
use crate::base::state;
use crate::snapshot::{Graph, Snapshot};
use crate::workspace::trust::{self, Caller};
use crate::workspace::{Host, Mode, Workspace};

/// The workspace that the commands would use from this folder, unless its hooks are off.
pub fn workspace_around(cwd: &Path, host: Host) -> Result<Workspace, Rule> {
    let workspace = open(cwd, Caller::Person, host).ok_or(Rule::NoIndex)?;
    require(workspace.config.mode != Mode::Off, Rule::ModeOff)?;
    Ok(workspace)
}

/// Lends the snapshot as it stands. Before anything of it is shown, [`require_permitted`] must
/// agree.
pub fn with_graph<T>(
    workspace: &Workspace,
    work: impl FnOnce(Graph<'_>) -> Result<T, Rule>,
) -> Result<T, Rule> {
    let snapshot = Snapshot::of(workspace).map_err(|_| Rule::NoIndex)?;
    work(snapshot.graph().map_err(|_| Rule::NoIndex)?)
}

/// What the commands would refuse an agent, a hook must not tell it. A call that passes anyway is
/// spared this cost.
pub fn require_permitted(workspace: &Workspace, graph: Graph<'_>) -> Result<(), Rule> {
    require_trusted(workspace)?;
    let rules = workspace.deny_rules();
    if graph.deny_fingerprint() == rules.fingerprint() {
        return Ok(());
    }
    // A snapshot from before a rule was added may hold files that it hides. Most rules, as for
    // `.env`, hide no source.
    job::start_refresh(workspace);
    require(!graph.files().any(|file| rules.denies(file.path())), Rule::DenyRulesChanged)
}

pub fn require_trusted(workspace: &Workspace) -> Result<(), Rule> {
    require(
        open(&workspace.working_directory, Caller::Agent, workspace.host).is_some(),
        Rule::OutsideRoot,
    )
}

fn open(cwd: &Path, caller: Caller, host: Host) -> Option<Workspace> {
    trust::open(state::variable("CODEGRAPH_ROOT").as_deref().map(Path::new), cwd, caller, host).ok()
}
