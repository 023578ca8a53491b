//! The entry points of the hook binaries. Each reads one event from standard input, prints at most
//! one line, and never fails.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::{env, panic};

use super::agent::Agent;
use super::claude_code::ClaudeCode;
use super::{AGENTS, CLIENT_FLAG, Client, Reading, agent_named};
use crate::base::{programs, state};
use crate::steer::event::{Event, Intent, Start};
use crate::steer::rule::{Decision, Rule, require};
use crate::steer::{account, after_tool, greeting, grounding, originals, pre_tool};
use crate::workspace::Host;

/// When it is set, a hook names its rule on standard error.
pub const EXPLAIN_VARIABLE: &str = "CODEGRAPH_EXPLAIN";

/// A hook binary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Program {
    SessionStart,
    UserPrompt,
    PreToolUse,
    PostToolUse,
}

impl Program {
    pub const ALL: [Self; 4] =
        [Self::SessionStart, Self::UserPrompt, Self::PreToolUse, Self::PostToolUse];

    pub const fn name(self) -> &'static str {
        match self {
            Self::SessionStart => "codegraph-session-start",
            Self::UserPrompt => "codegraph-user-prompt",
            Self::PreToolUse => "codegraph-pre-tool-use",
            Self::PostToolUse => "codegraph-post-tool-use",
        }
    }
}

/// The method that reads the events of one hook, for each kind of client.
struct Readers<T>(fn(&ClaudeCode, &str, Host) -> Reading<T>, fn(&Agent, &str, Host) -> Reading<T>);

/// The client that runs this hook.
#[derive(Clone, Copy)]
enum Sender {
    ClaudeCode,
    Agent(&'static Agent),
    /// It runs a hook that was registered with Claude Code.
    Borrower(&'static Agent),
}

pub fn session_start(host: Host) {
    run(host, Readers(ClaudeCode::read_start, Agent::read_start), |client, event, start| {
        let workspace = event.workspace();
        if start != Start::Subagent {
            client.prepare_session(workspace.as_ref().err() != Some(&Rule::ModeOff));
        }
        greeting::decide(event, start, workspace?)
    });
}

pub fn user_prompt(host: Host) {
    run(host, Readers(ClaudeCode::read_prompt, Agent::read_prompt), |_, event, prompt| {
        grounding::decide(event, &prompt)
    });
}

pub fn pre_tool_use(host: Host) {
    run(
        host,
        Readers(ClaudeCode::read_intent, Agent::read_intent),
        |_, event, intent| match intent {
            Intent::Look(call) => pre_tool::decide(event, call),
            Intent::Edit(paths) => originals::keep(event, &paths).and(Err(Rule::OtherTool)),
        },
    );
}

pub fn post_tool_use(host: Host) {
    run(host, Readers(ClaudeCode::read_outcome, Agent::read_outcome), |_, event, outcome| {
        after_tool::decide(event, outcome)
    });
}

/// The rule that a tool call gets, in this process: for the benchmark.
pub fn pre_tool_use_rule(payload: &str, host: Host) -> &'static str {
    let reading = ClaudeCode.read_call(payload, host);
    let decision = reading.and_then(|(event, call)| pre_tool::decide(&event, call));
    rule_of(&decision).name()
}

/// Where a hook leaves word of its last panic, for `doctor`.
pub fn panic_file() -> PathBuf {
    state::cache_home().join("hook-panic")
}

/// Nothing may escape from here: exit code 2 would block the user's call, and any other would show
/// as a fault.
fn run<T>(host: Host, readers: Readers<T>, decide: fn(&dyn Client, &Event, T) -> Decision) {
    // The message may quote a file, so only the place in this program is kept.
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let _ = state::replace_private(&panic_file(), format!("a panic at {place}").as_bytes());
    }));
    let _ = panic::catch_unwind(|| {
        if env::args_os().nth(1).is_some_and(|argument| argument == "--version") {
            return println!("{}", programs::build(host.extractor_version));
        }
        let rule = rule_of(&respond(host, readers, decide));
        if state::variable(EXPLAIN_VARIABLE).is_some() {
            eprintln!("{}", rule.name());
        }
    });
}

fn respond<T>(
    host: Host,
    readers: Readers<T>,
    decide: fn(&dyn Client, &Event, T) -> Decision,
) -> Decision {
    let mut payload = Vec::with_capacity(4096);
    io::stdin().read_to_end(&mut payload).map_err(|_| Rule::BadInput)?;
    let payload = String::from_utf8_lossy(&payload);
    let sender = sender(&payload)?;
    let (client, reading): (&dyn Client, _) = match sender {
        Sender::ClaudeCode => (&ClaudeCode, readers.0(&ClaudeCode, &payload, host)),
        Sender::Agent(agent) | Sender::Borrower(agent) => (agent, readers.1(agent, &payload, host)),
    };
    if matches!(reading, Err(Rule::OtherTool))
        && let Some(reply) = client.warn_of_own_call(&payload)
    {
        let _ = io::stdout().write_all(reply.as_bytes());
    }
    let (event, details) = reading?;
    if let Sender::Borrower(agent) = sender {
        require(!agent.has_own_hooks(&event.cwd), Rule::AnsweredElsewhere)?;
    }
    let output = decide(client, &event, details)?;
    let _ = io::stdout().write_all(client.write_verdict(&event, &output).as_bytes());
    account::added_context(&event, &output);
    Ok(output)
}

fn sender(payload: &str) -> Result<Sender, Rule> {
    if let Some(name) = env::args_os().skip_while(|argument| argument != CLIENT_FLAG).nth(1) {
        return name.to_str().and_then(agent_named).map(Sender::Agent).ok_or(Rule::BadInput);
    }
    let borrows = |agent: &&Agent| agent.borrows_hook.is_some_and(|is_own| is_own(payload));
    Ok(AGENTS.iter().copied().find(borrows).map_or(Sender::ClaudeCode, Sender::Borrower))
}

fn rule_of(decision: &Decision) -> Rule {
    decision.as_ref().map_or_else(|&rule| rule, |output| output.rule)
}
