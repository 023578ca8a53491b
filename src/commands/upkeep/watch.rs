//! `codegraph watch`.

use std::io;
use std::io::Write;

use anyhow::Result;

use crate::commands::arguments::Run;
use crate::commands::ask::{Reply, Request};
use crate::index::watch;
use crate::index::watch::Event;
use crate::render::page::count;

/// Keep the index warm until interrupted
#[derive(clap::Args)]
pub struct Arguments {
    /// Look for changes every two seconds, where the file system reports none
    #[arg(long)]
    poll: bool,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let observer = request.observer;
        watch::watch(request.workspace()?, self.poll, |event| {
            match event {
                Event::Refreshed { refreshed, took } => {
                    refreshed.caveat.iter().for_each(|caveat| observer.warn(caveat));
                    let files = count(refreshed.snapshot.graph()?.file_count(), "file");
                    writeln!(
                        io::stdout(),
                        "Watching {files}; parsed {} in {} ms",
                        refreshed.parsed,
                        took.as_millis()
                    )?;
                }
                Event::RefreshFailed(error) => observer.warn(&format!("{error:#}")),
                Event::WatcherFailed(error) => observer
                    .warn(&format!("{error:#}; looking for changes every two seconds instead")),
            }
            Ok(())
        })?;
        Ok(Reply::default())
    }
}
