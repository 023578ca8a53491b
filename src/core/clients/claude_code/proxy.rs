//! The permanent proxy as Claude Code's settings name it, and starting it when nothing answers
//! there.

use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::base::{programs, state};

pub const BASE_URL_VARIABLE: &str = "ANTHROPIC_BASE_URL";
pub const MANAGED_SETTINGS_OFF: &str = "behind another base URL, Claude Code fetches none of the \
                                        settings that an organisation manages on its server";
/// The proxy takes this off the front of a path. At the end of a base URL it tells ours from any
/// other.
pub const PREFIX: &str = "/codegraph-proxy";
const LOOPBACK: &str = "http://127.0.0.1:";
const IDLE_SECONDS: &str = "86400";
const START_DEADLINE: Duration = Duration::from_secs(3);
const CONNECT_DEADLINE: Duration = Duration::from_millis(250);

pub fn base_url(port: u16) -> String {
    format!("{LOOPBACK}{port}{PREFIX}")
}

/// `None` for a base URL that is not ours.
pub fn port_of(base_url: &str) -> Option<u16> {
    base_url.strip_prefix(LOOPBACK)?.strip_suffix(PREFIX)?.parse().ok()
}

/// The base URL that the settings give every session here, whatever its shell says.
pub fn base_url_in_settings() -> Option<String> {
    #[derive(Deserialize)]
    struct Settings {
        env: Variables,
    }
    #[derive(Deserialize)]
    struct Variables {
        #[serde(rename = "ANTHROPIC_BASE_URL")]
        base_url: String,
    }
    let project =
        PathBuf::from(state::variable("CLAUDE_PROJECT_DIR").unwrap_or_default()).join(".claude");
    let user = super::config_dir().map(|folder| folder.join("settings.json"));
    let mut files = [project.join("settings.local.json"), project.join("settings.json")]
        .into_iter()
        .chain(user);
    files.find_map(|file| {
        Some(serde_json::from_str::<Settings>(&state::read_text(&file)?).ok()?.env.base_url)
    })
}

pub fn base_url_in_environment() -> Option<String> {
    state::variable(BASE_URL_VARIABLE)?.into_string().ok()
}

/// Starts the permanent proxy, if there is to be one, and waits for it: the session's next request
/// needs it.
pub fn keep_running() {
    // The settings may have changed since the session began, and it may be using either value.
    let urls = [base_url_in_environment(), base_url_in_settings()];
    for port in urls.iter().flatten().filter_map(|url| port_of(url)) {
        if connect(port).is_none() {
            start(port);
        }
    }
}

pub fn connect(port: u16) -> Option<TcpStream> {
    TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), CONNECT_DEADLINE).ok()
}

/// Of two that start at once, the one that loses the port exits.
fn start(port: u16) -> Option<()> {
    let folder = programs::own_folder()?;
    let mut command = Command::new(programs::in_folder(&folder, programs::MAIN));
    command
        .args(["proxy", "--port", &port.to_string(), "--idle", IDLE_SECONDS])
        .current_dir(folder);
    // It outlives this session and serves others, so it has no business with this one's keys.
    command
        .env_remove("ANTHROPIC_API_KEY")
        .env_remove("ANTHROPIC_AUTH_TOKEN")
        .env_remove("CLAUDE_CODE_OAUTH_TOKEN");
    let mut child =
        programs::detached(&mut command).stdin(Stdio::null()).stdout(Stdio::null()).spawn().ok()?;
    let began = Instant::now();
    while connect(port).is_none()
        && began.elapsed() < START_DEADLINE
        && child.try_wait().ok()?.is_none()
    {
        thread::sleep(Duration::from_millis(5));
    }
    // The MCP server lives long enough to collect a zombie.
    thread::Builder::new().spawn(move || child.wait()).map(drop).ok()
}
