//! JSON-RPC over standard input and output, as the Model Context Protocol uses it: a message a
//! line.

use std::io::{self, Write};

use serde_json::{Value, json};

/// The versions that open with `initialize`, the newest last.
const HANDSHAKE_VERSIONS: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
/// It opens with `server/discover`, and each of its requests names it.
const STATELESS_VERSION: &str = "2026-07-28";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;

/// A message that wants a reply.
pub struct Message {
    id: Value,
    pub method: String,
    pub params: Value,
}

impl Message {
    /// `None` for a notification or a response, and for what is malformed, which is refused here.
    pub fn read(line: &[u8]) -> Option<Self> {
        let mut message: Value = serde_json::from_slice(line)
            .map_err(|error| {
                refuse(&Value::Null, PARSE_ERROR, &format!("this is no JSON: {error}"))
            })
            .ok()?;
        let Some(fields) = message.as_object_mut() else {
            refuse(&Value::Null, INVALID_REQUEST, "a request must be one JSON object");
            return None;
        };
        let id = fields.remove("id")?;
        match fields.remove("method") {
            Some(Value::String(method)) => {
                return Some(Self {
                    id,
                    method,
                    params: fields.remove("params").unwrap_or_default(),
                });
            }
            None if fields.contains_key("result") || fields.contains_key("error") => {}
            _ => refuse(&id, INVALID_REQUEST, "a request must name its `method`"),
        }
        None
    }

    pub fn reply(&self, mut result: Value) {
        if self.is_stateless() {
            result["resultType"] = "complete".into();
        }
        send(&json!({"jsonrpc": "2.0", "id": self.id, "result": result}));
    }

    /// For the results that the newest version lets a client cache. Ours may change with any build.
    pub fn reply_uncached(&self, mut result: Value) {
        if self.is_stateless() {
            result["ttlMs"] = 0.into();
            result["cacheScope"] = "private".into();
        }
        self.reply(result);
    }

    pub fn refuse(&self, code: i32, cause: &str) {
        refuse(&self.id, code, cause);
    }

    /// Answers `initialize` or `server/discover`.
    pub fn introduce(&self, name: &str, instructions: &str) {
        let server = json!({"name": name, "version": env!("CARGO_PKG_VERSION")});
        let mut result = json!({"capabilities": {"tools": {}}, "instructions": instructions});
        if self.method == "initialize" {
            let [.., newest] = HANDSHAKE_VERSIONS;
            let asked =
                HANDSHAKE_VERSIONS.into_iter().find(|it| self.params["protocolVersion"] == *it);
            result["protocolVersion"] = asked.unwrap_or(newest).into();
            result["serverInfo"] = server;
            self.reply(result);
        } else {
            result["supportedVersions"] =
                HANDSHAKE_VERSIONS.into_iter().chain([STATELESS_VERSION]).collect();
            result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": server});
            self.reply_uncached(result);
        }
    }

    /// Does nothing unless the client asked to be told.
    pub fn notify_progress(&self, task: &str, done: usize, total: usize) {
        if let Some(token) = self.params["_meta"].get("progressToken") {
            let params =
                json!({"progressToken": token, "progress": done, "total": total, "message": task});
            send(&json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": params}));
        }
    }

    fn is_stateless(&self) -> bool {
        self.method == "server/discover" || self.params["_meta"][VERSION_KEY] == STATELESS_VERSION
    }
}

fn refuse(id: &Value, code: i32, cause: &str) {
    send(&json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": cause}}));
}

/// A client that has gone also closes our input, which ends the server.
fn send(message: &Value) {
    let mut output = io::stdout().lock();
    let _ = output.write_all(format!("{message}\n").as_bytes()).and_then(|()| output.flush());
}
