//! A refresh: sweep, parse what changed, link, verify, publish.

pub mod cache;
pub mod watch;

// The signatures of the refresh, until the indexer is there: this only opens a snapshot that exists.
#[derive(Default)]
pub struct Options<'a> {
    pub force: bool,
    pub verify: bool,
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

pub struct Refreshed {
    pub snapshot: crate::snapshot::Snapshot,
    pub caveat: Option<String>,
    pub parsed: usize,
}

pub fn refresh(workspace: &crate::workspace::Workspace, _: Options<'_>) -> anyhow::Result<Refreshed> {
    Ok(Refreshed { snapshot: crate::snapshot::Snapshot::open(&workspace.snapshot_path())?, caveat: None, parsed: 0 })
}

pub fn last_failure(_: &crate::workspace::Workspace) -> Option<String> {
    None
}
