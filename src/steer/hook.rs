//! What every hook shares: the client's event in, one line of JSON out, exit 0.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, panic};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::call::parse;
use super::ledger::Ledger;
use super::rule::{Decision, Effect, Rule, Speech, require};
use super::{account, job, programs};
use crate::snapshot::{Graph, Snapshot};
use crate::workspace::trust::{self, Caller};
use crate::workspace::{Mode, Workspace, state};

/// When it is set, a hook names its rule on standard error.
pub const EXPLAIN_VARIABLE: &str = "CODEGRAPH_EXPLAIN";

/// What the client sends. A tool's input and output are parsed only once they are known to matter.
#[derive(Deserialize)]
pub(super) struct Event<'a> {
    pub hook_event_name: String,
    pub cwd: PathBuf,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    pub source: Option<String>,
    pub prompt: Option<String>,
    #[serde(default)]
    pub tool_name: String,
    pub tool_use_id: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    #[serde(borrow)]
    tool_response: Option<&'a RawValue>,
    #[serde(skip, default = "Instant::now")]
    pub began: Instant,
}

/// Nothing may escape from here: exit code 2 would block the user's call, and any other would show
/// as a fault.
pub(super) fn run(events: &'static [&str], decide: fn(&Event<'_>) -> Decision) {
    panic::set_hook(Box::new(|_| {}));
    let _ = panic::catch_unwind(|| {
        if env::args_os().nth(1).is_some_and(|argument| argument == "--version") {
            return println!("{}", programs::build());
        }
        let rule = rule_of(&respond(events, decide));
        if state::variable(EXPLAIN_VARIABLE).is_some() {
            eprintln!("{}", rule.name());
        }
    });
}

pub(super) fn rule_of(decision: &Decision) -> Rule {
    decision.as_ref().map_or_else(|&rule| rule, |speech| speech.rule)
}

fn respond(events: &[&str], decide: fn(&Event<'_>) -> Decision) -> Decision {
    let mut input = Vec::with_capacity(4096);
    io::stdin().read_to_end(&mut input).map_err(|_| Rule::BadInput)?;
    let input = String::from_utf8_lossy(&input);
    let event: Event<'_> = parse(&input)?;
    require(
        events.contains(&event.hook_event_name.as_str()) && event.cwd.is_absolute(),
        Rule::BadInput,
    )?;
    let speech = decide(&event)?;
    let _ = io::stdout().write_all(reply(&event.hook_event_name, &speech).as_bytes());
    account::added_context(&event, &speech);
    Ok(speech)
}

fn reply(event_name: &str, speech: &Speech) -> String {
    let field = match speech.rule.effect() {
        Effect::Deny => r#""permissionDecision":"deny","permissionDecisionReason""#,
        Effect::Add | Effect::Pass => r#""additionalContext""#,
    };
    let text = serde_json::to_string(&speech.text).unwrap_or_default();
    format!("{{\"hookSpecificOutput\":{{\"hookEventName\":\"{event_name}\",{field}:{text}}}}}\n")
}

impl Event<'_> {
    pub fn tool_input(&self) -> &str {
        self.tool_input.map_or("", RawValue::get)
    }

    pub fn tool_response(&self) -> &str {
        self.tool_response.map_or("", RawValue::get)
    }

    pub fn workspace(&self) -> Result<Workspace, Rule> {
        workspace_around(&self.cwd)
    }

    pub fn ledger(&self, workspace: &Workspace) -> Result<Ledger, Rule> {
        Ledger::open(
            workspace,
            self.session_id.as_deref().ok_or(Rule::NoState)?,
            self.agent_id.as_deref(),
        )
    }
}

/// The workspace that the commands would use from this folder, unless its hooks are off.
pub(super) fn workspace_around(cwd: &Path) -> Result<Workspace, Rule> {
    let workspace = open(cwd, Caller::Person).ok_or(Rule::NoIndex)?;
    require(workspace.config.mode != Mode::Off, Rule::ModeOff)?;
    Ok(workspace)
}

/// Lends the snapshot as it stands. Before anything of it is shown, [`require_permitted`] must
/// agree.
pub(super) fn with_graph<T>(
    workspace: &Workspace,
    work: impl FnOnce(Graph<'_>) -> Result<T, Rule>,
) -> Result<T, Rule> {
    let snapshot = Snapshot::open(&workspace.snapshot_path()).map_err(|_| Rule::NoIndex)?;
    work(snapshot.graph().map_err(|_| Rule::NoIndex)?)
}

/// What the commands would refuse an agent, a hook must not tell it. A call that passes anyway is
/// spared this cost.
pub(super) fn require_permitted(workspace: &Workspace, graph: Graph<'_>) -> Result<(), Rule> {
    require_trusted(workspace)?;
    let rules = workspace.deny_rules();
    if graph.deny_fingerprint() == rules.fingerprint() {
        return Ok(());
    }
    // A snapshot from before a rule was added may hold files that it hides. Most rules, as for
    // `.env`, hide no source.
    job::start_refresh(workspace);
    require(!graph.files().any(|file| rules.denies(file.path())), Rule::DenyRulesChanged)
}

pub(super) fn require_trusted(workspace: &Workspace) -> Result<(), Rule> {
    require(open(&workspace.standpoint, Caller::Agent).is_some(), Rule::OutsideRoot)
}

fn open(cwd: &Path, caller: Caller) -> Option<Workspace> {
    trust::open(state::variable("CODEGRAPH_ROOT").as_deref().map(Path::new), cwd, caller).ok()
}
