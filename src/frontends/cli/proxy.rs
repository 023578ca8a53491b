//! The commands that run the proxy.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, Subcommand};

use super::warn;
use crate::base::state;
use crate::clients::claude_code::proxy::{
    BASE_URL_VARIABLE, MANAGED_SETTINGS_OFF, base_url_in_environment, base_url_in_settings, port_of,
};
use crate::frontends::proxy;
use crate::frontends::proxy::{ANTHROPIC, Options};

#[derive(Subcommand)]
pub enum Command {
    /// Run a local proxy for the API that leaves repeated tool results out of the history
    Proxy {
        /// The port on 127.0.0.1 [default: 3210] [env: CODEGRAPH_PROXY_PORT]
        #[arg(long)]
        port: Option<u16>,
        /// Exit after this long without a request
        #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
        idle: Option<u64>,
        #[command(flatten)]
        route: Route,
    },
    /// Run one program, such as `claude`, through a proxy of its own
    Wrap {
        #[command(flatten)]
        route: Route,
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
        command_line: Vec<OsString>,
    },
}

#[derive(Args)]
pub struct Route {
    /// Where requests go [default: https://api.anthropic.com] [env: CODEGRAPH_PROXY_UPSTREAM]
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    /// Also shorten reads and command output that later ones supersede
    #[arg(long)]
    rewrite_history: bool,
}

const USUAL_PORT: u16 = 3210;

pub fn chosen_port() -> Result<u16> {
    let Some(text) = state::variable("CODEGRAPH_PROXY_PORT") else { return Ok(USUAL_PORT) };
    let port = text.to_str().and_then(|text| text.trim().parse().ok()).filter(|&port| port != 0);
    port.with_context(|| {
        format!("CODEGRAPH_PROXY_PORT must be a port from 1 to 65535, not {}", text.display())
    })
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Proxy { port, idle, route } => {
                let (port, options) = (port.map_or_else(chosen_port, Ok)?, route.options(None));
                let announce = |address| {
                    warn(format_args!("forwarding http://{address} to {}", options.upstream))
                };
                proxy::serve(port, &options, idle.map(Duration::from_secs), announce)
                    .map(|()| ExitCode::SUCCESS)
            }
            Self::Wrap { route, command_line } => {
                if base_url_in_settings().is_some() {
                    warn(format_args!(
                        "Claude Code's settings set {BASE_URL_VARIABLE}, so it will bypass this \
                         proxy"
                    ));
                }
                warn(MANAGED_SETTINGS_OFF);
                // The program was going to use this gateway, and its keys are meant for it.
                let gateway = base_url_in_environment().filter(|url| port_of(url).is_none());
                proxy::wrap(&route.options(gateway), &command_line[0], &command_line[1..])
                    .map(ExitCode::from)
            }
        }
    }
}

impl Route {
    fn options(self, gateway: Option<String>) -> Options {
        let chosen = || state::variable("CODEGRAPH_PROXY_UPSTREAM")?.into_string().ok();
        let upstream =
            self.upstream.or_else(chosen).or(gateway).unwrap_or_else(|| ANTHROPIC.into());
        if upstream.starts_with("https:")
            && ["HTTPS_PROXY", "https_proxy"].into_iter().any(|it| state::variable(it).is_some())
        {
            warn("HTTPS_PROXY is set, but this proxy connects directly");
        }
        Options { upstream, may_rewrite: self.rewrite_history }
    }
}
