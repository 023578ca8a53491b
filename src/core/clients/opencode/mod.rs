//! OpenCode, versions 1 and 2: <https://opencode.ai/docs/build/plugins>.

mod deny_rules;
mod tools;

use std::path::PathBuf;

use super::agent::{Agent, Location, Registration, home_or};
use super::plugin;

pub static OPENCODE: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    command: "opencode",
    folder,
    hooks_file: Location {
        user: "plugins/codegraph.ts",
        project: ".opencode/plugins/codegraph.ts",
    },
    registration: Registration::Plugin(include_str!("plugin.ts")),
    next_step: "Start OpenCode again.",
    decode: tools::decode,
    reply: plugin::reply,
    borrows_hook: None,
    hidden_paths: deny_rules::hidden_paths,
    shell_variables: &["OPENCODE"],
    launch_variable: Some(plugin::LAUNCH_VARIABLE),
    samples: include_str!("samples.json"),
};

/// It is the same on every system.
fn folder() -> Option<PathBuf> {
    Some(home_or("XDG_CONFIG_HOME", ".config")?.join("opencode"))
}
