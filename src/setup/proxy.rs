//! The permanent proxy: its variable in a settings file, and how it is doing.

use std::io::{Read, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use jsonc_parser::cst::{CstObject, CstObjectProp};
use serde_json::Value;

use super::cst::{object_at, remove, text};
use super::registration::Scope;
use crate::base::state;
use crate::clients::claude_code::proxy;
use crate::clients::claude_code::proxy::{BASE_URL_VARIABLE, PREFIX, port_of};

const HEALTH_DEADLINE: Duration = Duration::from_secs(2);

/// Variables that ask of the connection what the proxy cannot give, each group with why.
const UNSERVED: [(&[&str], &str); 4] = [
    (&["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"], "can only connect directly"),
    (&["NODE_EXTRA_CA_CERTS"], "trusts only the system's certificates"),
    (&["CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY"], "presents no client certificate"),
    (
        &["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"],
        "serves only Anthropic's own API",
    ),
];

/// Sets the base URL. Gives the reason, if it did not.
pub fn register(root: &CstObject, scope: Scope, port: u16) -> Result<Option<String>> {
    ensure!(
        scope != Scope::Project,
        "the proxy is one person's choice; use --scope user or --scope local"
    );
    // Ours would override these, and send a gateway's traffic and keys past it.
    let own_file = variable(root).map(|variable| value(&variable).unwrap_or_default());
    let present = [own_file, proxy::base_url_in_settings(), proxy::base_url_in_environment()];
    if present.iter().flatten().any(|url| port_of(url).is_none()) {
        return Ok(Some(format!(
            "{BASE_URL_VARIABLE} is already set to something else; `codegraph wrap` can chain to it"
        )));
    }
    let is_set = |name: &&str| {
        state::variable(name).is_some()
            || root.object_value("env").is_some_and(|variables| variables.get(name).is_some())
    };
    for (names, limit) in UNSERVED {
        if let Some(name) = names.iter().copied().find(is_set) {
            return Ok(Some(format!("{name} is set, and codegraph's proxy {limit}")));
        }
    }
    match variable(root) {
        Some(_) if registered_port(root) == Some(port) => {}
        Some(moved) => moved.set_value(proxy::base_url(port).into()),
        None => {
            drop(object_at(root, "env")?.append(BASE_URL_VARIABLE, proxy::base_url(port).into()))
        }
    }
    Ok(None)
}

pub fn unregister(root: &CstObject) {
    if let Some(ours) = variable(root).filter(|_| registered_port(root).is_some()) {
        remove(ours.into());
    }
}

pub fn registered_port(root: &CstObject) -> Option<u16> {
    port_of(&value(&variable(root)?)?)
}

pub enum Health {
    NotRunning,
    /// Another program has the port.
    Stranger,
    Running {
        build: String,
        pid: u64,
        requests: u64,
        upstream: String,
    },
}

pub fn health(port: u16) -> Health {
    let Some(mut stream) = proxy::connect(port) else { return Health::NotRunning };
    let mut ask = || {
        stream.set_read_timeout(Some(HEALTH_DEADLINE)).ok()?;
        stream
            .write_all(
                format!("GET {PREFIX}/health HTTP/1.0\r\nhost: 127.0.0.1\r\n\r\n").as_bytes(),
            )
            .ok()?;
        let reply = std::io::read_to_string((&stream).take(1 << 16)).ok()?;
        let health: Value = serde_json::from_str(reply.split_once("\r\n\r\n")?.1).ok()?;
        let pid = health["pid"].as_u64()?;
        let requests = health["totals"]["requests"].as_u64()?;
        let build = health["codegraph"].as_str()?.into();
        let upstream = health["upstream"].as_str()?.into();
        Some(Health::Running { build, pid, requests, upstream })
    };
    ask().unwrap_or(Health::Stranger)
}

fn variable(root: &CstObject) -> Option<CstObjectProp> {
    root.object_value("env")?.get(BASE_URL_VARIABLE)
}

fn value(variable: &CstObjectProp) -> Option<String> {
    text(&variable.value()?)
}
