//! codegraph's entry among the MCP servers of somebody else's TOML file.
//!
//! Whole lines are added and removed, which leaves every other byte as it was. An edit stands only
//! if the file then parses to what it did before, but for our entry.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use toml::{Table, Value};

use crate::setup::change::{FileChange, read};
use crate::setup::registration::SERVER_NAME;
use crate::setup::server::{ServerStatus, is_own};

const LIST: &str = "mcp_servers";

pub struct TomlServers {
    /// `None` for a file that does not exist yet.
    before: Option<String>,
    text: String,
    parsed: Table,
}

impl TomlServers {
    pub fn open(path: &Path) -> Result<Self> {
        let before = read(path)?.map(String::from_utf8).transpose();
        let before =
            before.with_context(|| format!("{} is not UTF-8; save it so", path.display()))?;
        Self::of(before).map_err(|fault| anyhow!("{}, {fault}; fix that line", path.display()))
    }

    /// The error names the line without quoting it, as it may hold a key.
    fn of(before: Option<String>) -> Result<Self, String> {
        let text = before.clone().unwrap_or_default();
        let parsed = text.parse::<Table>().map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = text.bytes().take(start).filter(|&byte| byte == b'\n').count() + 1;
            format!("line {line}: {}", error.message())
        })?;
        Ok(Self { before, text, parsed })
    }

    pub fn status(&self) -> ServerStatus {
        let Some(entry) = entry_in(&self.parsed) else { return ServerStatus::Absent };
        let first_argument = entry.get("args").and_then(|list| list.get(0)?.as_str());
        match entry.get("command").and_then(Value::as_str).zip(first_argument) {
            Some((command, argument)) if is_own(command, argument) => {
                ServerStatus::Ours(command.into())
            }
            _ => ServerStatus::Foreign,
        }
    }

    /// Of an entry that is there, only the command changes.
    pub fn register(&mut self, entry: &serde_json::Value) -> Result<()> {
        let mut entry = Table::try_from(entry)?;
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let line_of = |(key, value): (&String, &Value)| format!("{key} = {value}{newline}");
        let text = match entry_in(&self.parsed).and_then(Value::as_table) {
            Some(present) => {
                entry.retain(|key, _| key == "command");
                let command: String = entry.iter().map(line_of).collect();
                entry = present.clone().into_iter().chain(entry).collect();
                let updated = |(line, is_ours): (&str, bool)| match line.split_once('=') {
                    Some((key, _)) if is_ours && key.trim() == "command" => command.clone(),
                    _ => line.into(),
                };
                self.lines().into_iter().map(updated).collect()
            }
            None => {
                let gap = if self.text.is_empty() { "" } else { newline };
                let fields: String = entry.iter().map(line_of).collect();
                format!("{}{gap}[{LIST}.{SERVER_NAME}]{newline}{fields}", self.text)
            }
        };
        self.accept(text, Some(&entry.into()))
    }

    pub fn unregister(&mut self) -> Result<()> {
        let mut text = String::new();
        let mut has_begun = false;
        for (line, is_ours) in self.lines() {
            let is_kept = !is_ours || line.trim().is_empty() || line.trim_start().starts_with('#');
            if is_kept {
                text += line;
            } else if !std::mem::replace(&mut has_begun, true)
                && let Some(gap) = ["\r\n\r\n", "\n\n"].iter().find(|gap| text.ends_with(**gap))
            {
                // This is the blank line that came with the entry.
                text.truncate(text.len() - gap.len() / 2);
            }
        }
        self.accept(text, None)
    }

    /// A file that held nothing else goes.
    pub fn change(&self, path: &Path) -> FileChange {
        let is_edited = self.before.as_deref().unwrap_or_default() != self.text;
        let after = match is_edited {
            true if self.text.is_empty() && !path.is_symlink() => None,
            true => Some(self.text.clone()),
            false => self.before.clone(),
        };
        let [before, after] = [self.before.clone(), after].map(|text| text.map(Vec::from));
        FileChange { path: path.into(), before, after, is_ours: false }
    }

    /// Each line with its end, and whether it lies in our table or in one below it.
    fn lines(&self) -> Vec<(&str, bool)> {
        let mut is_ours = false;
        let mut lines = Vec::new();
        for line in self.text.split_inclusive('\n') {
            if line.trim_start().starts_with('[')
                && let Ok(header) = line.parse::<Table>()
            {
                is_ours = entry_in(&header).is_some();
            }
            lines.push((line, is_ours));
        }
        lines
    }

    fn accept(&mut self, text: String, entry: Option<&Value>) -> Result<()> {
        let parsed = text.parse::<Table>().ok().filter(|parsed| entry_in(parsed) == entry);
        ensure!(
            parsed.as_ref().is_some_and(|parsed| the_rest(parsed) == the_rest(&self.parsed)),
            "its servers are not written as tables such as [{LIST}.{SERVER_NAME}]; write them so"
        );
        self.text = text;
        self.parsed = parsed.unwrap_or_default();
        Ok(())
    }
}

fn entry_in(config: &Table) -> Option<&Value> {
    config.get(LIST)?.get(SERVER_NAME)
}

fn the_rest(config: &Table) -> Table {
    let mut rest = config.clone();
    if let Some(Value::Table(servers)) = rest.get_mut(LIST) {
        servers.remove(SERVER_NAME);
        if servers.is_empty() {
            rest.remove(LIST);
        }
    }
    rest
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn registered(text: &str, command: &str) -> Result<TomlServers> {
        let mut file = TomlServers::of(Some(text.into())).map_err(|fault| anyhow!(fault))?;
        file.register(&json!({"command": command, "args": ["mcp"]}))?;
        Ok(file)
    }

    #[test]
    fn every_other_byte_survives() {
        for text in ["", "# Mine.\r\nmodel  = 'a'\r\n", "[mcp_servers.x]\nargs = [\n]\n\n# End.\n"]
        {
            let mut file = registered(text, "C:/it's/codegraph").unwrap();
            assert!(file.text.starts_with(text));
            assert!(file.status() == ServerStatus::Ours("C:/it's/codegraph".into()));
            file.unregister().unwrap();
            assert_eq!(file.text, text);
        }
    }

    #[test]
    fn what_the_user_added_stays_until_the_entry_goes() {
        let text = "[mcp_servers.\"codegraph\"]\ncommand = '/old/codegraph'\nargs = ['mcp']\n\
                    [mcp_servers.codegraph.env]\nA = 'b'\n# Theirs.\n[other]\ncommand = 'c'\n";
        let mut file = registered(text, "/new/codegraph").unwrap();
        assert_eq!(file.text, text.replace("'/old/codegraph'", "\"/new/codegraph\""));
        file.unregister().unwrap();
        assert_eq!(file.text, "# Theirs.\n[other]\ncommand = 'c'\n");
    }

    #[test]
    fn a_shape_that_cannot_be_extended_is_named() {
        let fault = |text| registered(text, "codegraph").err().unwrap().to_string();
        assert!(fault("mcp_servers = { x = { command = 'x' } }").contains("not written as tables"));
        assert!(fault("a = 1\nb = SECRET").starts_with("line 2"));
    }
}
