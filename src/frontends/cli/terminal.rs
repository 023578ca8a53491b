//! Progress and warnings on standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::commands::ask::Observer;

/// Work that is over by now shows no bar.
const PATIENCE: Duration = Duration::from_millis(150);
const REDRAW_INTERVAL: Duration = Duration::from_millis(60);
const BAR_WIDTH: usize = 32;

/// Only a terminal gets the bar, and it is gone when its task is done.
pub struct Terminal {
    is_seen: bool,
    bar: Mutex<Bar>,
}

struct Bar {
    next_draw: Instant,
    /// Of the line on the screen, in characters.
    width: usize,
}

impl Default for Terminal {
    fn default() -> Self {
        let bar = Bar { next_draw: Instant::now() + PATIENCE, width: 0 };
        Self { is_seen: io::stderr().is_terminal(), bar: Mutex::new(bar) }
    }
}

impl Terminal {
    pub fn clear(&self) {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner).draw("");
    }
}

impl Observer for Terminal {
    fn progress(&self, task: &'static str, done: usize, total: usize) {
        if !self.is_seen {
            return;
        }
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        if done >= total {
            bar.draw("");
        } else if Instant::now() >= bar.next_draw {
            let filled = "#".repeat((done as u64 * BAR_WIDTH as u64 / total as u64) as usize);
            bar.draw(&format!("{task} [{filled:BAR_WIDTH$}] {done}/{total}"));
            bar.next_draw = Instant::now() + REDRAW_INTERVAL;
        }
    }

    fn warn(&self, message: &str) {
        self.clear();
        super::warn(message);
    }
}

impl Bar {
    /// Spaces cover the rest of the last line, since not every console knows escape codes.
    fn draw(&mut self, line: &str) {
        if self.width > 0 || !line.is_empty() {
            let _ = write!(io::stderr(), "\r{line:0$}\r", self.width);
        }
        self.width = line.len();
    }
}
