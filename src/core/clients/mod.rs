//! The agents' clients: a folder for each, with its wire format, its deny rules and where its
//! settings live. To add one is to describe it as an [`Agent`] and to list it in [`AGENTS`].

pub mod agent;
pub mod claude_code;
mod codex;
mod copilot;
mod cursor;
mod deny;
mod gemini;
pub mod hooks;
mod json;
mod opencode;
mod pi;
pub mod plugin;

use std::path::{Path, PathBuf};

use self::agent::Agent;
use crate::steer::call::Placed;
use crate::steer::event::{Event, Intent, Outcome, Start};
use crate::steer::rule::{HookOutput, Rule};
use crate::workspace::trust::Caller;
use crate::workspace::{Host, Pattern, Workspace};

/// Tells a hook whose payload it reads. Without it, the hook was registered with Claude Code.
pub const CLIENT_FLAG: &str = "--client";

/// Every client but Claude Code, which has much that no other has.
pub static AGENTS: &[&Agent] = &[
    &codex::CODEX,
    &gemini::GEMINI,
    &copilot::COPILOT,
    &cursor::CURSOR,
    &opencode::OPENCODE,
    &pi::PI,
];

/// The clients that implement [`Client`] by hand.
pub static CLIENTS: &[&dyn Client] = &[&claude_code::ClaudeCode];

/// An event with what happened in it, or the rule by which it passes unanswered.
pub type Reading<T> = Result<(Event, T), Rule>;

/// Each `read_` method takes a hook's standard input. It gives [`Rule::BadInput`] for a payload
/// that is not this client's, or not for that hook.
///
/// A `dyn Client` links every method that it has. Those that only one hook needs require `Sized`,
/// which keeps them out of the other hooks' binaries.
pub trait Client: Sync {
    fn read_start(&self, payload: &str, host: Host) -> Reading<Start>
    where
        Self: Sized;

    fn read_prompt(&self, payload: &str, host: Host) -> Reading<String>
    where
        Self: Sized;

    fn read_call(&self, payload: &str, host: Host) -> Reading<Placed>
    where
        Self: Sized;

    /// A client that reports a file's former text after an edit has nothing to announce but calls.
    fn read_intent(&self, payload: &str, host: Host) -> Reading<Intent>
    where
        Self: Sized,
    {
        self.read_call(payload, host).map(|(event, call)| (event, Intent::Look(call)))
    }

    fn read_outcome(&self, payload: &str, host: Host) -> Reading<Outcome>
    where
        Self: Sized;

    /// What a hook prints when the agent calls our MCP server from another worktree. The server
    /// stays where the client was started.
    fn warn_of_own_call(&self, payload: &str) -> Option<String>;

    /// What a hook prints to deny a call or to add context.
    fn write_verdict(&self, event: &Event, output: &HookOutput) -> String;

    /// Does what a new session needs besides its greeting.
    fn prepare_session(&self, are_hooks_on: bool);

    /// What its settings keep from its agent, as absolute patterns.
    fn hidden_paths(&self, workspace: &Workspace) -> Vec<Pattern>;

    /// The folders outside the project that its user's settings open to its agent.
    fn additional_folders(&self) -> Vec<PathBuf>;

    /// The file with its hooks and permissions. `None` for the user's when there is no home folder.
    fn settings_file(&self, place: SettingsPlace<'_>) -> Option<PathBuf>;

    /// The file that lists its MCP servers.
    fn servers_file(&self, place: SettingsPlace<'_>) -> Option<PathBuf>;

    /// Whether this process runs in the shell that the client gives its agent.
    fn owns_this_shell(&self) -> bool;

    /// The folder that it was started in, if it started this process.
    fn launch_folder(&self) -> Option<PathBuf>;
}

/// Whose settings are meant, with the root of the project where that matters.
#[derive(Clone, Copy)]
pub enum SettingsPlace<'a> {
    User,
    /// Checked in and shared with the team.
    Project(&'a Path),
    /// The user's own for one project.
    Local(&'a Path),
}

/// `extractor_version` is the number that the build script of the binaries derives.
pub const fn host(extractor_version: &str) -> Host {
    let Ok(extractor_version) = u32::from_str_radix(extractor_version, 10) else {
        panic!("the build script sets a number")
    };
    Host { extractor_version, hidden_paths, launch_folder, additional_folders }
}

pub fn agent_named(name: &str) -> Option<&'static Agent> {
    AGENTS.iter().copied().find(|agent| agent.name == name)
}

fn all() -> impl Iterator<Item = &'static dyn Client> {
    CLIENTS.iter().copied().chain(AGENTS.iter().map(|&agent| agent as &dyn Client))
}

/// Who is running this process.
pub fn caller() -> Caller {
    if all().any(|client| client.owns_this_shell()) { Caller::Agent } else { Caller::Person }
}

/// One index serves every agent, so what is hidden from any of them is hidden from all.
fn hidden_paths(workspace: &Workspace) -> Vec<Pattern> {
    all().flat_map(|client| client.hidden_paths(workspace)).collect()
}

fn additional_folders() -> Vec<PathBuf> {
    all().flat_map(|client| client.additional_folders()).collect()
}

fn launch_folder() -> Option<PathBuf> {
    all().find_map(|client| client.launch_folder())
}
