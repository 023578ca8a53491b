//! What one agent of one session has been denied and told.
//!
//! A ledger is a file that is only ever appended to, so the hooks of parallel calls need no lock.
//! It holds hashes alone.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use super::rule::Rule;
use crate::base::state;
use crate::workspace::Workspace;

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// What a denial or a fact is about, whatever words the call used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Topic(u64);

impl Topic {
    pub fn of(parts: &[&str]) -> Self {
        Self(state::stable_hash(parts.join("\0").as_bytes()))
    }

    /// The outline of a file.
    pub fn outline(root: &str, path: &str) -> Self {
        Self::of(&["outline", root, path])
    }

    /// Any read of a file.
    pub fn file(root: &str, path: &str) -> Self {
        Self::of(&["file", root, path])
    }
}

#[derive(Default)]
pub struct Ledger {
    path: PathBuf,
    denials: Vec<Denial>,
    told: Vec<Topic>,
    /// Outlines that came with the denial of a chain, besides the one that it is known by.
    outlines: Vec<Topic>,
    /// Files, each with the denial that pointed the agent to it.
    leads: Vec<(Topic, Topic)>,
}

struct Denial {
    topic: Topic,
    tool_use: Topic,
    overridden: bool,
}

impl Denial {
    /// With two installs, two hooks see the very same call. That is no override.
    fn is_overridden_by(&self, tool_use: Topic) -> bool {
        self.tool_use != tool_use || tool_use == tool_use_topic(None)
    }
}

impl Ledger {
    pub fn open(workspace: &Workspace, session: &str, agent: Option<&str>) -> Result<Self, Rule> {
        let path = folder(workspace)
            .join(format!("{:016x}", Topic::of(&[session, agent.unwrap_or_default()]).0));
        match fs::read(&path) {
            Ok(bytes) => Ok(Self { path, ..Self::read(&String::from_utf8_lossy(&bytes)) }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Ok(Self { path, ..Self::default() })
            }
            Err(_) => Err(Rule::NoState),
        }
    }

    fn read(records: &str) -> Self {
        let mut ledger = Self::default();
        for record in records.lines() {
            let mut fields = record.split(' ');
            let kind = fields.next().unwrap_or_default();
            let mut topic = || Some(Topic(u64::from_str_radix(fields.next()?, 16).ok()?));
            match (kind, topic(), topic()) {
                ("told", Some(topic), _) => ledger.told.push(topic),
                ("outlined", Some(topic), _) => ledger.outlines.push(topic),
                ("lead", Some(file), Some(denial)) => ledger.leads.push((file, denial)),
                ("denied", Some(topic), Some(tool_use)) if !ledger.was_denied(topic) => {
                    ledger.denials.push(Denial { topic, tool_use, overridden: false });
                }
                ("again", Some(topic), Some(tool_use)) => {
                    for denial in ledger.denials.iter_mut().filter(|denial| denial.topic == topic) {
                        denial.overridden |= denial.is_overridden_by(tool_use);
                    }
                }
                _ => {}
            }
        }
        ledger
    }

    pub fn was_denied(&self, topic: Topic) -> bool {
        self.denials.iter().any(|denial| denial.topic == topic) || self.outlines.contains(&topic)
    }

    pub fn was_told(&self, topic: Topic) -> bool {
        self.told.contains(&topic)
    }

    /// Whether this call is the first to repeat a denied one.
    pub fn is_override(&self, topic: Topic, tool_use: Option<&str>) -> bool {
        self.standing(topic).is_some_and(|denial| denial.is_overridden_by(tool_use_topic(tool_use)))
    }

    /// The last denial that pointed the agent to this file, and was not overridden.
    pub fn denial_behind(&self, file: Topic) -> Option<Topic> {
        let mut leads = self
            .leads
            .iter()
            .rev()
            .filter(|&&(to, denial)| to == file && self.standing(denial).is_some());
        leads.next().map(|&(_, denial)| denial)
    }

    /// Tells a denial from those of other agents, in the usage log.
    pub fn id_of(&self, topic: Topic) -> String {
        format!("{:x}", topic.0 ^ state::stable_hash(self.path.as_os_str().as_encoded_bytes()))
    }

    fn standing(&self, topic: Topic) -> Option<&Denial> {
        self.denials.iter().find(|denial| denial.topic == topic && !denial.overridden)
    }

    pub fn overrode_twice_in_a_row(&self) -> bool {
        self.denials.windows(2).any(|pair| pair.iter().all(|denial| denial.overridden))
    }

    /// A denial that could not be recorded would be given again and again, so then there must be
    /// none.
    pub fn record_denial(
        &self,
        topic: Topic,
        tool_use: Option<&str>,
        leads: &[Topic],
    ) -> Result<(), Rule> {
        let leads: String =
            leads.iter().map(|file| format!("\nlead {:x} {:x}", file.0, topic.0)).collect();
        self.append(&format!("\ndenied {:x} {:x}{leads}", topic.0, tool_use_topic(tool_use).0))
    }

    pub fn record_outline(&self, topic: Topic) -> Result<(), Rule> {
        self.append(&format!("\noutlined {:x}", topic.0))
    }

    pub fn record_repeat(&self, topic: Topic, tool_use: Option<&str>) -> Result<(), Rule> {
        self.append(&format!("\nagain {:x} {:x}", topic.0, tool_use_topic(tool_use).0))
    }

    pub fn record_told(&self, topics: impl IntoIterator<Item = Topic>) -> Result<(), Rule> {
        let mut records = String::new();
        for topic in topics {
            let _ = write!(records, "\ntold {:x}", topic.0);
        }
        self.append(&records)
    }

    /// Each record starts its own line, so one that was cut off spoils no later one.
    fn append(&self, records: &str) -> Result<(), Rule> {
        state::append_private(&self.path, records.as_bytes()).map_err(|_| Rule::NoState)
    }

    pub fn forget(self) {
        let _ = fs::remove_file(self.path);
    }
}

fn tool_use_topic(id: Option<&str>) -> Topic {
    Topic::of(&[id.unwrap_or_default()])
}

pub(super) fn folder(workspace: &Workspace) -> PathBuf {
    workspace
        .state_home
        .as_ref()
        .map_or_else(state::cache_home, |home| home.join("cache"))
        .join("sessions")
}

/// Removes the ledgers of sessions that ended long ago.
pub fn prune(workspace: &Workspace) {
    state::remove_older_than(&folder(workspace), KEPT_FOR);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overrides_count_only_for_denials_that_follow_each_other() {
        let is_muted =
            |records: &str| Ledger::read(&records.replace(',', "\n")).overrode_twice_in_a_row();
        assert!(is_muted("denied a 1,again a 2,denied b 3,again b 4"));
        assert!(is_muted("denied a 1,denied b 2,again b 3,again a 4"));
        assert!(!is_muted("denied a 1,again a 2,denied b 3,denied c 4,again c 5"));
        assert!(!is_muted("denied a 1,denied a 1,again a 2"));
        assert!(!is_muted("denied a 1,again a 1,denied b 2,again b 2"));
    }

    #[test]
    fn a_damaged_record_spoils_no_other() {
        let ledger = Ledger::read("denied a\n\u{fffd}\u{fffd}\ntold zz\ndenied b 1\ntold c");
        assert!(
            !ledger.was_denied(Topic(0xa))
                && ledger.was_denied(Topic(0xb))
                && ledger.was_told(Topic(0xc))
        );
    }
}
