//! What the proxy has done, as counts alone. One file serves every project and every proxy process.

use std::io::{self, Seek, Write};
use std::ops::AddAssign;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::usage;
use crate::base::state;

/// Fields are only ever added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Traffic {
    pub requests: u64,
    /// Of request bodies, as they came and as they went on.
    pub bytes_in: u64,
    pub bytes_out: u64,
    /// Each counted once, when the API first accepts it.
    pub duplicates: u64,
    pub rewrites: u64,
    /// Requests that were sent a second time, after a 400.
    pub retries: u64,
    /// Requests that the upstream never answered.
    pub failures: u64,
}

impl Traffic {
    pub fn stored() -> Option<Self> {
        serde_json::from_str(&state::read_text(&path())?).ok()
    }

    pub fn store(self) -> io::Result<()> {
        if !usage::is_on() {
            return Ok(());
        }
        let mut file = state::open_private(&path())?;
        file.lock()?;
        let mut total: Self = serde_json::from_str(&io::read_to_string(&file).unwrap_or_default())
            .unwrap_or_default();
        total += self;
        // Counts only grow, so one write covers the old text, and the file is never seen empty.
        let text = serde_json::to_vec(&total)?;
        file.rewind()?;
        file.write_all(&text)?;
        file.set_len(text.len() as u64)
    }

    pub fn bytes_removed(self) -> u64 {
        self.bytes_in.saturating_sub(self.bytes_out)
    }
}

impl AddAssign for Traffic {
    fn add_assign(&mut self, more: Self) {
        self.requests += more.requests;
        self.bytes_in += more.bytes_in;
        self.bytes_out += more.bytes_out;
        self.duplicates += more.duplicates;
        self.rewrites += more.rewrites;
        self.retries += more.retries;
        self.failures += more.failures;
    }
}

fn path() -> PathBuf {
    state::data_home().join("proxy-traffic.json")
}
