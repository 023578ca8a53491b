//! How a client is told of the hooks and the MCP server.

use super::Location;
use crate::clients::hooks::Program;
use crate::clients::plugin;

pub enum Registration {
    /// Commands in a JSON file of the client's.
    Table(HookTable),
    /// The source of a plugin that runs the hook binaries and registers the server.
    Plugin(&'static str),
}

pub struct HookTable {
    pub hooks: &'static [Hook],
    /// Whether each event lists groups of a matcher and its `hooks`, and not the entries
    /// themselves.
    pub is_grouped: bool,
    /// The `version` that the file must state.
    pub version: Option<u32>,
    /// Whether the client takes comments in its JSON.
    pub has_comments: bool,
    /// An entry as JSON. `$posix` and `$powershell` stand for the command line in those shells, and
    /// `$native` for that in this system's.
    pub entry: &'static str,
    /// JSON with `mcpServers`, or TOML with `mcp_servers`.
    pub servers_file: Location,
    /// The server's entry as JSON. `$program` stands for `codegraph`.
    pub server: &'static str,
}

pub struct Hook {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    pub program: Program,
}

impl Registration {
    pub fn hooks(&self) -> &'static [Hook] {
        match self {
            Self::Table(table) => table.hooks,
            Self::Plugin(_) => plugin::HOOKS,
        }
    }
}

impl Hook {
    pub const fn on(event: &'static str, program: Program) -> Self {
        Self { event, matcher: None, program }
    }

    pub const fn matching(event: &'static str, matcher: &'static str, program: Program) -> Self {
        Self { event, matcher: Some(matcher), program }
    }
}
