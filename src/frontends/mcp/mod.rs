//! `codegraph mcp`: the queries as tools of the Model Context Protocol, over standard input and
//! output.

mod arguments;
mod knowledge;
mod tools;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    JsonObject, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::watch;

use self::arguments::Arguments;
use self::tools::{INSTRUCTIONS, TOOLS, Tool};
use crate::base::state;
use crate::clients::claude_code::proxy;
use crate::commands::ask::Request;
use crate::index;
use crate::memory::usage::{Invocation, Kind};
use crate::render::page::{clip, some_of};
use crate::setup::SERVER_NAME;
use crate::workspace::trust::Caller;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);
const PROXY_WATCH_INTERVAL: Duration = Duration::from_secs(30);
/// What the same query has on the main thread of the command line.
const STACK_BYTES: usize = 8 << 20;

/// It keeps nothing between calls, so each one sees the files, options and deny rules as they
/// stand.
#[derive(Clone)]
struct Server {
    /// The user's choice of project, for clients that start their servers elsewhere.
    root: Option<PathBuf>,
}

/// Serves until the client closes standard input.
pub fn serve(root: Option<PathBuf>) -> Result<()> {
    let server = Server {
        root: root.map(|root| std::path::absolute(state::expand_home(&root))).transpose()?,
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()?;
    std::thread::spawn(|| {
        loop {
            proxy::keep_running();
            std::thread::sleep(PROXY_WATCH_INTERVAL);
        }
    });
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(anyhow!("the client did not start the protocol: {error}")),
        }
    });
    // A build that is still running has nobody left to answer, and publishes nothing half done.
    runtime.shutdown_background();
    served
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.iter().map(Tool::listing).collect()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = TOOLS.iter().find(|tool| tool.name == call.name).ok_or_else(|| {
            let names = some_of(TOOLS.iter().map(|tool| tool.name), TOOLS.len());
            ErrorData::invalid_params(
                format!("there is no tool `{}`; use {names}", clip(&call.name, 40)),
                None,
            )
        })?;
        let (server, (progress, updates)) = (self.clone(), watch::channel((0, 0)));
        let work = tokio::task::spawn_blocking(move || {
            // Files finish out of order, and the protocol wants a count that only rises.
            let advance = |done, total| {
                progress.send_if_modified(|told| {
                    (done > told.0).then(|| *told = (done, total)).is_some()
                });
            };
            server.answer(tool, call.arguments.unwrap_or_default(), &advance)
        });
        let outcome = tokio::select! {
            outcome = work => outcome,
            never = report_progress(updates, &context) => match never {},
        };
        let crashed = |_| Err(self.request().explain(&anyhow!("codegraph crashed on this call")));
        Ok(match outcome.unwrap_or_else(crashed) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        }
        .into())
    }
}

impl Server {
    fn request(&self) -> Request<'static> {
        let launched_in = index::HOST.launch_folder;
        let working_directory =
            self.root.clone().or_else(launched_in).unwrap_or_else(|| ".".into());
        Request {
            root: self.root.clone(),
            working_directory,
            caller: Caller::Agent,
            json: false,
            budget: None,
            progress: None,
            invocation: Invocation::default(),
        }
    }

    /// The text of the result, or of the tool error.
    fn answer(
        &self,
        tool: &Tool,
        given: JsonObject,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<String, String> {
        let logged = given.iter().map(|(name, value)| {
            format!("{name}={}", value.as_str().unwrap_or(&value.to_string()))
        });
        let invocation =
            Invocation { kind: Kind::Mcp, name: tool.name.into(), arguments: logged.collect() };
        let usual = Request { invocation, ..self.request() };
        let arguments = Arguments::check(tool.all_parameters(), given).map_err(|error| {
            usual.log(None, Duration::ZERO, None);
            usual.explain(&error)
        })?;
        let request = Request {
            root: arguments.text("root").map(PathBuf::from).or(usual.root),
            budget: arguments.number("budget"),
            progress: Some(progress),
            ..usual
        };
        let reply = (tool.run)(&request, &arguments).map_err(|error| request.explain(&error))?;
        let ignored = arguments
            .unread()
            .map(|name| format!("`{name}` does not apply to this call and was ignored"));
        let warnings = reply
            .warnings
            .into_iter()
            .chain(ignored)
            .map(|warning| format!("Warning: {warning}\n"));
        Ok(reply.text + &warnings.collect::<String>())
    }
}

async fn report_progress(
    mut updates: watch::Receiver<(usize, usize)>,
    context: &RequestContext<RoleServer>,
) -> std::convert::Infallible {
    while let (Some(token), Ok(())) = (context.meta.get_progress_token(), updates.changed().await) {
        let (done, total) = *updates.borrow_and_update();
        let note = ProgressNotificationParam::new(token, done as f64).with_total(total as f64);
        let _ = context.peer.notify_progress(note.with_message("Indexing files")).await;
        tokio::time::sleep(PROGRESS_INTERVAL).await;
    }
    std::future::pending().await
}
