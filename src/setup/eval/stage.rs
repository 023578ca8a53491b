//! Plays steps to the real hook binaries as the client would, with a scratch home and scratch
//! state.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::samples::Samples;
use super::table::{self, Step};
use crate::base::{programs, state};
use crate::clients::CLIENT_FLAG;
use crate::clients::agent::Agent;
use crate::clients::hooks::{EXPLAIN_VARIABLE, Program};
use crate::setup::Chosen;
use crate::setup::registration::HOOKS;
use crate::steer::DEADLINE_VARIABLE;
use crate::steer::rule::{Effect, Rule};
use crate::workspace::Mode;

/// A verdict must not depend on how busy the machine is.
const PATIENT_DEADLINE_MS: &str = "60000";

/// An indexed repository.
pub struct Stage {
    binaries: PathBuf,
    root: PathBuf,
    scratch: TempDir,
}

/// One conversation on a stage.
pub struct Session<'a> {
    pub stage: &'a Stage,
    pub id: String,
    pub mode: Mode,
    pub client: Chosen,
}

/// What the client would make of a hook's run.
pub struct HookOutput {
    pub verdict: Effect,
    pub rule: Rule,
    pub text: String,
}

impl Stage {
    pub fn of_fixture(binaries: &Path, name: &str) -> Result<Self> {
        let scratch = scratch()?;
        let root = dunce::canonicalize(scratch.path())?.join(name);
        // This is all of a git worktree that codegraph looks for, so the machine needs no git.
        for (path, text) in table::fixture(name)?.chain([(".git/HEAD", "ref: refs/heads/main\n")]) {
            append(&root, path, &text.replace("\r\n", "\n"))?;
        }
        Self { binaries: binaries.into(), root, scratch }.indexed()
    }

    pub fn of_repository(binaries: &Path, root: &Path) -> Result<Self> {
        Self { binaries: binaries.into(), root: root.into(), scratch: scratch()? }.indexed()
    }

    fn indexed(self) -> Result<Self> {
        self.index().map(|()| self)
    }

    fn index(&self) -> Result<()> {
        let output = run(self.command(programs::MAIN).arg("index"), "")?;
        ensure!(
            output.status.code().is_some_and(|code| code < 2),
            "{}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(())
    }

    /// A shell would take the backslashes of a Windows path for escapes.
    fn with_root_in_command(&self, step: &Step) -> Step {
        let mut step = step.clone();
        if let Step::Bash(command) | Step::AfterBash { command, .. } = &mut step {
            let root = self.root.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            *command = command.replace("{ROOT}", &root);
        }
        step
    }

    /// The user's own settings and options stay out, so that a table means the same on every
    /// machine.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(programs::in_folder(&self.binaries, program));
        command.current_dir(&self.root).env_clear();
        command.envs(
            ["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))),
        );
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, self.scratch.path().join("home"))));
        command
            .env("CODEGRAPH_HOME", self.scratch.path().join("state"))
            .env("CODEGRAPH_ROOT", &self.root);
        command
    }
}

fn scratch() -> Result<TempDir> {
    tempfile::Builder::new()
        .prefix("codegraph-eval-")
        .tempdir()
        .context("cannot create a temporary folder; set TMPDIR")
}

fn inside(root: &Path, path: &str) -> Result<PathBuf> {
    let is_plain = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(is_plain, "{path} must be a path inside the fixture");
    Ok(root.join(path))
}

fn append(root: &Path, path: &str, text: &str) -> Result<()> {
    Ok(state::append_private(&inside(root, path)?, text.as_bytes())?)
}

fn run(command: &mut Command, input: &str) -> Result<Output> {
    let program = Path::new(command.get_program()).display().to_string();
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.with_context(|| format!("cannot run {program}"))?;
    // A program that exits without reading is judged by what it printed.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
    Ok(child.wait_with_output()?)
}

impl Session<'_> {
    /// `None` for a step that sends no event.
    pub fn play(
        &self,
        step: &Step,
        fields: &Map<String, Value>,
        env: &BTreeMap<String, String>,
    ) -> Result<Option<HookOutput>> {
        let step = &self.stage.with_root_in_command(step);
        if let Chosen::Other(agent) = self.client {
            return self.play_as(agent, step, fields, env);
        }
        let Some((event, mut payload)) = self.act(step)? else { return Ok(None) };
        if let Value::Object(payload) = &mut payload {
            let common =
                [("session_id", self.id.as_str()), ("cwd", "{ROOT}"), ("hook_event_name", event)];
            payload.extend(common.map(|(key, value)| (key.to_owned(), value.into())));
            payload.extend(fields.clone());
        }
        let hook =
            HOOKS.iter().find(|hook| hook.event == event).context("no hook takes this event")?;
        let mut command = self.stage.command(hook.program);
        command.env("CLAUDECODE", "1").env("CLAUDE_PROJECT_DIR", &self.stage.root);
        let read = |reply: &Value| read_claude_reply(reply, event);
        self.send(&mut command, &payload, env, read).map(Some)
    }

    /// An edit is announced before it is made, as these clients do not report the former text.
    fn play_as(
        &self,
        agent: &Agent,
        step: &Step,
        fields: &Map<String, Value>,
        env: &BTreeMap<String, String>,
    ) -> Result<Option<HookOutput>> {
        let samples = Samples::of(agent)?;
        let send = |program: &str, payload: &Value| {
            let mut command = self.stage.command(program);
            command.args([CLIENT_FLAG, agent.name]);
            command.envs(agent.launch_variable.map(|name| (name, &self.stage.root)));
            self.send(&mut command, payload, env, |reply| samples.read_reply(reply))
        };
        let mut payloads = samples.payloads(step, &self.id, fields).unwrap_or_default();
        let last = payloads.pop();
        for announcement in &payloads {
            send(Program::PreToolUse.name(), announcement)?;
        }
        let Some((event, _)) = self.act(step)? else { return Ok(None) };
        let hook = HOOKS.iter().find(|hook| hook.event == event);
        let (hook, payload) = hook.zip(last).context("the client has no such event")?;
        send(hook.program, &payload).map(Some)
    }

    /// A payload that is a text is sent as it stands.
    fn send(
        &self,
        command: &mut Command,
        payload: &Value,
        env: &BTreeMap<String, String>,
        read_reply: impl Fn(&Value) -> Result<(Effect, String)>,
    ) -> Result<HookOutput> {
        let root = Value::from(self.stage.root.to_string_lossy()).to_string();
        let input = payload.as_str().map_or_else(|| payload.to_string(), String::from);
        let input = input.replace("{ROOT}", &root[1..root.len() - 1]);
        // No refresh may go on behind the back of a later step.
        command.env("CODEGRAPH_AUTO_INDEX", "0").env(DEADLINE_VARIABLE, PATIENT_DEADLINE_MS);
        command.env(EXPLAIN_VARIABLE, "1").env("CODEGRAPH_MODE", self.mode.name());
        let output = run(command.envs(env), &input)?;
        let program = Path::new(command.get_program()).file_stem().unwrap_or_default().display();
        HookOutput::read(&output, read_reply).with_context(|| format!("{program} does not work"))
    }

    /// Does what the step does to the repository, and gives its event.
    fn act(&self, step: &Step) -> Result<Option<(&'static str, Value)>> {
        let root = &self.stage.root;
        let before = |tool: &str, input: Value| {
            ("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
        };
        let after = |tool: &str, input: Value, response: Value| {
            (
                "PostToolUse",
                json!({"tool_name": tool, "tool_input": input, "tool_response": response}),
            )
        };
        Ok(Some(match step {
            Step::Bash(command) => before("Bash", json!({"command": command})),
            Step::Read(input) => before("Read", input.clone()),
            Step::Grep(input) => before("Grep", input.clone()),
            Step::AfterBash { command, stdout } => {
                after("Bash", json!({"command": command}), json!({"stdout": stdout}))
            }
            Step::AfterGrep { input, content } => {
                after("Grep", input.clone(), json!({"content": content}))
            }
            Step::Edit { path, old, new } => {
                let file = inside(root, path)?;
                let original =
                    fs::read_to_string(&file).with_context(|| format!("cannot read {path}"))?;
                ensure!(original.contains(old), "{path} does not hold {old:?}");
                fs::write(&file, original.replace(old, new))?;
                let input = json!({"file_path": file, "old_string": old, "new_string": new});
                after("Edit", input, json!({"originalFile": original}))
            }
            Step::Write { path, text } => {
                append(root, path, text)?;
                after(
                    "Write",
                    json!({"file_path": inside(root, path)?, "content": text}),
                    json!({"originalFile": null}),
                )
            }
            Step::Note { text, on } => {
                let output = run(
                    self.stage.command(programs::MAIN).args(["note", "add", text, "--on", on]),
                    "",
                )?;
                ensure!(output.status.success(), "no note could be put on {on}");
                return Ok(None);
            }
            Step::Prompt(prompt) => ("UserPromptSubmit", json!({"prompt": prompt})),
            Step::SessionStart(source) => ("SessionStart", json!({"source": source})),
            Step::SubagentStart(kind) => {
                ("SubagentStart", json!({"agent_id": "agent", "agent_type": kind}))
            }
            Step::Raw(input) => ("PreToolUse", input.as_str().into()),
            Step::Append { path, text } => return append(root, path, text).map(|()| None),
            Step::Index => return self.stage.index().map(|()| None),
            Step::Unindex => {
                return Ok(
                    fs::remove_dir_all(self.stage.scratch.path().join("state")).map(|()| None)?
                );
            }
        }))
    }
}

impl HookOutput {
    fn read(
        output: &Output,
        read_reply: impl Fn(&Value) -> Result<(Effect, String)>,
    ) -> Result<Self> {
        ensure!(output.status.success(), "it ended with {}", output.status);
        let named = String::from_utf8_lossy(&output.stderr);
        let rule = Rule::from_name(named.trim())
            .ok_or_else(|| anyhow!("it named no rule, but {:?}", named.trim()))?;
        if output.stdout.is_empty() {
            return Ok(Self { verdict: Effect::Pass, rule, text: String::new() });
        }
        let reply: Value = serde_json::from_slice(&output.stdout).context("it printed no JSON")?;
        let (verdict, text) = read_reply(&reply)?;
        Ok(Self { verdict, rule, text })
    }
}

fn read_claude_reply(reply: &Value, event: &str) -> Result<(Effect, String)> {
    let reply = &reply["hookSpecificOutput"];
    ensure!(reply["hookEventName"] == event, "its reply names another event");
    let (verdict, text) = match reply["permissionDecision"].as_str() {
        Some("deny") => (Effect::Deny, &reply["permissionDecisionReason"]),
        Some(other) => bail!("it answered {other}"),
        None => (Effect::Add, &reply["additionalContext"]),
    };
    Ok((verdict, text.as_str().context("its reply holds no text")?.into()))
}
