//! The entry points of the hook binaries. Each reads one event from standard input, prints at most
//! one line, and never fails.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::{env, panic};

use super::{CLIENTS, Client, Reading};
use crate::base::{programs, state};
use crate::steer::event::{Event, Start};
use crate::steer::rule::{Decision, Rule};
use crate::steer::{account, after_tool, greeting, grounding, pre_tool};
use crate::workspace::Host;

/// When it is set, a hook names its rule on standard error.
pub const EXPLAIN_VARIABLE: &str = "CODEGRAPH_EXPLAIN";

/// The method of a client that reads the events of one hook.
type Reader<T> = fn(&'static dyn Client, &str, Host) -> Reading<T>;

pub fn session_start(host: Host) {
    run(host, Client::read_start, |client, event, start| {
        let workspace = event.workspace();
        if start != Start::Subagent {
            client.prepare_session(workspace.as_ref().err() != Some(&Rule::ModeOff));
        }
        greeting::decide(event, start, workspace?)
    });
}

pub fn user_prompt(host: Host) {
    run(host, Client::read_prompt, |_, event, prompt| grounding::decide(event, &prompt));
}

pub fn pre_tool_use(host: Host) {
    run(host, Client::read_call, |_, event, call| pre_tool::decide(event, call));
}

pub fn post_tool_use(host: Host) {
    run(host, Client::read_outcome, |_, event, outcome| after_tool::decide(event, outcome));
}

/// The rule that a tool call gets, in this process: for the benchmark.
pub fn pre_tool_use_rule(payload: &str, host: Host) -> &'static str {
    let reading = read(payload, host, Client::read_call);
    let decision = reading.and_then(|(_, (event, call))| pre_tool::decide(&event, call));
    rule_of(&decision).name()
}

/// Where a hook leaves word of its last panic, for `doctor`.
pub fn panic_file() -> PathBuf {
    state::cache_home().join("hook-panic")
}

/// Nothing may escape from here: exit code 2 would block the user's call, and any other would show
/// as a fault.
fn run<T>(host: Host, reader: Reader<T>, decide: fn(&dyn Client, &Event, T) -> Decision) {
    // The message may quote a file, so only the place in this program is kept.
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let _ = state::replace_private(&panic_file(), format!("a panic at {place}").as_bytes());
    }));
    let _ = panic::catch_unwind(|| {
        if env::args_os().nth(1).is_some_and(|argument| argument == "--version") {
            return println!("{}", programs::build(host.extractor_version));
        }
        let rule = rule_of(&respond(host, reader, decide));
        if state::variable(EXPLAIN_VARIABLE).is_some() {
            eprintln!("{}", rule.name());
        }
    });
}

fn respond<T>(
    host: Host,
    reader: Reader<T>,
    decide: fn(&dyn Client, &Event, T) -> Decision,
) -> Decision {
    let mut payload = Vec::with_capacity(4096);
    io::stdin().read_to_end(&mut payload).map_err(|_| Rule::BadInput)?;
    let payload = String::from_utf8_lossy(&payload);
    let reading = read(&payload, host, reader);
    if matches!(reading, Err(Rule::OtherTool))
        && let Some(reply) = CLIENTS.iter().find_map(|client| client.warn_of_own_call(&payload))
    {
        let _ = io::stdout().write_all(reply.as_bytes());
    }
    let (client, (event, details)) = reading?;
    let output = decide(client, &event, details)?;
    let _ = io::stdout().write_all(client.write_verdict(&event, &output).as_bytes());
    account::added_context(&event, &output);
    Ok(output)
}

/// The payload belongs to the first client that recognises it.
fn read<T>(
    payload: &str,
    host: Host,
    reader: Reader<T>,
) -> Result<(&'static dyn Client, (Event, T)), Rule> {
    for &client in CLIENTS {
        match reader(client, payload, host) {
            Err(Rule::BadInput) => {}
            reading => return Ok((client, reading?)),
        }
    }
    Err(Rule::BadInput)
}

fn rule_of(decision: &Decision) -> Rule {
    decision.as_ref().map_or_else(|&rule| rule, |output| output.rule)
}
