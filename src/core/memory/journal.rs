//! A file of the user's records, as JSON Lines.
//!
//! A writer takes a lock and replaces the file by a rename, so a reader needs no lock and a killed
//! writer changes nothing. Lines that cannot be read, as those of a later release, are reported and
//! always written back as they were.

use std::fs;
use std::io::ErrorKind;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::{state, text};
use crate::workspace::Workspace;

const VERSION: u32 = 1;

pub trait Record: Serialize + DeserializeOwned {
    const FILE: &str;
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    v: u32,
    #[serde(flatten)]
    record: T,
}

pub struct Journal<T> {
    path: PathBuf,
    lines: Vec<String>,
    record: PhantomData<T>,
}

impl<T: Record> Journal<T> {
    /// The records, the oldest first, and what could not be read.
    pub fn load(workspace: &Workspace) -> (Vec<T>, Vec<String>) {
        Self::at(&workspace.data_dir())
            .map_or_else(|error| (Vec::new(), vec![format!("{error:#}")]), |it| it.records())
    }

    fn at(folder: &Path) -> Result<Self> {
        Self::open(folder.join(T::FILE))
    }

    /// A file that does not exist is an empty journal.
    pub fn open(path: PathBuf) -> Result<Self> {
        let bytes = match fs::read(&path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Vec::new()
            }
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let text = text::decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes));
        Ok(Self {
            lines: text.lines().flat_map(|line| line.split('\r')).map(str::to_owned).collect(),
            path,
            record: PhantomData,
        })
    }

    /// Saves what `change` makes of the journal, unless it fails.
    pub fn update<R>(
        workspace: &Workspace,
        change: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let unsaved = || {
            format!(
                "nothing was changed, since {} cannot be written (in a sandbox, the MCP tool \
                 `remember` still can, and `codegraph doctor` names the setting)",
                workspace.data_dir().display()
            )
        };
        let (folder, _lock) = workspace.repository().claim().with_context(unsaved)?;
        let mut journal = Self::at(&folder)?;
        let outcome = change(&mut journal)?;
        let text: String = journal.lines.iter().flat_map(|line| [line, "\n"]).collect();
        state::replace_durably(&journal.path, text.as_bytes()).with_context(unsaved)?;
        Ok(outcome)
    }

    /// The records, the oldest first, and what is wrong with the other lines.
    pub fn records(&self) -> (Vec<T>, Vec<String>) {
        let (mut records, mut problems) = (Vec::new(), Vec::new());
        for (line, number) in self.lines.iter().zip(1..).filter(|(line, _)| !line.trim().is_empty())
        {
            match parse(line) {
                Ok(record) => records.push(record),
                Err(problem) => {
                    problems.push(format!("{}:{number} {problem}", self.path.display()))
                }
            }
        }
        (records, problems)
    }

    pub fn push(&mut self, record: &T) -> Result<()> {
        self.lines.push(line_of(record)?);
        Ok(())
    }

    /// Gives what it removed.
    pub fn remove(&mut self, is_unwanted: impl Fn(&T) -> bool) -> Vec<T> {
        let mut removed = Vec::new();
        self.lines.retain(|line| {
            parse(line).ok().filter(&is_unwanted).map(|record| removed.push(record)).is_none()
        });
        removed
    }
}

pub fn line_of<T: Record>(record: &T) -> Result<String> {
    Ok(serde_json::to_string(&Versioned { v: VERSION, record })?)
}

fn parse<T: Record>(line: &str) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Version {
        v: u32,
    }
    match serde_json::from_str(line) {
        Ok(Version { v }) if v > VERSION => {
            Err("is from a later codegraph, and was passed over".into())
        }
        version => version.and_then(|_| serde_json::from_str(line)).map_err(|error| {
            format!(
                "is damaged, and was passed over: {}",
                error.to_string().replace("at line 1 ", "at ")
            )
        }),
    }
}
