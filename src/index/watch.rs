//! Keeps an index warm. Answers are fresh without this; it only moves the work ahead of the
//! question.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use super::{Options, Refreshed, refresh};
use crate::workspace::{WalkEntry, Workspace, walk};

/// A burst of changes, such as a checkout, is over when it has paused for this long.
const QUIET: Duration = Duration::from_millis(100);
const LONGEST_BURST: Duration = Duration::from_secs(2);
const SWEEP_INTERVAL: Duration = Duration::from_secs(2);
/// These systems watch a whole tree at the price of one folder.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

pub enum Event<'a> {
    /// The first refresh, and each later one that changed the index.
    Refreshed { refreshed: &'a Refreshed, took: Duration },
    /// The next change is tried again.
    RefreshFailed(anyhow::Error),
    /// From here on, the root is swept every few seconds.
    WatcherFailed(anyhow::Error),
}

/// Runs until the root is gone or `report` fails. `poll` sweeps from the start, for file systems
/// that send no events.
pub fn watch(
    mut workspace: Workspace,
    poll: bool,
    mut report: impl FnMut(Event<'_>) -> Result<()>,
) -> Result<()> {
    let mut watcher = (!poll).then(Watcher::new);
    let mut last_sweep = None;
    loop {
        ensure!(workspace.root.is_dir(), "{} is gone", workspace.root.display());
        workspace.reload_config();
        // Watching starts before the refresh, so that no change falls between the two.
        watcher = match watcher.map(|watcher| watcher?.covering(&workspace)) {
            Some(Err(error)) => report(Event::WatcherFailed(error)).map(|()| None)?,
            working => working,
        };
        let began = Instant::now();
        match refresh(&workspace, Options::default()) {
            Ok(refreshed) => {
                let sweep = refreshed.snapshot.graph().ok().map(|graph| graph.swept_at());
                if std::mem::replace(&mut last_sweep, sweep) != sweep {
                    report(Event::Refreshed { refreshed: &refreshed, took: began.elapsed() })?;
                }
            }
            Err(error) => report(Event::RefreshFailed(error))?,
        }
        watcher = watcher.map(|watcher| watcher?.after_change());
        if watcher.is_none() {
            std::thread::sleep(SWEEP_INTERVAL);
        }
    }
}

struct Watcher {
    system: RecommendedWatcher,
    events: Receiver<notify::Result<notify::Event>>,
}

impl Watcher {
    fn new() -> Result<Self> {
        let (sender, events) = channel();
        // Without the mask, a refresh would be woken by its own reads.
        let config = notify::Config::default()
            .with_follow_symlinks(false)
            .with_event_kinds(EventKindMask::CORE);
        Ok(Self { system: RecommendedWatcher::new(sender, config)?, events })
    }

    /// Watches the folders that the sweep enters, and no ignored one.
    fn covering(mut self, workspace: &Workspace) -> Result<Self> {
        let mut watched: FxHashSet<PathBuf> =
            self.system.watched_paths()?.into_iter().map(|it| it.path).collect();
        let mode =
            if WATCHES_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        // A folder that was made in a new one before its watch began has sent no event, so look
        // until none is new.
        loop {
            let folders = folders_to_watch(workspace);
            for folder in watched.difference(&folders) {
                // The system has dropped the watch of a deleted folder already.
                let _ = self.system.unwatch(folder);
            }
            if folders.is_subset(&watched) {
                return Ok(self);
            }
            for folder in folders.difference(&watched) {
                if let Err(error) = self.system.watch(folder, mode)
                    && folder.is_dir()
                {
                    return Err(error)
                        .with_context(|| format!("cannot watch {}", folder.display()));
                }
            }
            watched = folders;
        }
    }

    /// Blocks, at no cost, until something has changed and the changes have paused.
    fn after_change(self) -> Result<Self> {
        self.events.recv()??;
        let began = Instant::now();
        while began.elapsed() < LONGEST_BURST
            && let Ok(event) = self.events.recv_timeout(QUIET)
        {
            event?;
        }
        Ok(self)
    }
}

fn folders_to_watch(workspace: &Workspace) -> FxHashSet<PathBuf> {
    if WATCHES_TREES {
        return [workspace.root.clone()].into_iter().collect();
    }
    let folder = |found: WalkEntry<'_>| {
        if let WalkEntry::Folder(path) = found { Some(workspace.root.join(path)) } else { None }
    };
    walk(workspace, &workspace.deny_rules(), "", folder).into_iter().collect()
}
