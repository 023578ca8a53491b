//! `codegraph mcp`: the commands as tools of the Model Context Protocol, over standard input and
//! output.
//!
//! The server keeps nothing between calls, so each one sees the files, options and deny rules as
//! they stand.

mod arguments;
mod protocol;
mod tools;

use std::io::{self, BufRead};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use self::protocol::{INVALID_PARAMS, METHOD_NOT_FOUND, Message};
use self::tools::{Binding, Fields};
use crate::base::state;
use crate::clients::claude_code::proxy;
use crate::commands::ask::{Observer, Request};
use crate::commands::table;
use crate::commands::tools::{INSTRUCTIONS, Tool};
use crate::index::HOST;
use crate::memory::usage::{Invocation, Kind};
use crate::render::page::{clip, some_of};
use crate::setup::SERVER_NAME;
use crate::workspace::trust::Caller;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
const PROXY_WATCH_INTERVAL: Duration = Duration::from_secs(30);
/// How long calls may go on after the input has ended, for a script that pipes its requests in.
const GRACE: Duration = Duration::from_secs(3);
/// What the same query has on the main thread of the command line.
const STACK_BYTES: usize = 8 << 20;

/// Serves until the client closes standard input. `root` is the user's choice of project, for
/// clients that start their servers elsewhere.
pub fn serve(root: Option<PathBuf>) -> Result<()> {
    let root = root.map(|root| std::path::absolute(state::expand_home(&root))).transpose()?;
    // Without this thread the server still serves, and the hooks still restart the proxy.
    let _ = thread::Builder::new().spawn(|| {
        loop {
            proxy::keep_running();
            thread::sleep(PROXY_WATCH_INTERVAL);
        }
    });
    // Each running call holds a sender, so the channel closes when the last one ends.
    let (running, all_done) = mpsc::channel::<()>();
    for line in io::stdin().lock().split(b'\n') {
        let line = line?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        let Some(message) = Message::read(&line) else { continue };
        match message.method.as_str() {
            "initialize" | "server/discover" => message.introduce(SERVER_NAME, INSTRUCTIONS),
            "ping" => message.reply(json!({})),
            "tools/list" => {
                let tools = table::tools().into_iter().map(|tool| Binding::of(tool).listing());
                message.reply_uncached(json!({"tools": Value::from_iter(tools)}));
            }
            "tools/call" => start_call(message, root.clone(), running.clone()),
            method => {
                message.refuse(METHOD_NOT_FOUND, &format!("no method `{}`", clip(method, 40)))
            }
        }
    }
    // A build that outlasts this has nobody left to answer, and publishes nothing half done.
    drop(running);
    let _ = all_done.recv_timeout(GRACE);
    Ok(())
}

/// A call gets a thread of its own, so that a first build holds up no other message.
fn start_call(message: Message, root: Option<PathBuf>, running: mpsc::Sender<()>) {
    let message = Arc::new(message);
    let work = {
        let (message, root) = (Arc::clone(&message), root.clone());
        move || {
            call(&message, root.as_deref());
            drop(running);
        }
    };
    if thread::Builder::new().stack_size(STACK_BYTES).spawn(work).is_err() {
        call(&message, root.as_deref());
    }
}

fn call(message: &Message, root: Option<&Path>) {
    let tools = table::tools();
    let name = message.params["name"].as_str().unwrap_or_default();
    let Some(tool) = tools.iter().find(|tool| tool.name == name) else {
        let names = some_of(tools.iter().map(|tool| tool.name), tools.len());
        return message.refuse(
            INVALID_PARAMS,
            &format!("there is no tool `{}`; use {names}", clip(name, 40)),
        );
    };
    let mut given = match &message.params["arguments"] {
        Value::Object(fields) => fields.clone(),
        Value::Null => Fields::new(),
        _ => return message.refuse(INVALID_PARAMS, "`arguments` must be an object"),
    };
    // Some clients send every field, and null for those that the model left out.
    given.retain(|_, value| !value.is_null());
    let observer = CallObserver { message, told: Mutex::default(), warnings: Mutex::default() };
    let request = || request(tool, &given, root, &observer);
    let outcome = catch_unwind(AssertUnwindSafe(|| answer(tool, &given, request(), &observer)))
        .unwrap_or_else(|_| Err(anyhow!("codegraph crashed on this call")));
    let is_error = outcome.is_err();
    let text = outcome.unwrap_or_else(|error| request().explain(&error));
    message.reply(json!({"content": [{"type": "text", "text": text}], "isError": is_error}));
}

fn request<'a>(
    tool: &Tool,
    given: &Fields,
    root: Option<&Path>,
    observer: &'a dyn Observer,
) -> Request<'a> {
    let root = root.map(Path::to_owned);
    let logged = given
        .iter()
        .map(|(name, value)| format!("{name}={}", value.as_str().unwrap_or(&value.to_string())));
    Request {
        working_directory: root.clone().or_else(HOST.launch_folder).unwrap_or_else(|| ".".into()),
        root: given.get("root").and_then(Value::as_str).map(PathBuf::from).or(root),
        caller: Caller::Agent,
        json: false,
        budget: given.get("budget").and_then(|tokens| tokens.as_u64()?.try_into().ok()),
        observer,
        invocation: Invocation {
            kind: Kind::Mcp,
            name: tool.name.into(),
            arguments: logged.collect(),
        },
    }
}

fn answer(
    tool: &'static Tool,
    given: &Fields,
    request: Request<'_>,
    observer: &CallObserver<'_>,
) -> Result<String> {
    let call =
        Binding::of(tool).read(given).inspect_err(|_| request.log(None, Duration::ZERO, None))?;
    let reply = call.command.run(request)?;
    let heard =
        std::mem::take(&mut *observer.warnings.lock().unwrap_or_else(PoisonError::into_inner));
    let ignored = call
        .ignored
        .iter()
        .map(|name| format!("`{name}` does not apply to this call and was ignored"));
    let warnings = heard.into_iter().chain(reply.warnings).chain(ignored);
    Ok(reply.text + &String::from_iter(warnings.map(|warning| format!("Warning: {warning}\n"))))
}

struct CallObserver<'a> {
    message: &'a Message,
    /// The last count that the client was told, and when.
    told: Mutex<Option<(usize, Instant)>>,
    warnings: Mutex<Vec<String>>,
}

impl Observer for CallObserver<'_> {
    /// The protocol wants a count that only rises.
    fn progress(&self, task: &'static str, done: usize, total: usize) {
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        if told.is_none_or(|(count, at)| done > count && at.elapsed() >= PROGRESS_INTERVAL) {
            *told = Some((done, Instant::now()));
            self.message.notify_progress(task, done, total);
        }
    }

    fn warn(&self, message: &str) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(message.into());
    }
}
