//! One writer for each root. The operating system holds the locks, so they die with their process.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail};

use crate::base::state;
use crate::snapshot::Snapshot;

pub const NAME: &str = "lock";
/// A writer touches the lock this often, to show that it is at work.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A writer that has been silent for so long is stopped or stuck.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);

/// What to do while another process holds the lock.
#[derive(Clone, Copy)]
pub enum Waiting {
    /// Somebody needs an answer, so wait for as long as the other is at work.
    ForAnswer,
    /// A hook gives up after this long. From then on one process waits for all, since its sweep
    /// will see every change that the others came for.
    ForHook(Duration),
}

pub struct Lock {
    _released_on_drop: File,
    /// The thread ends when the sender is dropped.
    heartbeat: Option<(Sender<()>, JoinHandle<()>)>,
    was_contended: bool,
}

impl Lock {
    pub fn acquire(folder: &Path, waiting: Waiting) -> Result<Self> {
        let file = state::create_private_dir(folder)
            .and_then(|()| state::open_private(&folder.join(NAME)));
        let file = file.with_context(|| format!("cannot write to {}", folder.display()))?;
        let start = Instant::now();
        let (mut was_contended, mut place_in_queue) = (false, None);
        loop {
            match file.try_lock() {
                Ok(()) => break remove_drafts(folder),
                // Without locks, as on some network drives, renaming still keeps every snapshot
                // whole.
                Err(TryLockError::Error(_)) => break,
                Err(TryLockError::WouldBlock) => was_contended = true,
            }
            let is_pointless = match waiting {
                Waiting::ForAnswer => false,
                Waiting::ForHook(patience) => {
                    place_in_queue = place_in_queue.or_else(|| state::take_refresh_queue(folder));
                    place_in_queue.is_none() && start.elapsed() > patience
                }
            };
            if is_pointless || start.elapsed() > LONGEST_SILENCE && is_silent(&file) {
                bail!("another codegraph is writing it");
            }
            thread::sleep(Duration::from_millis(5) + start.elapsed().min(HEARTBEAT) / 32);
        }
        Ok(Self { heartbeat: start_heartbeat(&file), _released_on_drop: file, was_contended })
    }

    /// Whether another writer came first, and may have done the work already.
    pub fn was_contended(&self) -> bool {
        self.was_contended
    }
}

impl Drop for Lock {
    /// The thread's handle on the file shares the lock.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.heartbeat.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn start_heartbeat(lock: &File) -> Option<(Sender<()>, JoinHandle<()>)> {
    let ((sender, receiver), lock) = (mpsc::channel(), lock.try_clone().ok()?);
    let beat = move || {
        while receiver.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
            let _ = lock.set_modified(SystemTime::now());
        }
    };
    Some((sender, thread::Builder::new().stack_size(64 << 10).spawn(beat).ok()?))
}

fn is_silent(lock: &File) -> bool {
    let last = lock.metadata().and_then(|metadata| metadata.modified()).ok();
    last.and_then(|last| last.elapsed().ok()).is_none_or(|silence| silence > LONGEST_SILENCE)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_the_hooks_that_find_the_lock_taken_only_one_keeps_waiting() {
        let folder = tempfile::tempdir().unwrap();
        let acquire = || Lock::acquire(folder.path(), Waiting::ForHook(Duration::ZERO));
        let writer = acquire().unwrap();
        let (sender, outcomes) = mpsc::channel();
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| sender.send(acquire().is_ok_and(|lock| lock.was_contended())));
            }
            assert_eq!(Vec::from_iter(outcomes.iter().take(3)), [false; 3]);
            drop(writer);
            assert!(outcomes.recv().unwrap());
        });
    }
}
