//! One writer for each root. The operating system holds the lock, so it dies with its process.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::base::state;
use crate::snapshot::Snapshot;

pub const NAME: &str = "lock";
const LONGEST_WAIT: Duration = Duration::from_secs(15);

pub struct Lock {
    _released_on_drop: File,
    was_contended: bool,
}

impl Lock {
    pub fn acquire(folder: &Path) -> Result<Self> {
        let file = state::create_private_dir(folder)
            .and_then(|()| state::open_private(&folder.join(NAME)));
        let file = file.with_context(|| format!("cannot write to {}", folder.display()))?;
        let start = Instant::now();
        let mut was_contended = false;
        loop {
            match file.try_lock() {
                Ok(()) => break,
                // Without locks, as on some network drives, renaming still keeps every snapshot
                // whole.
                Err(TryLockError::Error(_)) => {
                    return Ok(Self { _released_on_drop: file, was_contended });
                }
                Err(TryLockError::WouldBlock) if start.elapsed() > LONGEST_WAIT => {
                    bail!("another codegraph is writing it")
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(5)),
            }
            was_contended = true;
        }
        remove_drafts(folder);
        Ok(Self { _released_on_drop: file, was_contended })
    }

    /// Whether another writer came first, and may have done the work already.
    pub fn was_contended(&self) -> bool {
        self.was_contended
    }
}

/// Only the holder of the lock writes drafts, so any that are here now were left by a writer that
/// was killed.
fn remove_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(Snapshot::DRAFT_PREFIX) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
