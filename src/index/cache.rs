//! Removing indexes: on request, and by itself when their root is gone or long unused. What users
//! store is elsewhere.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::base::state;
use crate::snapshot::Snapshot;
use crate::workspace::Workspace;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const LONGEST_UNUSED: Duration = DAY.saturating_mul(30);
/// Its modification time is that of the last pruning.
const PRUNED: &str = "pruned";

/// An index that was removed.
#[derive(Serialize)]
pub struct Removed {
    /// `None` when its snapshot could not be read.
    pub root: Option<String>,
    pub bytes: u64,
}

/// The cache folder of one root.
struct Index {
    folder: PathBuf,
    root: Option<String>,
}

pub fn remove(workspace: &Workspace) -> Result<Vec<Removed>> {
    Some(workspace.cache_dir())
        .filter(|folder| folder.exists())
        .map(|folder| Index::at(folder).remove())
        .into_iter()
        .collect()
}

pub fn remove_all() -> Result<Vec<Removed>> {
    indexes(&state::cache_home().join(state::INDEXES)).map(Index::remove).collect()
}

/// Those whose root is gone, and those that nothing has used for a month.
pub fn remove_stale() -> Result<Vec<Removed>> {
    indexes(&state::cache_home().join(state::INDEXES))
        .filter(Index::is_stale)
        .map(Index::remove)
        .collect()
}

/// Costs one `stat` on all but the first call of a day. What cannot be removed is left for another
/// day.
pub fn prune_daily(workspace: &Workspace) {
    let own = workspace.cache_dir();
    let Some(home) = own.parent() else { return };
    let mark = home.join(PRUNED);
    let last = fs::metadata(&mark).and_then(|metadata| metadata.modified());
    if last.is_ok_and(|last| last.elapsed().is_ok_and(|age| age < DAY))
        || state::replace_private(&mark, b"").is_err()
    {
        return;
    }
    for index in indexes(home).filter(|index| index.folder != own && index.is_stale()) {
        let _ = index.remove();
    }
}

fn indexes(home: &Path) -> impl Iterator<Item = Index> + use<> {
    let entries = fs::read_dir(home).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| Index::at(entry.path()))
}

impl Index {
    fn at(folder: PathBuf) -> Self {
        let snapshot = Snapshot::open(&folder.join(state::SNAPSHOT), super::EXTRACTOR_VERSION).ok();
        Self {
            root: snapshot.and_then(|snapshot| Some(snapshot.graph().ok()?.root().to_owned())),
            folder,
        }
    }

    fn is_stale(&self) -> bool {
        let is_gone = self
            .root
            .as_ref()
            .is_some_and(|root| Path::new(root).try_exists().is_ok_and(|exists| !exists));
        let written =
            files(&self.folder).into_iter().filter_map(|metadata| metadata.modified().ok());
        let last = written.chain(fs::metadata(&self.folder).and_then(|it| it.modified())).max();
        is_gone
            || last.unwrap_or_else(SystemTime::now).elapsed().is_ok_and(|age| age > LONGEST_UNUSED)
    }

    fn remove(self) -> Result<Removed> {
        let Self { folder, root } = self;
        let failed = || format!("cannot remove {}", folder.display());
        let lock = state::open_private(&folder.join(super::lock::NAME)).with_context(failed)?;
        if matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            bail!("the index in {} is being built; try again in a moment", folder.display());
        }
        let bytes = files(&folder).iter().map(fs::Metadata::len).sum();
        let removed = fs::remove_dir_all(&folder);
        // Some of Windows' file systems keep a deleted file, and so its folder, until it is closed.
        drop(lock);
        removed.or_else(|_| fs::remove_dir_all(&folder)).with_context(failed)?;
        Ok(Removed { root, bytes })
    }
}

fn files(folder: &Path) -> Vec<fs::Metadata> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let below = |entry: fs::DirEntry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => files(&entry.path()),
        metadata => metadata.into_iter().collect(),
    };
    entries.flat_map(below).collect()
}
