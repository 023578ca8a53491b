//! A client other than Claude Code, as data and a few functions. `install`, `doctor`, the hooks and
//! the verdict table all work from this description.

pub mod hidden;
pub mod patch;
mod place;
mod registration;
mod tool;

use std::path::{Path, PathBuf};
use std::time::Instant;

pub use self::place::{Location, home_or};
pub use self::registration::{Hook, HookTable, Registration};
pub use self::tool::{Tool, lines_between, lines_from, text_search};
use super::hooks::Program;
use super::{CLIENT_FLAG, Client, Reading, SettingsPlace};
use crate::base::state;
use crate::steer::call::Placed;
use crate::steer::event::{Event, Intent, Outcome, Start};
use crate::steer::rule::{HookOutput, Rule, require};
use crate::workspace::{Host, Pattern, Workspace, git};

/// Most clients cut a tool's result at about this size.
const MOST_OUTPUT_BYTES: u64 = 30_000;

pub struct Agent {
    /// What follows `--client`.
    pub name: &'static str,
    pub title: &'static str,
    /// Its command, by which it is known to be present before it has made its folder.
    pub command: &'static str,
    /// Where the user's settings are.
    pub folder: fn() -> Option<PathBuf>,
    /// The file that holds the hooks, or that is the plugin.
    pub hooks_file: Location,
    pub registration: Registration,
    /// What the user must still do after `install`, as a sentence.
    pub next_step: &'static str,
    /// Reads what the client sends to a hook.
    pub decode: fn(&str) -> Result<Message, Rule>,
    /// The reply that denies a call or adds context. It never allows.
    pub reply: fn(&Event, &HookOutput) -> String,
    /// Whether it sent this payload to a hook that was registered with Claude Code.
    pub borrows_hook: Option<fn(&str) -> bool>,
    /// What its settings keep from its agent, as absolute patterns.
    pub hidden_paths: fn(&Workspace) -> Vec<Pattern>,
    /// One of these is set in the shell that it gives its agent.
    pub shell_variables: &'static [&'static str],
    /// Names the folder that it was started in, to the programs that it starts.
    pub launch_variable: Option<&'static str>,
    /// Its payloads as templates, with which `codegraph eval` plays the verdict table.
    pub samples: &'static str,
}

/// A payload in the words of no client.
#[derive(Default)]
pub struct Message {
    /// The client's name for the event.
    pub event: String,
    pub cwd: PathBuf,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub call_id: Option<String>,
    /// Why a session starts, such as `compact`.
    pub source: Option<String>,
    pub prompt: Option<String>,
    pub tool: Option<Tool>,
    /// What the tool printed, with the hits of a search as `path:line:text`.
    pub output: String,
}

impl Agent {
    /// The arguments with which its hooks are run.
    pub fn arguments(&self) -> String {
        format!("{CLIENT_FLAG} {}", self.name)
    }

    pub fn path_of(&self, location: &Location, place: SettingsPlace<'_>) -> Option<PathBuf> {
        match place {
            SettingsPlace::User => Some((self.folder)()?.join(location.user)),
            SettingsPlace::Project(root) => Some(root.join(location.project)),
            SettingsPlace::Local(_) => None,
        }
    }

    /// Whether hooks of its own are registered, which then answer in place of Claude Code's.
    pub fn has_own_hooks(&self, cwd: &Path) -> bool {
        let launched_in = self.launch_folder();
        let start = launched_in.as_deref().unwrap_or(cwd);
        let projects = [Some(start), git::worktree_top(start)].into_iter().flatten();
        let places = [SettingsPlace::User].into_iter().chain(projects.map(SettingsPlace::Project));
        let mut texts = places.filter_map(|place| state::read_text(&self.settings_file(place)?));
        texts.any(|text| text.contains(Program::PreToolUse.name()))
    }

    fn read(&self, payload: &str, program: Program, host: Host) -> Reading<Message> {
        let mut message = (self.decode)(payload)?;
        // Cursor and Copilot CLI spell an event in two ways, which differ only in case.
        let is_for_this_hook = |hook: &Hook| {
            hook.program == program && hook.event.eq_ignore_ascii_case(&message.event)
        };
        require(self.registration.hooks().iter().any(is_for_this_hook), Rule::BadInput)?;
        require(message.cwd.is_absolute(), Rule::BadInput)?;
        let event = Event {
            name: message.event.clone(),
            cwd: std::mem::take(&mut message.cwd),
            session_id: message.session_id.take(),
            agent_id: message.agent_id.take(),
            call_id: message.call_id.take(),
            output_limit: MOST_OUTPUT_BYTES,
            host,
            began: Instant::now(),
        };
        Ok((event, message))
    }
}

impl Client for Agent {
    fn read_start(&self, payload: &str, host: Host) -> Reading<Start> {
        let (event, message) = self.read(payload, Program::SessionStart, host)?;
        let start = match message.source.as_deref() {
            _ if event.name.eq_ignore_ascii_case("SubagentStart") => Start::Subagent,
            Some("compact" | "clear") => Start::EmptiedSession,
            _ => Start::Session,
        };
        Ok((event, start))
    }

    fn read_prompt(&self, payload: &str, host: Host) -> Reading<String> {
        let (event, message) = self.read(payload, Program::UserPrompt, host)?;
        Ok((event, message.prompt.ok_or(Rule::BadInput)?))
    }

    fn read_call(&self, payload: &str, host: Host) -> Reading<Placed> {
        match self.read_intent(payload, host)? {
            (event, Intent::Look(call)) => Ok((event, call)),
            (_, Intent::Edit(_)) => Err(Rule::OtherTool),
        }
    }

    fn read_intent(&self, payload: &str, host: Host) -> Reading<Intent> {
        let (event, message) = self.read(payload, Program::PreToolUse, host)?;
        Ok((event, message.tool.ok_or(Rule::OtherTool)?.intent()?))
    }

    fn read_outcome(&self, payload: &str, host: Host) -> Reading<Outcome> {
        let (event, message) = self.read(payload, Program::PostToolUse, host)?;
        Ok((event, message.tool.ok_or(Rule::OtherTool)?.outcome(message.output)?))
    }

    /// Only Claude Code moves its agent into a worktree while the server stays behind.
    fn warn_of_own_call(&self, _: &str) -> Option<String> {
        None
    }

    fn write_verdict(&self, event: &Event, output: &HookOutput) -> String {
        (self.reply)(event, output)
    }

    /// The proxy and the file of shell exports are Claude Code's alone.
    fn prepare_session(&self, _: bool) {}

    fn hidden_paths(&self, workspace: &Workspace) -> Vec<Pattern> {
        (self.hidden_paths)(workspace)
    }

    /// Their users open other folders with `codegraph trust`.
    fn additional_folders(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn settings_file(&self, place: SettingsPlace<'_>) -> Option<PathBuf> {
        self.path_of(&self.hooks_file, place)
    }

    fn servers_file(&self, place: SettingsPlace<'_>) -> Option<PathBuf> {
        match &self.registration {
            Registration::Table(table) => self.path_of(&table.servers_file, place),
            Registration::Plugin(_) => self.settings_file(place),
        }
    }

    fn owns_this_shell(&self) -> bool {
        let is_set = |name: &&str| state::variable(name).is_some_and(|value| value != "0");
        self.shell_variables.iter().any(is_set)
    }

    fn launch_folder(&self) -> Option<PathBuf> {
        state::variable(self.launch_variable?).map(PathBuf::from)
    }
}

/// One line of JSON: `opening`, the text as a string, and the brace that closes the object.
pub fn reply_line(opening: &str, output: &HookOutput) -> String {
    format!("{{{opening}:{}}}\n", serde_json::to_string(&output.text).unwrap_or_default())
}
