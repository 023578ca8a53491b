//! The clients that a command is about.

use std::cmp::Ordering;

use anyhow::{Result, ensure};

use crate::base::programs;
use crate::clients::agent::{Agent, Registration};
use crate::clients::{AGENTS, claude_code};

const ALL: &str = "all";

#[derive(Clone, Copy)]
pub enum Chosen {
    Claude,
    Other(&'static Agent),
}

impl Chosen {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Claude].into_iter().chain(AGENTS.iter().map(|&agent| Self::Other(agent)))
    }

    /// What `--client` takes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::all().map(Self::name).chain([ALL])
    }

    /// Without a name it is Claude Code.
    pub fn named(names: &[String]) -> Vec<Self> {
        Self::picked(names, |_| true)
    }

    /// The same, except that `all` takes only those that are on this machine.
    pub fn present(names: &[String]) -> Result<Vec<Self>> {
        let clients = Self::picked(names, Self::is_present);
        ensure!(
            !clients.is_empty(),
            "no agent's client has a folder in your home or a command on PATH; name one, as in \
             `--client codex`"
        );
        Ok(clients)
    }

    fn picked(names: &[String], is_among_all: fn(Self) -> bool) -> Vec<Self> {
        if names.is_empty() {
            return vec![Self::Claude];
        }
        let has = |wanted: &str| names.iter().any(|name| name == wanted);
        Self::all().filter(|&it| has(it.name()) || has(ALL) && is_among_all(it)).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Other(agent) => agent.name,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Other(agent) => agent.title,
        }
    }

    /// Whether its agent's shell gets `codegraph` even when the user's PATH lacks it.
    pub fn sets_path(self) -> bool {
        match self {
            Self::Claude => true,
            Self::Other(agent) => matches!(agent.registration, Registration::Plugin(_)),
        }
    }

    fn is_present(self) -> bool {
        let (folder, command) = match self {
            Self::Claude => (claude_code::config_dir(), "claude"),
            Self::Other(agent) => ((agent.folder)(), agent.command),
        };
        folder.is_some_and(|folder| folder.is_dir()) || programs::on_path(command).is_some()
    }
}

impl PartialEq for Chosen {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Chosen {}

impl PartialOrd for Chosen {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Chosen {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(other.name())
    }
}
